"""Constraints and facts in words: "a cheap hotel in the north with at least 3 stars"."""

import re
from collections.abc import Iterable, Mapping, Sequence

from dialog_manager.acts import DONTCARE, NAME, NONE, RANGE_OPERATORS, Item
from dialog_manager.domain.cells import NOT_ANY
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.ontology import Slot, fold
from dialog_manager.language.english import is_word
from dialog_manager.language.generation import times
from dialog_manager.language.grammar import (
    for_several,
    infinitive,
    is_plural,
    listed,
    negated,
    plural,
    third_person,
    with_article,
)
from dialog_manager.language.slots import (
    SlotProfile,
    is_verb,
    is_yes,
    lists_people,
    profiles,
    type_slot,
)
from dialog_manager.language.wording import UNCOUNTABLE, fill, slot_templates
from dialog_manager.moves import by_slot

_BOUNDS = {"<": "less than {}", "<=": "at most {}", ">": "more than {}", ">=": "at least {}"}
_YEAR_BOUNDS = {"<": "before {}", "<=": "{} or earlier", ">": "after {}", ">=": "{} or later"}
_TAKES_THE = re.compile(
    r"(city |town )?cent(re|er)|(north|south|east|west)[ -]?(east|west|side|end)?|riverside|suburbs"
)
_WEEKDAY = re.compile(r"\b(mon|tues|wednes|thurs|fri|satur|sun)day")
_IS_A_NAME = re.compile(r"the |.*\b(college|hall|yard)$|.*'s\b|saint |st\.? ")
_NATIONALITY = re.compile(
    r"\b(?!veg|artisan|fish|cheese|bean)((north|south|east|west)\w* |latin )?"
    r"(\w{2,}(?:ese|an|ish)|french|thai|greek|swiss|welsh|dutch|middle eastern)\b"
)
# Phrases after the noun stand in the order of their first words; one that is not listed counts as "".
_PHRASE_ORDER = (
    "called",
    "aged",
    "by",
    "in",
    "on",
    "at",
    "near",
    "from",
    "to",
    "",
    "with",
    "without",
    "other",
    "that",
    "whose",
)
# Adjectives likewise, by the slot's label or else its kind.
# fmt: off
_ADJECTIVE_ORDER = (
    "price_level", "condition", "size", "sex", "gender", "level", "type", "colour", "format", "attribute", "",
    "brand", "breed", "grape",
)
# fmt: on
_UNITS = {"stars": ("star", "stars"), "capacity": ("person", "people")}
_JOINTS = {"in": " ", "from": ", "}  # "in Soho in London", "from Bordeaux, France"
_SHORT_DESCRIPTION = 3


