"""Gathers the candidates of a passage, and turns the model's verdicts into claims with probabilities."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, THIS, Acts, Item, parse_acts
from dialog_manager.language.anaphora import points_back
from dialog_manager.language.english import COMMON_WORDS, FUNCTION_WORDS, PUNCTUATION, tokenise
from dialog_manager.language.understanding import candidates as finders
from dialog_manager.language.understanding.candidates import Candidate, Role, Utterance
from dialog_manager.language.understanding.claims import Choice, Claim, acts_of, combinations
from dialog_manager.language.understanding.encoder import Encoder, Vectors
from dialog_manager.language.understanding.features import HINT, Case, features
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.nearness import Nearness
from dialog_manager.language.understanding.network import GISTS, Array, Model, forward
from dialog_manager.language.understanding.reading import Reading

Finder = Callable[[Utterance], Iterable[Candidate]]

_JUDGED_KINDS = ("text", "number", "boolean")
_MAX_SLOTS = 10
_NEGLIGIBLE = 0.04
"""A reading less likely than this is not listed, so that a clear sentence has one."""
_AGAINST_IMPLIED = 3.0
"""In logits, and set by hand: real talk hints at a value far less often than the composed turns do."""
_LEAST_GUESS = 0.25
"""Below this it is better to say that nothing was understood."""
_LEAST = {"null": 1.0, "bye": 0.8, "restart": 0.8}
"""The last two cannot be taken back, so a guess at them must be a good one."""
_MAY_REFUSE = frozenset({"other", "not", "not_after", "no", "negate", "but", "dontcare"})
_COURTESIES = frozenset({"hello", "ack", "thankyou"})


class Judge:
    def __init__(self, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._lexicon, self._encoder = lexicon, encoder
        self.nearness = Nearness(lexicon, encoder)
        self.finders: list[Finder] = [
            self.nearness.by_address,
            self.nearness.by_letters,
            self.nearness.by_sound,
        ]
        """Those that need only the words. Another kind of candidate is one more of these."""

    def case(self, utterance: Utterance, reading: Reading, spoken: bool) -> Case:
        found = [*finders.values(utterance), *finders.numbers(utterance, reading.scales, self._lexicon)]
        # Where every word is accounted for, the encoder has nothing to add.
        doubtful = any(map(utterance.is_strange, range(len(utterance.words)))) or any(
            "shared" in c.traits for c in found
        )
        vectors = self._encoder.words(utterance.words) if self._encoder and doubtful else None
        found += [candidate for finder in self.finders for candidate in finder(utterance)]
        found += self.nearness.by_meaning(utterance, vectors) if vectors is not None else ()
        found += self.nearness.by_implication(utterance) if vectors is not None else ()
        found = _merged(each for each in found if self._is_judged(each.slot))
        found += self._slots(utterance, reading, vectors)
        self._add_proposals(found, utterance, reading)
        found = [each for each in found if each.proposed or not _is_everyday(each, utterance)]
        strangers = [
            (claim.items[0], words_of(claim.items[0], utterance.words))
            for claim in reading.claims()
            if claim.act == "unknown"
        ]
        guess = next((gist_of(choice[0][0]) for choice in reading.guesses), "null")
        return Case(utterance, reading, found, strangers, guess, vectors, spoken)

    def _is_judged(self, slot: str) -> bool:
        profile = self._lexicon.profiles.get(slot)
        return profile is not None and profile.slot.kind in _JUDGED_KINDS

    def _slots(self, utterance: Utterance, reading: Reading, vectors: Vectors | None) -> list[Candidate]:
        """Those that are named or asked about, and as many of the others as there is room for."""
        known = self._lexicon.profiles
        topical = {sense.slot for mention in utterance.mentions for sense in mention.senses}
        topical |= {
            *reading.context.asked,
            *(item.slot for claim in reading.claims() for item in claim.items),
        }
        slots = [slot for slot in known if self._is_judged(slot)]
        if vectors is not None and len(slots) > _MAX_SLOTS:
            slots.sort(key=lambda slot: -(vectors @ self.nearness.labels[slot]).max())
        slots.sort(key=lambda slot: slot not in topical)
        return [finders.of_slot(known[slot], utterance) for slot in slots[: max(_MAX_SLOTS, len(topical))]]

    def _judged(self, claim: Claim, reading: Reading) -> Claim | None:
        """The claim as a candidate would make it, if it is one that the model decides on."""
        items, asked = claim.items, reading.context.asked
        if items == (Item(THIS, DONTCARE),) and len(asked) == 1 and asked[0] != NAME:
            items = (Item(asked[0], DONTCARE),)
        if claim.act not in ("inform", "confirm", "request") or not items:
            return None
        judged = all(self._is_judged(item.slot) and not points_back(item) for item in items)
        return Claim(claim.act, items) if judged else None

    def _add_proposals(self, found: list[Candidate], utterance: Utterance, reading: Reading) -> None:
        """What the grammar proposes is a hint on the candidate that makes the same claim, or a new one."""
        by_claim = {
            claim[:2]: (each, role) for each in reversed(found) for role, claim in each.claims.items()
        }
        standing = stated(acts_of(combinations(reading.choices())[0][0], reading.context))
        for order, (at, choice) in enumerate(reading.proposals()):
            for proposed, score in choice:
                if (claim := self._judged(proposed, reading)) is None:
                    continue
                if claim[:2] not in by_claim:
                    found.append(new := _proposed(claim, utterance.span(at)))
                    by_claim |= {each[:2]: (new, role) for role, each in new.claims.items()}
                candidate, role = by_claim[claim[:2]]
                stands = all((proposed.act, item) in standing for item in proposed.items)
                candidate.traits += [f"{HINT}{role.name} {stands}", f"{HINT}score {score:.1f}"]
                if stands or score < 1:  # and not overruled by a later wish
                    candidate.proposed[role] = score
                candidate.traits += ["unnamed"] * (claim.items != proposed.items)
                if candidate.order is None:
                    candidate.order = at + order / 1000

    def choices(self, case: Case, model: Model) -> tuple[list[Choice], Choice]:
        """The rival claims of each part of the passage, and what the whole is if it makes none of them."""
        outputs = forward(np, model.weights, features(case, self.nearness).inputs(model.vocabulary))
        groups = _verdicts(case, outputs.roles[0])
        unmet = list(_unmet(case, outputs.unmet[0], groups))
        placed = [*((group.order, group.claims) for group in groups), *unmet]
        for order, (at, choice) in enumerate(case.reading.proposals()):
            kept = [(c, p) for c, p in choice if c.act != "unknown" and not self._judged(c, case.reading)]
            placed += [(at + order / 1000, kept)] if kept else []
        gists = zip(GISTS, _probabilities(outputs.gist[0]))
        whole = [(_gist_claim(gist), float(p)) for gist, p in gists if p > _LEAST.get(gist, _LEAST_GUESS)]
        return [choice for _, choice in sorted(placed, key=lambda entry: entry[0])], whole


def stated(acts: Acts) -> set[tuple[str, Item]]:
    """The items of acts with their act's type, a denial being a refusal and a wish."""
    found = set()
    for act in acts:
        for at, item in enumerate(act.items):
            denied = act.type == "deny" and not at
            found.add(
                (
                    "inform" if act.type == "deny" else act.type,
                    Item(item.slot, item.value, "!=") if denied else item,
                )
            )
    return found


