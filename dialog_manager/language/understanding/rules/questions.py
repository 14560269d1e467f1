"""Requests for details, options and counts."""

from dialog_manager.acts import NAME, Item
from dialog_manager.language.english import NAME_WORDS
from dialog_manager.language.grammar import is_plural
from dialog_manager.language.understanding.reading import Reading

_LISTING = ("is there", "are there", "do you have", "have you got", "do you know of")
_STOCKED = ("do you have", "have you got")
_NOT_A_PLACE = frozenset({"a", "an", "some", "there", "i", "we"})
_DEFINITE = frozenset({"the", "its", "their", "what", "which"})


def read_questions(reading: Reading) -> None:
    """Counts, options and requests."""
    sentence = reading.sentence
    for at, mention in reading.of_kind("count", "options", "ask"):
        named = sentence.beside(at, 1, ("word", "roughly"), 4)
        slot = reading.goal_slot(named) if named.kind == "slot" and not named.used else None
        rest = list(sentence.clause(at, 1))
        if mention.text == "what are they" and named.kind == "other":
            mention.kind = "ask"  # "what are they known for?"
            continue
        listing = any(m.kind in ("available", "options") or m.text in _LISTING for m in rest)
        if named.kind == "wish" and sentence.touching(at + 1, 1).kind == "slot":
            continue  # "what is there address", for "their"
        about_offer = any(m.kind == "check" or m.text in ("it", "its", "their", "they") for m in rest)
        opens = mention.text in ("what", "which") and not about_offer
        opens &= NAME not in reading.slots_claimed() and sentence.touching(at, 1).text not in ("is", "are")
        if opens and not slot and _names_several(reading, at):
            reading.claim(at, "options")
        elif opens and slot and slot not in reading.scales and is_plural(named.text):
            named.used = True
            reading.claim(at, "options", Item(slot))
        elif mention.kind == "count":
            if about_offer and named.kind == "other":
                continue  # "how many owners has it had"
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
    if any(_asks_for_several(reading, at) for at, _ in reading.of_kind("number", "word")):
        reading.claim(0, "options")
    constrained = reading.slots_claimed()
    for at, mention in reading.of_kind("slot"):
        slot = max(mention.senses, key=lambda sense: sense.score).slot
        if mention.words[0] in ("what", "which") and is_plural(mention.text) and reading.goal_slot(mention):
            reading.claim(at, "options", Item(slot))  # "which parts of town"
        elif (
            mention.text == "where"
            and sentence.touching(at, 1).text in _STOCKED
            and reading.goal_slot(mention)
        ) or (
            sentence.beside(at, -1).text == "change"
            and slot not in constrained
            and reading.goal_slot(mention)
        ):
            reading.claim(at, "options", Item(slot))
        elif _is_requested(reading, at, slot, constrained):
            if mention.text == "where":
                slot = next(iter(reading.lexicon.of_kind("address")), slot)
            reading.claim(at, "request", Item(slot), score=mention.score)


def _asks_for_several(reading: Reading, at: int) -> bool:
    """ "Give me three cheap hotels", "show me the laptops under 400"."""
    mention, (before, following) = reading.mentions[at], reading.sentence.neighbours(at)
    counted = mention.kind == "number" and mention.text != "1" and following.kind != "slot"
    counted &= not mention.used and (before.kind in ("ask", "wish") or before.text in ("top", "me"))
    if mention.text == "ones" and reading.context.listing and reading.slots_wished():
        return True  # "only the cheap ones"
    shown = mention.text in ("the", "some") and before.text in ("show me", "show us")
    return (counted or shown) and _names_several(reading, at)


def _names_several(reading: Reading, at: int) -> bool:
    """ "What cheap bars", "which places"."""
    nouns = ("place", "one", reading.lexicon.entity, *NAME_WORDS)
    for mention in reading.sentence.clause(at, 1):
        of_type = mention.is_value_of(reading.lexicon.type_slot)
        if is_plural(mention.text) and (of_type or mention.text.removesuffix("s") in nouns):
            return True
        if mention.kind not in ("value", "other", "number", "slot"):
            break
    return False


def _is_requested(reading: Reading, at: int, slot: str, constrained: set[str]) -> bool:
    sentence, mention = reading.sentence, reading.mentions[at]
    before = sentence.touching(at, -1)
    if mention.mode == "suppose" or before.kind in ("not", "no"):
        return False
    if mention.words[0] == "how" and "it" not in mention.words and sentence.beside(at, 1).kind == "slot":
        return False  # "how much memory"
    if mention.text == "how much" and sentence.touching(at, 1).kind == "other":
        return False  # "how much storage"
    if mention.words[0] == "where" and sentence.touching(at, 1).words[0] in _NOT_A_PLACE:
        return False  # "where is a good bar", "where I can swim"
    if mention.text == "where is" and sentence.beside(at, 1).kind == "slot":
        return False  # "where is the phone number"
    if mention.text == "when":  # "when I am free" asks nothing
        return sentence.beside(at, 1).kind in (".", "?", "and", "slot", "check") or NAME in constrained
    if mention.text == "where":  # "somewhere where I can eat" asks nothing
        relative = before.kind == "value" and before.slot != NAME and sentence.touching(at, 1).kind != "?"
        return sentence.beside(at, 1).kind in ("value", ".", "?") and not relative
    if not reading.lexicon.profiles[slot].slot.is_goal:
        return True
    if slot in constrained or (slot == NAME and sentence.beside(at, 1).kind == "other"):
        return False
    if mention.senses[0].role == "question":
        return True
    if any(m.text == "in" for m in (before, sentence.touching(at - 1, -1))):
        return mention.mode == "ask" and not constrained
    definite = before.words[-1] in _DEFINITE or mention.words[0] in (*_DEFINITE, "type", "kind")
    neighbours = (sentence.beside(at, step, ("word", "and", ",")) for step in (-1, 1))
    listed = any(other.kind == "slot" and not other.used for other in neighbours)
    if constrained - {NAME}:
        return listed or (mention.mode == "ask" and definite)
    if before.kind == "reqalts" and sentence.touching(at, 1).kind == "check":
        return True  # "what other classes do they run"
    if (
        before.kind == "about" or sentence.beside(at, -1, reach=2).text == "is there"
    ) and reading.context.offered:
        return True  # "what about drinks?", "is there music?"
    if mention.mode in ("wish", "about"):
        return definite or listed
    if mention.mode in ("ask", "check") or definite or listed:
        return True
    return before.kind != "other" and sum(m.kind == "word" for m in sentence.clause(at, -1)) < 3
