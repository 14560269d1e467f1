"""Constraints and facts in words: "a cheap hotel in the north with at least 3 stars"."""

import re
from collections.abc import Iterable, Mapping, Sequence

from dialog_manager.acts import DONTCARE, NAME, RANGE_OPERATORS, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot, fold
from dialog_manager.language.grammar import is_plural, listed, negated, plural, with_article
from dialog_manager.language.slots import Profile, is_yes, profiles
from dialog_manager.language.wording import fill, slot_templates

_BOUNDS = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_TAKES_THE = re.compile(
    r"(city |town )?cent(re|er)|(north|south|east|west)[ -]?(east|west|side|end)?|riverside|suburbs"
)
_IS_A_NAME = re.compile(r"the |.*\b(college|hall|yard)$|.*'s\b|saint |st\.? ")
_NATIONALITY = re.compile(
    r"\b(?!veg|artisan|fish)(\w{2,}(?:ese|an|ish)|french|thai|greek|swiss|welsh|dutch)\b"
)
_PHRASE_ORDER = {"name": 0, "food": 2, "area": 1, "near": 1}


class SlotWords:
    """All that can be said about one slot."""

    def __init__(self, profile: Profile, entity: str) -> None:
        self.profile = profile
        self._templates = slot_templates(profile)
        subject = "a TV" if profile.subject.lower() in ("tv", "television") else profile.subject
        self.label = profile.subject if profile.is_yes_no else profile.label
        self._fields = {
            "entity": entity,
            "label": profile.label,
            "a_label": f"any {profile.label}" if is_plural(profile.label) else with_article(profile.label),
            "subject": subject,
            "are": "are" if is_plural(subject if profile.is_yes_no else profile.label) else "is",
        }

    def say(self, key: str, attempt: int = 0, **fields: str) -> str:
        return fill(self._templates[key], self._fields | fields, attempt)

    def value(self, value: str) -> str:
        if value == DONTCARE:
            return "any"
        if self.profile.is_yes_no:
            return "yes" if is_yes(value) else "no"
        if self.profile.kind == "food":
            value = _NATIONALITY.sub(lambda match: match[0].capitalize(), value)
        if unit := self.profile.slot.unit:
            value = (
                unit + value
                if unit in ("£", "$", "€", "¥")
                else value + unit
                if unit == "%"
                else f"{value} {unit}"
            )
        return fill(self._template("value", value), {"value": value})

    def has_own(self, key: str, value: str) -> bool:
        return self._key(key, value) in self._templates

    def _key(self, key: str, value: str) -> str:
        return f"{key}.{self.value(value) if self.profile.is_yes_no else fold(value)}"

    def _template(self, key: str, value: str) -> str:
        return self._templates.get(self._key(key, value), self._templates.get(key, ""))

    def worded(self, key: str, values: Sequence[str], conjunction: str, **fields: str) -> str:
        """A template for one or more values, or nothing if the slot has none for them."""
        if len(values) > 1 and any(self.has_own(key, value) for value in values):
            parts = [self.worded(key, [value], conjunction, **fields) for value in values]
            return listed(parts, conjunction) if all(parts) else ""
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

    def bounded(self, items: Sequence[Item]) -> str:
        """The phrase for a range."""
        low, high = ({item.op: item.value for item in items}.get(op) for op in (">=", "<="))
        bounds = [f"{_BOUNDS[item.op]} {self.value(item.value or '')}" for item in items]
        if low and high and len(items) == 2:
            bounds = [f"between {self.value(low)} and {self.value(high)}"]
        return self._filled(self._templates["phrase"], bounds, "and", {})

    def _filled(
        self, template: str, shown: Sequence[str], conjunction: str, fields: Mapping[str, str]
    ) -> str:
        text = listed(shown, conjunction)
        subject = self.profile.subject if self.profile.kind != "stars" else "stars"
        forms = {
            "value": text,
            "a_value": listed([with_article(value) for value in shown], conjunction),
            "the_value": listed([self._definite(value) for value in shown], conjunction),
            "units": subject.removesuffix("s") if text.split()[-1:] == ["1"] else subject,
        }
        return fill(template, {**self._fields, **forms, **fields})

    def _definite(self, value: str) -> str:
        if self.profile.kind == "area":
            return f"the {value}" if _TAKES_THE.fullmatch(value.lower()) else value
        return value if _IS_A_NAME.match(value) or not value.islower() else f"the {value}"


