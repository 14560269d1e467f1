"""Degrees: "something quick", "something cheaper", "more stars", "the lightest", "which is cheaper?"."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

from dialog_manager.acts import NAME, Item
from dialog_manager.language.anaphora import HIGHER, HIGHEST, LOWER, LOWEST, THAT
from dialog_manager.language.english import PHRASES, expand
from dialog_manager.language.thesaurus import grade, price_grade
from dialog_manager.language.understanding.mentions import Mention
from dialog_manager.language.understanding.reading import Reading

_PLAIN, _COMPARATIVE, _SUPERLATIVE = range(3)


class _Degree(NamedTuple):
    low: bool
    form: int


class _Comparison(NamedTuple):
    slot: str
    degree: _Degree
    length: int = 1
    """The mentions that it takes up."""


_DEGREES = {
    stem + ending: _Degree(stem == "low", form)
    for stem in ("low", "high")
    for form, ending in enumerate(("", "er", "est"))
}
_BEFORE_A_SLOT = {phrase: _DEGREES[key] for key in _DEGREES for phrase in expand(PHRASES["degrees"][key])}
_REMARK = re.compile(
    r"(?=.)((that|it) (is|sounds|seems|looks))?( ?(a bit|a little|quite|rather|pretty))?( ?(very|so|2|to))?"
)
_KINDS = {
    "price": ("price_level", "price"),
    "rating": ("rating", "stars"),
    "size": ("size", "bedrooms", "capacity"),
    "duration": ("duration", *PHRASES["stand_ins"]["duration"]),
}


@cache
def _graded_words() -> dict[str, list[tuple[str, _Degree]]]:
    """By the phrase, the kinds of slot that it grades and how: "older" is a lower year, or a higher age."""
    found: dict[str, list[tuple[str, _Degree]]] = {}
    for kind, key in product(PHRASES["slots"], _DEGREES):
        for phrase in expand(PHRASES["slots"][kind].get(key, ())):
            found.setdefault(phrase, []).append((kind, _DEGREES[key]))
    return found


def read_comparisons(reading: Reading) -> None:
    words, numbered = _graded_words(), any(reading.of_kind("number"))
    for at, mention in enumerate(reading.mentions):
        # Without a number, "cheaper than Sakura" and "and cheaper" compare with a venue.
        if mention.kind in ("<", ">") and mention.words[0] in words:
            if reading.sentence.beside(at, 1, reach=2).is_value_of(NAME) or not numbered:
                mention.words, mention.kind = mention.words[:1], "than"
        elif mention.kind in ("_<=", "_>=") and mention.words[0] == "and" and not numbered:
            mention.words = mention.words[1:]
        if _is_complaint(reading, at):
            _claim(reading, at, _Comparison(mention.slot, _DEGREES["lower"]))
        graded = mention.text in words or mention.text in _BEFORE_A_SLOT or mention.kind == "excess"
        if graded and not mention.used and (found := _before_a_word(reading, at) or _alone(reading, at)):
            _claim(reading, at, found)


def _priciness(value: Mention) -> int:
    """1 for a word that means expensive and -1 for cheap, be prices ranges or numbers; otherwise 0."""
    sense = value.senses[0]
    return {">=": 1, "<=": -1}.get(sense.op) or price_grade(sense.values[0])


def _is_complaint(reading: Reading, at: int) -> bool:
    """ "That's a bit pricey", of the venue on offer, is no wish for an expensive one."""
    mention = reading.mentions[at]
    if mention.kind != "value" or mention.mode or mention.used or not reading.context.offered:
        return False
    before = " ".join(each.text for each in reversed(list(reading.sentence.clause(at, -1))))
    return bool(_REMARK.fullmatch(before)) and _priciness(mention) > 0


def _before_a_word(reading: Reading, at: int) -> _Comparison | None:
    """ "More stars", "the highest rating", "less expensive"."""
    mention, following, scales = reading.mentions[at], reading.sentence.touching(at, 1), reading.scales
    degree = _DEGREES["lower"] if mention.kind == "excess" else _BEFORE_A_SLOT.get(mention.text)
    if degree is None:
        return None
    if following.kind == "value" and degree.form != _PLAIN and (priciness := _priciness(following)):
        if mention.kind == "excess" and following.negated:  # "not too expensive" only rules it out
            return None
        low = degree.low ^ (priciness < 0) ^ following.negated
        return _Comparison(following.slot, degree._replace(low=low), 2)
    slot = reading.goal_slot(following) if following.kind == "slot" and mention.kind != "excess" else None
    if slot is None or not (scales.has_amounts(slot) or scales.has_grades(slot)):
        return None
    bargain = mention.text in ("best", "better") and slot in _slots(reading, "price")
    return _Comparison(slot, degree._replace(low=degree.low or bargain), 2)


def _alone(reading: Reading, at: int) -> _Comparison | None:
    """ "Cheaper", "the oldest"; and of the number just asked for or told, "the most" and "not enough"."""
    mention, following = reading.mentions[at], reading.sentence.touching(at, 1)
    told = [item.slot for item in reading.context.stated if item.slot in reading.scales]
    asked = [slot for slot in reading.context.requested if slot in reading.scales]
    topic = asked or (told if len(told) == 1 and mention.text not in _graded_words() else [])
    bare = _BEFORE_A_SLOT.get(mention.text)
    idle = all(other is mention or other.kind in ("word", "and", ".", ",", "?") for other in reading.mentions)
    if (
        topic
        and bare
        and (bare.form == _SUPERLATIVE or mention.text == "not enough")
        and (idle or reading.is_alone(at))
    ):
        return _Comparison(topic[0], bare)
    for kind, degree in _graded_words().get(mention.text, ()):
        slots = _slots(reading, kind)
        if (kind, degree) == ("rating", _DEGREES["higher"]):
            # Where nothing is rated, or only hotels are and it may be a bar, a nicer one is a dearer one.
            general = [slot for slot in slots if not reading.lexicon.profiles[slot].slot.applies_to]
            slots = (slots if reading.context.offered else general) or _slots(reading, "price")
        names_another = following.kind == "slot" and following.slot not in slots and kind != "price"
        if slots and not names_another and (degree.form == _PLAIN or not mention.negated):
            return _Comparison(slots[0], degree)
    return None


def _slots(reading: Reading, kind: str) -> list[str]:
    slots = (slot for each in _KINDS.get(kind, (kind,)) for slot in reading.lexicon.of_kind(each))
    return [slot for slot in slots if slot in reading.scales or reading.scales.has_grades(slot)]


def _claim(reading: Reading, at: int, comparison: _Comparison) -> None:
    slot, degree, length = comparison
    taken = reading.mentions[at : at + length]
    before = reading.sentence.touching(at, -1)
    if degree.form == _PLAIN:
        claimed = _claim_third(reading, at, slot, degree.low)
    elif sum(mention.is_value_of(NAME) for mention in reading.mentions) > 1:  # "which is cheaper, A or B?"
        prices = reading.lexicon.of_kind("price") if slot in _slots(reading, "price") else []
        reading.claim(at, "request", Item(next(iter(prices), slot)))
        claimed = True
    elif degree.form == _SUPERLATIVE and reading.context.offered and before.text in ("next", "second"):
        reading.claim(at, "reqalts")
        claimed = before.used = True
    else:
        claimed = _claim_rank(reading, at, slot, degree)
    for mention in taken if claimed else ():
        mention.used = True


def _claim_third(reading: Reading, at: int, slot: str, low: bool) -> bool:
    """ "Low mileage", "something quick"."""
    mention = reading.mentions[at]
    negated = mention.negated or reading.sentence.beside(at, -1, ("word", "excess"), 2).kind == "not"
    if mention.kind == "value" or not (item := reading.scales.third(slot, low != negated)):
        return False
    if mention.mode == "check" and reading.context.may_have_offered:
        reading.claim(at, "request", Item(slot))
    else:
        reading.claim(-1, "inform", item)  # first, so that a number for the slot corrects it
    return True


def _claim_rank(reading: Reading, at: int, slot: str, degree: _Degree) -> bool:
    """Beyond the venue on offer, or at the end of the scale."""
    lexicon, context, extreme = reading.lexicon, reading.context, degree.form == _SUPERLATIVE
    choosing = (context.offered or context.listing) and _asks_which(reading, at)
    baseless = (context.opening or slot in context.requested) and not any(reading.of_kind("than"))
    if (extreme or choosing) and lexicon.profiles[slot].kind == "price_level":  # the price tells more
        slot = next((other for other in _slots(reading, "price") if other in reading.scales), slot)
    value = ((HIGHEST, LOWEST) if extreme or choosing else (HIGHER, LOWER))[degree.low]
    if choosing:
        reading.claim(at, "inform", THAT)
    elif (extreme or baseless) and slot not in reading.scales:
        grades = {grade(each): each for each in lexicon.domain.values(slot)[:20]}
        value = grades.get(-1 if degree.low else 1, value)
    elif baseless and not extreme and reading.mentions[at].kind == "value":
        return False  # with nothing to compare with, "lighter" is the value "light"
    reading.claim(at, "inform", Item(slot, value))
    return True


def _asks_which(reading: Reading, at: int) -> bool:
    """ "Which one is cheaper", but not "which hotel in town is cheapest"."""
    before = list(reading.sentence.clause(at, -1))
    return any(m.text == "which" for m in before) and all(m.kind in ("ask", "word", "number") for m in before)
