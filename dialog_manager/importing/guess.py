"""An ontology for a table that has none."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
from pydantic import ValidationError

from dialog_manager.acts import NAME
from dialog_manager.domain.cells import BLANKS, Cells, fold, tidy
from dialog_manager.domain.ontology import Ontology, Slot
from dialog_manager.domain.reading import HIDDEN, unheard_columns, with_currencies
from dialog_manager.domain.tables.table import Table, find_column
from dialog_manager.errors import DomainError, explain
from dialog_manager.importing.codes import spelt_out
from dialog_manager.importing.headings import aliases, entity_in, words
from dialog_manager.importing.kinds import has_times, route, text_kind
from dialog_manager.importing.naming import MAKERS, NAMES, NOT_NOUNS, entity_of, name_columns, name_slot
from dialog_manager.importing.profile import ColumnProfile, Mark
from dialog_manager.importing.roles import Applies, choose_questions, find_parent, is_searchable

Role = Literal["ask", "search", "detail", "ignore"]
_NEVER_WISHED = words("currency allergen allergens allergy allergies warning warnings hazard hazards")
"""Callers may rule such a value out, but cannot be asked which they would like."""

_IDS = words("id uuid guid rowid pk index idx key")
_COORDINATES = words("lat latitude lon lng long longitude coordinates coords geometry geom easting northing")
_DEGREES = r"(\w+: )?-?\d{1,3}\.\d{4,}(, ?-?\d{1,3}\.\d{4,})?"
_FIGURES = r"[\d\W]*\d[\d\W]*"
_ROW_NUMBERS = ("", "no", "nr", "number", "row", "n", "column 1", "unnamed 0")
_TIME_LABELS = dict.fromkeys(("leave at", "departs"), "departure time")
_TIME_LABELS |= dict.fromkeys(("arrive by", "arrives"), "arrival time")
_PICTURES = words("image img photo picture thumbnail")


@dataclass(frozen=True)
class Choices:
    """What the user has decided, by column. The rest is guessed."""

    name: Sequence[str] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)
    separators: Mapping[str, str] = field(default_factory=dict)
    """An empty one keeps the cells whole."""
    parent: str | None = None
    """An empty one means that every slot applies to every row."""
    entity: str | None = None
    decimal: Mark | None = None


@dataclass(frozen=True)
class Guess:
    ontology: Ontology
    left_out: dict[str, str]
    """The columns without a slot, each with the reason."""


def guess_ontology(table: Table, titles: Sequence[str], choices: Choices) -> Guess:
    """`titles` are the names of the table and its file, which may say what a row is."""
    if not len(table):
        raise DomainError("the table has headings but no rows")

    def column(name: str) -> str:
        if (found := find_column(name, table.columns)) is None:
            raise DomainError(f"no column {name!r}; the table has {', '.join(map(repr, table.columns))}")
        return found

    chosen = {column(name): role for name, role in choices.roles.items()}
    named = [column(name) for name in choices.name]
    kinds = {column(name): kind for name, kind in choices.kinds.items()}
    separators = {column(name): mark for name, mark in choices.separators.items()}
    profiles = {
        name: ColumnProfile.of(name, cells, kinds.get(name), separators.get(name), choices.decimal)
        for name, cells in table.columns.items()
    }
    if not named and _lacks_header(list(profiles.values())):
        raise DomainError(
            f"the first row ({', '.join(list(profiles)[:4])}) looks like data: put headings above it,"
            " or if it holds them, give --name"
        )
    reasons = {name: _reason_to_leave_out(profile, profiles) for name, profile in profiles.items()}
    entity = entity_in(titles)
    unheard = unheard_columns(table, choices.entity or entity or "")
    place = _place_columns(profiles, reasons)
    reasons |= {profile.name: None for profile in place[:1]}
    reasons |= unheard
    reasons |= {name: "as you asked" if role == "ignore" else None for name, role in chosen.items()}
    reasons |= dict.fromkeys(table.hidden, HIDDEN)
    free = [p for name, p in profiles.items() if name not in (*chosen, *unheard) and p.distinct]
    naming = [profiles[name] for name in named] or name_columns(free, reasons, entity)
    if (rows := _named_rows(table, naming[0].name)) is not None and len(naming) == 1:
        return guess_ontology(rows, titles, replace(choices, name=[naming[0].name]))
    others = [p for name, p in profiles.items() if not reasons[name] and [name] != [q.name for q in naming]]

    stated = column(choices.parent) if choices.parent else choices.parent
    roles, parent, applies = _roles(others, naming, chosen, stated)
    essential = [] if "ask" in chosen.values() else _journey_columns(others)
    roles |= {name: "ask" for name in essential if name not in chosen}

    slot_names = _slot_names(others)
    if place[1:] and not any(reasons[p.name] not in (None, "coordinates") for p in place):
        slot_names[place[0].name] = next(
            name for name in ("position", "position_", place[0].name) if name not in slot_names.values()
        )
        reasons[place[1].name] = None
    elif place[1:]:  # half of a position is none
        others = [p for p in others if p is not place[0] or p.name in chosen]
        place = []
    slots = {NAME: name_slot(naming)}
    for profile in others:
        slot = _slot(profile, slot_names[profile.name], roles[profile.name])
        slot["essential"] = profile.name in essential and roles[profile.name] == "ask"
        if place[1:] and profile is place[0]:
            slot = {"role": "detail", "kind": "place", "column": profile.name, "followed_by": [place[1].name]}
        slot["public"] = profile.name in unheard  # it is here because the user asked for it
        slots[slot_names[profile.name]] = slot | {"applies_to": applies.get(profile.name, ())}
    slots |= _time_slots(slots, table)
    _share_out_aliases(slots)
    ids = [
        p for p in profiles.values() if (p.heading.ends(_IDS) or p.is_code) and chosen.get(p.name) != "ignore"
    ]
    try:
        ontology = Ontology(
            entity=choices.entity or entity_of(naming, others, entity),
            table=table.name,
            screened=True,
            key=next((p.name for p in ids if p.distinct == len(p.filled) and p.name not in unheard), None),
            parent=slot_names[parent.name] if parent else None,
            slots={name: Slot(**settings) for name, settings in slots.items()},
        )
    except ValidationError as error:
        raise DomainError(explain(error)) from error
    if choices.entity is None and unheard_columns(table, ontology.entity).keys() - unheard.keys():
        return guess_ontology(table, titles, replace(choices, entity=ontology.entity))  # the rows are people
    ontology = with_currencies(ontology, table)
    used = {profile.name for profile in naming}
    return Guess(ontology, {name: why for name, why in reasons.items() if why and name not in used})


def _time_slots(slots: Mapping[str, dict[str, Any]], table: Table) -> dict[str, dict[str, Any]]:
    """A second slot for each column that holds a date and a time."""
    columns = {name: slot["column"] or name for name, slot in slots.items() if slot.get("kind") == "date"}
    return {
        f"{name}_time": slots[name] | {"kind": "time", "column": column, "label": None, "aliases": ()}
        for name, column in columns.items()
        if f"{name}_time" not in slots and has_times(table.columns[column].texts)
    }


def _roles(
    others: Sequence[ColumnProfile],
    naming: Sequence[ColumnProfile],
    chosen: Mapping[str, Role],
    stated_parent: str | None,
) -> tuple[dict[str, Role], ColumnProfile | None, Applies]:
    """Each column's role, the parent, and the columns that depend on it."""
    roles: dict[str, Role] = {
        p.name: chosen.get(p.name, "search" if is_searchable(p) else "detail") for p in others
    }
    if stated_parent and roles.get(stated_parent) in (None, "detail"):
        raise DomainError(f"the parent {stated_parent!r} must be a column to search by")
    parent, applies = find_parent([p for p in others if roles[p.name] != "detail"], stated_parent)
    if "ask" not in chosen.values():
        # To ask for a part of the name is to ask for the answer; a maker is only a start.
        unasked = [p for p in naming if not p.heading.has(MAKERS)]
        unasked += [p for p in others if p.heading.has(_NEVER_WISHED) or p.name in chosen]
        candidates = [p for p in others if roles[p.name] == "search" and p not in unasked]
        roles |= dict.fromkeys(choose_questions(candidates, parent, applies), "ask")
    return roles, parent, applies


