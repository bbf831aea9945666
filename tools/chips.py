"""The one table of architectures, and the one table of chips."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

KB = 1024
SMALL_FLASH = 32 * KB  # a part with no more than this gets the small profile by default


@dataclass(frozen=True)
class Reset:
    """Where a chip starts. An entry is the address in flash of a word that holds the value."""

    pc_vector: int | None = None  # None: it starts at address 0
    sp_vector: int | None = None  # None: the start-up code sets the stack pointer
    vector_bytes: int = 4


@dataclass(frozen=True, eq=False)
class Architecture:
    """All that the tools need to know to build, call and simulate code for an instruction set."""

    name: str  # also its folder, if it has assembly, in tools/generate/ and src/arch/
    compilers: Mapping[str, str]  # commands, the default first; {cpu} is the chip's `cpu`
    word_bits: int  # of mcv_word
    size_bits: int  # of size_t
    convention: str  # a key of CONVENTIONS in tools/simulate/conventions.py
    simulator: str  # how the names of its files in tools/simulate/cores/ begin
    reset: Reset = Reset()
    has_assembly: bool = True
    borrows: Architecture | None = None  # whose assembly it uses wherever it has none of its own
    portable_word_bits: int | None = None  # with MCV_PORTABLE, if that differs
    flash_address_bits: int | None = None  # of mcv_flash, if that is no pointer
    compiler_knows_memory: bool = False  # so that it needs no linker script of ours
    gcc_libraries: tuple[str, ...] = ("-lgcc",)
    simulator_libraries: tuple[str, ...] = ()
    emulated: bool = False  # by Unicorn, which compares runs where our cores follow secret bits
    unit: str = "cycles"  # what its simulator counts

    @property
    def folders(self) -> tuple[str, ...]:
        """Those in src/arch/ whose assembly it links."""
        return (self.name,) * self.has_assembly + (self.borrows.folders if self.borrows else ())


MSP430 = Architecture(
    "msp430",
    {"clang": "clang-19 --target=msp430", "gcc": "msp430-elf-gcc -mcpu={cpu} -mhwmult=none"},
    word_bits=16,
    size_bits=16,
    convention="msp430",
    simulator="msp430",
    reset=Reset(pc_vector=0xFFFE, vector_bytes=2),
    gcc_libraries=("-lgcc", "-lmul_none"),
)
AVR = Architecture(
    "avr",
    {"gcc": "avr-gcc -mmcu={cpu}", "clang": "clang-19 --target=avr -mmcu={cpu}"},
    word_bits=8,
    size_bits=16,
    convention="avr",
    simulator="avr",
    flash_address_bits=32,
    compiler_knows_memory=True,
    simulator_libraries=("-lsimavr",),
)
ARMV6M = Architecture(
    "armv6m",
    {
        "gcc": "arm-none-eabi-gcc -mcpu={cpu} -mthumb",
        "clang": "clang-19 --target=armv6m-none-eabi -mcpu={cpu} -mthumb",
    },
    word_bits=32,
    size_bits=32,
    convention="aapcs",
    simulator="armv6m",
    reset=Reset(pc_vector=4, sp_vector=0),
    portable_word_bits=16,
)
ARMV7EM = replace(
    ARMV6M,
    name="armv7em",
    compilers={
        "gcc": "arm-none-eabi-gcc -mcpu={cpu} -mthumb",
        "clang": "clang-19 --target=armv7em-none-eabi -mcpu={cpu} -mthumb -mfloat-abi=soft",
    },
    simulator="armv7em",
    borrows=ARMV6M,
    portable_word_bits=None,
    emulated=True,
    unit="modelled cycles",
)
RV32IMC = Architecture(
    "rv32imc",
    {
        "gcc": "riscv64-unknown-elf-gcc -march={cpu} -mabi=ilp32",
        "clang": "clang-19 --target=riscv32-unknown-elf -march={cpu} -mabi=ilp32",
    },
    word_bits=32,
    size_bits=32,
    convention="ilp32",
    simulator="rv32",
    has_assembly=False,
    emulated=True,
    unit="instructions",
)
RV32EC = replace(
    RV32IMC,
    name="rv32ec",
    compilers={name: f"{command}e" for name, command in RV32IMC.compilers.items()},
    convention="ilp32e",
)

_SANITIZERS = "-fsanitize=address,undefined -fno-sanitize-recover=all -g"
# Its code runs as it is, so it has no convention or simulator of ours.
_THIS_MACHINE = Architecture(
    "host",
    {"gcc": f"gcc {_SANITIZERS}", "clang": f"clang-19 {_SANITIZERS}"},
    word_bits=32,
    size_bits=64,
    convention="",
    simulator="",
    has_assembly=False,
)

ARCHITECTURES = {
    row.name: row for row in (MSP430, AVR, ARMV6M, ARMV7EM, RV32IMC, RV32EC, _THIS_MACHINE)
}


def architecture_named(name: str) -> Architecture:
    if name not in ARCHITECTURES:
        raise ValueError(
            f"no architecture is called {name!r}; there are {', '.join(ARCHITECTURES)}"
        )
    return ARCHITECTURES[name]


@dataclass(frozen=True)
class Chip:
    name: str
    arch: str  # a key of ARCHITECTURES
    core: str  # picks the instruction timing
    description: str
    flash: range  # on MSP430, the part below 64 KB and the interrupt vectors
    ram: range
    megahertz: int  # a usual clock, for turning cycles into time
    cpu: str  # what the compiler calls it
    multiplier: int = 0  # MSP430: the widest product to use, of 0, 16 or 32 bits
    has_mpy32: bool = False
    multiplier_base: int = 0
    high_flash: range = range(0)  # MSP430X: above 64 KB, for the large code model
    fram: bool = False
    uart: tuple[int, int] = (0, 0)  # MSP430: the addresses of UCA0TXBUF and UCA0IFG
    simulated_as: str = ""  # AVR: the part that stands in for one which simavr lacks

    def __post_init__(self) -> None:
        architecture_named(self.arch)

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[self.arch]

    @property
    def compilers(self) -> tuple[str, ...]:
        """The default first."""
        return tuple(self.architecture.compilers)

    @property
    def label(self) -> str:
        """Its name, and what its figures count where that is not cycles."""
        unit = self.architecture.unit
        return self.name if unit == "cycles" else f"{self.name} ({unit})"

    def milliseconds(self, count: int) -> float | None:
        """None where the count is of instructions, whose time differs from core to core."""
        return None if self.architecture.unit == "instructions" else count / self.megahertz / 1000

    @property
    def small_by_default(self) -> bool:
        return self.arch != "host" and len(self.flash) <= SMALL_FLASH

    @property
    def can_multiply(self) -> bool:
        return self.arch != "msp430" or self.multiplier != 0


def _msp430(name: str, core: str, description: str, flash: int, ram: range) -> Chip:
    code = range(flash, 0xFF80)
    cpu = {"classic": "msp430", "cpux": "msp430x", "cpuxv2": "msp430xv2"}[core]
    chip = Chip(name, "msp430", core, description, code, ram, 8, cpu)
    return replace(chip, multiplier=16, multiplier_base=0x130)


def _avr(name: str, description: str, flash: int, ram: range) -> Chip:
    return Chip(name, "avr", "avr", description, range(flash), ram, 16, name)


def _wide(name: str, arch: str, core: str, description: str, flash: int, ram: int) -> Chip:
    where = range(0x2000_0000, 0x2000_0000 + ram)
    start = 0x0800_0000 if arch.startswith("rv32") else 0  # a function at 0 would pass for NULL
    return Chip(name, arch, core, description, range(start, start + flash), where, 48, name)


_FR5969 = replace(
    _msp430("fr5969", "cpuxv2", "MSP430FR5969, MPY32", 0x4400, range(0x1C00, 0x2400)),
    multiplier=32,
    has_mpy32=True,
    multiplier_base=0x4C0,
    high_flash=range(0x10000, 0x14000),
    fram=True,
    uart=(0x5CE, 0x5DC),
)

CHIPS: dict[str, Chip] = {
    chip.name: chip
    for chip in (
        _FR5969,
        replace(
            _FR5969,
            name="fr5969-mpy16",
            description="MSP430FR5969, 16-bit products only",
            multiplier=16,
        ),
        replace(
            _msp430("f2618", "cpux", "MSP430F2618", 0x3100, range(0x1100, 0x3100)),
            high_flash=range(0x10000, 0x20000),
        ),
        _msp430("f1611", "classic", "MSP430F1611", 0x4000, range(0x1100, 0x3900)),
        replace(_msp430("x33x", "classic", "MSP430x33x", 0x8000, range(0x200, 0x600)), megahertz=1),
        replace(
            _msp430("g2553", "classic", "MSP430G2553, no multiplier", 0xC000, range(0x200, 0x400)),
            multiplier=0,
            multiplier_base=0,
            megahertz=16,
        ),
        _avr("atmega2560", "ATmega2560", 256 * KB, range(0x200, 0x2200)),
        _avr("atmega328p", "ATmega328P", 32 * KB, range(0x100, 0x900)),
        _wide("cortex-m0", "armv6m", "m0", "Cortex-M0", 64 * KB, 8 * KB),
        _wide("cortex-m0plus", "armv6m", "m0plus", "Cortex-M0+", 64 * KB, 8 * KB),
        replace(_wide("cortex-m4", "armv7em", "m4", "Cortex-M4", 128 * KB, 8 * KB), megahertz=64),
        _wide("rv32imc", "rv32imc", "rv32m", "RV32IMC", 128 * KB, 8 * KB),
        _wide("rv32ec", "rv32ec", "rv32e", "RV32EC, no multiplier", 32 * KB, 4 * KB),
    )
}

# Not a microcontroller, so not in CHIPS: the machine that runs the tools.
HOST = Chip("host", "host", "host", "this machine", range(0), range(0), 0, "native")

# Checked but not measured: code with no MUL, run in the memory and the time of an ATmega328P.
ATTINY = replace(
    CHIPS["atmega328p"],
    name="attiny",
    description="ATtiny1634, no multiplier",
    cpu="attiny1634",
    simulated_as="atmega328p",
)


def chip_named(name: str) -> Chip:
    known = {chip.name: chip for chip in (*CHIPS.values(), HOST, ATTINY)}
    if name not in known:
        raise ValueError(f"no chip is called {name!r}; choose from {', '.join(CHIPS)}")
    return known[name]
