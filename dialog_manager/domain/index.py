"""A domain as arrays of integers, for the inner loop.

Slots are numbered with the goal slots first. A slot's values are numbered from 1; 0 is `dontcare`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialog_manager.acts import NAME
from dialog_manager.compiled import Flags, Floats, Ints, Records, jitable, record
from dialog_manager.domain.domain import Domain, per_domain
from dialog_manager.domain.venues import Column

ANY = 0  # the value `dontcare`
NOTHING = -1  # no slot, value or venue
MEMBERS = 16
WORD = 63  # venues in a word of a bitset. The sign bit stays clear, so Python and machine integers agree.

SLOT = record(
    values=np.int64,  # how many, with `dontcare`
    first=np.int64,  # the posting list of its value 0
    askable=np.bool_,
    dependent=np.bool_,  # it applies under some values of the parent only
    prose=np.bool_,  # its cells are descriptions
)


class Index(NamedTuple):
    slots: Records
    goals: int
    """How many of the slots are goal slots."""
    name: int
    parent: int
    """The slot that others depend on, or NOTHING."""
    venues: int
    applies: Flags
    """[goal slot, value of the parent]."""
    cell_start: NDArray[np.int32]
    """[slot, venue + 1]: where each cell's values are in `cell_value`."""
    cell_value: NDArray[np.int32]
    posting_start: Ints
    """For each value of a goal slot, where the non-zero words of its bitset of venues are. In the place of
    `dontcare` stand the venues of which the slot's value is not known."""
    posting_word: Ints
    posting_bits: Ints
    sets: Ints
    """[set, word]: the venues of each range or "either" that a dialogue has mentioned. In its slot,
    set `k` is the value `slots[slot].values + k`."""
    members: Ints
    """[set, MEMBERS]: the first values that each "either" names, and then NOTHING."""
    essential: Flags
    """[goal slot]: no offer makes sense without it, as no train does without where it goes."""
    rank: Floats
    """[venue]: the lowest is offered first, as the nearest branch is. Empty for the table's order."""


@per_domain
def slot_names(domain: Domain) -> tuple[str, ...]:
    """The slots in the order of their numbers."""
    goals = domain.ontology.goal_slots
    return (*goals, *(name for name in domain.ontology.slots if name not in goals))


def words_for(venues: int) -> int:
    return venues // WORD + 1


@per_domain
def index_of(domain: Domain) -> Index:
    ontology, names = domain.ontology, slot_names(domain)
    goals, venues = len(ontology.goal_slots), len(domain.venues)
    columns = [domain.venues.columns[name] for name in names]
    slots = np.zeros(len(names), SLOT)
    slots["values"] = [len(column.values) + 1 for column in columns]
    slots["first"] = np.cumsum(slots["values"]) - slots["values"]
    slots["askable"] = [ontology.slots[name].role == "ask" for name in names]
    slots["dependent"] = [bool(ontology.slots[name].applies_to) for name in names]
    slots["prose"] = [np.mean([0, *(v.count(" ") for v in column.values[:100])]) > 4 for column in columns]
    offsets = np.cumsum([0, *(len(column.entries) for column in columns[:-1])], dtype=np.int32)
    applies = _applicability(domain)
    parent = NOTHING if ontology.parent is None else names.index(ontology.parent)
    kinds = columns[parent].firsts(np.arange(venues, dtype=np.int32)) + 1 if ontology.parent else ANY
    postings = (_postings(column, row[kinds]) for column, row in zip(columns, applies))
    lengths, words, bits = (np.concatenate(part) for part in zip(*postings))
    return Index(
        slots=slots,
        goals=goals,
        name=names.index(NAME),
        parent=parent,
        venues=venues,
        applies=applies,
        cell_start=np.stack([column.starts for column in columns]) + offsets[:, None],
        cell_value=np.concatenate([column.entries for column in columns]) + np.int32(1),
        posting_start=np.concatenate([[0], np.cumsum(lengths)]),
        posting_word=words,
        posting_bits=bits,
        sets=np.zeros((0, words_for(venues)), np.int64),
        members=np.zeros((0, MEMBERS), np.int64),
        essential=np.array([ontology.slots[name].essential for name in names[:goals]]),
        rank=np.zeros(0),
    )


def _postings(column: Column, applicable: Flags) -> tuple[Ints, Ints, Ints]:
    """For each value the number of its non-zero words; then the places and bits of all those words."""
    sizes = np.diff(column.starts)
    unknown, order = np.flatnonzero((sizes == 0) & applicable), np.argsort(column.entries, kind="stable")
    venue = np.concatenate([unknown, np.repeat(np.arange(len(sizes)), sizes)[order]])
    value = np.concatenate([np.full(len(unknown), ANY), column.entries[order] + 1])
    word = venue // WORD
    first = np.flatnonzero(np.diff(value, prepend=NOTHING) | np.diff(word, prepend=NOTHING))
    bits = np.bitwise_or.reduceat(1 << venue % WORD, first)
    return np.bincount(value[first], minlength=len(column.values) + 1), word[first], bits


def _applicability(domain: Domain) -> Flags:
    ontology, parent = domain.ontology, domain.ontology.parent
    applies = np.ones((len(ontology.goal_slots), len(domain.values(parent)) + 1 if parent else 1), np.bool_)
    for row, name in zip(applies, ontology.goal_slots):
        if parent and (wanted := ontology.slots[name].applies_to):
            positions = (domain.position(parent, value) for value in wanted)
            row[1:] = False
            row[[position + 1 for position in positions if position is not None]] = True
    return applies


@jitable
def is_set(index: Index, slot: int, value: int) -> bool:
    """Whether the value stands for several: a range or an "either"."""
    return value >= index.slots[slot].values
