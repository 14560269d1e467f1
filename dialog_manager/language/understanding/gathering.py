"""Gathers the candidates of a passage, each with what the grammar proposes for it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dialog_manager.acts import DONTCARE, NAME, THIS, Acts, Item
from dialog_manager.language.anaphora import SIMILAR, THAN, points_back
from dialog_manager.language.english import COMMON_WORDS, IDLE_WORDS, NATIONALITIES, tokenise
from dialog_manager.language.understanding import candidates as finders
from dialog_manager.language.understanding.associations import SHUNNED, Associations, Pointed
from dialog_manager.language.understanding.candidates import DEGREES, Candidate, Role, Utterance
from dialog_manager.language.understanding.claims import Claim, acts_of, combinations
from dialog_manager.language.understanding.encoder import Encoder, Vectors
from dialog_manager.language.understanding.features import HINT, Case
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.nearness import Nearness
from dialog_manager.language.understanding.reading import Reading

_JUDGED_KINDS = ("text", "number", "boolean")
_MAX_SLOTS = 10
_ROLES = {"confirm": Role.CHECKED, "request": Role.ASKED, "options": Role.LISTED}


class Gatherer:
    def __init__(self, lexicon: Lexicon, encoder: Encoder | None) -> None:
        self._lexicon, self._encoder = lexicon, encoder
        self.nearness, self._associations = Nearness(lexicon, encoder), Associations(lexicon)

    def case(self, utterance: Utterance, reading: Reading, spoken: bool) -> Case:
        near = self.nearness
        found = [*finders.values(utterance), *finders.numbers(utterance, reading.scales, self._lexicon)]
        # Where every word is accounted for, the encoder has nothing to add.
        doubtful = any(map(utterance.is_strange, range(len(utterance.words)))) or any(
            "shared" in c.traits for c in found
        )
        vectors = self._encoder.words(utterance.words) if self._encoder and doubtful else None
        associated, pointed_to = self._associations.found_in(utterance)
        found += (
            *associated,
            *near.by_address(utterance),
            *near.by_letters(utterance),
            *near.by_sound(utterance),
        )
        found += near.by_homophones(utterance)
        if vectors is not None:
            found += near.by_meaning(utterance, vectors, reading.context.requested)
            found += near.by_implication(utterance)
        spent = {at for each in associated if each.kind == SHUNNED for at in each.words}
        spent |= {at for at, word in enumerate(utterance.words) if word in self._associations.nouns}
        guesses = ("associated", "meaning", "context", "sentence")
        found = [each for each in found if each.kind not in guesses or not each.words <= spent]
        found = _merged(each for each in found if _is_judged(self._lexicon, each.slot))
        found += self._slots(utterance, reading, vectors, pointed_to)
        _add_proposals(found, utterance, reading)
        found = [each for each in found if each.proposed or not _is_everyday(each, utterance)]
        found = [each for each in found if not _is_another_nation(each, utterance)]
        strangers = [
            (claim.items[0], words_of(claim.items[0], utterance.words))
            for claim in reading.claims()
            if claim.act == "unknown"
        ]
        guess = next((gist_of(choice[0][0]) for choice in reading.guesses), "null")
        acts = frozenset(gist_of(claim) for claim in reading.claims())
        return Case(utterance, reading, found, strangers, acts, guess, vectors, spoken)

    def _slots(
        self, utterance: Utterance, reading: Reading, vectors: Vectors | None, pointed_to: Pointed
    ) -> list[Candidate]:
        """Those that are named or asked about, and as many of the others as there is room for."""
        known = self._lexicon.profiles
        topical = {sense.slot for mention in utterance.mentions for sense in mention.senses}
        topical |= {
            *pointed_to,
            *reading.context.asked,
            *(item.slot for claim in reading.claims() for item in claim.items),
        }
        slots = [slot for slot in known if _is_judged(self._lexicon, slot)]
        if vectors is not None and len(slots) > _MAX_SLOTS:
            slots.sort(key=lambda slot: -(vectors @ self.nearness.labels[slot]).max())
        slots.sort(key=lambda slot: slot not in topical)
        kept = slots[: max(_MAX_SLOTS, len(topical))]
        found = [finders.of_slot(known[slot], utterance, reading.scales) for slot in kept]
        for each in (each for each in found if each.slot in pointed_to):
            relation, words = pointed_to[each.slot]
            each.traits.append(f"slot's {relation}")
            each.words = each.words or words
        return found


def _is_judged(lexicon: Lexicon, slot: str) -> bool:
    profile = lexicon.profiles.get(slot)
    return profile is not None and profile.slot.kind in _JUDGED_KINDS


def as_judged(claim: Claim, reading: Reading) -> Claim | None:
    """The claim as a candidate would make it, if it is one that the model decides on."""
    items, asked = claim.items, reading.context.asked
    if items == (Item(THIS, DONTCARE),) and len(asked) == 1 and asked[0] != NAME:
        items = (Item(asked[0], DONTCARE),)
    if claim.act not in ("inform", "confirm", "request", "options") or not items:
        return None
    refers = any(points_back(item) and item.value not in DEGREES.values() for item in items)
    if items[0].slot == NAME:  # "anything like the Golden Wok" needs its venue, however that was mentioned
        refers |= any(item in (SIMILAR, THAN) for each in reading.claims() for item in each.items)
    judged = not refers and all(_is_judged(reading.lexicon, item.slot) for item in items)
    return Claim(claim.act, items) if judged else None


def _add_proposals(found: list[Candidate], utterance: Utterance, reading: Reading) -> None:
    """What the grammar proposes is a hint on the candidate that makes the same claim, or a new one."""
    makers = defaultdict(list)

    def note(candidate: Candidate) -> None:
        for role, claim in candidate.claims.items():
            makers[claim[:2]].append((candidate, role))

    for each in found:
        note(each)
    standing = stated(acts_of(combinations(reading.choices())[0][0], reading.context))
    for order, (at, choice) in enumerate(reading.proposals()):
        words = utterance.span(at)
        for proposed, score in choice:
            if (claim := as_judged(proposed, reading)) is None:
                continue
            if claim[:2] not in makers:
                found.append(_proposed(claim, words))
                note(found[-1])
            candidate, role = max(makers[claim[:2]], key=lambda maker: bool(maker[0].words & words))
            stands = all((proposed.act, item) in standing for item in proposed.items)
            candidate.traits += [f"{HINT}{role.name} {stands}", f"{HINT}score {score:.1f}"]
            if stands or score < 1:  # and not overruled by a later wish
                candidate.proposed[role] = score
            candidate.traits += ["unnamed"] * (claim.items != proposed.items)
            if candidate.order is None:
                candidate.order = at + order / 1000


def stated(acts: Acts) -> set[tuple[str, Item]]:
    """The items of acts with their act's type, a denial being a refusal and a wish."""
    found = set()
    for act in acts:
        for at, item in enumerate(act.items):
            denied = act.type == "deny" and not at
            kind = "inform" if act.type == "deny" else act.type
            found.add((kind, Item(item.slot, item.value, "!=") if denied else item))
    return found


