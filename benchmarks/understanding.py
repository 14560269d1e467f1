"""How well and how fast text is understood.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.understanding [--train] [--errors N]

Measures on the held-out splits; `--train` measures on the training splits, where mistakes may be studied.
"""

import argparse
import os
import random
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import each_ms, median_ms
from dialog_manager import DialogManager, Session
from dialog_manager.acts import Acts
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Ontology, Slot
from dialog_manager.domain.reading import no_venues
from dialog_manager.engine import warm
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.understanding import MAX_TEXT_LENGTH, Understanding
from dialog_manager.learning.understanding import multiwoz
from dialog_manager.logs.corpus import read_logs
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn

# The corpora label the first three differently, and give no label to what the last four stand for.
UNSCORED = {"thankyou", "ack", "hello", "null", "silence", "unknown", "unsupported"}
DSTC2 = Path("dstc2/dstc2_traindev/scripts/config")

Triple = tuple[str, str, str]


class Example(NamedTuple):
    text: str
    system: Acts
    items: frozenset[Triple]


def items_of(acts: Acts) -> frozenset[Triple]:
    """As the corpora write them: a refused value is a `deny`, and the one wanted instead an `inform`."""
    found = set()
    for act in (act for act in acts if act.type not in UNSCORED):
        if not act.items:
            found.add((act.type, "", ""))
        for at, item in enumerate(act.items):
            kind = "deny" if item.op == "!=" else "inform" if act.type == "deny" and at else act.type
            found.add((kind, item.slot, item.value or ""))
    return frozenset(found)


def calls(root: Path, split: str) -> list[Dialogue]:
    return list(read_logs([root / DSTC2 / f"dstc2_{split}.flist"], labels=True))


def dstc2_examples(root: Path, split: str) -> Iterator[Example]:
    for call in calls(root, split):
        for turn in call.turns:
            yield Example(turn.label.transcription, turn.prompt or (), items_of(turn.label.acts))


def dstc3_examples(root: Path, split: str) -> Iterator[Example]:
    for line in (root / f"dstc3/dstc3.{split}").read_text().splitlines():
        text, _, labels = line.partition("\t<=>")
        parts = ([*label.split("-", 2), "", ""][:3] for label in labels.strip().split(";") if label)
        items = ((act, "" if slot == "this" else slot, value) for act, slot, value in parts)
        yield Example(text, (), frozenset(item for item in items if item[0] not in UNSCORED))


def f1(pairs: Iterable[tuple[frozenset[Triple], frozenset[Triple]]]) -> float:
    counts = [(len(found & true), len(found) + len(true)) for found, true in pairs]
    return 2 * sum(right for right, _ in counts) / sum(total for _, total in counts)


def calibration(readings: Sequence[tuple[float, bool]]) -> str:
    """Of best readings' scores, and whether each was right. The error is over ten bins of equal width."""
    gaps = Counter[int]()
    for score, right in readings:
        gaps[min(int(10 * score), 9)] += score - right
    sure = [right for score, right in readings if score > 0.9]
    error = sum(map(abs, gaps.values())) / len(readings)
    return f"above 0.9, {statistics.mean(sure):.1%} of {len(sure):,} are right; calibration error {error:.3f}"


def report_f1(title: str, domain: Domain, examples: list[Example], seen: set[str], errors: int) -> None:
    understanding = Understanding(domain)
    best = [understanding.text(example.text, example.system)[0] for example in examples]
    pairs = [(items_of(reading.acts), example.items) for reading, example in zip(best, examples)]
    unseen = [pair for pair, example in zip(pairs, examples) if example.text not in seen]
    rest = f"; {f1(unseen):.3f} on the {len(unseen):,} not in the training split" if unseen else ""
    print(f"{title}: micro-F1 {f1(pairs):.3f} on {len(pairs):,} utterances{rest}")
    print(f"  {calibration([(reading.score, a == b) for reading, (a, b) in zip(best, pairs)])}")
    wrong = Counter(
        f"{example.text}: " + " ".join([*(f"+{i}" for i in sorted(a - b)), *(f"-{i}" for i in sorted(b - a))])
        for example, (a, b) in zip(examples, pairs)
        if a != b
    )
    for mistake, count in wrong.most_common(errors):
        print(f"  {count} {mistake}")


