"""The trackers' speed, against the focus tracker's in the same run, and with `--figures` their scores.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.trackers [--figures]
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.markdown import heading, row
from dialog_manager import compiled
from dialog_manager.belief.state import Belief
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import find_tracker, names
from dialog_manager.engine.replay import tracker_outputs
from dialog_manager.engine.setup import Language
from dialog_manager.learning.trackers.examples import Episode
from dialog_manager.learning.trackers.fitting import RECIPES, Options, fit
from dialog_manager.learning.trackers.recording import episodes
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.scoring import FEATURED, score
from dialog_manager.parameters import ParameterFile


def turn_times(domain: Domain, name: str, recorded: list[Episode]) -> np.ndarray:
    """CPU microseconds of each `update`, called from Python, once it is compiled."""
    tracker, belief, times = find_tracker(domain, name).make(domain), Belief.empty(recorded[0].index), []
    for episode in [recorded[0], *recorded]:
        tracker.reset(episode.index, belief)
        for example in episode.examples:
            started = time.thread_time()
            tracker.update(episode.index, example.observation, belief)
            times.append(time.thread_time() - started)
    return np.array(times[len(recorded[0].examples) :]) * 1e6


def speed(domain: Domain, train: list[Dialogue], dev: list[Dialogue]) -> None:
    for asr in (False, True):
        recorded = list(episodes(Language(domain), dev, asr))
        floor = turn_times(domain, "focus", recorded).mean()
        for name in names("tracker"):
            times = turn_times(domain, name, recorded)
            title = f"a turn of {name}{', two lists' * asr}"
            mean = times.mean()
            print(f"{title:<34}{mean:6.0f} µs {mean / floor:5.1f} x; slowest {times.max():.0f} µs")
    for name in RECIPES:
        fit(domain, train[:20], Options(name, passes=1))
        seconds = []
        for some in (train[: len(train) // 10], train):
            started = time.process_time()
            fit(domain, some, Options(name, passes=RECIPES[name].passes, restarts=1))
            seconds.append(time.process_time() - started)
        title = f"fit {name}, one start"
        print(f"{title:<34}{seconds[1]:6.1f} s  {seconds[1] / seconds[0]:5.1f} x a tenth of the corpus")


def print_scores(
    title: str, domain: Domain, tracker: str | Path, calls: Sequence[Dialogue], asr: bool = False
) -> None:
    card = score(tracker_outputs(domain, tracker, calls, asr=asr), calls)
    cells = (f"{card.metrics(part)['acc']:.3f} / {card.metrics(part)['l2']:.3f}" for part in FEATURED)
    row(title, *cells)


def figures(domain: Domain, train: list[Dialogue], dev: list[Dialogue]) -> None:
    """Fitted on train, scored on dev."""
    heading("", *FEATURED)
    for name in ("focus", "buds"):
        print_scores(name, domain, name, dev)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "tracker.json"
        for options in (
            Options("buds"),
            Options("buds-plus"),
            Options("his", passes=0),
            Options("his"),
            Options("his-plus"),
            Options("his-plus", asr=True),
        ):
            ParameterFile(tracker=fit(domain, train, options).part).save(path)
            title = f"fit {options.tracker}{' --passes 0' * (options.passes == 0)}{' --asr' * options.asr}"
            print_scores(title, domain, path, dev, options.asr)
        print_scores("the same file, without ASR", domain, path, dev)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", action="store_true")
    measure = figures if parser.parse_args().figures else speed
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        sys.exit("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    config = Path(os.environ["DIALOG_MANAGER_CORPORA"]) / "dstc2/dstc2_traindev/scripts/config"
    train, dev = (list(read_logs(config / f"dstc2_{name}.flist", labels=True)) for name in ("train", "dev"))
    compiled.enable()
    measure(Domain.load(config / "ontology_dstc2.json"), train, dev)


if __name__ == "__main__":
    main()
