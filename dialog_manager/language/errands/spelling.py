"""A name that is spelt, and a phone number that is read out."""

import re

from rapidfuzz.distance import Levenshtein

from dialog_manager.language.errands.words import UNIT, Found, Words, number, pattern

_ALPHABET = """
alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa
quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu
"""
_LETTER = (
    r"(?:(?:double|capital) )?(?:[a-z](?: (?:as in|for"
    rf"|like) [a-z]{{2,}})?|{'|'.join(_ALPHABET.split())})(?![\w'])"
)
_SPELLING = rf"(?<![\w'])(?:{_LETTER}[-., ]+){{2,40}}{_LETTER}"
_ZEROS = {"o": "0", "oh": "0", "nought": "0", "hundred": "00", "thousand": "000"}
_DIGIT = rf"(?:(?:double |triple )?(?:\d+|(?:{UNIT}|zero|oh?|nought|hundred|thousand)\b))"


def take_spelling(words: Words) -> str | None:
    """ "O-K-A-F-O-R", "b as in boy, e, double l" and "oscar kilo alpha"."""
    if not (match := words.find(_SPELLING)):
        return None
    words.take_with(
        *match.span(), r"(?:(?:that's|that is|it's|it is) )?(?:spelt|spelled|spell it)|that's|that is"
    )
    letters = ""
    for letter in pattern(_LETTER).finditer(match[0]):
        first, _, rest = letter[0].lower().partition(" ")
        letters += rest[0] * (1 + (first == "double")) if first in ("double", "capital") else first[0]
    return letters.title()


def respelt(name: str | None, spelling: str) -> str:
    """The name with the spelling in place of the part, or the whole, that is most like it."""
    parts = (name or "").split()
    if not parts:
        return spelling

    def likeness(text: str) -> float:
        return Levenshtein.normalized_similarity(text.lower(), spelling.lower())

    nearest = max(range(len(parts)), key=lambda at: (likeness(parts[at]), at))
    if parts[1:] and likeness("".join(parts)) > likeness(parts[nearest]):
        cut = min(range(1, len(spelling)), key=lambda at: Levenshtein.distance(parts[0], spelling[:at]))
        return f"{spelling[:cut]} {spelling[cut:].title()}"
    if likeness(parts[nearest]) < 0.3:  # it is another part of the name
        return f"{parts[0]} {spelling}"
    return " ".join([*parts[:nearest], spelling, *parts[nearest + 1 :]])


def take_phone(words: Words) -> Found | None:
    """Seven digits or more, in figures or in words."""
    for match in words.each(rf"(?:\+|\bplus |\(|\b){_DIGIT}(?:[-(), ]{{0,3}}{_DIGIT}){{0,15}}+"):
        digits = ""
        for part in pattern(_DIGIT).finditer(match[0]):
            *times, said = part[0].lower().split()
            figures = said if said.isdecimal() else _ZEROS.get(said) or str(number(said))
            digits += figures[0] * {"double": 1, "triple": 2}.get("".join(times), 0) + figures
        if len(digits) >= 7 and not re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}", match[0]):
            words.take_with(
                *match.span(), r"(?:my |the )?(?:phone |mobile |contact )?(?:number|phone|mobile)(?: is|'s)?"
            )
            return Found(*match.span(), "+" * match[0].lower().startswith(("+", "plus")) + digits)
    return None
