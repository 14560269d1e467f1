"""The action mask. It holds under every policy, in training, evaluation and live use alike.

It rests on the memory more than on the belief, so that it also holds under a tracker that is still learning.
With the expansion it keeps one law: no offer passes over a wish in silence.
"""

from enum import IntEnum

from dialog_manager.compiled import jitable, kernel
from dialog_manager.discourse.memory import FAINT, LIKELY, PLAUSIBLE, SURE, TIED
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import Move
from dialog_manager.policy.actions import GLOBAL_ACTIONS, SLOT_KINDS, Kind
from dialog_manager.policy.choice import next_offer
from dialog_manager.policy.situation import ACCEPTED, Situation, rate_questions, worth_asking

SETTLED = 0.97  # a value this likely is not questioned
FEW = 5  # so few matches need no narrowing
PATIENCE = 2  # the same question is put this often at most
RETRIES = 3  # times in a row that it says it has not understood, before the policy moves things on
_RIVAL = 0.15  # a less likely value is not named as a choice
_QUESTIONS = len(SLOT_KINDS)
_CONFIRM, _SELECT = map(SLOT_KINDS.index, (Kind.CONFIRM, Kind.SELECT))  # their places after a slot's request


class Reason(IntEnum):
    """Why an action was taken."""

    POLICY = 0
    ASKED = 1  # the user clearly asked for it
    UNHEARD = 2  # nothing was understood
    TIED = 3  # two values are about as likely
    NO_CHOICE = 4  # the mask allows nothing else


@kernel
def apply_mask(index: Index, situation: Situation) -> None:
    allowed, facts = situation.allowed, situation.facts[0]
    facts.disputed = _disputed(index, situation)
    forced, facts.reason = _forced(index, situation)
    allowed[:] = False
    if forced != NOTHING:
        allowed[forced] = True
        return
    choices = _allow_questions(index, situation)
    premature = choices > 0 and _is_premature(index, situation)
    for kind in range(GLOBAL_ACTIONS):
        allowed[kind] = not (premature and kind == Kind.OFFER) and _allows(index, situation, kind)
        choices += allowed[kind]
    if choices == 0:
        allowed[Kind.REQMORE] = True
    facts.reason = Reason.POLICY.value if choices > 1 else Reason.NO_CHOICE.value


@jitable
def _disputed(index: Index, situation: Situation) -> int:
    """A slot whose doubtful value the next offer would break, and that may still be asked about."""
    memory, venue = situation.memory, NOTHING
    for slot in range(index.goals):
        doubt = situation.goals[slot].doubt
        if doubt != NOTHING and memory.notes[slot].doubted < PATIENCE:
            if venue == NOTHING:
                venue = next_offer(index, situation, False)
            if venue == NOTHING or not matching.has(index, venue, slot, doubt):
                return slot if venue != NOTHING or doubt == memory.notes[slot].wish else NOTHING
    return NOTHING


@jitable
def _question(situation: Situation, kind: int, slot: int) -> int:
    """The action that puts a question about a slot, or NOTHING if the system does not ask about it."""
    for action in range(GLOBAL_ACTIONS + kind - Kind.REQUEST.value, len(situation.actions), _QUESTIONS):
        if situation.actions[action].slot == slot:
            return action
    return NOTHING


@jitable
def _forced(index: Index, situation: Situation) -> tuple[int, int]:
    """The one fitting action, or NOTHING; and the Reason."""
    memory = situation.memory
    if 0 < memory.state[0].unheard <= RETRIES:
        return Kind.REPEAT.value, Reason.UNHEARD.value
    asked = _asked_for(index, situation)
    if asked != NOTHING:
        return asked, Reason.ASKED.value
    if memory.heard[0].constraint >= LIKELY and memory.heard[0].name < LIKELY:
        for slot in range(index.goals):
            goal = situation.goals[slot]
            tied = goal.second >= max(PLAUSIBLE, TIED * goal.first) and min(goal.value, goal.runner_up) > ANY
            tied = tied or memory.notes[slot].tied != NOTHING
            if tied and goal.applies and index.slots[slot].askable and memory.notes[slot].doubted < PATIENCE:
                return _question(situation, Kind.SELECT.value, slot), Reason.TIED.value
    return NOTHING, Reason.POLICY.value


