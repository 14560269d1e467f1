"""Each turn's distributions set against the truth, one component at a time."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.ontology import fold
from dialog_manager.logs.scoring.metrics import NO_VALUE, Items
from dialog_manager.logs.scoring.ties import official_order
from dialog_manager.logs.tracker_output import Joint, Scores

_TRUE, _FALSE = -1, -2
_NEVER = -3  # an explicit empty joint hypothesis, which matches no goal
_SCORE = itemgetter(1)

Ids = NDArray[np.int64]


class _ValueIds(dict[str | None, int]):
    """One id for all spellings of a value, in whichever slot."""

    def __init__(self) -> None:
        super().__init__({None: NO_VALUE})

    def __missing__(self, value: str) -> int:
        folded = fold(value)
        self[value] = found = len(self) if folded == value else self[folded]
        return found


class Judge:
    """Every sequence that it takes or gives has one entry for each turn of the corpus."""

    def __init__(self, dialogue: Ids, goal_slots: Sequence[str]) -> None:
        self._dialogue = dialogue
        self._goal_slots = goal_slots
        self._values = _ValueIds()
        self._goals: dict[Hashable, int] = {(NO_VALUE,) * len(goal_slots): NO_VALUE}

    def values(self, scores: Iterable[Scores | None], truths: Sequence[Sequence[str | None]]) -> list[Items]:
        """A goal slot or the method, against each label scheme's truths."""
        ids = self._values
        hypotheses = (
            [(ids[v], each[v]) for v in official_order(tuple(each))] if each else None for each in scores
        )
        return self._judged(hypotheses, [self._ids(ids[value] for value in truth) for truth in truths])

    def requested(self, scores: Iterable[float], truth: Iterable[bool]) -> Items:
        true = np.fromiter(truth, np.bool_)
        yes = np.fromiter(scores, np.float64).clip(0, 1)
        top = yes >= 1 - yes
        return Items(
            self._dialogue,
            np.where(true, _TRUE, _FALSE),
            np.where(top, _TRUE, _FALSE),
            np.maximum(yes, 1 - yes),
            np.where(true, yes, 1 - yes),
            np.where(top == true, 1.0, 0.5),
            yes**2 + (1 - yes) ** 2,
        )

    def independent(self, slots: Sequence[Items]) -> Items:
        """The joint goal as the product of its marginals."""
        products = np.ones((4, len(self._dialogue)))
        for slot in slots:
            products *= (slot.top_score, slot.p, slot.reciprocal_rank, slot.squares)
        truth, top = self._goal_ids([s.truth for s in slots]), self._goal_ids([s.top for s in slots])
        return Items(self._dialogue, truth, top, *products)

    def joint(self, joints: Sequence[Joint | None], independent: Sequence[Items]) -> list[Items]:
        """The joint hypotheses on the turns that have them, and on the others the product."""
        given = np.array([joint is not None for joint in joints])
        if not given.any():
            return list(independent)
        hypotheses = [[(self._goal_id(goal), p) for goal, p in joint or ()] for joint in joints]
        judged = self._judged(hypotheses, [product.truth for product in independent])
        return [
            Items._make(np.where(given, *fields) for fields in zip(explicit, product))
            for explicit, product in zip(judged, independent)
        ]

    def _ids(self, ids: Iterable[int]) -> Ids:
        return np.fromiter(ids, np.int64, len(self._dialogue))

    def _goal_id(self, goal: Mapping[str, str]) -> int:
        key = tuple([self._values[goal.get(slot)] for slot in self._goal_slots])
        return self._goals.setdefault(key, len(self._goals)) if goal else _NEVER

    def _goal_ids(self, slots: Sequence[Ids]) -> Ids:
        if not slots:
            return np.full_like(self._dialogue, NO_VALUE)
        keys = zip(*(slot.tolist() for slot in slots))
        return self._ids(self._goals.setdefault(key, len(self._goals)) for key in keys)

    def _judged(self, hypotheses: Iterable[list[tuple[int, float]] | None], truths: list[Ids]) -> list[Items]:
        nothing = [(NO_VALUE, 1.0)]
        distributions = [_completed(each) if each else nothing for each in hypotheses]
        sizes = self._ids(map(len, distributions))
        starts = np.cumsum(sizes) - sizes
        flat = np.fromiter(chain.from_iterable(chain.from_iterable(distributions)), np.float64)
        ids, scores = flat[::2].astype(np.int64), flat[1::2]
        turn = np.repeat(np.arange(len(sizes)), sizes)
        reciprocal_rank = 1 / (np.arange(len(ids)) - starts[turn] + 1)
        squares = np.add.reduceat(scores**2, starts)
        judged = []
        for truth in truths:
            is_true = ids == truth[turn]
            p = np.maximum.reduceat(scores * is_true, starts)
            found_at = np.maximum.reduceat(reciprocal_rank * is_true, starts)
            judged.append(Items(self._dialogue, truth, ids[starts], scores[starts], p, found_at, squares))
        return judged


def _completed(hypotheses: list[tuple[int, float]]) -> list[tuple[int, float]]:
    """Summing to 1 with "no value", best first."""
    # Not sum(), which rounds otherwise from Python 3.12 on: the last bit decides the ROC's ties.
    total = 0.0
    for _, score in hypotheses:
        total += score
    if total > 1:
        hypotheses, total = [(value, score / total) for value, score in hypotheses], 1.0
    return sorted([*hypotheses, (NO_VALUE, 1 - total)], key=_SCORE, reverse=True)
