"""A turn with its true acts, and what they make of each candidate."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import DONTCARE, THIS, Acts, Item
from dialog_manager.language.english import key_of
from dialog_manager.language.numerals import NUMBER
from dialog_manager.language.understanding.candidates import Candidate, Role
from dialog_manager.language.understanding.claims import Claim
from dialog_manager.language.understanding.features import HINT, Case
from dialog_manager.language.understanding.judge import gist_of, stated, words_of
from dialog_manager.language.understanding.network import GISTS, Array

UNLABELLED = -100
GUESSED_KINDS = ("sound", "meaning", "context", "letters", "implied")


@dataclass(frozen=True, slots=True)
class Example:
    table: str
    system: Acts
    text: str
    acts: Acts
    unsure: Collection[str] = ()
    """The slots whose labels cannot be trusted."""
    complete: Collection[str] = ("unknown", "gist")
    """Which of these the labels cover: the wishes that the table cannot meet, and the kind of act."""
    spoken: bool = False
    misheard: bool = False
    """The acts are those of what was really said, so they tell nothing about a value that is spelt out."""
    as_proposed: bool = False
    """It is of a form that the grammar reads rightly, so its proposals stand in for the acts."""
    foreign: bool = True
    """It was labelled by other people's conventions."""


class Labels(NamedTuple):
    roles: Array
    unmet: Array
    gist: int


def labels(example: Example, case: Case) -> Labels:
    asked = case.reading.context.asked
    true = {
        (act, _plain(Item(asked[0], DONTCARE) if item == Item(THIS, DONTCARE) and asked else item))
        for act, item in stated(example.acts)
    }
    meant = list(map(_proposed, case.candidates)) if example.as_proposed else _meant(case.candidates, true)
    unsure = {*example.unsure, *(_by_other_conventions(case, true) if example.foreign else ())}
    roles = [
        UNLABELLED if each.slot in unsure or _is_untold(example, each, role) else role
        for each, role in zip(case.candidates, meant)
    ]
    unmet = np.full(len(case.utterance.words), 0 if "unknown" in example.complete else UNLABELLED)
    for act, item in stated(example.acts):
        if act == "unknown":
            unmet[list(words_of(item, case.utterance.words))] = 1
    return Labels(np.array(roles), unmet, _gist(example))


def _plain(item: Item) -> Item:
    value = item.value or ""
    return Item(item.slot, str(float(value)) if NUMBER.fullmatch(value) else key_of(value), item.op)


def _meant(candidates: Sequence[Candidate], true: set[tuple[str, Item]]) -> list[Role]:
    """Each true item goes to the candidate that fits it best. A phrase may fit other values too."""
    best: dict[tuple[str, Item], tuple[tuple[float, ...], int, Role]] = {}
    for at, candidate in enumerate(candidates):
        for role, claim in candidate.claims.items():
            held = true.intersection((claim.act, _plain(item)) for item in claim.items)
            fit = (len(held), candidate.kind not in GUESSED_KINDS, -len(claim.items), candidate.closeness)
            best |= {each: (fit, at, role) for each in held if each not in best or fit > best[each][0]}
    roles = {at: role for _, at, role in best.values()}
    return [roles.get(at, Role.IDLE) for at in range(len(candidates))]


def _proposed(candidate: Candidate) -> int:
    role, score = max(candidate.proposed.items(), key=lambda entry: entry[1], default=(Role.IDLE, 1.0))
    return role if score > 0.5 else UNLABELLED


def _is_untold(example: Example, candidate: Candidate, role: int) -> bool:
    spelt = candidate.kind not in GUESSED_KINDS and bool(candidate.words or role)
    return example.misheard and spelt and not (role and candidate.words)


def _by_other_conventions(case: Case, true: set[tuple[str, Item]]) -> set[str]:
    """The corpora have no checks ("is it cheap?") and no bounds, and often pass over the kind of venue."""
    kind = case.reading.lexicon.type_slot
    checked = {each.slot for each in case.candidates if f"{HINT}CHECKED True" in each.traits}
    opens = not case.reading.context.offered and all(item.slot != kind for _, item in true)
    bounded = {each.slot for each in case.candidates if each.kind == "number" and "op =" not in each.traits}
    checked |= bounded & {item.slot for _, item in true}
    return checked | {kind} if kind and opens else checked


def _gist(example: Example) -> int:
    first = example.acts[0]
    gist = gist_of(Claim(first.type, first.items))
    known = "gist" in example.complete and len(example.acts) == 1 and gist in GISTS
    return GISTS.index(gist) if known else UNLABELLED
