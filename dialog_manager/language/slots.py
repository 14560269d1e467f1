"""What a slot's name says about it in English: its label, its kind, and what a yes-or-no slot is about."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary

from dialog_manager.domain.cells import truth
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.headings import Heading
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.english import PHRASES, expand, key_of

_GRAMMAR = re.compile(r"^(?:number|num|no) of | (?:range|class|rating|level|type|count|name|size)$")

_HEADLINE_KINDS = (
    "type",
    "food",
    "stars",
    "maker",
    "brand",
    "attribute",
    "price_level",
    "area",
    "city",
    "price",
)
_MAX_HEADLINES = 6

# How the label of a yes-or-no slot reads, tried in order. The kinds are sections of templates.toml.
_YES_NO_SHAPES = (
    ("allows", re.compile(r"(?:allows? (.+)|(.+) (?:allowed|welcome|permitted|friendly|ok))")),
    ("takes", re.compile(r"(?:takes?|accepts?) (.+)")),
    ("serves", re.compile(r"serves? (.+)")),
    (
        "is",
        re.compile(
            r"is (.+)|(.*(?:[^e]ed|[ai]ble|proof|less)|(?:in|on|for|open) .+|vegan|vegetarian|organic)"
        ),
    ),
    ("has", re.compile(r"(?:has |have |with |offers |includes )?(.+?)(?: available| included)?\??")),
)


@dataclass(frozen=True)
class Profile:
    name: str
    slot: Slot
    label: str
    kind: str
    """A kind of phrases.toml or a shape of yes-or-no slot; failing those, "number" or "text"."""
    subject: str
    """The label without its grammar: "internet" for `hasinternet`."""
    yes: str = "yes"
    no: str = "no"

    @property
    def is_yes_no(self) -> bool:
        return self.slot.kind == "boolean"

    @property
    def is_number(self) -> bool:
        return self.slot.kind == "number"


def is_yes(value: str) -> bool:
    return truth(value) is True


_profiles: WeakKeyDictionary[Domain, Mapping[str, Profile]] = WeakKeyDictionary()


def profiles(domain: Domain) -> Mapping[str, Profile]:
    if domain not in _profiles:
        _profiles[domain] = {
            name: _profile(domain, name, slot) for name, slot in domain.ontology.slots.items()
        }
    return _profiles[domain]


def type_slot(domain: Domain) -> str | None:
    """The slot whose values are what venues are called: "hotel", "boots"."""
    return next((name for name, profile in profiles(domain).items() if profile.kind == "type"), None)


def headline_slots(domain: Domain) -> list[str]:
    """The slots that say most about a venue in a few words, the most telling first."""
    goals = [p for p in profiles(domain).values() if p.slot.is_goal and not p.is_yes_no]
    known = [p.name for kind in _HEADLINE_KINDS for p in goals if p.kind == kind]
    asked = [
        p.name for p in goals if p.slot.role == "ask" and p.kind not in ("near", "name", *_HEADLINE_KINDS)
    ]
    return (known + asked)[:_MAX_HEADLINES]


@cache
def _kinds() -> Mapping[str, str]:
    return {key_of(name): kind for kind, words in PHRASES["slots"].items() for name in expand(words["names"])}


def _words(name: str) -> str:
    if name in PHRASES["labels"]:
        return PHRASES["labels"][name]
    if len(name) < 7 and name.isalpha() and not name.startswith(("has", "is")):
        return name.lower()  # a plain word, not worth loading the dictionary for
    return " ".join(Heading.of(name).words) or name


def _profile(domain: Domain, name: str, slot: Slot) -> Profile:
    label = slot.label or _words(name)
    label = PHRASES["labels"].get(label, label)
    if slot.kind == "boolean":
        # The name may hold the verb that the label leaves out: `takesbookings`, labelled "bookings".
        phrase = _words(name) if _words(name).endswith(label) else " ".join(label.split())
        kind, match = next((kind, m) for kind, shape in _YES_NO_SHAPES if (m := shape.fullmatch(phrase)))
        yes = next(filter(is_yes, domain.values(name)), "yes")
        no = next((value for value in domain.values(name) if not is_yes(value)), "no")
        return Profile(name, slot, label, kind, match[match.lastindex or 0], yes, no)
    return Profile(name, slot, label, _kind(domain, name, slot, label), _GRAMMAR.sub("", label))


def _kind(domain: Domain, name: str, slot: Slot, label: str) -> str:
    kind = _kinds().get(key_of(name)) or _kinds().get(key_of(label))
    if kind is None and not {"price", "cost", "rent", "fee"}.isdisjoint(label.lower().split()):
        kind = "price"
    if kind == "price" and slot.kind == "text" and slot.is_goal:
        kind = "price_level"
    if name == domain.ontology.parent and kind is None:
        kind = "type"
    if kind in ("stars", "price_level", "area", "type") and (slot.kind == "number") != (kind == "stars"):
        kind = None
    return kind or slot.kind