def report_speed(root: Path) -> None:
    understanding = Understanding(Domain.load(root / DSTC2 / "ontology_dstc2.json"))
    turns = [turn for call in calls(root, "dev") for turn in call.turns]
    text = median_ms(partial(understanding.text, t.label.transcription, t.prompt or ()) for t in turns)
    asr = median_ms(partial(understanding.asr, t.asr, t.prompt or ()) for t in turns if len(t.asr or ()) >= 9)
    print(
        f"median: a transcription {text:.3f} ms, a 10-best list {asr:.2f} ms ({asr / text:.0f} times as long)"
    )
    talk = " ".join(turn.label.transcription for turn in turns)
    for length in (MAX_TEXT_LENGTH // 8, MAX_TEXT_LENGTH):
        pieces = [
            talk[start : start + length] for start in range(0, min(40 * length, len(talk) - length), length)
        ]
        spent = median_ms(partial(understanding.text, piece) for piece in pieces)
        print(f"{length:,} characters: {spent:.2f} ms, {1000 * spent / length:.1f} µs a character")


def report_whole_turns(root: Path) -> None:
    """From the user's words to the system's, on the real calls."""
    warm.warm()
    manager = DialogManager.load(
        root / DSTC2 / "ontology_dstc2.json", root / "tables/CamRestaurants-dbase.db"
    )
    dialogues = [call.turns for call in calls(root, "dev")]

    def turns(take: Callable[[Session, LoggedTurn], object]) -> Iterator[Callable[[], object]]:
        for dialogue in dialogues:
            session = manager.session()
            yield from (partial(take, session, turn) for turn in dialogue)

    for title, take in (
        ("a transcription", lambda session, turn: session.say(turn.label.transcription)),
        ("a 10-best list", lambda session, turn: session.hear(turn.asr)),
    ):
        _report_waits(f"DSTC2, from {title}", turns(take))


def report_typed_turns(root: Path) -> None:
    """People who type say longer and more varied things than DSTC2's callers did."""
    with tempfile.TemporaryDirectory() as scratch:
        make_domain(root / "multiwoz/db/hotel_db.json", Path(scratch), force=True)
        manager = DialogManager.load(scratch)
        jobs = [
            partial(session.say, turn.text)
            for dialogue in multiwoz.dialogues(root, single=True)
            if dialogue["goal"]["hotel"] and (session := manager.session())
            for turn in multiwoz.exchanges(dialogue, "hotel")
        ]
        _report_waits("MultiWOZ's hotels, typed", jobs)


def _report_waits(title: str, jobs: Iterable[Callable[[], object]]) -> None:
    cuts = statistics.quantiles(each_ms(jobs), n=100)
    print(f"a whole turn, {title}: {cuts[49]:.2f} ms in the median, {cuts[98]:.1f} ms at the 99th percentile")


def report_many_names(count: int) -> None:
    rng = random.Random(0)

    def word() -> str:
        return "".join(rng.choice("bcdfghklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4)))

    names = list(
        dict.fromkeys(f"{word()} {word()} {rng.choice(['Inn', 'House', 'Hotel'])}" for _ in range(count))
    )
    ontology = Ontology(
        slots={"name": Slot(role="search", values=tuple(names)), "phone": Slot(role="detail")}
    )
    domain, began = Domain(ontology, no_venues(ontology)), time.thread_time()
    understanding = Understanding(domain)
    built = time.thread_time() - began
    asked = {}
    for name in rng.sample(names, 500):
        at = rng.randrange(len(name) - 1)
        asked[f"what is the phone number of {name[:at] + name[at + 1] + name[at] + name[at + 2 :]}"] = name
    spent = median_ms(partial(understanding.text, text) for text in asked)
    found = [
        ("inform", "name", name) in items_of(understanding.text(text)[0].acts) for text, name in asked.items()
    ]
    print(
        f"{len(names):,} names: built in {built:.2f} s; with two letters swapped, "
        f"{statistics.mean(found):.1%} found in a median {spent:.2f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true")
    parser.add_argument("--errors", type=int, default=0, help="how many mistakes to list for each corpus")
    arguments = parser.parse_args()
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        sys.exit("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    root = Path(os.environ["DIALOG_MANAGER_CORPORA"])
    for title, ontology, examples, held_out in (
        ("DSTC2", DSTC2 / "ontology_dstc2.json", dstc2_examples, "dev"),
        ("DSTC3", Path("dstc3/ontology_dstc3.json"), dstc3_examples, "valid"),
    ):
        split, seen = "train" if arguments.train else held_out, {e.text for e in examples(root, "train")}
        domain = Domain.load(root / ontology)
        report_f1(f"{title} {split}", domain, list(examples(root, split)), seen, arguments.errors)
    if not arguments.train:
        report_speed(root)
        report_whole_turns(root)
        report_typed_turns(root)
        for count in (1000, 100_000):
            report_many_names(count)


if __name__ == "__main__":
    main()
