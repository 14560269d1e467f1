"""From a column's cells to the values of its slot."""

import re
from collections.abc import Callable

from dialog_manager.domain.cells import BLANKS, EMPTY_CELLS, PLACEHOLDER, Cells, fold, split, unhyphened
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.ontology import Slot

_CODE = re.compile("[A-Z]{2,4}")


class Reader:
    """Splits one column's cells and drops what is empty. The slot's kind reads the rest."""

    def __init__(self, slot: Slot, cells: Cells, decimal: str | None = ".", names: bool = False) -> None:
        """`decimal` is the mark to assume where the column does not tell; with None that is an error."""
        self.slot, self.texts, self.decimal = slot, cells.texts, decimal
        self.sameness: Callable[[str], str] = str if not slot.is_goal else fold if names else unhyphened
        """Gives the form under which two spellings are one value."""
        self.unreadable: dict[str, None] = {}
        """The texts met so far that are not of the slot's kind, and were taken as empty."""
        self._names = names
        self._listed = {value.lower() for value in slot.values}
        self._empty = BLANKS if names else EMPTY_CELLS
        if "NA" in cells.texts and sum(1 for text in cells.texts if _CODE.fullmatch(text)) > 1:
            self._empty -= {"na"}  # among codes it is North America or Namibia
        self.kind = KINDS[slot.kind](self)

    def is_empty(self, part: str) -> bool:
        word = part.lower()
        if word in self._empty or (not self._names and PLACEHOLDER.fullmatch(part)):
            return word not in self._listed
        return False

    def parts(self, text: str) -> list[str]:
        return [part for part in split(text, self.slot.separator) if not self.is_empty(part)]
