"""The cells of a workbook as the spreadsheet shows them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from dialog_manager.domain.cells import cell_text
from dialog_manager.domain.tables.layout import FIRST_ROWS, Sheet, find_table, header_row
from dialog_manager.domain.tables.looks import Block, Look, read_look
from dialog_manager.errors import DomainError


def read_worksheets(path: Path, wanted: str | None) -> tuple[dict[str, CalamineSheet], bool]:
    """The one wanted, or else those that are not hidden; and whether the workbook has only one."""
    if path.suffix.lower() == ".xlsb":
        raise DomainError(f"{path}: what an xlsb workbook hides cannot be told; save it as xlsx")
    try:
        with CalamineWorkbook.from_path(path) as book:
            titles = [wanted] if wanted and wanted in book.sheet_names else book.sheet_names
            shown = {each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible}
            titles = [title for title in titles if title in shown or title == wanted] or titles
            if not titles:
                raise DomainError(f"{path}: the workbook has no worksheet")
            sheets = {t: book.get_sheet_by_name(t, load_merged_cells=_tells_merges(path)) for t in titles}
            return sheets, len(book.sheet_names) == 1
    except (CalamineError, OSError) as error:
        raise DomainError(f"{path}: cannot be read as a workbook: {error}") from error


def _tells_merges(path: Path) -> bool:
    return path.suffix.lower() != ".ods"


def shown_table(path: Path, sheet: CalamineSheet) -> Sheet:
    look, left = read_look(path, sheet.name), sheet.start[1] if sheet.start else 0
    blocks = [*look.merged, *(sheet.merged_cell_ranges or () if _tells_merges(path) else ())]
    rows = _merged(_formatted(sheet, look, left), blocks, left, sheet.total_height + 1)
    table = find_table(path, ((at + 1, row) for at, row in enumerate(rows) if at not in look.hidden_rows))
    hidden = {name for at, name in enumerate(table.header[: sheet.width]) if at + left in look.hidden_columns}
    rows_hidden = (
        sum(sheet.start[0] <= at <= sheet.total_height for at in look.hidden_rows) if sheet.start else 0
    )
    return replace(table, hidden=frozenset(hidden), hidden_rows=rows_hidden)


def _formatted(sheet: CalamineSheet, look: Look, left: int) -> Iterator[list[str]]:
    for number, cells in enumerate(sheet.iter_rows() if sheet.start else ()):
        row = [cell if type(cell) is str else cell_text(cell) for cell in cells]
        for column, shown in look.formats.get(number, {}).items():
            if 0 <= (at := column - left) < len(row) and type(cells[at]) in (int, float):
                row[at] = shown(cells[at])
        yield row


def _merged(
    rows: Iterator[list[str]], blocks: Sequence[Block], left: int, height: int
) -> Iterator[list[str]]:
    """A merged block of data belongs to each of its cells. Titles, headings and sections stay narrow."""
    first = list(islice(rows, FIRST_ROWS))
    header = header_row(first)
    used = [at for at, cells in enumerate(zip(*first[header:])) if any(cells)]
    spread: dict[int, list[tuple[int, int, list[int]]]] = defaultdict(list)
    for (top, start), (bottom, end) in blocks:
        start, end = start - left, end - left
        is_data = top > header and start in used[1:]
        columns = (
            [at for at in used if start <= at <= end] if is_data else [start] * (start == end or top > header)
        )
        for number in range(top, min(bottom + 1, height)):
            spread[number].append((top, start, columns))
    corners: dict[tuple[int, int], str] = {}
    for number, row in enumerate(chain(first, rows)):
        for top, start, columns in spread.get(number, ()):
            for at in columns if 0 <= start < len(row) else ():
                row[at] = corners.setdefault((top, start), row[start])
        yield row
