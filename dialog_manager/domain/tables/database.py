"""The SQL database that the venues are read from. A user's own is never written to."""

import sqlite3
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from dialog_manager.domain.cells import Cells, cell_text, dated
from dialog_manager.domain.tables.layout import Sheet
from dialog_manager.domain.tables.table import Table, find_column
from dialog_manager.errors import DomainError

_BATCH = 250  # rows. So few are freed before Python's collector of garbage would set out to look at them.
_SERVER_BATCH = 2_000  # each costs a round trip
# SQLite's message about a damaged schema quotes its bytes, which Python may then fail to decode.
SQL_FAULTS = (SQLAlchemyError, UnicodeDecodeError)


def cause_of(error: Exception) -> str:
    """In one line, without the statement or its parameters."""
    if isinstance(error, UnicodeDecodeError):
        return "it is damaged, or holds text that is not UTF-8"
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


class Database:
    """Where a table is kept. `str()` of it is fit to show: it holds no password."""

    location: str | Path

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


def _selected(columns: Sequence[str], wanted: Sequence[str] | None) -> list[str]:
    found = set(columns if wanted is None else (find_column(name, columns) for name in wanted))
    return [column for column in columns if column in found] or list(columns[:1])


def _coded(batches: Iterable[Iterable[Sequence[str]]], width: int) -> list[Cells]:
    """From batches of rows, each given by column, so that a text that many rows share is held once."""
    texts: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(width)]
    codes = [[np.empty(0, np.int32)] for _ in texts]
    for batch in batches:
        for known, parts, cells in zip(texts, codes, batch):
            parts.append(np.fromiter(map(known.__getitem__, cells), np.int32, len(cells)))
    return [Cells(list(known), np.concatenate(parts)) for known, parts in zip(texts, codes)]


def _fetch(connection: sql.Connection, query: Any) -> list[Cells]:
    def as_text(cells: Sequence[Any]) -> Sequence[str]:
        return cells if set(map(type, cells)) == {str} else list(map(cell_text, cells))

    size = _BATCH if connection.dialect.name == "sqlite" else _SERVER_BATCH
    batches = connection.execution_options(stream_results=True).execute(query).partitions(size)
    return _coded((map(as_text, zip(*batch)) for batch in batches), len(query.selected_columns))


def _all_columns(names: Sequence[str], read: dict[str, Cells]) -> dict[str, Cells]:
    rows = len(next(iter(read.values())).codes)
    blank = Cells.blank(rows)
    return {name: read.get(name, blank) for name in names}


def read_staged(sheet: Sheet, wanted: Sequence[str] | None) -> Table:
    """Through a private SQLite database, which lasts for this one reading."""
    lacking = set(wanted or ()).difference(sheet.header)
    header = [
        short if (short := sheet.short_names.get(name, name)) in lacking else name for name in sheet.header
    ]
    columns = {name: f"c{at}" for at, name in enumerate(header)}
    names = _selected(header, wanted)
    hidden = frozenset(name for name, own in zip(header, sheet.header) if own in sheet.hidden)
    # With an empty name, SQLite keeps a small database in memory and a large one in a temporary file.
    try:
        with closing(sqlite3.connect("")) as connection:
            connection.execute(
                f"CREATE TABLE venues ({', '.join(f'{each} TEXT' for each in columns.values())})"
            )
            connection.executemany(f"INSERT INTO venues VALUES ({', '.join('?' * len(columns))})", sheet.rows)
            rows = connection.execute(f"SELECT {', '.join(columns[name] for name in names)} FROM venues")
            cells = _coded((zip(*batch) for batch in iter(lambda: rows.fetchmany(_BATCH), [])), len(names))
    except sqlite3.Error as error:
        raise DomainError(f"the table cannot be put into SQLite: {error}") from error
    read = _all_columns(header, dict(zip(names, map(dated, names, cells))))
    read |= dict.fromkeys(hidden, Cells.blank(len(cells[0].codes)))
    return Table(read, sheet.name, sheet.title, sheet.semicolons, hidden, sheet.hidden_rows)


class SqlDatabase(Database):
    _engine: sql.Engine

    @contextmanager
    def _connect(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQL_FAULTS as error:
            raise DomainError(f"{self}: {cause_of(error)}") from None

    def tables(self) -> list[str]:
        with self._connect() as connection:
            return _table_names(sql.inspect(connection))

    def choose(self, table: str | None, wanted: Sequence[str]) -> str:
        with self._connect() as connection:
            return self._find_table(sql.inspect(connection), table, wanted)

    def read(self, table: str | None = None, wanted: Sequence[str] | None = None) -> Table:
        with self._connect() as connection:
            inspector = sql.inspect(connection)
            name = self._find_table(inspector, table, wanted or ())
            source = self._source(inspector, name)
            columns = [column["name"] for column in inspector.get_columns(source.name, source.schema)]
            names = _selected(columns, wanted)
            # Untyped columns: SQLite lets a cell disagree with its column's type.
            query = sql.select(*map(_column, names)).select_from(source)
            if connection.dialect.name != "sqlite":  # a server may move a row when it is edited
                key = inspector.get_pk_constraint(source.name, source.schema)["constrained_columns"]
                query = query.order_by(*map(_column, key))
            return Table(_all_columns(columns, dict(zip(names, _fetch(connection, query)))), name)

    def _find_table(self, inspector: sql.Inspector, name: str | None, wanted: Sequence[str]) -> str:
        tables = _table_names(inspector)
        listing = ", ".join(map(repr, tables)) or "none"
        if name is not None:
            source = self._source(inspector, name)
            found = name if inspector.has_table(source.name, source.schema) else find_column(name, tables)
            if found is None:
                raise DomainError(f"{self}: no table {name!r}; it has {listing}")
            return found
        if not tables:
            raise DomainError(f"{self}: the database has no tables")
        fits = {}
        for table in tables:
            columns = [column["name"] for column in inspector.get_columns(table)] if wanted else []
            fits[table] = sum(find_column(column, columns) is not None for column in wanted)
        best = [table for table in tables if fits[table] == max(fits.values())]
        if len(best) > 1:
            raise DomainError(
                f'{self}: choose one of {listing} with --table, or table = "..." in the ontology'
            )
        return best[0]

    @staticmethod
    def _source(inspector: sql.Inspector, name: str) -> sql.TableClause:
        schema, dot, table = name.partition(".")
        if dot and schema in inspector.get_schema_names():
            return sql.table(table, schema=schema)
        return sql.table(name)


def _table_names(inspector: sql.Inspector) -> list[str]:
    return sorted(inspector.get_table_names() + inspector.get_view_names())


def _column(name: str) -> sql.ColumnClause[Any]:
    return sql.column(sql.quoted_name(name, quote=True))
