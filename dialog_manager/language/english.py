"""General English: words as the matcher sees them, the phrases of phrases.toml, and a dictionary."""

import itertools
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Any

from dialog_manager.domain.ontology import fold
from dialog_manager.importing.headings import frequencies
from dialog_manager.language.numerals import in_digits

Words = tuple[str, ...]

PHRASES: dict[str, Any] = tomllib.loads(
    resources.files(__package__).joinpath("phrases.toml").read_text("utf-8")
)
PUNCTUATION = frozenset(",.?")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

READ_AS: dict[str, Words] = {
    **{word: tuple(read.split()) for read, words in PHRASES["spellings"].items() for word in words.split()},
    **dict.fromkeys(PHRASES["fillers"].split(), ()),
    **dict.fromkeys("!;", (".",)),
    **dict.fromkeys(":—()", (",",)),
    "&": ("and",),
    "/": ("or",),
}
_TOKEN = re.compile(
    r"[a-z]{1,2}\d+|\b[a-z](?:#|\+\+)|[^\W\d_]+|(?:(?<!\S)-)?\d+(?:\.\d+)?|[<>]=?|[,.?!;:—()&/+£$€¥₹₩₽₺₪฿]"
)
# A recogniser sets a hesitation off with commas, which would end the clause that it stands in.
_HESITATION = re.compile(rf"(?:,|\.\.\.) ?(?:{'|'.join(PHRASES['hesitations'].split())})(?:,|\.\.\.)")
_APOSTROPHES = re.compile(r"['`‘ʼ´]|(?<=\d),(?=\d{3}\b)")
_CONTRACTED = re.compile(r"\b(it(?='s)|i(?='ll)|we(?='(?:ll|d|re)))'(\w+)")
_IN_FULL = {"s": "is", "ll": "will", "d": "would", "re": "are"}
_THOUSANDS = re.compile(r"(?<![\w.-])(\d{1,3}(?:\.\d)?)k\b")
_AMOUNTS = {
    "half an hour": "30 minutes",
    "an hour and a half": "90 minutes",
    "an hour": "1 hour",
    "a dozen": "12",
}
_AMOUNTS |= {f"{word} a grand": f"{word} 1 grand" for word in ("under", "over", "than", "about", "around")}
_UNITS = ("metre", "kilo")
_AMOUNTS |= {f"{words} {unit}": f"{n} {unit}" for words, n in (("half a", 0.5), ("a", 1)) for unit in _UNITS}
_AMOUNT = re.compile(rf"\b(?:{'|'.join(_AMOUNTS)})\b")
_RATE = re.compile(r"(\d|pounds|quid|dollars|euros) an hour\b")
_PARTY = re.compile(r"(?<!\S)(\d\d?) adults (?:and |, |\+ )?(\d\d?) (kids?|children|child)\b")
_ENDING = re.compile(
    r"(?:([b-df-hj-np-tv-z])\1)?(?:land|side|ing|ery|ers?|ed|icians?|ics?|istry|ists?|al|es?|s|y)$"
)
_CHOICE = re.compile(r"\(([^()]*)\)")


def tokenise(text: str) -> list[str]:
    """Words without case, accents, apostrophes or fillers; numbers as digits; punctuation as one of `,.?`."""
    if text.isascii() and text.replace(" ", "").isalpha():  # as most names are, of which there may be many
        return _normalised(text.lower().split())
    text = _HESITATION.sub(" ", fold(text))
    if "#" in text:
        text = re.sub(r"(?<!\w)#(?=\d)", "number ", text)
    if "'" in text:  # without its apostrophe, each of these is another word
        text = _CONTRACTED.sub(lambda match: f"{match[1]} {_IN_FULL[match[2]]}", text)
    if "*" in text or "★" in text:
        text = re.sub(r"(?<=\d) ?[*★]", " star ", text)
        text = re.sub(r"★+|^\*{2,5}$", lambda match: f" {len(match[0])} star ", text)
    if "k" in text:
        text = _THOUSANDS.sub(lambda match: f"{float(match[1]) * 1000:.0f}", text)
    return _normalised(_TOKEN.findall(_APOSTROPHES.sub("", text)))


def _normalised(words: list[str]) -> list[str]:
    if not READ_AS.keys().isdisjoint(words):
        words = [read for word in words for read in READ_AS.get(word, (word,))]
    if not {"hour", "grand", "dozen", *_UNITS}.isdisjoint(words):
        text = _RATE.sub(r"\1 hourly", " ".join(words))
        words = _AMOUNT.sub(lambda match: _AMOUNTS[match[0]], text).split()
    words = in_digits(words)
    if "adults" in words:
        words = _PARTY.sub(lambda m: f"{int(m[1]) + int(m[2])} people , {m[3]}", " ".join(words)).split()
    return words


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


def stem(word: str) -> str:
    """What "cooking" shares with "cookery", and "swim" with "swimming"."""
    return _ENDING.sub(lambda match: match[1] or "", word)


def singulars(word: str) -> Words:
    """What it may be the plural of."""
    if not word.endswith("s"):
        return ()
    if word.endswith("ies"):
        return word[:-3] + "y", word[:-1]
    return (word[:-1], word[:-2]) if word.endswith(("ches", "shes", "sses", "xes", "oes")) else (word[:-1],)


def is_number(word: str) -> bool:
    return word.removeprefix("-")[:1].isdecimal()


FUNCTION_WORDS = frozenset(PHRASES["function_words"].split())
NATIONALITIES = frozenset(PHRASES["nationalities"].values())
PRAISE = frozenset(PHRASES["praise"].split())
IDLE_WORDS = FUNCTION_WORDS | PRAISE
NAME_WORDS = frozenset(PHRASES["name_words"].split())
# The dictionary is American, and our spellings British.
_NEWER_WORDS = frozenset((*PHRASES["newer_words"].split(), *PHRASES["spellings"]))
COMMON_WORDS = FUNCTION_WORDS | frozenset(PHRASES["vague_words"].split())
"""Too everyday to be taken for a value, unless the context says so."""


@cache
def cues() -> Mapping[Words, str]:
    """What each phrase does in a sentence, whatever the domain."""
    listed = (*PHRASES["cues"].items(), *PHRASES["rarer_cues"].items())
    return {tuple(tokenise(phrase)): cue for cue, patterns in listed for phrase in expand(patterns)}


def is_word(word: str) -> bool:
    return word in _NEWER_WORDS or (len(word) > 2 and word in frequencies())


def is_ordinary(word: str) -> bool:
    """Whether the word is so common that it was more likely meant than mistyped."""
    return word in _NEWER_WORDS or frequencies().get(word, 0) >= 300


def is_everyday(word: str) -> bool:
    """Whether it is so common that it may turn up in any sentence."""
    return frequencies().get(word, 0) >= 100_000
