"""The words of one domain: every way to name its slots and values."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal, NamedTuple

from dialog_manager.acts import DONTCARE, NAME
from dialog_manager.domain.domain import Domain
from dialog_manager.language.english import (
    COMMON_WORDS,
    FUNCTION_WORDS,
    NAME_WORDS,
    PHRASES,
    PRAISE,
    PUNCTUATION,
    cues,
    expand,
    is_number,
    key_of,
    tokenise,
)
from dialog_manager.language.scales import MAX_GRADES
from dialog_manager.language.slots import SlotProfile, lists_places, profiles, type_slot
from dialog_manager.language.thesaurus import other_words, synonyms

PART_SCORE = 0.8
"""For a part of a value that stands for the whole: "station" for "railway station"."""
FEW_VALUES = 500
"""Among more than these, a part of a value or another word for it would too often be a guess."""
_MAX_VALUES_SHARING_A_PART = 6
_SORTINGS = ("genre", "category", "style")
_PLAIN_NAME = COMMON_WORDS | NAME_WORDS
_COUNTED = re.compile(r"\d+(\.\d+)? [^\W\d]")
_AROUND_A_SUBJECT = re.compile(r"^(?:(?:good|safe|suitable) (?:with|for)|for|free) | friendly$")


class Sense(NamedTuple):
    """One thing that a phrase can mean."""

    role: Literal["value", "slot", "question", "any"]
    slot: str
    values: tuple[str, ...] = ()
    """More than one where the phrase fits each of them: "amd" for all such processors."""
    score: float = 1.0
    op: str = "="
    """`!=` for the lack of a feature ("unfurnished"); a bound for "cheap" where prices are numbers."""
    vague: bool = False
    """It means this only where the slot is the topic: "medium" for "moderate"."""


class Lexicon:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.profiles = profiles(domain)
        self.senses: dict[str, tuple[Sense, ...]] = {}
        """By `key_of` the phrase."""
        self.plain_phrases: set[tuple[str, ...]] = set()
        """Phrases made of common words only, which count only when spaced like this."""
        self.entity = key_of(domain.ontology.entity)
        self.type_slot = type_slot(domain)
        self.lists_places = lists_places(domain)
        self.longest = 6
        """The most words that a phrase has, as the user may space it."""
        for profile in self.profiles.values():
            self._add_slot(profile)
        searchable = [p for p in self.profiles.values() if p.slot.is_goal and not p.is_yes_no]
        for profile in searchable:
            self._add_values(profile)
        for profile in self.profiles.values():
            self._add_general_words(profile)
        for profile in searchable:
            if profile.name != NAME and not profile.is_number:
                self._add_parts(profile.name)
                self._add_umbrellas(profile.name)
        self.name_words: dict[str, list[str]] = defaultdict(list)
        """The names that hold each word, in a table small enough for one word to tell."""
        self._add_short_names()
        self.numbered = {
            profile.name: by_number
            for profile in searchable
            if profile.name != NAME and not profile.is_number
            if (by_number := _by_number(domain.values(profile.name)))
        }
        """For each slot whose texts begin with numbers, the value that each number stands for."""

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, profile in self.profiles.items() if profile.kind == kind]

    def teach(self, phrase: str, slot: str, value: str | None) -> None:
        """Another name for a slot, or for a value wherever it is held: a town may be an origin or a goal."""
        if slot in self.profiles and value is None:
            self._add(phrase, Sense("slot", slot))
        key, known = key_of(phrase), self.senses.get(key_of(value), ()) if value else ()
        for other in (sense for sense in known if sense.values == (value,)):
            self.senses[key] = tuple(sense for sense in self.senses.get(key, ()) if sense[:2] != other[:2])
            self._add(phrase, other)

    def is_title(self, slot: str, value: str) -> bool:
        """Whether the table is named after this one of its types, as that of hotels and guest houses is."""
        ontology = self.domain.ontology
        title = PurePath(ontology.table or ontology.database or "").stem.lower()
        types = self.domain.values(slot) if slot == self.type_slot else ()
        return len(types) > 1 and [each for each in types if each.lower() in title] == [value]

    def _add(self, phrase: str, sense: Sense, only_if_new: bool = False) -> None:
        if not PUNCTUATION.isdisjoint(words := tokenise(phrase)):
            words = [word for word in words if word not in PUNCTUATION]
        if len(words) > 1 and words[0] == "the" and sense.slot == NAME and not _PLAIN_NAME.issuperset(words):
            del words[0]
        if sense.role == "slot" and sense.slot != NAME and "".join(words) == self.entity != sense.slot:
            return  # an "event" is not the city of the event
        if COMMON_WORDS.issuperset(words):
            self.plain_phrases.add(tuple(words))
        if len(words) >= self.longest:
            self.longest = min(len(words) + 1, 24)
        key = "".join(words)
        if (known := self.senses.get(key)) is None:
            self.senses[key] = (sense,)
        elif (not only_if_new or _are_parts(sense, *known)) and all(
            other[:2] != sense[:2] for other in known
        ):
            self.senses[key] = (*known, sense)

    def _add_slot(self, profile: SlotProfile) -> None:
        for phrase in (profile.name, profile.label, *profile.slot.aliases):
            if phrase not in PRAISE:  # the "good" of "good with children"
                self._add(phrase, Sense("slot", profile.name))

    def _add_values(self, profile: SlotProfile) -> None:
        name = profile.name
        if not profile.is_number:
            for value in self.domain.values(name):
                if value != DONTCARE:
                    self._add(value, Sense("value", name, (value,)))
        for value, own in profile.slot.synonyms.items():
            position = self.domain.position(name, value)
            for synonym in own if position is not None else ():
                self._add(synonym, Sense("value", name, (self.domain.values(name)[position or 0],)))

    def _add_general_words(self, profile: SlotProfile) -> None:
        name, as_slot = profile.name, Sense("slot", profile.name)
        self._add(profile.subject, as_slot)
        for word in ("kind", "type", "sort") if profile.kind == "type" else ():
            self._add(f"{word} of {self.domain.ontology.entity}", as_slot)
        for word in ("kind", "type") if profile.label in _SORTINGS and self.type_slot is None else ():
            self._add(word, as_slot)
        if profile.is_yes_no:
            subject = _AROUND_A_SUBJECT.sub("", profile.subject)
            own = profile.slot.synonyms.get(profile.yes, ())
            for phrase in (subject, *own, *synonyms(key_of(subject), "names", "also", "as_feature")):
                self._add(phrase, as_slot)
                self._add(f"free {phrase}", as_slot)
            if profile.kind == "is":
                lack = f"out of {subject[3:]}" if subject.startswith("in ") else f"un{subject}"
                self._add(lack, Sense("slot", name, op="!="))
        elif profile.kind == "price" and profile.slot.is_goal and not self.of_kind("price_level"):
            prices = sorted((value for value in self.domain.values(name) if " " not in value), key=float)
            if prices and float(prices[0]) == 0:
                self._add("free", Sense("value", name, (prices[0],)))
            for grade, op, third in (("cheap", "<=", 1), ("expensive", ">=", 2)) if prices else ():
                for phrase in other_words(grade):
                    self._add(phrase, Sense("value", name, (prices[len(prices) * third // 3],), op=op))
        elif profile.slot.is_goal and name != NAME and len(self.domain.values(name)) <= FEW_VALUES:
            for value in self.domain.values(name):
                key = key_of(value)
                for phrase in other_words(key):
                    if not self.is_value(key_of(phrase)):
                        self._add(phrase, Sense("value", name, (value,)))
                for phrase in synonyms(key, "when_asked"):
                    self._add(phrase, Sense("value", name, (value,), vague=True))
        kinds = [
            profile.kind,
            *(kind for kind, other in PHRASES["stand_ins"].items() if profile.kind in other),
        ]
        for kind in kinds:
            words = PHRASES["slots"].get(kind, {})
            names = words.get("names", ()) if words.get("shared", True) else ()
            score = 1.0 if kind == profile.kind else 0.5
            for phrase in expand([*names, *words.get("aliases", ())]):
                self._add(phrase, Sense("slot", name, score=score))
            for phrase in expand(words.get("question", ())):
                self._add(phrase, Sense("question", name, score=score))
            for phrase in expand(words.get("any", ())) if profile.slot.is_goal else ():
                self._add(phrase, Sense("any", name))
        if " " in profile.label and (head := profile.label.split()[-1]) in ("day", "time"):
            self._add(f"what {head}", Sense("question", name, score=0.5), only_if_new=True)
        for word in profile.subject.split():  # "memory" for "system memory"
            if len(word) > 3 - profile.is_yes_no and word not in COMMON_WORDS and (word,) not in cues():
                self._add(word, Sense("slot", name, score=0.5), only_if_new=True)

    def is_value(self, key: str) -> bool:
        return any(
            sense.role == "value" and sense.slot != NAME and not sense.vague
            for sense in self.senses.get(key, ())
        )

    def _add_parts(self, slot: str) -> None:
        values = self.domain.values(slot)
        holders: dict[str, list[str]] = defaultdict(list)
        for value in values if len(values) <= FEW_VALUES else ():
            for part in dict.fromkeys(_ends(tokenise(value)[:12])):
                holders[part].append(value)
            if _COUNTED.match(value):  # "3 stars" for "3 guide stars"
                holders[f"{value.split()[0]} {value.split()[-1]}"].append(value)
        for part, whole in holders.items():
            if len(whole) <= _MAX_VALUES_SHARING_A_PART and key_of(part) != self.entity:
                self._add(part, Sense("value", slot, tuple(whole), PART_SCORE), only_if_new=True)

    def _add_umbrellas(self, slot: str) -> None:
        values = {key_of(value): value for value in self.domain.values(slot)[:FEW_VALUES]}
        for pattern, covered in PHRASES["umbrellas"].items():
            if len(held := tuple(values[key] for key in covered if key in values)) > (len(covered) > 2):
                for phrase in expand([pattern]):
                    self._add(phrase, Sense("value", slot, held), only_if_new=True)

    def _add_short_names(self) -> None:
        """ "Metropole" for "Hotel Metropole", where no other name shortens to it; a chain's name for all."""
        types = self.domain.values(self.type_slot) if self.type_slot else ()
        generic = {self.domain.ontology.entity, *map(str.lower, types), *NAME_WORDS}
        holders: dict[str, list[str]] = defaultdict(list)
        for name in self.domain.values(NAME):
            words = name.lower().removeprefix("the ").replace("guest house", "guesthouse").split()
            if len(words) > 1 and words[-1] in generic:
                holders[" ".join(words[:-1])].append(name)
            elif len(words) > 1 and words[0] in generic:
                holders[" ".join(words[1:])].append(name)
        if len(self.domain.values(NAME)) <= FEW_VALUES:
            for name in self.domain.values(NAME):
                words = name.lower().removeprefix("the ").split()
                for word in dict.fromkeys(tokenise(name)):
                    self.name_words[word].append(name)
                if (model := name.partition("-")[2]) and len(model) > 4 and any(map(str.isdigit, model)):
                    holders[model].append(name)  # "c50-a-1jn" for "satellite-c50-a-1jn"
                for part in _ends(words[:8]):
                    if self._is_distinctive(part.split()) and name not in holders[part]:
                        holders[part].append(name)
        for short, names in holders.items():
            chain = 1 < len(names) <= _MAX_VALUES_SHARING_A_PART and " " in short
            chain = chain and all(name.lower().removeprefix("the ").startswith(short) for name in names)
            if (chain or len(names) == 1) and len(short) > 3 and not COMMON_WORDS.issuperset(short.split()):
                self._add(short, Sense("value", NAME, tuple(names), 0.9), only_if_new=True)

    def _is_distinctive(self, words: Sequence[str]) -> bool:
        """Whether a part of a name is more than a search: "North Star", but not "Thai Food"."""
        senses = [self.senses.get(key_of(word)) or self.senses.get(key_of(word) + "s", ()) for word in words]
        searched = {sense.slot for found in senses for sense in found if sense.role == "value"}
        plain = (
            word in COMMON_WORDS or any(s.slot in searched for s in found)
            for word, found in zip(words, senses)
        )
        return len(words) > 1 and not all(plain)


def _are_parts(*senses: Sense) -> bool:
    """ "Vegas" may be as much the origin as the destination."""
    return all(sense.role == "value" and sense.score == PART_SCORE for sense in senses)


def _by_number(values: Sequence[str]) -> dict[float, str]:
    counted = [value for value in values if _COUNTED.match(value)] if len(values) <= MAX_GRADES else []
    return {float(value.split()[0]): value for value in counted}


def _ends(words: Sequence[str]) -> Iterable[str]:
    """The beginnings and endings of a phrase that could stand for it."""
    for cut in range(1, len(words)):
        for part in (words[:cut], words[cut:]):
            edges = {part[0], part[-1]}
            if edges & (FUNCTION_WORDS | PUNCTUATION | {"and", "or", "&"}) or all(map(is_number, part)):
                continue
            if len(part) > 1 or (
                (len(part[0]) > 2 or part[0][-1].isdigit())
                and part[0] not in COMMON_WORDS
                and tuple(part) not in cues()
            ):
                yield " ".join(part)
