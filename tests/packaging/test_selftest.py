"""The self-tests reach all the assembly, and fail when it computes wrongly."""

import re
from itertools import product

import pytest

from tools.interface import Status
from tools.operations import operations
from tools.simulate import Buffer, Build, Flash, Node, Program, source_file
from tools.simulate.build import RUNTIME
from tools.simulate.link import linker_script

# A whole program, because there an absent peripheral reads as zero instead of being a fault.
FIRMWARE = """
#include "motecurve.h"
volatile int verdict;
void reset(void) {
    verdict = mcv_selftest();
    __asm__ volatile("1: jmp 1b");
}
__attribute__((section(".reset"))) void (*const vector)(void) = reset;
"""
RESET_VECTOR = """
MEMORY { VECTOR (r) : ORIGIN = 0xfffe, LENGTH = 2 }
SECTIONS { .reset : { KEEP(*(.reset)) } > VECTOR }
"""


@pytest.mark.parametrize(
    ("chip", "setting", "expected"),
    [
        ("fr5969", "MCV_MSP430_MPY_BASE=0x4c0", Status.OK),
        ("fr5969", "MCV_MSP430_MPY_BASE=0x130", Status.SELFTEST),
        ("f1611", "MCV_MSP430_MPY=16", Status.OK),
        ("f1611", "MCV_MSP430_MPY=32", Status.SELFTEST),
        ("f1611", "MCV_MSP430_MPY_BASE=0x4c0", Status.SELFTEST),
    ],
)
def test_verdict(run, tmp_path, chip, setting, expected):
    build, elf = Build(chip, defines=[setting]), tmp_path / "firmware.elf"
    sources = source_file("firmware.c", FIRMWARE), RUNTIME / "memory.c", *build.library_sources()
    scripts = "-T", linker_script(build, high=False), "-T", source_file("reset.ld", RESET_VECTOR)
    options = "--gc-sections", "--nmagic", "--entry=reset", "-o", elf
    run("ld.lld-19", *options, *scripts, *build.compile(sources))
    program = Program(chip, elf)
    program.run()
    assert int.from_bytes(program.read("verdict", 2), "little", signed=True) == expected


CHIPS = "fr5969", "f1611", "atmega2560", "cortex-m0", "cortex-m4"
SELFTESTS = [operation for operation in operations() if operation.name.startswith("selftest")]


def executed(operation, build):
    node = operation.node(build)
    [(_, run)] = operation.run(node, conditions={"profile": True}).runs
    return {name for name, address in node.symbols.items() if address in run.cycles_at}


@pytest.mark.slow
@pytest.mark.parametrize(
    "build", [Build(c, small=small) for c, small in product(CHIPS, (False, True))], ids=str
)
def test_between_them_they_run_every_routine_in_assembly_that_a_call_can_link(build):
    usable = [operation for operation in operations() if operation.runs_on(build.target)]
    assembly = [source for source in build.library_sources() if source.suffix == ".S"]
    routines = set(re.findall(r"\.section \.text\.(\w+)", "".join(s.read_text() for s in assembly)))
    linked = {name for operation in usable for name in operation.node(build).symbols} & routines
    reached = set().union(*(executed(test, build) for test in SELFTESTS if test in usable))
    assert len(linked) > 10
    assert linked - reached == set()


def without(routine, function, folder, chip="fr5969"):
    """A node for `function`, in which `routine` returns at once."""
    build, ret = Build(chip), b"\x30\x41"
    sound = Node(build, [function])
    address = sound.symbols[routine]
    start = max(start for start in sound.image.flash if start <= address)
    program = sound.elf.read_bytes()
    at = program.index(sound.image.flash[start]) + address - start
    (folder / "broken.elf").write_bytes(program[:at] + ret + program[at + len(ret) :])
    return Node(build, elf=folder / "broken.elf")


@pytest.mark.parametrize(
    ("family", "routine"),
    [
        ("sha256", "mcv_sha256_rounds"),
        ("sha512", "mcv_sha512_rounds"),
        ("chacha20_poly1305", "mcv_chacha20_rounds"),
        ("aes128_ctr", "mcv_aes128_ctr_update"),
        ("ed25519_sign", "mcv_words_mul_add"),
        ("ed25519_verify", "mcv_fe25519_edwards_double"),
        ("p256_sign", "mcv_words_mul_add"),
        ("p256_verify", "mcv_fe256_point_double"),
        ("p256_ecdh", "mcv_fe256_mul"),
        ("mote255", "mcv_mote255_ladder_step"),
        ("mote191", "mcv_fe191_scan"),
        ("mote159", "mcv_mote159_ladder_step"),
        ("secp128r1", "mcv_fe128_mul"),
        ("secp128r2", "mcv_fe128_sqr"),
    ],
)
def test_a_routine_that_does_nothing_is_noticed(tmp_path, family, routine):
    function = f"mcv_selftest_{family}"
    assert without(routine, function, tmp_path).call(function).value == Status.SELFTEST


PREPARE = "mcv_selftest_x25519_prepare"


@pytest.mark.parametrize(
    "routine",
    [
        "mcv_fe25519_edwards_add_scaled",  # makes a wrong table with a right checksum
        "mcv_fe25519_sqr",  # has the key refused
    ],
)
def test_a_failure_to_prepare_is_noticed_and_leaves_no_table(tmp_path, routine):
    node, table = without(routine, PREPARE, tmp_path, "f1611"), Buffer(b"\xff" * 2000)
    assert node.call(PREPARE, table, 2000).value == Status.SELFTEST
    assert table.data == bytes(2000)


def test_the_table_may_be_in_fram():
    node = Node(Build("fr5969"), [PREPARE])
    assert node.call(PREPARE, Flash(bytes(4704)), 4704, writes_fram=True).value == Status.OK
