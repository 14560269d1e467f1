"""Where a whole call stands: its tasks, its form, and what has been said."""

from dataclasses import replace
from datetime import datetime

from dialog_manager.belief.report import NEGLIGIBLE, BeliefReport
from dialog_manager.discourse.transcript import Transcript
from dialog_manager.domain.actions import Action
from dialog_manager.domain.kinds.place import Point
from dialog_manager.engine.agenda import Agenda
from dialog_manager.engine.form import Form, Venue
from dialog_manager.engine.routing import Router
from dialog_manager.engine.setup import Setup


class Call:
    def __init__(self, setup: Setup, now: datetime = datetime.min, position: Point | None = None) -> None:
        self.domain, self.now, self.position = (domain := setup.domain), now, position
        has_table = domain.parts or domain.ontology.database or len(domain.venues)
        self.is_form = bool(domain.actions) and not has_table
        """Whether the domain has actions and nothing to search."""
        actions = list(domain.actions.values())
        self.sole_action = actions[0] if self.is_form and len(actions) == 1 else None
        self.transcript, self.form = Transcript(), Form(domain.actions, setup.confirming)
        self.form.action = self.sole_action
        self.router = Router(domain.parts, self.form.inputs)
        self.agenda = Agenda(setup, self.router)
        self.failures = 0
        """The replies in a row that got nowhere. They are counted if there is somebody to hand over to."""

    @property
    def has_search(self) -> bool:
        return not self.is_form and self.agenda.focus is not None

    def refusal(self, row: int | None) -> Action | None:
        """The action that is asked for, if it cannot be done at this venue."""
        action = self.form.action
        if action is None or row is None or action.task is None or action.task != self.agenda.focus:
            return None
        return None if self.agenda.task.admits(action, row) else action

    def venue(self, row: int | None) -> Venue | None:
        """What the open action needs of the venue, once there is one."""
        if (action := self.form.action) is None or action.task is None:
            return Venue({}) if action else None
        if action.task != self.agenda.focus or row is None or self.refusal(row):
            return None
        task = self.agenda.task
        cells = {need: ", ".join(task.domain.venues.cell(row, slot)) for need, slot in action.cells.items()}
        return Venue(cells, task.week(row))

    def belief(self, negligible: float = NEGLIGIBLE) -> BeliefReport:
        report, form = self.agenda.belief(negligible), self.form
        if not (form.belief.values or form.done):
            return report
        done = {} if form.action else {slot: {v: 1.0} for slot, v in form.done.items() if slot in form.inputs}
        inputs = {slot: dict(values) for slot, values in form.belief.values.items()}
        return replace(report, goal={**report.goal, **done, **inputs})
