"""The model-written patterns of `data/frames.toml`, and words to put in them."""

import random
import re
import tomllib
from collections import defaultdict
from functools import cache
from typing import Any

from jellyfish import metaphone

from dialog_manager.importing.headings import frequencies
from dialog_manager.learning.understanding.tables import DATA

_NEAR_SOUNDS = [
    each.split()
    for each in ("a e o", "i e y ee", "o u ou", "er a or", "c k ck", "s z ss", "t d", "b p", "m n", "f v ph")
]
_CHOICE = re.compile(r"\(([^()]*)\)")


@cache
def frames() -> dict[str, Any]:
    return tomllib.loads(DATA.joinpath("frames.toml").read_text("utf-8"))


@cache
def homophones() -> dict[str, list[str]]:
    found = defaultdict(list)
    for word, count in sorted(frequencies().items()):
        if count > 300 and word.isalpha():
            found[metaphone(word)].append(word)
    return found


@cache
def dictionary() -> tuple[list[str], list[str]]:
    """Words that are probably nouns, and adjectives."""
    known = frequencies()
    words = sorted(word for word, count in known.items() if 300 < count < 30_000 and word.isalpha())
    nouns = [
        word for word in words if known.get(f"{word}s", 0) > 100 and f"{word.rstrip('e')}ing" not in known
    ]
    return nouns, [word for word in words if word.endswith(("able", "ful", "ic", "ous", "ive", "less", "al"))]


def chosen(rng: random.Random, patterns: list[str]) -> str:
    return _CHOICE.sub(lambda match: rng.choice(match[1].split("|")), rng.choice(patterns))


def say(rng: random.Random, words: str | list[str]) -> str:
    """One of the patterns of a list of the frames, with each of its choices made."""
    return chosen(rng, frames()["words"][words] if isinstance(words, str) else words)


def misheard(rng: random.Random, word: str) -> str:
    """As a recogniser that spells by sound may write a word: with a near sound or two, and maybe split."""
    for _ in range(1 + (len(word) > 7)):
        swaps = [(old, new) for sounds in _NEAR_SOUNDS for old in sounds for new in sounds if old in word[1:]]
        old, new = rng.choice(swaps or [("", "")])
        word = word[:1] + word[1:].replace(old, new, 1)
    cut = rng.randint(2, len(word) - 3) if len(word) > 5 and rng.random() < 0.4 else len(word)
    return f"{word[:cut]} {word[cut:]}".strip()
