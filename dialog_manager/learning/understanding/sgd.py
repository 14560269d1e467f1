"""Schema-Guided Dialogue (Rastogi et al. 2020). A service's table is the rows that its searches returned."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from dialog_manager.acts import DONTCARE, GREETING, NAME, NULL, THIS, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.language.slots import is_yes, profiles
from dialog_manager.learning.understanding.examples import NEVER_IN_CORPORA, Example
from dialog_manager.learning.understanding.tables import Row, Tables

WHEN = re.compile(r"(^|_)(date|time)$")
_BOOKED = re.compile(r"date|time|number_of|size|travelers|passengers|amount|seats")
_TURNS_A_SERVICE = 600
_GISTS = {"REQUEST_ALTS": "reqalts", "AFFIRM": "affirm", "THANK_YOU": "thankyou"}
REQMORE = (Act("reqmore"),)

Json = dict[str, Any]


class Exchange(NamedTuple):
    system: list[Json]
    text: str
    frame: Json
    first: bool
    """No other service has been used in the dialogue."""


class Service(NamedTuple):
    searches: set[str]
    """The intents that search."""
    slots: set[str]
    """What they search by."""
    rows: dict[bytes, Row]
    dialogues: list[list[Exchange]]


def services(folder: Path) -> dict[str, Service]:
    found = {}
    for schema in orjson.loads((folder / "schema.json").read_bytes()):
        intents = [intent for intent in schema["intents"] if not intent["is_transactional"]]
        slots = {
            slot for intent in intents for slot in (*intent["required_slots"], *intent["optional_slots"])
        }
        found[schema["service_name"]] = Service({intent["name"] for intent in intents}, slots, {}, [])
    for path in sorted(folder.glob("dialogues_*.json")):
        for dialogue in orjson.loads(path.read_bytes()):
            _add(dialogue, found)
    return {name: service for name, service in found.items() if service.rows and service.slots}


def _add(dialogue: Json, found: Mapping[str, Service]) -> None:
    exchanges: dict[str, list[Exchange]] = defaultdict(list)
    system: dict[str, list[Json]] = {}
    for turn in dialogue["turns"]:
        frame = turn["frames"][0]
        name, service = frame["service"], found[frame["service"]]
        if turn["speaker"] == "SYSTEM":
            system = {name: frame["actions"]}
            if frame.get("service_call", {}).get("method") in service.searches:
                service.rows.update((orjson.dumps(row), row) for row in frame["service_results"])
        elif len(turn["frames"]) == 1:
            first = exchanges.keys() <= {name}
            exchanges[name].append(Exchange(system.get(name, []), turn["utterance"], frame, first))
        else:
            exchanges.setdefault("several", [])
    for name in exchanges.keys() & found.keys():
        found[name].dialogues.append(exchanges[name])


def slots_by_column(domain: Domain) -> dict[str, str]:
    return {slot.column or name: name for name, slot in domain.ontology.slots.items()}


def value_of(action: Json) -> str:
    value = action["canonical_values"][0]
    return {"True": "yes", "False": "no"}.get(value, value)


def prompt(actions: list[Json], slots: Mapping[str, str]) -> Acts:
    """The system's acts, as far as they are about the table."""
    items: dict[str, list[Item]] = defaultdict(list)
    for action in (action for action in actions if action["slot"] in slots):
        slot = slots[action["slot"]]
        if action["act"] == "REQUEST":
            items["request"].append(Item(slot))
        elif action["act"] in ("OFFER", "INFORM", "CONFIRM") and action["canonical_values"]:
            items["confirm" if action["act"] == "CONFIRM" else "inform"].append(Item(slot, value_of(action)))
    return tuple(Act(act, tuple(own)) for act, own in items.items()) or (REQMORE if actions else GREETING)


def examples(root: Path, tables: Tables) -> Iterator[Example]:
    """The tables have no dates or times, and some lack one more column, whose wishes are then unmet."""
    rng = random.Random(0)
    for name, service in services(root / "sgd/train").items():
        rows = list(service.rows.values())[:3000]
        worded = sorted(slot for slot in service.slots & rows[0].keys() if not _BOOKED.search(slot))
        hidden = [
            slot for slot in worded if rows[0][slot][0].isalpha() and rows[0][slot] not in ("True", "False")
        ]
        variants = [(f"{name} {slot}", slot) for slot in ("", *rng.sample(hidden, min(1, len(hidden))))]
        for table, slot in variants:
            tables.add(table, [row_for(row, at, slot) for at, row in enumerate(rows)], name)
        exchanges = [exchange for dialogue in service.dialogues for exchange in dialogue]
        exchanges = [each for each in exchanges if _informs(each, service) or rng.random() < 0.3]
        for exchange in rng.sample(exchanges, min(_TURNS_A_SERVICE, len(exchanges))):
            table, slot = variants[-1 if rng.random() < 0.12 else 0]
            yield example_of(exchange, table, tables[table], slot)


def row_for(row: Row, number: int, hidden: str = "") -> Row:
    kept = {slot: value for slot, value in row.items() if slot != hidden and not WHEN.search(slot)}
    named = any(slot.endswith(("name", "title")) for slot in kept)
    return kept if named or not hidden else {NAME: f"Service Q{number}", **kept}


def _informs(exchange: Exchange, service: Service) -> bool:
    actions = exchange.frame["actions"]
    return any(action["act"] == "INFORM" and action["slot"] in service.slots for action in actions)


def example_of(exchange: Exchange, table: str, domain: Domain, hidden: str = "") -> Example:
    slots, acts, complete, unsure = slots_by_column(domain), [], {"unknown", "reqalts", "count"}, set()
    for action in exchange.frame["actions"]:
        slot = slots.get(action["slot"])
        if action["act"] == "INFORM" and slot and domain.ontology.slots[slot].is_goal:
            acts.append(Act("inform", (Item(slot, _held(domain, slot, value_of(action))),)))
        elif action["act"] == "INFORM" and action["slot"] == hidden and action["values"][0] in exchange.text:
            acts.append(Act("unknown", (Item(THIS, action["values"][0]),)))
        elif (
            action["act"] == "INFORM"
            and not _BOOKED.search(action["slot"])
            and action["values"] != [DONTCARE]
        ):
            complete.discard("unknown")
        elif action["act"] == "REQUEST" and slot:
            acts.append(Act("request", (Item(slot),)))
        elif action["act"] == "SELECT" and slot:
            unsure.add(slot)
    kinds = [action["act"] for action in exchange.frame["actions"]]
    if len(kinds) == 1 and kinds[0] in _GISTS:
        acts, complete = [Act(_GISTS[kinds[0]])], {*complete, "gist"}
    elif "REQUEST_ALTS" in kinds:
        acts.append(Act("reqalts"))
    complete |= set(NEVER_IN_CORPORA)
    if {"GOODBYE", "THANK_YOU", "NEGATE", "NEGATE_INTENT", "SELECT"}.isdisjoint(kinds):
        complete.add("bye")
    return Example(
        table, prompt(exchange.system, slots), exchange.text, tuple(acts) or NULL, unsure, complete
    )


def _held(domain: Domain, slot: str, value: str) -> str:
    if domain.ontology.slots[slot].kind == "boolean" and value != DONTCARE:
        return profiles(domain)[slot].yes if is_yes(value) else profiles(domain)[slot].no
    position = domain.position(slot, value)
    return value if position is None else domain.values(slot)[position]
