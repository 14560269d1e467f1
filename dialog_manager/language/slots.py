"""What a slot's name says about it in English: its label, its kind, and what a yes-or-no slot is about."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from weakref import WeakKeyDictionary

from dialog_manager.domain.cells import truth
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.number import currency_of
from dialog_manager.domain.ontology import Slot, fold
from dialog_manager.importing.headings import Heading
from dialog_manager.language.english import PHRASES, expand, key_of
from dialog_manager.language.grammar import infinitive

_GRAMMAR = re.compile(r"^(?:number|num|no) of | (?:range|class|rating|level|type|count|name|size)$")

# fmt: off
_HEADLINE_KINDS = (
    "type", "food", "cuisine", "stars", "maker", "brand", "attribute", "colour", "level", "price_level",
    "area", "city", "origin", "source", "destination", "day", "price",
)
# fmt: on
# A slot is of these kinds only if it holds numbers, and of those only if it does not.
_NUMBER_KINDS = ("stars", "age", "span", "pages", "capacity", "seats", "duration")
_TEXT_KINDS = (
    "price_level",
    "area",
    "type",
    "level",
    "day",
    "attribute",
    "relation",
    "destination",
    "source",
)
_PLACE_KINDS = ("address", "area", "near", "city")
_LIMIT = re.compile(r"^(min|max)(?:imum)? ")
_ORIGINS = ("country", "region", "origin", "country of origin")
_PREPOSITIONS = ("with", "for", "of", "in", "to", "on", "by", "from", "at")
_MAX_HEADLINES = 6

_VERBS = frozenset(PHRASES["verbs"].split())
_TARIFFS = frozenset(PHRASES["tariffs"].split())
_ADJECTIVES = tuple(PHRASES["adjectives"].split())
# How the label of a yes-or-no slot reads, tried in order. The kinds are sections of templates.toml.
_YES_NO_SHAPES = (
    ("allows", re.compile(r"(?:allows? (.+)|(.+) (?:allowed|welcome|permitted|ok))")),
    ("takes", re.compile(r"(?:takes?|accepts?) (.+)")),
    ("serves", re.compile(r"serves? (.+)")),
    (
        "is",
        re.compile(
            r"is (.+)|(.*(?:[^e]ed|[ai]ble|proof|less|ous|ful| free| friendly| safe| resistant)"
            rf"|(?:in|on|for|open|good|safe|suitable) (?!air|plan).+|(?:accept|tak)ing .+"
            rf"|{'|'.join(_ADJECTIVES)})"
        ),
    ),
    (
        "has",
        re.compile(
            r"(?:has |have |with |offers |includes |number (?:of )?)?(.+?)(?: available| included)?\??"
        ),
    ),
)


@dataclass(frozen=True)
class SlotProfile:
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
    def limit(self) -> str | None:
        """How a slot such as "minimum age" must compare with the user's own number, if it is one."""
        if limit := _LIMIT.match(self.label):
            return "<=" if limit[1] == "min" else ">="
        return ">=" if self.kind in ("capacity", "seats") else None  # room to spare does no harm

    @property
    def is_number(self) -> bool:
        return self.slot.kind == "number"


def is_yes(value: str) -> bool:
    return truth(value) is True


_profiles: WeakKeyDictionary[Domain, Mapping[str, SlotProfile]] = WeakKeyDictionary()


def profiles(domain: Domain) -> Mapping[str, SlotProfile]:
    if domain not in _profiles:
        found = {name: _profile(domain, name, slot) for name, slot in domain.ontology.slots.items()}
        money = [p for p in found.values() if p.kind == "number" and currency_of(p.slot.unit)]
        if money and all(profile.kind not in ("price", "salary") for profile in found.values()):
            found[money[0].name] = replace(money[0], kind="price")  # whatever it is called
        _profiles[domain] = found
    return _profiles[domain]


def type_slot(domain: Domain) -> str | None:
    """The slot whose values are what venues are called: "hotel", "boots"."""
    return next((name for name, profile in profiles(domain).items() if profile.kind == "type"), None)


