import json
import shutil
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from dialog_manager.engine.manager import DialogManager
from dialog_manager.files import DATA
from dialog_manager.frontends import flushing, service, session_cache
from dialog_manager.frontends.server.schema import TurnReply
from dialog_manager.logs.protocol import RequestFields, parse_request
from dialog_manager.policy.handcrafted import HandcraftedPolicy
from dialog_manager.store import database
from dialog_manager.store.dialogues import Selection

SCRIPT = [
    {"text": "a cheap restaurant please"},
    {"asr": [{"text": "indian food", "score": 0.5}, {"text": "italian food", "score": 0.3}]},
    {"acts": [{"act": "inform(food=indian)", "score": -0.1}], "scale": "log", "system": "request(food)"},
    {"text": ""},
    {"text": "what is the phone number"},
    {"text": "goodbye"},
    {"text": "a hotel"},
    {"start": True},
    {"text": "a bar with jazz"},
]


def expected(manager, session="a"):
    live = manager.session(session)
    return [live.handle(parse_request({"session": session, **turn})).to_dict() for turn in SCRIPT]


def test_http_gives_the_replies_of_the_python_api(client, manager):
    assert [client.post("turn", json={"session": "a", **turn}).json() for turn in SCRIPT] == expected(manager)


def test_a_dialogue_that_is_never_cached_goes_the_same(client, manager, monkeypatch):
    monkeypatch.setattr(session_cache, "CACHE_BYTES", 0)
    assert [client.post("turn", json={"session": "a", **turn}).json() for turn in SCRIPT] == expected(manager)


def test_a_websocket_gives_the_same_replies_and_outlives_a_bad_request(client, manager):
    with connect(f"ws://{client.base_url.netloc.decode()}/turn", proxy=None) as socket:
        socket.send(b"\xff{")
        assert json.loads(socket.recv())["error"]["code"] == "bad_request"
        for turn in SCRIPT:
            socket.send(json.dumps({"session": "a", **turn}))
        assert [json.loads(socket.recv()) for _ in SCRIPT] == expected(manager)
    assert client.say("in the north").json()["turn"] == 2


@pytest.mark.parametrize("kind", [None, "application/x-www-form-urlencoded", "text/plain"])
def test_the_content_type_does_not_matter(client, kind):
    headers = {"content-type": kind} if kind else {}
    assert (
        client.post("turn", content='{"session": "a", "text": "a bar"}', headers=headers).json()["turn"] == 1
    )


def test_bad_requests_get_their_cause_and_change_nothing(client):
    client.say("a bar")
    before = client.get("log").text
    many = [{"text": f"word {n}"} for n in range(201)]
    for body, status, session, cause in [
        (b"", 400, None, "not JSON"),
        (b'{"session": "a", "text": ', 400, None, "not JSON"),
        (b"[" * 100_000, 400, None, "not JSON"),
        (b"[1]", 400, None, "JSON object"),
        (b'{"text": "hi"}', 400, None, "session"),
        (b'{"session": "a", "txt": "hi"}', 400, "a", "did you mean 'text'"),
        (b'{"session": "a", "asr": [{"text": "x", "score": NaN}]}', 400, None, "not JSON"),
        (b'{"session": "a", "asr": [{"text": "x", "score": -0.5}]}', 400, "a", "-0.5"),
        (b'{"session": "a", "acts": "inform(food"}', 400, "a", "acts"),
        (b'{"session": "a", "text": "a hotel", "turn": 1}', 409, "a", "another body"),
        (b'{"session": "b", "text": "a hotel", "turn": 3}', 409, "b", "next turn is 1"),
        (json.dumps({"session": "a", "asr": many}), 413, "a", "200"),
        (json.dumps({"session": "a", "text": "x" * 10_001}), 413, "a", "10,000"),
        (b" " * 3_000_000, 413, None, "1,000,000"),
        (iter([b" " * 500_000] * 3), 413, None, "1,000,000"),  # of no stated length
    ]:
        response = client.post("turn", content=body)
        assert (response.status_code, response.json()["session"]) == (status, session), cause
        assert cause in response.json()["error"]["message"]
    assert client.get("log").text == before
    assert [each["session"] for each in client.get("dialogues").json()["dialogues"]] == ["a"]


def test_unknown_paths_and_options_are_refused_in_the_protocols_shape(client):
    assert client.get("docs").json()["error"]["code"] == "not_found"
    assert client.get("page/..%2Fapp.py").status_code == 404
    assert client.get("turn").status_code == 405
    assert "explain" in client.post("turn?explain=maybe").json()["error"]["message"]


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


class Broken:
    def __init__(self, domain):
        pass

    def weigh(self, index, situation, weights):
        if any(goal.first > 0.9 for goal in situation.goals[2:]):
            raise RuntimeError("a secret")
        HandcraftedPolicy().weigh(index, situation, weights)


def test_a_fault_in_a_policy_is_a_500_that_keeps_its_cause_private(site, town):
    client = site(DialogManager(town, Broken))
    response = client.say("a bar in the north")
    assert (response.status_code, response.json()["error"]["code"]) == (500, "server_fault")
    assert "secret" not in response.text
    assert client.get("dialogues").json() == {"dialogues": []}


