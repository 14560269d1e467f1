"""A turn with its true acts, and what they make of each candidate."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import BOTH, DONTCARE, THIS, Act, Acts, Item
from dialog_manager.language.anaphora import THAN, THAT, points_back
from dialog_manager.language.english import key_of
from dialog_manager.language.numerals import NUMBER
from dialog_manager.language.understanding.candidates import DEGREES, Candidate, Role
from dialog_manager.language.understanding.claims import COURTESIES, Claim
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.features import HINT, Case
from dialog_manager.language.understanding.gathering import gist_of, stated, words_of
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.network import ACTS, GISTS, Array

_ABOUT_THE_TABLE = ("inform", "deny", "confirm", "request")
_ANSWERS = {"affirm", "negate"}
UNLABELLED = -100
GUESSED_KINDS = ("associated", "sound", "meaning", "context", "letters", "implied", "homophones", "sentence")
THIRDS = {"@low": "<", "@high": ">"}
"""A label's words for "cheap" or "big" where a slot holds numbers, whichever bound that comes to."""
NEVER_IN_CORPORA = ("repeat", "restart", "help")
"""Acts that the written corpora's users had no cause to make."""


@dataclass(frozen=True, slots=True)
class Example:
    table: str
    system: Acts
    text: str
    acts: Acts
    unsure: Collection[str] = ()
    """The slots whose labels cannot be trusted."""
    complete: Collection[str] = ("unknown", "gist", *ACTS)
    """Which of these the labels cover: unmet wishes, the kind of a lone act, and each of the plain acts."""
    spoken: bool = False
    misheard: bool = False
    """The acts are those of what was really said, so they tell nothing about a value that is spelt out."""
    as_proposed: bool = False
    """It is of a form that the grammar reads rightly, so its proposals stand in for the acts."""
    foreign: bool = True
    """It was labelled by other people's conventions."""
    sparse: bool = False
    """Its labels often leave out a question or a don't-care."""


class Labels(NamedTuple):
    roles: Array
    unmet: Array
    acts: Array
    gist: int


Meaning = set[tuple[str, Item]]


def meaning(acts: Acts, lexicon: Lexicon, asked: Sequence[str]) -> Meaning:
    """What acts say of the table, in a form in which two ways to say the same thing are equal."""
    found = set()
    for act, item in stated(acts):
        slot = asked[0] if item == Item(THIS, DONTCARE) and asked else item.slot
        if act == "confirm" and slot in lexicon.profiles and lexicon.profiles[slot].is_yes_no:
            found.add(("request", Item(slot)))
        elif act in ("inform", "confirm", "request", "options"):
            found |= {(act, _plain(Item(slot, value, item.op))) for value in (item.value or "").split(BOTH)}
    return found


def _plain(item: Item) -> Item:
    value = item.value or ""
    if value in THIRDS:
        return Item(item.slot, "", THIRDS[value])
    value = value if points_back(item) else str(float(value)) if NUMBER.fullmatch(value) else key_of(value)
    return Item(
        item.slot, value or None if item.op == "=" else value, item.op[0] if item.op[0] in "<>" else item.op
    )


def is_read_rightly(acts: Acts, example: Example, lexicon: Lexicon) -> bool:
    return in_brief(acts, example, lexicon) == in_brief(example.acts, example, lexicon)


def in_brief(acts: Acts, example: Example, lexicon: Lexicon) -> Meaning:
    """All that a reading comes to. A courtesy counts for nothing, and a yes or no only when alone."""
    items = meaning(acts, lexicon, Expectation.of(example.system).asked)
    numbers = {each.value for _, each in meaning(example.acts, lexicon, ())}
    items = {
        (act, Item(item.slot, "", item.op) if item.op in "<>" and item.value not in numbers else item)
        for act, item in items
        if item.value not in (THAT.value, THAN.value)
    }
    kinds = {act.type for act in acts} - {*_ABOUT_THE_TABLE, *COURTESIES, "null", *["reqalts"] * bool(items)}
    if items or kinds - _ANSWERS:
        kinds -= _ANSWERS
    return items | {(kind, Item("")) for kind in kinds}


def labels(example: Example, case: Case) -> Labels:
    true = meaning(example.acts, case.reading.lexicon, case.reading.context.asked)
    true = _with_checks(case, true) if example.foreign else true
    meant, unfound = roles_for(case, true)
    unsure = {*example.unsure, *(item.slot for _, item in unfound if _has_other_forms(case, item))}
    unsure |= _by_other_conventions(case, true) if example.foreign else set()
    roles = [
        UNLABELLED if each.slot in unsure or _is_untold(example, each, role) else role
        for each, role in zip(
            case.candidates, map(_proposed, case.candidates) if example.as_proposed else meant
        )
    ]
    unmet = np.full(len(case.utterance.words), 0 if "unknown" in example.complete else UNLABELLED)
    named = any(act.type == "unknown" for act in example.acts)
    if not named and any(act == "inform" and not points_back(item) for act, item in unfound):
        unmet[:] = UNLABELLED  # a wish that was not found is better named than passed over
    for act, item in stated(example.acts):
        if act == "unknown":
            unmet[list(words_of(item, case.utterance.words))] = 1
    return Labels(np.array(roles), unmet, _acts(example, case), _gist(example))


