"""The slots whose values have an order, which "cheaper" and "the lightest" go by."""

from collections.abc import Callable
from weakref import proxy

from dialog_manager.acts import Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.number import COMPARE
from dialog_manager.language.numerals import NUMBER, number_in, written
from dialog_manager.language.slots import profiles
from dialog_manager.language.thesaurus import grade

MAX_GRADES = 12
"""A slot with more values than this measures something, so that a number is seldom meant exactly."""


def _measure(value: str) -> tuple[str, float]:
    """The unit and the amount of a text such as "500 gb"."""
    unit, amount = NUMBER.sub("", value).strip().lower(), number_in(value) or 0
    return ("gb", 1000 * amount) if unit == "tb" else (unit, amount)


class Scales:
    """The slots whose values have an order. It holds, for `in`, those that are numbers."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._senses = proxy(domain), profiles(domain)  # or its cache would keep it alive
        self._values = {
            name: {float(value): value for value in domain.values(name) if " " not in value}
            for name, profile in self._senses.items()
            if profile.is_number and profile.slot.is_goal
        }
        self._extent = {name: (min(values), max(values)) for name, values in self._values.items() if values}
        self._money = self._of_kind("price") or self._of_kind("salary")

    def __contains__(self, slot: object) -> bool:
        return slot in self._values

    def _of_kind(self, *kinds: str) -> tuple[str, ...]:
        return tuple(name for name in self._values if self._senses[name].kind in kinds)

    def third(self, slot: str, low: bool) -> Item | None:
        """The constraint to the lowest or the highest third of a slot's numbers."""
        if not (numbers := sorted(self._values.get(slot, ()))):
            return None
        return Item(slot, written(numbers[len(numbers) * (1 if low else 2) // 3]), "<=" if low else ">=")

    def finer(self, slot: str) -> list[str]:
        """The slot, then what stands in for it: the price for its range, and the range for stars."""
        if self._senses[slot].kind == "stars":
            return [
                slot,
                *(
                    name
                    for name, sense in self._senses.items()
                    if sense.kind == "price_level" and sense.slot.is_goal
                ),
            ]
        return [slot, *self._money] if self._senses[slot].kind == "price_level" else [slot]

    def ranking(self, slot: str) -> Callable[[str], float]:
        """What orders a slot's values from the lowest."""
        return grade if self.has_grades(slot) else lambda value: _measure(value)[1]

    def has_amounts(self, slot: str) -> bool:
        """Whether it holds numbers, if only within texts such as "500 gb"."""
        return slot in self or all(value[:1].isdigit() for value in self._domain.values(slot)[:MAX_GRADES])

    def has_grades(self, slot: str) -> bool:
        """Whether its values are words with an order, as price ranges and sizes are."""
        profile, values = self._senses[slot], self._domain.values(slot)
        graded = profile.kind == "price_level" or any(map(grade, values[:MAX_GRADES]))
        return graded and profile.slot.is_goal

    def graded(self, slot: str, op: str, value: str | None) -> tuple[str, ...]:
        """The values of a text slot that compare so with one such as "moderate" or "8 gb".

        With none to compare with, those that mean cheap or expensive.
        """
        values = self._domain.values(slot)
        if value is None:
            return tuple(other for other in values[:MAX_GRADES] if COMPARE[op](grade(other), 0))
        if number_in(value) is None:
            return tuple(other for other in values if COMPARE[op](grade(other), grade(value)))
        unit, number = _measure(value)
        measures = ((other, *_measure(other)) for other in values)
        return tuple(other for other, its, amount in measures if its == unit and COMPARE[op](amount, number))
