"""The promises, as checks on one operation in one build.

The simulators themselves fault, in every run, on a branch or address that depends on a secret, on
a byte touched outside a buffer or below SP, and on a register or interrupt state not restored."""

import random

from tools.simulate import Build

LONGEST_WAIT = 100_000  # cycles: between yields, in one step, and with interrupts masked
LONGEST_MASKED = {"classic": 620, "cpux": 520, "cpuxv2": 520}  # cycles, by MSP430 core
MPYFRAC_AND_MPYSAT = 0x000C
INTERRUPTS_IN_A_RUN = 50_000
SLOWEST_RUN = 4_000_000_000  # cycles; AVR takes billions at -O0, or with no multiplier


class BrokenPromise(AssertionError):
    pass


def is_published(build):
    return build == Build(build.chip, small=build.small)


def bounds_waits(build):
    return build.target.can_multiply and not build.portable and build.optimise != "-O0"


def check_calls(trial):
    build = trial.node.build
    for function, run in trial.runs:
        masked = "keeps interrupts masked"
        waits = {masked: run.longest_masked}
        limits = {masked: LONGEST_MASKED.get(build.target.core, LONGEST_WAIT)}
        if bounds_waits(build):
            waits["goes without mcv_yield"] = run.longest_unyielding
            if function.endswith("_step") and build.chip != "rv32ec":  # it has no multiplier
                waits["runs"] = run.cycles
        for what, cycles in waits.items():
            if cycles > limits.get(what, LONGEST_WAIT):
                raise BrokenPromise(f"{build}: {function} {what} for {cycles:,} cycles")
        if left := run.secrets_on_stack:
            raise BrokenPromise(
                f"{build}: {function} leaves {len(left)} secret bytes on the stack, {left[0]} to "
                f"{left[-1]} below its caller's SP; it reaches {run.stack} in "
                f"{' > '.join(run.deepest)}"
            )
    return trial


def check_traces(first, second):
    for (function, one), (_, other) in zip(first.runs, second.runs, strict=True):
        if (one.trace, one.cycles) != (other.trace, other.cycles):
            raise BrokenPromise(f"{first.node.build}: {function}'s trace differs between secrets")


def check_promises(operation, build):
    node, rng = operation.node(build), random.Random(f"{operation.name} {build}")
    if node.static_ram:
        raise BrokenPromise(f"{build}: {operation.name} has {node.static_ram} bytes of static RAM")

    # Unaligned, in place, on new inputs, under interrupts, with the multiplier in a wrong mode.
    awkward = {
        "public_seed": rng.getrandbits(32),
        "secret_seed": 1,
        "offset": rng.choice([1, 2, 3] if build.target.architecture.size_bits == 32 else [1]),
        "in_place": True,
    }
    conditions = {
        "interrupt_period": 500,
        "seed": rng.getrandbits(32),
        "multiplier_control": MPYFRAC_AND_MPYSAT,
    }
    if build.optimise == "-O0" or build.chip == "attiny":
        conditions["cycle_limit"] = SLOWEST_RUN
    if is_published(build):
        as_measured = check_calls(operation.run(node))
        awkward["stack_limit"] = as_measured.stack
        instructions = sum(run.instructions for _, run in as_measured.runs)
        conditions["interrupt_period"] = 1 + instructions // INTERRUPTS_IN_A_RUN

    interrupted = check_calls(operation.run(node, conditions=conditions, **awkward))
    called = {function for function, _ in interrupted.runs}
    if idle := {name for name in operation.exports if name.startswith("mcv_")} - called:
        raise BrokenPromise(f"the script of {operation.name} never calls {', '.join(idle)}")
    for path in operation.other_paths:
        check_calls(operation.run(node, path, conditions=conditions, **awkward))

    if is_published(build) and interrupted.has_secrets:
        awkward["secret_seed"] = 2
        masked = operation.run(node, conditions={"interrupts_enabled": False}, **awkward)
        check_traces(interrupted, masked)
