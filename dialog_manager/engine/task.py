"""One table's search within a call."""

from collections import defaultdict
from collections.abc import Sequence

from dialog_manager.acts import NAME, THIS, Acts, Hypothesis, Item
from dialog_manager.discourse.ground import Ground
from dialog_manager.discourse.memory import LIKELY
from dialog_manager.discourse.preferences import Preferences
from dialog_manager.discourse.transcript import Heard
from dialog_manager.domain.actions import Action
from dialog_manager.domain.cells import fold
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.kinds.hours import Week, read_week
from dialog_manager.domain.kinds.place import Point, point
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.turn import State
from dialog_manager.language.anaphora import points_back
from dialog_manager.moves import find, items_of, wishes

_OPEN_CLASS = 10  # values. A slot with so many, as food has, may lack one that callers want


class TaskSearch:
    def __init__(self, setup: Setup) -> None:
        self.domain, self.state, self.preferences = setup.domain, State(setup), Preferences(setup.domain)

    @property
    def ground(self) -> Ground:
        return self.state.focus.ground

    @property
    def venue(self) -> int | None:
        """The one last offered, whether or not it still suits."""
        current = self.state.transcript.current
        return None if current is None or current.venue == NOTHING else current.venue

    def say(self, said: Acts, venue: int | None, answers: bool) -> None:
        """`answers`: whether the task was given the turn that this replies to."""
        if not answers:  # or the reply would take the place of the task's last one
            self.state.transcript.add_heard(Heard((), (), 1.0))
        self.preferences.note_said(said)
        self.state.say(said, venue)

    def _cell(self, row: int | None, kind: str) -> str:
        slots = [] if row is None else self.domain.ontology.of_kind(kind)
        return next((value for slot in slots for value in self.domain.venues.cell(row or 0, slot)), "")

    def week(self, row: int | None) -> Week | None:
        return read_week(self._cell(row, "hours"))

    def place(self, row: int | None) -> Point | None:
        return point(self._cell(row, "place"))

    def admits(self, action: Action, row: int) -> bool:
        kinds = set(map(fold, action.section.applies_to))
        return not kinds or not kinds.isdisjoint(
            map(fold, self.domain.venues.cell(row, self.domain.ontology.parent or ""))
        )


class Untracked:
    """The part of a goal that no tracker holds: a value that no row has, and the venue that was chosen."""

    def __init__(self, task: TaskSearch) -> None:
        domain = task.domain
        self._open = {
            name
            for name, slot in domain.ontology.slots.items()
            if slot.role == "ask" and slot.kind == "text" and len(domain.values(name)) >= _OPEN_CLASS
        }
        self.goal: dict[str, dict[str, float]] = {}

    def note(self, heard: Sequence[Hypothesis]) -> None:
        """Each holds until a later wish takes its place."""
        scores, changed = defaultdict[Item, float](float), defaultdict[str, float](float)
        for each in heard:
            lacking = (i for i in items_of(each.acts, "unknown") if i.slot in self._open and i.op == "=")
            chosen = (item for item in items_of(each.acts, "about") if item.slot == NAME)
            slots = {item.slot for item in wishes(each.acts)}
            slots |= {NAME} if find(each.acts, "reqalts") or slots - {THIS} else set()
            for item in {*lacking, *chosen}:
                scores[item] += each.score
            for slot in slots:
                changed[slot] += each.score
        self.goal = {slot: values for slot, values in self.goal.items() if changed[slot] < LIKELY}
        for item, score in scores.items():
            if item.value and score >= LIKELY and not points_back(item):
                self.goal[item.slot] = {item.value: min(1.0, round(score, 12))}
