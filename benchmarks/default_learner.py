"""The default learner against NABC and the hand-crafted policy. Each part prints a table of docs/results.md.

python -m benchmarks.default_learner FOLDER [seeds] [ablations] [callers] [tables]

Runs are kept in FOLDER and not made again; give that of benchmarks.paper, whose runs it shares.
`ablations` and `tables` need DIALOG_MANAGER_CORPORA.
"""

import functools
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.markdown import heading, over_seeds, row
from benchmarks.paper_runs import PAPER, Runs
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.replay import tracker_outputs
from dialog_manager.learning.learner import Task
from dialog_manager.learning.training import Training
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.scoring import score
from dialog_manager.simulation.evaluation import (
    ERROR_RATES,
    Result,
    contenders,
    evaluate,
)
from dialog_manager.simulation.profiles import KINDS, Callers
from dialog_manager.simulation.simulator import Simulator

SEEDS = range(5)
DIALOGUES = 10_000
ABLATIONS: Mapping[str, Mapping[str, float]] = {
    "nothing": {},
    "the plausibility network": {"model_step": 0},
    "the critic (a ridge so large that it is a constant)": {"critic_ridge": 1e6},
    "the policy's natural gradient (a ridge so large that the step is plain)": {"ridge": 100},
    "the fading of the steps": {"decay": 1},
}
TABLES = {
    "Cambridge restaurants": "tables/CamRestaurants-dbase.db",
    "MultiWOZ hotels": "tables/hotel_db.json",
    "Laptops": "tables/Laptops11-dbase.db",
    "DSTC3 venues": "dstc3/dbase.json",
}


def trained(path: Path, domain: Domain, **options: object) -> str:
    if not path.exists():
        task = Task(Simulator(domain, Callers.named("population")), **options)  # type: ignore[arg-type]
        list(Training("shared", task, path).run())
    return str(path)


def compare(
    domain: Domain, policies: Sequence[str], rates: Sequence[float], users: str = "standard"
) -> list[Result]:
    simulator = Simulator(domain, Callers.named(users))
    return evaluate(simulator, contenders(domain, policies, []), rates, DIALOGUES)


def gain(result: Result) -> str:
    return f"{result.gain:+.2f} ± {result.gain_ci95:.2f}"


def seeds(folder: Path, town: Domain) -> None:
    """Each of five runs meets the same users as NABC's run of its seed, and as the shipped policies."""
    rivals, ours = ["handcrafted", "nbc", "enac", "nabc"], default_runs(folder, town)
    nabcs = [Runs(folder, PAPER).full("nabc", seed).file for seed in SEEDS]
    results = compare(town, [*ours, *nabcs, *rivals], ERROR_RATES)
    rewards = np.reshape([each.reward for each in results], (len(ERROR_RATES), -1)).T
    own, papers, shipped = np.split(rewards, [len(SEEDS), 2 * len(SEEDS)])
    heading("Reward", *(f"{rate:.0%}" for rate in ERROR_RATES))
    row("The default learner", *map(over_seeds, own.T))
    row("NABC", *map(over_seeds, papers.T))
    row("Gain over NABC", *(over_seeds(gains, "+.2f") for gains in (own - papers).T))
    row(
        "Over the best other shipped policy",
        *(over_seeds(gains, "+.2f") for gains in (own - shipped.max(0)).T),
    )
    noisy, best = ERROR_RATES.index(0.35), rewards[:, 0].max()
    start = papers[:, noisy].mean()
    print(f"\nShare closed of the gap from {start:.2f} to {best:.2f}:", end=" ")
    print(over_seeds((own - papers)[:, noisy] / (best - start)))
    longer = trained(folder / "longer.json", town, iterations=160, dialogues=4000)
    _, gained = compare(town, [ours[0], longer], [0.35])
    print(f"Gain at 35% from 640,000 dialogues, with one seed: {gain(gained)}")


def ablations(folder: Path, town: Domain) -> None:
    """A third of the default budget, at which the differences in speed of learning still show."""
    heading("Left out", "Reward at 35%", "Joint goal accuracy on DSTC2 dev", "Its L2")
    for number, (name, settings) in enumerate(ABLATIONS.items()):
        paths = {seed: folder / f"ablation-{number}-{seed}.json" for seed in SEEDS}
        runs = [
            trained(path, town, iterations=32, seed=seed, settings=settings) for seed, path in paths.items()
        ]
        rewards = [each.reward for each in compare(town, runs, [0.35])]
        real = [on_real_calls(run) for run in runs]
        row(name, over_seeds(rewards), *(over_seeds([each[key] for each in real]) for key in ("acc", "l2")))


@functools.cache
def dev_calls() -> tuple[Domain, list[Dialogue]]:
    config = Path(os.environ["DIALOG_MANAGER_CORPORA"]) / "dstc2/dstc2_traindev/scripts/config"
    return Domain.load(config / "ontology_dstc2.json"), list(
        read_logs(config / "dstc2_dev.flist", labels=True)
    )


def on_real_calls(run: str) -> Mapping[str, float]:
    domain, calls = dev_calls()
    return score(tracker_outputs(domain, run, calls), calls).metrics("goal.joint")


def default_runs(folder: Path, town: Domain) -> list[str]:
    return [Runs(folder, PAPER).full("shared", seed).file for seed in SEEDS]


def callers(folder: Path, town: Domain) -> None:
    heading("`--users`", "`handcrafted`", "Gain of `nabc`", "Of `shared`", "Of five default runs")
    for kind in KINDS:
        rules, nabc, shipped, *runs = compare(
            town, ["handcrafted", "nabc", "shared", *default_runs(folder, town)], [0.35], kind
        )
        row(
            kind,
            f"{rules.reward:.2f}",
            gain(nabc),
            gain(shipped),
            over_seeds([each.gain for each in runs], "+.2f"),
        )


def tables(folder: Path, town: Domain) -> None:
    heading(
        "Table",
        "Success without errors",
        "`handcrafted` at 30%",
        "Gain of `shared`",
        "Of five Town-Info runs",
        "After `train`",
    )
    for name, table in TABLES.items():
        home = folder / Path(table).stem
        if not home.exists():
            source = Path(os.environ["DIALOG_MANAGER_CORPORA"]) / table
            command = [sys.executable, "-m", "dialog_manager", "domain", "init", source, "--out", home]
            subprocess.run(command, check=True, capture_output=True)
        domain = Domain.load(home)
        policies = ["handcrafted", "shared", trained(home / "trained.json", domain)]
        success = min(each.success for each in compare(domain, policies, [0]))
        rules, shipped, own, *runs = compare(domain, policies + default_runs(folder, town), [0.3])
        elsewhere = over_seeds([each.gain for each in runs], "+.2f")
        row(name, f"{success:.1%}", f"{rules.reward:.2f}", gain(shipped), elsewhere, gain(own))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (seeds, ablations, callers, tables)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= parts.keys():
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for chosen in sys.argv[2:] or parts:
        parts[chosen](Path(sys.argv[1]), Domain.load())
