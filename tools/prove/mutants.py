"""Shows that the proofs can fail: every use of a carry is cleared, set and flipped in turn.

Most such changes give a wrong result on almost any input. So a routine is proved once, and each
change is first tried on numbers, in the circuits of that proof. Only what survives is put to the
prover, which must then reject it, or else show that it is harmless.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from tools.prove.congruence import CounterexampleError
from tools.prove.program import BackEnd, Program
from tools.prove.run import Evidence, Lemma
from tools.prove.specification import Obligation, obligations
from tools.prove.terms import OPERATIONS, ProofError, Term, Value, evaluate

CHANGES: dict[str, Callable[[Value], Value]] = {
    "cleared": lambda carry: 0,
    "set": lambda carry: 1,
    "flipped": lambda carry: 1 - carry,
}
SAMPLES = 400  # for each circuit
TRIES = 12  # of those on which a change makes a difference
MOST_LEMMAS = 4  # in which one change is tried
HARMLESS = Path(__file__).with_name("harmless.txt")


class Verdict(Enum):
    REFUTED = "rejected, with an input that it gets wrong"
    UNPROVED = "rejected"
    HARMLESS = "proved harmless"


class Trial:
    """A lemma's circuit, with its gates' values on sample inputs."""

    def __init__(self, lemma: Lemma) -> None:
        self.lemma, self.circuit = lemma, lemma.circuit
        self._generator = random.Random(0)
        self._runs: list[list[int]] = []

    def readers(self, carries: Mapping[int, set[Term]]) -> dict[int, dict[int, int]]:
        """By an instruction's address: its gates that read a carry, each with the carry's gate."""
        circuit, found = self.circuit, dict[int, dict[int, int]]()
        for index, (gate, site) in enumerate(zip(circuit.gates, circuit.sites, strict=True)):
            if site in carries and gate.operation in OPERATIONS:
                for operand in (gate.left, gate.right):
                    if circuit.values[operand] in carries[site]:
                        found.setdefault(site, {})[index] = operand
        return found

    def _samples(self) -> Iterator[list[int]]:
        yield from self._runs
        while len(self._runs) < SAMPLES:
            self._runs.append(evaluate(self.circuit, self.lemma.sample(self._generator)))
            yield self._runs[-1]

    def refutes(self, readers: Mapping[int, int], change: Callable[[Value], Value]) -> bool:
        gates, first, tries = self.circuit.gates, min(readers), 0
        for right in self._samples():
            if all(change(right[carry]) == right[carry] for carry in readers.values()):
                continue
            values = right[:first]
            for index in range(first, len(gates)):
                operation, *operands, _ = gates[index]
                if operation not in OPERATIONS:
                    values.append(right[index])
                    continue
                carry = readers.get(index)
                x, y = (change(values[at]) if at == carry else values[at] for at in operands)
                values.append(OPERATIONS[operation](x, y))
            results = ([run[result] for result in self.circuit.results] for run in (values, right))
            if self.lemma.is_wrong(*results):
                return True
            if (tries := tries + 1) == TRIES:
                break
        return False


@dataclass(frozen=True)
class Mutant:
    program: Program
    obligation: Obligation
    address: int
    change: str
    trials: tuple[tuple[Trial, dict[int, int]], ...]  # and the gates to change in each

    def __str__(self) -> str:
        return f"carry {self.change} at {self.program.describe(self.address)}"

    @property
    def routine(self) -> str:
        return f"{self.program.chip.arch} {self.program.image.function_at(self.address)}"

    @property
    def kind(self) -> str:
        """Its line in the list of harmless changes, which outlasts a shift of the code."""
        return f"{self.routine} {self.change}"

    def verdict(self) -> Verdict:
        change = CHANGES[self.change]
        if any(trial.refutes(readers, change) for trial, readers in self.trials):
            return Verdict.REFUTED
        return self.proved_verdict()

    def proved_verdict(self) -> Verdict:
        """The prover's own, with no trial before it."""
        try:
            self.obligation.discharge(Evidence(self.program, (self.address, CHANGES[self.change])))
        except CounterexampleError:
            return Verdict.REFUTED
        except ProofError:
            return Verdict.UNPROVED
        return Verdict.HARMLESS


def mutants(
    back_end: BackEnd, wanted: Callable[[str], bool] = bool, seen: set[object] | None = None
) -> Iterator[Mutant]:
    """Of the obligations whose names are `wanted`. A kernel's are made once, for its first user.

    `seen` remembers what has been mutated, so that other builds of the same code are passed over.
    """
    seen = set() if seen is None else seen
    sites: set[str] = set()
    for obligation in obligations(back_end):
        if not wanted(obligation.name):
            continue
        evidence = Evidence(back_end.program(obligation.roots), lemmas={})
        obligation.discharge(evidence)
        trials = [
            (key, trial, trial.readers(evidence.carry_reads))
            for key, lemma in (evidence.lemmas or {}).items()
            for trial in [Trial(lemma)]
        ]
        for address in evidence.carry_reads:
            site = evidence.program.image.describe(address)
            reading = [(key, trial, at[address]) for key, trial, at in trials if address in at]
            identity = (reading[0][0], min(reading[0][2])) if reading else (back_end.build, site)
            if site not in sites and identity not in seen:
                chosen = tuple((trial, gates) for _, trial, gates in reading[:MOST_LEMMAS])
                yield from (
                    Mutant(evidence.program, obligation, address, c, chosen) for c in CHANGES
                )
            sites.add(site)
            seen.add(identity)


def known_harmless() -> Counter[str]:
    """How many changes of each kind are harmless, at most, in one build."""
    rows = (line.partition(" ") for line in HARMLESS.read_text().splitlines())
    return Counter({kind: int(count) for count, _, kind in rows if count != "#"})


def record_harmless(found: Counter[str], judged_everywhere: Container[str]) -> None:
    """A routine's counts fall only if all its builds were judged, since another may have more."""
    kept = known_harmless()
    for kind in [kind for kind in kept if kind.rsplit(" ", 1)[0] in judged_everywhere]:
        del kept[kind]
    heading = [line for line in HARMLESS.read_text().splitlines() if line.startswith("#")]
    rows = [f"{count} {kind}" for kind, count in sorted((kept | found).items())]
    HARMLESS.write_text("\n".join([*heading, *rows]) + "\n")
