"""The ladder's r += a24 a modulo p = 2^k - c, for a constant of two words.

The top two words go first, so that the multiples of 2^k in them can enter the lowest word. The rest
follows in runs, each multiplied in registers and then added to memory.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache

from tools.curves import MontgomeryCurve
from tools.generate.msp430.code import Code
from tools.generate.msp430.masking import masked
from tools.generate.msp430.multiplier import PRODUCT, Multiplier
from tools.generate.msp430.operands import (
    GENERAL,
    POP,
    R11,
    R14,
    R15,
    WORD_BITS,
    Cursor,
    Register,
    words_of,
)
from tools.generate.msp430.variant import FIRST, RESULT, Variant, kernel, word_count
from tools.seam.kernels import kernel_symbol

CONSTANT_WORDS = 2


def scale_add(curve: MontgomeryCurve, variant: Variant) -> Code:
    field, rest = curve.field, word_count(curve.field) - CONSTANT_WORDS
    if not 1 << WORD_BITS <= curve.a24 < 1 << 22:
        raise ValueError(f"{curve.name}: on MSP430 a24 must have 17 to 22 bits")
    code = kernel(field, "scale", "The top two words first.", f"r = r + {curve.a24} * a")
    code.symbol = kernel_symbol(curve.name, "scale")
    r = Cursor(RESULT)
    with masked(code, needed=bool(variant.multiplier)):
        methods: dict[int, type[_Scaler]] = {32: _ByLimbs, 16: _ByWords, 0: _ByShifts}
        scaler = methods[variant.multiplier](code, curve)
        top = range(rest, rest + CONSTANT_WORDS)
        total = scaler.product(top, carry=[])
        code.chain("add", r.places(top), total)
        low, multiples = total[:CONSTANT_WORDS], total[CONSTANT_WORDS:]
        code.split_top_bit(low[-1], multiples)
        code.move(low, r.places(top))
        code.times(field.c, multiples, low)

        carry = low
        for start in range(0, rest, scaler.run_words):
            run = range(start, min(start + scaler.run_words, rest))
            code.comment(f"Words {run[0]} to {run[-1]}")
            total = scaler.product(run, carry)
            if run.stop == rest:
                code.chain("add", total, r.places(range(start, top.stop)))
            else:
                carry = total[len(run) :]
                code.chain("add", total[: len(run)], [*r.places(run), *carry])
    code.ret()
    return code


class _Scaler(ABC):
    run_words: int

    def __init__(self, code: Code, curve: MontgomeryCurve) -> None:
        self.code, self.curve, self.a = code, curve, Cursor(FIRST)
        self.multiplier = Multiplier(code)

    @abstractmethod
    def product(self, run: range, carry: Sequence[Register]) -> list[Register]:
        """a24 times those words of a, plus the carry, in two registers more than the run has."""


class _ByLimbs(_Scaler):
    """The constant stays in MPY32, and each product's low limb joins the high limb before it."""

    run_words = 6
    registers = (*GENERAL[:7], R14)

    def __init__(self, code: Code, curve: MontgomeryCurve) -> None:
        super().__init__(code, curve)
        self.multiplier.aim(R11, "RES0")
        self.multiplier.first("MPY", words_of(curve.a24, CONSTANT_WORDS))

    def product(self, run: range, carry: Sequence[Register]) -> list[Register]:
        total = [*carry, *(register for register in self.registers if register not in carry)]
        for index in run[::2]:
            self.multiplier.second(self.a.reads([index, index + 1]))
            self.multiplier.aim(R15, "RES0")
            low = ["addc" if index > run.start else "add", "addc"] if carry else ["mov", "mov"]
            limbs = total[index - run.start :]
            for step in zip([*low, "mov", "mov"], PRODUCT[2], limbs, strict=False):
                self.multiplier.read(*step, R15)
        total = total[: len(run) + CONSTANT_WORDS]
        if carry:
            self.code.chain("addc", [], total[len(run) :])
        return total


class _ByHorner(_Scaler):
    """The product is doubled on its way, so the carry waits on the stack until it is complete."""

    run_words = 7
    registers = (*GENERAL[:8], R14)

    def product(self, run: range, carry: Sequence[Register]) -> list[Register]:
        code, total = self.code, list(self.registers[: len(run) + CONSTANT_WORDS])
        code.push(*carry)
        self._multiply(run, total)
        if carry:
            code.chain("add", [POP] * len(carry), total)
        return total

    @abstractmethod
    def _multiply(self, run: range, total: Sequence[Register]) -> None: ...


class _ByWords(_ByHorner):
    """The 16-bit multiplier takes the constant's top 16 bits, and Horner's rule the few others."""

    def __init__(self, code: Code, curve: MontgomeryCurve) -> None:
        super().__init__(code, curve)
        bits = f"{curve.a24:b}"
        self.leading, self.others = int(bits[:WORD_BITS], 2), list(map(int, bits[WORD_BITS:]))
        self.multiplier.aim(R15, "RESHI")
        self.multiplier.first("MPY", [self.leading])

    def _multiply(self, run: range, total: Sequence[Register]) -> None:
        code, multiplier = self.code, self.multiplier
        code.seek(self.a, run.start)
        code.defer("mov", 0, total[-1])
        for i, index in enumerate(run):
            multiplier.second([self.a.read(index)])
            multiplier.read(["mov", "add", "addc"][min(i, 2)], "RESLO", total[i])
            multiplier.read("mov", "RESHI", total[i + 1])
        if len(run) > 1:
            code.emit("addc", 0, total[-2])
        _horner(code, self.others, self.a, run, total)


class _ByShifts(_ByHorner):
    def _multiply(self, run: range, total: Sequence[Register]) -> None:
        self.code.seek(self.a, run.start)
        self.code.call(_shifted_sums(self.curve, tuple(total)))
        self.a.position = run.stop


@cache
def _shifted_sums(curve: MontgomeryCurve, total: tuple[Register, ...]) -> Code:
    run = range(len(total) - CONSTANT_WORDS)
    code = Code(
        f"mcv_{curve.name}_scale{len(run)}",
        f"{', '.join(map(str, total))} = a24 times the {len(run)} words that r13 moves past.",
    )
    digits, rest = [], curve.a24  # 1, 0 or -1, with as many zeros as can be
    while rest > 1:
        digits.append(2 - rest % 4 if rest % 2 else 0)
        rest = (rest - digits[-1]) // 2
    a = Cursor(FIRST)
    code.move([*a.reads(run), 0, 0], total)
    factor = 1
    for digit in reversed(digits):
        is_short = 2 * factor + max(digit, 0) <= 2**WORD_BITS  # so the top word stays 0
        _horner(code, [digit], a, run, total[:-1] if is_short else total)
        factor = 2 * factor + digit
    code.ret()
    return code


def _horner(
    code: Code, digits: Sequence[int], a: Cursor, run: range, total: Sequence[Register]
) -> None:
    for digit in digits:
        code.double(total)
        if digit:
            code.seek(a, run.start)
            code.chain("add" if digit > 0 else "sub", a.reads(run), total)
