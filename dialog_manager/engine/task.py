"""One table's search within a call."""

from dialog_manager.acts import Acts
from dialog_manager.discourse.ground import Ground
from dialog_manager.discourse.preferences import Preferences
from dialog_manager.discourse.transcript import Heard
from dialog_manager.domain.actions import Action
from dialog_manager.domain.cells import fold
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.kinds.hours import Week, read_week
from dialog_manager.domain.kinds.place import Point, point
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.turn import State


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
