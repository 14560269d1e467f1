"""Dialogues kept as turn logs in SQL, so that they outlive a process and can be shared between several."""

import hashlib
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import orjson
import sqlalchemy as sql

from dialog_manager.errors import LogError
from dialog_manager.logs.turn_log import Turn
from dialog_manager.store.database import (
    DIALOGUES,
    DUPLICATES,
    TURNS,
    Executor,
    OvertakenError,
    StoreDatabase,
    StoreError,
)

_BATCH = 200
_TRIAL_RECORD = " " * 65_536  # longer than nearly any turn's


class Scope(NamedTuple):
    """Whose dialogues are meant. One session id in two scopes names two dialogues."""

    domain: str
    account: str
    """What the limit on open dialogues is counted over, such as a token with all its browsers."""
    owner: str

    def seat(self, session: str) -> str:
        """The key of a session's current dialogue."""
        return _digest(*self, session)


@lru_cache(maxsize=256)  # a turn asks several times
def _digest(*names: str) -> str:
    return hashlib.sha256(orjson.dumps(names)).hexdigest()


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


_D = DIALOGUES.c
_OPEN = sql.and_(_D.seat.is_not(None), sql.not_(_D.ended))
_UNMOVED = sql.and_(
    _D.id == sql.bindparam("at"),
    _D.size == sql.bindparam("after"),  # it grows with each turn, and with each amendment
    _D.expires > sql.bindparam("now"),
    _D.seat.is_not(None),
)

# The statements of a turn are built once: building one costs more than running it.
_HEAD = sql.select(_D.id, _D.turns, _D.size, _D.ended, _D.expires).where(_D.seat == sql.bindparam("seat"))
_LOG = (
    sql.select(TURNS.c.record)
    .where(TURNS.c.dialogue == sql.bindparam("at"), TURNS.c.turn <= sql.bindparam("last"))
    .order_by(TURNS.c.turn)
)
_MOVE, _DROP = DIALOGUES.update().where(_UNMOVED), DIALOGUES.delete().where(_UNMOVED)
_EXPIRE = DIALOGUES.delete().where(_D.id == sql.bindparam("at"), _D.expires <= sql.bindparam("now"))
_ADD_DIALOGUE, _ADD_TURN = DIALOGUES.insert(), TURNS.insert()


