"""What points at earlier offers: "the first one", "the same area", "something similar"."""

from dialog_manager.acts import DONTCARE, NAME, Item
from dialog_manager.language.anaphora import (
    MARK,
    SAME,
    SIMILAR,
    THAT,
)
from dialog_manager.language.english import ORDINALS
from dialog_manager.language.understanding.reading import Reading

_ORDINAL_ENDINGS = ("st", "saint", "nd", "rd", "th")  # "st" is read as "saint"


def read_references(reading: Reading) -> None:
    sentence = reading.sentence
    for at, mention in enumerate(reading.mentions):
        following = sentence.touching(at, 1)
        if mention.kind in ("last", "previous"):
            _refer(reading, at, mention.kind)
        elif (nth := _ordinal(reading, at)) is not None:
            mention.used = following.used = mention.kind == "number"
            _refer(reading, at, nth)
        elif mention.kind == "same" or (mention.text == "that" and sentence.touching(at, -1).text == "in"):
            if slot := reading.goal_slot(named := sentence.beside(at, 1, reach=3)):
                named.used = True
                reading.claim(at, "inform", Item(slot, SAME))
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
        elif mention.kind == "similar" and (not reading.context.opening or any(reading.of_kind("value"))):
            reading.claim(at, "inform", SIMILAR)
        elif mention.kind == "value" and not mention.used:
            _read_description(reading, at)


def _read_nearby(reading: Reading, at: int) -> None:
    landmarks, areas = reading.lexicon.of_kind("near"), reading.lexicon.of_kind("area")
    named = any(reading.goal_slot(mention) in landmarks for _, mention in reading.of_kind("slot"))
    if (reading.mentions[at].mode == "ask" or named) and landmarks and not any(reading.of_kind("value")):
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
        return int(mention.text) if following.text in _ORDINAL_ENDINGS or numbered else None
    if mention.kind != "word" or mention.text not in ORDINALS:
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
    if noun or (before.words[-1] == "the" and following.kind in (".", ",", "?", "word", "fine")):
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
    if (going_back or noun or (of_type and owned)) and (
        reading.context.offered or reading.context.listing or going_back
    ):
        reading.claim(at, "inform", THAT)
