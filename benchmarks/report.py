"""How often `report` is right about simulated calls.

python -m benchmarks.report
"""

import argparse
from dataclasses import replace
from itertools import product

from dialog_manager.domain.domain import Domain
from dialog_manager.review.outcome import Course
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.transcripts import transcripts

SEED = 1000  # the rules were written on the calls of seeds 1 to 6


def accuracy(dialogues: int) -> None:
    """The truth is the simulated caller's own success, of which the log holds nothing."""
    town = Domain.load()
    for users, error_rate in product(("standard", "population"), (0.15, 0.35)):
        simulator = Simulator.named(town, users, None, None)
        simulator = replace(simulator, callers=simulator.callers.at(error_rate))
        pairs = []
        for call in transcripts(simulator, Contender.find(town, None), dialogues, SEED):
            course = Course()
            for turn in call.turns:
                course.add(turn.heard or (), turn.said or turn.act or ())
            pairs.append((not call.success, course.outcome.is_lost))
        print(
            f"{users}, {error_rate:.0%} errors: right about {sum(a == b for a, b in pairs)} of {dialogues}; "
            f"found {sum(a and b for a, b in pairs)} of {sum(a for a, _ in pairs)} failures"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogues", type=int, default=500)
    accuracy(parser.parse_args().dialogues)
