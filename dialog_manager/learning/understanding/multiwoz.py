"""MultiWOZ 2.1 (Budzianowski et al. 2018, Eric et al. 2020). Dialogues of one table are for testing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from dialog_manager.acts import DONTCARE, GREETING, NAME, NONE, NULL, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.learning.understanding.examples import NEVER_IN_CORPORA, Example
from dialog_manager.learning.understanding.tables import Tables

TABLES = ("hotel", "restaurant", "attraction")
_SLOTS = {"Price": "pricerange", "Addr": "address", "Post": "postcode", "Fee": "entrance_fee"}
_SPELLINGS = {"guest house": "guesthouse", "center": "centre", "free": "yes", "night club": "nightclub"}
_SPELLINGS |= dict.fromkeys(("do n't care", "dont care", "don't care", "do nt care"), DONTCARE)
_APART = re.compile(r" (?=n't|' ?(?:s|t|m|d|ll|re|ve)\b|[,.?!])|(?<= ') ")

Json = dict[str, Any]


class Exchange(NamedTuple):
    system: Acts
    text: str
    acts: Json
    before: dict[str, str]
    goal: dict[str, str]


def dialogues(root: Path, single: bool) -> Iterator[Json]:
    read = orjson.loads((root / "multiwoz/val.json").read_bytes())
    return (dialogue for name, dialogue in read.items() if name.startswith("SNG") == single)


def exchanges(dialogue: Json, table: str) -> Iterator[Exchange]:
    log, before = dialogue["log"], dict[str, str]()
    for at in range(0, len(log) - 1, 2):
        state = log[at + 1]["metadata"][table]["semi"]
        goal = {
            slot: _value(value) for slot, value in state.items() if value not in ("", "not mentioned", NONE)
        }
        system = _prompt(log[at - 1]["dialog_act"], table) if at else GREETING
        yield Exchange(system, _APART.sub("", log[at]["text"]), log[at]["dialog_act"], before, goal)
        before = goal


def _value(value: str) -> str:
    return _SPELLINGS.get(value.lower(), value.lower())


def _items(acts: Json, table: str, *kinds: str) -> list[Item]:
    pairs = (pair for kind in kinds for pair in acts.get(f"{table.title()}-{kind}", ()))
    return [Item(_SLOTS.get(slot, slot.lower()), _value(value)) for slot, value in pairs if slot != NONE]


def _prompt(acts: Json, table: str) -> Acts:
    searched = ("area", "pricerange", "food", "type", "stars", "parking", "internet")
    asked = tuple(Item(item.slot) for item in _items(acts, table, "Request") if item.slot in searched)
    names = [item for item in _items(acts, table, "Inform", "Recommend") if item.slot == NAME][:1]
    if f"{table.title()}-NoOffer" in acts:
        names = [Item(NAME, NONE)]
    told = (Act("inform", tuple(names)),) if names else ()
    return (*told, Act("request", asked)) if asked else told or (Act("reqmore"),)


def examples(root: Path, tables: Tables) -> Iterator[Example]:
    """A slot's label counts where the acts and the change of state agree."""
    for dialogue in dialogues(root, single=False):
        for table in TABLES:
            for each in exchanges(dialogue, table):
                topics = {act.partition("-")[0].lower() for act in each.acts} - {"general"}
                if topics == {table}:
                    yield _example(each, table, tables[table])


def _example(exchange: Exchange, table: str, domain: Domain) -> Example:
    slots = domain.ontology.slots
    foods = domain.values("food") if "food" in slots else ()
    changed = {Item(*pair) for pair in exchange.goal.items() - exchange.before.items()}
    informed = {item for item in _items(exchange.acts, table, "Inform") if item.slot in slots}
    standing = {item for item in informed if exchange.goal.get(item.slot) == item.value}
    waived = {item for item in changed if item.value == DONTCARE}
    wanted = tuple(sorted(standing | waived, key=str))
    asked = tuple(Item(item.slot) for item in _items(exchange.acts, table, "Request"))
    unsure = {item.slot for item in (changed | informed) - {*wanted}} | {NAME, "price"}
    unsure |= {slot for slot, value in exchange.before.items() if Item(slot, value) not in wanted} & {
        slot
        for slot, value in exchange.goal.items()
        if value in exchange.text.lower() or slot in exchange.text
    }
    acts = tuple(Act(kind, items) for kind, items in (("inform", wanted), ("request", asked)) if items)
    lacking = [item for item in wanted if item.slot == "food" and item.value not in (*foods, DONTCARE)]
    acts += tuple(Act("unknown", (item,)) for item in lacking)
    complete: tuple[str, ...] = (
        *NEVER_IN_CORPORA,
        *("unknown",) * (NAME not in exchange.goal and "food" not in unsure),
    )
    if not any(act.startswith("general") for act in exchange.acts) and acts:
        complete += ("bye",)
    return Example(table, exchange.system, exchange.text, acts or NULL, unsure, complete, sparse=True)
