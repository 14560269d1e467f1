"""Candidates that are not spelt as the table has them: by sound, by meaning, or as part of an address.

Nearness makes a candidate and never a verdict: "fire station" is as near to "railway station" as "trains" is.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from jellyfish import metaphone
from rapidfuzz import fuzz, process

from dialog_manager.acts import NAME, Item
from dialog_manager.language.english import FUNCTION_WORDS, PUNCTUATION, is_everyday, is_number, key_of
from dialog_manager.language.thesaurus import group_of
from dialog_manager.language.understanding.candidates import Candidate, Role, Utterance, of_value
from dialog_manager.language.understanding.encoder import WIDTH, Encoder, Vectors, whole
from dialog_manager.language.understanding.lexicon import FEW_VALUES, Lexicon

_MAX_VALUES = 3000
_MAX_PHRASES = 12
_LONGEST_PHRASE = 4  # words
_KEPT = 3
_LEAST_SOUND = 0.72
_CLOSE_SOUND, _LONG_SOUND = 0.85, 5
_LEAST_MEANING = 0.42
_LEAST_IN_CONTEXT = 0.3
_LEAST_OVERALL = 0.22
_LEAST_FOR_ITS_SLOT = 0.33
_MAX_AT_AN_ADDRESS = 40
_MAX_ADDRESSES = 20_000


def _sound(key: str) -> str:
    return metaphone(key.replace("th", "t"))


class Nearness:
    """Its indexes are made at first need, so a table loads no slower for them."""

    def __init__(self, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._lexicon, self._encoder, domain = lexicon, encoder, lexicon.domain
        worded = [p.name for p in lexicon.profiles.values() if p.slot.is_goal and p.slot.kind == "text"]
        few = sorted(worded, key=lambda slot: len(domain.values(slot)))
        items = (Item(slot, value) for slot in few for value in domain.values(slot)[: _MAX_VALUES + 1])
        self._heard = [item for item in items if len(domain.values(item.slot)) <= _MAX_VALUES][:_MAX_VALUES]
        self._meant = [
            item for item in self._heard if item.slot != NAME and len(domain.values(item.slot)) <= FEW_VALUES
        ]
        self._rows = {(item.slot, item.value): row for row, item in enumerate(self._meant)}
        self._by_slot: dict[str, list[int]] = {}
        for row, item in enumerate(self._meant):
            self._by_slot.setdefault(item.slot, []).append(row)

    @cached_property
    def _spellings(self) -> tuple[list[str], list[str]]:
        keys = [key_of((item.value or "").lower().removeprefix("the ")) for item in self._heard]
        return keys, [_sound(key) for key in keys]

    @cached_property
    def _vectors(self) -> Vectors:
        assert self._encoder
        return self._encoder.phrases([item.value or "" for item in self._meant])

    @cached_property
    def labels(self) -> dict[str, Vectors]:
        """The vector of each slot's label."""
        assert self._encoder
        known = self._lexicon.profiles
        return dict(zip(known, self._encoder.phrases([profile.label for profile in known.values()])))

    @cached_property
    def topic(self) -> Vectors:
        """Of what a row is. A word that is near to it, as "clinic" is to "vet", is seldom an unmet wish."""
        assert self._encoder
        return self._encoder.phrase(self._lexicon.domain.ontology.entity)

    @cached_property
    def sorts(self) -> dict[str, Vectors]:
        """For each slot, what its values have in common: "Vietnamese" is near to that of the foods."""
        sums = {slot: self._vectors[rows].sum(axis=0) for slot, rows in self._by_slot.items()}
        return self.labels | {slot: each / np.linalg.norm(each) for slot, each in sums.items()}

    def vector(self, slot: str, value: str) -> Vectors:
        row = self._rows.get((slot, value))
        return np.zeros(WIDTH, np.float32) if row is None else self._vectors[row]

    def alone(self, utterance: Utterance) -> Vectors:
        """The vector of each strange word out of its sentence, and zeros for the others."""
        assert self._encoder
        vectors = np.zeros((len(utterance.words), WIDTH), np.float32)
        for span in strange_phrases(utterance):
            if len(span) == 1:
                vectors[span.start] = self._encoder.phrase(utterance.words[span.start])
        return vectors

    def by_sound(self, utterance: Utterance) -> Iterator[Candidate]:
        """ "Rushing food", "the golden walk"."""
        spans = [span for span in _phrases(utterance, parts=True) if any(map(utterance.is_strange, span))][
            :60
        ]
        if not spans or not self._heard:
            return
        said = ["".join(utterance.words[span.start : span.stop]) for span in spans]
        keys, sounds = self._spellings
        scores = process.cdist([_sound(key) for key in said], sounds, scorer=fuzz.ratio) * 0.006
        scores += process.cdist(said, keys, scorer=fuzz.ratio) * 0.004
        for phrase, row in _best(scores, _LEAST_SOUND):
            found = of_value("sound", [self._heard[row]], spans[phrase], float(scores[phrase, row]))
            found.traits.append(f"sounds {min(len(sounds[row]), 7)}")
            if found.closeness >= _CLOSE_SOUND and len(sounds[row]) >= _LONG_SOUND:
                found.proposed[Role.WANTED] = found.closeness  # so long a likeness is seldom chance
            yield found

    def by_homophones(self, utterance: Utterance) -> Iterator[Candidate]:
        """A recogniser may split a value into everyday words: "see food", "down town"."""
        for at, pair in enumerate(pairwise(utterance.words)):
            if not any(utterance.mention_of(place).kind == "number" for place in (at, at + 1)):
                for row in self._by_sound.get(_sound(said := "".join(pair)), ()):
                    if (likeness := fuzz.ratio(said, self._spellings[0][row]) / 100) >= _LEAST_SOUND:
                        yield of_value("homophones", [self._heard[row]], (at, at + 1), likeness)

    @cached_property
    def _by_sound(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, sound in enumerate(self._spellings[1]):
            rows[sound].append(row)
        return {sound: own[:_KEPT] for sound, own in rows.items() if len(sound) > 2}

    def by_meaning(
        self, utterance: Utterance, vectors: Vectors, asked: Collection[str]
    ) -> Iterator[Candidate]:
        """ "NYC", "tacos"; and with the help of the words around, "somewhere to lay my head"."""
        assert self._encoder
        if not self._meant:
            return
        strange = [at for at in range(len(utterance.words)) if utterance.is_strange(at)]
        if spans := strange_phrases(utterance):
            said = [self._encoder.phrase(" ".join(utterance.words[s.start : s.stop])) for s in spans]
            scores = np.stack(said) @ self._vectors.T
            nearest = _best(scores, _LEAST_MEANING)
            for slot, rows in self._by_slot.items():
                least = 0.0 if slot in asked else _LEAST_FOR_ITS_SLOT
                nearest += [(at, rows[row]) for at, row in _best(scores[:, rows], least)[:1]]
            for rank, (phrase, row) in enumerate(dict.fromkeys(nearest)):
                score, item = float(scores[phrase, row]), self._meant[row]
                others = scores[
                    phrase, [other for other in self._by_slot[item.slot] if other != row] or [row]
                ]
                found = of_value("meaning", [item], spans[phrase], score)
                found.traits += [f"rank {min(rank, 4)}"] + ["nearest"] * bool(scores[phrase].argmax() == row)
                found.nearness = score - float(others.max()), score - float(others.mean())
                yield found
        if strange:
            scores = vectors[strange] @ self._vectors.T
            for word, row in _best(scores, _LEAST_IN_CONTEXT)[:2]:
                yield of_value("context", [self._meant[row]], [strange[word]], float(scores[word, row]))
            overall = self._vectors @ whole(vectors)
            for _, row in _best(overall[None], _LEAST_OVERALL)[:2]:
                word = strange[int(scores[:, row].argmax())]
                yield of_value("sentence", [self._meant[row]], [word], float(overall[row]))

    def by_implication(self, utterance: Utterance) -> Iterator[Candidate]:
        """ "Funds are low" holds no word for a value, but there are few prices and kinds to choose from."""
        named = {
            sense.slot for mention in utterance.mentions for sense in mention.senses if sense.role == "value"
        }
        for slot in (*self._lexicon.of_kind("price_level"), *self._lexicon.of_kind("type")):
            values = self._lexicon.domain.values(slot)
            for value in values if len(values) <= _KEPT + 1 and slot not in named else ():
                if (slot, value) in self._rows and (group := group_of(value)):
                    found = of_value("implied", [Item(slot, value)], (), 0.0)
                    found.traits.append(f"implied {group}")
                    yield found

    def by_letters(self, utterance: Utterance) -> Iterator[Candidate]:
        """Initials and clipped words: "GP", "NYC", "ATL"."""
        for at, word in enumerate(utterance.words):
            if 1 < len(word) < 5 and utterance.is_strange(at) and not is_everyday(word):
                initials, beginnings = self._shortenings
                ways = (initials.get(word), len(word) > 2 and initials.get(word[:-1]), beginnings.get(word))
                for way, items in enumerate(ways):
                    for item in (items or ())[: 2 * _KEPT]:
                        found = of_value(
                            "letters", [item], [at], 1 / len({each.value for each in items or ()})
                        )
                        found.traits.append(f"letters {way}")
                        yield found

    @cached_property
    def _shortenings(self) -> tuple[dict[str, list[Item]], dict[str, list[Item]]]:
        initials, beginnings = defaultdict(list), defaultdict(list)
        for item in self._meant:
            words = (item.value or "").lower().split()
            initials["".join(word[0] for word in words)].append(item)
            for length in (3, 4):
                beginnings[words[0][:length]].append(item)
        return dict(initials), dict(beginnings)

    def by_address(self, utterance: Utterance) -> Iterator[Candidate]:
        """A street or a town that is only inside addresses stands for the venues there."""
        for span in _phrases(utterance, parts=True):
            if any(map(utterance.is_strange, span)):
                names = self._addresses.get("".join(utterance.words[span.start : span.stop]), ())
                if 0 < len(names) <= _MAX_AT_AN_ADDRESS:
                    yield of_value("address", [Item(NAME, name) for name in names], span)

    @cached_property
    def _addresses(self) -> dict[str, dict[str, None]]:
        venues, found = self._lexicon.domain.venues, defaultdict[str, dict[str, None]](dict)
        for slot in self._lexicon.of_kind("address") if len(venues) <= _MAX_ADDRESSES else ():
            for venue in range(len(venues)):
                for part in places_in(" ".join(venues.cell(venue, slot))):
                    found[key_of(part)].update(dict.fromkeys(venues.cell(venue, NAME)))
        return {key: names for key, names in found.items() if key not in self._lexicon.senses}


def places_in(address: str) -> list[str]:
    """The street without its number, the town, and so on."""
    parts = (re.sub(r"\S*\d\S*", "", part).strip() for part in address.split(","))
    return [part for part in parts if len(part) > 3]


def _phrases(utterance: Utterance, parts: bool) -> Iterator[range]:
    """The runs of words that could be a value. With `parts`, known words may be among them."""
    words = utterance.words
    for start, first in enumerate(words):
        if first in FUNCTION_WORDS or is_number(first):
            continue
        for end in range(start, min(len(words), start + (_LONGEST_PHRASE if parts else 3))):
            if words[end] in PUNCTUATION:
                break
            if words[end] not in FUNCTION_WORDS:
                yield range(start, end + 1)


def strange_phrases(utterance: Utterance) -> list[range]:
    spans = (span for span in _phrases(utterance, parts=False) if all(map(utterance.is_strange, span)))
    return sorted(spans, key=len)[:_MAX_PHRASES]


def _best(scores: Vectors, least: float) -> list[tuple[int, int]]:
    """The few values that come nearest, each with the phrase that comes nearest to it."""
    peaks = scores.max(axis=0)
    rows = np.flatnonzero(peaks >= least)
    rows = rows[np.argsort(-peaks[rows], kind="stable")[: _KEPT + 1]]
    return [(int(scores[:, row].argmax()), int(row)) for row in rows]
