"""The cells of a workbook as the spreadsheet shows them."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from dialog_manager.domain.cells import cell_text
from dialog_manager.errors import DomainError

_FORMAT_ROWS = 200


def read_worksheets(path: Path) -> dict[str, CalamineSheet]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            merges = path.suffix.lower() != ".ods"
            return {
                title: book.get_sheet_by_name(title, load_merged_cells=merges) for title in book.sheet_names
            }
    except (CalamineError, OSError) as error:
        raise DomainError(f"{path}: cannot be read as a workbook: {error}") from error


def shown_rows(path: Path, sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    left = sheet.start[1]
    formats = _number_formats(path, sheet.name) if path.suffix.lower() in (".xlsx", ".xlsm") else {}
    # A cell merged downwards belongs to each of its rows.
    merged = defaultdict(list)
    for (top, column), (bottom, right) in sheet.merged_cell_ranges or ():
        for number in (
            range(top + 1, min(bottom, sheet.start[0] + sheet.height) + 1) if column == right else ()
        ):
            merged[number].append(column - left)
    above: list[str] = []
    for number, cells in enumerate(sheet.iter_rows()):
        row = list(map(cell_text, cells))
        for column, pattern in formats.items():
            if 0 <= (at := column - left) < len(row) and type(cells[at]) in (int, float):
                row[at] = _formatted(cells[at], pattern)
        for at in merged.get(number, ()):
            if 0 <= at < len(above):
                row[at] = above[at]
        yield (above := row)


def _number_formats(path: Path, title: str) -> dict[int, str]:
    """Each column's commonest format. Calamine reads none, and openpyxl is too slow for all the rows."""
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    with warnings.catch_warnings(action="ignore"):  # they are about what would be lost on saving
        try:
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        except Exception as error:  # openpyxl has no error of its own for a faulty part
            raise DomainError(f"{path}: cannot be read as a workbook: {error}") from error
        try:
            for row in book[title].iter_rows(max_row=_FORMAT_ROWS):
                for column, cell in enumerate(row):
                    if type(cell.value) in (int, float):
                        seen[column][cell.number_format] += 1
        finally:
            book.close()
    commonest = {column: formats.most_common(1)[0][0] for column, formats in seen.items()}
    return {column: pattern for column, pattern in commonest.items() if pattern != "General"}


def _formatted(number: Any, pattern: str) -> str:
    """Keeps what a format adds to the meaning: leading zeros, a currency, per cent. Nothing is rounded."""
    pattern = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", pattern.partition(";")[0])
    if "%" in re.sub(r'"[^"]*"|\\.', "", pattern):
        return f"{cell_text(number * 100.0)}%"
    if sign := re.search("[$£€¥₹]", pattern):
        return f"{sign[0]}{cell_text(number)}"
    layout = re.sub(r'["\\]', "", pattern)
    if re.fullmatch(r"\(?0[0# ()-]+", layout) and number >= 0 and number == int(number):
        layout = layout.replace("#", "0")
        digits = str(int(number)).zfill(layout.count("0"))
        if len(digits) == layout.count("0"):
            return layout.replace("0", "{}").format(*digits)
    return cell_text(number)
