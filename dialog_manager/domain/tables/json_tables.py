"""The tables in a JSON file, in the shapes that people, web services and data frames write."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from dialog_manager.domain.cells import cell_text
from dialog_manager.errors import DomainError

JSON_LINES = (".jsonl", ".ndjson")
JSON_FILES = (".json", ".geojson", *JSON_LINES)

_DEPTH = 3  # to which the parts of nested objects become columns

Record = dict[str, Any]


def json_tables(path: Path, text: str) -> dict[str, list[Any]]:
    """Each list of rows, by the keys that lead to it."""
    if path.suffix.lower() in JSON_LINES:
        lines = enumerate(re.split("\r\n?|\n", text), 1)
        return {"": [_parse(path, line, number) for number, line in lines if line.strip()]}
    document = _parse(path, text)
    if isinstance(document, list):
        return {"": _under_first(document) if _is_grid(document) else document}
    if not isinstance(document, dict) or not document:
        return {}
    if records := _from_frame(document):
        return {"": records}
    tables, parts = dict(_nested_tables(document, "")), list(document.values())
    if all(isinstance(part, dict) for part in parts):
        alike = any(not parts[0].keys().isdisjoint(part) for part in parts[1:])
        if alike or not tables:
            return {"": [{"key": key} | record for key, record in document.items()]}
    # A list beside the top's other keys is the table, however long those deeper down are.
    return {name: rows for name, rows in tables.items() if name in document} or tables


def flattened(path: Path, rows: list[Any]) -> list[Record]:
    """The parts of a nested object are columns too, as `price.single` is beside `price`."""
    for number, record in enumerate(rows, 1):
        if not isinstance(record, dict):
            raise DomainError(f"{path}, row {number}: expected an object with a field for each column")
        parts = record
        for _ in range(_DEPTH):
            nested = [(key, cell) for key, cell in parts.items() if isinstance(cell, dict)]
            if not nested:
                break
            parts = {f"{key}.{name}": part for key, cell in nested for name, part in cell.items()}
            record.update(parts)
    return rows


def _nested_tables(document: Record, prefix: str) -> Iterator[tuple[str, list[Any]]]:
    for key, part in document.items():
        if isinstance(part, dict):
            yield from _nested_tables(part, f"{prefix}{key}.")
        elif isinstance(part, list) and any(isinstance(record, dict) for record in part):
            yield prefix + key, part
        elif key == "values" and _is_grid(part):  # as Google Sheets gives a range
            yield prefix + key, _under_first(part)


def _is_grid(rows: Any) -> bool:
    return isinstance(rows, list) and len(rows) > 1 and all(isinstance(row, list) for row in rows)


def _under_first(rows: list[list[Any]]) -> list[Record]:
    """A cell past the last heading has a column without one."""
    header = [cell_text(heading) for heading in rows[0]]
    header += [""] * (max(map(len, rows)) - len(header))
    keys = [
        name if name and name not in header[:at] else f"column {at + 1}" for at, name in enumerate(header)
    ]
    return [dict(zip(keys, row)) for row in rows[1:]]


def _from_frame(document: Record) -> list[Record]:
    """A table that is written column by column, or as `columns` and `data`, as pandas does."""
    columns = list(document.values())
    if isinstance(document.get("columns"), list) and _is_grid(document.get("data")):
        return _under_first([document["columns"], *document["data"]])
    if len(columns) < 2:
        return []
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        numbered = "0" in columns[0] and all(map(str.isdecimal, columns[0]))
        return [{name: cells[row] for name, cells in document.items()} for row in columns[0] if numbered]
    if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        plain = not any(isinstance(cell, dict) for column in columns for cell in column)
        return [dict(zip(document, row)) for row in zip(*columns) if plain]
    return []


def _parse(path: Path, text: str, line: int | None = None) -> Any:
    try:
        return from_json(text, allow_inf_nan=True)  # Python writes NaN for a missing number
    except ValueError as error:
        if line is not None:
            raise DomainError(f"{path}: {str(error).replace('line 1 ', f'line {line} ')}") from error
        hint = "; a file with one object a line is named .jsonl" if "trailing char" in str(error) else ""
        raise DomainError(f"{path}: {error}{hint}") from error
