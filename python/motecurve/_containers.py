"""Key files that say what they hold: PEM and DER."""

import base64
import re
import textwrap
from collections.abc import Callable
from contextlib import suppress

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, x25519

from . import _curves
from ._spelling import from_base64
from .errors import BadKeyError
from .keys import Key, PublicKey, SecretKey

_BLOCK = re.compile(r"-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END \1-----", re.DOTALL)
_MOTE_LABEL = re.compile(r"(MOTE\d+) (PRIVATE|PUBLIC) KEY")
_CERTIFICATE_LABELS = ("CERTIFICATE", "CERTIFICATE REQUEST")
_SSH_LABEL = "OPENSSH PRIVATE KEY"
_KEY_LABELS = ("PRIVATE KEY", "EC PRIVATE KEY", "PUBLIC KEY", _SSH_LABEL, *_CERTIFICATE_LABELS)
_PKCS8_VERSION_2 = re.compile(rb"\x30(?:[\0-\x7f]|\x81.)\x02\x01\x01(\x30.+)", re.DOTALL)
_PKCS12 = re.compile(rb"\x30(?:\x82..|\x80)\x02\x01\x03\x30", re.DOTALL)
_SEQUENCE = re.compile(rb"\x30(?:([\0-\x7f])|\x81(.)|\x82(..))", re.DOTALL)  # with its length
_FILLING = b"\0\xff\r\n"  # of a field of fixed size, of erased flash, or from an editor
_ENCRYPTED = "the key is encrypted; decrypt it first, with: openssl pkey -in FILE -out PLAIN"
_MOST_BLOCKS = 16


def from_pem(text: str) -> Key:
    """The one key in PEM text. Certificates count only where there is no block of a key."""
    begun = text.count("-----BEGIN ")
    if begun > _MOST_BLOCKS:
        raise BadKeyError(f"ambiguous: the file holds {begun} PEM blocks; keep only the key")
    blocks = _BLOCK.findall(text)
    if len(blocks) != begun:
        raise BadKeyError("a PEM block has no matching END line; the file is cut short or damaged")
    chosen = [block for block in blocks if block[0].endswith(" KEY")]
    chosen = chosen or [block for block in blocks if block[0] in _CERTIFICATE_LABELS]
    if not chosen:
        raise BadKeyError(f"the file holds no key, only a PEM block of {blocks[0][0]}")
    if len(set(chosen)) > 1 and chosen[0][0] in _CERTIFICATE_LABELS:
        raise BadKeyError(f"ambiguous: the file holds {len(chosen)} certificates; keep only one")
    return only_key({_from_block(label, body) for label, body in chosen})


def only_key(keys: set[Key]) -> Key:
    """A secret key may come with its own public key, but with no other."""
    keys = keys - {key.public_key for key in keys if isinstance(key, SecretKey)}
    if len(keys) != 1:
        raise BadKeyError(f"ambiguous: the file holds {len(keys)} different keys; keep only one")
    return keys.pop()


def from_binary(data: bytes) -> Key | None:
    """PEM or DER as it is read from a device or a secret store, or None if it is neither."""
    if data.lstrip().startswith(b"-----BEGIN "):  # a C string with its NUL, or PEM that was spelled
        return from_pem(data.decode("latin-1"))
    if _PKCS12.match(data):
        raise BadKeyError("a PKCS #12 file; convert it first, with: openssl pkcs12 -nodes -in FILE")
    if header := _SEQUENCE.match(data):
        end = header.end() + int.from_bytes(header[header.lastindex or 0], "big")
        if not data[end:].strip(_FILLING):
            data = data[:end]
    return from_der(data)


def from_der(data: bytes) -> Key | None:
    """The key in PKCS #8, SEC 1 or X.509 DER, or None if the bytes are none of these."""
    if version_2 := _PKCS8_VERSION_2.fullmatch(data):
        return _from_pkcs8_version_2(version_2[1])
    return (
        _load(lambda: serialization.load_der_private_key(data, None))
        or _load(lambda: serialization.load_der_public_key(data))
        or _from_certificate(data)
    )


def from_ssh(line: str) -> Key:
    """The key in a line such as those of authorized_keys."""
    if key := _load(lambda: serialization.load_ssh_public_key(line.encode())):
        return key
    raise BadKeyError("the OpenSSH public key is damaged")


