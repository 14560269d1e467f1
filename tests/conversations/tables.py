"""The tables that scripts talk about, read without the product so that they can serve as its oracle."""

import csv
import json
import operator
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from dateutil.parser import parse

from dialog_manager.domain.domain import Domain
from dialog_manager.files import DATA
from dialog_manager.importing.folder import make_domain

OWN = {
    "town": DATA / "database/town_info.csv",
    **{path.stem: path for path in (Path(__file__).parent / "tables").glob("*.csv")},
}
PUBLISHED = {
    "cambridge": "tables/CamRestaurants-dbase.db",
    "laptops": "tables/Laptops11-dbase.db",
    "hotels": "tables/hotel_db.json",
    "venues": "dstc3/dbase.json",
}
_EMPTY = ("", "not available", "n/a")
_COMPARE = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Table:
    """The domain is what `domain init` makes of the file, with no edit."""

    def __init__(self, name, path, folder):
        if name != "town":
            make_domain(path, folder)
        self.domain = Domain.load() if name == "town" else Domain.load(folder)
        self.name, self.rows = name, _rows(path)

    def offered(self, turn):
        return None if turn.venue is None else self.domain.venue(turn.venue)

    def cell(self, row, slot):
        known = self.domain.ontology.columns[slot]
        cells = {key.lower(): value for key, value in self.rows[row].items()}
        cell = cells.get((known.column or slot).lower())
        if known.followed_by:
            cell = " ".join([cell, *(cells[column.lower()] for column in known.followed_by)])
        if isinstance(cell, dict):
            cell = [f"{key}: {value}" for key, value in cell.items()]
        elif not isinstance(cell, list):
            cell = str(cell or "").split(known.separator) if known.separator else [str(cell or "")]
        if known.kind == "time":
            cell = [f"{parse(value):%H:%M}" for value in cell if value]
        values = [" ".join(value.lower().split()) for value in cell]
        return [value for value in values if value not in _EMPTY]

    def meets(self, row, items):
        """Several `=` on one slot mean either."""
        for slot in {item.slot for item in items}:
            own = [item for item in items if item.slot == slot]
            either = [self._holds(row, item, "=") for item in own if item.op == "="]
            bounds = [self._holds(row, item, item.op) for item in own if item.op[0] in "<>"]
            refused = [self._holds(row, item, "=") for item in own if item.op == "!="]
            unknown = refused and not self.cell(row, slot) and self._applies(row, slot)
            if (either and not any(either)) or not all(bounds) or any(refused) or unknown:
                return False
        return True

    def matches(self, items):
        return [row for row in range(len(self.rows)) if self.meets(row, items)]

    def _applies(self, row, slot):
        kinds = [kind.lower() for kind in self.domain.ontology.slots[slot].applies_to]
        return not kinds or any(kind in kinds for kind in self.cell(row, self.domain.ontology.parent))

    def _holds(self, row, item, op):
        cell = self.cell(row, item.slot)
        kind = self.domain.ontology.columns[item.slot].kind
        if kind == "hours":  # one day's are told, and tests/errands has the oracle for those
            return bool(cell)
        if kind == "time":
            return any(_COMPARE[op](value, item.value) for value in cell)
        if kind == "number":
            return any(_COMPARE[op](number(value), float(item.value)) for value in cell)
        return item.value.lower().strip("“”") in cell


def number(text):
    return float(re.search(r"\d+(\.\d+)?", text.replace(",", ""))[0])


def _rows(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(path.read_text("utf-8").splitlines()))
    if path.suffix == ".json":
        rows = json.loads(path.read_bytes())
        return rows["venues"] if isinstance(rows, dict) else rows
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(f"SELECT * FROM {path.stem.partition('-')[0]}")]
