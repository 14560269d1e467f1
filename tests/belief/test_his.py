from collections import Counter
from itertools import product
from math import prod

import numpy as np
import pytest

from dialog_manager import DialogManager, compiled
from dialog_manager.acts import nbest, parse_acts
from dialog_manager.belief.his.model import HisModel, Settings, frequencies
from dialog_manager.belief.his.partitions import step_between
from dialog_manager.belief.his.tracker import HisTracker
from dialog_manager.belief.his.workspace import PARTITIONS, REST, Voice
from dialog_manager.belief.state import INAPPLICABLE
from dialog_manager.domain.index import index_of
from dialog_manager.engine.plugins import SHIPPED, find_tracker
from dialog_manager.engine.state import TaskState
from dialog_manager.errors import ParameterError
from dialog_manager.parameters import ParameterFile

NOISY = [
    ("hello()", [("inform(area=north,pricerange=cheap)", 0.6), ("inform(area=south)", 0.3)]),
    ("confirm(area=north)", [("negate(area=south)", 0.5), ("affirm()", 0.3), ("negate()", 0.1)]),
    ("request(pricerange)", [("inform(=dontcare)", 0.7), ("inform(pricerange!=cheap)", 0.2)]),
]


def tracking(domain, model):
    model.derive()
    return TaskState(domain, HisTracker.create(index_of(domain), model))


def hear(state, system, entries, from_asr=None):
    state.listen(nbest(entries), from_asr and nbest(from_asr), parse_acts(system))
    return state.belief(0.0)


def joint(state):
    return dict(state.tracker.partitions(state.codec.index))


@pytest.fixture(params=["his", "his-plus"])
def name(request):
    return request.param


@pytest.fixture
def state(town, name):
    return TaskState(town, find_tracker(town, name).make(town))


@pytest.mark.parametrize("goal_change", [False, True])
def test_the_update_is_the_sum_over_every_partition_hypothesis_and_successor(town, goal_change):
    model = HisModel.zeros(Settings(goal_change=goal_change, hidden=3), frequencies(town, {}))
    model.flat[:] = np.random.default_rng(0).normal(0, 0.2, model.flat.shape)
    state = tracking(town, model)
    work = state.tracker.work
    for system, entries in NOISY:
        before = joint(state)
        hear(state, system, entries)
        values = [row[:count].tolist() for row, count in zip(work.rows["value"], work.slots["rows"])]
        in_play = [slot for slot, each in enumerate(values) if len(each) > 1]
        expected = Counter()
        for (number, (goal, belief)), hypothesis, rows in product(
            enumerate(before.items()), range(work.turn[0].hypotheses), product(*map(range, map(len, values)))
        ):
            steps = {slot: step_between(values[slot].index(goal[slot]), rows[slot]) for slot in in_play}
            weight = prod(
                work.rows[slot, holder].steps[step] * work.fit[slot, rows[slot], hypothesis]
                for slot, (holder, step) in steps.items()
            )
            successor = tuple(each[row] for each, row in zip(values, rows))
            expected[successor] += belief * work.lattice.likelihood[number, hypothesis] * weight
        found = joint(state)
        for goal, weight in expected.items():
            assert found.get(goal, 0.0) == pytest.approx(weight / expected.total(), abs=1e-6)


def test_without_evidence_values_split_off_by_the_mixture_of_counts_and_sizes(town):
    counts = {"area": {"": 39, "north": 50, "south": 10}}
    model = HisModel.zeros(Settings(occurrences=counts), frequencies(town, counts))
    size = len(town.values("area")) + 1
    model.habit[:, Voice.OTHER_VALUE] = np.log(size)  # so that every act is as likely under every goal
    model.mixture[0] = np.log(3)
    state = tracking(town, model)
    north = 0.75 * 0.5 + 0.25 / (size + 1)
    assert hear(state, "hello()", [("inform(area=north)", 0.5)]).goal["area"] == pytest.approx(
        {"north": north}
    )
    south = (1 - north) * (0.75 * 0.1 / 0.5 + 0.25 / size)
    found = hear(state, "hello()", [("inform(area=south)", 0.5)]).goal["area"]
    assert found == pytest.approx({"north": north, "south": south})


def test_counts_of_another_domains_values_do_not_apply(town):
    foreign = frequencies(town, {"food": {"thai": 5, "martian": 5}, "colour": {"red": 1}})
    assert np.array_equal(foreign, frequencies(town, {}))


