"""A call without the caller's name and phone number.

What was understood as one is hidden wherever it comes in the call. Words that were not understood are
searched as well, since a report shows just those.
"""

import hmac
import re
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from dialog_manager.acts import NAME, Act, Acts, Item, NBest
from dialog_manager.domain.domain import Domain
from dialog_manager.language.english import FUNCTION_WORDS
from dialog_manager.language.errands.names import find_introduced
from dialog_manager.language.errands.spelling import take_phone, take_spelling
from dialog_manager.language.errands.words import Words
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.logs.effect import Values
from dialog_manager.logs.turn_log import Turn
from dialog_manager.moves import find, items_of, merged
from dialog_manager.review.outcome import MISSES

_WORD = re.compile(r"[^\W\d_]{2,}")
_FIGURES = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d|[\d.]{1,6}")  # a date, a time or a count

Record = TypeVar("Record", Turn, LoggedTurn)


@dataclass(frozen=True)
class Masking:
    domain: Domain | None = None
    """Without it, every input of an action is taken for personal unless it is a date, a time or a count."""
    name: str = "Jane Doe"
    phone: str = "+442079460000"
    """Both are understood as what they stand for, so that a masked call can be played again."""
    key: bytes = field(default_factory=lambda: secrets.token_bytes(16), repr=False)

    def session(self, session: str) -> str:
        """A telephone line often names a session by the caller's number."""
        if len(session) < 7 or not re.search(r"(?<![^\W_])\d(?:[-. ()]{0,2}\d){6,14}(?![^\W_])", session):
            return session
        return "masked-" + hmac.digest(self.key, session.encode(), "sha256").hex()[:12]

    def __call__(self, dialogue: Dialogue) -> Dialogue:
        mask = Mask(self, dialogue)
        return replace(
            dialogue,
            id=self.session(dialogue.id),
            turns=tuple(map(mask.logged, dialogue.turns)),
            records=tuple(map(mask.record, dialogue.records)),
        )


def _all_acts(turn: LoggedTurn) -> Iterator[Act]:
    yield from (act for each in turn.heard or () for act in each.acts)
    yield from turn.said or turn.reply or ()


def _texts(turn: LoggedTurn) -> list[str]:
    return [text for text in (turn.text, *(text for text, _ in turn.asr_entries or ())) if text]


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


