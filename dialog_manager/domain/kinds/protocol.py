"""What every kind of slot provides."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol

from dialog_manager.domain.cells import BLANKS

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot
    from dialog_manager.domain.values import Reader
    from dialog_manager.domain.venues import Column


class SlotKind(Protocol):
    """How values of one kind are read, compared and written. An instance reads one column."""

    title: ClassVar[str]
    """What the owner of a table is told that the column holds."""
    listed: tuple[str, ...]
    """The values that the slot has even if no row holds them."""
    expected: str
    """What to write in a cell that could not be read."""

    def __init__(self, reader: "Reader") -> None:
        """Studies the conventions that the column as a whole shows."""

    def read(self, text: str) -> list[str]:
        """A cell's values. The parts that mean nothing are noted in the reader's `unreadable`."""

    @staticmethod
    def joined(first: str, second: str) -> str:
        """A cell with that of the column that it is `followed_by`."""
        return " ".join(text for text in (first, second) if text.strip().lower() not in BLANKS)

    @staticmethod
    def fits(values: Sequence[str]) -> bool:
        """Whether these values of a published ontology are of this kind."""

    @staticmethod
    def declared(values: Sequence[str]) -> tuple[str, ...]:
        """An ontology's values in canonical form. Raises ValueError if they are of another kind."""

    @staticmethod
    def find(column: "Column", slot: "Slot", value: str) -> int | None:
        """Where a value stands that is not spelt as in the column."""

    @staticmethod
    def written(slot: "Slot", value: str) -> str:
        """A value as a reply gives it."""

    @staticmethod
    def summary(column: "Column") -> str:
        """A few words on what a column holds."""
        return column.summary()
