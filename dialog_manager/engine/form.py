"""Collecting an action's inputs: the one place that says what may be asked, read back or carried out.

The rule is that of `_is_agreed`. Nothing is carried out unless the last reply read back every value, and the
caller firmly said yes and changed nothing. Among the steps that it allows, `confirming` chooses.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from operator import add

from dialog_manager.acts import NULL, Act, Acts, Item, NBest
from dialog_manager.discourse.inputs import InputBelief, trusted
from dialog_manager.discourse.memory import LIKELY
from dialog_manager.domain.actions import Action
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.kinds.hours import Week
from dialog_manager.engine.checks import fault_in
from dialog_manager.engine.confirming import Answers, Confirming, Evidence, shipped
from dialog_manager.engine.hearing import score_of
from dialog_manager.language.message import counted, remark
from dialog_manager.logs.effect import Effect
from dialog_manager.moves import COURTESIES, find, items_of, wishes

HEARD = 0.3  # a value less likely than this is asked for again, and not checked
FIRM, DISSENT = 0.8, 0.15  # the least score of a yes, and the most of a no or a change beside it
PATIENCE = 2  # times that what to change is asked again

CHANGE = Act("request", (Item("change"),))
_ASIDES = ("request", "confirm", "reqalts", "reqmore", "options", "count", "repeat", "help")
"""A turn of one of these is no failure to hear."""
_HARMLESS = frozenset({"affirm", "perform", "bye", "request", "focus", "about", *COURTESIES})


@dataclass(frozen=True, slots=True)
class Venue:
    """What an action needs of the row on offer."""

    cells: Mapping[str, str]
    week: Week | None = None


class Form:
    def __init__(self, actions: Mapping[str, Action], policy: Confirming | None = None) -> None:
        self.actions, self._policy = actions, policy
        self.inputs = {name: slot for action in actions.values() for name, slot in action.inputs.items()}
        self.belief = InputBelief()
        self.action: Action | None = None
        self.question: Acts = ()
        """What the caller has been asked, if it is the form's."""
        self.done: Mapping[str, str] = {}
        self._last_done: str | None = None
        self.amending = False
        """Whether the caller has spoken of changing one that was made, since the last was done."""
        self._attempt = 0
        self._disputed: Mapping[str, str] = {}
        self._yes = self._no = self._dissent = self._news = 0.0
        self._aside = self._venue_doubt = 0.0
        self._doubts: list[float] = []
        """Of each turn while an action was open, the chance that it was misheard."""
        self._answers: dict[Item, Answers] = {}
        self._unusable: list[Item] = []
        self._is_unheard = False

    def is_addressed(self, acts: Acts) -> bool:
        for act in acts:
            for item in act.items:
                if item.slot in self.inputs:
                    return True
        return find(acts, "perform") is not None

    def listen(self, heard: NBest, task: str | None) -> None:
        self._yes = self._no = self._dissent = self._news = 0.0
        if self.actions:
            self._choose(heard, task)
        if self.action is None:
            return
        self._aside = score_of(heard, *_ASIDES)
        self._unusable, self._is_unheard = [], not heard or heard[0].acts == NULL
        self._doubts += (1 - trusted(each.score) for each in heard[:1])
        given: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        checked = {i.slot: i.value or "" for i in items_of(self.question, "confirm") if i.slot in self.inputs}
        for each in heard:
            values = self._values(each.acts, each.score)
            for slot, value in values:
                given[slot][value] += each.score / sum(other == slot for other, _ in values)
            news = any(checked.get(slot) != value for slot, value in values) or find(each.acts, "deny")
            others = any(act.type not in _HARMLESS and not self._repeats(act) for act in each.acts)
            self._news += each.score * bool(news)
            self._yes += each.score * bool(find(each.acts, "affirm") and not (news or others))
            self._no += each.score * bool(find(each.acts, "negate") and not news)
            self._dissent += each.score * bool(news or find(each.acts, "negate", "cancel", "reqalts"))
        # A no to a read-back counts against all its values, unless the caller then says which is wrong.
        if self._disputed and self._news < LIKELY:
            self.belief.answer(self._disputed, 0.0, FIRM)
        self._disputed = checked if self._is_read_back and self._no >= LIKELY else {}
        if checked and self._yes + self._no and not self._disputed:
            self.belief.answer(checked, self._yes, self._no)
        self._note_answer()
        self._watch_venue(heard)
        for slot, scores in given.items():
            if len(checked) == 1 and slot in checked:  # another value in answer to a check is also a no
                self.belief.refuse(
                    slot, checked[slot], sum(p for value, p in scores.items() if value != checked[slot])
                )
            self.belief.inform(slot, scores)

    def _note_answer(self) -> None:
        """A "no" is lost on the line more often than a "yes", so even no answer tells against a value."""
        answer = self._yes, max(0.0, 1 - self._yes - self._news)
        more = (0.0, 0.0, *answer) if self._is_read_back else (*answer, 0.0, 0.0)
        for item in items_of(self.question, "confirm"):
            self._answers[item] = Answers(*map(add, self._answers.get(item, Answers()), more))

    def _watch_venue(self, heard: NBest) -> None:
        """Words that move the search may have been misheard, and a read-back is easily passed unheeded."""

        def moves(acts: Acts) -> set[Item | Act]:
            wished = (item for item in wishes(acts) if item.slot not in self.inputs)
            return {*wished, *(act for act in acts if act.type == "reqalts")}

        if heard and (moved := moves(heard[0].acts)):
            self._venue_doubt = 1 - trusted(sum(each.score for each in heard if moves(each.acts) == moved))

    @property
    def asks_for_input(self) -> bool:
        asked = (*items_of(self.question, "request"), *items_of(self.question, "confirm"))
        return bool(asked) and all(item.slot in self.inputs for item in asked)

    @property
    def _checked_alone(self) -> str:
        checked = items_of(self.question, "confirm")
        return checked[0].slot if len(checked) == 1 and not self._is_read_back else ""

    def _repeats(self, act: Act) -> bool:
        return act.type == "inform" and all(
            item.slot in self.inputs or item in items_of(self.question, "confirm") for item in act.items
        )

    def _choose(self, heard: NBest, task: str | None) -> None:
        """The action that is probably asked for, by name or by giving one of its inputs."""
        addressed = [each for each in heard if self.is_addressed(each.acts)]
        if not addressed or sum(each.score for each in addressed) < (LIKELY if self.action else HEARD):
            return
        acts, near = addressed[0].acts, sorted(self.actions.values(), key=lambda action: action.task != task)
        named = [self.actions[i.slot] for i in items_of(acts, "perform") if i.slot in self.actions]
        needing = [action for action in near if any(item.slot in action.inputs for item in wishes(acts))]
        self.action = next(iter(named), self.action or next(iter(needing or near), None))

    def _values(self, acts: Acts, score: float) -> list[tuple[str, str]]:
        """Those that a hypothesis gives. What it refuses is weighed at once."""
        assert self.action
        slots, values = self.action.inputs, []
        if score >= LIKELY:
            self.belief.forget(item.slot for item in items_of(acts, "deny") if item.value is None)
        for item in (item for item in wishes(acts) if item.slot in slots):
            if (value := KINDS[slots[item.slot].kind].given(slots[item.slot], item.value or "")) is None:
                self._unusable += [item] * (score >= LIKELY)
            elif item.op == "!=":
                self.belief.refuse(item.slot, value, score)
            else:
                values.append((item.slot, value))
        return values

    @property
    def is_refused(self) -> bool:
        """Whether the caller has said no to going on at all."""
        return self._no >= FIRM and (
            (CHANGE in self.question and find(self.question, "failed") is not None)
            or find(self.question, "unconfirmed") is not None
        )

    def decide(self, venue: Venue, now: datetime) -> Acts:
        """The next question; or, as `unconfirmed(...)`, that the action is now to be carried out.

        That reply is true until the outcome is known, and stays true if it never is.
        """
        assert self.action
        action, best = self.action, {slot: self.belief.best(slot) for slot in self.action.inputs}
        values = {slot: value for slot, (value, p) in best.items() if value is not None and p >= HEARD}
        opening: Acts = Act("acting", (Item(action.name),)), *remark("unusable", *self._unusable[:1])
        likely = {slot: value for slot, value in values.items() if best[slot][1] > LIKELY}
        if fault := fault_in(action, likely, now, venue.week):
            return *opening, *fault, Act("request", (Item(fault[0].items[0].slot),))
        if missing := [slot for slot in action.inputs if slot not in values]:
            asked = [item.slot for item in items_of(self.question, "request") if item.slot in missing]
            return self._asked(opening, Act("request", (Item((asked or missing)[0]),)))
        if self._disputed or (self._checked_alone == action.venue and self._no >= LIKELY):
            return *opening, CHANGE
        if CHANGE in self.question and self._is_unheard and self._attempt < PATIENCE:
            return self._asked(opening, CHANGE)
        whole = Act(
            "confirm", tuple(Item(need, {**venue.cells, **values}[need]) for need in action.section.needs)
        )
        dates = (
            date.fromisoformat(values[name]) for name, slot in action.inputs.items() if slot.kind == "date"
        )
        opening += (Act("dated"),) * any(day.year != now.year for day in dates)
        agreed = self._is_agreed(whole)
        if item := self._to_check(whole, agreed):
            return self._asked(opening, Act("confirm", (item,)))
        if agreed:
            return *opening, Act("unconfirmed", (Item(action.name),)), whole
        return self._asked(
            (*opening, *(Act("besides"),) * (self._last_done == action.name or self.amending)), whole
        )

    def _to_check(self, whole: Act, agreed: bool) -> Item | None:
        assert self.action
        line, values = sum(self._doubts) / max(1, len(self._doubts)), []
        for item in (
            item for item in whole.items if item.slot in self.inputs or item.slot == self.action.venue
        ):
            is_venue, answers = item.slot not in self.inputs, self._answers.get(item, Answers())
            beliefs = [1 - self._venue_doubt] if is_venue else [*self.belief.values[item.slot].values()]
            best, rival = [*beliefs, 0.0][:2]
            if best <= LIKELY and not is_venue:
                return item  # it has not been checked against the clock or the opening hours
            values.append(Evidence(item.slot, item.value or "", is_venue, 1 - best, rival, answers, line))
        chosen = (self._policy or shipped()).to_check(values, agreed) if whole.items[1:] else None
        return chosen and Item(chosen.slot, chosen.value)

    @property
    def _is_read_back(self) -> bool:
        return self.action is not None and len(items_of(self.question, "confirm")) == len(
            self.action.section.needs
        )

    def _is_agreed(self, whole: Act) -> bool:
        return whole in self.question and self._yes >= FIRM and self._dissent <= DISSENT

    def _asked(self, opening: Acts, question: Act) -> Acts:
        again = question in self.question and self._news + self._aside < LIKELY
        return *opening, *counted("again", self._attempt + 1 if again else 0), question

    def note(self, said: Acts) -> None:
        """The form's part of a reply."""
        self.question = said if find(said, "request", "confirm") else ()
        self._attempt = next(
            (int(i.value or 0) for i in items_of(said, "again") if (i.value or "").isdecimal()), 0
        )
        self.belief.forget(item.slot for item in items_of(said, "invalid"))
        for item in items_of(said, "propose"):
            self.belief.set(item.slot, item.value or "")
        if done := items_of(said, "done"):
            self._last_done, self.done = (
                done[0].slot,
                {i.slot: i.value for i in items_of(said, "agreed") if i.value},
            )
        if find(said, "dropped"):
            self.action = None
        if find(said, "done", "cannot"):
            self.amending = Item("change") in items_of(said, "cannot")
        if find(said, "done", "cancel", "cannot"):
            self.action, self._venue_doubt, self._answers = None, 0.0, {}
            self.belief.forget(
                [name for name, slot in self.inputs.items() if slot.kind not in ("person", "phone")]
            )


def concluded(effect: Effect) -> Acts:
    """What is said of an action once its outcome is known."""
    name, values = Item(effect.name), dict(effect.values)
    if effect.status == "done":
        agreed = Act("agreed", tuple(Item(*pair) for pair in effect.values))
        return (
            Act("done", (name, *([Item("reference", effect.reference)] if effect.reference else []))),
            agreed,
            Act("reqmore"),
        )
    read_back = Act("confirm", tuple(Item(*pair) for pair in (values | dict(effect.proposal)).items()))
    if effect.status != "refused":
        return Act("unconfirmed", (name,)), read_back
    failed = Act("failed", (name, *([Item("reason", effect.reason)] if effect.reason else [])))
    return (
        (failed, Act("propose", tuple(Item(*pair) for pair in effect.proposal)), read_back)
        if effect.proposal
        else (failed, CHANGE)
    )
