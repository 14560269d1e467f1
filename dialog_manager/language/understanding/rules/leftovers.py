"""The best that can be made of an utterance in which the other rules have found little or nothing."""

import re

from dialog_manager.acts import DONTCARE, NAME, THIS, Item
from dialog_manager.language import english
from dialog_manager.language.english import PHRASES
from dialog_manager.language.understanding.reading import Reading
from dialog_manager.language.understanding.rules.answers import answer

_ALONE = {text: act for act, texts in PHRASES["alone"].items() for text in english.expand(texts)}
_HINTS = {
    act: re.compile(rf"\b(?:{'|'.join(english.expand(patterns))})\b")
    for act, patterns in PHRASES["hints"].items()
}
_SOUGHT = re.compile(r"(?:somewhere|something|anywhere|anything|nothing) (?:for |a |an |too )*(\w+)")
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
    elif "you help" in text or "you assist" in text:
        reading.claim(0, "help")
    elif hint := next((act for act, pattern in _HINTS.items() if pattern.search(text)), None):
        if hint == "complaint":
            reading.claim(0, "negate")
            reading.claim(0, "help")
        elif hint != "dislike" or context.may_have_offered:
            reading.claim(0, "reqalts" if hint == "dislike" else hint)
    elif (
        (sought := _SOUGHT.fullmatch(text))
        and english.is_word(sought[1])
        and sought[1] not in english.FUNCTION_WORDS
    ):
        reading.claim(0, "unknown", Item(THIS, sought[1]), score=0.8)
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
    on_topic = any(mention.text.removesuffix("s") == reading.lexicon.entity for mention in reading.mentions)
    vague = all(
        word in english.FUNCTION_WORDS or word == "?" for m in reading.mentions[1:] for word in m.words
    )
    of_it = reading.context.offered and any(m.words[-1] in ("it", "they") for m in reading.mentions)
    if of_it and vague and reading.mentions[0].text == "what":
        reading.claim(0, "reqmore", score=0.8)  # "what is in it?"
    elif reading.context.may_have_offered and not wishing:
        reading.claim(0, "unsupported", Item(NAME), score=0.8)
    elif strange and wishing and on_topic:
        reading.claim(0, "unknown", Item(THIS, strange[-1].text), score=0.8)
    elif strange:
        reading.claim(0, "unsupported", score=0.8)
    elif not reading.context.may_have_offered and not reading.context.proposed:
        asks = reading.mentions[0].text in ("what", "which")
        reading.claim(0, "options" if asks else "ack", score=0.8)  # "I need a place", where all are places
