"""`train --logs`. benchmarks/unlabelled.py measures how much it wins."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson
import pytest
from typer.testing import CliRunner

from dialog_manager.cli.main import app
from dialog_manager.engine.plugins import SHIPPED
from dialog_manager.errors import DialogManagerError
from dialog_manager.importing.folder import make_domain
from dialog_manager.learning.calls import matching, verdict
from dialog_manager.learning.calls.logged import read_calls
from dialog_manager.learning.calls.unknowns import values_at
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.log_writer import LogWriter
from dialog_manager.parameters import ParameterFile
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import EVALUATION, Simulator
from dialog_manager.simulation.transcripts import transcripts

CALLS = 120
SHORT = ("--set", "fitting_steps=1", "--iterations", "1", "--dialogues", "200", "--workers", "1")


@pytest.fixture(scope="module")
def hidden(town):
    return Simulator(town, Callers({"fitted": 1, "certain": 1, "vague": 0.8, "talkative": 0}).at(0.15))


@pytest.fixture(scope="module")
def log(hidden, town, tmp_path_factory):
    with LogWriter(tmp_path_factory.mktemp("calls") / "calls.jsonl") as writer:
        for call in transcripts(hidden, Contender.find(town), CALLS):
            writer.write(replace(turn, label=None) for turn in call.turns)
    return writer.path


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, size in (("_SCATTERED", 120), ("_BLOCK", 10), ("_CENTRAL", 400)):
        monkeypatch.setattr(matching, name, size)
    monkeypatch.setattr(verdict, "DRAWS", 10)
    return lambda *words: CliRunner().invoke(app, ["train", *map(str, words)], catch_exceptions=False).stdout


def test_a_log_gives_the_tape_that_its_simulation_does(hidden, town, log):
    logged = read_calls(town, read_logs([log]))
    direct = matching.simulated(hidden, Contender.find(town), [0, EVALUATION, 0], CALLS)
    assert logged.policy == "shared" and (logged.calls.turns == direct.turns).all()
    assert all(np.array_equal(*pair) for pair in zip(logged.calls.tape, direct.tape))


def test_the_fit_finds_traits_that_no_label_shows(town, log, monkeypatch):
    monkeypatch.setattr(matching, "_BLOCK", 15)
    monkeypatch.setattr(matching, "_CENTRAL", 400)
    calls = read_calls(town, read_logs([log])).calls
    fit = matching.fit_simulator(Simulator.named(town), Contender.find(town), calls, steps=5)
    found = values_at(fit.point)
    assert found["vague"] > 0.6 and found["talkative"] < 0.15 and found["error_rate"] < 0.25
    assert fit.met_before < 0.95 * fit.statistics < fit.met


def test_a_policy_that_is_not_beaten_stays(train, log):
    Path("mine.json").write_bytes(before := (SHIPPED / "shared.json").read_bytes())
    printed = train("--logs", log, "--out", "mine.json", *SHORT)
    assert "95% interval" in printed and "Nothing was saved" in printed
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"mine.json": before}


def test_a_policy_that_is_beaten_is_replaced(train, log):
    file = ParameterFile.load(SHIPPED / "shared.json")
    file.policy.tables["theta"] *= -1
    file.save(Path("mine.json"))
    found = orjson.loads(train("--logs", log, log, "--out", "mine.json", "--json", *SHORT))
    assert found["replaced"] and found["gain"] > found["gain_ci95"] > 0 and found["calls"] == 2 * CALLS
    assert ParameterFile.load(Path("mine.json")).recipe["logs"]["fitted"] == found["fitted"]
    assert [path.name for path in Path().iterdir()] == ["mine.json"]


def test_logs_that_cannot_be_used_are_refused_with_the_cause(train, log):
    Path("few.jsonl").write_text("".join(log.read_text().splitlines(keepends=True)[:60]))
    Path("bare.jsonl").write_text("".join(f'{{"session": "{n}", "text": "thai"}}\n' for n in range(60)))
    Path("teas.csv").write_text("name,colour\nAssam,black\nSencha,green\nCeylon,black\nMatcha,green\n")
    make_domain(Path("teas.csv"), Path("teas"))
    for words, cause in {
        ("--logs", "few.jsonl"): "50 calls or more",
        ("--logs", "bare.jsonl"): "60 lack what was heard or replied",
        ("--logs", log, "--domain", "teas"): "another domain",
        ("--logs", log, "--users", "terse"): "drop --users",
        ("--logs", log, "--learner", "nabc"): "drop --learner",
        ("--logs", log, "--set", "tempo=1"): "no setting 'tempo'",
        (log,): "give --logs",
    }.items():
        with pytest.raises(DialogManagerError, match=cause):
            train(*words, "--out", "mine.json")
