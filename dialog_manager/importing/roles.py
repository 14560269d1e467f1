"""Which columns a user may search by, which the system asks about, and which depend on a type."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dialog_manager.importing.headings import words
from dialog_manager.importing.profile import ColumnProfile

KINDS_OF_THING = words("type kind category class")

MAX_QUESTIONS = 4  # every question costs a turn
_MAX_CHOICES = 40
_MAX_TYPES = 12

Applies = Mapping[str, tuple[str, ...]]
"""For each column that only some types fill, those types."""


def is_searchable(profile: ColumnProfile) -> bool:
    """Whether its values are things that people would say."""
    if profile.slot.kind != "text":
        return profile.slot.kind != "place"
    is_choice = profile.distinct <= _MAX_CHOICES and profile.uniqueness <= 0.1  # "a little bit of salt"
    if profile.is_looked_up or profile.length > (6 if is_choice else 4) or profile.share(r".+: \d.*") > 0.5:
        return False
    if profile.uniqueness > 0.25 and profile.distinct > 12 and profile.share(r".*\d.*") > 0.5:
        return False  # part numbers, opening hours, sizes
    return profile.uniqueness < 0.9 or (profile.filled.mean() > 0.5 and profile.length <= 3)


def find_parent(
    profiles: Sequence[ColumnProfile], stated: str | None
) -> tuple[ColumnProfile | None, Applies]:
    """The column under some of whose values other columns are always empty, as stars are for bars."""
    found: list[tuple[bool, int, int, ColumnProfile, Applies]] = []
    for parent in profiles:
        typelike = parent.heading.ends(KINDS_OF_THING)
        possible = (
            parent.slot.kind == "text" and 2 <= parent.distinct <= _MAX_TYPES and parent.filled.mean() > 0.95
        )
        if parent.name == stated or (stated is None and possible):
            # The more columns are tried, the likelier a run of empty cells is to be chance.
            chance = 0.02 if typelike or stated else 1e-4
            applies = {p.name: t for p in profiles if p is not parent and (t := _types(p, parent, chance))}
            if applies or stated:
                found.append((typelike, len(applies), -len(found), parent, applies))
    return max(found)[3:] if found else (None, {})


def _rows_of(parent: ColumnProfile, types: Sequence[str]) -> NDArray[np.bool_]:
    return np.isin(parent.firsts, [parent.column.values.index(value) for value in types])


def _types(child: ColumnProfile, parent: ColumnProfile, chance: float) -> tuple[str, ...]:
    if child.filled.all():
        return ()
    owners = np.repeat(child.filled, np.diff(parent.column.starts))
    having = [parent.column.values[at] for at in np.unique(parent.column.entries[owners]).tolist()]
    rows = _rows_of(parent, having)
    if not rows.any() or (fill := child.filled[rows].mean()) < 0.6:
        return ()
    kept = tuple(
        value
        for value, count in zip(parent.column.values, parent.counts.tolist())
        if value in having or (1 - fill) ** count > chance
    )
    # A few rows are all filled by chance, too: the other rows must be empty beyond that.
    surprising = child.filled.mean() ** child.filled.sum() < 5 * chance
    return kept if len(kept) < parent.distinct and surprising else ()


def choose_questions(
    profiles: Sequence[ColumnProfile], parent: ColumnProfile | None, applies: Applies
) -> list[str]:
    """The few columns that are well filled, split the table, and have answers that people can guess."""

    def rows(profile: ColumnProfile) -> NDArray[np.bool_]:
        if parent is None or profile.name not in applies:
            return np.ones_like(profile.filled)
        return _rows_of(parent, applies[profile.name])

    def merit(profile: ColumnProfile) -> float:
        if profile.filled[rows(profile)].mean() < 0.75 or not 2 <= profile.distinct <= _MAX_CHOICES:
            return 0
        if profile.uniqueness > (0.5 if profile.distinct > 5 else 0.99) or profile.slot.kind == "hours":
            return 0
        if profile.slot.kind == "number" and (profile.distinct > 6 or profile.share(r"\d{1,2}") < 1):
            return 0
        # Past two bits an answer narrows little more, and is harder to give. People put what matters first.
        merit = min(profile.bits, 2) * 0.97 ** profiles.index(profile)
        if profile.slot.kind == "text":
            merit *= (1 - 0.5 * profile.share(r".*\d.*")) * (0.8 if profile.length > 2 else 1)
            merit *= (
                0.6 if len(profile.column.entries) > 1.3 * profile.filled.sum() else 1
            )  # lists narrow less
        elif profile.slot.unit not in (None, "stars"):
            return 0  # people give a bound for a quantity when they care, and cannot guess its few values
        elif profile.slot.kind == "boolean":
            merit *= 0.6
        # What kind of thing it is, its price, and what is particular to its type come to mind first.
        salient = profile.heading.has(KINDS_OF_THING - {"class"} | {"price"}) or profile.name in applies
        return merit * (1.5 if salient else 1)

    asked = [parent] if parent is not None and parent in profiles else []
    questions = np.full(len(profiles[0].filled) if profiles else 0, len(asked))  # on the way to each row
    for profile in sorted(profiles, key=merit, reverse=True):
        if profile in asked or merit(profile) < (0.6 if asked else 0.01):
            continue
        room = questions[rows(profile)].max() < MAX_QUESTIONS
        if room and not any(_settles(other, profile) for other in asked):
            asked.append(profile)
            questions += rows(profile)
    return [profile.name for profile in asked]


def _settles(one: ColumnProfile, other: ColumnProfile) -> bool:
    """Whether the answer about `one` leaves nothing to ask about `other`, as a city does of its country."""
    rows = one.filled & other.filled
    pairs = len(set(zip(one.firsts[rows].tolist(), other.firsts[rows].tolist())))
    return pairs == len(set(one.firsts[rows].tolist())) and rows.sum() >= 3 * pairs > 0
