"""Tracker output paired with labelled dialogues. Whatever does not line up is a fault, never left out."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from dialog_manager.acts import DONTCARE, RANGE_OPERATORS
from dialog_manager.errors import LogError
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.scoring.schedules import METHODS, label_of
from dialog_manager.logs.tracker_output import DialogueOutput, TurnOutput

if TYPE_CHECKING:
    from dialog_manager.domain.domain import Domain

MAX_FAULTS_SHOWN = 20
NOT_SCORED = "nothing was scored"

# In the order of DSTC2's ontology, on which its pooled update and ROC figures depend.
_DSTC2_GOAL = ("food", "pricerange", "name", "area")
_DSTC2_REQUESTED = ("addr", "area", "food", "phone", "pricerange", "postcode", "signature", "name")


class Slots(NamedTuple):
    goal: tuple[str, ...]
    requested: tuple[str, ...]


def refuse(faults: Sequence[str], outcome: str = NOT_SCORED) -> None:
    if faults:
        more = len(faults) - MAX_FAULTS_SHOWN
        last = f"and {more:,} more; {outcome}" if more > 0 else outcome
        raise LogError("\n".join((*faults[:MAX_FAULTS_SHOWN], last)))


def check_labels(dialogues: Sequence[Dialogue], outcome: str = NOT_SCORED) -> None:
    turns = [(dialogue, turn) for dialogue in dialogues for turn in dialogue.turns]
    if not turns:
        raise LogError(f"the logs hold no turn; {outcome}")
    refuse(
        [f"{dialogue.place_of(turn)}: no label" for dialogue, turn in turns if turn.label is None], outcome
    )
    faults = [fault for dialogue in dialogues if (fault := _missing_goal(dialogue))]
    some = any(label_of(turn).method is not None for _, turn in turns)
    for dialogue, turn in turns:
        if (method := label_of(turn).method) is None and some:
            faults.append(f"{dialogue.place_of(turn)}: the label has no method, as others do")
        elif method not in (*METHODS, None):
            faults.append(
                f"{dialogue.place_of(turn)}: {method!r} is not a method; they are {', '.join(METHODS)}"
            )
    refuse(faults, outcome)


def _missing_goal(dialogue: Dialogue) -> str | None:
    """A label may leave its goal out only before the first wish of a dialogue whose goals are labelled."""
    labels = [label_of(turn) for turn in dialogue.turns]
    is_needed = not any(label.states_goal for label in labels)
    for turn, label in zip(dialogue.turns, labels):
        if is_needed and not label.states_goal:
            advice = 'give all that the user wants so far, or "goal": {} if that is nothing'
            return f"{dialogue.place_of(turn)}: the label has no goal; {advice}"
        is_needed = is_needed or bool(label.goal)
    return None


def align(outputs: Iterable[DialogueOutput], dialogues: Sequence[Dialogue], name: str) -> list[TurnOutput]:
    """The output for each turn of each dialogue. Dialogues that share an id are paired in order."""
    waiting: defaultdict[str, deque[Sequence[TurnOutput]]] = defaultdict(deque)
    for dialogue_id, turns in outputs:
        waiting[dialogue_id].append(turns)
    aligned: list[TurnOutput] = []
    faults = []
    for dialogue in dialogues:
        if not waiting.get(dialogue.id):
            again = " again: is it given twice?" if dialogue.id in waiting else ""
            faults.append(f"{name}: no output for dialogue {dialogue.id} ({dialogue.place}){again}")
            continue
        turns = waiting[dialogue.id].popleft()
        if (found := len(turns)) != (wanted := len(dialogue.turns)):
            faults.append(
                f"{name}: dialogue {dialogue.id}, turn {min(found, wanted) + 1}: "
                f"the output has {found} turns and the log has {wanted}"
            )
        aligned += turns
    faults += [f"{name}: dialogue {key} is not in the logs" for key, left in waiting.items() for _ in left]
    refuse(faults)
    return aligned


def find_slots(
    dialogues: Sequence[Dialogue], outputs: Iterable[TurnOutput], domain: "Domain | None"
) -> Slots:
    """The domain's slots; without one, those of the labels and outputs, or for DSTC2's calls its own."""
    if domain is not None:
        goal, requested = set(domain.ontology.goal_slots), set(domain.ontology.slots)
    else:
        labels = [label_of(turn) for dialogue in dialogues for turn in dialogue.turns]
        goal = {slot for label in labels for slot in label.goal}
        requested = {slot for label in labels for slot in label.requested}
        for output in outputs:
            goal.update(output.goal, *(values for values, _ in output.joint or ()))
            requested.update(output.requested)
        calls = all(dialogue.is_call for dialogue in dialogues)
        if calls and goal <= set(_DSTC2_GOAL) and requested <= set(_DSTC2_REQUESTED):
            return Slots(_DSTC2_GOAL, _DSTC2_REQUESTED)
    return Slots(_ordered(goal, _DSTC2_GOAL), _ordered(requested, _DSTC2_REQUESTED))


def _ordered(slots: set[str], first: tuple[str, ...]) -> tuple[str, ...]:
    return (*(slot for slot in first if slot in slots), *sorted(slots.difference(first)))


def ontology_faults(
    dialogues: Sequence[Dialogue], domain: "Domain", outputs: Iterable[TurnOutput] = (), name: str = ""
) -> list[str]:
    """Each slot or value of the labels or outputs that the domain lacks, once for each dialogue."""
    slots = domain.ontology.slots

    @cache
    def fault(slot: str, value: str | None) -> str | None:
        if slot not in slots:
            return f"the ontology has no slot {slot!r}"
        if value is None:
            return None
        if not slots[slot].is_goal:
            return f"{slot!r} is not a goal slot of the ontology"
        is_range = slots[slot].kind == "number" and value.startswith(RANGE_OPERATORS)
        if value == DONTCARE or is_range or domain.position(slot, value) is not None:
            return None
        return f"{value!r} is not a value of {slot} in the ontology"

    faults: dict[tuple[str, str, str], str] = {}
    turns = ((dialogue, turn) for dialogue in dialogues for turn in dialogue.turns)
    for (dialogue, turn), output in zip_longest(turns, outputs):
        label = label_of(turn)
        labelled = (*label.goal.items(), *((slot, None) for slot in label.requested))
        for source, pairs in ((dialogue.place, labelled), (name, _named(output) if output else ())):
            for slot, value in pairs:
                if cause := fault(slot, value):
                    message = f"{source}: dialogue {dialogue.id}, turn {turn.number}: {cause}"
                    faults.setdefault((source, dialogue.id, cause), message)
    return list(faults.values())


def _named(output: TurnOutput) -> Iterator[tuple[str, str | None]]:
    yield from ((slot, value) for slot, scores in output.goal.items() for value in scores)
    yield from (pair for values, _ in output.joint or () for pair in values.items())
    yield from ((slot, None) for slot in output.requested)
