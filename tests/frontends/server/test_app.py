"""The server's endpoints."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from dialog_manager.engine.manager import DialogManager
from dialog_manager.files import DATA
from dialog_manager.frontends import session_cache
from dialog_manager.frontends.server.schema import TurnReply
from dialog_manager.logs.protocol import RequestFields
from dialog_manager.policy.handcrafted import HandcraftedPolicy
from tests.frontends.server.script import SCRIPT, expected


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
