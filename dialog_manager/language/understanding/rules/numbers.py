"""The numbers that the user wants, refuses or asks about, and the slots that they are of."""

from dialog_manager.acts import THIS, Item
from dialog_manager.domain.kinds.number import COMPARE
from dialog_manager.language.understanding.claims import Claim
from dialog_manager.language.understanding.reading import Reading
from dialog_manager.language.understanding.rules.constraints import act_for


def read_numbers(reading: Reading) -> None:
    sentence, scales = reading.sentence, reading.scales
    numbers = (at for at, _ in reading.of_kind("number") if not is_pronoun(reading, at))
    quantities = {at: scales.read(sentence, at) for at in numbers}
    for at, quantity in quantities.items():
        mention = reading.mentions[at]
        bare = sentence.touching(at, 1).kind != "other"
        if bare and not (quantity.slots or quantity.is_money):  # "over 100 but under 300 pounds"
            partners = (
                next(sentence.walk(at, step, ("and", "but", ",", *COMPARE), 3), None) for step in (1, -1)
            )
            for other in (quantities[place] for place in partners if place in quantities):
                if {quantity.bounds[0][0][0], other.bounds[0][0][0]} == {"<", ">"}:
                    quantity = other._replace(bounds=quantity.bounds)
        compared = quantity.bounds[0][0] != "="
        if not (quantity.slots or quantity.is_money or compared or _is_bare_number(reading, at)):
            continue
        slots = scales.candidates(quantity, reading.context.asked)
        if not (quantity.slots or quantity.is_money or compared or reading.context.asked):
            slots = [
                slot
                for slot in slots
                if reading.lexicon.profiles[slot].kind != "price" or not reading.context.offered
            ]
        readings = [(slot, scales.items(slot, quantity, mention.negated)) for slot in slots]
        claims = [Claim(act_for(reading, at), items, reading.link(at)) for _, items in readings if items]
        if len(claims) == 2 and {reading.lexicon.profiles[slot].limit for slot in slots} == {"<=", ">="}:
            for claim in claims:  # "for 6" of a game with a least and a most number of players
                reading.doubt(at, [(claim, 1.0)])
        elif claims:
            reading.doubt(at, [(claim, 1 / len(claims)) for claim in claims])
        elif slots and (quantity.slots or quantity.bounds[0][0] != "~"):  # "around eight" may be a time
            reading.claim(at, "unknown", Item(slots[0], mention.text))
        elif quantity.is_money or (compared and quantity.bounds[0][0] != "~"):
            reading.claim(at, "unknown", Item(THIS, _as_said(reading, at)))


def _as_said(reading: Reading, at: int) -> str:
    """A number with its comparison and unit: "under £20"."""
    second, first, following = (
        reading.sentence.touching(*place) for place in ((at - 1, -1), (at, -1), (at, 1))
    )
    sign, comparison = (first.text, second) if first.kind == "money" else ("", first)
    words = [comparison.text] if comparison.kind in COMPARE else []
    words.append(sign + reading.mentions[at].text)
    return " ".join([*words, following.text] if following.kind in ("money", "other") and not sign else words)


def _is_bare_number(reading: Reading, at: int) -> bool:
    sentence = reading.sentence
    before, following = sentence.neighbours(at)
    asked = any(slot in reading.scales for slot in reading.context.asked)
    if before.text == "for" or following.kind == "other" or following.text in ("people", "night", "person"):
        return False
    return asked or reading.is_alone(at)


def is_pronoun(reading: Reading, at: int) -> bool:
    """ "That one", "a cheap one", "one with a garden"."""
    before, following = reading.sentence.neighbours(at)
    if reading.mentions[at].text == "1" and before.words[-1] in ("that", "this", "the", "which"):
        return following.kind != "slot" or following.slot not in reading.scales or before.text != "the"
    if reading.mentions[at].text == "1" and following.kind == "slot" and following.text.endswith("ed"):
        return True  # "one rated 4"
    if reading.mentions[at].text != "1" or following.kind in ("slot", "money", "_<=", "_>=", "or"):
        return False
    if before.kind in (*COMPARE, "between", "money", "or") or before.text in ("of", "is"):
        return False
    bare = before.kind in (".", ",", "no") or before.text in ("maybe", "only", "perhaps")
    asked = any(slot in reading.scales for slot in reading.context.asked)
    return not (asked and bare and following.kind in (".", ",", "fine"))
