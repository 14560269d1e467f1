import csv
import io
import json
import subprocess
import sys

import pytest

from dialog_manager.domain.domain import Domain
from dialog_manager.engine.manager import DialogManager
from dialog_manager.importing.check import check_domain
from dialog_manager.importing.folder import make_domain
from dialog_manager.importing.guess import Choices

ROOMS = "Name,Floor,Password,Door code\nRoom A,first,482113,7781\nRoom B,second,990417,1204\n"
VENUES = {"Name": ["Oak Hall", "Elm House", "Ash Lodge"], "Area": ["north", "south", "north"]}
STAFF = {"Name": ["Ann Lee", "Bob Ray", "Cat Day"], "Department": ["Sales", "Legal", "Sales"]}
NUMBERS, WORDS = ["4821", "1193", "7730"], ["one", "two", "three"]
STREETS = ["3 Elm Road", "9 Oak Lane", "1 Ash Way"]
# As 0.2.0 wrote it.
EARLIER = """\
# Edit this file freely, then run `dialog-manager domain check` on its folder.
format = 1
database = "rooms.csv"
key = "Password"
[slots.name]
role = "search"
[slots.floor]
[slots.password]
role = "search"
kind = "number"
[slots.door_code]
role = "detail"
"""


@pytest.fixture
def left_out(write, tmp_path):
    def left_out(file, columns):
        csv.writer(text := io.StringIO()).writerows([columns, *zip(*columns.values())])
        return set(make_domain(write(file, text.getvalue()), tmp_path / "d").left_out)

    return left_out


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        *(
            (heading, NUMBERS)
            for heading in ("Password", "PIN", "doorCode", "Key safe code", "Alarm code (rear)")
        ),
        *(
            (heading, WORDS)
            for heading in ("wifi_password", "APIKEY", "Passwort", "Internal notes", "Notes (private)")
        ),
        *((heading, NUMBERS) for heading in ("Bank account", "Sort code", "Passport no.", "Cost price")),
        ("Gate", NUMBERS),
        ("Owner's home address", STREETS),
        ("Pay to", ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", ""]),
        ("Billing", ["4111 1111 1111 1111", "5555555555554444", "378282246310005"]),
        ("Ref", ["078-05-1120", "219-09-9999", ""]),
        ("Extra", ["$2b$12$" + letter * 53 for letter in "abc"]),
        ("Notes", ["Quiet at night.", "The gate code is 4821.", ""]),
        ("Notes", ["Wifi password: sunshine", "", ""]),
    ],
)
def test_a_secret_column_is_left_out_whatever_its_kind(heading, cells, left_out):
    assert left_out("halls.csv", VENUES | {heading: cells}) == {heading}


@pytest.mark.parametrize("file", ["staff.csv", "data.csv"])
@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Salary", ["£41000", "£38000", "£72000"]),
        ("Address", STREETS),
        ("DOB", ["1984-03-02", "1990-07-11", "1978-12-30"]),
        ("Age", ["41", "35", "47"]),
        ("Criminal record", ["yes", "no", "no"]),
        ("Medical notes", WORDS),
        ("Comments", ["Off with depression in May", "Speaks Welsh", ""]),
    ],
)
def test_what_is_personal_about_staff_is_left_out(file, heading, cells, left_out):
    public = {"Work phone": ["0113 496 0001", "", ""], "Email address": ["a@example.org", "", ""]}
    assert left_out(file, STAFF | public | {heading: cells}) == {heading}


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        ("halls.csv", {"Address": STREETS, "Phone": NUMBERS, "Emergency phone": NUMBERS, "Price": NUMBERS}),
        ("cafes.csv", {"Credit card": ["yes", "no", "no"], "Secret menu": WORDS, "Hash browns": WORDS}),
        ("cafes.csv", {"Notes": ["The wifi password is on the receipt.", "Dress code: smart", ""]}),
        ("shops.csv", {"City": WORDS, "PIN code": ["110001", "400001", "560001"], "Promo code": WORDS}),
        ("parts.csv", {"Pin count": NUMBERS, "Barcode": ["5012345678900", "4006381333931", ""]}),
        ("flights.csv", {"Gate": ["B7", "12", "A1"], "Colour combination": WORDS}),
        ("dishes.csv", {"Salt": ["low", "high", "low"], "Allergies": WORDS}),
        ("jobs.csv", {"Department": WORDS, "Salary": NUMBERS, "Address": STREETS}),
        ("doctors.csv", {"Department": WORDS, "Address": STREETS, "Notes": ["Treats diabetes", "", ""]}),
        ("dogs.csv", {"Breed": WORDS, "Date of birth": ["2024-01-02"] * 3, "Age": NUMBERS}),
    ],
)
def test_what_is_public_stays(file, columns, left_out):
    assert left_out(file, VENUES | columns) == set()


