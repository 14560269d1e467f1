"""Degrees: "something cheaper", "more stars", "the lightest", "which is cheaper?"."""

import re
from itertools import product

from dialog_manager.acts import NAME, Item
from dialog_manager.language.anaphora import (
    HIGHEST,
    LOWEST,
    MARK,
    THAT,
)
from dialog_manager.language.english import PHRASES, expand
from dialog_manager.language.understanding.mentions import Mention
from dialog_manager.language.understanding.reading import Reading

_DEGREES = ("low", "high", "lower", "higher", "lowest", "highest")
_WORDS: dict[str, list[tuple[str, str]]] = {}
"""By the phrase, the kinds of slot that it grades and how: "older" is a lower year, or a higher age."""
for _kind, _degree in product(PHRASES["slots"], _DEGREES):
    for _phrase in expand(PHRASES["slots"][_kind].get(_degree, ())):
        _WORDS.setdefault(_phrase, []).append((_kind, _degree))
_BEFORE_A_SLOT = {phrase: degree for degree in _DEGREES for phrase in expand(PHRASES["degrees"][degree])}
_REMARK = re.compile(
    r"(?=.)((that|it) (is|sounds|seems|looks))?( ?(a bit|a little|quite|rather|pretty))?( ?(very|so|2|to))?"
)
_KINDS = {
    "price": ("price_level", "price"),
    "rating": ("rating", "stars"),
    "duration": ("duration", *PHRASES["stand_ins"]["duration"]),
}


def read_comparisons(reading: Reading) -> None:
    for at, mention in reading.of_kind("<", ">"):  # "cheaper than Sakura" has no number
        if reading.sentence.beside(at, 1, reach=2).is_value_of(NAME) and mention.words[0] in _WORDS:
            mention.words, mention.kind = mention.words[:1], "than"
    numbered = any(reading.of_kind("number"))
    for at, mention in enumerate(reading.mentions):
        if mention.kind in ("_<=", "_>=") and mention.words[0] == "and" and not numbered:
            mention.words = mention.words[1:]  # "and cheaper", unlike "50 and under", compares with the offer
        if _is_complaint(reading, at):
            _claim(reading, at, mention.slot, "lower", 1)
        graded = mention.text in _WORDS or mention.text in _BEFORE_A_SLOT or mention.kind == "excess"
        if graded and not mention.used and (found := _before_a_word(reading, at) or _alone(reading, at)):
            _claim(reading, at, *found)


def _grade(reading: Reading, value: Mention) -> int:
    """1 for a word that means expensive and -1 for cheap, be prices ranges or numbers; otherwise 0."""
    sense = value.senses[0]
    return {">=": 1, "<=": -1}.get(sense.op) or reading.lexicon.price_grade(sense.values[0])


def _is_complaint(reading: Reading, at: int) -> bool:
    """ "That's a bit pricey", of the venue on offer, is no wish for an expensive one."""
    mention = reading.mentions[at]
    if mention.kind != "value" or mention.mode or mention.used or not reading.context.offered:
        return False
    before = " ".join(each.text for each in reversed(list(reading.sentence.clause(at, -1))))
    return bool(_REMARK.fullmatch(before)) and _grade(reading, mention) > 0


def _before_a_word(reading: Reading, at: int) -> tuple[str, str, int] | None:
    """ "More stars", "the highest rating", "less expensive": the slot, the degree and the mentions taken."""
    mention, following = reading.mentions[at], reading.sentence.touching(at, 1)
    degree = "lower" if mention.kind == "excess" else _BEFORE_A_SLOT.get(mention.text)
    if degree is None:
        return None
    if following.kind == "value" and degree not in ("low", "high") and (grade := _grade(reading, following)):
        if mention.kind == "excess" and following.negated:  # "not too expensive" only rules it out
            return None
        up = (grade > 0) == degree.startswith("high")
        up ^= following.negated
        return following.slot, ("high" if up else "low") + degree[-3:].lstrip("hw"), 2
    if mention.text in ("best", "better") and reading.goal_slot(following) in _slots(reading, "price"):
        degree = degree.replace("high", "low")
    slot = reading.goal_slot(following) if following.kind == "slot" and mention.kind != "excess" else None
    return (
        (slot, degree, 2)
        if slot and (reading.scales.has_amounts(slot) or reading.scales.has_grades(slot))
        else None
    )


