"""The tasks of a call: which is in focus, whose wishes wait, and what one task's words take from another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from dialog_manager.acts import NAME, NULL, THIS, Act, Acts, Hypothesis, Item, NBest
from dialog_manager.belief.report import BeliefReport
from dialog_manager.discourse import references
from dialog_manager.discourse.memory import LIKELY
from dialog_manager.domain.actions import Action
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.date import WEEKDAYS, day_of
from dialog_manager.domain.kinds.hours import read_wish
from dialog_manager.domain.kinds.place import Point, point
from dialog_manager.engine.form import Form
from dialog_manager.engine.routing import OWN, Router, of_types_other_than
from dialog_manager.engine.setup import Setup
from dialog_manager.engine.task import TaskSearch
from dialog_manager.engine.untracked import Untracked
from dialog_manager.language.anaphora import MARK, SAME, points_back
from dialog_manager.language.errands.senses import HERE, THERE, weekday_slot
from dialog_manager.language.message import remark
from dialog_manager.language.understander import Context
from dialog_manager.moves import by_slot, find, inform, is_only, items_of, qualified, wishes

_MOST_WAITING = 8


@dataclass(frozen=True, slots=True)
class Waiting:
    """Wishes that are tracked when their turn comes, since "nearby" means nothing before then."""

    task: str | None
    """None for wishes that came before any task was named."""
    items: tuple[Item, ...]
    score: float
    announced: bool = False

    def goal(self) -> dict[str, dict[str, float]]:
        """As a belief shows it."""
        wanted = (item for item in self.items if item.value and item.op != "!=" and not points_back(item))
        goal = {}
        for slot, items in by_slot(wanted if self.task else ()).items():
            bounds = " and ".join(f"{item.op}{item.value}" for item in items)
            names = [item.value or "" for item in items] if items[0].op == "=" else [bounds]
            goal[f"{self.task}.{slot}"] = dict.fromkeys(names, self.score / len(names))
        return goal


class Agenda:
    def __init__(self, setup: Setup, router: Router) -> None:
        self.tasks = {name: TaskSearch(own) for name, own in setup.tasks.items()}
        self._several, self._router = bool(setup.domain.parts), router
        self.focus: str | None = None if self._several else next(iter(self.tasks))
        self.waiting: list[Waiting] = []
        self._recent: list[str] = []
        """The tasks that have been in focus, the latest first."""
        self._day = ""
        """The last date that was named for a task with no use for it."""
        self.weekday: int | None = None
        """That of the last date, or of the last wish or question about opening hours, that had one."""
        self._heard: dict[str | None, Acts] = {}
        self._untracked = {name: Untracked(part) for name, part in setup.domain.parts.items()}

    @property
    def task(self) -> TaskSearch:
        return self.tasks[self.focus] if self.focus else next(iter(self.tasks.values()))

    def context(self, name: str) -> Context:
        """With the task's part of the last turn as it was heard, of which its tracker is given less."""
        context = self.tasks[name].ground.context()
        told_here = (
            find(heard := self._heard.get(name, ()), "about", "prefer", "confirm")
            or self.tasks[name].domain.ontology.untracked.keys() & by_slot(items_of(heard, "request")).keys()
        )
        return replace(context, heard=heard) if told_here else context

    def _task_in(self, acts: Acts, actions: Mapping[str, Action]) -> str | None:
        if not self._several:
            return self.focus
        asked = (actions[item.slot].task for item in items_of(acts, "perform") if item.slot in actions)
        return next(filter(None, (*self._router.tasks_in(acts), *asked)), self.focus)

    def _is_due(self, waiting: Waiting, task: str | None, said: list[Item]) -> bool:
        if self._several:
            return task is not None and waiting.task in (None, task)
        return any(item.slot == self.task.domain.ontology.parent and item in waiting.items for item in said)

    def resolved(self, acts: Acts, form: Form, position: Point | None) -> Acts:
        """One hypothesis, with its references made values and with the wishes whose turn has come."""
        name = self._task_in(acts, form.actions)
        due = None
        if self.waiting:
            due = next((each for each in self.waiting if self._is_due(each, name, wishes(acts))), None)
            if due is None and not form.question and self._is_finished(acts):
                due, name, acts = self.waiting[0], self.waiting[0].task, ()
        if name is None:
            return acts
        task, own = self.tasks[name], self._router.part(acts, name)
        before, rest = own, () if own is acts else self._router.rest(acts, name)
        if due:
            own = *self._revived(task, due, by_slot(wishes(own))), *own
        own = self._with_kind(task, own, form, rest)
        if self._several:
            placed = (self._by_area(task, act) for act in own)
            own = tuple(Act(a.type, tuple(self._carried(name, i, form) for i in a.items)) for a in placed)
        own = task.preferences.resolved(task.ground, own, lambda origin: self._locate(origin, position))
        tracked = of_types_other_than(OWN, own)
        if tracked and (spelt := references.spelt_out(task.ground, tracked) or NULL) != tracked:
            own = *spelt, *(act for act in own if act.type in OWN)
        same = rest and tuple(
            Act(a.type, tuple(self._same_input(item, form) for item in a.items)) for a in rest
        )
        if own == before and same == rest and not due:
            return acts
        focus = (
            remark("focus", Item(name))
            if self._several and name != self.focus and not find(own, "focus")
            else ()
        )
        return *focus, *(qualified(own, name) if self._several else own), *same

    def _is_finished(self, acts: Acts) -> bool:
        """Whether the caller is content with the venue on offer."""
        prompt = self.task.ground.prompt
        content = is_only(acts, "ack", "thankyou", "affirm") or (
            is_only(acts, "negate", "thankyou") and find(prompt, "reqmore")
        )
        return (
            bool(content) and self.task.venue is not None and not find(prompt, "request", "confirm", "select")
        )

    @staticmethod
    def _revived(task: TaskSearch, due: Waiting, newer: Mapping[str, object]) -> Acts:
        slots = task.domain.ontology.slots
        items = [item for item in due.items if item.slot not in newer]
        wanted = [item for item in items if item.value is not None]
        is_tracked = {item: item.slot not in slots or slots[item.slot].is_goal for item in wanted}
        return (
            *remark("inform", *(item for item in wanted if is_tracked[item])),
            *remark("prefer", *(item for item in wanted if not is_tracked[item])),
            *remark("request", *(item for item in items if item.value is None)),
        )

    @staticmethod
    def _with_kind(task: TaskSearch, own: Acts, form: Form, rest: Acts) -> Acts:
        """To ask for a table, with no venue in mind, is to look for a restaurant."""
        parent = task.domain.ontology.parent
        if parent is None or form.action or not form.is_addressed(own + rest) or task.on_offer is not None:
            return own
        named = [form.actions[item.slot] for item in items_of(own, "perform") if item.slot in form.actions]
        kinds = [
            kind for action in named or list(form.actions.values())[:1] for kind in action.section.applies_to
        ]
        spoken_for = by_slot((*wishes(own), *task.ground.constraints())).keys() & {parent, NAME}
        return own if spoken_for or not kinds else (*own, inform(*(Item(parent, kind) for kind in kinds)))

    def _by_area(self, task: TaskSearch, act: Act) -> Act:
        """With no venue to be near, "near the hotel" is in the area that was wanted for it."""
        origin = act.items[0].value or "" if act.type == "prefer" and act.items else ""
        refers = origin == THERE or (origin.startswith(MARK) and origin.removeprefix(MARK) in self.tasks)
        if refers and "area" in task.domain.ontology.goal_slots and self._locate(origin, None) is None:
            return inform(Item("area", SAME if origin == THERE else origin))
        return act

    def _carried(self, name: str, item: Item, form: Form) -> Item:
        """ "The same area" is that of the task named, or else of the last other one that has an area."""
        task, source = self.tasks[name], (item.value or "").removeprefix(MARK)
        refers = points_back(item) and (item.value == SAME or source in self.tasks)
        stays = item.value == SAME and name == self.focus and task.venue is not None
        if not refers or stays or item.slot not in task.domain.ontology.slots:
            return item
        others = [source] if source in self.tasks else [other for other in self._recent if other != name]
        values = [value for other in others for value in self._held(self.tasks[other], item.slot)]
        if item.slot == weekday_slot(task.domain):
            values = self._as_weekdays(task.domain, item.slot, values, form)
        return replace(item, value=values[0] if values else SAME)

    def _as_weekdays(self, domain: Domain, slot: str, values: list[str], form: Form) -> list[str]:
        """Any date of the call may be the day that is meant. They are spelt as the table has them."""
        inputs = (form.belief.best(name)[0] or "" for name in form.inputs)
        dates = map(day_of, (*values, self._day, *form.done.values(), *inputs))
        days = [WEEKDAYS[date.weekday()] for date in dates if date] + values
        places = (domain.position(slot, spelling) for day in days for spelling in (day, day[:3]))
        return [domain.values(slot)[at] for at in places if at is not None] or days

    @staticmethod
    def _held(task: TaskSearch, slot: str) -> list[str]:
        """What the caller asked of a task for a slot, or else what its venue has."""
        if slot not in task.domain.ontology.slots:
            return []
        wanted = [
            item.value or "" for item in task.ground.constraints() if item.slot == slot and item.op == "="
        ]
        cell = [] if task.venue is None else list(task.domain.venues.cell(task.venue, slot))
        return wanted if len(wanted) == 1 and not task.ground.by_name else cell or wanted

    def _same_input(self, item: Item, form: Form) -> Item:
        if item.value != SAME or item.slot not in form.inputs:
            return item
        tasks = [self.tasks[name] for name in self._recent] if form.inputs[item.slot].kind == "date" else []
        dates = (
            value
            for task in tasks
            for slot in task.domain.ontology.of_kind("date")
            for value in self._held(task, slot)
        )
        return replace(item, value=form.done.get(item.slot) or next(dates, SAME))

    def _locate(self, origin: str, position: Point | None) -> Point | None:
        if origin == HERE:
            return position
        if origin.startswith(MARK):
            names = (self._recent or list(self.tasks)) if origin == THERE else [origin.removeprefix(MARK)]
            places = (self.tasks[name].place(self.tasks[name].venue) for name in names if name in self.tasks)
            return next(filter(None, places), position if origin == THERE else None)
        named = (task.place(row) for task in self.tasks.values() for row in task.ground.search.called(origin))
        return next(filter(None, named), None) or point(origin)

    def turn_to(self, heard: NBest, actions: Mapping[str, Action]) -> None:
        """Follow the likeliest hypothesis, and set aside what it asks of other searches."""
        if not heard:
            return
        acts, score = heard[0].acts, heard[0].score
        self.focus = focus = self._task_in(acts, actions)
        spoken_of = self._router.tasks_in(acts)
        self._note_days(acts)
        self._heard[focus] = self._router.part(acts, focus)
        for name, untracked in self._untracked.items():
            if name in (focus, *spoken_of):
                untracked.note([Hypothesis(self._router.part(e.acts, name), e.score) for e in heard])
        if self.waiting:
            self.waiting = [each for each in self.waiting if not self._is_due(each, focus, wishes(acts))]
        if focus is None:
            self._wait(None, tuple(wishes(acts)), score)
        elif self._recent[:1] != [focus]:
            self._recent = [focus, *(name for name in self._recent if name != focus)]
        for act in acts:
            if act.type == "later" and score >= LIKELY:
                self.waiting = [*self.waiting, Waiting(focus, act.items, score)][-_MOST_WAITING:]
        for name in spoken_of:
            if name != focus:
                self._wait(name, self._asked_of(name, acts), score)

    def _asked_of(self, task: str, acts: Acts) -> tuple[Item, ...]:
        """The wishes and questions that name a task."""
        named = tuple(Act(act.type, tuple(filter(self._router.task_of, act.items))) for act in acts)
        own = self._router.part(named, task)
        return *wishes(own), *items_of(own, "prefer"), *(i for i in items_of(own, "request") if not i.value)

    def _note_days(self, acts: Acts) -> None:
        """Backwards, since the first that is named counts."""
        for act in reversed(acts):
            for item in reversed(act.items):
                if act.type == "about" and item.slot == THIS:
                    self._day = item.value or ""
                if item.value and item.op != "!=" and (weekday := self._weekday_in(item)) is not None:
                    self.weekday = weekday

    def _weekday_in(self, item: Item) -> int | None:
        slot = item.slot.partition(".")[2] if self._router.task_of(item) else item.slot
        if (known := self.task.domain.ontology.columns.get(slot)) and known.kind == "hours":
            return (read_wish(item.value or "") or (None, None))[0]
        return day.weekday() if (day := day_of(item.value or "")) else None

    def _wait(self, task: str | None, items: tuple[Item, ...], score: float) -> None:
        earlier = next((each.items for each in self.waiting if each.task == task), ())
        items = *(item for item in earlier if item.slot not in by_slot(items)), *items
        self.waiting = [each for each in self.waiting if each.task != task]
        if task or items:
            self.waiting.append(Waiting(task, items, score))

    def announced(self, said: Acts) -> Acts:
        """That a search waits, said once, with the first answer of the one before it."""
        if not (self.waiting and self.waiting[0].task and find(said, "inform")) or self.waiting[0].announced:
            return ()
        waiting, parent = self.waiting[0], self.task.domain.ontology.parent
        kinds = [
            Item(item.value or "") for item in waiting.items if item.slot == parent and not self._several
        ]
        return (Act("next", tuple(kinds[:1]) or (Item(waiting.task or ""),)),)

    def note_said(self, said: Acts) -> None:
        if self.waiting and find(said, "next"):
            self.waiting[0] = replace(self.waiting[0], announced=True)

    def belief(self, negligible: float) -> BeliefReport:
        own = self.task.belief(negligible)
        if not self._several:
            return own
        reports = {
            name: own if name == self.focus else self.tasks[name].belief(negligible)
            for name in reversed(self._recent)
        }
        goal, requested, excluded = (
            {
                f"{name}.{slot}": value
                for name, report in reports.items()
                for slot, value in getattr(report, part).items()
            }
            for part in ("goal", "requested", "excluded")
        )
        for name, untracked in self._untracked.items():
            goal |= {f"{name}.{slot}": values for slot, values in untracked.goal.items()}
        for each in self.waiting:
            goal |= each.goal()
        return BeliefReport(goal, own.method, requested, excluded)
