"""A turn read into features: of the turn, of each slot, of each value and of each hypothesis."""

import math

import numpy as np

from dialog_manager.belief.cues import method_cue
from dialog_manager.belief.his.history import either, pooled, wipe
from dialog_manager.belief.his.workspace import (
    GUESS_FEATURES,
    LISTED,
    REST,
    ROWS,
    USER_MOVES,
    Prompt,
    Voice,
    Workspace,
)
from dialog_manager.compiled import Records, jitable
from dialog_manager.domain.index import ANY, NOTHING, Index, is_set
from dialog_manager.domain.observation import Move, Observation, is_first, is_refusal, is_wish

FAINT = 1e-3  # added to a probability before its logarithm is taken
LOG_RANGE = -math.log(FAINT)
_CERTAIN = 1 - 1e-9


@jitable
def loudness(probability: float) -> float:
    """Its logarithm, on a scale from 0 to about 1."""
    return math.log1p(probability / FAINT) / LOG_RANGE


@jitable
def _row_of(work: Workspace, slot: int, value: int) -> int:
    """The value's row, now marked as mentioned, or NOTHING. A new one may replace one of no partition."""
    note, spare = work.slots[slot], NOTHING
    for number in range(1, note.rows):
        row = work.rows[slot, number]
        if row.value == value:
            row.mentioned = True
            return number
        if spare == NOTHING and row.mass == 0 and not row.mentioned:
            spare = number
    if note.rows < ROWS:
        spare = note.rows
        note.rows += 1
    if spare == NOTHING:
        return NOTHING
    wipe(work.features.rows[slot, spare])
    row = work.rows[slot, spare]
    row.value, row.mentioned, row.new, row.is_any = value, True, 1.0, value == ANY
    return spare


@jitable
def read_system(index: Index, system: Records, work: Workspace) -> None:
    general = Prompt.ELSEWHERE.value if len(system) else Prompt.OPEN.value
    for item in system:
        work.turn[0].system[item.move] = 1.0
        if item.move == Move.HELLO or item.move == Move.REQMORE:
            general = Prompt.OPEN.value
        elif item.move == Move.OFFER:
            general = Prompt.OFFERED.value
    for note in work.slots:
        note.setting, note.named = general, False
    for item in system:
        if 0 <= item.slot < index.goals:
            _read_system_item(index, item, work)
    for note in work.slots:
        note.context[note.setting] = 1.0


@jitable
def _read_system_item(index: Index, item: np.record, work: Workspace) -> None:
    note = work.slots[item.slot]
    if item.move == Move.REQUEST:
        note.setting = Prompt.ASKED.value
        _row_of(work, item.slot, ANY)  # the likeliest answer, should it go unheard
        return
    if item.move == Move.CONFIRM:
        note.setting = Prompt.CONFIRMED.value
    elif item.move == Move.ASSUME:
        note.setting = Prompt.ASSUMED.value
    elif item.move == Move.SELECT:
        note.setting = Prompt.SELECTED.value
    elif item.move == Move.NO_MATCH:
        note.setting = Prompt.FAILED.value
    elif item.move == Move.INFORM and note.last_requested < 0.5:  # an answer says nothing of the goal
        note.setting = Prompt.TOLD.value
    else:
        return
    if item.value == NOTHING:
        return
    note.named, told = True, item.move == Move.INFORM
    named = _row_of(work, item.slot, item.value + 0)
    for number in range(1, note.rows):
        row = work.rows[item.slot, number]
        # An offer states the venue's own value, which goes with the range or "either" that found it.
        if number == named or (told and is_set(index, item.slot, row.value)):
            row.told, row.failed = told, item.move == Move.NO_MATCH
            row.named = not told and item.move != Move.NO_MATCH


