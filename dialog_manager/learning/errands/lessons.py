"""Labelled turns, and the teacher that puts them to the readers and notes what the model is asked."""

import random
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from dialog_manager.acts import Act, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.errands.counts import find_numbers, take_parties
from dialog_manager.language.errands.dates import find_dates
from dialog_manager.language.errands.inputs import InputReader
from dialog_manager.language.errands.model import Judge, Question
from dialog_manager.language.errands.places import Journeys
from dialog_manager.language.errands.purposes import SEARCH
from dialog_manager.language.errands.roles import take_days, take_times
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.tasks import Tasks, clauses
from dialog_manager.language.errands.times import Moment, find_times
from dialog_manager.language.errands.timetable import Timetable
from dialog_manager.language.errands.words import Found, Words
from dialog_manager.language.understander import Context

NOW = datetime(2022, 3, 15, 9, tzinfo=UTC)
CHECKING, WRITTEN = "(checking)", "(model-written)"
_NOTHING = (None, SEARCH)
_KINDS = {"date": "date", "time": "time", "caller": "person"}
_WANTS = re.compile(r"\b(?:need|want|find|look\w*|also|get|like|where|search|help|any\w*)\b", re.IGNORECASE)


class Label(NamedTuple):
    start: int
    end: int
    answers: tuple[str | None, ...]
    """Any of these is right. With none, what the words are for is not known."""


@dataclass(frozen=True)
class Turn:
    """Words with values in them."""

    source: str
    """Turns of one source are held back together."""
    text: str
    labels: Sequence[Label]
    reader: str | tuple[str, ...]
    """The name of a table, "hours", or the inputs of a form."""
    asked: str | None = None
    """A slot, or `CHECKING`."""
    held: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Move:
    """Words that stay with a task or turn to another."""

    source: str
    text: str
    tasks: tuple[str, ...]
    before: str | None
    after: str | None
    answers: bool = False
    """Whether the system had asked for a slot."""
    turns_at: int | None = None
    """Where in the text the turn is made, if that is known."""


class Example(NamedTuple):
    source: str
    question: Question
    right: Sequence[bool]


class Teacher(Judge):
    def __init__(self, lesson: Turn | Move, rng: random.Random, turning: int = 0) -> None:
        super().__init__()
        self._lesson, self._rng, self._turning = lesson, rng, turning
        self.examples: dict[Hashable, Example] = {}

    def is_sure(self, question: Question, least: float) -> bool:
        """The encoder is left out at random, so that the model serves without it too."""
        return self._rng.random() > (0.6 if _WANTS.search(question.text) else 0.15)

    def choose(self, question: Question) -> Any:
        answers = self._answers(question)
        right = [option.answer in answers for option in question.options]
        if any(right):
            self.examples[question.key] = Example(self._lesson.source, question, right)
        return next((option.answer for option in question.options if option.answer in answers), None)

    def _answers(self, question: Question) -> Sequence[Hashable]:
        if isinstance(lesson := self._lesson, Move):
            return [lesson.after if question.span[0] >= self._turning else lesson.before]
        if question.topic == "name":
            names: list[Hashable] = [label[:2] for label in lesson.labels if "caller" in label.answers]
            return names or [None]
        start, end = question.span
        label = next((each for each in lesson.labels if each.start < end and start < each.end), None)
        if label is None or not label.answers:
            return () if label or question.text[start:end].lower() in ("a", "an") else _NOTHING
        offered = {option.answer for option in question.options}
        return [answer for answer in label.answers if answer in offered and answer] or _NOTHING


def doubtful(text: str, plain_numbers: str) -> list[Label]:
    """The corpora often leave a value unlabelled. Only "today" and `plain_numbers` are then nothing."""
    words = Words(text)
    spans: list[Found | Moment] = [
        *(day for day in find_dates(words, NOW.date()) if text[day.start : day.end].lower() != "today"),
        *(moment for moment in find_times(words, NOW) if not moment.is_bare),
        *take_parties(words),
        *(
            each
            for each in find_numbers(words)
            if not re.fullmatch(plain_numbers, text[each.start : each.end])
        ),
    ]
    return [Label(each.start, each.end, ()) for each in spans]


def as_recognised(text: str) -> str:
    """Without capitals or punctuation, and with each word where it was."""
    return re.sub(r"[,?!]|\.(?!\d|m\b)", " ", text.lower())


def form_of(inputs: Sequence[str]) -> dict[str, Slot]:
    """An input's kind is told by a word of its name. The rest are numbers."""
    kinds = (next((_KINDS[word] for word in name.split("_") if word in _KINDS), "number") for name in inputs)
    return {name: Slot(role="input", kind=kind) for name, kind in zip(inputs, kinds)}


class Readers:
    """Those of the product, so that the model is trained on just what it will be asked."""

    def __init__(self, tables: Mapping[str, Domain], searched: Sequence[Domain]) -> None:
        self._tables = {name: (Journeys(table), Timetable(table, True)) for name, table in tables.items()}
        self._forms: dict[tuple[str, ...], InputReader] = {}
        self._searched = searched

    def examples(self, turn: Turn, rng: random.Random) -> Iterator[Example]:
        teacher, words = Teacher(turn, rng), Words(turn.text)
        asks = Act("confirm", (Item("a"), Item("b"))) if turn.asked == CHECKING else None
        question = (asks or Act("request", (Item(turn.asked),)),) if turn.asked else ()
        scene = Scene(NOW, judge=teacher)
        if isinstance(turn.reader, tuple):
            if turn.reader not in self._forms:
                self._forms[turn.reader] = InputReader(form_of(turn.reader), True, self._searched)
            held = {slot: [value] for slot, value in turn.held.items()}
            self._forms[turn.reader].spans(words, replace(scene, question=question, candidates=held))
        elif turn.reader == "hours":
            take_days(words, scene, True)
            take_times(words, scene)
        else:
            journeys, timetable = self._tables[turn.reader]
            context = Context(prompt=question)
            journeys.read(words, scene, context, [Item(*pair) for pair in turn.held.items()])
            timetable.read(words, scene, context, ())
        yield from teacher.examples.values()


def move_examples(move: Move, tasks: Tasks, rng: random.Random) -> Iterator[Example]:
    teacher = Teacher(move, rng, _turning_clause(move, tasks))
    prompt = (Act("request", (Item("a"),)) if move.answers else Act("reqmore"),)
    tasks.split(move.text, Scene(NOW, move.before, lambda task: Context(prompt=prompt), judge=teacher))
    yield from teacher.examples.values()


def _turning_clause(move: Move, tasks: Tasks) -> int:
    """A corpus labels the whole turn. Its first clause with a word for the new task turns to it."""
    pieces = clauses(move.text)
    if move.turns_at is not None:
        return len(clauses(move.text[: move.turns_at + 4])) - 1
    for kinds in (("noun", "called", "name", "type"), ("sort", "value", "part", "stop", "doing")):
        for at, clause in enumerate(pieces):
            if any(each.kinds.get(move.after or "") in kinds for each in tasks.mentions(clause)):
                return at
    return max(range(len(pieces)), key=lambda at: (bool(_WANTS.search(pieces[at])), len(pieces[at])))
