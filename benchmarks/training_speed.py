"""The learners one by one: their rates, what they would ask of a cluster, and the gain from a second worker.

    python -m benchmarks.training_speed [--cluster] [--peer COMMAND]

The peer's command prints, as its last line, the dialogues that it simulates in a CPU second.
"""

import argparse
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.markdown import heading, row
from dialog_manager.domain.domain import Domain
from dialog_manager.learning.learner import Shard, Task, added
from dialog_manager.learning.training import SHARD, Training, find_learner, shards_of
from dialog_manager.parameters import ParameterFile
from dialog_manager.simulation.evaluation import Contender, evaluate
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.workers import Workers


def cpu_seconds(work: Callable[[], object]) -> float:
    """The median of five runs, after one that compiles."""
    times = []
    for _ in range(6):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return float(np.median(times[1:]))


def rates(simulator: Simulator) -> dict[str, float]:
    """Dialogues a CPU second. Learners run at the shipped parameters: training shortens dialogues."""
    found = {}
    for policy in ("handcrafted", "shared"):
        contender = [Contender.find(simulator.domain, policy)]
        seconds = cpu_seconds(lambda c=contender: evaluate(simulator, c, [0.25], SHARD, workers=Workers(1)))
        found[f"evaluate, {policy}"] = SHARD / seconds
    for name in ("shared", "enac", "nbc", "nabc"):
        learner = find_learner(name, Task(simulator))
        file = Contender.find(simulator.domain, name).policy.file
        assert file is not None
        state = learner.start() | trained(file, learner.start())
        seconds = cpu_seconds(lambda it=learner, at=state: it.collect(at, Shard(0, 1, 0, SHARD)))
        found[f"train, {name}"] = SHARD / seconds
    return found


def trained(file: ParameterFile, start: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    assert file.policy is not None and file.tracker is not None
    state = dict(file.policy.tables)
    if len(start.get("log_alpha", ())):
        state["log_alpha"] = np.log(
            0.1 + 30 * np.concatenate([t.ravel() for t in file.tracker.tables.values()])
        )
    return state


def print_traffic(simulator: Simulator) -> None:
    """What an iteration at the default budget would ask of a cluster."""
    heading("Learner", "Shards", "A shard takes", "Sent for it", "Returned", "Adding up and the step")
    for name in ("shared", "nabc"):
        learner = find_learner(name, Task(simulator))
        state, shards = learner.start(), shards_of(0, 1, learner.dialogues)
        sums = learner.collect(state, shards[0])
        work = cpu_seconds(lambda it=learner, at=state, shard=shards[0]: it.collect(at, shard))
        parts = [{key: array.copy() for key, array in sums.items()} for _ in shards]
        step = cpu_seconds(lambda it=learner, at=state, parts=parts: it.improve(at, added(iter(parts)), 1))
        sent, returned = (sum(array.nbytes for array in arrays.values()) for arrays in (state, sums))
        row(
            f"`{name}`",
            len(shards),
            f"{work:.2f} s",
            f"{sent / 1e3:.0f} kB",
            f"{returned / 1e6:.1f} MB",
            f"{step:.3f} s",
        )


def iteration_seconds(simulator: Simulator, folder: Path, workers: Workers) -> float:
    training = Training("nabc", Task(simulator, iterations=4), folder / "scaling.json")
    return float(np.median([iteration.seconds for iteration in training.run(workers)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a command that prints a peer's dialogues a CPU second")
    parser.add_argument("--cluster", action="store_true", help="also time a local Dask cluster")
    options = parser.parse_args()
    peer = float(subprocess.check_output(shlex.split(options.peer)).split()[-1]) if options.peer else None
    simulator = Simulator(Domain.load())
    heading("Work", "Dialogues a core-second", "Times the peer")
    with threadpool_limits(1):
        for name, rate in (rates(simulator) | ({"the peer": peer} if peer else {})).items():
            row(name, f"{rate:,.0f}", f"{rate / peer:.0f}" if peer else "")
        print_traffic(simulator)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        one, two = (iteration_seconds(simulator, folder, Workers(count)) for count in (1, 2))
        print(
            f"A NABC iteration: {one:.2f} s on one worker, {two:.2f} s on two, {one / two:.2f} times as fast."
        )
        if options.cluster:
            from distributed import LocalCluster

            with LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
            ) as cluster:
                seconds = iteration_seconds(simulator, folder, Workers(scheduler=cluster.scheduler_address))
            print(f"On a local Dask cluster of two workers: {seconds:.2f} s.")


if __name__ == "__main__":
    main()