@jitable
def read_user(index: Index, observation: Observation, two_lists: bool, work: Workspace) -> None:
    turn = work.turn[0]
    for hypothesis in observation.hypotheses:
        if two_lists and hypothesis.from_asr:
            turn.both_lists = 1.0
    turn.hypotheses, unlisted = 0, 1.0
    for from_asr in (False, True):
        rank = 0
        for hypothesis in observation.hypotheses:
            if hypothesis.from_asr == from_asr and hypothesis.score > 0 and rank < LISTED:
                items = observation.items[hypothesis.start : hypothesis.stop]
                score = min(1.0, hypothesis.score * (1 + turn.both_lists))
                _read_hypothesis(index, items, score, int(from_asr and two_lists), rank, work)
                unlisted -= hypothesis.score
                rank += 1
    turn.certain = turn.hypotheses == 1 and unlisted < 1 - _CERTAIN
    if unlisted > FAINT / 10:
        _begin_guess(index, unlisted, work).unlisted = 1.0
    for source in range(2):  # how well this caller is heard
        turn.clarity[source] += (turn.best[source] - turn.clarity[source]) / turn.number
        turn.emptiness[source] += (turn.empty[source] - turn.emptiness[source]) / turn.number
    for slot in range(index.goals):
        _sum_up(work, slot)


@jitable
def _begin_guess(index: Index, score: float, work: Workspace) -> np.record:
    number = work.turn[0].hypotheses
    work.turn[0].hypotheses += 1
    wipe(work.features.guesses[number, :GUESS_FEATURES])
    guess = work.guesses[number]
    guess.score, guess.log_score, guess.log_doubt = score, loudness(score), loudness(1 - score)
    guess.silence = Voice.UNHEARD.value
    for slot in range(index.goals):
        saying = work.sayings[number, slot]
        saying.wanted, saying.refused, saying.affirmed = NOTHING, 0, False
    return guess


@jitable
def _read_hypothesis(
    index: Index, items: Records, score: float, source: int, rank: int, work: Workspace
) -> None:
    turn = work.turn[0]
    sayings, guess = work.sayings[turn.hypotheses], _begin_guess(index, score, work)
    guess.second, guess.is_best, guess.empty = source, rank == 0, len(items) == 0
    for at in range(len(items)):
        item = items[at]
        if item.move < USER_MOVES:
            guess.moves[item.move], guess.sure_moves[item.move] = 1.0, score
        if item.move == Move.REQUEST and is_first(items, at):
            request = work.requests[item.slot]
            work.slots[item.slot].requested[source] += score
            request.rank[source] = max(request.rank[source], 1 / (1 + rank))
        elif is_wish(item) or is_refusal(item) or item.move == Move.CONFIRM:
            saying, number = sayings[item.slot], _row_of(work, item.slot, item.value + 0)
            if number == NOTHING:
                continue
            if is_wish(item):
                saying.wanted, saying.affirmed = number, item.move == Move.AFFIRM
            elif is_refusal(item):
                saying.refused |= 1 << number
            else:
                work.rows[item.slot, number].checked[source] += score
    if index.parent != NOTHING and sayings[index.parent].wanted == NOTHING:
        _imply_parent(index, sayings, work)
    for slot in range(index.goals):
        _credit(work, slot, sayings[slot], guess, rank, len(items) == 1)
    moves = guess.moves
    if moves[Move.REQALTS.value] > 0:
        guess.silence = Voice.RESTLESS.value
    elif moves[Move.REQUEST.value] + moves[Move.BYE.value] + moves[Move.AFFIRM.value] > 0:
        guess.silence = Voice.CONTENT.value
    elif len(items) > 0:
        guess.silence = Voice.SILENT.value
    for move in range(USER_MOVES):
        turn.user[source, move] += score * moves[move]
    turn.listed[source] += score
    turn.best[source] = max(turn.best[source], score)
    turn.empty[source] += score * guess.empty
    turn.wishes[source] += score * guess.wishes
    work.method[0].cue[source, method_cue(index, items)] += score


