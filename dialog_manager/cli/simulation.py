"""The options that `train`, `evaluate` and `simulate` share."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from dialog_manager.cli import options

if TYPE_CHECKING:
    from dialog_manager.simulation.simulator import Simulator
    from dialog_manager.simulation.workers import Workers

MOST_DIALOGUES = 100_000_000

ActionMask = Annotated[
    bool, Option(help="Without the action mask, as in the paper, every action is allowed.")
]


@dataclass(frozen=True)
class Simulation:
    domain: options.Domain = options.DEFAULT_DOMAIN
    database: options.Database = None
    users: Annotated[
        str | None,
        Option(
            metavar="KIND", help="population, standard (the papers'), trusting, ..., or module:attribute."
        ),
    ] = None
    errors: Annotated[
        str | None,
        Option(
            metavar="KIND",
            help="mixed, fitted, standard, ..., a file or module:attribute. Default: the users' own.",
        ),
    ] = None
    reward: Annotated[
        str | None,
        Option(metavar="KIND", help="strict, standard or module:attribute. Default: the users' own."),
    ] = None
    confusions: Annotated[
        list[Path] | None,
        Option(
            metavar="LOGS", help="Labelled logs that show which values the recogniser mistakes for which."
        ),
    ] = None

    def simulator(self, mask: bool = True, usual_users: str | None = None) -> "Simulator":
        from dialog_manager.domain.domain import Domain
        from dialog_manager.logs.corpus import read_logs
        from dialog_manager.simulation.confusions import estimate_rivals
        from dialog_manager.simulation.simulator import Simulator

        domain = Domain.load(self.domain, self.database)
        simulator = replace(
            Simulator.named(domain, self.users or usual_users, self.errors, self.reward), masked=mask
        )
        if not self.confusions:
            return simulator
        rivals = estimate_rivals(domain, read_logs(self.confusions, labels=True))
        return replace(simulator, callers=simulator.callers.confusing(), rivals=rivals)


@dataclass(frozen=True)
class Cores:
    workers: Annotated[int | None, Option(min=1, max=256, help="Default: one for each core.")] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    ] = None

    def pool(self) -> "Workers":
        from dialog_manager.simulation.workers import Workers

        return Workers(self.workers, self.scheduler)