def words_of(item: Item, words: Sequence[str]) -> set[int]:
    """Where the words of an unknown value stand."""
    said = tokenise(item.value or "")
    starts = (at for at in range(len(words)) if list(words[at : at + len(said)]) == said)
    if (start := next(starts, None)) is None:
        return {at for at, word in enumerate(words) if word in said}
    return {*range(start, start + len(said))}


def gist_of(claim: Claim) -> str:
    """The act's type, where that says it all."""
    if claim.act == "unsupported" and claim.items:
        return "unsupported(name)"
    return f"{claim.act} slot" if claim.items else claim.act


def _merged(found: Iterable[Candidate]) -> list[Candidate]:
    """One candidate for each value, however often it was said and in however many ways it was found."""
    merged: dict[object, Candidate] = {}
    for each in found:
        key = (each.slot, *each.words) if each.kind == "number" else each.claims[Role.WANTED]
        first = merged.setdefault(key, each)
        if first.kind == each.kind:
            first.words |= each.words
        elif first.kind != "value" or first.closeness < 1:
            first.traits += [f"also {each.kind}", *each.traits]
            first.nearness = each.nearness if each.kind == "meaning" else first.nearness
    return list(merged.values())


def _is_everyday(candidate: Candidate, utterance: Utterance) -> bool:
    """ "Good", or a venue called Ask, is meant only where the grammar finds its slot named or asked about."""
    idle = COMMON_WORDS if candidate.slot == NAME else IDLE_WORDS
    return candidate.kind == "value" and all(utterance.words[at] in idle for at in candidate.words)


def _is_another_nation(candidate: Candidate, utterance: Utterance) -> bool:
    """French is near to Spanish in meaning, and is never another word for it."""
    said = {utterance.words[at] for at in candidate.words} & NATIONALITIES
    known = candidate.proposed or candidate.kind == "associated"  # as English is for British
    return bool(said) and candidate.text.lower() in NATIONALITIES - said and not known


def _proposed(claim: Claim, words: set[int]) -> Candidate:
    first = claim.items[0]
    if claim.act == "inform" and first.value != DONTCARE and not points_back(first):
        items = [Item(item.slot, item.value, "=" if item.op == "!=" else item.op) for item in claim.items]
        found = finders.of_value("proposed", items, words)
        if any(each[:2] == claim[:2] for each in found.claims.values()):
            return found
    role = _ROLES.get(claim.act, Role.WANTED)
    return Candidate("proposed", first.slot, {role: claim}, words)
