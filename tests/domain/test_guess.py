import csv
import json
import random
import shutil
import subprocess
import sys

import pytest

from dialog_manager.domain.domain import Domain
from dialog_manager.engine.manager import DialogManager
from dialog_manager.errors import DomainError
from dialog_manager.files import DATA
from dialog_manager.importing.folder import make_domain
from dialog_manager.importing.guess import Choices
from dialog_manager.importing.headings import Heading, entity_in


@pytest.fixture
def table(tmp_path):
    """A CSV file of 60 rows. A column is a list to draw from, or a function of the row so far."""

    def table(name, columns):
        draw = random.Random(0).choice
        rows = []
        for number in range(60):
            row = {"#": number}
            for heading, source in columns.items():
                row[heading] = source(row) if callable(source) else draw(source)
            rows.append(row)
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return table


def having(domain, **settings):
    slots = domain.ontology.slots.items()
    return {
        name for name, slot in slots if all(getattr(slot, key) == value for key, value in settings.items())
    }


def test_town_infos_structure_is_found_from_its_table_alone(town, init):
    guessed = init(DATA / "database/town_info.csv").ontology
    assert (guessed.parent, guessed.entity) == ("type", "place")
    for name, slot in town.ontology.slots.items():
        found = guessed.slots[name]
        kind = "phone" if name == "phone" else slot.kind
        assert (found.is_goal, found.kind, found.separator) == (slot.is_goal, kind, slot.separator)
        assert set(found.applies_to) == set(slot.applies_to)


@pytest.mark.parametrize(
    ("source", "published"),
    [
        ("tables/CamRestaurants-dbase.db", "tables/CamRestaurants-rules.json"),
        ("tables/Laptops11-dbase.db", "tables/Laptops11-rules.json"),
        ("dstc3/dbase.json", "dstc3/ontology_dstc3.json"),
    ],
)
def test_guesses_agree_with_the_published_ontologies(source, published, corpora, init):
    domain = init(corpora / source)
    truth = json.loads((corpora / published).read_text())
    assert set(domain.ontology.slots) == set(truth["requestable"])
    assert set(domain.ontology.goal_slots) >= set(truth["informable"])
    assert {"pricerange"} < having(domain, role="ask") <= set(truth["informable"])


def test_multiwoz_hotels_keep_their_prices_and_drop_their_coordinates(corpora, init):
    domain = init(corpora / "tables/hotel_db.json")
    assert having(domain, role="detail") == {"address", "phone", "postcode", "price"}
    assert having(domain, kind="boolean") == {"internet", "parking", "takesbookings"}
    assert domain.venues.cell(0, "price") == ("double: 70", "family: 90", "single: 50")
    assert not {"id", "location"} & set(domain.ontology.slots)


def test_cars_are_named_by_make_and_model_and_searched_by_quantities(table, init):
    domain = init(
        table(
            "used_cars_2024.csv",
            {
                "Stock No": lambda row: 1000 + row["#"],
                "Make": ["Ford", "Škoda"],
                "Model": lambda row: row["Make"][::-1].title() + "xyz"[row["#"] % 3],
                "Fuel": ["petrol", "diesel", "electric"],
                "Mileage": lambda row: f"{row['#'] * 1500:,} miles",
                "Price": lambda row: f"£{4000 + row['#'] * 250:,}" if row["#"] else "POA",
                "Power (kW)": range(50, 200),
            },
        )
    )
    slots = domain.ontology.slots
    assert (domain.ontology.entity, domain.ontology.key) == ("car", "Stock No")
    assert domain.venues.cell(0, "name")[0].split() == [
        *domain.venues.cell(0, "make"),
        *domain.venues.cell(0, "model"),
    ]
    assert having(domain, role="ask") == {"make", "fuel"}
    assert having(domain, kind="number", role="search") == {"mileage", "price", "power"}
    assert [slots[name].unit for name in ("mileage", "price", "power")] == ["miles", "£", "kW"]
    assert domain.venues.cell(1, "price") == ("4250",)


