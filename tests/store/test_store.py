import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sql

from dialog_manager.errors import DialogManagerError
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.turn_log import Turn
from dialog_manager.store import database
from dialog_manager.store.database import OvertakenError, StoreError
from dialog_manager.store.dialogues import Scope, Selection, Store

MINE = Scope("town", "account", "me")
HOUR = 3600


@pytest.fixture(params=["sqlite", "postgres"])
def store(request, tmp_path):
    source = request.getfixturevalue("postgres") if request.param == "postgres" else tmp_path / "new/store.db"
    with closing(Store(source)) as opened:
        yield opened


def turn(number, text="a bar", session="a", **fields):
    return Turn(session, number, text, heard=(), **fields)


def test_a_log_comes_back_as_it_went_in(store):
    session = "'; DROP TABLE x --\0é"
    turns = [turn(1, "nul \0, line \n, emoji 🍜", session), turn(2, "bye", session, ended=True)]
    head = store.append(store.begin(MINE, session, None, turns[0], HOUR), turns[1], HOUR)
    assert store.head(MINE, session) == head
    assert store.log(head) == turns
    assert [(each.session, each.turns, each.open) for each in store.entries(Selection())] == [
        (session, 2, False)
    ]


def test_a_write_from_a_stale_head_changes_nothing(store):
    stale = store.begin(MINE, "a", None, turn(1), HOUR)
    head = store.append(stale, turn(2, "first"), HOUR)
    for write in (
        lambda: store.append(stale, turn(2, "second"), HOUR),
        lambda: store.begin(MINE, "a", stale, turn(1), HOUR),
        lambda: store.begin(MINE, "a", None, turn(1), HOUR),
    ):
        with pytest.raises(OvertakenError):
            write()
    assert store.head(MINE, "a") == head
    store.begin(MINE, "a", head, None, HOUR)
    with pytest.raises(OvertakenError):
        store.append(head, turn(3), HOUR)


def test_an_export_keeps_equal_dialogues_of_one_id_apart(store, tmp_path):
    head = None
    for first in (turn(1), None, turn(1)):
        head = store.begin(MINE, "a", head, first, HOUR)
    (log := tmp_path / "log.jsonl").write_bytes(b"".join(store.export(Selection())))
    assert [len(dialogue.turns) for dialogue in read_logs(log)] == [1, 1]


def test_listing_deleting_and_sweeping_go_past_one_batch(store):
    for n in range(450):
        store.begin(MINE, str(n), None, None, -1 if n % 2 else HOUR)
    store.begin(Scope("town", "account", "you"), "0", None, None, HOUR)
    assert [each.session for each in store.entries(Selection.of(MINE))] == [str(n) for n in range(0, 450, 2)]
    assert store.count_open(Selection("town", "account")) == 226
    assert store.sweep() == 225
    assert store.delete(Selection.of(MINE)) == 225
    assert [each.owner for each in store.entries(Selection())] == ["you"]


def test_deleted_words_are_gone_from_the_files(tmp_path):
    with closing(Store(tmp_path / "store.db")) as store:
        store.begin(MINE, "a", None, turn(1, "my secret"), HOUR)
        store.delete(Selection())
        assert not any(b"my secret" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_newer_format_is_refused(tmp_path):
    Store(path := tmp_path / "store.db").close()
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE dialog_manager_format SET format = 2")
    with pytest.raises(StoreError, match="format 2 is newer"):
        Store(path)


def test_a_file_that_is_no_database_is_left_as_it_is(tmp_path):
    (path := tmp_path / "venues.csv").write_text("name,area\n" * 100)
    with pytest.raises(StoreError, match=r"venues\.csv: file is not a database"):
        Store(path)
    assert path.read_text() == "name,area\n" * 100


@pytest.mark.parametrize("url", ["postgresql:/me:hunter2@db/x", "nosuch://me:hunter2@db/x"])
def test_a_bad_url_is_refused_without_its_password(url):
    with pytest.raises(DialogManagerError) as raised:
        Store(url)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("DELETE FROM dialog_manager_format", "damaged: it states no format"),
        ("DELETE FROM dialog_manager_turns", "damaged: dialogue .* has lost turns"),
        ("UPDATE dialog_manager_dialogues SET turns = 0", "damaged: dialogue .* has turns past its last"),
        ("UPDATE dialog_manager_dialogues SET size = 'big'", "damaged: .* wrong type"),
        ("UPDATE dialog_manager_turns SET record = '{'", "dialogue .*: not JSON"),
    ],
)
def test_damage_is_named_and_not_taken_for_another_writer(edit, cause, tmp_path):
    with closing(Store(path := tmp_path / "store.db")) as store:
        store.begin(MINE, "a", None, turn(1), HOUR)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(edit)
    with pytest.raises(StoreError, match=cause), closing(Store(path)) as store:
        head = store.head(MINE, "a")
        store.append(head, turn(len(store.log(head)) + 1), HOUR)


def test_a_dialogue_that_is_deleted_after_its_head_was_read_is_overtaken(store):
    head = store.begin(MINE, "a", None, turn(1), HOUR)
    store.delete(Selection())
    with pytest.raises(OvertakenError):
        store.log(head)


def test_a_trial_write_leaves_nothing_behind(store):
    store.check_writing()
    assert store.delete(Selection()) == 0


def test_a_read_only_server_fails_the_trial_write_and_can_still_be_read(postgres):
    Store(postgres).close()
    with closing(Store(f"{postgres}?options=-cdefault_transaction_read_only%3Don")) as store:
        store.check()
        with pytest.raises(StoreError, match="read-only"):
            store.check_writing()


@pytest.mark.parametrize(
    "lock", ["SELECT * FROM dialog_manager_dialogues FOR UPDATE", "LOCK TABLE dialog_manager_turns"]
)
def test_a_lock_that_another_program_holds_is_not_waited_for_without_end(postgres, monkeypatch, lock):
    monkeypatch.setattr(database, "_PATIENCE", 0.1)
    with closing(Store(f"{postgres}?connect_timeout=5")) as store:
        head = store.begin(MINE, "a", None, turn(1), HOUR)
        with sql.create_engine(postgres, poolclass=sql.NullPool).begin() as other:
            other.exec_driver_sql(lock)
            for write in (lambda: store.append(head, turn(2), HOUR), lambda: store.delete(Selection())):
                with pytest.raises(StoreError, match="lock timeout"):
                    write()
        assert store.append(head, turn(2), HOUR).turns == 2
