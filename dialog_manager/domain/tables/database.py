"""What every database that holds a table provides. A user's own is never written to."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from pathlib import Path

import numpy as np

from dialog_manager.domain.cells import Cells
from dialog_manager.domain.tables.table import Table, find_column
from dialog_manager.errors import DomainError

BATCH = 250  # rows. So few are freed before Python's collector of garbage would set out to look at them.

Status = tuple[int, int, int, int]


class Database:
    """Where a table is kept. `str()` of it is fit to show: it holds no password."""

    location: str | Path
    has_password = False

    def __str__(self) -> str:
        return str(self.location)

    def tables(self) -> list[str]:
        """The names of its SQL tables and views."""
        return []

    def choose(self, table: str | None, wanted: Sequence[str]) -> str | None:
        """The table that is meant: the one named, or else the one with most of the `wanted` columns."""
        return table

    def read(self, table: str | None = None, wanted: Sequence[str] | None = None) -> Table:
        """One consistent reading. Columns that are not `wanted` are named, but have no cells."""
        raise NotImplementedError

    def version(self, table: str | None) -> Hashable:
        """Cheap to get, and different after every edit to the table."""
        raise NotImplementedError


def selected_columns(columns: Sequence[str], wanted: Sequence[str] | None) -> list[str]:
    found = set(columns if wanted is None else (find_column(name, columns) for name in wanted))
    return [column for column in columns if column in found] or list(columns[:1])


def coded(batches: Iterable[Iterable[Sequence[str]]], width: int) -> list[Cells]:
    """From batches of rows, each given by column, so that a text that many rows share is held once."""
    texts: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(width)]
    codes = [[np.empty(0, np.int32)] for _ in texts]
    for batch in batches:
        for known, parts, cells in zip(texts, codes, batch):
            parts.append(np.fromiter(map(known.__getitem__, cells), np.int32, len(cells)))
    return [Cells(list(known), np.concatenate(parts)) for known, parts in zip(texts, codes)]


def all_columns(names: Sequence[str], read: dict[str, Cells]) -> dict[str, Cells]:
    rows = len(next(iter(read.values())).codes)
    blank = Cells.blank(rows)
    return {name: read.get(name, blank) for name in names}


def file_status(path: Path) -> Status:
    try:
        status = path.stat()
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
