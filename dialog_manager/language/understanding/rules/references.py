"""What points at earlier offers: "the first one", "the same area", "something similar"."""

import re

from dialog_manager.acts import DONTCARE, NAME, Item
from dialog_manager.language.anaphora import ALL, CHECKED, HIGHER, LOWER, MARK, SAME, SIMILAR, THAN, THAT
from dialog_manager.language.english import ORDINALS, PHRASES, expand
from dialog_manager.language.understanding.reading import Reading

_ORDINAL_ENDINGS = ("st", "saint", "nd", "rd", "th")  # "st" is read as "saint"
_TAKES_UP = re.compile(rf"\b(1|somewhere|any)( \w+){{0,2}} ({'|'.join(expand(PHRASES['takes_up']))})$")
_NEAR = ("near", "nearby", "close", "next", "around")


def read_references(reading: Reading) -> None:
    sentence = reading.sentence
    _read_checked(reading)
    for at, mention in enumerate(reading.mentions):
        following = sentence.touching(at, 1)
        if mention.kind == "first":
            _refer(reading, at, 1)
        elif mention.kind in ("last", "previous", "the_other"):
            _refer(reading, at, mention.kind.removeprefix("the_"))
        elif (nth := _ordinal(reading, at)) is not None:
            mention.used = following.used = mention.kind == "number"
            _refer(reading, at, nth)
        elif mention.kind == "same" or _is_that_same(reading, at):
            if slot := reading.goal_slot(named := sentence.beside(at, 1, reach=3)):
                named.used = True
                reading.claim(at, "inform", Item(slot, SAME))
        elif mention.kind == "called" and following.kind in (".", "?") and reading.context.offered:
            reading.claim(at, "request", Item(NAME))  # "and it is called?"
        elif mention.kind == "same_maker":
            makers = (
                slot for kind in ("maker", "teacher", "brand") for slot in reading.lexicon.of_kind(kind)
            )
            slot = next(makers, None)
            reading.claim(at, "reqalts")
            reading.claim(at, "inform", *([Item(slot, SAME)] if slot else [SIMILAR]))
        elif mention.kind == "nearby":
            _read_nearby(reading, at)
        elif mention.text in ("both", "neither") and reading.context.proposed and reading.is_alone(at):
            op = "=" if mention.text == "both" else "!="
            for item in reading.context.proposed:
                reading.claim(at, "inform", Item(item.slot, item.value, op), link="or")
        elif mention.words[-1] in ("other", "another", "different") and following.kind == "slot":
            if (slot := reading.goal_slot(following)) and slot != NAME and mention.mode != "ask":
                if any(m.kind == "check" for m in sentence.clause(at, 1)):
                    continue  # "what other classes do they run"
                following.used = True
                reading.claim(
                    at,
                    "inform",
                    Item(slot, SAME, "!=") if reading.context.offered else Item(slot, DONTCARE),
                )
        elif mention.kind == "similar" and _has_a_model(reading):
            reading.claim(at, "inform", SIMILAR)
        elif mention.is_value_of(NAME):
            _read_yardstick(reading, at)
        elif mention.kind == "value" and not mention.used:
            _read_description(reading, at)


def _has_a_model(reading: Reading) -> bool:
    """Whether "something like that" has a venue to be like, and is not said of a wish."""
    return reading.context.may_have_offered or any(mention.is_value_of(NAME) for mention in reading.mentions)


def _read_checked(reading: Reading) -> None:
    """ "No, it has no pool." "I need one that does"."""
    said = [mention for mention in reading.mentions if mention.kind not in (".", ",", "?")]
    if reading.context.may_have_offered and _TAKES_UP.search(" ".join(mention.text for mention in said)):
        said[-1].used = True
        reading.claim(len(reading.mentions), "inform", CHECKED)


def _is_that_same(reading: Reading, at: int) -> bool:
    """ "In that area", "for that price"."""
    if reading.mentions[at].text != "that":
        return False
    before, following = reading.sentence.neighbours(at)
    priced = before.text in ("for", "at") and following.kind == "slot" and reading.context.may_have_offered
    return before.text == "in" or priced


def _read_yardstick(reading: Reading, at: int) -> None:
    """ "A bar near Luigi's" is one in its area; likewise "cheaper than Luigi's" does not ask for Luigi's."""
    before, areas = reading.sentence.beside(at, -1, reach=2), reading.lexicon.of_kind("area")
    near = any(mention.text in _NEAR for mention in reading.mentions[max(0, at - 3) : at])
    near = near or reading.goal_slot(before) in reading.lexicon.of_kind("near")
    asks = before.mode in ("ask", "check") and all(m.slot == NAME for _, m in reading.of_kind("value"))
    if near and areas and not asks and before.mode != "check":
        before.used = True
        reading.claim(at, "inform", Item(areas[0], SAME))
    compares = any(item.value in (SAME, LOWER, HIGHER) for claim in reading.claims() for item in claim.items)
    if compares and (
        near or before.kind == "than" or reading.sentence.touching(at, -1).text in ("than", "as")
    ):
        reading.claim(at, "inform", THAN)


