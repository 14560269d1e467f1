"""Which of the venues to put forward."""

from dialog_manager.compiled import Ints, jitable, kernel
from dialog_manager.discourse.memory import LIKELY, PLAUSIBLE
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.policy.situation import HINTED, Situation, constrains


@kernel
def next_offer(index: Index, situation: Situation, another: bool) -> int:
    """A match, or NOTHING. With `another`, one that has not been offered."""
    memory, candidates = situation.memory, situation.candidates
    unseen = another or (memory.state[0].another >= LIKELY and situation.facts[0].unseen > 0)
    for word in range(len(candidates)):
        candidates[word] = situation.matches[word] & (~memory.offered[word] if unseen else -1)
    matching.keep_best(index, candidates)
    return _pick(index, situation, candidates, False)


@jitable
def wanted_name(index: Index, situation: Situation) -> int:
    goal, heard = situation.goals[index.name], situation.memory.state[0].name
    believed = goal.value > ANY and goal.first > PLAUSIBLE and situation.memory.heard[0].name < LIKELY
    return goal.value if believed or heard == NOTHING else heard


@jitable
def named_venue(index: Index, situation: Situation, name: int) -> int:
    """Among venues of one name, the user's words choose, then the wishes, then what was talked about."""
    candidates, state = situation.candidates, situation.memory.state[0]
    matching.select_all(index, candidates)
    matching.keep(index, candidates, index.name, name)
    if name == state.name and 0 < state.namesake <= matching.count(candidates):
        venue = NOTHING
        for _ in range(state.namesake):
            venue = matching.following(candidates, venue)
        return venue
    for slot in range(index.goals):
        _narrow(index, candidates, slot, situation.memory.query[slot])
    return _pick(index, situation, candidates, True)


@jitable
def _pick(index: Index, situation: Situation, candidates: Ints, familiar: bool) -> int:
    """The venue on offer gives way only to what was probably said. Fainter hints choose among the others."""
    memory, kind = situation.memory, situation.headlines[0]
    current = memory.state[0].venue
    for slot in range(index.goals):
        if situation.goals[slot].doubt == memory.notes[slot].wish:
            _narrow(index, candidates, slot, situation.goals[slot].doubt)
    if matching.contains(candidates, current):
        return current
    _prefer(index, situation, candidates)
    for slot in range(index.goals):
        if situation.goals[slot].first <= LIKELY:
            _narrow(index, candidates, slot, memory.notes[slot].hoped)
        _avoid(index, situation, candidates, slot, memory.notes[slot].shunned)
        _avoid(index, situation, candidates, slot, memory.notes[slot].denied)
    if current != NOTHING and kind != NOTHING:  # after a hotel, "anything else?" is about hotels
        _narrow(index, candidates, kind, matching.first_value(index, current, kind))
    venue = matching.first_of(candidates, memory.offered, familiar)
    return matching.first_of(candidates, memory.offered, not familiar) if venue == NOTHING else venue


@jitable
def _narrow(index: Index, candidates: Ints, slot: int, value: int) -> None:
    """Keep those that have the value, if any does."""
    if value > ANY and matching.any_has(index, candidates, slot, value):
        matching.keep(index, candidates, slot, value)


@jitable
def _avoid(index: Index, situation: Situation, candidates: Ints, slot: int, value: int) -> None:
    """Drop those that have the value, unless all do."""
    if ANY < value < index.slots[slot].values:
        others = situation.workspace[-len(candidates) :]
        for word in range(len(candidates)):
            others[word] = candidates[word]
        matching.drop(index, others, slot, value)
        if matching.count(others):
            matching.drop(index, candidates, slot, value)


@jitable
def _prefer(index: Index, situation: Situation, candidates: Ints) -> None:
    """Narrow the candidates by each value that is too faint for the search, the likeliest first."""
    ceiling, done = LIKELY, NOTHING
    while True:
        best, likeliest = NOTHING, HINTED
        for slot in range(index.goals):
            first = situation.goals[slot].first
            waiting = first < ceiling or (first == ceiling and slot > done)
            if waiting and first > likeliest and constrains(index, situation, slot, HINTED):
                best, likeliest = slot, first
        if best == NOTHING:
            return
        _narrow(index, candidates, best, situation.goals[best].value)
        ceiling, done = likeliest, best
