"""From a summary action to a full system act, through the belief and the table."""

from dialog_manager.belief.state import History
from dialog_manager.compiled import Records, jitable, kernel
from dialog_manager.discourse.memory import LIKELY, PLAUSIBLE, SURE, is_moot
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, is_set
from dialog_manager.domain.observation import Move, put
from dialog_manager.policy.actions import Kind
from dialog_manager.policy.choice import named_venue, next_offer, wanted_name
from dialog_manager.policy.mask import PATIENCE, Reason
from dialog_manager.policy.situation import HINTED, Situation, constrains

MAX_ITEMS = 512  # of a system act
DETAILS = 3  # facts in one answer to "tell me more"
HEADLINES = 4  # facts that an offer is filled up to


@kernel
def expand(index: Index, situation: Situation, action: int, previous: Records, act: Records) -> int:
    """Write the act's ITEMs, and say how many there are. `previous` is what the user was answering."""
    kind, slot = situation.actions[action].kind, situation.actions[action].slot
    venue = situation.memory.state[0].venue
    if kind == Kind.REQUEST:
        return put(act, 0, Move.REQUEST, slot, NOTHING)
    if kind in (Kind.CONFIRM, Kind.SELECT):
        at = _question(situation, slot, kind == Kind.SELECT, act)
        if at:
            return at
    if kind in (Kind.OFFER, Kind.ALTERNATIVE):
        return _search(index, situation, kind == Kind.ALTERNATIVE, act)
    if kind == Kind.BY_NAME and wanted_name(index, situation) > ANY:
        return _look_up(index, situation, act)
    if kind in (Kind.MORE, Kind.ANSWER, Kind.VERIFY) and venue != NOTHING:
        at = _answer(index, situation, venue, kind, act)
        at = _tell_more(index, situation, venue, act, at) if kind == Kind.MORE else at
        return _own_up(index, situation, venue, kind, act, at)
    if kind == Kind.REPEAT and situation.facts[0].reason == Reason.UNHEARD:
        return put(act, 0, Move.REPEAT, NOTHING, NOTHING)
    if kind == Kind.REPEAT and len(previous):
        for at in range(len(previous)):
            put(act, at, previous[at].move, previous[at].slot, previous[at].value)
        return min(len(previous), len(act))
    # Without the mask an action may have nothing to say, and then it is a wasted turn.
    return put(act, 0, Move.BYE if kind == Kind.BYE else Move.REQMORE, NOTHING, NOTHING)


@jitable
def _question(situation: Situation, slot: int, selects: bool, act: Records) -> int:
    """About the slot's likeliest values. One that was heard, and is not believed, goes before them."""
    goal, note = situation.goals[slot], situation.memory.notes[slot]
    first, second = goal.value, goal.runner_up
    if selects and note.tied != NOTHING:
        first, second = note.tied, note.rival
    elif goal.doubt != NOTHING and goal.doubt != first:
        first, second = (first, goal.doubt) if selects and first != NOTHING else (goal.doubt, NOTHING)
    if first == NOTHING:
        return 0
    if not selects or second == NOTHING:
        return put(act, 0, Move.CONFIRM, slot, first)
    return put(act, put(act, 0, Move.SELECT, slot, first), Move.SELECT, slot, second)


@jitable
def _search(index: Index, situation: Situation, another: bool, act: Records) -> int:
    memory, venue = situation.memory, next_offer(index, situation, another)
    for slot in range(index.goals):  # the mask has no action for a slot that the system never asks for
        if slot == situation.facts[0].disputed and not index.slots[slot].askable:
            return _question(situation, slot, False, act)
        doubt = situation.goals[slot].doubt
        if venue != NOTHING and doubt != NOTHING and memory.notes[slot].doubted < PATIENCE:
            if another and not matching.has(index, venue, slot, doubt):
                return _question(situation, slot, False, act)
    if venue == NOTHING:
        return _no_match(index, situation, act)
    at = answered = _answer(index, situation, venue, Kind.OFFER.value, act)
    for slot in range(index.goals):
        value = situation.goals[slot].value
        if _holds(act, at, slot):
            continue
        if constrains(index, situation, slot, HINTED) and matching.has(index, venue, slot, value):
            if is_set(index, slot, value):
                at = _quote(index, venue, slot, Move.INFORM, act, at)
            else:
                at = put(act, at, Move.INFORM, slot, value)
        elif _is_restricted(situation, slot) and matching.first_value(index, venue, slot) != NOTHING:
            at = _quote(index, venue, slot, Move.INFORM, act, at)
    if venue != memory.state[0].venue or answered == 1:
        at = _introduce(index, situation, venue, act, at)
    return _own_up(index, situation, venue, Kind.OFFER.value, act, at)


@jitable
def _is_restricted(situation: Situation, slot: int) -> bool:
    if situation.memory.notes[slot].wish > ANY:
        return True
    for at in range(situation.memory.state[0].exclusions):
        if situation.memory.excluded[at, 0] == slot:
            return True
    return False


@jitable
def _no_match(index: Index, situation: Situation, act: Records) -> int:
    """State the whole query, so that the act is true as it stands."""
    memory = situation.memory
    at = put(act, 0, Move.NO_MATCH, NOTHING, NOTHING)
    for slot in range(index.goals):
        if memory.query[slot] != ANY:
            at = put(act, at, Move.NO_MATCH, slot, memory.query[slot])
    for number in range(memory.state[0].exclusions):
        if not is_moot(index, memory, memory.excluded[number, 0]):
            at = put(act, at, Move.EXCLUDE, memory.excluded[number, 0], memory.excluded[number, 1])
    venue = matching.following(situation.matches, NOTHING)
    while venue != NOTHING:
        at = put(act, at, Move.EXCLUDE, index.name, matching.first_value(index, venue, index.name))
        venue = matching.following(situation.matches, venue)
    return at


