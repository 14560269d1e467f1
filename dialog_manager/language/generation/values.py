"""A cell's value as a sentence writes it: with capitals where English has them, and numbers easy to read."""

import re

from dialog_manager.domain.cells import unit_words
from dialog_manager.domain.currencies import NAMES
from dialog_manager.domain.kinds.date import MONTHS, WEEKDAYS
from dialog_manager.importing.headings import words
from dialog_manager.language.english import NATIONALITIES, is_word
from dialog_manager.language.generation.shapes import Shape
from dialog_manager.language.grammar import head, is_plural, one_of
from dialog_manager.language.slots import SlotProfile

_OF_PLACES = ("area", "city", "origin", "source", "destination", "journey_from", "journey_to")
_OF_NAMES = ("name", "address", "maker", "teacher", "venue", "site", "brand", "album", "language")
_OF_COMMON_WORDS = words("type attribute level colour price_level sized state graded holding")
_NAMED_ATTRIBUTES = ("breed", "grape", "subject", "topic")
_PART_OF_TOWN = re.compile(
    r"(city |town )?cent(re|er)|(north|south|east|west)[ -]?(east|west|side|end)?|riverside|suburbs|outskirts"
)
_CALENDAR = re.compile(rf"\b(?:{'|'.join((*WEEKDAYS, *MONTHS)).lower()})")
_NAMED_LANDMARK = re.compile(r"the |.*\b(college|hall|yard)$|.*'s\b|saint |st\.? ")
_PLACE_WITH_THE = re.compile(
    r"U\.?[KS]\.?A?\.?|UAE|United .*|Netherlands|Philippines|Cotswolds|Alps|(?!The )(.* )?(High|Mid)lands"
    r"|(?!The ).* (Republic|Islands|District|Coast|Peninsula|Quarter|Dales|Broads|Downs|Moors)"
)
_NATIONALITY = re.compile(
    r"\b(?!veg|artisan|fish|cheese|bean)((north|south|east|west)\w* |latin )?"
    r"(\w{2,}(?:ese|an|ish)|french|thai|greek|swiss|welsh|dutch|middle eastern)\b"
)
_CODE = re.compile(r"(?!\d+(?:st|nd|rd|th|s)$)[a-z]{0,3}\d[a-z\d]{0,5}|uk|usa?|nyc|bbq|ii+|b&b")
_TITLES = words("st dr mr mrs ms rd ltd co a of on in at to by de la")
_AMOUNT = re.compile(r"(\D*)(\d+)(\.\d+)?(.*)")


def as_name(text: str) -> str:
    """With the capitals of a name, if it has none or nothing else. One short word may be initials."""
    shouted = text.isupper() and re.search(r"[A-Z]{5}|[A-Z]{3} [A-Z]{3}|[A-Z]{4} [A-Z]{2}", text)
    if not (shouted or text.islower()) or re.search(r"[@/]|\w\.\w\w", text):
        return text
    from titlecase import titlecase

    def initials(word: str, **_: object) -> str | None:
        word = word.lower()
        unknown = shouted and word.isalpha() and len(word) < 4 and word not in _TITLES and not is_word(word)
        return word.upper() if unknown or _CODE.fullmatch(word) else None

    return titlecase(text.lower(), callback=initials)


def cased(profile: SlotProfile, shape: Shape, value: str) -> str:
    section = shape.sections[0]
    if profile.kind in ("food", "cuisine"):
        return _NATIONALITY.sub(lambda match: match[0].title(), value)
    if profile.kind in ("day", "days") or head(shape.label) in ("day", "days", "month", "months"):
        return _CALENDAR.sub(lambda match: match[0].title(), value)
    if section == "related" and _PLACE_WITH_THE.fullmatch(value) and shape.label.endswith(" in"):
        return f"the {value}"
    if profile.kind == "postcode":
        return value.upper() if any(map(str.isdecimal, value)) else value
    if section == "area" and _PART_OF_TOWN.fullmatch(value.lower()):
        return value
    if section in _OF_PLACES or shape.label in ("location", "origin"):
        return f"the {name}" if _PLACE_WITH_THE.fullmatch(name := as_name(value)) else name
    if section in _OF_NAMES or shape.label == "languages" or value in NATIONALITIES:
        return as_name(value)
    if section == "near" and _NAMED_LANDMARK.match(value):
        return re.sub("^The ", "the ", as_name(value))
    if "gap" in shape.sections and value == value.capitalize() and " " in value:
        return value.lower()
    is_capitalised = value.istitle() or value == value.capitalize()
    if section in _OF_COMMON_WORDS and is_capitalised and shape.label not in _NAMED_ATTRIBUTES:
        parts = re.split("[ -]", value.lower())
        if all(map(is_word, parts)) and NATIONALITIES.isdisjoint(parts):
            return value.lower()  # "is a dermatologist"
    return as_name(value) if value.isupper() and _is_worded(value) else _in_capitals(value)


def _is_worded(text: str) -> bool:
    """As opposed to a code, which keeps its capitals."""
    return any(len(word) > 3 and is_word(word) for word in text.lower().split())


def _in_capitals(text: str) -> str:
    return re.sub(r"(?:(?<=\d )|(?<=^ ))[mgt]b\b", lambda unit: unit[0].upper(), text)


def definite(kind: str, value: str) -> str:
    """With "the", if a place of this kind takes it."""
    common = value.islower() and not _NAMED_LANDMARK.match(value)
    takes = _PART_OF_TOWN.fullmatch(value.lower()) if kind == "area" else common
    return f"the {value}" if takes else value


def readable(amount: str, profile: SlotProfile) -> str:
    """ "£950,000", "23.60 pounds" and "1 night", from amounts as the number kind writes them."""
    if not (parts := _AMOUNT.fullmatch(amount)):
        return amount
    sign, whole, fraction, after = parts.groups("")
    money = bool(currency := unit_words(profile.slot.unit or "")[:1]) and currency[0] in NAMES
    if len(whole) > 4 - money and not whole.startswith("0"):  # four digits may be a year
        whole = f"{int(whole):,}"
    if whole == "1" and not fraction and is_plural(after):
        after = one_of(after)
    if fraction and (money or profile.kind == "price"):
        fraction = fraction.ljust(3, "0")
    return sign + whole + fraction + _in_capitals(after)
