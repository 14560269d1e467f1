"""The part of a goal that no tracker holds: a value that no row has, and the venue that was chosen."""

from collections import defaultdict
from collections.abc import Sequence

from dialog_manager.acts import NAME, THIS, Hypothesis, Item
from dialog_manager.discourse.memory import LIKELY
from dialog_manager.domain.domain import Domain
from dialog_manager.language.anaphora import points_back
from dialog_manager.moves import find, items_of, wishes

_OPEN_CLASS = 10  # values. A slot with so many, as food has, may lack one that callers want


class Untracked:
    def __init__(self, domain: Domain) -> None:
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