class SlotWords:
    """All that can be said about one slot."""

    def __init__(self, profile: SlotProfile, domain: Domain) -> None:
        self.profile, self._domain = profile, domain
        self._templates = slot_templates(profile, domain)
        subject = "TV" if profile.subject == "tv" else profile.subject
        noun = subject.lower().rpartition(" ")[2]
        if profile.kind == "has" and not (
            is_plural(noun) or noun.endswith("ing") or noun in UNCOUNTABLE or noun[:1].isdigit()
        ):
            subject = subject if subject.startswith(("a ", "an ")) else with_article(subject)
        many = is_plural(subject if profile.is_yes_no else profile.label)
        self.label = profile.subject if profile.is_yes_no else profile.label
        self._fields = {
            "entity": domain.ontology.entity,
            "label": profile.label,
            "a_label": f"any {profile.label}" if is_plural(profile.label) else with_article(profile.label),
            "subject": subject,
            "are": "are" if many else "is",
            "do": "do" if many else "does",
        }
        if profile.kind == "relation":
            first, *rest = profile.label.split()
            if not (is_verb(profile.label) or first.endswith("s")):
                first, rest = "is", [first, *rest]
            forms = {
                "verb": first if first.endswith("s") else third_person(first),
                "infinitive": infinitive(first),
            }
            self._fields |= {field: " ".join([form, *rest]) for field, form in forms.items()}

    def say(self, key: str, attempt: int = 0, **fields: str) -> str:
        return fill(self._templates[key], self._fields | fields, attempt)

    def value(self, value: str) -> str:
        if value == DONTCARE:
            return "any"
        if self.profile.slot.kind == "hours":
            return times.opening_wish(Item(self.profile.name, value))
        value = KINDS[self.profile.slot.kind].written(self.profile.slot, value)
        if self.profile.is_yes_no:
            return value
        if self.profile.kind in ("food", "cuisine"):
            value = _NATIONALITY.sub(lambda match: match[0].title(), value)
        elif self.profile.kind in ("day", "days"):
            value = _WEEKDAY.sub(lambda match: match[0].title(), value)
        elif self.profile.kind == "type" and value.istitle() and all(map(is_word, value.lower().split())):
            value = value.lower()  # "is a dermatologist"
        return fill(self._template("value", value), {"value": value})

    def has_own(self, key: str, value: str) -> bool:
        return self._key(key, value) in self._templates

    def _key(self, key: str, value: str) -> str:
        return f"{key}.{self.value(value) if self.profile.is_yes_no else fold(value)}"

    def _template(self, key: str, value: str) -> str:
        return self._templates.get(self._key(key, value), self._templates.get(key, ""))

    def worded(self, key: str, values: Sequence[str], conjunction: str, **fields: str) -> str:
        """A template for one or more values, or nothing if the slot has none for them."""
        if len(values) == 1 and (conjuncts := self._domain.conjuncts(self.profile.name, values[0])):
            values, conjunction = conjuncts, "and"
        if len(values) > 1 and any(self.has_own(key, value) for value in values):
            parts = [self.worded(key, [value], conjunction, **fields) for value in values]
            if key == "predicate":  # "is in the north or on the riverside"
                parts[1:] = [part.removeprefix(parts[0].partition(" ")[0] + " ") for part in parts[1:]]
            return listed(parts, conjunction) if all(parts) else ""
        if self.profile.is_number:  # as numbers, short of parsing a value that may be none
            values = sorted(values, key=lambda value: (len(value.partition(".")[0]), value))
        shown = [self.value(value) for value in values]
        template = self._template(key, values[0])
        if any(text.lower().endswith((self.profile.label.lower(), " only")) for text in shown):
            # "fast food", not "fast food food"
            noun = f" {self.profile.label}"
            if f"{{value}}{noun}" in template:
                template = template.replace(f"{{value}}{noun}", "{value}")
                shown = [
                    text if text.lower().endswith((noun.strip(), " only")) else text + noun for text in shown
                ]
        return self._filled(template, shown, conjunction, fields)

    def adjective(self, values: Sequence[str], conjunction: str) -> str:
        if len(values) > 1 and self.profile.is_number:
            return ""  # "with 3 or 4 stars" is easier than "3 or 4-star"
        return self.worded("adjective", values, conjunction)

    def bounded(self, items: Sequence[Item]) -> str:
        """The phrase for a range."""
        if (kind := self.profile.slot.kind) in ("time", "date"):
            when = times.bounds(kind, items, [self.value(item.value or "") for item in items])
            return self._filled(
                re.sub(r"\b(?:at|on) (?={value})", "", self._templates["phrase"]), [when], "and", {}
            )
        if kind == "hours":
            return self._filled(self._templates["phrase"], list(map(times.opening_wish, items)), "and", {})
        low, high = ({item.op: item.value for item in items}.get(op) for op in (">=", "<="))
        forms = _YEAR_BOUNDS if self.profile.kind == "year" else _BOUNDS
        bounds = [forms[item.op].format(self.value(item.value or "")) for item in items]
        if low and high and len(items) == 2:
            bounds = [f"between {self.value(low)} and {self.value(high)}"]
        return self._filled(self._templates["phrase"], bounds, "and", {})

    def _filled(
        self, template: str, shown: Sequence[str], conjunction: str, fields: Mapping[str, str]
    ) -> str:
        text = listed(shown, conjunction)
        subject = self.profile.subject
        one, several = _UNITS.get(self.profile.kind, (subject.removesuffix("s"), subject))
        forms = {
            "value": text,
            "a_value": listed([self._indefinite(value) for value in shown], conjunction),
            "the_value": listed([self._definite(value) for value in shown], conjunction),
            "units": one if text.split()[-1:] == ["1"] else several,
        }
        return fill(template, {**self._fields, **forms, **fields})

    def _indefinite(self, value: str) -> str:
        return (
            f"among the {value}" if self.profile.kind == "type" and is_plural(value) else with_article(value)
        )

    def _definite(self, value: str) -> str:
        if self.profile.kind == "area":
            return f"the {value}" if _TAKES_THE.fullmatch(value.lower()) else value
        return value if _IS_A_NAME.match(value) or not value.islower() else f"the {value}"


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

    def several(self, count: int, items: Iterable[Item]) -> str:
        number = {0: "no", 1: "one"}.get(count, f"{count:,}")
        return f"{number} {self.describe(items, many=count != 1, counted=True)}"

    def describe(
        self, items: Iterable[Item], conjunction: str = "or", many: bool = False, counted: bool = False
    ) -> str:
        """A noun phrase with no article. `conjunction` joins the values of one slot."""
        nouns, phrases = [self.entity], []
        adjectives: list[tuple[int, str]] = []
        groups = by_slot(item for item in items if item.value not in (None, NONE, DONTCARE))
        for slot, group in sorted(groups.items(), key=lambda entry: self.words(entry[0]).label == "country"):
            words = self.words(slot)
            values = [item.value for item in group if item.op == "=" and item.value]
            if values and slot == self.type_slot and NOT_ANY not in values:
                nouns = [words.value(value) for value in values]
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
        if many or is_plural(nouns[0]):
            nouns, phrases = list(map(plural, nouns)), list(map(for_several, phrases))
        ordered = [adjective for _, adjective in sorted(adjectives, key=lambda entry: entry[0])]
        return " ".join([*ordered, listed(nouns, conjunction), *_chained(phrases)])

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
        if words.profile.name in (NAME, self.type_slot):
            others = (
                values
                if words.profile.name == NAME
                else [v if is_plural(v) else with_article(v) for v in values]
            )
            return f"other than {listed(others, 'or')}"
        if predicate := words.worded("predicate", values, "or"):
            return f"that {negated(predicate)}"
        refused = listed([words.value(value) for value in values], "or")
        return f"whose {words.label} {'are' if is_plural(words.label) else 'is'} not {refused}"


def _adjective_place(profile: SlotProfile) -> int:
    known = next((each for each in (profile.label, profile.kind) if each in _ADJECTIVE_ORDER), "")
    return _ADJECTIVE_ORDER.index(known)


def _chained(phrases: Iterable[str]) -> list[str]:
    """In their order, with "with a" and "with b" as "with a and b"."""
    runs: dict[str, list[str]] = {}
    for phrase in phrases:
        first, _, rest = phrase.partition(" ")
        repeated = first in runs and first in ("in", "without", "whose")
        runs.setdefault(first, []).append(phrase if repeated else rest)
    parts: list[str] = []
    for first in sorted(runs, key=lambda word: _PHRASE_ORDER.index(word if word in _PHRASE_ORDER else "")):
        joint = {"without": "but " * ("with" in runs), "whose": "and " * ("that" in runs)}.get(first, "")
        # "with showers and a price of £14", since the reverse reads as two prices
        ordered = sorted(runs[first], key=lambda rest: " of " in rest)
        rests = _JOINTS[first].join(runs[first]) if first in _JOINTS else listed(ordered)
        parts.append(f"{joint}{first} {rests}".strip())
    return parts
