"""The papers' error model: from the user's true act to an N-best list."""

import numpy as np

from dialog_manager.compiled import Floats, Ints, Records, jitable, kernel
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import ASKED, Move
from dialog_manager.simulation.chance import below, gamma, happens, uniform
from dialog_manager.simulation.channel import Channel, copy_act, equal, find, other_value, tidy

# Cumulative chances of the edits that make a wrong hypothesis. The remainder changes an act type.
_VALUE, _SLOT, _DROP, _ADD = 0.40, 0.55, 0.70, 0.85
_BARE = tuple(
    Move[name].value
    for name in ("AFFIRM", "NEGATE", "REQALTS", "REQMORE", "REPEAT", "THANKYOU", "HELLO", "BYE")
)


@kernel
def transmit(index: Index, profile: np.record, stream: Ints, act: Records, channel: Channel) -> int:
    """Write the N-best list, best first, and give its length.

    Confidences for the hypotheses and for "absent" come from a Dirichlet, and the true act's place is drawn
    from them. So it is first with probability 1 − e, and absent with e².
    """
    length = 1 if profile.error_rate == 0 else int(profile.hypotheses)
    place = _draw_confidences(profile, stream, length, channel.confidences)
    stop = count = 0
    for rank in range(length):
        start = stop
        for _ in range(8):
            if rank == place:
                stop = copy_act(act, channel.items, start)
                break
            stop = _mistake(index, profile, stream, act, channel, start)
            if not equal(channel.items[start:stop], act) and find(channel, count, start, stop) == NOTHING:
                break
            if stop == start:  # a recogniser reports "nothing understood" once, with all its mass
                break
        same = find(channel, count, start, stop)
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
    for rank in range(length):
        confidences[rank] /= total
    return place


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
    act: Records,
    channel: Channel,
    start: int,
) -> int:
    """Write the act with one edit: a value, slot or act type is substituted, or an item dropped or added."""
    if len(act) == 0:
        _invent(index, stream, Move.INFORM.value, channel.items[start])
        return start + 1
    if happens(stream, profile.blank):
        return start
    items, stop = channel.items, copy_act(act, channel.items, start)
    at, edit = start + below(stream, len(act)), uniform(stream)
    item = items[at]
    if item.value == NOTHING and edit < _VALUE:
        edit = _VALUE + edit / _VALUE * (1 - _VALUE)
    if edit < _VALUE and item.slot != ASKED:
        item.value = other_value(index, profile, stream, channel.rivals, item)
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
    return start + tidy(items[start:stop])


@jitable
def _invent(index: Index, stream: Ints, move: int, item: np.record) -> None:
    item.move, item.implied = move, False
    if move == Move.REQUEST:
        item.slot, item.value = below(stream, len(index.slots)), NOTHING
    else:
        item.slot = below(stream, index.goals)
        item.value = below(stream, index.slots[item.slot].values)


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
