"""Errors as a real recogniser makes them, from tables that `learning/errors.py` fits to labelled lists.

The tables speak of kinds of item and never of a slot or value, so they serve any domain. First the top
hypothesis is made from the truth. Most of the others are variations of that one, as they are in real lists.
"""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats, Ints, Records, jitable, kernel
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import ASKED, Move, put
from dialog_manager.errors import ParameterError
from dialog_manager.simulation.callers import MAX_HYPOTHESES
from dialog_manager.simulation.chance import below, happens, uniform
from dialog_manager.simulation.channel import Channel, copy_act, equal, find, other_value, tidy


class Sort(IntEnum):
    """Of an item."""

    VALUE = 0
    NAME = 1
    INDIFFERENCE = 2
    REQUEST = 3
    CHECK = 4
    REFUSAL = 5
    YES = 6
    NO = 7
    ALTERNATIVE = 8
    MORE = 9
    REPEAT = 10
    BYE = 11
    # Courtesies. A list that errs only in these does not count as wrong.
    HELLO = 12
    THANKS = 13
    ACK = 14


class After(IntEnum):
    """The system's act."""

    OPEN = 0
    REQUEST = 1
    CONFIRM = 2
    OFFER = 3


class Edit(IntEnum):
    DROP = 0
    SWAP = 1  # another value, or the request of another slot
    REPLACE = 2
    ADD = 3


class Outcome(IntEnum):
    RIGHT = 0
    LISTED = 1  # the top is wrong, and the truth is lower down
    MISSING = 2


QUANTILES = 21
SIZES = 3  # no item, one, or more
_EDITS = len(Edit)
_MOVES = tuple(
    Move[name].value
    for name in "INFORM INFORM INFORM REQUEST CONFIRM EXCLUDE AFFIRM NEGATE REQALTS REQMORE REPEAT BYE "  # noqa: SIM905
    "HELLO THANKYOU ACK".split()
)
_TRIES = 6  # at an edit that gives something new


class ErrorModel(NamedTuple):
    rate: Floats
    """[2]: the share of turns whose top hypothesis is wrong, and the share in which it gains an item."""
    loss: Floats
    """[Sort]: the chance that the top hypothesis lacks an item that was said,"""
    fate: Floats
    """[Sort, Edit]: and what became of it."""
    invented: Floats
    """[top or lower, After, Sort]: items that were not said."""
    answers: Floats
    """[1]: the chance that an invented value is of the slot that was asked about."""
    listed: Floats
    """[1]: the chance that the truth is lower in the list, if the top is wrong,"""
    rank: Floats
    """[MAX_HYPOTHESES]: and where."""
    length: Floats
    """[Outcome, the least Sort in the true act, MAX_HYPOTHESES]."""
    near_truth: Floats
    """[1]: the chance that a lower hypothesis is made from the truth, where that is listed."""
    variation: Floats
    """[size, Edit, Edit or none]: the one or two edits that make a lower hypothesis from one of this size."""
    top: Floats
    """[Outcome, length, QUANTILES]: the top score."""
    falloff: Floats
    """[QUANTILES]: each further score over the one before."""

    @staticmethod
    def of(tables: Mapping[str, Floats]) -> "ErrorModel":
        for name, shape in SHAPES.items():
            table = tables.get(name, np.empty(0))
            if table.shape != shape or (table < 0).any() or (table > 1).any():
                raise ParameterError(f"the table {name!r} should hold probabilities in the shape {shape}")
        return ErrorModel._make(tables[name] for name in ErrorModel._fields)


SHAPES = {
    "rate": (2,),
    "loss": (len(Sort),),
    "fate": (len(Sort), len(Edit)),
    "invented": (2, len(After), len(Sort)),
    "answers": (1,),
    "listed": (1,),
    "rank": (MAX_HYPOTHESES,),
    "length": (len(Outcome), len(Sort), MAX_HYPOTHESES),
    "near_truth": (1,),
    "variation": (SIZES, len(Edit), len(Edit) + 1),
    "top": (len(Outcome), MAX_HYPOTHESES, QUANTILES),
    "falloff": (QUANTILES,),
}


class _Turn(NamedTuple):
    table: Index
    model: ErrorModel
    profile: np.record
    stream: Ints
    prompt: np.record
    channel: Channel


@jitable
def sort_of(index: Index, move: int, slot: int, value: int) -> int:
    if move == Move.INFORM:
        return Sort.INDIFFERENCE.value if value == ANY else Sort.VALUE.value + (slot == index.name)
    for sort in range(Sort.REQUEST.value, len(_MOVES)):
        if _MOVES[sort] == move:
            return sort
    return Sort.REFUSAL.value if move == Move.DENY else Sort.ACK.value