def words_of(item: Item, words: Sequence[str]) -> set[int]:
    """Where the words of an unknown value stand."""
    said = tokenise(item.value or "")
    starts = (at for at in range(len(words)) if list(words[at : at + len(said)]) == said)
    start = next(starts, None)
    return (
        {at for at, word in enumerate(words) if word in said}
        if start is None
        else {*range(start, start + len(said))}
    )


def gist_of(claim: Claim) -> str:
    return "unsupported(name)" if claim.act == "unsupported" and claim.items else claim.act


def is_courtesy(claims: Iterable[Claim]) -> bool:
    return all(claim.act in _COURTESIES for claim in claims)


def _gist_claim(gist: str) -> Claim:
    act = parse_acts(gist if gist.endswith(")") else f"{gist}()")[0]
    return Claim(act.type, act.items)


def _merged(found: Iterable[Candidate]) -> list[Candidate]:
    """One candidate for each claim, however often it was said and in however many ways it was found."""
    merged: dict[Claim, Candidate] = {}
    for each in found:
        first = merged.setdefault(each.claims[Role.WANTED], each)
        if first.kind == each.kind:
            first.words |= each.words
        elif first.kind != "value":
            first.traits += [f"also {each.kind}", *each.traits]
    return list(merged.values())


def _is_everyday(candidate: Candidate, utterance: Utterance) -> bool:
    """ "Good" or "ask" is a value only where the grammar finds its slot named or asked about."""
    return candidate.kind == "value" and all(utterance.words[at] in COMMON_WORDS for at in candidate.words)


def _proposed(claim: Claim, words: set[int]) -> Candidate:
    first = claim.items[0]
    if claim.act == "inform" and first.value != DONTCARE:
        items = [Item(item.slot, item.value, "=" if item.op == "!=" else item.op) for item in claim.items]
        found = finders.of_value("proposed", items, words)
        if any(each[:2] == claim[:2] for each in found.claims.values()):
            return found
    role = {"confirm": Role.CHECKED, "request": Role.ASKED}.get(claim.act, Role.WANTED)
    return Candidate("proposed", first.slot, {role: claim}, words)


