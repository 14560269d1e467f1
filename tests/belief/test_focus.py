import pytest

from dialog_manager import compiled
from dialog_manager.engine.replay import tracker_outputs
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.tracker_output import read_tracker_output


def flat(turn):
    parts = {"method": turn.method, "requested": turn.requested, **turn.goal}
    return {(part, value): p for part, scores in parts.items() for value, p in scores.items() if p > 1e-9}


def test_beliefs_are_the_official_baselines(corpora, dstc2, dstc2_config):
    compiled.enable()
    official = read_tracker_output(corpora / "dstc2/official_scores/dstc2_dev.focus.json")
    ours = list(tracker_outputs(dstc2, "focus", read_logs(dstc2_config / "dstc2_dev.flist")))
    assert len(ours) == len(official) == 506
    for mine, theirs in zip(ours, official):
        for turn, expected in zip(mine.turns, theirs.turns, strict=True):
            assert flat(turn) == pytest.approx(flat(expected), abs=1e-8)
