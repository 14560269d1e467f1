"""The inputs of the network policy: continuous, and with the same meaning in every domain and slot."""

import math
from enum import IntEnum

from dialog_manager.belief.perceptron import Vector
from dialog_manager.belief.state import UNMENTIONED, Discourse, Method
from dialog_manager.compiled import jitable, kernel
from dialog_manager.discourse.memory import LIKELY, PLAUSIBLE
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import Move
from dialog_manager.policy.situation import ACCEPTED, HINTED, Situation, constrains, rate_questions


class Input(IntEnum):
    """About the whole dialogue. Each lies between 0 and about 1."""

    ACCEPTED = 0
    DOUBTFUL = 1
    INDIFFERENT = 2
    MATCHES = 3
    NO_MATCH = 4
    ON_OFFER = 5
    SUITS = 6
    AFTER_QUESTION = 7
    AFTER_APOLOGY = 8
    # The questions about a slot see only the inputs above.
    AFTER_REQMORE = 9
    REPEATING = 10
    FITS = 11
    SERVED = 12
    UNSEEN = 13
    MISFIT = 14  # the likeliest value that the venue on offer lacks
    UNTOLD = 15  # the likeliest that it has, and has not been said to have
    WEAKEST = 16  # the doubt about the least certain accepted value
    UNKNOWN_WISH = 17  # the probability that some slot wants a value that was not heard
    REQUESTED = 18
    NAME = 19
    FINISHED = 20
    REPEAT = 21
    MORE = 22
    CHECK = 23
    ALTERNATIVE = 24
    HEARD_CONSTRAINT = 25
    HEARD_NAME = 26
    HEARD_REQUEST = 27
    UNHEARD = 28  # the probability that the last turn was not understood
    UNMET = 29  # the likeliest value, too faint for the search, that no match has
    DISPUTED = 30
    LEAST_SURE = 31  # the doubt about the least certain value that the table is searched with
    OPEN = 32  # slots that could be asked about, and of which nothing is known
    HAS_ASKED = 33  # questions so far in this search
    HEARD_ALTERNATIVE = 34
    HEARD_BYE = 35


class SlotInput(IntEnum):
    FIRST = 0
    SECOND = 1
    INDIFFERENT = 2
    UNKNOWN_WISH = 3
    ASKED = 4
    JUST_ASKED = 5
    PARENT = 6
    MISFIT = 7
    NARROWING = 8
    UNMET = 9
    DOUBT = 10  # the value is not in the search, and may well be wanted
    DOUBTED = 11
    FRESH = 12  # a wish for it was probably heard in this turn
    DISTRUSTED = 13  # the doubt about its value, on a scale that tells 0.9 from 0.99
    OPEN = 14


CONTEXT = Input.AFTER_REQMORE.value
_INPUTS, _SLOT_INPUTS = len(Input), len(SlotInput)


