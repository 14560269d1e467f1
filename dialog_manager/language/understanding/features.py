"""A passage with its candidates, as the model's inputs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import NAME, Item
from dialog_manager.domain.amounts import is_measure
from dialog_manager.language import english
from dialog_manager.language.english import COMMON_WORDS, PUNCTUATION
from dialog_manager.language.thesaurus import grade, is_searched_by
from dialog_manager.language.understanding.associations import standing
from dialog_manager.language.understanding.candidates import Candidate, Role, Utterance
from dialog_manager.language.understanding.encoder import WIDTH, Vectors, whole
from dialog_manager.language.understanding.nearness import Nearness
from dialog_manager.language.understanding.network import (
    ACTS,
    MEASURES,
    PAIR_MEASURES,
    REACH,
    WORD_MEASURES,
    Array,
    Inputs,
)
from dialog_manager.language.understanding.reading import Reading
from dialog_manager.language.understanding.rules.numbers import is_pronoun

HINT = "hint "
"""Begins the traits that say what the grammar makes of something."""
WORD = "word "
_IMPOSSIBLE = -1e4
_DOUBT = 0.01  # that the grammar is wrong, before the model has had its say
UNPROPOSED = math.log(_DOUBT / (1 - _DOUBT))
_STEM = 4  # letters that "bathroom" shares with "baths"


@dataclass(slots=True)
class Case:
    """All that is to be judged of one passage."""

    utterance: Utterance
    reading: Reading
    candidates: list[Candidate]
    strangers: list[tuple[Item, set[int]]]
    """What the grammar takes for values that the table lacks, with their words."""
    acts: frozenset[str]
    """The types of the acts that the grammar finds."""
    guess: str
    """What the grammar takes the whole for, if it finds nothing else."""
    vectors: Vectors | None
    spoken: bool


class Features(NamedTuple):
    """The inputs of one passage, with the traits still by name."""

    word_traits: list[list[str]]
    turn_traits: list[str]
    traits: list[list[str]]
    arrays: dict[str, Array]

    def inputs(self, vocabulary: Mapping[str, int]) -> Inputs:
        words, candidates = len(self.word_traits), len(self.traits)
        arrays = {
            "vectors": np.broadcast_to(np.float32(0), (words, WIDTH)),
            "labels": np.broadcast_to(np.float32(0), (candidates, WIDTH)),
            "words": np.ones(words, np.float32),
            "word_traits": places(self.word_traits, vocabulary),
            "turn_traits": places([self.turn_traits], vocabulary)[0],
            "traits": places(self.traits, vocabulary),
        }
        return Inputs(**{name: array[None] for name, array in (arrays | self.arrays).items()})


def places(rows: Sequence[Sequence[str]], vocabulary: Mapping[str, int]) -> Array:
    width = max(map(len, rows))
    return np.array([[vocabulary.get(trait, 0) for trait in row] + [0] * (width - len(row)) for row in rows])


def features(case: Case, nearness: Nearness) -> Features:
    context = case.reading.context
    flags = {
        "opening": context.opening,
        "offered": context.offered,
        "requested": context.requested,
        "proposed": context.proposed,
        "listing": context.listing,
        "spoken": case.spoken,
        "unpunctuated": PUNCTUATION.isdisjoint(case.utterance.words),
        "several requested": context.requested[1:],
        "encoded": case.vectors is not None,
    }
    turn = ["turn", f"{HINT}guess {case.guess}", *(name for name, holds in flags.items() if holds)]
    turn += [f"{HINT}act {act}" for act in sorted(case.acts)]
    traits = [_traits(case, candidate) for candidate in case.candidates]
    return Features(_word_traits(case), turn, traits, _arrays(case, nearness))


def _word_traits(case: Case) -> list[list[str]]:
    utterance, lexicon, rows = case.utterance, case.reading.lexicon, []
    strangers = {at: bool(item.slot) for item, words in case.strangers for at in words}
    for at, word in enumerate(utterance.words):
        found, read = utterance.mention_of(at), case.reading.mentions[utterance.owners[at]]
        sense = found.senses[0] if found.senses else None
        row = [f"is {found.kind} {sense.role if sense else ''}", f"{HINT}{read.kind} {read.used}"]
        row.append(f"{HINT}mode {read.mode} {read.negated}")
        if word in COMMON_WORDS or not (sense and sense.role == "value"):
            row.append(WORD + word)
        if sense:
            row.append(f"of {lexicon.profiles[sense.slot].kind}")
        elif found.kind == "other":
            row += (f"ends {word[-3:]}", f"elsewhere {standing(word)}")
            row.append(
                f"known {english.is_word(word) + english.is_ordinary(word) + english.is_everyday(word)}"
            )
        elif found.kind == "number":
            row.append(f"digits {len(word)} {is_pronoun(case.reading, utterance.owners[at])}")
        elif word.removesuffix("s") == lexicon.entity:
            row.append("entity")
        if at in strangers:
            row.append(f"{HINT}stranger {strangers[at]}")
        rows.append(row)
    return rows


def _traits(case: Case, candidate: Candidate) -> list[str]:
    lexicon, context, slot = case.reading.lexicon, case.reading.context, candidate.slot
    profile, valued = lexicon.profiles[slot], bool(candidate.text)
    flags = {
        "slot requested": slot in context.requested,
        "slot asked": slot in context.asked,
        "slot told": any(item.slot == slot for item in context.stated),
        "value told": Item(slot, candidate.text) in context.stated,
        "value proposed": Item(slot, candidate.text) in context.proposed,
        "several": profile.slot.separator,
        "only value": len(lexicon.domain.values(slot)) == 1,
        "title": valued and lexicon.is_title(slot, candidate.text),
        "pronoun": candidate.kind == "number"
        and is_pronoun(case.reading, case.utterance.owners[min(candidate.words)]),
        "unsaid": not candidate.words,
        "common": candidate.words and all(case.utterance.words[at] in COMMON_WORDS for at in candidate.words),
        f"grade {valued and grade(candidate.text)}": valued,
    }
    traits = [
        f"found {candidate.kind}",
        f"slot {profile.kind}",
        f"{profile.slot.kind} {profile.slot.is_goal}",
    ]
    label, words = profile.label.lower().split(), ["", *case.utterance.words, ""]
    traits += [f"label {word}" for word in label[:3]]
    if valued and candidate.words and label:  # "from" goes with an origin, and "grams" with a weight
        traits += [f"label {label[0]} after {words[min(candidate.words)]}"]
        if candidate.kind == "number":
            unit = words[max(candidate.words) + 2]
            traits += [f"{profile.kind} before {unit}", f"{profile.kind} measured {is_measure(unit)}"]
    return [*dict.fromkeys((*traits, *candidate.traits)), *(name for name, holds in flags.items() if holds)]


def _arrays(case: Case, nearness: Nearness) -> dict[str, Array]:
    utterance, candidates, lexicon = case.utterance, case.candidates, case.reading.lexicon
    size = len(candidates), len(utterance.words)
    pairs, measures = np.zeros((*size, PAIR_MEASURES), np.float32), np.zeros((size[0], MEASURES), np.float32)
    offsets, roles = np.zeros(size, np.int64), np.full((size[0], len(Role)), _IMPOSSIBLE, np.float32)
    positions, marks = np.arange(size[1]), _marks(case)
    for row, candidate in enumerate(candidates):
        roles[row, Role.IDLE] = 0
        for role in candidate.claims:
            chance = min(max(candidate.proposed.get(role, 0.0), _DOUBT), 1 - _DOUBT)
            roles[row, role] = math.log(chance / (1 - chance))
        pairs[row, :, 1:3] = marks[candidate.slot]
        measures[row, :2] = candidate.closeness, np.log1p(len(lexicon.domain.values(candidate.slot))) / 5
        if candidate.words:
            own = np.array(sorted(candidate.words))
            pairs[row, own, 0] = 1
            away = positions[:, None] - own
            offsets[row] = away[positions, np.abs(away).argmin(axis=1)].clip(-REACH, REACH) + REACH + 1
    measures[:, 2] = [4 * (c.closeness - 0.6) * (c.kind in ("meaning", "sound")) for c in candidates]
    slots, others = np.array([c.slot for c in candidates]), 1 - np.eye(size[0], dtype=np.float32)
    rivals = np.stack([slots[:, None] == slots, pairs[..., 0] @ pairs[..., 0].T > 0]) * others
    word_measures = np.zeros((size[1], WORD_MEASURES), np.float32)
    word_measures[:, 0] = (pairs[..., 0] * measures[:, :1]).max(axis=0)
    arrays = {
        "offsets": offsets,
        "roles": roles,
        "rivals": rivals,
        "unmet": np.array([_unmet_prior(case, at) for at in range(size[1])], np.float32),
        "acts": np.array([-UNPROPOSED if act in case.acts else UNPROPOSED for act in ACTS], np.float32),
    }
    if case.vectors is not None:
        labels = np.stack([nearness.labels[candidate.slot] for candidate in candidates])
        sorts = np.stack([nearness.sorts[candidate.slot] for candidate in candidates])
        values = np.stack([nearness.vector(candidate.slot, candidate.text) for candidate in candidates])
        alone = nearness.alone(utterance)
        pairs[..., 3], pairs[..., 4] = 3 * labels @ case.vectors.T, 3 * values @ case.vectors.T
        for at, known in enumerate((labels, values, sorts), 5):
            pairs[..., at] = 3 * known @ alone.T
        measures[:, 3:5] = pairs[..., 3:5].max(axis=1)
        measures[:, 5] = measures[:, 3] - measures[:, 3].max()
        measures[:, 6] = pairs[..., 5].max(axis=1)
        measures[:, 7:9] = [[4 * lead for lead in candidate.nearness] for candidate in candidates]
        sentence = whole(case.vectors)
        measures[:, 9], measures[:, 10] = (4 * known @ sentence for known in (labels, values))
        word_measures[:, 1:5] = pairs[..., [3, 5, 6, 7]].max(axis=0)
        word_measures[:, 5] = 3 * alone @ nearness.topic
        arrays |= {"labels": labels, "vectors": case.vectors}
    return arrays | {"pairs": pairs, "measures": measures, "word_measures": word_measures}


def _unmet_prior(case: Case, at: int) -> float:
    """A strange word may be a wish by its place, as in "world food", or as other tables have it: "kids"."""
    utterance = case.utterance
    if any(at in words for _, words in case.strangers):
        return 1.0
    if not utterance.is_strange(at):
        return UNPROPOSED / 2
    following = case.reading.sentence.touching(utterance.owners[at], 1)
    slot = case.reading.goal_slot(following) if following.kind == "slot" else None
    worded = slot and slot != NAME and case.reading.lexicon.profiles[slot].slot.kind == "text"
    return 1.0 if worded or is_searched_by(utterance.words[at]) else UNPROPOSED / 2


def _marks(case: Case) -> dict[str, Array]:
    """For each slot, W×2: how well each word names it, and whether it is one of its values."""
    utterance, known = case.utterance, case.reading.lexicon.profiles
    marks = {c.slot: np.zeros((len(utterance.words), 2), np.float32) for c in case.candidates}
    stems = {slot: {word[:_STEM] for word in known[slot].subject.lower().split()} for slot in marks}
    pointed = [(each.slot, each.words) for each in case.candidates if each.kind == "slot" and each.words]
    for at, word in enumerate(utterance.words):
        for slot in marks if len(word) >= _STEM else ():
            if word[:_STEM] in stems[slot] or word[: _STEM - 1] + "s" in stems[slot]:
                marks[slot][at, 0] = 0.5
        for slot in (slot for slot, own in pointed if at in own):
            marks[slot][at, 0] = 0.7
        for sense in utterance.mention_of(at).senses:
            if sense.slot in marks:
                marks[sense.slot][at, int(sense.role == "value")] = sense.score
    return marks
