"""The agenda: a stack of the things that a simulated user means to say."""

from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Ints, Records, jitable, record
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import ASKED, ITEM, Move, put
from dialog_manager.simulation.chance import happens
from dialog_manager.simulation.goal import Goal

MOST_ITEMS = 8  # of a user's act, with the prefixes

ENTRY = record(
    move=np.int64,
    slot=np.int64,
    prefix=np.int64,  # a move that goes before it, as "no" does in "no, north"; or NOTHING
    wrong=np.int64,  # the value that a DENY prefix refuses
    brief=np.bool_,  # "any", with the slot left unsaid
)


class Agenda(NamedTuple):
    entries: Records
    """Top first. Each turn they are the reactions to the system's act, over what the goal still calls for."""
    depth: Ints
    """[1]."""
    act: Records
    """The ITEMs last said."""

    @staticmethod
    def empty(index: Index) -> "Agenda":
        return Agenda(
            np.zeros(2 * len(index.slots) + 8, ENTRY), np.zeros(1, np.int64), np.zeros(MOST_ITEMS, ITEM)
        )


@jitable
def _find(agenda: Agenda, move: int, slot: int) -> int:
    for at in range(agenda.depth[0]):
        if agenda.entries[at].move == move and agenda.entries[at].slot == slot:
            return at
    return NOTHING


@jitable
def append(agenda: Agenda, move: int, slot: int) -> None:
    """Put an entry at the bottom, unless it is there already. Its value is read when it is said."""
    if _find(agenda, move, slot) == NOTHING:
        _fill(agenda.entries[agenda.depth[0]], move, slot)
        agenda.depth[0] += 1


@jitable
def push(agenda: Agenda, move: int, slot: int) -> None:
    """Put an entry on top, in place of any like it."""
    append(agenda, move, slot)
    for at in range(_find(agenda, move, slot), 0, -1):
        agenda.entries[at] = agenda.entries[at - 1]
    _fill(agenda.entries[0], move, slot)


@jitable
def _fill(entry: np.record, move: int, slot: int) -> None:
    entry.move, entry.slot, entry.prefix, entry.wrong, entry.brief = move, slot, NOTHING, NOTHING, False


@jitable
def push_correction(agenda: Agenda, slot: int, prefix: int, wrong: int) -> None:
    push(agenda, Move.INFORM.value, slot)
    entry = agenda.entries[0]
    entry.prefix, entry.wrong = prefix, wrong


@jitable
def push_answer(agenda: Agenda, slot: int, brief: bool) -> None:
    push(agenda, Move.INFORM.value, slot)
    agenda.entries[0].brief = brief


@jitable
def pop(agenda: Agenda, goal: Goal, profile: np.record, stream: Ints) -> int:
    """Say the top entry, and perhaps the next ones if they go with it. Gives the length of the act."""
    length = 0
    for spoken in range(min(agenda.depth[0], MOST_ITEMS // 2)):
        entry = agenda.entries[spoken]
        if spoken:
            follows = (
                entry.move in (Move.INFORM, Move.REQUEST) and agenda.act[length - 1].move != Move.CONFIRM
            )
            if not (follows and spoken < profile.most_items and happens(stream, profile.talkative)):
                break
        if entry.prefix != NOTHING and (entry.prefix == Move.DENY or not spoken):
            slot = entry.slot if entry.prefix == Move.DENY else NOTHING
            length = put(agenda.act, length, entry.prefix, slot, entry.wrong)
        slot, value = entry.slot, NOTHING
        if entry.move == Move.INFORM or entry.move == Move.CONFIRM:
            value = goal.wishes[slot].value
            goal.wishes[slot].said |= entry.move == Move.INFORM
        elif entry.move == Move.REQUEST:
            goal.wishes[slot].requested = True
        length = put(agenda.act, length, entry.move, ASKED if entry.brief and value == ANY else slot, value)
    return length
