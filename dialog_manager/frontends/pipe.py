"""The turn protocol over a pair of streams, one JSON object a line."""

import logging
import sqlite3
from collections import OrderedDict
from contextlib import closing
from typing import Any, BinaryIO

import orjson

from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.reply import error_reply
from dialog_manager.engine.session import Session
from dialog_manager.errors import DialogManagerError, LogError
from dialog_manager.logs.log_file import numbered_lines
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.logs.protocol import MAX_REQUEST_BYTES, Request, parse_request, session_of
from dialog_manager.logs.turn_log import Turn

LIVE_SESSIONS = 500
# Each reply has its own error. A caller that never reads standard error would stall us by filling it.
COMPLAINTS = 20

_log = logging.getLogger(__name__)


class _TurnFailedError(DialogManagerError):
    code = "internal"


def run_pipe(
    manager: DialogManager,
    requests: BinaryIO,
    replies: BinaryIO,
    log: LogWriter | None = None,
    live_sessions: int = LIVE_SESSIONS,
) -> int:
    """Answer each line until the input ends, and give the number of lines that were refused."""
    refused = 0
    with closing(Sessions(manager, live_sessions)) as sessions:
        for number, _, line in numbered_lines(requests, MAX_REQUEST_BYTES):
            try:
                reply = _answer(sessions, parse_request(line), log)
            except LogError:
                raise  # not the line's fault, and to go on would lose turns
            except Exception as error:  # a plug-in's fault, too, need not end the other dialogues
                refused += 1
                known = error if isinstance(error, DialogManagerError) else _TurnFailedError(repr(error))
                reply = error_reply(session_of(line), known)
                if refused <= COMPLAINTS:
                    _log.error("line %d: %s", number, known, exc_info=known is not error)
            replies.write(orjson.dumps(reply, option=orjson.OPT_APPEND_NEWLINE))
            replies.flush()
    return refused


def _answer(sessions: "Sessions", request: Request, log: LogWriter | None) -> dict[str, Any]:
    session = sessions.get(request.session)
    before = session.last_turn
    reply = session.handle(request)
    if log and request.only_rates:
        log.rate(session.id, request.rating or 0.0)
    elif log and (turn := session.last_turn) and turn is not before:  # a retry is logged once
        log.write([turn])
    return reply.to_dict()


class Sessions:
    """The sessions used last are live. The others wait on disk as their turns, until they come back."""

    def __init__(self, manager: DialogManager, capacity: int) -> None:
        self._manager, self._capacity = manager, capacity
        self._live: OrderedDict[str, Session] = OrderedDict()
        # With no name, SQLite keeps a small cache over a private file that goes when the process does.
        self._disk = sqlite3.connect("", check_same_thread=False)
        self._disk.execute("CREATE TABLE waiting (id BLOB PRIMARY KEY, turns BLOB)")

    def get(self, session_id: str) -> Session:
        if session_id not in self._live:
            try:
                self._live[session_id] = self._manager.session(session_id, self._waiting(session_id))
                if len(self._live) > self._capacity:
                    self._put_away(self._live.popitem(last=False)[1])
            except sqlite3.Error as error:
                raise LogError(f"cannot keep idle dialogues in the temporary folder: {error}") from error
        self._live.move_to_end(session_id)
        return self._live[session_id]

    def _waiting(self, session_id: str) -> list[Turn]:
        row = self._disk.execute("SELECT turns FROM waiting WHERE id = ?", (session_id.encode(),)).fetchone()
        return [Turn.from_json(line) for line in row[0].splitlines()] if row else []

    def _put_away(self, session: Session) -> None:
        turns = b"\n".join(turn.to_json() for turn in session.turns)
        with self._disk:
            self._disk.execute("REPLACE INTO waiting VALUES (?, ?)", (session.id.encode(), turns))

    def close(self) -> None:
        self._disk.close()
