"""Text as it should be said aloud."""

import re
from collections.abc import Callable, Mapping

from dialog_manager.acts import NONE, Acts
from dialog_manager.domain.cells import fold
from dialog_manager.domain.currencies import SYMBOLS, currency, spoken
from dialog_manager.language.numerals import digit_names, in_words
from dialog_manager.language.slots import SlotProfile
from dialog_manager.language.spoken_places import said_abbreviations, said_address, spelt
from dialog_manager.language.spoken_times import said_hours, said_times

_SIGNS = {"&": "and", "%": "percent", "+": "plus", "@": "at"}
_ADDRESS_SIGNS = {".": "dot", "/": "slash", "-": "dash", "_": "underscore", "@": "at"}
_MONEY = re.compile(
    rf"((?:\b[A-Z]{{1,2}})?[{SYMBOLS}])(\d+(?:,\d{{3}})*)(?:\.(\d+))?( ?(?:k|m|million|billion)\b)?"
)
# Outside a phone column, only a number's shape tells it from a price, a date or a range.
_PHONE = re.compile(
    r"(?<![\w.,/-])(?!\d\d-\d\d-\d{4}\b)"
    r"(?:(?:\+\d|\(?0)(?:[ ()-]{0,2}\d){8,14}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4})(?!\d)"
)
_ONLINE = re.compile(r"\b(?:https?://|(?=www\.)|(?=[\w.-]{1,64}@\w))([\w./@-]*\w)/?")
_WORD = re.compile(r"[a-z]+(?:'[a-z]+)*|\d+(?:\.\d+)?|[&%+@]")


def speakable(text: str, acts: Acts, profiles: Mapping[str, SlotProfile]) -> str:
    """A reply for a synthesiser, which would read a phone number as millions and a postcode as a word."""
    for item in (item for act in acts for item in act.items):
        kind = profiles[item.slot].kind if item.slot in profiles else None
        if kind in _BY_KIND and item.value and item.value != NONE:
            text = _replaced(text, item.value, _BY_KIND[kind])
    if "://" in text or "www." in text or "@" in text:
        text = _ONLINE.sub(lambda match: _with_signs(match[1], _ADDRESS_SIGNS), text)
    text = _PHONE.sub(lambda match: _digit_by_digit(match[0]), text)
    text = said_times(said_abbreviations(text))
    return _with_signs(_MONEY.sub(_money, text).replace('"', ""), _SIGNS)


def spoken_words(text: str) -> list[str]:
    """The words that a recogniser would write for a text: lower case, with numbers and signs spelt out."""
    text = re.sub(r"(?<=\d),(?=\d{3})", "", fold(_MONEY.sub(_money, text)))
    said = (in_words(word) if word[0].isdigit() else _SIGNS.get(word, word) for word in _WORD.findall(text))
    return " ".join(said).split()


def _replaced(text: str, value: str, say: Callable[[str], str]) -> str:
    """The reply may have given a value capitals, and its last stop may be the sentence's too."""

    def stopped(match: re.Match[str]) -> str:
        said = say(match[0])
        ends = value.endswith(".") and re.match(r"$| [A-Z]", text[match.end() :])
        return said.removesuffix(".") + "." if ends else said

    return re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", stopped, text, flags=re.IGNORECASE)


def _with_signs(text: str, names: Mapping[str, str]) -> str:
    for sign, name in names.items():
        text = text.replace(sign, f" {name} ")
    return re.sub(r" (?=[.,?!](?: |$))", "", " ".join(text.split()))


def _money(match: re.Match[str]) -> str:
    sign, whole, part, scale = match.groups("")
    unit = spoken(currency(sign) or currency(sign[-1]) or "", several=whole != "1" or bool(scale))
    if scale or len(part) != 2:
        scale = {"k": "thousand", "m": "million"}.get(scale.strip(), scale.strip())
        return f"{whole}{part and '.'}{part}{scale and ' '}{scale} {unit}"
    return f"{whole} {unit} {part.lstrip('0')}".rstrip()


def _digit_by_digit(number: str) -> str:
    """With a pause after each written group, and within one that is too long to keep in mind."""
    groups: list[str] = []
    number = re.sub(
        r"(?i)(?<![a-z])(?:ext|x)\.? ?(?=\d)",
        " extension ",
        re.sub(r"(?<=\d{4}) ?/ ?(?=\d{5})", " or ", number),
    )
    for part in re.findall(r"\d+|[^\W\d]+(?: [^\W\d]+)*", number):
        pieces = re.findall(r"\d{2,4}$|\d{3}", part) if len(part) > 5 else [part]
        groups += map(digit_names, pieces) if part.isdecimal() else [part]
    return "plus " * number.startswith("+") + ", ".join(groups)


_BY_KIND = {"phone": _digit_by_digit, "postcode": spelt, "address": said_address, "hours": said_hours}
