"""Adding to a turn log."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import orjson

from dialog_manager.acts import GREETING
from dialog_manager.errors import LogError
from dialog_manager.files import FileKind, is_file, open_private
from dialog_manager.logs.turn_log import FORMAT, Turn

_TURN_KEY = re.compile(rb'"(turn"\s*:\s*\d|start"\s*:\s*true|(text|asr|acts|heard|error|rating)"\s*:)')


def _opens_a_log(opening: bytes) -> bool:
    """A table in JSON lines may have a column called "session" too."""
    first = opening.removeprefix(b"\xef\xbb\xbf").lstrip().partition(b"\n")[0]
    return not first or (first.startswith(b"{") and b'"session"' in first and bool(_TURN_KEY.search(first)))


TURN_LOG = FileKind("a turn log", _opens_a_log, private=True, refusal=LogError)


class LogWriter:
    """Only ever appends, each call in one write, so that a crash or a second writer loses nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        TURN_LOG.refuse_other(path)
        try:
            self._opening = _opening(path)
            self._file = open(path, "ab", buffering=0, opener=open_private)  # noqa: SIM115
        except OSError as error:
            raise LogError(f"cannot write {path}: {error.strerror}") from error
        except ValueError as error:  # a null character
            raise LogError(f"cannot write {path}: {error}") from error

    def write(self, turns: Iterable[Turn]) -> None:
        """A first turn gets its greeting, which parts it from an earlier dialogue under the same id."""
        lines = []
        for turn in turns:
            if turn.turn == 1:
                lines.append(Turn(turn.session, 0, act=GREETING).to_json())
            lines.append(turn.to_json())
        self._append(lines)

    def rate(self, session: str, rating: float) -> None:
        """The turn that a rating follows is written already, so it has a line of its own."""
        self._append([orjson.dumps({"format": FORMAT, "session": session, "rating": rating})])

    def _append(self, lines: list[bytes]) -> None:
        data = self._opening + b"".join(line + b"\n" for line in lines)
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            self._opening = b"\n"  # half a line may have been written
            raise LogError(f"cannot write {self.path}: {error.strerror}") from error
        self._opening = b""

    def is_empty(self) -> bool:
        return self._file.seekable() and self._file.seek(0, 2) == 0 and self.path.is_file()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def _opening(path: Path) -> bytes:
    """The line break that an existing log lacks at its end."""
    if not is_file(path) or path.stat().st_size == 0:
        return b""
    with path.open("rb") as file:
        file.seek(-1, 2)
        return b"" if file.read(1) == b"\n" else b"\n"
