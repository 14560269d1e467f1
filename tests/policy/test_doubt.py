"""What the default policy does with doubtful lists."""

import pytest

from dialog_manager import DialogManager


@pytest.fixture
def session(town):
    return DialogManager(town).session()


@pytest.mark.parametrize("score", [0.7, 0.85])
def test_a_question_about_another_venue_is_not_answered_for_the_one_on_offer(session, score):
    session.say("tell me about Sprout")
    reply = session.hear([("what's the phone number of monsoon kitchen", score)])
    assert "Monsoon Kitchen" in reply.text


def test_two_equally_likely_values_get_a_question(session):
    session.say("a restaurant")
    reply = session.hear([("in the south", 0.45), ("in the north", 0.45)])
    assert reply.acts[0].type in ("select", "confirm", "request")


def test_an_either_lifts_the_exclusion_of_its_values(session):
    assert session.say("a restaurant in the centre, not chinese or thai").belief.excluded
    reply = session.say("chinese or thai after all")
    assert not reply.belief.excluded
    assert "name=none" not in reply.act


def test_a_refusal_outweighs_its_fainter_opposite(session):
    session.say("a bar with jazz")
    reply = session.hear([("not in the centre", 0.7), ("in the centre", 0.2)])
    assert list(reply.belief.excluded["area"]) == ["centre"]


def test_a_new_search_is_not_met_with_the_answer_to_a_faint_old_question(session):
    session.say("an indian restaurant in the south")
    session.hear([("what's the phone number", 0.7), ("what's the food", 0.1)])
    reply = session.hear([("now i need a hotel", 0.7), ("no i need a hotel", 0.2)])
    assert "hotel" in reply.text
