"""Table files as people save them: delimited text, workbooks and JSON."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from dialog_manager.domain.cells import cell_text
from dialog_manager.domain.tables.json_tables import JSON_FILES, flattened, json_tables
from dialog_manager.domain.tables.layout import FIRST_ROWS, Row, Sheet, column_names, find_table, header_row
from dialog_manager.errors import DomainError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_DELIMITERS = "\t;,|"
_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_FENCED = re.compile(
    r"(?P<before>(?:[^\n]*\n){0,10}?)(?:```|~~~)\w*\s*?\n(?P<table>(?:(?!```|~~~)[^\n]*+\n?)++)"
)
_FENCED_ROW = re.compile(r"[\t;,|].*\n.*[\t;,|]")  # what follows a closing fence alone is no table
_MARKUP = re.compile(r"\s*+<(?:\?xml|!doctype|html|table)", re.IGNORECASE)


def read_text_sheet(path: Path, text: str, name: str | None = None) -> Sheet:
    """The table in a text. `name` picks a JSON list; the default is the largest."""
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise DomainError(f"{path}, line {line}: a NUL byte, so this is not CSV, TSV, JSON, xlsx or SQLite")
    if path.suffix.lower() in (".yaml", ".yml", ".toml") or _MARKUP.match(text):
        raise DomainError(f"{path}: HTML, XML, YAML and TOML are not read as tables; save it as CSV or JSON")
    text = _unfenced(text)
    if path.suffix.lower() in JSON_FILES or _JSON.match(text):
        return _read_json(path, text, name)
    # The blank line makes a quote that is left open on the last line span one.
    return _read_delimited(path, text.encode() + b"\n\n")


def _unfenced(text: str) -> str:
    """Of a table that was pasted with its Markdown fence, only what is inside. Lines keep their numbers."""
    fenced = _FENCED.match(text)
    if fenced is None or fenced["before"].count('"') % 2 or not _FENCED_ROW.search(fenced["table"]):
        return text
    return "\n" * (fenced["before"].count("\n") + 1) + fenced["table"]


def _read_delimited(path: Path, data: bytes) -> Sheet:
    def reader(delimiter: str, strict: bool) -> Any:
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)

    def fit(delimiter: str) -> tuple[int, int]:
        try:
            rows = list(islice(reader(delimiter, strict=False), FIRST_ROWS))
        except csv.Error:
            return 0, 0
        rows = rows[header_row(rows) :] or [[]]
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
            fault = f"text follows it ({error})"
            if "field limit" in str(error):
                fault = f"a cell has more than {csv.field_size_limit():,} characters"
            raise DomainError(f"{path}, line {line}: a quote is not closed, or {fault}") from error

    delimiter = max(_DELIMITERS, key=fit)
    return replace(find_table(path, numbered(strict=False)), semicolons=delimiter == ";")


def _chosen(path: Path, sizes: dict[str, int], name: str | None) -> str:
    if not sizes:
        raise DomainError(f"{path}: expected a list of objects, one for each row")
    if name is None or len(sizes) == 1:
        return max(sizes, key=sizes.__getitem__)
    if name not in sizes:
        raise DomainError(f"{path}: no table {name!r}; it has {', '.join(map(repr, sizes))}")
    return name


def read_workbook(path: Path, name: str | None) -> Sheet:
    """The worksheet of that name, or else the largest in sight."""
    from dialog_manager.domain.tables.workbooks import read_worksheets, shown_table

    sheets, alone = read_worksheets(path, name)
    name = _chosen(path, {title: sheet.height * sheet.width for title, sheet in sheets.items()}, name)
    sheet = shown_table(path, sheets[name])
    return replace(sheet, name=None if alone else name, title=name)


def _read_json(path: Path, text: str, name: str | None) -> Sheet:
    lists = json_tables(path, text)
    name = _chosen(path, {key: len(records) for key, records in lists.items()}, name)
    records = flattened(path, lists[name])
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    if not keys:
        raise DomainError(f"{path}: the table is empty")
    rows = ([cell_text(record.get(key)) for key in keys] for record in records)
    return Sheet(column_names(path, keys), rows, name=name if len(lists) > 1 else None, title=name)
