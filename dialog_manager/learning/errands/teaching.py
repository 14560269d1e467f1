"""All the examples, from the corpora and the written lines, over tables made as `domain init` makes them."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.errands.tasks import Tasks
from dialog_manager.language.errands.vocabulary import Vocabulary
from dialog_manager.language.understanding.encoder import find_encoder
from dialog_manager.learning.errands import corpora, sgd, written
from dialog_manager.learning.errands.lessons import Example, Move, Readers, Turn, as_recognised, move_examples

_RECOGNISED = 0.25  # the share of turns that lose their capitals and punctuation
_ONE_DIALOGUE_IN = 4  # of SGD


def table_of(rows: Sequence[Mapping[str, Any]], file: str, folder: Path) -> Domain:
    folder.mkdir()
    (path := folder / f"{file}.json").write_bytes(orjson.dumps(rows))
    make_domain(path, folder / "domain")
    return Domain.load(folder / "domain")


def _timetables(turns: Sequence[Turn], scratch: Path) -> dict[str, Domain]:
    """A railway that stops wherever a turn says it does, and a list of classes."""
    ends = ((turn.text, label) for turn in turns for label in turn.labels)
    stops = sorted(
        {text[at.start : at.end].lower() for text, at in ends if {"departure", "destination"} & {*at.answers}}
    )
    trains = [
        {
            "trainID": f"T{at}",
            "departure": stops[at % len(stops)],
            "destination": stops[at * 7 // 3 % len(stops)],
            "leaveAt": f"{5 + at % 17:02}:15",
            "arriveBy": f"{6 + at % 17:02}:40",
            "day": WEEKDAYS[at % 7],
        }
        for at in range(4 * len(stops))
    ]
    classes = [
        {"name": f"Class {at}", "time": f"{7 + at:02}:00", "end_time": f"{8 + at:02}:00"} for at in range(14)
    ]
    tables = {"trains": trains, "classes": classes}
    return {name: table_of(rows, name, scratch / name) for name, rows in tables.items()}


def examples(root: Path, scratch: Path) -> Iterator[Example]:
    rng, talks = random.Random(0), sgd.dialogues(root / "sgd/train", _ONE_DIALOGUE_IN)
    rows = sgd.tables(talks)
    files = {service: sgd.file_of(service) for service in rows} | {task: task for task in corpora.TASKS}
    services = sorted(rows)
    rows |= {
        task: orjson.loads((root / f"multiwoz/db/{task}_db.json").read_bytes()) for task in corpora.TASKS
    }
    tables = {name: table_of(rows[name], file, scratch / name) for name, file in files.items()}
    lessons: list[Turn | Move] = [
        replace(lesson, text=as_recognised(lesson.text)) if rng.random() < _RECOGNISED else lesson
        for lesson in chain(
            sgd.turns(talks, rng),
            sgd.moves(talks[::3], services, rng),
            *(
                read(root, rng)
                for read in (corpora.multiwoz, corpora.restaurants8k, corpora.nlupp, corpora.clinc150)
            ),
            written.turns(rng),
            written.moves(files, tables, rng),
        )
    ]
    turns = [lesson for lesson in lessons if isinstance(lesson, Turn)]
    readers = Readers(_timetables(turns, scratch), [tables["restaurant"], tables["hotel"]])
    for turn in turns:
        yield from readers.examples(turn, rng)
    vocabulary = cache(lambda name: Vocabulary(files[name], tables[name]))
    for move in (lesson for lesson in lessons if isinstance(lesson, Move)):
        tasks = Tasks(
            {name: tables[name] for name in move.tasks}, find_encoder, lambda name, _: vocabulary(name)
        )
        yield from move_examples(move, tasks, rng)
