"""A table in a file of its own, which may be edited while it is in use."""

import sqlite3
import time
from collections.abc import Hashable, Sequence
from contextlib import closing
from pathlib import Path

from dialog_manager.domain.cells import Cells, dated
from dialog_manager.domain.tables.database import (
    BATCH,
    Database,
    Status,
    all_columns,
    coded,
    file_status,
    selected_columns,
)
from dialog_manager.domain.tables.layout import Sheet
from dialog_manager.domain.tables.saving import is_open_for_writing, lost_its_end, stops_in_a_row
from dialog_manager.domain.tables.sheets import WORKBOOKS, read_text_sheet, read_workbook
from dialog_manager.domain.tables.table import Table
from dialog_manager.errors import DomainError
from dialog_manager.files import read_text

_CLOCK_TICK = 0.02  # seconds within which two writes may leave a file with one time stamp
_PAUSE = 1.0  # seconds without a write, after which a file that has lost its end is taken to be saved
_MAX_WAIT = 2.0
_LONGEST_SAVE = 60.0


class TableFile(Database):
    """CSV, a workbook or JSON."""

    location: Path

    def __init__(self, path: Path) -> None:
        self.location = path
        self._text = ""  # as it was last read

    def read(self, table: str | None = None, wanted: Sequence[str] | None = None) -> Table:
        if self.location.suffix.lower() in WORKBOOKS:
            return _staged(read_workbook(self.location, table), wanted)
        text = self._whole_text()
        read = _staged(read_text_sheet(self.location, text, table), wanted)
        self._text = text
        return read

    def version(self, table: str | None) -> Hashable:
        return self._when_quiet(_CLOCK_TICK)  # which gives the next write another time stamp

    def _when_quiet(self, seconds: float) -> Status:
        """The file's status once it has not been written to for so long, or after a while in any case."""
        deadline = time.monotonic() + _MAX_WAIT
        while 0 <= (age := _age(status := file_status(self.location))) < seconds:
            if time.monotonic() >= deadline:
                break
            time.sleep(_CLOCK_TICK if age < seconds - _CLOCK_TICK else seconds - age)
        return status

    def _whole_text(self) -> str:
        """The file's text, unless it seems to be half saved."""
        path, before = self.location, self._text
        status, text = file_status(path), read_text(path, DomainError)
        if before and path.suffix.lower() not in (".json", ".geojson") and lost_its_end(before, text):
            status, text = self._when_quiet(_PAUSE), read_text(path, DomainError)
            if stops_in_a_row(before, text):
                raise DomainError(f"{path}: it stops within a row; if it is whole, end it with a line break")
            # A spreadsheet may hold its file open for hours.
            if 0 <= _age(status) < _PAUSE or (_age(status) < _LONGEST_SAVE and is_open_for_writing(path)):
                raise DomainError(f"{path}: it is being saved")
        if file_status(path) != status:
            raise DomainError(f"{path}: it is being saved")
        return text


def _age(status: Status) -> float:
    return time.time() - max(status[2:]) / 1e9


def _staged(sheet: Sheet, wanted: Sequence[str] | None) -> Table:
    """Through a private SQLite database, which lasts for this one reading."""
    lacking = set(wanted or ()).difference(sheet.header)
    header = [
        short if (short := sheet.short_names.get(name, name)) in lacking else name for name in sheet.header
    ]
    columns = {name: f"c{at}" for at, name in enumerate(header)}
    names = selected_columns(header, wanted)
    hidden = frozenset(name for name, own in zip(header, sheet.header) if own in sheet.hidden)
    # With an empty name, SQLite keeps a small database in memory and a large one in a temporary file.
    try:
        with closing(sqlite3.connect("")) as connection:
            connection.execute("PRAGMA page_size = 65536")  # fewer writes
            connection.execute(
                f"CREATE TABLE venues ({', '.join(f'{each} TEXT' for each in columns.values())})"
            )
            connection.executemany(f"INSERT INTO venues VALUES ({', '.join('?' * len(columns))})", sheet.rows)
            rows = connection.execute(f"SELECT {', '.join(columns[name] for name in names)} FROM venues")
            cells = coded((zip(*batch) for batch in iter(lambda: rows.fetchmany(BATCH), [])), len(names))
    except sqlite3.Error as error:
        raise DomainError(f"the table cannot be put into SQLite: {error}") from error
    read = all_columns(header, dict(zip(names, map(dated, names, cells))))
    read |= dict.fromkeys(hidden, Cells.blank(len(cells[0].codes)))
    return Table(read, sheet.name, sheet.title, sheet.semicolons, hidden, sheet.hidden_rows)
