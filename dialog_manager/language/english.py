"""General English: words as the matcher sees them, the phrases of phrases.toml, and a dictionary."""

import itertools
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Any

from dialog_manager.domain.headings import frequencies
from dialog_manager.domain.ontology import fold

Words = tuple[str, ...]

PHRASES: dict[str, Any] = tomllib.loads(
    resources.files(__package__).joinpath("phrases.toml").read_text("utf-8")
)
PUNCTUATION = frozenset(",.?")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

# fmt: off
_UNITS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)
# fmt: on
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMERALS = {word: n for n, word in enumerate(_UNITS)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_SPOKEN_DECIMAL = re.compile(r"(?<!\S)(\d+) point((?: \d+(?!\S))+)")
_NUMBER_WORDS = frozenset((*_NUMERALS, *_SCALES))

READ_AS: dict[str, Words] = {
    **{word: tuple(read.split()) for read, words in PHRASES["spellings"].items() for word in words.split()},
    **dict.fromkeys(PHRASES["fillers"].split(), ()),
    **dict.fromkeys("!;", (".",)),
    **dict.fromkeys(":—()", (",",)),
    "&": ("and",),
    "/": ("or",),
}
_TOKEN = re.compile(r"[a-z]{1,2}\d+|[^\W\d_]+|\d+(?:\.\d+)?|[<>]=?|[,.?!;:—()&/+£$€]")
_APOSTROPHES = re.compile(r"['`‘ʼ´]|(?<=\d),(?=\d{3}\b)")
_CONTRACTED = re.compile(r"\b(it(?='s)|i(?='ll)|we(?='(?:ll|d|re)))'(\w+)")
_IN_FULL = {"s": "is", "ll": "will", "d": "would", "re": "are"}
_THOUSANDS = re.compile(r"(?<![\w.-])(\d{1,3}(?:\.\d)?)k\b")
_CHOICE = re.compile(r"\(([^()]*)\)")


def tokenise(text: str) -> list[str]:
    """Words without case, accents, apostrophes or fillers; numbers as digits; punctuation as one of `,.?`."""
    if text.isascii() and text.replace(" ", "").isalpha():  # as most names are, of which there may be many
        return _normalised(text.lower().split())
    text = fold(text)
    if "'" in text:  # without its apostrophe, each of these is another word
        text = _CONTRACTED.sub(lambda match: f"{match[1]} {_IN_FULL[match[2]]}", text)
    if "*" in text or "★" in text:
        text = re.sub(r"(?<=\d) ?[*★]", " star ", text)
    if "k" in text:
        text = _THOUSANDS.sub(lambda match: f"{float(match[1]) * 1000:.0f}", text)
    return _normalised(_TOKEN.findall(_APOSTROPHES.sub("", text)))


def _normalised(words: list[str]) -> list[str]:
    if not READ_AS.keys().isdisjoint(words):
        words = [read for word in words for read in READ_AS.get(word, (word,))]
    return words if _NUMBER_WORDS.isdisjoint(words) else _with_decimals(_with_digits(words))


def _with_decimals(words: list[str]) -> list[str]:
    """A recogniser writes 2.75 as "two point seven five"."""
    return _SPOKEN_DECIMAL.sub(lambda m: f"{m[1]}.{m[2].replace(' ', '')}", " ".join(words)).split()


def _with_digits(words: list[str]) -> list[str]:
    result: list[str] = []
    total = room = 0  # the number so far, and what a numeral must stay below to be part of it
    for word, following, beyond in zip(words, [*words[1:], ""], [*words[2:], "", ""]):
        if word == "and" and room >= 100 and following in _NUMERALS and _SCALES.get(beyond) != room:
            continue
        if word not in _NUMBER_WORDS:
            result.append(word)
            total = room = 0
            continue
        if room and (_NUMERALS[word] < room if word in _NUMERALS else total < 10**9):
            result.pop()
        elif word in _SCALES and result and result[-1].isdecimal() and len(result[-1]) < 4:
            total = int(result.pop())
        else:
            total = 0
        if word in _SCALES:
            room = _SCALES[word]
            total += (total % room or 1) * room - total % room
        else:
            total += _NUMERALS[word]
            room = 10 if word in _TENS else 1
        result.append(str(total))
    return result


def key_of(text: str) -> str:
    """The form under which a phrase is looked up. Spaces do not count: "guest house" is "guesthouse"."""
    return "".join([word for word in tokenise(text) if word not in PUNCTUATION])


def expand(patterns: Iterable[str]) -> list[str]:
    """Every phrase that the patterns stand for: "(a|) b" is "a b" and "b"."""
    phrases = []
    for pattern in patterns:
        parts = [part.split("|") for part in _CHOICE.split(pattern)]
        phrases += [" ".join("".join(choice).split()) for choice in itertools.product(*parts)]
    return phrases


def is_number(word: str) -> bool:
    return word[0].isdecimal()


FUNCTION_WORDS = frozenset(PHRASES["function_words"].split())
NAME_WORDS = frozenset(PHRASES["name_words"].split())
_NEWER_WORDS = frozenset(
    (*PHRASES["newer_words"].split(), *PHRASES["spellings"])
)  # the dictionary is American
VAGUE_WORDS = frozenset(PHRASES["vague_words"].split())


@cache
def cues() -> Mapping[Words, str]:
    """What each phrase does in a sentence, whatever the domain."""
    listed = PHRASES["cues"].items()
    return {tuple(tokenise(phrase)): cue for cue, patterns in listed for phrase in expand(patterns)}


def is_word(word: str) -> bool:
    return word in _NEWER_WORDS or (len(word) > 2 and word in frequencies())


def is_ordinary(word: str) -> bool:
    """Whether the word is so common that it was more likely meant than mistyped."""
    return word in _NEWER_WORDS or frequencies().get(word, 0) >= 300
