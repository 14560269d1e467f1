"""How well the words of errands are read, on four public corpora.

    python -m benchmarks.errands [restaurants8k] [nlupp] [multiwoz] [sgd] [--part tuning] [--misses N]

SGD is scored on dev. Each other corpus has one split here, so a part was set aside before any of it was read,
and the figures are of that part: every fourth turn of Restaurants-8k, the odd folds of NLU++, and the
MultiWOZ dialogues whose ids have an odd CRC-32. The shipped model was trained on the other parts, so their
figures flatter it.
"""

import argparse
import json
import os
import random
import re
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from dialog_manager import DialogManager
from dialog_manager.acts import Act, Item, format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.time import minutes
from dialog_manager.importing.folder import make_tasks
from dialog_manager.language.errands.inputs import InputReader
from dialog_manager.language.errands.periods import take_periods
from dialog_manager.language.errands.roles import take_days, take_times
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.tasks import Tasks
from dialog_manager.language.errands.times import Moment
from dialog_manager.language.errands.words import Words
from dialog_manager.language.understanding.encoder import find_encoder
from dialog_manager.learning.errands import sgd as schema_guided
from dialog_manager.learning.errands.teaching import table_of
from dialog_manager.logs.protocol import parse_request

NOW = datetime(2022, 3, 15, 9, tzinfo=UTC)
TASKS = ("hotel", "restaurant", "attraction", "train")
_INPUTS = {"people": "people", "date": "date", "time": "time", "first_name": "caller", "last_name": "caller"}
_RANGE = re.compile(r"\d\d?(?:st|nd|rd|th)? (?:to|and|until|till) (?:the )?\d\d?\w* (?:of )?[A-Z][a-z]{2}")


def restaurants8k(corpora: Path, held_out: bool, misses: list[str]) -> dict[str, float]:
    """F1 of the value that would be used for each input. It is right if its words overlap the labelled span.

    The first and last name are one input, and must both be covered, with no word more.
    """
    action = Domain.load().actions["book"]
    reader, counts = InputReader.of(action, False), Counter[tuple[str, str]]()
    for at, turn in enumerate(json.loads((corpora / "restaurants8k/train.json").read_bytes())):
        if (at % 4 == 3) != held_out:
            continue
        text = turn["userInput"].get("text", "")
        asked = [_INPUTS[slot] for slot in turn.get("context", {}).get("requestedSlots", [])][:1]
        spans = reader.spans(
            Words(text), Scene(NOW, question=tuple(Act("request", (Item(s),)) for s in asked))
        )
        for slot in action.inputs:
            labels = [
                label["valueSpan"] for label in turn.get("labels", []) if _INPUTS[label["slot"]] == slot
            ]
            true = {at for span in labels for at in range(span.get("startIndex", 0), span["endIndex"])}
            kept = spans.get(slot)
            ours = set(range(kept.start, kept.end)) if kept else set()
            same = not any(text[at].isalpha() for at in true ^ ours) if slot == "caller" else True
            right = bool(true & ours) and same
            counts.update({(slot, "right"): right, (slot, "true"): bool(true), (slot, "ours"): bool(kept)})
            if not right and (true or kept):
                misses.append(
                    f"{slot} {asked} {text!r}: {kept.value if kept else None}"
                    f" for {''.join(text[at] for at in sorted(true))!r}"
                )
    scores = {
        slot: 2 * counts[slot, "right"] / (counts[slot, "true"] + counts[slot, "ours"])
        for slot in action.inputs
    }
    return scores | {"mean": sum(scores.values()) / len(scores)}


def _as_said(moment: Moment) -> int:
    """The corpus labels "at 4" as 4:00. In a dialogue, the hours of the venue settle the half of the day."""
    return moment.options[-1 if moment.options[0] < 60 else 0]


