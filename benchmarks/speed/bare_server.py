"""`serve` under load on loopback, against its framework and a commit alone: the table of docs/server.md.

python -m benchmarks.server [--dialogues N] [--seconds S]

It reads the servers' CPU time and memory from /proc, so it needs Linux.
"""

import argparse
import asyncio
import os
import random
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson

from dialog_manager import compiled
from dialog_manager.domain.domain import Domain

CONNECTIONS = 8
TURNS = 3
"""Of each dialogue, at full load."""
STEADY_RATE = 250
MOST_SECONDS = 600

OPENINGS = [
    "I'm looking for a {pricerange} {type} in the {area}",
    "is there somewhere that does {food} food near the {near}",
    "hello, I need a {type}, nothing {pricerange} please",
    "can you tell me about {name}",
]
FOLLOWING = [
    "somewhere in the {area} would be good",
    "I don't mind",
    "what's the address and phone number",
    "is there anything else",
    "no, I said {food}",
    "actually make it {pricerange}, and close to the {near}",
    "do they play {music} music",
    "a resturant with {drinks} plese",
]


def requests(dialogues: int) -> Iterator[bytes]:
    """A turn of each dialogue in rotation, so that all stay open and none comes twice running."""
    domain, rng = Domain.load(), random.Random(0)
    wordings = OPENINGS
    while True:
        for session in range(dialogues):
            values = {slot: rng.choice(domain.values(slot)) for slot in domain.ontology.goal_slots}
            body = orjson.dumps({"session": str(session), "text": rng.choice(wordings).format(**values)})
            yield b"POST /turn HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s" % (
                len(body),
                body,
            )
        wordings = FOLLOWING


async def load(port: int, turns: list[bytes], rate: float | None = None) -> list[float]:
    """Seconds for each reply. At a set rate they count from when it was due, so no stall is hidden."""
    pending, seconds, began = enumerate(turns), [], time.perf_counter()

    async def caller() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number, request in pending:
            due = time.perf_counter() if rate is None else began + number / rate
            if (early := due - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            assert head.startswith(b"HTTP/1.1 200"), body
            seconds.append(time.perf_counter() - due)
        writer.close()

    await asyncio.wait_for(asyncio.gather(*(caller() for _ in range(CONNECTIONS))), MOST_SECONDS)
    return seconds


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(command: list[str], dialogues: int, seconds: float) -> list[float]:
    source = requests(dialogues)
    full, steady = ([next(source) for _ in range(n)] for n in (TURNS * dialogues, int(STEADY_RATE * seconds)))
    with subprocess.Popen([sys.executable, "-m", *command], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[0])
            cpu, began = cpu_seconds(server.pid), time.perf_counter()
            asyncio.run(load(port, full))
            cpu, wall = cpu_seconds(server.pid) - cpu, time.perf_counter() - began
            latencies = 1000 * np.percentile(asyncio.run(load(port, steady, STEADY_RATE)), [50, 99])
            peak = int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0])
        finally:
            server.terminate()
    return [len(full) / wall, 1000 * cpu / len(full), *latencies, peak * 1024 / 1e6]


def serve_baseline(path: str) -> None:
    """FastAPI and uvicorn, committing each request to SQLite and waiting for the disk."""
    import uvicorn
    from fastapi import FastAPI, Request, Response

    from dialog_manager.frontends.listening import address_of, listen

    app, database = FastAPI(), sqlite3.connect(path, isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE turns (body)")

    @app.post("/turn")
    async def turn(request: Request) -> Response:
        database.execute("INSERT INTO turns VALUES (?)", (body := await request.body(),))
        return Response(body)

    listener = listen("127.0.0.1", 0)
    print(address_of(listener), file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, timeout_keep_alive=75)).run(
        [listener]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogues", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=20, help="of the steady load")
    parser.add_argument("--baseline", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.baseline:
        return serve_baseline(given.baseline)
    while not (compiled.cache_folder() / "ready").exists():  # or the server would interpret meanwhile
        subprocess.run([sys.executable, "-m", "dialog_manager.engine.warm"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        ours, bare = (
            measure(command, given.dialogues, given.seconds)
            for command in (
                ["dialog_manager", "serve", "--port", "0", "--store", f"{folder}/store.db"],
                ["benchmarks.server", "--baseline", f"{folder}/bare.db"],
            )
        )
    rows = {
        "Turns a second, at full load": "{:,.0f}",
        "Server CPU time a turn": "{:.2f} ms",
        f"Median reply, at {STEADY_RATE} turns a second": "{:.1f} ms",
        f"99th percentile, at {STEADY_RATE} turns a second": "{:.1f} ms",
        f"Peak memory, with {given.dialogues:,} open dialogues": "{:.0f} MB",
    }
    print("| | `serve` | FastAPI and a commit alone | Ratio |\n|---|---|---|---|")
    for (name, form), mine, theirs in zip(rows.items(), ours, bare):
        print(f"| {name} | {form.format(mine)} | {form.format(theirs)} | {mine / theirs:.2f} |")


if __name__ == "__main__":
    main()
