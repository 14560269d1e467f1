"""An action is never tried under a second key, and never lost once acknowledged."""

import asyncio
import base64
import hmac
import json
import os
import signal
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from dialog_manager import DialogManager
from dialog_manager.engine.replay import replay
from dialog_manager.frontends.service import Service
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.logs.log_file import logged_turns
from dialog_manager.store.actions import kept
from dialog_manager.store.dialogues import Scope, Store
from tests.errands.calls import ALL_AT_ONCE, VALUES, Call, request

SCOPE, READ_BACK = Scope("town", "account", "owner"), {"acts": ALL_AT_ONCE}
POINTS = ("before it is stored", "before the call", "after the call", "after the outcome is stored")


def serve(source, book, *turns):
    async def run():
        service = Service(DialogManager.load(actions=book and {"book": book}), Store(source), "town")
        async with service.running():
            return [await service.turn(SCOPE, request(turn)) for turn in turns][-1]

    return asyncio.run(run())


def die(folder, point):
    """Run in a process of its own, which is killed at that point of the turn that says yes."""

    def at(here):
        if here == point:
            os.kill(os.getpid(), signal.SIGKILL)

    def book(order):
        at("before the call")
        Path(folder, order["key"] + ".key").touch()
        at("after the call")
        return "R1"

    append, amend = Store.append, Store.amend
    Store.append = lambda *arguments: at("before it is stored") or append(*arguments)
    Store.amend = lambda *arguments: amend(*arguments) and at("after the outcome is stored")
    serve(Path(folder, "store.db"), book, READ_BACK, {"text": "yes", "turn": 2})


@pytest.mark.parametrize("point", POINTS)
def test_a_server_that_is_killed_at_any_point_is_finished_by_the_next(tmp_path, point):
    code = "import sys; from tests.errands.test_exactly_once import die; die(*sys.argv[1:])"
    assert (
        subprocess.run(
            [sys.executable, "-c", code, tmp_path, point], cwd=Path(__file__).parents[2]
        ).returncode
        == -9
    )

    def book(order):
        assert point != "after the outcome is stored"
        (tmp_path / f"{order['key']}.key").touch()
        return "R1"

    action = serve(tmp_path / "store.db", book, {"text": "yes", "turn": 2}).action
    assert action["status"] == "done" and [path.stem for path in tmp_path.glob("*.key")] == [action["key"]]


def test_an_action_left_pending_is_told_before_anything_else(booking, orders):
    call = Call(booking, READ_BACK)
    call.session.take(request("yes"))
    assert call.resumed().handle(request("no, at nine")).action["values"] == VALUES and len(orders) == 1


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_two_servers_that_race_keep_one_action(request, tmp_path, database):
    source = tmp_path / "store.db" if database == "sqlite" else request.getfixturevalue("postgres")
    asyncio.run(race(source))
    assert [each["values"] for each in kept(Store(source))] == [VALUES] * 10


async def race(source):
    one, other = (Service(DialogManager.load(), Store(source), "town") for _ in range(2))
    async with one.running(), other.running():
        for session in map(str, range(10)):
            await one.turn(SCOPE, request(READ_BACK, session))
            yes = request({"text": "yes", "turn": 2}, session)
            first, second = await asyncio.gather(one.turn(SCOPE, yes), other.turn(SCOPE, yes))
            assert first.action == second.action and first.action["status"] == "done"


def test_a_retry_an_undo_and_a_replay_do_not_call_again(booking, orders):
    call = Call(booking)
    first = call.say(READ_BACK, {"text": "yes", "turn": 2}).action
    assert call.resumed().handle(request({"text": "yes", "turn": 2})).action == first
    replay(booking.setup, Dialogue("a", tuple(logged_turns(call.session.turns)), ""))
    call.session.undo()
    call.session.undo()
    assert (
        call.say({**READ_BACK, "now": "2027-03-13T10:05:00+00:00"}, "yes").action == first
        and len(orders) == 1
    )


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.calls.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        if (answer := self.server.answers.pop(0)) == "hang":
            return self.server.over.wait(20)
        self.send_response(answer[0])
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(answer[1])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setenv("DIALOG_MANAGER_WEBHOOK_SECRET", "whsec_" + base64.b64encode(b"secret").decode())
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.calls, server.over, server.url = (
            [],
            threading.Event(),
            f"http://127.0.0.1:{server.server_port}/",
        )
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.mark.parametrize(
    "answer",
    [
        "hang",
        (500, b'{"status": "done"}'),
        (200, b"<html>"),
        (200, b'{"ok": false}'),
        (200, b'"R1"'),
        (307, b"{}"),
    ],
)
def test_a_webhook_with_no_usable_answer_is_unconfirmed_and_tried_again_under_its_key(hook, answer):
    hook.answers = [answer, (200, b'{"reference": 42}')]
    call = Call(DialogManager.load(actions={"book": hook.url}, action_timeout=0.5), READ_BACK, "yes")
    assert call.reply.action["status"] == "failed" and "can't tell whether" in call.reply.text
    assert "Your reference is 42" in call.say("yes").text
    assert [headers["Idempotency-Key"] for headers, _ in hook.calls] == [call.reply.action["key"]] * 2


def test_a_webhook_is_signed(hook):
    hook.answers = [(204, b"")]
    assert (
        Call(DialogManager.load(actions={"book": hook.url}), READ_BACK, "yes").reply.action["status"]
        == "done"
    )
    ((headers, body),) = hook.calls
    digest = hmac.digest(
        b"secret", f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body, "sha256"
    )
    assert headers["webhook-signature"] == "v1," + base64.b64encode(digest).decode()
    assert json.loads(body)["values"] == VALUES


def test_actions_that_hang_hold_up_no_other_dialogue(tmp_path):
    entered, over = threading.Semaphore(0), threading.Event()

    async def run():
        manager = DialogManager.load(actions={"book": lambda order: entered.release() or over.wait(20)})
        service = Service(manager, Store(tmp_path / "store.db"), "town")
        async with service.running():
            hanging = []
            for session in map(str, range(8)):
                await service.turn(SCOPE, request(READ_BACK, session))
                hanging.append(asyncio.create_task(service.turn(SCOPE, request("yes", session))))
                assert await asyncio.to_thread(entered.acquire, timeout=5)
            assert (await service.turn(SCOPE, request("Sprout"))).venue and not any(
                each.done() for each in hanging
            )
            over.set()
            assert {reply.action["status"] for reply in await asyncio.gather(*hanging)} == {"done"}

    asyncio.run(run())
