"""What a worksheet shows besides its values: formats, merged blocks, and what is hidden.

Calamine reads none of this but some merges, and openpyxl is several times slower than the values themselves.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, reduce
from io import StringIO
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import BadZipFile, ZipFile

from dialog_manager.domain.amounts import is_measure
from dialog_manager.domain.cells import cell_text
from dialog_manager.domain.currencies import SYMBOLS, currency, sign_of
from dialog_manager.errors import DomainError

Formatter = Callable[[Any], str]
Block = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of its first cell and of its last."""

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"} | dict.fromkeys("5678", "$0")
_TRUE = ("1", "true")
_MAX_REPEATS = 100_000  # a sheet may end in one hidden row that stands for a million


@dataclass
class Look:
    """Rows and columns count from 0."""

    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    formats: dict[int, dict[int, Formatter]] = field(default_factory=lambda: defaultdict(dict))
    """By row and column, where the format adds to the meaning."""
    merged: list[Block] = field(default_factory=list)


def read_look(path: Path, title: str) -> Look:
    try:
        return {".ods": _ods, ".xls": _xls}.get(path.suffix.lower(), _xlsx)(path, title)
    except (BadZipFile, LookupError, ValueError, OSError, ElementTree.ParseError, expat.ExpatError) as error:
        raise DomainError(f"{path}: cannot be read as a workbook: {error}") from error


def _scan(part: IO[bytes], start: Callable[[str, Mapping[str, str]], None]) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.ParseFile(part)


def _xlsx(path: Path, title: str) -> Look:
    look, row, column = Look(), -1, -1

    def start(tag: str, given: Mapping[str, str]) -> None:
        nonlocal row, column
        tag = tag.rpartition(":")[2]
        if tag == "c":  # a cell without a reference is where it stands
            column = _column_number(given["r"].rstrip("0123456789")) if "r" in given else column + 1
            if shown := styles.get(given.get("s", "0")):
                look.formats[row][column] = shown
        elif tag == "row":
            row, column = int(given.get("r", row + 2)) - 1, -1
            if given.get("hidden") in _TRUE or float(given.get("ht", 1)) == 0:
                look.hidden_rows.add(row)
        elif tag == "col" and (given.get("hidden") in _TRUE or float(given.get("width", 1)) == 0):
            look.hidden_columns.update(range(int(given["min"]) - 1, min(int(given["max"]), _MAX_REPEATS)))

    with ZipFile(path) as book, book.open(_sheet_part(book, title)) as part:
        styles = _styles(book) if "xl/styles.xml" in book.namelist() else {}
        if styles or _may_hide(part):
            part.seek(0)
            _scan(part, start)
    return look


def _may_hide(part: IO[bytes]) -> bool:
    """A glance that spares most sheets a second parsing."""
    text = b""
    while chunk := part.read(1 << 20):
        text = text[-20:] + chunk
        if any(re.search(pattern, text) for pattern in (rb"hidden=.[1t]", rb" ht=.0", rb" width=.0")):
            return True
    return False


def _styles(book: ZipFile) -> dict[str, Formatter]:
    root = ElementTree.fromstring(book.read("xl/styles.xml"))
    own = {node.get("numFmtId", ""): node.get("formatCode", "") for node in root.iterfind("{*}numFmts/*")}
    formats = _BUILT_IN_FORMATS | own
    patterns = (formats.get(style.get("numFmtId", ""), "") for style in root.iterfind("{*}cellXfs/*"))
    return {str(number): shown for number, pattern in enumerate(patterns) if (shown := _formatter(pattern))}


def _sheet_part(book: ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    links = {s.get("name"): link for s in sheets for key, link in s.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = {relation.get("Id"): relation.get("Target", "") for relation in relations}[links[title]]
    return target[1:] if target.startswith("/") else f"xl/{target}"


@cache
def _column_number(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - 64, letters, 0) - 1


def _ods(path: Path, title: str) -> Look:
    look, inside = Look(), False
    rows = columns = cells = range(0)

    def following(last: range, repeats: str) -> range:
        return range(last.stop, last.stop + min(int(repeats), _MAX_REPEATS))

    def start(tag: str, given: Mapping[str, str]) -> None:
        nonlocal inside, rows, columns, cells
        hidden = given.get("table:visibility", "visible") != "visible"
        across = given.get("table:number-columns-repeated", "1")
        if tag == "table:table":
            inside = given.get("table:name") == title
        elif inside and tag == "table:table-column":
            columns = following(columns, across)
            look.hidden_columns.update(columns if hidden else ())
        elif inside and tag == "table:table-row":
            rows, cells = following(rows, given.get("table:number-rows-repeated", "1")), range(0)
            look.hidden_rows.update(rows if hidden else ())
        elif inside and tag in ("table:table-cell", "table:covered-table-cell"):
            cells = following(cells, across)
            down, right = (
                int(given.get(f"table:number-{way}-spanned", 1)) - 1 for way in ("rows", "columns")
            )
            if down or right:
                look.merged.append(((rows.start, cells.start), (rows.start + down, cells.start + right)))
            code, kind = given.get("office:currency"), given.get("office:value-type")
            if shown := _formatter("0%" if kind == "percentage" else f"[${code}]0" if code else ""):
                for row in rows:
                    look.formats[row].update(dict.fromkeys(cells, shown))

    with ZipFile(path) as book, book.open("content.xml") as part:
        _scan(part, start)
    return look


def _xls(path: Path, title: str) -> Look:
    import xlrd

    try:
        book = xlrd.open_workbook(path, StringIO(), formatting_info=True)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from error
    sheet, look = book.sheet_by_name(title), Look()
    look.hidden_rows.update(row for row, info in sheet.rowinfo_map.items() if info.hidden)
    look.hidden_columns.update(column for column, info in sheet.colinfo_map.items() if info.hidden)
    for row in range(sheet.nrows):
        for column, cell in enumerate(sheet.row(row)):
            if shown := _formatter(book.format_map[book.xf_list[cell.xf_index].format_key].format_str or ""):
                look.formats[row][column] = shown
    return look


@cache
def _formatter(pattern: str) -> Formatter | None:
    """What a format adds to the meaning: leading zeros, a currency or unit, per cent. It rounds nothing."""
    if pattern == ";;;":
        return lambda number: ""
    pattern = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", pattern.partition(";")[0])
    if "%" in re.sub(r'"[^"]*"|\\.', "", pattern):
        return lambda number: f"{cell_text(number * 100.0)}%"
    words = " ".join(re.sub(r'General|[#0?,.()\\"+-]', "", pattern).split())
    sign = re.search(rf"[A-Z]{{0,2}}[{SYMBOLS}]", words)
    unit = currency(words) or (sign[0] if sign else words if words == "kr" or is_measure(words) else "")
    if unit and re.search("[#0]|General", pattern):
        shown = f"{sign_of(unit)}{{}}" if sign_of(unit)[-1] in SYMBOLS else f"{{}} {unit}"
        return lambda number: shown.format(cell_text(number))
    layout = re.sub(r'["\\]', "", pattern).replace("#", "0") if pattern.strip('"\\(').startswith("0") else ""

    def padded(number: Any) -> str:
        digits = cell_text(number).zfill(layout.count("0"))
        fits = digits.isdecimal() and len(digits) == layout.count("0")
        return layout.replace("0", "{}").format(*digits) if fits else cell_text(number)

    return padded if re.fullmatch(r"[0 ()-]{2,}", layout) else None
