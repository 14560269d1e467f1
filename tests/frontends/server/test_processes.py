"""The server as users start it: in processes of its own."""

import json
import random
import signal
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

WORDS = [
    "a restaurant",
    "something cheap",
    "in the north",
    "not chinese",
    "anything else?",
    "what is the address",
    "actually a hotel",
    "flibber",
    "help",
    "start over",
    "go back to the first one",
]


def script(seed, turns):
    return random.Random(seed).choices(WORDS, k=turns)


def unbroken(manager, session, texts):
    live = manager.session(session)
    return [live.say(text).to_dict() for text in texts]


def stored(client, session):
    return [json.loads(line) for line in client.get(f"dialogues/{session}").text.splitlines()[1:]]


def test_after_kill_9_under_load_every_dialogue_goes_on_as_if_unbroken(launch, client_of, manager, tmp_path):
    scripts = {f"s{n}": script(n, 40) for n in range(8)}
    replies = {session: [] for session in scripts}
    answered = threading.Semaphore(0)

    def talk(client, session):
        for text in scripts[session][len(replies[session]) :]:
            try:
                response = client.say(text, session, turn=len(replies[session]) + 1)
            except httpx.TransportError:
                return
            replies[session].append(response.json())
            answered.release()

    server = launch("serve")
    with ThreadPoolExecutor(len(scripts)) as pool:
        pool.map(talk, [client_of(server.url)] * len(scripts), scripts)
        assert all(answered.acquire(timeout=60) for _ in range(100))
        server.kill()
    assert sum(map(len, replies.values())) < 8 * 40, "it was killed in mid-load"

    client = client_of(launch("serve").url)
    for session, texts in scripts.items():
        acknowledged = [reply["text"] for reply in replies[session]]
        assert [record["reply"] for record in stored(client, session)][: len(acknowledged)] == acknowledged
        talk(client, session)
        assert replies[session] == unbroken(manager, session, texts)
    files = list(tmp_path.rglob("dialogues.sqlite3*"))
    assert files
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


@pytest.mark.parametrize("kind", ["postgres", "sqlite"])
def test_two_servers_share_the_turns_of_a_dialogue(kind, request, launch, client_of, manager, tmp_path):
    store = request.getfixturevalue("postgres") if kind == "postgres" else f"sqlite:///{tmp_path}/shared.db"
    with ThreadPoolExecutor(8) as pool:
        clients = [client_of(each.url) for each in pool.map(launch, ["serve"] * 2, [f"--store={store}"] * 2)]

        texts = [*script(0, 12), "goodbye", *script(1, 4)]
        replies = [clients[n % 2].say(text).json() for n, text in enumerate(texts)]
        assert replies == unbroken(manager, "a", texts)

        # At once: each is refused, or has its own place and the reply that belongs to that place.
        texts = script(2, 40)
        responses = list(pool.map(lambda n: clients[n % 2].say(texts[n], "b"), range(len(texts))))
        assert {response.status_code for response in responses} <= {200, 409}
        taken = sorted(
            (r.json()["turn"], text, r.json()) for text, r in zip(texts, responses) if r.is_success
        )
        order = [text for _, text, _ in taken]
        assert len(order) >= len(texts) / 2
        assert [record["text"] for record in stored(clients[0], "b")] == order
        assert [reply for _, _, reply in taken] == unbroken(manager, "b", order)

        # At once, and all claiming to be the first turn: one is.
        claims = pool.map(lambda n: clients[n % 2].say(WORDS[n], "c", turn=1).status_code, range(8))
        assert sorted(claims) == [200] + [409] * 7


def test_a_token_from_the_environment_is_needed_and_ctrl_c_is_quiet(launch, client_of):
    server = launch("serve", env={"DIALOG_MANAGER_TOKEN": "one two"})
    assert client_of(server.url).say("a bar").status_code == 401
    assert client_of(server.url, headers={"authorization": "Bearer two"}).say("a bar").status_code == 200
    server.send_signal(signal.SIGINT)
    server.wait(30)
    assert "Traceback" not in server.stderr.read()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process's files")
def test_health_fails_while_the_store_is_full_and_no_answered_turn_is_lost(launch, client_of, tmp_path):
    import resource

    server = launch("serve", "--store", tmp_path / "store.db")
    client = client_of(server.url)
    assert client.get("health").status_code == 200
    limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (400_000, limits[1]))
    kept = next(n for n in range(500) if client.say("a bar", str(n)).status_code == 503)
    assert client.get("health").status_code == 503
    assert len(client.get("dialogues").json()["dialogues"]) == kept > 0
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
    assert [client.get("health").status_code, client.say("a bar").status_code] == [200, 200]
