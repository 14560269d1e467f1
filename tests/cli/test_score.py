import json
import subprocess
import sys

import pytest


def run(*arguments):
    command = [sys.executable, "-m", "dialog_manager", "score", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def write_track(path, p):
    turns = [{"goal-labels": {"stars": {"4": p}}, "method-label": {}, "requested-slots": {}}]
    path.write_text(json.dumps({"sessions": [{"session-id": key, "turns": turns} for key in "ab"]}))
    return path


@pytest.fixture
def log(tmp_path):
    lines = [{"session": key, "text": "four stars", "label": {"goal": {"stars": 4}}} for key in "ab"]
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return tmp_path / "log.jsonl"


def test_json_holds_the_official_featured_figures(corpora, dstc2_config):
    track = corpora / "dstc2/official_scores/dstc2_dev.hwu.json"
    scores = json.loads(run(track, dstc2_config / "dstc2_dev.flist", "--json").stdout)
    joint = scores["goal.joint"]
    assert (joint["n"], joint["acc"], joint["l2"]) == pytest.approx((3836, 0.6230448, 0.6013564), abs=1e-6)
    assert scores["method"]["acc"] == pytest.approx(0.8603207, abs=1e-6)
    assert scores["requested.all"]["acc"] == pytest.approx(0.9026325, abs=1e-6)


def test_outputs_are_compared_on_a_labelled_turn_log(tmp_path, log):
    tracks = write_track(tmp_path / "x.json", 0.2), write_track(tmp_path / "y.json", 0.9)
    result = run(
        *tracks, log, "--all", "--worst", 1, "--plot", tmp_path / "plot.png", "--domain", "town-info"
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "[2] - [1] +1.000 +1.000 +1.000 -1.260" in " ".join(result.stdout.split())
    assert f"{log}:1 (a)" in result.stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_one_bad_line_means_no_score(tmp_path, log):
    log.write_text(log.read_text() + '\n{"session": "c", "text": "hi"}\n{oops')
    result = run(write_track(tmp_path / "x.json", 0.2), log)
    assert (result.returncode, result.stdout) == (2, "")
    assert "dialogue c, turn 1: no label" in result.stderr
    assert f"{log}:4: not JSON" in result.stderr


def test_a_bad_score_is_named_with_its_dialogue_and_turn(tmp_path, log):
    result = run(write_track(tmp_path / "x.json", -3), log)
    assert result.returncode == 2
    assert "dialogue a, turn 1: stars: the score of '4' is -3" in result.stderr


def test_an_input_is_never_overwritten(tmp_path, log):
    before = log.read_text()
    assert run(write_track(tmp_path / "x.json", 0.2), log, "--csv", log).returncode == 2
    assert log.read_text() == before
