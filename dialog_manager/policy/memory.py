"""What is certain, whichever tracker runs: what the system has done, and what the N-best lists have held."""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.cues import is_first
from dialog_manager.compiled import Ints, Records, jitable, kernel, record
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, words_for
from dialog_manager.domain.observation import Move, Observation, is_refusal, is_wish

MAX_EXCLUSIONS = 128  # beyond this the oldest lapses
LIKELY = 0.5  # an exclusion is accepted from this score,
PLAUSIBLE = 0.25  # and withdrawn when the value is asked for with this one

STATE = record(
    venue=np.int64,  # on offer, or NOTHING
    by_name=np.bool_,  # the user asked for it by name, so the constraints do not bear on it
    served=np.bool_,  # a request about it has been answered
    name=np.int64,  # the name heard since the last look-up, or NOTHING
    exclusions=np.int64,
    narrowed=np.float64,  # the scores so far of hypotheses that constrain more than the parent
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
    thanks=np.float64,
    bye=np.float64,
)
NOTE = record(
    pending=np.float64,  # the best score of a request that has not been answered
    requested=np.float64,  # in the last list
    checked=np.int64,  # the value of a yes-or-no question in the last list,
    check=np.float64,  # and its score
    asked=np.int64,  # times that the system has asked for the slot in this search
    told=np.bool_,  # of the venue on offer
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

    @staticmethod
    def empty(index: Index) -> "Memory":
        """To be passed to `forget` before use."""
        return Memory(
            state=np.zeros(1, STATE),
            heard=np.zeros(1, HEARD),
            notes=np.zeros(len(index.slots), NOTE),
            offered=np.zeros(words_for(index.venues), np.int64),
            excluded=np.zeros((MAX_EXCLUSIONS, 2), np.int64),
        )


@kernel
def forget(memory: Memory) -> None:
    state = memory.state[0]
    state.venue = state.name = state.move = state.slot = NOTHING
    state.by_name, state.served, state.exclusions, state.streak = False, False, 0, 0
    state.narrowed = 0.0
    for note in memory.notes:
        note.pending, note.asked, note.told = 0.0, 0, False
    memory.offered[:] = 0
    _forget_heard(memory)


@jitable
def _forget_heard(memory: Memory) -> None:
    heard = memory.heard[0]
    heard.constraint = heard.name = heard.request = heard.check = heard.alternative = 0.0
    heard.more = heard.again = heard.thanks = heard.bye = 0.0
    for note in memory.notes:
        note.requested, note.checked, note.check = 0.0, NOTHING, 0.0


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
        elif item.move == Move.REQUEST:
            memory.notes[item.slot].asked += 1
        elif item.move == Move.NO_MATCH and item.slot != NOTHING:
            memory.notes[item.slot].asked = 0
        elif item.move == Move.INFORM or item.move == Move.ANSWER:
            state.served |= memory.notes[item.slot].pending >= PLAUSIBLE
            memory.notes[item.slot].pending, memory.notes[item.slot].told = 0.0, True
    if state.move == Move.OFFER or state.move == Move.NO_MATCH:
        state.name = NOTHING


@jitable
def _note_offer(index: Index, venue: int, memory: Memory) -> None:
    state = memory.state[0]
    if venue != state.venue:
        state.venue, state.by_name, state.served = venue, False, False
        for note in memory.notes:
            note.told, note.asked = False, 0
    memory.notes[index.name].pending = 0.0
    if venue != NOTHING:
        matching.add(memory.offered, venue)
        if state.name != NOTHING and matching.has(index, venue, index.name, state.name):
            state.by_name = True


@kernel
def note_user(index: Index, observation: Observation, memory: Memory) -> None:
    """Remember what an N-best list holds, and accept or withdraw exclusions."""
    state, heard = memory.state[0], memory.heard[0]
    _forget_heard(memory)
    hypotheses, best = observation.hypotheses, 0
    for number in range(len(hypotheses)):
        best = number if hypotheses[number].posterior > hypotheses[best].posterior else best
    for place in range(len(hypotheses)):
        hypothesis = hypotheses[best if place == 0 else place - (place <= best)]
        items = observation.items[hypothesis.start : hypothesis.stop]
        _note_hypothesis(index, items, hypothesis.posterior, memory)
    for note in memory.notes:
        note.pending = max(note.pending, note.requested)
    if heard.constraint + heard.alternative >= LIKELY:
        state.by_name = False
    for item in observation.items:
        if item.move == Move.EXCLUDE and _score_of(observation, item) >= LIKELY:
            _exclude(memory, item.slot, item.value)
        elif state.exclusions and is_wish(item) and _score_of(observation, item) >= PLAUSIBLE:
            # "Any" as the answer to a question leaves "not Chinese" standing; unprompted, it lifts it.
            answers = state.move == Move.REQUEST and state.slot == item.slot
            if item.value != ANY or not answers:
                withdraw(memory, item.slot, item.value)


@jitable
def _note_hypothesis(index: Index, items: Records, score: float, memory: Memory) -> None:
    heard = memory.heard[0]
    constrains = narrows = names = requests = checks = thanks = False
    for at in range(len(items)):
        item = items[at]
        if not is_first(items, at):
            continue
        if is_wish(item) and item.slot == index.name and item.value != ANY:
            if heard.name == 0:  # the best hypothesis comes first
                memory.state[0].name = item.value
            names = names or item.value == memory.state[0].name
        elif is_wish(item) or is_refusal(item):
            constrains, narrows = True, narrows or item.slot != index.parent
        elif item.move == Move.REQUEST:
            memory.notes[item.slot].requested += score
            requests = True
        elif item.move == Move.CONFIRM:
            note = memory.notes[item.slot]
            note.checked = item.value if note.check == 0 else note.checked
            note.check += score
            checks = True
        thanks = thanks or item.move == Move.THANKYOU or item.move == Move.ACK
        heard.alternative += score * (item.move == Move.REQALTS)
        heard.more += score * (item.move == Move.REQMORE)
        heard.again += score * (item.move == Move.REPEAT)
        heard.bye += score * (item.move == Move.BYE)
    memory.state[0].narrowed += score * narrows
    heard.constraint += score * constrains
    heard.name += score * names
    heard.request += score * requests
    heard.check += score * checks
    heard.thanks += score * thanks


@jitable
def _score_of(observation: Observation, item: np.record) -> float:
    score = 0.0
    for hypothesis in observation.hypotheses:
        for other in observation.items[hypothesis.start : hypothesis.stop]:
            if other.move == item.move and other.slot == item.slot and other.value == item.value:
                score += hypothesis.posterior
                break
    return score


@jitable
def is_excluded(memory: Memory, slot: int, value: int) -> bool:
    for at in range(memory.state[0].exclusions):
        if memory.excluded[at, 0] == slot and memory.excluded[at, 1] == value:
            return True
    return False


@jitable
def _exclude(memory: Memory, slot: int, value: int) -> None:
    state = memory.state[0]
    if not is_excluded(memory, slot, value):
        if state.exclusions == MAX_EXCLUSIONS:
            withdraw(memory, memory.excluded[0, 0], memory.excluded[0, 1])
        memory.excluded[state.exclusions, 0], memory.excluded[state.exclusions, 1] = slot, value
        state.exclusions += 1


@jitable
def withdraw(memory: Memory, slot: int, value: int) -> None:
    """Lift the exclusion of one value, or with ANY those of the whole slot."""
    state, kept = memory.state[0], 0
    for at in range(state.exclusions):
        if memory.excluded[at, 0] != slot or (value != ANY and memory.excluded[at, 1] != value):
            memory.excluded[kept, 0], memory.excluded[kept, 1] = (
                memory.excluded[at, 0],
                memory.excluded[at, 1],
            )
            kept += 1
    state.exclusions = kept
