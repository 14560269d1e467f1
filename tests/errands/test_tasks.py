"""Several searches in one call."""

import shutil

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
