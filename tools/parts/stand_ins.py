"""Any part that the compilers know, and a simulated chip that stands in for it.

The stand-in has the part's core but plenty of memory, so a program that is too large for the part
can still be measured."""

import difflib
import re
import subprocess
from dataclasses import dataclass, replace

from tools import ROOT
from tools.chips import CHIPS, KB, Chip
from tools.parts import Msp430Part, msp430_parts


@dataclass(frozen=True)
class Part:
    name: str
    stand_in: Chip
    small_by_default: bool
    flash: int | None = None  # None where a name tells only the core
    ram: int | None = None
    high_flash: int = 0  # MSP430X: further flash, for the large code model
    caveat: str = ""


def _macros(compiler: str, *headers: str) -> dict[str, str]:
    """What a compiler and mcv_config.h define; nothing if it does not know the part."""
    program = "".join(f"#include <{name}>\n" for name in ("mcv_config.h", *headers))
    command = [*compiler.split(), f"-I{ROOT}/src", "-xc", "-E", "-dM", "-"]
    done = subprocess.run(command, input=program, capture_output=True, text=True, check=False)
    return {} if done.returncode else dict(re.findall(r"#define (\w+) (.*)", done.stdout))


def _msp430(part: Msp430Part) -> Part:
    chip = replace(
        CHIPS["f1611"],
        name=part.name,
        core=part.core,
        flash=range(0x2200, 0xFF80),
        ram=range(0x1000, 0x2200),
        multiplier=part.multiplier,
        has_mpy32=part.multiplier == 32,
        multiplier_base=part.multiplier_base,
    )
    small = part.small_by_default or not part.multiplier
    return Part(part.name, chip, small, part.flash, part.ram, part.high_flash)


def _avr_memory(name: str) -> tuple[int | None, int | None]:
    """From avr-libc, whose sizes are expressions that only the compiler can work out."""
    program = """#include <avr/io.h>
    void f(void) { asm("sizes %0 %1" : : "n"(FLASHEND + 1L), "n"(RAMEND + 1L - RAMSTART)); }"""
    command = ["avr-gcc", f"-mmcu={name}", "-xc", "-S", "-o-", "-"]
    done = subprocess.run(command, input=program, capture_output=True, text=True, check=False)
    found = re.search(r"sizes (\d+) (-?\d+)", done.stdout)
    return (int(found[1]), max(int(found[2]), 0)) if found else (None, None)


def _avr(name: str) -> Part | None:
    gcc = _macros(f"avr-gcc -mmcu={name}")
    macros = gcc or _macros(f"clang-19 --target=avr -mmcu={name}")
    if "__AVR_ARCH__" not in macros:
        if name not in ("at90s1200", "attiny11", "attiny12", "attiny15", "attiny28"):
            return None
        macros = {"MCV_SMALL": "1", "__AVR_ARCH__": "1"}  # these have no RAM, and no C compiler
    cpu, caveats = name, []
    if not gcc or "__AVR_HAVE_JMP_CALL__" not in gcc:  # then no program over 8 KB would link
        cpu = "atmega328p" if "__AVR_HAVE_MUL__" in macros else "attiny1634"
        caveats.append(f"The code is that of the {cpu}, its nearest relative that we can link.")
    if int(macros["__AVR_ARCH__"]) >= 100:
        caveats.append("The cycles are those of a classic AVR core.")
    core = "atmega2560" if "__AVR_3_BYTE_PC__" in gcc else "atmega1284p"
    chip = replace(CHIPS["atmega2560"], name=name, cpu=cpu, simulated_as=core)
    if core == "atmega1284p":
        chip = replace(chip, flash=range(128 * KB), ram=range(0x100, 0x4100))
    flash, ram = (0, 0) if macros["__AVR_ARCH__"] == "1" else _avr_memory(name)
    return Part(name, chip, macros["MCV_SMALL"] == "1", flash, ram, caveat=" ".join(caveats))


def _core(name: str) -> Part | None:
    if name in CHIPS:
        chip, caveat = CHIPS[name], ""
    else:
        macros = _macros(f"arm-none-eabi-gcc -mthumb -mcpu={name}")
        if macros.get("MCV_ARCH_ARMV6M") != "1":
            return None
        if "__ARM_FEATURE_DSP" in macros:
            chip = CHIPS["cortex-m4"]
        elif macros["__ARM_ARCH_ISA_THUMB"] == "2":
            chip = replace(CHIPS["cortex-m4"], cpu="cortex-m3")
        else:
            chip = CHIPS["cortex-m0"]
        caveat = f"The code is that of the {chip.cpu}, with the timing of the {chip.name}."
    flash = range(chip.flash.start, chip.flash.start + 256 * KB)
    ram = range(chip.ram.start, chip.ram.start + 16 * KB)
    small = chip.small_by_default
    return Part(name, replace(chip, flash=flash, ram=ram), small, caveat=caveat)


def part_named(name: str) -> Part:
    """The name is as for -mmcu, -mcpu or -march. That of an MSP430 may leave out `msp430`."""
    name, parts = name.lower(), msp430_parts()
    if msp430 := parts.get(name) or parts.get(f"msp430{name}"):
        return _msp430(msp430)
    if re.fullmatch(r"[\w.-]+", name):
        is_core = name.startswith(("cortex-", "rv32"))
        if part := _core(name) if is_core else _avr(name):
            return part
    near = difflib.get_close_matches(name, [*parts, "atmega328p", "atmega2560"], 1, 0.8)
    advice = f"did you mean {near[0]}?" if near else "for an Arm chip name its core, as cortex-m0"
    raise ValueError(f"no compiler here knows the part {name!r}; {advice}")
