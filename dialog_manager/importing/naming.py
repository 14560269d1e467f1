"""Which column names a row, and what a row is called."""

from collections.abc import Mapping, Sequence
from typing import Any

from dialog_manager.acts import NAME
from dialog_manager.domain.cells import fold
from dialog_manager.errors import DomainError
from dialog_manager.importing.headings import Heading, entity_in, singular, words
from dialog_manager.importing.kinds import route
from dialog_manager.importing.profile import ColumnProfile
from dialog_manager.importing.roles import KINDS_OF_THING

NAMES = words("name title nom nombre nome naam titel titre")
MAKERS = words("make brand manufacturer")
_TELLTALES = {"isbn": "book", "author": "book", "ingredients": "dish", "sku": "product"}
NOT_NOUNS = words("simple standard default normal regular other feature")
_JOURNEYS = words("id no nr number code train flight bus coach ferry service trip")
_CARRIERS = ("airline", "airlines", "carrier", "operator", "company")
_LOCATED = words("address street area postcode neighbourhood neighborhood district location")
_TIMES = words("day weekday date month time")


def name_columns(
    profiles: list[ColumnProfile], reasons: Mapping[str, str | None], entity: str | None
) -> list[ColumnProfile]:
    """The column, or the two, by which people would call a row."""
    if not profiles:
        raise DomainError("no column is left to name the rows; choose one with --name")

    def called(*labels: str) -> ColumnProfile | None:
        return next((p for p in profiles if " ".join(p.heading.words) in labels), None)

    def merit(profile: ColumnProfile) -> float:
        heading, label = profile.heading, " ".join(profile.heading.words)
        own = (
            label in NAMES
            or label == "full name"
            or label.removesuffix(" name").removesuffix(" title") == entity
        )
        # A stock list has no other name for a row than a short description.
        unsaid = profile.is_looked_up and not (
            own or (heading.ends(words("description")) and profile.length <= 5)
        )
        return (
            (3 + ("name" in heading.words) if own else 1.5 * heading.ends(NAMES | {"model"}))
            + 3 * profile.uniqueness * profile.filled.mean()
            - 3 * (profile.slot.kind != "text" and not own)
            - 4 * (profile.slot.kind == "boolean")
            - 3 * bool(reasons[profile.name])
            - (0.5 if heading.has(words("address street")) else 2) * unsaid
            - 1 * heading.ends(MAKERS)
            - 1.5 * (profile.length > 8)
            - 1.5 * (label in _TIMES)
            - 2 * (profile.column.has_lists and not own)
            - 0.05 * min(profiles.index(profile), 10)
        )

    first = called("first name", "forename", "given name", "first")
    last = called("last name", "surname", "family name", "last")
    if first and last and not called("name", "full name"):
        return [first, last]
    ends = route(p.heading for p in profiles) or ()
    best = max(profiles, key=lambda profile: (profile.heading not in ends, merit(profile)))
    if ends and not best.heading.ends(NAMES):  # a journey goes by its number
        numbered = (p for p in profiles if p.heading.ends(_JOURNEYS) and p.slot.kind in ("text", "number"))
        best = max(numbered, key=lambda profile: profile.uniqueness, default=best)
    if ends and best.uniqueness < 0.5 and (time := _departure(profiles)):  # or by who runs it, and when
        return [called(*_CARRIERS) or next((p for p in profiles if _is_first_stop(p, ends)), best), time]
    maker, model = called(*MAKERS), called("model", "model name")
    if maker and model and not best.heading.ends(NAMES - {model.heading.words[-1]}):
        makers = tuple(map(fold, maker.column.values))
        return (
            [model] if all(fold(name).startswith(makers) for name in model.column.values) else [maker, model]
        )
    return [best]


def _departure(profiles: list[ColumnProfile]) -> ColumnProfile | None:
    times = (p for p in profiles if p.slot.kind == "time" and p.filled.all())
    return next((p for p in times if not p.heading.has(words("arrive arrives arrival end ends"))), None)


def _is_first_stop(profile: ColumnProfile, ends: Sequence[Heading]) -> bool:
    """As `from station` is, beside `from town`."""
    heading = profile.heading
    return profile.slot.kind == "text" and heading not in ends and heading.words[:1] == ends[0].words[:1]


def name_slot(naming: list[ColumnProfile]) -> dict[str, Any]:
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


def entity_of(naming: list[ColumnProfile], others: list[ColumnProfile], titled: str | None) -> str:
    kinds = [p for p in others if p.slot.kind == "text" and " ".join(p.heading.words) in KINDS_OF_THING]
    said = [
        word for word in naming[0].heading.words if word not in NAMES | words("full column key description")
    ]
    only = [p.column.values[0].lower() for p in kinds if p.distinct == 1 and p.length <= 2]
    headed = entity_in([" ".join(said)]) if len(naming) == 1 and said and not _is_a_name(said[-1]) else None
    shortened = headed and titled and titled.endswith(headed)  # `Site name`, in a table of campsites
    candidates = [
        *(noun for noun in only if noun not in NOT_NOUNS),
        headed if naming[0].heading.ends(NAMES) and not shortened else None,
        titled,
        next(
            (noun for word, noun in _TELLTALES.items() if any(word in p.heading.words for p in others)), None
        ),
        headed,
        "journey" if naming[-1].slot.kind == "time" and naming[1:] else None,
        "person" if len(naming) == 2 and not naming[0].heading.has(MAKERS) else None,
    ]
    # Where hotels are one type among others, "a hotel" must be a constraint and not a word for any row.
    types = {singular(fold(value)) for p in kinds if p.distinct > 1 for value in p.column.values}
    located = any(p.heading.has(_LOCATED) for p in (*naming, *others))
    return next((word for word in candidates if word and word not in types), "place" if located else "item")
