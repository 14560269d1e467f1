"""An ontology for a table that has none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import ValidationError

from dialog_manager.acts import NAME
from dialog_manager.domain.database import Table, find_column
from dialog_manager.domain.headings import aliases, entity_in, singular, words
from dialog_manager.domain.ontology import Ontology, Slot, fold
from dialog_manager.domain.profile import Kind, Mark, Profile
from dialog_manager.domain.roles import KINDS_OF_THING, choose_questions, find_parent, is_searchable
from dialog_manager.errors import DomainError, explain

Role = Literal["ask", "search", "detail", "ignore"]

_NAMES = words("name title nom nombre nome naam titel titre")
_MAKERS = words("make brand manufacturer")
_IDS = words("id uuid guid rowid pk index idx key")
_COORDINATES = words("lat latitude lon lng long longitude coordinates coords geometry geom easting northing")
_DEGREES = r"(\w+: )?-?\d{1,3}\.\d{4,}(, ?-?\d{1,3}\.\d{4,})?"
_ROW_NUMBERS = ("", "no", "nr", "number", "row", "n", "column 1", "unnamed 0")
_TELLTALES = {"isbn": "book", "author": "book", "ingredients": "dish", "sku": "product"}
_SECRETS = words("password passwd pwd secret token hash salt")
_PICTURES = words("image img photo picture thumbnail")


@dataclass(frozen=True)
class Choices:
    """What the user has decided, by column. The rest is guessed."""

    name: Sequence[str] = ()
    roles: Mapping[str, Role] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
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
        name: Profile.of(name, cells, kinds.get(name), separators.get(name), choices.decimal)
        for name, cells in table.columns.items()
    }
    reasons = {name: _reason_to_leave_out(profile, profiles) for name, profile in profiles.items()}
    reasons |= {name: "as you asked" if role == "ignore" else None for name, role in chosen.items()}
    entity = entity_in(titles)
    free = [profile for name, profile in profiles.items() if name not in chosen and profile.distinct]
    naming = [profiles[name] for name in named] or _name_columns(free, reasons, entity)
    others = [p for name, p in profiles.items() if not reasons[name] and [name] != [q.name for q in naming]]

    roles = {p.name: chosen.get(p.name) or ("search" if is_searchable(p) else "detail") for p in others}
    stated = column(choices.parent) if choices.parent else choices.parent
    if stated and roles.get(stated) in (None, "detail"):
        raise DomainError(f"the parent {stated!r} must be a column to search by")
    parent, applies = find_parent([p for p in others if roles[p.name] != "detail"], stated)
    if "ask" not in chosen.values():
        # To ask for a part of the name is to ask for the answer; a maker is only a start.
        parts = [p for p in naming if not p.heading.has(_MAKERS)]
        candidates = [
            p for p in others if roles[p.name] == "search" and p.name not in chosen and p not in parts
        ]
        roles |= dict.fromkeys(choose_questions(candidates, parent, applies), "ask")

    slot_names = _slot_names(others)
    slots = {NAME: _name_slot(naming)}
    for profile in others:
        slot = _slot(profile, slot_names[profile.name], roles[profile.name])
        slots[slot_names[profile.name]] = slot | {"applies_to": applies.get(profile.name, ())}
    _share_out_aliases(slots)
    ids = [
        p for p in profiles.values() if (p.heading.ends(_IDS) or p.is_code) and chosen.get(p.name) != "ignore"
    ]
    try:
        ontology = Ontology(
            entity=choices.entity or _entity(naming, others, entity),
            table=table.name,
            key=next(
                (p.name for p in ids if p.distinct == len(p.filled) and not p.heading.has(_SECRETS)), None
            ),
            parent=slot_names[parent.name] if parent else None,
            slots={name: Slot(**settings) for name, settings in slots.items()},
        )
    except ValidationError as error:
        raise DomainError(explain(error)) from error
    used = {profile.name for profile in naming}
    return Guess(ontology, {name: why for name, why in reasons.items() if why and name not in used})


def _reason_to_leave_out(profile: Profile, profiles: Mapping[str, Profile]) -> str | None:
    heading = profile.heading
    if not profile.distinct:
        return "empty"
    if heading.has(_SECRETS) and profile.slot.kind == "text":
        return "may be secret"
    if heading.ends(_IDS) or _counts_rows(profile):
        return "ids"
    paired = profile.slot.kind == "text" or profile.column.has_lists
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


def _holds_figures(outer: str, profiles: Mapping[str, Profile]) -> bool:
    parts = [profile for name, profile in profiles.items() if name.startswith(f"{outer}.")]
    return profiles[outer].share(r".+: .+") == 1 and all(part.slot.kind == "number" for part in parts)


def _counts_rows(profile: Profile) -> bool:
    return (
        " ".join(profile.heading.words) in _ROW_NUMBERS and profile.uniqueness == profile.share(r"\d+") == 1
    )


def _name_columns(
    profiles: list[Profile], reasons: Mapping[str, str | None], entity: str | None
) -> list[Profile]:
    """The column, or the two, by which people would call a row."""
    if not profiles:
        raise DomainError("no column is left to name the rows; choose one with --name")

    def called(*labels: str) -> Profile | None:
        return next((p for p in profiles if " ".join(p.heading.words) in labels), None)

    def merit(profile: Profile) -> float:
        heading, label = profile.heading, " ".join(profile.heading.words)
        own = (
            label in _NAMES
            or label == "full name"
            or label.removesuffix(" name").removesuffix(" title") == entity
        )
        return (
            (3 + ("name" in heading.words) if own else 1.5 * heading.ends(_NAMES | {"model"}))
            + 3 * profile.uniqueness * profile.filled.mean()
            - 3 * (profile.slot.kind != "text" and not own)
            - 4 * (profile.slot.kind == "boolean")
            - 3 * bool(reasons[profile.name])
            - (0.5 if heading.has(words("address street")) else 2) * (profile.is_looked_up and not own)
            - 1.5 * (profile.length > 8)
            - 2 * (profile.column.has_lists and not own)
            - 0.05 * min(profiles.index(profile), 10)
        )

    first = called("first name", "forename", "given name", "first")
    last = called("last name", "surname", "family name", "last")
    if first and last and not called("name", "full name"):
        return [first, last]
    best = max(profiles, key=merit)
    maker, model = called(*_MAKERS), called("model", "model name")
    if maker and model and not best.heading.ends(_NAMES - {model.heading.words[-1]}):
        makers = tuple(map(fold, maker.column.values))
        return (
            [model] if all(fold(name).startswith(makers) for name in model.column.values) else [maker, model]
        )
    return [best]


def _slot_names(profiles: list[Profile]) -> dict[str, str]:
    names: dict[str, str] = {}
    for number, profile in enumerate(profiles, 2):
        name = profile.heading.slot or f"column_{number}"
        while name in (NAME, "this") or name in names.values():
            name += "_2"
        names[profile.name] = name
    return names


def _name_slot(naming: list[Profile]) -> dict[str, Any]:
    first, *rest = naming
    label = first.heading.label("text")
    return {
        "role": "search",
        "column": None if first.name == NAME else first.name,
        "followed_by": [profile.name for profile in rest],
        "label": None
        if rest or not label or first.heading.ends(words(NAME)) or not _is_a_name(label)
        else label,
    }


def _is_a_name(label: str) -> bool:
    """Whether "its <label> is ..." makes sense, as for a title and not for a column called Hotel."""
    return label.split()[-1] in words("title model address street reference code id number sku")


def _slot(profile: Profile, name: str, role: str) -> dict[str, Any]:
    slot = profile.slot
    label = profile.heading.label(slot.kind) or name.replace("_", " ")
    return slot.model_dump() | {
        "role": role,
        "values": profile.column.values if slot.kind == "boolean" else (),
        "column": None if profile.name == name else profile.name,
        "label": None if label == name else label,
        "aliases": aliases(label, slot.kind, slot.unit),
    }


def _share_out_aliases(slots: dict[str, dict[str, Any]]) -> None:
    """A word that could mean two slots is an alias of neither."""
    claims = Counter(
        word for name, slot in slots.items() for word in {name, slot["label"], *slot.get("aliases", ())}
    )
    for name, slot in slots.items():
        slot["aliases"] = [word for word in slot.get("aliases", ()) if claims[word] == 1 and word != name]


def _entity(naming: list[Profile], others: list[Profile], titled: str | None) -> str:
    kinds = [p for p in others if p.slot.kind == "text" and " ".join(p.heading.words) in KINDS_OF_THING]
    said = [word for word in naming[0].heading.words if word not in _NAMES | words("full column key")]
    candidates = [
        *(p.column.values[0].lower() for p in kinds if p.distinct == 1 and p.length <= 2),
        entity_in([" ".join(said)]) if len(naming) == 1 and naming[0].heading.ends(_NAMES) else None,
        titled,
        next(
            (noun for word, noun in _TELLTALES.items() if any(word in p.heading.words for p in others)), None
        ),
        entity_in([" ".join(said)]) if len(naming) == 1 and not _is_a_name(" ".join(said) or "id") else None,
        "person" if len(naming) == 2 and not naming[0].heading.has(_MAKERS) else None,
    ]
    # Where hotels are one type among others, "a hotel" must be a constraint and not a word for any row.
    types = {singular(fold(value)) for p in kinds if p.distinct > 1 for value in p.column.values}
    located = any(p.heading.has(words("address street area postcode")) for p in (*naming, *others))
    return next((word for word in candidates if word and word not in types), "place" if located else "item")
