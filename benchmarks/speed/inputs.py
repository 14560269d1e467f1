"""What is timed: domains, and the conversations, logs and recordings that go with each."""

import csv
import random
import subprocess
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import orjson

from benchmarks import large_table, tables
from benchmarks.timing import COMMAND
from dialog_manager.domain.domain import Domain

TURNS = 600
LOGGED_DIALOGUES = 400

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


class Figures(NamedTuple):
    cold: float | None = None
    """Seconds for a new process to give its first result."""
    warm: float | None = None
    """Seconds for each further unit of work."""
    megabytes: float | None = None


class Input:
    """Town-Info. Each file is made when it is first needed."""

    title = "Town-Info"

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder

    @cached_property
    def domain(self) -> str | Path:
        return "town-info"

    def dialogues(self) -> Iterator[list[str]]:
        """Typed conversations without end, no two alike."""
        domain, rng = Domain.load(), random.Random(0)
        while True:
            values = {slot: rng.choice(domain.values(slot)) for slot in domain.ontology.goal_slots}
            yield [each.format(**values) for each in (rng.choice(_OPENINGS), *rng.sample(_FOLLOWING, 4))]

    def requests(self, count: int = TURNS) -> list[dict[str, str]]:
        """One for the cold start, and `count` more."""
        talk = (
            {"session": str(n), "text": text} for n, texts in enumerate(self.dialogues()) for text in texts
        )
        return [next(talk) for _ in range(count + 1)]

    def log(self, dialogues: int = LOGGED_DIALOGUES) -> Path:
        """Labelled, from the simulator."""
        if not (path := self.folder / f"{dialogues}.jsonl").exists():
            self.run("simulate", "--error-rate", 0.3, "--dialogues", dialogues, "--out", path)
        return path

    def logged_turns(self, dialogues: int = LOGGED_DIALOGUES) -> list[dict]:
        lines = self.log(dialogues).read_bytes().splitlines()
        return [turn for turn in map(orjson.loads, lines) if turn["turn"]]

    @cached_property
    def recordings(self) -> dict[Path, float]:
        """The first conversation in espeak-ng's voice, with the seconds of each turn."""
        from dialog_manager.frontends.speech.espeak import Espeak

        found = {}
        for number, audio in enumerate(map(Espeak().speak, next(self.dialogues())[:5])):
            (path := self.folder / f"{number}.wav").write_bytes(audio.wav())
            found[path] = audio.seconds
        return found

    def command(self, *arguments: object) -> list[str]:
        return [*COMMAND, *map(str, (*arguments, "--domain", self.domain))]

    def run(self, *arguments: object) -> None:
        subprocess.run(self.command(*arguments), check=True, stdout=subprocess.DEVNULL)


class MadeUp(Input):
    """A table of 20 slots in made-up words, straight from `domain init`."""

    def __init__(self, folder: Path, rows: int) -> None:
        super().__init__(folder)
        self.rows, self.title = rows, f"{rows:,} rows"

    def table(self) -> Path:
        if not (path := self.folder / "shops.csv").exists():
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([tables.HEADER, *tables.rows(self.rows)])
        return path

    @cached_property
    def domain(self) -> Path:
        init = [*COMMAND, "domain", "init", self.table(), "--out", self.folder / "domain"]
        subprocess.run(init, check=True, stdout=subprocess.DEVNULL)
        return self.folder / "domain"

    @cached_property
    def _rows(self) -> list[dict[str, str]]:
        with self.table().open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def dialogues(self) -> Iterator[list[str]]:
        rng = random.Random(0)
        while True:
            yield [text for _, text in large_table.conversation(*rng.sample(self._rows, 2), rng)]
