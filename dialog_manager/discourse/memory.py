"""What is certain, whichever tracker runs: what the system has done, and what the N-best lists have held."""

from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Ints, Records, jitable, kernel, record
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, words_for
from dialog_manager.domain.observation import Move

MAX_EXCLUSIONS = 128  # beyond this the oldest lapses

# How well something was heard.
FAINT = 0.05
PLAUSIBLE = 0.25
LIKELY = 0.5  # the caller probably said it
SURE = 0.75  # no tracker may overrule it, and a request leaves the policy no choice
TIED = 0.75  # a second value with this share of the first one's probability is as good as it

STATE = record(
    turn=np.int64,
    venue=np.int64,  # on offer, or NOTHING
    by_name=np.bool_,  # the user asked for it by name, so the constraints do not bear on it
    served=np.bool_,  # a request about it has been answered
    name=np.int64,  # the name heard since the last look-up, or NOTHING,
    namesake=np.int64,  # and which venue of that name, from 1; or 0
    another=np.float64,  # the probability that the user is waiting for another venue
    began=np.int64,  # the turn in which the user moved on to another kind of venue, or 0
    exclusions=np.int64,
    narrowed=np.float64,  # the scores so far of hypotheses that constrain more than the parent
    unheard=np.int64,  # turns in a row in which nothing was understood
    move=np.int64,  # the first item of the system's last act,
    slot=np.int64,
    streak=np.int64,  # and how many acts in a row began with it
)
# The score that the last N-best list gave to each kind of turn.
HEARD = record(
    constraint=np.float64,
    name=np.float64,
    request=np.float64,
    check=np.float64,
    alternative=np.float64,
    more=np.float64,
    again=np.float64,
    courtesy=np.float64,  # nothing but hello, thanks, or a yes or no that answers no question
    bye=np.float64,
    survey=np.float64,
)
NOTE = record(
    pending=np.float64,  # the best score of a request that has not been answered
    requested=np.float64,  # in the last list
    checked=np.int64,  # the value of a yes-or-no question in the last list,
    check=np.float64,  # and its score
    voiced=np.float64,  # the scores so far of hypotheses that ask for a value
    wish=np.int64,  # the value that the user probably asked for, until a reply has raised it; or NOTHING
    wished=np.int64,  # the last turn in which they probably asked for or refused a value, or 0
    denied=np.int64,  # the value that they probably said no to last, or NOTHING
    shunned=np.int64,  # the value that they may have refused, or NOTHING
    hoped=np.int64,  # the value of the last yes-or-no question whose answer was no, or NOTHING
    tied=np.int64,  # two new values that the last list could not tell apart, or NOTHING
    rival=np.int64,
    asked=np.int64,  # times that the system has asked for the slot in this search,
    doubted=np.int64,  # and times that it has checked a value of it since the last offer
    told=np.bool_,  # of the venue on offer, since the user's last wish for the slot
)


class Memory(NamedTuple):
    state: Records
    """[1] of STATE."""
    heard: Records
    """[1] of HEARD."""
    notes: Records
    """[slot] of NOTE."""
    offered: Ints
    """The bitset of the venues offered so far."""
    excluded: Ints
    """[exclusion, slot or value]."""
    query: Ints
    """[goal slot]: the value that the table is searched with, or ANY."""

    @staticmethod
    def empty(index: Index) -> "Memory":
        """To be passed to `forget` before use."""
        return Memory(
            state=np.zeros(1, STATE),
            heard=np.zeros(1, HEARD),
            notes=np.zeros(len(index.slots), NOTE),
            offered=np.zeros(words_for(index.venues), np.int64),
            excluded=np.zeros((MAX_EXCLUSIONS, 2), np.int64),
            query=np.zeros(index.goals, np.int64),
        )


@kernel
def forget(memory: Memory) -> None:
    state = memory.state[0]
    state.venue = state.name = state.move = state.slot = NOTHING
    state.turn = state.namesake = state.began = state.exclusions = state.unheard = state.streak = 0
    state.by_name = state.served = False
    state.narrowed = state.another = 0.0
    for note in memory.notes:
        note.wish = note.denied = note.shunned = note.hoped = NOTHING
        note.voiced = 0.0
        note.pending, note.wished, note.asked, note.doubted, note.told = 0.0, 0, 0, 0, False
    memory.offered[:] = 0
    memory.query[:] = ANY
    forget_heard(memory)


