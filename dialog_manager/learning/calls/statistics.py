"""What can be counted in calls without knowing what the callers really said.

Each statistic is a rate: how often something happens, of the turns in which it could. Hindsight stands in for
labels. A value that the caller later confirms or says again was probably heard rightly, and one that they
replace was not. It need not be a sound label, since simulated calls are counted in the same way.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Flags, Ints, Singles
from dialog_manager.domain.index import ANY, NOTHING
from dialog_manager.learning.calls.logged import Calls
from dialog_manager.simulation.fitted_errors import Sort
from dialog_manager.simulation.tape import Prompt

CERTAIN = 0.9999
_BANDS = (0, 0.5, 0.7, 0.9, 0.98, 2)  # of the top score
_GROUPED = [*([sort] for sort in range(Sort.THANKS)), list(range(Sort.HELLO))]
"""Each sort of item but thanks and "okay", and any that is more than a courtesy."""

Rate = tuple[Flags, Flags]
"""By turn: whether it happened, and whether it could have."""


class Counts(NamedTuple):
    happened: Singles
    """[call, statistic]."""
    chances: Singles


def count(calls: Calls) -> Counts:
    turns = _Turns(calls)
    rates = [*_reactions(turns), *_lists(turns), *_hindsight(turns), *_offers(turns), *_endings(turns)]
    happened, chances = (np.array(each) for each in zip(*rates))
    starts = np.flatnonzero(turns.number == 0)
    return Counts._make(
        np.add.reduceat(each.view(np.uint8), starts, axis=1, dtype=np.uint8).T.astype(np.float32)
        for each in (happened & chances, chances)
    )


class _Turns:
    """A tape, with each turn's place in its call."""

    def __init__(self, calls: Calls) -> None:
        self.tape = tape = calls.tape
        self._call = np.repeat(np.arange(len(calls.turns)), calls.turns)
        self.number = np.arange(len(self._call)) - (calls.turns.cumsum() - calls.turns)[self._call]
        self.every, self.whole = self.number >= 0, calls.whole[self._call]
        self.goes_on = self.number < calls.turns[self._call] - 1
        self.top, self.wished, self.kind = tape.scores[:, 0], tape.wishes[:, 0], tape.prompts["kind"]
        self.listed = (tape.scores > 0).sum(axis=1)
        offer, venue = self.kind == Prompt.OFFER, tape.prompts["venue"]
        self.new_offer = offer & (venue != self.before(venue[:, None])[:, 0])
        self.answer = offer & ~self.new_offer
        self.offered = offer | (self.before(venue[:, None])[:, 0] != NOTHING)
        self.earlier = self.before(self.wished)
        agreed = (self.kind == Prompt.CONFIRM) & self.has(Sort.YES)
        self.later = self.after(
            np.where(agreed[:, None] & (self.wished == NOTHING), tape.stated, self.wished)
        )

    def has(self, *sorts: int, rank: int = 0) -> Flags:
        return self.tape.readings["sorts"][:, rank] & sum(1 << sort for sort in sorts) != 0

    def before(self, values: Ints) -> Ints:
        """[turn, column]: the last value other than NOTHING in the call's earlier turns."""
        return _last(values, self._call)

    def after(self, values: Ints) -> Ints:
        return _last(values[::-1], self._call[::-1])[::-1]

    def bands(self) -> Iterator[Flags]:
        return ((low <= self.top) & (self.top < high) for low, high in pairwise(_BANDS))

    def in_place(self, rank: int) -> Flags:
        """Whether a hypothesis is the kind of thing that callers say to such a prompt."""
        asked = self.tape.wishes[np.arange(len(self.kind)), rank, self.tape.prompts["slot"]] != NOTHING
        usual = {
            Prompt.GREETING: self.has(Sort.VALUE, Sort.NAME, rank=rank),
            Prompt.REQUEST: asked,
            Prompt.SELECT: asked,
            Prompt.CONFIRM: self.has(Sort.YES, Sort.NO, Sort.REFUSAL, rank=rank),
            Prompt.OFFER: self.has(Sort.REQUEST, Sort.BYE, Sort.ALTERNATIVE, rank=rank),
        }
        return np.select([self.kind == kind for kind in usual], list(usual.values()), False)


def _last(values: Ints, call: Ints) -> Ints:
    rows = np.where(values != NOTHING, np.arange(len(values))[:, None], -1)
    rows = np.roll(np.maximum.accumulate(rows), 1, axis=0)
    rows[0] = -1
    return np.where((rows >= 0) & (call[rows] == call[:, None]), np.take_along_axis(values, rows, 0), NOTHING)


def _next(flags: Flags) -> Flags:
    return np.roll(flags, -1)


def _reactions(turns: _Turns) -> Iterator[Rate]:
    """What is heard after each kind of prompt."""
    prompts = [turns.kind == kind for kind in Prompt if kind not in (Prompt.OFFER, Prompt.SELECT)]
    heard, items = [turns.has(*sorts) for sorts in _GROUPED], turns.tape.readings["items"][:, 0]
    for prompt in (*prompts, turns.new_offer, turns.answer):
        yield prompt, turns.every
        yield from ((each, prompt) for each in (*heard, items > 1))
    yield from ((items > size, turns.every) for size in (2, 3))
    yield turns.has(Sort.VALUE, Sort.INDIFFERENCE), (turns.kind == Prompt.CONFIRM) & turns.has(Sort.NO)
    yield turns.has(Sort.REQUEST) & ~turns.has(Sort.NAME), ~turns.offered
    for sort in (Sort.CHECK, Sort.ALTERNATIVE, Sort.NAME, Sort.VALUE):
        yield _next(turns.has(sort)), turns.has(Sort.CHECK) & turns.goes_on
        yield _next(turns.has(sort)), turns.has(Sort.ALTERNATIVE) & turns.goes_on
        yield _next(turns.has(sort)), turns.has(Sort.REQUEST) & turns.goes_on & turns.offered


