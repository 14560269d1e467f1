"""The templates of a domain: the built-in ones of templates.toml, under the ontology's own."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from string import Formatter

from dialog_manager.domain.cells import fold
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.slots import lists_people

_TEMPLATES = tomllib.loads(resources.files(__package__).joinpath("templates.toml").read_text("utf-8"))
USER_TEMPLATES: Mapping[str, str] = _TEMPLATES["user"]
SECTIONS: Mapping[str, Mapping[str, str]] = _TEMPLATES["slots"]
_OF_PEOPLE = {
    "its": "their",
    "the {label} of {name}": "{name}'s {label}",
    "Should it": "Should they",
    "should it": "should they",
    "like it to": "like them to",
    "one that": "one who",
    "tell you about it": "tell you about them",
    "know about it": "know about them",
    "It is called": "Their name is",
}
_OF_THINGS = re.compile(rf"\b(?:{'|'.join(map(re.escape, _OF_PEOPLE))})(?!\w)")
_VARIANTS = " | "
_DOMAIN_FIELDS = frozenset({"entity", "an_entity", "wanted", "searchable", "details"})
_SLOT_FIELDS = frozenset({"entity", "label", "a_label", "subject", "are", "do"})
_VALUE_FIELDS = _SLOT_FIELDS | {"value", "a_value", "the_value", "units"}
_FIELDS_BY_KEY = {
    **dict.fromkeys(("request", "relax", "waived"), _SLOT_FIELDS),
    "missing": _SLOT_FIELDS | {"name"},
    "value": frozenset({"value"}),
    "fact": _VALUE_FIELDS | {"name"},
    **dict.fromkeys(("adjective", "phrase", "predicate", "fact_again"), _VALUE_FIELDS),
}
_MAY_BE_EMPTY = ("adjective", "predicate")


def fill(template: str, fields: Mapping[str, object], attempt: int = 0) -> str:
    """The wording for this attempt. Fields are put in once, so braces in them stay text."""
    variants = template.split(_VARIANTS)
    text = variants[attempt % len(variants)].format_map(fields)
    return re.sub(r"(?<=[.!?])\.$", "", text)  # after a value that ends a sentence itself


def reply_templates(domain: Domain) -> Mapping[str, str]:
    return {**_with_pronouns(_TEMPLATES["replies"], domain), **domain.ontology.wording}


def _with_pronouns(templates: Mapping[str, str], domain: Domain) -> Mapping[str, str]:
    if not lists_people(domain):
        return templates
    return {
        key: _OF_THINGS.sub(lambda match: _OF_PEOPLE[match[0]], template)
        for key, template in templates.items()
    }


def slot_templates(slot: Slot, sections: Sequence[str], domain: Domain) -> Mapping[str, str]:
    """Each of the `sections` replaces templates of those before it, and the slot's own replace them all."""
    own = {_folded_key(key): template for key, template in slot.wording.items()}
    layers = (SECTIONS.get(section, {}) for section in ("text", *sections))
    built_in = _with_pronouns({key: text for layer in layers for key, text in layer.items()}, domain)
    # An ontology's template also replaces the built-in ones for single values, and its phrase the adjective.
    replaced = {*own, *(["adjective"] if "phrase" in own else []), *(["predicate"] if "fact" in own else [])}
    kept = {
        key: text for key, text in built_in.items() if "." not in key or key.partition(".")[0] not in replaced
    }
    return kept | {key: "" for key in _MAY_BE_EMPTY if key in replaced} | own


def _folded_key(key: str) -> str:
    name, dot, value = key.partition(".")
    return name + dot + fold(value)


def wording_faults(domain: Domain) -> list[str]:
    """What is wrong with the ontology's templates, each with its place."""
    replies, faults = _TEMPLATES["replies"], []
    allowed = {key: _DOMAIN_FIELDS.union(_fields(template)) for key, template in replies.items()}
    allowed |= {key: fields | {"label"} for key, fields in allowed.items() if "topic" in fields}
    for key, template in domain.ontology.wording.items():
        faults += [f"wording.{key}: {fault}" for fault in _faults(key, template, allowed)]
    for name, slot in domain.ontology.slots.items():
        for full_key, template in slot.wording.items():
            key, _, value = full_key.partition(".")
            found = list(_faults(key, template, _FIELDS_BY_KEY))
            values = ("yes", "no") if slot.kind == "boolean" else domain.values(name)
            if value and fold(value) not in map(fold, values):
                found.append(f"the slot has no value {value!r}")
            faults += [f"slots.{name}.wording.{full_key}: {fault}" for fault in found]
    return faults


def _fields(template: str) -> list[str]:
    return [
        field + (f"!{conversion}" if conversion else "") + (f":{spec}" if spec else "")
        for variant in template.split(_VARIANTS)
        for _, field, spec, conversion in Formatter().parse(variant)
        if field is not None
    ]


def _faults(key: str, template: str, allowed: Mapping[str, frozenset[str]]) -> Iterator[str]:
    if key not in allowed:
        close = difflib.get_close_matches(key, allowed, n=1)
        yield "no such template; " + (
            f"did you mean {close[0]!r}?" if close else f"there are {', '.join(allowed)}"
        )
        return
    if key not in _MAY_BE_EMPTY and not all(variant.strip() for variant in template.split(_VARIANTS)):
        yield "the template is empty"
    try:
        strange = [field for field in _fields(template) if field not in allowed[key]]
    except ValueError:
        yield "a brace is not matched; write {{ or }} for a brace itself"
        return
    for field in dict.fromkeys(strange):
        known = ", ".join(f"{{{name}}}" for name in sorted(allowed[key]))
        yield f"{{{field}}} is not known here; use {known}"