class Describer:
    def __init__(self, domain: Domain) -> None:
        self.entity = domain.ontology.entity
        self.slots = {name: SlotWords(profile, self.entity) for name, profile in profiles(domain).items()}
        self.type_slot = next(
            (name for name, words in self.slots.items() if words.profile.kind == "type"), None
        )

    def words(self, slot: str) -> SlotWords:
        """A logged act may hold a slot that the domain lacks."""
        label = slot or "choice"
        return self.slots.get(slot) or SlotWords(Profile(slot, Slot(), label, "text", label), self.entity)

    def one(self, items: Iterable[Item], conjunction: str = "or") -> str:
        return with_article(self.describe(items, conjunction))

    def several(self, count: int, items: Iterable[Item]) -> str:
        number = {0: "no", 1: "one"}.get(count, f"{count:,}")
        return f"{number} {self.describe(items, many=count != 1)}"

    def describe(self, items: Iterable[Item], conjunction: str = "or", many: bool = False) -> str:
        """A noun phrase with no article. `conjunction` joins the values of one slot."""
        nouns, adjectives, phrases, exclusions = [self.entity], [], [], []
        for slot, group in by_slot(items).items():
            words = self.words(slot)
            values = [
                item.value for item in group if item.op == "=" and item.value and item.value != DONTCARE
            ]
            order = _PHRASE_ORDER.get(words.profile.kind, 3)
            if values and slot == self.type_slot:
                nouns = [words.value(value) for value in values]
            elif (
                values
                and (adjective := words.worded("adjective", values, conjunction))
                and (len(values) == 1 or words.has_own("adjective", values[0]))
            ):
                adjectives.append((words.profile.kind != "price_level", adjective))
            elif values:
                phrases.append((order, words.worded("phrase", values, conjunction)))
            if bounds := [item for item in group if item.op in RANGE_OPERATORS]:
                phrases.append((order, words.bounded(bounds)))
            if refused := [item.value for item in group if item.op == "!=" and item.value]:
                exclusions.append(self._excluded(words, refused))
        noun = listed([plural(noun) if many else noun for noun in nouns], conjunction)
        tail = _chained([phrase for _, phrase in sorted(phrases, key=lambda entry: entry[0])], exclusions)
        if many:
            tail = tail.replace("that is ", "that are ")
        return " ".join(
            filter(None, [*(text for _, text in sorted(adjectives, key=lambda entry: entry[0])), noun, tail])
        )

    def _excluded(self, words: SlotWords, values: Sequence[str]) -> str:
        if words.profile.is_yes_no:
            return words.worded("phrase", ["no" if is_yes(values[0]) else "yes"], "or")
        if words.profile.name in (NAME, self.type_slot):
            return "other than " + listed(
                [v if words.profile.name == NAME else with_article(v) for v in values], "or"
            )
        if all(words.has_own("adjective", value) for value in values):
            return f"that is not {words.worded('adjective', values, 'or')}"
        return negated(words.worded("phrase", values, "or"))


def by_slot(items: Iterable[Item]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in dict.fromkeys(items):
        groups.setdefault(item.slot, []).append(item)
    return groups


def _chained(phrases: Sequence[str], exclusions: Sequence[str]) -> str:
    """ "With a" and "with b" become "with a and b", and likewise for any first word that they share."""
    runs: list[tuple[str, list[str]]] = []
    for phrase in (*phrases, *exclusions):
        first, _, rest = phrase.partition(" ")
        if runs and runs[-1][0] == first and first != "in":
            runs[-1][1].append(phrase if first in ("not", "without") else rest)
        else:
            runs.append((first, [rest]))
    parts = [f"{first} {listed(rests)}".strip() for first, rests in runs]
    return " ".join(
        f"but {part}" if at and part.startswith("not ") else part for at, part in enumerate(parts)
    )
