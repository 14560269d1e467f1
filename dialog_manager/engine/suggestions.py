"""Ways forward: the values that are still open, and what would match with one constraint dropped."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dialog_manager.acts import NAME, Act, Acts, Item
from dialog_manager.compiled import Flags, Ints
from dialog_manager.discourse.ground import Ground
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.kinds.number import measure
from dialog_manager.language.message import Relaxation, remark
from dialog_manager.language.slots import profiles, type_slot
from dialog_manager.moves import asked_slot, by_slot

EXAMPLES = 3
_CIRCUMSTANCES = ("area", "near", "price_level", "price")


def open_values(ground: Ground, slot: str, limit: int) -> tuple[list[str], int]:
    """Values of a slot that would find something, the commonest first, and how many there are."""
    domain, kept = ground.domain, ground.constraints()
    kept = [item for item in kept if item.slot != slot or item.op == "!="]
    if slot == domain.ontology.parent:  # "Thai" does not stand in the way of a hotel
        kept = [item for item in kept if not domain.ontology.slots[item.slot].applies_to]
    if not len(domain.venues):
        return list(domain.values(slot)[:limit]), len(domain.values(slot))
    return ground.search.commonest(ground.search.matches(kept), slot, limit)


def examples(ground: Ground, slot: str) -> tuple[Item, ...]:
    known = ground.domain.ontology.slots.get(slot)
    if (
        known is None
        or slot == NAME
        or not known.is_goal
        or known.kind in ("boolean", "hours", "time", "date")
    ):
        return ()
    values = open_values(ground, slot, EXAMPLES)[0] or ground.domain.values(slot)[:EXAMPLES]
    return in_order(ground, slot, values)


def for_prompt(ground: Ground) -> Acts:
    """Examples of an answer to the question that stands."""
    slot = asked_slot(ground.prompt) if ground.prompt[0].type == "request" else None
    return remark("examples", *examples(ground, slot)) if slot else ()


def in_order(ground: Ground, slot: str, values: Sequence[str]) -> tuple[Item, ...]:
    """Numbers are read out from the lowest."""
    numeric = ground.domain.ontology.slots[slot].kind == "number"
    return tuple(Item(slot, value) for value in (sorted(values, key=measure) if numeric else values))


def unrecorded(ground: Ground, unmet: Sequence[Item]) -> Acts:
    """The venues that a refusal rules out only because their cell is empty."""
    search = ground.search
    for slot, items in by_slot(unmet).items():
        if slot != NAME and all(item.op == "!=" for item in items):
            venues = search.matches([item for item in unmet if item.slot != slot])
            empty = venues[ground.domain.venues.columns[slot].firsts(venues.astype(np.int32)) < 0]
            if names := [Item(NAME, search.name_of(venue)) for venue in empty[:EXAMPLES].tolist()]:
                return (Act("unrecorded", (Item(slot), *names)),)
    return ()


def relaxations(ground: Ground, unmet: Sequence[Item], attempt: int = 0) -> tuple[Relaxation, ...]:
    """The best two ways to drop one constraint of a fruitless search. Each attempt leads with another.

    What the user asked for last is what they care for now, so older wishes yield first; where and at what
    price yield before what; and the kind of venue only when nothing else helps.
    """
    slots = ground.domain.ontology.slots
    failing = {slot: ~ground.search.meeting(items) for slot, items in by_slot(unmet).items() if slot in slots}
    failures = np.zeros(ground.codec.index.venues, np.int16)
    for fails in failing.values():
        failures += fails
    near = np.flatnonzero(failures == 1)
    found = {slot: near[fails[near]] for slot, fails in failing.items() if slot != NAME and fails[near].any()}
    newest, known = ground.newest, profiles(ground.domain)
    helpful = [slot for slot in found if slot != type_slot(ground.domain)] or list(found)
    # To drop the newest wish may only lead back to the venue that the user has just turned from.
    onwards = [s for s in helpful if s not in newest or ground.venue is None or ground.venue not in found[s]]
    if not onwards and (wider := _dropping_several(ground, failing, failures)):
        return (wider,)
    helpful = onwards or helpful
    instead = {slot: _instead(ground, found[slot], slot, unmet) for slot in helpful}
    helpful.sort(key=lambda s: (not instead[s], known[s].kind not in _CIRCUMSTANCES, -len(found[s])))
    older = [slot for slot in helpful if slot not in newest] or helpful
    first = attempt % len(older) if older else 0
    best = list(dict.fromkeys([*older[first:], *older[:first], *helpful]))[:2]
    return tuple(Relaxation(slot, len(found[slot]), instead[slot]) for slot in best)


def _dropping_several(
    ground: Ground, failing: Mapping[str, Flags], failures: NDArray[np.int16]
) -> Relaxation | None:
    """Where no one constraint is to blame: those that the closest venue fails, sparing what matters most."""
    known, wished = profiles(ground.domain), ground.newest
    at_once = wished.issuperset(failing.keys() - {NAME, type_slot(ground.domain)})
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


def _instead(ground: Ground, venues: Ints, slot: str, unmet: Sequence[Item]) -> tuple[str, ...]:
    if (kind := ground.domain.ontology.slots[slot].kind) in ("time", "date", "hours"):
        bound = next(item.value or "" for item in unmet if item.slot == slot)
        return tuple(KINDS[kind].nearest(ground.search.commonest(venues, slot, None)[0], bound)[:1])
    if kind != "number":
        return tuple(ground.search.commonest(venues, slot, EXAMPLES)[0])
    return tuple(sorted(ground.search.nearest(venues, slot, unmet)[:EXAMPLES], key=measure))
