"""Loading tables of 20 slots, against the standard library's `csv.DictReader` on the same rows.

python -m benchmarks.tables [ROWS...]

With DIALOG_MANAGER_TEST_POSTGRES set to a server's URL, that server is timed too, in a table of its own.
"""

import csv
import json
import multiprocessing
import os
import random
import resource
import sqlite3
import sys
import tempfile
import time
import timeit
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import openpyxl
import sqlalchemy as sql

from dialog_manager.domain.domain import Domain
from dialog_manager.importing.check import check_domain
from dialog_manager.importing.folder import make_domain

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
CHOICES = (3, 4, 5, 6, 8, 10, 20, 50, 200, 1_000)
HEADER = [
    "name", *(f"feature {letter}" for letter in "abcdefghij"),
    "parking", "garden", "stars", "price", "weight", "tags", "address", "phone", "comment",
]  # fmt: skip


def rows(count: int) -> Iterator[list[str]]:
    """Names, addresses, phones and comments are nearly all distinct, which is the costly case."""
    rng = random.Random(0)

    def word() -> str:
        return "".join(rng.choices(SYLLABLES, k=3))

    features = [[word() for _ in range(size)] for size in CHOICES]
    for number in range(count):
        yield [
            f"{word()} {word()}".title(),
            *map(rng.choice, features),
            *rng.choices(["yes", "no", ""], k=2),
            str(rng.randint(1, 5)),
            f"£{rng.randint(100, 20_000):,}",
            f"{rng.uniform(1, 50):.2f}",
            "; ".join(rng.sample(features[6], rng.randint(1, 3))),
            f"{rng.randint(1, 200)} {word().title()} Road",
            f"0{1_632_000_000 + number}",
            f"Known for its {word()}, and open all year round.",
        ]


def write_json_lines(path: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(dict(zip(HEADER, row))) + "\n" for row in rows(count))
    return path


def write_workbook(path: Path, count: int) -> Path:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in (HEADER, *rows(count)):
        sheet.append(row)
    book.save(path)
    return path


def _measure(job: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            2**20 if sys.platform == "darwin" else 2**10
        )

    before, started = peak(), time.process_time()
    job(*arguments)
    return time.process_time() - started, peak() - before


def measure(job: Callable[..., Any], *arguments: Any) -> tuple[float, float]:
    """CPU seconds and the megabytes added at the peak, in a process of its own."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(_measure, (job, *arguments))


def read_dicts(path: Path) -> None:
    with path.open(encoding="utf-8", newline="") as file:
        list(csv.DictReader(file))


def load(folder: Path, database: str | Path) -> None:
    domain = Domain.load(folder, database)
    assert len(domain.ontology.slots) == len(HEADER)
    assert domain.venue(domain.venues.keys[-1]) == len(domain.venues) - 1


def refresh_time(domain: Domain, before: Callable[[], object] = lambda: None) -> float:
    """The median, in milliseconds of wall time, with the table unchanged."""
    return 1e3 * sorted(timeit.repeat(domain.refreshed, before, number=1, repeat=21))[10]


@contextmanager
def postgres_table(url: str, path: Path) -> Iterator[tuple[str, sql.Connection]]:
    name = f"benchmark_{uuid.uuid4().hex}"
    with sql.create_engine(url, isolation_level="AUTOCOMMIT").connect() as connection:
        columns = ", ".join(f'"{column}" text' for column in HEADER)
        connection.exec_driver_sql(f"CREATE TABLE {name} ({columns})")
        try:
            with connection.connection.cursor().copy(f"COPY {name} FROM STDIN (FORMAT csv, HEADER)") as copy:
                copy.write(path.read_bytes())
            yield name, connection
        finally:
            connection.exec_driver_sql(f"DROP TABLE {name}")


def report(count: int, scratch: Path) -> None:
    text, database, folder = scratch / "shops.csv", scratch / "shops.db", scratch / "domain"
    with text.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(HEADER)
        csv.writer(file).writerows(rows(count))
    with text.open(encoding="utf-8", newline="") as file, closing(sqlite3.connect(database)) as db, db:
        lines = csv.reader(file)
        db.execute(f"CREATE TABLE shops ({', '.join(map(repr, next(lines)))})")
        db.executemany(f"INSERT INTO shops VALUES ({', '.join('?' * len(HEADER))})", lines)
    print(f"{count:,} rows, {text.stat().st_size / 1e6:.0f} MB of CSV")
    baseline = measure(read_dicts, text)

    def show(name: str, seconds: float, megabytes: float) -> None:
        ratios = f"{seconds / baseline[0]:5.1f} x", f"{megabytes / baseline[1]:5.1f} x"
        print(f"  {name:<18}{seconds:7.2f} CPU s {ratios[0]} {megabytes:7.0f} MB {ratios[1]}", flush=True)

    show("csv.DictReader", *baseline)
    show("domain init", *measure(make_domain, text, folder))
    show("load CSV", *measure(load, folder, text))
    show("load SQLite", *measure(load, folder, database))
    if count > 100_000:
        return
    show("load JSON lines", *measure(load, folder, write_json_lines(scratch / "shops.jsonl", count)))
    show("load xlsx", *measure(load, folder, write_workbook(scratch / "shops.xlsx", count)))
    show("domain check", *measure(check_domain, folder))
    refreshes = {
        "CSV": refresh_time(Domain.load(folder)),
        "SQLite": refresh_time(Domain.load(folder, database)),
    }
    if url := os.environ.get("DIALOG_MANAGER_TEST_POSTGRES"):
        with postgres_table(url, text) as (name, connection):
            show("load PostgreSQL", *measure(load, folder, url))
            domain = Domain.load(folder, url)
            refreshes["idle PostgreSQL"] = refresh_time(domain)
            refreshes["busy PostgreSQL"] = refresh_time(
                domain, lambda: connection.exec_driver_sql(f"COMMENT ON TABLE {name} IS 'written to'")
            )
    print("  refreshed():", ", ".join(f"{source} {ms:.3f} ms" for source, ms in refreshes.items()))


def main() -> None:
    print(f"Town-Info: {1e3 * measure(Domain.load)[0]:.0f} ms")
    for count in map(int, sys.argv[1:] or ("10000", "100000", "1000000")):
        with tempfile.TemporaryDirectory() as scratch:
            report(count, Path(scratch))


if __name__ == "__main__":
    main()
