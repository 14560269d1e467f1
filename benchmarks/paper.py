"""Figures 3, 4 and 5 of Jurčíček et al. (2011), with the tables that docs/results.md sums up.

python -m benchmarks.paper FOLDER [--quick] [--seeds N]

Runs and plots are kept in FOLDER. Repeat the command to go on after an interruption.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.markdown import heading, over_seeds, row
from benchmarks.paper_runs import FIRST_STEPS, PAPER, QUICK, RATES, Run, Runs
from dialog_manager.plots import check_plot, figure_for
from dialog_manager.simulation.evaluation import interval

NAMES = {
    "handcrafted": "HDC",
    "nbc": "NBC",
    "enac": "eNAC",
    "nabc": "NABC",
    "shared": "default learner",
    "pgtab": "PGTAB",
    "pgtb": "PGTB",
    "cmaes": "CMA-ES",
    "spsa": "SPSA",
    "pgtb-alpha": "PGTB in α",
}
FIGURE_3 = ("handcrafted", "nbc", "enac", "nabc", "shared")
CURVES = {4: ("enac", "nabc", "pgtab"), 5: ("nbc", "pgtb", "pgtb-alpha", "cmaes", "spsa")}
UNMASKED = ("enac", "nabc", "pgtab")
NOISY = RATES.index(0.35)

Results = Mapping[str, Sequence[Run]]


def draw(axes: Any, learner: str, x: Sequence[float], seeds: Sequence[Sequence[float]], **style: Any) -> None:
    """The mean over the seeds, in a band of its 95% interval."""
    mean, colour = np.mean(seeds, axis=0), f"C{list(NAMES).index(learner)}"
    margin = np.array([interval(column) or 0.0 for column in np.transpose(seeds)])
    axes.plot(x, mean, color=colour, label=NAMES[learner], **style)
    axes.fill_between(x, mean - margin, mean + margin, color=colour, alpha=0.2, linewidth=0)


def plot_rewards(results: Results, path: Path) -> None:
    with figure_for(path, (7, 4)) as figure:
        axes = figure.subplots()
        for learner in reversed(FIGURE_3):
            draw(
                axes, learner, np.multiply(RATES, 100), [run.rewards for run in results[learner]], marker="."
            )
        finish(axes, "error rate (%)")


def plot_curves(results: Results, learners: Sequence[str], path: Path, unmasked: Results) -> None:
    panels = [results, unmasked] if unmasked else [results]
    with figure_for(path, (5.5 * len(panels) if unmasked else 7, 4)) as figure:
        for axes, runs in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels):
            for learner in learners:
                first = runs[learner][0]
                millions = first.dialogues * np.arange(1, len(first.curve) + 1) / 1e6
                draw(axes, learner, millions, [run.curve for run in runs[learner]])
            if runs is results:
                rules = np.mean([run.rewards for run in results["handcrafted"]])
                axes.axhline(rules, color="C0", linestyle="--", label="HDC")
                axes.set_ylim(max(axes.get_ylim()[0], rules - 4), max(axes.get_ylim()[1], rules + 0.2))
            if unmasked:
                axes.set_title("with the action mask" if runs is results else "without it")
            finish(axes, "dialogues (millions)")


def finish(axes: Any, label: str) -> None:
    axes.set(xlabel=label, ylabel="mean reward")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)


def print_search(runs: Runs) -> None:
    heading("Learner", "Reward after the search's runs, by factor", "Steps taken")
    for learner in FIRST_STEPS:
        tried = runs.search(learner).items()
        factors = (f"{f'1/{3**-power}' if power < 0 else 3**power}: {reward:.2f}" for power, reward in tried)
        row(
            NAMES[learner],
            "; ".join(factors),
            ", ".join(f"{step:g}" for step in runs.steps(learner).values()),
        )


def print_results(results: Results, rules: float) -> None:
    heading(
        "", "Seeds", "Reward at 35%", "Success", "Over 0–50%", "Iterations to pass HDC", "CPU minutes a run"
    )
    for learner, runs in results.items():
        above = np.flatnonzero(np.mean([run.curve for run in runs], axis=0) > rules)
        row(
            NAMES[learner],
            len(runs),
            over_seeds([run.rewards[NOISY] for run in runs]),
            f"{np.mean([run.successes[NOISY] for run in runs]):.1%}",
            over_seeds([np.mean(run.rewards) for run in runs]),
            above[0] + 1 if len(above) and learner != "shared" else "–",
            f"{np.mean([run.cpu_seconds for run in runs]) / 60:.1f}",
        )


def print_gains(results: Results) -> None:
    heading("Gain, paired by seed", *(f"{rate:.0%}" for rate in RATES))
    for better, worse in (("nabc", "enac"), ("nbc", "handcrafted"), ("shared", "nabc")):
        gains = np.subtract(*([run.rewards for run in results[each]] for each in (better, worse)))
        row(f"{NAMES[better]} over {NAMES[worse]}", *(over_seeds(column, "+.2f") for column in gains.T))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--quick", action="store_true", help="about a thirtieth of the dialogues, and fewer seeds"
    )
    parser.add_argument("--seeds", type=int, help="of the learners of figure 3")
    options = parser.parse_args()
    plots = {
        number: options.folder / f"{'quick-' * options.quick}figure-{number}.png" for number in (3, 4, 5)
    }
    check_plot(plots[3])
    budget = QUICK if options.quick else PAPER
    runs = Runs(options.folder, budget)
    print_search(runs)
    seeds = {
        learner: (options.seeds or budget.seeds) if learner in FIGURE_3 else budget.rival_seeds
        for learner in NAMES
    }
    results = {learner: [runs.full(learner, seed) for seed in range(seeds[learner])] for learner in NAMES}
    unmasked = {learner: [runs.full(learner, 0, masked=False)] for learner in UNMASKED}
    rules = float(np.mean([run.rewards for run in results["handcrafted"]]))
    print_results(results, rules)
    print_gains(results)
    print("\nWithout the mask, and sampling the actions:")
    print_results(unmasked, rules)
    plot_rewards(results, plots[3])
    plot_curves(results, CURVES[4], plots[4], unmasked)
    plot_curves(results, CURVES[5], plots[5], {})
    print(
        f"\nAll training took {runs.cpu_seconds() / 60:.0f} CPU minutes. The plots are in {options.folder}."
    )


if __name__ == "__main__":
    main()
