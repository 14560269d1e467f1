"""A tracker's output scored against labelled dialogues, by the rules of DSTC2."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialog_manager.errors import LogError
from dialog_manager.logs.corpus import Paths, read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.scoring.alignment import (
    NOT_SCORED,
    align,
    check_labels,
    find_slots,
    ontology_faults,
    refuse,
)
from dialog_manager.logs.scoring.judging import Judge
from dialog_manager.logs.scoring.metrics import Items, Metrics, measure, pooled
from dialog_manager.logs.scoring.schedules import goals_b, in_play, label_of, methods_b
from dialog_manager.logs.tracker_output import DialogueOutput, TurnOutput, read_tracker_output

if TYPE_CHECKING:
    from dialog_manager.domain.domain import Domain

FEATURED = ("goal.joint", "goal.all", "method", "requested.all")
SCHEDULES = (1, 2)
SCHEMES = ("a", "b")


class _Part(NamedTuple):
    """A component on every turn."""

    items: dict[str, Items]
    """By label scheme. A scheme whose truth the labels do not give is absent."""
    in_play: NDArray[np.bool_]


class Scorecard:
    """Every metric of one tracker output. Each is worked out when it is asked for."""

    def __init__(self, name: str, dialogues: Sequence[Dialogue], parts: dict[str, list[_Part]]) -> None:
        self.name = name
        self.dialogues = dialogues
        self._parts = parts

    @property
    def components(self) -> tuple[str, ...]:
        return tuple(self._parts)

    def items(self, component: str, schedule: int = 2, scheme: str = "a") -> Items:
        if schedule not in SCHEDULES or scheme not in SCHEMES:
            raise LogError(f"no schedule {schedule} with scheme {scheme}: choose 1 or 2, and a or b")
        if component not in self._parts:
            raise LogError(f"no component {component!r}: choose from {', '.join(self._parts)}")
        parts = [part for part in self._parts[component] if scheme in part.items]
        if not parts:
            return Items._make(np.zeros(0, np.int64) for _ in Items._fields)
        items = pooled([part.items[scheme] for part in parts])
        if schedule == 1:
            return items
        return items.where(np.stack([part.in_play for part in parts], axis=1).ravel())

    def metrics(self, component: str, schedule: int = 2, scheme: str = "a") -> Metrics:
        return measure(self.items(component, schedule, scheme))

    def table(self) -> Iterator[tuple[str, int, str, Metrics]]:
        """Component, schedule, scheme and metrics, for all that the official table has."""
        for schedule in SCHEDULES:
            for scheme in SCHEMES:
                for component in self._parts:
                    if scheme == "a" or not component.startswith("requested."):
                        yield component, schedule, scheme, self.metrics(component, schedule, scheme)


def score(
    outputs: Iterable[DialogueOutput],
    dialogues: Iterable[Dialogue],
    domain: "Domain | None" = None,
    name: str = "the output",
) -> Scorecard:
    """`score(outputs, dialogues).metrics("goal.joint")["acc"]` is the figure that papers quote.

    Raises `LogError`, naming each dialogue and turn, unless outputs and labels line up in full.
    """
    return score_all([(name, outputs)], dialogues, domain)[0]


def score_all(
    outputs: Iterable[tuple[str, Iterable[DialogueOutput]]],
    dialogues: Iterable[Dialogue],
    domain: "Domain | None" = None,
) -> list[Scorecard]:
    """Several named outputs, scored on the same items so that they can be compared."""
    dialogues = list(dialogues)
    check_labels(dialogues)
    aligned = [(name, align(output, dialogues, name)) for name, output in outputs]
    if domain is not None:
        for name, turns in aligned:
            faults = ontology_faults(dialogues, domain, turns, name)
            refuse(faults, f"{NOT_SCORED}; without a domain, any value is taken")
    slots = find_slots(dialogues, (turn for _, turns in aligned for turn in turns), domain)
    truth = _Truth(dialogues, slots.goal, slots.requested)
    cards = [Scorecard(name, dialogues, truth.parts(turns)) for name, turns in aligned]
    for card in cards:
        _check_finite(card)
    return cards


def _check_finite(card: Scorecard) -> None:
    """JSON has no NaN, but the output of a fit that has diverged may."""
    for component in ("all", "goal.joint"):
        items = card.items(component, schedule=1)
        broken = np.unique(items.dialogue[~np.isfinite(items.squares)])
        refuse([f"{card.name}: dialogue {card.dialogues[at].id}: a score is not finite" for at in broken])


def score_files(tracks: Sequence[Path], logs: Paths, domain: "Domain | None" = None) -> list[Scorecard]:
    """Tracker output files against logs. A fault anywhere in either is raised, with all the others."""
    outputs = [(str(track), read_tracker_output(track)) for track in tracks]
    faults: list[LogError] = []
    dialogues = list(read_logs(logs, labels=True, on_error=faults.append))
    refuse([str(fault) for fault in faults])
    return score_all(outputs, dialogues, domain)


class _Truth:
    """What the labels and schedules say of every turn, whichever tracker is scored."""

    def __init__(self, dialogues: Sequence[Dialogue], goal: Sequence[str], requested: Sequence[str]) -> None:
        self._goal_slots, self._requested_slots = goal, requested
        self._labels = [label_of(turn) for dialogue in dialogues for turn in dialogue.turns]
        self._in_play = [turn for dialogue in dialogues for turn in in_play(dialogue)]
        self._goals = [
            [label.goal for label in self._labels],
            [goal for dialogue in dialogues for goal in goals_b(dialogue)],
        ]
        methods = [
            [label.method for label in self._labels],
            [method for dialogue in dialogues for method in methods_b(dialogue)],
        ]
        self._methods = {scheme: each for scheme, each in zip(SCHEMES, methods) if None not in each}
        dialogue = np.repeat(np.arange(len(dialogues)), [len(dialogue.turns) for dialogue in dialogues])
        self._judge = Judge(dialogue, goal)

    def parts(self, outputs: Sequence[TurnOutput]) -> dict[str, list[_Part]]:
        goal = {slot: self._goal(slot, outputs) for slot in self._goal_slots}
        requested = {slot: self._requested(slot, outputs) for slot in self._requested_slots}
        independent = [self._judge.independent([p.items[s] for p in goal.values()]) for s in SCHEMES]
        joint = self._judge.joint([output.joint for output in outputs], independent)
        any_slot = np.array([not turn.goal.isdisjoint(goal) for turn in self._in_play])
        method = self._method(outputs)
        return {
            **{_component("goal", slot): [part] for slot, part in goal.items()},
            "goal.all": [*goal.values()],
            "goal.joint": [_Part(dict(zip(SCHEMES, joint)), any_slot)],
            "goal.joint_independent": [_Part(dict(zip(SCHEMES, independent)), any_slot)],
            **{_component("requested", slot): [part] for slot, part in requested.items()},
            "requested.all": [*requested.values()],
            "method": [method],
            "all": [*goal.values(), *requested.values(), method],
        }

    def _goal(self, slot: str, outputs: Sequence[TurnOutput]) -> _Part:
        truths = [[goal.get(slot) for goal in goals] for goals in self._goals]
        items = self._judge.values((output.goal.get(slot) for output in outputs), truths)
        return _Part(dict(zip(SCHEMES, items)), np.array([slot in turn.goal for turn in self._in_play]))

    def _requested(self, slot: str, outputs: Sequence[TurnOutput]) -> _Part:
        items = self._judge.requested(
            [output.requested.get(slot, 0.0) for output in outputs],
            [slot in label.requested for label in self._labels],
        )
        return _Part(dict.fromkeys(SCHEMES, items), np.array([slot in t.requested for t in self._in_play]))

    def _method(self, outputs: Sequence[TurnOutput]) -> _Part:
        items = self._judge.values((output.method for output in outputs), list(self._methods.values()))
        return _Part(dict(zip(self._methods, items)), np.array([turn.method for turn in self._in_play]))


def _component(kind: str, slot: str) -> str:
    """A slot may be called `all` or `joint` too."""
    return f'{kind}."{slot}"' if slot in ("all", "joint", "joint_independent") else f"{kind}.{slot}"
