"""From a table to the venues of an ontology."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import reduce

import numpy as np

from dialog_manager.acts import NAME
from dialog_manager.domain.cells import Cells
from dialog_manager.domain.keys import Keys
from dialog_manager.domain.ontology import Ontology, Slot
from dialog_manager.domain.tables.database import Table, find_column
from dialog_manager.domain.values import Reader
from dialog_manager.domain.venues import Column, Venues
from dialog_manager.errors import DomainError

MAX_PARENT_VALUES = 200

Warn = Callable[[str], None]


def _columns(name: str, slot: Slot) -> tuple[str, ...]:
    return (slot.column or name, *slot.followed_by)


def wanted_columns(ontology: Ontology) -> list[str]:
    columns = [column for name, slot in ontology.slots.items() for column in _columns(name, slot)]
    return [*columns, ontology.key] if ontology.key else columns


def no_venues(ontology: Ontology) -> Venues:
    return _venues(ontology, (), {name: Column.of(slot, ()) for name, slot in ontology.slots.items()})


def _venues(ontology: Ontology, keys: Sequence[str], columns: dict[str, Column]) -> Venues:
    if ontology.parent is not None and len(columns[ontology.parent].values) > MAX_PARENT_VALUES:
        raise DomainError(f"parent: {ontology.parent!r} has more than {MAX_PARENT_VALUES} values")
    return Venues(keys, columns)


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
    for name, slot in ontology.slots.items():
        if fault := missing_column(name, slot, table):
            if slot.is_goal:
                raise DomainError(fault)
            warn(fault)

    def cells_of(column: str) -> Cells:
        found = find_column(column, table.columns)
        return Cells([""], np.zeros(len(table), np.int32)) if found is None else table.columns[found]

    def read(name: str, slot: Slot, rows: np.ndarray | slice) -> Column:
        cells = reduce(Cells.joined, map(cells_of, _columns(name, slot)))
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
        name: names if name == NAME else read(name, slot, rows) for name, slot in ontology.slots.items()
    }

    # The more values a column has, the more it is like an id, which no namesake will come to share.
    others = {name: columns[name] for name in sorted(columns, key=lambda name: -len(columns[name].values))}
    del others[NAME]
    if ontology.key is not None and len(names.values) - len(ontology.slots[NAME].values) < len(rows):
        others = {ontology.key: read(ontology.key, Slot(role="detail"), rows)} | others
    return _venues(ontology, Keys(names, others), columns)
