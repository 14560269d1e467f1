"""The mask, the expansion and the hand-crafted rules, on acts."""

import pytest

from dialog_manager.acts import format_acts, nbest
from dialog_manager.engine.plugins import find_policy, find_tracker
from dialog_manager.engine.state import TaskState
from dialog_manager.policy.actions import action_names


@pytest.fixture
def talk(town):
    state = TaskState(town, find_tracker(town, "buds").make(town))
    policy = find_policy(town, "handcrafted").make(town)

    def turn(*entries):
        decision = state.step(policy, nbest([(e, 1.0) if isinstance(e, str) else e for e in entries]))
        state.said(decision.acts, decision.venue)
        return decision

    return turn


def stated(decision, slot):
    return [item.value for item in decision.acts[0].items if item.slot == slot and item.op == "="]


def test_town_info_has_the_papers_actions(town):
    actions = action_names(town)
    assert (len(actions), sum(name.split()[0] in ("request", "confirm", "select") for name in actions)) == (
        33,
        24,
    )


def test_the_parent_is_asked_for_first_and_nothing_is_offered_blindly(talk):
    assert talk("hello()").action == "request type"
    decision = talk("inform(type=hotel)")
    assert "offer" not in decision.options
    assert not {"request food", "bye", "confirm type", "select area"} & decision.options.keys()


def test_close_rivals_are_put_to_the_user_and_a_weak_value_is_confirmed(talk):
    talk("inform(type=restaurant)")
    assert format_acts(talk(("inform(food=indian)", 0.5), ("inform(food=thai)", 0.45)).acts) == (
        "select(food=indian,food=thai)"
    )
    talk("inform(food=thai)")
    assert format_acts(talk(("inform(area=north)", 0.55), ("null()", 0.45)).acts) == "confirm(area=north)"


def test_an_offer_states_the_constraints_and_no_unasked_detail(talk):
    offer = talk("inform(type=restaurant,food=indian,pricerange=cheap)")
    assert [item.slot for item in offer.acts[0].items] == ["name", "type", "pricerange", "food", "area"]
    assert talk("request(phone,addr)").answered == ("addr", "phone")
    assert talk("thankyou()").action == "reqmore"
    assert talk("bye()").action == "bye"


def test_alternatives_are_new_until_there_are_none(talk, town):
    russian = sum(town.venues.cell(venue, "food") == ("russian",) for venue in range(len(town.venues)))
    venues = [talk("inform(food=russian)").venue] + [talk("reqalts()").venue for _ in range(russian - 1)]
    assert len(set(venues) - {None}) == russian
    last = talk("reqalts()")
    assert stated(last, "name") == ["none"]
    assert sum(item.op == "!=" for item in last.acts[0].items) == russian
    assert talk("request(phone)").venue == venues[-1]


def test_an_exclusion_holds_until_the_value_is_asked_for(talk):
    offers = [talk("inform(type=restaurant,pricerange=cheap,food!=chinese)")]
    while offers[-1].venue is not None:
        offers.append(talk("reqalts()"))
    assert len(offers) > 10
    assert not any("chinese" in stated(offer, "food") for offer in offers)
    assert stated(talk("inform(food=chinese)"), "food") == ["chinese"]


def test_a_question_about_the_offer_gets_the_true_value_and_changes_nothing(talk):
    offer = talk("inform(food=indian,pricerange=cheap)")
    answer = talk("confirm(pricerange=expensive)")
    assert (answer.venue, stated(answer, "pricerange")) == (offer.venue, ["cheap"])
    assert stated(talk("reqalts()"), "pricerange") == ["cheap"]


def test_a_name_is_looked_up_whatever_the_constraints(talk):
    talk("inform(type=hotel,stars=5)")
    assert stated(talk('request(phone,name="Sakura")'), "name") == ["Sakura"]
    assert stated(talk("request(stars)"), "stars") == ["none"]


def test_a_question_is_not_put_in_a_loop(talk):
    actions = [talk("hello()").action for _ in range(6)]
    assert actions.count("request type") == 2