@jitable
def _imply_parent(index: Index, sayings: Records, work: Workspace) -> None:
    """ "Chinese" asks for a restaurant, and "jazz" refuses a hotel, unless the type is known to fit."""
    parent = index.parent
    for slot in range(index.goals):
        wanted = sayings[slot].wanted
        if not index.slots[slot].dependent or wanted == NOTHING or work.rows[slot, wanted].value == ANY:
            continue
        fitting, unfit = 0.0, 0
        for number in range(1, work.slots[parent].rows):
            row = work.rows[parent, number]
            if not index.applies[slot, row.value]:
                unfit |= 1 << number
            elif row.value != ANY:
                fitting += row.mass
        only, choices = NOTHING, 0
        for value in range(1, index.slots[parent].values):
            if index.applies[slot, value]:
                only, choices = value, choices + 1
        if fitting < 0.5 and choices == 1:
            sayings[parent].wanted = _row_of(work, parent, only)
        elif fitting < 0.5:
            sayings[parent].refused |= unfit


@jitable
def _credit(work: Workspace, slot: int, saying: np.record, guess: np.record, rank: int, alone: bool) -> None:
    """Add what one hypothesis says of a slot to the features."""
    note, source, score = work.slots[slot], int(guess.second), guess.score
    if saying.refused != 0:
        note.refused[source] += score
        for number in range(note.rows):
            work.rows[slot, number].refused[source] += score * (saying.refused >> number & 1)
    if saying.wanted == NOTHING:
        return
    row = work.rows[slot, saying.wanted]
    row.wished[source] += score
    row.affirmed[source] += score * saying.affirmed
    row.alone[source] += score * alone
    row.rank[source] = max(row.rank[source], 1 / (1 + rank))
    for move in range(USER_MOVES):
        row.beside[move] += score * guess.moves[move] / (1 + work.turn[0].both_lists)

    note.wished[source] += score
    note.best[source] = max(note.best[source], row.wished[source])
    note.indifferent[source] += score * row.is_any
    echoes = row.named + row.told + row.failed
    guess.wishes = min(guess.wishes + 1, 3.0)
    guess.breadth += note.breadth * (1 - row.is_any) * (not saying.affirmed)
    guess.answers += note.setting == Prompt.ASKED
    guess.echoes += echoes
    guess.corrects += note.named * (1 - echoes)
    guess.indifferent += row.is_any
    guess.names += note.is_name


@jitable
def _sum_up(work: Workspace, slot: int) -> None:
    """The features that rest on the whole list, and those of the belief before the turn."""
    note, turn, rows = work.slots[slot], work.turn[0], work.rows[slot]
    lists, mentioned, note.top = 1 + turn.both_lists, False, REST
    for number in range(note.rows):
        if rows[number].mass > rows[note.top].mass:
            note.top = number
    for number in range(note.rows):
        row = rows[number]
        row.belief, row.log_belief = row.mass, loudness(row.mass)
        row.rest_belief, row.top_belief = rows[REST].mass, rows[note.top].mass
        row.top_failed, row.top_support = rows[note.top].ever_failed, pooled(rows[note.top].wished)
        row.focus *= max(0.0, 1 - (note.wished[0] + note.wished[1]) / lists)
        row.focus += (row.wished[0] + row.wished[1]) / lists
        row.agreed = math.sqrt(row.wished[0] * row.wished[1])
        for source in range(2):
            if row.wished[source] > 0:
                row.log_wished[source] = loudness(row.wished[source])
                row.share[source] = row.wished[source] / turn.listed[source]
                row.portion[source] = row.wished[source] / note.wished[source]
        if pooled(row.wished) + pooled(row.refused) > 0:
            mentioned, note.rivals = True, either(note.rivals, 0.3)
    note.dictated = turn.certain and (mentioned or not note.doubted)
    if mentioned:
        note.doubted = not turn.certain
