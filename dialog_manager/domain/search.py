"""The search of `matching`, by name."""

from collections.abc import Sequence

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item
from dialog_manager.compiled import Flags, Ints
from dialog_manager.domain import matching
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import ANY, NOTHING, WORD, words_for
from dialog_manager.domain.kinds.number import distance
from dialog_manager.moves import by_slot

_MAX_NUMBERS = 2000  # looked through for those nearest to a bound


class Search:
    def __init__(self, codec: Codec) -> None:
        self._codec, self._domain = codec, codec.domain

    def meeting(self, items: Sequence[Item]) -> Flags:
        """[venue]: whether it meets the constraints."""
        codec = self._codec
        venues = np.empty(words_for(codec.index.venues), np.int64)
        matching.select_all(codec.index, venues)
        for name, own in by_slot(item for item in items if item.value != DONTCARE).items():
            if not 0 <= (slot := codec.slot(name)) < codec.index.goals:
                continue
            for value in (codec.value(slot, item.value) for item in own if item.op == "!="):
                if value > ANY:
                    matching.rule_out(codec.index, venues, slot, value)
            if wanted := [item for item in own if item.op != "!="]:
                if (value := codec.constraint(slot, wanted)) == NOTHING:
                    venues[:] = 0
                else:
                    matching.keep(codec.index, venues, slot, value)
        bits = np.unpackbits(venues.astype("<i8").view(np.uint8), bitorder="little").reshape(-1, 64)
        return bits[:, :WORD].reshape(-1)[: codec.index.venues].view(np.bool_)

    def matches(self, items: Sequence[Item]) -> Ints:
        return np.flatnonzero(self.meeting(items))

    def among(self, venues: Sequence[int], items: Sequence[Item]) -> list[int]:
        """Those of the venues that meet the constraints, in the order given."""
        meets = self.meeting(items)
        return [venue for venue in venues if meets[venue]]

    def called(self, name: str) -> list[int]:
        """The venues with this name."""
        index = self._codec.index
        if (value := self._codec.value(index.name, name)) <= ANY:
            return []
        row = index.slots["first"][index.name] + value
        start, stop = index.posting_start[row : row + 2].tolist()
        words = zip(index.posting_word[start:stop].tolist(), index.posting_bits[start:stop].tolist())
        return [at * WORD + bit for at, bits in words for bit in range(bits.bit_length()) if bits >> bit & 1]

    def namesakes(self, venue: int) -> list[int]:
        """The other venues of its name."""
        return [other for other in self.called(self.name_of(venue)) if other != venue]

    def pick(self, venue: int) -> Acts:
        """The act that says which venue of its name it is, if there are several."""
        venues = self.called(self.name_of(venue))
        return (Act("pick", (Item(THIS, str(venues.index(venue) + 1)),)),) if venues[1:] else ()

    def name_of(self, venue: int) -> str:
        return self._domain.venues.cell(venue, NAME)[0]

    def facts(self, venue: int, slot: str) -> list[Item]:
        return [Item(slot, value) for value in self._domain.venues.cell(venue, slot)]

    def commonest(self, venues: Ints, slot: str, limit: int | None) -> tuple[list[str], int]:
        """Up to `limit` of the values that these venues hold, the commonest first, and how many there are."""
        column = self._domain.venues.columns[slot]
        starts, sizes = column.starts[venues], column.starts[venues + 1] - column.starts[venues]
        places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        counts = np.bincount(column.entries[places])
        held = np.flatnonzero(counts)
        best = held[np.argsort(-counts[held], kind="stable")[:limit]]
        return [column.values[value] for value in best.tolist()], len(held)

    def nearest(self, venues: Ints, slot: str, wanted: Sequence[Item]) -> list[str]:
        """The numbers that these venues hold, from the nearest to those wanted."""
        bounds = [item.value or "" for item in wanted if item.slot == slot]
        values = self.commonest(venues, slot, _MAX_NUMBERS)[0]
        return sorted(values, key=lambda value: min(distance(value, bound) for bound in bounds))

    def kinds_with(self, slot: str) -> set[Item]:
        """The kinds of venue that a slot applies to. None, if it applies to all."""
        domain, parent = self._domain, self._domain.ontology.parent or ""
        places = (domain.position(parent, kind) for kind in domain.ontology.slots[slot].applies_to)
        return {Item(parent, domain.values(parent)[place]) for place in places if place is not None}
