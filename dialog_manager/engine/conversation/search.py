"""Questions to the table by name, for replies that the policy has no action for."""

from collections.abc import Iterable, Sequence

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, Item
from dialog_manager.compiled import Flags, Ints
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, WORD, is_set
from dialog_manager.engine.state import DialogueState
from dialog_manager.language.slots import headline_slots
from dialog_manager.policy.memory import LIKELY
from dialog_manager.policy.situation import constrains


def constraints(state: DialogueState) -> list[Item]:
    """What the user probably wants, and what they have ruled out."""
    codec, situation = state.codec, state.situation
    wanted = [
        item
        for slot in range(codec.index.goals)
        if constrains(codec.index, situation, slot, LIKELY)
        for item in codec.items(slot, int(situation.goals[slot].value))
    ]
    return wanted + state.exclusions()


def without(items: Iterable[Item], *slots: str) -> list[Item]:
    return [item for item in items if item.slot not in slots]


def matches(state: DialogueState, items: Sequence[Item]) -> Ints:
    """The venues that meet the constraints, in order."""
    meet = np.ones(state.codec.index.venues, np.bool_)
    for slot in dict.fromkeys(item.slot for item in items):
        meet &= meeting(state, slot, items)
    return np.flatnonzero(meet)


def among(state: DialogueState, venues: Sequence[int], items: Sequence[Item]) -> Ints:
    """Those of the venues that meet the constraints, in the order given."""
    kept = np.array(venues, np.int64)
    for slot in dict.fromkeys(item.slot for item in items):
        kept = kept[meeting(state, slot, items)[kept]]
    return kept


def meeting(state: DialogueState, slot_name: str, items: Sequence[Item]) -> Flags:
    """[venue]: whether it meets those of the constraints that are on one slot."""
    codec, slot = state.codec, state.codec.slot(slot_name)
    own = [item for item in items if item.slot == slot_name and item.value != DONTCARE]
    if not (own and 0 <= slot < codec.index.goals):
        return np.ones(codec.index.venues, np.bool_)
    refused = [codec.value(slot, item.value) for item in own if item.op == "!="]
    words = ~_having(state, slot, refused)
    if wanted := [item for item in own if item.op != "!="]:
        value = codec.constraint(slot, wanted)
        index = codec.index
        a_set = value != NOTHING and is_set(index, slot, value)
        words &= index.sets[value - index.slots[slot].values] if a_set else _having(state, slot, [value])
    bits = np.unpackbits(words.astype("<i8").view(np.uint8), bitorder="little").reshape(-1, 64)
    return bits[:, :WORD].reshape(-1)[: codec.index.venues].view(np.bool_)


def _having(state: DialogueState, slot: int, values: Sequence[int]) -> Ints:
    index = state.codec.index
    words = np.zeros(index.sets.shape[1], np.int64)
    if known := [value for value in values if value > ANY]:
        matching.having_any(index, words, slot, np.array(known, np.int64))
    return words


def commonest(state: DialogueState, venues: Ints, slot: str, limit: int | None) -> tuple[list[str], int]:
    """Up to `limit` of the values that these venues hold, the commonest first, and how many there are."""
    column = state.domain.venues.columns[slot]
    starts, sizes = column.starts[venues], column.starts[venues + 1] - column.starts[venues]
    places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    counts = np.bincount(column.entries[places])
    held = np.flatnonzero(counts)
    best = held[np.argsort(-counts[held], kind="stable")[:limit]]
    return [column.values[value] for value in best.tolist()], len(held)


def called(state: DialogueState, name: str) -> list[int]:
    """The venues with this name."""
    index = state.codec.index
    if (value := state.codec.value(index.name, name)) <= ANY:
        return []
    row = index.slots["first"][index.name] + value
    start, stop = index.posting_start[row : row + 2].tolist()
    postings = zip(index.posting_word[start:stop].tolist(), index.posting_bits[start:stop].tolist())
    return [
        word * WORD + bit for word, bits in postings for bit in range(bits.bit_length()) if bits >> bit & 1
    ]


def facts(state: DialogueState, venue: int, slot: str) -> list[Item]:
    return [Item(slot, value) for value in state.domain.venues.cell(venue, slot)]


def differences(state: DialogueState, venues: Sequence[int]) -> list[str]:
    """The slots to search by in which these venues differ, the most telling first."""
    cell, slots = state.domain.venues.cell, (*headline_slots(state.domain), *state.domain.ontology.goal_slots)
    cells = {slot: {cell(venue, slot) for venue in venues} for slot in slots if slot != NAME}
    return [slot for slot, held in cells.items() if len(held) > 1 and () not in held]


def kinds_with(state: DialogueState, slot: str) -> set[Item]:
    """The kinds of venue that a slot applies to. None, if it applies to all."""
    domain, parent = state.domain, state.domain.ontology.parent or ""
    places = (domain.position(parent, kind) for kind in domain.ontology.slots[slot].applies_to)
    return {Item(parent, domain.values(parent)[place]) for place in places if place is not None}


def name_of(state: DialogueState, venue: int) -> str:
    return state.domain.venues.cell(venue, NAME)[0]