def _alone(reading: Reading, at: int) -> tuple[str, str, int] | None:
    mention, following = reading.mentions[at], reading.sentence.touching(at, 1)
    asked = [slot for slot in reading.context.requested if slot in reading.scales]
    if asked and _BEFORE_A_SLOT.get(mention.text, "").endswith("est") and reading.is_alone(at):
        return asked[0], _BEFORE_A_SLOT[mention.text], 1  # "How many stars?" "The most."
    if ("rating", "higher") in _WORDS.get(mention.text, ()) and not _slots(
        reading, "rating"
    ):  # so a dearer one
        return next(((slot, "higher", 1) for slot in _slots(reading, "price")), None)
    kind, degree = next((each for each in _WORDS.get(mention.text, ()) if _slots(reading, each[0])), ("", ""))
    named = following.kind == "slot" and following.slot not in _slots(reading, kind)
    if not kind or (named and kind != "price") or (mention.negated and degree not in ("low", "high")):
        return None
    slots = _slots(reading, kind)
    if (
        degree == "higher"
        and reading.lexicon.profiles[slots[0]].slot.applies_to
        and not reading.context.offered
    ):
        slots = _slots(reading, "price") or slots  # stars are for hotels alone, and it may be a bar
    return slots[0], degree, 1


def _slots(reading: Reading, kind: str) -> list[str]:
    lexicon = reading.lexicon
    slots = (slot for each in _KINDS.get(kind, (kind,)) for slot in lexicon.of_kind(each))
    return [slot for slot in slots if slot in reading.scales or reading.scales.has_grades(slot)]


def _claim(reading: Reading, at: int, slot: str, degree: str, length: int) -> None:
    lexicon, context = reading.lexicon, reading.context
    low, extreme = degree.startswith("low"), degree.endswith("est")
    if degree in ("low", "high"):
        return _claim_third(reading, at, slot, low, length)
    if sum(mention.is_value_of(NAME) for mention in reading.mentions) > 1:  # "which is cheaper, A or B?"
        prices = lexicon.of_kind("price") if lexicon.profiles[slot].kind == "price_level" else []
        _take(reading, at, length)
        return reading.claim(at, "request", Item(next(iter(prices), slot)))
    if extreme and context.offered and reading.sentence.touching(at, -1).text in ("next", "second"):
        _take(reading, at - 1, length + 1)
        return reading.claim(at, "reqalts")
    choosing = (context.offered or context.listing) and _asks_which(reading, at)
    baseless = (context.opening or slot in context.requested) and not any(reading.of_kind("than"))
    if (extreme or choosing) and lexicon.profiles[slot].kind == "price_level":  # the price tells more
        slot = next((other for other in _slots(reading, "price") if other in reading.scales), slot)
    value = f"{MARK}{degree}"
    if choosing:
        value = LOWEST if low else HIGHEST
        reading.claim(at, "inform", THAT)
    elif (extreme or baseless) and slot not in reading.scales:
        grades = {lexicon.grade(each): each for each in lexicon.domain.values(slot)[:20]}
        value = grades.get(-1 if low else 1, value)
    elif baseless and not extreme and reading.mentions[at].kind == "value":
        return  # with nothing to compare with, "lighter" is the value "light"
    _take(reading, at, length)
    reading.claim(at, "inform", Item(slot, value))


def _take(reading: Reading, at: int, length: int) -> None:
    for mention in reading.mentions[at : at + length]:
        mention.used = True


def _claim_third(reading: Reading, at: int, slot: str, low: bool, length: int) -> None:
    """ "Low mileage", "something quick"; a number for the slot says more."""
    mention = reading.mentions[at]
    negated = mention.negated or reading.sentence.beside(at, -1, ("word", "excess"), 2).kind == "not"
    if mention.kind != "value" and (item := reading.scales.third(slot, low != negated)):
        asks = mention.mode == "check" and reading.context.may_have_offered
        _take(reading, at, length)
        if asks:
            reading.claim(at, "request", Item(slot))
        else:
            reading.claim(-1, "inform", item)


def _asks_which(reading: Reading, at: int) -> bool:
    """ "Which one is cheaper", but not "which hotel in town is cheapest"."""
    before = list(reading.sentence.clause(at, -1))
    return any(m.text == "which" for m in before) and all(m.kind in ("ask", "word", "number") for m in before)