def lists_places(domain: Domain) -> bool:
    """Whether the rows are somewhere to go, as opposed to things."""
    names = (each or "" for name, slot in domain.ontology.slots.items() for each in (name, slot.label))
    located = any(_kinds().get(key_of(each)) in _PLACE_KINDS and each not in _ORIGINS for each in names)
    return located or _is_one_of(domain, "place_nouns")


def lists_people(domain: Domain) -> bool:
    heading = key_of(domain.ontology.slots["name"].column or "")
    specialists = domain.ontology.entity.endswith("ist") and not domain.ontology.entity.endswith("list")
    return (
        specialists or _is_one_of(domain, "person_nouns") or heading in ("fullname", "firstname", "forename")
    )


def _is_one_of(domain: Domain, nouns: str) -> bool:
    return domain.ontology.entity.lower().rpartition(" ")[2] in PHRASES[nouns].split()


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


def _profile(domain: Domain, name: str, slot: Slot) -> SlotProfile:
    label = slot.label or _words(name)
    label = PHRASES["labels"].get(label) or _in_spoken_order(label)
    if slot.kind == "boolean":
        # The name may hold the verb that the label leaves out: `takesbookings`, labelled "bookings".
        phrase = _words(name) if _words(name).endswith(label) else " ".join(label.split())
        kind, match = next((kind, m) for kind, shape in _YES_NO_SHAPES if (m := shape.fullmatch(phrase)))
        yes = next(filter(is_yes, domain.values(name)), "yes")
        no = next((value for value in domain.values(name) if not is_yes(value)), "no")
        return SlotProfile(name, slot, label, kind, match[match.lastindex or 0], yes, no)
    return SlotProfile(name, slot, label, _kind(domain, name, slot, label), _GRAMMAR.sub("", label))


def _kind(domain: Domain, name: str, slot: Slot, label: str) -> str:
    kind = _kind_by_name(domain, name, label)
    numeric = slot.kind == "number"
    if kind == "price" and slot.kind == "text" and slot.is_goal:
        return "price_level"
    if kind in ("span", "duration") and not numeric:
        return "days" if label == "days" else "date" if label.endswith("time") else slot.kind
    if kind in (_TEXT_KINDS if numeric else _NUMBER_KINDS):
        return slot.kind
    sorts = label == "category" and name != domain.ontology.parent and not _is_one_of(domain, "general_nouns")
    if kind == "type" and (sorts or _are_adjectives(domain.values(name))):  # "a red wine", "a strategy game"
        return "attribute"
    if (kind == "food" or label in _ORIGINS) and not lists_places(domain):
        return "cuisine" if kind == "food" else "origin"  # a recipe is Italian, and serves no Italian food
    return kind or slot.kind


def _kind_by_name(domain: Domain, name: str, label: str) -> str | None:
    words = label.lower().split() or [label]
    for each in (f"{domain.ontology.entity} {label}", name, label, _LIMIT.sub("", label)):
        if kind := _kinds().get(key_of(each)):
            return kind
    if words[0] == "distance" or words == ["age", "years"]:
        return words[0]
    if (kind := _kinds().get(key_of(words[-1]))) and PHRASES["slots"][kind].get("head"):
        return kind
    if not {"price", "cost", "rent", "fee"}.isdisjoint(words) or (
        words[1:] == ["rate"] and words[0] in _TARIFFS
    ):
        return "price"
    if (len(words) == 2 and words[1] in _PREPOSITIONS) or (words[0].endswith("s") and is_verb(label)):
        return "relation"  # "pairs with", "suitable for", "contains"
    return "type" if name == domain.ontology.parent else None


def is_verb(label: str) -> bool:
    """ "Speaks", "arrive by"."""
    first, *rest = label.lower().split() or [""]
    return infinitive(first) in _VERBS and all(word in _PREPOSITIONS for word in rest)


def _in_spoken_order(label: str) -> str:
    """A heading may be written for sorting, as "price double" is, or say a word twice."""
    words = list(dict.fromkeys(label.split()))
    sorted_first = len(words) == 2 and words[0] in ("price", "cost", "rate", "fee") and words[1] in _TARIFFS
    return " ".join(reversed(words) if sorted_first else words)


def _are_adjectives(values: Sequence[str]) -> bool:
    return 2 * sum(fold(value) in _ADJECTIVES for value in values[:20]) > len(values[:20])
