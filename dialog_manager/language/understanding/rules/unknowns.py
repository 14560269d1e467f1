"""Words that stand where a value would, but that the domain lacks."""

from typing import NamedTuple

from dialog_manager.acts import NAME, Item
from dialog_manager.language import english
from dialog_manager.language.understanding.lexicon import PART_SCORE
from dialog_manager.language.understanding.likeness import Likeness
from dialog_manager.language.understanding.mentions import Mention
from dialog_manager.language.understanding.reading import Reading

_MAX_WORDS = 4


class _Run(NamedTuple):
    """Unknown words in a row, with what stands around them."""

    words: list[str]
    mode: str
    lead: Mention
    """The mention just before."""
    cue: Mention
    """The last before that is more than a small word."""
    between: set[str]
    following: Mention

    @property
    def ends_clause(self) -> bool:
        closing = (".", ",", "?", "correction", "and", "thankyou")
        return self.following.kind in closing or self.following.text == "then"


def read_unknown_values(reading: Reading, likeness: Likeness) -> None:
    """ "Martian food", "near the zoo", "make it Martian"."""
    sentence, constrained = reading.sentence, reading.slots_claimed()
    for at, mention in reading.of_kind("other"):
        following = sentence.touching(at, 1)
        if mention.negated or mention.mode == "suppose" or following.kind == "other" or len(mention.text) < 3:
            continue
        first = at
        while at - first + 1 < _MAX_WORDS and sentence.touching(first, -1).kind == "other":
            first -= 1
        run = _Run(
            words=[each.text for each in reading.mentions[first : at + 1]],
            mode=mention.mode,
            lead=sentence.touching(first, -1),
            cue=sentence.beside(first, -1, reach=3),
            between={each.text for each in reading.mentions[max(0, first - 2) : first]},
            following=following,
        )
        slot = _slot_named(reading, run) or _slot_implied(reading, run, likeness)
        if slot is None and NAME not in constrained and (names := _names_hinted(reading, run)):
            reading.claim(at, "inform", *(Item(NAME, name) for name in names), score=PART_SCORE)
        elif slot is not None and slot not in constrained:
            # The phone number of an unknown venue is not that of the one on offer.
            for named in (run.cue, following):
                named.used |= named.kind == "slot" and slot in (NAME, reading.goal_slot(named))
            words = run.words if slot == NAME or len(run.words) < 3 else run.words[-1:]
            if slot == NAME and (names := _names_holding(reading, words)):
                reading.claim(at, "inform", *(Item(NAME, name) for name in names), score=PART_SCORE)
            else:
                reading.claim(at, "unknown", Item(slot, " ".join(words)))


def _names_holding(reading: Reading, words: list[str]) -> list[str]:
    """ "It's called the Copper something"."""
    first, *others = (reading.lexicon.name_words.get(word, []) for word in words)
    names = [name for name in first if all(name in other for other in others)]
    return names if len(names) <= _MAX_WORDS else []


def _names_hinted(reading: Reading, run: _Run) -> list[str]:
    """ "The something Lion". The names of things also say what they are, as those of places do not:
    "Spanish for Travellers" is for whoever wants to learn Spanish, but Chiang Mai Garden may have no garden.
    """
    lexicon, words = reading.lexicon, run.words
    half_recalled = run.following.text == "something" or run.between == {"the", "something"}
    alone = run.between == {"the"} and run.cue.kind == "." and len(_names_holding(reading, words)) == 1
    if not (half_recalled or (alone and run.ends_clause and not any(map(english.is_everyday, words)))):
        about_offer = run.mode in ("check", "ask") and reading.context.may_have_offered
        feature = run.cue.kind == "with" and lexicon.lists_places
        if about_offer or feature or any(map(lexicon.of_kind, ("address", "near"))):
            return []
        words = [word for word in words if not (reading.slots_claimed() and english.is_everyday(word))]
    forms = (
        [form for form in (word, word.removesuffix("s"), f"{word}s") if form in lexicon.name_words]
        for word in words
    )
    words = [known[0] for known in forms if known]
    return _names_holding(reading, words) if words else []


def _slot_named(reading: Reading, run: _Run) -> str | None:
    profiles, cue, following = reading.lexicon.profiles, run.cue, run.following
    if cue.kind == "called":
        return NAME
    if _is_a_strange_name(run):
        return NAME
    if following.kind == "slot" and not following.used and following.senses[0].role == "slot":
        slot = max(following.senses, key=lambda sense: sense.score).slot
        worded = profiles[slot].slot.is_goal and not profiles[slot].is_number
        if worded and run.mode != "ask" and profiles[slot].kind not in ("name", "near"):
            return slot
    if cue.kind == "slot" and not cue.used and run.ends_clause:
        goal = reading.goal_slot(cue)
        if goal and profiles[goal].kind == "near":
            return goal
        purpose = english.is_word(run.words[0]) or run.between == {"for", "the"}  # "for the satnav"
        like_a_name = len(run.words) > 1 or not (reading.context.offered and purpose)
        if (
            run.between & {"of", "for"}
            and run.lead.text not in ("a", "an")
            and like_a_name
            and (run.mode != "wish" or not goal)
        ):
            return NAME
    return None


def _is_a_strange_name(run: _Run) -> bool:
    """ "Do you know the Blue Dolphin?", "tell me about Zanzibar", "is the Ritz cheap?"."""
    if not all(word.isalpha() for word in run.words):
        return False
    definite = run.lead.text == "the"
    if definite and "is" in run.between and run.cue.kind == "." and run.following.kind == "value":
        return True
    if run.cue.text in ("tell me about", "do you know") and run.ends_clause:
        return len(run.words) > 1 or not english.is_ordinary(run.words[0])
    seeking = run.cue.kind in ("about", ".") or run.cue.text in ("where is", "looking for", "find")
    return (
        definite
        and seeking
        and run.ends_clause
        and len(run.words) > 1
        and run.between <= {"the", run.cue.text}
    )


def _slot_implied(reading: Reading, run: _Run, likeness: Likeness) -> str | None:
    lexicon, word, cue = reading.lexicon, run.words[-1], run.cue
    if not english.is_word(word) and cue.kind != "change" and run.lead.text != "in":
        return None  # gibberish
    alike = likeness.slot_of_words_like(word)
    of_type = run.following.is_value_of(lexicon.type_slot)
    noun = run.following.text.removesuffix("s") in ("place", "restaurant", "1", lexicon.entity)
    if alike and (of_type or noun):
        return alike
    if not run.ends_clause or len(run.words) > 2:
        return None
    if run.lead.text == "in":
        return next(iter([*lexicon.of_kind("area"), *lexicon.of_kind("city")]), None)
    asked = next(iter(reading.context.requested), None)
    lone_wish = cue.kind == "wish" and (
        alike or ((cue.words[0] in ("i", "we") or cue.text.endswith("s")) and not reading.slots_claimed())
    )
    if cue.kind in ("change", "about") or lone_wish:
        return alike or asked
    bare = len(reading.mentions) <= len(run.words) + 3 and cue.kind in (".", "no", ",", "any")
    return (asked or alike) if bare and not reading.slots_claimed() else None
