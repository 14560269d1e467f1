"""The cells of a workbook as the spreadsheet shows them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from dialog_manager.domain.cells import cell_text
from dialog_manager.errors import DomainError

_FORMAT_ROWS = 200
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}  # the others that a file need not spell out add no meaning


def read_worksheets(path: Path, wanted: str | None) -> tuple[dict[str, CalamineSheet], bool]:
    """The one wanted, or else those that are not hidden; and whether the workbook has only one."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = [wanted] if wanted and wanted in book.sheet_names else book.sheet_names
            shown = {each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible}
            titles = [title for title in titles if title in shown or wanted] or titles
            if not titles:
                raise DomainError(f"{path}: the workbook has no worksheet")
            sheets = {t: book.get_sheet_by_name(t, load_merged_cells=_tells_merges(path)) for t in titles}
            return sheets, len(book.sheet_names) == 1
    except (CalamineError, OSError) as error:
        raise DomainError(f"{path}: cannot be read as a workbook: {error}") from error


def _tells_merges(path: Path) -> bool:
    return path.suffix.lower() != ".ods"


def shown_rows(path: Path, sheet: CalamineSheet) -> Iterator[list[str]]:
    if sheet.start is None:
        return
    left = sheet.start[1]
    formats = _number_formats(path, sheet.name) if path.suffix.lower() in (".xlsx", ".xlsm") else {}
    formatters = {column - left: _formatter(pattern) for column, pattern in formats.items()}
    # A cell merged downwards belongs to each of its rows.
    merged = defaultdict(list)
    ranges = sheet.merged_cell_ranges if _tells_merges(path) else None
    for (top, column), (bottom, right) in ranges or ():
        for number in (
            range(top + 1, min(bottom, sheet.start[0] + sheet.height) + 1) if column == right else ()
        ):
            merged[number].append(column - left)
    above: list[str] = []
    for number, cells in enumerate(sheet.iter_rows()):
        row = [cell if type(cell) is str else cell_text(cell) for cell in cells]
        for at, formatter in formatters.items():
            if 0 <= at < len(row) and type(cells[at]) in (int, float):
                row[at] = formatter(cells[at])
        for at in merged.get(number, ()):
            if 0 <= at < len(above):
                row[at] = above[at]
        yield (above := row)


def _number_formats(path: Path, title: str) -> dict[int, str]:
    """Each column's commonest format in the first rows.

    Calamine reads no formats, and openpyxl parses every string of the workbook before it gives one.
    """
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    try:
        with ZipFile(path) as book:
            if "xl/styles.xml" not in book.namelist():
                return {}
            styles = _styles(book)
            with book.open(_sheet_part(book, title)) as part:
                rows = (node for _, node in ElementTree.iterparse(part) if node.tag.endswith("}row"))
                for row in islice(rows, _FORMAT_ROWS):
                    for at, cell in enumerate(row):
                        if cell.get("t", "n") == "n" and len(cell):
                            seen[_column_number(cell.get("r"), at)][styles.get(cell.get("s", "0"), "")] += 1
    except (BadZipFile, KeyError, ElementTree.ParseError) as error:
        raise DomainError(f"{path}: cannot be read as a workbook: {error}") from error
    return {column: pattern for column, formats in seen.items() if (pattern := formats.most_common(1)[0][0])}


def _styles(book: ZipFile) -> dict[str, str]:
    """The number format of each cell style."""
    root = ElementTree.fromstring(book.read("xl/styles.xml"))
    own = {node.get("numFmtId", ""): node.get("formatCode", "") for node in root.iterfind("{*}numFmts/*")}
    formats = _BUILT_IN_FORMATS | own
    styles = enumerate(root.iterfind("{*}cellXfs/*"))
    return {str(number): formats.get(style.get("numFmtId", ""), "") for number, style in styles}


def _sheet_part(book: ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    links = {s.get("name"): link for s in sheets for key, link in s.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = {relation.get("Id"): relation.get("Target", "") for relation in relations}[links[title]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column_number(reference: str | None, place: int) -> int:
    """`C7` is in column 2. A cell without a reference is where it stands."""
    if reference is None:
        return place
    return (
        reduce(lambda number, letter: 26 * number + ord(letter) - 64, reference.rstrip("0123456789"), 0) - 1
    )


def _formatter(pattern: str) -> Callable[[Any], str]:
    """Keeps what a format adds to the meaning: leading zeros, a currency, per cent. Nothing is rounded."""
    pattern = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", pattern.partition(";")[0])
    if "%" in re.sub(r'"[^"]*"|\\.', "", pattern):
        return lambda number: f"{cell_text(number * 100.0)}%"
    if sign := re.search("[$£€¥₹]", pattern):
        return lambda number: f"{sign[0]}{cell_text(number)}"
    layout = re.sub(r'["\\]', "", pattern).replace("#", "0") if pattern.strip('"\\(').startswith("0") else ""

    def padded(number: Any) -> str:
        digits = cell_text(number).zfill(layout.count("0"))
        fits = digits.isdecimal() and len(digits) == layout.count("0")
        return layout.replace("0", "{}").format(*digits) if fits else cell_text(number)

    return padded if re.fullmatch(r"[0 ()-]{2,}", layout) else cell_text
