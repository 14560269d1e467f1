import random

import numpy as np
import pytest
import sqlalchemy as sql

from dialog_manager.acts import Item
from dialog_manager.domain import matching
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import NOTHING

ONTOLOGY = """
database = "things.db"
[slots.name]
role = "search"
[slots.colour]
values = ["unseen"]
[slots.tags]
separator = ";"
[slots.size]
kind = "number"
"""


@pytest.fixture(scope="module", params=[1, 63, 500])
def table(request, tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("things"), random.Random(request.param)
    rows = [
        {
            "name": f"thing {number}",
            "colour": chance.choice(["red", "green", "blue", None]),
            "tags": ";".join(chance.sample("abcdefgh", chance.randint(1, 3))),
            "size": chance.randint(1, 200),
        }
        for number in range(request.param)
    ]
    (folder / "ontology.toml").write_text(ONTOLOGY)
    with sql.create_engine(f"sqlite:///{folder / 'things.db'}").connect() as connection:
        connection.execute(sql.text("create table things (name text, colour text, tags text, size integer)"))
        connection.execute(sql.text("insert into things values (:name, :colour, :tags, :size)"), rows)
        connection.commit()
        yield Domain.load(folder), connection


def members(bitset):
    venues, venue = [], NOTHING
    while (venue := matching.following(bitset, venue)) != NOTHING:
        venues.append(venue)
    return venues


def test_bitsets_select_what_sql_does(table):
    domain, connection = table
    codec, chance = Codec(domain), random.Random(0)
    for _ in range(40):
        colours = chance.sample(
            domain.values("colour"), chance.randint(1, min(2, len(domain.values("colour"))))
        )
        tag, size = chance.choice(domain.values("tags")), chance.randint(0, 201)
        op = chance.choice(["<", "<=", ">", ">=", "="])
        wishes = [[Item("colour", colour) for colour in colours], [Item("size", str(size), op)]]
        coded = [(slot := codec.slot(items[0].slot), codec.constraint(slot, items)) for items in wishes]
        index, tags = codec.index, codec.slot("tags")
        venues = np.empty(index.sets.shape[1], np.int64)
        matching.select_all(index, venues)
        for slot, value in coded:
            matching.keep(index, venues, slot, value)
        met = [v for v in range(index.venues) if all(matching.has(index, v, *wish) for wish in coded)]
        assert members(venues) == met
        matching.drop(index, venues, tags, codec.value(tags, tag))
        query = (
            f"select name from things where colour in (:a, :b) and size {op} :size and not instr(tags, :tag)"
        )
        found = connection.scalars(
            sql.text(query), {"a": colours[0], "b": colours[-1], "size": size, "tag": tag}
        )
        names = sorted(domain.venues.cell(venue, "name")[0] for venue in members(venues))
        assert names == sorted(found)
        assert matching.count(venues) == len(names)


def test_narrowing_is_the_expected_share_ruled_out(table):
    domain, connection = table
    codec, everything = Codec(domain), np.arange(len(domain.venues))
    query = "select avg(coalesce(a.colour != b.colour, a.colour is not null)) from things a, things b"
    tally = np.zeros(matching.SAMPLE, np.int64)
    narrowing = matching.narrowing(codec.index, everything, codec.slot("colour"), tally)
    assert narrowing == pytest.approx(connection.scalar(sql.text(query)))
    assert not tally.any()


def test_a_sample_is_spread_over_the_whole_set(table):
    index = Codec(table[0]).index
    venues, sample = np.empty(index.sets.shape[1], np.int64), np.empty(16, np.int64)
    matching.select_all(index, venues)
    taken = matching.take_sample(venues, index.venues, sample)
    assert sample[:taken].tolist() == list(range(0, index.venues, -(-index.venues // 16)))
