"""The self-tests, which carry their own known answers."""

from typing import Any

from tools.interface import CONSTANTS, Status
from tools.operations import Operation, Trial
from tools.operations._trial import Context
from tools.operations.prepared import NO_ROOM_FOR_A_TABLE

SYMMETRIC = "sha256", "aes128_ctr", "chacha20_poly1305"
CURVES = (
    *("ed25519_sign", "ed25519_verify", "p256_sign", "p256_verify", "p256_ecdh"),
    *("mote255", "mote191", "mote159", "secp128r1", "secp128r2"),
)
SMALL_TABLE = CONSTANTS["PREPARED_SMALL_BYTES"]


def selftest(name: str, costly: bool = True, **others: Any) -> Operation:
    def script(trial: Trial) -> None:
        trial.call(f"mcv_{name}")

    return Operation(name, script, costly=costly, **others)


def prepare(trial: Trial, capacity: int = SMALL_TABLE, returns: int = Status.OK) -> None:
    table = Context(capacity)
    trial.call("mcv_selftest_x25519_prepare", table, capacity, returns=returns)
    trial.expect(table, bytes(capacity))


def refuse_to_prepare(trial: Trial) -> None:
    prepare(trial, SMALL_TABLE - 4, Status.CAPACITY)


OPERATIONS = (
    selftest("selftest", needs_multiplier=False, costly=False),
    *(selftest(f"selftest_{name}", needs_multiplier=False) for name in SYMMETRIC),
    selftest("selftest_sha512", needs_multiplier=False, too_big_for=("g2553",)),
    *(selftest(f"selftest_{name}") for name in CURVES),
    Operation(
        "selftest_x25519_prepare",
        prepare,
        other_paths=(refuse_to_prepare,),
        too_big_for=NO_ROOM_FOR_A_TABLE,
        absent_on=("avr",),
        costly=True,
    ),
)