def test_staff_keep_their_contacts_and_not_their_secrets(table, init):
    domain = init(
        table(
            "staff.csv",
            {
                "First name": ["Ana", "Ben", "Cleo", "Dev"],
                "Surname": ["Lee", "Khan", "Rossi", "Berg"],
                "Job title": ["analyst", "manager", "engineer"],
                "Office": ["Leeds, UK", "York, UK", "Oslo, Norway"],
                "Languages": ["English/French", "French", "French/Polish", "Polish/English"],
                "Ext.": lambda row: 2000 + row["#"],
                "Contact": lambda row: f"p{row['#']}@example.org",
                "password_hash": ["x1", "y2"],
                "manager_id": [1, 2],
            },
        )
    )
    assert domain.ontology.slots["name"].followed_by == ("Surname",)
    assert having(domain, role="detail") == {"ext", "contact"}
    assert having(domain, role="ask") == {"job_title", "office", "languages"}
    assert having(domain, separator=None) == set(domain.ontology.slots) - {"languages"}
    assert not {"password_hash", "manager_id"} & set(domain.ontology.slots)


def test_a_timetable_is_named_by_its_classes_and_speaks_its_codes(table, init):
    columns = {
        "Class": ["Yoga", "Spin", "Zumba"],
        "Day": ["Mon", "Tues", "Wed", "Thurs", "Sat"],
        "Starts": ["7am", "6pm"],
        "Ends": ["5pm", "8pm"],
        "First held": ["01/02/2027", "02/01/2027", "02/02/2027"],
        "Duration": ["45 mins", "30 mins", "1 hour"],
        "Price": ["$", "$$"],
        "Opening hours": ["24/7", "weekdays"],
        "Cost per term": [40, 60],
    }
    domain = init(table("Class timetable Spring.csv", columns))
    assert (domain.ontology.entity, domain.ontology.slots["name"].column) == ("class", "Class")
    assert having(domain, role="detail") == {"first_held", "opening_hours"}
    assert having(domain, kind="time") == {"starts", "ends"}
    assert having(domain, separator=None) == set(domain.ontology.slots)
    assert set(domain.values("duration")) == {"30", "45", "60"}
    assert "term" not in domain.ontology.slots["cost_per_term"].aliases
    reply = DialogManager(domain).session().say("a cheap yoga class on Thursday")
    assert {"day=Thurs", 'price="$"'} < {str(item) for act in reply.heard[0].acts for item in act.items}
    assert "Thursday" in reply.text


def test_a_few_rows_show_a_list_under_a_plural_heading(write, init):
    rows = (
        'dish,allergens,authors\na,"nuts, milk","Lee, Ann"\nb,milk,"Kim, Bo"\nc,"egg, soya, fish","Lee, Cy"\n'
    )
    assert having(init(write("t.csv", rows)), separator=",") == {"allergens"}


def test_a_placeholder_type_is_not_what_a_row_is_called(table, init):
    domain = init(table("products.csv", {"Type": ["simple"], "Name": lambda row: f"n{row['#']}"}))
    assert (domain.ontology.entity, list(domain.ontology.slots)) == ("product", ["name"])


def test_a_row_without_a_name_sways_no_guess(write, init):
    header, *lines = (DATA / "database/town_info.csv").read_text("utf-8").splitlines()[::10]
    clean = init(write("t.csv", "\n".join([header, *lines]))).ontology
    rows = [header, "," + ",".join(["(unit)"] * header.count(",")), *lines]
    assert init(write("t.csv", "\n".join(rows))).ontology == clean


def test_flats_have_bedrooms_years_and_tags(table, init):
    columns = {
        "Common name": lambda row: f"n{row['#']}",
        "Bedrooms": ["1 bed", "2 beds"],
        "Floor area": ["45 m²", "70 m²"],
        "Built": ["1930", "2004", "1988", "old"],
        "Tags": ["#quiet #sunny", "#quiet", "#new #sunny"],
    }
    domain = init(table("flats.csv", columns))
    slots = domain.ontology.slots
    assert (domain.ontology.entity, slots["bedrooms"].unit, slots["built"].is_goal) == ("flat", None, True)
    assert (set(domain.values("bedrooms")), set(domain.values("tags"))) == (
        {"1", "2"},
        {"quiet", "sunny", "new"},
    )
    assert "district" not in slots["floor_area"].aliases


