"""Agreement, sealing and verification with a prepared key, against the plain calls' oracles."""

from functools import cache, partial
from typing import Any

import motecurve
from tools.curves import CURVE25519, MOTE255
from tools.interface import Status
from tools.operations import Goal, Operation, Published, Script, Trial, ed25519, weierstrass
from tools.operations._tables import KNOWN, KNOWN_SECRET, damaged_table, known_key, table_source
from tools.operations._trial import Context
from tools.operations.encryption import SEO_KIM, ecies_seal, hpke_seal
from tools.operations.weierstrass import step_calls
from tools.operations.x25519 import AVR_FAST, AVR_SMALL, MPY32, PORNIN, by_ladder
from tools.simulate import Secret

MONTGOMERY = {"x25519": CURVE25519, "mote255": MOTE255}


def agree(curve: str, trial: Trial) -> None:
    secret = trial.secret_bytes(32)
    key = Secret(secret)
    shared = trial.output(32, over=key)
    trial.call(f"mcv_{curve}_prepared", shared, key, KNOWN)
    trial.expect(shared, MONTGOMERY[curve].agree(secret, known_key(curve).raw))


def refuse_to_agree(curve: str, trial: Trial) -> None:
    shared, arguments = (
        trial.output(32),
        (Secret(trial.secret_bytes(32)), damaged_table(trial, curve)),
    )
    trial.call(f"mcv_{curve}_prepared", shared, *arguments, returns=Status.PUBLIC_KEY)
    trial.expect(shared, bytes(32))


def agree_in_steps(trial: Trial) -> None:
    secret = trial.secret_bytes(32)
    context, shared = trial.context("mcv_x25519_prepared_context"), trial.output(32)
    trial.call("mcv_x25519_prepared_start", context, Secret(secret), KNOWN, returns=None)
    trial.steps("mcv_x25519_prepared_step", context)
    trial.call("mcv_x25519_prepared_finish", shared, context)
    trial.expect(shared, CURVE25519.agree(secret, known_key("x25519").raw))


def read_public_key(trial: Trial) -> None:
    key = trial.output(32)
    trial.call("mcv_prepared_public_key", key, KNOWN)
    trial.expect(key, known_key("x25519").raw)


def ed25519_signed(trial: Trial) -> tuple[bytes, bytes]:
    message = trial.public_bytes(ed25519.MESSAGE_LEN)
    return ed25519.signature_of(KNOWN_SECRET, message), message


def verify_ed25519(trial: Trial) -> None:
    signature, message = ed25519_signed(trial)
    trial.call("mcv_ed25519_verify_prepared", signature, KNOWN, message, len(message))


def verify_ed25519_in_steps(trial: Trial) -> None:
    signature, message = ed25519_signed(trial)
    context = trial.context("mcv_ed25519_verify_prepared_context")
    trial.call("mcv_ed25519_verify_prepared_start", context, signature, KNOWN, returns=None)
    trial.call("mcv_ed25519_verify_prepared_update", context, message, len(message), returns=None)
    trial.steps("mcv_ed25519_verify_prepared_step", context)
    trial.call("mcv_ed25519_verify_prepared_finish", context)


def verify_p256(trial: Trial, stepped: bool = False) -> None:
    digest = trial.public_bytes(32)
    signature = weierstrass.signature_of(int.from_bytes(KNOWN_SECRET, "big"), digest)
    weierstrass.call(trial, "p256_verify_prepared", stepped, [], signature, KNOWN, digest)


def refuse_to_seal(trial: Trial) -> None:
    box, spent = trial.output(48), Secret(trial.secret_bytes(32))
    arguments = box, len(box), damaged_table(trial, "x25519"), spent, None, 0, 16
    trial.call("mcv_ecies_x25519_seal_prepared", *arguments, returns=Status.PUBLIC_KEY)
    trial.expect(box, bytes(len(box)))
    trial.expect(spent, bytes(32))


def prepare(curve: str, trial: Trial) -> None:
    key = motecurve.PublicKey(curve, MONTGOMERY[curve].agree(trial.public_bytes(32)))
    expected = motecurve.prepared_table(key, "small" if trial.node.build.small else "medium")
    handle, table = Context(8), Context(len(expected))
    trial.call(f"mcv_{curve}_prepare", handle, table, len(table), key.raw)
    trial.expect(table, expected)


@cache
def source_for(curve: str) -> str:
    return table_source(known_key(curve))


def with_table(
    curve: str, name: str, script: Script, calls: tuple[str, ...] = (), **others: Any
) -> Operation:
    calls = (*(calls or [f"mcv_{name}"]), str(KNOWN.contents))
    return Operation(name, script, calls, support=source_for(curve), **others)