@jitable
def after(move: int) -> int:
    if move == Move.REQUEST or move == Move.SELECT or move == Move.ASSUME:
        return After.REQUEST.value
    return After.CONFIRM.value if move == Move.CONFIRM else After.OFFER.value * (move == Move.OFFER)


@kernel
def recognise(
    index: Index,
    model: ErrorModel,
    profile: np.record,
    stream: Ints,
    said: tuple[Records, Records],
    channel: Channel,
) -> int:
    """Write the N-best list for the system's act and the user's answer, best first, and give its length."""
    system, act = said
    turn = _Turn(index, model, profile, stream, system[0], channel)
    items, hypotheses = channel.items, channel.hypotheses
    wrong = happens(stream, _error_chance(turn, act))
    outcome = (Outcome.LISTED.value if happens(stream, model.listed[0]) else Outcome.MISSING.value) * wrong
    sort = Sort.ACK.value
    for item in act:
        sort = min(sort, sort_of(index, item.move, item.slot, item.value))
    length = 1 + _draw(stream, model.length[outcome, sort])
    place = 1 + _draw(stream, model.rank[1:length]) if outcome == Outcome.LISTED else NOTHING
    stop = top = _top(turn, act, wrong)
    hypotheses[0].start, hypotheses[0].stop, count = 0, top, 1
    for rank in range(1, min(length, int(profile.hypotheses)) if profile.error_rate > 0 else 1):
        for _ in range(_TRIES):
            near_truth = outcome == Outcome.LISTED and happens(stream, model.near_truth[0])
            end = copy_act(act if rank == place or near_truth else items[:top], items, stop)
            end = end if rank == place else _vary(turn, stop, end)
            if find(channel, count, stop, end) == NOTHING and (
                rank == place or not equal(items[stop:end], act)
            ):
                hypotheses[count].start, hypotheses[count].stop = stop, end
                stop, count = end, count + 1
                break
    return _score(turn, outcome, length, count)


@jitable
def _error_chance(turn: _Turn, act: Records) -> float:
    """The error rate, times how much more often than the average act such a one is misheard."""
    model, right = turn.model, 1 - turn.model.rate[1]
    for item in act:
        sort = sort_of(turn.table, item.move, item.slot, item.value)
        right *= 1 - model.loss[sort] * (sort < Sort.HELLO)
    odds = (1 - right) / right / (model.rate[0] / (1 - model.rate[0]))
    weighted = turn.profile.error_rate * odds ** (1 - turn.profile.even)
    return weighted / (weighted + 1 - turn.profile.error_rate)


@jitable
def _top(turn: _Turn, act: Records, wrong: bool) -> int:
    index, model, stream, items = turn.table, turn.model, turn.stream, turn.channel.items
    stop, severity = 0, min(1.0, turn.profile.error_rate / model.rate[0])
    for item in act:
        sort = sort_of(index, item.move, item.slot, item.value)
        if sort < Sort.HELLO or not happens(stream, severity * model.loss[sort]):
            stop = put(items, stop, item.move, item.slot, item.value)
    if not wrong:
        return stop
    # The item to suffer is drawn by how often its sort does. If none is drawn, one is added.
    victim, total = NOTHING, model.rate[1]
    for at in range(stop):
        sort = sort_of(index, items[at].move, items[at].slot, items[at].value)
        weight = model.loss[sort] ** (1 - turn.profile.even) * (sort < Sort.HELLO)
        total += weight
        victim = at if happens(stream, weight / total) else victim
    edit = Edit.ADD.value
    if victim != NOTHING:
        edit = _draw(
            stream, model.fate[sort_of(index, items[victim].move, items[victim].slot, items[victim].value)]
        )
    if happens(stream, turn.profile.inventive):
        return _misplace(turn, victim, 0, stop)
    return _edit(turn, edit, victim, 0, stop, 0)


@jitable
def _vary(turn: _Turn, start: int, stop: int) -> int:
    if stop > start and happens(turn.stream, turn.profile.inventive):
        # As its top hypothesis errs, or another value lower down would always be the truth.
        return _misplace(turn, start + below(turn.stream, stop - start), start, stop)
    variations, first, remaining = turn.model.variation[min(stop - start, SIZES - 1)], 0, uniform(turn.stream)
    while first < _EDITS - 1 and remaining >= variations[first].sum():
        first, remaining = first + 1, remaining - variations[first].sum()
    for edit in (first, _draw(turn.stream, variations[first])):
        victim = start + below(turn.stream, stop - start) if stop > start else NOTHING
        stop = stop if edit == _EDITS else _edit(turn, edit, victim, start, stop, 1)
    return stop


