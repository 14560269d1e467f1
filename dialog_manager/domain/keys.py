"""The names under which logs know venues, made to outlive edits to the table."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.cells import fold
from dialog_manager.domain.venues import Column

_MAX_MARK_LENGTH = 60


class Keys(Sequence[str]):
    """A venue's key is its name, and with namesakes also a cell that only it has: `Zizzi #area=north`.

    A row number would pass to another venue when a row is deleted or the table is sorted. It is the last
    resort, for namesakes that no one cell tells apart. Keys are made on demand, since few are ever used.
    """

    def __init__(self, names: Column, others: Mapping[str, Column]) -> None:
        """Every venue has one name. Of `others`, the earlier columns are preferred."""
        self._names = names
        self._others, self._counts = others, names.counts()
        self._order = np.argsort(names.entries, kind="stable").astype(np.int32)
        self._sorted_names = names.entries[self._order]

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, venue: Any) -> Any:
        if isinstance(venue, slice):
            return [self[at] for at in range(len(self))[venue]]
        venue = range(len(self))[venue]
        name = self._names.values[number := self._names.entries.item(venue)]
        if self._counts[number] == 1:
            return name
        namesakes = self._called(number)
        place = int(np.searchsorted(namesakes, venue))
        for label, column in self._others.items():
            firsts = column.firsts(namesakes)
            if firsts[place] >= 0 and np.count_nonzero(firsts == firsts[place]) == 1:
                value = column.values[firsts[place]]
                if len(value) <= _MAX_MARK_LENGTH:
                    return f"{name} #{label}={value}"
        return f"{name} #{place + 1}"

    def index(self, key: Any, start: int = 0, stop: int | None = None) -> int:
        """The venue that a key means, even one made before namesakes came or went."""
        cut = len(key)
        while cut > 0:
            name = self._names.positions.get(fold(key[:cut]))
            if name is not None and (found := self._marked(self._called(name), key[cut + 2 :])):
                return found[0]
            cut = key.rfind(" #", 0, cut)
        raise ValueError(f"no venue {key!r}")

    def _called(self, name: Any) -> NDArray[np.int32]:
        first, last = np.searchsorted(self._sorted_names, np.array([name, name + 1], np.int32))
        return self._order[first:last]

    def _marked(self, namesakes: NDArray[np.int32], mark: str) -> list[int]:
        if not mark:
            return namesakes[:1].tolist()
        if mark.isdecimal() and len(mark) < 10:
            return namesakes[int(mark) - 1 : int(mark)].tolist()
        for label, column in self._others.items():
            if mark.startswith(f"{label}="):
                firsts = zip(namesakes.tolist(), column.firsts(namesakes).tolist())
                value = mark[len(label) + 1 :]
                return [venue for venue, first in firsts if first >= 0 and column.values[first] == value]
        return []
