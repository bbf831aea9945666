"""Verification with a table gives the plain verdicts, on signatures built for each corner."""

import itertools

import pytest

from tests.edwards import challenge, encoded, torsion_of
from tests.nodes import TYPICAL, node_for, on
from tests.prepared.prepared_cases import HOST, call, every_size, table_of
from tests.weierstrass.weierstrass_cases import (
    key_that_reaches,
    points_from,
    signature_with_scalars,
)
from tools.curves import CURVE25519, P256
from tools.interface import CONTEXT_SIZES, Status
from tools.operations import ed25519
from tools.operations.weierstrass import number_bytes, public_key_of, signature_of
from tools.simulate import Buffer, Build, Prepared

ED, L, N = CURVE25519, CURVE25519.order, P256.order


def check_ed25519(size, signature, key, message, verdict, build=HOST):
    table, rest = Prepared(table_of("ed25519", key, size)), (message, len(message))
    assert call("mcv_ed25519_verify_prepared", signature, table, *rest, build=build) == verdict
    assert call("mcv_ed25519_verify", signature, key, *rest) == verdict


def ed25519_signature(secret, nonce, commitment, message):
    """As the signer would make it if its nonce gave these bytes."""
    key = encoded(ED.multiply(secret, ED.base))
    s = (nonce + challenge(commitment, key, message) * secret) % L
    return commitment + s.to_bytes(32, "little"), key


@every_size
def test_ed25519_signatures_and_changes_to_them(size, rng):
    seed = rng.randbytes(32)
    key = ed25519.public_key_of(seed)
    for length in 0, 1, 47, 48, 63, 64, 200, 1000:
        message = rng.randbytes(length)
        signature = ed25519.signature_of(seed, message)
        changed = (int.from_bytes(signature, "little") ^ 1 << rng.randrange(512)).to_bytes(
            64, "little"
        )
        s_plus_l = (int.from_bytes(signature[32:], "little") + L).to_bytes(32, "little")
        check_ed25519(size, signature, key, message, Status.OK)
        check_ed25519(size, signature, key, message + b"\0", Status.SIGNATURE)
        for wrong in changed, signature[:32] + s_plus_l, signature[:32] + bytes(32), bytes(64):
            check_ed25519(size, wrong, key, message, Status.SIGNATURE)


@every_size
@pytest.mark.parametrize("secret", [1, L - 1, 123456789])
def test_ed25519_commitments_that_are_nearly_right(size, secret):
    p, nonce = ED.field.p, 987654321
    x, y = point = ED.multiply(nonce, ED.base)
    right = [(nonce, encoded(point)), (0, encoded((0, 1)))]
    wrong = [(nonce, encoded((p - x, y))), (nonce, encoded((x, p - y)))]
    wrong += [(nonce, encoded(ED.add(point, torsion))) for torsion in torsion_of(ED)[1:3]]
    wrong += [(0, number.to_bytes(32, "little")) for number in (p + 1, 2**255 + 1)]
    for cases, verdict in (right, Status.OK), (wrong, Status.SIGNATURE):
        for case in cases:
            check_ed25519(size, *ed25519_signature(secret, *case, b"m"), b"m", verdict)


def test_ed25519_in_pieces_and_a_piece_that_is_late(rng):
    calls = [
        f"mcv_ed25519_verify_prepared_{part}" for part in ("start", "update", "step", "finish")
    ]
    start, update, step, finish = calls
    node = node_for(Build("cortex-m0"), *calls)  # the host keeps no table from call to call
    seed, message = bytes(32), rng.randbytes(300)
    table = Prepared(table_of("ed25519", ed25519.public_key_of(seed)))
    for steps, late, verdict in (
        (0, False, Status.OK),
        (9, False, Status.OK),
        (1, True, Status.STATE),
    ):
        context = Buffer(CONTEXT_SIZES["mcv_ed25519_verify_prepared_context"])
        node.call(start, context, ed25519.signature_of(seed, message), table)
        for piece in message[:1], b"", message[1:170], message[170:]:
            node.call(update, context, piece, len(piece))
        assert all(node.call(step, context).value == Status.AGAIN for _ in range(steps))
        if late:
            node.call(update, context, b"more", 4)
        assert node.call(finish, context).value == verdict


def check_p256(size, signature, key, digest, verdict, build=HOST):
    table = Prepared(table_of("p256", key, size))
    assert call("mcv_p256_verify_prepared", signature, table, digest, build=build) == verdict
    assert call("mcv_p256_verify", signature, key, len(key), digest) == verdict


@every_size
def test_p256_signatures_and_changes_to_them(size, rng):
    k = rng.randrange(1, N)
    key = public_key_of(P256, k)
    for digest in bytes(32), number_bytes(P256, N), b"\xff" * 32, rng.randbytes(32):
        signature = signature_of(k, digest)
        r, s = (int.from_bytes(half, "big") for half in (signature[:32], signature[32:]))
        check_p256(size, signature, key, digest, Status.OK)
        check_p256(size, number_bytes(P256, r, N - s), key, digest, Status.OK)
        for wrong in (r ^ 1, s), (r, s ^ 1), (0, s), (r, 0), (N, s), (r, N), (0, 0):
            check_p256(size, number_bytes(P256, *wrong), key, digest, Status.SIGNATURE)


def check_sum(size, d, j, k, build=HOST):
    """Makes verification compute jG + k(dG), which is a good signature unless it is infinity."""
    arguments, verdict = signature_with_scalars(d, j, k)
    check_p256(size, *arguments, verdict, build)


@every_size
def test_p256_partial_sums_that_are_equal_or_opposite(size, rng):
    big = rng.randrange(N) >> 8 << 8
    scalars = [(0, 1), (1, 1), (2, 1), (big, big), (big + 5, big + 1), (N - big, big), (1, N - 1)]
    for d, (j, k) in itertools.product((1, -1, 2, -2), scalars):
        check_sum(size, d, j, k)


def test_p256_x_above_n_is_reduced():
    point = next(points_from(P256, N + 1))
    check_p256("small", *key_that_reaches(point, point[0] - N, 7, 0), Status.OK)


@on(TYPICAL)
def test_the_large_tables_on_chips(build):
    check_sum("large", 1, 2**200 + 9, 2**200 + 9, build)
    signature, key = ed25519_signature(1, 5, encoded(ED.multiply(5, ED.base)), b"m")
    check_ed25519("large", signature, key, b"m", Status.OK, build)
