"""The owner's answers on CLINC150, added to Town-Info with ten examples each.

python -m benchmarks.answers CORPORA --split test
"""

import argparse
import random
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import orjson

from dialog_manager import DialogManager
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import AnswerSection
from dialog_manager.engine.effects import Performers
from dialog_manager.engine.setup import Language
from dialog_manager.language.errands.scene import Scene
from dialog_manager.logs.entry import read_entry
from dialog_manager.moves import find, items_of
from dialog_manager.review.scripts import NOW, Script, find_scripts

EXAMPLES = 10
SCRIPTS = Path(__file__).parent.parent / "tests/conversations/scripts"


def with_answers(domain: Domain, train: list[list[str]]) -> Domain:
    rng, examples = random.Random(0), {}
    for text, intent in train:
        examples.setdefault(intent, []).append(text)
    answers = {
        intent: AnswerSection(examples=rng.sample(texts, EXAMPLES), text=intent)
        for intent, texts in examples.items()
    }
    return replace(domain, ontology=domain.ontology.model_copy(update={"answers": answers}))


def searches_kept(domain: Domain, split: str) -> list[bool]:
    """For half of the scripts' distinct searches, each at its place in its conversation."""
    scripts = [script for script in find_scripts([SCRIPTS]) if script.table == "town"]
    places: dict[str, tuple[Script, int]] = {}
    for script in scripts:
        for at, line in enumerate(script.turns):
            if "finds" in str(line.checks):
                places.setdefault(line.text, (script, at))
    manager, kept = DialogManager(domain, performers=Performers(domain.actions, {"book": lambda _: None})), []
    for script, at in list(places.values())[split == "test" :: 2]:
        session = manager.session()
        for line in script.turns[: at + 1]:
            reply = session.handle(replace(read_entry(line.text, session.id), now=NOW))
        kept.append(find(reply.said, "answer") is None)
    return kept


def main(corpora: Path, split: str, every: int) -> None:
    data = orjson.loads((corpora / "clinc150/data_full.json").read_bytes())
    domain = with_answers(Domain.load(), data["train"])
    reader, scene = Language(domain).reader, Scene(datetime.now(UTC), next(iter(domain.tasks)))

    def answer(text: str) -> str:
        heard = reader.understand([(text, 1.0)], scene)
        return next((item.slot for item in items_of(heard[0].acts if heard else (), "answer")), "oos")

    for title, pairs in (
        ("In scope, answered rightly", data[split][::every]),
        ("Out of scope, given no answer", data[f"oos_{split}"]),
    ):
        right = sum(answer(text) == intent for text, intent in pairs)
        print(f"{title}: {right} of {len(pairs)} ({right / len(pairs):.1%})", flush=True)
    kept = searches_kept(domain, split)
    print(f"Searches of the town, given no answer: {sum(kept)} of {len(kept)} ({sum(kept) / len(kept):.1%})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--split", choices=["val", "test"], default="test")
    parser.add_argument("--every", type=int, default=1, help="Take one in so many of the questions in scope.")
    main(**vars(parser.parse_args()))
