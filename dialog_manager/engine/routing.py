"""Which of a turn's acts are for which task, and which for the form."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from dialog_manager.acts import Act, Acts, Item
from dialog_manager.moves import find

# fmt: off
OWN = frozenset({
    "answer", "perform", "cancel", "handover", "later", "focus", "prefer", "about", "lacking", "next",
    "nobody", "cannot",
})
"""The types of act that no task's tracker is given."""
ANSWERS = frozenset({"affirm", "negate", "ack", "repeat", "help", "thankyou", "hello"})
_BUSINESS = (
    "inform", "request", "confirm", "deny", "reqalts", "reqmore", "bye", "restart", "options", "count",
    "unknown", "unsupported",
)
# fmt: on


def has_business(acts: Acts) -> bool:
    """Whether any of it is for a search."""
    return find(acts, *_BUSINESS) is not None


def of_types_other_than(act_types: Collection[str], acts: Acts) -> Acts:
    for act in acts:  # nearly always there is none to leave out
        if act.type in act_types:
            return tuple(each for each in acts if each.type not in act_types)
    return acts


class Router:
    def __init__(self, tasks: Collection[str], inputs: Collection[str]) -> None:
        """`tasks` is empty for a domain of one table, whose slots have no prefix."""
        self._tasks, self._inputs = tasks, inputs

    def task_of(self, item: Item) -> str | None:
        task, dot, _ = item.slot.partition(".")
        return task if dot and task in self._tasks else None

    def tasks_in(self, acts: Acts) -> list[str]:
        """In the order in which they are spoken of."""
        if not self._tasks:
            return []
        named = (
            item.slot if act.type == "focus" else self.task_of(item) for act in acts for item in act.items
        )
        return [task for task in dict.fromkeys(named) if task is not None and task in self._tasks]

    def part(self, acts: Acts, task: str | None) -> Acts:
        """What is for a task, in its own names for its slots: its items, and those that name no task."""
        return tuple(self._part(acts, task)) if self._tasks or self.has_inputs(acts) else acts

    def has_inputs(self, acts: Acts) -> bool:
        """Whether any item is the form's."""
        for act in acts if self._inputs else ():
            for item in act.items:
                if item.slot in self._inputs:
                    return True
        return False

    def _part(self, acts: Acts, task: str | None) -> Iterator[Act]:
        for act in acts:
            items = tuple(
                replace(item, slot=item.slot.partition(".")[2]) if self.task_of(item) else item
                for item in act.items
                if self.task_of(item) in (None, task) and item.slot not in self._inputs
            )
            if items or not act.items or act.type in ("affirm", "negate", "reqalts"):
                yield Act(act.type, items)

    def rest(self, acts: Acts, task: str | None) -> Acts:
        """What `part` leaves."""
        others = (
            Act(
                act.type,
                tuple(i for i in act.items if self.task_of(i) not in (None, task) or i.slot in self._inputs),
            )
            for act in acts
        )
        return tuple(act for act in others if act.items)

    def split_reply(self, said: Acts) -> tuple[Acts, Acts]:
        """What a task said, and what the form did. A stated reply has no `acting` to mark that."""
        for at, act in enumerate(said):
            if act.type == "acting" or (act.type in ("request", "confirm") and self.has_inputs((act,))):
                return said[:at], said[at:]
        return said, ()
