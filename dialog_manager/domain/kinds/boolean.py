"""Yes or no."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dialog_manager.domain.cells import BLANKS, TICKS, escaped, tidy, truth
from dialog_manager.domain.kinds.protocol import SlotKind

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot
    from dialog_manager.domain.values import Reader
    from dialog_manager.domain.venues import Column

_PAIRS = (("yes", "no"), ("true", "false"), ("1", "0"))


class Boolean(SlotKind):
    title = "yes/no"

    def __init__(self, reader: "Reader") -> None:
        self._reader = reader
        words = {tidy(text).lower() for text in reader.texts}
        self._ticked = bool(words & TICKS) and words - BLANKS <= TICKS
        self.listed = reader.slot.values or next((pair for pair in _PAIRS if words & set(pair)), _PAIRS[0])
        self._pair = {truth(value): value for value in self.listed}
        self.expected = "yes or no"

    def read(self, text: str) -> list[str]:
        if self._ticked and not text.strip():
            return [self._pair[False]]
        separator = self._reader.slot.separator
        if (meant := truth(text)) is not None and not (separator and separator in text):
            return [self._pair[meant]]
        parts = self._reader.parts(text)
        self._reader.unreadable.update({part: None for part in parts if truth(part) is None})
        return [self._pair[meant] for part in parts if (meant := truth(part)) is not None]

    @staticmethod
    def fits(values: Sequence[str]) -> bool:
        return len(values) == 2 and {value.lower() for value in values} in map(set, _PAIRS)

    @staticmethod
    def declared(values: Sequence[str]) -> tuple[str, ...]:
        if values and not Boolean.fits(values):
            raise ValueError("a boolean slot has the values yes and no, true and false, or 1 and 0")
        return tuple(value.lower() for value in values)

    @staticmethod
    def find(column: "Column", slot: "Slot", value: str) -> int | None:
        same = (at for at, own in enumerate(column.values) if truth(own) is truth(value))
        return next(same, None) if escaped(value) == value else None

    @staticmethod
    def given(slot: "Slot", value: str) -> str | None:
        return None if truth(value) is None else Boolean.written(slot, value)

    @staticmethod
    def written(slot: "Slot", value: str) -> str:
        return "yes" if truth(value) else "no"
