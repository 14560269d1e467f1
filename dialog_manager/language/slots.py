"""What a slot's name says about it in English: its label, its kind, and what a yes-or-no slot is about."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from dialog_manager.domain.cells import truth
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.english import PHRASES, expand, key_of, split_compound

_WORD_BREAK = re.compile(r"[\s_]+|(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])")
_UNIT = re.compile(r"\s*[(\[]([^()\[\]]{1,12})[)\]]$")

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
    unit: str = ""
    """From a label such as "weight (kg)"."""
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


def profiles(domain: Domain) -> Mapping[str, Profile]:
    return {name: _profile(domain, name, slot) for name, slot in domain.ontology.slots.items()}


@cache
def _kinds() -> Mapping[str, str]:
    return {key_of(name): kind for kind, words in PHRASES["slots"].items() for name in expand(words["names"])}


@cache
def _spelt_out() -> Mapping[str, str]:
    """Names that the dictionary would split wrongly, or not at all."""
    names = [name for words in PHRASES["slots"].values() for name in expand(words["names"])]
    whole = {"postcode": "postcode", "website": "website", "addr": "address", "wifi": "wifi"}
    return (
        {name.replace(" ", ""): name for name in names}
        | whole
        | dict.fromkeys(("phone", "tel"), "phone number")
    )


def _label(name: str) -> str:
    parts = [
        part if part.isupper() and len(part) < 4 else part.lower() for part in _WORD_BREAK.split(name) if part
    ]
    if len(parts) != 1:
        return " ".join(parts) or name
    if len(parts[0]) < 7 and not parts[0].startswith(("has", "is")):  # too short to be worth the dictionary
        return _spelt_out().get(parts[0], parts[0])
    return _spelt_out().get(parts[0]) or " ".join(split_compound(parts[0]))


def _profile(domain: Domain, name: str, slot: Slot) -> Profile:
    label = slot.label or _label(name)
    if slot.kind == "boolean":
        values = domain.values(name)
        kind, match = next(
            (kind, m) for kind, shape in _YES_NO_SHAPES if (m := shape.fullmatch(" ".join(label.split())))
        )
        yes = next(filter(is_yes, values), "yes")
        no = next((value for value in values if not is_yes(value)), "no")
        return Profile(name, slot, label, kind, match[match.lastindex or 0], yes=yes, no=no)
    unit = _UNIT.search(label)
    label = label[: unit.start()] or label if unit else label
    subject = re.sub(r"^(?:number|num|no) of | (?:range|class|rating|level|type|count|name|size)$", "", label)
    return Profile(
        name, slot, label, _kind(domain, name, slot, label), subject, slot.unit or (unit[1] if unit else "")
    )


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
