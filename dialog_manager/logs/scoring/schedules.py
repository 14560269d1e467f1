"""Which turns DSTC2 scores (schedule 2), and what its label scheme b takes to be true."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dialog_manager.acts import NAME, NONE, THIS, Act, Acts, Item
from dialog_manager.logs.dialogue import Dialogue, Label, LoggedTurn

METHODS = (NONE, "byconstraints", "byname", "byalternatives", "finished")

_NO_MATCH = Item(NAME, NONE)
_ASKING = ("request", "select", "confirm", "confreq")
_NO_WISH = ("confirm", "deny", "unknown", "options", "count")


class InPlay(NamedTuple):
    """What schedule 2 scores on a turn."""

    goal: frozenset[str]
    requested: frozenset[str]
    method: bool


def label_of(turn: LoggedTurn) -> Label:
    assert turn.label is not None, "alignment has refused turns without labels"
    return turn.label


def in_play(dialogue: Dialogue) -> Iterator[InPlay]:
    goal: set[str] = set()
    requested: set[str] = set()
    method = False
    for turn in dialogue.turns:
        asked = None
        for act in turn.prompt or ():
            if act.type in _ASKING:
                slots = [item.slot for item in act.items if act.type != "confreq" or item.value is None]
                asked = slots[-1] if slots else asked
            if act.type in ("confirm", "confreq"):
                goal.update(item.slot for item in act.items if item.value is not None)
            elif act.type == "inform" and requested and _NO_MATCH not in act.items:
                requested.difference_update(item.slot for item in act.items)
        said = _possibly_said(turn)
        for act in said:
            for item in act.items:
                if item.value is None:
                    if act.type == "request":
                        requested.add(item.slot)
                elif item.slot != THIS:
                    goal.add(item.slot)
                elif asked is not None:
                    goal.add(asked)
        method = method or method_of(said) != NONE
        yield InPlay(frozenset(goal), frozenset(requested), method)


def _possibly_said(turn: LoggedTurn) -> Acts:
    """The acts of all hypotheses. A log of bare texts has none, so there the label stands in."""
    if turn.heard is not None:
        return tuple([act for hypothesis in turn.heard for act in hypothesis.acts])
    label = label_of(turn)
    informs = [Act("inform", (Item(slot, value),)) for slot, value in label.goal.items()]
    return (*informs, Act("request", tuple(map(Item, label.requested))), *(label.acts or ()))


def method_of(acts: Acts) -> str:
    """The way of searching that one turn's acts show."""
    types = [act.type for act in acts]
    if "reqalts" in types:
        return "byalternatives"
    if "bye" in types:
        return "finished"
    slots = [i.slot for act in acts if act.type not in _NO_WISH for i in act.items if i.value is not None]
    if NAME in slots:
        return "byname"
    return "byconstraints" if slots or "inform" in types else NONE


def goals_b(dialogue: Dialogue) -> list[Mapping[str, str]]:
    """Scheme b: a value that the system could not help with gives way to the user's next one."""
    failed: set[tuple[str, str | None]] = set()
    goals = []
    for turn in dialogue.turns:
        for act in turn.prompt or ():
            if act.type == "inform" and _NO_MATCH in act.items:
                failed.update((item.slot, item.value) for item in act.items if item.op == "=")
        goal = label_of(turn).goal
        goals.append({s: v for s, v in goal.items() if (s, v) not in failed} if failed else goal)
    for at in range(len(goals) - 2, -1, -1):
        goals[at] = {**goals[at + 1], **goals[at]}
    return goals


def methods_b(dialogue: Dialogue) -> list[str | None]:
    """Scheme b: each turn's own method; None where the true acts are not labelled."""
    return [None if (acts := label_of(turn).acts) is None else method_of(acts) for turn in dialogue.turns]
