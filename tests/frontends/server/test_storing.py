"""How the server keeps dialogues: on the disk, in its cache, and between several servers."""

import json
import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest

from dialog_manager.engine.manager import DialogManager
from dialog_manager.files import DATA
from dialog_manager.frontends import flushing, service, session_cache
from dialog_manager.store import database
from dialog_manager.store.dialogues import Selection
from tests.frontends.server.script import SCRIPT


def test_a_retry_is_answered_again_by_any_server_and_stored_once(site):
    one, other = site(), site()
    first = one.say("a cheap hotel", turn=1).json()
    assert [client.say("a cheap hotel", turn=1).json() for client in (one, other)] == [first, first]
    last = one.say("goodbye", turn=2).json()
    assert [client.say("goodbye", turn=2).json() for client in (one, other)] == [last, last]
    assert [each["turns"] for each in one.get("dialogues").json()["dialogues"]] == [2]


def test_a_cached_dialogue_follows_what_another_server_did_to_it(site):
    one, other = site(), site()
    one.say("a cheap hotel")
    other.say("in the north")
    assert one.say("anything else").json()["turn"] == 3
    other.post("turn", json={"session": "a", "rating": 0.25})
    assert one.say("the phone number").json()["turn"] == 4
    assert [json.loads(line).get("rating") for line in one.get("log").text.splitlines()][3] == 0.25
    other.delete("dialogues/a")
    assert one.say("a bar").json()["turn"] == 1


def test_simultaneous_turns_of_one_dialogue_are_put_in_order(client):
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: client.say("a bar").json(), range(24)))
    assert sorted(reply["turn"] for reply in replies) == list(range(1, 25))


def test_no_reply_leaves_before_its_turn_is_on_the_disk_and_turns_share_the_wait(client, monkeypatch):
    store, flushed = client.service.store, [set()]

    def slow_fsync(file):
        assert file.name.endswith("store.db-wal")
        written = {entry.session for entry in store.entries(Selection())}
        time.sleep(0.1)
        flushed.append(written)

    def is_flushed(session):
        return client.say("a bar", session).is_success and session in flushed[-1]

    monkeypatch.setattr(database, "sync_data", slow_fsync)
    with ThreadPoolExecutor(16) as pool:
        assert all(pool.map(is_flushed, map(str, range(16))))
    assert len(flushed) < 16


def test_a_quick_disk_is_waited_for_on_the_spot_and_a_slow_one_in_a_thread(client, monkeypatch):
    waits, threads = iter([0, 0.3, 0, 0]), []

    def sync(_):
        threads.append(threading.current_thread())
        time.sleep(next(waits))

    monkeypatch.setattr(flushing, "_QUICK_SECONDS", 0.2)
    monkeypatch.setattr(database, "sync_data", sync)
    for number in range(1, 5):
        assert client.say("a bar").json()["turn"] == len(threads) == number
    assert threads[0] == threads[2] != threads[1] == threads[3]


def test_dialogues_of_different_domains_are_apart(site):
    site(domain="one").say("a bar")
    assert site(domain="other").say("a hotel").json()["turn"] == 1


def test_a_dialogue_expires_and_is_then_swept_away(site, tmp_path):
    client = site(life=0.3)
    client.say("a bar")
    client.say("a bar", session="left alone")
    time.sleep(0.35)
    assert client.get("dialogues").json() == {"dialogues": []}
    assert client.say("cheap", turn=2).status_code == 409
    with closing(sqlite3.connect(tmp_path / "store.db")) as store:
        deadline = time.monotonic() + 10
        while store.execute("SELECT count(*) FROM dialog_manager_turns").fetchone() != (0,):
            assert time.monotonic() < deadline
            time.sleep(0.05)


def test_a_deleted_dialogue_is_gone_for_every_server(site):
    one, other = site(), site()
    one.say("a bar", session="x/é\0")
    assert other.delete("dialogues/x%2F%C3%A9%00").json() == {"deleted": 1}
    assert other.get("dialogues/x%2F%C3%A9%00").status_code == 404
    assert one.say("cheap", session="x/é\0").json()["turn"] == 1


@pytest.mark.parametrize(
    "session", ["a\n", "\na", "a\r\nb", "a/", "/a", "a?b#c", "%61", " a", "a\u2028", ".."]
)
def test_any_session_id_can_be_read_and_deleted_and_is_not_taken_for_another(client, session):
    client.say("a hotel")
    in_path, in_query = (
        f"dialogues/{quote(session, safe='').replace('.', '%2E')}",
        f"?session={quote(session)}",
    )
    for read, delete in ((in_path, in_path), (f"log{in_query}", f"dialogues{in_query}")):
        client.say("a bar", session)
        assert {json.loads(line)["session"] for line in client.get(read).content.splitlines()} == {session}
        assert client.delete(delete).json() == {"deleted": 1}
        assert client.get(read).status_code == 404
    assert client.delete("dialogues").status_code == 400
    assert [each["session"] for each in client.get("dialogues").json()["dialogues"]] == ["a"]


