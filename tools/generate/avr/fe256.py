"""Montgomery arithmetic modulo p = 2^256 - 2^224 + 2^192 + 2^96 - 1, on any values below 2^256.

In 32-bit words the reduction is only additions. The multiplier m that clears the low half of t,
and then the result, both have the words

    t[i] + m[i - 3] + m[i - 6] - m[i - 7] + m[i - 8].

The result is below 2^256 + p. Its top bytes are estimated first, and m[8] = -1 if p must come off.
"""

from collections.abc import Sequence

from tools.curves import FE256
from tools.generate.avr.allocate import Byte
from tools.generate.avr.arithmetic import (
    Number,
    Total,
    add,
    adding,
    flipped,
    sign_extended,
    subtract,
    subtracting,
)
from tools.generate.avr.blocks import LIMB, limb
from tools.generate.avr.code import X, Y, Z
from tools.generate.avr.flow import Cell, Flow, Operand, cells, flow_in, stream
from tools.generate.avr.frames import ZERO
from tools.generate.avr.kernels import SIZE, Kernel, kernel, linear_kernel

WORD = 4
HALF = SIZE // 2
ESTIMATED = 5  # bytes: 2^256 - p is nearly 2^224, which leaves one byte for the error


def _words(first: int, count: int = 1) -> list[Cell]:
    """Of t's low half, which turns into m."""
    return cells(Y, WORD * first, WORD * count)


def _with_term(flow: Flow, x: Number, n: Number, negative: Byte | None, *, low: bool) -> Total:
    """x ± a half of N. Under a mask, -N is its complement, plus 1 below and minus 1 above."""
    if not negative:
        total = Total(flow, x)
        total.subtract(n)
        return total
    total = Total(flow, flipped(flow, n, negative))
    if low:
        flow.set_carry(negative)
    else:
        total.overflow = negative
    total.add(x, carry=low)
    return total


class Montgomery:
    """The `Reduction` of kernels.py, which defines U and N."""

    field = FE256
    keeps = 6
    biased = False

    def absorb(self, flow: Flow, top: Sequence[Byte]) -> list[Byte]:
        flow.store(limb(Y, 4, 2), top)
        return []

    def finish(self, flow: Flow, at: int, high: Sequence[Byte], negative: Byte | None) -> None:
        u0, u1, u2 = (limb(Y, i, 2) for i in (0, 2, 4))
        third = limb(Y, at + 2, 2)
        flow.comment("The third quarter of t is U1 + U2 ± N1, and the fourth is U2")
        flow.aim(Y, HALF)
        total = _with_term(flow, u1, high, negative, low=False)
        total.add(u2)
        number, into_fourth = total.result()
        flow.store(third, number)

        flow.comment("The second is U0 + U1 ± N0")
        flow.aim(Y, 0)
        total = _with_term(flow, u1, limb(Y, at, 2), negative, low=True)
        total.add(u0)
        m_high, carry = self._multiplier(flow, total)
        flow.store(_words(4, 4), m_high)
        m = flow.load(_words(0, 2))

        flow.comment("Whether the result will reach 2^256, or very nearly")
        estimate = subtract(flow, m_high[-ESTIMATED:], m_high[-1:])
        add(flow, add(flow, estimate, [4]), u2[-ESTIMATED:])
        top = flow.borrow_mask()

        flow.pop_pointer(X)
        carry = flow.apply("sub", carry, top)
        for i in range(0, 6, 2):
            flow.comment(f"Words {i} and {i + 1} of the result")
            m += flow.load(_words(i + 2, 2))
            if i == 0:
                flow.aim(Y, HALF)
            total = Total(flow, m[:LIMB])
            total.subtract(m[WORD:])
            m = m[LIMB:]
            total.add([*third, *u2][WORD * i :])
            total.add(m)
            if i < 4:
                total.add(_words(5, 2) if i == 0 else [*_words(7), *[top] * WORD])
            number, overflow = total.result()
            if i == 2:
                overflow = flow.apply("add", overflow, top)
            if i == 4:
                carry = flow.apply("add", carry, into_fourth)
            extended = sign_extended(flow, carry, LIMB)
            flow.store(stream(X, LIMB), adding(flow, number, extended))
            carry = flow.apply("adc", overflow, extended[-1])

        flow.comment("Words 6 and 7, whose overflow is known to be 0")
        number = add(flow, subtract(flow, m, [*m[WORD:], *[top] * WORD]), u2[LIMB:])
        extended = sign_extended(flow, flow.apply("add", carry, top), LIMB)
        flow.store(stream(X, LIMB), adding(flow, number, extended))
        flow.aim(Y, 0)

    @staticmethod
    def _multiplier(flow: Flow, second: Total) -> tuple[list[Byte], Byte]:
        """Stores m[3], and returns m[4] to m[7] and the signed carry into the result."""
        flow.comment("m")
        number, overflow = second.result()
        m0 = flow.load(_words(0))
        m3 = add(flow, _words(3), m0)
        flow.store(_words(3), m3)
        m4 = add(flow, number[:WORD], _words(1), carry=True)
        rest = add(flow, number[WORD:], [*_words(2), *m3, *m4], carry=True)
        m67 = Total(flow, rest[WORD:])
        m67.overflow = flow.apply("adc", overflow, 0)
        m67.add([*m0, *_words(1)])
        number, overflow = m67.result()
        m7 = subtract(flow, number[WORD:], m0)
        return m4 + rest[:WORD] + number[:WORD] + m7, flow.apply("sbc", overflow, 0)


