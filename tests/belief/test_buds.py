import random

import numpy as np
import pytest

from dialog_manager import compiled
from dialog_manager.acts import nbest, parse_acts
from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import BudsModel, Event, Mention, handcrafted_tables
from dialog_manager.belief.state import FIRST_VALUE, INAPPLICABLE, MENTIONS, History, Method, mention
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import index_of
from dialog_manager.engine.plugins import find_tracker
from dialog_manager.engine.replay import tracker_outputs
from dialog_manager.engine.state import TaskState
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.scoring import score
from tests.belief.exact_network import ABSENT, ExactNetwork

NAMES = '[slots.name]\nrole = "search"\n[slots.phone]\nrole = "detail"\n'
AREA = '[slots.area]\nvalues = ["north", "south", "east"]\n'
TYPED = (
    f'parent = "type"\n{NAMES}{AREA}[slots.type]\nvalues = ["restaurant", "hotel"]\n'
    '[slots.food]\nvalues = ["thai", "french", "indian"]\napplies_to = ["restaurant"]\n'
)


@pytest.fixture
def domain_of(tmp_path):
    def load(text):
        (tmp_path / "domain.toml").write_text(text)
        return Domain.load(tmp_path / "domain.toml")

    return load


def random_model(domain, seed):
    generator, index = np.random.default_rng(seed), index_of(domain)
    tables = BudsModel.of(index, handcrafted_tables()).tables()
    return BudsModel.of(index, {name: generator.gamma(1, size=table.shape) for name, table in tables.items()})


def tracking(domain, model=None):
    model = model or BudsModel.of(index_of(domain), handcrafted_tables())
    return TaskState(domain, BudsTracker.create(index_of(domain), model))


def random_turn(domain, chance):
    """The same turn for the oracle and in the notation."""
    slots = [slot for slot in domain.ontology.goal_slots if slot != "name"]
    about = chance.choice(slots)
    named = chance.choice(domain.values(about))
    system, notation = chance.choice(
        [
            (("hello", None, None), "hello()"),
            (("request", about, None), f"request({about})"),
            (("confirm", about, named), f"confirm({about}={named})"),
            (("no match", about, named), f"inform(name=none,{about}={named})"),
        ]
    )
    hypotheses, entries, left = [], [], 1.0
    for _ in range(3):
        said, acts = {}, []
        for slot in chance.sample(slots, chance.randint(0, min(2, len(slots)))):
            value = chance.choice(domain.values(slot))
            forms = [
                (Mention.VALUE, value, f"inform({slot}={value})"),
                (Mention.VALUE, value, f"inform({slot}={value})"),
                (Mention.ANY, "dontcare", f"inform({slot}=dontcare)"),
                (Mention.NO, value, f"inform({slot}!={value})"),
            ]
            if system[:2] == ("confirm", slot):
                forms += [(Mention.YES, named, "affirm()"), (Mention.NO, named, "negate()")]
            *said[slot], act = chance.choice(forms)
            acts.append(act)
        score = left * chance.uniform(0.3, 0.9)
        left -= score
        hypotheses.append((said, score))
        entries.append(("|".join(acts), score))
    return system, hypotheses, parse_acts(notation), nbest(entries)


def distances(domain, model, turns, seed):
    """After each turn, the largest difference between a probability of ours and the exact one."""
    chance, state, exact = random.Random(seed), tracking(domain, model), ExactNetwork(domain, model)
    for _ in range(turns):
        system, hypotheses, prompt, heard = random_turn(domain, chance)
        exact.update(system, hypotheses)
        state.listen(heard, None, prompt)
        belief, errors = state.situation.belief, []
        for number, slot in enumerate(domain.ontology.goal_slots):
            marginal = exact.marginal(slot)
            errors.append(abs(marginal[ABSENT] - belief.goal[number, INAPPLICABLE]))
            for group in range(FIRST_VALUE, belief.groups[number]):
                value = state.codec.items(number, int(belief.value[number, group]))[0].value
                errors.append(abs(marginal[value] - belief.goal[number, group]))
        yield max(errors)


@pytest.mark.parametrize("seed", range(5))
def test_a_chain_of_one_goal_equals_enumeration(domain_of, seed):
    domain = domain_of(NAMES + AREA)
    model = random_model(domain, seed)
    model.missed[:] = (1.0, 0.0)  # otherwise the unlisted mass ties the silent `name` to the chain
    model.change[0, ..., :] = (1.0, 0.0)
    assert max(distances(domain, model, 8, seed)) < 1e-9


@pytest.mark.parametrize("seed", range(20))
def test_the_loops_within_a_turn_are_solved_exactly(domain_of, seed):
    domain = domain_of(TYPED)
    assert max(distances(domain, random_model(domain, seed), 1, seed)) < 1e-9


def test_the_loops_through_earlier_turns_stay_near_enumeration(domain_of):
    domain = domain_of(TYPED)
    model = BudsModel.of(index_of(domain), handcrafted_tables())
    errors = [error for seed in range(25) for error in distances(domain, model, 5, seed)]
    print(f"median {np.median(errors):.4f}, mean {np.mean(errors):.4f}, worst {max(errors):.4f}")
    assert np.mean(errors) < 0.03
    assert max(errors) < 0.4


