"""Rules for all that is not a constraint: questions, answers, courtesies and words that are not known."""

import re

from dialog_manager.acts import DONTCARE, NAME, THIS, Item
from dialog_manager.language import english
from dialog_manager.language.english import PHRASES
from dialog_manager.language.mentions import Mention
from dialog_manager.language.reading import Claim, Reading

_PLAIN_ACTS = ("hello", "bye", "thankyou", "repeat", "restart", "help", "reqalts", "reqmore", "unsupported")
_ALONE = {text: act for act, texts in PHRASES["alone"].items() for text in english.expand(texts)}
_PASSES = frozenset(english.expand(PHRASES["passes"]))
_LISTING = ("is there", "are there", "do you have", "have you got", "do you know of")
_DEFINITE = frozenset({"the", "its", "their", "what", "which", "s"})
_NATIONALITY = re.compile(r".{2,}(an|ese|ish|ch|ic|i)")
_PRAISE = frozenset(
    {"good", "great", "fine", "perfect", "lovely", "excellent", "cool", "nice", "wonderful", "awesome"}
)


def read_questions(reading: Reading) -> None:
    """Counts, options and requests."""
    sentence = reading.sentence
    for at, mention in reading.of_kind("count", "options", "ask"):
        named = sentence.beside(at, 1, ("word", "roughly"), 4)
        slot = reading.goal_slot(named) if named.kind == "slot" and not named.used else None
        rest = list(sentence.clause(at, 1))
        listing = any(m.kind in ("available", "options") or m.text in _LISTING for m in rest)
        about_offer = any(m.kind == "check" or m.text in ("it", "its", "their", "they") for m in rest)
        if mention.kind == "count":
            if named.kind != "slot" or (listing and slot not in reading.scales):
                reading.claim(at, "options" if slot else "count", *([Item(slot)] if slot else []))
                named.used |= slot is not None
        elif mention.kind == "options" or (listing and not about_offer and mention.text in ("what", "which")):
            before = sentence.touching(at, -1)
            if not slot and before.kind == "slot":
                named, slot = before, reading.goal_slot(before)
            if not slot and named.kind == "value" and mention.kind == "ask" and not named.text.endswith("s"):
                continue
            named.used |= slot is not None
            if slot or not any(claim.act == "options" for claim in reading.claims()):
                reading.claim(at, "options", *([Item(slot)] if slot and slot != NAME else []))
    constrained = reading.slots_claimed()
    for at, mention in reading.of_kind("slot"):
        slot = max(mention.senses, key=lambda sense: sense.score).slot
        if _is_requested(reading, at, slot, constrained):
            reading.claim(at, "request", Item(slot), score=mention.score)


def _is_requested(reading: Reading, at: int, slot: str, constrained: set[str]) -> bool:
    sentence, mention = reading.sentence, reading.mentions[at]
    before = sentence.touching(at, -1)
    if mention.mode == "suppose" or before.kind in ("not", "no"):
        return False
    if mention.words[0] == "how" and "it" not in mention.words and sentence.beside(at, 1).kind == "slot":
        return False  # "how much memory"
    if mention.words[0] == "where" and sentence.touching(at, 1).text in ("a", "an", "some", "there"):
        return False  # "where is a good bar"
    if mention.text == "where":  # "somewhere where I can eat" asks nothing
        return sentence.beside(at, 1).kind in ("value", ".", "?") and before.kind != "value"
    if not reading.lexicon.profiles[slot].slot.is_goal:
        return True
    if slot in constrained or (slot == NAME and sentence.beside(at, 1).kind == "other"):
        return False
    if mention.senses[0].role == "question":
        return True
    if any(m.text == "in" for m in (before, sentence.beside(at, -1, (), 1), sentence.touching(at - 1, -1))):
        return mention.mode == "ask" and not constrained
    definite = before.words[-1] in _DEFINITE or mention.words[0] in (*_DEFINITE, "type", "kind")
    listed = sentence.beside(at, -1, ("word", "and", ",")).kind == "slot"
    if constrained - {NAME}:
        return (mention.mode == "ask" and definite) or (
            listed and not sentence.beside(at, -1, ("word", "and", ",")).used
        )
    if mention.mode in ("wish", "about"):
        return definite or listed
    if mention.mode in ("ask", "check") or definite or listed:
        return True
    return before.kind != "other" and sum(m.kind == "word" for m in sentence.clause(at, -1)) < 3


