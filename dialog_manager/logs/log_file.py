"""The dialogues in a file of JSON lines: records, bare requests, captured replies, or a mix."""

import re
from array import array
from bisect import bisect_left
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple
from zlib import crc32

from dialog_manager.acts import GREETING
from dialog_manager.errors import DialogManagerError, LogError
from dialog_manager.files import decoded
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.logs.protocol import Request, read_object
from dialog_manager.logs.turn_log import MAX_RECORD_BYTES, RATED, Turn, logged_session

_SHAPE = 'A turn log has one whole JSON object a line, such as {"session": "a", "asr": [["thai food", 0.6]]}'
_TURN_KEYS = frozenset({"text", "asr", "acts", "dtmf", "start", "heard"})
_OTHER_KINDS = {
    rb"\x1f\x8b|PK\x03\x04": "it is compressed; unpack it first",
    rb"SQLite format 3": "it is a database; `dialog-manager dialogues export` writes a store as a turn log",
    rb"\[\s*(?:\{|$)": f"it is one JSON list; `jq -c '.[]'` makes lines of it. {_SHAPE}",
}


def read_log_file(path: Path, labels: bool) -> Iterator[Dialogue | LogError]:
    """Dialogues in the order in which they began, and the fault in each line that is left out.

    Sessions interleave and many never end, so one pass would hold most of the file. The first of two
    passes keeps only where each session's lines are.
    """
    with path.open("rb") as opened:
        file = _seekable(opened)
        dialogues, _, faults = _index(file, path)
        yield from map(LogError, faults)
        for lines in dialogues:
            turns: list[Turn] = []
            for number, offset in zip(lines[::2], lines[1::2]):
                file.seek(offset)
                try:
                    _add(turns, Turn.from_json(_text(file.readline())))
                except LogError as error:
                    yield LogError(f"{path}:{number}: {error}")
            if logged := tuple(logged_turns(turns)):
                rating = next((turn.rating for turn in reversed(turns) if turn.rating is not None), None)
                place = f"{path}:{lines[0]}"
                dialogue = Dialogue(turns[0].session, logged, place, rating=rating, records=tuple(turns))
                unlabelled = next((turn for turn in logged if labels and turn.label is None), None)
                yield LogError(f"{dialogue.place_of(unlabelled)}: no label") if unlabelled else dialogue


def count_in_log_file(path: Path) -> int:
    with path.open("rb") as file:
        return _index(_seekable(file), path)[1]


def _seekable(file: BufferedReader) -> BinaryIO:
    """UTF-16, which PowerShell's `>` writes, cannot be cut into lines as bytes, so it is read whole."""
    if file.peek(2).startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return BytesIO(decoded(file.read()).encode())
    return file if file.seekable() else BytesIO(file.read())


def _text(line: bytes) -> bytes | str:
    return line if line.isascii() or len(line) > MAX_RECORD_BYTES else decoded(line)


class _Position(NamedTuple):
    """Where a line leaves its session."""

    turn: object
    ended: bool
    outcome: int | None
    """A digest of a line that tells what was heard, to tell a retry from another turn with that number."""

    @classmethod
    def of(cls, data: Mapping[str, Any], line: bytes) -> "_Position":
        turn = 0 if data.get("start") is True else data.get("turn")
        return cls(turn, data.get("ended") is True, crc32(line.strip()) if "heard" in data else None)

    def repeats(self, last: "_Position") -> bool:
        """As a retry does, or a reply that follows its request."""
        same = self.outcome is None or last.outcome in (None, self.outcome)
        return self.turn is not None and self.turn == last.turn and same

    def begins_after(self, last: "_Position") -> bool:
        # Counting from 1 again, as after expiry, begins a dialogue too.
        return last.ended or self.turn == 0 or (self.turn == 1 and last.turn not in (0, None))


def _index(file: BinaryIO, path: Path) -> tuple[list["array[int]"], int, list[str]]:
    """Each dialogue's line numbers and offsets, how many dialogues go past the greeting, and the faults."""
    dialogues: list[array[int]] = []
    current: dict[str, tuple[int, _Position]] = {}
    spoken, faults = set(), []
    for number, offset, line in numbered_lines(file, MAX_RECORD_BYTES):
        if number == 1:
            _refuse_other_kinds(path, line)
        try:
            data = read_object(_text(line), MAX_RECORD_BYTES)
            if "error" in data or data.get("passed") == RATED:  # replies that are of no turn
                continue
            if "sessions" in data or "turns" in data:
                raise LogError("this is DSTC JSON, not a line of a turn log")
            session = logged_session(data)
            if not isinstance(session, str):
                session = Turn.from_json(data).session  # raises, with the cause
        except DialogManagerError as error:
            faults.append(f"{path}:{number}: {error}")
            continue
        if "rating" in data and _TURN_KEYS.isdisjoint(data):
            if session in current:  # even if that dialogue has ended
                dialogues[current[session][0]].extend((number, offset))
            continue
        position = _Position.of(data, line)
        at, last = current.get(session, (-1, position))
        if at >= 0 and position.repeats(last):
            position = position._replace(ended=position.ended or last.ended)
        elif at < 0 or position.begins_after(last):
            at = len(dialogues)
            dialogues.append(array("q"))
        dialogues[at].extend((number, offset))
        current[session] = (at, position)
        if position.turn != 0:
            spoken.add(at)
    if len(faults) > 1 and not dialogues:
        raise LogError(f"{faults[0]}; no line is a turn. {_SHAPE}")
    return dialogues, len(spoken), faults


