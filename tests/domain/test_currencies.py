import pytest

from dialog_manager.domain.domain import Domain
from dialog_manager.engine.manager import DialogManager

COLUMN = """Name,City,Price,Currency,Seats
Linde,Zurich,110,CHF,40
Quince,Paris,60,EUR,20
Rosier,Paris,200,eur,30
Sumi,Tokyo,9000,JPY,8
Baan,Bangkok,30,THB,50
Umber,Berlin,,EUR,10
Vesper,Oslo,70,,12
"""
SIGNS = "Name,City,Price\nLinde,Zurich,CHF 110\nQuince,Paris,€60\nRosier,Paris,200 €\nSumi,Tokyo,¥9000\n"
SIGNS += "Baan,Bangkok,฿30\n"
NAMES = [line.partition(",")[0] for line in COLUMN.splitlines()[1:]]


@pytest.fixture(params=[COLUMN, SIGNS], ids=["column", "signs"])
def guide(request, write, init):
    return DialogManager(init(write("guide.csv", request.param)))


@pytest.mark.parametrize(("name", "price"), [("Sumi", "¥9,000"), ("Linde", "110 CHF"), ("Quince", "€60")])
def test_a_price_is_told_in_its_own_currency(name, price, guide):
    assert price in guide.session().say(f"what is the price of {name}?").text


@pytest.mark.parametrize(
    ("wish", "found"),
    [
        ("under 100 euros", "Quince"),
        ("under 100", "Quince"),
        ("under 100 baht", "Baan"),
        ("over 100 Swiss francs", "Linde"),
        ("under ¥10000", "Sumi"),
        ("the cheapest in Tokyo", "Sumi"),
    ],
)
def test_amounts_are_compared_within_one_currency(wish, found, guide):
    session = guide.session()
    replies = [session.say(text).text for text in (wish, "any", "any", "anything else?")]
    assert {name for name in NAMES if name in " ".join(replies)} == {found}


def test_the_cheapest_and_the_next_are_of_one_currency(guide):
    session = guide.session()
    assert "Quince" in session.say("the cheapest").text
    assert "Rosier" in session.say("anything else?").text


def test_a_bound_in_another_currency_finds_nothing_and_the_reply_names_the_right_one(guide):
    text = guide.session().say("somewhere in Zurich under 400 yen").text
    assert "Linde" not in text and "¥400" in text and "are in CHF" in text


def test_only_money_takes_the_currency_and_a_row_without_one_is_unknown(write, init, cells):
    domain = init(write("guide.csv", COLUMN))
    assert cells(domain, "price") == [("110 CHF",), ("60",), ("200",), ("9000 JPY",), ("30 THB",), (), ()]
    assert cells(domain, "seats")[0] == ("40",)


def test_an_earlier_ontology_heeds_the_currency_column(write):
    slots = '[slots.name]\nrole = "search"\n[slots.price]\nkind = "number"\n'
    domain = Domain.load(write("o.toml", slots), write("guide.csv", COLUMN))
    assert (domain.ontology.slots["price"].unit, domain.venues.cell(3, "price")) == ("€", ("9000 JPY",))


def test_pounds_are_not_compared_with_dollars(write, init):
    manager = DialogManager(init(write("t.csv", "name,price\nOak,$10\nElm,$30\n")))
    assert "Oak" in manager.session().say("under 20 dollars").text
    assert "Oak" not in manager.session().say("under 20 pounds").text
