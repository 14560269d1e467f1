"""The signs of whether a hypothesis is what the caller said. They mean the same in every domain and slot."""

import math
from enum import IntEnum

import numpy as np

from dialog_manager.belief.buds_goals import Messages
from dialog_manager.belief.buds_model import Prompt
from dialog_manager.belief.cues import tells
from dialog_manager.belief.state import (
    FIRST_VALUE,
    INAPPLICABLE,
    Belief,
    Discourse,
    History,
    Method,
    group_of,
)
from dialog_manager.compiled import Floats, Ints, Records, jitable, record
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import Move, Observation

PEERS = 10  # a hypothesis is compared with this many from the top of the list
_ROUNDING = 1e-9  # of a sum of scores, which a root would magnify


class Sign(IntEnum):
    # Of the turn
    OPENING = 0
    AFTER_QUESTION = 1
    AFTER_CONFIRM = 2
    AFTER_OFFER = 3
    AFTER_APOLOGY = 4
    ANSWERED = 5  # the offer met a request
    BY_NAME = 6
    HAS_OFFERED = 7
    HAS_SERVED = 8  # a detail has been told
    WAS_LEAVING = 9
    WAS_REJECTING = 10
    WAS_CHECKING = 11
    CONSTRAINTS = 12
    UNLISTED = 13  # the score that the list leaves over
    BLANK = 14  # that of "nothing understood"
    LONE = 15  # the list has one hypothesis
    DISTRUST = 16  # how often the caller has had to correct us
    MURK = 17  # the mean doubt of the lists so far
    # Of the hypothesis and its list
    SCORE = 18
    LONG = 19
    NEAR_OTHERS = 20  # the share of the others that are one edit away
    WITHIN_OTHERS = 21  # that hold all its items and more
    AROUND_OTHERS = 22  # that are a part of it
    CLASH = 23  # two of its items are about one slot
    LEAST_SUPPORT = 24  # the share of the others that hold its rarest item,
    MOST_SUPPORT = 25  # and its commonest
    # Summed over its items
    VALUE = 26
    PARENT = 27
    NAME = 28
    INDIFFERENCE = 29
    ASKED = 30  # the system has just asked about the slot
    BELIEVED = 31
    HEARD_BEFORE = 32
    AGAINST_BELIEF = 33
    ECHO = 34  # the system has just named the value,
    CORRECTION = 35  # or another
    INAPPLICABLE = 36
    TOLD = 37
    CHECK = 38
    DENIAL = 39
    REQUEST = 40
    REQUEST_OF_GOAL = 41
    REQUEST_OF_STATED = 42
    REQUEST_AGAIN = 43
    REQUEST_OF_TOLD = 44
    YES = 45
    NO = 46
    ALTERNATIVE = 47
    REPEAT = 48
    BYE = 49


TRUST = record(turns=np.float64, corrections=np.float64, latest=np.float64, murk=np.float64)


@jitable
def note_trust(observation: Observation, belief: Belief, trust: np.record, signs: Floats) -> None:
    """What this call shows of its recogniser. A caller who refuses a believed value was misheard.

    That counts from the next turn, so that a correction does not cast doubt on itself.
    """
    trust.turns, trust.corrections, trust.latest = trust.turns + 1, trust.corrections + trust.latest, 0.0
    doubt = 1 - observation.hypotheses[0].score if len(observation.hypotheses) else 0.0
    trust.murk += (doubt - trust.murk) / trust.turns
    for hypothesis in observation.hypotheses:
        refuses = corrects = False
        for item in observation.items[hypothesis.start : hypothesis.stop]:
            refuses = refuses or item.move == Move.NEGATE or item.move == Move.DENY
            if item.move in (Move.INFORM, Move.NEGATE) and item.slot != NOTHING:
                for group in range(FIRST_VALUE, belief.groups[item.slot]):
                    other = (belief.value[item.slot, group] == item.value) == (item.move == Move.NEGATE)
                    corrects = corrects or (other and belief.goal[item.slot, group] > 0.5)
        trust.latest += hypothesis.score * (refuses and corrects)
    signs[Sign.DISTRUST] = trust.corrections / (trust.corrections + 1)
    signs[Sign.MURK] = math.sqrt(trust.murk)