@jitable
def forget_heard(memory: Memory) -> None:
    heard = memory.heard[0]
    heard.constraint = heard.name = heard.request = heard.check = heard.alternative = 0.0
    heard.more = heard.again = heard.courtesy = heard.bye = heard.survey = 0.0
    for note in memory.notes:
        note.requested, note.checked, note.check = 0.0, NOTHING, 0.0
        note.tied = note.rival = NOTHING


@kernel
def note_system(index: Index, system: Records, memory: Memory) -> None:
    """Remember an act that the system has made."""
    state = memory.state[0]
    if len(system) == 0:
        return
    same = state.move == system[0].move and state.slot == system[0].slot
    state.move, state.slot, state.streak = system[0].move, system[0].slot, state.streak + 1 if same else 1
    for item in system:
        if item.move == Move.OFFER:
            _note_offer(index, int(item.value), memory)
        elif item.slot != NOTHING:
            _note_item(item, memory)
    if state.move == Move.CONFIRM or state.move == Move.SELECT:
        memory.notes[state.slot].doubted += 1
    elif state.move == Move.OFFER or state.move == Move.NO_MATCH:
        state.name, state.namesake = NOTHING, 0


@jitable
def _note_item(item: np.record, memory: Memory) -> None:
    note = memory.notes[item.slot]
    if item.move == Move.INFORM or item.move == Move.ANSWER:
        memory.state[0].served |= note.pending >= PLAUSIBLE
        note.pending, note.told = 0.0, True
    elif item.move == Move.REQUEST:
        note.asked += 1
    elif item.move != Move.EXCLUDE:  # the value is put to the user, whose answer will tell
        note.wish = NOTHING if item.value == note.wish else note.wish
        note.asked = 0 if item.move == Move.NO_MATCH else note.asked


@jitable
def _note_offer(index: Index, venue: int, memory: Memory) -> None:
    state = memory.state[0]
    if venue != state.venue:
        state.venue, state.by_name, state.served = venue, False, False
        for note in memory.notes:
            note.told, note.asked, note.doubted = False, 0, 0
    memory.notes[index.name].pending = state.another = 0.0
    if venue == NOTHING:
        return
    matching.add(memory.offered, venue)
    if state.name != NOTHING and matching.has(index, venue, index.name, state.name):
        state.by_name = True
    for slot in range(index.goals):  # a reply about a venue says which wishes it does not meet
        note = memory.notes[slot]
        if note.wish != NOTHING and not matching.has(index, venue, slot, note.wish):
            note.wish = NOTHING


@jitable
def is_refused(memory: Memory, slot: int, value: int) -> bool:
    return memory.notes[slot].denied == value or is_excluded(memory, slot, value)


@jitable
def is_excluded(memory: Memory, slot: int, value: int) -> bool:
    for at in range(memory.state[0].exclusions):
        if memory.excluded[at, 0] == slot and memory.excluded[at, 1] == value:
            return True
    return False


@jitable
def is_moot(index: Index, memory: Memory, slot: int) -> bool:
    """Whether the kind of venue that is searched for lacks the slot, so that its exclusions are set aside."""
    return index.parent != NOTHING and not index.applies[slot, memory.query[index.parent]]


@jitable
def exclude(memory: Memory, slot: int, value: int) -> None:
    state = memory.state[0]
    if not is_excluded(memory, slot, value):
        if state.exclusions == MAX_EXCLUSIONS:
            withdraw(memory, memory.excluded[0, 0], memory.excluded[0, 1])
        memory.excluded[state.exclusions, 0], memory.excluded[state.exclusions, 1] = slot, value
        state.exclusions += 1


@jitable
def withdraw(memory: Memory, slot: int, value: int) -> None:
    """Lift the exclusion of one value, or with ANY those of the whole slot."""
    state, excluded, kept = memory.state[0], memory.excluded, 0
    for at in range(state.exclusions):
        if excluded[at, 0] != slot or (value != ANY and excluded[at, 1] != value):
            excluded[kept, 0], excluded[kept, 1] = excluded[at, 0], excluded[at, 1]
            kept += 1
    state.exclusions = kept
    if value in (ANY, memory.notes[slot].shunned):
        memory.notes[slot].shunned = NOTHING