@jitable
def _asked_for(index: Index, situation: Situation) -> int:
    """The answer to a request that was clearly heard, or NOTHING."""
    state, heard, facts = situation.memory.state[0], situation.memory.heard[0], situation.facts[0]
    wishes, clear = heard.constraint >= LIKELY, facts.disputed == NOTHING and index.venues > 0
    if heard.name >= SURE and index.venues > 0:
        return Kind.BY_NAME.value
    if state.venue != NOTHING and not _has_moved_on(index, situation):
        if heard.alternative >= SURE and clear:
            return Kind.ALTERNATIVE.value
        if heard.check >= SURE:
            return Kind.VERIFY.value
        if heard.request >= SURE:
            return Kind.ANSWER.value
        if heard.more >= SURE:
            return Kind.MORE.value
    if heard.bye >= SURE:
        return Kind.BYE.value
    if heard.again >= SURE and not wishes:
        return Kind.REPEAT.value
    if clear and heard.survey >= LIKELY and facts.matches <= 1:
        return Kind.OFFER.value
    if clear and state.venue == NOTHING and state.move != Move.HELLO and not wishes:
        # "Just pick one"; or a question about a venue that was not found, which gets the way forward again.
        in_vain = facts.matches == 0 and heard.request + heard.check + heard.more >= SURE
        if heard.alternative >= SURE or in_vain:
            return Kind.OFFER.value
    if heard.courtesy >= SURE:
        if state.move == Move.REQUEST and situation.memory.notes[state.slot].asked < PATIENCE:
            return _question(situation, Kind.REQUEST.value, state.slot)
        if state.move in (Move.OFFER, Move.NO_MATCH, Move.REQMORE) and (facts.suits or facts.matches == 0):
            return Kind.REQMORE.value
    return NOTHING


@jitable
def _is_renamed(index: Index, situation: Situation) -> bool:
    """Whether the user probably asks by name for another venue than the one on offer."""
    state, goal = situation.memory.state[0], situation.goals[index.name]
    believed = goal.value == state.name and goal.first > LIKELY
    if state.name == NOTHING or index.venues == 0:
        return False
    if not (believed or situation.memory.heard[0].name >= LIKELY):
        return False
    return state.venue == NOTHING or not matching.has(index, state.venue, index.name, state.name)


@jitable
def _has_moved_on(index: Index, situation: Situation) -> bool:
    """Whether the user has probably just asked for something that the venue on offer is not."""
    searches = situation.memory.heard[0].constraint >= LIKELY and not situation.facts[0].fits
    return searches or _is_renamed(index, situation)


@jitable
def _is_premature(index: Index, situation: Situation) -> bool:
    """Whether an offer would be a shot in the dark: there are many, and "a restaurant" is all it knows."""
    facts, state, heard = situation.facts[0], situation.memory.state[0], situation.memory.heard[0]
    for slot in range(index.goals):
        unknown = situation.goals[slot].first < LIKELY and situation.memory.notes[slot].asked < PATIENCE
        if index.essential[slot] and unknown and facts.matches > 1 and state.venue == NOTHING:
            return True
    known = facts.accepted + facts.doubtful + facts.indifferent + state.exclusions
    if index.parent != NOTHING and situation.goals[index.parent].first > PLAUSIBLE:
        known -= 1
    blind = known <= 0 or state.narrowed < PLAUSIBLE  # or a model would learn to believe noise, to get past
    return blind and facts.matches > FEW and heard.alternative < LIKELY


