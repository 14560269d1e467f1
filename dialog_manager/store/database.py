"""The SQL database under the store: its tables, and how it is opened and kept safe."""

import io
import os
import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

import platformdirs
import sqlalchemy as sql
from sqlalchemy.dialects import sqlite
from sqlalchemy.engine.interfaces import DBAPIConnection
from sqlalchemy.exc import IntegrityError, SQLAlchemyError

from dialog_manager.domain.tables.sources import open_database
from dialog_manager.domain.tables.sql_databases import SQL_FAULTS, cause_of
from dialog_manager.errors import DialogManagerError, newer_format
from dialog_manager.files import exists, expanded, without_password

FORMAT = 1
DUPLICATES = (IntegrityError, sqlite3.IntegrityError)
_PATIENCE = 5  # seconds to wait for a connection or a lock
_SILENCE = 30  # seconds after which the other end of a connection is taken to have gone

sync_data = getattr(os, "fdatasync", os.fsync)  # as SQLite does: a file's times need not wait for the disk


class StoreError(DialogManagerError):
    """The store cannot be reached or used."""

    code = "store_unavailable"


class OvertakenError(Exception):
    """Another writer changed the dialogue after its head was read. Nothing was written."""


_schema = sql.MetaData()
_formats = sql.Table(
    "dialog_manager_format", _schema, sql.Column("format", sql.Integer, primary_key=True, autoincrement=False)
)
DIALOGUES = sql.Table(
    "dialog_manager_dialogues",
    _schema,
    sql.Column("id", sql.String(32), primary_key=True),  # sorts by the time of beginning
    sql.Column("seat", sql.String(64), unique=True),  # NULL once a later dialogue has its session id
    sql.Column("domain", sql.Text, nullable=False),
    sql.Column("account", sql.Text, nullable=False),
    sql.Column("owner", sql.Text, nullable=False),
    sql.Column("session", sql.LargeBinary, nullable=False),  # PostgreSQL's text cannot hold every id
    sql.Column("turns", sql.Integer, nullable=False),
    sql.Column("size", sql.Integer, nullable=False),
    sql.Column("ended", sql.Boolean, nullable=False),
    sql.Column("updated", sql.Double, nullable=False),
    sql.Column("expires", sql.Double, nullable=False, index=True),
    sql.Index("ix_dialog_manager_dialogues_owner", "owner", "session"),
)
TURNS = sql.Table(
    "dialog_manager_turns",
    _schema,
    sql.Column("dialogue", sql.ForeignKey(DIALOGUES.c.id, ondelete="CASCADE"), primary_key=True),
    sql.Column("turn", sql.Integer, primary_key=True),
    sql.Column("record", sql.Text, nullable=False),
)
ACTIONS = sql.Table(
    "dialog_manager_actions",
    _schema,
    sql.Column("key", sql.String(32), primary_key=True),
    sql.Column("reference", sql.String(16), nullable=False, unique=True),
    sql.Column("domain", sql.Text, nullable=False),
    sql.Column("session", sql.LargeBinary, nullable=False),
    sql.Column("name", sql.Text, nullable=False),
    sql.Column("inputs", sql.Text, nullable=False),
    sql.Column("made", sql.Double, nullable=False),
)


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...

    def fetchall(self) -> Sequence[Sequence[Any]]: ...


class Executor(Protocol):
    """What a turn needs of a connection."""

    def execute(self, statement: Any, values: dict[str, Any], /) -> Rows: ...


class _Direct(NamedTuple):
    """Hands statements straight to SQLite: SQLAlchemy's way to it costs twice as much as SQLite itself."""

    connection: sqlite3.Connection

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        self.connection.__exit__(*failure)

    def execute(self, statement: sql.ClauseElement, values: dict[str, Any], /) -> Rows:
        return self.connection.execute(_sqlite_text(statement, tuple(values)), values)


@cache
def _sqlite_text(statement: sql.ClauseElement, names: tuple[str, ...]) -> str:
    return str(statement.compile(dialect=sqlite.dialect(paramstyle="named"), column_keys=list(names)))


