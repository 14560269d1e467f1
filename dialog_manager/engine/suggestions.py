"""Ways forward: the values that are still open, and what would match with one constraint dropped."""

from collections.abc import Sequence

import numpy as np

from dialog_manager.acts import NAME, Item
from dialog_manager.compiled import Ints
from dialog_manager.engine import search
from dialog_manager.engine.state import DialogueState
from dialog_manager.language.message import Relaxation

EXAMPLES = 3
_MAX_NUMBERS = 2000  # looked through for those nearest to a bound


def open_values(state: DialogueState, slot: str, limit: int) -> tuple[list[str], int]:
    """Values of a slot that would find something, the commonest first, and how many there are."""
    domain, kept = state.domain, search.constraints(state)
    kept = [item for item in kept if item.slot != slot or item.op == "!="]
    if slot == domain.ontology.parent:  # "Thai" does not stand in the way of a hotel
        kept = [item for item in kept if not domain.ontology.slots[item.slot].applies_to]
    if not len(domain.venues):
        return list(domain.values(slot)[:limit]), len(domain.values(slot))
    return search.commonest(state, search.matches(state, kept), slot, limit)


def examples(state: DialogueState, slot: str) -> tuple[str, ...]:
    known = state.domain.ontology.slots.get(slot)
    if known is None or slot == NAME or not known.is_goal or known.kind == "boolean":
        return ()
    values = open_values(state, slot, EXAMPLES)[0] or state.domain.values(slot)[:EXAMPLES]
    return tuple(in_order(state, slot, values))


def in_order(state: DialogueState, slot: str, values: Sequence[str]) -> list[str]:
    """Numbers are read out from the lowest."""
    return sorted(values, key=float) if state.domain.ontology.slots[slot].kind == "number" else list(values)


def relaxations(state: DialogueState, unmet: Sequence[Item], attempt: int = 0) -> tuple[Relaxation, ...]:
    """The best two ways to drop one constraint of a fruitless search. Each attempt leads with another.

    What the user asked for last is what they care for now, so older wishes yield first, and the kind of
    venue only when nothing else helps.
    """
    ontology, wished = state.domain.ontology, state.recall.wished
    slots = [slot for slot in dict.fromkeys(item.slot for item in unmet) if slot in ontology.slots]
    met = {slot: search.meeting(state, slot, unmet) for slot in slots}
    failures = np.zeros(state.codec.index.venues, np.int16)
    for meets in met.values():
        failures += ~meets
    near_misses = np.flatnonzero(failures == 1)
    found = {slot: near_misses[~met[slot][near_misses]] for slot in slots if slot != NAME}
    helpful = [slot for slot, venues in found.items() if len(venues)]
    helpful = [slot for slot in helpful if slot != ontology.parent] or helpful
    helpful.sort(
        key=lambda slot: (slot in wished[-1:], bool(ontology.slots[slot].applies_to), -len(found[slot]))
    )
    first = attempt % len(helpful) if helpful else 0
    return tuple(
        Relaxation(slot, len(found[slot]), _instead(state, found[slot], slot, unmet))
        for slot in (helpful[first:] + helpful[:first])[:2]
    )


def _instead(state: DialogueState, venues: Ints, slot: str, unmet: Sequence[Item]) -> tuple[str, ...]:
    if state.domain.ontology.slots[slot].kind != "number":
        return tuple(search.commonest(state, venues, slot, EXAMPLES)[0])
    bounds = [float(item.value or 0) for item in unmet if item.slot == slot]
    values = search.commonest(state, venues, slot, _MAX_NUMBERS)[0]
    values.sort(key=lambda value: min(abs(float(value) - bound) for bound in bounds))
    return tuple(in_order(state, slot, values[:EXAMPLES]))
