"""The error model against real lists, and its dial."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.error_model import shares, simulated, wrong_share
from dialog_manager import compiled
from dialog_manager.learning.errors import fit_errors, labelled_lists
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import Simulator, shipped_errors
from dialog_manager.simulation.transcripts import transcripts


def calls(town, errors, error_rate, count):
    simulator = Simulator.named(town, "population", errors)
    simulator = replace(simulator, callers=simulator.callers.at(error_rate))
    made = transcripts(simulator, Contender.find(town, "handcrafted"), count)
    return [Dialogue(each.session, tuple(logged_turns(each.turns)), "") for each in made]


def test_its_lists_are_like_those_of_calls_that_it_was_not_fitted_to(dstc2, dstc2_config):
    compiled.enable()
    real = list(labelled_lists(dstc2, read_logs(dstc2_config / "dstc2_dev.flist", labels=True)))
    ours = shares(simulated(dstc2, real, "fitted", wrong_share(dstc2, real)))
    assert ours == pytest.approx(shares(real), abs=0.05)


def test_the_shipped_tables_are_those_of_the_training_calls(dstc2, dstc2_config):
    fitted = fit_errors(dstc2, read_logs(dstc2_config / "dstc2_train.flist", labels=True))
    for name, table in shipped_errors().tables.items():
        np.testing.assert_allclose(fitted.tables[name], table, atol=1e-5)


@pytest.mark.parametrize("error_rate", [0.1, 0.3, 0.5])
def test_the_dial_sets_the_share_of_wrong_tops(town, error_rate):
    lists = list(labelled_lists(town, calls(town, "inventive", error_rate, 300)))
    assert wrong_share(town, lists) == pytest.approx(error_rate, abs=0.04)


def test_lists_are_sorted_distinct_and_sum_to_one_at_most(town):
    for call in calls(town, "mixed", 0.4, 100):
        for turn in call.turns:
            scores = [each.score for each in turn.heard]
            assert 0 < sum(scores) <= 1 + 1e-9 and scores == sorted(scores, reverse=True)


def test_without_errors_the_truth_is_alone_and_certain(town):
    for call in calls(town, "mixed", 0, 100):
        assert all([(h.acts, h.score) for h in turn.heard] == [(turn.label.acts, 1.0)] for turn in call.turns)