class StoreDatabase:
    """Safe in threads and between processes. A write that returns outlives the process; see `flush`."""

    def __init__(self, source: str | Path | None = None, *, create: bool = True) -> None:
        """`source` is a SQLite file or a SQLAlchemy URL. Without `create`, the store must be there."""
        self._lock: AbstractContextManager[Any] = nullcontext()
        self._files: dict[str, os.stat_result] = {}
        self._direct: _Direct | None = None
        self._log: io.FileIO | None = None
        text = str(source or platformdirs.user_data_path("dialog-manager") / "dialogues.sqlite3")
        if re.match(r"[a-z][\w+]+:(?!//)", text):
            raise StoreError(f"{without_password(text)} is not a URL of the form dialect://user@host/name")
        if "://" in text and not text.startswith("sqlite"):
            self.location = str(open_database(text))  # checks the URL and its driver, and hides any password
            self._engine = _server_engine(sql.make_url(text))
        else:
            self.location = _sqlite_file(text, create)
            self._engine = sql.create_engine("sqlite://", creator=self._open_sqlite, poolclass=sql.StaticPool)
            # One connection, taken in turn: SQLite has one writer, and its own way to wait is to sleep.
            self._lock = threading.Lock()
        self.is_local = self._engine.dialect.name == "sqlite"
        """Whether it is SQLite, in this process."""
        self._check_format(create)
        if self.is_local and self.location != ":memory:":
            self.check()  # the first read makes the side files
            paths = (self.location + suffix for suffix in ("", "-wal", "-shm"))
            self._files = {path: found for path in paths if (found := _status(path))}

    def close(self) -> None:
        with self._lock:
            self._engine.dispose()
        if self._log:
            self._log.close()
            self._log = None

    def flush(self) -> None:
        """Make the writes so far outlive a power cut. PostgreSQL has done so at each commit.

        SQLite could too, but then every turn would wait for the disk alone. It holds no lock on its
        write-ahead log, so opening and closing that file here is safe.
        """
        if self.is_local:
            try:
                self._log = self._log or io.FileIO(f"{self.location}-wal", "r+")
                sync_data(self._log)
            except FileNotFoundError:
                pass  # in memory, or on a disk that cannot have such a log
            except OSError as error:
                raise StoreError(f"the store {self.location}: {error.strerror}") from error
            self._check_files()

    def check(self) -> None:
        """Raises `StoreError` if the store does not answer."""
        with self.transaction() as connection:
            connection.scalar(sql.select(_formats.c.format))

    def _check_files(self) -> None:
        """SQLite goes on writing to a file that has lost its name, where nobody will find it again.

        Opening the path afresh is no cure: a file put there must not meet the old one's write-ahead log.
        """
        for path, opened in self._files.items():
            if (found := _status(path)) is None or not os.path.samestat(found, opened):
                raise StoreError(f"{path} was deleted, moved or replaced while in use; restart the server")

    def wipe_log(self) -> None:
        """SQLite's write-ahead log still holds what was deleted. Turns must not wait on its other readers."""
        if self.is_local:
            with self.transaction() as connection:
                connection.exec_driver_sql("PRAGMA busy_timeout = 50")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
                connection.exec_driver_sql(f"PRAGMA busy_timeout = {1000 * _PATIENCE}")

    def _damaged(self, what: str) -> StoreError:
        return StoreError(f"the store {self.location} is damaged: {what}")

    def transaction(self) -> AbstractContextManager[sql.Connection]:
        return self._guarded(self._engine.begin())

    def _quick_transaction(self) -> AbstractContextManager[Executor]:
        """For statements that are built once and hold no values of their own."""
        return self._guarded(self._direct or self._engine.begin())

    @contextmanager
    def _guarded(self, transaction: AbstractContextManager[Any]) -> Iterator[Any]:
        self._check_files()
        try:
            with self._lock, transaction as connection:
                yield connection
        except DUPLICATES:
            raise OvertakenError from None
        except (*SQL_FAULTS, sqlite3.Error) as error:
            raise StoreError(f"the store {self.location}: {cause_of(error)}") from None

    def _open_sqlite(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.location, _PATIENCE, check_same_thread=False)
        for setting in ("foreign_keys = ON", "synchronous = NORMAL", "secure_delete = ON"):
            connection.execute(f"PRAGMA {setting}")
        self._direct = _Direct(connection)
        return connection

    def _check_format(self, create: bool) -> None:
        with self.transaction() as connection:
            # Servers that start together must not both make the tables.
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif connection.dialect.name == "postgresql":
                connection.execute(
                    sql.select(sql.func.pg_advisory_xact_lock(sql.func.hashtext(_formats.name)))
                )
            if not sql.inspect(connection).has_table(_formats.name):
                if not create:
                    raise StoreError(f"{self.location} is not a store of dialogues")
                _schema.create_all(connection)
                connection.execute(_formats.insert(), {"format": FORMAT})
            elif create:  # a store from before there were actions
                ACTIONS.create(connection, checkfirst=True)
            found = connection.execute(sql.select(sql.func.max(_formats.c.format))).scalar_one()
        if not isinstance(found, int):
            raise self._damaged("it states no format")
        if fault := newer_format(found, FORMAT):
            raise StoreError(f"{self.location}: {fault}")
        if create and self.is_local:
            # SQLite may refuse this without waiting if another server is starting, which then does it.
            with suppress(StoreError), self.transaction() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _server_engine(url: sql.URL) -> sql.Engine:
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "postgresql":
        raise StoreError(f"the store must be SQLite or PostgreSQL, not {url.get_backend_name()}")
    if url.get_driver_name() == "psycopg":
        waits = {"connect_timeout": str(_PATIENCE), "tcp_user_timeout": str(1000 * _SILENCE)}
        url = url.set(query={**waits, **url.query})
    engine = sql.create_engine(url, pool_pre_ping=True, pool_timeout=_PATIENCE)
    sql.event.listen(engine, "connect", _limit_waits)
    return engine


def _limit_waits(connection: DBAPIConnection, _: object) -> None:
    """We neither wait for a lock without end nor, if this process freezes, hold one.

    These are statements and not options of the connection, which a pooler such as PgBouncer may refuse.
    """
    with closing(connection.cursor()) as cursor:
        cursor.execute(f"SET lock_timeout = '{_PATIENCE}s'")
        cursor.execute(f"SET idle_in_transaction_session_timeout = '{_SILENCE}s'")
    connection.commit()


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116 (each turn comes here, and a Path costs more than the call)
    except OSError:
        return None


def _sqlite_file(source: str, create: bool) -> str:
    try:
        name = (sql.make_url(source).database or ":memory:") if "://" in source else source
    except (SQLAlchemyError, ValueError):
        raise StoreError(f"{source} is not of the form sqlite:///path") from None
    if name == ":memory:":
        return name
    path = Path(os.path.realpath(expanded(name)))
    try:
        if not exists(path):
            if not create:
                raise StoreError(f"there is no store at {path}; `serve` makes one")
            # What callers said is private. SQLite gives its side files the mode of this one.
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"cannot make the store {path}: {error.strerror}") from error
    return str(path)
