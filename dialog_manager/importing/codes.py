"""What people say for the short codes that tables hold: `Mon`, `XL`, `F`, `$$`."""

from dialog_manager.importing.headings import words
from dialog_manager.importing.profile import ColumnProfile

_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_MONTHS = "January February March April May June July August September October November December"
_SIZES = {"xs": "extra small", "s": "small", "m": "medium", "l": "large", "xl": "extra large", "xxl": "XXL"}
_SEXES = {"m": "male", "f": "female"}
_PRICES = {
    sign * count: word
    for sign in "$£€¥"
    for count, word in enumerate(("cheap", "moderate", "expensive", "very expensive"), 1)
}


def _shortened(names: str) -> dict[str, str]:
    return {name[:size].lower(): name for name in names.split() for size in range(3, len(name) + 1)}


def spelt_out(profile: ColumnProfile) -> dict[str, str]:
    """The word for each code, where the codes of one kind make up the whole column."""
    if profile.slot.kind != "text" or not 2 <= profile.distinct <= 12:
        return {}
    kinds = [_shortened(_DAYS), _shortened(_MONTHS), _PRICES]
    kinds += [_SIZES] if profile.heading.has(words("size sizes")) else []
    kinds += [_SEXES] if profile.heading.has(words("sex gender")) else []
    codes = {value: value.lower() for value in profile.column.values}
    for meanings in kinds:
        found = {value: meanings[code] for value, code in codes.items() if code in meanings}
        if len(set(found.values())) == len(codes):  # each is known, and no two mean the same
            return {value: word for value, word in found.items() if word.lower() != codes[value]}
    return {}
