"""Words: an area, a name, an address."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dialog_manager.acts import NONE
from dialog_manager.domain.cells import NOT_ANY, escaped, tidy, unhyphened
from dialog_manager.domain.kinds.protocol import SlotKind

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot
    from dialog_manager.domain.values import Reader
    from dialog_manager.domain.venues import Column


class Text(SlotKind):
    title = "text"

    def __init__(self, reader: "Reader") -> None:
        slot = reader.slot
        self._parts, self._is_empty = reader.parts, reader.is_empty
        self._is_goal, self._whole = slot.is_goal, slot.separator is None
        # A phone number of "none" is only missing, but a list may be known to have nothing in it.
        self._may_lack = reader.is_empty(NONE) and (slot.is_goal or bool(slot.separator))
        self.listed = tuple(map(escaped, slot.values)) if slot.is_goal else slot.values
        self.expected = "text"

    def read(self, text: str) -> list[str]:
        if self._whole and not text.startswith("["):  # most cells of a large table, so worth a short cut
            if not self._is_empty(value := tidy(text)):
                return [escaped(value) if self._is_goal else value]
        elif parts := self._parts(text):
            return list(map(escaped, parts)) if self._is_goal else parts
        return [NOT_ANY] if self._may_lack and tidy(text).lower() == NONE else []

    @staticmethod
    def fits(values: Sequence[str]) -> bool:
        return True

    @staticmethod
    def declared(values: Sequence[str]) -> tuple[str, ...]:
        return tuple(map(tidy, values))

    @staticmethod
    def find(column: "Column", slot: "Slot", value: str) -> int | None:
        return column.hyphened.get(unhyphened(value), column.positions.get(unhyphened(value)))

    @staticmethod
    def given(slot: "Slot", value: str) -> str | None:
        if slot.values:
            return next((own for own in slot.values if unhyphened(own) == unhyphened(value)), None)
        return tidy(value) or None

    @staticmethod
    def written(slot: "Slot", value: str) -> str:
        return f"{value} {slot.unit}" if slot.unit else value
