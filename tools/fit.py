"""Says whether a set of calls fits a part: their flash, RAM and time in each profile."""

import argparse
import difflib
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tools.chips import KB
from tools.operations import Operation, operations
from tools.parts.stand_ins import Part, part_named
from tools.simulate import Argument, Build, DoesNotFit, Node, Run, source_file
from tools.simulate.arguments import buffers_of, normalise
from tools.tables import NONE, Table, show


@dataclass(frozen=True)
class Cost:
    """Of one operation. `buffers` are the arguments of its most demanding call."""

    name: str
    cycles: int
    stack: int
    buffers: int


@dataclass(frozen=True)
class Fit:
    flash: int
    costs: Sequence[Cost]

    @property
    def ram(self) -> int:
        return max(cost.stack + cost.buffers for cost in self.costs)


class _BufferCounter(Node):
    buffers = 0

    def call(self, function: str, *arguments: Argument, **conditions: Any) -> Run:
        passed = buffers_of([normalise(argument) for argument in arguments])
        self.buffers = max(self.buffers, sum(map(len, passed)))
        return super().call(function, *arguments, **conditions)


def operation_for(call: str) -> Operation:
    """By its own name, or else the simplest one that makes the call."""
    name = call.removeprefix("mcv_")
    callers = [o for o in operations() if o.name == name or f"mcv_{name}" in o.exports]
    if not callers:
        known = {e.removeprefix("mcv_") for o in operations() for e in (o.name, *o.exports)}
        near = difflib.get_close_matches(name, known, 1)
        raise ValueError(
            f"there is no call {call!r}" + "".join(f"; did you mean {n}?" for n in near)
        )
    return min(callers, key=lambda o: (o.name != name, o.costly, len(o.exports)))


def _flash_of_all(chosen: Sequence[Operation], build: Build) -> int:
    """Code that the calls share counts once. Each operation keeps its own callbacks and tables."""
    exports, sources = set(), []
    for index, support in enumerate(dict.fromkeys(operation.support for operation in chosen)):
        names = {name for o in chosen if o.support == support for name in o.exports}
        own = {name: f"{name}_{index}" for name in sorted(names) if not name.startswith("mcv_")}
        exports |= {own.get(name, name) for name in names}
        renaming = "".join(f"#define {old} {new}\n" for old, new in own.items())
        sources += [source_file("support.c", renaming + support)] * bool(support)
    return Node(build, sorted(exports), sources).flash


def measure(part: Part, chosen: Sequence[Operation], small: bool) -> Fit:
    build, costs = Build(part.name, small, stand_in=part.stand_in), []
    flash = _flash_of_all(chosen, build)
    for operation in chosen:
        node = _BufferCounter(build, elf=operation.node(build).elf)
        trial = operation.run(node, conditions={"cycle_limit": 20_000_000_000})
        costs.append(Cost(operation.name, trial.cycles, trial.stack, node.buffers))
    return Fit(flash, costs)


def _share(what: str, used: int, size: int | None) -> str:
    if size is None:
        return f"{what}: {used:,} bytes"
    rest = f"{size - used:,} left" if used <= size else f"{used - size:,} too many"
    return f"{what}: {used:,} of {size:,} bytes, {rest}"


def verdict(fit: Fit, flash: int | None, ram: int | None, high_flash: int) -> tuple[bool, str]:
    """Whether it may fit, and the words for that."""
    stack = max(cost.stack for cost in fit.costs)
    if (flash is not None and fit.flash > flash + high_flash) or (ram is not None and stack > ram):
        return False, "It does not fit."
    if ram is not None and fit.ram > ram:
        return False, "It does not fit with arguments of this size, though the stack alone would."
    if flash is None or ram is None:
        return True, "For a verdict, give the chip's FLASH and RAM."
    if fit.flash > flash:
        return False, "It does not fit below 64 KB. It may, with msp430-elf-gcc -mlarge."
    return True, "It fits."


def report(part: Part, chosen: Sequence[Operation], small: bool, given: argparse.Namespace) -> bool:
    title = f"{'Small' if small else 'Fast'} profile, MCV_SMALL={int(small)}"
    print(f"\n{title}{' (the default)' * (small == part.small_by_default)}")
    try:
        fit = measure(part, chosen, small)
    except DoesNotFit:
        print("It does not fit: it is too large even for the chip that we simulate in its place.")
        return False
    megahertz = given.mhz or part.stand_in.megahertz
    unit = part.stand_in.architecture.unit.capitalize()
    has_time = part.stand_in.milliseconds(1) is not None
    rows = [
        [
            c.name,
            f"{c.cycles:,}",
            f"{c.cycles / megahertz / 1000:,.1f}" if has_time else NONE,
            f"{c.stack:,}",
            f"{c.buffers:,}",
        ]
        for c in fit.costs
    ]
    show(Table(["Operation", unit, f"ms at {megahertz:g} MHz", "Stack", "Arguments"], rows))
    flash, high_flash = (given.flash, 0) if given.flash else (part.flash, part.high_flash)
    ram = given.ram or part.ram
    print(_share("Flash", fit.flash, flash))
    print(_share("RAM, for one call's stack and arguments", fit.ram, ram))
    may_fit, words = verdict(fit, flash, ram, high_flash)
    print(words)
    return may_fit


def _size(text: str) -> int:
    if not (found := re.fullmatch(r"([1-9]\d*)([kK]B?)?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 2048 or 32K")
    return int(found[1]) * (KB if found[2] else 1)


def _clock(text: str) -> float:
    if not 0 < float(text) < 10_000:
        raise argparse.ArgumentTypeError(f"{text} MHz is no clock")
    return float(text)


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 1 if the calls fit in neither profile."""
    parser = argparse.ArgumentParser("python -m tools.fit", description=__doc__)
    parser.add_argument("part", help="such as atmega168, msp430fr2433 or cortex-m0plus")
    parser.add_argument("calls", nargs="+", help="such as x25519 or mcv_hpke_seal")
    parser.add_argument("--flash", type=_size, help="what there is to use; default: the part's")
    parser.add_argument("--ram", type=_size, help="likewise")
    parser.add_argument("--mhz", type=_clock, help="the clock; default: a usual one")
    given = parser.parse_args(arguments)
    calls = " ".join(given.calls).replace(",", " ").split()
    if not given.part or not calls:
        parser.error("name a part and some calls: make fit PART=atmega168 CALLS='x25519 sha256'")
    try:
        part = part_named(given.part)
        chosen = list({o.name: o for o in map(operation_for, calls)}.values())
    except ValueError as error:
        parser.error(str(error))

    print(f"{part.name}, simulated at -Os. Your own code and variables come on top.")
    if part.caveat:
        print(part.caveat)
    verdicts = [report(part, chosen, small, given) for small in (True, False)]
    return int(not any(verdicts))


if __name__ == "__main__":
    sys.exit(main())
