"""The DSTC2 metrics, over arrays of scored items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_VALUE = 0
"""The id of "no value", and of the joint goal that has none."""

LEAST_PROBABILITY = 1e-4
FALSE_ACCEPT_PERCENTS = (5, 10, 20)
# fmt: off
METRICS = (
    "acc", "l2", "l2.binary", "avgp", "neglogp", "mrr", "update.acc", "update.prec", "roc.v1_eer",
    *(f"roc.{version}_ca{percent:02}" for version in ("v1", "v2") for percent in FALSE_ACCEPT_PERCENTS),
)
# fmt: on

Metrics = dict[str, float | None]
"""`n` and each of `METRICS`; None where a metric is undefined."""


class Items(NamedTuple):
    """Distributions set against their truths, in the order of the turns. Every field has shape (items,)."""

    dialogue: NDArray[np.int64]
    truth: NDArray[np.int64]
    top: NDArray[np.int64]
    """Ids of the true value and the top hypothesis."""
    top_score: NDArray[np.float64]
    p: NDArray[np.float64]
    """The probability of the truth."""
    reciprocal_rank: NDArray[np.float64]
    squares: NDArray[np.float64]
    """The sum of all squared scores."""

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.equal(self.top, self.truth)

    @property
    def l2(self) -> NDArray[np.float64]:
        return np.maximum((1 - self.p) ** 2 + self.squares - self.p**2, 0.0)

    def where(self, scored: NDArray[np.bool_]) -> "Items":
        return Items._make(field[scored] for field in self)


def pooled(parts: Sequence[Items]) -> Items:
    """Components that have an item for every turn, interleaved turn by turn."""
    return Items._make(np.stack(fields, axis=1).ravel() for fields in zip(*parts))


def measure(items: Items) -> Metrics:
    if not len(items.p):
        return {"n": 0} | dict.fromkeys(METRICS)
    means = (
        items.right,
        items.l2,
        2 * (1 - items.p) ** 2,  # the other scores sum to 1 - p
        items.p,
        -np.log(np.maximum(items.p, LEAST_PROBABILITY)),
        items.reciprocal_rank,
    )
    values = (*(float(each.mean()) + 0.0 for each in means), *_updates(items), *_roc(items))
    return {"n": len(items.p)} | dict(zip(METRICS, values, strict=True))


def _updates(items: Items) -> tuple[float | None, float | None]:
    previous = np.roll(items.top, 1)
    previous[np.diff(items.dialogue, prepend=-1) != 0] = NO_VALUE
    was_right, right = previous == items.truth, items.right
    corrected = int((~was_right & right).sum())
    substituted = int((~was_right & ~right & (previous != items.top)).sum())
    inserted = int((was_right & ~right).sum())
    needed, made = int((~was_right).sum()), corrected + substituted + inserted
    return corrected / needed if needed else None, corrected / made if made else None


def _roc(items: Items) -> list[float | None]:
    """Equal error rate, then correct accepts at each rate of false accepts, by both definitions."""
    count = len(items.p)
    if count < 2:
        return [None] * (1 + 2 * len(FALSE_ACCEPT_PERCENTS))
    order = np.argsort(-items.top_score, kind="stable")
    is_cut = np.diff(items.top_score[order], prepend=np.inf) != 0
    is_cut[-1] = True
    cuts = np.flatnonzero(is_cut)[::-1]  # from "accept all"
    true_accepts = np.cumsum(items.right[order])[cuts]
    false_accepts = cuts + 1 - true_accepts
    right, wrong = int(true_accepts[0]), int(false_accepts[0])
    false_rejects = right - true_accepts

    def first(qualifies: NDArray[np.bool_], values: NDArray[np.float64]) -> float:
        return float(values[qualifies.argmax()]) if qualifies.any() else 0.0

    results: list[float | None] = [
        first(false_rejects >= false_accepts, (false_accepts + false_rejects) / count)
    ]
    for accepted_of, false_of in ((count, count), (right, wrong)):
        results += [
            first(false_accepts / false_of <= percent / 100, true_accepts / accepted_of)
            if accepted_of and false_of
            else None
            for percent in FALSE_ACCEPT_PERCENTS
        ]
    return results
