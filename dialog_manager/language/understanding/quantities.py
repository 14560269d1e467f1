"""Numbers and comparisons as constraints: "four stars", "under 500", "between 2 and 4", "8 GB or more"."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dialog_manager.acts import Item
from dialog_manager.domain.amounts import in_unit, is_measure
from dialog_manager.domain.currencies import NAMES, called
from dialog_manager.domain.kinds.number import COMPARE, currency_of, with_currency
from dialog_manager.language.english import key_of
from dialog_manager.language.numerals import written
from dialog_manager.language.scales import MAX_GRADES, Scales
from dialog_manager.language.understanding.clauses import Sentence

OPPOSITE = {"=": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_YEAR = re.compile(r"1\d{3}|20\d\d")
_MIRRORED = str.maketrans("<>", "><")
_YEARS_OFF = 100
_ROUGHLY = 0.15
_PARTIES = ("family", "group", "party")
_IMPLIED_UNITS = {"duration": "minutes", "age": "years", "year": "AD"}


class Quantity(NamedTuple):
    bounds: tuple[tuple[str, float], ...]
    """Operator and number: one pair, or two for a range. "~" is "roughly"."""
    slots: tuple[str, ...]
    """The slots that the sentence itself ties the number to."""
    is_money: bool
    currencies: Sequence[str] = ()
    """Those that the words beside it may mean."""


def comparison_at(sentence: Sentence, at: int) -> str:
    """The operator that the words around a number give it."""
    before = sentence.beside(at, -1, ("word", "money"), 3)
    after = sentence.beside(at, 1, ("word", "money", "slot", "other"), 4)
    is_year = _YEAR.fullmatch(sentence.mentions[at].text)
    if before.kind in COMPARE and not before.used and (is_year or before.text not in ("before", "after")):
        before.used = True
        return before.kind.translate(_MIRRORED) if is_year and "older" in before.words else before.kind
    if after.kind in ("_<=", "_>="):
        return after.kind[1:]
    following = next(sentence.walk(at, 1, ("word", "money", "slot"), 4), at)
    trails = (
        after.kind in ("<=", ">=") and after.words[-1] != "from"
    )  # not "four nights starting from Monday"
    if trails and sentence.beside(following, 1, ("word", "money")).kind != "number":
        return after.kind  # "three stars at least"
    return "~" if before.kind == "roughly" else "="


def _has_unit(sentence: Sentence, first: int, second: int) -> bool:
    """Whether two numbers stand together and share a unit."""
    between = [mention.kind for mention in sentence.mentions[first + 1 : second]]
    units = (sentence.touching(first, -1).kind, sentence.touching(second, 1).kind)
    return between in ([], ["money"]) and ("money" in units or units[1] == "slot")


def _currencies_beside(sentence: Sentence, first: int, last: int) -> Sequence[str]:
    """ "€40", "400 yen", "20 Swiss francs". The words are used up, so they are no wish of their own."""
    before, after = sentence.mentions[max(0, first - 1) : first], sentence.mentions[last + 1 : last + 3]
    for mentions in (after, after[:1], before):
        text = " ".join(mention.text for mention in mentions)
        known = any(mention.kind in ("money", "value") for mention in mentions)
        # A bare code may be an everyday word, as "try" is.
        if (codes := called(text)) and (known or (codes[0] in NAMES and text != "try")):
            for mention in mentions:
                if mention.kind not in ("money", "slot"):
                    mention.kind, mention.senses = "money", ()
            return codes
    return ()


class Quantities(Scales):
    """Reads the numbers of a sentence against the scales."""

    def read(self, sentence: Sentence, at: int) -> Quantity:
        mentions = sentence.mentions
        bounds, last = ((comparison_at(sentence, at), float(mentions[at].text[:15])),), at
        span = self._range_end(sentence, at)
        if span is not None:
            low, high = sorted((bounds[0][1], float(mentions[span].text[:15])))
            low *= 1000 if high % 1000 == 0 and high / 4 <= 1000 * low < high else 1  # "11 to 13 thousand"
            mentions[span].used, last = True, span
        before = sentence.beside(at, -1)
        currencies = _currencies_beside(sentence, at, last)
        is_money = bool(currencies) or "money" in (
            sentence.touching(at, -1).kind,
            sentence.touching(last, 1).kind,
        )
        is_money |= not {"cheaper", "budget"}.isdisjoint(before.words) and before.kind in COMPARE
        slots = self._slots_named(sentence, at, last)
        quantity = Quantity(
            bounds if span is None else ((">=", low), ("<=", high)), slots, is_money, currencies
        )
        return self._converted(quantity, sentence.touching(last, 1).text)

    def _converted(self, quantity: Quantity, unit: str) -> Quantity:
        """ "Ten grand" in money, "the 90s" in years, and "two hours" in a slot's minutes."""
        if unit == "grand":
            return quantity._replace(bounds=tuple((op, 1000 * n) for op, n in quantity.bounds), is_money=True)
        if unit == "s" and (years := self._of_kind("year")) and (decade := quantity.bounds[0][1]) % 10 == 0:
            decade += 1900 if 20 < decade < 100 else 2000 if decade < 100 else 0
            return Quantity(((">=", decade), ("<=", decade + 9)), years, False)
        for name in (*quantity.slots, *self._values) if is_measure(unit) else ():
            profile = self._senses[name]
            own = profile.slot.unit or _IMPLIED_UNITS.get(profile.kind, profile.label)
            amounts = [in_unit((written(n), unit), own) for _, n in quantity.bounds]
            if is_measure(own) and all(amounts):
                bounds = tuple((op, float(amount or 0)) for (op, _), amount in zip(quantity.bounds, amounts))
                return Quantity(bounds, quantity.slots if name in quantity.slots else (name,), False)
        return quantity

    def _range_end(self, sentence: Sentence, at: int) -> int | None:
        places = list(sentence.walk(at, 1, ("money", "slot"), 4))[:2]
        between = sentence.beside(at, -1, ("money",)).kind == "between"
        kinds = [sentence.mentions[place].kind for place in places]
        if between and kinds[:1] == ["number"]:
            return places[0]
        if kinds[1:] == ["number"] and sentence.mentions[places[0]].text == ("and" if between else "to"):
            return places[1]
        if kinds[:1] == ["number"] and _has_unit(sentence, at, places[0]):
            # "3-4 stars"
            return (
                places[0]
                if float(sentence.mentions[at].text) < float(sentence.mentions[places[0]].text)
                else None
            )
        return None

    def _slots_named(self, sentence: Sentence, first: int, last: int) -> tuple[str, ...]:
        after = sentence.beside(last, 1, ("_<=", "_>=", "money"), 3)
        if after.kind == "or" and sentence.beside(last + 1, 1, ()).kind == "number":  # "3 or 4 stars"
            after = sentence.beside(last + 2, 1, (), 1)
        before = sentence.beside(
            first, -1, ("word", "money", "between", "roughly", "wish", "not", *COMPARE), 5
        )
        for mention in (after, before):
            slots = tuple(s.slot for s in mention.senses if s.role != "value" and s.slot in self._values)
            if slots and (mention is after or not mention.used):
                mention.used = True
                return slots
        if sentence.beside(first, -1).words[0] in ("lighter", "heavier"):
            return self._of_kind("weight")
        dated = sentence.touching(first, -1).text in ("from", "in", "a", "before", "after")
        if dated and _YEAR.fullmatch(sentence.mentions[first].text) and after.kind != "slot":
            return self._of_kind("year")
        party = (
            sentence.touching(first, -1).text == "for" or sentence.touching(first - 1, -1).text in _PARTIES
        )
        if party and after.kind not in ("other", "slot") and sentence.touching(last, 1).kind != "money":
            return self._of_kind("capacity", "seats")
        unit = after.text.removesuffix("s")
        return tuple(
            name
            for name in self._values
            if key_of(self._senses[name].slot.unit or "").removesuffix("s") == unit
        )

    def fitting(self, quantity: Quantity) -> list[str]:
        """The slots whose numbers are of its size."""
        number = quantity.bounds[0][1]
        return [
            name
            for name, (low, high) in self._extent.items()
            if low - abs(low) / 2 <= number <= high + abs(high)
            if self._senses[name].kind != "year" or low - _YEARS_OFF <= number <= high + _YEARS_OFF
        ]

    def spans(self, slot: str, number: float) -> bool:
        low, high = self._extent.get(slot, (0, -1))
        return low <= number <= high

    def candidates(self, quantity: Quantity, asked: Sequence[str]) -> Sequence[str]:
        """The slots that a number may belong to, where nothing tells them apart any further."""
        if quantity.slots or quantity.is_money:
            return quantity.slots or self._money
        number = quantity.bounds[0][1]
        fitting = self.fitting(quantity)
        within = [name for name in fitting if self.spans(name, number)]
        answered = [slot for slot in asked if slot in self._values and (slot in fitting or not within)]
        return answered or within or fitting or (self._money if quantity.bounds[0][0] != "=" else [])

    def items(self, slot: str, quantity: Quantity, negated: bool) -> tuple[Item, ...] | None:
        """None if the slot has no such value. An amount in another currency than the slot's keeps its own."""
        own, domain = self._senses[slot].slot, self._domain
        held = (currency_of(own.unit), *domain.venues.columns[slot].currencies)
        code = next((code for code in (*held, *quantity.currencies) if code in quantity.currencies), None)
        foreign = held[0] and code not in (None, held[0])
        items = self._items(slot, quantity, negated, {} if foreign else self._values[slot])
        return items and tuple(Item(slot, with_currency(own, i.value or "", code or ""), i.op) for i in items)

    def _items(
        self, slot: str, quantity: Quantity, negated: bool, values: Mapping[float, str]
    ) -> tuple[Item, ...] | None:
        op, number = quantity.bounds[0]
        if op in ("=", "~") and (limit := self._senses[slot].limit):
            return (Item(slot, written(number), limit),)
        if op not in ("=", "~"):
            flip = negated and len(quantity.bounds) == 1
            return tuple(Item(slot, written(n), OPPOSITE[op] if flip else op) for op, n in quantity.bounds)
        measured = len(values) > MAX_GRADES or slot in self._money
        if number in values and (op == "=" or not measured):
            return (Item(slot, values[number], "!=" if negated else "="),)
        if not measured or negated:
            return None
        low, high = (written(float(f"{number * (1 + side * _ROUGHLY):.3g}")) for side in (-1, 1))
        return Item(slot, low, ">="), Item(slot, high, "<=")
