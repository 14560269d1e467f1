"""What every kind of slot provides."""

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.cells import BLANKS

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot
    from dialog_manager.domain.values import Reader
    from dialog_manager.domain.venues import Column

COMPARE = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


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

    @staticmethod
    def is_test(op: str, bound: str) -> bool:
        """Whether values can be compared so with one that the column need not hold."""
        return False

    @staticmethod
    def meeting(column: "Column", op: str, bound: str) -> NDArray[np.bool_]:
        """Which of the column's values pass such a test."""
        return np.zeros(len(column.values), np.bool_)

    @staticmethod
    def nearest(values: Sequence[str], bound: str) -> list[str]:
        """The values, from the one that comes closest to a bound. None, if they have no order."""
        return []

    @staticmethod
    def given(slot: "Slot", value: str) -> str | None:
        """A caller's value for an input in canonical form, or None if it is not of this kind."""


class Parsed(SlotKind):
    """A kind whose values each have one canonical spelling."""

    def __init__(self, reader: "Reader") -> None:
        self._reader, self.listed = reader, reader.slot.values

    @staticmethod
    def canonical(text: str) -> str | None:
        raise NotImplementedError

    def parse(self, text: str) -> str | None:
        """A part of a cell, by the conventions of its column."""
        return self.canonical(text)

    def read(self, text: str) -> list[str]:
        values = {part: self.parse(part) for part in self._reader.parts(text)}
        if not self._reader.slot.is_goal:
            return [value or part for part, value in values.items()]  # a remark, such as "on request"
        self._reader.unreadable.update({part: None for part, value in values.items() if not value})
        return list(filter(None, values.values()))

    @staticmethod
    def fits(values: Sequence[str]) -> bool:
        return False

    @classmethod
    def declared(cls, values: Sequence[str]) -> tuple[str, ...]:
        for value in (value for value in values if cls.canonical(value) is None):
            raise ValueError(f"{value!r} is not {cls.expected}")
        return tuple(cls.canonical(value) or "" for value in values)

    @classmethod
    def find(cls, column: "Column", slot: "Slot", value: str) -> int | None:
        return column.positions.get(cls.canonical(value) or "")

    @classmethod
    def given(cls, slot: "Slot", value: str) -> str | None:
        return cls.canonical(value)

    @staticmethod
    def written(slot: "Slot", value: str) -> str:
        return value