@pytest.mark.parametrize("seed", range(4))
def test_grouped_and_ungrouped_propagation_agree(town, seed):
    model, chance = random_model(town, seed), random.Random(seed)
    grouped, ungrouped = tracking(town, model), tracking(town, model)
    index = grouped.codec.index
    slots = [slot for slot in range(index.goals) if slot != index.name]
    for slot in slots:
        for value in range(index.slots[slot].values):
            mention(index, ungrouped.situation.belief, slot, value)
    for _ in range(10):
        *_, prompt, heard = random_turn(town, chance)
        for state in (grouped, ungrouped):
            state.listen(heard, None, prompt)
    ours, theirs = grouped.situation.belief, ungrouped.situation.belief
    assert ours.groups.sum() < theirs.groups.sum()
    for slot in slots:
        for value in range(index.slots[slot].values):
            mine, other = mention(index, ours, slot, value), mention(index, theirs, slot, value)
            assert ours.goal[slot, mine] == pytest.approx(theirs.goal[slot, other], abs=1e-9)
    np.testing.assert_allclose(ours.method, theirs.method, atol=1e-9)


def test_history_and_method_follow_their_tables(domain_of):
    domain = domain_of(NAMES + AREA)
    state = tracking(domain, model := random_model(domain, 0))
    state.listen(nbest([("request(phone)", 0.6), ("bye()", 0.4)]))
    belief, phone = state.situation.belief, state.codec.slot("phone")
    rows = model.history[phone, :, History.NOTHING_SAID]
    np.testing.assert_allclose(
        belief.history[phone], 0.6 * rows[Event.USER_REQUESTS] + 0.4 * rows[Event.NONE]
    )
    rows = model.method[:, Method.NONE]
    np.testing.assert_allclose(belief.method, 0.6 * rows[Method.NONE] + 0.4 * rows[Method.FINISHED])


def after(domain, *turns, tracker="buds"):
    state = TaskState(domain, find_tracker(domain, tracker).make(domain))
    for system, entries in turns:
        state.listen(
            nbest([(entries, 1.0)] if isinstance(entries, str) else entries), None, parse_acts(system)
        )
    return state.belief().goal


def test_two_mediocre_hypotheses_add_up(town):
    first = ("hello()", [("inform(food=indian)", 0.45), ("inform(food=thai)", 0.4)])
    second = ("request(food)", [("inform(food=french)", 0.45), ("inform(food=thai)", 0.4)])
    assert max(after(town, turn)["food"]["thai"] for turn in (first, second)) < 0.45
    assert after(town, first, second)["food"]["thai"] > 0.7


def test_scores_are_not_polarised_by_the_loop_through_the_parent(town):
    heard = [("inform(type=restaurant,food=thai)", 0.6), ("inform(type=hotel,stars=4)", 0.4)]
    assert after(town, ("hello()", heard))["type"]["hotel"] == pytest.approx(0.4, abs=0.02)


def test_evidence_runs_both_ways_between_a_slot_and_its_parent(town):
    chinese = ("hello()", "inform(food=chinese)")
    assert after(town, chinese)["type"]["restaurant"] > 0.95
    hotel = after(town, chinese, ("reqmore()", "inform(type=hotel)"))
    assert hotel.get("food", {}).get("chinese", 0) < 0.01
    assert (
        after(town, ("hello()", "inform(type=bar)"), ("reqmore()", "inform(drinks=wine)"))["type"]["bar"]
        > 0.98
    )


def test_an_uncertain_parent_does_not_wear_its_slots_down(town):
    first = ("hello()", [("inform(food=thai)", 0.6), ("inform(type=hotel)", 0.4)])
    later = after(town, first, *[("request(area)", "inform(area=north)")] * 5)
    assert later["food"]["thai"] == pytest.approx(after(town, first)["food"]["thai"], abs=0.03)


def test_a_change_of_mind_takes_one_turn_and_spares_the_other_slots(town):
    goal = after(
        town, ("hello()", "inform(food=thai,area=north)"), ("confirm(food=thai)", "negate(food=indian)")
    )
    assert goal["food"]["indian"] > 0.98
    assert goal["area"]["north"] > 0.98


def test_any_after_a_repeat_answers_the_question_before_it(town):
    goal = after(town, ("request(area)", "null()"), ("repeat()", "inform(=dontcare)"))
    assert goal["area"]["dontcare"] > 0.95


def test_ill_formed_parts_leave_the_rest_of_the_list_as_it_was(town):
    clean = [("inform(food=thai)", 0.5), ("affirm()", 0.2), ("null()", 0.1)]
    dirty = [
        ("inform(food=thai,colour=red,area=mars)", 0.5),
        ("affirm(addr)", 0.2),
        ("deny(phone,addr)", 0.1),
    ]
    assert after(town, ("hello()", dirty)) == after(town, ("hello()", clean))


def test_more_values_than_a_slot_keeps_apart_leave_the_likely_ones(town):
    names = town.values("name")[: 2 * MENTIONS]
    noise = [("hello()", [(f'inform(name="{name}")', 0.001)]) for name in names[1:]]
    goal = after(town, ("hello()", f'inform(name="{names[0]}")'), *noise)
    assert max(goal["name"], key=goal["name"].get) == names[0]


def test_compiled_and_interpreted_beliefs_agree(town):
    def run():
        state, chance = tracking(town), random.Random(0)
        for _ in range(6):
            *_, prompt, heard = random_turn(town, chance)
            state.listen(heard, None, prompt)
        return state.situation.belief.goal

    compiled.enable()
    with compiled.interpreted():
        expected = run()
    np.testing.assert_allclose(run(), expected, atol=1e-12)


@pytest.mark.parametrize("tracker", ["buds", "shared"])
def test_the_handcrafted_and_default_models_beat_the_focus_baseline_on_dstc2_dev(
    dstc2, dstc2_config, tracker
):
    compiled.enable()
    calls = list(read_logs(dstc2_config / "dstc2_dev.flist", labels=True))
    outputs = tracker_outputs(dstc2, tracker, calls)
    metrics = score(outputs, calls).metrics("goal.joint")
    assert metrics["acc"] >= 0.6121
    assert metrics["l2"] <= 0.6319
