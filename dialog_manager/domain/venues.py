"""What exists: a snapshot of the venue table, column by column."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.cells import Cells
from dialog_manager.domain.ontology import Slot, fold
from dialog_manager.domain.values import Reader


@dataclass(frozen=True, eq=False)
class Column:
    """One slot's cells. Venue `v` holds `values[i]` for each `i` in `entries[starts[v]:starts[v + 1]]`."""

    values: tuple[str, ...]
    starts: NDArray[np.int32]
    entries: NDArray[np.int32]

    @classmethod
    def of(cls, slot: Slot, cells: Iterable[Any]) -> "Column":
        """From the cells as a database gives them."""
        coded = Cells.of(cells)
        return cls.read(Reader(slot, coded), coded)

    @classmethod
    def read(cls, reader: Reader, cells: Cells) -> "Column":
        """The ontology's values come first, in its spelling; the table's are in their commonest one."""
        same = fold if reader.slot.is_goal else str
        listed = {same(value): value for value in reversed(reader.listed)}
        positions = {key: at for at, key in enumerate(dict.fromkeys(map(same, reader.listed)))}
        values = [listed[key] for key in positions]
        rivals: set[int] = set()

        def position(value: str) -> int:
            at = positions.setdefault(same(value), len(values))
            if at == len(values):
                values.append(value)
            elif at >= len(listed) and values[at] != value:
                rivals.add(at)
            return at

        counts = cells.counts()
        parsed = [
            tuple(dict.fromkeys(map(position, reader.values(text)))) if count else ()
            for text, count in zip(cells.texts, counts)
        ]
        votes: dict[int, dict[str, int]] = {at: {} for at in rivals}
        for text, count, held in zip(cells.texts, counts, parsed) if rivals else ():
            for value in reader.values(text) if not rivals.isdisjoint(held) else ():
                if (tally := votes.get(positions[same(value)])) is not None:
                    tally[value] = tally.get(value, 0) + count
        for at, tally in votes.items():
            values[at] = max(tally, key=tally.__getitem__)
        return cls(tuple(values), *_spread(parsed, cells.codes))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Column)
            and self.values == other.values
            and np.array_equal(self.starts, other.starts)
            and np.array_equal(self.entries, other.entries)
        )

    @cached_property
    def positions(self) -> dict[str, int]:
        """Where each value stands, by its folded form."""
        return {fold(value): position for position, value in enumerate(self.values)}

    @property
    def has_lists(self) -> bool:
        return bool((np.diff(self.starts) > 1).any())

    def counts(self) -> NDArray[np.intp]:
        """How many venues hold each value."""
        return np.bincount(self.entries, minlength=len(self.values))

    def firsts(self, venues: NDArray[np.int32]) -> NDArray[np.int32]:
        """The first value in each of these venues' cells, or -1."""
        starts = self.starts[venues]
        filled = self.starts[venues + 1] > starts
        firsts = np.full(len(venues), -1, np.int32)
        firsts[filled] = self.entries[starts[filled]]
        return firsts

    def cell(self, venue: int) -> tuple[str, ...]:
        entries = self.entries[self.starts[venue] : self.starts[venue + 1]]
        return tuple(self.values[entry] for entry in entries.tolist())


def _spread(
    parsed: Sequence[tuple[int, ...]], codes: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The starts and entries of all rows, from those of the distinct texts."""
    sizes = np.fromiter(map(len, parsed), np.int32, len(parsed))
    flat = np.fromiter(chain.from_iterable(parsed), np.int32)
    starts = np.zeros(len(codes) + 1, np.int32)
    np.cumsum(sizes[codes], out=starts[1:])
    shifts = (np.cumsum(sizes) - sizes)[codes] - starts[:-1]
    return starts, flat[np.repeat(shifts, sizes[codes]) + np.arange(starts[-1])]


@dataclass(frozen=True)
class Venues:
    """A venue is its position in this snapshot. Its key names it in logs, and outlives edits to the table."""

    keys: Sequence[str]
    columns: Mapping[str, Column]

    def __len__(self) -> int:
        return len(self.keys)

    def cell(self, venue: int, slot: str) -> tuple[str, ...]:
        """The values of one cell: none, one or several."""
        return self.columns[slot].cell(venue)
