"""Schema-Guided Dialogue (Rastogi et al. 2020). A service is a task, whose table is the rows it returned."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson

from dialog_manager.language.errands.counts import find_numbers
from dialog_manager.language.errands.words import Words
from dialog_manager.learning.errands.lessons import CHECKING, Label, Move, Turn, doubtful

Json = dict[str, Any]

# What an owner would call the file, where that is not the name of the service.
_FILES = {
    "Services_1": "salons", "Services_2": "dentists", "Services_3": "doctors", "Services_4": "therapists",
    "Travel": "attractions", "Media": "movies", "RentalCars": "cars", "Homes": "apartments", "Music": "songs",
    "RideSharing": "taxis", "Banks": "accounts",
}  # fmt: skip
_ENDS = {
    "from_location": "departure", "origin": "departure", "origin_city": "departure",
    "to_location": "destination", "destination": "destination", "destination_city": "destination",
}  # fmt: skip
_COUNT = re.compile(r"number_of|size|travelers|passengers")
_INPUT = re.compile(rf"date|time$|{_COUNT.pattern}")
_WITHOUT_PEOPLE = ("Buses", "Flights", "Hotels", "Rental", "Homes", "Travel", "Weather")
_MOST_ROWS = 300


def file_of(service: str) -> str:
    family = service.partition("_")[0]
    return _FILES.get(service) or _FILES.get(family) or family.lower()


def dialogues(folder: Path, one_in: int = 1) -> list[Json]:
    paths = sorted(folder.glob("dialogues_*.json"))
    return [dialogue for path in paths for dialogue in orjson.loads(path.read_bytes())[::one_in]]


def tables(talks: Sequence[Json]) -> dict[str, list[Json]]:
    rows: dict[str, dict[bytes, Json]] = defaultdict(dict)
    for frame in (frame for talk in talks for turn in talk["turns"] for frame in turn["frames"]):
        rows[frame["service"]].update((orjson.dumps(row), row) for row in frame.get("service_results", ()))
    return {service: list(own.values())[:_MOST_ROWS] for service, own in rows.items() if own}


def _exchanges(talk: Json) -> Iterator[tuple[list[Json], Json]]:
    """The system's acts, and the user's turn after them."""
    system: list[list[Json]] = [[], *(turn["frames"][0]["actions"] for turn in talk["turns"][1::2])]
    return zip(system, talk["turns"][::2])


def moves(talks: Sequence[Json], services: Sequence[str], rng: random.Random) -> Iterator[Move]:
    """Each dialogue has its own services to choose from, and a few others."""
    for talk in (talk for talk in talks if set(talk["services"]) <= set(services)):
        files = {
            file_of(each): each for each in (*rng.sample(services, rng.randint(1, 3)), *talk["services"])
        }
        if len(files) < 2 or not set(talk["services"]) <= set(files.values()):
            continue
        before = None
        for system, turn in _exchanges(talk):
            spoken_of = [frame["service"] for frame in turn["frames"]]
            after = next((service for service in spoken_of if service != before), before)
            answers = any(action["act"] == "REQUEST" for action in system)
            yield Move(after or "", turn["utterance"], tuple(sorted(files.values())), before, after, answers)
            before = after


def turns(talks: Sequence[Json], rng: random.Random) -> Iterator[Turn]:
    inputs: dict[str, set[str]] = defaultdict(set)
    for talk in talks:
        for frame in (frame for turn in talk["turns"][::2] for frame in turn["frames"]):
            inputs[frame["service"]].update(slot for slot in _told(frame) if _INPUT.search(slot))
    for system, turn in (each for talk in talks for each in _exchanges(talk)):
        frame, text = turn["frames"][0], turn["utterance"]
        if turn["frames"][1:] or not inputs[service := frame["service"]]:
            continue
        labels, held = _labels(text, frame), {slot: v[0] for slot, v in frame["state"]["slot_values"].items()}
        held = {slot: value for slot, value in held.items() if slot not in _told(frame)}
        asked = next((action["slot"] for action in system if action["act"] == "REQUEST"), None)
        if service.startswith(("Buses", "Flights")) and _ENDS.keys() & _told(frame).keys():
            stops = [
                label._replace(answers=tuple(_ENDS[slot] for slot in label.answers if slot in _ENDS))
                for label in labels
            ]
            ends = {_ENDS[slot]: value for slot, value in held.items() if slot in _ENDS}
            yield Turn(service, text, stops, "trains", _ENDS.get(asked or ""), ends)
        checked = {
            action["slot"]: action["canonical_values"][0] for action in system if action["act"] == "CONFIRM"
        }
        # An input is hidden now and then, so that a count of something else is learnt as nothing.
        form = [
            slot
            for slot in sorted(inputs[service], key=_order)
            if not _COUNT.search(slot) or rng.random() > 0.15
        ]
        form += ["caller"] * (service.startswith(_WITHOUT_PEOPLE) and rng.random() < 0.15)
        if labels or rng.random() < 0.3:
            yield Turn(service, text, labels, tuple(form), CHECKING if checked else asked, checked)


def _order(slot: str) -> tuple[bool, str]:
    return bool(re.search("out_|return|dropoff|inbound|end_", slot)), slot


def _told(frame: Json) -> Mapping[str, str]:
    informs = (action for action in frame["actions"] if action["act"] == "INFORM")
    return {action["slot"]: action["canonical_values"][0] for action in informs}


def _labels(text: str, frame: Json) -> list[Label]:
    """A count has no span in the corpus, so it is found by its value."""
    labels = [Label(span["start"], span["exclusive_end"], (span["slot"],)) for span in frame["slots"]]
    counts = {slot: value for slot, value in _told(frame).items() if _COUNT.search(slot)}
    found = find_numbers(Words(text))
    free = [each for each in found if not any(label.start <= each.start < label.end for label in labels)]
    for number in free:
        if slots := [slot for slot, value in counts.items() if value == number.value]:
            is_plain = not slots[1:] and sum(each.value == number.value for each in free) == 1
            labels.append(Label(number.start, number.end, tuple(slots) * is_plain))
    return [*labels, *doubtful(text, "one")]
