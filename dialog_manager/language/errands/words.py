"""An utterance from which each reader takes its words, so that the next one is given what is left."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from dialog_manager.importing.headings import words as vocabulary
from dialog_manager.language.numerals import in_digits

UNIT = "one|two|three|four|five|six|seven|eight|nine"
TEEN = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
TENS = rf"(?:twenty|thirty|forty|fifty)(?:[- ](?:{UNIT})\b)?"
N = rf"(?:\d\d?(?!\d)|(?:{TENS}|{TEEN}|{UNIT})\b)"
"""A small number, in figures or in words."""
MEASURES = (
    r"(?:people|persons?|guests?|adults?|kids?|child(?:ren)?|of us|nights|days?|weeks?|months?|years?|hours?"
    r"|min(?:ute)?s?|stars?|pounds?|dollars?|euros?|quid|miles?|km|rooms?|tickets?|seats?|percent"
    r"|passengers?)\b"
)
_FILLERS = vocabulary("""
a about actually ah also an and any are around as at be been but by can coming could d do does er erm for
from get give go going got had has have hello hey hi hmm i id if ill im in instead is it its ive just kindly
let lets like ll look looking m make maybe me much my need now of oh ok okay on one or our out please
possible prefer put re really s say shall should so some sorry t tell that thats the then there theres these
think this to too uh um under us ve very want wanted was we wed well were what whats when which will with
would you your name time date day change said meant mean rather how fine good great perfect works work
""")
_TAKEN = "\0"


class Found(NamedTuple):
    start: int
    end: int
    value: str


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled when first needed, since most dialogues need few of them."""
    return re.compile(source, re.IGNORECASE)


def number(text: str) -> int:
    """Of what `N` matches, or "a" or "a couple of"."""
    words = in_digits(text.lower().replace("-", " ").split())
    return next((int(word) for word in words if word.isdecimal()), 2 if "couple" in words else 1)


def is_filler(word: str) -> bool:
    return word.lower().replace("'", "") in _FILLERS


class Words:
    def __init__(self, text: str) -> None:
        self.said = text.replace("’", "'").replace(_TAKEN, " ")
        self.text = self.said
        """The same, with what has been taken struck out, so that no phrase is matched across it."""

    def find(self, source: str) -> re.Match[str] | None:
        return pattern(source).search(self.text)

    def each(self, source: str) -> Iterator[re.Match[str]]:
        return pattern(source).finditer(self.text)

    def mentions(self, source: str) -> bool:
        """Whether it was said, even if it has been taken."""
        return pattern(source).search(self.said) is not None

    def before(self, at: int, source: str) -> re.Match[str] | None:
        """A phrase that ends just before a place."""
        return pattern(rf"\b(?:{source})[\s,]*$").search(self.said, max(0, at - 60), at)

    def precedes(self, at: int, source: str) -> bool:
        """Whether a pattern that ends in `$` matches the words up to a place."""
        return pattern(source).search(self.said, max(0, at - 80), at) is not None

    def after(self, at: int, source: str) -> re.Match[str] | None:
        return pattern(rf"[\s,]*(?:{source})\b").match(self.said, at)

    def strike(self, start: int, end: int) -> None:
        self.text = self.text[:start] + _TAKEN * (end - start) + self.text[end:]

    def take(self, source: str) -> re.Match[str] | None:
        """The first match. All of them are taken."""
        matches = list(self.each(source))
        for match in matches:
            self.strike(*match.span())
        return matches[0] if matches else None

    def take_with(self, start: int, end: int, lead: str) -> None:
        """Take some words, and the phrase that leads up to them."""
        self.strike(match.start() if (match := self.before(start, lead)) else start, end)

    def copy(self) -> "Words":
        """To try a reader on, without taking anything from these."""
        words = Words(self.said)
        words.text = self.text
        return words

    @property
    def is_touched(self) -> bool:
        return _TAKEN in self.text

    @property
    def rest(self) -> str:
        return " ".join(self.text.replace(_TAKEN, " ").split()) if self.is_touched else self.said

    @property
    def is_spent(self) -> bool:
        """Whether what is left only joined up what was taken."""
        return self.is_spent_but("")

    def is_spent_but(self, noun: str) -> bool:
        left = re.findall(r"[^\W_]+", self.text)
        return self.is_touched and all(is_filler(word) or word.lower() == noun for word in left)
