"""Amounts that are more than a number and a unit: `1 hr 15 mins`, `★★★☆☆`, `7.4/10`, `2-4`."""

import re
from decimal import Decimal

from dialog_manager.domain.cells import read_number, unit_words

Amount = tuple[str, str]
"""A canonical decimal and its unit, as `read_number` gives them."""

_MOST_IN_A_SPAN = 12
_YEAR = 525_960  # minutes
# The size of each unit among those that convert. `m` is a minute, a month or a metre, by its company.
_SIZES = [
    {word: size for names, size in units.items() for word in names.split()}
    for units in (
        {"m min minute": 1, "h hr hour": 60},
        {"m mo mth month": 1, "y yr year": 12},
        {"min minute": 1, "h hr hour": 60, "day": 1_440, "wk week": 10_080}
        | {"mo mth month": _YEAR // 12, "y yr year": _YEAR},
        {"mm": 1, "cm": 10, "m metre meter": 1_000, "km kilometre kilometer": 10**6},
        {"mg": 1, "g gram": 1_000, "kg kilo": 10**6},
        {"oz ounce": 1, "lb": 16},
        {"ml": 1, "cl": 10, "l litre liter": 1_000},
        {"mb": 1, "gb": 1_000, "tb": 10**6},
    )
]
_STARS = re.compile(r"([★⭐*]{1,10})(½?)☆*")
_SCORE = re.compile(r"(?!0\d)([\d.,]{1,5}) ?(?:/|out of) ?(5|10|100)")
_TWO_UNITS = re.compile(r"(\d{1,4} ?[a-z]{1,7}),? ?(?:and )?(\d{1,4} ?[a-z]{1,7})", re.IGNORECASE)
_SPAN = re.compile(r"(0|[1-9][0-9]?) ?(?:-|–|to) ?([1-9][0-9]?)")


def read_amount(text: str, decimal: str = ".") -> Amount | None:
    if amount := read_number(text, decimal):
        return amount
    if stars := _STARS.fullmatch(text):
        return f"{len(stars[1])}{stars[2] and '.5'}", "stars"
    if (score := _SCORE.fullmatch(text)) and (amount := read_number(score[1], decimal)):
        return (amount[0], f"out of {score[2]}") if float(amount[0]) <= int(score[2]) else None
    two = _TWO_UNITS.fullmatch(text)
    large, small = map(read_number, two.groups()) if two else (None, None)
    if large and small and (whole := in_unit(large, small[1])):
        return _canonical(Decimal(whole) + Decimal(small[0])), small[1]
    return None


def read_span(text: str) -> list[str]:
    """`2-4`, as of players, is each of those counts. A wider range is not a list, and gives nothing."""
    if (span := _SPAN.fullmatch(text)) and int(span[1]) < int(span[2]) <= _MOST_IN_A_SPAN:
        return [str(count) for count in range(int(span[1]), int(span[2]) + 1)]
    return []


def in_unit(amount: Amount, unit: str) -> str | None:
    """The number in that unit, or None if it measures something else. A bare number is taken to be in it."""
    number, own = amount
    if not own or own == unit or set(unit_words(own)) <= set(unit_words(unit)):
        return number
    own, unit = " ".join(unit_words(own)), " ".join(unit_words(unit))
    for sizes in _SIZES:
        if own in sizes and unit in sizes:
            exact = Decimal(number) * sizes[own] / sizes[unit]
            if len(exact.normalize().as_tuple().digits) > 9:  # it has no end: 8 months are 0.67 years
                exact = Decimal(f"{exact:.2f}" if abs(exact) >= 0.1 else f"{exact:.2g}")
            return _canonical(exact)
    return None


def is_measure(unit: str) -> bool:
    return any(" ".join(unit_words(unit)) in sizes for sizes in _SIZES) or unit_words(unit) == ("star",)


def _canonical(number: Decimal) -> str:
    return f"{number.normalize():f}"
