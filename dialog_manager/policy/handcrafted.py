"""The hand-crafted policy: rules in a fixed order, of which the first that applies decides."""

from typing import NamedTuple

from dialog_manager.belief.state import Discourse, Method
from dialog_manager.compiled import Floats, jitable, kernel
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.policy.actions import GLOBAL_ACTIONS, Kind
from dialog_manager.policy.mask import FEW
from dialog_manager.policy.situation import ACCEPTED, Situation, rate_questions, worth_asking


class HandcraftedPolicy(NamedTuple):
    leaving: float = 0.35
    """The probability of `finished` from which it says goodbye, once a request has been answered."""
    meant: float = 0.2
    """The probability from which it acts on a request."""
    doubtful: float = 0.35
    """From here up to `trusted`, a value is confirmed."""
    trusted: float = 0.45
    """Above this an offer, which states the value, is the quicker check."""
    enough: int = 2
    """It stops asking when this many slots are settled, or few venues match,"""
    many: int = 40
    """but it asks once more while more venues than this do."""

    @kernel
    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        weights[by_the_rules(self, index, situation)] = 1.0


@kernel
def by_the_rules(policy: HandcraftedPolicy, index: Index, situation: Situation) -> int:
    facts, action = situation.facts[0], _answer_request(policy, index, situation)
    if action == NOTHING and (facts.disputed != NOTHING or not facts.suits):
        action = _resolve_doubt(policy, index, situation)
    if action == NOTHING and not facts.fits:
        action = _narrow_search(policy, index, situation)
    return _offer_or_wait(situation) if action == NOTHING else action


@jitable
def _answer_request(policy: HandcraftedPolicy, index: Index, situation: Situation) -> int:
    """The likeliest thing that the user asks for, unless the venue on offer is the wrong one."""
    belief, facts, allowed = situation.belief, situation.facts[0], situation.allowed
    leaving = policy.leaving if situation.memory.state[0].served else ACCEPTED
    if allowed[Kind.BYE] and belief.method[Method.FINISHED] > leaving:
        return Kind.BYE.value
    chances = (
        (Kind.BY_NAME.value, belief.method[Method.BYNAME]),
        (Kind.REPEAT.value, belief.discourse[Discourse.REPEAT]),
        (Kind.ALTERNATIVE.value, belief.discourse[Discourse.ALTERNATIVE]),
        (Kind.VERIFY.value, belief.discourse[Discourse.CHECK] * facts.fits),
        (Kind.ANSWER.value, facts.requested * facts.fits),
        (Kind.MORE.value, belief.discourse[Discourse.MORE] * facts.fits),
    )
    best, likeliest = NOTHING, policy.meant
    for action, chance in chances:
        if allowed[action] and chance > likeliest:
            best, likeliest = action, chance
    return best


@jitable
def _resolve_doubt(policy: HandcraftedPolicy, index: Index, situation: Situation) -> int:
    """Choose between two close values, or confirm one; but a doubt about "any" changes no search."""
    for action in range(GLOBAL_ACTIONS, len(situation.actions)):
        kind, goal = situation.actions[action].kind, situation.goals[situation.actions[action].slot]
        disputed = situation.actions[action].slot == situation.facts[0].disputed
        if not situation.allowed[action] or (goal.first <= policy.doubtful and not disputed):
            continue
        close = goal.first + goal.second > ACCEPTED and goal.second > policy.doubtful
        close = close and min(goal.value, goal.runner_up) != ANY
        if close and kind == Kind.SELECT:
            return action
        if (
            not close
            and kind == Kind.CONFIRM
            and (disputed or (goal.first <= policy.trusted and goal.value != ANY))
        ):
            return action
    return NOTHING


@jitable
def _narrow_search(policy: HandcraftedPolicy, index: Index, situation: Situation) -> int:
    """Ask for the parent, then for whatever rules out the most venues."""
    facts = situation.facts[0]
    settled = facts.accepted + facts.doubtful + facts.indifferent
    urged = situation.memory.heard[0].alternative + situation.memory.heard[0].request > 0.5 and settled > 0
    enough = policy.enough + (facts.matches > policy.many and facts.doubtful == 0)
    if situation.allowed[Kind.OFFER] and (facts.matches <= FEW or settled >= enough or urged):
        return NOTHING
    rate_questions(index, situation)
    best, most = NOTHING, 0.0
    for action in range(GLOBAL_ACTIONS, len(situation.actions)):
        slot = situation.actions[action].slot
        goal = situation.goals[slot]
        unknown = situation.actions[action].kind == Kind.REQUEST and goal.first <= policy.doubtful
        worth = worth_asking(index, situation, slot)
        if unknown and situation.allowed[action] and worth > most:
            best, most = action, worth
    return best


@jitable
def _offer_or_wait(situation: Situation) -> int:
    """A venue that suits is offered again only to state what was just asked of it."""
    waits = situation.facts[0].suits and situation.memory.heard[0].constraint < 0.2
    for action in (Kind.OFFER.value, Kind.ANSWER.value, Kind.REQMORE.value):
        if situation.allowed[action] and not (waits and action == Kind.OFFER):
            return action
    return Kind.OFFER.value