def test_a_plural_says_more_than_the_name_of_a_worksheet():
    assert entity_in(["North", "pharmacies"]) == "pharmacy"


def test_cells_that_are_empty_by_chance_make_no_parent(table, init):
    columns = {"name": lambda row: f"n{row['#']}", "type": list("abcdefgh"), "view": ["sea", "hill", "", ""]}
    assert init(table("t.csv", columns)).ontology.parent is None


def test_nested_objects_of_text_become_columns(write, init):
    rows = [{"title": f"t{n}", "place": {"city": ["Rome", "Oslo"][n % 2], "zip": f"0{n}"}} for n in range(8)]
    domain = init(write("t.json", json.dumps(rows)))
    assert list(domain.ontology.slots) == ["name", "place_city", "place_zip"]
    assert domain.values("place_city") == ("Rome", "Oslo")


@pytest.mark.parametrize(
    ("heading", "kind", "label", "unit"),
    [
        ("fueltype", "text", "fuel type", None),
        ("hasGarden", "boolean", "has garden", None),
        ("Pets allowed?", "boolean", "pets allowed", None),
        ("num_of_doors", "number", "doors", None),
        ("height_in_cm", "number", "height", "cm"),
        ("Rent (£ pcm)", "number", "rent", "£"),
        ("Tel. no", "text", "phone number", None),
        ("Which area do you live in?", "text", "area", None),
        ("Do you have a driving licence?", "boolean", "has driving licence", None),
        ("What is your phone number?", "text", "phone number", None),
        ("Kategorie", "text", "kategorie", None),
    ],
)
def test_headings_become_labels(heading, kind, label, unit):
    assert (Heading.of(heading).label(kind), Heading.of(heading).unit) == (label, unit)


@pytest.mark.parametrize(
    ("title", "entity"),
    [("Flats to let", "flat"), ("my_wine_list (2)", "wine"), ("Companies", "company"), ("export", None)],
)
def test_a_files_name_says_what_a_row_is(title, entity):
    assert entity_in(["Sheet1", title]) == entity


SHOPS = "code,name,area,size,tags\nA,Oak,north,1,a+b\nB,Elm,south,2,b\nC,Ash,north,2,a\n"


