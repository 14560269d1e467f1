"""That something does not matter, and what."""

from collections.abc import Sequence

from dialog_manager.acts import DONTCARE, NAME, Item
from dialog_manager.domain.kinds.number import COMPARE
from dialog_manager.language.understanding.reading import Reading

_DROPPING = ("forget", "drop", "ignore", "remove")


def read_dontcares(reading: Reading) -> None:
    sentence = reading.sentence
    for at, mention in reading.of_kind("dontcare", "no_objection", "unsure", "any"):
        if mention.text == "any" and _is_a_query(reading, at):
            mention.kind = "ask"
            continue
        slots: Sequence[str] = [sense.slot for sense in mention.senses] or _slots_waived(reading, at)
        wanted = any(m.kind == "value" for m in sentence.clause(at, 1)) and not _is_accepted(reading, at)
        wanted |= sentence.touching(at, -1).text in ("is there", "do you know", "do you know of")
        if mention.senses and wanted and len(mention.words) == 1:
            continue  # "anywhere cheap" is "somewhere cheap"
        if not slots and _waives_what_was_asked(reading, at):
            slots = reading.context.unnamed
        for slot in slots:
            reading.claim(at, "inform", Item(slot, DONTCARE), score=0.7 if mention.kind == "unsure" else 1.0)


def _is_a_query(reading: Reading, at: int) -> bool:
    """ "Any music?", of a venue."""
    named, after = (reading.sentence.touching(place, 1) for place in (at, at + 1))
    venue = reading.context.offered or any(mention.is_value_of(NAME) for mention in reading.mentions)
    return venue and named.kind == "slot" and after.kind == "?"


def _is_accepted(reading: Reading, at: int) -> bool:
    return reading.sentence.beside(at, 1, ("word", "slot")).kind in ("fine", "wish")


def _slots_waived(reading: Reading, at: int) -> list[str]:
    sentence, cue = reading.sentence, reading.mentions[at]
    over = ("word",) if cue.kind == "any" else ("word", "ask", "roughly", "about", "check", "dontcare", "any")
    predicate = sentence.touching(at, -1).text in ("be", "is")  # "the area can be anything"
    for step in (1,) if cue.kind == "any" and not predicate else (1, -1):
        slots: list[str] = []
        joined = True
        for place in sentence.walk(at, step, over, 12):
            mention = reading.mentions[place]
            slot = reading.goal_slot(mention) if mention.kind in ("slot", "feature") else None
            if mention.kind == "value" and step > 0 and not slots and _waives_value(reading, at, place):
                slot = mention.slot
            if cue.kind == "any" and (mention.kind == "feature" or (cue.text == "anything" and step > 0)):
                break
            if slot and joined and not mention.used and not (step < 0 and _has_value(reading, place, slot)):
                if slots and step > 0 and sentence.touching(place, 1).kind in ("value", "?"):
                    break
                mention.used, joined = True, False
                slots.append(slot)
            elif mention.kind in ("or", "and") and slots and not _asks_next(reading, place, step):
                joined = True
            elif not (slot and slot in slots):
                break
            elif slot:
                mention.used = True
        if slots:
            return slots
    return []


def _asks_next(reading: Reading, at: int, step: int) -> bool:
    joint, following = reading.mentions[at], reading.sentence.touching(at, 1)
    return step > 0 and joint.kind == "and" and following.kind in ("ask", "check")


def _has_value(reading: Reading, at: int, slot: str) -> bool:
    before = reading.sentence.beside(at, -1, reach=2)
    return before.is_value_of(slot)


def _waives_value(reading: Reading, at: int, place: int) -> bool:
    """ "It doesn't have to be cheap" and "I don't care if it's cheap", but not "I don't care, cheap"."""
    cue = reading.mentions[at]
    between = {word for mention in reading.mentions[at + 1 : place] for word in mention.words}
    if cue.kind == "any" or reading.mentions[place].slot in (NAME, reading.lexicon.type_slot):
        return False
    governs = cue.words[-1] in ("be", "have", "need", "for", "about", "necessarily", *_DROPPING)
    return governs or bool(between & {"if", "whether", "how", "about"})


def _waives_what_was_asked(reading: Reading, at: int) -> bool:
    sentence, cue = reading.sentence, reading.mentions[at]
    following = sentence.beside(at, 1)
    if cue.words[0] == "either" and sum(m.kind == "value" for m in reading.mentions[:at]) > 1:
        return False  # "Thai or Mexican, either is fine"
    if cue.kind == "dontcare":
        return cue.words[0] not in _DROPPING or bool(reading.context.asked)
    if cue.kind == "no_objection":
        return following.kind != "value"
    if cue.kind == "unsure":
        return bool(reading.context.requested) and following.kind in (".", ",", "?")
    if cue.kind == "any" and sentence.touching(at, 1).text == "of" and not reading.context.asked:
        return False  # "the address of any of them"
    if cue.text == "either" and following.kind in ("value", "number"):
        return False
    if sentence.beside(at, 1, ("word", "value"), 4).kind == "fine":
        return following.kind != "value" or following.slot == reading.lexicon.type_slot
    asks_for_some = sentence.beside(at, -1).kind == "wish" and sentence.beside(at, -1).words[0] not in (
        "i",
        "we",
    )
    if following.kind in ("value", "feature", "other", "with", "not", "reqalts", "degree", *COMPARE):
        return False
    return not asks_for_some and (bool(reading.context.asked) or reading.is_alone(at))
