from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialog_manager.acts import DONTCARE, NONE
from dialog_manager.domain.cells import NOT_ANY, read_number
from dialog_manager.domain.ontology import Slot, fold
from dialog_manager.domain.venues import Column
from dialog_manager.engine.manager import DialogManager


def read(texts, **slot):
    column = Column.of(Slot(**slot), texts)
    return [column.cell(row) for row in range(len(texts))]


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["4", "4.0", 4.0, "+4", "04", "4.", "4e0"], ["4"] * 7),
        (
            ["£1,200", "£ 950.50", "-£5", "£250k", "7 GBP", "Free"],
            ["1200", "950.5", "-5", "250000", "7", "0"],
        ),
        (["1.200 €", "12,5 €", "1 000 000 €"], ["1200", "12.5", "1000000"]),
        (["1 star", "4 Stars", "-0", ".5", 0.1 + 0.2], ["1", "4", "0", "0.5", "0.3"]),
        (["500 gb", "250 gb", "1 tb", "2 kg", "ask us", "30-40", "inf"], ["500", "250", "1000", *[None] * 4]),
        (["45 mins", "5 mins", "1.5 hours", "1 hr 15 mins", "2h30m"], ["45", "5", "90", "75", "150"]),
        (["2 years", "3 years", "8 months", "1 year 6 months"], ["2", "3", "0.67", "1.5"]),
        (["2y", "3y", "18m"], ["2", "3", "1.5"]),
        (["2 days", "3 days", "3m"], ["2", "3", None]),
        (["2 km", "3 km", "5 m", "1 km 5 kg"], ["2", "3", "0.005", None]),
        (["★★★☆☆", "⭐\ufe0f⭐\ufe0f", "★½", "4 stars"], ["3", "2", "1.5", "4"]),
        (["7.4/10", "8 out of 10", "4/5", "03/10", "11/10"], ["7.4", "8", None, None, None]),
    ],
)
def test_numbers_become_canonical_decimals_or_stay_empty(texts, numbers):
    assert read(texts, kind="number") == [(number,) if number else () for number in numbers]


@settings(derandomize=True)
@given(st.decimals(-(10**12), 10**12, places=2))
def test_a_number_reads_back_in_either_convention(number):
    english = f"{number:,}"
    assert Decimal(read_number(english, ".")[0]) == number
    assert read_number(english.translate(str.maketrans(",.", ".,")), ",") == read_number(english, ".")


@settings(derandomize=True)
@given(st.lists(st.text('0123456789.,-e£k ;@["]n/a', max_size=8), max_size=6))
def test_any_cells_give_values_that_fit_their_kind(texts):
    for value in Column.of(Slot(kind="number", separator=";"), texts).values:
        assert read_number(value) == (value, "")
        float(value)
    assert len(Column.of(Slot(kind="boolean"), texts).values) == 2


def test_yes_and_no_take_the_ontologys_spelling():
    assert read(["Y", False, "TRUE", "none", "", "maybe"], kind="boolean", values=("0", "1")) == [
        ("1",), ("0",), ("1",), ("0",), (), (),
    ]  # fmt: skip


def test_a_blank_means_no_only_among_ticks():
    assert read(["x", "", "n/a"], kind="boolean") == [("yes",), ("no",), ()]
    assert read(["yes", ""], kind="boolean") == [("yes",), ()]


def test_a_value_takes_the_ontologys_spelling_or_the_commonest():
    assert read(["CAFE", "café", " café", "NORTH"], values=("North",)) == [("café",)] * 3 + [("North",)]


def test_a_short_span_is_each_of_its_counts():
    assert read(["2-4", "1 to 2", "4-2"], kind="number") == [("2", "3", "4"), ("1", "2"), ()]


def test_a_list_as_python_prints_it_is_split():
    cells = [str(["Party", "Children's", 'a "b", c\\']), "['open", "[]"]
    assert read(cells) == [("Party", "Children's", 'a "b", c\\'), ("['open",), ()]


def test_a_remark_does_not_change_an_answer():
    cells = ["Yes (on a lead)", "no, sorry", "✔\ufe0f", "no idea"]
    assert read(cells, kind="boolean") == [("yes",), ("no",), ("yes",), ()]


def test_a_hyphen_makes_no_other_value_but_another_name(write, init, cells):
    domain = init(write("t.csv", "name,hours\nA-B,full-time\nA B,full time\nC,full-time\nD,part time\n"))
    assert domain.values("hours") == ("full-time", "part time")
    assert [domain.position("hours", value) for value in ("Full time", "part-time")] == [0, 1]
    assert domain.values("name") == ("A-B", "A B", "C", "D")


def test_a_cell_that_says_none_is_known_and_an_empty_one_is_not(write, init, cells):
    rows = "name,allergens,phone\nSoup,None,none\nCurry,,01632 960001\nSatay,nuts; soy,\nPie,unknown,\n"
    domain = init(write("menu.csv", rows))
    assert cells(domain, "allergens") == [(NOT_ANY,), (), ("nuts", "soy"), ()]
    assert cells(domain, "phone")[0] == ()
    assert (
        "Soup has no allergens" in DialogManager(domain).session().say("what allergens does Soup have?").text
    )


def test_a_placeholder_is_empty_and_its_lookalikes_are_not():
    blanks = [
        "xxx-xxx-xxxx",
        "555-XXX-XXXX",
        "000 000 0000",
        "0000-00-00",
        "???",
        "TBA",
        "[insert phone]",
        "####",
    ]
    assert read(blanks, role="detail") == [()] * len(blanks)
    values = ["XXL", "XXX", "000", "00:00", "999", "$$$", "***", "0800 000 000", "Exxxtra"]
    assert read(values, role="detail") == [(value,) for value in values]


def test_na_is_a_value_among_codes():
    assert read(["NA", "EU"]) == [("NA",), ("EU",)]
    assert read(["NA", "north"]) == [(), ("north",)]


def test_no_value_can_be_taken_for_a_word_of_the_notation(write, init, cells):
    domain = init(write("t.csv", "name,music,twitter\nNone,none,@a\n@Home,jazz,@b\ndontcare,jazz,@c\n"))
    assert cells(domain, "music") == [(NOT_ANY,), ("jazz",), ("jazz",)]
    assert cells(domain, "twitter") == [("@a",), ("@b",), ("@c",)]
    for venue, name in enumerate(domain.values("name")):
        assert fold(name) not in (NONE, DONTCARE) and not name.startswith("@")
        assert domain.position("name", name) == domain.venue(domain.venues.keys[venue]) == venue
    assert len(domain.venues) == 3
    assert domain.position("name", NONE) is None
