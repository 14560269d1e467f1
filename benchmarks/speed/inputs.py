"""What is timed: domains, and the conversations, logs and recordings that go with them."""

import csv
import os
import random
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from benchmarks import tables
from benchmarks.speed.checkout import HERE, Checkout
from benchmarks.timing import COMMAND
from dialog_manager import DialogManager
from dialog_manager.domain.domain import Domain
from dialog_manager.logs.log_writer import LogWriter

LARGE_ROWS = 100_000
SIMULATED_CALLS = 1_000
REPORTED_TURNS = 100_000

Request = dict[str, Any]
Talks = Iterator[list[str]]
"""Typed conversations without end, no two alike."""

_OPENINGS = [
    "I'm looking for a {pricerange} {type} in the {area}",
    "is there somewhere that does {food} food near the {near}",
    "hello, I need a {type}, nothing {pricerange} please",
    "can you tell me about {name}",
]
_FOLLOWING = [
    "somewhere in the {area} would be good",
    "I don't mind",
    "what's the address and phone number",
    "is there anything else",
    "no, I said {food}",
    "actually make it {pricerange}, and close to the {near}",
    "do they play {music} music",
    "a resturant with {drinks} plese",
]
_CALLERS = ("Ada Okafor", "Tom Reilly", "Mei Chen", "Priya Nair", "Lars Berg", "Sofia Costa")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")


class Script(NamedTuple):
    """Requests of the turn protocol, and the domain that they are about."""

    domain: str | Path
    requests: Iterator[Request]


def town_talks() -> Talks:
    domain, rng = Domain.load(), random.Random(0)
    while True:
        values = {slot: rng.choice(domain.values(slot)) for slot in domain.ontology.goal_slots}
        yield [each.format(**values) for each in (rng.choice(_OPENINGS), *rng.sample(_FOLLOWING, 4))]


def _bookings() -> Talks:
    venues, rng = Domain.load().venues, random.Random(0)
    names = [row["name"] for row in map(venues.row, range(len(venues))) if row["type"] == "restaurant"]
    while True:
        yield [
            f"tell me about {rng.choice(names)}",
            f"can I book a table for {rng.randint(2, 9)} next {rng.choice(_DAYS)}",
            f"at {rng.randint(6, 8)}.{rng.choice(['15', '30', '45'])} pm",
            f"my name is {rng.choice(_CALLERS)}",
            "yes please",
        ]


def _shop_talks(rows: list[dict[str, str]]) -> Talks:
    rng = random.Random(0)
    while True:
        row, other = rng.sample(rows, 2)
        at = rng.randrange(len(name := other["name"]) - 1)
        yield [
            f"I want {row['feature a']} and {row['feature e']}",
            "how many are there?",
            f"at least {row['stars']} stars, under £{rng.randint(5_000, 20_000)}",
            "what are my options?",
            f"{row['feature g']}, with parking but not {row['feature b']}",
            "anything else?",
            "address and phone please",
            "anything cheaper?",
            f"{other['feature h']}, {row['feature i']}, {other['feature j']}",
            f"tell me about {row['name']}",
            f"what's the phone number of {name[:at]}{name[at + 1]}{name[at]}{name[at + 2 :]}",
        ]


def _typed(talks: Talks) -> Iterator[Request]:
    return ({"session": str(n), "text": text} for n, texts in enumerate(talks) for text in texts)


def _alternatives(words: list[str]) -> list[str]:
    changes = [(-at % len(words), other) for other in ("", "the", "north") for at in (1, 2, 3)]
    return [" ".join(words), *(" ".join([*words[:at], other, *words[at + 1 :]]) for at, other in changes)]