def nlupp(corpora: Path, held_out: bool, misses: list[str]) -> dict[str, float]:
    """The share of the labelled dates and times that are read rightly, from the whole sentence.

    The corpus labels a period, such as "last month", with its first day. In "from the 3rd to the 6th of
    January" it labels the next 3rd of any month, so there is also a figure without such first days.
    """
    counts = Counter[tuple[str, bool]]()
    for path in sorted((corpora / "nlupp").glob("*/fold*.json")):
        for turn in json.loads(path.read_bytes()) if int(path.stem[4:]) % 2 == held_out else ():
            words = Words(turn["text"])
            found = [(each.start, each.end, each.value) for each, _ in take_days(words, Scene(NOW), True)]
            found += [(p.start, p.end, p.first.isoformat()) for p in take_periods(words, NOW.date())]
            found += [
                (m.start, m.end, "{:02}:{:02}".format(*divmod(_as_said(m), 60)))
                for m in take_times(words, Scene(NOW))
            ]
            for slot, label in turn.get("slots", {}).items():
                if (
                    slot.partition("_")[0] not in ("date", "time")
                    or "period" in slot
                    or not isinstance(value := label.get("value"), dict)
                ):
                    continue
                true = (
                    "{year}-{month:02}-{day:02}".format(**value)
                    if "day" in value
                    else "{hour:02}:{minute:02}".format(**value)
                )
                ours = [
                    own for start, end, own in found if start < label["span"][1] and label["span"][0] < end
                ]
                plain = ["without ranges"] * (not _RANGE.match(turn["text"], label["span"][0]))
                for key in (slot.partition("_")[0], path.parent.name, "all", *plain):
                    counts[key, true in ours] += 1
                if true not in ours:
                    misses.append(f"{turn['text']!r}: {label['text']!r} is {true}, not {ours}")
    keys = sorted({key for key, _ in counts})
    return {key: counts[key, True] / (counts[key, True] + counts[key, False]) for key in keys} | {
        "values": counts["all", True] + counts["all", False]
    }


def _plain(value: str) -> str:
    if (time := minutes(value.lstrip("<>=").partition(" ")[0])) is not None:
        return str(time)
    value = {"free": "yes", "center": "centre", "do n't care": "dontcare", "dont care": "dontcare"}.get(
        value, value
    )
    return re.sub(r"^the |\W", "", value.lower())


def _goal(metadata: dict[str, Any]) -> dict[str, str]:
    pairs = (
        (f"{task}.{slot.lower()}", value) for task in TASKS for slot, value in metadata[task]["semi"].items()
    )
    return {slot: _plain(value) for slot, value in pairs if value not in ("", "not mentioned", "none")}


def _prompt(turn: dict[str, Any], domain: Domain) -> str | None:
    """The wizard's question or offer, as our act."""
    slots = {
        "Price": "pricerange",
        "Depart": "departure",
        "Dest": "destination",
        "Leave": "leaveat",
        "Arrive": "arriveby",
    }
    acts = []
    for name, pairs in turn["dialog_act"].items():
        task, _, kind = name.lower().partition("-")
        for slot, value in pairs if task in TASKS else ():
            slot = slots.get(slot, slot.lower())
            if kind == "request" and slot in domain.parts[task].ontology.goal_slots:
                acts.append(Act("request", (Item(f"{task}.{slot}"),)))
            elif (
                slot == "name" and kind != "nooffer" and domain.parts[task].position(slot, value) is not None
            ):
                acts.insert(0, Act("inform", (Item(f"{task}.name", value),)))
    offers = [act for act in acts if act.type == "inform"]
    return format_acts(
        (*offers[:1], *[act for act in acts if act.type == "request"][:1]) or (Act("reqmore"),)
    )


def _dialogues(corpora: Path, held_out: bool) -> Iterator[list[dict[str, Any]]]:
    for key, dialogue in json.loads((corpora / "multiwoz/val.json").read_bytes()).items():
        used = {
            task
            for task, goal in dialogue["goal"].items()
            if goal and task in (*TASKS, "taxi", "police", "hospital")
        }
        if zlib.crc32(key.encode()) % 2 == held_out and len(used) > 1 and used <= set(TASKS):
            yield dialogue["log"]


