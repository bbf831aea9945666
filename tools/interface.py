"""The library's interface, read from its public headers: statuses, contexts and prototypes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING

from tools import ROOT

PUBLIC_HEADERS = sorted((ROOT / "src").glob("motecurve*.h"))
_TEXT = "".join(path.read_text() for path in PUBLIC_HEADERS)
CONSTANTS = {
    name: int(value) for name, value in re.findall(r"#define MCV_(\w+) \(?(-?\d+)U?\)?\s", _TEXT)
}

# Status.OK, Status.AGAIN, and Status.TAG for MCV_ERROR_TAG and so on.
if TYPE_CHECKING:

    class _AnyName:
        def __getattr__(self, name: str) -> int: ...

    Status = _AnyName()
else:
    Status = IntEnum(
        "Status",
        {
            name.removeprefix("ERROR_"): value
            for name, value in CONSTANTS.items()
            if name in ("OK", "AGAIN") or name.startswith("ERROR_")
        },
    )

CONTEXT_SIZES: Mapping[str, int] = {
    name: int(size) for size, name in re.findall(r"MCV_OPAQUE\((\d+)\);\s*} (\w+);", _TEXT)
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # without `const`, `*` or `[]`
    is_pointer: bool
    is_const: bool
    size: int | None  # of an array whose size is declared


@dataclass(frozen=True)
class Prototype:
    name: str
    result: str
    parameters: tuple[Parameter, ...]


def _parameter(text: str) -> Parameter:
    declarator, bracket, size = text.strip().removesuffix("]").partition("[")
    *words, name = re.findall(r"\w+", declarator)
    return Parameter(
        name,
        " ".join(word for word in words if word != "const"),
        is_pointer="*" in declarator or bool(bracket),
        is_const="const" in words,
        size=int(size) if size.isdigit() else CONSTANTS.get(size.removeprefix("MCV_")),
    )


def prototypes_in(source: str) -> dict[str, Prototype]:
    """The external functions that C source declares or defines, each from the start of a line."""
    found = re.findall(r"^(?:MCV_MUST_CHECK )?(\w+)\s\**(\w+)\(([^()]*)\)", source, re.MULTILINE)
    return {
        name: Prototype(name, result, tuple(_parameter(p) for p in text.split(",") if p != "void"))
        for result, name, text in found
    }


PROTOTYPES: Mapping[str, Prototype] = prototypes_in(_TEXT)
