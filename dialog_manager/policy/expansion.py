"""From a summary action to a full system act, through the belief and the database."""

from dialog_manager.belief.state import History
from dialog_manager.compiled import Ints, Records, jitable, kernel
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, is_set
from dialog_manager.domain.observation import Move, put
from dialog_manager.policy.actions import Kind
from dialog_manager.policy.mask import SURE
from dialog_manager.policy.memory import LIKELY, PLAUSIBLE
from dialog_manager.policy.situation import ACCEPTED, HINTED, Situation, constrains, is_moot

MAX_ITEMS = 512  # of a system act
DETAILS = 3  # facts in one answer to "tell me more"


@kernel
def expand(index: Index, situation: Situation, action: int, previous: Records, act: Records) -> int:
    """Write the act's ITEMs, and say how many there are. `previous` is the system's last act."""
    kind, slot = situation.actions[action].kind, situation.actions[action].slot
    venue = situation.memory.state[0].venue
    if kind == Kind.REQUEST:
        return put(act, 0, Move.REQUEST, slot, NOTHING)
    if kind in (Kind.CONFIRM, Kind.SELECT) and situation.goals[slot].value != NOTHING:
        goal = situation.goals[slot]
        if kind == Kind.CONFIRM or goal.runner_up == NOTHING:
            return put(act, 0, Move.CONFIRM, slot, goal.value)
        return put(act, put(act, 0, Move.SELECT, slot, goal.value), Move.SELECT, slot, goal.runner_up)
    if kind in (Kind.OFFER, Kind.ALTERNATIVE):
        return _search(index, situation, kind == Kind.ALTERNATIVE, act)
    if kind == Kind.BY_NAME and _wanted_name(index, situation) > ANY:
        return _look_up(index, situation, act)
    if kind in (Kind.MORE, Kind.ANSWER, Kind.VERIFY) and venue != NOTHING:
        at = _answer(index, situation, venue, kind, act, put(act, 0, Move.OFFER, index.name, venue))
        return _describe(index, situation, venue, act, at) if kind == Kind.MORE else at
    if kind == Kind.REPEAT and len(previous):
        for at in range(len(previous)):
            put(act, at, previous[at].move, previous[at].slot, previous[at].value)
        return min(len(previous), len(act))
    # Without the mask an action may have nothing to say, and then it is a wasted turn.
    return put(act, 0, Move.BYE if kind == Kind.BYE else Move.REQMORE, NOTHING, NOTHING)


@jitable
def _search(index: Index, situation: Situation, another: bool, act: Records) -> int:
    memory, candidates = situation.memory, situation.workspace[2 * matching.SAMPLE :]
    for word in range(len(candidates)):
        candidates[word] = situation.matches[word] & (~memory.offered[word] if another else -1)
    if matching.count(candidates) == 0:
        return _no_match(index, situation, act)
    venue = _pick(index, situation, candidates, False)
    at = _answer(index, situation, venue, Kind.OFFER.value, act, put(act, 0, Move.OFFER, index.name, venue))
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
    return at


@jitable
def _pick(index: Index, situation: Situation, candidates: Ints, familiar: bool) -> int:
    """Of the preferred candidates: the one on offer, else one offered before if `familiar`, or a new one."""
    memory = situation.memory
    _prefer(index, situation, candidates)
    venue = memory.state[0].venue
    if not matching.contains(candidates, venue):
        venue = matching.first_of(candidates, memory.offered, familiar)
    if venue == NOTHING:
        venue = matching.first_of(candidates, memory.offered, not familiar)
    return venue


@jitable
def _prefer(index: Index, situation: Situation, candidates: Ints) -> None:
    """Narrow the candidates by each likely value, the likeliest first, as long as some remain."""
    ceiling, done = 2.0, NOTHING
    while True:
        best, likeliest = NOTHING, HINTED
        for slot in range(index.goals):
            first = situation.goals[slot].first
            waiting = first < ceiling or (first == ceiling and slot > done)
            if waiting and first > likeliest and constrains(index, situation, slot, HINTED):
                best, likeliest = slot, first
        if best == NOTHING:
            return
        if matching.any_has(index, candidates, best, situation.goals[best].value):
            matching.keep(index, candidates, best, situation.goals[best].value)
        ceiling, done = likeliest, best


@jitable
def _is_restricted(situation: Situation, slot: int) -> bool:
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
        if constrains(index, situation, slot, ACCEPTED):
            at = put(act, at, Move.NO_MATCH, slot, situation.goals[slot].value)
    for number in range(memory.state[0].exclusions):
        slot = memory.excluded[number, 0]
        if not is_moot(index, situation, slot):
            at = put(act, at, Move.EXCLUDE, slot, memory.excluded[number, 1])
    venue = matching.following(situation.matches, NOTHING)
    while venue != NOTHING:
        at = put(act, at, Move.EXCLUDE, index.name, matching.first_value(index, venue, index.name))
        venue = matching.following(situation.matches, venue)
    return at


@jitable
def _wanted_name(index: Index, situation: Situation) -> int:
    goal, heard = situation.goals[index.name], situation.memory.state[0].name
    trust_belief = goal.value > ANY and situation.memory.heard[0].name < SURE and goal.first > PLAUSIBLE
    return goal.value if trust_belief or heard == NOTHING else heard


@jitable
def _look_up(index: Index, situation: Situation, act: Records) -> int:
    candidates = situation.workspace[2 * matching.SAMPLE :]
    name = _wanted_name(index, situation)
    matching.select_all(index, candidates)
    matching.keep(index, candidates, index.name, name)
    if matching.count(candidates) == 0:
        return put(act, put(act, 0, Move.NO_MATCH, NOTHING, NOTHING), Move.NO_MATCH, index.name, name)
    # Among venues of one name, the constraints choose, and then what has been talked about.
    venue = _pick(index, situation, candidates, True)
    at = _answer(index, situation, venue, Kind.OFFER.value, act, put(act, 0, Move.OFFER, index.name, venue))
    if at > 1:
        return at
    # Nothing was asked, so a few words say what the venue is.
    for slot in range(index.goals):
        if (
            at <= DETAILS
            and index.slots[slot].askable
            and matching.first_value(index, venue, slot) != NOTHING
        ):
            at = _quote(index, venue, slot, Move.INFORM, act, at)
    return at


@jitable
def _answer(index: Index, situation: Situation, venue: int, kind: int, act: Records, at: int) -> int:
    """Add the answers to the questions that were probably asked; on demand, to the likeliest at least."""
    memory = situation.memory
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
def _describe(index: Index, situation: Situation, venue: int, act: Records, at: int) -> int:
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
