"""Dialogues kept as turn logs in SQL, so that they outlive a process and can be shared between several."""

import hashlib
import os
import re
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import orjson
import platformdirs
import sqlalchemy as sql
from sqlalchemy.exc import IntegrityError, SQLAlchemyError

from dialog_manager.domain.sources import open_database, without_password
from dialog_manager.errors import DialogManagerError
from dialog_manager.logs.turn_log import Turn

FORMAT = 1
_BATCH = 200
_PATIENCE = 5  # seconds to wait for a connection or a lock


class StoreError(DialogManagerError):
    """The store cannot be reached or used."""

    code = "store_unavailable"


class OvertakenError(Exception):
    """Another writer changed the dialogue after its head was read. Nothing was written."""


@dataclass(frozen=True, slots=True)
class Scope:
    """Whose dialogues are meant. One session id in two scopes names two dialogues."""

    domain: str
    account: str
    """What the limit on open dialogues is counted over, such as a token with all its browsers."""
    owner: str

    def seat(self, session: str) -> str:
        """The key of a session's current dialogue."""
        return hashlib.sha256(orjson.dumps([self.domain, self.account, self.owner, session])).hexdigest()


class Head(NamedTuple):
    """Where a dialogue stands. Its log only grows, so equal heads mean equal logs."""

    id: str
    turns: int
    size: int
    """Bytes of its log."""
    ended: bool


@dataclass(frozen=True, slots=True)
class Selection:
    """The dialogues that meet every condition given."""

    domain: str | None = None
    account: str | None = None
    owner: str | None = None
    session: str | None = None

    @classmethod
    def of(cls, scope: Scope, session: str | None = None) -> "Selection":
        return cls(scope.domain, scope.account, scope.owner, session)


@dataclass(frozen=True, slots=True)
class Entry:
    """A stored dialogue. Times are seconds since 1970."""

    id: str
    domain: str
    account: str
    owner: str
    session: str
    turns: int
    open: bool
    """Whether the next turn under its session id would continue it."""
    updated: float
    expires: float


