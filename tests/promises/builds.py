"""Which operations are checked in which builds: a covering set, and many more as slow tests."""

from dataclasses import replace
from itertools import product

import pytest

from tests.nodes import NATIVE, PORTABLE
from tools.chips import CHIPS
from tools.operations import aes, everyday_operations, operation_named, operations, symmetric, wipe
from tools.simulate import Build

LEVELS = ("-Os", "-O0", "-O2")
OPTIMISING = ("-Os", "-O2", "-O3")
# The chip of each architecture with the most memory, which must hold everything in any build.
ROOMY = ("f2618", "atmega2560", "cortex-m0", "cortex-m4", "rv32imc")
ATTINY = Build("attiny", portable=True)


def with_each_compiler(chips, levels=LEVELS, **options):
    return [
        Build(chip, compiler=compiler, optimise=level, **options)
        for chip in chips
        for compiler, level in product(CHIPS[chip].compilers, levels)
        if (CHIPS[chip].arch, compiler) != ("avr", "clang")
        or (chip == "atmega328p" and level != "-O0")  # the others do not compile
    ]


ALL = list(
    dict.fromkeys(
        [
            *(Build(chip, small=small) for chip in CHIPS for small in (False, True)),
            *with_each_compiler(CHIPS),
            *with_each_compiler(ROOMY, small=True),
            *with_each_compiler((c for c in ROOMY if CHIPS[c].architecture.folders), portable=True),
            *(replace(ATTINY, optimise=level) for level in LEVELS),
            *PORTABLE,
            *(Build(chip, lto=True) for chip in ("atmega2560", "atmega328p")),
            Build("atmega2560", lto=True, portable=True),
            *with_each_compiler(["cortex-m0"], lto=True, levels=OPTIMISING),
            *(Build(chip, compiler="clang", lto=True) for chip in ("f2618", "cortex-m4")),
            *(Build("fr5969", large=True, optimise=level) for level in LEVELS),
            Build("f2618", large=True, small=True),
        ]
    )
)

# The costly operations are protocols, stepped forms and self-tests over the same arithmetic as the
# others, and take three times as long as all of them. They run in each build that compiles their
# own C differently, but not again for each multiplier or for portable arithmetic.
WITH_COSTLY = {
    *map(Build, CHIPS),
    ATTINY,
    *(Build(chip, small=True) for chip in ROOMY),
    *with_each_compiler(ROOMY),
    Build("atmega328p", compiler="clang"),
    *(build for build in ALL if (build.lto or build.large) and not build.portable),
}
# For builds in which one agreement takes many seconds to simulate: every hash and cipher, and each
# kind of field, ladder and comb.
ESSENTIAL = (
    *(o.name for family in (aes, symmetric, wipe) for o in family.OPERATIONS if not o.costly),
    *("x25519", "ed25519_sign", "p256_sign", "mote159_public_key", "secp128r1_public_key"),
)


def crawls(build):
    """Products by shifts and masks, or unoptimised C arithmetic under Unicorn."""
    if build.chip in ("rv32ec", "attiny"):
        return build not in WITH_COSTLY  # which stand for the others
    row = build.target.architecture
    return row.emulated and (build.portable or not row.folders) and build.optimise == "-O0"


def operations_for(build):
    if crawls(build):
        return [operation_named(name) for name in ESSENTIAL]
    return operations() if build in WITH_COSTLY else everyday_operations()


# Between them these run nearly all the code that touches secrets.
BROAD = ("hpke_auth_seal", "ecies_mote255_open", "ed25519_sign", "p256_sign", "secp128r2_ecdh")
# Portable C is slow, and every field shares it, so the shortest numbers stand for the rest.
BRIEF = ("mote159_public_key", "secp128r1_ecdh", "sha512", "hmac_sha256", "chacha20_poly1305_seal")
WIDE = ("x25519", "ed25519_sign", "p256_sign", "chacha20_poly1305_seal")

COVER = {
    **dict.fromkeys(NATIVE, BROAD),
    **dict.fromkeys(PORTABLE, BRIEF),
    # Unicorn is slow, and so are shifts and masks.
    **dict.fromkeys(map(Build, ("cortex-m4", "rv32imc")), WIDE),
    **dict.fromkeys([Build("rv32ec"), ATTINY], ("mote159_public_key", "chacha20_poly1305_seal")),
    **{
        Build(chip, compiler=compiler, optimise=level, small=small): BROAD
        for chip, compiler, level, small in [
            ("f2618", "clang", "-O0", True),
            ("f2618", "clang", "-O2", False),
            ("atmega2560", "gcc", "-O0", False),
            ("atmega2560", "gcc", "-O2", True),
            ("cortex-m0", "gcc", "-O0", True),
            ("cortex-m0", "gcc", "-O2", False),
            ("cortex-m0", "clang", "-Os", True),
            ("cortex-m0", "clang", "-O2", False),
        ]
    },
    Build("atmega328p", lto=True): BROAD,
    Build("atmega328p", compiler="clang"): ("ed25519_sign",),
    Build("cortex-m0", compiler="clang", optimise="-O2", lto=True): (
        "ed25519_sign",
        "ecies_x25519_open",
    ),
    **{
        Build(chip): tuple(operation.name for operation in everyday_operations())
        for chip in ("fr5969", "x33x", "g2553", "atmega328p")
    },
    Build("cortex-m0"): tuple(operation.name for operation in operations()),
}
COVER[Build("fr5969")] += (
    "link_handshake",
    "image_verify_ed25519_stepped",
    "image_verify_p256_prepared_stepped",
)
COVER[Build("atmega328p")] += ("link_connect",)
# Builds whose compiler, left to itself, spills secrets deeper than the stack is wiped.
COVER[Build("cortex-m0", optimise="-O3", lto=True)] = (
    "hpke_seal_prepared",
    "sha512_streamed",
    "ed25519_sign",
)
COVER[Build("rv32imc", optimise="-O0")] = ("sha256_streamed",)


def each_build():
    return [pytest.param(b, id=str(b), marks=[] if b in COVER else pytest.mark.slow) for b in ALL]


def each_operation_and_build():
    quick = {(operation_named(name).name, b) for b, names in COVER.items() for name in names}
    assert set(COVER) | WITH_COSTLY <= set(ALL)
    assert quick <= {(operation.name, b) for b in COVER for operation in operations_for(b)}
    return [
        pytest.param(
            operation,
            build,
            id=f"{build}-{operation.name}",
            marks=[] if (operation.name, build) in quick else pytest.mark.slow,
        )
        for build in ALL
        for operation in operations_for(build)
        if operation.runs_on(build.target)
    ]
