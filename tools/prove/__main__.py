"""Proves the field assembly under src/arch/ for every input. docs/proofs.md says how."""

import argparse
import gc
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from tools.prove.builds import BRIEF_BUILDS, BUILDS, CHIP_BUILDS, unknown_options
from tools.prove.mutants import Verdict, known_harmless, mutants, record_harmless
from tools.prove.program import BackEnd
from tools.prove.shipped import failure, unaccounted
from tools.prove.specification import obligations
from tools.simulate import Build, DoesNotFit

Report = list[tuple[str, bool]]  # lines, and whether each is good news


def _title(build: Build) -> str:
    return f"{build.target.arch} {build}"


def _wanted(filters: list[str], build: Build) -> Callable[[str], bool]:
    return lambda name: all(word in f"{_title(build)} {name}" for word in filters)


def prove(filters: list[str], build: Build) -> Report:
    back_end, wanted = BackEnd(build), _wanted(filters, build)
    report: Report = []

    def add(name: str, verdict: str, *, good: bool) -> None:
        report.append((f"{build!s:<19} {name:<40}{verdict}", good))

    for obligation in (each for each in obligations(back_end) if wanted(each.name)):
        try:
            reason = failure(back_end.program(obligation.roots), obligation)
        except DoesNotFit:  # so no program for this part has it either
            print(f"{build!s:<19} {obligation.name:<40}does not fit the flash", file=sys.stderr)
            continue
        add(obligation.name, f"FAILED: {reason}" if reason else "proved", good=not reason)
    if wanted(""):
        for symbol in unaccounted(back_end):
            add(symbol, "FAILED: neither proved nor listed as only tested", good=False)
    return report


@dataclass
class Judgement:
    """Of the mutants of some builds."""

    harmless: Counter[str] = field(default_factory=Counter)  # the most of each kind in one build
    routines: set[str] = field(default_factory=set)


def mutate(filters: list[str], sample: int | None, builds: Sequence[Build]) -> Judgement:
    judgement, seen = Judgement(), set[object]()
    for build in builds:
        chosen = mutants(BackEnd(build), _wanted(filters, build), seen)
        if sample is not None:
            every = list(chosen)
            chosen = iter(random.Random(str(build)).sample(every, min(sample, len(every))))
        counts, harmless = Counter[Verdict](), Counter[str]()
        for mutant in chosen:
            counts[verdict := mutant.verdict()] += 1
            judgement.routines.add(mutant.routine)
            if verdict is Verdict.HARMLESS:
                harmless[mutant.kind] += 1
                print(f"{build!s:<19} {mutant}: {verdict.value}", flush=True)
        for verdict, count in counts.items():
            print(f"{build!s:<19} {count} {verdict.value}", flush=True)
        judgement.harmless |= harmless
    return judgement


def _chosen(filters: list[str], builds: Sequence[Build]) -> Iterator[Build]:
    """A filter that is part of some build's title selects among builds.

    The builds that only change a chip's options are left out where the filters name a chip.
    """
    about_builds = [word for word in filters if any(word in _title(build) for build in builds)]
    chips = {build.chip for build in CHIP_BUILDS}
    plain = chips.intersection(filters) and not any("MCV_" in word for word in filters)
    return (b for b in builds if _wanted(about_builds, b)("") and not (plain and b.defines))


def _pool() -> ProcessPoolExecutor:
    """Proofs make millions of small objects and few cycles, so the collector is told to wait."""
    return ProcessPoolExecutor(initializer=gc.set_threshold, initargs=(200_000, 50, 50))


def _prove_all(filters: list[str], builds: Sequence[Build]) -> list[bool]:
    outcomes = []
    for macro in unknown_options():
        print(f"FAILED: the assembly tests {macro}, which tools/prove/builds.py does not vary")
        outcomes.append(False)
    with _pool() as pool:
        for report in pool.map(partial(prove, filters), _chosen(filters, builds)):
            for line, good in report:
                print(line, flush=True)
                outcomes.append(good)
    if outcomes:
        print(f"all {len(outcomes)} proved" if all(outcomes) else f"{outcomes.count(False)} failed")
    return outcomes


def _mutate_all(filters: list[str], sample: int | None, *, record: bool) -> list[bool]:
    """The options that CHIP_BUILDS leave out change no use of a carry."""
    chosen = list(_chosen(filters, CHIP_BUILDS))
    by_architecture: dict[str, list[Build]] = {}
    for build in chosen:
        by_architecture.setdefault(build.target.arch, []).append(build)
    harmless, routines = Counter[str](), set[str]()
    with _pool() as pool:
        for judgement in pool.map(partial(mutate, filters, sample), by_architecture.values()):
            harmless |= judgement.harmless
            routines |= judgement.routines
    if record:
        in_part = {build.target.arch for build in CHIP_BUILDS if build not in chosen}
        record_harmless(harmless, {each for each in routines if each.split()[0] not in in_part})
    new = harmless - known_harmless()
    for kind, count in new.items():
        print(f"FAILED: harmless, but not listed so: {count} of {kind}")
    return [not new] if routines else []


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.prove", description=__doc__)
    parser.add_argument(
        "filters",
        nargs="*",
        help="only what has all these in its architecture, build or name: avr fast fe25519",
    )
    parser.add_argument("--brief", action="store_true", help="leave out most variations of a chip")
    parser.add_argument("--mutants", action="store_true", help="judge each changed carry instead")
    extent = parser.add_mutually_exclusive_group()
    extent.add_argument("--sample", type=int, metavar="N", help="only N mutants of each build")
    extent.add_argument("--record", action="store_true", help="rewrite the list of harmless ones")
    options = parser.parse_args(arguments)
    if options.sample is not None and (not options.mutants or options.sample < 1):
        parser.error("--sample takes a positive number, and goes with --mutants")
    if options.record and not options.mutants:
        parser.error("--record goes with --mutants")

    if options.mutants:
        outcomes = _mutate_all(options.filters, options.sample, record=options.record)
    else:
        outcomes = _prove_all(options.filters, BRIEF_BUILDS if options.brief else BUILDS)
    if not outcomes:
        parser.error(f"nothing matches {' '.join(options.filters)}")
    return int(not all(outcomes))


if __name__ == "__main__":
    sys.exit(main())
