"""Simulated callers, through a real session."""

from dataclasses import replace

import numpy as np

from dialog_manager import DialogManager
from dialog_manager.acts import parse_acts
from dialog_manager.engine.confirming import situation
from dialog_manager.learning.confirming import Recipe, fitted_risk, learn
from dialog_manager.simulation.errand_caller import ErrandCaller, Habits
from dialog_manager.simulation.errands import Line, run_errand


def outcomes(error_rate, errands, habits, top_only=False):
    manager = DialogManager.load()
    line = Line(manager.setup.domain, "fitted", error_rate)
    return np.sum(
        [run_errand(manager.setup, line, habits, seed, top_only) for seed in range(errands)], axis=0
    )


def test_on_a_clear_line_every_errand_of_an_attentive_caller_succeeds():
    assert outcomes(0.0, 20, Habits(overlooks=0))[0] == 20


def test_a_caller_who_hardly_listens_gets_fewer_wrong_bookings_than_from_one_read_back():
    ours, form = (outcomes(0.5, 40, Habits(overlooks=0.8), top_only)[2] for top_only in (False, True))
    assert ours < form


def test_a_caller_corrects_a_failed_search_in_an_order_that_no_hash_decides(town):
    caller, slots = ErrandCaller(town, Habits(), np.random.default_rng(0)), ["near", "music", "area", "food"]
    apology = parse_acts(f"inform(name=none,{','.join(f'{slot}!=x' for slot in slots)})")
    (correction,) = caller.answer(replace(DialogManager(town).session().start(), said=apology))
    assert [item.slot for item in correction.items] == slots


def test_the_dearer_a_wrong_booking_the_more_is_checked():
    """One update from indifference, on the same errands."""
    setup, recipe = DialogManager.load().setup, Recipe(2, 4, error_rates=(0.2,))
    cheap, dear = ([*learn(setup, replace(recipe, wrong=cost))][-1][0].check for cost in (0.0, 2000.0))
    assert (dear - cheap) @ situation(0.3, 0.3, agreed=True) > 0


def test_the_risks_are_those_that_made_the_data():
    generator, weights = np.random.default_rng(0), np.array([-2.0, 1.0, 0.0])
    evidence = np.column_stack([np.ones(20_000), generator.normal(size=(20_000, 2))])
    wrong = generator.random(20_000) < 1 / (1 + np.exp(-evidence @ weights))
    assert np.allclose(fitted_risk(evidence, wrong), weights, atol=0.08)