def _corpora() -> Path:
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        raise FileNotFoundError("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    return Path(os.environ["DIALOG_MANAGER_CORPORA"])


class Inputs:
    """Each file is made when it is first needed. `maker` is the older release, whose files both can read."""

    def __init__(self, folder: Path, maker: Checkout) -> None:
        self.folder, self._maker, self._paths = folder, maker, count()

    def path(self, name: str) -> Path:
        """One that nothing has used."""
        return self.folder / f"{next(self._paths)}-{name}"

    def _made(self, name: str, *arguments: object, maker: Checkout | None = None) -> Path:
        with (maker or self._maker).entered():
            words = map(str, (*arguments, "--out", path := self.path(name)))
            subprocess.run([*COMMAND, *words], check=True, capture_output=True)
        return path

    def town(self) -> Script:
        return Script("town-info", _typed(town_talks()))

    def recognised(self) -> Script:
        """Ten alternatives, each but the first with a word changed."""
        texts = _typed(town_talks())
        lists = ({"session": each["session"], "asr": _alternatives(each["text"].split())} for each in texts)
        return Script("town-info", lists)

    def acts(self) -> Script:
        """The N-best lists of simulated callers."""
        turns = map(orjson.loads, self.simulated_log.read_bytes().splitlines())
        return Script(
            "town-info", ({"session": t["session"], "acts": t["heard"]} for t in turns if t["turn"])
        )

    def bookings(self) -> Script:
        return Script("town-info", _typed(_bookings()))

    def large(self) -> Script:
        with self.large_table.open(encoding="utf-8", newline="") as file:
            rows = list(islice(csv.DictReader(file), 0, None, 50))
        return Script(self.large_domain, _typed(_shop_talks(rows)))

    def several_tables(self) -> Script:
        """The callers' turns of MultiWOZ."""
        dialogues = orjson.loads((_corpora() / "multiwoz/val.json").read_bytes()).values()
        return Script(self._cambridge, _typed([t["text"] for t in each["log"][::2]] for each in dialogues))

    @cached_property
    def _cambridge(self) -> Path:
        (folder := self.path("tables")).mkdir()
        for task in ("hotel", "restaurant", "attraction", "train"):
            (folder / f"{task}.json").write_bytes((_corpora() / f"multiwoz/db/{task}_db.json").read_bytes())
        return self._made("cambridge", "domain", "init", *sorted(folder.iterdir()), maker=HERE)

    @cached_property
    def large_table(self) -> Path:
        """Twenty slots in made-up words."""
        with (path := self.folder / "shops.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([tables.HEADER, *tables.rows(LARGE_ROWS)])
        return path

    @cached_property
    def large_domain(self) -> Path:
        return self._made("shops", "domain", "init", self.large_table)

    @cached_property
    def simulated_log(self) -> Path:
        return self._made("calls.jsonl", "simulate", "--error-rate", 0.3, "--dialogues", SIMULATED_CALLS)

    @cached_property
    def short_log(self) -> Path:
        return self._made("calls.jsonl", "simulate", "--dialogues", 10)

    @property
    def dstc2(self) -> Path:
        return _corpora() / "dstc2/dstc2_traindev/scripts/config/dstc2_dev.flist"

    @cached_property
    def dstc2_tracked(self) -> Path:
        return self._made("track.json", "replay", self.dstc2)

    @cached_property
    def long_log(self) -> Path:
        """Typed searches and bookings over and over. One call in five opens on words never seen before."""
        manager, calls, rng = DialogManager.load(actions={"book": lambda _: None}), [], random.Random(0)
        for texts in (["blorp"], *islice(town_talks(), 80), *islice(_bookings(), 20)):
            session = manager.session()
            for text in texts:
                session.say(text)
            calls.append(session.turns)
        (missed,), turns = calls.pop(0), 0
        with LogWriter(path := self.path("long.jsonl")) as log:
            while turns < REPORTED_TURNS:
                words = " ".join("".join(rng.choices("abcdefghijklmnop", k=6)) for _ in range(3))
                call = (replace(missed, text=words),) * (rng.random() < 0.2) + rng.choice(calls)
                log.write(replace(turn, session=f"call {turns}", turn=at) for at, turn in enumerate(call, 1))
                turns += len(call)
        return path

    @cached_property
    def recordings(self) -> dict[Path, float]:
        """A conversation in espeak-ng's voice, with the seconds of each turn."""
        from dialog_manager.frontends.speech.espeak import Espeak

        found = {}
        for audio in map(Espeak().speak, next(town_talks())):
            (path := self.path("turn.wav")).write_bytes(audio.wav())
            found[path] = audio.seconds
        return found