class Store(StoreDatabase):
    def head(self, scope: Scope, session: str) -> Head | None:
        """The session's current dialogue, unless it has expired."""
        with self._quick_transaction() as connection:
            if not (rows := connection.execute(_HEAD, {"seat": scope.seat(session)}).fetchall()):
                return None
            key, turns, size, ended, expires = self._checked(rows[0], str, int, int, int, float)
            if expires <= (now := time.time()):
                connection.execute(_EXPIRE, {"at": key, "now": now})
                return None
        return Head(key, turns, size, bool(ended))

    def log(self, head: Head | Entry) -> list[Turn]:
        records = self._records(head.id, head.turns)
        if len(records) != head.turns:
            with self.transaction() as connection:
                if connection.scalar(sql.select(_D.id).where(_D.id == head.id)) is None:
                    raise OvertakenError  # deleted meanwhile
            raise self._damaged(f"dialogue {head.id} has lost turns; start it again")
        try:
            return [Turn.from_json(record) for record in records]
        except LogError as error:
            raise StoreError(f"the store {self.location}, dialogue {head.id}: {error}") from error

    def begin(self, scope: Scope, session: str, last: Head | None, turn: Turn | None, life: float) -> Head:
        """A new dialogue in place of `last`, with its first turn if there is one. It lasts `life` seconds."""
        record = b"" if turn is None else turn.to_json()
        key = f"{time.time_ns():016x}{secrets.token_hex(8)}"
        head = Head(key, int(turn is not None), len(record), turn is not None and turn.ended)
        names = {"domain": scope.domain, "account": scope.account, "owner": scope.owner}
        names |= {"id": key, "seat": scope.seat(session)}
        with self._quick_transaction() as connection:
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
        with self._quick_transaction() as connection:
            _change(connection, _MOVE, last, **_state(head, life))
            row = {"dialogue": head.id, "turn": head.turns, "record": record.decode()}
            try:
                connection.execute(_ADD_TURN, row)
            except DUPLICATES:  # no other writer did that, since the head had not moved
                raise self._damaged(f"dialogue {head.id} has turns past its last; start it again") from None
        return head

    def amend(self, last: Head, turn: Turn) -> Head:
        """Put in place of the last turn its record with the outcome of its action, or with a rating."""
        record = turn.to_json()
        head = last._replace(size=last.size + len(record))  # it grows, so that other servers see a change
        with self.transaction() as connection:
            unmoved = DIALOGUES.update().where(_D.id == last.id, _D.size == last.size).values(size=head.size)
            if connection.execute(unmoved).rowcount != 1:
                raise OvertakenError
            own = TURNS.update().where(TURNS.c.dialogue == last.id, TURNS.c.turn == last.turns)
            connection.execute(own.values(record=record.decode()))
        return head

    def check_writing(self) -> None:
        """Raises `StoreError` if a turn could not be kept. A full or read-only store still answers."""
        self.check()
        head = Head(secrets.token_hex(16), 1, 0, ended=True)
        names = {"id": head.id, "domain": "", "account": "", "owner": "", "session": b""}
        with self.transaction() as connection:
            connection.execute(_ADD_DIALOGUE, names | _state(head, 0))
            connection.execute(_ADD_TURN, {"dialogue": head.id, "turn": 1, "record": _TRIAL_RECORD})
            # A rollback would never reach the disk.
            connection.execute(DIALOGUES.delete().where(_D.id == head.id))

    def count_open(self, selection: Selection) -> int:
        query = sql.select(sql.func.count()).where(_OPEN, _D.expires > time.time(), *_conditions(selection))
        with self.transaction() as connection:
            return connection.execute(query).scalar_one()

    def entries(self, selection: Selection) -> Iterator[Entry]:
        """In the order in which they began. Read in batches, so that a slow reader holds up nobody."""
        names = (_D.id, _D.domain, _D.account, _D.owner, _D.session)
        query = sql.select(*names, _D.turns, _OPEN, _D.updated, _D.expires).order_by(_D.id).limit(_BATCH)
        query, after = query.where(_D.expires > time.time(), *_conditions(selection)), ""
        while True:
            with self.transaction() as connection:
                rows = connection.execute(query.where(_D.id > after)).all()
            for row in rows:
                checked = self._checked(row, str, str, str, str, bytes, int, int, float, float)
                after, domain, account, owner, session, turns, is_open, *times = checked
                name = session.decode(errors="replace")
                yield Entry(after, domain, account, owner, name, turns, bool(is_open), *times)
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
            with self.transaction() as connection:
                count = connection.execute(DIALOGUES.delete().where(_D.id.in_(some), *conditions)).rowcount
            total += count
            if not count:
                break
            time.sleep(0.001)  # lets a waiting turn take the lock
        if total:
            self.wipe_log()
        return total

    def _records(self, key: str, last: int) -> list[str]:
        with self._quick_transaction() as connection:
            records = [row[0] for row in connection.execute(_LOG, {"at": key, "last": last}).fetchall()]
        if not all(isinstance(record, str) for record in records):
            raise self._damaged(f"a turn of dialogue {key} is not text")
        return records

    def _checked(self, row: Sequence[Any], *types: type) -> Sequence[Any]:
        """SQLite lets another program, or a torn page, put anything in any column."""
        if not all(map(isinstance, row, types)):
            raise self._damaged(f"the row of dialogue {row[0]!r:.40} holds a value of the wrong type")
        return row


def _state(head: Head, life: float) -> dict[str, Any]:
    now = time.time()
    return {
        "turns": head.turns,
        "size": head.size,
        "ended": head.ended,
        "updated": now,
        "expires": now + life,
    }


def _change(connection: Executor, statement: sql.Executable, last: Head, **values: Any) -> None:
    values |= {"at": last.id, "after": last.size, "now": time.time()}
    if connection.execute(statement, values).rowcount != 1:
        raise OvertakenError


def _conditions(selection: Selection) -> list[sql.ColumnElement[bool]]:
    session = None if selection.session is None else selection.session.encode(errors="replace")
    wanted = zip(
        (_D.domain, _D.account, _D.owner, _D.session),
        (selection.domain, selection.account, selection.owner, session),
    )
    return [column == value for column, value in wanted if value is not None]
