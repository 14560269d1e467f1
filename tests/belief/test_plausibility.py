"""The learnt factor on hypotheses: its gradient, its bounds, and what the shipped one makes of lists."""

import math

import numpy as np
import pytest

from dialog_manager import DialogManager, compiled
from dialog_manager.acts import nbest, parse_acts
from dialog_manager.belief import plausibility
from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import BudsModel, handcrafted_tables
from dialog_manager.domain.index import NOTHING, index_of
from dialog_manager.engine import step
from dialog_manager.engine.plugins import SHIPPED
from dialog_manager.engine.state import TaskState
from dialog_manager.parameters import ParameterFile

OFFER = 'inform(name="The Golden Wok",type=restaurant,food=chinese)'
LIST = [("inform(food=thai,area=north)", 0.45), ("request(phone)", 0.2), ("null()", 0.1), ("bye()", 0.1)]


def random_weights(seed, scale=0.3):
    return np.random.default_rng(seed).normal(0, scale, plausibility.WEIGHTS)


def shipped():
    return ParameterFile.load(SHIPPED / "shared.json").tracker.tables


def after(town, theta, heard, system=OFFER, first="inform(type=restaurant,food=chinese)"):
    """The state, and the hypotheses' posteriors, when a list follows one clear turn."""
    compiled.enable()
    index = index_of(town)
    tables = theta if isinstance(theta, dict) else handcrafted_tables() | {"plausibility": theta}
    tracker = BudsTracker.create(
        index, BudsModel.of(index, tables), tables["plausibility"], tables.get("doubt")
    )
    state = TaskState(town, tracker)
    state.listen(nbest([(first, 1.0)]))
    state.settle(parse_acts(system))
    observation = state.codec.observation(state.codec.system_items(parse_acts(system)), nbest(heard))
    step.listen(state.codec.index, state.tracker, observation, state.situation)
    return state, observation.hypotheses["posterior"]


@pytest.mark.parametrize("said", [0, 1, NOTHING])
def test_the_score_is_the_gradient_of_the_log_posterior(town, said):
    theta, direction = random_weights(0), random_weights(1, 1.0)
    score = np.zeros((1, plausibility.WEIGHTS), np.float32)
    records = after(town, theta, LIST)[0].tracker.plausibility.records.reshape(1, -1)
    plausibility.add_scores(theta, records, np.array([said]), score)

    def probability(step):
        posteriors = after(town, theta + step * direction, LIST)[0].tracker.plausibility.records[:, -1]
        return 1 - posteriors.sum() if said == NOTHING else posteriors[said]

    slope = math.log(probability(1e-3) / probability(-1e-3)) / 2e-3
    assert abs(slope) > 0.01
    assert score[0] @ direction == pytest.approx(slope, rel=5e-3, abs=5e-3)


def test_a_silent_network_changes_no_belief(town):
    silent, plain = (after(town, theta, LIST)[0] for theta in (np.zeros(plausibility.WEIGHTS), None))
    np.testing.assert_allclose(silent.situation.belief.goal, plain.situation.belief.goal, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_no_weights_overrule_a_sure_recogniser_or_trust_a_faint_lone_hypothesis(town, seed):
    theta = random_weights(seed, 30.0)
    assert after(town, theta, [("bye()", 0.98), ("request(phone)", 0.02)])[1][0] > 0.95
    assert after(town, theta, [("inform(area=north)", 0.2)])[1][0] < 0.35
    typed = [("inform(area=north)", 1.0)]
    judged, plain = (after(town, weights, typed)[0].situation.belief.goal for weights in (theta, None))
    np.testing.assert_array_equal(judged, plain)


def test_a_stray_act_loses_to_the_answer_to_the_question(town):
    heard = [("affirm()", 0.5), ("inform(area=centre)", 0.2), ("inform(stars=4)", 0.15)]
    judged, plain = (
        after(town, theta, heard, "request(area)")[1]
        for theta in (shipped(), shipped() | {"plausibility": np.zeros(plausibility.WEIGHTS)})
    )
    assert judged[0] < plain[0] / 2
    assert judged[1] > 2 * judged[0]


def test_a_new_search_keeps_its_second_constraint(town):
    heard = [("inform(type=hotel,stars=5)", 0.7), ("inform(type=hotel)", 0.2), ("null()", 0.1)]
    whole, part, _ = after(town, shipped(), heard)[1]
    assert whole > part


def test_the_centre_of_a_list_does_not_overtake_its_top(town):
    heard = [
        ("inform(area=south,pricerange=cheap)", 0.45),
        ("inform(area=north,pricerange=moderate)", 0.2),
        ("inform(area=north,pricerange=cheap)", 0.2),
    ]
    _, (top, _, centre) = after(town, shipped(), heard, "request(area)")
    assert top > centre


def test_a_certain_value_is_doubted_only_once_the_caller_has_had_to_correct_several(town):
    def belief(*foods):
        state, _ = after(town, shipped(), [("inform(pricerange=cheap)", 1.0)])
        for food in foods:
            state.listen(nbest([(f"negate()|inform(food={food})", 1.0)]))
        state.listen(nbest([("inform(area=north)", 1.0)]), system=parse_acts("request(area)"))
        return state.belief().goal["area"]["north"]

    assert belief("thai") > 0.99 > belief("thai", "indian", "french") > 0.5


@pytest.mark.parametrize(
    "unusual", ["inform(type=hotel)", "inform(food=thai)", "bye()", "request(music)", "reqalts()", "repeat()"]
)
def test_a_well_heard_turn_keeps_half_its_score_though_few_callers_would_say_it(town, unusual):
    assert after(town, shipped(), [(unusual, 0.8), ("null()", 0.2)])[1][0] > 0.4


def test_ruling_a_value_out_keeps_its_score(town):
    state, posteriors = after(
        town, shipped(), [("inform(food!=chinese)", 0.6), ("inform(food=chinese)", 0.2)]
    )
    assert posteriors[0] == 0.6
    assert state.situation.memory.state[0].exclusions == 1


class Doubtful:
    """An understander that thinks the words most likely meant nothing."""

    def __init__(self, domain):
        pass

    def understand(self, texts, context):
        return nbest([("null()", 0.8 * texts[0][1]), ("inform(food=indian)", 0.2 * texts[0][1])])


def test_doubt_about_the_meaning_of_certain_words_is_taken_as_it_is():
    manager = DialogManager.load(understander=f"{__name__}:Doubtful")
    session = manager.session()
    typed = session.say("something warm").belief.goal["food"]["indian"]
    listed = manager.session().act([("null()", 0.8), ("inform(food=indian)", 0.2)]).belief.goal["food"]
    assert typed == pytest.approx(0.2, abs=0.01) and listed["indian"] > 0.6
    session.say("something warm")
    session.undo()  # which tracks the first turn again, from its record
    assert session.belief.goal["food"]["indian"] == pytest.approx(typed)
