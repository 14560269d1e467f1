import subprocess
import sys

import orjson
import pytest

from dialog_manager.frontends.simulation_view import result_lines
from dialog_manager.simulation.evaluation import Result


def run(*arguments):
    command = [sys.executable, "-m", "dialog_manager", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_policies_are_compared_in_json_and_in_a_plot(tmp_path):
    policies = ["--policy=handcrafted", "--policy=shared"]
    done = run(
        "evaluate", *policies, "--error-rate=0.35", "--dialogues=3000", "--json", "--plot", tmp_path / "p.svg"
    )
    first, second = orjson.loads(done.stdout)["results"]
    assert first["reward"] < 20 * first["success"] - first["turns"]  # wrong offers cost too
    assert (first["error_rate"], first["dialogues"]) == (0.35, 3000)
    assert second["gain"] == pytest.approx(second["reward"] - first["reward"])
    assert second["gain"] > second["gain_ci95"]
    assert "handcrafted" in (tmp_path / "p.svg").read_text()


def test_simulated_logs_replay_and_score(tmp_path):
    log, track = tmp_path / "log.jsonl", tmp_path / "track.json"
    assert run("simulate", "--policy=handcrafted", "--dialogues=10", "--out", log).returncode == 0
    assert run("replay", log, "--tracker=buds", "--policy=handcrafted", "--out", track).returncode == 0
    assert orjson.loads(run("score", track, log, "--json").stdout)["goal.joint"]["acc"] > 0.9


def test_simulated_dialogues_print_as_sentences():
    lines = run("simulate", "--text", "--dialogues=2").stdout.splitlines()
    spoken = [line for line in lines if line.startswith(("  user", "  system"))]
    assert len(spoken) > 8
    assert all(line[-1] in ".?!" and "=" not in line for line in spoken)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "--error-rate=35"], "fraction from 0 to 1"),
        (["evaluate", "--policy=nabd"], "no policy 'nabd'"),
        (["evaluate", "--users=rude"], "no kind of user 'rude'"),
        (["evaluate", "--plot=p.doc"], "end its name in .png"),
        (["fit", "log", "--errors", "--passes=3", "--out=x.json"], "not for --errors"),
        (["train"], "give --out"),
        (["train", "--learner=sarsa", "--out=x.json"], "no learner 'sarsa'"),
        (["train", "--out=no/such/folder/x.json"], "cannot write"),
        (["train", "--out=x.json", "--set=speed=3"], "no setting 'speed'"),
        (["train", "--out=x.json", "--learner=nabc", "--policy=enac"], "takes no --policy"),
    ],
)
def test_a_mistake_is_named_without_a_traceback(arguments, message):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_trackers_that_are_compared_are_told_apart():
    results = [
        Result("shared", tracker, 0, 1, 9, None, 1, None, (0, 1), 5, 0, None)
        for tracker in ("shared", "buds")
    ]
    heading, own, other, _ = result_lines(results)
    assert heading.endswith("over shared") and "+ buds" not in own and "shared + buds" in other
