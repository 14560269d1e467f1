"""The options and the progress bar that `train`, `evaluate` and `simulate` share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from rich.progress import Progress

    from dialog_manager.simulation.simulator import Simulator

MOST_DIALOGUES = 100_000_000

Users = Annotated[
    str | None,
    Option(metavar="KIND", help="The kind of simulated user and channel: standard, population, terse, ..."),
]
Confusions = Annotated[
    list[Path] | None,
    Option(metavar="LOGS", help="Labelled logs that show which values the recogniser mistakes for which."),
]
Mask = Annotated[bool, Option(help="Without the action mask, as in the paper, every action is allowed.")]
WorkerCount = Annotated[int | None, Option("--workers", min=1, max=256, help="Default: one for each core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]


def load_simulator(
    domain: str, database: str | None, users: str | None, confusions: list[Path] | None, mask: bool = True
) -> "Simulator":
    from dialog_manager.domain.domain import Domain
    from dialog_manager.logs.corpus import read_logs
    from dialog_manager.simulation.confusions import estimate_rivals
    from dialog_manager.simulation.profiles import Callers
    from dialog_manager.simulation.simulator import Simulator

    loaded, callers = Domain.load(domain, database), Callers.named(users or "standard")
    if not confusions:
        return Simulator(loaded, callers, mask)
    rivals = estimate_rivals(loaded, read_logs(confusions, labels=True))
    return Simulator(loaded, callers.confusing(), mask, rivals)


def progress_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    console = Console(stderr=True)
    return Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    )