def test_once_a_policy_has_been_slow_its_turns_hold_up_no_other(site, town):
    entered, released, delays = threading.Event(), threading.Event(), []

    class Slow(Broken):
        def weigh(self, index, situation, weights):
            if delays:
                delay = delays.pop()
                entered.set()
                released.wait(delay)

    client = site(DialogManager(town, Slow))
    delays += [30, 0.5]
    client.say("a bar")
    entered.clear()
    with ThreadPoolExecutor(1) as pool:
        held = pool.submit(client.say, "a bar")
        assert entered.wait(30)
        assert client.say("a hotel", "b").status_code == 200
        assert not held.done()
        released.set()
        assert held.result().status_code == 200


def test_a_caller_may_choose_only_a_named_policy(client):
    assert "handcrafted" in client.get("about").json()["policies"]
    for policy in ["dialog_manager.policy.handcrafted:HandcraftedPolicy", str(DATA / "policies/README.md")]:
        for path in ("turn", "replay"):
            response = client.post(path, params={"policy": policy}, json={"session": "a", "text": "a bar"})
            assert response.status_code == 400
            assert "choose one of" in response.json()["error"]["message"]


def test_an_export_steps_through_as_it_went_live(client):
    live = [client.post("turn?explain=true", json={"session": "a", **turn}).json() for turn in SCRIPT]
    log = client.get("dialogues/a").content
    found = client.post("replay", content=log).json()
    assert [each["turns"] for each in found["dialogues"]] == [6, 1, 1]
    for step, reply in zip(found["turns"], live[:6], strict=True):
        for key in ("heard", "act", "text", "explanation"):
            assert step[key] == reply[key]
        assert step["belief"]["goal"] == reply["belief"]["goal"]
    assert client.post("replay?dialogue=2", content=log).json()["turns"][0]["said"] == "a bar with jazz"
    assert client.post("replay?dialogue=3", content=log).status_code == 400


def test_faults_in_a_log_are_named_by_the_callers_file(client, tmp_path):
    found = client.post("replay?name=x.jsonl", content=b'{"session": "a", "text": "a bar"}\noops\n').json()
    assert len(found["turns"]) == 1
    assert found["faults"][0].startswith("x.jsonl:2: not JSON")
    listing = client.post("replay?name=x.flist", content=str(tmp_path))
    assert listing.json()["error"]["message"].startswith("x.flist:1: not JSON")


def test_a_dstc_call_can_be_stepped_through(site, dstc2, dstc2_config):
    log = min(dstc2_config.parent.parent.glob("data/*/*/log.json")).read_bytes()
    found = site(DialogManager(dstc2)).post("replay?name=log.json", content=log).json()
    assert len(found["turns"]) == len(json.loads(log)["turns"])


def test_metrics_count_turns_by_outcome(client):
    client.say("a bar"), client.say("a bar", "b"), client.say("a bar", "b", turn=9)
    families = text_string_to_metric_families(client.get("metrics").text)
    samples = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert samples["dialog_manager_turns_total", "ok"] == 2
    assert samples["dialog_manager_turns_total", "turn_conflict"] == 1
    assert samples["dialog_manager_turn_seconds_count",] == 2
    assert samples["dialog_manager_open_dialogues",] == 2


def test_metrics_count_each_finished_call_once_by_outcome(client):
    client.say("an indian restaurant"), client.say("bye", turn=2), client.say("bye", turn=2)
    client.say("thai food in the north"), client.say("bye")
    for text in ("blorp", "blorp", "blorp"):
        client.say(text, "b")
    client.post("turn", json={"session": "b", "start": True})
    client.say("a bar", "still open")
    families = text_string_to_metric_families(client.get("metrics").text)
    samples = (s for family in families for s in family.samples if s.name == "dialog_manager_calls_total")
    counts = {sample.labels["outcome"]: sample.value for sample in samples if sample.value}
    assert counts == {"served": 1, "given_up": 1, "stuck": 1}


def test_openapi_describes_the_real_request_and_reply(client):
    response = client.get("openapi.json")
    schemas = response.json()["components"]["schemas"]
    named = {part.partition('"')[0] for part in response.text.split("#/components/schemas/")[1:]}
    assert named <= schemas.keys()
    assert schemas["TurnRequest"]["properties"].keys() == RequestFields.model_fields.keys()
    body = response.json()["paths"]["/turn"]["post"]["requestBody"]["content"]["application/json"]
    reply = client.post("turn?explain=true", json=body["example"]).json()
    assert TurnReply.model_validate(reply, strict=True).model_dump(exclude_unset=True) == reply


def test_with_more_callers_than_room_some_stay_live_and_all_are_answered_alike(site, monkeypatch):
    client, resumed = site(), []
    store, cache = client.service.store, client.service._cache
    monkeypatch.setattr(session_cache, "CACHE_BYTES", 3.9 * cache._session_bytes)
    monkeypatch.setattr(store, "log", lambda head, log=store.log: resumed.append(head) or log(head))
    for text in ("a bar", "a cheap one"):
        assert len({client.say(text, session).json()["text"] for session in "abcdef"}) == 1
    assert 3 <= len(resumed) < 6
