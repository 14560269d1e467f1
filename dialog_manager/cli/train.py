"""`dialog-manager train`."""

import math
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from dialog_manager.cli import options
from dialog_manager.cli.output import complain, print_json, progress_bar
from dialog_manager.cli.simulation import MOST_DIALOGUES, Cores, Mask, Simulation
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import printable


def train(
    learner: Annotated[
        str | None,
        Option(help="shared (the default), enac, nabc, nbc, pgtab, pgtb, spsa, cmaes, or module:attribute."),
    ] = None,
    out: Annotated[
        Path | None, Option(help="The parameter file. Default: policy.json in the domain's folder.")
    ] = None,
    iterations: Annotated[int | None, Option(min=1, max=100_000, help="Default: the learner's own.")] = None,
    dialogues: Annotated[
        int | None, Option(min=1, max=MOST_DIALOGUES, help="In each iteration. Default: the learner's own.")
    ] = None,
    setting: Annotated[
        list[str] | None, Option("--set", metavar="NAME=NUMBER", help="A step size or other setting.")
    ] = None,
    afresh: Annotated[bool, Option("--afresh", help="Discard a checkpoint in place of resuming it.")] = False,
    policy: Annotated[str | None, Option(help="The fixed policy, when only a model is learnt.")] = None,
    tracker: Annotated[str | None, Option(help="The fixed tracker, when only a policy is learnt.")] = None,
    *,
    simulation: Simulation,
    mask: Mask = True,
    cores: Cores,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Learn a policy, a model or both with simulated users. Repeat an interrupted run to resume it."""
    from dialog_manager.learning.learner import Task
    from dialog_manager.learning.training import (
        DEFAULT_LEARNER,
        Training,
        default_out,
        default_users,
        shortfall,
    )

    learner = learner or DEFAULT_LEARNER
    simulator = simulation.simulator(mask, default_users(learner))
    becomes_default, out = out is None, out or default_out(simulator.domain)
    task = Task(simulator, iterations, dialogues, seed, policy, tracker, dict(map(_setting, setting or ())))
    training = Training(learner, task, out, afresh=afresh)
    total, history = training.learner.iterations, training.history
    try:
        with progress_bar() as bar:
            row = bar.add_task("Training", total=total, completed=len(history))
            for last in training.run(cores.pool()):
                standing = f"reward {last.reward:.2f}, success {last.success:.1%}"
                bar.update(row, completed=len(history), description=standing)
                if bar.disable and (len(history) % max(1, total // 10) == 0):
                    left = (total - len(history)) * last.seconds
                    print(f"{len(history)}/{total}: {standing}, {left:.0f} s left", file=sys.stderr)
    except KeyboardInterrupt:
        complain(f"stopped after iteration {len(history)}; repeat the command to resume")
        raise
    if becomes_default and (behind := shortfall(simulator, out)):
        complain(
            f"this policy earns {behind:.1f} less than the shipped one: train for longer, or delete {out}"
        )
    summary = {
        "dialogues": total * training.learner.dialogues,
        "policy_parameters": training.learner.policy_parameters,
        "model_parameters": training.learner.model_parameters,
    }
    if json:
        print_json(summary | {"iterations": [asdict(iteration) for iteration in history]})
    else:
        print(
            f"Learnt {summary['policy_parameters']:,} policy and {summary['model_parameters']:,} model "
            f"parameters from {summary['dialogues']:,} dialogues in {sum(i.seconds for i in history):.0f} s: "
            f"reward {history[-1].reward:.2f}, success {history[-1].success:.1%}."
        )
        print(f"Saved {printable(str(out))}.")


def _setting(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        if 0 <= (value := float(number)) < math.inf:
            return name.strip().replace("-", "_"), value
    except ValueError:
        pass
    raise DialogManagerError(f"--set takes NAME=NUMBER, with a number of 0 or more, not {text!r}")