def read_unknown_values(reading: Reading) -> None:
    """A word stands where a value would: "Martian food", "near the zoo", "make it Martian"."""
    sentence, constrained = reading.sentence, reading.slots_claimed()
    for at, mention in reading.of_kind("other"):
        before, following = sentence.beside(at, -1, reach=3), sentence.touching(at, 1)
        if mention.negated or mention.mode == "suppose" or following.kind == "other" or len(mention.text) < 3:
            continue
        run = [mention]
        while len(run) < 4 and sentence.touching(at - len(run) + 1, -1).kind == "other":
            run.insert(0, reading.mentions[at - len(run)])
            before = sentence.beside(at - len(run) + 1, -1, reach=3)
        slot = _slot_of_unknown(reading, at, before, following, len(run))
        if slot is not None and slot not in constrained:
            for named in (before, following):
                named.used |= named.kind == "slot" and reading.goal_slot(named) == slot
            words = run if slot == NAME or len(run) < 3 else run[-1:]
            reading.claim(at, "unknown", Item(slot, " ".join(m.text for m in words)))


def _slot_of_unknown(
    reading: Reading, at: int, before: Mention, following: Mention, length: int
) -> str | None:
    lexicon, mention = reading.lexicon, reading.mentions[at]
    ends = following.kind in (".", ",", "?", "correction", "and", "thankyou") or following.text == "then"
    if before.kind == "called":
        return NAME
    if not english.is_word(mention.text) and mention.mode == "":
        return None  # gibberish
    if following.kind == "slot" and not following.used and following.senses[0].role == "slot":
        slot = reading.goal_slot(following)
        detail = any(
            not lexicon.profiles[sense.slot].slot.is_goal and sense.score == 1 for sense in following.senses
        )
        if (
            slot
            and slot != NAME
            and not detail
            and mention.mode != "ask"
            and lexicon.profiles[slot].kind != "near"
        ):
            return slot
    if before.kind == "slot" and ends:
        slot = reading.goal_slot(before)
        if slot and lexicon.profiles[slot].kind == "near":
            return slot
        lead = {m.text for m in reading.mentions[max(0, at - length - 1) : at]}
        like_a_name = length > 1 or not (reading.context.offered and english.is_word(mention.text))
        if lead & {"of", "for"} and not before.used and like_a_name and (mention.mode != "wish" or not slot):
            before.used = True
            return NAME
    places = [*lexicon.of_kind("area"), *lexicon.of_kind("city")]
    if places and ends and reading.sentence.touching(at - length + 1, -1).text == "in":
        return places[0]
    alike = lexicon.slot_of_words_like(mention.text) if _NATIONALITY.fullmatch(mention.text) else None
    of_type = following.kind == "value" and following.senses[0].slot == lexicon.type_slot
    if alike and (of_type or following.text in ("place", "1")) and english.is_word(mention.text):
        return alike
    if (
        ends
        and before.kind == "with"
        and reading.sentence.touching(at - length + 1, -1).text not in ("my", "our", "me")
    ):
        return THIS
    if ends and english.is_word(mention.text) and length < 3:
        asked = next(iter(reading.context.requested), None)
        if before.kind in ("change", "about") or (before.kind == "wish" and alike):
            return alike or asked or THIS
        if (
            len(reading.mentions) <= length + 3
            and not reading.slots_claimed()
            and before.kind in (".", "no", ",", "any")
        ):
            return asked or alike
    return None


