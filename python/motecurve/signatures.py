"""Ed25519, and ECDSA on P-256 with SHA-256 and RFC 6979 nonces."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import (
    Prehashed,
    decode_dss_signature,
    encode_dss_signature,
)
from cryptography.hazmat.primitives.hashes import SHA256

from .errors import Error, RejectedError, hint_if_text, require_bytes
from .keys import Key, PublicKey, SecretKey, require

CURVES = ("ed25519", "p256")
_FIELD = 2**255 - 19


def sign(secret: SecretKey, message: bytes, *, der: bool = False, digest: bool = False) -> bytes:
    """The 64 bytes that the node verifies; with `der`, a P-256 signature as OpenSSL writes it.

    With `digest`, the message is the 32 bytes that mcv_p256_sign takes, and is not hashed again.
    """
    require(secret, SecretKey, CURVES)
    signed = _signed_bytes(secret, message, digest)
    if secret.curve == "ed25519":
        if der:
            raise Error("an ed25519 signature has no DER form; OpenSSL takes the raw 64 bytes")
        return bytes(secret._object.sign(signed))
    scheme = ec.ECDSA(Prehashed(SHA256()), deterministic_signing=True)
    signature: bytes = secret._object.sign(signed, scheme)
    if der:
        return signature
    return b"".join(half.to_bytes(32, "big") for half in decode_dss_signature(signature))


def verify(public: PublicKey, message: bytes, signature: bytes, *, digest: bool = False) -> None:
    """Raises RejectedError unless the signature is valid. `digest` is as for `sign`.

    A P-256 signature is raw or DER. Zeros may follow the DER, as in a field of fixed size.
    """
    require(public, PublicKey, CURVES)
    require_bytes(signature, "a signature")
    check = _verify_ed25519 if public.curve == "ed25519" else _verify_p256
    if not check(public, _signed_bytes(public, message, digest), signature):
        raise RejectedError("the signature is not valid for this message and key")


def _signed_bytes(key: Key, message: bytes, digest: bool) -> bytes:
    require_bytes(message, "a message")
    if not digest:
        return message if key.curve == "ed25519" else hashlib.sha256(message).digest()
    if key.curve == "ed25519":
        raise Error("ed25519 signs the message itself; only p256 takes a ready digest")
    if len(message) != 32:
        raise Error(f"a digest has 32 bytes, but this has {len(message)}{hint_if_text(message)}")
    return message


def _verify_ed25519(public: PublicKey, message: bytes, signature: bytes) -> bool:
    if len(signature) != 64:
        raise RejectedError(
            f"an ed25519 signature has 64 bytes, but this has {len(signature)}"
            + hint_if_text(signature)
        )
    _refuse_weak_ed25519_key(public.raw)
    with suppress(InvalidSignature):
        public._object.verify(signature, message)
        return True
    return False


def _refuse_weak_ed25519_key(public: bytes) -> None:
    """OpenSSL accepts these keys and the node does not; both ends must give one verdict."""
    y = int.from_bytes(public, "little") % 2**255
    if y >= _FIELD:
        raise RejectedError("the ed25519 public key is not canonically encoded")
    # Points of order 1, 2 and 4 have y = 1, -1 and 0. Those of order 8 have x² = -y², with which
    # the curve's equation becomes the quartic.
    square = y * y % _FIELD
    if square in (0, 1) or (121665 * square * square - 243332 * square + 121666) % _FIELD == 0:
        raise RejectedError("the ed25519 public key has small order: anyone can sign")


def _verify_p256(public: PublicKey, digest: bytes, signature: bytes) -> bool:
    readings = list(_p256_readings(bytes(signature)))
    if not readings:
        raise RejectedError(
            f"these {len(signature)} bytes are not a p256 signature: that is 64 raw bytes, "
            "or whole DER with nothing after it but zeros" + hint_if_text(signature)
        )
    if any(_accepts(public, der, digest) for der in readings):
        return True
    if len(signature) == 64:  # micro-ecc's little-endian option reverses r, s and the digest
        turned = next(_p256_readings(bytes(signature[31::-1]) + bytes(signature[:31:-1])))
        if any(_accepts(public, turned, signed) for signed in (digest, digest[::-1])):
            raise RejectedError("the signature is valid only when reversed: it must be big-endian")
    return False


def _accepts(public: PublicKey, der: bytes, digest: bytes) -> bool:
    with suppress(InvalidSignature):
        public._object.verify(der, digest, ec.ECDSA(Prehashed(SHA256())))
        return True
    return False


def _p256_readings(signature: bytes) -> Iterator[bytes]:
    """As DER. Both are tried for 64 bytes, which may be DER with unusually short integers."""
    if len(signature) == 64:
        r, s = int.from_bytes(signature[:32], "big"), int.from_bytes(signature[32:], "big")
        yield encode_dss_signature(r, s)
    if len(signature) >= 2 and not any(signature[(end := 2 + signature[1]) :]):
        with suppress(ValueError):
            yield encode_dss_signature(*decode_dss_signature(signature[:end]))
