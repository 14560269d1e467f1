"""The sessions that a service keeps in memory, so that their next turn need not resume them."""

import threading
import time
from collections import OrderedDict
from typing import NamedTuple

from dialog_manager.engine.session import Session
from dialog_manager.store.dialogues import Head

CACHE_BYTES = 64_000_000
_LOG_GROWTH = 5  # a log as objects, against its JSON


class Live(NamedTuple):
    head: Head
    policy: str
    session: Session


class SessionCache:
    """Each session is out of the cache during a turn, so a failed turn leaves no trace."""

    def __init__(self, session_bytes: int) -> None:
        self._live: OrderedDict[str, tuple[Live, float]] = OrderedDict()
        """With the time of its last turn, the oldest first."""
        self._session_bytes, self._bytes = session_bytes, 0
        self._lock = threading.Lock()

    def take(self, seat: str) -> Live | None:
        with self._lock:
            return self._remove(seat) if seat in self._live else None

    def put(self, seat: str, live: Live, silent_since: float | None = None) -> None:
        """`silent_since` is the time of the turn before, for a session that had to be resumed.

        It displaces none that has spoken since. Otherwise, with more callers than there is room for,
        each would push out the very one whose turn comes next, and all would have to be resumed.
        """
        with self._lock:
            while self._live and self._bytes + self._weight(live) > CACHE_BYTES:
                oldest, (_, spoke) = next(iter(self._live.items()))
                if silent_since is not None and spoke > silent_since:
                    return
                self._remove(oldest)
            if seat not in self._live and self._weight(live) <= CACHE_BYTES:
                self._live[seat] = live, time.time()
                self._bytes += self._weight(live)

    def _remove(self, seat: str) -> Live:
        live, _ = self._live.pop(seat)
        self._bytes -= self._weight(live)
        return live

    def _weight(self, live: Live) -> int:
        return self._session_bytes + _LOG_GROWTH * live.head.size
