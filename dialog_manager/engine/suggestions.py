"""Ways forward: the values that are still open, and what would match with one constraint dropped."""

from collections.abc import Sequence

import numpy as np

from dialog_manager.acts import NAME, Item
from dialog_manager.compiled import Ints
from dialog_manager.engine import search
from dialog_manager.engine.state import DialogueState
from dialog_manager.language.message import Relaxation
from dialog_manager.language.slots import profiles, type_slot

EXAMPLES = 3
_CIRCUMSTANCES = ("area", "near", "price_level", "price")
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

    What the user asked for last is what they care for now, so older wishes yield first; where and at what
    price yield before what; and the kind of venue only when nothing else helps.
    """
    found, newest, known = _near_misses(state, unmet), state.recall.wished, profiles(state.domain)
    helpful = [slot for slot in found if slot != type_slot(state.domain)] or list(found)
    # To drop the newest wish may only lead back to the venue that the user has just turned from.
    backwards = [
        slot for slot in helpful if slot in newest and state.venue is not None and state.venue in found[slot]
    ]
    helpful = [slot for slot in helpful if slot not in backwards] or helpful
    instead = {slot: _instead(state, found[slot], slot, unmet) for slot in helpful}
    helpful.sort(key=lambda s: (not instead[s], known[s].kind not in _CIRCUMSTANCES, -len(found[s])))
    older = [slot for slot in helpful if slot not in newest] or helpful
    first = attempt % len(older) if older else 0
    slots = list(dict.fromkeys([*older[first:], *older[:first], *helpful]))[:2]
    return tuple(Relaxation(slot, len(found[slot]), instead[slot]) for slot in slots)


def _near_misses(state: DialogueState, unmet: Sequence[Item]) -> dict[str, Ints]:
    """By slot, the venues that fail on it alone."""
    slots = dict.fromkeys(item.slot for item in unmet if item.slot in state.domain.ontology.slots)
    met = {slot: search.meeting(state, slot, unmet) for slot in slots}
    failures = np.zeros(state.codec.index.venues, np.int16)
    for meets in met.values():
        failures += ~meets
    near = np.flatnonzero(failures == 1)
    found = {slot: near[~meets[near]] for slot, meets in met.items() if slot != NAME}
    return {slot: venues for slot, venues in found.items() if len(venues)}


def _instead(state: DialogueState, venues: Ints, slot: str, unmet: Sequence[Item]) -> tuple[str, ...]:
    if state.domain.ontology.slots[slot].kind != "number":
        return tuple(search.commonest(state, venues, slot, EXAMPLES)[0])
    bounds = [float(item.value or 0) for item in unmet if item.slot == slot]
    values = search.commonest(state, venues, slot, _MAX_NUMBERS)[0]
    values.sort(key=lambda value: min(abs(float(value) - bound) for bound in bounds))
    return tuple(in_order(state, slot, values[:EXAMPLES]))
