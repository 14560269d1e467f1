"""The default learner against NABC and the hand-crafted policy. Each part prints a table of docs/results.md.

python -m benchmarks.default_learner FOLDER [seeds] [ablations] [callers] [tables]

Runs are kept in FOLDER and not made again. `ablations` and `tables` need DIALOG_MANAGER_CORPORA.
"""

import functools
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from dialog_manager.domain.domain import Domain
from dialog_manager.engine.replay import tracker_outputs
from dialog_manager.learning import recording
from dialog_manager.learning.learner import Task
from dialog_manager.learning.training import Training
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.scoring import score
from dialog_manager.parameters import ParameterFile
from dialog_manager.simulation.evaluation import (
    ERROR_RATES,
    Contender,
    Result,
    contenders,
    evaluate,
    interval,
)
from dialog_manager.simulation.insight import Insight
from dialog_manager.simulation.profiles import KINDS, Callers, Profile
from dialog_manager.simulation.simulator import EVALUATION, Simulator

SEEDS = range(5)
DIALOGUES = 20_000
ABLATIONS: Mapping[str, Mapping[str, float]] = {
    "nothing": {},
    "the critic (a ridge so large that it is a constant)": {"critic_ridge": 1e6},
    "the natural gradient (a ridge so large that the step is plain)": {"ridge": 100},
    "the fading of the steps": {"decay": 1},
    "learning the model": {"model_step": 0, "perturbation": 0},
    "the belief's error in the model's objective": {"honesty": 0},
    "the pull to the hand-crafted model": {"anchor": 0},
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


def over_seeds(values: Sequence[float], form: str = ".2f") -> str:
    return f"{np.mean(values):{form}} ± {interval(np.array(values)):.2f}"


def gain(result: Result) -> str:
    return f"{result.gain:+.2f} ± {result.gain_ci95:.2f}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: object) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def seeds(folder: Path, town: Domain) -> None:
    """Five runs at the default budget, and five at that of the shipped policy, which is the first of them."""
    recipe = ParameterFile.load(Path("policies/shared.json")).recipe
    budgets = {"default": {}, "full": {name: recipe[name] for name in ("iterations", "dialogues")}}
    heading("Gain over `nabc`", *(f"{rate:.0%}" for rate in ERROR_RATES))
    for name, budget in budgets.items():
        runs = [trained(folder / f"{name}-{seed}.json", town, seed=seed, **budget) for seed in SEEDS]
        results = np.array(compare(town, ["nabc", *runs], ERROR_RATES)).reshape(len(ERROR_RATES), -1)
        row(
            f"{name} budget",
            *(over_seeds([each.gain for each in at_rate[1:]], "+.2f") for at_rate in results),
        )
    best, (nabc, *ours) = max(each.reward for each in results[0]), results[ERROR_RATES.index(0.35)]
    shares = [each.gain / (best - nabc.reward) for each in ours]
    print(f"\nShare closed of the gap from {nabc.reward:.2f} to {best:.2f}: {over_seeds(shares)}.")
    # At 35% errors the true act is absent from 12.25% of the lists. This channel has no other fault.
    oracle = Simulator(town, Callers(Profile(hypotheses=1, blank=1, sharpness=8)))
    path = folder / "oracle.json"
    if not path.exists():
        list(Training("shared", Task(replace(oracle, callers=oracle.callers.at(0.35**2))), path).run())
    (bound,) = evaluate(oracle, contenders(town, [path], []), [0.35**2], DIALOGUES)
    print(f"Trained and run with an oracle that picks the true act from each list: {bound.reward:.2f}.")


def ablations(folder: Path, town: Domain) -> None:
    """A third of the default budget, at which the differences in speed of learning still show."""
    heading("Left out", "Reward at 35%", "The belief's L2 there", "Joint goal L2 on DSTC2 dev")
    for number, (name, settings) in enumerate(ABLATIONS.items()):
        paths = {seed: folder / f"ablation-{number}-{seed}.json" for seed in SEEDS}
        runs = [
            trained(path, town, iterations=32, seed=seed, settings=settings) for seed, path in paths.items()
        ]
        rewards = [each.reward for each in compare(town, runs, [0.35])]
        row(
            name,
            over_seeds(rewards),
            *(over_seeds([error(town, run) for run in runs]) for error in (belief_error, real_error)),
        )


@functools.cache
def dev_calls() -> tuple[Domain, list[Dialogue]]:
    config = Path(os.environ["DIALOG_MANAGER_CORPORA"]) / "dstc2/dstc2_traindev/scripts/config"
    return Domain.load(config / "ontology_dstc2.json"), list(
        read_logs(config / "dstc2_dev.flist", labels=True)
    )


def real_error(town: Domain, run: str) -> float:
    domain, calls = dev_calls()
    return score(tracker_outputs(domain, run, calls), calls).metrics("goal.joint")["l2"]


def belief_error(town: Domain, run: str) -> float:
    simulator, contender = Simulator(town, Callers().at(0.35)), Contender.find(town, run)
    policy, batch = contender.policy.make(town), simulator.batch([0, EVALUATION], 2000, sampling=False)
    _, decisions = recording.run(
        simulator, contender.tracker.make(town), policy, batch, None, policy.features
    )
    return float(decisions.insights[:, Insight.SQUARED_ERROR].mean())


def default_runs(folder: Path, town: Domain) -> list[str]:
    return [trained(folder / f"default-{seed}.json", town, seed=seed) for seed in SEEDS]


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
