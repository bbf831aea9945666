"""The one driver of the assembly back ends.

An architecture's package defines BACK_END, which gives the routines that C calls, by subject, for
one setting of the build options. From that the driver makes one file for each subject, with each
routine's variants side by side, and a header that tells C what assembly provides. What a back end
leaves out falls to the architecture that its row borrows from, if any, and then to portable C.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from itertools import groupby

from tools.chips import ARCHITECTURES, architecture_named
from tools.curves import DIVISION_MODULI, FIELDS
from tools.generate.assembly import Routine, with_callees
from tools.generate.output import Output, TextFile, header
from tools.generate.variants import Options, Setting, condition, settings
from tools.seam import functions as seam

# A subject is a field's name, "divide", "words" or a group of symmetric kernels.
Subjects = Mapping[str, Sequence[Routine]]
SHARED = "shared"  # the file for routines that several subjects call

# Without this an object file, even an empty one, asks Linux for an executable stack.
STACK_NOTE = """\
#if defined(__linux__) && defined(__ELF__)
    .section .note.GNU-stack,"",%progbits
#endif"""


@dataclass(frozen=True)
class ReturnAddress:
    """Its size on the stack: `long` bytes where the preprocessor finds `is_long` true."""

    short: int = 0  # 0 for a link register, which a routine counts when it pushes it
    long: int = 0
    is_long: str = ""


@dataclass(frozen=True, eq=False)
class BackEnd:
    name: str  # its row in tools/chips.py
    subjects: Callable[[Mapping[str, int]], Subjects]
    preamble: str  # includes, macros and directives that precede the routines of each file
    options: Options = field(default_factory=lambda: {"MCV_SMALL": (0, 1)})
    return_address: ReturnAddress = ReturnAddress()
    other_files: Sequence[Output] = ()

    @property
    def macro(self) -> str:
        """mcv_config.h sets this when the compiler's target can run the back end's code."""
        return f"MCV_ARCH_{self.name.upper()}"

    def path(self, subject: str) -> str:
        return f"src/arch/{self.name}/mcv_{self.name}_{subject}.S"

    def source(self, blocks: Iterable[str]) -> str:
        """The text of a .S file, which is empty in builds that do not use this back end."""
        guard = f"{self.macro} && !MCV_PORTABLE"
        parts = ['#include "mcv_config.h"', f"#if {guard}", self.preamble.strip("\n"), *blocks]
        return "\n\n".join([*parts, "#endif", STACK_NOTE]) + "\n"

    def listing(self, routines: Iterable[Routine]) -> str:
        """A whole file for routines that are no part of the library, with all that they call."""
        return self.source(routine.render() for routine in with_callees(routines, {}))


def back_end_named(name: str) -> BackEnd:
    if not architecture_named(name).has_assembly:
        raise ValueError(f"{name} has no assembly of its own")
    back_end: BackEnd = import_module(f"tools.generate.{name}").BACK_END
    return back_end


def _kin(name: str) -> list[BackEnd]:
    """The back end whose routines this architecture starts from, then all that borrow from it."""
    lender = architecture_named(name).folders[-1]
    names = [row.name for row in ARCHITECTURES.values() if row.borrows and lender in row.folders]
    own = [name for name in names if ARCHITECTURES[name].has_assembly]
    return [back_end_named(name) for name in (lender, *own)]


def _options(kin: Sequence[BackEnd]) -> Options:
    """To the lender, each borrower is one more build option."""
    return {**kin[0].options, **{borrower.macro: (0, 1) for borrower in kin[1:]}}


@cache
def _subjects(back_end: BackEnd, setting: Setting) -> Subjects:
    return back_end.subjects(dict(setting))


