"""What exists: a snapshot of the venue table, column by column."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.cells import Cells, fold, unhyphened
from dialog_manager.domain.kinds.number import measure
from dialog_manager.domain.ontology import Slot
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
        same, read = reader.sameness, reader.kind.read
        spelt = _distinct(reader.kind.listed, same)
        listed, bounds, rows = len(spelt), [len(spelt)], cells.counts()
        for text, used in zip(cells.texts, rows):
            if used:
                held = read(text)
                spelt += held if len(held) < 2 else _distinct(held, same)
            bounds.append(len(spelt))
        positions: dict[str, int] = defaultdict(count().__next__)
        entries = np.fromiter(map(positions.__getitem__, map(same, spelt)), np.int32, len(spelt))
        if len(positions) < len(spelt):
            weights = [math.inf] * listed + np.repeat(rows, np.diff(bounds)).tolist()
            spelt = _commonest_spellings(spelt, entries.tolist(), weights)
        return cls(tuple(spelt), *_spread(np.array(bounds, np.int32), entries, cells.codes))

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

    @cached_property
    def hyphened(self) -> dict[str, int]:
        """Where each value with a hyphen or a full stop stands, by its form without."""
        return {
            unhyphened(value): position
            for position, value in enumerate(self.values)
            if "-" in value or "." in value
        }

    @cached_property
    def measures(self) -> tuple[NDArray[np.float64], NDArray[np.str_]]:
        """The numbers of a number slot's values, and their currencies where they are not the slot's."""
        pairs = list(map(measure, self.values))
        return np.array([number for number, _ in pairs]), np.array([code for _, code in pairs], np.str_)

    @cached_property
    def currencies(self) -> list[str]:
        return sorted(set(self.measures[1].tolist()) - {""})

    @cached_property
    def has_lists(self) -> bool:
        return bool((np.diff(self.starts) > 1).any())

    def counts(self) -> NDArray[np.intp]:
        """How many venues hold each value."""
        return np.bincount(self.entries, minlength=len(self.values))

    def summary(self) -> str:
        """The commonest values."""
        counts = self.counts()
        shown = ", ".join(
            self.values[at] for at in np.argsort(-counts, kind="stable")[:4].tolist() if counts[at]
        )
        if len(self.values) <= 4 and len(shown) <= 50:
            return shown
        return f"{len(self.values):,} value{'s' * (len(self.values) > 1)}: {shown[:40].rstrip(', ')}..."

    def firsts(self, venues: NDArray[np.int32]) -> NDArray[np.int32]:
        """The first value in each of these venues' cells, or -1."""
        starts = self.starts[venues]
        filled = self.starts[venues + 1] > starts
        firsts = np.full(len(venues), -1, np.int32)
        firsts[filled] = self.entries[starts[filled]]
        return firsts

    def held(self, venue: int) -> list[int]:
        """Where the values of a venue's cell stand."""
        return self.entries[self.starts.item(venue) : self.starts.item(venue + 1)].tolist()

    def cell(self, venue: int) -> tuple[str, ...]:
        return tuple(map(self.values.__getitem__, self.held(venue)))


def _distinct(values: Iterable[str], same: Callable[[str], str]) -> list[str]:
    """The first spelling of each."""
    firsts: dict[str, str] = {}
    for value in values:
        firsts.setdefault(same(value), value)
    return list(firsts.values())


def _commonest_spellings(spelt: Sequence[str], entries: Sequence[int], weights: Sequence[float]) -> list[str]:
    """Of each value. Those that are one value have the same entry."""
    totals: dict[str, float] = defaultdict(float)
    for spelling, weight in zip(spelt, weights):
        totals[spelling] += weight
    best: dict[int, str] = {}
    for entry, spelling in zip(entries, spelt):
        if totals[spelling] > totals[best.setdefault(entry, spelling)]:
            best[entry] = spelling
    return list(best.values())


def _spread(
    bounds: NDArray[np.int32], entries: NDArray[np.int32], codes: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The starts and entries of all rows, from those of the distinct texts."""
    sizes = np.diff(bounds)[codes]
    starts = np.zeros(len(codes) + 1, np.int32)
    np.cumsum(sizes, out=starts[1:])
    return starts, entries[np.repeat(bounds[codes] - starts[:-1], sizes) + np.arange(starts[-1])]


@dataclass(frozen=True)
class Venues:
    """A venue is its position in this snapshot. Its key names it in logs, and outlives edits to the table."""

    keys: Sequence[str]
    columns: Mapping[str, Column]
    withheld: Collection[str] = ()
    """The slots that callers must not hear. They keep their places for trained policies, but are empty."""

    def __len__(self) -> int:
        return len(self.keys)

    def cell(self, venue: int, slot: str) -> tuple[str, ...]:
        """The values of one cell: none, one or several."""
        return self.columns[slot].cell(venue)

    def row(self, venue: int) -> dict[str, str | list[str]]:
        """The cells that are not empty. In a column that has several values to a cell, each is a list."""
        return {
            slot: [column.values[at] for at in held] if column.has_lists else column.values[held[0]]
            for slot, column in self.columns.items()
            if (held := column.held(venue))
        }