@jitable
def read_turn(index: Index, observation: Observation, belief: Belief, signs: Floats, believed: Ints) -> None:
    """Also notes each goal slot's value that is more likely than not, or ANY."""
    system, unlisted, blank = observation.system, 1.0, 0.0
    for hypothesis in observation.hypotheses:
        unlisted -= hypothesis.score
        blank += hypothesis.score * (hypothesis.start == hypothesis.stop)
    move = system[0].move if len(system) else NOTHING
    signs[Sign.UNLISTED], signs[Sign.BLANK] = max(unlisted - _ROUNDING, 0.0) ** 0.25, math.sqrt(blank)
    signs[Sign.LONE] = len(observation.hypotheses) == 1
    signs[Sign.OPENING] = move == Move.HELLO
    signs[Sign.AFTER_QUESTION] = move == Move.REQUEST or move == Move.SELECT
    signs[Sign.AFTER_CONFIRM] = move == Move.CONFIRM
    signs[Sign.AFTER_OFFER] = move == Move.OFFER
    signs[Sign.AFTER_APOLOGY] = move == Move.NO_MATCH
    signs[Sign.BY_NAME] = belief.method[Method.BYNAME]
    signs[Sign.HAS_OFFERED] = belief.history[index.name, History.INFORMED]
    answered = 0.0
    for item in system[1:] if move == Move.OFFER else system[:0]:
        if item.slot != NOTHING:
            answered = max(answered, belief.history[item.slot, History.REQUESTED])
    signs[Sign.ANSWERED] = answered
    signs[Sign.WAS_LEAVING] = belief.method[Method.FINISHED]
    signs[Sign.WAS_REJECTING] = belief.discourse[Discourse.ALTERNATIVE]
    signs[Sign.WAS_CHECKING] = belief.discourse[Discourse.CHECK]
    served = 0.0
    for slot in range(index.goals, len(index.slots)):
        served = max(served, 1.0 if tells(system, slot) else belief.history[slot, History.INFORMED])
    signs[Sign.HAS_SERVED], signs[Sign.CONSTRAINTS] = served, 0.0
    for slot in range(index.goals):
        believed[slot] = ANY
        for group in range(FIRST_VALUE, belief.groups[slot]):
            if belief.goal[slot, group] > 0.5 and slot != index.name:
                believed[slot] = belief.value[slot, group]
        signs[Sign.CONSTRAINTS] = min(1.25, signs[Sign.CONSTRAINTS] + 0.25 * (believed[slot] != ANY))


@jitable
def read_hypothesis(
    index: Index, observation: Observation, number: int, belief: Belief, messages: Messages, signs: Floats
) -> None:
    hypothesis, telling = observation.hypotheses[number], 0
    items = observation.items[hypothesis.start : hypothesis.stop]
    for item in items:
        if is_courtesy(item):
            continue
        telling += 1
        if item.move == Move.REQUEST or item.move == Move.REQMORE:
            _read_request(index, observation.system, item.slot, belief, signs)
        elif item.move in (Move.INFORM, Move.CONFIRM, Move.DENY) and item.slot != NOTHING:
            _read_value(index, item, belief, messages, signs)
        elif item.move != Move.INFORM:
            signs[_bare_sign(item.move)] += 1
    signs[Sign.SCORE], signs[Sign.LONG] = math.sqrt(hypothesis.score), min(telling - 1, 3)
    _compare(observation, number, items, signs)


@jitable
def is_courtesy(item: np.record) -> bool:
    return item.move in (Move.HELLO, Move.THANKYOU, Move.ACK)


@jitable
def _bare_sign(move: int) -> int:
    if move == Move.AFFIRM:
        return Sign.YES.value
    if move == Move.NEGATE:
        return Sign.NO.value
    if move == Move.REQALTS:
        return Sign.ALTERNATIVE.value
    if move == Move.REPEAT:
        return Sign.REPEAT.value
    return Sign.BYE.value