def read_plurals(reading: Reading) -> None:
    """ "Both phone numbers"; and after a list, "where are they?"."""
    words = {word for mention in reading.mentions for word in mention.words}
    asks = any(claim.act in ("request", "confirm") for claim in reading.claims())
    several = bool(words & {"both", "each"}) or (
        reading.context.listing and bool(words & {"they", "their", "all"})
    )
    if asks and several and not reading.context.opening and not reading.slots_wished():
        reading.claim(0, "inform", Item(NAME, ALL))


def _read_nearby(reading: Reading, at: int) -> None:
    landmarks, areas = reading.lexicon.of_kind("near"), reading.lexicon.of_kind("area")
    named = any(reading.goal_slot(mention) in landmarks for _, mention in reading.of_kind("slot"))
    wished = {mention.slot for _, mention in reading.of_kind("value")}
    if areas and {NAME, reading.lexicon.type_slot} <= wished:  # "we eat at Hanami; is there a bar nearby?"
        reading.claim(at, "inform", Item(areas[0], SAME))
        reading.claim(at, "inform", THAN)
    elif (reading.mentions[at].mode == "ask" or named) and landmarks and not wished:
        reading.claim(at, "request", Item(landmarks[0]))
    elif areas and reading.context.may_have_offered and reading.sentence.beside(at, 1).kind != "value":
        reading.claim(at, "inform", Item(areas[0], SAME))


def _refer(reading: Reading, at: int, which: int | str) -> None:
    """To an earlier offer or, after "this or that?", to one of those."""
    proposed, item = reading.context.proposed, Item(NAME, f"{MARK}{which}")
    if len(proposed) > 1 and which in ("last", *range(1, len(proposed) + 1)):
        item = proposed[which - 1 if isinstance(which, int) else -1]
    negated = reading.sentence.beside(at, -1).kind == "not"
    reading.claim(at, "inform", Item(item.slot, item.value, "!=" if negated else item.op))


def _ordinal(reading: Reading, at: int) -> int | None:
    sentence, mention = reading.sentence, reading.mentions[at]
    before, following = sentence.neighbours(at)
    if mention.kind == "number" and mention.text.isdecimal() and len(mention.text) < 3:
        numbered = before.words[-1] in ("number", "option") and reading.is_alone(at)
        # "Her 80th", "May 3rd" and "on the 3rd" are no offers.
        nth = following.text in _ORDINAL_ENDINGS and int(mention.text) <= len(ORDINALS)
        bare = all(other.kind != "other" and other.text != "on" for other in sentence.clause(at, -1))
        beyond = sentence.touching(at + 1, 1)
        nth &= reading.context.may_have_offered or bool(reading.context.asked)
        nth &= beyond.text == "1" or (bare and beyond.text != "of" and beyond.kind != "other")
        return int(mention.text) if nth or numbered else None
    if mention.kind != "word" or mention.text not in ORDINALS or mention.used:
        return None
    of_type = following.is_value_of(reading.lexicon.type_slot)
    noun = of_type or following.text in (
        "1",
        "ones",
        "place",
        "option",
        "suggestion",
        "choice",
        reading.lexicon.entity,
    )
    dated = sentence.touching(at - 1, -1).text in ("on", "from", "until", "by")
    if noun or (
        before.words[-1] in ("the", "very")
        and not dated
        and following.kind in (".", ",", "?", "word", "fine")
    ):
        following.used = noun
        return ORDINALS.index(mention.text) + 1
    return None


def _read_description(reading: Reading, at: int) -> None:
    """ "The Thai one", "back to the curry place", "the hotel's number": perhaps a venue already named."""
    sentence, mention = reading.sentence, reading.mentions[at]
    before, following = sentence.neighbours(at)
    if before.words[-1] not in ("the", "that") or mention.slot == NAME or mention.negated:
        return
    of_type = mention.slot == reading.lexicon.type_slot
    going_back = sentence.touching(at - 1, -1).kind == "back"
    owned = sentence.touching(at - 1, -1).text in ("of", "for") or following.kind in ("slot", "called")
    noun = following.text in ("1", "place")
    if sentence.beside(at, 1).kind == "called" and sentence.beside(at, 1, ("word", "called")).kind in ".?":
        reading.claim(at, "request", Item(NAME))  # "what the restaurant was called"
        going_back = not reading.context.opening
    if (going_back or noun or (of_type and owned)) and (
        reading.context.offered or reading.context.listing or going_back
    ):
        reading.claim(at, "inform", THAT)
