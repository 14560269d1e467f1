"""Turns the model's outputs into claims with probabilities."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, THIS, Item, parse_acts
from dialog_manager.language.english import IDLE_WORDS, PUNCTUATION
from dialog_manager.language.understanding.candidates import Candidate, Role
from dialog_manager.language.understanding.claims import COURTESIES, Choice, Claim
from dialog_manager.language.understanding.features import HINT, Case
from dialog_manager.language.understanding.gathering import as_judged, gist_of
from dialog_manager.language.understanding.network import ACTS, GISTS, Array, Outputs

_FAINT, _FAINT_IF_SPOKEN = 0.04, 0.25
"""A wish less likely than this is not listed. A tracker takes a faint spoken one for one half heard."""
_FAINT_QUESTION = 0.25
_LEAST_UNMET = 0.2  # for a word to be part of an unmet wish
_NAMED, _ANSWERED = 3.0, 1.5  # see `_expected`
_SLIP = 0.97
_LIKE_ALL_VALUES = 0.45
_LEAST_GUESS = 0.25
"""Below this it is better to say that nothing was understood."""
_LEAST = {"null": 1.0, "bye": 0.8, "restart": 0.8}
"""The last two cannot be taken back, so a guess at them must be a good one."""
_MAY_REFUSE = frozenset({"other", "not", "not_after", "no", "negate", "but", "dontcare"})


def choices(case: Case, outputs: Outputs) -> tuple[list[Choice], Choice]:
    """The rival claims of each part of the passage, and what the whole is if it makes none of them."""
    groups = _verdicts(case, outputs.roles)
    placed = [*((group.order, group.claims) for group in groups), *_unmet(case, outputs.unmet, groups)]
    chances = dict(zip(ACTS, _chances(outputs.acts)))
    made = {act for act, p in chances.items() if p > (0.5 if act in case.acts else _LEAST.get(act, 0.5))}
    if any(group.total > 0.5 for group in groups):  # whoever still wants something is not leaving
        made -= {"bye"} - case.acts
    for order, (at, choice) in enumerate(case.reading.proposals()):
        kept = [(c, p) for c, p in choice if c.act != "unknown" and not as_judged(c, case.reading)]
        kept = [(c, p) for c, p in kept if gist_of(c) in made or gist_of(c) not in ACTS]
        placed += [(at + order / 1000, kept)] if kept else []
    placed += [(math.inf, [(_gist_claim(act), 1.0)]) for act in ACTS if act in made - case.acts]
    gists = zip(GISTS, _without_faint(case, np.exp(outputs.gist - outputs.gist.max())))
    whole = [(_gist_claim(gist), float(p)) for gist, p in gists if p > _LEAST.get(gist, _LEAST_GUESS)]
    if case.guess == "ack" and (rest := 1 - sum(p for _, p in whole)) > _FAINT:
        whole.append((_gist_claim(case.guess), rest))  # good English that asks for nothing is no gibberish
    return [choice for _, choice in sorted(placed, key=lambda entry: entry[0])], whole


def is_courtesy(claims: Iterable[Claim]) -> bool:
    return all(claim.act in COURTESIES for claim in claims)


def _gist_claim(gist: str) -> Claim:
    act = parse_acts(gist if gist.endswith(")") else f"{gist}()")[0]
    return Claim(act.type, act.items)


def _chances(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(min=-60)))


def _faint(case: Case) -> float:
    return _FAINT_IF_SPOKEN if case.spoken else _FAINT


def _without_faint(case: Case, odds: Array) -> Array:
    odds = np.where(odds < min(_faint(case) * odds.sum(), odds.max()), 0.0, odds.astype(np.float64))
    return odds / odds.sum()


def _shares(case: Case, rows: Sequence[int], logits: Sequence[float]) -> Array:
    """Of rival claims. Each candidate was judged alone, so the chances that it is meant add up."""
    odds, owners = np.exp(np.minimum(logits, 60.0)), np.array(rows)
    meant = min(1.0, sum(1 - 1 / (1 + odds[owners == row].sum()) for row in set(rows)))
    return _without_faint(case, np.append(meant * odds / odds.sum(), 1 - meant))[:-1]


class _Rivals(NamedTuple):
    """The claims that some words may make, with their probabilities."""

    words: set[int]
    order: float
    claims: list[tuple[Claim, float]]

    @property
    def total(self) -> float:
        return sum(p for _, p in self.claims)


def _verdicts(case: Case, logits: Array) -> list[_Rivals]:
    verdicts = []
    for rows in _exclusive(case.candidates):
        options = [(row, role) for row in rows for role in case.candidates[row].claims]
        options = [(row, role) for row, role in options if _has_grounds(case, case.candidates[row], role)]
        idle = {row: logits[row, Role.IDLE] - _expected(case, case.candidates[row]) for row in rows}
        odds = [logits[row, role] - idle[row] for row, role in options]
        if max(odds, default=-math.inf) < math.log(_FAINT):
            continue
        chances = _shares(case, [row for row, _ in options], odds)
        kept = [(case.candidates[row], role, float(p)) for (row, role), p in zip(options, chances) if p]
        kept = [each for each in kept if each[1] != Role.ASKED or each[2] > _FAINT_QUESTION]
        if kept:
            best = max(kept, key=lambda option: option[2])[0]
            first = min((case.utterance.owners[at] for at in best.words), default=len(case.utterance.owners))
            claims = [(_as_said(case, each, role), p * _sureness(each)) for each, role, p in kept]
            verdicts.append(_Rivals(best.words, first if best.order is None else best.order, claims))
    return verdicts


def _expected(case: Case, candidate: Candidate) -> float:
    """In logits. A name in full, or an answer to the question, is seldom merely mentioned."""
    if not candidate.proposed or "verbatim" not in candidate.traits:
        return 0.0
    return (
        _NAMED if candidate.slot == NAME else _ANSWERED * (candidate.slot in case.reading.context.requested)
    )


def _exclusive(candidates: Sequence[Candidate]) -> list[list[int]]:
    """Values that were found in the same words exclude each other, unless the grammar claims both."""
    firm = [1.0 in each.proposed.values() for each in candidates]
    groups: list[tuple[set[int], list[int]]] = []
    for row in sorted(range(len(candidates)), key=lambda row: not firm[row]):
        words = set() if candidates[row].kind == "slot" else candidates[row].words
        if not firm[row] and (rivals := next((rows for own, rows in groups if own & words), None)):
            rivals.append(row)
        else:
            groups.append((words, [row]))
    return [rows for _, rows in groups]


def _has_grounds(case: Case, candidate: Candidate, role: Role) -> bool:
    """A refusal needs a word that could refuse, and only the encoder can find a slot that is not named."""
    if role in candidate.proposed or role in (Role.CHECKED, Role.ASKED, Role.WAIVED, Role.LISTED):
        return True
    if candidate.kind == "slot" and not candidate.words:
        return case.vectors is not None or candidate.slot in case.reading.context.asked
    return role != Role.REFUSED or any(mention.kind in _MAY_REFUSE for mention in case.utterance.mentions)


def _sureness(candidate: Candidate) -> float:
    """The name of a chain is no certain wish for each of its branches, nor is a slip for what it is near."""
    chain = candidate.slot == NAME and "part" in candidate.traits and "values 1" not in candidate.traits
    return candidate.closeness if chain else _SLIP if "slip" in candidate.traits else 1.0


def _as_said(case: Case, candidate: Candidate, role: Role) -> Claim:
    """A bare "any" names no slot, and the discourse may have more use for it than the slot just asked."""
    claim = candidate.claims[role]
    if role == Role.WANTED and _is_wanted_too(case, candidate):
        return claim._replace(link="and")
    if role == Role.WANTED and _names_the_table(case, candidate):
        return claim._replace(act="prefer")
    bare = "unnamed" in candidate.traits and f"{HINT}WAIVED True" in candidate.traits and not candidate.words
    return Claim("inform", (Item(THIS, DONTCARE),)) if role == Role.WAIVED and bare else claim


def _is_wanted_too(case: Case, candidate: Candidate) -> bool:
    """ "Beer and wine", of a column in which a venue may have both, unless they are "both fine"."""
    kinds = {mention.kind for mention in case.utterance.mentions}
    several = (
        candidate.kind != "slot" and case.reading.lexicon.domain.venues.columns[candidate.slot].has_lists
    )
    return several and "and" in kinds and kinds.isdisjoint(("or", "fine", "any"))


def _names_the_table(case: Case, candidate: Candidate) -> bool:
    """In a table of hotels, "a hotel" is mostly any row, unless it is set against a guest house."""
    if not case.reading.lexicon.is_title(candidate.slot, candidate.text) or case.acts & {"count", "options"}:
        return False
    context, slot = case.reading.context, candidate.slot
    rivals = (each for each in case.candidates if each.slot == slot and each.kind == "value")
    told = {each.text for each in rivals} | {item.value for item in context.stated if item.slot == slot}
    return slot not in context.asked and told <= {candidate.text}


def _unmet(case: Case, logits: Array, groups: Sequence[_Rivals]) -> Iterator[tuple[float, Choice]]:
    """The wishes that the table has nothing for."""
    words, owners, chances = case.utterance.words, case.utterance.owners, _chances(logits)
    taken = {at for group in groups if group.total > 0.5 for at in group.words}
    wished = {at for at, word in enumerate(words) if chances[at] > _LEAST_UNMET and word not in PUNCTUATION}
    wished -= taken

    def choice(item: Item, chance: float) -> Choice:
        likely, _ = _without_faint(case, np.array([chance, 1 - chance]))
        return [(Claim("unknown", (item,)), float(likely))] if likely else []

    for item, own in case.strangers:
        doubted = next((group for group in groups if item.slot == NAME and group.words & own), None)
        if doubted:  # a garbled name, or one that the table lacks
            doubted.claims.extend(
                [(Claim("unknown", (item,)), 1 - doubted.total)] * (doubted.total < 1 - _faint(case))
            )
        elif _is_certain(item) and not own & taken:
            yield owners[max(own, default=0)], choice(item, 1.0)
        elif own & wished:
            yield owners[max(own)], choice(item, chances[list(own)].max())
        wished -= own
    for is_wished, places in groupby(range(len(words)), wished.__contains__):
        run = list(places) if is_wished else []
        if telling := [at for at in run if words[at] not in IDLE_WORDS]:
            said = " ".join(words[telling[0] : telling[-1] + 1])
            yield owners[run[-1]], choice(Item(_sort_of(case, set(run)), said), chances[telling].max())


def _sort_of(case: Case, words: set[int]) -> str:
    """ "Somerset" is about as near to every county, so it is one that the table lacks."""
    for each in case.candidates:
        mean = each.closeness - each.nearness[1]
        if each.kind == "meaning" and each.words == words and mean > _LIKE_ALL_VALUES:
            return each.slot
    return THIS


def _is_certain(stranger: Item) -> bool:
    """An unknown name or amount is known by its form, and needs no judging."""
    return stranger.slot == NAME or any(map(str.isdecimal, stranger.value or ""))