@jitable
def read_dialogue(index: Index, situation: Situation, inputs: Vector) -> None:
    belief, facts = situation.belief, situation.facts[0]
    state, heard = situation.memory.state[0], situation.memory.heard[0]
    inputs[Input.ACCEPTED] = min(facts.accepted, 5) / 3
    inputs[Input.DOUBTFUL] = min(facts.doubtful, 3) / 2
    inputs[Input.INDIFFERENT] = min(facts.indifferent, 3) / 2
    inputs[Input.MATCHES] = math.log1p(min(facts.matches, 200)) / 4
    inputs[Input.NO_MATCH] = facts.matches == 0
    inputs[Input.ON_OFFER] = state.venue != NOTHING
    inputs[Input.SUITS] = facts.suits
    inputs[Input.AFTER_QUESTION] = state.move in (Move.REQUEST, Move.CONFIRM, Move.SELECT)
    inputs[Input.AFTER_APOLOGY] = state.move == Move.NO_MATCH
    inputs[Input.AFTER_REQMORE] = state.move == Move.REQMORE
    inputs[Input.REPEATING] = min(state.streak - 1, 4) / 4
    inputs[Input.FITS] = facts.fits
    inputs[Input.SERVED] = state.served
    inputs[Input.UNSEEN] = facts.unseen > 0
    inputs[Input.REQUESTED] = facts.requested
    inputs[Input.NAME] = situation.goals[index.name].first * (state.name != NOTHING)
    inputs[Input.FINISHED] = belief.method[Method.FINISHED]
    inputs[Input.REPEAT] = belief.discourse[Discourse.REPEAT]
    inputs[Input.MORE] = belief.discourse[Discourse.MORE]
    inputs[Input.CHECK] = belief.discourse[Discourse.CHECK]
    inputs[Input.ALTERNATIVE] = belief.discourse[Discourse.ALTERNATIVE]
    inputs[Input.HEARD_CONSTRAINT] = heard.constraint
    inputs[Input.HEARD_NAME] = heard.name
    inputs[Input.HEARD_REQUEST] = heard.request
    understood = heard.constraint + heard.name + heard.request + heard.check + heard.alternative + heard.more
    inputs[Input.UNHEARD] = max(0.0, 1 - understood - heard.again - heard.bye)
    inputs[Input.DISPUTED] = facts.disputed != NOTHING
    inputs[Input.HEARD_ALTERNATIVE], inputs[Input.HEARD_BYE] = heard.alternative, heard.bye
    inputs[Input.OPEN] = inputs[Input.HAS_ASKED] = inputs[Input.LEAST_SURE] = 0.0
    misfit = untold = weakest = unknown = unmet = 0.0
    for slot in range(index.goals):
        first = situation.goals[slot].first
        unknown = max(unknown, belief.goal[slot, UNMENTIONED])
        inputs[Input.OPEN] = min(2.0, inputs[Input.OPEN] + 0.25 * _is_open(index, situation, slot))
        inputs[Input.HAS_ASKED] = min(
            2.0, inputs[Input.HAS_ASKED] + 0.25 * situation.memory.notes[slot].asked
        )
        if situation.memory.query[slot] != ANY:
            inputs[Input.LEAST_SURE] = max(inputs[Input.LEAST_SURE], _distrust(first))
        unmet = max(unmet, _unmet(index, situation, slot))
        if _misfits(index, situation, slot):
            misfit = max(misfit, first)
        elif constrains(index, situation, slot, 0.0) and not situation.memory.notes[slot].told:
            untold = max(untold, first)
        if constrains(index, situation, slot, ACCEPTED):
            weakest = max(weakest, (1 - first) / (1 - ACCEPTED))
    inputs[Input.MISFIT], inputs[Input.UNTOLD], inputs[Input.UNMET] = misfit, untold, unmet
    inputs[Input.WEAKEST], inputs[Input.UNKNOWN_WISH] = weakest, unknown


@jitable
def _is_open(index: Index, situation: Situation, slot: int) -> bool:
    return (
        index.slots[slot].askable
        and situation.goals[slot].applies
        and situation.goals[slot].first < PLAUSIBLE
    )


@jitable
def _distrust(probability: float) -> float:
    return math.sqrt(2 * max(0.0, min(0.5, 1 - probability)))


@jitable
def _misfits(index: Index, situation: Situation, slot: int) -> bool:
    venue = situation.memory.state[0].venue
    if venue == NOTHING or not constrains(index, situation, slot, 0.0):
        return False
    return not matching.has(index, venue, slot, situation.goals[slot].value)


@jitable
def _unmet(index: Index, situation: Situation, slot: int) -> float:
    """An offer cannot meet such a value."""
    goal = situation.goals[slot]
    if index.venues == 0 or goal.first > LIKELY or not constrains(index, situation, slot, HINTED):
        return 0.0
    return 0.0 if matching.any_has(index, situation.matches, slot, goal.value) else goal.first


@jitable
def read_slot(index: Index, situation: Situation, slot: int, inputs: Vector) -> None:
    goal, state = situation.goals[slot], situation.memory.state[0]
    inputs[SlotInput.FIRST] = goal.first
    inputs[SlotInput.SECOND] = 2 * goal.second
    inputs[SlotInput.INDIFFERENT] = goal.first * (goal.value == ANY)
    inputs[SlotInput.UNKNOWN_WISH] = situation.belief.goal[slot, UNMENTIONED]
    inputs[SlotInput.ASKED] = min(situation.memory.notes[slot].asked, 2)
    inputs[SlotInput.JUST_ASKED] = state.slot == slot
    inputs[SlotInput.PARENT] = slot == index.parent
    inputs[SlotInput.MISFIT] = goal.first * _misfits(index, situation, slot)
    inputs[SlotInput.NARROWING] = goal.narrowing
    inputs[SlotInput.UNMET] = _unmet(index, situation, slot)
    note = situation.memory.notes[slot]
    inputs[SlotInput.DOUBT], inputs[SlotInput.DOUBTED] = goal.doubt != NOTHING, min(note.doubted, 2)
    inputs[SlotInput.FRESH] = note.wished == state.turn
    inputs[SlotInput.DISTRUSTED] = _distrust(goal.first) * (goal.value != ANY)
    inputs[SlotInput.OPEN] = _is_open(index, situation, slot)


@kernel
def read_all(index: Index, situation: Situation, inputs: Vector) -> None:
    """Those about the dialogue, and then each goal slot's."""
    rate_questions(index, situation)
    read_dialogue(index, situation, inputs)
    for slot in range(index.goals):
        read_slot(index, situation, slot, inputs[_INPUTS + slot * _SLOT_INPUTS :])
