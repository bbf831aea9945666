"""The Jacobian formulas and the double multiplication, on every curve and for every case."""

import itertools
import random
from functools import cache

import pytest

from tests.weierstrass.weierstrass_cases import (
    CHIPS,
    HOST,
    awkward_points,
    both_profiles,
    every_curve,
    negated,
)
from tools.generate.tables.weierstrass import instantiation
from tools.simulate import Buffer, Node, source_file

SLOTS = 10  # enough elements for the C type `jacobian`
LAWS = """
#include "curve/mcv_weierstrass_sum_template.h"

void law_double(jacobian *p) {
    jacobian_double(p);
}

void law_add(jacobian *p) {
    sum job;
    job.due = NOTHING_DUE;
    memcpy(&job.point, p, sizeof *p);
    (void)take_addend(&job);
    memcpy(p, &job.point, sizeof *p);
}

void law_sum(jacobian *p, const uint8_t *j, const uint8_t *k) {
    sum job;
    sum_windows windows;
    memcpy(job.scalars.of_base, j, BYTES);
    memcpy(job.scalars.of_key, k, BYTES);
    for (unsigned step = 0; tabulate_step(p, &windows, step) == MCV_AGAIN; step++) {}
    for (unsigned step = 0; slide_step(&job, &windows, step) == MCV_AGAIN; step++) {}
    memcpy(p, &job.point, sizeof *p);
}
"""
everywhere = pytest.mark.parametrize("build", [HOST, *CHIPS], ids=str)


@cache
def node_for(build, curve, law):
    return Node(build, [law], [source_file("laws.c", instantiation(curve) + LAWS)])


def apply(build, curve, law, point, addend=(0, 0), scalars=()):
    """Gives the point a random z, and returns the result in affine coordinates."""
    field, size = curve.field, curve.field.bytes
    z = random.Random(str((point, addend, scalars))).randrange(2, field.p)
    values = (z * z, z, 0) if point is None else (point[0] * z**2, point[1] * z**3, z)
    stored = b"".join(field.stored(v).to_bytes(size, "little") for v in (*values, *addend))
    slots = Buffer(stored.ljust(SLOTS * size, b"\0"))
    node_for(build, curve, law).call(law, slots, *(k.to_bytes(size, "little") for k in scalars))
    x, y, z = (
        field.divide(int.from_bytes(slots.data[at : at + size], "little"), field.radix)
        for at in range(0, 3 * size, size)
    )
    return (field.divide(x, z**2), field.divide(y, z**3)) if z else None


@every_curve
@everywhere
def test_doubling(build, curve):
    for point in awkward_points(curve):
        assert apply(build, curve, "law_double", point) == curve.add(point, point)


@every_curve
@everywhere
def test_addition(build, curve):
    points = awkward_points(curve)
    for point, addend in itertools.product(points, filter(None, points)):
        assert apply(build, curve, "law_add", point, addend) == curve.add(point, addend)


@every_curve
@both_profiles
def test_double_multiplication(build, curve, rng):
    n, size = curve.order, curve.field.bytes
    # With Q a small multiple of G, sums of small digits meet in every way.
    small = [0, 1, 2, 3, 256, 257, 511, 512]
    cases = [(d, j, k) for d in (1, -1, 256, -256) for j in small for k in small[:6]]
    large = [n - 1, n, 256**size - 1, rng.randrange(n)]
    cases += [(rng.randrange(1, n), j, k) for j in large for k in large]
    for d, j, k in cases:
        result = apply(build, curve, "law_sum", None, multiple(curve, d), (j, k))
        assert result == multiple(curve, j + k * d), (d, j, k)


@cache
def multiple(curve, k):
    return negated(curve, multiple(curve, -k)) if k < 0 else curve.multiply(k, curve.base)
