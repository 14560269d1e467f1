"""Kinds of wish that were once misread. None of these sentences or tables is in the model's training data."""

from functools import partial

import pytest

from dialog_manager import DialogManager
from dialog_manager.acts import format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.understanding import Understanding

TABLES = {
    "homes": 'name,area,price\nAsh Court,north,"£950,000"\nBay Manor,north,"£1,150,000"\n'
    "Cove House,south,£180\n",
    "freezers": "Name,Brand,Min temperature\nArctic,Bosch,-18\nPolar,Bosch,-24\nChill,Miele,5\n",
    "staff": "Name,Language,Grade\nAnn,C,A+\nBob,C++,A\nCat,C#,A-\n",
    "guide": "Name,Location,Cuisine,Award\nThe Restaurant,Zurich,Creative,2 GUIDE Stars\n"
    "Quince,Paris,French,1 GUIDE Star\nRosier,Paris,Creative,3 GUIDE Stars\nSorrel,Lyon,French,Good Value\n",
    "menu": "Name,Course,Allergens\nSatay,starter,Peanuts; soy\nPad Thai,main,Peanuts; egg\n"
    "Fish Pie,main,fish; egg\n",
    "plants": "Plant,Height (cm),Price,age_years\nFern,50,8,1\nRose,150,12,3\nYew,400,30,9\n",
    "bakes": "Name,Flavour,Contains\nSun,lemon,gluten; eggs\nHop,carrot,dairy\nFig,lemon,gluten; dairy\n",
    "classes": "Class,Subject,Day\nHola,Spanish,Monday\nCiao,Italian,Tuesday\nFlow,yoga,Saturday\n",
    "suppers": 'venue_name,venue_type,venue_address\nNorthgate Chapel,Church,"12 Ridge Road, Fairmere"\n'
    'St. Oswin Hall,Church,"40 Front Street, Millbrook"\nEastfield Hall,Club,"7 Station Lane, Eastfield"\n',
}


@pytest.fixture(scope="module", params=["plain", "encoder"])
def session(request, town, tmp_path_factory):
    encoder = request.getfixturevalue("encoder") if request.param == "encoder" else None

    def start(table=None):
        domain = town
        if table:
            folder = tmp_path_factory.mktemp(table)
            (folder / f"{table}.csv").write_text(TABLES[table], encoding="utf-8")
            make_domain(folder / f"{table}.csv", folder)
            domain = Domain.load(folder)
        understander = partial(Understanding, encoder=lambda: encoder)
        return DialogManager(domain, "handcrafted", understander=understander).session()

    return start


@pytest.mark.parametrize(
    ("table", "text", "wish"),
    [
        (None, "A cheap restaurant in the centre but not, um, Chinese.", "food!=chinese"),
        (None, "A hotel in the centre with more than, uh, three stars.", "stars>3"),
        (None, "a restaurant, I have a seafood allergy", "food!=seafood"),
        (None, "We went to an Italian yesterday so today we want something different", "food!=italian"),
        ("homes", "a home in the north over £1.1 million", "price>1100000"),
        ("homes", "a home in the north under half a million", "price<500000"),
        ("homes", "in the south under two twenty pounds", "price<220"),
        ("homes", "between 900 and 990 thousand pounds", "price>=900000,price<=990000"),
        ("plants", "one that grows to over 2 metres", "inform(height>200)"),
        ("plants", "under half a metre", "height<50"),
        ("plants", "no taller than a metre", "height<=100"),
        ("plants", "the youngest", "age_years=1"),
        ("freezers", "min temperature below -20", "min_temperature<-20"),
        ("staff", "someone who knows C#", 'language="C#"'),
        ("menu", "a peanut-free main", "allergens!=Peanuts,course=main"),
        ("suppers", "a church in Millbrook", 'name="St. Oswin Hall"'),
        ("plants", "I can't wait more than 3 years", "age_years<=3"),
        ("classes", "any language but Italian", "subject!=Italian"),
    ],
)
def test_the_wish_is_heard(session, table, text, wish):
    assert wish in format_acts(session(table).say(text).heard[0].acts)


