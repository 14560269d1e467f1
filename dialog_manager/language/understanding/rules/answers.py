"""Yes and no, courtesies, and talk about the conversation itself."""

import re

from dialog_manager.acts import DONTCARE, NAME, THIS, Item
from dialog_manager.language import english
from dialog_manager.language.anaphora import CHECKED
from dialog_manager.language.english import PHRASES, PRAISE
from dialog_manager.language.understanding.claims import Claim
from dialog_manager.language.understanding.reading import Reading

_PLAIN_ACTS = ("hello", "bye", "thankyou", "repeat", "restart", "help", "reqalts", "reqmore", "unsupported")
_ALONE = {text: act for act, texts in PHRASES["alone"].items() for text in english.expand(texts)}
_HINTS = {
    act: re.compile(rf"\b(?:{'|'.join(english.expand(patterns))})\b")
    for act, patterns in PHRASES["hints"].items()
}
_OPENERS = frozenset(PHRASES["question_openers"].split())
_PASSES = frozenset(english.expand(PHRASES["passes"]))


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
            # "What else do they serve" asks about the venue, not for another.
            if kind == "reqalts" and mention.words[0] in ("what", "which") and _is_about_offer(reading, at):
                if "request" not in said:
                    reading.claim(at, "reqmore")
            elif not idle and not (kind in ("bye", "restart") and sentence.beside(at, -1).kind == "not"):
                reading.claim(at, kind)
        elif kind == "about" and context.may_have_offered and _proposes_constraint(reading, at):
            reading.claim(at, "reqalts")
        elif kind in ("no", "negate"):
            _answer(reading, at, False)
        elif kind in ("affirm", "right") and _agrees(reading, at, said):
            _answer(reading, at, True)
        elif kind in ("ack", "fine") or (
            mention.text in PRAISE
            and kind in ("word", "other")
            and (not said or (mention.mode == "check" and _names_only(reading, "reqmore")))
            and sentence.touching(at, 1).kind != "word"
        ):
            queried = context.offered and sentence.touching(at, 1).kind == "?" and len(reading.mentions) > 2
            if (mention.mode in ("check", "ask") or queried) and mention.words[
                -1
            ] in PRAISE:  # "is it any good?"
                reading.claim(at, "reqmore" if context.may_have_offered else "options")
            elif context.proposed and said <= {"request"} and kind != "fine":
                reading.claim(at, "affirm")
            elif kind != "fine" or not said:
                reading.claim(at, "ack")


def read_what_is_left(reading: Reading) -> None:
    """Make the best of an utterance in which the other rules have found little or nothing."""
    claimed = {claim.act for claim in reading.claims()}
    if not claimed:
        _read_leftover(reading)
    elif claimed <= {"hello", "ack", "thankyou"} and _is_question(reading):  # "OK, and is it open late?"
        _read_stray_sentence(reading)


def _is_question(reading: Reading) -> bool:
    asks = any(mention.kind in ("ask", "check") or mention.text == "how" for mention in reading.mentions)
    return asks and any(reading.of_kind("other"))


def _is_about_offer(reading: Reading, at: int) -> bool:
    following = reading.sentence.beside(at, 1, ("word", "slot"), 3)
    return reading.context.offered and following.text in ("do they", "does it", "has it got", "have they got")


def _agrees(reading: Reading, at: int, said: set[str]) -> bool:
    """As "absolutely" does, but not in "I absolutely hate it", nor "right" in "it is cheap, right?"."""
    mention = reading.mentions[at]
    before, following = reading.sentence.neighbours(at)
    if mention.text.startswith("y") or len(mention.words) > 1:
        return True
    opens = before.kind in (".", ",", "?", "ack", "affirm", "hello", "correction")
    return opens and following.kind not in ("no", "not") and "confirm" not in said


def _names_only(reading: Reading, kind: str) -> bool:
    """ "Tell me more about the Golden Wok"."""
    return kind == "reqmore" and all(item.slot == NAME for claim in reading.claims() for item in claim.items)


def _proposes_constraint(reading: Reading, at: int) -> bool:
    wanted = (m for m in reading.sentence.clause(at, 1) if m.kind == "value")
    return any(mention.slot != NAME for mention in wanted)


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
        # "No thanks" winds up, unless it turns down the offer of a landmark.
        thanks = any(m.kind == "thankyou" or m.text.startswith("no thank") for m in reading.mentions)
        leaving = any(reading.of_kind("bye")) or (thanks and not (profile and profile.kind == "near"))
        if requested and not yes and declines and not leaving and not reading.context.proposed:
            for slot in reading.context.unnamed:
                reading.claim(at, "inform", Item(slot, DONTCARE), score=0.8)


def _read_leftover(reading: Reading) -> None:
    """Words that mean something only when nothing else was said."""
    kinds = {mention.kind for mention in reading.mentions}
    text = " ".join(mention.text for mention in reading.mentions if mention.kind not in (".", ",", "?"))
    act, context = _ALONE.get(text), reading.context
    if text in _PASSES and reading.context.requested:
        for slot in reading.context.unnamed:
            reading.claim(0, "inform", Item(slot, DONTCARE))
    elif act in ("affirm", "negate"):
        _answer(reading, 0, act == "affirm")
    elif act is not None:
        reading.claim(0, act)
    elif "you help" in text or "you assist" in text:
        reading.claim(0, "help")
    elif hint := next((act for act, pattern in _HINTS.items() if pattern.search(text)), None):
        if hint == "checked":  # "No, it has no pool." "I need one that does."
            reading.claim(0, "inform", CHECKED)
        elif hint == "complaint":
            reading.claim(0, "negate")
            reading.claim(0, "help")
        elif hint != "dislike" or context.may_have_offered:
            reading.claim(0, "reqalts" if hint == "dislike" else hint)
    elif (
        kinds & {"ask", "check", "wish"}
        or (context.offered and "?" in kinds and "other" in kinds)
        or (text.partition(" ")[0] in _OPENERS and " " in text)
    ):
        _read_stray_sentence(reading)


def _read_stray_sentence(reading: Reading) -> None:
    """A wish or a question in good English, with nothing of the domain in it."""
    strange = [mention for _, mention in reading.of_kind("other")]
    checks = any(mention.kind == "check" for mention in reading.mentions)
    if strange and not checks and not any(english.is_word(m.text) for m in strange):
        return
    wishing = any(mention.kind == "wish" for mention in reading.mentions)
    vague = all(
        word in english.FUNCTION_WORDS or word == "?" for m in reading.mentions[1:] for word in m.words
    )
    if reading.context.offered and vague and reading.mentions[0].text == "what":
        reading.claim(0, "reqmore", score=0.8)  # "what is in it?"
    elif reading.context.may_have_offered and not wishing:
        reading.claim(0, "unsupported", Item(NAME), score=0.8)
    elif (
        strange
        and wishing
        and any(m.text.removesuffix("s") == reading.lexicon.entity for m in reading.mentions)
    ):
        reading.claim(0, "unknown", Item(THIS, strange[-1].text), score=0.8)  # the wish is of the right kind
    elif strange:
        reading.claim(0, "unsupported", score=0.8)
    elif not reading.context.may_have_offered and not reading.context.proposed:
        asks = reading.mentions[0].text in ("what", "which")
        reading.claim(0, "options" if asks else "ack", score=0.8)  # "I need a place", where all are places
