"""The action mask. It holds in training, evaluation and live use alike.

It rests on the memory more than on the belief, so that it also holds under a tracker that is still learning.
"""

from dialog_manager.compiled import jitable, kernel
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import Move
from dialog_manager.policy.actions import GLOBAL_ACTIONS, Kind
from dialog_manager.policy.memory import LIKELY, PLAUSIBLE
from dialog_manager.policy.situation import ACCEPTED, DOUBTFUL, Situation

SURE = 0.9  # a request heard with this score leaves the policy no choice
SETTLED = 0.97  # a value this likely is not questioned
FAINT = 0.05  # nor is one less likely than this
FEW = 5  # so few matches need no narrowing
PATIENCE = 2  # the same question is put this often at most


@kernel
def apply_mask(index: Index, situation: Situation) -> None:
    allowed = situation.allowed
    forced = _forced(index, situation)
    if forced != NOTHING:
        allowed[:] = False
        allowed[forced] = True
        return
    choices, asks = 0, False
    for action in range(len(allowed)):
        if action < GLOBAL_ACTIONS:
            allowed[action] = _allows_global(index, situation, action)
        else:
            allowed[action] = _allows_question(index, situation, action)
        choices += allowed[action]
        asks = asks or (allowed[action] and action >= GLOBAL_ACTIONS)
    if asks and _is_premature(index, situation):
        allowed[Kind.OFFER] = False
    if choices == 0:
        allowed[Kind.REQMORE] = True


@jitable
def _is_premature(index: Index, situation: Situation) -> bool:
    """Whether an offer would be a shot in the dark: there are many, and "a restaurant" is all it knows."""
    facts, state, heard = situation.facts[0], situation.memory.state[0], situation.memory.heard[0]
    known = facts.accepted + facts.doubtful + facts.indifferent + state.exclusions
    if index.parent != NOTHING and situation.goals[index.parent].first > DOUBTFUL:
        known -= 1
    blind = known <= 0 or state.narrowed < PLAUSIBLE  # or a model would learn to believe noise, to get past
    return blind and facts.matches > FEW and heard.alternative < LIKELY


@jitable
def _forced(index: Index, situation: Situation) -> int:
    """The one fitting answer to a request that was clearly heard, or NOTHING."""
    heard, facts = situation.memory.heard[0], situation.facts[0]
    on_offer = situation.memory.state[0].venue != NOTHING
    if heard.name >= SURE and index.venues > 0:
        return Kind.BY_NAME.value
    if on_offer and (facts.fits or heard.constraint < LIKELY):
        if heard.alternative >= SURE:
            return Kind.ALTERNATIVE.value
        if heard.check >= SURE:
            return Kind.VERIFY.value
        if heard.request >= SURE:
            return Kind.ANSWER.value
        if heard.more >= SURE:
            return Kind.MORE.value
    if heard.bye >= SURE:
        return Kind.BYE.value
    if heard.constraint < LIKELY and heard.again >= SURE:
        return Kind.REPEAT.value
    if heard.constraint < LIKELY and heard.thanks >= SURE and facts.fits:
        return Kind.REQMORE.value
    return NOTHING


@jitable
def _allows_global(index: Index, situation: Situation, kind: int) -> bool:
    state, heard, facts = situation.memory.state[0], situation.memory.heard[0], situation.facts[0]
    on_offer = state.venue != NOTHING
    if kind == Kind.OFFER:
        wanted = facts.accepted + facts.doubtful + facts.indifferent + state.exclusions > 0
        stale = state.move == Move.NO_MATCH or (facts.suits and state.move in (Move.OFFER, Move.REQMORE))
        return index.venues > 0 and (
            heard.constraint > 0 or ((wanted or heard.alternative > 0) and not stale)
        )
    if kind == Kind.BY_NAME:
        return index.venues > 0 and state.name != NOTHING
    if kind == Kind.ALTERNATIVE:
        return on_offer and heard.alternative > 0
    if kind == Kind.MORE:
        return on_offer and heard.more > 0
    if kind == Kind.ANSWER:
        return on_offer and facts.requested > 0
    if kind == Kind.VERIFY:
        return on_offer and heard.check > 0
    if kind == Kind.REPEAT:
        return heard.again >= PLAUSIBLE
    if kind == Kind.REQMORE:
        looping = state.move == Move.REQMORE and state.streak >= PATIENCE
        return (on_offer or state.move == Move.NO_MATCH) and heard.constraint < SURE and not looping
    return heard.bye >= PLAUSIBLE


@jitable
def _allows_question(index: Index, situation: Situation, action: int) -> bool:
    kind, slot = situation.actions[action].kind, situation.actions[action].slot
    goal, state = situation.goals[slot], situation.memory.state[0]
    if not goal.applies or goal.first > SETTLED:
        return False
    if kind == Kind.REQUEST:
        # The user cannot be asked about a slot before it is known to apply, nor when the search is over.
        early = index.slots[slot].dependent and situation.goals[index.parent].first < LIKELY
        idle = goal.first < FAINT and index.venues > 0 and situation.facts[0].matches <= 1
        fresh = situation.memory.notes[slot].asked < PATIENCE
        return fresh and goal.first <= ACCEPTED and not (idle or (early and goal.first < FAINT))
    move = Move.CONFIRM if kind == Kind.CONFIRM else Move.SELECT
    if state.move == move and state.slot == slot and state.streak >= PATIENCE:
        return False
    return (goal.first if kind == Kind.CONFIRM else goal.second) >= FAINT
