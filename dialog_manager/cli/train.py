"""`dialog-manager train`."""

import math
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dialog_manager.cli import options
from dialog_manager.cli.output import complain, print_json, progress_bar
from dialog_manager.cli.simulation import MOST_DIALOGUES, ActionMask, Cores, Simulation
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import printable

if TYPE_CHECKING:
    from dialog_manager.learning.learner import Task
    from dialog_manager.learning.training import Training


def train(
    more_logs: Annotated[
        list[Path] | None, Argument(hidden=True, metavar="", help="The logs after the first.")
    ] = None,
    logs: Annotated[
        list[Path] | None,
        Option(
            metavar="LOGS...",
            help="Train against callers and errors fitted to these calls, which need no labels. "
            "The result is saved only if it beats the policy in use.",
        ),
    ] = None,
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
    policy: Annotated[
        str | None, Option(help="The fixed policy, when only a model is learnt. With --logs, the one in use.")
    ] = None,
    tracker: Annotated[str | None, Option(help="The fixed tracker, when only a policy is learnt.")] = None,
    *,
    simulation: Simulation,
    mask: ActionMask = True,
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
    if more_logs and not logs:
        raise DialogManagerError(f"to train on calls, give --logs before {more_logs[0]}")
    if logs and (simulation.users or simulation.errors or simulation.confusions):
        raise DialogManagerError(
            "--logs fits the callers and errors: drop --users, --errors and --confusions"
        )
    if logs and (learner != DEFAULT_LEARNER or not mask):
        raise DialogManagerError(
            "--logs trains the default learner with its mask: drop --learner and --no-mask"
        )
    simulator = simulation.simulator(mask, default_users(learner))
    becomes_default, out = out is None, out or default_out(simulator.domain)
    task = Task(simulator, iterations, dialogues, seed, policy, tracker, dict(map(_setting, setting or ())))
    if logs:
        return _improve(task, [*logs, *(more_logs or ())], out, cores, afresh=afresh, json=json)
    training = Training(learner, task, out, afresh=afresh)
    summary, history = _run(training, cores), training.history
    if becomes_default and (behind := shortfall(simulator, out)):
        complain(
            f"this policy earns {behind:.1f} less than the shipped one: train for longer, or delete {out}"
        )
    if json:
        print_json(summary)
    else:
        print(
            f"Learnt {summary['policy_parameters']:,} policy and {summary['model_parameters']:,} model "
            f"parameters from {summary['dialogues']:,} dialogues in {sum(i.seconds for i in history):.0f} s: "
            f"reward {history[-1].reward:.2f}, success {history[-1].success:.1%}."
        )
        print(f"Saved {printable(str(out))}.")


def _improve(task: "Task", logs: list[Path], out: Path, cores: Cores, *, afresh: bool, json: bool) -> None:
    from dialog_manager.frontends.improvement_view import improvement_document, improvement_lines
    from dialog_manager.learning.calls.improvement import Improvement
    from dialog_manager.logs.corpus import read_logs

    calls = read_logs(logs, on_error=lambda error: complain(f"skipped: {error}"))
    improvement = Improvement(task, calls, out, cores.pool())
    with progress_bar() as bar:
        row = bar.add_task("Fitting callers to the logs", total=improvement.steps)
        if bar.disable:
            print("Fitting callers to the logs", file=sys.stderr)
        training = improvement.fit(lambda: bar.advance(row), afresh=afresh)
    summary = _run(training, cores)
    document = improvement_document(improvement, improvement.conclude(), out)
    if json:
        print_json(document | summary)
    else:
        print(*improvement_lines(document), sep="\n")


def _run(training: "Training", cores: Cores) -> dict[str, Any]:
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
    return {
        "dialogues": total * training.learner.dialogues,
        "policy_parameters": training.learner.policy_parameters,
        "model_parameters": training.learner.model_parameters,
        "iterations": [asdict(iteration) for iteration in history],
    }


def _setting(text: str) -> tuple[str, float]:
    name, _, number = text.partition("=")
    try:
        if 0 <= (value := float(number)) < math.inf:
            return name.strip().replace("-", "_"), value
    except ValueError:
        pass
    raise DialogManagerError(f"--set takes NAME=NUMBER, with a number of 0 or more, not {text!r}")
