"""Dates, times, counts and names in callers' words, and opening hours in owners'."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from benchmarks import errands
from dialog_manager.acts import parse_acts
from dialog_manager.domain.kinds import hours
from dialog_manager.language.errands.dates import find_dates
from dialog_manager.language.errands.inputs import InputReader
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.spelling import take_phone
from dialog_manager.language.errands.words import Words
from dialog_manager.learning.errands.lessons import form_of
from tests.errands.calls import NOW


def read(town, text, asked=None, now=None, **held):
    question = parse_acts(f"request({asked})") if asked else ()
    scene = Scene(
        now or datetime.fromisoformat(NOW),
        question=question,
        candidates={slot: [value] for slot, value in held.items()},
    )
    acts = InputReader.of(town.actions["book"], True).read(Words(text), scene)
    return {item.slot: item.value for act in acts for item in act.items}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("for two at half eight tomorrow", {"people": "2", "date": "2027-03-14", "time": "20:30"}),
        ("quarter to nine in the morning on the 2nd of April", {"date": "2027-04-02", "time": "08:45"}),
        ("next Friday, seven fifteen", {"date": "2027-03-19", "time": "19:15"}),
        ("me, my wife and three kids", {"people": "5"}),
        ("not 18 people, 8", {"people": "8"}),
        ("at 8 instead of 7", {"time": "20:00"}),
        ("03/04/2027 at noon", {"date": "2027-04-03", "time": "12:00"}),
        ("half past midnight on Friday night", {"date": "2027-03-20", "time": "00:30"}),
        ("the 31st of April", {}),
        ("the last Friday of this month at half-past 6", {"date": "2027-03-26", "time": "18:30"}),
        ("the 5th of next month, 15 minutes before noon", {"date": "2027-04-05", "time": "11:45"}),
        ("in 2 weeks and 3 days", {"date": "2027-03-30"}),
        ("Easter Monday", {"date": "2027-03-29"}),
        ("the Friday after next", {"date": "2027-03-26"}),
        ("in an hour and 20 minutes", {"date": "2027-03-13", "time": "11:20"}),
        ("under the name of van der Berg", {"caller": "van der Berg"}),
        ("elevenish, three adults two children", {"people": "5", "time": "11:00"}),
        ("my sister and I would like a table", {"people": "2"}),
        ("a table for one", {"people": "1"}),
        ("the second one for £7.50", {}),
    ],
)
def test_inputs_are_read_in_any_order(town, text, values):
    assert read(town, text) == values


@pytest.mark.parametrize(
    ("asked", "text", "value"),
    [
        ("people", "six", "6"),
        ("time", "six", "18:00"),
        ("date", "the sixth", "2027-04-06"),
        ("caller", "it's Li Wei", "Li Wei"),
    ],
)
def test_a_bare_answer_goes_to_the_question(town, asked, text, value):
    assert read(town, text, asked) == {asked: value}


@pytest.mark.parametrize(
    "text",
    ["O K A F O R", "o-k-a-f-o-r", "oscar kilo alpha foxtrot oscar romeo", "O, K as in king, A, F, O, R"],
)
def test_a_spelling_mends_the_part_of_the_name_that_it_is_like(town, text):
    assert read(town, text, "caller", caller="Ada Okefer") == {"caller": "Ada Okafor"}


def test_the_first_day_of_a_range_takes_its_month_from_the_last():
    days = find_dates(Words("from the 30th to the 2nd of May"), date(2027, 3, 13))
    assert [day.value for day in days] == ["2027-04-30", "2027-05-02"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("from Friday until Monday", {"date": "2027-03-19", "nights": "3"}),
        ("for a fortnight from the 2nd of May", {"date": "2027-05-02", "nights": "14"}),
        ("3 dogs and 2 people for 1 night", {"dogs": "3", "people": "2", "nights": "1"}),
        ("4 nights for 2, with a ferret", {"people": "2", "nights": "4", "ferrets": "1"}),
        ("2 people and 5 ferrets", {"people": "2", "ferrets": "5"}),
    ],
)
def test_each_count_goes_to_the_input_that_it_is_said_of(text, values):
    reader = InputReader(form_of(["people", "nights", "dogs", "ferrets", "date"]))
    found = reader.spans(Words(text), Scene(datetime.fromisoformat(NOW)))
    assert {name: each.value for name, each in found.items()} == values


def test_a_phone_number_may_be_said_in_words():
    assert take_phone(Words("it's oh seven seven double oh, nine triple zero 12")).value == "07700900012"
    assert take_phone(Words("oh eight hundred, one two three four")).value == "08001234"


def test_hours_from_now_pass_over_the_change_of_the_clocks(town):
    eve = datetime(2027, 3, 27, 23, 30, tzinfo=ZoneInfo("Europe/London"))
    assert read(town, "in two hours", now=eve) == {"date": "2027-03-28", "time": "02:30"}


@pytest.mark.parametrize(
    ("text", "monday", "sunday"),
    [
        ("Sun., Closed; Mon. & Wed., 10-6; Tue. & Thu., Noon-8", "10:00-18:00", "closed"),
        ("Mo-Fr 08:00-12:00,13:00-17:30; PH off", "08:00-12:00, 13:00-17:30", "closed"),
        ("it opens from 10 a.m. to 5 p.m. daily except Sunday", "10:00-17:00", "closed"),
        ("Fri-Mon 5pm-2am", "17:00-02:00", "17:00-02:00"),
        ("12-3, 7-10", "12:00-15:00, 19:00-22:00", "12:00-15:00, 19:00-22:00"),
        ("Weekdays 8-9, weekends 10-4", "08:00-21:00", "10:00-16:00"),
    ],
)
def test_hours_are_read_as_people_write_them(text, monday, sunday):
    week = hours.read_week(text)
    assert (hours.of_day(week, 0), hours.of_day(week, 6)) == (f"Mo {monday}", f"Su {sunday}")


def test_hours_that_depend_on_more_than_the_day_are_not_guessed():
    assert hours.read_week("10-6 from April to September") is None


def test_hours_past_midnight_belong_to_the_night_before():
    week = hours.read_week("Fri 17:00-02:00")
    assert [hours.is_open(week, day, 60) for day in (4, 5)] == [False, True]


def test_the_inputs_of_real_callers_are_found(corpora):
    assert errands.restaurants8k(corpora, False, [])["mean"] > 0.95
    assert errands.nlupp(corpora, False, [])["without ranges"] > 0.95
