"""Programs that wait for a caller: the servers, and the chat in a terminal. Their own CPU time counts."""

import asyncio
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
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

from benchmarks.speed.commands import repeated
from benchmarks.speed.inputs import Figures, Input
from benchmarks.timing import COMMAND, cost_so_far

OPEN_DIALOGUES = 5_000
STEADY_RATE = 250
_STEADY_TURNS = 1_500
_CONNECTIONS = 8


class Server(NamedTuple):
    pid: int
    port: int
    store: Path


@contextmanager
def _serving(given: Input, name: str = "serve") -> Iterator[Server]:
    store = Path(tempfile.mkdtemp(dir=given.folder), "store.db")
    bare = [sys.executable, "-m", "benchmarks.speed.bare_server", str(store)]
    command = bare if name == "bare" else given.command(name, "--port", 0, "--store", store)
    said = store.with_name("stderr")
    with said.open("w") as errors, subprocess.Popen(command, stderr=errors) as process:
        try:
            while not (found := re.search(r"127\.0\.0\.1:(\d+)\D", said.read_text())):
                assert process.poll() is None, said.read_text()
                time.sleep(0.02)
            yield Server(process.pid, int(found[1]), store)
        finally:
            process.terminate()


def timed(pid: int, send: Callable[[Any], object], work: Sequence[Any], units: float = 0) -> Figures:
    """Of a process that answers `send`. The first piece of work is the cold one."""
    send(work[0])
    cold = cost_so_far(pid).seconds
    for each in work[1:]:
        send(each)
    total, megabytes = cost_so_far(pid)
    return Figures(cold, (total - cold) / (units or len(work) - 1), megabytes)


def _poster(connection: HTTPConnection, route: str) -> Callable[[bytes], None]:
    def post(body: bytes) -> None:
        connection.request("POST", route, body)
        response = connection.getresponse()
        reply = response.read()
        assert response.status == 200, reply

    return post


def http(given: Input, name: str = "serve") -> Figures:
    with _serving(given, name) as server, closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        return timed(server.pid, _poster(connection, "/turn"), list(map(orjson.dumps, given.requests())))


def http_audio(given: Input) -> Figures:
    files, seconds = [path.read_bytes() for path in given.recordings], list(given.recordings.values())
    with _serving(given) as server, closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        post = _poster(connection, "/turn/audio?session=a&speak=true")
        return timed(server.pid, post, files, sum(seconds[1:]))


def websocket(given: Input) -> Figures:
    with _serving(given) as server, connect(f"ws://127.0.0.1:{server.port}/turn", proxy=None) as socket:

        def send(request: dict[str, str]) -> None:
            socket.send(orjson.dumps(request))
            assert "error" not in (reply := orjson.loads(socket.recv())), reply

        return timed(server.pid, send, given.requests())


def wyoming(given: Input) -> Figures:
    with (
        _serving(given, "wyoming") as server,
        create_connection(("127.0.0.1", server.port)) as socket,
        socket.makefile("rwb") as stream,
    ):

        def send(request: dict[str, str]) -> None:
            write_event(Transcript(request["text"], {"conversation_id": request["session"]}).event(), stream)
            assert (event := read_event(stream)) and event.type == "handled", event

        return timed(server.pid, send, given.requests())


def terminal(given: Input, prompt_only: bool = False) -> Figures:
    program, *arguments = given.command("chat")
    chat = pexpect.spawn(
        program, arguments, env=os.environ | {"XDG_STATE_HOME": str(given.folder)}, timeout=300
    )
    chat.delaybeforesend = None

    def send(request: dict[str, str]) -> None:
        chat.sendline(request["text"])
        chat.expect("System:")
        chat.expect("Belief at turn")

    with closing(chat):
        chat.expect("You:")
        if prompt_only:
            return Figures(cost_so_far(chat.pid).seconds)
        return timed(chat.pid, send, given.requests(50))


class Load(NamedTuple):
    full: Figures
    median: Figures
    slowest_percent: Figures
    export: Figures


@cache
def load(given: Input, name: str = "serve") -> Load:
    """Many dialogues take turns in rotation, so that they are resumed from the store.

    Two turns of each come as fast as they are answered, and then some more at a set rate.
    The bare server keeps no dialogues, so fewer will do for it.
    """
    talks = list(islice(given.dialogues(), OPEN_DIALOGUES if name == "serve" else _STEADY_TURNS))
    bodies = [
        orjson.dumps({"session": str(n), "text": talk[at]}) for at in range(3) for n, talk in enumerate(talks)
    ]
    full, steady = bodies[: 2 * len(talks)], bodies[2 * len(talks) :][:_STEADY_TURNS]
    with _serving(given, name) as server:
        before = cost_so_far(server.pid).seconds
        asyncio.run(_call(server.port, full))
        seconds, megabytes = cost_so_far(server.pid)
        waits = np.percentile(asyncio.run(_call(server.port, steady, STEADY_RATE)), [50, 99]).tolist()
    export = Figures()
    if name == "serve":
        one, every = (
            [*COMMAND, "dialogues", "export", *which, "--store", server.store] for which in (["0"], [])
        )
        export = repeated(one, every, len(full + steady))
    each_turn = Figures(None, (seconds - before) / len(full), megabytes)
    return Load(each_turn, Figures(None, waits[0]), Figures(None, waits[1]), export)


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
