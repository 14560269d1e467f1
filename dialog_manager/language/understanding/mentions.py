"""A sentence as a row of mentions: the longest phrases that the domain or general English knows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from dialog_manager.acts import NAME
from dialog_manager.language import english
from dialog_manager.language.english import (
    COMMON_WORDS,
    FUNCTION_WORDS,
    NAME_WORDS,
    PUNCTUATION,
    Words,
    is_number,
)
from dialog_manager.language.understanding.lexicon import PART_SCORE, Lexicon, Sense
from dialog_manager.language.understanding.likeness import Likeness
from dialog_manager.language.understanding.spelling import Speller, allowed_edits

_TYPO_SCORES = (1.0, 0.9, 0.75)
_STUTTERED = FUNCTION_WORDS | {"and", "with"}
_MAX_RESPELT_WORDS = 30
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")
# At the edge of a phrase these would pass for a slip.
_SMALL_WORDS = frozenset(word for word in FUNCTION_WORDS if len(word) < 3)


@dataclass(slots=True)
class Mention:
    kind: str
    """A cue of phrases.toml, a mark of punctuation, "term" for the domain's own words, "number",
    "word" for one that carries nothing, or "other" for one that is not known."""
    words: Words
    senses: tuple[Sense, ...] = ()
    score: float = 1.0
    mode: str = ""
    """The cue that governs its clause: "wish", "about", "ask", "check" or "suppose"."""
    negated: bool = False
    used: bool = False
    """Another mention has taken it up, as "Thai" does "food"."""

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def slot(self) -> str:
        """That of its first sense, if it has one."""
        return self.senses[0].slot if self.senses else ""

    def is_value_of(self, slot: str | None) -> bool:
        return self.kind == "value" and self.slot == slot


class _Span(NamedTuple):
    weight: float
    start: int
    end: int
    kind: str
    senses: tuple[Sense, ...] = ()
    score: float = 1.0


class Matcher:
    def __init__(self, lexicon: Lexicon, likeness: Likeness) -> None:
        self._lexicon, self._likeness = lexicon, likeness
        # Where "good" is a value, "is good" states it and is no mere approval.
        self._cues = {
            phrase: cue
            for phrase, cue in english.cues().items()
            if cue not in ("fine", "not_after") or not lexicon.is_value(phrase[-1])
        }
        self._cue_beginnings = {phrase[:n] for phrase in self._cues for n in range(1, len(phrase) + 1)}
        cue_words = {word for phrase in self._cues for word in phrase}
        self._common = COMMON_WORDS | NAME_WORDS | cue_words | set(english.ORDINALS)
        self._cue_speller = Speller(word for word in self._common | english.READ_AS.keys() if len(word) > 3)
        self._speller = Speller(lexicon.senses)
        # The hypotheses of an N-best list, and the turns of a dialogue, repeat each other's words.
        self._respelt = lru_cache(4096)(self._respell)
        self._resembled = lru_cache(4096)(self._resemble)

    def mentions(self, text: str) -> list[Mention]:
        said = english.tokenise(text)
        words = tuple(word for word, then in pairwise((*said, "")) if word != then or word not in _STUTTERED)
        spans = self._spans(words)
        if strange := self._strange(
            words, [span for span in spans if span.score == 1 or span.end > span.start + 1]
        ):
            mended = tuple(
                new
                for at, word in enumerate(words)
                for new in (self._respelt(word) if at in strange else (word,))
            )
            if mended != words:
                words, spans = mended, self._spans(mended)
        starts: dict[int, _Span] = {}
        free = [True] * len(words)
        for span in sorted(spans, key=lambda span: -span.weight):
            if all(free[span.start : span.end]):
                free[span.start : span.end] = [False] * (span.end - span.start)
                starts[span.start] = span
        mentions = []
        for at, word in enumerate(words):
            if found := starts.get(at):
                mentions.append(Mention(found.kind, words[at : found.end], found.senses, found.score))
            elif free[at]:
                mentions.append(Mention(self._kind_of(word), (word,)))
        return mentions

    def _spans(self, words: Words) -> list[_Span]:
        exact = list(self._exact(words))
        return [*exact, *self._inexact(words, self._strange(words, exact))]

    def _kind_of(self, word: str) -> str:
        if word in PUNCTUATION:
            return word
        if is_number(word):
            return "number"
        return (
            "word"
            if word in self._common or word.removesuffix("s") in (self._lexicon.entity, *NAME_WORDS)
            else "other"
        )

    def _exact(self, words: Words) -> Iterator[_Span]:
        senses, longest = self._lexicon.senses, self._lexicon.longest
        for start, first in enumerate(words):
            if first in PUNCTUATION:
                continue
            end = start + 1
            while end <= len(words) and (phrase := words[start:end]) in self._cue_beginnings:
                if cue := self._cues.get(phrase):
                    # The domain's words outweigh a cue that only overlaps them.
                    yield _Span(len("".join(phrase)), start, end, cue)
                end += 1
            key = ""
            for end, word in enumerate(words[start : start + longest], start + 1):
                if word in PUNCTUATION:  # as in "St. John's"
                    continue
                key += word
                found = next(filter(None, map(senses.get, (key, key + "s", *english.singulars(key)))), None)
                if found and (span := self._term(words, start, end, key, found)):
                    yield span

    def _term(self, words: Words, start: int, end: int, key: str, senses: tuple[Sense, ...]) -> _Span | None:
        phrase = words[start:end]
        exact = key in self._lexicon.senses
        if not PUNCTUATION.isdisjoint(phrase) and not any(sense.slot == NAME for sense in senses):
            return None
        if phrase[0] == "a" and len(phrase) == 2 and is_number(phrase[1]):  # "a 4" is not "A4"
            return None
        if not exact and (len(key) < 3 or phrase[-1] in FUNCTION_WORDS):
            return None
        if (
            len(phrase) > 1
            and FUNCTION_WORDS.issuperset(phrase)
            and phrase not in self._lexicon.plain_phrases
        ):
            return None
        if senses[0].slot == NAME and start and self._is_description(words[start - 1], phrase, senses[0]):
            return None
        # A cue keeps its sense against a name or a mere plural, and carries the term's for where it fits.
        if cue := self._cues.get(phrase):
            return _Span(len(key) + 0.5, start, end, cue, senses) if exact else None
        return _Span(len(key) + 0.5 * exact, start, end, "term", senses)

    def _is_description(self, before: str, phrase: Words, name: Sense) -> bool:
        """ "A Thai restaurant" is a wish, even if some venue's name is, or ends with, Thai Restaurant."""
        is_value = self._lexicon.is_value
        indefinite = before in ("a", "an", "any", "some", "another") or is_value(before)
        generic = name.score < 1 or all(is_value(word) or word in self._common for word in phrase)
        return indefinite and generic and len(phrase) > 1

    def _strange(self, words: Words, spans: list[_Span]) -> list[int]:
        """Where the words are that nothing accounts for."""
        known = {at for span in spans for at in range(span.start, span.end)}
        unknown = (at for at, word in enumerate(words) if at not in known and word not in self._common)
        return [at for at in unknown if words[at] not in PUNCTUATION][:_MAX_RESPELT_WORDS]

    def _respell(self, word: str) -> Words:
        """The word of general English that this is a slip for, unless it is as near to one of the domain."""
        if len(word) == 3 and not english.is_ordinary(word):  # too short for any slip but a swap: "nto"
            swapped = (word[1] + word[0] + word[2], word[0] + word[2] + word[1])
            return (next((other for other in swapped if other in self._common), word),)
        nearest, edits = self._cue_speller.nearest(word, min(1, allowed_edits(word)))
        if not nearest or english.is_word(word) or word.removesuffix("s") in self._lexicon.name_words:
            return (word,)
        if not self._common.issuperset(self._speller.nearest(word, edits)[0]):
            return (word,)
        best = max(nearest, key=lambda other: (sorted(other) == sorted(word), len(other)))
        return english.READ_AS.get(best, (best,))

    def _inexact(self, words: Words, strange: list[int]) -> Iterator[_Span]:
        reach = min(self._lexicon.longest, 8)
        bounds = {
            (start, end)
            for at in strange
            for start in range(max(0, at - reach + 1), at + 1)
            if words[start] not in _SMALL_WORDS
            for end in range(at + 1, min(len(words), start + reach) + 1)
            if words[end - 1] not in _SMALL_WORDS
        }
        for start, end in sorted(bounds):
            if PUNCTUATION.isdisjoint(phrase := words[start:end]) and (found := self._resembled(phrase)):
                senses, edits, score = found
                yield _Span(len("".join(phrase)) - 2.5 * edits, start, end, "term", senses, score)

    def _resemble(self, phrase: Words) -> tuple[tuple[Sense, ...], int, float] | None:
        """The senses of what the phrase is a slip for, or the beginning of; the edits; a score."""
        key, senses = _DRAWN_OUT.sub(r"\1\1", "".join(phrase)), self._lexicon.senses
        # What is spelt right has been weighed already.
        if all(map(is_number, phrase)) or not allowed_edits(key) or "".join(phrase) in senses:
            return None
        nearest, edits = self._speller.nearest(key, allowed_edits(key))
        digits = [letter for letter in key if letter.isdigit()]
        nearest = [
            other
            for other in nearest
            if digits == [letter for letter in other if letter.isdigit()]
            and self._is_slip(phrase, other, edits)
        ]
        if nearest:
            return (
                tuple(sense for other in nearest[:3] for sense in senses[other]),
                edits,
                _TYPO_SCORES[edits],
            )
        if len(phrase) == 1 and (kindred := self._likeness.as_other_form(key)):
            return kindred, 0, PART_SCORE
        holders = self._lexicon.name_words.get(key, ()) if len(phrase) == 1 else ()
        if len(holders) == 1 and len(key) > 4 and not english.is_ordinary(key):  # "the Marriott"
            return (Sense("value", NAME, (holders[0],)),), 0, PART_SCORE
        whole = self._speller.completions(key, 4) if len(key) > 6 else []
        if len(phrase) > 1 and whole and all(other.startswith(whole[0]) for other in whole):
            whole = whole[:1]  # the town, and not what is named after it
        names = tuple(dict.fromkeys(sense._replace(score=1) for other in whole for sense in senses[other]))
        if len({name.values for name in names}) != 1 or len(whole) > 3:
            return None
        clipped = len(phrase) > 1 or (names[0].slot == NAME and not english.is_word(key))  # "San Fran"
        return (names, 0, PART_SCORE) if clipped else None

    def _is_slip(self, phrase: Words, key: str, edits: int) -> bool:
        said = "".join(phrase)
        if key in FUNCTION_WORDS:
            return False
        if len(phrase) == 1:
            stem, whole = sorted((said, key), key=len)
            derived = (
                len(stem) > 4 and whole.removeprefix(stem) in ("n", "an", "ly", "ish") and stem[-1] != "e"
            )
            derived &= any(sense.slot != NAME and sense.score == 1 for sense in self._lexicon.senses[key])
            return derived or not (english.is_ordinary(said) or (edits > 1 and english.is_word(said)))
        if key in ("".join(phrase[1:]), "".join(phrase[:-1])):
            return False
        if all(word in self._common or english.is_ordinary(word) for word in phrase):
            return edits == 1 and len(key) >= 9
        return len(key) > 5
