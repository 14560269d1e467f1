"""Table files as people save them: delimited text, workbooks and JSON."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from dialog_manager.domain.cells import cell_text, read_number
from dialog_manager.domain.text import read_text
from dialog_manager.errors import DomainError, LimitError

MAX_COLUMNS = 500
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_FILES = (".json", ".jsonl", ".ndjson")

_DELIMITERS = "\t;,|"
_FIRST_ROWS = 100  # where the header and the delimiter are looked for
_TOTALS = ("total", "totals", "grand total", "sum", "average")
_TOTAL_STARTS = {word[:3] for word in _TOTALS}

Row = Sequence[str]


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: Iterable[Row]
    """Each as long as the header. A fault in the file is raised when its row is reached."""
    name: str | None = None
    """Which part of the file it is, where there are several."""
    title: str = ""
    """What the file calls it, even as its only part."""
    semicolons: bool = False
    """Spreadsheets write them where the comma is the decimal mark."""


def read_sheet(path: Path, name: str | None = None) -> Sheet:
    """The table in a file. `name` picks a worksheet or a JSON list; the default is the largest."""
    if path.suffix.lower() in WORKBOOKS:
        return _read_workbook(path, name)
    text = read_text(path)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DomainError(f"{path}, line {line}: a NUL byte, so this is not CSV, TSV, JSON, xlsx or SQLite")
    if path.suffix.lower() in JSON_FILES:
        return _read_json(path, text, name)
    return _read_delimited(
        path, text.encode() + b"\n\n"
    )  # so that a quote left open on the last line spans one


def _read_delimited(path: Path, data: bytes) -> Sheet:
    def reader(delimiter: str, strict: bool) -> Any:
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def fit(delimiter: str) -> tuple[int, int]:
        try:
            rows = list(islice(reader(delimiter, strict=False), _FIRST_ROWS))
        except csv.Error:
            return 0, 0
        rows = rows[_header_row(rows) :] or [[]]
        return sum(1 < len(row) <= len(rows[0]) for row in rows), len(rows[0])

    def numbered(strict: bool) -> Iterator[tuple[int, Row]]:
        rows, line, checked = reader(delimiter, strict), 1, strict
        try:
            for row in rows:
                # A stray quote does no harm within a line. One that spans lines may have swallowed rows.
                if rows.line_num > line and not checked:
                    checked = all(numbered(strict=True))
                yield line, row
                line = rows.line_num + 1
        except csv.Error as error:
            raise DomainError(
                f"{path}, line {line}: a quote is not closed, or text follows it ({error})"
            ) from error

    delimiter = max(_DELIMITERS, key=fit)
    header, rows = _under_header(path, numbered(strict=False))
    return Sheet(header, rows, semicolons=delimiter == ";")


def _header_row(rows: Sequence[Row]) -> int:
    """The first row that spans the table. Titles and notes above it fill fewer cells."""
    filled = [sum(1 for cell in row if cell.strip()) for row in rows]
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


def _under_header(path: Path, numbered: Iterator[tuple[int, Row]]) -> tuple[list[str], Iterator[Row]]:
    first = list(islice(numbered, _FIRST_ROWS))
    at = _header_row([row for _, row in first])
    if not first or not "".join(first[at][1]).strip():
        raise DomainError(f"{path}: the table is empty")
    headings = first[at][1]
    width = len(headings)

    def rows() -> Iterator[Row]:
        for line, row in chain(first[at + 1 :], numbered):
            if len(row) != width:
                if "".join(row[width:]).strip():
                    raise DomainError(
                        f"{path}, line {line}: {len(row)} cells under {width} headings;"
                        " put quotes around a cell that holds the delimiter"
                    )
                row = [*row[:width], *[""] * (width - len(row))]
            if row != headings:
                yield row

    return _column_names(path, headings), _without_footer(rows())


def _without_footer(rows: Iterator[Row]) -> Iterator[Row]:
    """Drops empty rows, and the totals and notes under the last row of data."""
    held: list[Row] = []
    gap = begun = False
    for row in rows:
        if not (first := next(filter(str.strip, row), "")):
            gap = begun
        elif (gap or first.lstrip()[:3].lower() in _TOTAL_STARTS) and _may_be_footer(row, gap):
            held.append(row)
        else:
            if held:
                yield from held
                held.clear()
            yield row
            gap, begun = False, True


def _may_be_footer(row: Row, after_gap: bool) -> bool:
    first, *rest = (cell.strip() for cell in row if cell.strip())
    if first.lower().rstrip(":") in _TOTALS:
        return all(read_number(cell, ".") or read_number(cell, ",") for cell in rest)
    return after_gap and not rest and len(row) > 2


def _column_names(path: Path, headings: Row) -> list[str]:
    if len(headings) > MAX_COLUMNS:
        raise LimitError(f"{path}: {len(headings):,} columns; the limit is {MAX_COLUMNS}")
    names: list[str] = []
    for number, heading in enumerate(headings, 1):
        name = " ".join(heading.split()) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names.append(name)
    return names


def _chosen(path: Path, sizes: dict[str, int], name: str | None) -> str:
    if not sizes:
        raise DomainError(f"{path}: expected a list of objects, one for each row")
    if name is None or len(sizes) == 1:
        return max(sizes, key=sizes.__getitem__)
    if name not in sizes:
        raise DomainError(f"{path}: no table {name!r}; it has {', '.join(map(repr, sizes))}")
    return name


def _read_workbook(path: Path, name: str | None) -> Sheet:
    from dialog_manager.domain.workbooks import read_worksheets, shown_rows

    sheets = read_worksheets(path)
    name = _chosen(path, {title: sheet.height * sheet.width for title, sheet in sheets.items()}, name)
    header, rows = _under_header(path, enumerate(shown_rows(path, sheets[name]), 1))
    return Sheet(header, rows, name if len(sheets) > 1 else None, name)


def _read_json(path: Path, text: str, name: str | None) -> Sheet:
    lists = _json_lists(path, text)
    name = _chosen(path, {key: len(records) for key, records in lists.items()}, name)
    records = lists[name]
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise DomainError(f"{path}, row {number}: expected an object with a field for each column")
        # The parts of a nested object are columns too, as `price.single` is beside `price`.
        for key in [key for key, cell in record.items() if isinstance(cell, dict)]:
            record.update({f"{key}.{part}": cell for part, cell in record[key].items()})
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    if not keys:
        raise DomainError(f"{path}: the table is empty")
    rows = ([cell_text(record.get(key)) for key in keys] for record in records)
    return Sheet(_column_names(path, keys), rows, name if len(lists) > 1 else None, name)


def _json_lists(path: Path, text: str) -> dict[str, list[Any]]:
    if path.suffix.lower() != ".json":
        lines = enumerate(re.split("\r\n?|\n", text), 1)
        return {"": [_parse_json(path, line, number) for number, line in lines if line.strip()]}
    document = _parse_json(path, text)
    if not isinstance(document, dict):
        return {"": document} if isinstance(document, list) else {}
    if document and all(isinstance(record, dict) for record in document.values()):
        return {"": [{"key": key} | record for key, record in document.items()]}
    return {
        key: records
        for key, records in document.items()
        if isinstance(records, list) and any(isinstance(record, dict) for record in records)
    }


def _parse_json(path: Path, text: str, line: int | None = None) -> Any:
    try:
        return from_json(text, allow_inf_nan=True)  # Python writes NaN for a missing number
    except ValueError as error:
        if line is not None:
            raise DomainError(f"{path}: {str(error).replace('line 1 ', f'line {line} ')}") from error
        hint = "; a file with one object a line is named .jsonl" if "trailing char" in str(error) else ""
        raise DomainError(f"{path}: {error}{hint}") from error
