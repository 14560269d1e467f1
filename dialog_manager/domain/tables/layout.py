"""Where the table is among a sheet's rows: under titles, in sections, and above totals and notes."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise, zip_longest
from pathlib import Path

from dialog_manager.domain.tables.totals import Row, without_totals
from dialog_manager.errors import DomainError, LimitError

MAX_COLUMNS = 500
FIRST_ROWS = 100  # where the header, the delimiter and sections are looked for

_STROKES = tuple("-=:+`~")
_RULE = re.compile(r"[-=:+ ]*(?:--|==)[-=:+ ]*| *(?::-+:?|-+:|```|~~~) *")


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: Iterable[Row]
    """Each as long as the header. A fault in the file is raised when its row is reached."""
    short_names: Mapping[str, str] = field(default_factory=dict)
    """What each column is called by one row of a header that has two. An ontology may use either name."""
    name: str | None = None
    """Which part of the file it is, where there are several."""
    title: str = ""
    """What the file calls it, even as its only part."""
    semicolons: bool = False
    """Spreadsheets write them where the comma is the decimal mark."""
    hidden: frozenset[str] = frozenset()
    """The columns that a workbook hides."""
    hidden_rows: int = 0
    """How many rows it hides. They are not among `rows`."""


def header_row(rows: Sequence[Row]) -> int:
    """The first row that spans the table. Titles and notes above it fill fewer cells."""
    filled = list(map(_filled, rows))
    widths = sorted(filter(None, filled))
    if not widths:
        return 0
    full = widths[len(widths) * 3 // 4]
    return next(
        at
        for at, (row, count) in enumerate(zip(rows, filled))
        # A column of row numbers often has no heading.
        if count >= 0.75 * full or (count == full - 1 > 1 and not row[0].strip())
    )


def find_table(path: Path, numbered: Iterator[tuple[int, Row]]) -> Sheet:
    """From all the rows, each with its line number."""
    first = list(islice(numbered, FIRST_ROWS))
    opening = [row for _, row in first]
    at = header_row(opening)
    headings, start = _headings(opening, at)
    if not _filled(headings):
        raise DomainError(f"{path}: the table is empty")
    width = len(headings)

    def padded() -> Iterator[Row]:
        for line, row in chain(first[start:], numbered):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise DomainError(
                        f"{path}, line {line}: {len(row)} cells under {width} headings;"
                        " put quotes around a cell that holds the delimiter"
                    )
                row = [*row[:width], *[""] * (width - len(row))]
            if row != headings and (row[0][:1].isalnum() or not _is_ruled(row)):
                yield row

    names, rows = column_names(path, headings), _without_footer(without_totals(padded()))
    short_names = dict(zip(names, column_names(path, opening[at])))
    top = list(islice(rows, FIRST_ROWS))
    if _has_sections(top, _filled(headings)):
        return Sheet(column_names(path, [*names, "section"]), _with_sections(chain(top, rows)), short_names)
    return Sheet(names, chain(top, rows), short_names)


def column_names(path: Path, headings: Row) -> list[str]:
    if len(headings) > MAX_COLUMNS:
        raise LimitError(f"{path}: {len(headings):,} columns; the limit is {MAX_COLUMNS}")
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        name = " ".join(heading.split()) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names.append(name)
    return names


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_ruled(row: Row) -> bool:
    """A line that is drawn across the table, or a fence of Markdown."""
    drawn = next(filter(None, row), "").lstrip().startswith(_STROKES)
    return drawn and all(_RULE.fullmatch(cell) for cell in row if cell.strip())


def _headings(rows: Sequence[Row], at: int) -> tuple[Row, int]:
    """The header, and the row at which the data starts."""
    for upper in range(max(0, at - 2), min(at + 1, len(rows) - 1)):
        stands_alone = upper + 1 == at and _filled(rows[at]) >= max(map(_filled, rows))
        if not stands_alone and (stacked := _stacked(rows[upper], rows[upper + 1])):
            return stacked, upper + 2
    return rows[at] if rows else (), at + 1


def _stacked(upper: Row, lower: Row) -> Row | None:
    """Two rows as one header, if the lower only divides some headings: `Good with` over `Cats` and `Dogs`."""
    pairs = [(above.strip(), below.strip()) for above, below in zip_longest(upper, lower, fillvalue="")]
    headings, group, groups, plain = [], "", 0, 0
    for (above, below), (next_above, next_below) in pairwise([*pairs, ("", "")]):
        if below in ("", above):  # a cell that is merged downwards is in both rows
            headings.append(above)
            group, plain = "", plain + bool(above)
        elif above and next_below and not next_above:
            headings.append(f"{above} {below}")
            group, groups = above, groups + 1
        elif group and not above:
            headings.append(f"{group} {below}")
        else:
            return None
    named = next((below in ("", above) for above, below in pairs if above), False)  # a row of data has a name
    return headings if groups and plain and named else None


def _has_sections(rows: Sequence[Row], width: int) -> bool:
    """Whether rows with one cell head the rows below them, as the courses do on a menu."""
    sizes = list(map(_filled, rows))
    if width < 3 or sizes[:1] != [1] or not 2 <= sizes.count(1) <= len(sizes) / 3:
        return False
    # In a table with many gaps, they are as likely to be venues of which only the name is known.
    return (1, 1) not in pairwise(sizes) and all(size == 1 or size >= width / 3 for size in sizes)


def _with_sections(rows: Iterator[Row]) -> Iterator[Row]:
    section = ""
    for row in rows:
        if _filled(row) > 1:
            yield [*row, section]
        else:
            section = "".join(row).strip().rstrip(":")
            section = section.lower() if section.isupper() and len(section) > 3 else section


def _without_footer(rows: Iterator[Row]) -> Iterator[Row]:
    """Drops empty rows, and the notes under the last row of data."""
    held: list[Row] = []
    gap = begun = False
    for row in rows:
        if not any(map(str.strip, row)):
            gap = begun
        elif gap and len(row) > 2 and _filled(row) == 1:
            held.append(row)
        else:
            if held:
                yield from held
                held.clear()
            yield row
            gap, begun = False, True
