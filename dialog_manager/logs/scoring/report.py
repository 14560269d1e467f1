"""What a scorecard says beyond its means: how sure they are, where it fails, and the official table."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialog_manager.files import FileKind, replacing
from dialog_manager.logs.scoring import FEATURED, Scorecard
from dialog_manager.logs.scoring.metrics import METRICS, Items

RESAMPLES = 1000
OFFICIAL_TABLE = FileKind("a table of scores", lambda opening: opening.startswith(b"state_component, stat,"))


def summarise(
    cards: Sequence[Scorecard], schedule: int = 2, scheme: str = "a", seed: int = 0
) -> list[dict[str, dict[str, Any]]]:
    """For each card, every component's metrics.

    The featured components also get `acc_ci95` and `l2_ci95`, and after the first card `acc_difference`
    and `l2_difference` from the first, with their intervals. All are resampled on the same dialogues,
    so a difference is known more closely than either figure.
    """
    summaries: list[dict[str, dict[str, Any]]] = [
        {component: card.metrics(component, schedule, scheme) for component in card.components}
        for card in cards
    ]
    count = len(cards[0].dialogues)
    totals = [[_totals(card.items(name, schedule, scheme), count) for name in FEATURED] for card in cards]
    means = _resampled_means(np.array(totals), seed)
    for at, summary in enumerate(summaries):
        for component, total, drawn, first in zip(FEATURED, totals[at], means[at], means[0]):
            metrics, base = summary[component], summaries[0][component]
            for metric, values, first_values in zip(("acc", "l2"), drawn, first):
                metrics[f"{metric}_ci95"] = _interval(values) if count > 1 else None
                if at and metrics["n"]:
                    metrics[f"{metric}_difference"] = metrics[metric] - base[metric]
                    difference = _interval(values - first_values) if count > 1 else None
                    metrics[f"{metric}_difference_ci95"] = difference
            if metrics["acc_ci95"]:
                metrics["acc_ci95"] = _within_reason(metrics["acc_ci95"], int(np.count_nonzero(total[0])))
    return summaries


def _totals(items: Items, dialogues: int) -> NDArray[np.float64]:
    """(3, dialogues): the number of items, how many are right, and the sum of their L2."""
    weights = (np.ones(len(items.p)), items.right, items.l2)
    return np.array([np.bincount(items.dialogue, each, dialogues) for each in weights], dtype=np.float64)


def _resampled_means(totals: NDArray[np.float64], seed: int) -> NDArray[np.float64]:
    """(..., 3, dialogues) totals to (..., 2, RESAMPLES) means, NaN where a resample has no item.

    Dialogues are drawn, not turns: a tracker that is wrong on one turn mostly stays wrong.
    """
    generator, count = np.random.default_rng(seed), totals.shape[-1]
    draws = (np.bincount(generator.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    sums = np.stack([np.einsum("...d,d", totals, times.astype(np.float64)) for times in draws], axis=-1)
    with np.errstate(invalid="ignore"):
        return sums[..., 1:, :] / sums[..., :1, :]


def _interval(values: NDArray[np.float64]) -> list[float] | None:
    values = values[~np.isnan(values)]
    return np.quantile(values, (0.025, 0.975)).tolist() if len(values) else None


def _within_reason(interval: list[float], dialogues: int) -> list[float]:
    """Resampling cannot draw a mistake that was not seen. No accuracy is surer than a perfect record is."""
    perfect = 0.025 ** (1 / dialogues)  # the exact lower bound for that many right in a row
    return [min(interval[0], perfect), max(interval[1], 1 - perfect)]


def worst_dialogues(
    card: Scorecard, count: int, schedule: int = 2, scheme: str = "a"
) -> list[dict[str, Any]]:
    """The dialogues that add most to the joint goal's L2, among those with a wrong turn."""
    scored, right, l2 = _totals(card.items("goal.joint", schedule, scheme), len(card.dialogues))
    order = [at for at in np.argsort(-l2, kind="stable") if right[at] < scored[at]]
    return [
        {
            "id": card.dialogues[at].id,
            "place": card.dialogues[at].place,
            "n": int(scored[at]),
            "wrong": int(scored[at] - right[at]),
            "l2": float(l2[at] / scored[at]),
        }
        for at in order[:count]
    ]


def write_official_table(card: Scorecard, path: Path) -> None:
    """The rows of metrics of the official scorer's CSV, in its layout."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(("state_component", " stat", " schedule", " label_scheme", " N", " result"))
    for component, schedule, scheme, metrics in card.table():
        for metric in METRICS:
            result = "-" if metrics[metric] is None else f"{metrics[metric]:.7f}"
            cells = (metric, schedule, scheme, metrics["n"], result)
            writer.writerow((component, *(f" {cell}" for cell in cells)))
    with replacing(path, OFFICIAL_TABLE) as file:
        file.write(text.getvalue().encode())
