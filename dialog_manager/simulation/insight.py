"""How a dialogue really stands. A critic may know this in training; the manager never does."""

from enum import IntEnum

import numpy as np

from dialog_manager.belief.perceptron import Vector
from dialog_manager.belief.state import UNMENTIONED, group_of
from dialog_manager.compiled import kernel
from dialog_manager.discourse.memory import PLAUSIBLE
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.policy.situation import ACCEPTED, Situation, constrains
from dialog_manager.simulation.offers import User, is_suitable


class Insight(IntEnum):
    ERROR_RATE = 0
    USELESS = 1
    LAST_CHANCE = 2
    FINISHED = 3
    MISHEARD = 4
    UNASSURED = 5  # constraints that the venue on offer has not been said to meet
    UNSAID = 6
    MISSED = 7  # constraints that were said, by how far the tracker is from believing them
    SUSPECTED_WRONGLY = 8
    ACCEPTED_WRONGLY = 9
    UNTOLD = 10  # requests
    PENDING = 11  # those of them that have been heard
    DETOURS = 12  # a goal to relax or change, an alternative to ask for, a question to be answered
    RIGHT_VENUE = 13
    CARELESS = 14  # how likely the user is to leave with a venue that does not meet a wish
    CONTENT = 15  # the user takes the venue on offer to meet all their wishes: 1 if it does, and -1 if not


@kernel
def describe(index: Index, profile: np.record, user: User, situation: Situation, insights: Vector) -> None:
    mind, plan, belief = user.mind[0], user.goal.plan[0], situation.belief
    insights[:] = 0.0
    insights[Insight.ERROR_RATE] = 2 * profile.error_rate
    insights[Insight.FINISHED] = mind.finished * (1 if mind.success else -1)
    if mind.finished:
        return
    insights[Insight.USELESS] = mind.useless / profile.patience
    insights[Insight.LAST_CHANCE] = mind.useless + 1 >= profile.patience
    insights[Insight.CARELESS] = profile.trusting * (0.5 + profile.forgets) + profile.overlooks
    insights[Insight.MISHEARD] = mind.misheard
    detours = int(plan.flawed != NOTHING) + int(plan.alternative) + int(plan.change)
    insights[Insight.DETOURS] = detours + int(mind.rejected != NOTHING) + int(mind.checking != NOTHING)
    right = mind.venue != NOTHING
    for slot in range(len(index.slots)):
        wish = user.goal.wishes[slot]
        if wish.wanted and not wish.told:
            insights[Insight.UNTOLD] += 0.5
            insights[Insight.PENDING] += 0.5 * (situation.memory.notes[slot].pending > 0)
        if slot >= index.goals:
            continue
        if wish.value != ANY:
            right = right and matching.has(index, mind.venue, slot, wish.value)
            group = group_of(belief, slot, wish.value)
            believed = 0.0 if group == UNMENTIONED else belief.goal[slot, group]
            insights[Insight.UNASSURED] += 0.5 * (not wish.assured)
            insights[Insight.UNSAID] += 0.5 * (not wish.said)
            insights[Insight.MISSED] += (1 - believed) * wish.said
        if situation.goals[slot].value != wish.value:
            insights[Insight.SUSPECTED_WRONGLY] += constrains(index, situation, slot, PLAUSIBLE)
            insights[Insight.ACCEPTED_WRONGLY] += constrains(index, situation, slot, ACCEPTED)
    insights[Insight.RIGHT_VENUE] = right
    insights[Insight.CONTENT] = is_suitable(index, user) * (1 if right else -1)
