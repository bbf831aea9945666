"""One way of compiling the library: a chip, a profile, a compiler and its flags."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tools import ROOT
from tools.chips import Chip, chip_named
from tools.simulate.cache import CACHE, Compilation
from tools.simulate.errors import BuildError

RUNTIME = Path(__file__).resolve().parent / "runtime"
MSP430_GCC = CACHE / "msp430-elf" / "bin" / "msp430-elf-gcc"

WARNINGS = ("-Wall", "-Wextra", "-Wconversion", "-Werror")


@dataclass(frozen=True)
class Build:
    chip: str
    small: bool | None = None  # None: the chip's default
    portable: bool = False
    compiler: str | None = None  # "gcc" or "clang"; None: the chip's default
    optimise: str = "-Os"
    lto: bool = False
    defines: tuple[str, ...] = ()  # "NAME" or "NAME=value"
    large: bool = False  # msp430-elf-gcc's large code model
    stand_in: Chip | None = None  # for a part that tools/chips.py does not have

    def __post_init__(self) -> None:
        target = self.target
        if self.small is None:
            object.__setattr__(self, "small", target.small_by_default)
        if self.compiler is None:
            object.__setattr__(self, "compiler", "gcc" if self.large else target.compilers[0])
        object.__setattr__(self, "defines", tuple(self.defines))
        if self.compiler not in target.compilers:
            raise ValueError(f"{self.chip} is built with {' or '.join(target.compilers)}")
        if self.large and not (target.high_flash and self.compiler == "gcc"):
            raise ValueError("the large code model needs gcc and an MSP430X chip")
        if self.lto and (target.arch, self.compiler) in (("msp430", "gcc"), ("avr", "clang")):
            raise ValueError(f"{self.compiler} has no link-time optimisation for {self.chip} here")

    def __str__(self) -> str:
        """A short name, fit for a test's id."""
        options = {
            "portable": self.portable,
            str(self.compiler): self.compiler != self.target.compilers[0],
            self.optimise.lstrip("-"): self.optimise != "-Os",
            "lto": self.lto,
            "large": self.large,
        }
        chosen = [name for name, is_set in options.items() if is_set]
        return "-".join([self.chip, self.profile, *chosen, *self.defines])

    @property
    def target(self) -> Chip:
        return self.stand_in or chip_named(self.chip)

    @property
    def profile(self) -> str:
        return "small" if self.small else "fast"

    @property
    def word_bits(self) -> int:
        """The width of mcv_word."""
        row = self.target.architecture
        return (self.portable and row.portable_word_bits) or row.word_bits

    @property
    def pointer_bytes(self) -> int:
        return 4 if self.large else self.target.architecture.size_bits // 8

    @property
    def driver(self) -> list[str]:
        """The compiler and the flags that select the chip."""
        target = self.target
        command = target.architecture.compilers[str(self.compiler)]
        compiler, *flags = command.format(cpu=target.cpu).split()
        if compiler == MSP430_GCC.name:  # no distribution has it, so it is not on the path
            if not MSP430_GCC.exists():
                raise BuildError("msp430-elf-gcc is not built; run tools/setup/msp430-gcc.sh")
            compiler = str(MSP430_GCC)
        return [compiler, *flags, *["-mlarge"] * self.large]

    @property
    def macros(self) -> list[str]:
        target = self.target
        macros = {"MCV_SMALL": str(int(bool(self.small)))}
        if self.portable:
            macros["MCV_PORTABLE"] = "1"
        if target.arch == "msp430":
            macros["MCV_MSP430_MPY"] = str(target.multiplier)
            macros["MCV_MSP430_CPUX"] = str(int(target.core != "classic"))
        if target.multiplier:
            macros["MCV_MSP430_MPY_BASE"] = hex(target.multiplier_base)
        for define in self.defines:
            name, _, value = define.partition("=")
            macros[name] = value or "1"
        return [f"-D{name}={value}" for name, value in macros.items()]

    @property
    def options(self) -> dict[str, int]:
        """The macros whose values are numbers, by name."""
        pairs = (macro.removeprefix("-D").split("=", 1) for macro in self.macros)
        return {name: int(value, 0) for name, value in pairs if value[0].isdigit()}

    def command(self, source: Path) -> list[str]:
        if source.suffix != ".c":
            return [*self.driver, "-Isrc", "-Werror", "-Wa,--fatal-warnings"]
        flags = ["-std=c99", self.optimise, "-ffunction-sections", "-fdata-sections", *WARNINGS]
        if self.target.arch != "host":
            flags.append("-ffreestanding")
        if self.lto and source.parent != RUNTIME:  # a C library is not recompiled either
            flags.append("-flto")
        return [*self.driver, "-Isrc", *flags]

    def library_sources(self) -> list[Path]:
        """All of src/ but other architectures' files, whose guards would leave them empty."""
        own = self.target.architecture.folders
        sources = sorted((ROOT / "src").rglob("*.[cS]"))
        return [s for s in sources if s.suffix == ".c" or s.parent.name in own]

    def compile(self, sources: Iterable[str | Path]) -> list[Path]:
        """An object file for each .c or .S file. Relative paths start at the repository."""
        macros, paths = self.macros, [ROOT / source for source in sources]
        jobs = [Compilation(self.command(path), macros, path) for path in paths]
        found = [job.find() for job in jobs]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            made = pool.map(
                Compilation.make, [j for j, f in zip(jobs, found, strict=True) if not f]
            )
            return [path or next(made) for path in found]
