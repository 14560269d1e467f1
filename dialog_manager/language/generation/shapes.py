"""Which section of templates.toml words a slot, and what that section's fields are."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dialog_manager.domain.domain import Domain
from dialog_manager.language.errands.senses import address_slot, journey, wording_kind
from dialog_manager.language.generation.features import own_clause, predicate_of
from dialog_manager.language.generation.labels import spoken_label, with_acronyms
from dialog_manager.language.grammar import (
    LEXICON,
    MODALS,
    PREPOSITIONS,
    UNCOUNTABLE,
    VERBS,
    after_should,
    after_they,
    head,
    infinitive,
    is_countable,
    is_participle,
    is_plural,
    is_verb_alone,
    is_verb_form,
    negated,
    one_of,
    third_person,
)
from dialog_manager.language.slots import SlotProfile, is_verb, lists_people
from dialog_manager.language.wording import SECTIONS

_SECTION_OF = {label: section for section, labels in LEXICON["sections"].items() for label in labels.split()}
_RELATION_OF = {noun: relation for relation, nouns in LEXICON["relations"].items() for noun in nouns.split()}
_NOUN_OF = {relation: nouns.split()[0] for relation, nouns in LEXICON["relations"].items()} | {
    "is based in": "location",
    "is located in": "location",
    "is made in": "origin",
    "is directed by": "director",
    "is written by": "author",
}
_LOOSE_KINDS = ("text", "person", "position", "date", "relation")
"""Those that say too little of how a slot is worded."""
_TIMED = re.compile(r"(?:start|end|departure|arrival)_(?:time|date)")
_OF_THE_ROW_ITSELF = re.compile(
    r"(?:(?:start|begin|end|finish|depart|leav|arriv|travel|clos|open|show|screen|perform)\w*"
    r"|outbound|event|session|class|kick off|date|day|time|when|at|by|on|of|from|until|local|scheduled| )*"
)
_WHOLE_PRICES = ("price", "cost", "fare", "admission price", "ticket price", "fee")
_ASKED_WITH = {"in": "where", "at": "where", "every": "how often"}
_QUESTION_WORDS = ("who", "what", "which", "how", "why")
_NOT_PLACED = ("aimed", "targeted", "priced", "rated", "specialised", "specialized", "interested")
_NAMED_AFTER_THEIR_KIND = (
    "station",
    "airport",
    "stop",
    "line",
    "street",
    "road",
    "park",
    "college",
    "branch",
)
_QUALITIES = ("sex", "gender", "size")


@dataclass(frozen=True)
class Shape:
    sections: tuple[str, ...]
    """Each replaces some templates of those before it."""
    label: str
    fields: Mapping[str, str] = field(default_factory=dict)
    """Among them `topic`, where "the {label}" cannot be said."""


def shape_of(profile: SlotProfile, domain: Domain) -> Shape:
    label, people = spoken_label(profile, domain.ontology.entity), lists_people(domain)
    if profile.is_yes_no:
        return _feature(profile, label, domain)
    if section := wording_kind(profile.name, domain):
        return (
            _timed(profile, section, label, people) if _TIMED.fullmatch(section) else Shape((section,), label)
        )
    if profile.is_number:
        return _quantity(profile, label)
    return _text(profile, label, domain)


def _clause(predicate: str, people: bool) -> str:
    return f"they {after_they(predicate)}" if people else f"it {predicate}"


def _feature(profile: SlotProfile, label: str, domain: Domain) -> Shape:
    people = lists_people(domain)
    if clauses := own_clause(label):
        fields = {"clause": clauses[0], "denied": clauses[1], "topic": f"whether {clauses[0]}"}
        return Shape(("feature", "condition"), clauses[0], fields)
    verb, rest = predicate_of(profile, label, domain.ontology.entity, "their" if people else "its")
    predicate = f"{verb} {rest}".strip()
    fields = {
        "subject": rest or label,
        "predicate": predicate,
        "denied": negated(predicate),
        "infinitive": after_should(predicate),
        "clause": _clause(predicate, people),
        "topic": f"whether {_clause(predicate, people)}",
    }
    return Shape(
        ("feature", "has") if verb == "has" else ("feature",), with_acronyms(profile.subject, profile), fields
    )


def _timed(profile: SlotProfile, section: str, label: str, people: bool) -> Shape:
    if _OF_THE_ROW_ITSELF.fullmatch(label):
        if profile.slot.kind == "time" and label.startswith(("open", "clos")):
            section = "opening_time" if label.startswith("open") else "closing_time"
        return Shape((section,), label)
    if _is_sentence(label):
        return _quoted(label)
    if predicate := _predicate_in(profile, label):  # "available from"
        return _relation(predicate, label, people)
    subject, kind = re.sub(r" (?:time|date)$|^(?:time|date) of ", "", label), profile.slot.kind
    return Shape((f"other_{kind}",), label if subject != label else f"{label} {kind}", {"subject": subject})


def _quantity(profile: SlotProfile, label: str) -> Shape:
    section = profile.kind if profile.kind in SECTIONS else "floor" if label == "floor" else "number"
    if label.startswith(("min", "max")) and profile.limit and section in ("capacity", "age"):
        section = "number" if section == "age" else "fewest" if profile.limit == "<=" else "most"
    if section == "price" and (label in _WHOLE_PRICES or label.endswith((" fee", " charge"))):
        return Shape((section, "whole_price" if label in _WHOLE_PRICES else "surcharge"), label)
    if section == "capacity":
        return Shape((section,), "number of people" if label in ("serves", "sleeps") else label)
    if section != "number":
        return Shape((section,), label)
    if label == "aged":
        return Shape(("age",), "age")
    if is_participle(label):
        return (
            Shape((section, "dated"), "year", {"subject": label})
            if not profile.slot.unit
            else Shape((section,), f"amount {label}")
        )
    if landmark := re.fullmatch(r"distance (?:to|from) (?:the )?(.+)", label):
        return Shape((section, "distant"), f"distance to the {landmark[1]}", {"subject": landmark[1]})
    if label in ("quantity", "quantity available", "quantity in stock", "stock"):
        return Shape((section, "stock"), "quantity available")
    if bound := re.fullmatch(r"(minimum|maximum) (.+)", label):
        if is_plural(bound[2]) and not profile.slot.unit:
            return Shape((section,), f"{bound[1]} number of {bound[2]}")
    elif profile.slot.unit and head(label) in UNCOUNTABLE:
        return Shape(("amount",), label)
    counted = re.sub(r"^(?:number|num|no) of | (?:count|won|offered|provided)$", "", label)
    if not is_plural(counted) or profile.slot.unit:
        return Shape((section,), label)
    sections = ("counted", "capacity") if _SECTION_OF.get(counted) == "capacity" else ("counted",)
    return Shape(sections, counted, {"subject": counted, "topic": f"the number of {counted}"})


def _text(profile: SlotProfile, label: str, domain: Domain) -> Shape:
    section, people = profile.kind, lists_people(domain)
    if section in _LOOSE_KINDS:
        if predicate := _predicate_in(profile, label):
            return _relation(predicate, label, people)
        *noun, last = label.split()
        if noun and is_plural(" ".join(noun)) and last in LEXICON["actives"]:  # "languages spoken"
            return _relation(LEXICON["actives"][last], label, people, " ".join(noun))
        if len(noun) == 1 and noun[0].endswith("s") and infinitive(noun[0]) in VERBS and is_plural(last):
            return _relation(noun[0], label, people, last)  # "covers postcodes"
        by_head = _SECTION_OF.get(last) in ("comment", "graded", "holding")
        section = _SECTION_OF.get(last if by_head else label, "text")
        if predicate := "speaks" if section == "language" and people else _RELATION_OF.get(label):
            return _relation(predicate, label, people, label)
        if section == "text" and _is_sentence(label):
            return _quoted(label)
        column = domain.venues.columns.get(profile.name)  # a logged act may hold a slot that the domain lacks
        section = _by_values(section, label, column.values[:20] if column else ())
        if section == "text" and " or " in label:
            return Shape(("state", "either"), label, {"topic": f"whether {_clause(f'is {label}', people)}"})
    if section == "destination" and address_slot(domain) and not journey(domain):
        return Shape(("city",), "destination" if label == "where to" else label)  # a hotel goes nowhere
    if section == "text" and profile.slot.separator and is_plural(label):
        section = "several"
    if section in ("text", "rating") and label.endswith("rating"):
        section = "graded"
    section = "sized" if section == label == "size" else section
    return Shape((section, "state") if label in _QUALITIES else (section,), label)


def _by_values(section: str, label: str, values: Sequence[str]) -> str:
    """The section, where the values say more than the label does."""
    if section == "floor":
        return section if all(map(str.isdecimal, values)) else "storey"
    if section == "compartment":  # "in aisle A1", but "in Studio 1"
        return section if all(len(value) < 5 and " " not in value for value in values) else "city"
    # "With a dark roast". A station or a street is no part of the row, and its values are names.
    noun = one_of(head(label))
    sorts = [value for value in values if value.islower() and value.endswith(f" {noun}")]
    is_part = section in ("text", "graded") and noun not in _NAMED_AFTER_THEIR_KIND
    return "holding" if is_part and 2 * len(sorts) > len(values) else section


def _is_sentence(label: str) -> bool:
    """Whether it has a subject of its own, as "who can apply" and "music ends at" have."""
    first, *rest = label.split()
    asks = (bool(rest) and first in _QUESTION_WORDS) or not MODALS.isdisjoint(rest[:-1])
    return asks or _lacks_only_its_end(label)


def _lacks_only_its_end(label: str) -> bool:
    """ "Music ends at", "staff speak"."""
    first, *rest = label.split()
    if len(rest) == 1:
        return (is_plural(first) or first == "staff") and is_verb_alone(third_person(rest[0]))
    return bool(rest) and rest[-1] in PREPOSITIONS and is_verb_form(rest[-2])


def _quoted(label: str) -> Shape:
    """A label that is a sentence with a gap takes the value there. Any other is read out as it stands."""
    if who := re.fullmatch(rf"who ((?:{'|'.join(MODALS)}) .+)", label):
        gap = {"before": "", "after": f" {who[1]}"}
    elif what := re.fullmatch(r"what to (\w+)", label):
        gap = {"before": f"you should {what[1]} ", "after": ""}
    elif _lacks_only_its_end(label) and label.split()[0] not in _QUESTION_WORDS:
        subject = label.split()[0]
        is_one = is_countable(subject) and not is_plural(subject)
        gap = {"before": f"{'the ' * is_one}{label} ", "after": ""}
    else:
        return Shape(("quoted",), label, {"topic": f'"{label}"'})
    return Shape(("quoted", "gap"), label, {"topic": f'"{label}"', **gap})


def _predicate_in(profile: SlotProfile, label: str) -> str | None:
    """That of a label which is the beginning of a sentence about the row: "made in", "goes well with"."""
    first, *rest = label.split()
    open_ended = bool(rest) and rest[-1] in PREPOSITIONS
    if open_ended and (is_participle(first) or first.endswith(("able", "ible"))):
        return f"is {label}"
    if first in ("first", "last") and len(rest) == 1 and is_participle(rest[0]):
        return f"was {label} on"
    if (open_ended and first.endswith("s") and infinitive(first) in VERBS) or is_verb_alone(label):
        return label
    if profile.kind != "relation" or label != profile.label:
        return None
    if first.endswith("s"):
        return label
    return " ".join([third_person(first), *rest]) if is_verb(label) else f"is {label}"


def _relation(predicate: str, label: str, people: bool, noun: str | None = None) -> Shape:
    fields = {
        "predicate": predicate,
        "relative": predicate.removeprefix("is ") if predicate.startswith("is ") else f"that {predicate}",
    }
    if noun := noun or _NOUN_OF.get(predicate):
        return Shape(("related",), noun, fields)
    stem, _, preposition = predicate.rpartition(" ")
    word, asked = "who" if preposition == "by" else "what", predicate
    last = stem.rpartition(" ")[2]
    if preposition in _ASKED_WITH and is_participle(last) and last not in _NOT_PLACED:
        word, asked = _ASKED_WITH[preposition], stem
    fields |= {
        "question": f"{word} should {'they' if people else 'it'} {after_should(asked)}",
        "topic": f"{word} {_clause(asked, people)}",
        "word": word,
        "asked": asked,
    }
    return Shape(("related", "relation"), label, fields)