def _refuse_other_kinds(path: Path, first_line: bytes) -> None:
    for start, advice in _OTHER_KINDS.items():
        if re.match(start, first_line):
            raise LogError(f"{path}: {advice}")
    if b"\0" in first_line:
        raise LogError(f"{path}: not UTF-8 text; a turn log is JSON lines, saved as UTF-8")


def numbered_lines(file: BinaryIO, limit: int) -> Iterator[tuple[int, int, bytes]]:
    """Number, offset and text of each line that is not blank. One past the limit is cut short."""
    number = offset = 0
    while line := file.readline(limit + 1):
        number += 1
        if line.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, offset, line
        offset += len(line)
        while len(line) > limit and not line.endswith(b"\n"):
            line = file.readline(limit + 1)
            offset += len(line)


def _add(turns: list[Turn], turn: Turn) -> None:
    last = turns[-1] if turns else Turn(turn.session, 0)
    assert last.turn is not None, "turns are numbered as they are added"
    if turn.rating is not None and not turn.has_input and turn.heard is None:
        turns[-1:] = [replace(last, rating=turn.rating)]
    elif last.has_input and last.heard is None and turn.heard is not None and not turn.has_input:
        # Both sides of a pipe were captured, and this is the reply to the request before it.
        number = turn.turn if turn.turn is not None and turn.turn > last.turn else last.turn
        turns[-1] = replace(
            last,
            turn=number,
            heard=turn.heard,
            act=turn.act,
            reply=turn.reply,
            ended=turn.ended,
            passed=turn.passed,
        )
    elif turn.turn is None:
        turns.append(replace(turn, turn=last.turn + 1))
    elif turn.turn == 0 and last.turn == 0:
        turns[:] = [turn]
    elif turn.turn > last.turn:
        turns.append(turn)
    elif not _is_retry(turn, turns[bisect_left(turns, turn.turn, key=lambda each: each.turn or 0)]):
        raise LogError(f"turn {turn.turn} of session {turn.session!r} comes again with another body")


def _is_retry(turn: Turn, earlier: Turn) -> bool:
    if turn.turn != earlier.turn:
        return False
    if turn.has_input:
        return (turn.text, turn.asr, turn.acts) == (earlier.text, earlier.asr, earlier.acts)
    return turn.heard == earlier.heard


def logged_turns(turns: Iterable[Turn]) -> Iterator[LoggedTurn]:
    """The user's turns among one dialogue's records, each with the prompt that it answered."""
    before = Turn("", 0)
    for turn in turns:
        if turn.passed:
            before = replace(before, turn=turn.turn)
            continue
        if turn.turn:
            follows = before.turn == turn.turn - 1
            implied = (before.act or (GREETING if before.turn == 0 else None)) if follows else None
            yield LoggedTurn(
                number=turn.turn,
                prompt=turn.system or turn.delivered or implied,
                heard=turn.acts if turn.heard is None else turn.heard,
                text=turn.text,
                asr_entries=turn.asr if turn.words is None or turn.asr is None else turn.words,
                reply=turn.act,
                reply_text=turn.reply,
                label=turn.label,
                prompt_text=before.reply if follows and turn.system is None else None,
                prompt_stated=turn.system is not None or turn.delivered is not None,
                venue=turn.venue,
                asr_use=_asr_use(turn),
                weighed=_is_weighed(turn),
                understood=turn.understood,
                said=turn.said,
                interrupted=turn.interrupted,
                utterance=turn.utterance,
                dtmf=turn.dtmf,
                now=turn.moment,
                position=turn.position,
            )
        before = turn


def _is_weighed(turn: Turn) -> bool:
    text, words = (turn.text, turn.asr) if turn.words is None else (None, turn.words)
    return turn.heard is not None and Request("", text, words, turn.acts).is_weighed


def _asr_use(turn: Turn) -> Literal["alone", "beside"] | None:
    if turn.asr is None or turn.heard is None:
        return None
    return "alone" if turn.acts is None else "beside"