def _multiple_of_p(flow: Flow, minus_q: Byte, any_at_all: Byte) -> list[Operand]:
    """q p mod 2^256 for q of 0, 1 or 2, given -q and a mask that is set unless q is 0."""
    q = flow.apply("neg", minus_q)
    below = flow.apply("add", q, any_at_all)
    ones: list[Operand] = [any_at_all]
    return [minus_q, *ones * 11, below, *[0] * 11, q, 0, 0, 0, minus_q, *ones * 3]


SPILLED = 10  # low bytes of a sum that wait in the result for want of registers


def add_or_subtract(name: str) -> Kernel:
    """After a carry p comes off once, and twice if the top word is all ones; likewise a borrow."""
    result = linear_kernel(FE256, name, {Z: ("r", 0)})
    first, second = (adding, subtracting) if name == "add" else (subtracting, adding)
    with flow_in(result.code, X, Y, Z) as flow:
        total = first(flow, cells(Y, 0, SIZE), cells(Z, 0, SIZE))
        flow.store(stream(X, SPILLED), (next(total) for _ in range(SPILLED)))
        high = list(total)
        flow.release(Y)
        wrapped = flow.borrow_mask()
        ones = flow.byte(0xFF) if name == "add" else None
        for byte in high[-WORD:]:
            flow.test("cpc", *((ones, byte) if ones else (byte, ZERO)))
        minus_q = flow.apply("sbc", wrapped, 0)
        flow.shift(X, -SPILLED)
        flow.do(lambda: result.code.move(Z, X))
        flow.release(X)
        multiple = _multiple_of_p(flow, minus_q, wrapped)
        r = cells(Z, 0, SIZE)
        flow.store(r, second(flow, [*r[:SPILLED], *high], multiple))
    result.code.ret()
    return result


def half() -> Kernel:
    result = kernel(FE256, "half", {Y: "r", Z: "a"}, {Y: ("r", 0), Z: ("a", 0)})
    with flow_in(result.code, Y, Z) as flow:
        a, r = cells(Z, 0, SIZE), cells(Y, 0, SIZE)
        lowest = flow.byte(a[0])
        odd = flow.immediate("andi", lowest, 1)
        mask = flow.apply("neg", odd)
        digits: dict[int, Operand] = {0: 0, 1: odd, 0xFF: mask}
        p = [digits[digit] for digit in FE256.p.to_bytes(SIZE, "little")]
        total = adding(flow, [lowest, *a[1:]], p)
        flow.store(r[:SPILLED], (next(total) for _ in range(SPILLED)))
        number: list[Operand] = [*r[:SPILLED], *total]
        flow.store(r[::-1], (flow.apply("ror", byte) for byte in number[::-1]))
    result.code.ret()
    return result
