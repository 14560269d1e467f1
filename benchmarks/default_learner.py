"""The default learner against the rules, on callers that it never met: the tables of docs/results.md.

python -m benchmarks.default_learner FOLDER [callers] [tables] [ablations]

Runs are kept in FOLDER and not made again. `tables` needs DIALOG_MANAGER_CORPORA.
"""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.markdown import heading, over_seeds, row
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import SHIPPED
from dialog_manager.importing.folder import make_domain
from dialog_manager.learning.learner import Task
from dialog_manager.learning.training import Training
from dialog_manager.parameters import FITTED, ParameterFile
from dialog_manager.simulation.evaluation import contenders, evaluate
from dialog_manager.simulation.simulator import Simulator

SEEDS = range(5)
DIALOGUES = 5000
RATES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5)
SHIPPED_SETTINGS = {"variety": 0.6}
LEFT_OUT = ("trusting", "hinting", "stubborn", "reticent", "standard")
TABLES = {
    "Cambridge restaurants": "tables/CamRestaurants-dbase.db",
    "MultiWOZ hotels": "tables/hotel_db.json",
    "Laptops": "tables/Laptops11-dbase.db",
    "DSTC3 venues": "dstc3/dbase.json",
}


def trained(path: Path, seed: int, tracker: str | None = None, **settings: float) -> str:
    if not path.exists():
        simulator = Simulator.named(Domain.load())
        task = Task(simulator, seed=seed, tracker=tracker, settings=SHIPPED_SETTINGS | settings)
        list(Training("shared", task, path).run())
    return str(path)


def default_runs(folder: Path) -> list[str]:
    return [trained(folder / f"default-{seed}.json", seed) for seed in SEEDS]


def gains(simulator: Simulator, policies: Sequence[str], rates: Sequence[float]) -> tuple[float, np.ndarray]:
    """The rules' reward at 30%, and [rate, policy]: the gains over them with the same callers."""
    results = evaluate(
        simulator, contenders(simulator.domain, ["handcrafted", *policies], []), rates, DIALOGUES
    )
    rules = next(each.reward for each in results if each.error_rate == 0.3)
    return rules, np.reshape([each.gain for each in results], (len(rates), -1))[:, 1:]


def callers(folder: Path) -> None:
    heading("`--users`", "The rules at 30%", *(f"Gain at {rate:.0%}" for rate in RATES))
    for users, errors in [*((kind, None) for kind in (*LEFT_OUT, "population")), ("population", "certain")]:
        rules, won = gains(Simulator.named(Domain.load(), users, errors), default_runs(folder), RATES)
        name = f"`{users}`" + (f", `--errors {errors}`" if errors else "")
        row(name, f"{rules:.2f}", *(over_seeds(each, "+.2f") for each in won))


def tables(folder: Path) -> None:
    heading("Table", "The rules at 30%", "Gain at 0%", "Gain at 30%")
    for name, table in TABLES.items():
        if not (home := folder / Path(table).stem).exists():
            make_domain(Path(os.environ["DIALOG_MANAGER_CORPORA"], table), home)
        rules, won = gains(Simulator.named(Domain.load(home)), default_runs(folder), [0, 0.3])
        row(name, f"{rules:.2f}", *(over_seeds(each, "+.2f") for each in won))


def ablations(folder: Path) -> None:
    """One seed each. The policy is learnt anew with each model."""
    file = ParameterFile.load(SHIPPED / "buds-plus.json")
    bare = {name: table for name, table in file.tracker.tables.items() if name != "plausibility"}
    ParameterFile(tracker=file.tracker.model_copy(update={"tables": bare})).save(folder / "bare.json", FITTED)
    runs = {
        "Nothing": default_runs(folder)[0],
        "The plausibility network": trained(folder / "no-network.json", 0, str(folder / "bare.json")),
        "All fitting of the model": trained(folder / "no-fitting.json", 0, "buds"),
        "The made-up tables": trained(folder / "no-variety.json", 0, variety=0),
        "The critic": trained(folder / "no-critic.json", 0, critic_ridge=1e6, horizon=1),
        "The learning of the policy": trained(folder / "no-policy.json", 0, trust=0),
    }
    won = [gains(Simulator.named(Domain.load(), kind), list(runs.values()), [0.3])[1][0] for kind in LEFT_OUT]
    heading("Left out", *(f"`{kind}`" for kind in LEFT_OUT))
    for name, own in zip(runs, np.transpose(won)):
        row(name, *(f"{gain:+.2f}" for gain in own))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (callers, tables, ablations)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= parts.keys():
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]))