class Mask:
    """What is to be hidden in one call."""

    def __init__(self, masking: Masking, dialogue: Dialogue) -> None:
        self._masking, self._slots = masking, self._personal_slots(masking.domain, dialogue)
        acts = [act for turn in dialogue.turns for act in _all_acts(turn)]
        items = [(act.type, item) for act in acts for item in act.items if item.value]
        names = {item.value or "" for _, item in items if self._is_personal(item)}
        told = (item for kind, item in items if kind == "inform" and not self._is_personal(item))
        public = {(item.value or "").lower() for item in told}
        self._public_numbers = {_digits(value) for value in public}
        self._answers = set()
        """The turns that are nothing but an answer to a personal question, however it was heard."""
        for turn in dialogue.turns:
            best = turn.heard[0].acts if turn.heard else ()
            missed = not best or find(best, "null", *MISSES) is not None
            given = [item for act in best for item in act.items]
            asked = any(item.slot in self._slots for item in items_of(turn.prompt or (), "request"))
            only = bool(given) and all(map(self._is_personal, given)) and not find(best, "negate", "deny")
            if asked and (missed or only):
                self._answers.add(turn.number)
            for text in _texts(turn):
                known = (lambda value: value.lower() in public) if missed else (lambda _: True)
                if name := find_introduced(text, known):
                    names.add(name)
        self._names = self._pattern(names, set(_WORD.findall(" ".join(public))))

    @staticmethod
    def _personal_slots(domain: Domain | None, dialogue: Dialogue) -> set[str]:
        if domain is not None:
            inputs = (pair for action in domain.actions.values() for pair in action.inputs.items())
            return {name for name, slot in inputs if slot.kind in ("person", "phone")}
        slots, plain = {"caller"}, set()
        for turn in dialogue.turns:
            said = turn.said or ()
            form = next((said[at:] for at, act in enumerate(said) if act.type == "acting"), ())
            slots |= {i.slot for kind in ("request", "confirm", "agreed") for i in items_of(form, kind)}
            items = (item for act in _all_acts(turn) for item in act.items)
            plain |= {item.slot for item in items if _FIGURES.fullmatch(item.value or "")}
        return {slot for slot in slots - plain if slot.rpartition(".")[2] not in (NAME, "change", "task")}

    @staticmethod
    def _pattern(names: set[str], public: set[str]) -> re.Pattern[str] | None:
        """Each name whole, and each part that is no word of the table's. "Will" needs its capital."""
        whole = {name for name in names if " " in name and _WORD.search(name)}
        parts = {word for name in names for word in _WORD.findall(name) if word.lower() not in public}
        forms = [
            f"(?-i:{re.escape(form.title())})" if form.lower() in FUNCTION_WORDS else re.escape(form)
            for form in sorted(whole | parts, key=len, reverse=True)
        ]
        one = rf"\b(?:{'|'.join(forms)})\b"
        return re.compile(rf"{one}(?:[ '’-]{one})*", re.IGNORECASE) if forms else None

    def _is_personal(self, item: Item) -> bool:
        return item.slot in self._slots

    def text(self, text: str) -> str:
        words, spans = Words(text), []
        while found := take_phone(words):
            words.strike(found.start, found.end)
            spans += [found] * (_digits(found.value) not in self._public_numbers)
        for found in sorted(spans, reverse=True):
            text = text[: found.start] + self._masking.phone + text[found.end :]
        return self._names.sub(lambda _: self._masking.name, text) if self._names else text

    def words(self, text: str, number: int | None) -> str:
        """The caller's own, which may be misheard or spelt."""
        if number in self._answers and text.strip():
            return self._masking.phone if take_phone(Words(text)) else self._masking.name
        if self._slots and take_spelling(words := Words(text)):
            text = re.sub("\0[\0 ,.-]*", lambda _: f"{self._masking.name} ", words.text).strip()
        return self.text(text)

    def _value(self, slot: str, value: str) -> str:
        if slot in self._slots:
            return self._masking.name if _WORD.search(value) else self._masking.phone
        return value

    def _acts(self, acts: Acts) -> Acts:
        def hidden(act: Act, item: Item) -> Item:
            if item.value is None:
                return item
            quoted = act.type in ("unknown", "ignored", "lacking", "failed") and not self._is_personal(item)
            return replace(
                item, value=self.text(item.value) if quoted else self._value(item.slot, item.value)
            )

        return tuple(Act(act.type, tuple(hidden(act, item) for item in act.items)) for act in acts)

    def _nbest(self, heard: NBest) -> NBest:
        return merged((self._acts(each.acts), each.score) for each in heard)

    def _values(self, values: Values) -> Values:
        return tuple((slot, self._value(slot, value)) for slot, value in values)

    def _changed(self, turn: Record, number: int | None, **ways: Callable[[Any], Any]) -> Record:
        ways |= {
            "text": lambda text: self.words(text, number),
            "heard": self._nbest,
            "understood": self._nbest,
            "said": self._acts,
            "interrupted": self.text,
            "dtmf": lambda keys: re.sub(r"\d{7,}", _digits(self._masking.phone), keys),
            "label": lambda label: replace(
                label,
                goal=dict(self._values(tuple(label.goal.items()))),
                acts=label.acts and self._acts(label.acts),
                transcription=label.transcription and self.words(label.transcription, number),
            ),
        }
        return replace(turn, **{key: way(old) for key, way in ways.items() if (old := getattr(turn, key))})

    def _listed(self, number: int | None) -> Callable[[Any], Any]:
        return lambda texts: tuple((self.words(text, number), score) for text, score in texts)

    def logged(self, turn: LoggedTurn) -> LoggedTurn:
        return self._changed(
            turn,
            turn.number,
            asr_entries=self._listed(turn.number),
            prompt=self._acts,
            reply=self._acts,
            prompt_text=self.text,
            reply_text=self.text,
        )

    def record(self, turn: Turn) -> Turn:
        number = turn.turn
        if turn.passed:  # a piece of the turn that follows
            number = min((each for each in self._answers if each > (turn.turn or 0)), default=None)
        return self._changed(
            turn,
            number,
            session=self._masking.session,
            asr=self._listed(number),
            words=self._listed(number),
            acts=self._nbest,
            system=self._acts,
            delivered=self._acts,
            act=self._acts,
            reply=self.text,
            effect=lambda effect: replace(
                effect,
                values=self._values(effect.values),
                proposal=self._values(effect.proposal),
                reason=effect.reason and self.text(effect.reason),
            ),
        )
