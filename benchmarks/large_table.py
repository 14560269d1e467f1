"""Typed conversations with a table of 20 slots, against one SQLite scan for the same two constraints.

python -m benchmarks.large_table [ROWS...]
"""

import csv
import multiprocessing
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.tables import HEADER, measure, rows
from dialog_manager import DialogManager
from dialog_manager.engine import warm
from dialog_manager.importing.folder import make_domain

DIALOGUES = 60
Row = dict[str, str]


def with_slip(name: str, rng: random.Random) -> str:
    at = rng.randrange(len(name) - 1)
    return name[:at] + name[at + 1] + name[at] + name[at + 2 :]


def conversation(row: Row, other: Row, rng: random.Random) -> Iterator[tuple[str, str]]:
    """The kind of each turn, and its text."""
    yield "search", f"I want {row['feature a']} and {row['feature e']}"
    yield "count or options", "how many are there?"
    yield "range", f"at least {row['stars']} stars, under £{rng.randint(5_000, 20_000)}"
    yield "count or options", "what are my options?"
    yield "search", f"{row['feature g']}, with parking but not {row['feature b']}"
    yield "another", "anything else?"
    yield "detail", "address and phone please"
    yield "range", "anything cheaper?"
    yield "no match", f"{other['feature h']}, {row['feature i']}, {other['feature j']}"
    yield "name", f"tell me about {row['name']}"
    yield "name with a slip", f"what's the phone number of {with_slip(other['name'], rng)}"


def talk(folder: Path, sample: list[Row]) -> tuple[float, dict[str, list[float]], float]:
    """CPU seconds to the first reply, milliseconds for each kind of turn, and the share of slips found."""
    warm.warm()
    began = time.process_time()
    manager = DialogManager.load(folder)
    manager.session().say(f"tell me about {sample[0]['name']}")
    ready = time.process_time() - began
    rng, spent, found = random.Random(0), defaultdict(list), []
    for row, other in zip(sample[::2], sample[1::2]):
        session = manager.session()
        for kind, text in conversation(row, other, rng):
            began = time.process_time()
            reply = session.say(text)
            spent[kind].append(1e3 * (time.process_time() - began))
        found.append(other["name"] in reply.text)
    return ready, spent, statistics.mean(found)


def scan_ms(path: Path, sample: list[Row]) -> float:
    with path.open(encoding="utf-8", newline="") as file, closing(sqlite3.connect(":memory:")) as database:
        lines = csv.reader(file)
        database.execute(f"CREATE TABLE shops ({', '.join(map(repr, next(lines)))})")
        database.executemany(f"INSERT INTO shops VALUES ({', '.join('?' * len(HEADER))})", lines)
        query, spent = 'SELECT count(*) FROM shops WHERE "feature a" = ? AND "feature e" = ?', []
        for row in sample[:9]:
            began = time.process_time()
            database.execute(query, (row["feature a"], row["feature e"])).fetchall()
            spent.append(1e3 * (time.process_time() - began))
    return statistics.median(spent)


def first_reply(folder: Path) -> None:
    DialogManager.load(folder).session().say("what are my options?")


def report(count: int, scratch: Path) -> None:
    path, folder = scratch / "shops.csv", scratch / "domain"
    chosen, sample = set(random.Random(0).sample(range(count), 2 * DIALOGUES)), []
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADER)
        for number, row in enumerate(rows(count)):
            writer.writerow(row)
            sample += [dict(zip(HEADER, row))] if number in chosen else []
    measure(make_domain, path, folder)
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        ready, spent, found = pool.apply(talk, (folder, sample))
    scan, turns = scan_ms(path, sample), [ms for each in spent.values() for ms in each]
    print(f"{count:,} rows: first reply after {ready:.2f} CPU s, {measure(first_reply, folder)[1]:.0f} MB")
    for kind, times in {"SQLite scan": [scan], "all turns": turns, **spent}.items():
        median = statistics.median(times)
        print(f"  {kind:<18}median {median:6.2f} ms {median / scan:5.2f} x   slowest {max(times):6.1f} ms")
    print(f"  {found:.0%} of the names with a slip were found", flush=True)


def main() -> None:
    for count in map(int, sys.argv[1:] or ("10000", "100000", "1000000")):
        with tempfile.TemporaryDirectory() as scratch:
            report(count, Path(scratch))


if __name__ == "__main__":
    main()