@jitable
def _look_up(index: Index, situation: Situation, act: Records) -> int:
    name = wanted_name(index, situation)
    venue = named_venue(index, situation, name)
    if venue == NOTHING:
        return put(act, put(act, 0, Move.NO_MATCH, NOTHING, NOTHING), Move.NO_MATCH, index.name, name)
    at = _answer(index, situation, venue, Kind.OFFER.value, act)
    if at == 1:  # nothing was asked, so a few words say what the venue is
        at = _introduce(index, situation, venue, act, at)
    return _own_up(index, situation, venue, Kind.BY_NAME.value, act, at)


@jitable
def _answer(index: Index, situation: Situation, venue: int, kind: int, act: Records) -> int:
    """Name the venue, and answer what was probably asked; on demand, the likeliest at least."""
    memory, at = situation.memory, put(act, 0, Move.OFFER, index.name, venue)
    needed = min(HINTED, situation.facts[0].requested) if kind == Kind.ANSWER else PLAUSIBLE
    for slot in range(len(index.slots)):
        note = memory.notes[slot]
        believed = situation.belief.history[slot, History.REQUESTED] >= needed
        checked = note.check > (0.0 if kind == Kind.VERIFY else LIKELY)
        if slot == index.name:
            continue
        if checked and not is_set(index, slot, note.checked) and note.checked != ANY:
            if note.pending == 0 and matching.has(index, venue, slot, note.checked):
                at = put(act, at, Move.ANSWER, slot, note.checked)
                continue
        if checked or note.pending >= SURE or (note.pending > 0 and believed):
            at = _quote(index, venue, slot, Move.ANSWER, act, at)
    return at


@jitable
def _introduce(index: Index, situation: Situation, venue: int, act: Records, at: int) -> int:
    """Add the main facts that the act lacks: "a restaurant" alone is too little to choose by."""
    room = HEADLINES
    for before in range(1, at):
        room -= act[before].slot != act[before - 1].slot
    for rank in range(len(situation.headlines)):
        slot = situation.headlines[rank]
        if slot != NOTHING and (room > 0 or rank == 0) and not _holds(act, at, slot):
            if matching.first_value(index, venue, slot) != NOTHING:
                at, room = _quote(index, venue, slot, Move.INFORM, act, at), room - 1
    return at


@jitable
def _tell_more(index: Index, situation: Situation, venue: int, act: Records, at: int) -> int:
    """Add a few facts that have not been told, descriptions first."""
    told = 0
    for turn in range(2 * len(index.slots)):
        slot, prose = turn % len(index.slots), turn < len(index.slots)
        new = slot != index.name and not situation.memory.notes[slot].told and not _holds(act, at, slot)
        if new and told < DETAILS and index.slots[slot].prose == prose:
            if matching.first_value(index, venue, slot) != NOTHING:
                at, told = _quote(index, venue, slot, Move.ANSWER, act, at), told + 1
    return at if at > 1 else put(act, at, Move.REQMORE, NOTHING, NOTHING)


@jitable
def _own_up(index: Index, situation: Situation, venue: int, kind: int, act: Records, at: int) -> int:
    """Say which wishes the venue does not meet, and what it has in their place."""
    memory = situation.memory
    if kind != Kind.OFFER and kind != Kind.BY_NAME and situation.facts[0].suits:
        return at
    for admits in (False, True):
        for slot in range(index.goals):
            if not _is_at_stake(index, situation, slot, kind):
                continue
            goal = situation.goals[slot]
            likeliest = goal.value if goal.waived else memory.query[slot]
            doubt = goal.doubt if kind == Kind.OFFER or goal.doubt == memory.notes[slot].wish else NOTHING
            for value in (likeliest, doubt):
                if value > ANY and not matching.has(index, venue, slot, value):
                    at = _admit(index, venue, slot, Move.UNMET.value if admits else NOTHING, value, act, at)
            for number in range(memory.state[0].exclusions):
                value = memory.excluded[number, 1]
                if memory.excluded[number, 0] == slot and matching.may_have(index, venue, slot, value):
                    at = _admit(
                        index, venue, slot, Move.UNAVOIDED.value if admits else NOTHING, value, act, at
                    )
    return at


@jitable
def _is_at_stake(index: Index, situation: Situation, slot: int, kind: int) -> bool:
    """A venue that is asked for by name stands in for all but that turn's wishes. An answer owns up once."""
    state, note = situation.memory.state[0], situation.memory.notes[slot]
    if slot == index.name or is_moot(index, situation.memory, slot):
        return False
    return kind == Kind.OFFER or (note.wished == state.turn if kind == Kind.BY_NAME else not note.told)


@jitable
def _admit(index: Index, venue: int, slot: int, move: int, value: int, act: Records, at: int) -> int:
    """With no move, add the cell itself, so that all the facts go before the admissions."""
    if move != NOTHING:
        return put(act, at, move, slot, value)
    return at if _holds(act, at, slot) else _quote(index, venue, slot, Move.INFORM, act, at)


@jitable
def _holds(act: Records, length: int, slot: int) -> bool:
    for at in range(length):
        if act[at].slot == slot:
            return True
    return False


@jitable
def _quote(index: Index, venue: int, slot: int, move: int, act: Records, at: int) -> int:
    """Add a whole cell. An empty one is the value NOTHING."""
    start, stop = index.cell_start[slot, venue], index.cell_start[slot, venue + 1]
    for entry in range(start, stop):
        at = put(act, at, move, slot, index.cell_value[entry])
    return at if start < stop else put(act, at, move, slot, NOTHING)
