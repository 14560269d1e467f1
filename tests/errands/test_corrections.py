"""A correction changes what it speaks of and nothing else, and what was said before is kept in mind."""

import pytest

from tests.errands.calls import Call

UP_TO_THE_NAME = "a Chinese restaurant in the centre", "book it for six tomorrow at half six"
JOURNEY = "a train from Cambridge to Ely on Monday"


@pytest.mark.parametrize("before", [(), ("Chen",)])
@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("no, next Saturday, the twentieth, at half six", "2027-03-20"),
        ("can we do a different day, something else like Monday", "2027-03-15"),
        ("no, another one, Friday", "2027-03-19"),
        ("what about the next week", "2027-03-14"),
    ],
)
def test_an_answer_to_the_form_keeps_the_venue(booking, before, text, day):
    call = Call(booking, *UP_TO_THE_NAME, *before)
    venue = call.reply.venue
    assert call.say(text).venue == venue
    assert (call.goal["date"], call.goal.get("caller")) == (day, next(iter(before), None))


@pytest.mark.parametrize("text", ["a different restaurant, on Monday", "Monday, and Italian food instead"])
def test_another_venue_may_be_asked_for_beside_an_input(booking, text):
    call = Call(booking, *UP_TO_THE_NAME)
    venue = call.reply.venue
    assert call.say(text).venue["name"] != venue["name"] and call.goal["date"] == "2027-03-15"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("oh wait, there'll be five of us", None),
        ("Unfortunately five people", None),
        ("it's grown to five people", None),
        ("make it five", None),
        ("Okafor, and make it five people", "Okafor"),
        ("Dave Smith and five people", "Dave Smith"),
        ("Chen, five people", "Chen"),
        ("Sadly, five people", None),
        ("five people, under brown", "Brown"),
    ],
)
def test_the_rest_of_a_correction_is_no_name(booking, text, name):
    call = Call(booking, *UP_TO_THE_NAME, text)
    assert (call.goal["people"], call.goal.get("caller")) == ("5", name)


@pytest.mark.parametrize("name", ["Mr and Mrs Okafor", "Dr & Mr Lee", "O'Dell", "John North"])
def test_a_name_keeps_its_titles_and_apostrophes(booking, name):
    assert Call(booking, *UP_TO_THE_NAME, name).goal["caller"] == name


def test_a_party_and_a_time_ask_for_the_venue_on_offer(booking):
    call = Call(booking, "an expensive restaurant", "what else have you got?")
    venue = call.reply.venue
    assert call.say("that one. Sunday at one o'clock, two of us").act == "request(caller)"
    assert call.reply.venue == venue
    assert [call.goal[slot] for slot in ("people", "date", "time")] == ["2", "2027-03-14", "13:00"]


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("I've a meeting at quarter to four", {"arriveby": "<=15:45"}),
        ("my interview starts at 2pm", {"arriveby": "<=14:00"}),
        ("my lecture finishes at 2pm", {"leaveat": ">=14:00"}),
        ("I have a meeting so I want to leave at 2pm", {"leaveat": ">=14:00"}),
    ],
)
def test_a_traveller_arrives_for_an_engagement_and_leaves_after_it(trains, text, bounds):
    goal = Call(trains, JOURNEY, text).reply.belief.goal
    held = {slot: v for slot in ("leaveat", "arriveby") for v, p in goal.get(slot, {}).items() if p > 0.01}
    assert held == bounds


def test_a_no_with_the_other_time_takes_back_the_bound_just_set(trains):
    call = Call(trains, f"{JOURNEY} at 3pm", "no, I need to arrive by 3pm")
    assert call.reply.venue == Call(trains, f"{JOURNEY} arriving by 3pm").reply.venue
    assert call.goal["leaveat"] == "dontcare"


@pytest.mark.parametrize("text", ["and I need to arrive by 6pm", "no later than 6pm arriving"])
def test_a_second_bound_without_a_no_keeps_the_first(trains, text):
    assert Call(trains, f"{JOURNEY} after 3pm", text).goal["leaveat"] == ">=15:00"


@pytest.mark.parametrize("text", ["so when does it open?", "what are the hours that day?"])
def test_the_day_under_discussion_is_kept(libraries, text):
    call = Call(libraries, "is the Chinatown branch open Monday at 10 in the morning", "what's the address?")
    assert call.say(text).text == "Chinatown is open from noon to 8 pm on Monday."


def test_that_day_is_the_one_that_was_asked_about(libraries):
    call = Call(libraries, "Can I go to Galewood-Mont Clare on Sunday?")
    assert call.reply.text == "No, Galewood-Mont Clare is closed on Sunday."
    assert call.say("which other one is open that day?").venue["name"] != "Galewood-Mont Clare"
    assert call.goal["hours_of_operation"] == "Su"


def test_hours_that_do_not_suit_are_not_called_unrecorded(libraries):
    reply = Call(libraries, "a library open on Sunday at 11pm").reply
    assert reply.venue is None and "no record" not in reply.text


@pytest.mark.parametrize(
    "text", ["something in 60647 that's open Thursday at 7pm", "zip code 60647", "60647"]
)
def test_a_postcode_is_found_in_its_column(libraries, text):
    reply = Call(libraries, text).reply
    assert reply.venue["zip"] == "60647" and not reply.ignored


def test_a_postcode_that_no_row_has_is_named_as_ignored(libraries):
    assert Call(libraries, "a library in 60699").reply.ignored == ("zip=60699",)


@pytest.mark.parametrize("text", ["oh and I lost my phone", "sorry, I'm driving", "it's raining here"])
def test_an_aside_is_no_name(booking, text):
    assert Call(booking, *UP_TO_THE_NAME, text).reply.act.endswith("request(caller)")


@pytest.mark.parametrize("text", ["it's brown", "I'm tom", "fleming"])
def test_a_name_may_be_a_word(booking, text):
    assert Call(booking, *UP_TO_THE_NAME, text).goal["caller"] == text.split()[-1].title()


def test_a_full_name_corrects_the_one_that_was_read_back(booking):
    assert Call(booking, *UP_TO_THE_NAME, "Chen", "no, Tom O'Brien").goal["caller"] == "Tom O'Brien"


@pytest.mark.parametrize(
    ("text", "slot", "value"),
    [
        ("can we push it back by an hour", "time", "19:30"),
        ("fifteen minutes earlier please", "time", "18:15"),
        ("a week later", "date", "2027-03-21"),
        ("not Monday, the day after", "date", "2027-03-16"),
        ("two more friends are coming", "people", "8"),
        ("one has dropped out", "people", "5"),
        ("one more is coming, so eight of us", "people", "8"),
    ],
)
def test_a_change_may_be_said_by_its_size(booking, text, slot, value):
    call = Call(booking, *UP_TO_THE_NAME, "Chen")
    before, venue = call.goal, call.reply.venue
    assert call.say(text).venue == venue and call.goal == before | {slot: value}


@pytest.mark.parametrize(
    "turns",
    [["we were thinking of Sprout on Friday"], ["Sprout", "Friday at eight"], ["Sprout", "for three"]],
)
def test_an_input_beside_a_venue_starts_its_booking(booking, turns):
    reply = Call(booking, *turns).reply
    assert reply.venue["name"] == "Sprout" and "request(" in reply.act


@pytest.mark.parametrize("text", ["is it open on Friday?", "have a good Sunday", "anything else for Friday?"])
def test_a_day_in_passing_starts_no_booking(booking, text):
    assert "date" not in Call(booking, "a cheap Chinese restaurant", text).goal
