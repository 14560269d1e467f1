"""What exists: a snapshot of the venue table, column by column."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.ontology import Slot, fold

EMPTY_CELLS = frozenset({"", "n/a", "not available"})


@dataclass(frozen=True)
class Column:
    """One slot's cells. Venue `v` holds `values[i]` for each `i` in `entries[starts[v]:starts[v + 1]]`."""

    values: tuple[str, ...]
    starts: NDArray[np.int32]
    entries: NDArray[np.int32]

    @classmethod
    def of(cls, slot: Slot, cells: Sequence[Hashable]) -> "Column":
        """From the cells as the database gives them. The ontology's values come first, in its spelling."""
        values: dict[str, tuple[int, str]] = {}

        def number(value: str) -> int:
            return values.setdefault(fold(value) if slot.is_goal else value, (len(values), value))[0]

        for value in slot.values:
            number(value)
        parsed = {cell: list(dict.fromkeys(map(number, _split(slot, cell)))) for cell in dict.fromkeys(cells)}
        rows = [parsed[cell] for cell in cells]
        return cls(
            values=tuple(value for _, value in values.values()),
            starts=np.cumsum([0, *map(len, rows)], dtype=np.int32),
            entries=np.array([entry for row in rows for entry in row], dtype=np.int32),
        )


def _split(slot: Slot, cell: Hashable) -> Iterable[str]:
    if cell is None:
        return []
    if isinstance(cell, tuple):
        parts = [str(part) for part in cell]
    else:
        parts = str(cell).split(slot.separator) if slot.separator else [str(cell)]
    return [text for part in parts if (text := " ".join(part.split())).lower() not in EMPTY_CELLS]


@dataclass(frozen=True)
class Venues:
    """A venue is its position in this snapshot. Its key names it in logs, and outlives edits to the table."""

    keys: Sequence[str]
    columns: Mapping[str, Column]

    def __len__(self) -> int:
        return len(self.keys)

    def cell(self, venue: int, slot: str) -> tuple[str, ...]:
        """The values of one cell: none, one or several."""
        column = self.columns[slot]
        entries = column.entries[column.starts[venue] : column.starts[venue + 1]]
        return tuple(column.values[entry] for entry in entries.tolist())