class Variant:
    """All the routines of one build. A borrower's routine displaces any of the same symbol."""

    def __init__(self, kin: Sequence[BackEnd], setting: Setting) -> None:
        self.lender = kin[0]
        self.owners: dict[str, BackEnd] = {}
        self.routines: dict[str, Routine] = {}
        offered: dict[str, dict[str, None]] = defaultdict(dict)
        own_setting = tuple(item for item in setting if item[0] in self.lender.options)
        for back_end in (b for b in kin if dict(setting).get(b.macro, 1)):
            for subject, routines in _subjects(back_end, own_setting).items():
                offered[subject] |= dict.fromkeys(routine.symbol for routine in routines)
                for routine in with_callees(routines, {}):
                    self.routines[routine.symbol], self.owners[routine.symbol] = routine, back_end
        self.subjects = {
            subject: [self.routines[symbol] for symbol in symbols]
            for subject, symbols in offered.items()
        }

    def placed(self) -> Iterator[tuple[BackEnd, str, Routine]]:
        """Each routine that is in use, with the back end and the subject whose file holds it."""
        users: dict[str, list[str]] = defaultdict(list)
        for subject, routines in self.subjects.items():
            for routine in with_callees(routines, self.routines):
                users[routine.symbol].append(subject)
        for symbol, subjects in users.items():
            subject = subjects[0] if len(subjects) == 1 else SHARED
            yield self.owners[symbol], subject, self.routines[symbol]

    def _stack(self, routines: Sequence[Routine]) -> str:
        """A C expression for the deepest that a call of any of them goes."""
        sizes = self.lender.return_address
        short, long = (
            max(routine.stack(size, self.routines) for routine in routines)
            for size in (sizes.short, sizes.long)
        )
        return f"(MCV_LONG_RETURN_ADDRESS ? {long} : {short})" if sizes.is_long else str(short)

    def _provided(self, functions: Sequence[seam.Function]) -> list[Routine]:
        """The routines for a part of the seam, which is provided whole or not at all."""
        defined = {s: r for routines in self.subjects.values() for r in routines for s in r.symbols}
        missing = [function.symbol for function in functions if function.symbol not in defined]
        if 0 < len(missing) < len(functions):
            raise ValueError(f"{self.lender.name} lacks {', '.join(missing)} of a part that it has")
        return [] if missing else [defined[function.symbol] for function in functions]

    def defines(self) -> Iterator[tuple[str, str]]:
        """What C is told: which parts are native, and how much stack to wipe after them."""
        for modulus in DIVISION_MODULI:
            parts = {name: self._provided(part) for name, part in seam.parts(modulus).items()}
            yield from ((seam.native_macro(modulus, name), "1") for name in parts if parts[name])
            prefix = f"MCV_{modulus.name.upper()}"
            if division := parts.pop("divide"):
                yield f"{prefix}_DIVIDE_STACK", self._stack(division)
            if any(parts.values()):
                bound = self._stack([routine for part in parts.values() for routine in part])
                mixed = f"MCV_MAX({bound} + 2 * MCV_FRAME, MCV_PORTABLE_STACK)"
                yield f"{prefix}_STACK", bound if all(parts.values()) else mixed
        of_seam = {"divide", *(modulus.name for modulus in FIELDS)}
        for subject, routines in self.subjects.items():
            if subject not in of_seam:
                yield f"MCV_{subject.upper()}_NATIVE", "1"
                if subject != "words":  # these fit the allowance for a C frame
                    yield f"MCV_{subject.upper()}_STACK", self._stack(routines)


def variant_of(architecture: str, macros: Mapping[str, int]) -> Variant:
    """The variant that a compiler for this architecture picks, given the build options."""
    kin, folders = _kin(architecture), architecture_named(architecture).folders
    values = {**macros, **{back_end.macro: int(back_end.name in folders) for back_end in kin}}
    return Variant(kin, tuple((name, values[name]) for name in _options(kin)))


def _guarded(texts: Mapping[str, list[Setting]], options: Options, between: str) -> Iterator[str]:
    """Each text under the condition for its settings. Neighbours share one where they can."""
    for test, group in groupby(texts, key=lambda text: condition(texts[text], options)):
        body = between.join(group)
        yield between.join([f"#if {test}", body, "#endif"]) if test else body


def _header(kin: Sequence[BackEnd], variants: Mapping[Setting, Variant]) -> TextFile:
    lender, lines = kin[0], defaultdict[str, list[Setting]](list)
    for setting, variant in variants.items():
        for name, value in variant.defines():
            lines[f"#define {name} {value}"].append(setting)
    blocks = ['#include "mcv_config.h"']
    if is_long := lender.return_address.is_long:
        define = "#define MCV_LONG_RETURN_ADDRESS"
        blocks.append(f"#if {is_long}\n{define} 1\n#else\n{define} 0\n#endif")
    widest_first = dict(sorted(lines.items(), key=lambda item: (-len(item[1]), item[1])))
    blocks += ["#if !MCV_PORTABLE", *_guarded(widest_first, _options(kin), "\n"), "#endif"]
    return header(f"src/arch/{lender.name}/mcv_{lender.name}.h", "\n\n".join(blocks))


def files_of(name: str) -> Iterator[Output]:
    """Everything in src/arch/<name>/."""
    back_end, kin = back_end_named(name), _kin(name)
    options = {**_options(kin), **({} if back_end is kin[0] else {back_end.macro: (1,)})}
    variants = {setting: Variant(kin, setting) for setting in settings(options)}
    # By subject, symbol and text: the settings that assemble that very text.
    users: dict[str, dict[str, dict[str, list[Setting]]]] = defaultdict(dict)
    for setting, variant in variants.items():
        for owner, subject, routine in variant.placed():
            if owner is back_end:
                text = routine.render(seam.declaration(routine.symbol))
                users[subject].setdefault(routine.symbol, defaultdict(list))[text].append(setting)
    for subject, by_symbol in users.items():
        texts = {text: chosen for forms in by_symbol.values() for text, chosen in forms.items()}
        blocks = _guarded(texts, options, "\n\n")
        yield TextFile(back_end.path(subject), back_end.source(blocks))
    if back_end is kin[0]:
        yield _header(kin, variants)
    yield from back_end.other_files
