"""The HIS tracker's state and features, and all that one turn works out on the way.

Each record begins with its features, so that a view of it as floats is a network's input. Those that
are worked out afresh each turn come first. A pair holds a feature of the first list and of the second.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialog_manager.belief.state import Method
from dialog_manager.compiled import Floats, Ints, Records, record
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Move

PARTITIONS = 32  # kept after each slot's step, the heaviest first
ROWS = 48  # values that a slot keeps apart: more than the partitions can hold, so there is room for new ones
REST = 0  # the row of "none of the values that have been split off"
LISTED = 12  # hypotheses read from each list; what they leave is "something else was said"
HYPOTHESES = 2 * LISTED + 1
USER_MOVES, METHODS = Move.ACK.value + 1, len(Method)


class Prompt(IntEnum):
    """The system's act, as one goal slot sees it."""

    OPEN = 0
    ELSEWHERE = 1
    OFFERED = 2  # a venue, without this slot's value
    TOLD = 3  # and with it
    ASKED = 4
    CONFIRMED = 5
    ASSUMED = 6
    SELECTED = 7
    FAILED = 8


class Standing(IntEnum):
    """A partition's value for a slot, beside the system's act."""

    UNSPLIT = 0
    INDIFFERENT = 1
    VALUE = 2
    NAMED = 3
    CONTRADICTED = 4


class Voice(IntEnum):
    """What a user's act says of one slot of a partition. The user-action model is a softmax over these."""

    SILENT = 0
    UNHEARD = 1  # the act is empty, or is not in the list
    CONTENT = 2  # silent, and asks about the venue, agrees or leaves
    RESTLESS = 3  # silent, and asks for another venue
    ITS_VALUE = 4
    OTHER_VALUE = 5
    OTHER_ANY = 6
    YES = 7
    REFUSES_IT = 8
    REFUSES_OTHER = 9


def _record(*floats: str, **others: Any) -> np.dtype[Any]:
    """`floats` name the leading fields, several to a string. `score:2` is an array."""
    names = (field.split(":") for field in " ".join(floats).split())
    fields: dict[str, Any] = {name: (np.float64, tuple(map(int, shape))) for name, *shape in names}
    return record(**fields, **others)


def offset(dtype: np.dtype[Any], field: str) -> int:
    """Where a field is in the view as floats."""
    assert dtype.fields
    return dtype.fields[field][1] // 8


TURN = _record(
    "bias both_lists opening lateness",
    "listed:2 best:2 empty:2 wishes:2",  # scores: in all, of the best, of empty acts, times values wanted
    f"user:2:{USER_MOVES} system:{Move.UNMET.value}",  # by Move
    "clarity:2 emptiness:2",  # the means of `best` and `empty` over the dialogue
    f"last_best last_empty last_system:{Move.UNMET.value}",
    number=np.int64,
    hypotheses=np.int64,
    layers=np.int64,
    certain=np.bool_,  # there is one hypothesis, with all the probability
    literal=np.bool_,  # and every slot takes it at its word
)
SLOT = _record(
    f"context:{len(Prompt)}",
    "wished:2 best:2 refused:2 indifferent:2 requested:2",  # scores; `best` is the best value's
    "rivals",  # grows with the number of values mentioned
    "last_requested last_wished last_asked ever_wished ever_asked ever_failed",
    "ever_missed",  # it was asked for, and the answer was heard as empty
    "breadth is_name is_goal",  # breadth is the logarithm of its size
    rows=np.int64,
    top=np.int64,  # the likeliest row before the turn
    layer=np.int64,  # the one that its step starts from
    setting=np.int64,  # its Prompt
    named=np.bool_,  # the system named a value
    doubted=np.bool_,  # its last mention was in an uncertain turn
    dictated=np.bool_,  # this turn is taken at its word
)
ROW = _record(
    "belief log_belief rest_belief top_belief",  # marginals before the turn: its, the rest's, the likeliest's
    "wished:2 log_wished:2 affirmed:2 refused:2 checked:2",  # scores of the hypotheses that treat it so
    "share:2 portion:2 rank:2 agreed",  # its part of the list and of the slot's; 1 / rank; in both lists
    f"alone:2 beside:{USER_MOVES}",  # what else those that want it hold
    "named told failed new",  # the system checks it, offers it, or finds nothing with it; never seen before
    "top_failed top_support",  # `ever_failed` and `wished` of the likeliest value
    "focus",  # its belief by the focus rule
    "last_wished:2 last_named recency mentions",
    "ever_wished:2 ever_answered ever_affirmed ever_refused ever_named ever_told ever_failed",
    "is_rest is_any",
    value=np.int64,
    mass=np.float64,  # the marginal after the turn
    mentioned=np.bool_,
    standing=np.int64,
    split_slope=np.float64,  # the derivative of its share of the rest by the refinement's mixture weight
    steps=(np.float64, 4),  # by Step
)
GUESS = _record(
    "score log_score log_doubt second is_best unlisted empty",
    f"moves:{USER_MOVES} sure_moves:{USER_MOVES}",  # by Move, and times the score
    "wishes breadth indifferent names",  # of the values that it wants,
    "answers echoes corrects",  # and how many answer the system, repeat its value or give another
    silence=np.int64,  # its Voice for the slots that it does not mention
)
SAYING = record(wanted=np.int64, refused=np.int64, affirmed=np.bool_)  # a row, and a bitset of rows
METHOD = _record(
    f"prior:{METHODS} cue:2:{METHODS} log_cue:2:{METHODS}",
    f"last_cue:{METHODS} ever_cue:{METHODS} posterior:{METHODS}",
)
REQUEST = _record("prior:2 heard:2 log_heard:2 rank:2 told before posterior:2")

