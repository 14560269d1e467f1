import json
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from dialog_manager.acts import parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.observation import ITEM
from dialog_manager.errors import DomainError

NAME = '[slots.name]\nrole = "search"\n'


def test_town_info_loads_with_no_set_up(town):
    assert len(town.venues) == 150
    assert town.venues.cell(town.venue("Café Margaux"), "drinks") == ("wine", "soft drinks")
    assert town.folder is None


def test_a_value_is_found_however_it_is_spelt(town):
    assert town.position("name", " cafe  MARGAUX") == 0
    assert town.values("stars")[town.position("stars", "4.0")] == "4"
    assert town.position("food", "martian") is None


def test_a_domain_can_be_sent_to_a_worker(town):
    copy = pickle.loads(pickle.dumps(town))
    assert list(copy.venues.keys) == list(town.venues.keys)
    assert copy.refreshed() is copy


@pytest.mark.parametrize("name", ["CamRestaurants", "Laptops11"])
def test_a_pydial_domain_holds_what_sql_finds(name, corpora):
    path = corpora / f"tables/{name}-dbase.db"
    domain = Domain.load(corpora / f"tables/{name}-rules.json", f"sqlite:///{path}")
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        for slot in domain.ontology.goal_slots:
            counts = zip(domain.values(slot), domain.venues.columns[slot].counts())
            found = database.execute(f"SELECT {slot}, count(*) FROM {name} GROUP BY 1")
            assert {value: count for value, count in counts if count} == dict(found)


def test_dstc3_loads_with_its_lists(corpora, cells):
    domain = Domain.load(corpora / "dstc3/ontology_dstc3.json", corpora / "dstc3/dbase.json")
    venues = json.loads((corpora / "dstc3/dbase.json").read_text())["venues"]
    assert cells(domain, "near") == [tuple(venue["near"]) for venue in venues]
    assert domain.position("hastv", "yes") == domain.position("hastv", "true") == 0


def test_tracking_needs_no_table(dstc2):
    assert (len(dstc2.venues), len(dstc2.values("food"))) == (0, 91)
    assert dstc2.refreshed() is dstc2


def test_a_constraint_without_a_column_is_an_error_and_a_detail_a_warning(write, caplog):
    table = write("t.csv", "Name,cuisine,address\na,thai,1 High St\n")
    with pytest.raises(DomainError, match=r"t\.csv: slot 'cusine' has no column .*\"cuisine\""):
        Domain.load(write("o.toml", NAME + "[slots.cusine]"), table)
    domain = Domain.load(write("o.toml", NAME + '[slots.addr]\nrole = "detail"'), table)
    assert domain.venues.cell(0, "addr") == ()
    assert 'set column = "address"' in caplog.text


def test_rows_without_a_name_are_left_out_with_a_warning(write, caplog, cells):
    domain = Domain.load(
        write("o.toml", NAME + "[slots.area]"), write("t.csv", "name,area\n,north\na,south\n")
    )
    assert (cells(domain, "area"), domain.values("area")) == ([("south",)], ("south",))
    assert "1 of 2 rows have no name" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_ontology_as_windows_saves_it_loads(encoding, write):
    text = (NAME + '[slots.type]\nvalues = ["café"]\n').replace("\n", "\r\n")
    assert Domain.load(write("o.toml", text.encode(encoding))).values("type") == ("café",)


def test_pasted_spaces_and_loose_accents_in_an_ontology_do_not_count(write):
    text = NAME + '[slots.type]\nlabel = "kind\xa0of\xa0cafe\u0301"\n'
    assert Domain.load(write("o.toml", text)).ontology.slots["type"].label == "kind of café"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("o.toml", NAME + "[slots.area\n", "line 3"),
        ("o.toml", NAME + "[slots.area]\nrol = 'ask'", "slots.area.rol"),
        ("o.toml", NAME + "[slots.stars]\nkind = 'number'\nvalues = [1, 'two']", "'two' is not a number"),
        ("o.toml", NAME + "[slots.tv]\nkind = 'boolean'\nvalues = ['a', 'b']", "yes and no"),
        ("o.toml", NAME + "[slots.tv]\nkind = 'colour'", "none of boolean, number, text"),
        ("t.csv", "name,area\na,north\n", "domain init"),
        ("t.xlsx", "PK\x03\x04", "domain init"),
        ("t.json", '[{"name": "a"}]', "domain init"),
        ("o.toml", "format = 2\n" + NAME, "newer"),
        ("o.toml", "[slots.area]", "'name'"),
        ("o.toml", "database = 'gone.csv'\n" + NAME, "gone.csv"),
        ("o.json", '{"informable": {"food": "thai"}}', "informable.food"),
        ("o.json", '{"informable": \n[}', "line 2"),
    ],
)
def test_a_faulty_ontology_is_refused_with_its_place_and_cause(name, text, cause, write):
    with pytest.raises(DomainError, match=cause) as error:
        Domain.load(write(name, text))
    assert name in str(error.value)


@pytest.mark.parametrize(
    ("before", "after", "now"),
    [
        ("Z,north\nZ,south\n", "Z,south\nZ,north\n", [1, 0]),
        ("Z,north\nZ,south\n", "Z,south\n", [None, 0]),
        ("Z,north\nY,east\n", "X,west\nZ,north\nZ,south\n", [1, None]),
        ("Z,north\nZ,north\nZ #2x,north\n", "Z,north\nZ,north\nZ #2x,north\n", [0, 1, 2]),
    ],
)
def test_keys_tell_namesakes_apart_and_outlive_edits(before, after, now, write):
    ontology = write("o.toml", NAME + "[slots.area]")
    old = Domain.load(ontology, write("t.csv", "name,area\n" + before))
    new = Domain.load(ontology, write("t.csv", "name,area\n" + after))
    assert [old.venue(key) for key in old.venues.keys] == list(range(len(now)))
    assert [new.venue(key) for key in old.venues.keys] == now


def test_an_id_keeps_a_namesake_through_any_edit(write, init):
    old = init(write("t.csv", "id,name,area\n7,Z,north\n8,Z,south\n"))
    write("t.csv", "id,name,area\n8,Z,north\n7,Z,east\n")
    assert [old.refreshed().venue(key) for key in old.venues.keys] == [1, 0]


@pytest.mark.parametrize("path", ["a" * 300, "~nobody-at-all/t.csv"])
def test_a_path_that_the_system_cannot_look_up_is_a_missing_file(path, write):
    ontology = write("o.toml", f'database = "{path}"\n[slots.name]\nrole = "search"\n')
    for arguments in ((path,), ("town-info", path), (ontology,)):
        with pytest.raises(DomainError, match=r"no domain|no such file|is gone"):
            Domain.load(*arguments)


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("[slots.this]", "rename it"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("".join(f"[slots.s{n}]\n" for n in range(1000)), "1,001 slots"),
        (f"[slots.type]\nvalues = {list(range(201))}", "more than 200 values"),
    ],
    ids=["this", "depth", "slots", "parent"],
)
def test_an_ontology_that_could_hold_no_dialogue_is_refused(more, cause, write):
    parent = 'parent = "type"\n' * ("type" in more)
    with pytest.raises(DomainError, match=cause):
        Domain.load(write("o.toml", f'{parent}[slots.name]\nrole = "search"\n{more}'))


def test_the_details_of_an_offer_keep_their_values_as_integers(town):
    codec, venue = Codec(town), town.venue("Café Margaux")
    acts = parse_acts(f'inform(name="Café Margaux",phone={town.venues.cell(venue, "phone")[0]},area=centre)')
    assert codec.system_acts(np.array(codec.system_items(acts), ITEM)) == acts