def ecies(curve: str, **others: Any) -> Operation:
    script = partial(ecies_seal, curve, prepared="_prepared")
    return with_table(curve, f"ecies_{curve}_seal_prepared", script, **others)


def hpke(suffix: str, *goals: Goal) -> Operation:
    calls = f"mcv_hpke_sender_start{suffix}_prepared", "mcv_hpke_seal"
    keeping = ["mcv_hpke_auth_keep_prepared"] if suffix == "_kept" else []
    script = partial(hpke_seal, suffix, prepared="_prepared")
    return with_table(
        "x25519", f"hpke{suffix}_seal_prepared", script, (*keeping, *calls), goals=goals
    )


# In RAM, that is. tests/prepared/ gives the FRAM parts FRAM.
NO_ROOM_FOR_A_TABLE = ("fr5969", "fr5969-mpy16", "x33x")


def on_the_node(curve: str) -> Operation:
    return Operation(
        f"{curve}_prepare",
        partial(prepare, curve),
        too_big_for=NO_ROOM_FOR_A_TABLE,
        absent_on=("avr",),
        costly=curve == "mote255",
    )


OPERATIONS = (
    with_table(
        "x25519",
        "x25519_prepared",
        partial(agree, "x25519"),
        other_paths=(partial(refuse_to_agree, "x25519"),),
        goals=(
            Goal("fr5969", "fast", 1_200_000, 13_400, 560, by_ladder(MPY32)),
            Goal("atmega2560", "fast", 3_200_000, 17_000, 620, by_ladder(AVR_FAST)),
            Goal("atmega328p", "small", 4_300_000, 9_300, 560, by_ladder(AVR_SMALL)),
            Goal("cortex-m0", "fast", 800_000, 11_600, 760, by_ladder(PORNIN)),
        ),
    ),
    with_table("x25519", "x25519_prepared_stepped", agree_in_steps, step_calls("x25519_prepared")),
    with_table(
        "mote255",
        "mote255_prepared",
        partial(agree, "mote255"),
        costly=True,
        goals=(
            Goal(
                "f1611",
                "fast",
                1_800_000,
                15_200,
                560,
                by_ladder(Published(10_712_766, SEO_KIM)),
            ),
        ),
    ),
    ecies(
        "x25519",
        other_paths=(refuse_to_seal,),
        goals=(
            Goal("fr5969", "fast", 2_500_000, 23_800, 660),
            Goal("atmega2560", "fast", 6_500_000, 31_000, 730),
            Goal("atmega328p", "small", 8_700_000, 17_000, 700),
            Goal("cortex-m0", "fast", 1_650_000, 22_000, 880),
        ),
    ),
    ecies(
        "mote255",
        costly=True,
        goals=(Goal("f1611", "fast", 3_700_000, 25_500, 660, Published(15_800_000, SEO_KIM)),),
    ),
    hpke("", Goal("fr5969", "fast", 3_000_000, 25_500, 720)),
    hpke("_auth", Goal("fr5969", "fast", 5_150_000, 25_500, 720)),
    hpke("_kept"),
    *map(on_the_node, MONTGOMERY),
    with_table(
        "ed25519",
        "ed25519_verify_prepared",
        verify_ed25519,
        goals=(
            Goal("fr5969", "fast", 1_950_000, 19_000, 720),
            Goal(
                "atmega2560", "fast", 5_100_000, 28_000, 760, Published(32_724_145, ed25519.AVRNACL)
            ),
            Goal("atmega328p", "small", 8_100_000, 13_600, 720, ed25519.ARDUINOLIBS),
            Goal("cortex-m0", "fast", 1_320_000, 18_500, 900, ed25519.MCUBOOT),
        ),
    ),
    with_table(
        "ed25519",
        "ed25519_verify_prepared_stepped",
        verify_ed25519_in_steps,
        (*step_calls("ed25519_verify_prepared"), "mcv_ed25519_verify_prepared_update"),
        costly=True,
    ),
    with_table(
        "p256",
        "p256_verify_prepared",
        verify_p256,
        goals=(
            Goal("fr5969", "fast", 2_700_000, 15_000, 750),
            Goal("atmega2560", "fast", 7_150_000, 20_000, 750, weierstrass.MICRO_ECC_AVR_VERIFY),
            Goal("atmega328p", "small", 11_300_000, 11_900, 750),
            Goal("cortex-m0", "fast", 1_780_000, 12_900, 950, weierstrass.WOLFSSL_VERIFY),
        ),
    ),
    with_table(
        "p256",
        "p256_verify_prepared_stepped",
        partial(verify_p256, stepped=True),
        step_calls("p256_verify_prepared"),
        costly=True,
    ),
    with_table("x25519", "prepared_public_key", read_public_key),
)