TURN_FEATURES = offset(TURN, "number")
SLOT_FEATURES, ROW_FEATURES = offset(SLOT, "rows"), offset(ROW, "value")
GUESS_FEATURES = offset(GUESS, "silence")
METHOD_FEATURES, REQUEST_FEATURES = offset(METHOD, "posterior"), offset(REQUEST, "posterior")
TURN_FRESH = offset(TURN, "clarity")
SLOT_FRESH, ROW_FRESH = offset(SLOT, "last_requested"), offset(ROW, "focus")
OUTPUTS = METHODS + 1  # the most that a network has


class Features(NamedTuple):
    """The records of a Workspace, seen as floats."""

    turn: Floats
    slots: Floats
    rows: Floats
    guesses: Floats
    method: Floats
    requests: Floats


class Units(NamedTuple):
    """The networks' outputs and hidden units."""

    rows: Floats
    guesses: Floats
    method: Floats
    requests: Floats


class Lattice(NamedTuple):
    """The partitions before the turn are layer 0. Each slot in play leads to one more layer."""

    sizes: Ints
    goals: NDArray[np.int8]
    """[layer, partition, goal slot]: a row."""
    weights: Floats
    """[layer, partition, hypothesis]."""
    scales: Floats
    """[layer]: what its weights were divided by."""
    family: NDArray[np.int8]
    """[layer, partition]: the first partition that differs from it in the layer's slot at most."""
    child: NDArray[np.int8]
    """[layer, family, row]: the partition in the next layer, or NOTHING if it was pruned."""
    prior: Floats
    """[partition] of layer 0."""
    likelihood: Floats
    """[partition, hypothesis] of layer 0: the observation model."""
    posterior: Floats
    """[partition] of the last layer."""
    scores: Floats
    """[family, row]: working space, as is `ranking`."""
    ranking: Ints


class Workspace(NamedTuple):
    turn: Records
    """[1] of TURN."""
    slots: Records
    """[slot] of SLOT."""
    rows: Records
    """[goal slot, row] of ROW."""
    guesses: Records
    """[hypothesis] of GUESS."""
    sayings: Records
    """[hypothesis, goal slot] of SAYING."""
    method: Records
    """[1] of METHOD."""
    requests: Records
    """[slot] of REQUEST."""
    fit: Floats
    """[goal slot, row, hypothesis]: the user-action model."""
    features: Features
    units: Units
    lattice: Lattice

    @staticmethod
    def empty(index: Index, hidden: int) -> "Workspace":
        goals, slots, width = index.goals, len(index.slots), OUTPUTS + hidden
        turn, method, guesses = np.zeros(1, TURN), np.zeros(1, METHOD), np.zeros(HYPOTHESES, GUESS)
        notes, rows, requests = np.zeros(slots, SLOT), np.zeros((goals, ROWS), ROW), np.zeros(slots, REQUEST)
        views = (
            _floats(turn)[0],
            *map(_floats, (notes, rows, guesses)),
            _floats(method)[0],
            _floats(requests),
        )
        lattice = Lattice(
            sizes=np.zeros(goals + 1, np.int64),
            goals=np.zeros((goals + 1, PARTITIONS, goals), np.int8),
            weights=np.zeros((goals + 1, PARTITIONS, HYPOTHESES)),
            scales=np.zeros(goals + 1),
            family=np.zeros((goals, PARTITIONS), np.int8),
            child=np.zeros((goals, PARTITIONS, ROWS), np.int8),
            prior=np.zeros(PARTITIONS),
            likelihood=np.zeros((PARTITIONS, HYPOTHESES)),
            posterior=np.zeros(PARTITIONS),
            scores=np.zeros((PARTITIONS, ROWS)),
            ranking=np.zeros((PARTITIONS + 1, 2), np.int64),
        )
        units = Units._make(np.zeros((*shape, width)) for shape in (rows.shape, guesses.shape, (), (slots,)))
        sayings, fit = np.zeros((HYPOTHESES, goals), SAYING), np.zeros((goals, ROWS, HYPOTHESES))
        return Workspace(
            turn, notes, rows, guesses, sayings, method, requests, fit, Features._make(views), units, lattice
        )


def _floats(records: Records) -> Floats:
    return records.view(np.float64).reshape(*records.shape, -1)
