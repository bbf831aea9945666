"""Bytes as people write them down: hex in its many styles, C arrays and base64."""

import base64
import json
import re
from collections.abc import Collection, Mapping

from .errors import BadKeyError, Error

_ASCII_TEXT = re.compile(r"[\t\n\r -~]*")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f\x7f]")
# Base64 has slashes too, so a // comment must not follow one of its characters.
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|(?<![\w+/])//[^\n]*|#[^\n]*", re.DOTALL)
_INITIALISER = re.compile(r"\{([^{}]*)\}|\[([^\[\],]*,[^\[\]]*)\]")
_C_BYTE = re.compile(r"(0x[0-9a-f]+|0|[1-9][0-9]{0,9})u?", re.IGNORECASE)
_TIMESTAMP = re.compile(r"^\d\d:\d\d:\d\d\.\d{3} -> ", re.MULTILINE)  # Arduino's serial monitor
_CAPTION = re.compile(
    r"""\s* ( (?=[\w -]{0,40}[g-wyz]) [a-z][\w -]{0,40} )  # words, with a letter that is not hex
        (?: \( [^()\n]{0,200} \) \ ? )?                    # a length, or a file's name
        (?: :(?=\s) | [:=](?=\s*["'\w+/-][^{\[]*\Z) )      # not base64's padding, nor a line of C
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ARMOUR = re.compile(r"(?m)^-----(?:BEGIN|END) SIGNATURE-----$")
# Forms that would otherwise be misread, or refused for a cause that is not theirs.
_REFUSED = {
    r"\A0{6,8}:? +[0-9A-Fa-f]{2,4} .*\n0{4,6}[12]0\b": "this dump has addresses; use xxd -p",
    r"""\A\s*(?:bytearray\()?b['"]""": "this is Python's way to show bytes; print their .hex()",
    r"""\A\s*\{\s*["']""": "this is a JSON object; keep only the value that holds the bytes",
}
_LONGEST_RAW_KEY = 65
_LONGEST_TEXT = 2**20


def as_text(data: bytes) -> str | None:
    """The file's text with plain line ends, or None if it is binary."""
    try:
        # Only ASCII spells bytes, so whatever a code page puts in a comment can stay escaped.
        text = data.decode(json.detect_encoding(data), "surrogateescape").replace("\ufeff", "")
    except UnicodeDecodeError:
        return None
    # Random bytes often decode to something, so text as short as a raw key must be ASCII.
    if _CONTROL.search(text) or (len(data) <= _LONGEST_RAW_KEY and not _ASCII_TEXT.fullmatch(text)):
        return None
    text = text.rstrip("\x1a").replace("\udca0", " ")  # a code page's no-break space
    return _TIMESTAMP.sub("", re.sub(r"\r\n?", "\n", text))


def split_caption(text: str) -> tuple[str, str]:
    """Such words as "Public key:" or "sig=" before the bytes, and the rest."""
    caption = _CAPTION.match(text)
    return (caption[1], text[caption.end() :]) if caption else ("", text)


def refuse_any(causes: Mapping[str, str], text: str) -> None:
    """`causes` has an error's message for each pattern."""
    for pattern, cause in causes.items():
        if re.search(pattern, text):
            raise BadKeyError(cause)


def unspelled(data: bytes) -> bytes:
    """What a file of random-looking bytes holds, whether as it is, in hex or in base64."""
    if len(data) > _LONGEST_TEXT:
        if as_text(data[:1024]):
            raise Error(f"text is decoded up to {_LONGEST_TEXT} bytes; decode this to binary first")
        return data
    # One short binary file in a thousand has no control character, but it will not be ASCII.
    text = as_text(data)
    if not text or not text.replace("\xa0", " ").isascii():
        return data
    _, text = split_caption(_ARMOUR.sub("", text))
    if decoded := from_hex(text) or from_base64(text):
        return decoded
    raise Error("the text is not hex, a C array or base64")


def from_hex(text: str, sizes: Collection[int] = (), *, number: bool = False) -> bytes | None:
    """The bytes of hex digits or of a C array, or None if the text is neither.

    `sizes` are those expected. A `number` may lack its first digit, if that is a zero.
    """
    refuse_any(_REFUSED, text)
    text = _COMMENT.sub(" ", re.sub(r"(?m)^[^\S\n]*#\s*define\s+\w+(?=[\s\\]*\{)", "", text))
    arrays = ["".join(groups) for groups in _INITIALISER.findall(text)]
    if len(arrays) > 1:
        raise BadKeyError(f"ambiguous: the file holds {len(arrays)} arrays; keep only the key")
    if arrays:
        return _from_initialiser(arrays[0])

    groups = re.findall(r"[^\s:,;\"'-]+", text.lower().replace("\\x", " 0x"))
    if not groups or not all(re.fullmatch(r"(0x)?[0-9a-f]+", group) for group in groups):
        return None
    is_short = len(groups) > 8 and max(map(len, groups)) == 3
    if ("," in text or is_short) and all(group.isdigit() for group in groups):
        raise BadKeyError("ambiguous: these numbers may be decimal or hex; write each with 0x")
    if len(groups) > 1 and any(group.startswith("0x") for group in groups[1:]):
        return _from_initialiser(",".join(groups))
    digits = [group.removeprefix("0x") for group in groups]
    joined = "".join(digits)
    only_joined_fits = len(joined) / 2 in sizes and len(digits) not in sizes and ":" not in text
    if _lacks_leading_zeros(digits) and not only_joined_fits:
        return bytes(int(group, 16) for group in digits)
    if number and len(digits) == 1 and len(joined) % 2 and joined[0] != "0":
        joined = "0" + joined
    if len(joined) % 2 or (":" in text and any(len(group) % 2 for group in digits)):
        raise BadKeyError("an odd number of hex digits; one is missing or extra")
    return bytes.fromhex(joined)


def _lacks_leading_zeros(digits: list[str]) -> bool:
    """As Serial.print(byte, HEX) writes. If some byte has its zero, a lone digit is a slip."""
    return {len(group) for group in digits} == {1, 2} and not any(
        len(group) == 2 and group[0] == "0" for group in digits
    )


def from_base64(text: str) -> bytes | None:
    """The bytes of standard or URL-safe base64, padded or not, or None if the text is not that."""
    text = text.replace("\\/", "/")  # as some servers write a JSON string
    letters = re.sub(r"#[^\n]*|\s", "", text).strip("\"'").rstrip("=")
    try:
        return base64.b64decode(letters + "=" * (-len(letters) % 4), b"-_", validate=True) or None
    except ValueError:
        return None


def _from_initialiser(body: str) -> bytes:
    values: list[int] = []
    for item in re.findall(r"[^\s,\\]+", body):
        number = _C_BYTE.fullmatch(item)
        if not number:
            raise BadKeyError(f"item {len(values) + 1} of the array is not a hex or decimal byte")
        values.append(int(number[1], 0))
    if any(value > 0xFF for value in values):
        raise BadKeyError("ambiguous: an array of words has no known byte order; write bytes")
    return bytes(values)
