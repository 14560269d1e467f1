"""From a column's cells to the values of its slot."""

import re
from collections import Counter
from collections.abc import Callable

from dialog_manager.acts import NONE
from dialog_manager.domain.amounts import in_unit, read_amount, read_span
from dialog_manager.domain.cells import (
    BLANKS,
    BOOLEAN_PAIRS,
    EMPTY_CELLS,
    NOT_ANY,
    TICKS,
    Cells,
    decimal_mark,
    escaped,
    read_number,
    split,
    tidy,
    truth,
)
from dialog_manager.domain.ontology import Slot, fold, unhyphened
from dialog_manager.errors import DomainError

_CODE = re.compile("[A-Z]{2,4}")


class Reader:
    """Reads one column, by the conventions that the column as a whole shows."""

    def __init__(self, slot: Slot, cells: Cells, decimal: str | None = ".", names: bool = False) -> None:
        """`decimal` is the mark to assume where the column does not tell; with None that is an error."""
        self.slot = slot
        self._is_goal = slot.is_goal
        self._plain = slot.kind == "text" and slot.separator is None
        self.sameness: Callable[[str], str] = str if not slot.is_goal else fold if names else unhyphened
        """Gives the form under which two spellings are one value."""
        self.listed = tuple(map(escaped, slot.values)) if slot.is_goal else slot.values
        self.unreadable: dict[str, None] = {}
        """The texts met so far that should be numbers, or yes or no, and were taken as empty."""
        self._empty = (BLANKS if names else EMPTY_CELLS) - {value.lower() for value in slot.values}
        self._may_lack = slot.kind == "text" and not names and (slot.is_goal or bool(slot.separator))
        if "NA" in cells.texts and sum(1 for text in cells.texts if _CODE.fullmatch(text)) > 1:
            self._empty -= {"na"}  # among codes it is North America or Namibia
        if slot.kind == "number":
            self._study_numbers(cells, decimal)
        elif slot.kind == "boolean":
            self._study_booleans(cells)

    def values(self, text: str) -> list[str]:
        if self._may_lack and text.strip().lower() == NONE and NONE in self._empty:
            return [NOT_ANY]
        if self._plain and not text.startswith("["):  # most cells of a large table, so worth a short cut
            value = tidy(text)
            return [] if value.lower() in self._empty else [escaped(value) if self._is_goal else value]
        if self.slot.kind == "boolean":
            return self._boolean(text)
        parts = self._parts(text)
        if self.slot.kind == "number":
            return [number for part in parts for number in self._numbers(part)]
        return list(map(escaped, parts)) if self.slot.is_goal else parts

    def _parts(self, text: str) -> list[str]:
        return [part for part in split(text, self.slot.separator) if part.lower() not in self._empty]

    def _study_numbers(self, cells: Cells, assumed: str | None) -> None:
        parts = [part for text in cells.texts if not text.isdecimal() for part in self._parts(text)]
        decimal = self.slot.decimal or decimal_mark(parts) or assumed
        if decimal is None:
            example = next(part for part in parts if read_number(part, ".") != read_number(part, ","))
            raise DomainError(
                f"{example!r} may have a decimal mark or a thousands separator; give the decimal mark"
                ' with --decimal, or as decimal = "," or "." in the slot'
            )
        self._decimal = decimal
        self._amounts = {part: read_amount(part, decimal) for part in parts}
        units = Counter(amount[1] for part in parts if (amount := self._amounts[part]) and amount[1])
        self.unit = self.slot.unit or max(units, key=units.__getitem__, default="")

    def _numbers(self, text: str) -> list[str]:
        amount = self._amounts.get(text) or read_amount(text, self._decimal)
        if amount and (number := in_unit(amount, self.unit)):
            return [number]
        if text.lower() == "free":
            return ["0"]
        if not self.slot.is_goal:
            return [text]
        if not (span := read_span(text)):
            self.unreadable[text] = None
        return span

    def _study_booleans(self, cells: Cells) -> None:
        words = {tidy(text).lower() for text in cells.texts}
        self._ticked = bool(words & TICKS) and words - BLANKS <= TICKS
        self.listed = self.listed or next((p for p in BOOLEAN_PAIRS if words & set(p)), BOOLEAN_PAIRS[0])
        self._pair = {truth(value): value for value in self.listed}

    def _boolean(self, text: str) -> list[str]:
        if self._ticked and not text.strip():
            return [self._pair[False]]
        if (meant := truth(text)) is not None and not (self.slot.separator and self.slot.separator in text):
            return [self._pair[meant]]
        parts = self._parts(text)
        self.unreadable.update({part: None for part in parts if truth(part) is None})
        return [self._pair[meant] for part in parts if (meant := truth(part)) is not None]
