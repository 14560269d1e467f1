"""Constraints as one noun phrase: "a cheap hotel in the north with parking"."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from dialog_manager.acts import DONTCARE, NAME, NONE, RANGE_OPERATORS, Item
from dialog_manager.domain.cells import NOT_ANY
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.generation.slot_words import SlotWords
from dialog_manager.language.grammar import for_several, is_plural, listed, negated, plural, with_article
from dialog_manager.language.slots import SlotProfile, is_yes, lists_people, profiles, type_slot
from dialog_manager.moves import by_slot

# Phrases after the noun stand in the order of their first words; one that is not listed counts as "".
# fmt: off
_PHRASE_ORDER = (
    "called", "aged", "by", "in", "on", "at", "near", "from", "to", "", "with", "without", "other", "that",
    "where", "whose",
)
# Adjectives likewise, by the slot's label or else its kind.
_ADJECTIVE_ORDER = (
    "price_level", "condition", "size", "sex", "gender", "level", "type", "colour", "format", "attribute", "",
    "brand", "breed", "grape",
)
# fmt: on
_WIDER_PLACES = ("county", "state", "country")
_SHORT_DESCRIPTION = 3


class Describer:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.entity = domain.ontology.entity
        self.lists_people = lists_people(domain)
        self.slots = {name: SlotWords(profile, domain) for name, profile in profiles(domain).items()}
        self.type_slot = type_slot(domain)

    def words(self, slot: str) -> SlotWords:
        """A logged act may hold a slot that the domain lacks."""
        label = slot or "choice"
        return self.slots.get(slot) or SlotWords(
            SlotProfile(slot, Slot(), label, "text", label), self._domain
        )

    def one(self, items: Iterable[Item], conjunction: str = "or") -> str:
        items = list(items)
        description = self.describe(items, conjunction)
        return description if self.is_plural(items) else with_article(description)

    def is_plural(self, items: Iterable[Item]) -> bool:
        """Whether the noun is plural even for one, as "boots" is."""
        nouns = [item.value for item in items if item.slot == self.type_slot and item.op == "="]
        return is_plural(next((noun for noun in nouns if noun and noun != DONTCARE), self.entity))

    def name(self, name: str) -> str:
        return self.slots[NAME].value(name)

    def several(self, count: int, items: Iterable[Item]) -> str:
        items = list(items)
        if count == 1 and self.is_plural(items):
            return f"one match for {self.describe(items)}"
        number = {0: "no", 1: "one"}.get(count, f"{count:,}")
        return f"{number} {self.describe(items, many=count != 1, counted=True)}"

    def describe(
        self, items: Iterable[Item], conjunction: str = "or", many: bool = False, counted: bool = False
    ) -> str:
        """A noun phrase with no article. `conjunction` joins the values of one slot."""
        nouns, phrases = [self.entity], []
        adjectives: list[tuple[int, str]] = []
        groups = by_slot(item for item in items if item.value not in (None, NONE, DONTCARE))
        for slot, group in sorted(
            groups.items(), key=lambda entry: self.words(entry[0]).label in _WIDER_PLACES
        ):
            words = self.words(slot)
            values = [item.value for item in group if item.op == "=" and item.value]
            if values and slot == self.type_slot and NOT_ANY not in values:
                nouns = [words.noun(words.value(value)) for value in values]
            elif values and counted and words.profile.is_number:  # not "9 5-star hotels"
                phrases.append(words.worded("phrase", values, conjunction))
            elif values and (adjective := words.adjective(values, conjunction)):
                adjectives.append((_adjective_place(words.profile), adjective))
            elif values:
                phrases.append(words.worded("phrase", values, conjunction))
            if bounds := [item for item in group if item.op in RANGE_OPERATORS]:
                phrases.append(words.bounded(bounds))
            if refused := [item.value for item in group if item.op == "!=" and item.value]:
                phrases.append(self._excluded(words, refused))
        ordered = [adjective for _, adjective in sorted(adjectives, key=lambda entry: entry[0])]
        if ordered and nouns == [self.entity] and ordered[-1].endswith(f" {self.entity}"):
            nouns = [ordered.pop()]  # not "a log cabin cabin"
        if many or is_plural(nouns[0]):
            nouns, phrases = list(map(plural, nouns)), list(map(for_several, phrases))
        return " ".join([*ordered, listed(nouns, conjunction), *_chained(phrases, self.lists_people)])

    def split(self, items: Iterable[Item]) -> tuple[list[Item], list[Item]]:
        """What of an offer fits in one easy noun phrase, and what is better said after it."""
        first: list[Item] = []
        later: list[Item] = []
        room = _SHORT_DESCRIPTION
        for slot, group in by_slot(items).items():
            words, values = self.words(slot), [item.value or "" for item in group]
            if (
                slot == self.type_slot
                or any(item.op != "=" for item in group)
                or words.adjective(values, "and")
            ):
                first += group
            elif room and not words.worded("phrase", values, "and").startswith("whose "):
                first += group
                room -= 1
            else:
                later += group
        return first, later

    def _excluded(self, words: SlotWords, values: Sequence[str]) -> str:
        if words.profile.is_yes_no:
            return words.worded("phrase", ["no" if is_yes(values[0]) else "yes"], "or")
        shown = [words.value(value) for value in values]
        if words.profile.name == self.type_slot:
            shown = [each if is_plural(each) else with_article(words.noun(each)) for each in shown]
        if words.profile.name in (NAME, self.type_slot):
            return f"other than {listed(shown, 'or')}"
        if values == [NOT_ANY]:
            return f"with some {words.label}"
        if predicate := words.worded("predicate", values, "or"):
            return f"that {negated(predicate)}"
        return words.say("refused", value=listed(shown, "or"))


def _adjective_place(profile: SlotProfile) -> int:
    known = next((each for each in (profile.label, profile.kind) if each in _ADJECTIVE_ORDER), "")
    return _ADJECTIVE_ORDER.index(known)


def _chained(phrases: Iterable[str], people: bool) -> list[str]:
    """In their order, with "with a" and "with b" as "with a and b"."""
    runs: dict[str, list[str]] = {}
    for phrase in phrases:
        first, _, rest = phrase.partition(" ")
        repeated = first in runs and first in ("without", "whose")
        runs.setdefault(first, []).append(phrase if repeated else rest)
    parts: list[str] = []
    for first in sorted(runs, key=lambda word: _PHRASE_ORDER.index(word if word in _PHRASE_ORDER else "")):
        joint = {"without": "but " * ("with" in runs), "whose": "and " * ("that" in runs)}.get(first, "")
        # The reverse of "with showers and a price of £14" reads as two prices, and a "not" reaches too far.
        ordered = sorted(runs[first], key=lambda rest: ("not " in rest, first == "with" and " of " in rest))
        rests = _nested(first, runs[first]) if first in ("in", "at", "on", "from", "to") else listed(ordered)
        parts.append(f"{joint}{'who' if people and first == 'that' else first} {rests}".strip())
    return parts


def _nested(preposition: str, places: Sequence[str]) -> str:
    """ "In Chicago, Illinois", but "in the north in Leeds"."""
    text = places[0]
    for before, place in pairwise(places):
        text += f", {place}" if before[:1].isupper() and place[:1].isupper() else f" {preposition} {place}"
    return text
