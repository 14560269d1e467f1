"""What points at earlier offers: "the first one", "the same area", "something cheaper"."""

from dialog_manager.acts import DONTCARE, NAME, Item
from dialog_manager.language.english import ORDINALS
from dialog_manager.language.reading import Reading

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
                reading.claim(at, "inform", Item(slot, "@same"))
        elif mention.kind == "nearby":
            _read_nearby(reading, at)
        elif mention.text in ("both", "neither") and reading.context.proposed and reading.is_alone(at):
            op = "=" if mention.text == "both" else "!="
            for item in reading.context.proposed:
                reading.claim(at, "inform", Item(item.slot, item.value, op), link="or")
        elif mention.words[-1] in ("other", "another", "different") and following.kind == "slot":
            if (slot := reading.goal_slot(following)) and slot != NAME and mention.mode != "ask":
                following.used = True
                reading.claim(
                    at,
                    "inform",
                    Item(slot, "@same", "!=") if reading.context.offered else Item(slot, DONTCARE),
                )
        elif mention.kind in ("lower", "higher", "excess", "cheaper", "dearer"):
            _read_comparative(reading, at)


def _read_nearby(reading: Reading, at: int) -> None:
    landmarks, areas = reading.lexicon.of_kind("near"), reading.lexicon.of_kind("area")
    if reading.mentions[at].mode == "ask" and landmarks and not any(reading.of_kind("value")):
        reading.claim(at, "request", Item(landmarks[0]))
    elif areas and reading.context.may_have_offered and reading.sentence.beside(at, 1).kind != "value":
        reading.claim(at, "inform", Item(areas[0], "@same"))


def _refer(reading: Reading, at: int, which: int | str) -> None:
    """To an earlier offer or, after "this or that?", to one of those."""
    proposed, item = reading.context.proposed, Item(NAME, f"@{which}")
    if len(proposed) > 1 and which in ("last", *range(1, len(proposed) + 1)):
        item = proposed[which - 1 if isinstance(which, int) else -1]
    negated = reading.sentence.beside(at, -1).kind == "not"
    reading.claim(at, "inform", Item(item.slot, item.value, "!=" if negated else item.op))


def _ordinal(reading: Reading, at: int) -> int | None:
    sentence, mention = reading.sentence, reading.mentions[at]
    before, following = sentence.touching(at, -1), sentence.touching(at, 1)
    if mention.kind == "number" and mention.text.isdecimal() and len(mention.text) < 3:
        numbered = before.words[-1] in ("number", "option") and reading.is_alone(at)
        return int(mention.text) if following.text in _ORDINAL_ENDINGS or numbered else None
    if mention.kind != "word" or mention.text not in ORDINALS:
        return None
    of_type = following.kind == "value" and following.senses[0].slot == reading.lexicon.type_slot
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


def _read_comparative(reading: Reading, at: int) -> None:
    """ "Cheaper", "less expensive", "too expensive", "more stars", "a higher rating"."""
    lexicon, mention, following = reading.lexicon, reading.mentions[at], reading.sentence.touching(at, 1)
    prices = [
        s
        for kind in ("price_level", "price")
        for s in lexicon.of_kind(kind)
        if lexicon.profiles[s].slot.is_goal
    ]
    up, slot = mention.kind in ("higher", "dearer"), None
    if mention.kind in ("cheaper", "dearer"):
        slot = next(iter(prices), None)
    elif following.kind == "value" and (grade := lexicon.price_grade(following.senses[0].values[0])):
        if mention.kind == "excess" and following.negated:  # "not too expensive" only rules it out
            return
        slot, up = following.senses[0].slot, (grade > 0) == (mention.kind == "higher")
        up ^= following.negated
    elif following.kind == "slot" and mention.kind != "excess":
        slot = reading.goal_slot(following)
        slot = slot if slot in prices or (slot and slot in reading.scales) else None
    elif mention.text in ("bigger", "larger", "smaller"):
        slot = next((slot for slot in lexicon.of_kind("size") if slot in reading.scales), None)
    if slot:
        following.used |= following.kind == "slot" or mention.kind not in ("cheaper", "dearer")
        value = "@higher" if up else "@lower"
        if reading.context.opening or slot in reading.context.requested:  # there is nothing to compare with
            grades = {lexicon.price_grade(value): value for value in lexicon.domain.values(slot)[:20]}
            value = grades.get(1 if up else -1, value)
        reading.claim(at, "inform", Item(slot, value))
