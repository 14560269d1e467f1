"""Lessons from the parts of MultiWOZ, Restaurants-8k and NLU++ that are not set aside, and from CLINC150."""

import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from dialog_manager.language.errands.purposes import SEARCH
from dialog_manager.learning.errands.lessons import CHECKING, Label, Move, Turn, doubtful

Json = dict[str, Any]

TASKS = ("hotel", "restaurant", "attraction", "train")
TABLE = ("people", "date", "time", "caller")
_SLOTS = {
    "People": "people", "Stay": "nights", "Stars": SEARCH, "Day": "date", "Time": "time",
    "Depart": "departure", "Dest": "destination", "Leave": "leaveat", "Arrive": "arriveby",
}  # fmt: skip
_NLUPP = {
    "date": ("date", "date_to"), "date_from": ("date",), "date_to": ("date_to",), "time": ("time",),
    "time_from": ("time",), "time_to": ("time",), "person_name": ("caller",), "people": ("people",),
    "adults": ("people",), "kids": ("kids",), "rooms": ("rooms",), "amount_of_money": (None,),
}  # fmt: skip
_OTHER_READERS: tuple[str | tuple[str, ...], ...] = (
    "hours",
    "hours",
    ("people", "nights", "date"),
    ("people", "nights", "rooms", "time"),
)
_NO_TURN: Json = {"dialog_act": {}, "metadata": {}}
_JOINED = re.compile(r"n't|'\w*|[,.?!]")
_OF_PEOPLE = re.compile(
    "name|call|text|transfer|phone|meeting|who_|play|remind|todo|calendar|location|reserv"
)


def multiwoz(corpora: Path, rng: random.Random) -> Iterator[Turn | Move]:
    """Dialogues with an odd CRC-32 are set aside, and so are those of one table."""
    for key, talk in orjson.loads((corpora / "multiwoz/val.json").read_bytes()).items():
        if zlib.crc32(key.encode()) % 2 or sum(bool(talk["goal"].get(task)) for task in TASKS) < 2:
            continue
        before, log = None, talk["log"]
        for system, turn in zip([_NO_TURN, *log[1::2]], log[::2]):
            text, labels = _detokenised(turn)
            named = [act.partition("-")[0].lower() for act in turn["dialog_act"] if "general" not in act]
            after = next((task for task in named if task != before), before)
            requests = (pairs for act, pairs in system["dialog_act"].items() if act.endswith("Request"))
            asked = [_SLOTS.get(slot) for pairs in requests for slot, _ in pairs]
            is_labelled = bool(turn["dialog_act"])
            if is_labelled and {before, after} <= {*TASKS, None} and {*named} <= {before, after}:
                yield Move(key, text, TASKS, before, after, bool(asked))
            before = after
            unsure = [*labels, *doubtful(text, "one")]
            if after == "train":
                state = system["metadata"].get("train", {}).get("semi", {})
                held = {
                    end: state[end] for end in ("departure", "destination") if len(state.get(end, "")) > 2
                }
                held = {end: stop for end, stop in held.items() if stop != "not mentioned"}
                told = {answer for label in labels for answer in label.answers}
                # A stop that is said again, or that the corpus failed to place, has no span.
                rest = [Label(0, len(text), ())] * bool(
                    {"departure", "destination"} - told and not re.search("today", text)
                )
                yield Turn(key, text, [*unsure, *rest], "trains", next(iter(asked), None), held)
            if after in TASKS and is_labelled:
                form = (
                    "people",
                    *(name for name in ("nights", "rooms", "date", "time") if rng.random() < 0.8),
                )
                form += ("caller",) * (rng.random() < 0.3)
                timed = [_as_time(label) for label in unsure]
                yield Turn(
                    key, text, timed, form, rng.choice(["caller"] * ("caller" in form) + asked[:1] or [None])
                )


def _as_time(label: Label) -> Label:
    return label._replace(answers=("time",)) if {"leaveat", "arriveby"} & {*label.answers} else label


def _detokenised(turn: Json) -> tuple[str, list[Label]]:
    text, places = "", []
    for token in turn["text"].split():
        text += " " * bool(text and not _JOINED.fullmatch(token))
        places.append((len(text), len(text) + len(token)))
        text += token
    spans = (span for span in turn["span_info"] if span[3] <= span[4] < len(places))
    return text, [Label(places[a][0], places[b][1], (_SLOTS.get(slot),)) for _, slot, _, a, b in spans]


def restaurants8k(corpora: Path, rng: random.Random) -> Iterator[Turn]:
    """Every fourth turn is set aside."""
    for at, turn in enumerate(orjson.loads((corpora / "restaurants8k/train.json").read_bytes())):
        if at % 4 == 3 or not (text := turn["userInput"].get("text")):
            continue
        spans = [
            (each["valueSpan"].get("startIndex", 0), each["valueSpan"]["endIndex"], each["slot"])
            for each in turn.get("labels", [])
        ]
        labels = [Label(start, end, (slot,)) for start, end, slot in spans if slot in TABLE]
        if names := [span for span in spans if span[2] not in TABLE]:
            labels.append(Label(min(names)[0], max(names)[1], ("caller",)))
        requested = turn.get("context", {}).get("requestedSlots", [])
        asked = next((slot if slot in TABLE else "caller" for slot in requested), None)
        if asked is None and text.count(" ") > 3:  # a whole sentence means the same after any question
            asked = rng.choice([None] * 8 + [CHECKING, CHECKING, "caller", "date"])
        is_booking = asked in ("people", "time") or re.search("book|reserv|table|party", text, re.IGNORECASE)
        unsure = doubtful(text, "one" if is_booking else ".*")
        unsure += [Label(*match.span(), ()) for match in re.finditer("today", text, re.IGNORECASE)]
        source = " ".join(re.findall("[a-z]+", text.lower())[:3])  # many turns differ only in their values
        yield Turn(source, text, [*labels, *unsure], TABLE, asked)
        if asked is None and (other := rng.choice([*_OTHER_READERS, None, None, None, None])):
            yield Turn(source, text, [*labels, *unsure], other)


def nlupp(corpora: Path, rng: random.Random) -> Iterator[Turn]:
    """The odd folds are set aside."""
    for path in sorted((corpora / "nlupp").glob("*/fold*[02468].json")):
        for turn in orjson.loads(path.read_bytes()):
            slots = turn.get("slots", {}).items()
            labels = [Label(*label["span"], _NLUPP.get(slot, ())) for slot, label in slots]  # type: ignore[call-arg]
            labels += doubtful(turn["text"], ".*")
            is_hotel = path.parent.name == "hotels"
            form = ("people", "kids", "rooms", "date", "date_to", "time", "caller")
            if is_hotel:
                yield Turn(turn["text"], turn["text"], labels, form, rng.choice([None, None, "caller"]))
            timed = [
                each._replace(answers=("date",)) if "date_to" in each.answers else each for each in labels
            ]
            yield Turn(turn["text"], turn["text"], timed, "hours")


def clinc150(corpora: Path, rng: random.Random) -> Iterator[Turn]:
    """Small talk and stray questions, which are no answer to a request for a name."""
    lines = orjson.loads((corpora / "clinc150/data_full.json").read_bytes())["train"]
    for text, intent in lines:
        if not _OF_PEOPLE.search(intent) and rng.random() < (0.8 if text.count(" ") < 4 else 0.06):
            yield Turn(intent, text, (), ("caller",), rng.choice(["caller", "caller", CHECKING, None]))
