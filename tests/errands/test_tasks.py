"""Several searches in one call."""

import shutil

import pytest

from dialog_manager import DialogManager
from dialog_manager.importing.check import check_domain
from tests.errands.calls import Call


def test_a_second_search_of_one_table_waits_and_is_near_the_first():
    call = Call(DialogManager.load(), "I need a hotel in the north and then a bar nearby with live jazz")
    assert (call.reply.venue["type"], call.reply.venue["area"]) == ("hotel", "north")
    bar = call.say("what's the phone number", "thanks").venue
    assert (bar["type"], bar["music"]) == ("bar", "jazz") and "metres away" in call.reply.text


def test_wishes_for_a_second_task_wait_and_take_the_first_ones_area(cambridge):
    call = Call(
        DialogManager.load(cambridge), "a cheap hotel in the north and an Italian restaurant in the same area"
    )
    assert call.reply.act.startswith("inform(hotel.name=") and call.goal["restaurant.food"] == "italian"
    assert call.say("next").venue["food"] == "italian"
    assert (call.goal["restaurant.area"], call.goal["hotel.pricerange"]) == ("north", "cheap")


def test_the_focus_follows_the_caller_there_and_back(cambridge):
    call = Call(DialogManager.load(cambridge), "the Gonville hotel")
    phone = call.reply.venue["phone"]
    assert call.say("is there a museum near the hotel").venue["type"] == "museum"
    assert call.say("a train from Cambridge to Ely on Monday").venue["destination"] == "ely"
    assert phone in call.say("what was the hotel's phone number?").text


def test_acts_name_their_task(cambridge):
    call = Call(DialogManager.load(cambridge), {"acts": "inform(hotel.stars=5,train.day=monday)"})
    assert call.reply.act == "inform(hotel.name=none,hotel.stars=5)"
    assert call.say({"acts": "inform(=dontcare)", "system": "request(train.departure)"})
    assert (call.goal["train.day"], call.goal["train.departure"]) == ("monday", "dontcare")


def test_wishes_that_name_no_task_are_kept_for_the_one_named_next(cambridge):
    call = Call(DialogManager.load(cambridge), "something expensive in the east", "a restaurant")
    assert (call.goal["restaurant.area"], call.goal["restaurant.pricerange"]) == ("east", "expensive")


def test_an_action_of_one_task_takes_its_venue(cambridge, tmp_path, orders):
    folder = shutil.copytree(cambridge, tmp_path / "town")
    with (folder / "ontology.toml").open("a") as file:
        file.write('[actions.book]\nneeds = ["hotel.name", "nights", "date"]\nlabel = "book a room"\n')
        file.write(
            '[slots.nights]\nrole = "input"\nkind = "number"\n[slots.date]\nrole = "input"\nkind = "date"\n'
        )
    assert [each for each in check_domain(folder) if each.level == "error"] == []
    call = Call(DialogManager.load(folder, actions={"book": orders.append}), "the Gonville hotel")
    call.say("book it for three nights from Friday", "yes", "a train from Ely to Cambridge on the same day")
    assert orders[0]["values"] == {"hotel.name": "gonville hotel", "nights": "3", "date": "2027-03-19"}
    assert call.reply.venue["day"] == "friday"


@pytest.fixture(scope="module")
def tables(cambridge):
    return DialogManager.load(cambridge)


def test_a_booking_that_cannot_be_made_is_refused_and_chooses_the_venue(tables):
    call = Call(tables, "a cheap guesthouse in the north")
    name, before = call.reply.venue["name"], call.goal
    assert call.say("book it for 3 people and 2 nights, arriving on Friday").act.startswith("unsupported")
    assert call.goal == before | {"hotel.name": name}
    call.say("what about one in the east")
    assert "hotel.name" not in call.goal


def test_a_wish_that_no_row_has_is_the_goal_until_another_takes_its_place(tables):
    call = Call(tables, "a restaurant with Scandinavian food")
    assert call.goal["restaurant.food"] == "scandinavian"
    assert call.say("Italian then").belief.goal["restaurant.food"].keys() == {"italian"}


def test_the_town_itself_is_no_destination(tables):
    goal = Call(tables, "On my trip to Cambridge, I need a museum in Cambridge").goal
    assert goal == {"attraction.type": "museum"}


def test_a_train_is_picked_by_its_time_and_the_bound_stays(tables):
    call = Call(tables, "a train from Cambridge to Ely on Monday after 9", "I'll take the 11:50")
    assert (call.reply.venue["leaveat"], call.goal["train.leaveat"]) == ("11:50", ">=09:00")


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("I don't need a ticket right now", {}),
        ("book it for 2 passengers", {}),
        ("only if it leaves on Thursday", {"train.day": "thursday"}),
        ("Leicester instead of Ely", {"train.departure": "leicester"}),
        ("I can't get away from work before 19:00", {"train.leaveat": ">=19:00"}),
    ],
)
def test_a_remark_changes_only_the_part_of_the_journey_that_it_is_about(tables, text, changed):
    call = Call(tables, "a train from Ely to Cambridge on Monday after 9")
    before, after = (
        {slot: value for slot, own in reply.belief.goal.items() for value, p in own.items() if p > 0.5}
        for reply in (call.reply, call.say(text))
    )
    assert after | {"train.name": ""} == before | changed | {"train.name": ""}


def test_a_value_that_tables_share_keeps_no_task_in_focus(tables):
    goal = Call(tables, "a theatre in the centre and an expensive Indian").goal
    assert goal["restaurant.pricerange"] == "expensive" and "attraction.pricerange" not in goal


def test_where_the_caller_stays_is_what_nearby_is_near(tables):
    reply = Call(tables, "we're staying at the Gonville, is there a nightclub close by").reply
    assert reply.venue["type"] == "nightclub" and "away" in reply.text


def test_a_type_that_is_insisted_on_is_a_wish(tables):
    assert Call(tables, "a place to stay, and it has to be a hotel").goal["hotel.type"] == "hotel"


def test_to_ask_for_a_detail_of_the_venue_on_offer_is_to_choose_it(tables):
    call = Call(tables, "a museum in the west", "what's the postcode?")
    assert call.goal["attraction.name"] == call.reply.venue["name"]


def test_a_time_at_which_no_train_leaves_picks_none(tables):
    call = Call(tables, "a train from Cambridge to Ely on Monday after 9", "leaving at 2pm")
    assert call.reply.venue["leaveat"] == "15:50"


def test_the_day_in_a_farewell_is_no_wish(tables):
    call = Call(tables, "a train from Cambridge to Ely on Monday", "thanks, that is it for today")
    assert call.goal["train.day"] == "monday"