_schema = sql.MetaData()
_formats = sql.Table(
    "dialog_manager_format", _schema, sql.Column("format", sql.Integer, primary_key=True, autoincrement=False)
)
_dialogues = sql.Table(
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
_turns = sql.Table(
    "dialog_manager_turns",
    _schema,
    sql.Column("dialogue", sql.ForeignKey(_dialogues.c.id, ondelete="CASCADE"), primary_key=True),
    sql.Column("turn", sql.Integer, primary_key=True),
    sql.Column("record", sql.Text, nullable=False),
)
_D = _dialogues.c
_OPEN = sql.and_(_D.seat.is_not(None), sql.not_(_D.ended))
_UNMOVED = sql.and_(_D.id == sql.bindparam("at"), _D.turns == sql.bindparam("after"), _D.seat.is_not(None))

# The statements of a turn are built once: building one costs more than running it.
_HEAD = sql.select(_D.id, _D.turns, _D.size, _D.ended, _D.expires).where(_D.seat == sql.bindparam("seat"))
_LOG = (
    sql.select(_turns.c.record)
    .where(_turns.c.dialogue == sql.bindparam("at"), _turns.c.turn <= sql.bindparam("last"))
    .order_by(_turns.c.turn)
)
_MOVE, _DROP = _dialogues.update().where(_UNMOVED), _dialogues.delete().where(_UNMOVED)
_ADD_DIALOGUE, _ADD_TURN = _dialogues.insert(), _turns.insert()


def default_path() -> Path:
    return platformdirs.user_data_path("dialog-manager") / "dialogues.sqlite3"


class Store:
    """Safe in threads and between processes. A write that returns outlives the process; see `flush`."""

    def __init__(self, source: str | Path | None = None, *, create: bool = True) -> None:
        """`source` is a SQLite file or a SQLAlchemy URL. Without `create`, the store must be there."""
        self._lock: AbstractContextManager[Any] = nullcontext()
        text = str(source or default_path())
        if re.match(r"[a-z][\w+]+:(?!//)", text):
            raise StoreError(f"{without_password(text)} is not a URL of the form dialect://user@host/name")
        if "://" in text and not text.startswith("sqlite"):
            self.location = str(open_database(text))  # checks the URL and its driver, and hides any password
            self._engine = _server_engine(sql.make_url(text))
        else:
            self.location = _sqlite_file(text, create)
            self._engine = sql.create_engine(
                "sqlite://", creator=lambda: _open_sqlite(self.location), poolclass=sql.StaticPool
            )
            # One connection, taken in turn: SQLite has one writer, and its own way to wait is to sleep.
            self._lock = threading.Lock()
        self._check_format(create)

    @property
    def is_local(self) -> bool:
        """Whether it is SQLite, in this process."""
        return self._engine.dialect.name == "sqlite"

    def close(self) -> None:
        with self._lock:
            self._engine.dispose()

    def flush(self) -> None:
        """Make the writes so far outlive a power cut. PostgreSQL has done so at each commit.

        SQLite could too, but then every turn would wait for the disk alone. It holds no lock on its
        write-ahead log, so opening and closing that file here is safe.
        """
        if self.is_local:
            try:
                with suppress(FileNotFoundError), Path(f"{self.location}-wal").open("r+b", 0) as log:
                    os.fsync(log)
            except OSError as error:
                raise StoreError(f"the store {self.location}: {error.strerror}") from error

    def check(self) -> None:
        """Raises `StoreError` if the store does not answer."""
        with self._transaction() as connection:
            connection.scalar(sql.select(_formats.c.format))

    def head(self, scope: Scope, session: str) -> Head | None:
        """The session's current dialogue, unless it has expired."""
        with self._transaction() as connection:
            row = connection.execute(_HEAD, {"seat": scope.seat(session)}).first()
            if row is not None and row.expires <= (now := time.time()):
                connection.execute(_dialogues.delete().where(_D.id == row.id, _D.expires <= now))
                return None
        return row and Head(*row[:4])

    def log(self, head: Head) -> list[Turn]:
        records = self._records(head.id, head.turns)
        if len(records) != head.turns:
            raise OvertakenError
        return [Turn.from_json(record) for record in records]

    def begin(self, scope: Scope, session: str, last: Head | None, turn: Turn | None, life: float) -> Head:
        """A new dialogue in place of `last`, with its first turn if there is one. It lasts `life` seconds."""
        record = b"" if turn is None else turn.to_json()
        key = f"{time.time_ns():016x}{secrets.token_hex(8)}"
        head = Head(key, int(turn is not None), len(record), turn is not None and turn.ended)
        names = {"domain": scope.domain, "account": scope.account, "owner": scope.owner}
        names |= {"id": key, "seat": scope.seat(session)}
        with self._transaction() as connection:
            if last is not None and last.turns:
                _change(connection, _MOVE, last, seat=None)
            elif last is not None:
                _change(connection, _DROP, last)  # a greeting alone is not worth keeping
            connection.execute(_ADD_DIALOGUE, {**names, "session": session.encode(), **_state(head, life)})
            if record:
                connection.execute(_ADD_TURN, {"dialogue": key, "turn": 1, "record": record.decode()})
        return head

    def append(self, last: Head, turn: Turn, life: float) -> Head:
        record = turn.to_json()
        head = Head(last.id, last.turns + 1, last.size + len(record), turn.ended)
        with self._transaction() as connection:
            _change(connection, _MOVE, last, **_state(head, life))
            connection.execute(
                _ADD_TURN, {"dialogue": head.id, "turn": head.turns, "record": record.decode()}
            )
        return head

    def count_open(self, selection: Selection) -> int:
        query = sql.select(sql.func.count()).where(_OPEN, _D.expires > time.time(), *_conditions(selection))
        with self._transaction() as connection:
            return connection.execute(query).scalar_one()

    def entries(self, selection: Selection) -> Iterator[Entry]:
        """In the order in which they began. Read in batches, so that a slow reader holds up nobody."""
        names = (_D.id, _D.domain, _D.account, _D.owner, _D.session)
        query = sql.select(*names, _D.turns, _OPEN, _D.updated, _D.expires).order_by(_D.id).limit(_BATCH)
        query, after = query.where(_D.expires > time.time(), *_conditions(selection)), ""
        while True:
            with self._transaction() as connection:
                rows = connection.execute(query.where(_D.id > after)).all()
            for after, domain, account, owner, session, turns, is_open, *times in rows:
                yield Entry(after, domain, account, owner, session.decode(), turns, bool(is_open), *times)
            if len(rows) < _BATCH:
                return

    def export(self, selection: Selection) -> Iterator[bytes]:
        """The turn log of each dialogue that went past the greeting."""
        for entry in self.entries(selection):
            if records := self._records(entry.id, entry.turns):
                # The greeting's line keeps dialogues of one session id apart.
                yield Turn(entry.session, 0).to_json() + "\n".join(["", *records, ""]).encode()

    def delete(self, selection: Selection) -> int:
        return self._delete(*_conditions(selection))

    def sweep(self) -> int:
        """Delete the dialogues that have expired. Nothing else shows them meanwhile."""
        return self._delete(_D.expires <= time.time())

    def _delete(self, *conditions: sql.ColumnElement[bool]) -> int:
        some = sql.select(_D.id).where(*conditions).limit(_BATCH)
        total = 0
        while True:
            with self._transaction() as connection:
                count = connection.execute(_dialogues.delete().where(_D.id.in_(some), *conditions)).rowcount
            total += count
            if not count:
                break
            time.sleep(0.001)  # lets a waiting turn take the lock
        if total and self.is_local:
            # The write-ahead log still holds what was deleted. Turns must not wait on its other readers.
            with self._transaction() as connection:
                for pragma in (
                    "busy_timeout = 50",
                    "wal_checkpoint(TRUNCATE)",
                    f"busy_timeout = {_PATIENCE}000",
                ):
                    connection.exec_driver_sql(f"PRAGMA {pragma}")
        return total

    def _records(self, key: str, last: int) -> list[str]:
        with self._transaction() as connection:
            return list(connection.scalars(_LOG, {"at": key, "last": last}))

    @contextmanager
    def _transaction(self) -> Iterator[sql.Connection]:
        try:
            with self._lock, self._engine.begin() as connection:
                yield connection
        except IntegrityError:
            raise OvertakenError from None
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StoreError(f"the store {self.location}: {cause}") from None

    def _check_format(self, create: bool) -> None:
        with self._transaction() as connection:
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
            found = connection.execute(sql.select(sql.func.max(_formats.c.format))).scalar_one()
        if found > FORMAT:
            raise StoreError(f"{self.location}: format {found} is newer than this release reads ({FORMAT})")
        if create and self.is_local:
            # SQLite may refuse this without waiting if another server is starting, which then does it.
            with suppress(StoreError), self._transaction() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")


def _state(head: Head, life: float) -> dict[str, Any]:
    now = time.time()
    return {
        "turns": head.turns,
        "size": head.size,
        "ended": head.ended,
        "updated": now,
        "expires": now + life,
    }


def _change(connection: sql.Connection, statement: sql.Executable, last: Head, **values: Any) -> None:
    if connection.execute(statement, {"at": last.id, "after": last.turns, **values}).rowcount != 1:
        raise OvertakenError


def _conditions(selection: Selection) -> list[sql.ColumnElement[bool]]:
    session = None if selection.session is None else selection.session.encode(errors="replace")
    wanted = zip(
        (_D.domain, _D.account, _D.owner, _D.session),
        (selection.domain, selection.account, selection.owner, session),
    )
    return [column == value for column, value in wanted if value is not None]


def _server_engine(url: sql.URL) -> sql.Engine:
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "postgresql":
        raise StoreError(f"the store must be SQLite or PostgreSQL, not {url.get_backend_name()}")
    if url.get_driver_name() == "psycopg":
        url = url.set(query={"connect_timeout": str(_PATIENCE), **url.query})
    return sql.create_engine(url, pool_pre_ping=True, pool_timeout=_PATIENCE)


def _sqlite_file(source: str, create: bool) -> str:
    try:
        name = (sql.make_url(source).database or ":memory:") if "://" in source else source
    except (SQLAlchemyError, ValueError):
        raise StoreError(f"{source} is not of the form sqlite:///path") from None
    if name == ":memory:":
        return name
    path = Path(name).expanduser().resolve()
    try:
        if not path.exists():
            if not create:
                raise StoreError(f"there is no store at {path}; `serve` makes one")
            # What callers said is private. SQLite gives its side files the mode of this one.
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"cannot make the store {path}: {error.strerror}") from error
    return str(path)


def _open_sqlite(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, _PATIENCE, check_same_thread=False)
    for setting in ("foreign_keys = ON", "synchronous = NORMAL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {setting}")
    return connection
