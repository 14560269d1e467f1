"""What scripts cannot say: noisy lists, speech, and a table that changes."""

import random
import sqlite3
from contextlib import closing

import pytest

from dialog_manager import DialogManager
from dialog_manager.importing.folder import make_domain

STANDARD = {"hello", "request", "confirm", "select", "inform", "reqmore", "repeat", "bye", "help"}
NOISE = """
null() help() repeat() affirm() negate() thankyou() ack() hello() reqalts() reqmore() request(phone)
request(food) confirm(pricerange=cheap) inform(=dontcare) inform(food=thai) inform(area=north)
inform(type=hotel) inform(food=martian) deny(area=north) inform(name="Sakura")
"""


@pytest.fixture(scope="module")
def manager(town):
    return DialogManager(town)


def test_noisy_act_lists_are_tracked_as_they_came_and_get_standard_acts(manager):
    rng = random.Random(0)
    for _ in range(30):
        session = manager.session()
        for _ in range(12):
            best = rng.uniform(0.45, 0.88)
            entries = list(zip(rng.sample(NOISE.split(), 2), (best, (1 - best) / 2)))
            reply = session.act(entries)
            assert {act.type for act in reply.acts} <= STANDARD
            assert [(str(each.acts[0]), each.score) for each in reply.heard] == entries


def test_a_plain_no_ends_the_call_only_after_anything_else(manager):
    session = manager.session()
    assert session.act("inform(food=thai,area=north)").act.startswith("inform(name=none")
    assert not session.act("negate()").ended
    assert session.act("negate()", system="reqmore()").ended


def test_two_sides_that_ask_for_a_repeat_do_not_loop(manager):
    session = manager.session()
    offer = session.act("inform(food=thai,pricerange=cheap,area=east)").act
    assert session.act("null()").act == "repeat()"
    assert session.act("repeat()").act == offer
    assert [session.act("null()").act == "repeat()" for _ in range(4)] == [True, True, True, False]


def test_a_doubtful_restart_or_no_loses_nothing(manager):
    session = manager.session()
    session.say("the phone number of Sakura")
    session.say("thanks")
    assert not session.hear([("no", 0.6), ("north", 0.3)]).ended
    session.say("a hotel")
    assert session.act([("restart()", 0.6), ("reqalts()", 0.3)]).belief.goal["type"]["hotel"] > 0.5


def test_references_are_resolved_in_each_hypothesis_of_speech(manager):
    session = manager.session()
    first, second = (session.say(text).acts[0].items[0] for text in ("Sakura", "Hanami"))
    heard = session.hear([("the first one", 0.6), ("the second one", 0.3)]).heard
    assert [(each.acts[0].items, each.score) for each in heard] == [((first,), 0.6), ((second,), 0.3)]


@pytest.fixture
def inns(tmp_path):
    """A manager, and a way to edit its table."""
    path = tmp_path / "inns.db"

    def edit(statement):
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(statement)

    edit("CREATE TABLE inns (name, area, phone)")
    edit(
        "INSERT INTO inns VALUES ('The Swan', 'north', '01 111'), ('The Swan', 'south', '01 222'),"
        " ('The Bell', 'south', '01 333'), ('The Crown', 'north', '01 444'), ('The Ship', 'south', '01 555')"
    )
    make_domain(path, tmp_path / "domain")
    return DialogManager.load(tmp_path / "domain"), edit


def test_a_dialogue_under_way_keeps_its_table_and_a_new_one_sees_the_edit(inns):
    manager, edit = inns
    session = manager.session()
    session.say("tell me about the Bell")
    edit("DELETE FROM inns WHERE name = 'The Bell'")
    edit("INSERT INTO inns VALUES ('The Albatross', 'east', '01 666')")
    session.switch(policy="handcrafted")
    assert "01 333" in session.say("phone?").text
    assert "01 666" in manager.session().say("phone number of an inn in the east").text


def test_a_resumed_dialogue_follows_its_venues_to_their_new_rows(inns):
    manager, edit = inns
    session = manager.session()
    for text in ("the Swan in the south", "the Ship"):
        session.say(text)
    edit("DELETE FROM inns WHERE area = 'north'")
    edit("UPDATE inns SET phone = '01 999' WHERE name = 'The Ship'")
    resumed = manager.session(turns=session.turns)
    assert "01 999" in resumed.say("phone?").text
    assert "01 222" in resumed.say("and the phone number of the first one?").text


@pytest.mark.parametrize("question", ["phone?", "what's the phone number of the first one?"])
def test_a_resumed_dialogue_says_that_its_venue_is_gone_and_gives_no_other_in_its_place(inns, question):
    manager, edit = inns
    session = manager.session()
    session.say("the Swan in the south")
    edit("DELETE FROM inns WHERE phone = '01 222'")
    resumed = manager.session(turns=session.turns)
    text = resumed.say(question).text
    assert "no longer listed" in text and "01 " not in text
    assert "01 333" in resumed.say("the phone number of the Bell").text


def test_a_blank_among_several_names_is_passed_over(town):
    acts = 'inform(name="Sprout",name="Sakura",name=" ")|request(phone)'
    text = DialogManager(town).session().act([(acts, 0.6)]).text
    assert "Sprout" in text and "Sakura" in text
