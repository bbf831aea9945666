"""Every way in which the assembly can be built, from the options that it tests."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from tools import ROOT
from tools.chips import ARCHITECTURES, CHIPS, KB, Chip
from tools.simulate import Build

MSP430_OPTIONS = {
    "MCV_MSP430_MPY": (32, 16, 0),
    "MCV_MSP430_MPY_BASE": (0x4C0, 0x130),
    "MCV_MSP430_CPUX": (1, 0),
    "MCV_MSP430_MASK_INTERRUPTS": (1, 0),
}
# A part and its flash for each of avr-gcc's families with a multiplier that is not in CHIPS. The
# family decides these macros.
AVR_PARTS = {
    "atmega88": 8 * KB,
    "atmega1284p": 128 * KB,
    "atxmega32a4": 32 * KB,
    "attiny3216": 32 * KB,
    "atxmega64a3": 64 * KB,
    "atxmega64a1": 64 * KB,
    "atxmega256a3": 256 * KB,
    "atxmega128a1": 136 * KB,
}
AVR_MACROS = (
    "__AVR_3_BYTE_PC__",
    "__AVR_ARCH__",
    "__AVR_HAVE_ELPMX__",
    "__AVR_HAVE_JMP_CALL__",
    "__AVR_HAVE_RAMPD__",
)
# These decide whether there is any assembly, or add a note for the linker.
NO_INSTRUCTIONS = ("MCV_PORTABLE", "__ELF__", "__linux__")
# The model's registers have 16 bits, so the large code model is only tested.
NOT_PROVED = ("__MSP430X_LARGE__",)


def _avr_part(name: str) -> Chip:
    """It is assembled and proved, but never simulated."""
    return replace(CHIPS["atmega328p"], name=name, cpu=name, flash=range(AVR_PARTS[name]))


def unknown_options(sources: Path = ROOT / "src") -> list[str]:
    """Macros that some assembly tests, and that the builds here take no account of."""
    known = {"defined", "MCV_SMALL", *MSP430_OPTIONS, *AVR_MACROS, *NO_INSTRUCTIONS, *NOT_PROVED}
    known |= {f"MCV_ARCH_{name.upper()}" for name in ARCHITECTURES}
    tested: set[str] = set()
    pending, seen = sorted(sources.rglob("*.S")), {"mcv_config.h"}
    while pending:
        text = pending.pop().read_text().replace("\\\n", " ")
        text = re.sub(r"#ifndef (\w+_H)\n#define \1\n", "", text)
        for condition in re.findall(r"^ *# *(?:if|ifdef|ifndef|elif)\b(.*)", text, re.MULTILINE):
            tested.update(re.findall(r"\b[A-Za-z_]\w*", condition))
        included = set(re.findall(r'#include "(.*)"', text)) - seen
        pending += (sources / name for name in included)
        seen |= included
    return sorted(tested - known)


def _setting(build: Build) -> object:
    """What the assembly can tell of a build."""
    chip, options = build.target, {"MCV_MSP430_MASK_INTERRUPTS": 1, **build.options}
    if build.portable or not chip.architecture.folders:
        return build
    if chip.arch != "msp430":
        return chip.cpu if chip.arch == "avr" else chip.arch, build.small
    if not options["MCV_MSP430_MPY"]:  # there is then one profile, and nothing to mask for
        return options["MCV_MSP430_CPUX"]
    return build.small, *(options[name] for name in MSP430_OPTIONS)


def distinct(builds: Iterable[Build]) -> list[Build]:
    """Without those whose assembly is that of an earlier one."""
    firsts: dict[object, Build] = {}
    for build in builds:
        firsts.setdefault(_setting(build), build)
    return list(firsts.values())


def _variations(small: bool) -> Iterator[Build]:
    usual = {"MCV_MSP430_MASK_INTERRUPTS": 1, **Build("fr5969").options}
    for values in product(*MSP430_OPTIONS.values()):
        chosen = zip(MSP430_OPTIONS, values, strict=True)
        defines = [
            f"{name}={value:#x}" if "BASE" in name else f"{name}={value}"
            for name, value in chosen
            if value != usual[name]
        ]
        yield Build("fr5969", small, defines=tuple(defines))
    yield from (Build(part, small, stand_in=_avr_part(part)) for part in AVR_PARTS)


# Those that the simulators run too.
CHIP_BUILDS = distinct(
    Build(name, small)
    for name, chip in CHIPS.items()
    for small in (False, True)
    if chip.architecture.folders and (small or chip.can_multiply)
)
BUILDS = distinct([*CHIP_BUILDS, *_variations(small=False), *_variations(small=True)])
# For when time is short: the chips, and the builds that are furthest from them or most likely.
_FURTHEST = ("MCV_MSP430_MPY_BASE=0x130", "MCV_MSP430_CPUX=0", "MCV_MSP430_MASK_INTERRUPTS=0")
BRIEF_BUILDS = [
    *CHIP_BUILDS,
    Build("fr5969", defines=("MCV_MSP430_CPUX=0",)),
    Build("fr5969", defines=_FURTHEST),
]