@jitable
def _misplace(turn: _Turn, victim: int, start: int, stop: int) -> int:
    """Give the item another value, or add a value or a name."""
    return _edit(
        turn, Edit.SWAP.value if happens(turn.stream, 0.7) else Edit.ADD.value, victim, start, stop, NOTHING
    )


@jitable
def _edit(turn: _Turn, edit: int, victim: int, start: int, stop: int, lower: int) -> int:
    """Change the items from `start` to `stop`. With `lower` as NOTHING, only values or names are invented."""
    items, stream = turn.channel.items, turn.stream
    if victim == NOTHING or edit == Edit.ADD:
        _invent(turn, lower, items[stop])
        stop += 1
    elif edit == Edit.DROP:
        stop -= 1
        for later in range(victim, stop):
            items[later] = items[later + 1]
    elif edit == Edit.SWAP and items[victim].move == Move.REQUEST:
        slots = len(turn.table.slots)
        items[victim].slot = (items[victim].slot + 1 + below(stream, slots - 1)) % slots
    elif edit == Edit.SWAP and items[victim].value != NOTHING and items[victim].slot >= 0:
        items[victim].value = other_value(
            turn.table, turn.profile, stream, turn.channel.rivals, items[victim]
        )
    else:
        _invent(turn, lower, items[victim])
    return start + tidy(items[start:stop])


@jitable
def _invent(turn: _Turn, lower: int, item: np.record) -> None:
    index, stream, prompt = turn.table, turn.stream, turn.prompt
    if lower == NOTHING:
        sort = Sort.NAME.value if happens(stream, 0.15) else Sort.VALUE.value
    else:
        sort = _draw(stream, turn.model.invented[lower, after(prompt.move)])
    item.move, item.slot, item.value, item.implied = _MOVES[sort], NOTHING, NOTHING, False
    if sort == Sort.REQUEST:  # details come last, and are asked for most
        item.slot = max(below(stream, len(index.slots)), below(stream, len(index.slots)))
    elif sort <= Sort.REFUSAL:
        asked = after(prompt.move) in (After.REQUEST.value, After.CONFIRM.value) and prompt.slot != NOTHING
        slot = (index.name + 1 + below(stream, index.goals - 1)) % index.goals
        slot = prompt.slot if asked and happens(stream, turn.model.answers[0]) else slot
        item.slot = index.name if sort == Sort.NAME else slot
        item.value = min(
            1 + below(stream, index.slots[item.slot].values - 1), index.slots[item.slot].values - 1
        )
        if sort == Sort.INDIFFERENCE:
            item.slot, item.value = ASKED if happens(stream, 0.8) else slot, ANY


@jitable
def _score(turn: _Turn, outcome: int, length: int, count: int) -> int:
    """For the first `count` of a list that had this length. Gives how many are kept."""
    model, profile, stream, hypotheses = turn.model, turn.profile, turn.stream, turn.channel.hypotheses
    doubt = 1 - _quantile(stream, model.top[outcome, length - 1])
    if outcome == Outcome.RIGHT:  # a recogniser that seldom errs seldom doubts
        doubt *= min(1.0, profile.error_rate / model.rate[0])
    scores, share, rest = turn.channel.confidences, 1.0, 0.0
    for rank in range(1, length):
        scores[rank], rest = share, rest + share
        share *= max(1e-3, _quantile(stream, model.falloff))
    scores[0] = total = (1 - doubt) ** profile.sharpness
    for rank in range(1, length):
        scores[rank] = min(1 - doubt, doubt * scores[rank] / rest) ** profile.sharpness
        total += scores[rank]
    for rank in range(count):
        hypotheses[rank].from_asr = False
        hypotheses[rank].score = scores[rank] / total * (1 - profile.reserve * (rank > 0))
    if profile.certain or profile.error_rate == 0:
        hypotheses[0].score, count = 1.0, 1
    return count


@jitable
def _draw(stream: Ints, weights: Floats) -> int:
    remaining = uniform(stream) * weights.sum()
    for at in range(len(weights) - 1):
        remaining -= weights[at]
        if remaining < 0:
            return at
    return len(weights) - 1


@jitable
def _quantile(stream: Ints, quantiles: Floats) -> float:
    place = uniform(stream) * (len(quantiles) - 1)
    below_it = int(place)
    return quantiles[below_it] + (place - below_it) * (quantiles[below_it + 1] - quantiles[below_it])
