"""Replies on a table that nobody has worded, straight from `domain init`."""

import csv

import pytest

from dialog_manager.acts import parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.manager import DialogManager
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.generation import Generation
from dialog_manager.language.generation.values import as_name
from dialog_manager.language.message import Message

YES, NO = ("yes", "no"), ("no", "yes")
# A heading, its cells, a boat like the first as a description, and the answer about that boat.
COLUMNS = [
    ("Takes children?", YES, "that takes children", "Yes, Sea Otter takes children."),
    ("Licence needed", NO, "that does not need a licence", "No, Sea Otter does not need a licence."),
    ("Is fuel included?", YES, "that includes fuel", "Yes, Sea Otter includes fuel."),
    ("Do you deliver?", NO, "that does not deliver", "No, Sea Otter does not deliver."),
    ("Can be towed", NO, "that cannot be towed", "No, Sea Otter cannot be towed."),
    ("Can guests smoke?", NO, "where guests cannot smoke", "No, guests cannot smoke at Sea Otter."),
    ("Dogs", YES, "that allows dogs", "Yes, Sea Otter allows dogs."),
    ("Sold out", NO, "that is not sold out", "No, Sea Otter is not sold out."),
    ("Toilet on board", YES, "with a toilet on board", "Yes, Sea Otter has a toilet on board."),
    ("RYA approved", YES, "that is RYA approved", "Yes, Sea Otter is RYA approved."),
    ("Moored at", ("Ely", "Bath"), "moored at Ely", "Sea Otter is moored at Ely."),
    ("Owner", ("Jo Bell", "Al Day"), "owned by Jo Bell", "Sea Otter is owned by Jo Bell."),
    ("Town", ("st ives", "ely"), "in St Ives", "Sea Otter is in St Ives."),
    ("Who can steer", ("adults", "anyone"), "where adults can steer", "At Sea Otter, adults can steer."),
    (
        "What to bring",
        ("A towel", "A hat"),
        "where you should bring a towel",
        "At Sea Otter, you should bring a towel.",
    ),
    (
        "How steered",
        ("wheel", "tiller"),
        'with wheel for "how steered"',
        'For "how steered", Sea Otter has wheel.',
    ),
    ("Extra bed", YES, "with an extra bed", "Yes, Sea Otter has an extra bed."),
    ("Is charity", NO, "that is not a charity", "No, Sea Otter is not a charity."),
    ("Sanitation", YES, "with sanitation", "Yes, Sea Otter has sanitation."),
    ("Facilities", ("galley", "parking"), "with a galley", "Sea Otter has a galley."),
    ("Hull", ("steel hull", "wooden hull"), "with a steel hull", "Sea Otter has a steel hull."),
    ("Bay", ("B2", "C4"), "in bay B2", "Sea Otter is in bay B2."),
    (
        "Dock closes at",
        ("dusk", "noon"),
        "where the dock closes at dusk",
        "At Sea Otter, the dock closes at dusk.",
    ),
    ("Launched", ("1999", "2004"), "launched in 1999", "Sea Otter was launched in 1999."),
    ("Hatches", ("1", "3"), "with 1 hatch", "Sea Otter has 1 hatch."),
    ("Dist. to sea (km)", ("2", "9"), "that is 2 km from the sea", "Sea Otter is 2 km from the sea."),
    (
        "Price/week (£)",
        ("1200.5", "900"),
        "with a price per week of £1,200.50",
        "The price per week of Sea Otter is £1,200.50.",
    ),
    ("Check-in", ("14:00", "15:00"), "with check-in at 2 pm", "The check-in time of Sea Otter is 2 pm."),
]


def domain_of(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values())])
    make_domain(path, path.parent / "domain")
    return Domain.load(path.parent / "domain")


@pytest.fixture(scope="module")
def boats(tmp_path_factory):
    columns = {"Name": ("sea otter", "puffin"), **{heading: cells for heading, cells, *_ in COLUMNS}}
    columns |= {"Notes": ("new sails", ""), "Phone": ("01632 960001", ""), "Postcode": ("cb1 2ab", "")}
    return domain_of(tmp_path_factory.mktemp("boats") / "boats.csv", columns)


