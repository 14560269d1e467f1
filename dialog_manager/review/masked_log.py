"""A turn log into which no caller's name or phone number is written."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.logs.turn_log import Turn
from dialog_manager.review.masking import Masking

IDLE_SECONDS = 15 * 60
MOST_HELD = 5000  # calls


@dataclass
class _Call:
    turns: list[Turn] = field(default_factory=list)
    heard_at: float = 0.0


class MaskedLogWriter(LogWriter):
    """A late turn may show that an early one held a name, so a call is kept back until it is over.

    That is when it ends, begins again, has long been silent, or the log is closed.
    """

    def __init__(self, path: Path, masking: Masking) -> None:
        super().__init__(path)
        self._masking = masking
        self._held: dict[str, _Call] = {}

    def write(self, turns: Iterable[Turn]) -> None:
        for turn in turns:
            if turn.turn in (0, 1):
                self._release(turn.session)
            call = self._held[turn.session] = self._held.pop(turn.session, _Call())
            call.turns.append(turn)
            call.heard_at = time.monotonic()
            if turn.ended:
                self._release(turn.session)
        while self._held:
            session, call = next(iter(self._held.items()))
            if len(self._held) <= MOST_HELD and time.monotonic() - call.heard_at < IDLE_SECONDS:
                break
            self._release(session)

    def rate(self, session: str, rating: float) -> None:
        if call := self._held.get(session):
            call.turns[-1] = replace(call.turns[-1], rating=rating)
        else:
            super().rate(self._masking.session(session), rating)

    def is_empty(self) -> bool:
        return not self._held and super().is_empty()

    def _release(self, session: str) -> None:
        if call := self._held.pop(session, None):
            whole = Dialogue(session, tuple(logged_turns(call.turns)), "", records=tuple(call.turns))
            super().write(self._masking(whole).records)

    def __exit__(self, *details: object) -> None:
        try:
            for session in list(self._held):
                self._release(session)
        finally:
            super().__exit__(*details)
