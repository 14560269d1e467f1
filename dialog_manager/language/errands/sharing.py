"""Wishes that take their value from another task: "in the same area", "on that day"."""

from collections.abc import Mapping

from dialog_manager.acts import Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.language.anaphora import SAME
from dialog_manager.language.errands.dates import WEEKDAY
from dialog_manager.language.errands.places import NEAR
from dialog_manager.language.errands.senses import noun_of
from dialog_manager.language.errands.words import Words

_SHARED = {
    "area": "area|(?:part|section|side) of (?:the )?(?:town|city)|neighbou?rhood|location",
    "price": "price(?: range)?",
    "day": "day|date",
}


def take_shared(words: Words, task: str, tasks: Mapping[str, Domain]) -> Acts:
    """ "In the same area as the hotel". Without positions, "near the hotel" is that too."""
    domain = tasks[task]
    nouns = {noun_of(name, other): name for name, other in tasks.items()}
    other = rf"(?:the|my|our|that) (?P<task>{'|'.join(nouns)})\b"
    items = []
    for key, called in _SHARED.items():
        slot = next((name for name in domain.ontology.goal_slots if key in name.lower()), None)
        source = (
            r"\b(?:(?:in|on) )?(?:the |that )?(?:same"
            rf"|(?<=and )(?=.* as {other.replace('?P<task>', '?:')})) ?(?:{called})\b"
        )
        match = slot and words.take(source)
        if key == "day" and slot and not match and not words.find(WEEKDAY):
            match = words.take(r"\b(?:on )?that (?:day\b|(?=morning|afternoon|evening|night))")
        if key == "area" and slot and not match and not domain.ontology.of_kind("place"):
            match = words.take(rf"\b(?:{NEAR}(?= {other})|nearby|close by)")
        if slot and match:
            named = words.find(rf"(?:\b(?:as|of|for)|\0) {other}")
            items.append(Item(slot, f"@{nouns[named['task'].lower()]}" if named else SAME))
    if items:
        words.take(rf"(?:\b(?:as|of|for)|(?<=\0)) {other}")
    return (Act("inform", tuple(items)),) if items else ()