@pytest.mark.parametrize("name", ["store.db", "store.db-wal", "store.db-shm"])
@pytest.mark.parametrize("replaced", [False, True])
def test_no_turn_is_answered_while_a_file_of_the_store_is_gone(client, tmp_path, caplog, name, replaced):
    client.say("a bar")
    away = (tmp_path / name).rename(tmp_path / "away")
    if replaced:
        (tmp_path / name).touch()
    responses = client.say("cheap"), client.say("a hotel", "b"), client.get("health"), client.get("log")
    assert [each.status_code for each in responses] == [503] * 4
    assert f"{name} was deleted, moved or replaced" in caplog.text
    away.replace(tmp_path / name)
    assert client.say("cheap").json()["turn"] == 2


def test_a_turn_is_not_answered_if_the_store_is_deleted_while_it_is_flushed(client, tmp_path, monkeypatch):
    monkeypatch.setattr(database, "sync_data", lambda _: (tmp_path / "store.db").unlink())
    assert client.say("a bar").status_code == 503


def test_open_dialogues_are_limited_until_one_ends(site):
    client = site(open_dialogues=2)
    assert [client.say("a bar", session).status_code for session in "abc"] == [200, 200, 429]
    assert client.post("turn", json={"session": "a", "start": True}).status_code == 200
    assert client.say("goodbye", "b").json()["ended"]
    assert [client.say("a bar", session).status_code for session in "cb"] == [200, 429]


def test_the_size_of_a_dialogue_is_limited(client, monkeypatch):
    monkeypatch.setattr(service, "MAX_LOG_BYTES", 3000)
    assert [client.say("a bar" + " " * 1500).status_code for _ in range(3)] == [200, 200, 413]
    assert client.post("turn", json={"session": "a", "start": True}).status_code == 200


def test_a_new_dialogue_sees_an_edit_to_the_table(site, tmp_path):
    table = shutil.copy(DATA / "database/town_info.csv", tmp_path / "venues.csv")
    client = site(DialogManager.load(database=table))
    assert "Mamma Lucia" in client.say("the address of Mamma Lucia").json()["text"]
    table.write_text(table.read_text("utf-8").replace("Mamma Lucia", "Zia Ottavia"), "utf-8")
    assert "Zia Ottavia" in client.say("the address of Zia Ottavia", "b").json()["text"]


def test_a_change_of_policy_keeps_the_table_that_the_dialogue_began_with(site, tmp_path):
    table = shutil.copy(DATA / "database/town_info.csv", tmp_path / "venues.csv")
    client = site(DialogManager.load(database=table))
    client.say("a restaurant")
    table.write_text(table.read_text("utf-8").replace("Mamma Lucia", "Zia Ottavia"), "utf-8")
    request = {"session": "a", "text": "the address of Mamma Lucia"}
    assert 'inform(name="Mamma Lucia"' in client.post("turn?policy=handcrafted", json=request).json()["act"]


def test_the_stored_steps_of_a_session_are_those_that_went_live(site):
    client = site()
    script = [*SCRIPT, {"text": "not in the north"}]
    live = [client.post("turn?explain=true", json={"session": "a", **turn}).json() for turn in script]
    live = [reply for reply in live if reply["turn"]]
    for step, reply in zip(site().get("steps?session=a&known=2").json()["turns"], live, strict=True):
        for key in ("turn", "heard", "act", "text", "ended", "explanation"):
            assert step[key] == reply[key]
        assert step["belief"].get("excluded") == reply["belief"].get("excluded")
    assert client.get(f"steps?session=a&known={len(live)}").json() == {"turns": None}
    assert client.get("steps?session=a", headers={"authorization": "Bearer other"}).json() == {"turns": []}


def test_a_turn_that_the_store_refuses_is_not_taken(client, tmp_path):
    client.say("a bar")
    with closing(sqlite3.connect(tmp_path / "store.db")) as store:
        store.execute("ALTER TABLE dialog_manager_turns RENAME TO away")
        response = client.say("in the north")
        assert (response.status_code, response.json()["session"]) == (503, "a")
        assert str(tmp_path) not in response.text
        store.execute("ALTER TABLE away RENAME TO dialog_manager_turns")
        reply = client.say("cheap", turn=2).json()
        assert "area" not in reply["belief"]["goal"]
        assert client.get("health").json() == {"status": "ok"}
        store.execute("DROP TABLE dialog_manager_format")
        assert client.get("health").status_code == 503


def test_with_more_callers_than_room_some_stay_live_and_all_are_answered_alike(site, monkeypatch):
    client, resumed = site(), []
    store, cache = client.service.store, client.service._cache
    monkeypatch.setattr(session_cache, "CACHE_BYTES", 3.9 * cache._session_bytes)
    monkeypatch.setattr(store, "log", lambda head, log=store.log: resumed.append(head) or log(head))
    for text in ("a bar", "a cheap one"):
        assert len({client.say(text, session).json()["text"] for session in "abcdef"}) == 1
    assert 3 <= len(resumed) < 6
