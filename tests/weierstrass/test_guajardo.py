"""The methods of Guajardo et al., on the simulated x33x, with inputs that its tables never meet."""

import itertools
import random

import pytest

from tests.hostile import edges, hostile
from tests.weierstrass.weierstrass_cases import awkward_points, negated
from tools.curves import FE128, SECP128R1, SECP128R2
from tools.study.guajardo import cycles, paper, rows
from tools.study.guajardo.layout import jacobian

P = FE128.p
NUMBERS = edges(P) + [hostile(random.Random(seed), 16, 16) for seed in range(12)]
ELEMENTS = [a for a in NUMBERS if a < P]
both_curves = pytest.mark.parametrize("curve", [SECP128R1, SECP128R2], ids=lambda c: c.name)


def test_addition_and_subtraction():
    for a, b in itertools.product(ELEMENTS, repeat=2):
        assert paper.field("add", a, b)[0] == (a + b) % P
        assert paper.field("subtract", a, b)[0] == (a - b) % P


def test_products():
    for a in NUMBERS:
        assert paper.product("square", a)[0] == a * a
        for b in NUMBERS:
            assert paper.product("multiply", a, b)[0] == a * b


def test_reduction():
    # The second kind leave little or nothing, so they take the last subtraction of p.
    wide = [low + (high << 128) for low, high in itertools.product(NUMBERS, repeat=2)]
    wide += [a * P + rest for a in NUMBERS for rest in (0, 1, 2**97, P - 1)]
    for t in wide:
        assert paper.reduce(t)[0] == t % P


@pytest.mark.parametrize("n", [SECP128R1.order, SECP128R2.order, 2**128 - 1, 3])
def test_montgomery_reduction(n):
    for low, high in itertools.product(NUMBERS, [0, 1, n // 2, n - 1]):
        t = low + (high << 128)
        assert paper.montgomery(t, n)[0] == t * pow(2, -128, n) % n


def test_powers(rng):
    for a in 0, 1, 2, P - 1, rng.randrange(P):
        assert paper.invert(a, 4)[0] == paper.invert(a, 16)[0] == FE128.divide(1, a)
        for exponent in 0, 1, 0x0123456789ABCDEF << 64:
            assert paper.field("power", a, exponent)[0] == pow(a, exponent, P)


@both_curves
def test_the_group_law(curve, rng):
    for first in awkward_points(curve):
        p = jacobian(curve, first, rng)
        assert paper.point("double", curve, p)[0] == curve.add(first, first)
        for second, scaling in itertools.product(awkward_points(curve), (None, rng)):
            q = jacobian(curve, second, scaling)
            assert paper.point("full_add", curve, p, q)[0] == curve.add(first, second)
            assert paper.point("subtract", curve, p, q)[0] == curve.add(
                first, negated(curve, second)
            )


@both_curves
def test_the_binary_method(curve):
    n, base = curve.order, jacobian(curve, curve.base)
    for k in 0, 1, 2, n - 2, n - 1, n, n + 2:  # the last adds a point to itself
        assert paper.point("multiply", curve, base, k)[0] == curve.multiply(k, curve.base)


def test_the_rebuilt_methods_are_a_fair_baseline():
    """They are no slower than the authors' own."""
    figures = [[int(cell.replace(",", "")) for cell in row[1:3]] for row in rows() if row[1] != "–"]
    assert len(figures) == 7 + 9
    for published, rebuilt in figures:
        assert rebuilt <= published


def test_a_wrong_result_gives_no_figure():
    with pytest.raises(AssertionError, match="expected 2"):
        cycles(2, paper.field("add", 1, 2))