def to_der(key: Key) -> bytes:
    curve = _curves.named(key.curve)
    if not isinstance(curve, _curves.Standard):
        raise BadKeyError(f"{key.curve} has no object identifier, and so no DER form; use PEM")
    der = serialization.Encoding.DER
    if isinstance(key, PublicKey):
        layout = serialization.PublicFormat.SubjectPublicKeyInfo
        return curve.public_object(key.raw).public_bytes(der, layout)
    return curve.secret_object(key.raw).private_bytes(
        der, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def to_pem(key: Key) -> str:
    """OpenSSL's PEM. A MoTE key is its raw bytes, under a label that names the curve."""
    label = "PRIVATE KEY" if isinstance(key, SecretKey) else "PUBLIC KEY"
    if isinstance(_curves.named(key.curve), _curves.Standard):
        body = to_der(key)
    else:
        label, body = f"{key.curve.upper()} {label}", key.raw
    return _armoured(label, body)


def _armoured(label: str, body: bytes) -> str:
    lines = textwrap.fill(base64.b64encode(body).decode(), 64)
    return f"-----BEGIN {label}-----\n{lines}\n-----END {label}-----\n"


def _from_block(label: str, body: str) -> Key:
    if label.startswith("ENCRYPTED") or ",ENCRYPTED" in body:
        raise BadKeyError(_ENCRYPTED)
    mote = _MOTE_LABEL.fullmatch(label)
    if not mote and label not in _KEY_LABELS:
        raise BadKeyError(f"wrong kind of key: a PEM block of {label} is not supported")
    data = from_base64(body.replace("\\n", "\n"))  # as pasted from JSON or a C string
    if data and mote:
        return (SecretKey if mote[2] == "PRIVATE" else PublicKey)(mote[1].lower(), data)
    if data and (key := _from_ssh_secret(data) if label == _SSH_LABEL else from_der(data)):
        return key
    raise BadKeyError(f"the PEM block of {label} is damaged")


def _from_ssh_secret(data: bytes) -> Key | None:
    if re.match(rb"openssh-key-v1\0.{4}(?!none)\w", data, re.DOTALL):  # the name of its cipher
        raise BadKeyError("the key is encrypted; decrypt a copy, with: ssh-keygen -p -N '' -f COPY")
    pem = _armoured(_SSH_LABEL, data).encode()
    return _load(lambda: serialization.load_ssh_private_key(pem, None))


def _from_certificate(data: bytes) -> Key | None:
    """Its subject's key. Who signed the certificate, and when, is not checked."""
    if not data.startswith((b"\x30\x81", b"\x30\x82")):
        return None
    from cryptography import x509  # Only here, as it is slow to import.

    with suppress(x509.InvalidVersion):
        return _load(lambda: x509.load_der_x509_certificate(data).public_key()) or _load(
            lambda: x509.load_der_x509_csr(data).public_key()
        )
    return None


def _from_pkcs8_version_2(fields: bytes) -> Key | None:
    """`cryptography` reads version 1: the first two fields, without attributes and public key."""
    rest = fields
    for _algorithm_then_secret in range(2):
        rest = rest[2 + rest[1] :] if len(rest) > 1 else b""
    body = b"\x02\x01\x00" + fields[: len(fields) - len(rest)]
    if len(body) > 0xFF:
        return None
    key = from_der(b"\x30" + b"\x81" * (len(body) > 0x7F) + bytes([len(body)]) + body)
    if rest.startswith(b"\xa0") and len(rest) > 1:
        rest = rest[2 + rest[1] :]
    # The public key ends the file, whether it is tagged as RFC 5958 says or as ring once did.
    if isinstance(key, SecretKey) and rest and not rest.endswith(key.public_key.raw):
        raise BadKeyError("the file is damaged: its public key is not that of its secret key")
    return key


def _load(loader: Callable[[], object]) -> Key | None:
    """The key from one of `cryptography`'s loaders, or None if the data is not for that one."""
    try:
        key = loader()
    except TypeError:  # how `cryptography` asks for a password
        raise BadKeyError(_ENCRYPTED) from None
    except (UnsupportedAlgorithm, NotImplementedError):
        raise BadKeyError("wrong curve: this key's curve or algorithm is not supported") from None
    except ValueError:
        return None
    if isinstance(key, _curves.StandardSecret):
        return SecretKey(_curve_of(key.public_key()), _curves.secret_bytes(key))
    if isinstance(key, _curves.StandardPublic):
        return PublicKey(_curve_of(key), _curves.public_bytes(key))
    algorithm = re.sub("(Private|Public)Key", "", type(key).__name__)
    raise BadKeyError(f"wrong curve: this key is for {algorithm}, which is not supported")


def _curve_of(key: _curves.StandardPublic) -> str:
    if isinstance(key, x25519.X25519PublicKey):
        return "x25519"
    if isinstance(key, ed25519.Ed25519PublicKey):
        return "ed25519"
    if isinstance(key.curve, ec.SECP256R1):
        return "p256"
    raise BadKeyError(f"wrong curve: this key is for {key.curve.name}, which is not supported")
