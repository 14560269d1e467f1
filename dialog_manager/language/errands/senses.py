"""Which of a table's slots hold weekdays, arrivals, addresses and the ends of a journey."""

import re
from collections import Counter
from dataclasses import replace

from dialog_manager.domain.cells import fold
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.domain.ontology import Slot
from dialog_manager.importing.headings import Heading, entity_in
from dialog_manager.importing.kinds import route

HERE, THERE = "@here", "@there"
"""The caller's position, and that of the venue last offered."""
POSTCODE = r"(?:zip(?:[ _]?code)?|post(?:al)?[ _]?code)"
ROADS = {
    "avenue": "ave",
    "street": "st",
    "road": "rd",
    "boulevard": "blvd",
    "drive": "dr",
    "lane": "ln",
    "place": "pl",
}
_NAMES = frozenset(name.lower() for day in WEEKDAYS for name in (day, day[:3]))


def ends_something(name: str, slot: Slot) -> bool:
    return bool(re.search(r"arriv|\bend|_end|finish|until|clos", f"{name} {slot.label}".lower()))


def weekday_slot(domain: Domain) -> str | None:
    for name in domain.ontology.goal_slots:
        if 0 < len(values := domain.values(name)) <= 7 and all(value.lower() in _NAMES for value in values):
            return name
    return None


def journey(domain: Domain) -> tuple[str, str] | None:
    """The slots of where a row goes from and to."""
    slots = {
        Heading(name, tuple((slot.label or name).lower().replace("_", " ").split()), None): name
        for name, slot in domain.ontology.slots.items()
        if slot.is_goal and slot.kind == "text"
    }
    return (ends := route(slots)) and (slots[ends[0]], slots[ends[1]])


def stops(domain: Domain) -> set[str]:
    return {value for slot in journey(domain) or () for value in domain.values(slot)}


def hub(domain: Domain) -> str | None:
    """The stop at which nine journeys in ten begin or end."""
    ends = Counter[str]()
    for column in (domain.venues.columns[slot] for slot in journey(domain) or ()):
        ends.update(dict(zip(column.values, column.counts().tolist())))
    hubs = [stop for stop, count in ends.items() if count > 0.9 * len(domain.venues)]
    return hubs[0] if len(hubs) == 1 else None


def address_slot(domain: Domain) -> str | None:
    details = ((name, slot) for name, slot in domain.ontology.slots.items() if not slot.is_goal)
    return next((name for name, slot in details if re.search("addr|street", f"{name} {slot.label}")), None)


def postcode_slot(domain: Domain) -> str | None:
    details = ((name, slot) for name, slot in domain.ontology.slots.items() if not slot.is_goal)
    return next((name for name, slot in details if re.search(POSTCODE, f"{name} {slot.label}".lower())), None)


def as_understood(domain: Domain) -> Domain:
    """The table as its understander sees it: times, dates and hours are details, as they are read here."""
    slots = {
        name: slot.model_copy(
            update={"kind": "text", "role": slot.role if slot.kind in ("person", "phone") else "detail"}
        )
        for name, slot in domain.ontology.slots.items()
        if slot.kind in ("date", "time", "hours", "person", "phone")
    }
    ontology = domain.ontology.model_copy(update={"slots": {**domain.ontology.slots, **slots}})
    return replace(domain, ontology=ontology) if slots else domain


def is_on(address: str, street: str) -> bool:
    """Whether an address is on a street, however either shortens "Avenue" or "West"."""
    short = ROADS | {way: way[0] for way in ("north", "south", "east", "west")}
    whole, part = (
        " ".join(short.get(word, word) for word in plain_words(text)) for text in (address, street)
    )
    return f" {part} " in f" {whole} "


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text).replace("'", ""))


def wording_kind(name: str, domain: Domain) -> str | None:
    """The section of templates.toml for a slot of times, dates or hours, or for an end of a journey."""
    if (slot := domain.ontology.slots.get(name)) is None:
        return None
    if slot.kind in ("time", "date"):
        travels = slot.kind == "time" and re.search("leav|depart|arriv", f"{name} {slot.label}".lower())
        ends = ("opening", "closing") if name in (doors(domain) or ()) else ("start", "end")
        first, last = ("departure", "arrival") if travels else ends
        return f"{last if ends_something(name, slot) else first}_{slot.kind}"
    if slot.kind == "hours":
        return "opening_hours"
    return (
        dict(zip(journey(domain) or (), ("journey_from", "journey_to"))).get(name) if slot.essential else None
    )


def noun_of(task: str, domain: Domain) -> str:
    """What the system calls a task: `hotel_db` is a hotel, even where some of its rows are guest houses."""
    entity = domain.ontology.entity
    return entity if entity not in ("place", "item") else entity_in([task]) or task.replace("_", " ")


def doors(domain: Domain) -> tuple[str, str] | None:
    """The slots of when a row opens and closes, where a table has a column of times for each."""
    times = domain.ontology.of_kind("time")
    opens, closes = (
        next((name for name in times if word in name.lower()), None) for word in ("open", "clos")
    )
    return (opens, closes) if opens and closes else None
