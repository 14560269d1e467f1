"""From a table to the venues of an ontology."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from difflib import get_close_matches

import numpy as np

from dialog_manager.acts import NAME
from dialog_manager.domain.cells import Cells, tidy
from dialog_manager.domain.currencies import called, sign_of
from dialog_manager.domain.keys import Keys
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.ontology import Ontology, Slot
from dialog_manager.domain.privacy import private_columns
from dialog_manager.domain.tables.table import Table, find_column
from dialog_manager.domain.values import Reader
from dialog_manager.domain.venues import Column, Venues
from dialog_manager.errors import DomainError

MAX_PARENT_VALUES = 200
HIDDEN = "is hidden in the workbook"

_MONEY = re.compile(
    "(?i:price|cost|fee(?!t|d)|fare|salary|wage|amount|deposit|budget|preis|prix|precio|per.?(?:night|person))"
    r"|(?:(?<![A-Za-z])[a-z]|[A-Z])(?i:(?<=r)ate|(?<=r)ent|(?<=p)ay|(?<=c)harge)s?(?![a-z])"
)

Warn = Callable[[str], None]


def _columns(name: str, slot: Slot) -> tuple[str, ...]:
    return (slot.column or name, *slot.followed_by)


def wanted_columns(ontology: Ontology) -> list[str]:
    columns = [column for name, slot in ontology.columns.items() for column in _columns(name, slot)]
    columns += [each for name, slot in ontology.columns.items() for each in _currency_columns(name, slot)]
    return [*columns, ontology.key] if ontology.key else columns


def _currency_columns(name: str, slot: Slot) -> list[str]:
    """Where a table may give the currency of a slot's amounts, if it is money and names none itself."""
    column = slot.column or name
    if slot.kind != "number" or slot.followed_by or slot.unit not in (None, "$", "¥", "kr"):
        return []
    general = ["currency", "currency code", "price currency", "ccy", "währung", "devise", "moneda", "valuta"]
    money = slot.unit or _MONEY.search(column)
    return [f"{column} currency", f"{column.rpartition('.')[0]} currency", *general] if money else []


def with_currencies(ontology: Ontology, table: Table) -> Ontology:
    """Each slot of money joined to its column of currencies, with the commonest of them as its unit."""
    slots = dict(ontology.slots)
    for name, slot in slots.items():
        found = (find_column(column, table.columns) for column in _currency_columns(name, slot))
        if (column := next(filter(None, found), None)) is not None:
            codes: Counter[str] = Counter()
            for text, rows in zip(table.columns[column].texts, table.columns[column].counts()):
                codes.update(dict.fromkeys(called(tidy(text))[:1], rows))
            if codes:
                unit = sign_of(codes.most_common(1)[0][0])
                slots[name] = slot.model_copy(update={"followed_by": (column,), "unit": unit})
    return ontology.model_copy(update={"slots": slots})


def unheard_columns(table: Table, entity: str) -> dict[str, str]:
    """The columns that are not for callers, each with the reason."""
    return private_columns(table.columns, entity) | dict.fromkeys(table.hidden, HIDDEN)


def _withheld(ontology: Ontology, table: Table, warn: Warn) -> tuple[set[str], set[str]]:
    """The slots to leave empty, and the columns that are not for callers."""
    reasons = (
        unheard_columns(table, ontology.entity) if ontology.screened else dict.fromkeys(table.hidden, HIDDEN)
    )
    withheld = set()
    for name, slot in ontology.columns.items():
        columns = (find_column(column, table.columns) or "" for column in _columns(name, slot))
        reason = next((reasons[column] for column in columns if column in reasons), None)
        if reason == HIDDEN or (reason and name != NAME and not slot.public):
            fix = "unhide it" if reason == HIDDEN else f"add `public = true` to [slots.{name}]"
            warn(f"slot {name!r} is withheld, since its column {reason}: if callers may hear it, {fix}")
            withheld.add(name)
    return withheld, set(reasons)


def no_venues(ontology: Ontology) -> Venues:
    return _venues(ontology, (), {name: Column.of(slot, ()) for name, slot in ontology.columns.items()})


def _venues(
    ontology: Ontology, keys: Sequence[str], columns: dict[str, Column], withheld: Collection[str] = ()
) -> Venues:
    if ontology.parent is not None and len(columns[ontology.parent].values) > MAX_PARENT_VALUES:
        raise DomainError(f"parent: {ontology.parent!r} has more than {MAX_PARENT_VALUES} values")
    return Venues(keys, columns, withheld)


def missing_column(name: str, slot: Slot, table: Table) -> str | None:
    """What to tell the user if the table has no column for the slot."""
    wanted = next((c for c in _columns(name, slot) if find_column(c, table.columns) is None), None)
    if wanted is None:
        return None
    close = get_close_matches(wanted.lower(), table.columns, 1)
    listing = ", ".join(map(repr, list(table.columns)[:30]))
    fix = f'set column = "{close[0]}"' if close else f"set its column to one of {listing}"
    return f"slot {name!r} has no column {wanted!r} in the table: {fix}, or remove the slot"


def read_venues(ontology: Ontology, table: Table, warn: Warn) -> Venues:
    """The rows that have a name. Whatever is left out is told to `warn`."""
    for name, slot in ontology.columns.items():
        if fault := missing_column(name, slot, table):
            if slot.is_goal:
                raise DomainError(fault)
            warn(fault)
    withheld, unheard = _withheld(ontology, table, warn)
    if table.hidden_rows:
        warn(f"hidden rows are left out ({table.hidden_rows:,}): to serve them, unhide them or unfilter")

    def cells_of(column: str) -> Cells:
        found = find_column(column, table.columns)
        return Cells.blank(len(table)) if found is None else table.columns[found]

    def read(name: str, slot: Slot, rows: np.ndarray | slice) -> Column:
        cells, *more = map(cells_of, _columns(name, slot))
        for other in more:
            cells = cells.joined(other, KINDS[slot.kind].joined)
        if name in withheld:
            slot, cells = slot.model_copy(update={"values": ()}), Cells.blank(len(table))
        try:
            reader = Reader(slot, cells, None if table.semicolons else ".", names=name == NAME)
        except DomainError as error:
            raise DomainError(f"column {slot.column or name!r}: {error}") from error
        column = Column.read(reader, Cells(cells.texts, cells.codes[rows]))
        if reader.unreadable:
            examples = ", ".join(repr(text[:40]) for text in list(reader.unreadable)[:3])
            fix = f"write {reader.kind.expected} in them"
            warn(f"slot {name!r}: cells such as {examples} count as empty: {fix}")
        return column

    names = read(NAME, ontology.slots[NAME], slice(None))
    rows = np.flatnonzero(np.diff(names.starts))
    if len(rows) < len(table):
        warn(f"{len(table) - len(rows):,} of {len(table):,} rows have no name and are left out: name them")
    names = Column(names.values, np.arange(len(rows) + 1, dtype=np.int32), names.entries[names.starts[rows]])
    columns = {
        name: names if name == NAME else read(name, slot, rows) for name, slot in ontology.columns.items()
    }

    # The more values a column has, the more it is like an id, which no namesake will come to share.
    others = {name: columns[name] for name in sorted(columns, key=lambda name: -len(columns[name].values))}
    del others[NAME]
    keyed = ontology.key is not None and find_column(ontology.key, table.columns) not in unheard
    if ontology.key and keyed and len(names.values) - len(ontology.slots[NAME].values) < len(rows):
        others = {ontology.key: read(ontology.key, Slot(role="detail"), rows)} | others
    return _venues(ontology, Keys(names, others), columns, withheld)
