"""How much of the reward that training on the true callers would gain, `train --logs` wins back.

python -m benchmarks.unlabelled
python -m benchmarks.unlabelled --kinds tuning

The shipped policy holds 500 calls with a hidden kind of caller and recogniser, and the labels are taken off.
The default learner then trains, with its usual budget, on the simulator that is fitted to those calls and on
the true one. All three policies meet the same fresh callers of the hidden kind.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from dialog_manager.domain.domain import Domain
from dialog_manager.learning.calls.improvement import SETTINGS, Improvement
from dialog_manager.learning.calls.unknowns import values_at
from dialog_manager.learning.learner import Task
from dialog_manager.learning.training import DEFAULT_LEARNER, Training
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.parameters import Part
from dialog_manager.simulation.callers import RECOGNISERS, USERS, Callers, Ranges
from dialog_manager.simulation.evaluation import Contender, evaluate
from dialog_manager.simulation.reward import strict
from dialog_manager.simulation.simulator import Simulator, shipped_errors
from dialog_manager.simulation.transcripts import transcripts
from dialog_manager.simulation.workers import Workers

Kind = tuple[Ranges, float, int | None]
"""Traits, the error rate, and the seed by which the error tables are scrambled, if they are."""


def _named(users: str, errors: str | None = None) -> Ranges:
    return Callers.named(users, errors).traits


KINDS: dict[str, dict[str, Kind]] = {
    # These were fixed before the fit was first run, and played no part in its design.
    "reported": {
        "trusting": (_named("trusting"), 0.2, None),
        "hinting": (_named("hinting"), 0.35, None),
        "stubborn": (_named("stubborn"), 0.3, None),
        "reticent": (_named("reticent"), 0.4, None),
        "impatient, confusable": ({**USERS["impatient"][0], **USERS["confusable"][0]}, 0.35, None),
        "fickle, scrambled": (_named("fickle", "fitted"), 0.3, 2),
    },
    "tuning": {
        "hasty": ({**_named("population", "certain"), "patience": 2, "trusting": 0}, 0.35, None),
        "careless": (
            {"trusting": 1, "overlooks": 0.85, "forgets": 0.2, "sharpness": 3, "blank": 0.3},
            0.4,
            None,
        ),
        "meek": ({**RECOGNISERS["fitted"], "patience": 7, "gullible": 0.5, "eager": (0, 0.8)}, 0.45, 1),
    },
}


def scrambled(seed: int) -> Part:
    """Errors that the fit has no way to express: every entry of the tables moves by itself."""
    generator, tables = np.random.default_rng(seed), {}
    for name, table in shipped_errors().tables.items():
        factors = generator.lognormal(0, 0.8, table.shape)
        if name in ("top", "falloff"):
            tables[name] = table ** factors[..., :1]
        elif name in ("rate", "loss", "answers", "listed", "near_truth"):
            tables[name] = table * factors / (table * factors + 1 - table)
        else:
            axes = (1, 2) if name == "variation" else -1
            tables[name] = table * factors / (table * factors).sum(axes, keepdims=True)
    return Part(kind="fitted", tables=tables)


def hidden(domain: Domain, kind: Kind) -> Simulator:
    traits, rate, seed = kind
    errors = None if seed is None else scrambled(seed)
    return Simulator(domain, Callers({**traits, "exacting": 1}).at(rate), errors=errors, reward=strict)


def write_calls(simulator: Simulator, holder: Contender, calls: int, path: Path) -> None:
    with LogWriter(path) as log:
        for call in transcripts(simulator, holder, calls, seed=7):
            log.write(replace(turn, label=None) for turn in call.turns)


def trained(simulator: Simulator, out: Path, workers: Workers) -> Contender:
    list(Training(DEFAULT_LEARNER, Task(simulator, settings=SETTINGS), out).run(workers))
    return Contender.find(simulator.domain, out)


def main(kinds: str, calls: int, dialogues: int, only: list[str] | None, folder: Path) -> None:
    town, workers, totals = Domain.load(), Workers(1), np.zeros(2)
    shipped, usual = Contender.find(town), Simulator.named(town)
    print("| Hidden kind | Errors, fitted | Shipped | Gain: truth | Gain: logs | Foretold | Won back |")
    print("|---" * 7 + "|")
    for name, kind in KINDS[kinds].items():
        if only and name not in only:
            continue
        truth, log, out = hidden(town, kind), folder / f"{name}.jsonl", folder / f"{name}.json"
        write_calls(truth, shipped, calls, log)
        improvement = Improvement(Task(usual), read_logs([log]), out, workers)
        list(improvement.fit().run(workers))
        verdict = improvement.conclude()
        learnt = Contender.find(town, out) if out.exists() else shipped
        contenders = [shipped, trained(truth, folder / "true.json", workers), learnt]
        base, *results = evaluate(truth, contenders, [kind[1]], dialogues, seed=99, workers=workers)
        totals += [result.gain for result in results]
        cells = [
            f"{kind[1]:.0%}, {values_at(improvement.fitted.point)['error_rate']:.0%}",
            f"{base.reward:.2f}",
            *(f"{result.gain:+.2f} ± {result.gain_ci95:.2f}" for result in results),
            f"{verdict.gain:+.2f} ± {verdict.gain_ci95:.2f}",
            f"{results[1].gain / results[0].gain:.0%}",
        ]
        print("|", " | ".join([name, *cells]), "|", flush=True)
    print(f"\nOf the gaps added up, the logs win back {totals[1] / totals[0]:.0%}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kinds", choices=list(KINDS), default="reported")
    parser.add_argument("--only", action="append", help="One of those kinds. May be repeated.")
    parser.add_argument("--calls", type=int, default=500)
    parser.add_argument("--dialogues", type=int, default=20_000, help="For each policy's evaluation.")
    with tempfile.TemporaryDirectory() as temporary:
        main(**vars(parser.parse_args()), folder=Path(temporary))
