"""`dialog-manager evaluate` and `simulate`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

from typer import Option

from dialog_manager.cli import options
from dialog_manager.cli.output import open_log, print_json, progress_bar
from dialog_manager.cli.simulation import MOST_DIALOGUES, ActionMask, Cores, Simulation


def evaluate(
    policy: Annotated[
        list[str] | None, Option(help="As for chat. Repeat it to compare several on the same users.")
    ] = None,
    tracker: Annotated[list[str] | None, Option(help="As for chat. May be repeated too.")] = None,
    error_rate: Annotated[
        list[float] | None, Option(help="A fraction, such as 0.35. May be repeated. Default: from 0 to 0.5.")
    ] = None,
    dialogues: Annotated[int, Option(min=1, max=MOST_DIALOGUES, help="At each error rate.")] = 5000,
    plot: Annotated[Path | None, Option(help="Draw the results in a .png, .svg or .pdf file.")] = None,
    sample: Annotated[bool, Option("--sample", help="Draw actions from the policy, as in training.")] = False,
    *,
    simulation: Simulation,
    mask: ActionMask = True,
    cores: Cores,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Measure reward, success and turns with simulated users."""
    from dialog_manager.frontends.simulation_view import plot_results, result_lines
    from dialog_manager.plots import check_plot
    from dialog_manager.simulation import evaluation

    if plot:
        check_plot(plot)
    simulator = simulation.simulator(mask)
    contenders = evaluation.contenders(simulator.domain, policy or [], tracker or [])
    rates = list(dict.fromkeys(error_rate or evaluation.ERROR_RATES))
    with progress_bar() as bar:
        task = bar.add_task("Simulating", total=dialogues * len(rates) * len(contenders))
        results = evaluation.evaluate(
            simulator,
            contenders,
            rates,
            dialogues,
            seed=seed,
            sampling=sample,
            workers=cores.pool(),
            progress=lambda done: bar.advance(task, done),
        )
    if json:
        print_json({"results": [asdict(result) for result in results]})
    else:
        print(*result_lines(results), sep="\n")
    if plot:
        plot_results(results, plot)


def simulate(
    dialogues: Annotated[int, Option(min=1, max=MOST_DIALOGUES, help="How many.")] = 3,
    error_rate: Annotated[float, Option(help="A fraction, such as 0.35.")] = 0.0,
    text: Annotated[bool, Option("--text", help="Print sentences in place of acts.")] = False,
    out: Annotated[Path | None, Option(help="Add them to a labelled turn log, in place of printing.")] = None,
    *,
    simulation: Simulation,
    policy: options.Policy = None,
    tracker: options.Tracker = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Print simulated dialogues, or write them as a labelled turn log."""
    from dialog_manager.frontends.simulation_view import TranscriptView
    from dialog_manager.simulation.evaluation import Contender
    from dialog_manager.simulation.transcripts import transcripts

    simulator = simulation.simulator()
    simulator = replace(simulator, callers=simulator.callers.at(error_rate))
    contender = Contender.find(simulator.domain, policy, tracker)
    view, documents = TranscriptView(simulator.domain, text), []
    with open_log(out) as log:
        for transcript in transcripts(simulator, contender, dialogues, seed):
            if log:
                log.write(transcript.turns)
            if json:
                documents.append(
                    {"success": transcript.success, "turns": [t.to_dict() for t in transcript.turns]}
                )
            elif not log:
                print(*view.lines(transcript), sep="\n")
    if json:
        print_json({"dialogues": documents})
