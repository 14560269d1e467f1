"""Simulated errands that end in a booking, beside a form that takes the best hypothesis and reads it back.

    python -m benchmarks.bookings [--errands 1000] [--error-rate 0.3] [--errors fitted] [--overlooks 0.1]

When to confirm was learnt on the seeds from 2,000,000, and the recipe was chosen on those from 1,000,000.
"""

import argparse

import numpy as np

from dialog_manager import DialogManager, compiled
from dialog_manager.simulation.errand_caller import Habits
from dialog_manager.simulation.errands import Line, run_errand


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--errands", type=int, default=1000)
    parser.add_argument("--error-rate", type=float, default=0.3)
    parser.add_argument("--errors", default="fitted")
    parser.add_argument("--overlooks", type=float, default=Habits.overlooks)
    parser.add_argument("--first", type=int, default=0)
    options = parser.parse_args()
    compiled.enable()
    manager = DialogManager.load()
    line, habits = Line(manager.setup.domain, options.errors, options.error_rate), Habits(options.overlooks)
    print("| | Errands that succeed | Actions with a wrong value | Turns |\n|---|---|---|---|")
    for name, top_only in (("Ours", False), ("One read-back", True)):
        seeds = range(options.first, options.first + options.errands)
        successes, actions, wrong, turns = np.sum(
            [run_errand(manager.setup, line, habits, seed, top_only) for seed in seeds], axis=0
        )
        print(
            f"| {name} | {successes / len(seeds):.1%} | {wrong / max(1, actions):.2%}"
            f" ({wrong} of {actions}) | {turns / len(seeds):.1f} |"
        )


if __name__ == "__main__":
    main()
