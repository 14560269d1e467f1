"""Model-written lines for what the corpora lack: speech, corrections and asides. See data/turns.toml."""

import random
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from dialog_manager.acts import NAME
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.time import clock
from dialog_manager.language.english import frequencies
from dialog_manager.language.errands.names import common_names
from dialog_manager.language.errands.roles import REFUSED
from dialog_manager.language.errands.senses import noun_of
from dialog_manager.language.errands.vocabulary import SORTS
from dialog_manager.language.numerals import in_words
from dialog_manager.learning.errands.lessons import CHECKING, WRITTEN, Label, Move, Turn

_DATA = Path(__file__).with_name("data")
_CHOICE = re.compile(r"\(([^()]*)\)")
_PLACE = re.compile(r"\{(~?)([\w-]+)(?::(\w+)|=([^}]*))?\}")
_LIST = re.compile(r"<(\w+)>")
_FILLED_BY = {"date": "date", "time": "time", "caller": "name", "departure": "stop", "destination": "stop"}
_FILLED_BY |= {"leaveat": "time", "arriveby": "time", "date_to": "date", "time_to": "time"}
_RARE = 3000
_ALSO = {"date_to": ("nights",), "time_to": ("end_time",), "people": ("guests",)}


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / name).read_text("utf-8"))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().replace(";", "\n").splitlines() if line.strip()]


class Writer:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._lists = {name: _lines(text) for name, text in _read("words.toml").items()}
        rare = (word for word, count in frequencies().items() if count < _RARE and 3 < len(word) < 8)
        self._rare_words = sorted(word for word in rare if word.isalpha() and not word.endswith(("ed", "ly")))

    def drawn(self, line: str) -> str:
        """With one of each "(a|b)", and a phrase of words.toml for each "<list>"."""
        while _LIST.search(line) or _CHOICE.search(line):
            line = _LIST.sub(lambda match: self._rng.choice(self._lists[match[1]]), line)
            line = _CHOICE.sub(lambda match: self._rng.choice(match[1].split("|")), line)
        return " ".join(line.split()).replace(" ,", ",")

    def _value(self, filler: str) -> tuple[str, str | None]:
        """Words, and the value that a slot would hold for them where that matters."""
        rng = self._rng
        if filler == "time":
            filler = rng.choice(["hour", "clock", "clock"])
        if filler in ("count", "hour"):
            size = (
                rng.randint(1, 11) if filler == "hour" else rng.choice([*range(1, 9), *range(2, 15), 20, 25])
            )
            said = rng.choice([str(size), in_words(str(size)).strip()])
            return said, clock(60 * (size + 12)) if filler == "hour" else str(size)
        if filler == "name" and rng.random() < 0.3:
            return rng.choice(sorted(common_names())).title(), None
        if filler in ("name", "family") and rng.random() < 0.2:  # as Peacock and Ruiz are in the dictionary
            return rng.choice(self._rare_words).title(), None
        said = self.drawn(f"<{filler}>")
        return said, said.lower() if filler == "stop" else None

    def turn(self, line: str, section: Mapping[str, Any]) -> Turn:
        rng, asked = self._rng, self._rng.choice(section["asked"]) or None
        thing = self.drawn("<things>")
        text, labels = "", []
        held: dict[str, str] = {}
        if asked == "checking" and "forms" in section:
            held = {"people": str(rng.randint(2, 8)), "time": clock(rng.randrange(17 * 60, 22 * 60, 30))}
            held["caller"] = self.drawn("<name>")
        drawn = self.drawn(line.replace("THING", thing))
        drawn = self.drawn(f"<opening> {drawn}") if rng.random() < 0.25 else drawn
        pieces = _PLACE.split(drawn)
        for lead, refused, slot, filler, literal in zip(*(pieces[at::5] for at in range(5))):
            said, value = (literal, None) if literal else self._value(filler or _FILLED_BY.get(slot, "count"))
            text += lead
            said = said.lower() if slot == "caller" and rng.random() < 0.15 else said
            answer = REFUSED if refused else None if slot == "-" else slot
            answers = (answer, *_ALSO.get(answer or "", ()))
            labels.append(Label(len(text), len(text) + len(said), answers))
            text += said
            if slot == "caller" and asked == "checking" and rng.random() < 0.5:
                held[slot] = said[:-1] + rng.choice("aens")  # as it was misheard
            if value and refused and rng.random() < 0.8:
                held[slot] = value
            elif (
                value
                and slot in ("people", "time")
                and slot in held
                and "~" not in line
                and rng.random() < 0.8
            ):
                held[slot] = _near(value, rng)
            if value and slot == "time" and "~" not in line and "people" in held and rng.random() < 0.2:
                held["people"] = str(int(value[:2]) - 12)  # by chance, or because the two were swapped
        reader = section.get("table") or tuple(
            name.replace("THING", thing) for name in rng.choice(section["forms"]).split()
        )
        return Turn(
            WRITTEN, text + pieces[-1], labels, reader, CHECKING if asked == "checking" else asked, held
        )


def _near(value: str, rng: random.Random) -> str:
    """The value that this one corrects."""
    step = rng.choice([-2, -1, 1, 2])
    return str(max(1, int(value) + step)) if value.isdecimal() else clock(60 * int(value[:2]) + 30 * step)


def turns(rng: random.Random) -> Iterator[Turn]:
    writer = Writer(rng)
    for section in _read("turns.toml")["section"]:
        for line in _lines(section["lines"]):
            yield from (writer.turn(line, section) for _ in range(section["times"]))


def _sorts_in(table: Domain) -> set[str]:
    slots = filter(SORTS.search, table.ontology.goal_slots)
    return {value.lower() for slot in slots for value in table.values(slot)}


def moves(files: Mapping[str, str], tables: Mapping[str, Domain], rng: random.Random) -> Iterator[Move]:
    """`files` gives what its owner calls each table."""
    writer, data = Writer(rng), _read("moves.toml")
    nouns = {name: noun_of(file, tables[name]) for name, file in files.items()}
    values = {name: _sorts_in(table) for name, table in tables.items()}

    def company(*first: str) -> Sequence[str]:
        """These first, and others of other kinds."""
        kinds = {nouns[table]: table for table in (*rng.sample(sorted(files), 5), *first)}
        return [*first, *(table for table in kinds.values() if table not in first)][: rng.randint(3, 5)]

    for line in _lines(data["any"]) * 20:
        old, new, *_ = tasks = company(rng.choice(sorted(files)))
        text = writer.drawn(line).replace("OLD", nouns[old]).replace("NEW", nouns[new])
        own = sorted(values[new] - values[old])
        text = text.replace("VALUE", rng.choice(own) if own else nouns[new])
        text = text.replace("NAME", rng.choice(tables[new].values(NAME)))
        after = new if "^" in text else old
        before = None if text.startswith("^") and "OLD" not in line and rng.random() < 0.3 else old
        yield Move(
            WRITTEN,
            text.replace("^", ""),
            tuple(sorted(tasks)),
            before,
            after,
            rng.random() < 0.3,
            text.find("^"),
        )
    for line in _lines(data["none"]) * 12:
        yield Move(WRITTEN, writer.drawn(line), tuple(sorted(company("train"))), None, None)
    for file, lines in data["for"].items():
        fitting = [table for table in sorted(files) if files[table].removesuffix("s") == file]
        for line in _lines(lines) * 12:
            new, old, *_ = tasks = company(rng.choice(fitting))
            before = rng.choice([None, old, old, new])
            yield Move(WRITTEN, writer.drawn(line), tuple(sorted(tasks)), before, new, rng.random() < 0.2, 0)
