"""The error model: from the user's true act to an N-best list."""

from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats, Ints, Records, jitable, kernel
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import ASKED, HYPOTHESIS, ITEM, Move, put
from dialog_manager.simulation.agenda import MOST_ITEMS
from dialog_manager.simulation.chance import below, gamma, happens, has_quirk, uniform
from dialog_manager.simulation.profiles import MAX_HYPOTHESES

RIVALS = 4  # entries in a value's row of usual confusions

# Cumulative chances of the edits that make a wrong hypothesis. The remainder changes an act type.
_VALUE, _SLOT, _DROP, _ADD = 0.40, 0.55, 0.70, 0.85
_INAUDIBLE = 0.5  # times the error rate: a fluent recogniser has only noise to go on
_BARE = tuple(
    Move[name].value
    for name in ("AFFIRM", "NEGATE", "REQALTS", "REQMORE", "REPEAT", "THANKYOU", "HELLO", "BYE")
)


class Channel(NamedTuple):
    rivals: Ints
    """[a goal slot's value, RIVALS]: what it is usually mistaken for, each entry equally often."""
    items: Records
    hypotheses: Records
    confidences: Floats

    @staticmethod
    def empty(rivals: Ints) -> "Channel":
        items = np.zeros(MAX_HYPOTHESES * (MOST_ITEMS + 1), ITEM)
        return Channel(rivals, items, np.zeros(MAX_HYPOTHESES, HYPOTHESIS), np.zeros(MAX_HYPOTHESES + 1))


def arbitrary_rivals(index: Index) -> Ints:
    """Where no logs say otherwise, a value is usually mistaken for the next one."""
    sizes = index.slots["values"][: index.goals]
    following = np.concatenate([np.roll(np.arange(size), -1) for size in sizes])
    return np.repeat(following[:, None], RIVALS, axis=1)


@kernel
def transmit(
    index: Index, profile: np.record, stream: Ints, system: Records, act: Records, channel: Channel
) -> int:
    """Write the N-best list, best first, and give its length.

    Confidences for the hypotheses and for "absent" come from a Dirichlet, and the true act's place is drawn
    from them. So it is first with probability 1 − e, and absent with e².
    """
    length = 1 if profile.error_rate == 0 else int(profile.hypotheses)
    place = _draw_confidences(profile, stream, length, channel.confidences)
    if has_quirk(stream, profile.fluent * profile.error_rate * _INAUDIBLE):
        act = act[:0]
    stop = count = 0
    for rank in range(length):
        start = stop
        for _ in range(8):
            if rank == place:
                stop = _copy(act, channel.items, start)
                break
            stop = _mistake(index, profile, stream, system[0], act, channel, start)
            if not _equal(channel.items[start:stop], act) and _find(channel, count, start, stop) == NOTHING:
                break
            if stop == start:  # a recogniser reports "nothing understood" once, with all its mass
                break
        same = _find(channel, count, start, stop)
        if same == NOTHING:
            new = channel.hypotheses[count]
            new.start, new.stop, new.score, new.from_asr = start, stop, channel.confidences[rank], False
            count += 1
        else:
            channel.hypotheses[same].score += channel.confidences[rank]
            stop = start
    _sort(channel.hypotheses[:count])
    return count


@jitable
def _draw_confidences(profile: np.record, stream: Ints, length: int, confidences: Floats) -> int:
    """Gives the true act's place; `length` is "absent"."""
    e, total = profile.error_rate, 0.0
    for rank in range(length + 1):
        absent = e * e if length > 1 else e
        mean = 1 - e if rank == 0 else absent if rank == length else (e - absent) / (length - 1)
        confidences[rank] = gamma(stream, profile.concentration * mean)
        total += confidences[rank]
    remaining, place = uniform(stream) * total, 0
    while place < length and remaining >= confidences[place]:
        remaining -= confidences[place]
        place += 1
    if profile.sharpness != 1:
        total = 0.0
        for rank in range(length + 1):
            confidences[rank] **= profile.sharpness
            total += confidences[rank]
    if profile.fluent and length > 1 and confidences[length] < 0.999 * total:
        total -= confidences[length]
    for rank in range(length):
        confidences[rank] /= total
    return place


@jitable
def _copy(act: Records, items: Records, at: int) -> int:
    for item in act:
        at = put(items, at, item.move, item.slot, item.value)
    return at


@jitable
def _equal(one: Records, other: Records) -> bool:
    if len(one) != len(other):
        return False
    for at in range(len(one)):
        if (
            one[at].move != other[at].move
            or one[at].slot != other[at].slot
            or one[at].value != other[at].value
        ):
            return False
    return True


@jitable
def _find(channel: Channel, count: int, start: int, stop: int) -> int:
    for number in range(count):
        known = channel.hypotheses[number]
        if _equal(channel.items[known.start : known.stop], channel.items[start:stop]):
            return number
    return NOTHING


