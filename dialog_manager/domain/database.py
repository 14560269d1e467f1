"""The SQL database that the venues are read from. A user's own is never written to."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from dialog_manager.domain.cells import Cells, cell_text
from dialog_manager.domain.ontology import fold
from dialog_manager.domain.sheets import read_sheet
from dialog_manager.errors import DomainError, import_extra

_BATCH = 2_000
_CLOCK_TICK = 0.02  # seconds within which two writes may leave a file with one time stamp
_MAX_TICKS = 50
_SECRETS = ("pass", "pwd", "secret", "token", "odbc_connect")


@dataclass(frozen=True)
class Table:
    columns: dict[str, Cells]
    name: str | None = None
    """Which table of the database it is, if it has a name."""
    title: str = ""
    semicolons: bool = False

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())).codes) if self.columns else 0


def find_column(wanted: str, columns: Iterable[str]) -> str | None:
    """The column of that name, or else the one that differs only in case, spaces and punctuation."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, fold(name))) or name

    alike = [column for column in columns if letters(column) == letters(wanted)]
    return wanted if wanted in alike else alike[0] if alike else None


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


def open_database(source: str | Path) -> Database:
    """A table file, a SQLite file or a SQLAlchemy URL."""
    if "://" in str(source):
        url = _parse_url(str(source))
        if url.get_backend_name() != "sqlite":
            return Postgres(url) if url.get_backend_name() == "postgresql" else Server(url)
        source = (url.database or "").removeprefix("file:")
    path = Path(source).expanduser().absolute()
    if not path.is_file():
        raise DomainError(f"{source}: {'a table must be a file' if path.exists() else 'no such file'}")
    return SqliteFile(path) if _is_sqlite(path) else TableFile(path)


def _is_sqlite(path: Path) -> bool:
    if path.suffix.lower() in (".db", ".sqlite", ".sqlite3"):
        return True  # not opened: closing a file drops the locks that this process's connections hold on it
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error


def _parse_url(text: str) -> sql.URL:
    # No message repeats the text, which may hold a password.
    try:
        url = sql.make_url(text)
    except (SQLAlchemyError, ValueError):
        raise DomainError("the database URL is not of the form dialect://user:password@host/name") from None
    if "@" in f"{url.host}{url.database}" and url.get_backend_name() != "sqlite":
        raise DomainError("the database URL has a second @; write one inside a password as %40")
    return url.set(drivername="postgresql") if url.drivername == "postgres" else url


def _status(path: Path) -> tuple[int, int, int, int]:
    try:
        status = path.stat()
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _selected(columns: Sequence[str], wanted: Sequence[str] | None) -> list[str]:
    found = set(columns if wanted is None else (find_column(name, columns) for name in wanted))
    return [column for column in columns if column in found] or list(columns[:1])


def _fetch(connection: sql.Connection, query: Any) -> list[Cells]:
    """In batches, so that a text that many rows share is held once."""
    texts: list[dict[str, int]] = [defaultdict(count().__next__) for _ in query.selected_columns]
    codes = [[np.empty(0, np.int32)] for _ in texts]
    for batch in connection.execution_options(stream_results=True).execute(query).partitions(_BATCH):
        for known, parts, cells in zip(texts, codes, zip(*batch)):
            as_text = cells if set(map(type, cells)) == {str} else map(cell_text, cells)
            parts.append(np.fromiter(map(known.__getitem__, as_text), np.int32, len(cells)))
    return [Cells(list(known), np.concatenate(parts)) for known, parts in zip(texts, codes)]


def _all_columns(names: Sequence[str], read: dict[str, Cells]) -> dict[str, Cells]:
    rows = len(next(iter(read.values())).codes)
    blank = Cells([""], np.zeros(rows, np.int32))
    return {name: read.get(name, blank) for name in names}


class TableFile(Database):
    """CSV, a workbook or JSON, served from a private SQLite database that lasts for one reading."""

    location: Path

    def __init__(self, path: Path) -> None:
        self.location = path

    def read(self, table: str | None = None, wanted: Sequence[str] | None = None) -> Table:
        sheet = read_sheet(self.location, table)
        columns = {name: sql.Column(f"c{at}", sql.Text) for at, name in enumerate(sheet.header)}
        venues = sql.Table("venues", sql.MetaData(), *columns.values())
        names = _selected(sheet.header, wanted)
        # With an empty name, SQLite keeps a small database in memory and a large one in a temporary file.
        engine = sql.create_engine("sqlite://", creator=lambda: sqlite3.connect(""), poolclass=sql.NullPool)
        try:
            with engine.begin() as connection:
                venues.create(connection)
                insert, rows = str(venues.insert().compile(connection)), map(tuple, sheet.rows)
                while batch := list(islice(rows, _BATCH)):
                    connection.exec_driver_sql(insert, batch)
                cells = _fetch(connection, sql.select(*(columns[name] for name in names)))
        except sql.exc.DBAPIError as error:
            raise DomainError(f"{self}: {error.orig}") from error
        return Table(
            _all_columns(sheet.header, dict(zip(names, cells))), sheet.name, sheet.title, sheet.semicolons
        )

    def version(self, table: str | None) -> Hashable:
        # Waiting for quiet keeps a half-written file out, and gives the next write another time stamp.
        for _ in range(_MAX_TICKS):
            status = _status(self.location)
            if not 0 <= (age := time.time() - max(status[2:]) / 1e9) < _CLOCK_TICK:
                break
            time.sleep(_CLOCK_TICK - age)
        return status


