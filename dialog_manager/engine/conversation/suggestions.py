"""Ways forward: the values that are still open, and what would match with one constraint dropped."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dialog_manager.acts import NAME, Item
from dialog_manager.compiled import Flags, Ints
from dialog_manager.domain.kinds.number import distance, measure
from dialog_manager.engine.conversation import search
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
    return sorted(values, key=measure) if state.domain.ontology.slots[slot].kind == "number" else list(values)


def relaxations(state: DialogueState, unmet: Sequence[Item], attempt: int = 0) -> tuple[Relaxation, ...]:
    """The best two ways to drop one constraint of a fruitless search. Each attempt leads with another.

    What the user asked for last is what they care for now, so older wishes yield first; where and at what
    price yield before what; and the kind of venue only when nothing else helps.
    """
    slots = dict.fromkeys(item.slot for item in unmet if item.slot in state.domain.ontology.slots)
    failing = {slot: ~search.meeting(state, slot, unmet) for slot in slots}
    failures = np.zeros(state.codec.index.venues, np.int16)
    for fails in failing.values():
        failures += fails
    near = np.flatnonzero(failures == 1)
    found = {slot: near[fails[near]] for slot, fails in failing.items() if slot != NAME and fails[near].any()}
    newest, known = state.recall.wished, profiles(state.domain)
    helpful = [slot for slot in found if slot != type_slot(state.domain)] or list(found)
    # To drop the newest wish may only lead back to the venue that the user has just turned from.
    onwards = [s for s in helpful if s not in newest or state.venue is None or state.venue not in found[s]]
    if not onwards and (wider := _dropping_several(state, failing, failures)):
        return (wider,)
    helpful = onwards or helpful
    instead = {slot: _instead(state, found[slot], slot, unmet) for slot in helpful}
    helpful.sort(key=lambda s: (not instead[s], known[s].kind not in _CIRCUMSTANCES, -len(found[s])))
    older = [slot for slot in helpful if slot not in newest] or helpful
    first = attempt % len(older) if older else 0
    best = list(dict.fromkeys([*older[first:], *older[:first], *helpful]))[:2]
    return tuple(Relaxation(slot, len(found[slot]), instead[slot]) for slot in best)


def _dropping_several(
    state: DialogueState, failing: Mapping[str, Flags], failures: NDArray[np.int16]
) -> Relaxation | None:
    """Where no one constraint is to blame: those that the closest venue fails, sparing what matters most."""
    known, wished = profiles(state.domain), state.recall.wished
    at_once = wished.issuperset(failing.keys() - {NAME, type_slot(state.domain)})
    newest = [slot for slot in failing if slot in wished and not at_once]
    essence = [slot for slot in failing if known[slot].kind in ("type", "food")]
    closest = np.arange(len(failures))
    for slot in dict.fromkeys([*(failing.keys() & {NAME}), *newest, *essence]):
        if len(spared := closest[~failing[slot][closest]]):
            closest = spared
        elif slot == NAME or slot in newest:
            return None
    if not len(closest):
        return None
    venue = closest[failures[closest].argmin()]
    dropped = [slot for slot, fails in failing.items() if fails[venue]]
    if not 1 < len(dropped) < len(failing):
        return None
    rest = failures - sum(failing[slot].astype(np.int16) for slot in dropped)
    return Relaxation(dropped[0], int(np.count_nonzero(rest == 0)), (), tuple(dropped[1:]))


def _instead(state: DialogueState, venues: Ints, slot: str, unmet: Sequence[Item]) -> tuple[str, ...]:
    if state.domain.ontology.slots[slot].kind != "number":
        return tuple(search.commonest(state, venues, slot, EXAMPLES)[0])
    return tuple(in_order(state, slot, nearest_numbers(state, venues, slot, unmet)[:EXAMPLES]))


def nearest_numbers(state: DialogueState, venues: Ints, slot: str, wanted: Sequence[Item]) -> list[str]:
    """The values that these venues hold, from the nearest to those wanted."""
    bounds = [item.value or "" for item in wanted if item.slot == slot]
    values = search.commonest(state, venues, slot, _MAX_NUMBERS)[0]
    return sorted(values, key=lambda value: min(distance(value, bound) for bound in bounds))
