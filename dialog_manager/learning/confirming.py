"""Learn when to confirm, from simulated errands: `python -m dialog_manager.learning.confirming`.

The risks are fitted by logistic regression, and the choice by a natural actor-critic. Wrong bookings are too
rare to learn from, so an action is charged its expected cost, by those risks.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialog_manager import compiled
from dialog_manager.acts import NAME
from dialog_manager.compiled import Floats
from dialog_manager.engine.confirming import SHIPPED, Confirming, Evidence
from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.reply import Reply
from dialog_manager.engine.setup import Setup
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.simulation.errand_caller import ErrandCaller, Habits
from dialog_manager.simulation.errands import Line, Outcome, run_errand

FIRST_SEED = 2_000_000  # far from those that benchmarks report on
_NEWTON_STEPS = 12


@dataclass(frozen=True)
class Recipe:
    iterations: int = 10
    errands: int = 500
    """In each iteration."""
    error_rates: tuple[float, ...] = (0.1, 0.3, 0.4)
    overlooks: float = Habits.overlooks
    wrong: float = 500.0
    """The cost of an action with a wrong value, in turns,"""
    undone: float = 40.0
    """and of a call that ends with none."""
    step: float = 0.3
    trace: float = 0.3
    """The λ of the critic."""
    seed: int = 0


class Visit(NamedTuple):
    score: Floats
    """The gradient of the log-probability of the step that was taken."""
    state: Floats
    """The critic's features."""
    turn: int
    risk: float
    """That any of the values is wrong."""


class Explorer(Confirming):
    """Draws its steps, and keeps what came of them."""

    def __init__(self, generator: np.random.Generator) -> None:
        super().__init__(**vars(Confirming.untaught()))
        self._random = generator
        self._drawn: tuple[Floats, Floats, Sequence[Evidence]] | None = None
        self.visits: list[Visit] = []
        """Of one errand."""
        self.evidence: list[Floats] = []
        self.was_wrong: list[bool] = []

    def checks(self, features: Floats, values: Sequence[Evidence]) -> bool:
        chance = 1 / (1 + np.exp(-features @ self.check))
        checks = bool(self._random.random() < chance)
        self._drawn = features, (checks - chance) * features, values
        return checks

    def watch(self, caller: ErrandCaller, reply: Reply) -> None:
        if self._drawn is None:
            return
        (features, score, values), self._drawn = self._drawn, None
        wanted = {**caller.inputs, NAME: caller.venue}
        self.evidence += (each.features() for each in values)
        self.was_wrong += (each.value != wanted[each.slot] for each in values)
        state = np.concatenate([features, features**2, [values[0].line]])
        self.visits.append(Visit(score, state, reply.turn, 1 - np.prod(1 - self.risks(values))))


def fitted_risk(evidence: Floats, wrong: Floats) -> Floats:
    """By Newton's method, under a unit normal prior."""
    weights = np.zeros(evidence.shape[1])
    for _ in range(_NEWTON_STEPS):
        risks = 1 / (1 + np.exp(-evidence @ weights))
        curvature = (evidence.T * risks * (1 - risks)) @ evidence + np.eye(len(weights))
        weights += np.linalg.solve(curvature, evidence.T @ (wrong - risks) - weights)
    return weights


def _costs(visits: Sequence[Visit], outcome: Outcome, recipe: Recipe) -> Floats:
    """Of each step, until the next."""
    costs = np.diff([*(visit.turn for visit in visits), outcome.turns]).astype(np.float64)
    costs[-1] += recipe.wrong * visits[-1].risk if outcome.actions else recipe.undone
    return costs


def natural_gradient(errands: Sequence[tuple[Sequence[Visit], Floats]], trace: float) -> Floats:
    """Of the cost, by LSTD-Q(λ): the w that solves `score · w + V(s) = cost + V(s')`, with V linear too."""
    first = errands[0][0][0]
    size, total = len(first.score), len(first.score) + len(first.state)
    left, right = 0.1 * np.eye(total), np.zeros(total)
    for visits, costs in errands:
        here = np.array([np.concatenate([visit.score, visit.state]) for visit in visits])
        traces, following = here.copy(), np.zeros_like(here)
        following[:-1, size:] = here[1:, size:]
        for at in range(1, len(visits)):
            traces[at] += trace * traces[at - 1]
        left += traces.T @ (here - following)
        right += traces.T @ costs
    return np.asarray(np.linalg.solve(left, right)[:size], np.float64)


def learn(setup: Setup, recipe: Recipe) -> Iterator[tuple[Confirming, Floats]]:
    """After each iteration, the parameters and its errands' mean `Outcome`. The first fits only risks."""
    explorer = Explorer(np.random.default_rng(recipe.seed))
    setup, habits = replace(setup, confirming=explorer), Habits(recipe.overlooks)
    lines = [Line(setup.domain, "fitted", rate) for rate in recipe.error_rates]
    for iteration in range(recipe.iterations):
        first = FIRST_SEED + (recipe.seed * recipe.iterations + iteration) * recipe.errands
        errands, outcomes = [], []
        for seed in range(first, first + recipe.errands):
            explorer.visits = []
            outcomes.append(run_errand(setup, lines[seed % len(lines)], habits, seed, watch=explorer.watch))
            if explorer.visits:
                errands.append((explorer.visits, _costs(explorer.visits, outcomes[-1], recipe)))
        if iteration:
            explorer.check = explorer.check - recipe.step * natural_gradient(errands, recipe.trace)
        explorer.risk = fitted_risk(np.array(explorer.evidence), np.array(explorer.was_wrong))
        yield Confirming(explorer.risk, explorer.check), np.mean(outcomes, axis=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    for name in ("iterations", "errands", "wrong", "seed"):
        parser.add_argument(f"--{name}", type=type(getattr(Recipe, name)), default=getattr(Recipe, name))
    options = vars(parser.parse_args())
    out, recipe = options.pop("out"), Recipe(**options)
    if min(recipe.iterations - 1, recipe.errands // 10) < 1:
        parser.error("it takes at least 2 iterations of 10 errands")
    compiled.enable()
    for learnt, (success, _, wrong, turns) in learn(DialogManager.load().setup, recipe):
        print(f"{success:.1%} succeed, {wrong:.2%} end in a wrong action, {turns:.1f} turns", flush=True)
        tables = {name: table.round(4) for name, table in vars(learnt).items()}
    made = {"command": "python -m dialog_manager.learning.confirming", **asdict(recipe)}
    ParameterFile(recipe=made, policy=Part(kind="confirming", tables=tables)).save(out)


if __name__ == "__main__":
    main()
