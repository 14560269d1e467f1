"""Sentences that a caller of one domain may say, drawn from the rules of sentences.toml."""

import logging
import random
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib import resources

from dialog_manager.acts import DONTCARE, NAME
from dialog_manager.domain.domain import Domain
from dialog_manager.language.english import PHRASES, expand, key_of
from dialog_manager.language.grammar import with_article
from dialog_manager.language.hints import commonest
from dialog_manager.language.slots import SlotProfile, profiles
from dialog_manager.language.speakable import spoken_words

MAX_VALUES = 2_000
"""Of one slot. The rarer values of a larger one cannot be recognised."""
DRAWS = 20_000
_MAX_WORDS = 12  # of a value that anyone would say
_MAX_LETTERS = 40

_FILE = tomllib.loads(resources.files(__package__).joinpath("sentences.toml").read_text("utf-8"))
_FIELD = re.compile(r"\{([^{}]+)\}")
_LONG_FORM = re.compile(rf"\b({'|'.join(_FILE['contractions'])})\b(?= )")
_ROUND_NUMBERS = [str(n * 10**power) for power in range(6) for n in (*range(1, 10), 12, 15, 25, 75)]

_log = logging.getLogger(__name__)

Rules = dict[str, list[str]]


def sentences(domain: Domain) -> Iterator[str]:
    """The same ones each time, in a recogniser's spelling. Every value is in at least one."""
    rules, chance = _rules(domain), random.Random(0)
    choices = cache(lambda pattern: [_FIELD.split(phrase) for phrase in expand([pattern])])

    def draw(rule: str) -> str:
        parts = chance.choice(choices(chance.choice(rules[rule] or [""])))
        return "".join(draw(part) if at % 2 else part for at, part in enumerate(parts))

    def contracted(match: re.Match[str]) -> str:
        return _FILE["contractions"][match[0]] if chance.random() < 0.6 else match[0]

    for _ in range(DRAWS):
        if words := spoken_words(draw("turn")):
            sentence = re.sub(r"\ba (\w+)", lambda match: with_article(match[1]), " ".join(words))
            yield _LONG_FORM.sub(contracted, sentence)
    for rule, phrases in rules.items():
        if rule.startswith("value of "):
            yield from dict.fromkeys(phrases)


def _rules(domain: Domain) -> Rules:
    rules: Rules = {f"cue {cue}": patterns for cue, patterns in PHRASES["cues"].items()} | _FILE["rules"]
    rules |= {
        rule: [] for rule in ("kind", "label", "detail", "question", "anywhere", "value", "before", "after")
    }
    rules |= {"entity": [_said(domain.ontology.entity)], "name": ["{value of 0}"]}
    slots = sorted(profiles(domain).values(), key=lambda profile: profile.name != NAME)
    for number, profile in enumerate(slots):
        general = PHRASES["slots"].get(profile.kind, {})
        labels = [_said(label) for label in (profile.label, profile.subject, *profile.slot.aliases)]
        others = (
            [*general.get("names", ()), *general.get("aliases", ())] if general.get("shared", True) else []
        )
        rules[f"label of {number}"] = labels * max(1, len(others)) + others
        rules["label" if profile.slot.is_goal else "detail"].append(f"{{label of {number}}}")
        rules["question"] += general.get("question", ())
        rules["anywhere"] += general.get("any", ())
        if profile.slot.is_goal:
            rules[f"value of {number}"] = _values(domain, profile)
            if profile.name != NAME:
                _add_frames(rules, profile, number)
    rules["kind"] = rules["kind"] or rules["entity"]
    rules["detail"] = rules["detail"] or rules["label"]
    return rules


def _add_frames(rules: Rules, profile: SlotProfile, number: int) -> None:
    value, frames = f"{{value of {number}}}", _FILE["frames"]
    kind = "boolean" if profile.is_yes_no else profile.kind if profile.kind in frames else profile.slot.kind
    unit = _said(f"{profile.slot.unit}2").removesuffix("two").removeprefix("two") if profile.slot.unit else ""
    for place, patterns in frames[kind].items():
        rules[f"{place} of {number}"] = [
            pattern.replace("{it}", value)
            .replace("{own}", _said(profile.label))
            .replace("{unit}", unit or _said(profile.subject))
            for pattern in patterns
        ]
        rules[place] += [f"{{{place} of {number}}}"] if patterns else []
    rules["value"].append(value)
    rules["kind"] += [value] if kind == "type" else []


def _values(domain: Domain, profile: SlotProfile) -> list[str]:
    """With their synonyms, which are together as likely as the values themselves at most."""
    values = [profile.subject] if profile.is_yes_no else commonest(domain, profile.name, MAX_VALUES)
    if profile.is_number and len(values) > 10:
        values = values[:100] + _ROUND_NUMBERS
    elif (count := len(domain.values(profile.name))) > MAX_VALUES:
        _log.warning(
            "pocketsphinx listens for %d of the %d values of %s; Whisper has no such limit",
            MAX_VALUES,
            count,
            profile.name,
        )
    keys = set(map(key_of, values))
    synonyms = [synonym for each in profile.slot.synonyms.values() for synonym in each]
    for group in PHRASES["synonyms"].values() if profile.name != NAME else ():
        if not keys.isdisjoint(map(key_of, expand(group["names"]))):
            synonyms += expand([*group["names"], *group.get("also", ())])
    if profile.kind == "price_level":
        values += [f"{value}ly priced" for value in values if value.lower() in ("moderate", "cheap")]
    own = [
        said
        for value in values
        if value != DONTCARE and 0 < len((said := _said(value)).split()) <= _MAX_WORDS
    ]
    return own * (1 + 2 * len(synonyms) // max(1, len(own))) + list(filter(None, map(_said, synonyms)))


def _said(text: str) -> str:
    """Also rids a table's text of the brackets that patterns use."""
    return " ".join(word for word in spoken_words(text) if len(word) <= _MAX_LETTERS)