@pytest.mark.parametrize(
    ("text", "slot"),
    [
        ("we'll be coming out of the cinema around eight", "stars"),
        ("a bar by the police station", "near"),
        ("make it Chinese, no, forget it", "food"),
    ],
)
def test_what_is_only_mentioned_is_no_wish(session, text, slot):
    assert sum(session().say(text).belief.goal.get(slot, {}).values()) < 0.5


@pytest.mark.parametrize(
    ("text", "wish"),
    [
        ("a wheelchair accessible restaurant in the centre", "wheelchair accessible"),
        ("a bar by the police station", "police station"),
    ],
)
def test_a_wish_that_no_column_can_meet_is_named(session, text, wish):
    reply = session().say(text)
    assert wish in reply.text
    assert any(wish in each for each in reply.ignored)


def test_the_encoder_knows_a_wish_by_its_meaning(town, encoder):
    read = Understanding(town, lambda: encoder).text
    assert format_acts(read("a halal restaurant")[0].acts) == "unknown(=halal)|inform(type=restaurant)"
    assert "food=thai" not in format_acts(read("my friend recommended a thai place but I'm not keen")[0].acts)


def test_a_value_that_the_table_lacks_is_not_taken_for_its_neighbour(encoder, tmp_path):
    counties = ["Devon", "Cornwall", "Cumbria", "Kent", "Norfolk"]
    rows = "".join(f"Site {number},{county}\n" for number, county in enumerate(counties * 4))
    (tmp_path / "campsites.csv").write_text(f"Name,County\n{rows}")
    make_domain(tmp_path / "campsites.csv", tmp_path)
    heard = Understanding(Domain.load(tmp_path), lambda: encoder).text("a campsite in Somerset")
    assert format_acts(heard[0].acts) == "unknown(county=somerset)"


@pytest.mark.parametrize(("text", "wish"), [("a class in French", "french"), ("yoga on Sunday", "sunday")])
def test_a_language_or_a_day_that_no_row_has_is_named(session, text, wish):
    assert wish in session("classes").say(text).text.lower()


def test_a_common_noun_is_not_the_venue_of_that_name(session):
    assert "Quince" in session("guide").say("a French restaurant in Paris").text


def test_a_number_finds_the_value_that_begins_with_it(session):
    assert "Rosier" in session("guide").say("a three star place in Paris").text


def test_both_values_of_a_column_of_several_are_met(session, town):
    dialogue = session()
    dialogue.say("a bar that serves both beer and wine")
    offered = set()
    for text in ("anywhere, at any price", *["anything else?"] * 20):
        dialogue.say(text)
        if (key := dialogue.last_turn.venue) is not None:
            offered.add(town.venue(key))
    cell = town.venues.cell
    bars = [row for row in range(len(town.venues)) if cell(row, "type") == ("bar",)]
    assert offered == {row for row in bars if {"beer", "wine"} <= set(cell(row, "drinks"))}
    assert any(("beer" in cell(row, "drinks")) != ("wine" in cell(row, "drinks")) for row in bars)


def test_a_hummed_yes_confirms(session):
    assert (
        format_acts(session().hear([("Uh-huh.", 0.92)], system="confirm(food=thai)").heard[0].acts)
        == "affirm()"
    )


def test_a_garbled_name_is_found_by_its_sound(session):
    heard = session().say("what is the phone number of the golden walk").heard
    assert 0.5 < sum(each.score for each in heard if "The Golden Wok" in format_acts(each.acts)) <= 1


def test_a_second_value_that_is_added_keeps_the_first(session):
    call = session()
    call.say("a bar that serves beer")
    assert "drinks=beer + wine" in format_acts(call.say("and wine too").heard[0].acts)


@pytest.mark.parametrize(
    ("text", "shunned"), [("one of us is coeliac", "gluten"), ("I'm lactose intolerant", "dairy")]
)
def test_a_condition_rules_out_what_it_cannot_have(session, text, shunned):
    reply = session("bakes").say(text)
    assert f"contains!={shunned}" in format_acts(reply.heard[0].acts)
    assert reply.belief.goal.get("contains", {}).get(shunned, 0) < 0.01
