"""Rows that only sum up others, wherever they stand."""

import math
import re
from collections import deque
from collections.abc import Iterator, Sequence

from dialog_manager.domain.cells import read_number

Row = Sequence[str]

_SURE = re.compile(r"\b(?:sub[ -]?totals?|grand total|running total|zwischensumme|gesamtsumme|sous-total)\b")
_WORD = re.compile(r"\b(?:totals?|totaal|totale|summe|gesamt|итого|всего|average|avg)\b|^(?:sum|count)\b")
_HINT = re.compile("tota|sum|gesamt|итого|всего|av[eg]|count")
_MAX_SUMMED = 10_000


def without_totals(rows: Iterator[Row]) -> Iterator[Row]:
    group: deque[Row] = deque(maxlen=_MAX_SUMMED)  # since the last total
    doubtful: list[Row] = []  # a total if no venue follows
    for row in rows:
        label = _label(row) if _HINT.search(" ".join(row[:3]).lower()) else None
        if label is not None and _sums_up(row, label, group):
            group.clear()
        elif label is not None and _is_bare(label) and not _words(row, label):
            doubtful.append(row)
        else:
            if len(row) - row.count("") > 1:
                yield from doubtful
                doubtful.clear()
                group.append(row)
            yield row


def _label(row: Row) -> str | None:
    cells = (cell.strip().lower() for cell in row[:3])
    return next((cell for cell in cells if _SURE.search(cell) or _WORD.search(cell)), None)


def _number(cell: str) -> float | None:
    number = read_number(cell.strip(), ".") or read_number(cell.strip(), ",")
    return float(number[0]) if number else None


def _is_bare(label: str) -> bool:
    return _WORD.fullmatch(label.strip("*_:. ")) is not None


def _words(row: Row, label: str) -> list[str]:
    return [cell for cell in row if cell.strip(" -").lower() not in ("", label) and _number(cell) is None]


def _sums_up(row: Row, label: str, group: Sequence[Row]) -> bool:
    """Total Fitness is a venue, and so is a filling station called Total, unless the row shows otherwise."""
    if _SURE.search(label):
        return len(label.split()) <= 6
    words = _words(row, label)
    if not group:
        return _is_bare(label) and not words and not all(cell.strip() for cell in row)
    above = [cell.strip().lower() for cell in group[-1]]
    if words and not {word.strip().lower() for word in words} <= set(above):
        return False
    # `North total` names the rows above it, and a bare `Total` lacks the words that they have.
    subject = re.sub(r"^(?:for|of) ", "", _WORD.sub("", label).strip("*_:-–() "))
    lacking = any(old and _number(old) is None and not new.strip() for old, new in zip(above, row))
    if not words and (subject in above if subject else lacking):
        return True
    figures = [(at, figure) for at, cell in enumerate(row) if (figure := _number(cell))]
    sums = ((figure, sum(_number(each[at]) or 0 for each in group)) for at, figure in figures)
    return len(group) > 1 and any(math.isclose(figure, total) for figure, total in sums)
