"""Programs that wait for a caller: `pipe`, the servers, and the chat. Their own CPU time counts."""

import asyncio
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path
from socket import create_connection
from typing import Any, NamedTuple

import numpy as np
import orjson
import pexpect
from websockets.sync.client import connect
from wyoming.asr import Transcript
from wyoming.event import read_event, write_event

from benchmarks.speed.inputs import Inputs, Request, Script
from benchmarks.timing import COMMAND, Cost, cost_so_far

OPEN_DIALOGUES = 2_000
STEADY_RATE = 250
_SETTLING_TURNS = 150
_CONNECTIONS = 8


class Server(NamedTuple):
    pid: int
    port: int


def timed(pid: int, send: Callable[[Any], object], work: Iterable[Any], turns: int = 300) -> Cost:
    """The mean of a turn, once the process has loaded what it needs."""
    work = iter(work)
    for _ in range(3):  # compiled code is asked for by one turn, and loaded while the process rests
        for each in islice(work, _SETTLING_TURNS // 3):
            send(each)
        before = _at_rest(pid)
    sent = len([send(each) for each in islice(work, turns)])
    total, megabytes = cost_so_far(pid)
    return Cost((total - before) / sent, megabytes)


def _at_rest(pid: int) -> float:
    before = None
    while (now := cost_so_far(pid).seconds) != before:
        before = now
        time.sleep(0.1)
    return now


def pipe(given: Inputs, script: Script, turns: int = 300) -> Cost:
    command = [*COMMAND, "pipe", "--domain", str(script.domain)]
    own_data = os.environ | {"XDG_DATA_HOME": str(given.path("data"))}  # where bookings are kept
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=own_data) as process:

        def send(request: Request) -> None:
            process.stdin.write(orjson.dumps(request) + b"\n")
            process.stdin.flush()
            assert "error" not in (reply := orjson.loads(process.stdout.readline())), reply

        return timed(process.pid, send, script.requests, turns)


def terminal(given: Inputs) -> Cost:
    own_history = os.environ | {"XDG_STATE_HOME": str(given.path("state"))}
    chat = pexpect.spawn(COMMAND[0], [*COMMAND[1:], "chat"], env=own_history, timeout=300)
    chat.delaybeforesend = None

    def send(request: Request) -> None:
        chat.sendline(request["text"])
        chat.expect("System:")
        chat.expect("Belief at turn")

    with closing(chat):
        chat.expect("You:")
        return timed(chat.pid, send, given.town().requests, 100)


@contextmanager
def _serving(given: Inputs, name: str = "serve") -> Iterator[Server]:
    store, said = str(given.path("store.db")), given.path("stderr")
    bare = [sys.executable, "-P", str(Path(__file__).with_name("bare_server.py")), store]
    command = bare if name == "bare" else [*COMMAND, name, "--port=0", "--store", store]
    with said.open("w") as errors, subprocess.Popen(command, stderr=errors) as process:
        try:
            while not (found := re.search(r"127\.0\.0\.1:(\d+)\D", said.read_text())):
                assert process.poll() is None, said.read_text()
                time.sleep(0.02)
            yield Server(process.pid, int(found[1]))
        finally:
            process.terminate()


@contextmanager
def _posting(server: Server, route: str = "/turn") -> Iterator[Callable[[bytes], None]]:
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:

        def post(body: bytes) -> None:
            connection.request("POST", route, body)
            response = connection.getresponse()
            reply = response.read()
            assert response.status == 200, reply

        yield post


def http(given: Inputs, script: Script, turns: int = 300, name: str = "serve") -> Cost:
    with _serving(given, name) as server, _posting(server) as post:
        return timed(server.pid, post, map(orjson.dumps, script.requests), turns)


def http_audio(given: Inputs) -> Cost:
    """For each second of the caller's speech, after the first utterance."""
    (first, _), *rest = given.recordings.items()
    with _serving(given) as server, _posting(server, "/turn/audio?session=a&speak=true") as post:
        post(first.read_bytes())
        before = _at_rest(server.pid)
        for path, _ in rest:
            post(path.read_bytes())
        total, megabytes = cost_so_far(server.pid)
    return Cost((total - before) / sum(seconds for _, seconds in rest), megabytes)


def websocket(given: Inputs, script: Script, turns: int) -> Cost:
    with _serving(given) as server, connect(f"ws://127.0.0.1:{server.port}/turn", proxy=None) as socket:

        def send(request: Request) -> None:
            socket.send(orjson.dumps(request))
            assert "error" not in (reply := orjson.loads(socket.recv())), reply

        return timed(server.pid, send, script.requests, turns)


def wyoming(given: Inputs) -> Cost:
    with (
        _serving(given, "wyoming") as server,
        create_connection(("127.0.0.1", server.port)) as socket,
        socket.makefile("rwb") as stream,
    ):

        def send(request: Request) -> None:
            write_event(Transcript(request["text"], {"conversation_id": request["session"]}).event(), stream)
            assert (event := read_event(stream)) and event.type == "handled", event

        return timed(server.pid, send, given.town().requests)


def under_load(given: Inputs, rate: float | None = None) -> Cost:
    """Many dialogues take turns in rotation, more than stay live, so most are resumed from the store.

    Gives the CPU time of a turn; or, at a set rate, the 99th percentile of the wait for a reply.
    """
    calls: dict[str, list[Request]] = {}
    for request in given.acts().requests:
        calls.setdefault(request["session"], []).append(request)
    long = [call for call in calls.values() if len(call) >= 3]
    first, *later = (
        [orjson.dumps(long[n % len(long)][at] | {"session": str(n)}) for n in range(OPEN_DIALOGUES)]
        for at in range(2 if rate else 3)
    )
    with _serving(given) as server:
        asyncio.run(_call(server.port, first))
        before = _at_rest(server.pid)
        bodies = later[0][:1000] if rate else [body for bodies in later for body in bodies]
        waits = asyncio.run(_call(server.port, bodies, rate))
        total, megabytes = cost_so_far(server.pid)
    return Cost(float(np.percentile(waits, 99)) if rate else (total - before) / len(waits), megabytes)


async def _call(port: int, bodies: list[bytes], rate: float | None = None) -> list[float]:
    """Wall seconds for each reply. At a set rate they count from when it was due, so no stall is hidden."""
    pending, seconds, began = enumerate(bodies), [], time.perf_counter()

    async def caller() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, body in pending:
            due = time.perf_counter() if rate is None else began + number / rate
            if (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            writer.write(
                b"POST /turn HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)
            )
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            assert head.startswith(b"HTTP/1.1 200"), reply
            seconds.append(time.perf_counter() - due)
        writer.close()

    await asyncio.gather(*(caller() for _ in range(_CONNECTIONS)))
    return seconds