@jitable
def _allows(index: Index, situation: Situation, kind: int) -> bool:
    state, heard, facts = situation.memory.state[0], situation.memory.heard[0], situation.facts[0]
    on_offer = state.venue != NOTHING
    if kind == Kind.OFFER or kind == Kind.ALTERNATIVE:
        if index.venues == 0 or _is_renamed(index, situation):
            return False
        if facts.disputed != NOTHING and index.slots[facts.disputed].askable:
            return False
        if kind == Kind.ALTERNATIVE:
            return on_offer and heard.alternative > 0 and (state.another >= LIKELY or not facts.fits)
        wanted = facts.accepted + facts.doubtful + facts.indifferent + state.exclusions > 0
        stale = state.move == Move.NO_MATCH or (facts.suits and state.move in (Move.OFFER, Move.REQMORE))
        return heard.constraint >= FAINT or ((wanted or heard.alternative > 0) and not stale)
    if kind == Kind.BY_NAME:
        if state.name == NOTHING or index.venues == 0:
            return False
        # A doubtful name may open the talk, but takes the place of no venue and no search.
        blank = not on_offer and facts.accepted + facts.doubtful + state.exclusions == 0
        same = on_offer and heard.name > 0 and matching.has(index, state.venue, index.name, state.name)
        return (
            blank
            or _is_renamed(index, situation)
            or (same and situation.goals[index.name].value == state.name)
        )
    if kind in (Kind.MORE, Kind.ANSWER, Kind.VERIFY):
        asked = heard.more if kind == Kind.MORE else heard.check if kind == Kind.VERIFY else facts.requested
        return on_offer and asked > 0 and not _has_moved_on(index, situation)
    if kind == Kind.REPEAT:
        return heard.again >= PLAUSIBLE
    if kind == Kind.REQMORE:
        looping = state.move == Move.REQMORE and state.streak >= PATIENCE
        waiting = heard.constraint >= SURE or _has_moved_on(index, situation)
        return (on_offer or state.move == Move.NO_MATCH) and not (looping or waiting)
    return heard.bye >= PLAUSIBLE


@jitable
def _allow_questions(index: Index, situation: Situation) -> int:
    """Gives their number. Of the slots that nothing is known of, only one may be asked for."""
    state, allowed = situation.memory.state[0], situation.allowed
    choices, best, most, searching = 0, NOTHING, 0.0, _is_searching(index, situation)
    for request in range(GLOBAL_ACTIONS, len(allowed), _QUESTIONS):
        slot = situation.actions[request].slot
        goal, note = situation.goals[slot], situation.memory.notes[slot]
        if not goal.applies or goal.waived or (goal.first > SETTLED and slot != situation.facts[0].disputed):
            continue
        if note.doubted < PATIENCE:
            allowed[request + _CONFIRM] = goal.first >= FAINT or goal.doubt != NOTHING
            allowed[request + _SELECT] = goal.second >= _RIVAL and min(goal.value, goal.runner_up) > ANY
        if note.asked < PATIENCE and FAINT <= goal.first <= ACCEPTED:
            allowed[request] = True
        elif note.asked < PATIENCE and goal.first < FAINT and goal.doubt == NOTHING and searching:
            # The user cannot be asked about a slot before it is known to apply.
            if not (index.slots[slot].dependent and situation.goals[index.parent].first < LIKELY):
                rate_questions(index, situation)
                worth = worth_asking(index, situation, slot)
                allowed[request] = worth > 0 and state.slot == slot
                if worth > most and state.slot != slot:
                    best, most = request, worth
        choices += allowed[request] + allowed[request + _CONFIRM] + allowed[request + _SELECT]
    if best != NOTHING:
        allowed[best] = True
    return choices + (best != NOTHING)


@jitable
def _is_searching(index: Index, situation: Situation) -> bool:
    """Whether a new question is in place. One who adjusts a search that has had its offer expects a venue."""
    memory, facts, kind = situation.memory, situation.facts[0], situation.headlines[0]
    venue = memory.state[0].venue
    if venue == NOTHING:
        return index.venues == 0 or facts.matches > 1
    same_kind = kind == NOTHING or matching.has(index, venue, kind, memory.query[kind])
    return facts.matches > 1 and not (facts.suits or (same_kind and memory.heard[0].constraint >= SURE))