@jitable
def _read_request(index: Index, system: Records, slot: int, belief: Belief, signs: Floats) -> None:
    signs[Sign.REQUEST] += 1
    if slot == NOTHING:
        return
    signs[Sign.REQUEST_AGAIN] += belief.history[slot, History.REQUESTED]
    signs[Sign.REQUEST_OF_TOLD] += 1.0 if tells(system, slot) else belief.history[slot, History.INFORMED]
    if slot < index.goals:
        signs[Sign.REQUEST_OF_GOAL] += 1
        signs[Sign.INAPPLICABLE] += belief.goal[slot, INAPPLICABLE]
        for group in range(FIRST_VALUE, belief.groups[slot]):
            signs[Sign.REQUEST_OF_STATED] += belief.goal[slot, group] * (belief.value[slot, group] != ANY)


@jitable
def _read_value(index: Index, item: np.record, belief: Belief, messages: Messages, signs: Floats) -> None:
    slot, node = item.slot, messages.nodes[item.slot]
    group = group_of(belief, slot, item.value)
    believed, echo = belief.goal[slot, group] * (group >= FIRST_VALUE), messages.named[slot, group]
    if item.move == Move.DENY:
        signs[Sign.DENIAL] += 1 if echo else -1
        return
    signs[Sign.VALUE] += 1
    signs[Sign.PARENT] += slot == index.parent
    signs[Sign.NAME] += slot == index.name
    signs[Sign.INDIFFERENCE] += item.value == ANY
    signs[Sign.CHECK] += item.move == Move.CONFIRM
    signs[Sign.ASKED] += node.context in (Prompt.ASKED, Prompt.CONFIRMED, Prompt.SELECTED)
    signs[Sign.BELIEVED] += believed
    signs[Sign.HEARD_BEFORE] += believed / (believed + 0.02)
    signs[Sign.AGAINST_BELIEF] += node.stated - believed
    signs[Sign.ECHO] += echo
    signs[Sign.CORRECTION] += node.named and not echo
    signs[Sign.INAPPLICABLE] += belief.goal[slot, INAPPLICABLE]
    signs[Sign.TOLD] += believed * belief.history[slot, History.INFORMED]


@jitable
def begins_search(index: Index, believed: Ints, items: Records) -> bool:
    """Whether a hypothesis changes the parent, so that the believed values no longer bear on it."""
    for item in items:
        if item.move == Move.INFORM and item.slot == index.parent != NOTHING and item.value != ANY:
            return bool(ANY != believed[item.slot] != item.value)
    return False


@jitable
def _holds(items: Records, item: np.record) -> bool:
    for other in items:
        if other.move == item.move and other.slot == item.slot and other.value == item.value:
            return True
    return False


@jitable
def _compare(observation: Observation, number: int, items: Records, signs: Floats) -> None:
    peers, least, most = min(len(observation.hypotheses), PEERS), 1.0, 0.0
    share = 1 / max(1, peers - 1)
    for peer in range(peers):
        others = observation.items[observation.hypotheses[peer].start : observation.hypotheses[peer].stop]
        common = 0
        for item in items:
            common += _holds(others, item)
        if peer != number and max(len(items), len(others)) - common <= 1:
            signs[Sign.NEAR_OTHERS] += share
        signs[Sign.WITHIN_OTHERS] += share * (common == len(items) < len(others))
        signs[Sign.AROUND_OTHERS] += share * (common == len(others) < len(items))
    for at in range(len(items)):
        item = items[at]
        for before in items[:at]:
            same = before.slot == item.slot != NOTHING
            if same and before.move not in (Move.DENY, Move.NEGATE, Move.AFFIRM):
                signs[Sign.CLASH] = 1.0
        support = 0.0
        for peer in range(peers):
            others = observation.items[observation.hypotheses[peer].start : observation.hypotheses[peer].stop]
            support += share * (peer != number and _holds(others, item))
        least, most = min(least, support), max(most, support)
    signs[Sign.LEAST_SUPPORT], signs[Sign.MOST_SUPPORT] = least, most