def say(domain, acts):
    return Generation(domain).say(Message(parse_acts(acts)))


@pytest.mark.parametrize(("heading", "cells", "description", "answer"), COLUMNS)
def test_a_heading_is_said_as_a_person_would_say_it(boats, heading, cells, description, answer):
    slot = next(name for name, slot in boats.ontology.slots.items() if slot.column == heading)
    fact = f'{slot}="{boats.venues.cell(0, slot)[0]}"'
    assert say(boats, f"confirm({fact})") == f"You are looking for a boat {description}, is that right?"
    assert say(boats, f'inform(name="sea otter",{fact})|asked({slot})') == answer


@pytest.mark.parametrize(
    ("acts", "reply"),
    [
        ("request(moored_at)", "Where should it be moored?"),
        ("select(town=ely,town=ely)", "You are looking for a boat in Ely, is that right?"),
        ('select(town=ely,town=ely,town="st ives")', "Would you like a boat in Ely or one in St Ives?"),
        ("confirm(launched<2000)", "You are looking for a boat launched before 2000, is that right?"),
        (
            "confirm(dogs=no,takes_children=yes)",
            "You are looking for a boat that takes children and does not allow dogs, is that right?",
        ),
        (
            "inform(name=puffin,dogs=no,hatches=3)|asked(dogs,hatches)",
            "Puffin does not allow dogs and has 3 hatches.",
        ),
        (
            "inform(name=puffin,phone=none,postcode=none)|asked(phone,postcode)",
            "I don't have the phone number or postcode for Puffin, I'm afraid.",
        ),
        ('inform(name=puffin,notes="new sails")|asked(notes)', "Here is what I have on Puffin: new sails."),
        (
            'inform(name=puffin,town=ely)|unmet(town="st ives")',
            "Puffin is a boat in Ely. You asked for a boat in St Ives, so this is not an exact match.",
        ),
    ],
)
def test_a_reply_reads_as_one_piece(boats, acts, reply):
    assert say(boats, acts) == reply


def test_a_type_that_is_an_adjective_is_followed_by_the_noun(tmp_path):
    columns = {
        "Name": ("Lido", "Splash", "Dip"),
        "Type": ("indoor", "water park", "lake"),
        "Style": ("rock pool", "modern", "modern"),
    }
    pools = domain_of(tmp_path / "pools.csv", columns)
    assert "an indoor pool, water park or lake" in say(pools, "hello()")
    assert "for a rock pool," in say(pools, 'confirm(style="rock pool")')


def test_people_are_not_spoken_of_as_things(tmp_path):
    columns = {"Name": ("Amy", "Ben"), "Teaches children": YES, "Phone": ("01632 960001", "01632 960002")}
    tutors = domain_of(tmp_path / "tutors.csv", columns)
    assert "a tutor who teaches children" in say(tutors, "confirm(teaches_children=yes)")
    assert "whether they teach children" in say(tutors, "confirm(teaches_children=dontcare)")
    assert say(tutors, "inform(name=Amy,phone=1)|asked(phone)") == "Amy's phone number is 1."


def test_a_postcode_that_was_given_capitals_is_still_spelt_out(boats):
    reply = DialogManager(boats).session().act('inform(name="sea otter")|request(postcode)')
    assert "CB1 2AB" in reply.text and "C B one, two A B" in reply.speech


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("city centre north b and b", "City Centre North B and B"),
        ("ST AGNES HEAD", "St Agnes Head"),
        ("ABC TAXIS", "ABC Taxis"),
        ("12b 3rd avenue", "12B 3rd Avenue"),
        *((kept, kept) for kept in ("iPad mini", "KFC", "TR7075", "booking.com")),
    ],
)
def test_a_name_gets_capitals_only_where_the_table_shows_none_or_all(cell, name):
    assert as_name(cell) == name
