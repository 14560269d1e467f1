"""A heading, which was written to fit a column, as a phrase that can be said."""

import re

from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.domain.kinds.number import currency_of
from dialog_manager.importing.headings import Heading
from dialog_manager.language.english import PHRASES
from dialog_manager.language.grammar import LEXICON
from dialog_manager.language.slots import SlotProfile

_ACRONYMS = frozenset(LEXICON["acronyms"].split())
_PERIOD = "hour|day|night|week|month|year|person"
_TRAIT = "type|kind|category|date|time|location|address|city|description|code|status|size|price"
_TARIFF = re.compile(rf"admission|entry|(?:half|full) (?:{_PERIOD})|{'|'.join(PHRASES['tariffs'].split())}")
_IN_ANY = (
    (r"\breq d\b", "required"),
    (r"\bp h\b", "per hour"),
    (r"\b(check|drop|pick|hook|sign|walk) (in|out|off|up)\b", r"\1-\2"),
)
_IN_NOUNS = (
    (rf"^(price|cost|rate|fee|rent) ({_PERIOD})$", r"\1 per \2"),  # the stroke of `Price/night` is lost
    (r"(?<=[a-z]) (?:[01] \d+|out of \d+)$", ""),  # the scale of `Strength (1-5)`
    (r"^(years|months) (experience|service)$", r"\1 of \2"),
    (r"^(.*\b(?:age|price|size|fee|cost|rate|rent))s? from$", r"minimum \1"),
    (r"^(.*\b(?:age|price|size|fee|cost|rate|rent))s? (?:up )?to$", r"maximum \1"),
    (r"^(price|cost|rate|fee) (\d+ [a-z]+)$", r"\1 for \2"),
    (r"^from (\w+)$", r"departure \1"),
    (r"^to (\w+)$", r"arrival \1"),
    (r"(?<=\w) (?:name|required|needed)$", ""),
    (r"^(\w+ )?(?:phone|telephone|mobile)$", r"\g<0> number"),
    (r"^(best|use|sell) (before|by)$", r"\1-\2 date"),
    (r"^(?!amount|balance|rent|fee|payment|total)\w+ (?:due|expiry)$", r"\g<0> date"),
    (r"^address (?:line )?1$", "address"),
    (r"^about (?:me|us|you)$", "description"),
    # The questions of a form
    (r"^how many (.+)", r"\1"),
    (r"^how much (?:is|are|does|do) .+", "price"),
    (r"^how long .+", "duration"),
    (r"^when .+", "schedule"),
    (r"^where (?!to$|from$).+", "location"),
    (r"^who .*(?:contact|call|ask|speak to).*", "contact"),
    (r"^(?:anything|any other|tell us|describe|why) .+", "notes"),
)


def spoken_label(profile: SlotProfile, entity: str) -> str:
    """A label that the owner chose, and that is no copy of the heading, is taken at its word."""
    label = " ".join(LEXICON["abbreviations"].get(word, word) for word in profile.label.split())
    label = re.sub(r"\b(\w+) \1\b", r"\1", label)
    for pattern, replacement in (*_IN_ANY, *(() if profile.is_yes_no else _IN_NOUNS)):
        label = re.sub(pattern, replacement, label)
    own = re.escape(entity)
    label = re.sub(rf"^{own} ({_TRAIT})$|^({_TRAIT}) of (?:the )?{own}$", r"\1\2", label)
    if profile.is_number and currency_of(profile.slot.unit):
        label = f"price {label}" if label.startswith("per ") else label
        label = f"{label} price" if _TARIFF.fullmatch(label) else label
    if label != profile.label and _is_chosen(profile):
        return profile.label
    return with_acronyms(label, profile) or profile.label


def with_acronyms(text: str, profile: SlotProfile) -> str:
    """Those that are well known, and those that the heading shows, as `CQC rating` and `Cost per kWh` do."""
    heading = "" if (profile.slot.column or "").isupper() else profile.slot.column or ""
    shown = {word.lower(): word for word in re.findall(r"\b(?:[A-Z]{2,5}|[a-z][A-Z][a-z]?)\b", heading)}
    shown.pop("ok", None)
    shown |= {form.lower(): form for day in WEEKDAYS for form in (day, f"{day}s")}
    return " ".join(word.upper() if word in _ACRONYMS else shown.get(word, word) for word in text.split())


def _is_chosen(profile: SlotProfile) -> bool:
    slot = profile.slot
    return slot.label not in (None, Heading.of(slot.column or profile.name).label(slot.kind))
