"""The SQL database that the venues are read from."""

import csv
from collections import Counter
from pathlib import Path

import sqlalchemy as sql

from dialog_manager.acts import NAME
from dialog_manager.domain.ontology import Ontology
from dialog_manager.domain.venues import Column, Venues


def read_venues(ontology: Ontology, source: str | Path | None) -> Venues:
    """A snapshot of the table at `source`; with no source, an empty one."""
    if source is None:
        return Venues((), {name: Column.of(slot, ()) for name, slot in ontology.slots.items()})
    with Path(source).open(encoding="utf-8-sig", newline="") as file:
        records = list(csv.DictReader(file))
    table = sql.Table("venues", sql.MetaData(), *(sql.Column(name, sql.Text) for name in records[0]))
    with sql.create_engine("sqlite://").begin() as connection:
        table.create(connection)
        connection.execute(table.insert(), records)
        rows = connection.execute(table.select()).mappings().all()
    cells = {name: [row[slot.column or name] for row in rows] for name, slot in ontology.slots.items()}
    seen: Counter[str] = Counter()
    keys = []
    for name in cells[NAME]:
        seen[name] += 1
        keys.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return Venues(keys, {name: Column.of(slot, cells[name]) for name, slot in ontology.slots.items()})
