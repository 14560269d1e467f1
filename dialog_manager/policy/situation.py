"""All that a policy may look at, and the contract of a policy."""

from typing import NamedTuple, Protocol

import numpy as np

from dialog_manager.belief.state import FIRST_VALUE, INAPPLICABLE, Belief, History
from dialog_manager.compiled import Flags, Floats, Ints, Records, jitable, kernel, record
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, words_for
from dialog_manager.policy.actions import summary_actions
from dialog_manager.policy.memory import Memory, is_excluded

ACCEPTED = 0.8  # a value this likely is trusted, and the database is searched with it
DOUBTFUL = 0.25  # from here up, a value is worth a question or a new offer
HINTED = 0.08  # a wish or request this likely is met where that costs nothing

GOAL = record(
    value=np.int64,  # the likeliest value, or NOTHING,
    first=np.float64,  # and its probability
    runner_up=np.int64,
    second=np.float64,
    applies=np.bool_,
    narrowing=np.float64,  # set by `rate_questions`
)
FACTS = record(
    accepted=np.int64,  # slots that constrain the search
    indifferent=np.int64,  # slots accepted as `dontcare`
    doubtful=np.int64,  # slots with a value that is DOUBTFUL and not accepted
    matches=np.int64,
    unseen=np.int64,  # matches that have not been offered
    fits=np.bool_,  # a venue is on offer, and it meets the accepted constraints
    suits=np.bool_,  # and the doubtful values too
    requested=np.float64,  # the probability of the likeliest unanswered request
)


class Situation(NamedTuple):
    belief: Belief
    memory: Memory
    goals: Records
    """[goal slot] of GOAL."""
    facts: Records
    """[1] of FACTS."""
    matches: Ints
    """The bitset of the venues that meet the accepted constraints."""
    actions: Records
    """[action] of ACTION."""
    allowed: Flags
    """[action]: the mask."""
    workspace: Ints

    @staticmethod
    def empty(index: Index) -> "Situation":
        actions, words = summary_actions(index), words_for(index.venues)
        return Situation(
            belief=Belief.empty(index),
            memory=Memory.empty(index),
            goals=np.zeros(index.goals, GOAL),
            facts=np.zeros(1, FACTS),
            matches=np.zeros(words, np.int64),
            actions=actions,
            allowed=np.zeros(len(actions), np.bool_),
            workspace=np.zeros(2 * matching.SAMPLE + words, np.int64),
        )


class Policy(Protocol):
    """It is made for each dialogue by calling its class, or another factory, with the Domain."""

    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        """Give the summary actions their probabilities. `weights` comes as zeros; a rule sets one to 1.

        Live, the heaviest allowed action is taken. If no allowed action has weight, the first is.
        """


@jitable
def constrains(index: Index, situation: Situation, slot: int, threshold: float) -> bool:
    goal = situation.goals[slot]
    return slot != index.name and goal.applies and goal.first > threshold and goal.value != ANY


@jitable
def is_moot(index: Index, situation: Situation, slot: int) -> bool:
    """Whether the accepted parent rules the slot out, so that its exclusions do not bear on the search."""
    return not situation.goals[slot].applies and situation.goals[index.parent].first > ACCEPTED


@kernel
def summarise(index: Index, situation: Situation) -> None:
    """Reduce the belief to each slot's two likeliest values, and search the database."""
    facts, memory = situation.facts[0], situation.memory
    state = memory.state[0]
    for slot in range(index.goals):
        _summarise_goal(situation, slot)
    facts.accepted = facts.indifferent = facts.doubtful = 0
    facts.suits = state.venue != NOTHING
    matching.select_all(index, situation.matches)
    for slot in range(index.goals):
        goal = situation.goals[slot]
        if index.slots[slot].dependent and situation.goals[index.parent].first > ACCEPTED:
            # Not every tracker knows that a hotel has no cuisine.
            goal.applies = index.applies[slot, situation.goals[index.parent].value]
        if constrains(index, situation, slot, ACCEPTED):
            matching.keep(index, situation.matches, slot, goal.value)
            facts.accepted += 1
        elif constrains(index, situation, slot, DOUBTFUL):
            facts.doubtful += 1
            facts.suits = facts.suits and matching.has(index, state.venue, slot, goal.value)
        elif goal.applies and goal.first > ACCEPTED and slot != index.name:
            facts.indifferent += 1
    for at in range(state.exclusions):
        if not is_moot(index, situation, memory.excluded[at, 0]):
            matching.drop(index, situation.matches, memory.excluded[at, 0], memory.excluded[at, 1])
    facts.matches = matching.count(situation.matches)
    facts.unseen = matching.count_outside(situation.matches, memory.offered)
    facts.fits = state.by_name or matching.contains(situation.matches, state.venue)
    facts.suits = state.by_name or (facts.fits and facts.suits)
    facts.requested = 0.0
    for slot in range(len(index.slots)):
        if memory.notes[slot].pending > 0:
            facts.requested = max(facts.requested, situation.belief.history[slot, History.REQUESTED])


@jitable
def _summarise_goal(situation: Situation, slot: int) -> None:
    belief, goal = situation.belief, situation.goals[slot]
    goal.value = goal.runner_up = NOTHING
    goal.first = goal.second = goal.narrowing = 0.0
    goal.applies = belief.goal[slot, INAPPLICABLE] < 0.5
    for group in range(FIRST_VALUE, belief.groups[slot]):
        probability, value = belief.goal[slot, group], belief.value[slot, group]
        if probability > goal.second and not is_excluded(situation.memory, slot, value):
            if probability > goal.first:
                goal.runner_up, goal.second = goal.value, goal.first
                goal.value, goal.first = value, probability
            else:
                goal.runner_up, goal.second = value, probability


@kernel
def rate_questions(index: Index, situation: Situation) -> None:
    """Set each open slot's `narrowing`: the share of the matches that an answer would rule out."""
    tally = situation.workspace[: matching.SAMPLE]
    sample = situation.workspace[matching.SAMPLE : 2 * matching.SAMPLE]
    taken = matching.take_sample(situation.matches, max(1, situation.facts[0].matches), sample)
    for slot in range(index.goals):
        goal = situation.goals[slot]
        if index.slots[slot].askable and goal.applies and goal.first <= ACCEPTED:
            goal.narrowing = matching.narrowing(index, sample[:taken], slot, tally)


@jitable
def worth_asking(index: Index, situation: Situation, slot: int) -> float:
    """After `rate_questions`. The parent comes first, and a question that was passed over can wait."""
    worth = 2.0 if slot == index.parent else situation.goals[slot].narrowing if index.venues > 0 else 1.0
    return worth / (1 + situation.memory.notes[slot].asked)