@jitable
def _sort(hypotheses: Records) -> None:
    for end in range(1, len(hypotheses)):
        for at in range(end, 0, -1):
            one, other = hypotheses[at - 1], hypotheses[at]
            if one.score < other.score:
                one.start, other.start = other.start, one.start
                one.stop, other.stop = other.stop, one.stop
                one.score, other.score = other.score, one.score


@jitable
def _mistake(
    index: Index,
    profile: np.record,
    stream: Ints,
    prompt: np.record,
    act: Records,
    channel: Channel,
    start: int,
) -> int:
    """Write the act with one edit: a value, slot or act type is substituted, or an item dropped or added."""
    if len(act) == 0:
        _guess(index, stream, prompt, channel.items[start])
        return start + 1
    if happens(stream, profile.blank):
        return start
    items, stop = channel.items, _copy(act, channel.items, start)
    at, edit = start + below(stream, len(act)), uniform(stream)
    item = items[at]
    if item.value == NOTHING and edit < _VALUE:
        edit = _VALUE + edit / _VALUE * (1 - _VALUE)
    if edit < _VALUE and item.slot != ASKED:
        item.value = _other_value(index, profile, stream, channel.rivals, item)
    elif profile.fluent and not _SLOT <= edit < _DROP:
        adds = _DROP <= edit < _ADD
        _guess(index, stream, prompt, items[stop] if adds else item)
        stop += adds
    elif edit < _SLOT and item.move == Move.REQUEST:
        item.slot = below(stream, len(index.slots))
    elif edit < _SLOT and item.value != NOTHING:
        _invent(index, stream, item.move, item)
    elif _SLOT <= edit < _DROP:
        stop -= 1
        for later in range(at, stop):
            items[later] = items[later + 1]
    elif _DROP <= edit < _ADD:
        _invent(
            index, stream, Move.REQUEST.value if item.move == Move.REQUEST else Move.INFORM.value, items[stop]
        )
        stop += 1
    else:
        _change_type(index, stream, item)
    return start + _tidy(items[start:stop])


@jitable
def _other_value(index: Index, profile: np.record, stream: Ints, rivals: Ints, item: np.record) -> int:
    slot = index.slots[item.slot]
    if happens(stream, profile.confusable):
        return rivals[slot.first + item.value, below(stream, RIVALS)]
    return (item.value + 1 + below(stream, slot.values - 1)) % slot.values


@jitable
def _invent(index: Index, stream: Ints, move: int, item: np.record) -> None:
    item.move, item.implied = move, False
    if move == Move.REQUEST:
        item.slot, item.value = below(stream, len(index.slots)), NOTHING
    else:
        item.slot = below(stream, index.goals)
        item.value = below(stream, index.slots[item.slot].values)


@jitable
def _guess(index: Index, stream: Ints, prompt: np.record, item: np.record) -> None:
    """What a language model expects of a caller after the system's act, whose first item is `prompt`."""
    _invent(index, stream, Move.INFORM.value, item)
    draw = uniform(stream)
    if draw < 0.3:
        return
    if prompt.move == Move.OFFER and draw < 0.8:
        _invent(index, stream, Move.REQUEST.value, item)
        item.slot = max(item.slot, below(stream, len(index.slots)))  # details come last
    elif prompt.move == Move.OFFER or prompt.move == Move.CONFIRM:
        moves = (Move.REQALTS, Move.BYE) if prompt.move == Move.OFFER else (Move.AFFIRM, Move.NEGATE)
        item.move, item.slot, item.value = moves[below(stream, 2)].value, NOTHING, NOTHING
    elif prompt.move == Move.REQUEST or prompt.move == Move.SELECT:
        value = ANY if draw < 0.6 else below(stream, index.slots[prompt.slot].values)
        item.slot, item.value = ASKED if value == ANY else prompt.slot, value


@jitable
def _change_type(index: Index, stream: Ints, item: np.record) -> None:
    choice = below(stream, len(_BARE) + 4)
    if item.value > ANY and choice % 2:
        moves = Move.INFORM.value, Move.CONFIRM.value, Move.EXCLUDE.value, Move.REQUEST.value
        item.move = moves[below(stream, len(moves))]
        item.value = NOTHING if item.move == Move.REQUEST else item.value
    elif choice < len(_BARE):
        item.move, item.slot, item.value = _BARE[choice], NOTHING, NOTHING
    else:
        _invent(index, stream, Move.REQUEST.value if choice % 2 else Move.INFORM.value, item)


@jitable
def _tidy(items: Records) -> int:
    """Leave only what the notation can say, so that a logged list is tracked as the simulated one was."""
    kept = 0
    for at in range(len(items)):
        item = items[at]
        if item.move == Move.DENY:
            if not (
                at + 1 < len(items) and items[at + 1].move == Move.INFORM and items[at + 1].slot == item.slot
            ):
                item.move = Move.EXCLUDE.value
        if item.value != ANY or item.move == Move.INFORM:
            items[kept] = item
            kept += 1
    return kept