def _place_columns(
    profiles: Mapping[str, ColumnProfile], reasons: Mapping[str, str | None]
) -> list[ColumnProfile]:
    """The column that says where each row is, or those of the latitude and the longitude."""
    whole = [profile for profile in profiles.values() if profile.slot.kind == "place"]
    halves = [
        next(
            (p for p in profiles.values() if p.heading.ends(ends) and reasons[p.name] == "coordinates"), None
        )
        for ends in (words("lat latitude"), words("lon lng long longitude"))
    ]
    return whole[:1] or (list(filter(None, halves)) if all(halves) else [])


def _journey_columns(profiles: Sequence[ColumnProfile]) -> list[str]:
    """From where, to where and on which day: without them, any row of a timetable is a wild guess."""
    texts = [profile for profile in profiles if profile.slot.kind == "text"]
    if not (ends := route(profile.heading for profile in texts)):
        return []
    return [
        p.name
        for p in texts
        if p.distinct > 1 and (p.heading in ends or p.heading.ends(words("day weekday days")))
    ]


def _named_rows(table: Table, column: str) -> Table | None:
    """The rows that will be venues, if there are others: a row of units or a subtotal must sway no guess."""
    names = table.columns[column]
    kept = np.array([tidy(text).lower() not in BLANKS for text in names.texts])[names.codes]
    if kept.all() or not kept.any():
        return None
    return replace(table, columns={name: Cells(c.texts, c.codes[kept]) for name, c in table.columns.items()})


