"""SQLite files and database servers, and how each shows that it has been edited."""

import sqlite3
import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from dialog_manager.domain.cells import Cells, cell_text
from dialog_manager.domain.tables.database import (
    BATCH,
    Database,
    all_columns,
    coded,
    file_status,
    selected_columns,
)
from dialog_manager.domain.tables.table import Table, find_column
from dialog_manager.errors import DomainError, import_extra

_SERVER_BATCH = 2_000  # each costs a round trip
# SQLite's message about a damaged schema quotes its bytes, which Python may then fail to decode.
SQL_FAULTS = (SQLAlchemyError, UnicodeDecodeError)
_SECRETS = ("pass", "pwd", "secret", "token", "odbc_connect")


def cause_of(error: Exception) -> str:
    """In one line, without the statement or its parameters."""
    if isinstance(error, UnicodeDecodeError):
        return "it is damaged, or holds text that is not UTF-8"
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


def parse_url(text: str) -> sql.URL:
    # No message repeats the text, which may hold a password.
    try:
        url = sql.make_url(text)
    except (SQLAlchemyError, ValueError):
        raise DomainError("the database URL is not of the form dialect://user:password@host/name") from None
    if "@" in f"{url.host}{url.database}" and url.get_backend_name() != "sqlite":
        raise DomainError("the database URL has a second @; write one inside a password as %40")
    return url.set(drivername="postgresql") if url.drivername == "postgres" else url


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
            names = selected_columns(columns, wanted)
            # Untyped columns: SQLite lets a cell disagree with its column's type.
            query = sql.select(*map(_column, names)).select_from(source)
            if connection.dialect.name != "sqlite":  # a server may move a row when it is edited
                key = inspector.get_pk_constraint(source.name, source.schema)["constrained_columns"]
                query = query.order_by(*map(_column, key))
            return Table(all_columns(columns, dict(zip(names, _fetch(connection, query)))), name)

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


def _fetch(connection: sql.Connection, query: Any) -> list[Cells]:
    def as_text(cells: Sequence[Any]) -> Sequence[str]:
        return cells if set(map(type, cells)) == {str} else list(map(cell_text, cells))

    size = BATCH if connection.dialect.name == "sqlite" else _SERVER_BATCH
    batches = connection.execution_options(stream_results=True).execute(query).partitions(size)
    return coded((map(as_text, zip(*batch)) for batch in batches), len(query.selected_columns))


class SqliteFile(SqlDatabase):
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
        file = file_status(self.location)
        if self._watcher is not None and file != self._watched:
            self._stop_watching()  # it may be another file by now
        self._watched: Hashable = file
        # A commit to a write-ahead log leaves the file as it was, and only an open connection sees it.
        try:
            self._watcher = self._watcher or self._open(0.05)
            return file, self._watcher.execute("PRAGMA data_version").fetchone()
        except sqlite3.Error as error:
            raise DomainError(f"{self}: {error}") from error


class Server(SqlDatabase):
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
