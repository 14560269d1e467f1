"""All that can be said about one slot: its questions, and its values in phrases and clauses."""

import re
from collections.abc import Mapping, Sequence

from dialog_manager.acts import DONTCARE, Item
from dialog_manager.domain.cells import fold
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds import KINDS
from dialog_manager.language.generation import times
from dialog_manager.language.generation.shapes import shape_of
from dialog_manager.language.generation.values import cased, definite, readable
from dialog_manager.language.grammar import (
    head,
    is_adjective,
    is_countable,
    is_plural,
    listed,
    one_of,
    plural,
    with_any_article,
    with_article,
)
from dialog_manager.language.slots import SlotProfile
from dialog_manager.language.wording import fill, slot_templates

_BOUNDS = {"<": "less than {}", "<=": "at most {}", ">": "more than {}", ">=": "at least {}"}
_YEAR_BOUNDS = {"<": "before {}", "<=": "{} or earlier", ">": "after {}", ">=": "{} or later"}
_COUNTED_AS_TYPES = re.compile(
    r"(?:.* )?(?:breakfast|lunch|dinner|coffee|tea|wine|beer|fish|takeaway|service)"
)
_UNITS = {"stars": ("star", "stars"), "capacity": ("person", "people")}


class SlotWords:
    def __init__(self, profile: SlotProfile, domain: Domain) -> None:
        self.profile, self._domain = profile, domain
        self._shape = shape = shape_of(profile, domain)
        self._templates = slot_templates(profile.slot, shape.sections, domain)
        self.label = label = shape.label
        many = is_plural(label)
        self._fields = {
            "entity": domain.ontology.entity,
            "label": label,
            "a_label": f"any {label}" if many else with_article(label),
            "subject": profile.subject,
            "topic": f"the number of {label}" if profile.is_number and many else f"the {label}",
            "are": "are" if many else "is",
            "do": "do" if many else "does",
            **shape.fields,
        }

    @property
    def topic(self) -> str:
        """What a question about the slot is about: "the area", "whether it has a garden"."""
        return self._fields["topic"]

    @property
    def is_noun(self) -> bool:
        """Whether "its {label}" can be said."""
        return self.topic.startswith("the ")

    @property
    def is_prose(self) -> bool:
        return "comment" in self._shape.sections

    @property
    def clause(self) -> str:
        """What a yes-or-no slot says if it holds: "it has a garden"."""
        return self._fields["clause"]

    def say(self, key: str, attempt: int = 0, **fields: str) -> str:
        if "{one_label}" in (template := self._templates[key]):  # which may have to load a dictionary
            fields["one_label"] = one_of(self.label)
        return fill(template, self._fields | fields, attempt)

    def shares(self, other: "SlotWords", key: str) -> bool:
        """Whether the two have one template, in which they differ by their labels alone."""
        return self.say(key, label="", name="") == other.say(key, label="", name="")

    def value(self, value: str) -> str:
        slot = self.profile.slot
        if value == DONTCARE:
            return "any"
        if slot.kind == "hours":
            return times.opening_wish(Item(self.profile.name, value))
        value = KINDS[slot.kind].written(slot, value)
        if self.profile.is_yes_no:
            return value
        template = self._template("value", value)
        value = (
            readable(value, self.profile)
            if self.profile.is_number
            else cased(self.profile, self._shape, value)
        )
        return fill(template, {"value": value, "label": self.label.replace(" or ", " and ")})

    def _key(self, key: str, value: str) -> str:
        return f"{key}.{self.value(value) if self.profile.is_yes_no else fold(value)}"

    def _template(self, key: str, value: str) -> str:
        return self._templates.get(self._key(key, value), self._templates.get(key, ""))

    def worded(self, key: str, values: Sequence[str], conjunction: str, **fields: str) -> str:
        """A template for one or more values, or nothing if the slot has none for them."""
        if len(values) == 1 and (conjuncts := self._domain.conjuncts(self.profile.name, values[0])):
            values, conjunction = conjuncts, "and"
        if len(values) > 1 and any(self._key(key, value) in self._templates for value in values):
            parts = [self.worded(key, [value], conjunction, **fields) for value in values]
            if key == "predicate":  # "is in the north or on the riverside"
                parts[1:] = [part.removeprefix(parts[0].partition(" ")[0] + " ") for part in parts[1:]]
            return listed(parts, conjunction) if all(parts) else ""
        if self.profile.is_number:  # as numbers, short of parsing a value that may be none
            values = sorted(values, key=lambda value: (len(value.partition(".")[0]), value))
        elif values[1:] and conjunction == "and" and key.startswith("fact") and is_countable(self.label):
            fields |= {"label": plural(self.label), "are": "are"}
        shown = [self.value(value) for value in values]
        template, noun = self._template(key, values[0]), f" {self.label}"
        whole = (self.label.lower(), " only")
        if f"{{value}}{noun}" in template and any(text.lower().endswith(whole) for text in shown):
            # "fast food", not "fast food food"
            template = template.replace(f"{{value}}{noun}", "{value}")
            shown = [text if text.lower().endswith(whole) else text + noun for text in shown]
        return self._filled(template, shown, conjunction, fields)

    def adjective(self, values: Sequence[str], conjunction: str) -> str:
        if len(values) > 1 and self.profile.is_number:
            return ""  # "with 3 or 4 stars" is easier than "3 or 4-star"
        return self.worded("adjective", values, conjunction)

    def noun(self, value: str) -> str:
        """What a row of this type is called. One of the type "architecture" is not "an architecture"."""
        is_noun = is_countable(value) and not is_adjective(head(value))
        counted = is_noun or _COUNTED_AS_TYPES.fullmatch(value)
        return value if counted else f"{value} {self._fields['entity']}"

    def bounded(self, items: Sequence[Item]) -> str:
        """The phrase for a range."""
        template, shown = self._templates["phrase"], [self.value(item.value or "") for item in items]
        if (kind := self.profile.slot.kind) in ("time", "date"):
            bounds = [times.bounds(kind, items, shown)]
            template = re.sub(r"\b(?:at|on) (?={value})", "", template)
        elif kind == "hours":
            bounds = list(map(times.opening_wish, items))
        elif sorted(item.op for item in items) == ["<=", ">="]:
            bounds = ["between {} and {}".format(*(shown if items[0].op == ">=" else shown[::-1]))]
            template = template.replace("{subject} in {value}", "{subject} {value}")
        else:
            forms = _YEAR_BOUNDS if {"year", "dated"} & set(self._shape.sections) else _BOUNDS
            bounds = [forms[item.op].format(value) for item, value in zip(items, shown)]
            if items[0].op in ("<", ">"):  # "built before 1990"
                template = template.replace("{subject} in {value}", "{subject} {value}")
        return self._filled(template, bounds, "and", {})

    def _filled(
        self, template: str, shown: Sequence[str], conjunction: str, fields: Mapping[str, str]
    ) -> str:
        forms = {"value": listed(shown, conjunction)}
        if "{a_value}" in template:
            forms["a_value"] = listed(list(map(self._indefinite, shown)), conjunction)
        if "{the_value}" in template:
            forms["the_value"] = listed([definite(self.profile.kind, each) for each in shown], conjunction)
        if "{units}" in template:
            forms["units"] = self._units(forms["value"].split()[-1:] == ["1"])
        return fill(template, {**self._fields, **forms, **fields})

    def _units(self, one: bool) -> str:
        if self.profile.kind in _UNITS:
            return _UNITS[self.profile.kind][not one]
        return one_of(self._fields["subject"]) if one else self._fields["subject"]

    def _indefinite(self, value: str) -> str:
        if "holding" in self._shape.sections:
            return with_any_article(value)
        if self.profile.kind != "type":
            return with_article(value)
        return f"among the {value}" if is_plural(value) else with_article(self.noun(value))