class _SqlDatabase(Database):
    _engine: sql.Engine

    @contextmanager
    def _connect(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise DomainError(f"{self}: {cause}") from None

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


class SqliteFile(_SqlDatabase):
    location: Path

    def __init__(self, path: Path) -> None:
        self.location = path
        self._engine = sql.create_engine(
            "sqlite://", creator=lambda: self._open(5), poolclass=sql.NullPool, paramstyle="named"
        )
        self._watcher: sqlite3.Connection | None = None

    def __del__(self) -> None:
        self._stop_watching()

    def _open(self, patience: float) -> sqlite3.Connection:
        uri = f"{self.location.as_uri()}?mode=ro"
        return sqlite3.connect(uri, patience, uri=True, check_same_thread=False)

    def _stop_watching(self) -> None:
        if self._watcher is not None:
            self._watcher.close()
            self._watcher = None

    def version(self, table: str | None) -> Hashable:
        file = _status(self.location)
        if self._watcher is not None and file != self._watched:
            self._stop_watching()  # it may be another file by now
        self._watched: Hashable = file
        # A commit to a write-ahead log leaves the file as it was, and only an open connection sees it.
        try:
            self._watcher = self._watcher or self._open(0.05)
            return file, self._watcher.execute("PRAGMA data_version").fetchone()
        except sqlite3.Error as error:
            raise DomainError(f"{self}: {error}") from error


class Server(_SqlDatabase):
    def __init__(self, url: sql.URL, **options: Any) -> None:
        secrets = [key for key in url.query if any(word in key.lower() for word in _SECRETS)]
        public = url.difference_update_query(secrets)._replace(password=None)
        self.location = public.render_as_string()
        self.has_password = bool(secrets or url.password)
        if url.drivername == "postgresql":
            url = url.set(drivername="postgresql+psycopg")
        try:
            self._engine = sql.create_engine(url, pool_pre_ping=True, **options)
        except (SQLAlchemyError, ImportError, ValueError) as error:
            raise DomainError(f"{self}: no driver for it is installed ({error})") from None

    def __del__(self) -> None:
        if hasattr(self, "_engine"):
            self._engine.dispose()

    def version(self, table: str | None) -> Hashable:
        """SQL has no general way to ask what changed, so the table is read again, once a second at most."""
        return int(time.monotonic())


class Postgres(Server):
    def __init__(self, url: sql.URL) -> None:
        psycopg = url.drivername in ("postgresql", "postgresql+psycopg")
        if psycopg:
            import_extra("psycopg", "postgres")
        patience = {"connect_timeout": 5} if psycopg and "connect_timeout" not in url.query else {}
        super().__init__(url, connect_args=patience, execution_options={"postgresql_readonly": True})
        self._transactions: str | None = None
        self._digest: Hashable = None

    def version(self, table: str | None) -> Hashable:
        assert table is not None, "the first reading names the table"
        with self._connect() as connection:
            source = self._source(sql.inspect(connection), table)
            name = ".".join(
                '"' + part.replace('"', '""') + '"' for part in (source.schema, source.name) if part
            )
            query = sql.text(
                "SELECT pg_current_snapshot()::text, relkind IN ('r', 'p', 'm'),"
                " set_config('lock_timeout', '2s', true) FROM pg_class WHERE oid = CAST(:name AS regclass)"
            )
            transactions, stored, _ = connection.execute(query, {"name": name}).one()
            # While no transaction has ended on the server, no stored row has changed. Otherwise every
            # version of a row has its own writer and place. A view has neither, so its text is hashed.
            if not stored or transactions != self._transactions:
                row = "venue.xmin::text || venue.ctid::text" if stored else "ROW(venue.*)::text"
                digest: Any = sql.literal_column(f"sum(hashtextextended({row}, 0))")
                self._digest = connection.scalar(sql.select(digest).select_from(source.alias("venue")))
                self._transactions = transactions
        return self._digest
