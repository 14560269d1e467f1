"""What general English has for a value or a feature of any table: other words for it, and its grade."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from dialog_manager.language.english import PHRASES, expand, key_of

_GROUPS = PHRASES["synonyms"]


def synonyms(key: str, *lists: str) -> list[str]:
    """The phrases in these lists of the group that has a name with this key."""
    group = _groups_by_name().get(key, {})
    return expand(pattern for each in lists for pattern in group.get(each, ()))


def other_words(key: str) -> list[str]:
    """Those that mean a value wherever they stand."""
    return [*synonyms(key, "names", "also"), *_nations().get(key, ())]


def group_of(value: str) -> str | None:
    """The first name of its group: "cheap" for "budget"."""
    group = _groups_by_name().get(key_of(value))
    return expand(group["names"])[0] if group else None


def is_searched_by(word: str) -> bool:
    """Whether it names a value or a feature of some tables."""
    return word in _groups_by_name() or word in _nations()


@lru_cache(4096)
def grade(value: str) -> int:
    """-1 for a value such as cheap, small or easy, 1 for its opposite, and otherwise 0."""
    return _groups_by_name().get(key_of(value), {}).get("grade", 0)


def price_grade(value: str) -> int:
    group = _groups_by_name().get(key_of(value))
    return grade(value) if group in (_GROUPS["cheap"], _GROUPS["expensive"]) else 0


@cache
def _groups_by_name() -> Mapping[str, Mapping[str, Any]]:
    return {key_of(name): group for group in _GROUPS.values() for name in expand(group["names"])}


@cache
def _nations() -> Mapping[str, list[str]]:
    """By the key of a country its adjective, and the reverse."""
    pairs = PHRASES["nationalities"].items()
    countries = {key_of(adjective): [f"from {country}"] for country, adjective in pairs}
    return countries | {key_of(country): [adjective] for country, adjective in pairs}
