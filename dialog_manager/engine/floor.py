"""Turn-taking: whether a request is a turn, in which words, and in answer to how much of the last reply.

It stands in front of the understander. What it finds is logged, so resuming and replay need not find it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property

from dialog_manager.acts import MAX_TEXT_LENGTH, NULL, Acts, ranked
from dialog_manager.engine.errand import Errand
from dialog_manager.engine.setup import Language, Setup
from dialog_manager.engine.task import TaskSearch
from dialog_manager.language.interruption import Interruption
from dialog_manager.language.message import lead
from dialog_manager.language.speakable import speakable, spoken_words
from dialog_manager.language.turn_taking import (
    Passed,
    invites_yes,
    is_cut_off,
    murmur,
    without_echo,
    without_sounds,
)
from dialog_manager.language.understander import Context
from dialog_manager.language.vendors import joined
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import AsrList, Request
from dialog_manager.logs.turn_log import Turn
from dialog_manager.moves import find, is_only

_MOST_HELD = MAX_TEXT_LENGTH // 2
_LEAST_ECHO_WORDS = 3


@dataclass(frozen=True, slots=True)
class Floor:
    """Where a request leaves the caller's turn."""

    words: AsrList | None = None
    """All that they have said in it, if that is not just what the request holds."""
    delivered: Acts | None = None
    """What they heard of the last reply, if they cut it short."""
    passed: Passed | str | None = None
    reply: str = ""
    """What to say, where the request was no turn."""

    @classmethod
    def after(cls, turn: Turn | None) -> "Floor":
        return cls(turn.words, turn.delivered, turn.passed) if turn and turn.passed else _UNTOUCHED

    def given(self, request: Request, state: Errand | TaskSearch) -> "Floor":
        if request.acts is not None and request.interrupted is None and not self.passed:
            return _UNTOUCHED
        held = (self.words or ()) if self.passed else ()
        last = _LastReply(state.setup.language, request.system or state.transcript.last.acts)
        cut = None if request.interrupted is None or held else last.cut_at(request.interrupted)
        delivered = self.delivered if held else cut.delivered if cut else None
        if request.acts is not None or (request.text is None and request.asr is None):
            return Floor(None, delivered) if delivered is not None else _UNTOUCHED
        given = ((request.text, 1.0),) if request.text is not None else request.asr or ()
        texts, nothing = given, None
        if request.asr is not None:
            texts, nothing = _own_words(given, last)
        if texts and (sound := murmur(texts[0][0])):
            if sound != "hesitation" and not held and last.invites_yes and not (cut and cut.delivered):
                texts = _merged((sound if murmur(text) == sound else text, p) for text, p in texts)
            elif request.asr is not None and sound != "no":
                texts, nothing = (), "backchannel"
        if not texts and request.asr is not None:
            if request.utterance == "continues" or (request.utterance and not held) or (cut and cut.rest):
                nothing = nothing or "noise"
            if nothing:  # whatever stopped the reply was not the caller, so the reply goes on
                return Floor(held or None, delivered if held else None, nothing, cut.rest if cut else "")
        whole = _merged(joined([[(text.rstrip(".…-— "), p) for text, p in held], texts])) if held else texts
        if request.asr is not None and texts and len(whole[0][0]) < _MOST_HELD:
            if request.utterance == "continues":
                return Floor(whole, delivered, "unfinished")
            said_again = held and spoken_words(held[0][0]) == spoken_words(texts[0][0])
            if not said_again and is_cut_off(whole[0][0], last.hints):
                return Floor(whole, delivered, "unfinished", last.language.text(lead("go_on")))
        if delivered and whole and last.is_asked_for(whole):
            delivered = None
        if whole == given and delivered is None:
            return _UNTOUCHED
        return Floor(None if whole == given else whole, delivered)

    def given_again(self, turn: LoggedTurn, state: Errand | TaskSearch) -> tuple["Floor", LoggedTurn]:
        """The same for a bare request in a log, with the turn as it is to be heard."""
        request = Request("", turn.text, turn.asr, interrupted=turn.interrupted, utterance=turn.utterance)
        floor = self.given(request, state)
        if floor.words is not None:
            turn = replace(turn, text=None, asr_entries=floor.words, asr_scale="probability")
        if floor.delivered and not turn.prompt_stated:
            turn = replace(turn, prompt=floor.delivered, prompt_stated=True)
        return floor, turn

    def applied(self, request: Request) -> Request:
        """The request as the understander is to get it."""
        if self.words is not None:
            request = replace(request, text=None, asr=self.words)
        return replace(request, system=self.delivered) if self.delivered and not request.system else request

    def noted(self, turn: Turn, request: Request) -> Turn:
        if self is _UNTOUCHED and request.interrupted is None and request.utterance is None:
            return turn
        return replace(
            turn,
            interrupted=request.interrupted,
            utterance=request.utterance,
            words=self.words,
            delivered=self.delivered,
            passed=self.passed,
        )

    def record(self, request: Request, session: str, number: int, setup: Setup) -> Turn:
        """Of a request that was no turn. It is numbered like one, so that a retry is safe."""
        turn = Turn(
            session,
            number,
            asr=request.asr,
            system=request.system,
            now=request.now,
            position=request.position,
            heard=(),
            act=NULL,
            reply=self.reply,
        )
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        return self.noted(
            replace(turn, time=time, policy=setup.policy.name, tracker=setup.tracker.name), request
        )


