"""The prover can fail: on changed carries, and on changed source assembled afresh."""

import random
import re
from functools import cache

import pytest

from tests.prove.altered import altered, reason
from tools.curves import FE25519
from tools.prove import mutants as mutation
from tools.prove.__main__ import main
from tools.prove.builds import CHIP_BUILDS
from tools.prove.mutants import Verdict, known_harmless, mutants
from tools.prove.program import BackEnd, generated_sources
from tools.prove.shipped import unaccounted
from tools.simulate import Buffer, Build, Node, source_file

SAMPLE = 12


@cache
def mutants_of(chip, *names):
    return list(mutants(BackEnd(Build(chip)), lambda name: name in names))


@pytest.mark.parametrize("chip", ["fr5969", "f1611", "atmega2560", "cortex-m0"])
def test_a_sample_of_changed_carries_is_rejected(chip):
    every = mutants_of(chip, *(f"mcv_fe25519_{name}" for name in ("mul", "add", "sub")))
    assert len(every) > 3 * 150
    for mutant in random.Random(chip).sample(every, SAMPLE):
        verdict = mutant.proved_verdict()
        assert verdict != Verdict.HARMLESS or mutant.kind in known_harmless(), str(mutant)
        assert (mutant.verdict() == Verdict.HARMLESS) == (verdict == Verdict.HARMLESS), str(mutant)


@pytest.mark.slow
@pytest.mark.parametrize("build", CHIP_BUILDS, ids=str)
def test_no_changed_carry_in_a_sum_is_harmless_unless_listed(build):
    for mutant in mutants(BackEnd(build), lambda name: bool(re.search(r"\d_(add|sub)$", name))):
        assert mutant.verdict() != Verdict.HARMLESS or mutant.kind in known_harmless(), str(mutant)


def test_the_command_fails_on_a_harmless_change_that_is_not_listed(monkeypatch, tmp_path, capsys):
    """Its workers are forked, so they see the patches."""
    monkeypatch.setattr(mutation, "HARMLESS", listing := tmp_path / "harmless.txt")
    listing.write_text("# none\n")
    arguments = ["--mutants", "f1611", "fast", "fe128_half"]
    assert main(arguments) == 0
    monkeypatch.setitem(mutation.CHANGES, "kept", lambda carry: carry)
    assert main(arguments) == 1
    assert "FAILED: harmless, but not listed" in capsys.readouterr().out
    assert main([*arguments, "--record"]) == main(arguments) == 0
    assert "msp430 mcv_fe128_half_kernel kept" in listing.read_text()


def test_only_a_run_over_all_of_a_routines_builds_lowers_its_count(monkeypatch, tmp_path):
    monkeypatch.setattr(mutation, "HARMLESS", listing := tmp_path / "harmless.txt")
    listing.write_text("# none\n9 avr mcv_other set\n9 msp430 mcv_fe128_half_kernel set\n")
    before = listing.read_text()
    assert main(["--mutants", "--record", "f1611", "fast", "fe128_half"]) == 0
    assert listing.read_text() == before
    assert main(["--mutants", "--record", "msp430", "fe128_half"]) == 0
    assert listing.read_text() == "# none\n9 avr mcv_other set\n"


def test_it_finds_a_lost_carry_that_random_tests_miss():
    build = Build("f1611")
    back_end = altered(build, "mcv_fe25519_add_kernel", "addc    #0,", "add     #0,", 4)
    node, rng = Node(build, ["mcv_fe25519_add"], back_end.sources, library=False), random.Random(0)
    for _ in range(1000):
        a, b, result = rng.randbytes(32), rng.randbytes(32), Buffer(32)
        node.call("mcv_fe25519_add", result, a, b)
        x, y, total = (int.from_bytes(number, "little") for number in (a, b, result.data))
        assert (x + y - total) % FE25519.p == 0
    assert reason(back_end, "mcv_fe25519_add")


FLAWS = {
    "constant": (
        "cortex-m0",
        "fe25519_sqr_in_registers",
        "#38",
        "#37",
        0,
        "fe25519_sqr",
        "wrong for",
    ),
    "range": ("f1611", "fe159_canonical", "#91", "#0", 1, "fe159_canonical", "wrong for"),
    "curve": ("fr5969", "mote191_scale_kernel", "#10,", "#11,", 0, "mote191_ladder", "wrong for"),
    "slot": ("fr5969", "mote159_ladder_step", "#20,", "#40,", 0, "mote159_ladder", "."),
    "estimate": (
        "fr5969",
        "fe159_butterfly_kernel",
        "#0x4002",
        "#2",
        0,
        "mote159_ladder",
        "d of .* wrong",
    ),
    "shifts": ("g2553", "msp430_serial_steps", "addc", "add", 7, "fe25519_mul", "serial_product"),
    "stray write": (
        "f1611",
        "fe128_add_kernel",
        r"14\(r12\)",
        "16(r12)",
        0,
        "fe128_add",
        "outside",
    ),
    "branch": ("f1611", "fe128_half_kernel", "    rrc", "jc 1f\n1: rrc", 0, "fe128_half", "branch"),
    "poly1305": (
        "cortex-m0",
        "poly1305_block",
        "adcs    r4, r4, r5",
        "adds r4, r4, r5",
        0,
        "poly1305_block",
        "sum",
    ),
    "register": ("cortex-m0", "fe256_swap", "    negs", "mov r8, r0\nnegs", 0, "fe256_swap", "r8"),
}


@pytest.mark.parametrize("flaw", FLAWS)
def test_a_flaw_is_named(flaw):
    chip, routine, old, new, which, obligation, message = FLAWS[flaw]
    back_end = altered(Build(chip), f"mcv_{routine}", old, new, which)
    assert re.search(message, reason(back_end, f"mcv_{obligation}") or "")


def test_a_routine_that_no_proof_reaches_is_noticed():
    build, routine = Build("g2553"), "mcv_sha256_expand"
    extra = '.pushsection .text.mcv_new,"ax"\n.global mcv_new\nmcv_new: ret\n.popsection\n'
    assert unaccounted(BackEnd(build)) == []
    assert unaccounted(altered(build, routine, r"(?=    \.size)", extra)) == ["mcv_new"]


def test_a_file_that_no_generator_writes_is_read_too(monkeypatch):
    extra = source_file("extra.S", '.section .text.mcv_new,"ax"\n.weak mcv_new\nmcv_new: ret\n')
    sources = Build("g2553").library_sources()
    monkeypatch.setattr(Build, "library_sources", lambda _: [*sources, extra])
    back_end = BackEnd(Build("g2553"), generated_sources.__wrapped__(Build("g2553")))
    assert unaccounted(back_end) == ["mcv_new"]
