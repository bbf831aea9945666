"""Real parts by name, as the compilers spell them. tools/chips.py has the few that we simulate."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tools.chips import SMALL_FLASH


@dataclass(frozen=True)
class Msp430Part:
    name: str
    core: str
    multiplier: int  # its width: 0, 16 or 32
    multiplier_base: int
    flash: int  # bytes below 64 KB
    high_flash: int  # and above, which only the large code model reaches
    ram: int

    @property
    def macro(self) -> str:
        """What -mmcu defines. TI spells the i of its i20xx family in lower case."""
        return f"__{self.name.upper().replace('MSP430I', 'MSP430i')}__"

    @property
    def small_by_default(self) -> bool:
        return self.flash + self.high_flash <= SMALL_FLASH


@cache
def msp430_parts() -> dict[str, Msp430Part]:
    lines = Path(__file__).with_name("msp430.tsv").read_text().splitlines()
    _, *rows = csv.reader((line for line in lines if line[0] != "#"), delimiter="\t")
    return {
        name: Msp430Part(name, core, *(int(number, 0) for number in numbers))
        for name, core, *numbers in rows
    }
