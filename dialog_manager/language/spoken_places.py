"""Addresses, postal codes and abbreviations, as a person says them."""

import re

from dialog_manager.language.numerals import digit_names
from dialog_manager.language.spoken_times import in_pairs

# fmt: off
_IN_ADDRESSES = {
    "st": "Street", "rd": "Road", "ave": "Avenue", "av": "Avenue", "blvd": "Boulevard", "dr": "Drive",
    "ln": "Lane", "ct": "Court", "pl": "Place", "sq": "Square", "ter": "Terrace", "terr": "Terrace",
    "cres": "Crescent", "cl": "Close", "cir": "Circle", "gdns": "Gardens", "hwy": "Highway",
    "pkwy": "Parkway", "apt": "Apartment", "ste": "Suite", "fl": "Floor", "bldg": "Building", "rm": "Room",
    "jr": "Junior", "n": "North", "s": "South", "e": "East", "w": "West",
    "ne": "Northeast", "nw": "Northwest", "se": "Southeast", "sw": "Southwest",
}
_BEFORE_NAMES = {"st": "Saint", "dr": "Doctor", "mt": "Mount", "ft": "Fort", "prof": "Professor"}
_ANYWHERE = {
    "approx": "approximately", "dept": "department", "incl": "including", "excl": "excluding", "vs": "versus",
    "etc": "et cetera", "e.g": "for example", "i.e": "that is", "ltd": "Limited", "appt": "appointment",
}
_UNITS = {
    "km": "kilometre", "cm": "centimetre", "mm": "millimetre", "mi": "mile", "kg": "kilogram", "oz": "ounce",
    "lb": "pound", "lbs": "pound", "ml": "millilitre", "min": "minute", "mins": "minute", "hr": "hour",
    "hrs": "hour", "MB": "megabyte", "GB": "gigabyte", "TB": "terabyte", "kcal": "calorie",
    "sqm": "square metre",
}
# fmt: on
_STREETS = "St|Rd|Ave|Blvd|Dr|Ln|Ct|Pl|Sq|Hwy|Pkwy"
_STOP = r"(?:\.(?! [A-Z]|$))?"
"""An abbreviation's stop, unless it ends the sentence too."""
_POSTCODE = re.compile(
    r"\b[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}\b|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
    r"|(?<=, [A-Z]{2} )\d{5}(?:-\d{4})?\b"
)


def said_address(cell: str) -> str:
    cell = _POSTCODE.sub(
        lambda match: match[0].replace(" ", "\0"), cell
    )  # so that its letters are no compass
    cell = re.sub(r"(?<=\d) ?[-–] ?(?=\d{1,3}\b)", " to ", cell)
    cell = re.sub(r"(?<=\d)/(?=\d)", " slash ", re.sub(r"(?:#|\bNo\.) ?(?=\d)", "number ", cell))
    cell = re.sub(r"(?<![\w'’.])([A-Za-z]{1,4})\b(?![’'])\.?", _in_address, cell)
    cell = re.sub(r"(?<!\d-)\b[1-9]\d{3}\b(?= [^\W\d])", lambda match: in_pairs(match[0]), cell)
    return re.sub(r"\b\d{5}(?:-\d{4})?\b", lambda match: spelt(match[0]), cell).replace("\0", " ")


def said_abbreviations(text: str) -> str:
    """Those that can be told in any text, and postal codes."""
    text = _POSTCODE.sub(lambda match: spelt(match[0]), text)
    text = re.sub(
        rf"(\b\d+\w* (?:[A-Z][\w']* )+)({_STREETS})\b{_STOP}",
        lambda m: m[1] + _IN_ADDRESSES[m[2].lower()],
        text,
    )
    text = re.sub(r"\b(St|Dr|Mt|Ft|Prof)\b\.?(?= [A-Z])", lambda match: _BEFORE_NAMES[match[1].lower()], text)
    text = re.sub(rf"(?<=[a-z] )({_STREETS})\b{_STOP}", lambda match: _IN_ADDRESSES[match[1].lower()], text)
    anywhere = "|".join(map(re.escape, _ANYWHERE))
    text = re.sub(rf"\b((?i:{anywhere}))\b{_STOP}", lambda match: _ANYWHERE[match[1].lower()], text)
    return re.sub(rf"(?<![\w.])(\d+(?:[.,]\d+)*) ?({'|'.join(_UNITS)})\b(?!/){_STOP}", _measure, text)


def spelt(code: str) -> str:
    if not any(map(str.isdecimal, code)):
        return code
    groups = re.findall(r"[^\W_]+", code.replace(".", "").upper())
    return ", ".join(" ".join(digit_names(c) if c.isdecimal() else c for c in group) for group in groups)


def _in_address(match: re.Match[str]) -> str:
    word, before, after = match[1].lower(), match.string[: match.start()], match.string[match.end() :]
    last = before.split()[-1].lower().rstrip(".") if before.strip() else ","
    opens = last[-1] in "0123456789," or last in ("n", "s", "e", "w")
    if word in _BEFORE_NAMES and re.match(r" [^\W\d]", after) and (opens or word not in _IN_ADDRESSES):
        return _BEFORE_NAMES[word]
    is_label = (
        last in ("block", "unit", "flat", "apt", "suite", "building", "avenue", "ave") and len(word) == 1
    )
    is_state = match[1].isupper() and len(word) == 2 and before.endswith(", ")
    return match[0] if is_label or is_state else _IN_ADDRESSES.get(word, match[0])


def _measure(match: re.Match[str]) -> str:
    return f"{match[1]} {_UNITS[match[2]]}{'s' * (match[1] != '1')}"
