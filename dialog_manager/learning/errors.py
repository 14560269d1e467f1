"""Fitting the simulator's error model to labelled N-best lists, by counting."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec, Coded
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import Move
from dialog_manager.errors import LogError
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.parameters import Part
from dialog_manager.simulation.callers import MAX_HYPOTHESES
from dialog_manager.simulation.fitted_errors import (
    QUANTILES,
    SHAPES,
    SIZES,
    Edit,
    Outcome,
    Sort,
    after,
    sort_of,
)

_PRIOR = 0.5  # added to each count
_LEAST_TURNS = 100
_LEAST_SCORES = 10  # of lists of one length, below which those of all lengths stand in

Items = frozenset[tuple[int, int, int]]


class Heard(NamedTuple):
    """One labelled turn."""

    system: list[Coded]
    truth: Items
    hypotheses: list[tuple[Items, float]]


def labelled_lists(domain: Domain, dialogues: Iterable[Dialogue]) -> Iterator[Heard]:
    for dialogue in dialogues:
        codec = Codec(domain)
        for turn in dialogue.turns:
            if turn.heard and turn.label and turn.label.acts is not None:
                system = codec.system_items(turn.prompt or ()) or [(Move.HELLO, NOTHING, NOTHING, False)]
                heard = [(as_set(codec.user_items(each.acts)), each.score) for each in turn.heard]
                yield Heard(system, as_set(codec.user_items(turn.label.acts)), heard[:MAX_HYPOTHESES])


def as_set(items: Iterable[Coded]) -> Items:
    return frozenset((int(move), slot, value) for move, slot, value, _ in items)


def fit_errors(domain: Domain, dialogues: Iterable[Dialogue]) -> Part:
    counts = _Counts(Codec(domain).index)
    for heard in labelled_lists(domain, dialogues):
        counts.add(heard)
    if counts.turns < _LEAST_TURNS or not all(counts.tops):
        raise LogError(
            f"to fit errors takes {_LEAST_TURNS} turns or more with labelled acts, among them lists that "
            f"have the truth first, lower down and not at all; these logs have {counts.turns}"
        )
    return Part(kind="fitted", tables=counts.tables())


class _Counts:
    def __init__(self, index: Index) -> None:
        self._index, self.turns = index, 0
        self._counts = {name: np.full(shape, _PRIOR) for name, shape in SHAPES.items()}
        self._counts["fate"][:, Edit.ADD] = self._counts["length"][:] = 0
        self._trials = {
            name: np.full(SHAPES[name], 1.0) for name in ("rate", "loss", "answers", "listed", "near_truth")
        }
        self.tops: list[list[tuple[int, float]]] = [[] for _ in Outcome]
        self._falloffs = [0.5]

    def add(self, heard: Heard) -> None:
        truth, (top, score), length = self._telling(heard.truth), heard.hypotheses[0], len(heard.hypotheses)
        rank = next(
            (at for at, (items, _) in enumerate(heard.hypotheses) if self._telling(items) == truth), None
        )
        outcome = Outcome.MISSING if rank is None else Outcome.LISTED if rank else Outcome.RIGHT
        self.turns += 1
        self._counts["length"][outcome, min(map(self._sort, heard.truth), default=Sort.ACK), length - 1] += 1
        self.tops[outcome].append((length, score))
        for item in heard.truth:
            self._trial("loss", self._sort(item), item not in top)
        edits = self._edits(heard, truth, self._telling(top), 0)
        for edit, sort in edits:
            if edit != Edit.ADD:
                self._counts["fate"][sort, edit] += 1
        self._trial("rate", 0, outcome != Outcome.RIGHT)
        self._trial("rate", 1, any(edit == Edit.ADD for edit, _ in edits))
        if outcome != Outcome.RIGHT:
            self._trial("listed", 0, rank is not None)
            self._counts["rank"][rank or 0] += 1
        for at in range(1, length):
            if at != rank:
                items, source = heard.hypotheses[at][0], top
                if outcome == Outcome.LISTED:
                    source = min(top, heard.truth, key=lambda other: _distance(items, other))
                    self._trial("near_truth", 0, source != top)
                edits = self._edits(heard, source, items, 1)
                first, second, *_ = (*sorted(edit for edit, _ in edits), len(Edit), len(Edit))
                if edits:
                    self._counts["variation"][min(len(source), SIZES - 1), first, second] += 1
            if at > 1 and heard.hypotheses[at - 1][1] > 0:
                self._falloffs.append(heard.hypotheses[at][1] / heard.hypotheses[at - 1][1])

    def _edits(self, heard: Heard, before: Items, now: Items, lower: int) -> list[tuple[Edit, int]]:
        """What turns one set of items into another, each with its item's sort. Inventions are counted."""
        lost, gained, edits = sorted(before - now), sorted(now - before), []
        for item in list(lost):
            alike = (
                new for new in gained if new[0] == item[0] and (new[1] == item[1] or item[0] == Move.REQUEST)
            )
            if (new := next(alike, None)) is not None:
                lost.remove(item)
                gained.remove(new)
                edits.append((Edit.SWAP, self._sort(item)))
        move, asked, *_ = heard.system[0]
        for new in gained:
            self._counts["invented"][lower, after(move), self._sort(new)] += 1
            if self._sort(new) == Sort.VALUE and move in (Move.REQUEST, Move.CONFIRM):
                self._trial("answers", 0, new[1] == asked)
        edits += [
            (Edit.REPLACE if at < len(gained) else Edit.DROP, self._sort(item))
            for at, item in enumerate(lost)
        ]
        return edits + [(Edit.ADD, NOTHING)] * (len(gained) - len(lost))

    def _trial(self, name: str, at: int, happened: bool) -> None:
        self._counts[name][at] += happened
        self._trials[name][at] += 1

    def _sort(self, item: tuple[int, int, int]) -> int:
        return sort_of(self._index, *item)

    def _telling(self, items: Items) -> Items:
        return frozenset(item for item in items if self._sort(item) < Sort.HELLO)

    def tables(self) -> dict[str, Floats]:
        self._counts["invented"][0, :, Sort.HELLO :] = 0  # or a top that is meant to be wrong would not be
        lengths = self._counts["length"]  # a sort that is seldom said has the lengths of all sorts
        lengths += (
            _LEAST_SCORES * lengths.sum(axis=1, keepdims=True) / lengths.sum(axis=(1, 2), keepdims=True)
        )
        tables = {
            name: counts / self._trials.get(name, counts.sum(axis=-1, keepdims=True))
            for name, counts in self._counts.items()
        }
        tables["variation"] = self._counts["variation"] / self._counts["variation"].sum((1, 2), keepdims=True)
        for outcome, tops in enumerate(self.tops):
            for length in range(MAX_HYPOTHESES):
                scores = [score for size, score in tops if size == length + 1]
                enough = len(scores) >= _LEAST_SCORES
                tables["top"][outcome, length] = _quantiles(
                    scores if enough else [score for _, score in tops]
                )
        return {
            name: table.round(5) for name, table in (tables | {"falloff": _quantiles(self._falloffs)}).items()
        }


def _distance(one: Items, other: Items) -> int:
    return max(len(one - other), len(other - one))


def _quantiles(values: list[float]) -> Floats:
    return np.quantile(values, np.linspace(0, 1, QUANTILES)).clip(0.01, 1)
