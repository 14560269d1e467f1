"""One person's dialogues, one after another, whatever they are typed on or shown on."""

from collections.abc import Sequence
from pathlib import Path

from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.reply import Reply
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.logs.protocol import Request
from dialog_manager.logs.turn_log import Turn

Turns = tuple[Turn, ...]


class Chat:
    def __init__(self, manager: DialogManager, log: LogWriter | None = None) -> None:
        self.manager = manager
        self.session = manager.session()
        self.replies = [self.session.start()]
        """Those of the current dialogue, from the greeting on."""
        self.earlier: list[list[Reply]] = []
        self.over = False
        self.bars = True
        self._earlier_turns: list[Turns] = []
        self._log = log
        self._written: dict[Path, dict[int, Turns]] = {}

    def take(self, request: Request) -> Reply:
        before, ended = self.session.turns, self.session.ended
        reply = self.session.handle(request)
        if request.start or (ended and self.session.turns[0] is not before[0]):
            if before:
                self._earlier_turns.append(before)
                self.earlier.append(self.replies)
            self.replies = self.replies[:1]
        if reply.turn == len(self.replies):
            self.replies.append(reply)
        return reply

    def undo(self) -> Turn:
        turn = self.session.undo()
        self.replies.pop()
        return turn

    def keep_log(self) -> None:
        if self._log:
            self._write(self._log)

    def save(self, path: Path) -> int:
        """Add to a log what it lacks of this chat, and give the number of turns added."""
        with LogWriter(path) as log:
            return self._write(log)

    def _write(self, log: LogWriter) -> int:
        written = self._written.setdefault(log.path.resolve(), {})
        if log.is_empty():
            written.clear()
        added = 0
        for number, turns in enumerate((*self._earlier_turns, self.session.turns)):
            if new := _unwritten(turns, written.get(number, ())):
                log.write(new)
                written[number] = turns
                added += len(new)
        return added


def _unwritten(turns: Turns, written: Turns) -> Sequence[Turn]:
    """A log is never cut back. A dialogue that took another course after an undo is added whole."""
    if turns is written or turns == written[: len(turns)]:
        return ()
    return turns[len(written) :] if turns[: len(written)] == written else turns
