"""`dialog-manager score`."""

import gc
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dialog_manager.cli import options
from dialog_manager.cli.output import print_json
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import printable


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
        str | None,
        Option(
            callback=options.not_a_table,
            help="Refuse slots and values that this domain lacks. Default: take any.",
        ),
    ] = None,
    database: options.Database = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Score a tracker's output against labelled logs, by the rules of DSTC2."""
    gc.disable()  # all that is read stays in use to the end, so looking for garbage only costs time
    from dialog_manager.frontends.score_view import featured_lines, metric_lines, worst_lines
    from dialog_manager.logs.scoring import report, score_files
    from dialog_manager.logs.scoring.calibration import plot_calibration
    from dialog_manager.logs.tracker_output import TRACKER_OUTPUT
    from dialog_manager.plots import check_plot

    others = [path for path in logs if TRACKER_OUTPUT.matches(path)]
    tracks, logs = [track, *others], [path for path in logs if path not in others]
    if not logs or track.is_dir() or track.suffix in (".flist", ".jsonl"):
        raise DialogManagerError("give the tracker's output first, then the labelled logs")
    if csv and others:
        raise DialogManagerError("--csv writes the table of one tracker output; give only one")
    if csv:
        report.OFFICIAL_TABLE.check(csv)
    if plot:
        check_plot(plot)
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
    print(*featured_lines(names, summaries), sep="\n")
    for name, summary, failed in zip(names, summaries, failures):
        if everything:
            print(*metric_lines(name, summary), sep="\n")
        if worst:
            print(*worst_lines(name, failed), sep="\n")
