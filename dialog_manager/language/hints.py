"""Phrases that the user is likely to say next, for a recogniser to favour."""

from collections.abc import Iterable, Mapping
from itertools import chain, islice, zip_longest

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, NONE, Acts
from dialog_manager.domain.domain import Domain
from dialog_manager.language.slots import SlotProfile, profiles

MAX_HINTS = 50
MAX_HINT_LENGTH = 100


def commonest(domain: Domain, slot: str, most: int) -> list[str]:
    """A slot's values, those that most venues have first."""
    column = domain.venues.columns[slot]
    return [column.values[at] for at in np.argsort(-column.counts(), kind="stable")[:most]]


class Hints:
    """The table is read once, so a turn's hints cost the same however large it is."""

    def __init__(self, domain: Domain) -> None:
        self.profiles = profiles(domain)
        goals = {name: profile for name, profile in self.profiles.items() if profile.slot.is_goal}
        self._values = {name: phrases_of(domain, profile) for name, profile in goals.items()}
        turn_about = zip_longest(*(values for name, values in self._values.items() if name != NAME))
        searches = chain(filter(None, chain.from_iterable(turn_about)), self._values[NAME])
        self._searches = _distinct(searches)
        details = (profile.label for name, profile in self.profiles.items() if name not in goals)
        self._after_offer = _distinct(["something else", *details, "thank you", "goodbye"])

    def after(self, acts: Acts) -> tuple[str, ...]:
        """Answers to these acts of the system first, and then what starts or changes a search."""
        likely: list[Iterable[str]] = []
        for act in acts:
            named = [
                item.value
                for item in act.items
                if item.value not in (None, NONE, DONTCARE)
                and item.slot in self._values
                and self.profiles[item.slot].slot.kind == "text"
            ]
            if act.type in ("confirm", "confreq", "reqmore"):
                likely.append(("yes", "no"))
            likely.append(filter(None, named))
            if act.type in ("inform", "reqmore"):
                likely.append(self._after_offer)
            elif act.type in ("request", "confirm", "confreq", "select"):
                likely.append(("I don't mind",))
                for item in act.items:
                    if item.slot in self._values:
                        likely += [
                            ("yes", "no") * self.profiles[item.slot].is_yes_no,
                            self._values[item.slot],
                        ]
        return _distinct(chain(*likely, self._searches))


def phrases_of(domain: Domain, profile: SlotProfile) -> tuple[str, ...]:
    """The commonest things that callers say of a slot."""
    if profile.is_yes_no:
        return (profile.subject,)
    values = commonest(domain, profile.name, MAX_HINTS)
    if profile.is_number:  # a recogniser knows its numbers
        return tuple(f"{value} star" for value in values) if profile.kind == "stars" else (profile.label,)
    values = [value for value in values if value != DONTCARE]
    if profile.kind == "near" and values:  # or the word that leads to them is heard as some other value
        return f"near {'the ' * values[0].islower()}{values[0]}", *values
    return tuple(values)


def _distinct(phrases: Iterable[str]) -> tuple[str, ...]:
    kept: Mapping[str, None] = dict.fromkeys(each for each in phrases if len(each) <= MAX_HINT_LENGTH)
    return tuple(islice(kept, MAX_HINTS))
