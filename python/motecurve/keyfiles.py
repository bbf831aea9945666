"""Reads keys in whatever form people have them, and never guesses between two readings."""

import base64
import re
from collections.abc import Sequence

from . import _containers, _curves, _printed, _spelling
from .errors import BadKeyError, Error, require_bytes
from .keys import Key, PublicKey, SecretKey, either, kind_name, require

BARE_FORMATS = ("hex", "base64", "raw")
KEY_FORMATS = ("pem", "der", *BARE_FORMATS)
MAX_KEY_FILE = 65536

# The first line of a header from `motecurve export`.
_HEADER_LABEL = re.compile(r"motecurve export: (?:(\w+) (secret|public) key|node seed)")


def load_secret_key(
    data: bytes, curve: str | Sequence[str] = _curves.CURVES, *, key_format: str | None = None
) -> SecretKey:
    """The secret key in a file's contents.

    `curve` is the curve, or the curves, to accept; a file of bare bytes needs exactly one.
    `key_format` (hex, base64 or raw) settles how an ambiguous file of bare bytes is read.
    """
    key = _load(data, SecretKey, curve, key_format)
    assert isinstance(key, SecretKey)
    return key


def load_public_key(
    data: bytes, curve: str | Sequence[str] = _curves.CURVES, *, key_format: str | None = None
) -> PublicKey:
    """As load_secret_key. A file that says it holds a secret key gives that key's public half."""
    key = _load(data, PublicKey, curve, key_format)
    assert isinstance(key, PublicKey)
    return key


def dump_key(key: Key, key_format: str = "pem") -> bytes:
    """The contents of a key file, in one of KEY_FORMATS."""
    if key_format == "pem":
        return _containers.to_pem(key).encode()
    if key_format == "der":
        return _containers.to_der(key)
    return dump_bare(key.raw, key_format)


def dump_bare(data: bytes, bare_format: str) -> bytes:
    match bare_format:
        case "hex":
            return data.hex().encode() + b"\n"
        case "base64":
            return base64.b64encode(data) + b"\n"
        case "raw":
            return data
    raise Error(f"bare bytes are written as {either(BARE_FORMATS)}, not {bare_format}")


def _load(data: bytes, kind: type[Key], curve: str | Sequence[str], key_format: str | None) -> Key:
    curves = [_curves.named(name).name for name in ([curve] if isinstance(curve, str) else curve)]
    if key_format not in (None, *BARE_FORMATS):
        raise Error(f"unknown key format {key_format!r}; use {either(BARE_FORMATS)}")
    require_bytes(data, "a key file")
    if len(data) > MAX_KEY_FILE:
        raise BadKeyError(f"too large for a key file: more than {MAX_KEY_FILE} bytes")

    key = _parse(data, kind, curves, key_format)
    if kind is PublicKey and isinstance(key, SecretKey):
        key = key.public_key
    require(key, kind, curves)
    return key


def _parse(data: bytes, kind: type[Key], curves: list[str], key_format: str | None) -> Key:
    text = _spelling.as_text(data)
    if text is not None and "-----BEGIN " in text:
        return _containers.from_pem(text)
    if text is not None and (key := _printed.from_text(text)):
        return key
    if key_format == "raw" or (text is None and not key_format):
        if not key_format and kind is SecretKey and data.endswith(b"\n") and len(data) == 33:
            raise BadKeyError(
                "this has 33 bytes, the last a newline; remove that, or say --key-format raw"
            )
        return _from_bytes(data, kind, curves)
    if text is None:
        raise BadKeyError(f"the file is binary, not {key_format}")

    # Text of a key's own length is most often a password, or a key of half the size in hex.
    if not key_format and any(len(data) == min(_sizes(name, kind)) for name in curves):
        raise BadKeyError(
            f"ambiguous: {len(data)} characters of text are too few to spell a key; "
            "if they are its raw bytes, say --key-format raw"
        )
    if label := _HEADER_LABEL.search(text):
        if not label[1]:
            raise BadKeyError("this is a node's random seed, not a key")
        kind, curves = SecretKey if label[2] == "secret" else PublicKey, [label[1]]
    caption, text = _spelling.split_caption(text)
    if re.search("priv|secret|pub", caption, re.IGNORECASE):
        kind = PublicKey if "pub" in caption.lower() else SecretKey
    return _from_bytes(_from_text(text, kind, curves, key_format), kind, curves)


def _from_text(text: str, kind: type[Key], curves: list[str], key_format: str | None) -> bytes:
    if not text.strip():
        raise BadKeyError("the file is empty")
    # Hex digits are base64 letters too, but no real key's base64 has only those.
    data = None
    if key_format != "base64":
        sizes = {size for name in curves for size in _sizes(name, kind)}
        number = (kind, curves) == (SecretKey, ["p256"])
        data = _spelling.from_hex(text, sizes | {33} if number else sizes, number=number)
    if data is None and key_format != "hex":
        data = _spelling.from_base64(text)
    if data is None:
        raise BadKeyError(f"the text is not {key_format or 'PEM, hex, a C array or base64'}")
    return data


def _from_bytes(data: bytes, kind: type[Key], curves: list[str]) -> Key:
    if key := _containers.from_binary(data):
        return key
    if kind is SecretKey and "p256" in curves and _is_p256_point(data):
        return PublicKey("p256", data)
    readings = {
        name: _curves.named(name).to_secret_width(data) if kind is SecretKey else data
        for name in curves
    }
    if len(curves) == 1:
        return kind(curves[0], readings[curves[0]])
    if fitting := [name for name in curves if len(readings[name]) in _sizes(name, kind)]:
        raise BadKeyError(
            f"ambiguous: {len(data)} bare bytes do not name their curve; "
            f"say --curve {either(fitting)}"
        )
    raise BadKeyError(f"{len(data)} bytes are neither DER nor a bare {kind_name(kind)} key")


def _sizes(name: str, kind: type[Key]) -> tuple[int, ...]:
    curve = _curves.named(name)
    return curve.secret_sizes if kind is SecretKey else curve.public_sizes


def _is_p256_point(data: bytes) -> bool:
    try:
        PublicKey("p256", data)
    except BadKeyError:
        return False
    return True
