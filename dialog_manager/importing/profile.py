"""What one column looks like: the kind of its values, how many there are, and how they are spread."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.amounts import in_unit, is_measure, read_amount, read_span
from dialog_manager.domain.cells import (
    EMPTY_CELLS,
    PLACEHOLDER,
    TRUTHS,
    Cells,
    decimal_mark,
    fold,
    split,
    truth,
)
from dialog_manager.domain.currencies import currency, sign_of
from dialog_manager.domain.ontology import Slot
from dialog_manager.domain.values import Reader
from dialog_manager.domain.venues import Column
from dialog_manager.importing.headings import HOURS, Heading, singular, words
from dialog_manager.importing.kinds import kind_of

Mark = Literal[".", ","]

_SAMPLE = 5_000
_CONTACT = words(
    "phone telephone mobile fax extension ext address street postcode postal zip zipcode email mail website"
    " link homepage twitter instagram"
)
_PROSE = words("description comment comments note notes summary introduction remarks review instructions bio")
_CODES = words("id uuid guid sku isbn ean upc vin code reference serial barcode registration")
_SERIALS = words("no nr num number")
_CLOCK = (
    r"(?:\d{4}-\d\d-\d\d[T ])?\d{1,2}(?:[:.]\d\d){0,2}(?:\.\d+)? ?(?:[AaPp]\.?[Mm]\.?|Z|UTC|[+-]\d\d:?\d\d)"
)
_DATE = r"\d{1,4}/\d{1,2}/\d{1,4}(?: .*)?"
_WORDLIKE = r"[$£€¥]+$|(?:19|20)\d\d$"  # a price level or a year
_LOOKED_UP = re.compile(rf"\S+@\S+\.\S+|https?://.*|www\..*|(?!{_WORDLIKE})[\d\W]+|{_CLOCK}")
_NOT_UNITS = words("am pm a.m. p.m. st nd rd th")  # times and ordinals
_MEMORY_SIZES = words("mb gb tb")  # people know these few by name, and say "1 tb", never "1000 gb"
# Where web services keep a row's own fields.
_WRAPPER = re.compile(r"^(?:properties|fields|attributes)\.(?=.)")
_GLANCE = 200  # characters of a value that a pattern is tried on


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    name: str
    heading: Heading
    slot: Slot
    """How to read the column. Its role is not yet decided."""
    column: Column
    """A sample of the rows, the same for every column of the table."""

    @classmethod
    def of(
        cls, name: str, cells: Cells, kind: str | None, separator: str | None, decimal: Mark | None
    ) -> "ColumnProfile":
        """Whatever is given as None is guessed."""
        heading = Heading.of(_WRAPPER.sub("", name))
        rows = np.random.default_rng(0).permutation(len(cells.codes))[:_SAMPLE]
        used, codes = np.unique(cells.codes[np.sort(rows)], return_inverse=True)
        sample = Cells([cells.texts[code] for code in used.tolist()], codes.astype(np.int32))
        whole = _tally(sample, None)
        if (kind := kind or (None if separator else kind_of(heading, whole, sample.texts))) in (
            "hours",
            "place",
            "date",
            "time",
        ):
            slot = Slot(kind=kind, role="search", separator=separator or None, column=name)
            return cls(name, heading, slot, Column.read(Reader(slot, sample), sample))
        if separator is None and not _is_looked_up(heading) and _numbers(whole) is None:
            separator = _line_or_tag_mark(sample.texts) or _separator(list(whole), heading)
        parts = _tally(sample, separator)
        unit = _numbers(parts)
        if kind is None:
            numbered = heading.ends(_SERIALS) and len(parts) == parts.total()
            contact = _is_looked_up(heading) and not heading.ends(_PROSE)  # a review may be a score
            label = contact or heading.ends(_CODES) or numbered
            kind = "text" if unit is None or label else "number"
            kind = "boolean" if _is_boolean(parts) else kind
        number = kind == "number"
        unit = None if unit and _repeats(unit, heading) else unit
        slot = Slot(
            kind=kind,
            separator=separator or None,
            unit=(unit or heading.unit) if number else None,
            decimal=decimal if number else None,
        )
        return cls(name, heading, slot, Column.read(Reader(slot, sample), sample))

    @cached_property
    def filled(self) -> NDArray[np.bool_]:
        return np.diff(self.column.starts) > 0

    @cached_property
    def firsts(self) -> NDArray[np.int32]:
        """Each row's first value, or -1."""
        return self.column.firsts(np.arange(len(self.filled), dtype=np.int32))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return self.column.counts()

    @property
    def distinct(self) -> int:
        return int(np.count_nonzero(self.counts))

    @property
    def uniqueness(self) -> float:
        return self.distinct / max(1, len(self.column.entries))

    @property
    def bits(self) -> float:
        """How much knowing the value narrows the table."""
        shares = self.counts[self.counts > 0] / self.counts.sum()
        return float(-(shares * np.log2(shares)).sum())

    @cached_property
    def length(self) -> int:
        """The number of words that few values exceed."""
        lengths = sorted(max(len(value.split()), len(value) // 12) for value in self.column.values)
        return lengths[len(lengths) * 4 // 5] if lengths else 0

    def share(self, pattern: str | re.Pattern[str]) -> float:
        """The share of the distinct values that match."""
        values = self.column.values
        return sum(1 for value in values if re.fullmatch(pattern, value[:_GLANCE])) / max(1, len(values))

    @property
    def is_code(self) -> bool:
        return self.slot.kind == "text" and self.heading.ends(_CODES | _SERIALS) and self.uniqueness > 0.5

    @property
    def is_looked_up(self) -> bool:
        """Whether people ask for it and never search by it: contact details, prose, dates and codes."""
        return self.slot.kind == "text" and (
            _is_looked_up(self.heading) or self.is_code or self.share(_LOOKED_UP) > 0.6
        )

    def commonest(self, count: int) -> list[str]:
        order = np.argsort(-self.counts, kind="stable")[: min(count, self.distinct)]
        return [self.column.values[at] for at in order.tolist()]


def _repeats(unit: str, heading: Heading) -> bool:
    """Whether a unit only says the heading again, as in `2 beds` under Bedrooms."""
    stem = unit.lower().removesuffix("s")
    return heading.label("number").removesuffix("s") in (stem, f"{stem}room") and not is_measure(unit)


def _is_looked_up(heading: Heading) -> bool:
    named = [
        word for word in heading.words if word not in ("number", "no", "code", "line") and word.isalpha()
    ]
    return bool(named) and (
        named[-1] in _CONTACT | _PROSE or " ".join(heading.words[-2:]) in ("post code", *HOURS)
    )


def _tally(cells: Cells, separator: str | None) -> Counter[str]:
    tally: Counter[str] = Counter()
    for text, count in zip(cells.texts, cells.counts()):
        for part in split(text, separator):
            if part.lower() not in EMPTY_CELLS and not PLACEHOLDER.fullmatch(part):
                tally[part] += count
    return tally


def _is_boolean(parts: Counter[str]) -> bool:
    lone_letter_or_digit = len(parts) == 1 and next(iter(parts)).lower() in ("0", "1", "f", "t", "n")
    # Where most answers have a remark, the remarks are what the column is for.
    bare = sum(count for part, count in parts.items() if part.lower() in TRUTHS) > parts.total() / 2
    return bare and not lone_letter_or_digit and all(truth(part) is not None for part in parts)


def _numbers(parts: Counter[str]) -> str | None:
    """The one unit, perhaps "", if these are quantities with the odd "ask us" among them. Else None."""
    mark = decimal_mark(parts) or "."
    units: Counter[str] = Counter()
    odd: Counter[str] = Counter()
    for part, count in parts.items():
        if read_span(part):
            units[""] += count
        elif (number := read_amount(part, mark)) is None or number[1].lower() in _NOT_UNITS:
            odd[part] = 0 if part.lower() == "free" else count
        elif re.match(r"[+0]\d", part) or (not number[1] and len(number[0].partition(".")[0]) > 9):
            return None  # a phone number or a code, whose zeros matter
        else:
            units[number[1]] += count
    named = [unit for unit, _ in units.most_common() if unit]
    tolerated = 0.02 if any(re.search(r"\d", part) for part in odd) else 0.2
    if not units or odd.total() > tolerated * parts.total():
        return None
    if (codes := list(map(currency, named))) and all(codes):
        return sign_of(codes[0] or "")
    if len({unit.lower() for unit in named} & _MEMORY_SIZES) > 1:
        return None
    if not all(in_unit(("1", unit), named[0]) and in_unit(("1", named[0]), unit) for unit in named):
        return None
    if named and (units[""] > units.total() / 2 and named[0].isalpha()):
        return None  # 12 and 12b are labels
    plurals = (unit for unit in named if unit.endswith("s") and in_unit(("1", unit), named[0]) == "1")
    return next(plurals, named[0]) if named else ""


def _line_or_tag_mark(texts: Sequence[str]) -> str | None:
    """For `#vegan #quick`, and for a cell with a short value on each line that other cells have too."""
    tagged = [text for text in texts if text.strip()]
    if all(re.fullmatch(r"(?:#[\w-]++ *+)++", text) for text in tagged) and any(" #" in t for t in tagged):
        return "#"
    lines = Counter(fold(line) for text in texts if "\n" in text.strip() for line in set(text.splitlines()))
    recurring = sum(count for line, count in lines.items() if count > 1 and len(line.split()) <= 4)
    return "\n" if lines and recurring >= 0.5 * lines.total() else None


def _separator(texts: list[str], heading: Heading) -> str | None:
    """A mark whose parts are short, and, if prose uses it too, turn up in other cells."""
    texts = [text for text in texts if not re.fullmatch(_DATE, text)]
    plural = bool(heading.words) and singular(heading.words[-1]) != heading.words[-1]
    for mark in ";|,/":
        cells = [[fold(part) for part in text.split(mark) if part.strip()] for text in texts]
        if not any(len(cell) > 1 for cell in cells):
            continue
        seen = Counter(part for cell in cells for part in set(cell))
        parts = [part for cell in cells if len(cell) > 1 for part in cell]
        short = sum(len(part.split()) <= 4 for part in parts) > 0.9 * len(parts)
        # In "Leeds, UK" or "Austen, Jane" a part keeps its place; in a list it moves about.
        leading = {cell[0] for cell in cells if cell}
        moves = any(part in leading for cell in cells for part in cell[1:])
        recurs = sum(seen[part] > 1 for part in parts) >= 0.5 * len(parts)
        # Under a plural heading, few rows are enough if their cells differ in length.
        listed = (moves and recurs) or (plural and mark == "," and (moves or len(set(map(len, cells))) > 2))
        if short and (mark in ";|" or (listed and min(map(len, parts)) > (mark == "/"))):
            return mark
    return None