def _with_checks(case: Case, true: Meaning) -> Meaning:
    """The corpora label "is it economy?" as a request for the slot."""
    for each in case.candidates if case.reading.context.may_have_offered else ():
        request, check = ("request", Item(each.slot)), each.claims.get(Role.CHECKED)
        if check and request in true and ("verbatim" in each.traits or "tied" in each.traits):
            true = true - {request} | _forms(case, each, check)
    return true


def roles_for(case: Case, true: Meaning) -> tuple[list[Role], Meaning]:
    """Each true item goes to the candidate that fits it best. Also gives those that none fits."""
    best: dict[tuple[str, Item], tuple[tuple[float, ...], int, Role]] = {}
    for at, candidate in enumerate(case.candidates):
        for role, claim in candidate.claims.items():
            held = true & _forms(case, candidate, claim)
            proposed, tied = candidate.proposed.get(role, 0.0), "tied" in candidate.traits
            spelt = candidate.kind not in GUESSED_KINDS
            fit = (len(held), proposed, spelt, tied, -len(claim.items), candidate.closeness)
            best |= {each: (fit, at, role) for each in held if each not in best or fit > best[each][0]}
    roles = {at: role for _, at, role in best.values()}
    return [roles.get(at, Role.IDLE) for at in range(len(case.candidates))], true - best.keys()


def _forms(case: Case, candidate: Candidate, claim: Claim) -> Meaning:
    """A label may give a third of a scale without its bound, and a rough amount without its band."""
    forms = meaning((Act(claim.act, claim.items),), case.reading.lexicon, ())
    if candidate.kind != "number":
        return forms | {(act, Item(item.slot, "", item.op)) for act, item in forms if item.op in "<>"}
    band = claim.items[1:] and "bounds 1" in candidate.traits
    return forms | {(claim.act, _plain(Item(candidate.slot, candidate.text)))} if band else forms


def _has_other_forms(case: Case, item: Item) -> bool:
    """ "More than two" may be labelled as three or more, and "the cheapest" as cheap."""
    return points_back(item) or item.op in "<>" or item.slot in case.reading.scales


def _proposed(candidate: Candidate) -> int:
    role, score = max(candidate.proposed.items(), key=lambda entry: entry[1], default=(Role.IDLE, 1.0))
    return role if score > 0.5 else UNLABELLED


def _is_untold(example: Example, candidate: Candidate, role: int) -> bool:
    if example.sparse and candidate.kind == "slot" and candidate.proposed and role == Role.IDLE:
        return True
    spelt = candidate.kind not in GUESSED_KINDS and bool(candidate.words or role)
    return example.misheard and spelt and not (role and candidate.words)


def _by_other_conventions(case: Case, true: set[tuple[str, Item]]) -> set[str]:
    """The corpora take "is it cheap?" for a wish, have no bounds, and often pass over the kind of venue."""
    kind = case.reading.lexicon.type_slot
    checked = {each.slot for each in case.candidates if f"{HINT}CHECKED True" in each.traits}
    titles = {each.text for each in case.candidates if case.reading.lexicon.is_title(each.slot, each.text)}
    kinds = {item.value for _, item in true if item.slot == kind}
    opens = kinds <= set(map(key_of, titles)) and (bool(titles) or not case.reading.context.offered)
    graded = (Role.AT_MOST, Role.AT_LEAST, Role.LISTED, *DEGREES)
    spoken_of = {item.slot for _, item in true}
    for each in case.candidates:
        compares = not each.proposed.keys().isdisjoint(graded) and (
            each.kind != "number" or each.slot in spoken_of
        )
        if compares or (
            Role.ASKED in each.proposed and Role.WANTED in each.claims and each.slot in spoken_of
        ):
            checked.add(each.slot)
    checked |= {
        item.slot for _, item in true if re.fullmatch(r"\d\.[1-9]", item.value or "")
    }  # a least rating
    return checked | {kind} if kind and opens else checked


def _acts(example: Example, case: Case) -> Array:
    """Labels differ on whether a new wish, or a refusal of the venue, also asks for another."""
    made = {gist_of(Claim(act.type, act.items)) for act in example.acts}
    wishes = any(act.type in ("inform", "deny") for act in example.acts)
    open_to_doubt = {"reqalts"} if wishes and ("reqalts" in made) != ("reqalts" in case.acts) else set()
    known = set(example.complete) - open_to_doubt
    return np.array([int(act in made) if act in known else UNLABELLED for act in ACTS])


def _gist(example: Example) -> int:
    first = example.acts[0]
    gist = gist_of(Claim(first.type, first.items))
    known = "gist" in example.complete and len(example.acts) == 1 and gist in GISTS
    return GISTS.index(gist) if known else UNLABELLED