def run(*arguments):
    command = [sys.executable, "-m", "dialog_manager", "domain", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


def test_flags_override_each_guess(write, tmp_path):
    flags = "--name code --ask size --text size --detail area --ignore name --separator tags=+ --entity shop"
    result = run("init", write("t.csv", SHOPS), "--out", tmp_path / "d", *flags.split())
    domain = Domain.load(tmp_path / "d")
    assert domain.values("name") == ("A", "B", "C")
    assert {name: (slot.role, slot.kind) for name, slot in domain.ontology.slots.items()} == {
        "name": ("search", "text"),
        "area": ("detail", "text"),
        "size": ("ask", "text"),
        "tags": ("search", "text"),
    }
    assert domain.values("tags") == ("a", "b")
    assert "one shop" in result.stdout and "name (as you asked)" in result.stdout


def test_a_mistake_is_one_line_and_status_2(write, tmp_path):
    result = run("init", write("t.csv", SHOPS), "--out", tmp_path / "d", "--ask", "colour")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "no column 'colour'" in result.stderr


def test_the_screen_shows_markup_and_control_codes_as_text(write, tmp_path):
    result = run("init", write("t.csv", "name,area\n[red]a[/b],\x1b[2J:smile:\n"), "--out", tmp_path / "d")
    assert "[red]a[/b]" in result.stdout and "\\x1b[2J:smile:" in result.stdout


def test_only_an_unedited_ontology_is_replaced_unasked(write, init, tmp_path):
    source = write("t.csv", SHOPS)
    init(source)
    assert init(source, Choices(entity="shop")).ontology.entity == "shop"
    path = tmp_path / "domain/ontology.toml"
    path.write_text(edited := path.read_text().replace('"shop"', '"store"'))
    with pytest.raises(DomainError, match="--force"):
        init(source)
    assert path.read_text() == edited
    assert init(source, force=True).ontology.entity != "store"


@pytest.mark.parametrize("moved", ["folder", "both", "copy"])
def test_a_moved_folder_keeps_working(moved, write, init, tmp_path):
    source = write("t.csv", SHOPS)
    init(source, copy=moved == "copy")
    (tmp_path / "far").mkdir()
    shutil.move(tmp_path / "domain", tmp_path / "far")
    if moved == "both":
        shutil.move(source, tmp_path / "far")
    elif moved == "copy":
        source.unlink()
    domain = Domain.load(tmp_path / "far/domain")
    assert (len(domain.venues), domain.folder) == (3, tmp_path / "far/domain")


def test_a_few_long_values_that_recur_are_choices_to_search_by(table, init):
    salt = ["no salt", "a little bit of salt", "a lot of sea salt"]
    domain = init(table("chips.csv", {"name": lambda row: f"Bag {row['#']}", "seasoning": salt}))
    assert domain.ontology.slots["seasoning"].is_goal


def test_nobody_is_asked_which_allergen_they_would_like(table, tmp_path):
    columns = {
        "Name": lambda row: f"Dish {row['#']}",
        "Allergens": ["egg", "soy", "nuts", "milk"],
        "Cuisine": ["Thai", "Greek"],
    }
    make_domain(table("meals.csv", columns), tmp_path / "meals")
    meals = Domain.load(tmp_path / "meals")
    assert having(meals, role="ask") == {"cuisine"}
    assert "allergens" in having(meals, role="search")


def test_a_journey_runs_between_towns_where_a_table_has_their_stations_too(tmp_path):
    rows = [
        f"{a} Central,{a},{b} Parkway,{b},{9 + len(a)}"
        for a in ("Ely", "York", "Derby")
        for b in ("Hull", "Leeds")
    ]
    table = tmp_path / "coaches.csv"
    table.write_text("\n".join(["from station,from town,to station,to town,fare", *rows]))
    make_domain(table, tmp_path / "coaches")
    slots = Domain.load(tmp_path / "coaches").ontology.slots
    assert [name for name, slot in slots.items() if slot.essential] == ["from_town", "to_town"]


def test_a_journey_without_a_number_goes_by_its_carrier_and_time(table, init):
    columns = {
        "airline": ["Aer Mar", "Skyway"],
        "origin": ["Oslo", "Rome"],
        "destination": ["Riga", "Nice"],
        "arrival time": ["23:10"],
        "departure time": lambda row: f"09:{row['#']:02}",
        "return date": ["2027-03-14", "2027-03-15"],
    }
    domain = init(table("flights.csv", columns))
    assert domain.venues.cell(5, "name") == (f"{domain.venues.cell(5, 'airline')[0]} 09:05",)
    assert domain.ontology.entity == "flight"
    assert {"airline", "return_date"} < set(domain.ontology.goal_slots)


def test_a_short_description_names_a_row_better_than_its_maker(write, init):
    rows = "Code,Item description,Manufacturer\nT1,Cordless Drill,Makita\nT2,Mini Digger,Kubota\n"
    domain = init(write("equipment hire.csv", rows))
    assert (domain.values("name"), domain.ontology.entity) == (("Cordless Drill", "Mini Digger"), "item")


@pytest.mark.parametrize(
    ("title", "entity"), [("hotel_db", "hotel"), ("bus", "bus"), ("furniture", None), ("volunteering", None)]
)
def test_a_row_is_called_by_a_noun_that_can_be_counted(title, entity):
    assert entity_in([title]) == entity
