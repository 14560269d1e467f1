"""A turn as integers: what the system did, and what the user may have done."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Records, jitable, kernel, record
from dialog_manager.domain.index import NOTHING

ASKED = -2  # the slot of `inform(=dontcare)`, until `apply_context` has named it


class Move(IntEnum):
    """What one item of an act does. An act is a run of items."""

    # Either side
    INFORM = 0  # the user wants the value; the venue on offer has it
    REQUEST = 1
    CONFIRM = 2  # the system checks a constraint; the user asks a yes-or-no question about the venue
    EXCLUDE = 3  # `!=`
    HELLO = 4
    REQMORE = 5
    REPEAT = 6
    BYE = 7
    # The user
    DENY = 8  # "not that one", and the right value follows
    AFFIRM = 9
    NEGATE = 10
    REQALTS = 11
    RESTART = 12
    THANKYOU = 13
    ACK = 14
    # The system
    SELECT = 15
    ASSUME = 16  # an implicit confirmation
    OFFER = 17  # the value is the venue, or NOTHING if the table lacks it
    ANSWER = 18  # an INFORM that the user asked for. Read back from a log, it is an INFORM.
    NO_MATCH = 19  # once bare, then once for each constraint
    UNMET = 20  # a wish that the venue does not meet. These come last, and no tracker is given them,
    UNAVOIDED = 21  # nor a refused value that the venue may have


class Aside(IntEnum):
    """What a hypothesis holds that is no evidence for a tracker."""

    NONE = 0
    OTHER = 1  # it was understood, but the table has no use for it
    SURVEY = 2  # it asks what there is, or how many


ITEM = record(
    move=np.int32,
    slot=np.int32,
    value=np.int32,
    implied=np.bool_,  # the slot was not spoken: it comes from the system's act
)
HYPOTHESIS = record(
    start=np.int64,
    stop=np.int64,
    score=np.float64,
    from_asr=np.bool_,  # of the second list. Where there are two, each has half of the probability.
    posterior=np.float64,  # the score, unless the tracker knows better. The memory goes by it.
    aside=np.int32,
    namesake=np.int32,  # which of the venues of a name it means, from 1; or 0
)


class Observation(NamedTuple):
    system: Records
    """ITEMs. After "could you repeat that?", REPEAT and then the act that the user is still answering."""
    items: Records
    """The ITEMs of all hypotheses."""
    hypotheses: Records
    """What their scores leave below 1 is "something else was said"."""
    stated: bool = False
    """The system's act came with the turn, so it is news to the tracker even if the user said nothing."""
    weighed: bool = False
    """The hypotheses are readings of certain words, so their scores allow for the context already."""


@jitable
def put(items: Records, at: int, move: int, slot: int, value: int) -> int:
    """Write an item if there is room, and give the next place."""
    if at == len(items):
        return at
    item = items[at]
    item.move, item.slot, item.value, item.implied = move + 0, slot, value, False
    return at + 1


@kernel
def apply_context(observation: Observation) -> None:
    """Give "any", "yes" and "no" the slot and value that the system's act lends them."""
    asked = checked = value = NOTHING
    checks, explicit = 0, False
    for item in observation.system:
        if item.move in (Move.REQUEST, Move.SELECT, Move.CONFIRM) and item.slot != NOTHING:
            asked = item.slot
        if item.move in (Move.CONFIRM, Move.ASSUME) and item.value != NOTHING:
            checked, value, explicit = item.slot, item.value, item.move == Move.CONFIRM
            checks += 1
    for item in observation.items:
        if item.slot == ASKED:
            item.slot, item.implied = asked, True
        elif checks == 1 and (item.move == Move.NEGATE or (item.move == Move.AFFIRM and explicit)):
            item.slot, item.value, item.implied = checked, value, True


@jitable
def is_settled(observation: Observation) -> bool:
    """Whether it holds a doubt that a tracker must take as it is. A recogniser's is open to the context."""
    return observation.weighed and len(observation.hypotheses) > 0 and observation.hypotheses[0].score < 1


@jitable
def is_first(items: Records, at: int) -> bool:
    """Whether no earlier item makes the same move on the same slot. A repeat is no further evidence."""
    for before in range(at):
        if items[before].move == items[at].move and items[before].slot == items[at].slot:
            return False
    return True


@jitable
def is_wish(item: np.record) -> bool:
    """Whether a user's item says that a value is wanted."""
    return item.move in (Move.INFORM, Move.AFFIRM) and item.slot != NOTHING


@jitable
def is_refusal(item: np.record) -> bool:
    """Whether a user's item says that a value is not wanted."""
    return item.move in (Move.DENY, Move.EXCLUDE, Move.NEGATE) and item.slot != NOTHING
