"""`dialog-manager score`."""

import gc
from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dialog_manager.cli import options
from dialog_manager.cli.output import print_json
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import printable

Summary = Mapping[str, Mapping[str, Any]]


class Scheme(StrEnum):
    a = "a"
    b = "b"


def score(
    track: Annotated[
        Path, Argument(metavar="TRACK.json", help="DSTC tracker output. Give several to compare them.")
    ],
    logs: options.Logs,
    schedule: Annotated[
        int, Option(min=1, max=2, help="1 scores every turn; 2 a slot once it has been mentioned.")
    ] = 2,
    scheme: Annotated[
        Scheme, Option(help="a takes the labels as given; b looks ahead to the user's next value.")
    ] = Scheme.a,
    everything: Annotated[bool, Option("--all", help="Show every component and metric.")] = False,
    worst: Annotated[int, Option(min=0, help="List this many dialogues with the worst joint goal.")] = 0,
    plot: Annotated[Path | None, Option(help="Draw calibration to a .png, .svg or .pdf file.")] = None,
    csv: Annotated[Path | None, Option(help="Write the official table: all schedules and schemes.")] = None,
    domain: Annotated[
        str | None, Option(help="Refuse slots and values that this domain lacks. Default: take any.")
    ] = None,
    database: options.Database = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Score a tracker's output against labelled logs, by the rules of DSTC2."""
    gc.disable()  # all that is read stays in use to the end, so looking for garbage only costs time
    from dialog_manager.logs import report
    from dialog_manager.logs.calibration import plot_calibration
    from dialog_manager.logs.scoring import FEATURED, score_files
    from dialog_manager.logs.tracker_output import is_tracker_output

    others = [path for path in logs if is_tracker_output(path)]
    tracks, logs = [track, *others], [path for path in logs if path not in others]
    if not logs or track.is_dir() or track.suffix in (".flist", ".jsonl"):
        raise DialogManagerError("give the tracker's output first, then the labelled logs")
    if csv and others:
        raise DialogManagerError("--csv writes the table of one tracker output; give only one")
    for written in filter(None, (csv, plot)):
        if written.exists() and any(path.exists() and written.samefile(path) for path in (*tracks, *logs)):
            raise DialogManagerError(f"cannot write {written}: it is one of the inputs")
    loaded = None
    if domain is not None:
        from dialog_manager.domain.domain import Domain

        loaded = Domain.load(domain, database)
    elif database is not None:
        raise DialogManagerError("--database adds its values to a domain's; give --domain too")

    cards = score_files(tracks, logs, loaded)
    if plot:
        plot_calibration(cards, plot, schedule, scheme.value)
    if csv:
        report.write_official_table(cards[0], csv)
    summaries = report.summarise(cards, schedule, scheme.value, seed)
    failures = [report.worst_dialogues(card, worst, schedule, scheme.value) for card in cards]
    dialogues, turns = len(cards[0].dialogues), sum(len(each.turns) for each in cards[0].dialogues)
    if json:
        results = [
            {"track": printable(card.name), **summary, **({"worst": failed} if worst else {})}
            for card, summary, failed in zip(cards, summaries, failures)
        ]
        about = {"dialogues": dialogues, "turns": turns, "schedule": schedule, "scheme": scheme.value}
        print_json(about | results[0] | ({"others": results[1:]} if others else {}))
        return
    print(f"Dialogues: {dialogues:,}. Turns: {turns:,}. Schedule {schedule}, label scheme {scheme.value}.")
    names = [card.name for card in cards]
    _print_featured(FEATURED, names, summaries)
    for name, summary, failed in zip(names, summaries, failures):
        if everything:
            _print_everything(name, summary)
        if worst:
            _print_worst(name, failed)


def _print_featured(components: Sequence[str], names: Sequence[str], summaries: Sequence[Summary]) -> None:
    several = len(names) > 1
    rows = [["", "n", "accuracy", "95% interval", "L2", "95% interval", "ROC CA5"]]
    for component in components:
        if several:
            rows.append([component])
        for number, summary in enumerate(summaries, 1):
            metrics = summary[component]
            title = f"  [{number}]" if several else component
            rows.append([title, f"{metrics['n']:,}", *_estimates(metrics), _figure(metrics["roc.v2_ca05"])])
            if "acc_difference" in metrics:
                rows.append([f"  [{number}] - [1]", "", *_estimates(metrics, "_difference", "+")])
    if several:
        print(*(printable(f"[{number}] {name}") for number, name in enumerate(names, 1)), sep="\n")
    _print_rows(rows)


def _estimates(metrics: Mapping[str, Any], suffix: str = "", sign: str = "") -> list[str]:
    cells = []
    for metric in (f"acc{suffix}", f"l2{suffix}"):
        ends = metrics[f"{metric}_ci95"] or ()
        cells += [_figure(metrics[metric], sign), " ".join(_figure(end, sign) for end in ends) or "-"]
    return cells


def _print_everything(name: str, summary: Summary) -> None:
    from dialog_manager.logs.metrics import METRICS

    for metrics in (METRICS[:6], METRICS[6:9], METRICS[9:12], METRICS[12:]):
        rows = [[Path(name).name, "n", *metrics]]
        for component, values in summary.items():
            rows.append([component, f"{values['n']:,}", *(_figure(values[metric]) for metric in metrics)])
        _print_rows(rows)


def _print_worst(name: str, dialogues: Sequence[Mapping[str, Any]]) -> None:
    if not dialogues:
        print(printable(f"\n{name} has the joint goal right on every scored turn."))
        return
    print(printable(f"\nWorst joint goals of {name}. `dialog-manager replay` shows a log turn by turn."))
    for each in dialogues:
        place = (
            each["place"] if each["id"] in Path(each["place"]).parts else f"{each['place']} ({each['id']})"
        )
        print(printable(f"{each['wrong']:>3} of {each['n']:>2} turns wrong, L2 {each['l2']:.2f}  {place}"))


def _figure(value: float | None, sign: str = "") -> str:
    return "-" if value is None else f"{value:{sign}.3f}"


def _print_rows(rows: Sequence[Sequence[str]]) -> None:
    """Plain columns, so that no figure is ever cut short to fit the terminal."""
    shown = [[printable(cell) for cell in row] for row in rows]
    widths = [max(len(row[at]) for row in shown if at < len(row)) for at in range(len(shown[0]))]
    print()
    for first, *rest in shown:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip())
