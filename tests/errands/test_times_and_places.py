"""Timetables, opening hours and nearness, against the tables' own rows."""

import csv
import json
import math
from pathlib import Path

import pytest

from dialog_manager import DialogManager
from dialog_manager.errors import DialogManagerError
from dialog_manager.importing.folder import make_domain
from tests.errands.calls import Call, request


def times(corpora, column, *journey):
    rows = json.loads((corpora / "multiwoz/db/train_db.json").read_bytes())
    return sorted(
        row[column] for row in rows if (row["departure"], row["destination"], row["day"]) == journey
    )


def test_the_first_train_after_a_time_and_then_the_next(trains, corpora):
    later = [
        t for t in times(corpora, "leaveAt", "cambridge", "london kings cross", "friday") if t >= "09:00"
    ]
    call = Call(trains, "a train from Cambridge to Kings Cross on Friday leaving after nine in the morning")
    assert call.reply.venue["leaveat"] == later[0] and "9 am" in call.reply.text
    assert call.goal["leaveat"] == ">=09:00"
    assert call.say("have you got a later one").venue["leaveat"] == later[1]
    assert call.say("and the last one?").venue["leaveat"] == later[-1]


def test_the_last_train_that_arrives_in_time(trains, corpora):
    call = Call(trains, "I've got to be in Cambridge by half past ten on Monday, coming from Ely")
    arrivals = times(corpora, "arriveBy", "ely", "cambridge", "monday")
    assert call.reply.venue["arriveby"] == max(time for time in arrivals if time <= "10:30")


def test_tomorrow_is_the_day_after_the_callers_own(trains):
    assert Call(trains, "tomorrow I need to get to Stansted from Cambridge").reply.venue["day"] == "sunday"


def test_a_town_with_two_stations_means_either_until_one_is_named(trains):
    call = Call(trains, "I need to get to London on Thursday")
    assert len(call.reply.belief.goal["destination"]) == 2
    call.say("Kings Cross")
    assert call.goal["destination"] == "london kings cross"


def test_no_train_is_offered_before_the_journey_is_known(trains):
    assert Call(trains, "a train on Monday after 9").reply.venue is None


def test_a_column_of_times_is_searched_by_a_bound(made):
    reply = Call(made(Path(__file__).with_name("classes.csv")), "a beginner class after 6pm").reply
    assert reply.venue["name"] == "Late Pilates" and "8 pm" in reply.text


def test_only_the_day_that_was_asked_about_is_told(libraries):
    call = Call(libraries, "what time does the Albany Park library close on Saturday")
    assert call.reply.text == "Albany Park is open from 9 am to 5 pm on Saturday."
    assert call.say("and on Sunday?").text == "Albany Park is closed on Sunday."
    assert call.say("is it open on Monday at 7pm?").text.startswith("No")


def test_a_branch_that_is_open_until_a_time(libraries):
    reply = Call(libraries, "I work till six, I need a branch that's open until eight on Monday").reply
    assert "Mon. & Wed., Noon-8" in reply.venue["hours_of_operation"]


def test_branches_come_from_the_nearest(libraries, corpora):
    def distance(row):
        latitude, longitude = map(float, row["LOCATION"].strip("()").split(","))
        return math.hypot(latitude - 41.9, (longitude + 87.7) * math.cos(math.radians(41.9)))

    rows = csv.DictReader((corpora / "tables/chicago_libraries.csv").read_text("utf-8").splitlines())
    nearest = [
        row["NAME "].strip() for row in sorted((row for row in rows if "(" in row["LOCATION"]), key=distance)
    ]
    call = Call(libraries, position=[41.9, -87.7])
    offers = [call.say(text).venue["name"] for text in ("which is the nearest to me?", "another", "another")]
    assert offers == nearest[:3] and "away" in call.reply.text


def test_without_a_position_nothing_is_called_nearest(libraries):
    reply = Call(libraries, "which is the nearest to me?").reply
    assert reply.venue is None and "where you are" in reply.text


def test_a_street_is_found_in_an_address(libraries):
    assert "Milwaukee" in Call(libraries, "is there a library on Milwaukee Avenue").reply.venue["address"]


def test_now_is_on_the_domains_clocks():
    late_in_london = {"text": "is Sprout open today?", "now": "2027-07-04T23:30:00+00:00"}
    assert "on Monday" in Call(DialogManager.load(), late_in_london).reply.text


@pytest.mark.parametrize(
    "fields", [{"now": "2027-03-13T10:00"}, {"now": "soon"}, {"position": [91, 0]}, {"position": [1]}]
)
def test_a_bad_time_or_position_is_refused_by_name(fields):
    with pytest.raises(DialogManagerError, match=next(iter(fields))):
        request({"text": "hello", **fields})


def test_a_cell_with_a_date_and_a_time_is_searched_by_both(made, tmp_path):
    rows = ["Early,14/03/2027 19:30", "Late,14/03/2027 21:00", "Spring,02/04/2027 9:00 pm"]
    (table := tmp_path / "events.csv").write_text("\n".join(["Event,Starts", *rows]))
    found = [Call(made(table), text).reply.venue["name"] for text in ("tomorrow after 8pm", "one in April")]
    assert found == ["Late", "Spring"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("I finish work at six on Wednesday, is there one I could get to after that", "Altgeld"),
        ("Uptown is shut when I'm free, what's the closest to it", "Bezazian"),
        ("which one opens earliest on Monday", "Harold Washtington Library Center"),
        ("the branch on Halsted", "Daley, Richard J."),
    ],
)
def test_hours_and_places_may_be_wished_for_in_passing(libraries, text, name):
    assert Call(libraries, text).reply.venue["name"] == name


def test_a_return_date_has_its_own_column_and_turns_no_journey_round(tmp_path):
    rows = ("A1,Leeds,York,2027-04-02,2027-04-09", "B2,York,Leeds,2027-04-09,2027-04-16")
    (table := tmp_path / "flights.csv").write_text(
        "\n".join(("name,origin,destination,departure_date,return_date", *rows))
    )
    make_domain(table, tmp_path / "flights")
    call = Call(DialogManager.load(tmp_path / "flights"), "from Leeds to York", "I'm departing on 2 April")
    assert not call.reply.ended
    assert call.say("I want to return on 9 April").venue["name"] == "A1"
    assert (call.goal["departure_date"], call.goal["return_date"]) == ("2027-04-02", "2027-04-09")


@pytest.mark.parametrize("amount", ["4 point 6", "four point six"])
def test_a_spoken_decimal_holds_no_time(tmp_path, amount):
    (table := tmp_path / "cafes.csv").write_text(
        "name,rating,hours\nAsh,4.5,9:00-21:00\nBay,4.8,9:00-17:00\n"
    )
    make_domain(table, tmp_path / "cafes")
    assert Call(DialogManager.load(tmp_path / "cafes"), f"a rating of at least {amount}").goal == {
        "rating": ">=4.6"
    }