def test_nothing_of_the_published_tables_is_taken_for_private(corpora, tmp_path):
    sources = [*(corpora / "tables").glob("*.db"), *(corpora / "tables").glob("*_db.json")]
    for source in (*sources, corpora / "tables/chicago_libraries.csv", corpora / "dstc3/dbase.json"):
        assert not [why for why in make_domain(source, tmp_path).left_out.values() if "may be" in why]


def test_a_nested_object_with_a_secret_part_is_left_out(write, init):
    rows = [{"name": name, "access": {"floor": 2, "pin": 4821}} for name in "AB"]
    columns = init(write("t.json", json.dumps(rows))).venues.columns
    assert "4821" not in str([column.values for column in columns.values()])


def test_init_says_what_callers_can_hear(write, tmp_path):
    command = ["-m", "dialog_manager", "domain", "init", write("rooms.csv", ROOMS), "--out", tmp_path / "d"]
    shown = subprocess.run([sys.executable, *command], capture_output=True, text=True).stdout
    assert "can hear these columns, for every row: Name, Floor." in shown
    assert "Password (may be secret), Door code (may be secret)" in shown
    assert "7781" not in shown + (tmp_path / "d/ontology.toml").read_text()


def test_a_column_that_the_owner_asks_for_is_public(write, init):
    domain = init(write("rooms.csv", ROOMS), Choices(roles={"Door code": "detail"}))
    assert (domain.values("door_code"), "password" in domain.ontology.slots) == (("7781", "1204"), False)


def test_an_earlier_domain_withholds_its_secrets_until_they_are_marked_public(write, caplog):
    write("rooms.csv", ROOMS + "Room A,first,120055,5530\n")
    domain = Domain.load(path := write("ontology.toml", EARLIER))
    session = DialogManager(domain).session()
    turns = ("Room B", "tell me more", "what is the door code?", "a room with a password over 5", "Room A")
    told = str([session.say(text).to_dict() for text in turns]) + str(list(domain.venues.keys))
    assert not [secret for secret in ("482113", "990417", "120055", "7781", "1204") if secret in told]
    assert "add `public = true` to [slots.door_code]" in caplog.text
    assert sum("withheld" in finding.message for finding in check_domain(path)) == 2
    domain = Domain.load(write("ontology.toml", EARLIER + "public = true\n"))
    assert (domain.venues.cell(1, "door_code"), domain.values("password")) == (("1204",), ())


def test_an_ontology_written_by_hand_is_taken_at_its_word(write):
    write("rooms.csv", ROOMS)
    assert Domain.load(write("o.toml", EARLIER.partition("\n")[2])).values("door_code") == ("7781", "1204")


def test_a_secret_that_is_typed_in_later_is_withheld(write, init):
    domain = init(write("t.csv", "name,notes\nOak,Quiet\nElm,Busy\n"))
    write("t.csv", "name,notes\nOak,Quiet\nElm,Door code 4821\n")
    assert (domain.values("notes"), domain.refreshed().values("notes")) == (("Quiet", "Busy"), ())
