"""Trackers' scores, as plain text."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from dialog_manager.frontends.terminal import aligned, printable
from dialog_manager.logs.scoring import FEATURED
from dialog_manager.logs.scoring.metrics import METRICS

Summary = Mapping[str, Mapping[str, Any]]


def featured_lines(names: Sequence[str], summaries: Sequence[Summary]) -> Iterator[str]:
    several = len(names) > 1
    rows = [["", "n", "accuracy", "95% interval", "L2", "95% interval", "ROC CA5"]]
    for component in FEATURED:
        if several:
            rows.append([component])
        for number, summary in enumerate(summaries, 1):
            metrics = summary[component]
            title = f"  [{number}]" if several else component
            rows.append([title, f"{metrics['n']:,}", *_estimates(metrics), _figure(metrics["roc.v2_ca05"])])
            if "acc_difference" in metrics:
                rows.append([f"  [{number}] - [1]", "", *_estimates(metrics, "_difference", "+")])
    if several:
        yield from (printable(f"[{number}] {name}") for number, name in enumerate(names, 1))
    yield ""
    yield from aligned(rows, figures=True)


def _estimates(metrics: Mapping[str, Any], suffix: str = "", sign: str = "") -> list[str]:
    cells = []
    for metric in (f"acc{suffix}", f"l2{suffix}"):
        ends = metrics[f"{metric}_ci95"] or ()
        cells += [_figure(metrics[metric], sign), " ".join(_figure(end, sign) for end in ends) or "-"]
    return cells


def metric_lines(name: str, summary: Summary) -> Iterator[str]:
    for metrics in (METRICS[:6], METRICS[6:9], METRICS[9:12], METRICS[12:]):
        rows = [[Path(name).name, "n", *metrics]]
        for component, values in summary.items():
            rows.append([component, f"{values['n']:,}", *(_figure(values[metric]) for metric in metrics)])
        yield ""
        yield from aligned(rows, figures=True)


def worst_lines(name: str, dialogues: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    if not dialogues:
        yield printable(f"\n{name} has the joint goal right on every scored turn.")
        return
    yield printable(f"\nWorst joint goals of {name}. `dialog-manager replay` shows a log turn by turn.")
    for each in dialogues:
        place = (
            each["place"] if each["id"] in Path(each["place"]).parts else f"{each['place']} ({each['id']})"
        )
        yield printable(f"{each['wrong']:>3} of {each['n']:>2} turns wrong, L2 {each['l2']:.2f}  {place}")


def _figure(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}.3f}"