def _probabilities(logits: Array) -> Array:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True)).astype(np.float64)
    odds[odds < _NEGLIGIBLE * odds.sum(axis=-1, keepdims=True)] = 0
    return odds / odds.sum(axis=-1, keepdims=True)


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
        odds = [logits[row, role] - logits[row, Role.IDLE] for row, role in options]
        if case.candidates[rows[0]].kind == "implied":
            odds = [each - _AGAINST_IMPLIED for each in odds]
        if max(odds, default=-math.inf) < math.log(_NEGLIGIBLE):
            continue
        chances = _probabilities(np.array([*odds, 0.0]))[:-1]
        kept = [(case.candidates[row], role, float(p)) for (row, role), p in zip(options, chances) if p]
        if kept:
            best = max(kept, key=lambda option: option[2])[0]
            first = min((case.utterance.owners[at] for at in best.words), default=len(case.utterance.owners))
            claims = [(_as_said(case, each, role), p * _sureness(each)) for each, role, p in kept]
            verdicts.append(_Rivals(best.words, first if best.order is None else best.order, claims))
    return verdicts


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
    """A refusal needs a word that could refuse, and only the encoder can find a feature that is not named."""
    if candidate.is_peer and not candidate.proposed:
        return role == Role.WANTED
    if role in candidate.proposed or role not in (Role.WANTED, Role.REFUSED):
        return True
    if candidate.kind == "slot" and not candidate.words:
        return case.vectors is not None or candidate.slot in case.reading.context.asked
    return role == Role.WANTED or any(mention.kind in _MAY_REFUSE for mention in case.utterance.mentions)


def _sureness(candidate: Candidate) -> float:
    """The name of a chain is no certain wish for each of its branches."""
    chain = candidate.slot == NAME and "part" in candidate.traits and "values 1" not in candidate.traits
    return candidate.closeness if chain else 1.0


def _as_said(case: Case, candidate: Candidate, role: Role) -> Claim:
    """A bare "any" names no slot, and the discourse may have more use for it than the slot just asked."""
    if candidate.is_peer and not candidate.proposed:
        said = " ".join(case.utterance.words[at] for at in sorted(candidate.words))
        return Claim("unknown", (Item(candidate.slot, said),))
    if role == Role.WANTED and _is_wanted_too(case, candidate):
        return candidate.claims[role]._replace(link="and")
    bare = "unnamed" in candidate.traits and f"{HINT}WAIVED True" in candidate.traits and not candidate.words
    return (
        Claim("inform", (Item(THIS, DONTCARE),)) if role == Role.WAIVED and bare else candidate.claims[role]
    )


def _is_wanted_too(case: Case, candidate: Candidate) -> bool:
    """ "Beer and wine", of a column in which a venue may have both, unless they are "both fine"."""
    kinds = {mention.kind for mention in case.utterance.mentions}
    several = candidate.kind != "slot" and case.reading.lexicon.holds_several(candidate.slot)
    return several and "and" in kinds and kinds.isdisjoint(("or", "fine", "any"))


def _is_certain(stranger: Item) -> bool:
    """An unknown name, amount or value of a named slot is known by its form, and needs no judging."""
    return stranger.slot != THIS or any(map(str.isdecimal, stranger.value or ""))


def _unmet(case: Case, logits: Array, groups: Sequence[_Rivals]) -> Iterator[tuple[float, Choice]]:
    """The wishes that the table has nothing for. To name one costs little, so each is named or not."""
    words, owners = case.utterance.words, case.utterance.owners
    taken = {at for group in groups if group.total > 0.5 for at in group.words}
    wished = {at for at, word in enumerate(words) if logits[at] > 0 and word not in PUNCTUATION} - taken
    for item, own in case.strangers:
        doubted = next((group for group in groups if item.slot == NAME and group.words & own), None)
        if doubted:  # a garbled name, or one that the table lacks
            wished -= own
            doubted.claims.extend(
                [(Claim("unknown", (item,)), 1 - doubted.total)] * (doubted.total < 1 - _NEGLIGIBLE)
            )
        elif own & wished or (_is_certain(item) and not own & taken):
            wished -= own
            yield owners[max(own, default=0)], [(Claim("unknown", (item,)), 1.0)]
    for is_wished, places in groupby(range(len(words)), wished.__contains__):
        run = list(places) if is_wished else []
        if telling := [at for at in run if words[at] not in FUNCTION_WORDS]:
            said = " ".join(words[telling[0] : telling[-1] + 1])
            yield owners[run[-1]], [(Claim("unknown", (Item(THIS, said),)), 1.0)]
