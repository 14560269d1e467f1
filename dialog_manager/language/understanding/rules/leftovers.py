"""The best that can be made of an utterance in which the other rules have found little or nothing."""

import re

from dialog_manager.acts import DONTCARE, NAME, Item
from dialog_manager.language import english
from dialog_manager.language.english import PHRASES
from dialog_manager.language.understanding.reading import Reading
from dialog_manager.language.understanding.rules.answers import answer

_ALONE = {text: act for act, texts in PHRASES["alone"].items() for text in english.expand(texts)}
_COMPLAINT = re.compile(rf"\b(?:{'|'.join(english.expand(PHRASES['complaints']))})\b")
_OPENERS = frozenset(PHRASES["question_openers"].split())
_PASSES = frozenset(english.expand(PHRASES["passes"]))


def read_leftovers(reading: Reading) -> None:
    claimed = {claim.act for claim in reading.claims()}
    if not claimed:
        _read_hints(reading)
    elif claimed <= {"hello", "ack", "thankyou"} and _is_question(reading):  # "OK, and is it open late?"
        _read_stray_sentence(reading)


def _is_question(reading: Reading) -> bool:
    asks = any(mention.kind in ("ask", "check") or mention.text == "how" for mention in reading.mentions)
    return asks and any(reading.of_kind("other"))


def _read_hints(reading: Reading) -> None:
    """Words that mean something only when nothing else was said."""
    kinds = {mention.kind for mention in reading.mentions}
    text = " ".join(mention.text for mention in reading.mentions if mention.kind not in (".", ",", "?"))
    act, context = _ALONE.get(text), reading.context
    if text in _PASSES and reading.context.requested:
        for slot in reading.context.unnamed:
            reading.claim(0, "inform", Item(slot, DONTCARE))
    elif act in ("affirm", "negate"):
        answer(reading, 0, act == "affirm")
    elif act is not None:
        reading.claim(0, act)
    elif _COMPLAINT.search(text):
        reading.claim(0, "negate")
        reading.claim(0, "help")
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
    of_it = reading.context.offered and any(m.words[-1] in ("it", "they") for m in reading.mentions)
    if of_it and vague and reading.mentions[0].text == "what":
        reading.guess("reqmore")  # "what is in it?"
    elif reading.context.may_have_offered and not wishing:
        reading.guess("unsupported", Item(NAME))
    elif strange:
        reading.guess("unsupported")
    elif not reading.context.may_have_offered and not reading.context.proposed:
        asks = reading.mentions[0].text in ("what", "which")
        reading.guess("options" if asks else "ack")  # "I need a place", where all are places