_UNTOUCHED = Floor()


class _LastReply:
    """Its words are made again from its acts, and only if they are needed."""

    def __init__(self, language: Language, acts: Acts) -> None:
        self.language, self._acts = language, acts

    @cached_property
    def text(self) -> str:
        return self.language.text(self._acts)

    @property
    def hints(self) -> Iterator[str]:
        yield from self.language.hints_after(self._acts)

    @property
    def invites_yes(self) -> bool:
        return invites_yes(self.text) and not find(self._acts, "select")

    def cut_at(self, spoken: str) -> Interruption:
        return Interruption(self._acts, self.text, spoken, self.language.hints.profiles)

    def is_asked_for(self, texts: AsrList) -> bool:
        """A caller who cuts in with "sorry, what?" wants all of it again."""
        heard = self.language.understander.understand(texts, Context())
        return bool(heard) and is_only(heard[0].acts, "repeat")

    def without_echo(self, text: str) -> str:
        if len(text.split()) < _LEAST_ECHO_WORDS:
            return text
        profiles, items = self.language.hints.profiles, [item for act in self._acts for item in act.items]
        labels = (profiles[item.slot].label for item in items if item.slot in profiles)
        quoted = self.text.split('"')[1::2]
        sayable = set(spoken_words(" ".join((*(item.value or "" for item in items), *labels, *quoted))))
        forms = {self.text, speakable(self.text, self._acts, profiles)}
        return min((without_echo(text, form, sayable) for form in forms), key=len)


def _own_words(texts: AsrList, last: _LastReply) -> tuple[AsrList, Passed | None]:
    """Without sounds and echoes. The best text decides whether anything was said."""
    cleaned = [(without_sounds(text), p) for text, p in texts]
    if not cleaned or cleaned[0][0].strip() == "":
        return (texts if cleaned == list(texts) and any(text.strip() for text, _ in texts) else ()), None
    if (own := last.without_echo(cleaned[0][0])) != cleaned[0][0]:
        if not own:
            return (), "echo"
        rests = ((last.without_echo(text), text, p) for text, p in cleaned)
        cleaned = [(rest, p) for rest, text, p in rests if rest != text]
    return (texts if cleaned == list(texts) else _merged(cleaned)), None


def _merged(texts: Iterable[tuple[str, float]]) -> AsrList:
    return tuple(ranked([(text, p) for text, p in texts if text]))
