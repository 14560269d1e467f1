"""The table that a script's checks are held against."""

from collections.abc import Sequence
from typing import Any, Protocol

from dialog_manager.acts import Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.search import Search
from dialog_manager.logs.turn_log import Turn
from dialog_manager.moves import items_of
from dialog_manager.review.scripts import ScriptError


class Rows(Protocol):
    """A row is whatever `offered` gives, so long as rows can be sorted."""

    def offered(self, turn: Turn) -> Any:
        """The row that a reply is about, or None."""

    def cell(self, row: Any, slot: str) -> list[str]:
        """Its values, in lower case."""

    def meets(self, row: Any, items: Sequence[Item]) -> bool: ...

    def matches(self, items: Sequence[Item]) -> list[Any]:
        """In order."""


class DomainRows:
    """A domain's own. A row is a task and a venue, and a bare slot is of the task last spoken of."""

    def __init__(self, domain: Domain) -> None:
        self._tasks = domain.tasks
        self._searches = {name: Search(Codec(task)) for name, task in self._tasks.items()}
        self._focus = next(iter(self._tasks))

    def offered(self, turn: Turn) -> tuple[str, int] | None:
        self._focus = next((item.slot for item in items_of(turn.said or (), "focus")), self._focus)
        venue = None if turn.venue is None else self._tasks[self._focus].venue(turn.venue)
        return None if venue is None else (self._focus, venue)

    def cell(self, row: tuple[str, int], slot: str) -> list[str]:
        task, own = self._placed(slot, row[0])
        return [value.lower() for value in self._tasks[task].venues.cell(row[1], own)] * (task == row[0])

    def meets(self, row: tuple[str, int], items: Sequence[Item]) -> bool:
        return not items or row in self.matches(items)

    def matches(self, items: Sequence[Item]) -> list[tuple[str, int]]:
        placed = [self._placed(item.slot, self._focus) for item in items]
        task = placed[0][0] if placed else self._focus
        if any(other != task for other, _ in placed):
            raise ScriptError("the constraints are of several tasks")
        own = [Item(slot, item.value, item.op) for (_, slot), item in zip(placed, items)]
        goals = self._tasks[task].ontology.goal_slots
        rows = [(task, venue) for venue in self._searches[task].matches(own).tolist()]
        # A search passes over details, but a check on one must be able to fail.
        for item in (item for item in own if item.slot not in goals):
            if item.op not in ("=", "!="):
                raise ScriptError(f"{item.slot} is a detail, so it takes only = and !=")
            value = (item.value or "").lower()
            rows = [row for row in rows if (value in self.cell(row, item.slot)) == (item.op == "=")]
        return rows

    def _placed(self, slot: str, task: str) -> tuple[str, str]:
        named, _, rest = slot.partition(".")
        task, own = (named, rest) if rest and named in self._tasks else (task, slot)
        if own not in (columns := self._tasks[task].venues.columns):
            raise ScriptError(f"no slot {slot!r}; there are {', '.join(columns)}")
        return task, own