def test_a_flood_of_values_stays_within_the_bound_and_a_later_wish_still_counts(town, state):
    rng, slots = np.random.default_rng(1), town.ontology.goal_slots
    for _ in range(8):
        acts = [
            "|".join(f'inform({s}="{rng.choice(town.values(s))}")' for s in ("name", *rng.choice(slots, 2)))
            for _ in range(30)
        ]
        hear(state, "reqmore()", [(act, 1 / 30) for act in acts])
        found, belief = joint(state), state.situation.belief
        assert len(found) <= PARTITIONS and sum(found.values()) == pytest.approx(1)
        for slot, groups in enumerate(belief.groups):
            assert belief.goal[slot, :groups].sum() == pytest.approx(1)
    goal = hear(state, "reqmore()", [("inform(type=bar,music=folk,area=east)", 1.0)]).goal
    assert min(goal["type"]["bar"], goal["music"]["folk"], goal["area"]["east"]) > 0.99


def test_the_marginals_are_those_of_the_joint(state):
    for system, entries in NOISY:
        report = hear(state, system, entries)
    area = state.codec.slot("area")
    for value, p in report.goal["area"].items():
        number = state.codec.value(area, value)
        assert p == pytest.approx(sum(q for goal, q in joint(state).items() if goal[area] == number))


def test_repeated_weak_evidence_adds_up(state):
    heard = [("inform(area=west)", 0.4), ("null()", 0.6)]
    first, second = (hear(state, "request(area)", heard).goal["area"]["west"] for _ in range(2))
    assert 0.2 < first < second


def test_a_second_list_that_agrees_helps_and_one_that_differs_hurts(town, name):
    def west(from_asr):
        state = TaskState(town, find_tracker(town, name).make(town))
        heard = [("inform(area=west)", 0.5), ("null()", 0.5)]
        return hear(state, "request(area)", heard, from_asr).goal["area"]["west"]

    assert west([("inform(area=east)", 0.9)]) < west(None) < west([("inform(area=west)", 0.9)])


def test_typed_changes_refusals_and_a_new_type_take_effect_at_once(name):
    session = DialogManager.load(policy="handcrafted", tracker=name).session()
    goal = session.act("inform(food=chinese,area=north,pricerange=cheap)").belief.goal
    assert goal["type"]["restaurant"] > 0.99
    for food in ("indian", "chinese", "thai", "indian"):
        goal = session.act(f"inform(food={food})").belief.goal
        assert goal["food"][food] > 0.99 and goal["area"]["north"] > 0.99
    assert session.act("deny(area=north,area=south)").belief.goal["area"]["south"] > 0.99
    assert "pricerange" not in session.act("inform(pricerange!=cheap)").belief.goal
    goal = session.act("inform(type=hotel,stars>=3)").belief.goal
    assert goal["type"]["hotel"] > 0.99 and goal["stars"][">=3"] > 0.99
    assert sum(goal.get("food", {}).values()) < 0.002
    for _ in range(10):
        belief = session.act("request(near,phone)").belief
    assert belief.goal["area"]["south"] > 0.99 and belief.requested["phone"] == 1
    assert session.act("thankyou()").belief.requested.get("phone", 0) < 0.1


def test_a_likely_value_outlasts_a_long_typed_dialogue(name):
    session = DialogManager.load(policy="handcrafted", tracker=name).session()
    session.act([("inform(food=chinese,area=north)", 0.9)])
    for act in ("request(phone)", "reqalts()", "inform(food=indian)", "inform(food=thai)", "thankyou()") * 3:
        assert session.act(act).belief.goal["area"]["north"] > 0.6


def test_a_slot_of_another_type_is_inapplicable(state):
    hear(state, "hello()", [("inform(type=hotel)", 1.0)])
    assert state.situation.belief.goal[state.codec.slot("food"), INAPPLICABLE] > 0.99


def test_reset_forgets_everything(state):
    first = [hear(state, *turn) for turn in NOISY]
    state = TaskState(state.domain, state.tracker)
    assert state.tracker.work.rows[0, REST].mass == 1
    assert [hear(state, *turn) for turn in NOISY] == first


def test_compiled_and_interpreted_runs_agree(state):
    with compiled.interpreted():
        for turn in NOISY:
            hear(state, *turn)
        expected = joint(state)
        compiled.enable()
        state = TaskState(state.domain, state.tracker)
        for turn in NOISY:
            hear(state, *turn)
    assert joint(state) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": {"hidden": 5}}, "should hold weights in the shape"),
        ({"settings": {"hiden": 5}}, "hiden"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(town, tmp_path, change, message):
    part = ParameterFile.load(SHIPPED / "his.json").tracker
    ParameterFile(tracker=part.model_copy(update=change)).save(tmp_path / "bad.json")
    with pytest.raises(ParameterError, match=message):
        find_tracker(town, tmp_path / "bad.json")
