"""Keys in text that says what it holds, other than PEM: OpenSSH, JWK and OpenSSL's dumps."""

import json
import re

from . import _containers, _curves
from ._spelling import from_base64, refuse_any
from .errors import BadKeyError
from .keys import Key, PublicKey, SecretKey

_SSH_KEY = re.compile(r"(?<!\S)((?:sk|ssh|ecdsa)-\S+)\s+(AAAA[\w+/=]+)")
_DUMPED_BYTES = re.compile(r"\b(priv|pub):((?:\s*[0-9a-f]{2}:)+\s*[0-9a-f]{2})\b")
_DUMPED_CURVE = re.compile(r"\b(\w+) (?:Private|Public)-Key:|ASN1 OID: (\S+)")
_CURVE_NAMES = {"X25519": "x25519", "ED25519": "ed25519", "PRIME256V1": "p256", "P-256": "p256"}
_REFUSED = {
    r"AGE-SECRET-KEY-1|\bage1[a-z0-9]{58}\b": "an age key is for age alone; make one with keygen",
    r"---- BEGIN SSH2 ": "an SSH2 key file; convert it first, with: ssh-keygen -i -f FILE",
    r"PuTTY-User-Key-File": "a PuTTY key file; export it for OpenSSH first",
    r"(?im)^ *modulus:": "wrong curve: this key is for RSA, which is not supported",
}


def from_text(text: str) -> Key | None:
    """The key, or None if the text is in none of these forms."""
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    refuse_any(_REFUSED, text)
    if '"kty"' in text or '"crv"' in text:
        return _from_jwk(text)
    if lines := _SSH_KEY.findall(text):
        return _containers.only_key({_containers.from_ssh(" ".join(line)) for line in lines})
    if _DUMPED_CURVE.search(text) and (dumped := _DUMPED_BYTES.findall(text)):
        return _from_dump(text, dumped)
    return None


def _from_jwk(text: str) -> Key:
    try:
        document = json.loads(text, parse_int=float)  # int() fails on thousands of digits
        return _containers.only_key(
            {key for jwk in document.get("keys", [document]) for key in _keys_in_jwk(jwk)}
        )
    except json.JSONDecodeError as error:
        raise BadKeyError(
            f"the JWK is not valid JSON at line {error.lineno}: {error.msg}"
        ) from None
    except KeyError as error:
        raise BadKeyError(f"the JWK lacks the member {error}") from None
    except (RecursionError, AttributeError, TypeError):
        raise BadKeyError(
            "the JWK is damaged: it must be an object whose members are text"
        ) from None


def _keys_in_jwk(jwk: dict[str, str]) -> list[Key]:
    curve = _curve(jwk["crv"] if jwk["kty"] in ("EC", "OKP") else jwk["kty"])

    def member(name: str) -> bytes:
        if not (data := from_base64(jwk[name])):
            raise BadKeyError(f"the JWK's {name} is not base64")
        return data.rjust(32, b"\0") if curve == "p256" else data

    public = PublicKey(curve, member("x") + (member("y") if curve == "p256" else b""))
    return [public, SecretKey(curve, member("d"))] if "d" in jwk else [public]


def _from_dump(text: str, dumped: list[tuple[str, str]]) -> Key:
    names = {"".join(groups) for groups in _DUMPED_CURVE.findall(text)}
    if len(names) != 1:
        raise BadKeyError("ambiguous: this OpenSSL dump names several curves; keep only one key")
    curve = _curve(names.pop())
    keys: set[Key] = set()
    for part, digits in dumped:
        data = bytes.fromhex(re.sub(r"[\s:]", "", digits))
        if part == "pub":
            keys.add(PublicKey(curve, data))
        else:
            keys.add(SecretKey(curve, _curves.named(curve).to_secret_width(data)))
    return _containers.only_key(keys)


def _curve(name: str) -> str:
    if name.upper() not in _CURVE_NAMES:
        raise BadKeyError(f"wrong curve: this key is for {name[:40]!r}, which is not supported")
    return _CURVE_NAMES[name.upper()]