def read_plain_acts(reading: Reading) -> None:
    sentence, context = reading.sentence, reading.context
    said = {claim.act for claim in reading.claims()}
    for at, mention in enumerate(reading.mentions):
        kind = mention.kind
        if kind in _PLAIN_ACTS:
            idle = (
                kind in ("help", "repeat", "reqmore")
                and said & {"request", "inform"}
                and not _names_only(reading, kind)
            )
            if not idle and not (kind in ("bye", "restart") and sentence.beside(at, -1).kind == "not"):
                reading.claim(at, kind)
        elif kind == "about" and context.may_have_offered and _proposes_constraint(reading, at):
            reading.claim(at, "reqalts")
        elif kind in ("no", "negate"):
            _answer(reading, at, False)
        elif kind in ("affirm", "right") and _agrees(reading, at, said):
            _answer(reading, at, True)
        elif kind in ("ack", "fine") or (
            mention.text in _PRAISE
            and kind == "word"
            and not said
            and sentence.touching(at, 1).kind != "word"
        ):
            if context.proposed and said <= {"request"} and kind != "fine":
                reading.claim(at, "affirm")
            elif kind != "fine" or not said:
                reading.claim(at, "ack")
    if next(iter(reading.claims()), None) is None:
        _read_leftover(reading)


def _agrees(reading: Reading, at: int, said: set[str]) -> bool:
    """As "absolutely" does, but not in "I absolutely hate it", nor "right" in "it is cheap, right?"."""
    mention, before, following = (
        reading.mentions[at],
        *(reading.sentence.touching(at, step) for step in (-1, 1)),
    )
    if mention.text.startswith("y") or len(mention.words) > 1:
        return True
    opens = before.kind in (".", ",", "?", "ack", "affirm", "hello", "correction")
    return opens and following.kind not in ("no", "not") and "confirm" not in said


def _names_only(reading: Reading, kind: str) -> bool:
    """ "Tell me more about the Golden Wok"."""
    return kind == "reqmore" and all(item.slot == NAME for claim in reading.claims() for item in claim.items)


def _proposes_constraint(reading: Reading, at: int) -> bool:
    wanted = (m for m in reading.sentence.clause(at, 1) if m.kind == "value")
    return any(mention.senses[0].slot != NAME for mention in wanted)


def _answer(reading: Reading, at: int, yes: bool) -> None:
    """Yes or no, which is a value when the question was about a yes-or-no slot."""
    requested = reading.context.requested
    profile = reading.lexicon.profiles.get(requested[0]) if len(requested) == 1 else None
    if profile and profile.is_yes_no and not {profile.name, THIS} & reading.slots_claimed():
        # "No" to parking may also mean that it is not needed.
        rivals = [(profile.yes, 1.0)] if yes else [(profile.no, 0.85), (DONTCARE, 0.15)]
        reading.doubt(at, [(Claim("inform", (Item(profile.name, value),)), p) for value, p in rivals])
    else:
        reading.claim(at, "affirm" if yes else "negate")
        # "Do you have an area in mind?" "No." But "no, Indian" corrects something.
        claimed, after = reading.slots_claimed(), reading.sentence.beside(at, 1, (",",))
        declines = not claimed or (after.kind in (".", "but") and claimed.isdisjoint((*requested, THIS)))
        if requested and not yes and declines and not reading.context.proposed:
            for slot in reading.context.unnamed:
                reading.claim(at, "inform", Item(slot, DONTCARE), score=0.8)


def _read_leftover(reading: Reading) -> None:
    """Words that mean something only when nothing else was said."""
    kinds = {mention.kind for mention in reading.mentions}
    text = " ".join(mention.text for mention in reading.mentions if mention.kind not in (".", ",", "?"))
    act = _ALONE.get(text)
    if text in _PASSES and reading.context.requested:
        for slot in reading.context.unnamed:
            reading.claim(0, "inform", Item(slot, DONTCARE))
    elif act in ("affirm", "negate"):
        _answer(reading, 0, act == "affirm")
    elif act is not None:
        reading.claim(0, act)
    elif "help" in text.split() and "other" not in kinds:
        reading.claim(0, "help")
    elif kinds & {"ask", "check", "wish"} and any(
        m.mode == "check" or english.is_word(m.text) for _, m in reading.of_kind("other")
    ):
        reading.claim(0, "unsupported", score=0.8)
