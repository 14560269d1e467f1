"""Whether a tracker is right as often as it says."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialog_manager.logs.scoring import FEATURED, Scorecard
from dialog_manager.logs.scoring.metrics import Items
from dialog_manager.plots import figure_for, plain

BINS = 10


class Bin(NamedTuple):
    n: int
    score: float
    """The mean score of the top hypothesis."""
    acc: float


def calibration(items: Items) -> list[Bin]:
    """The items by the tenth that their top score falls in. Empty tenths are left out."""
    tenths = np.minimum((items.top_score * BINS).astype(np.int64), BINS - 1)
    groups = (items.where(tenths == tenth) for tenth in np.unique(tenths))
    return [Bin(len(each.p), float(each.top_score.mean()), float(each.right.mean())) for each in groups]


def plot_calibration(cards: Sequence[Scorecard], path: Path, schedule: int = 2, scheme: str = "a") -> None:
    with figure_for(path, (13, 5)) as figure:
        curves, counts = figure.subplots(2, len(FEATURED), sharex=True, sharey="row", height_ratios=(3, 1))
        for component, curve, count in zip(FEATURED, curves, counts):
            curve.plot((0, 1), (0, 1), color="grey", linestyle=":")
            for card in cards:
                bins = calibration(card.items(component, schedule, scheme))
                scores = [each.score for each in bins]
                curve.plot(scores, [each.acc for each in bins], marker="o")
                count.plot(scores, [each.n for each in bins], marker=".")
            curve.set(title=component, xlim=(0, 1.02), ylim=(-0.02, 1.02))
            count.set(xlabel="score of the top hypothesis", yscale="log")
        curves[0].set_ylabel("share that is right")
        counts[0].set_ylabel("items")
        names = ["calibrated", *(plain(card.name) for card in cards)]
        figure.legend(
            curves[0].lines, names, loc="outside upper center", ncols=min(len(names), 4), frameon=False
        )