def _lists(turns: _Turns) -> Iterator[Rate]:
    """Their lengths and scores, and how the lower hypotheses differ from the top."""
    scores, readings, wishes = turns.tape.scores, turns.tape.readings, turns.tape.wishes
    top, total, several = turns.top, scores.sum(axis=1), turns.listed > 1
    yield from ((top > bound, turns.every) for bound in (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.98, CERTAIN))
    yield from ((turns.listed > length, turns.every) for length in (1, 2, 3, 5, 7))
    yield from ((total > bound, turns.every) for bound in (0.5, 0.7, 0.9, CERTAIN))
    yield from ((scores[:, 1] > share * (1 - top), several) for share in (0.2, 0.4, 0.7))
    yield from ((scores[:, 2] > share * scores[:, 1], turns.listed > 2) for share in (0.3, 0.7))
    for sure in (top > CERTAIN, top > 0.8):  # a line is good or bad for the whole call
        yield from ((_next(sure), each & turns.goes_on) for each in (sure, ~sure))
    yield from ((turns.has(*sorts, rank=1), several) for sorts in _GROUPED)
    yield readings["sorts"][:, 1] == readings["sorts"][:, 0], several
    yield readings["items"][:, 1] > readings["items"][:, 0], several
    for one, other in ((0, 1), (0, 2), (1, 2)):
        both = (wishes[:, one] != NOTHING) & (wishes[:, other] != NOTHING)
        yield (both & (wishes[:, one] == wishes[:, other])).any(axis=1), turns.listed > other
        yield (both & (wishes[:, one] != wishes[:, other])).any(axis=1), turns.listed > other


def _hindsight(turns: _Turns) -> Iterator[Rate]:
    """How far a score can be trusted, by how the call went on."""
    wished, second, later = turns.wished, turns.tape.wishes[:, 1], turns.later
    upheld = ((wished > ANY) & (later == wished)).any(axis=1)
    replaced = ((wished > ANY) & (later != NOTHING) & (later != wished)).any(axis=1)
    rival = (second > ANY) & (second != wished)
    wishing, fitting = (wished > ANY).any(axis=1), turns.in_place(0)
    for band in turns.bands():
        yield from ((each, band & wishing) for each in (upheld, replaced))
        yield (rival & (later == second)).any(axis=1), band & rival.any(axis=1)
        yield fitting, band
        yield turns.in_place(1), band & ~fitting & (turns.listed > 1)
        yield _next(turns.has(Sort.NO, Sort.REFUSAL)), band & wishing & turns.goes_on
        yield _next(turns.has(Sort.YES)), band & _next(turns.kind == Prompt.CONFIRM) & turns.goes_on
    again = (wished > ANY) & (turns.earlier != NOTHING)
    yield (again & (wished == turns.earlier)).any(axis=1), again.any(axis=1)
    refused = (turns.has(Sort.NO, Sort.REFUSAL)[:, None] & (turns.tape.stated > ANY)) & (wished > ANY)
    yield (refused & (wished == turns.tape.stated)).any(axis=1), np.asarray(refused.any(axis=1))
    requests = turns.tape.readings["requests"][:, 0]
    yield requests & np.roll(requests, -1) != 0, (requests != 0) & turns.goes_on & turns.offered
    yield _next(~fitting), ~fitting & turns.goes_on


def _offers(turns: _Turns) -> Iterator[Rate]:
    """How closely callers hold an offer against their wishes."""
    stated, earlier, wished = turns.tape.stated, turns.earlier, turns.wished
    astray = ((stated > ANY) & (earlier > ANY) & (stated != earlier)).any(axis=1)
    unasked = ((stated > ANY) & (earlier == NOTHING)).any(axis=1)
    silent = ((stated == NOTHING) & (earlier > ANY)).any(axis=1)
    adds = ((wished > ANY) & (earlier == NOTHING)).any(axis=1)
    restates = ((wished > ANY) & (wished == earlier)).any(axis=1)
    changes = ((wished > ANY) & (earlier != NOTHING) & (wished != earlier)).any(axis=1)
    reactions = adds, restates, changes, turns.has(Sort.REQUEST), turns.has(Sort.ALTERNATIVE)
    for offer in (astray, unasked, silent, turns.every):
        yield from ((each, offer & turns.new_offer) for each in reactions)
    for prompt in (turns.answer, turns.kind == Prompt.NO_MATCH, turns.kind == Prompt.REQUEST):
        yield from ((each, prompt) for each in (adds, restates, changes))
    known = (earlier > ANY).sum(axis=1)
    yield from ((known > slots, turns.whole & ~turns.goes_on) for slots in (1, 2, 3))


def _endings(turns: _Turns) -> Iterator[Rate]:
    """When callers leave, and whether with a goodbye."""
    last, bye, whole = ~turns.goes_on, turns.has(Sort.BYE), turns.whole
    yield from ((turns.number >= length, last & whole) for length in (2, 3, 4, 5, 7, 9, 12, 16))
    yield from ((last, each & whole) for each in (bye, turns.has(Sort.NO), turns.has(Sort.REQUEST)))
    for prompt in (*(turns.kind == kind for kind in Prompt if kind != Prompt.OFFER), turns.new_offer):
        yield last & ~bye, prompt & whole
    yield from ((each, last & whole) for each in (bye, turns.answer, ~turns.offered))
    objects = turns.has(Sort.NO, Sort.REFUSAL)
    yield last, objects & np.roll(objects, 1) & (turns.number > 0) & whole