def _lacks_header(profiles: list[ColumnProfile]) -> bool:
    """Whether the headings are like the cells below them. Numbers alone may be years."""
    if any(profile.heading.has(NAMES) for profile in profiles):
        return False
    repeated = [p for p in profiles if p.slot.kind != "number" and fold(p.name) in p.column.positions]
    figures = [p for p in profiles if re.fullmatch(_FIGURES, p.name[:50]) and p.share(_FIGURES) > 0.8]
    return bool(repeated) and len({*repeated, *figures}) >= max(2, len(profiles) / 2)


def _reason_to_leave_out(profile: ColumnProfile, profiles: Mapping[str, ColumnProfile]) -> str | None:
    heading = profile.heading
    if not profile.distinct:
        return "empty"
    if heading.ends(_IDS) or _counts_rows(profile):
        return "ids"
    if profile.name == "Timestamp" == next(iter(profiles)):
        return "when a form was sent"
    if "geometry.type" in profiles and profile.name.partition(".")[0] in ("type", "geometry", "bbox"):
        return "GeoJSON's own"
    if profile.distinct == 1 and profile.filled.all() and fold(profile.column.values[0]) in NOT_NOUNS:
        return "the same in every row"
    paired = profile.slot.kind in ("text", "place") or profile.column.has_lists
    if (heading.ends(_COORDINATES) and profile.share(r".*\d.*") > 0.8) or (
        paired and profile.share(_DEGREES) > 0.8
    ):
        return "coordinates"
    if heading.has(_PICTURES) and profile.share(r"\S+[./]\S+") > 0.8:
        return "pictures"
    # A nested object of figures, such as a price for each room, is one fact. Any other is several.
    outer = profile.name.rpartition(".")[0]
    if outer in profiles and _holds_figures(outer, profiles):
        return f"part of {outer}"
    if any(name.startswith(f"{profile.name}.") for name in profiles) and profile.share(r".+: .+") == 1:
        return None if _holds_figures(profile.name, profiles) else "its parts are columns"
    return None


def _holds_figures(outer: str, profiles: Mapping[str, ColumnProfile]) -> bool:
    parts = [profile for name, profile in profiles.items() if name.startswith(f"{outer}.")]
    return profiles[outer].share(r".+: .+") == 1 and all(part.slot.kind == "number" for part in parts)


def _counts_rows(profile: ColumnProfile) -> bool:
    return (
        " ".join(profile.heading.words) in _ROW_NUMBERS and profile.uniqueness == profile.share(r"\d+") == 1
    )


def _slot_names(profiles: list[ColumnProfile]) -> dict[str, str]:
    names: dict[str, str] = {}
    for number, profile in enumerate(profiles, 2):
        name = profile.heading.slot or f"column_{number}"
        while name in (NAME, "this") or name in names.values():
            name += "_2"
        names[profile.name] = name
    return names


def _slot(profile: ColumnProfile, name: str, role: str) -> dict[str, Any]:
    slot = profile.slot
    label = profile.heading.label(slot.kind) or name.replace("_", " ")
    label = _TIME_LABELS.get(label, label) if slot.kind == "time" else label
    codes = {} if role == "detail" or slot.kind in ("time", "date", "hours") else spelt_out(profile)
    return slot.model_dump() | {
        "role": role,
        "kind": text_kind(profile.heading, profile.column.values) if slot.kind == "text" else slot.kind,
        # Codes are listed, so that their wording stays sound when the last row with one is deleted.
        "values": profile.column.values if slot.kind == "boolean" or codes else (),
        "column": None if profile.name == name else profile.name,
        "label": None if label == name else label,
        "aliases": aliases(label, slot.kind, slot.unit),
        "synonyms": {code: (word,) for code, word in codes.items()},
        "wording": {f"value.{code}": word for code, word in codes.items()},
    }


def _share_out_aliases(slots: dict[str, dict[str, Any]]) -> None:
    """A word that could mean two slots is an alias of neither."""
    claims = Counter(
        word for name, slot in slots.items() for word in {name, slot.get("label"), *slot.get("aliases", ())}
    )
    for name, slot in slots.items():
        slot["aliases"] = [word for word in slot.get("aliases", ()) if claims[word] == 1 and word != name]
