"""All that a policy may look at, and the contract of a policy."""

from typing import NamedTuple, Protocol

import numpy as np

from dialog_manager.belief.state import FIRST_VALUE, INAPPLICABLE, Belief, History
from dialog_manager.compiled import Flags, Floats, Ints, Records, jitable, kernel, record
from dialog_manager.discourse.memory import LIKELY, PLAUSIBLE, Memory, is_moot, is_refused
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, words_for
from dialog_manager.policy.actions import summary_actions

ACCEPTED = 0.8  # a value this likely is trusted. The table is searched with it from LIKELY.
HINTED = 0.08  # a wish or request this likely is met where that costs nothing

GOAL = record(
    value=np.int64,  # the likeliest value, or NOTHING,
    first=np.float64,  # and its probability
    runner_up=np.int64,
    second=np.float64,
    applies=np.bool_,
    doubt=np.int64,  # a value that the user may well want, and that the search does not use; or NOTHING
    waived=np.bool_,  # the value is left over from another search, and would leave this one with nothing
    narrowing=np.float64,  # set by `rate_questions`
)
FACTS = record(
    accepted=np.int64,  # slots with an ACCEPTED value
    indifferent=np.int64,  # slots accepted as `dontcare`
    doubtful=np.int64,  # slots with a value that is PLAUSIBLE and not accepted
    matches=np.int64,
    unseen=np.int64,  # matches that have not been offered
    fits=np.bool_,  # a venue is on offer, and it is among the matches
    suits=np.bool_,  # and it meets the doubts too
    requested=np.float64,  # the probability of the likeliest unanswered request
    rated=np.bool_,  # `rate_questions` has run in this turn
    disputed=np.int64,  # set by the mask: the slot whose doubt the next offer would break, or NOTHING,
    reason=np.int64,  # and why it leaves one action, as a `mask.Reason`
)


class Situation(NamedTuple):
    belief: Belief
    memory: Memory
    goals: Records
    """[goal slot] of GOAL."""
    facts: Records
    """[1] of FACTS."""
    matches: Ints
    """The bitset of the venues that meet the memory's query and exclusions."""
    actions: Records
    """[action] of ACTION."""
    allowed: Flags
    """[action]: the mask."""
    headlines: Ints
    """The slot that says what kind a venue is, or NOTHING; and then the slots that describe one best."""
    candidates: Ints
    """Working space, for a bitset."""
    workspace: Ints

    @staticmethod
    def empty(index: Index, headlines: Ints) -> "Situation":
        actions, words = summary_actions(index), words_for(index.venues)
        return Situation(
            belief=Belief.empty(index),
            memory=Memory.empty(index),
            goals=np.zeros(index.goals, GOAL),
            facts=np.zeros(1, FACTS),
            matches=np.zeros(words, np.int64),
            actions=actions,
            allowed=np.zeros(len(actions), np.bool_),
            headlines=headlines,
            candidates=np.zeros(words, np.int64),
            workspace=np.zeros(2 * matching.SAMPLE + words, np.int64),
        )


class Policy(Protocol):
    """It is made for each dialogue by calling its class, or another factory, with the Domain."""

    def weigh(self, index: Index, situation: Situation, weights: Floats) -> None:
        """Give the summary actions their probabilities. `weights` comes as zeros; a rule sets one to 1.

        Live, the heaviest allowed action is taken. If no allowed action has weight, the first is.
        """


@jitable
def has_choice(situation: Situation) -> bool:
    """Where the mask leaves one action, a policy need weigh none."""
    choices = 0
    for allowed in situation.allowed:
        choices += allowed
    return choices > 1


@jitable
def constrains(index: Index, situation: Situation, slot: int, threshold: float) -> bool:
    goal = situation.goals[slot]
    wanted = goal.applies and not goal.waived and goal.first > threshold and goal.value != ANY
    return wanted and slot != index.name