def multiwoz(corpora: Path, held_out: bool, misses: list[str], most: int | None = None) -> dict[str, float]:
    """Joint goal accuracy over the search slots after each turn, with the wizard's acts as prompts."""
    with tempfile.TemporaryDirectory() as folder:
        tables = [
            shutil.copy(corpora / f"multiwoz/db/{task}_db.json", f"{folder}/{task}.json") for task in TASKS
        ]
        make_tasks(tables, Path(folder, "town"))
        manager = DialogManager.load(Path(folder, "town"))
        counts = Counter[str]()
        for log in list(_dialogues(corpora, held_out))[:most]:
            session, system, before = manager.session(), None, set[tuple[str, str]]()
            for said, answered in zip(log[::2], log[1::2]):
                text = re.sub(r" (?=n't|'\w|[,.?!])", "", " ".join(said["text"].split()))
                reply = session.handle(
                    parse_request(
                        {"session": session.id, "text": text, "system": system, "now": NOW.isoformat()}
                    )
                )
                if reply.ended:  # a caller of the corpus may go on after a goodbye
                    session.undo()
                prompt = system
                true, system = _goal(answered["metadata"]), _prompt(answered, manager.setup.domain)
                labelled = {
                    f"{task}.{slot.lower()}" for task in TASKS for slot in answered["metadata"][task]["semi"]
                }
                best = {
                    slot: next(iter(values.items()))
                    for slot, values in reply.belief.goal.items()
                    if slot in labelled
                }
                ours = {slot: _plain(value) for slot, (value, p) in best.items() if p >= 0.5}
                wrong = true.items() ^ ours.items()
                counts.update(
                    turns=1, joint=not wrong, unnamed=all(slot.endswith(".name") for slot, _ in wrong)
                )
                if fresh := wrong - before:
                    misses.append(
                        f"{prompt} {text!r} {format_acts(reply.heard[0].acts) if reply.heard else ''}"
                        f" lacks {dict(fresh & true.items())} has {dict(fresh - true.items())}"
                    )
                before = wrong
            counts["dialogues"] += 1
    shares = {
        "joint": counts["joint"] / counts["turns"],
        "joint without names": counts["unnamed"] / counts["turns"],
    }
    return shares | {"dialogues": counts["dialogues"], "turns": counts["turns"]}


def sgd(corpora: Path, held_out: bool, misses: list[str]) -> dict[str, float]:
    """The share of turns that end on the right task, given the one before, among two to six services."""
    talks = schema_guided.dialogues(corpora / ("sgd/dev" if held_out else "sgd/train"), 2 if held_out else 20)
    rows, counts = schema_guided.tables(talks), Counter[tuple[str, bool]]()
    trained_on = {
        each["service_name"] for each in json.loads((corpora / "sgd/train/schema.json").read_bytes())
    }
    with tempfile.TemporaryDirectory() as folder:
        files = {name: schema_guided.file_of(name) for name in rows}
        tables = {name: table_of(rows[name], file, Path(folder, name)) for name, file in files.items()}
        choosers = cache(lambda names: Tasks({files[name]: tables[name] for name in names}, find_encoder))
        for move in schema_guided.moves(talks, sorted(rows), random.Random(0)):
            task = choosers(move.tasks).split(move.text, Scene(NOW, files.get(move.before)))[-1].task
            kinds = ["all", "stays" if move.before == move.after else "turns"]
            kinds += ["new services"] * (move.after not in trained_on)
            counts.update((kind, task == files[move.after]) for kind in kinds)
            if task != files[move.after]:
                misses.append(f"{move.before} {move.text!r}: {task} for {move.after}")
    kinds = sorted({kind for kind, _ in counts})
    return {kind: counts[kind, True] / (counts[kind, True] + counts[kind, False]) for kind in kinds}


def main() -> None:
    measures = {measure.__name__: measure for measure in (restaurants8k, nlupp, multiwoz, sgd)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="*", default=list(measures))
    parser.add_argument("--part", choices=("held-out", "tuning"), default="held-out")
    parser.add_argument("--misses", type=int, default=0, help="Show so many errors, of the tuning part only.")
    options = parser.parse_args()
    for name in options.corpora:
        misses: list[str] = []
        figures = measures[name](
            Path(os.environ["DIALOG_MANAGER_CORPORA"]), options.part == "held-out", misses
        )
        if options.misses and options.part == "tuning":
            print(*misses[:: max(1, len(misses) // options.misses)], sep="\n")
        print(f"{name}: " + ", ".join(f"{key} {value:.4g}" for key, value in figures.items()))


if __name__ == "__main__":
    main()
