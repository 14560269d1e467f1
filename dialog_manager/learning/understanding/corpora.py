"""The smaller public corpora, and the turns of the project's own conversations, as examples."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from dialog_manager.acts import GREETING, NAME, NULL, THIS, Act, Acts, Item, parse_acts
from dialog_manager.learning.understanding.examples import NEVER_IN_CORPORA, Example
from dialog_manager.learning.understanding.tables import DATA, WRITTEN, Tables
from dialog_manager.logs.corpus import read_logs

WOZ_SLOTS = {"price range": "pricerange", "address": "addr"}
_MISHEARD = 3000
_DSTC_ACTS = ("reqalts", "reqmore", "bye", "repeat", "restart")
_SMALL_TALK = {
    "yes": "affirm", "no": "negate", "goodbye": "bye", "thank_you": "thankyou", "greeting": "hello",
    "repeat": "repeat", "what_can_i_ask_you": "help", "are_you_a_bot": "help", "what_is_your_name": "help",
}  # fmt: skip
_ON_TOPIC = (
    "restaurant",
    "meal",
    "book_",
    "travel_sugg",
    "reservation",
    "maybe",
    "cancel",
    "how_busy",
    "directions",
)


def dstc2(root: Path, tables: Tables) -> Iterator[Example]:
    """Henderson, Thomson and Williams (2014): the transcriptions, and what the recogniser made of them."""
    typed: dict[tuple[str, Acts], Example] = {}
    heard: dict[str, Example] = {}
    for call in read_logs([root / "dstc2/dstc2_traindev/scripts/config/dstc2_train.flist"], labels=True):
        for turn in call.turns:
            assert turn.label
            system, text, acts = turn.prompt or (), turn.label.transcription or "", turn.label.acts or NULL
            asked = tuple(act for act in system if act.type != "inform")
            typed[text, asked] = Example(
                "dstc2", system, text, acts, (), ("unknown", "gist", *_DSTC_ACTS), len(typed) % 2 == 0
            )
            for wrong, _ in (turn.asr or ())[:3]:
                heard[wrong] = Example("dstc2", system, wrong, acts, (), ("unknown",), True, True)
    said = {text for text, _ in typed}
    yield from typed.values()
    yield from random.Random(0).sample([each for text, each in heard.items() if text not in said], _MISHEARD)


def dstc3(root: Path, tables: Tables) -> Iterator[Example]:
    """By the same authors. It has no system acts, so a bare "any" tells nothing."""
    for line in dict.fromkeys((root / "dstc3/dstc3.train").read_text().splitlines()):
        text, _, labels = line.partition("\t<=>")
        parts = [[*label.split("-", 2), "", ""][:3] for label in labels.strip().split(";") if label]
        acts = tuple(
            Act(act, (Item(THIS if slot == "this" else slot, value or None),) if slot else ())
            for act, slot, value in parts
        )
        yield Example(
            "dstc3", (), text, acts or NULL, complete=("gist", *_DSTC_ACTS), spoken=len(text) % 2 == 0
        )


def woz_prompt(logged: Sequence[Any]) -> Acts:
    """A slot alone is a request, and a pair a confirmation. Offers and answers are not logged."""
    return tuple(
        Act("request", (Item(WOZ_SLOTS.get(each, each)),))
        if isinstance(each, str)
        else Act("confirm", (Item(WOZ_SLOTS.get(each[0], each[0]), each[1]),))
        for each in logged
    ) or (Act("reqmore"),)


def woz(root: Path, tables: Tables) -> Iterator[Example]:
    """Wen et al. and Mrkšić et al. (2017). A wish that is only repeated has no label."""
    for dialogue in orjson.loads((root / "woz2/woz_train_en.json").read_bytes()):
        for turn in dialogue["dialogue"]:
            acts = tuple(
                Act("request", (Item(WOZ_SLOTS.get(value, value)),))
                if slot == "request"
                else Act("inform", (Item(WOZ_SLOTS.get(slot, slot), value.replace("center", "centre")),))
                for slot, value in turn["turn_label"]
            )
            held = {entry["slots"][0][0] for entry in turn["belief_state"] if entry["act"] == "inform"}
            unsure = {WOZ_SLOTS.get(slot, slot) for slot in held - {slot for slot, _ in turn["turn_label"]}}
            system = woz_prompt(turn["system_acts"]) if turn["turn_idx"] else GREETING
            yield Example(
                "dstc2",
                system,
                turn["transcript"],
                acts or NULL,
                {*unsure, NAME},
                ("unknown", *NEVER_IN_CORPORA),
            )


def bookings(root: Path, tables: Tables) -> Iterator[Example]:
    """Restaurants-8k (Coope et al. 2020): dates, times, parties and names, none of which is a wish."""
    rng = random.Random(0)
    for turn in rng.sample(orjson.loads((root / "restaurants8k/train.json").read_bytes()), 1500):
        text, table = turn["userInput"].get("text", ""), rng.choice(("town", "hotel", "restaurant"))
        if turn.get("labels"):
            seating = any(
                word in text.lower() for word in ("side", "door", "window", "chair", "patio", "veg")
            )
            yield Example(
                table, (Act("reqmore"),), text, NULL, {"type", NAME}, () if seating else ("unknown",)
            )


def small_talk(root: Path, tables: Tables) -> Iterator[Example]:
    """CLINC150 (Larson et al. 2019): talk about the conversation, and requests for other things."""
    rng = random.Random(0)
    for text, intent in orjson.loads((root / "clinc150/data_full.json").read_bytes())["train"]:
        act = _SMALL_TALK.get(intent, "unsupported")
        if act != "unsupported" or (rng.random() < 0.1 and not any(word in intent for word in _ON_TOPIC)):
            table = rng.choice(("town", "hotel", "laptops", "museums", "wines"))
            system = GREETING if act in ("unsupported", "hello") else (Act("reqmore"),)
            yield Example(table, system, text, (Act(act),), complete=("unknown", "gist"))


def conversations(root: Path, tables: Tables) -> Iterator[Example]:
    """The turns of the scripted conversations, which are model-written."""
    return turns_in(DATA / "turns.tsv")


def written(root: Path, tables: Tables) -> Iterator[Example]:
    """Turns about other tables, written and labelled by a model that had not seen the grammar."""
    return (example for path in sorted(WRITTEN.glob("*.tsv")) for example in turns_in(path))


def turns_in(path: Path) -> Iterator[Example]:
    """A line is a table, the system's act, the words, their acts, and maybe `spoken`."""
    for line in filter(None, path.read_text("utf-8").splitlines()):
        table, system, text, acts, *spoken = line.split("\t")
        yield Example(table, parse_acts(system), text, parse_acts(acts), spoken=any(spoken), foreign=False)
