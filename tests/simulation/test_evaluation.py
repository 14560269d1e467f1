from functools import partial

import numpy as np
import pytest
from scipy import stats

from dialog_manager import compiled
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.simulation_view import result_lines
from dialog_manager.logs.corpus import read_logs
from dialog_manager.policy.actions import Kind
from dialog_manager.policy.handcrafted import HandcraftedPolicy
from dialog_manager.simulation.callers import RECOGNISERS, TRAITS, USERS, Callers
from dialog_manager.simulation.confusions import estimate_rivals
from dialog_manager.simulation.evaluation import Contender, contenders, evaluate, interval, rate_interval
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.transcripts import transcripts
from dialog_manager.simulation.workers import Workers


class InPython:
    def __init__(self, domain):
        self.rules = HandcraftedPolicy()

    def weigh(self, index, situation, weights):
        self.rules.weigh(index, situation, weights)


@pytest.fixture(scope="module")
def handcrafted(town):
    return Contender.find(town, "handcrafted")


def test_compiled_interpreted_and_python_policies_give_the_same_dialogues(town, handcrafted):
    simulator = Simulator(town, Callers().at(0.35))
    ours, own = evaluate(
        simulator, contenders(town, ["handcrafted", InPython], []), [0.35], 15, workers=Workers(1)
    )
    with compiled.interpreted():
        slow = list(transcripts(simulator, handcrafted, 15))
    assert (own.gain, own.gain_ci95) == (0, 0)
    assert ours.reward == pytest.approx(np.mean([20 * each.success - len(each.turns) for each in slow]))


def test_transcripts_follow_a_simulator_without_the_mask(town):
    class Leaving(InPython):
        def weigh(self, index, situation, weights):
            weights[Kind.BYE] = 1.0

    with compiled.interpreted():
        (call,) = transcripts(Simulator(town, masked=False), Contender.find(town, Leaving), 1)
    assert [turn.ended for turn in call.turns] == [True]


def test_a_user_of_ones_own_that_lacks_a_method_is_named(town):
    with pytest.raises(DialogManagerError, match="is not a simulated user: it has no method 'begin'"):
        Simulator.named(town, partial(InPython))


def test_the_seed_decides_the_result_and_the_workers_do_not(town, handcrafted):
    def run(seed, workers):
        return evaluate(Simulator(town), [handcrafted], [0.3], 2500, seed=seed, workers=Workers(workers))

    assert run(1, 1) == run(1, 3) != run(2, 1)


def test_errors_cost_reward_and_the_belief_wins_some_back(town):
    clean, _, noisy, focus = evaluate(
        Simulator(town), contenders(town, ["handcrafted"], ["buds", "focus"]), [0, 0.4], 30_000
    )
    assert clean.success >= 0.99
    assert clean.reward > noisy.reward + 1
    assert focus.gain + focus.gain_ci95 < 0


def test_the_interval_is_students():
    samples = np.array([1.0, 4, 2, 8, 5])
    low, high = stats.ttest_1samp(samples, 0).confidence_interval()
    assert interval(samples) == pytest.approx((high - low) / 2)


@pytest.mark.parametrize(("successes", "trials"), [(500, 500), (0, 20), (1, 1), (497, 500), (40, 100)])
def test_the_interval_of_a_rate_is_the_exact_binomial_one(successes, trials):
    exact = stats.binomtest(successes, trials).proportion_ci(method="exact")
    assert rate_interval(successes, trials) == pytest.approx(tuple(exact))


def test_a_perfect_record_is_not_reported_as_certain(town, handcrafted):
    (result,) = evaluate(Simulator(town), [handcrafted], [0], 20)
    assert (result.success, result.success_ci95) == (1, pytest.approx(1 - 0.025 ** (1 / 20)))
    assert "100.0% (83.2% to 100.0%)" in list(result_lines([result]))[1]


def test_a_percentage_is_refused_as_an_error_rate(town, handcrafted):
    with pytest.raises(DialogManagerError, match="fraction from 0 to 1"):
        evaluate(Simulator(town), [handcrafted], [35])


@pytest.mark.parametrize("kind", ["trusting", "hinting", "stubborn", "reticent", "standard"])
def test_the_left_out_callers_and_recognisers_lie_outside_the_population(kind):
    population, own = (
        Callers.named(name).draw(np.random.default_rng(0), 3000) for name in ("population", kind)
    )
    outside = {n for n in TRAITS.names if not population[n].min() <= own[n][0] <= population[n].max()}
    assert outside & set(USERS["population"][0])
    assert kind == "trusting" or outside & set(RECOGNISERS["mixed"])


def test_a_user_recogniser_and_reward_of_ones_own_take_part(town, handcrafted):
    own = "examples.own_user:"
    simulator = Simulator.named(town, own + "Hasty", own + "Deaf", own + "brisk")
    clean, deaf = evaluate(simulator, [handcrafted], [0, 0.5], 100, workers=Workers(1))
    assert clean.success > 0.9
    assert clean.reward == pytest.approx(20 * clean.success - 2 * clean.turns)
    assert deaf.turns > 1.5 * clean.turns


def test_the_labels_of_a_user_of_ones_own_are_what_they_said(town, handcrafted):
    simulator = Simulator.named(town, "examples.own_user:Hasty")
    for transcript in transcripts(simulator, handcrafted, 5):
        acts = [act for turn in transcript.turns for act in turn.label.acts if act.type == "inform"]
        said = {item.slot: item.value for act in acts for item in act.items}
        assert said and said.items() <= transcript.turns[-1].label.goal.items()
        assert transcript.first_goal is None


@pytest.mark.parametrize("kind", ["population", "trusting", "hinting", "stubborn", "reticent"])
def test_the_default_policy_beats_the_rules(town, kind):
    _, default = evaluate(Simulator.named(town, kind), contenders(town, ["handcrafted", "shared"], []), [0.3])
    assert default.gain > default.gain_ci95


def test_confusions_come_from_labelled_calls(dstc2, dstc2_config):
    rivals, codec = (
        estimate_rivals(dstc2, read_logs(dstc2_config / "dstc2_dev.flist", labels=True)),
        Codec(dstc2),
    )
    area = codec.slot("area")
    usual = rivals[codec.index.slots[area].first + codec.value(area, "west")]
    assert codec.value(area, "east") in usual


@pytest.mark.parametrize("table", ["CamRestaurants", "Laptops11"])
def test_published_domains_can_be_simulated(corpora, table):
    domain = Domain.load(corpora / f"tables/{table}-rules.json", corpora / f"tables/{table}-dbase.db")
    assert evaluate(Simulator(domain), [Contender.find(domain, "handcrafted")], [0], 1000)[0].success >= 0.97
