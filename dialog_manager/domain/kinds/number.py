"""Quantities, as canonical decimals in the slot's unit.

No rate converts money, so an amount in another currency than the slot's keeps its code, as in `9000 JPY`,
and is only ever compared with amounts in that currency.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from dialog_manager.domain.amounts import in_unit, read_amount, read_span
from dialog_manager.domain.cells import EMPTY_CELLS, decimal_mark, read_number, tidy
from dialog_manager.domain.currencies import SYMBOLS, called, currency, sign_of
from dialog_manager.domain.kinds.protocol import COMPARE, SlotKind
from dialog_manager.errors import DomainError

if TYPE_CHECKING:
    from dialog_manager.domain.ontology import Slot
    from dialog_manager.domain.values import Reader
    from dialog_manager.domain.venues import Column

_SIGNED = re.compile(rf"([A-Z]{{0,2}}[{SYMBOLS}])? ?(.*)", re.DOTALL)


class Number(SlotKind):
    title = "number"

    def __init__(self, reader: "Reader") -> None:
        self._reader, slot = reader, reader.slot
        self._parts = {text: reader.parts(text) for text in reader.texts if not text.isdecimal()}
        parts = [part for own in self._parts.values() for part in own]
        decimal = slot.decimal or decimal_mark(parts) or reader.decimal
        if decimal is None:
            example = next(part for part in parts if read_number(part, ".") != read_number(part, ","))
            raise DomainError(
                f"{example!r} may have a decimal mark or a thousands separator; give the decimal mark"
                ' with --decimal, or as decimal = "," or "." in the slot'
            )
        self._decimal = decimal
        self._amounts = {part: read_amount(part, decimal) for part in parts}
        units = Counter(amount[1] for part in parts if (amount := self._amounts[part]) and amount[1])
        self._unit = slot.unit or max(units, key=units.__getitem__, default="")
        self._currency = currency_of(self._unit)
        # Where a column gives each row's currency and they differ, a row without one cannot be told.
        self._needs_unit = bool(slot.followed_by) and len(set(map(currency, units)) - {None}) > 1
        self.listed = slot.values
        self.expected = f"a number in {self._unit}" if self._unit else "a number"

    def read(self, text: str) -> list[str]:
        parts = self._parts.get(text) or self._reader.parts(text)
        return [value for part in parts for value in self._values(part)]

    def _values(self, text: str) -> list[str]:
        amount = self._amounts.get(text) or read_amount(text, self._decimal)
        if amount and self._currency and (code := currency(amount[1])):
            return [amount[0] if code == self._currency or amount[0] == "0" else f"{amount[0]} {code}"]
        if amount and not self._needs_unit and (number := in_unit(amount, self._unit)):
            return [number]
        if text.lower() == "free":
            return ["0"]
        if not self._reader.slot.is_goal:
            return [text]
        if not (span := read_span(text)):
            self._reader.unreadable[text] = None
        return span

    @staticmethod
    def joined(first: str, second: str) -> str:
        """An amount takes its unit from the next column. A word such as "free" takes none."""
        first, second = tidy(first), tidy(second)
        if not any(map(str.isdecimal, first)) or second.lower() in EMPTY_CELLS:
            return first
        codes = called(second)
        return f"{first} {codes[0] if codes else second}"

    @staticmethod
    def fits(values: Sequence[str]) -> bool:
        return bool(values) and all(read_number(value) == (value, "") for value in values)

    @staticmethod
    def declared(values: Sequence[str]) -> tuple[str, ...]:
        numbers = [read_number(value) for value in values]
        if None in numbers:
            raise ValueError(f"{values[numbers.index(None)]!r} is not a number such as 4 or 12.5")
        return tuple(number[0] for number in numbers if number)

    @staticmethod
    def find(column: "Column", slot: "Slot", value: str) -> int | None:
        number = read_number(value.strip())
        return column.positions.get(with_currency(slot, *number).lower()) if number else None

    @staticmethod
    def written(slot: "Slot", value: str) -> str:
        number, code = measure(value)
        if math.isnan(number):  # a remark, such as "ask us"
            return value
        signed = _SIGNED.fullmatch(sign_of(code) if code else slot.unit or "")
        sign, after = signed.groups("") if signed else ("", "")  # "£ pcm" stands on both sides: £700 pcm
        digits = value.partition(" ")[0]
        digits += "0" * bool(sign and re.fullmatch(r"\d+\.\d", digits))  # £14.50
        return sign + digits + (after if after[:1] in ("", "%", "/") else f" {after}")

    @staticmethod
    def is_test(op: str, bound: str) -> bool:
        return op in COMPARE and math.isfinite(measure(bound)[0])

    @staticmethod
    def meeting(column: "Column", op: str, bound: str) -> NDArray[np.bool_]:
        return meeting(column, op, bound)

    @staticmethod
    def given(slot: "Slot", value: str) -> str | None:
        return number[0] if (number := read_number(value.strip())) else None

    @staticmethod
    def summary(column: "Column") -> str:
        numbers, codes = column.measures
        own = np.flatnonzero((codes == "") & ~np.isnan(numbers)).tolist()
        if len(column.values) <= 2 or not own:
            return column.summary()
        ends = (column.values[end(own, key=numbers.__getitem__)] for end in (min, max))
        others = ", ".join(column.currencies)
        return " to ".join(ends) + (others and f"; some in {others}")


def currency_of(unit: str | None) -> str | None:
    """The currency of a slot's unit, such as `£` or `£ pcm`."""
    return currency(unit) or currency(unit.partition(" ")[0]) if unit else None


def with_currency(slot: "Slot", number: str, unit: str) -> str:
    """An amount as a value of the slot: with its code, if it is in another currency than the slot's."""
    own, code = currency_of(slot.unit), currency(unit)
    return f"{number} {code}" if own and code and code != own and number != "0" else number


def measure(value: str) -> tuple[float, str]:
    """A value's number, and its currency if that is not the slot's. NaN if it is no amount."""
    digits, _, code = value.strip().partition(" ")
    try:
        number = float(digits)
    except ValueError:
        return math.nan, ""
    return (
        (number, code) if math.isfinite(number) and (not code or currency(code) == code) else (math.nan, "")
    )


def meeting(column: "Column", op: str, bound: str) -> NDArray[np.bool_]:
    """Which of a column's values compare so with the bound. Nothing is nothing in every currency."""
    (numbers, codes), (number, code) = column.measures, measure(bound)
    return COMPARE[op](numbers, number) & ((codes == code) | (numbers == 0))


def comparable(values: Sequence[str]) -> list[str]:
    """Those of a slot's values that are in one currency: the slot's own, or else the first one's."""
    codes = [measure(value)[1] for value in values]
    return [value for value, code in zip(values, codes) if code == ("" if "" in codes else codes[0])]


def distance(value: str, other: str) -> tuple[bool, float]:
    """For sorting by nearness. An amount in another currency is further than any in the same."""
    (one, code), (two, other_code) = measure(value), measure(other)
    return (False, abs(one - two)) if code == other_code else (True, 0)
