"""The words that may point to a task: what people call it, its slots' labels, and its values."""

import re
from collections.abc import Iterator

from dialog_manager.acts import NAME
from dialog_manager.domain.cells import fold
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.language.english import is_everyday, is_word
from dialog_manager.language.errands.senses import hub, journey, noun_of, stops

# What else people say when they want a thing that tables are often named for.
_CALLED = {
    "hotel": (
        "(?:places?|somewhere) (?:for (?:me|us) )?to (?:stay|sleep)|lodging|accomm?odations?|guest ?houses?"
        "|rooms?|motel"
    ),
    "restaurant": (
        "places? to (?:eat|dine)|somewhere to"
        " eat|eat|dine|dining|a table|food|cuisine|dinner|lunch|hungry|rest[au]+r[au]+nts?"
    ),
    "attraction": (
        "places? to (?:go|visit|see)|(?:things?|something)(?: fun|"
        " interesting)? to (?:do|see)|sights?(?:eeing)?|entertainment|(?:is|there) to (?:do|see)"
    ),
    "train": "rail(?:way)?",
    "flight": "fly(?:ing)?|plane",
    "bus": "coach",
    "taxi": "cab|ride|lift",
    "movie": "films?|cinema",
    "film": "movies?|cinema",
    "song": "music|tunes?|listen",
    "event": "(?:things?|something)(?: fun| interesting)? to do|what's on",
    "apartment": "flats?|place to (?:live|rent)",
}
# What they do there.
_DOINGS = {"hotel": r"stay(?:ing)?|nights|check(?:ing)?[- ]in|sleep", "restaurant": r"serv(?:es?|ing)|meal"}
_TRAVELS = r"depart(?:s|ing|ure)?|leav(?:e|es|ing)|arriv(?:e|es|ing|al)|travel(?:l?ing)?"
SORTS = re.compile("food|cuisine|genre|type|category|kind|special")
"""Slots whose values, as "Italian" and "comedy", say what sort of thing a row is."""
_KINDS = (
    "name",
    "type",
    "sort",
    "stop",
    "home",
    "value",
    "part",
    "label",
    "common",
)  # the most telling first
_MOST_VALUES = 20_000


def key_of(word: str) -> str:
    """A phrase is looked up by those of its words, joined, and without a last "s"."""
    return "".join(re.findall(r"[^\W_]+", fold(word).replace("&", "and")))


class Vocabulary:
    def __init__(self, name: str, task: Domain) -> None:
        self.noun = noun_of(name, task)
        called = name.lower().replace("_", " ").removesuffix("s")
        nouns = sorted({self.noun, task.ontology.entity, called} - {"place", "item"})
        sources = {
            "noun": [f"{re.escape(noun)}(?:e?s)?" for noun in nouns],
            "called": [_CALLED[noun] for noun in nouns if noun in _CALLED],
            "doing": [_DOINGS[noun] for noun in nouns if noun in _DOINGS] + [_TRAVELS] * bool(journey(task)),
        }
        self.patterns = {kind: rf"\b(?:{'|'.join(own)})\b" for kind, own in sources.items() if own}
        self.kinds: dict[str, str] = {}
        """What each phrase is in the table."""
        for phrase, kind in sorted(_phrases(task), key=lambda each: _KINDS.index(each[1])):
            if len(key := key_of(phrase.lower().removeprefix("the ")).removesuffix("s")) > 2:
                self.kinds.setdefault(key, kind)


def _phrases(task: Domain) -> Iterator[tuple[str, str]]:
    towns = dict.fromkeys(stops(task), "stop") | {hub(task) or "": "home"}
    for name, slot in task.ontology.slots.items():
        if name != NAME:
            yield from ((word, "label") for word in (slot.label or name, *slot.aliases))
        yield from ((synonym, "value") for synonyms in slot.synonyms.values() for synonym in synonyms)
        for value in (
            task.values(name)[:_MOST_VALUES] if slot.is_goal and slot.kind in ("text", "person") else ()
        ):
            words = value.lower().removeprefix("the ").split()
            if name in ("type", "category"):
                yield from ((value, "type"), *((word, "part") for word in words[1:][-1:]))
            elif SORTS.search(name):
                yield value, "sort"
            elif (all(map(is_everyday, words)) and not words[2:]) or value.title() in WEEKDAYS:
                yield value, "common"
            else:
                yield value, "name" if name == NAME else towns.get(value, "value")
            if name == NAME:
                starts = (words[:size] for size in (1, 2) if words[size:])
                yield from (
                    (" ".join(start), "part")
                    for start in starts
                    if not all(map(is_everyday, start)) and (start[1:] or not is_word(start[0]))
                )
