"""Simulated callers, through a real session."""

import numpy as np

from dialog_manager import DialogManager
from dialog_manager.simulation.errands import Habits, Line, run_errand


def outcomes(error_rate, errands, habits, top_only=False):
    manager = DialogManager.load()
    line = Line(manager.setup.domain, "fitted", error_rate)
    return np.sum([run_errand(manager, line, habits, seed, top_only) for seed in range(errands)], axis=0)


def test_on_a_clear_line_every_errand_of_an_attentive_caller_succeeds():
    assert outcomes(0.0, 20, Habits(overlooks=0))[0] == 20


def test_a_caller_who_hardly_listens_gets_fewer_wrong_bookings_than_from_one_read_back():
    ours, form = (outcomes(0.5, 40, Habits(overlooks=0.8), top_only)[2] for top_only in (False, True))
    assert ours < form
