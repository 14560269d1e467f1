"""What an action's inputs are called, and what each is there for as far as its label tells."""

import re
from collections.abc import Iterator, Mapping

from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.errands import counts
from dialog_manager.language.errands.roles import Purpose
from dialog_manager.language.errands.words import is_filler

_ENDING = re.compile(r"\b(?:end|out|until|to|return|last|leav\w+|depart\w*|drop\w*|finish)\b")
_PARTY_TOO = re.compile(r"\b(?:adults|tickets|travell?ers|riders|diners|attendees|players|places|group)\b")
_QUANTITY = re.compile(r"\b(?:quantity|qty|how many|count)\b")
SEARCH = "(search)"
"""In place of an input, for a number that is a wish for the search."""
_LENGTHS = ("nights", "days")


def nouns_of(name: str, slot: Slot) -> list[str]:
    """What callers call an input."""
    return list(dict.fromkeys([slot.label or name.replace("_", " "), name.replace("_", " "), *slot.aliases]))


def counts_people(name: str, slot: Slot) -> bool:
    plain = (noun.lower().removeprefix("number of ") for noun in nouns_of(name, slot))
    return slot.kind == "number" and not counts.PEOPLE.isdisjoint(plain)


def _telling(label: str) -> list[str]:
    return [
        word for word in label.lower().split() if len(word) > 2 and not is_filler(word) and word != "number"
    ]


def numbered(table: Domain) -> Iterator[str]:
    """The words for the slots that are searched by a number, as stars are."""
    for name in table.ontology.goal_slots:
        slot = table.ontology.slots[name]
        if slot.kind == "number" or all(value.isdecimal() for value in table.values(name)[:5] or [""]):
            yield from (
                word for word in _telling(" ".join(nouns_of(name, slot))) if word not in counts.PEOPLE
            )


def purposes_of(slots: Mapping[str, Slot]) -> Iterator[Purpose]:
    """What the model is told of the inputs that take a number, a date or a time."""
    labels = {name: " ".join(nouns_of(name, slot)).lower() for name, slot in slots.items()}
    numbers = [name for name, slot in slots.items() if slot.kind == "number"]
    parties = [name for name in numbers if counts_people(name, slots[name])]
    parties += [name for name in numbers if _PARTY_TOO.search(labels[name])]
    for name in numbers:
        nouns = _telling(labels[name])
        nouns += _LENGTHS * any(noun in _LENGTHS for noun in nouns)
        nouns += ["kids", "children", "child"] * any(noun in ("kids", "children") for noun in nouns)
        sense = (
            "party" if [name] == parties[:1] else "quantity" if _QUANTITY.search(labels[name]) else "count"
        )
        yield Purpose(name, "number", (sense,), nouns=list(dict.fromkeys(nouns)))
    for kind in ("date", "time"):
        names = [name for name, slot in slots.items() if slot.kind == kind]
        travels = kind == "time" and any("arriv" in labels[name] for name in names[1:])
        last = next((name for name in names[1:] if _ENDING.search(labels[name])), names[-1] if names else "")
        first_sense, last_sense = ("departure", "arrival") if travels else ("first", "last")
        for name in names:
            ends = name == last and name != names[0]
            senses = (last_sense if ends else first_sense,) * (kind == "date" or len(names) > 1)
            yield Purpose(name, kind, (kind, *senses))
