import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sql

from dialog_manager.domain.domain import Domain
from dialog_manager.domain.tables.sources import open_database
from dialog_manager.errors import DomainError
from dialog_manager.importing.folder import make_domain


@pytest.fixture(params=["sqlite", "sqlite-wal", "postgres"])
def shops(request, tmp_path):
    """A database's URL, and a function that runs a statement in it."""
    url = request.getfixturevalue("postgres") if request.param == "postgres" else f"sqlite:///{tmp_path}/s.db"
    with sql.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sql.NullPool).connect() as connection:
        run = connection.exec_driver_sql
        if request.param == "sqlite-wal":
            run("PRAGMA journal_mode = WAL")
        run("CREATE TABLE shops (id INTEGER PRIMARY KEY, name TEXT, area TEXT, price NUMERIC(6, 2))")
        run("INSERT INTO shops VALUES (1, 'Oak', 'north', 12.50), (2, 'Elm', 'south', 8)")
        run("INSERT INTO shops VALUES (3, 'Ash', 'north', NULL)")
        yield url, run


def test_edits_reach_new_snapshots_and_leave_old_ones_alone(shops, init, cells):
    url, run = shops
    first = init(url)
    assert first.refreshed() is first
    run("UPDATE shops SET area = 'south' WHERE id = 1")
    assert cells(first.refreshed(), "area") == [("south",), ("south",), ("north",)]
    run("DELETE FROM shops WHERE id = 2")
    run("INSERT INTO shops VALUES (4, 'Yew', 'east', 3)")
    last = first.refreshed()
    assert cells(last, "price") == [("12.5",), (), ("3",)]
    assert last.position("area", "east") is not None
    assert last.refreshed() is last
    assert cells(first, "area") == [("north",), ("south",), ("north",)]
    run("DELETE FROM shops")
    assert len(last.refreshed().venues) == 0


def test_an_edit_counts_once_it_is_committed(shops, init):
    url, run = shops
    domain = init(url)
    run("BEGIN")
    run("UPDATE shops SET area = 'east'")
    assert domain.refreshed() is domain
    run("COMMIT")
    assert domain.refreshed().values("area") == ("east",)


def test_an_edit_elsewhere_keeps_the_snapshot(shops, init):
    url, run = shops
    domain = init(url)
    run("CREATE TABLE visits (day TEXT)")
    run("INSERT INTO visits VALUES ('monday')")
    assert domain.refreshed() is domain


def test_a_view_follows_its_table(shops, init):
    url, run = shops
    run("""CREATE VIEW "North: it's" AS SELECT name, price FROM shops WHERE area = 'north' """)
    with pytest.raises(DomainError, match=r"North: it's.*'shops' with --table"):
        init(url)
    domain = init(url, table="North: it's")
    run("UPDATE shops SET area = 'north'")
    assert (len(domain.venues), len(domain.refreshed().venues)) == (2, 3)


def test_an_unreadable_table_keeps_the_old_snapshot_and_warns_once(shops, init, caplog):
    url, run = shops
    domain = init(url)
    run("ALTER TABLE shops RENAME TO away")
    assert domain.refreshed() is domain.refreshed() is domain
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    run("DELETE FROM away WHERE id = 1")
    run("ALTER TABLE away RENAME TO shops")
    assert len(domain.refreshed().venues) == 2


def test_threads_share_one_new_snapshot(shops, init):
    url, run = shops
    domain = init(url)
    run("DELETE FROM shops WHERE id = 1")
    with ThreadPoolExecutor(8) as pool:
        (latest,) = set(pool.map(lambda _: domain.refreshed(), range(32)))
    assert len(latest.venues) == 2


def test_the_connection_cannot_write(shops):
    url, _ = shops
    with pytest.raises(DomainError, match=r"read.?only"), open_database(url)._connect() as connection:
        connection.exec_driver_sql("DELETE FROM shops")


def test_quick_edits_to_a_file_are_all_seen(write, init, caplog):
    path = write("t.csv", "name,area\nOak,a0\n")
    domain = init(path)
    for edit in range(1, 6):
        write("t.csv", f"name,area\nOak,a{edit}\n")
        os.utime(path, (0, 0))
        assert (domain := domain.refreshed()).values("area") == (f"a{edit}",)
    path.unlink()
    assert domain.refreshed() is domain
    assert "t.csv" in caplog.text


def test_a_replaced_sqlite_file_is_seen_and_none_is_changed_or_made(tmp_path, init):
    for name in ("a", "b"):
        with closing(sqlite3.connect(tmp_path / f"{name}.db")) as database:
            database.execute(f"CREATE TABLE t AS SELECT '{name}' AS name")
    saved = (tmp_path / "b.db").read_bytes()
    domain = init(tmp_path / "a.db")
    (tmp_path / "b.db").replace(tmp_path / "a.db")
    assert domain.refreshed().values("name") == ("b",)
    with pytest.raises(DomainError, match="no such file"):
        Domain.load(database=f"sqlite:///{tmp_path}/b.db")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.db", "domain"]
    assert (tmp_path / "a.db").read_bytes() == saved


def test_postgres_types_and_schemas_are_read(postgres, init, cells):
    with sql.create_engine(postgres, poolclass=sql.NullPool).begin() as connection:
        connection.exec_driver_sql(
            """CREATE SCHEMA shop; CREATE TABLE shop."Items" AS SELECT 'Oak' AS name, true AS open,
            ARRAY['beer', 'wine'] AS drinks, '{"single": 40}'::jsonb AS price, DATE '2024-05-01' AS since"""
        )
    domain = init(postgres.replace("+psycopg", ""), table="shop.Items")
    assert [cells(domain, slot)[0] for slot in domain.ontology.slots] == [
        ("Oak",), ("true",), ("beer", "wine"), ("single: 40",), ("2024-05-01",),
    ]  # fmt: skip
    assert domain.refreshed() is domain


def test_a_password_is_neither_saved_nor_shown(postgres, tmp_path):
    with sql.create_engine(postgres, poolclass=sql.NullPool).begin() as connection:
        connection.exec_driver_sql("CREATE TABLE shops AS SELECT 'Oak' AS name")
    url = sql.make_url(postgres)
    secret = url.password or "hunter2"
    for given in (url.set(password=secret), url.update_query_dict({"password": secret})):
        made = make_domain(given.render_as_string(hide_password=False), tmp_path)
        assert secret not in made.path.read_text()
        assert "password was not saved" in made.notes[0]
        for wrong in (given.set(database="missing"), given.set(drivername="nosuch")):
            with pytest.raises(DomainError) as error:
                Domain.load(database=wrong.render_as_string(hide_password=False))
            assert secret not in str(error.value)


@pytest.mark.parametrize(
    "typed", ["postgresql:/jo:hunter2@/shops", "dbname=shops password=hunter2", "x y://jo:hunter2@/a"]
)
def test_a_mistyped_url_does_not_show_its_password(typed):
    with pytest.raises(DomainError) as error:
        Domain.load(database=typed)
    assert "hunter2" not in str(error.value)
