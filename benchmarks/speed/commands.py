"""Programs that run to their end. Start-up is part of their cost."""

import sys

from benchmarks.speed.inputs import Inputs
from benchmarks.timing import COMMAND, Cost, cost


def first_reply(_: Inputs) -> Cost:
    return cost(*COMMAND, "chat", typed=b"a cheap indian restaurant please\n", runs=3)


def compiling(given: Inputs) -> Cost:
    empty = {"DIALOG_MANAGER_CACHE": str(given.path("cache"))}
    return cost(sys.executable, "-m", "dialog_manager.engine.warm", env=empty)


def load_table(given: Inputs) -> Cost:
    code = "import sys; from dialog_manager.domain.domain import Domain; Domain.load(sys.argv[1])"
    return cost(sys.executable, "-c", code, given.large_domain)


def domain_init(given: Inputs) -> Cost:
    return cost(*COMMAND, "domain", "init", given.large_table, "--out", given.path("domain"))


def replay(given: Inputs) -> Cost:
    return cost(*COMMAND, "replay", given.dstc2, "--out", given.path("track.json"), runs=2)


def score(given: Inputs) -> Cost:
    return cost(*COMMAND, "score", given.dstc2_tracked, given.dstc2, runs=2)


def report(given: Inputs) -> Cost:
    return cost(*COMMAND, "report", given.long_log)


def fit(given: Inputs) -> Cost:
    def run(logs: object) -> Cost:
        return cost(*COMMAND, "fit", logs, "--passes", 1, "--out", given.path("tracker.json"))

    run(given.short_log)  # compiles
    return run(given.simulated_log)


def evaluate(_: Inputs) -> Cost:
    def run(dialogues: int) -> Cost:
        return cost(*COMMAND, "evaluate", "--users=standard", "--error-rate=0.3", "--dialogues", dialogues)

    run(2)  # compiles
    return run(50_000)


def train(given: Inputs, learner: str, *budget: object) -> Cost:
    def run(*options: object) -> Cost:
        return cost(*COMMAND, "train", "--learner", learner, *options, "--out", given.path("policy.json"))

    run("--iterations=1", "--dialogues=20")  # compiles
    return run(*budget)
