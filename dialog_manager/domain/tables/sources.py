"""The kinds of database that hold a table, and how each shows that it has been edited."""

import sqlite3
import time
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import SQLAlchemyError

from dialog_manager.domain.tables.database import Database, SqlDatabase, read_staged
from dialog_manager.domain.tables.saving import is_open_for_writing, lost_its_end, stops_in_a_row
from dialog_manager.domain.tables.sheets import WORKBOOKS, read_text_sheet, read_workbook
from dialog_manager.domain.tables.table import Table
from dialog_manager.errors import DomainError, import_extra
from dialog_manager.files import exists, expanded, is_file, read_text, without_password

_CLOCK_TICK = 0.02  # seconds within which two writes may leave a file with one time stamp
_PAUSE = 1.0  # seconds without a write, after which a file that has lost its end is taken to be saved
_MAX_WAIT = 2.0
_LONGEST_SAVE = 60.0
_SECRETS = ("pass", "pwd", "secret", "token", "odbc_connect")

Status = tuple[int, int, int, int]


def open_database(source: str | Path, folder: Path = Path()) -> Database:
    """A table file, a SQLite file or a SQLAlchemy URL. A relative path starts from `folder`."""
    if "://" in str(source):
        url = _parse_url(str(source))
        if url.get_backend_name() != "sqlite":
            return Postgres(url) if url.get_backend_name() == "postgresql" else Server(url)
        source = (url.database or "").removeprefix("file:")
    path = (folder / expanded(source)).absolute()
    if not is_file(path):
        raise DomainError(
            f"{without_password(source)}: {'a table must be a file' if exists(path) else 'no such file'}"
        )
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


def _status(path: Path) -> Status:
    try:
        status = path.stat()
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _age(status: Status) -> float:
    return time.time() - max(status[2:]) / 1e9


class TableFile(Database):
    """CSV, a workbook or JSON."""

    location: Path

    def __init__(self, path: Path) -> None:
        self.location = path
        self._text = ""  # as it was last read

    def read(self, table: str | None = None, wanted: Sequence[str] | None = None) -> Table:
        if self.location.suffix.lower() in WORKBOOKS:
            return read_staged(read_workbook(self.location, table), wanted)
        text = self._whole_text()
        read = read_staged(read_text_sheet(self.location, text, table), wanted)
        self._text = text
        return read

    def version(self, table: str | None) -> Hashable:
        return self._when_quiet(_CLOCK_TICK)  # which gives the next write another time stamp

    def _when_quiet(self, seconds: float) -> Status:
        """The file's status once it has not been written to for so long, or after a while in any case."""
        deadline = time.monotonic() + _MAX_WAIT
        while 0 <= (age := _age(status := _status(self.location))) < seconds and time.monotonic() < deadline:
            time.sleep(_CLOCK_TICK if age < seconds - _CLOCK_TICK else seconds - age)
        return status

    def _whole_text(self) -> str:
        """The file's text, unless it seems to be half saved."""
        path, before = self.location, self._text
        status, text = _status(path), read_text(path, DomainError)
        if before and path.suffix.lower() not in (".json", ".geojson") and lost_its_end(before, text):
            status, text = self._when_quiet(_PAUSE), read_text(path, DomainError)
            if stops_in_a_row(before, text):
                raise DomainError(f"{path}: it stops within a row; if it is whole, end it with a line break")
            # A spreadsheet may hold its file open for hours.
            if 0 <= _age(status) < _PAUSE or (_age(status) < _LONGEST_SAVE and is_open_for_writing(path)):
                raise DomainError(f"{path}: it is being saved")
        if _status(path) != status:
            raise DomainError(f"{path}: it is being saved")
        return text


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
