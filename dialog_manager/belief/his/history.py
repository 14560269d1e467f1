"""The features that outlast a turn. No parameter bears on them."""

import math

from dialog_manager.belief.his.workspace import (
    REQUEST_FEATURES,
    REST,
    ROW_FRESH,
    SLOT_FRESH,
    TURN_FRESH,
    Prompt,
    Workspace,
)
from dialog_manager.compiled import Floats, jitable
from dialog_manager.domain.index import NOTHING, Index

_WIDEST = 120  # a slot with more values than this looks no wider, so that a network is not surprised


@jitable
def wipe(vector: Floats) -> None:
    for at in range(len(vector)):
        vector[at] = 0.0


@jitable
def either(one: float, other: float) -> float:
    """The chance of at least one. A tally that is kept this way never passes 1."""
    return one + other - one * other


@jitable
def forget(index: Index, work: Workspace) -> None:
    """No turn has been read."""
    features = work.features
    wipe(features.turn)
    wipe(features.method)
    for slot in range(len(index.slots)):
        wipe(features.slots[slot])
        note = work.slots[slot]
        note.rows, note.is_name, note.is_goal = 1, slot == index.name, slot < index.goals
        if slot < index.goals:
            note.breadth = math.log(min(index.slots[slot].values, _WIDEST)) / math.log(_WIDEST)
            wipe(features.rows[slot, REST])
            rest = work.rows[slot, REST]
            rest.value, rest.mass, rest.is_rest, rest.focus = NOTHING, 1.0, 1.0, 1.0


@jitable
def age(index: Index, before: Workspace, work: Workspace) -> None:
    """The last turn's features become history. `before` may be `work` itself."""
    work.turn[0] = before.turn[0]
    features, turn = work.features, work.turn[0]
    turn.last_best, turn.last_empty = turn.best[0], turn.empty[0]
    for move in range(len(turn.system)):
        turn.last_system[move] = turn.system[move]
    wipe(features.turn[:TURN_FRESH])
    work.method[0] = before.method[0]
    method = work.method[0]
    for cue in range(len(method.prior)):
        method.last_cue[cue] = max(method.cue[0, cue], method.cue[1, cue])
        method.ever_cue[cue] = either(method.ever_cue[cue], method.last_cue[cue] / 2)
        method.cue[0, cue] = method.cue[1, cue] = 0.0
    turn.number += 1
    turn.bias, turn.opening, turn.lateness = 1.0, turn.number == 1, min(turn.number, 15) / 15
    for slot in range(len(index.slots)):
        work.slots[slot] = before.slots[slot]
        note = work.slots[slot]
        note.last_requested, note.last_wished = pooled(note.requested), pooled(note.wished)
        note.ever_wished = either(note.ever_wished, note.last_wished)
        note.last_asked = note.context[Prompt.ASKED.value]
        note.ever_asked = either(note.ever_asked, note.last_asked / 2)
        note.ever_missed = either(note.ever_missed, note.last_asked * turn.last_empty)
        note.ever_failed = either(note.ever_failed, note.context[Prompt.FAILED.value] / 2)
        wipe(features.slots[slot, :SLOT_FRESH])
        wipe(features.requests[slot, :REQUEST_FEATURES])
        for number in range(note.rows if slot < index.goals else 0):
            work.rows[slot, number] = before.rows[slot, number]
            row = work.rows[slot, number]
            for source in range(2):
                row.last_wished[source] = row.wished[source]
                row.ever_wished[source] = either(row.ever_wished[source], row.wished[source])
            row.ever_answered = either(row.ever_answered, note.last_asked * pooled(row.wished))
            row.ever_affirmed = either(row.ever_affirmed, pooled(row.affirmed))
            row.ever_refused = either(row.ever_refused, pooled(row.refused))
            row.last_named, row.ever_named = row.named, either(row.ever_named, row.named / 2)
            row.ever_told = either(row.ever_told, row.told / 2)
            row.ever_failed = either(row.ever_failed, row.failed / 2)
            row.recency = max(0.7 * row.recency, pooled(row.wished))
            row.mentions = either(row.mentions, 0.3 * (pooled(row.wished) > 0))
            wipe(features.rows[slot, number, :ROW_FRESH])
            row.mentioned = False


@jitable
def pooled(pair: Floats) -> float:
    return max(pair[0], pair[1])