@kernel
def summarise(index: Index, situation: Situation) -> None:
    """Reduce the belief to each slot's two likeliest values, and search the table."""
    facts, memory = situation.facts[0], situation.memory
    state = memory.state[0]
    for slot in range(index.goals):
        _summarise_goal(situation, slot)
    kind_is_known = index.parent != NOTHING and situation.goals[index.parent].first > LIKELY
    for slot in range(index.goals):
        goal = situation.goals[slot]
        if kind_is_known and index.slots[slot].dependent:  # not every tracker knows that a hotel has no food
            goal.applies = index.applies[slot, situation.goals[index.parent].value]
        memory.query[slot] = goal.value if constrains(index, situation, slot, LIKELY) else ANY
    _search(index, situation)
    facts.matches = matching.count(situation.matches)
    facts.unseen = matching.count_outside(situation.matches, memory.offered)
    facts.fits = facts.suits = state.by_name or matching.contains(situation.matches, state.venue)
    facts.accepted = facts.indifferent = facts.doubtful = 0
    for slot in range(index.goals):
        goal = situation.goals[slot]
        goal.doubt = _doubt(index, situation, slot)
        if constrains(index, situation, slot, ACCEPTED):
            facts.accepted += 1
        elif constrains(index, situation, slot, PLAUSIBLE) or goal.doubt != NOTHING:
            facts.doubtful += 1
        elif goal.applies and goal.first > ACCEPTED and slot != index.name:
            facts.indifferent += 1
        if facts.suits and goal.doubt != NOTHING and not state.by_name:
            facts.suits = matching.has(index, state.venue, slot, goal.doubt)
    facts.requested, facts.rated = 0.0, False
    for slot in range(len(index.slots)):
        if memory.notes[slot].pending > 0:
            facts.requested = max(facts.requested, situation.belief.history[slot, History.REQUESTED])


@jitable
def _summarise_goal(situation: Situation, slot: int) -> None:
    belief, goal = situation.belief, situation.goals[slot]
    goal.value = goal.runner_up = NOTHING
    goal.first = goal.second = goal.narrowing = 0.0
    goal.applies, goal.waived = belief.goal[slot, INAPPLICABLE] < 0.5, False
    least = LIKELY if situation.memory.notes[slot].voiced == 0 else 0.0  # a guess is not put to the user
    for group in range(FIRST_VALUE, belief.groups[slot]):
        probability, value = belief.goal[slot, group], belief.value[slot, group]
        if probability > max(goal.second, least) and not is_refused(situation.memory, slot, value):
            if probability > goal.first:
                goal.runner_up, goal.second = goal.value, goal.first
                goal.value, goal.first = value, probability
            else:
                goal.runner_up, goal.second = value, probability


@jitable
def _search(index: Index, situation: Situation) -> None:
    """After a restaurant, "and a hotel": the old wishes carry over, but not so far that nothing is found."""
    memory, matches, kind = situation.memory, situation.matches, situation.headlines[0]
    state = memory.state[0]
    if kind != NOTHING and state.venue != NOTHING and memory.notes[kind].wished == state.turn:
        if not matching.has(index, state.venue, kind, memory.query[kind]):
            state.began = state.turn
    matching.select_all(index, matches)
    for at in range(state.exclusions):
        if not is_moot(index, memory, memory.excluded[at, 0]):
            matching.rule_out(index, matches, memory.excluded[at, 0], memory.excluded[at, 1])
    for carried in (False, True):
        for slot in range(index.goals):
            value = memory.query[slot]
            if value == ANY or (memory.notes[slot].wished < state.began) != carried:
                continue
            if carried and not matching.any_has(index, matches, slot, value):
                memory.query[slot], situation.goals[slot].waived = ANY, True
            else:
                matching.keep(index, matches, slot, value)


@jitable
def _doubt(index: Index, situation: Situation, slot: int) -> int:
    goal, heard = situation.goals[slot], situation.memory.notes[slot].wish
    if goal.waived or not goal.applies:
        return NOTHING
    if heard > ANY and heard != situation.memory.query[slot]:
        return heard
    faint = situation.memory.query[slot] == ANY and constrains(index, situation, slot, PLAUSIBLE)
    return goal.value if faint else NOTHING


@kernel
def rate_questions(index: Index, situation: Situation) -> None:
    """Set each open slot's `narrowing`: the share of the matches that an answer would rule out."""
    if situation.facts[0].rated:
        return
    situation.facts[0].rated = True
    tally = situation.workspace[: matching.SAMPLE]
    sample = situation.workspace[matching.SAMPLE : 2 * matching.SAMPLE]
    taken = matching.take_sample(situation.matches, max(1, situation.facts[0].matches), sample)
    for slot in range(index.goals):
        goal = situation.goals[slot]
        if index.slots[slot].askable and goal.applies and goal.first <= LIKELY:
            goal.narrowing = matching.narrowing(index, sample[:taken], slot, tally)


@jitable
def worth_asking(index: Index, situation: Situation, slot: int) -> float:
    """After `rate_questions`. The parent comes first, and a question that was passed over can wait."""
    worth = situation.goals[slot].narrowing if index.venues > 0 else 1.0
    return (2.0 if slot == index.parent and worth > 0 else worth) / (1 + situation.memory.notes[slot].asked)
