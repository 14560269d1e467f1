"""The values, features and numbers that the user wants, refuses or asks about."""

from dialog_manager.acts import NAME, Item
from dialog_manager.domain.cells import NOT_ANY
from dialog_manager.language.english import is_number
from dialog_manager.language.understanding.claims import Claim
from dialog_manager.language.understanding.lexicon import Sense
from dialog_manager.language.understanding.quantities import OPPOSITE, comparison_at
from dialog_manager.language.understanding.reading import Reading

_MOST_RULED_OUT = 8


def read_values(reading: Reading) -> None:
    for at, mention in reading.of_kind("value", "feature"):
        if mention.mode == "suppose":
            continue
        if mention.kind == "feature":
            _read_feature(reading, at)
            continue
        slots = {sense.slot for sense in mention.senses}
        if slots == {reading.lexicon.type_slot} and reading.sentence.touching(at, -1).is_value_of(NAME):
            continue  # "the Red Lion pub", whatever the table calls it
        if slots == {reading.lexicon.type_slot} and reading.sentence.beside(at, -1).kind == "with":
            continue  # "a hotel with a bar" is no bar
        if slots == {reading.lexicon.type_slot} and _asks_what_kind(reading, at):
            reading.claim(at, "reqmore")
            continue
        for step in (-1, 1):
            named = reading.sentence.beside(at, step, ("word", "wish", "not"), 4)
            named.used |= named.kind == "slot" and any(sense.slot in slots for sense in named.senses)
        share = mention.score / len(mention.senses)
        reading.doubt(
            at, [(_value_claim(reading, at, sense), share * sense.score) for sense in mention.senses]
        )


def _asks_what_kind(reading: Reading, at: int) -> bool:
    """ "What sort of hotel is it?"."""
    sentence = reading.sentence
    return sentence.touching(at, -1).words[-1] == "of" and sentence.touching(at, 1).text in (
        "is it",
        "is that",
    )


def _value_claim(reading: Reading, at: int, sense: Sense) -> Claim:
    mention, values, lexicon = reading.mentions[at], sense.values, reading.lexicon
    kind = lexicon.profiles[sense.slot].kind
    ordered = kind == "price_level" or any(map(is_number, mention.words))
    if ordered and (op := comparison_at(reading.sentence, at)) not in ("=", "~"):
        values = reading.scales.graded(sense.slot, op, values[0])
    act = "inform" if sense.slot == NAME else act_for(reading, at)
    far = ("far" in each.words or each.text == "how" for each in reading.sentence.clause(at, -1))
    if act == "confirm" and kind in ("near", "area") and any(far):
        return Claim("request", (Item(sense.slot),))  # "Is it far from the park?" takes no plain yes
    # "Isn't it cheap?" asks whether it is.
    op = OPPOSITE[sense.op] if mention.negated and act == "inform" else sense.op
    items = tuple(Item(sense.slot, value, op) for value in values or sense.values)
    return Claim(act, items, reading.link(at))


def act_for(reading: Reading, at: int) -> str:
    # There is no venue to ask about before the first offer, unless the question names one.
    named = any(mention.is_value_of(NAME) for mention in reading.mentions[:at])
    checks = reading.mentions[at].mode == "check" and (named or not reading.context.opening)
    echoes = (
        reading.context.offered and reading.mentions[0].text == "only" and reading.mentions[-1].kind == "?"
    )
    return "confirm" if checks or echoes else "inform"


def _read_feature(reading: Reading, at: int) -> None:
    mention = reading.mentions[at]
    profile = reading.lexicon.profiles[mention.slot]
    before = reading.sentence.beside(at, -1, ("word", "any"))
    is_there = (
        before.text in ("is there", "are there") and reading.context.may_have_offered and reading.is_alone(at)
    )
    is_there &= not any(
        m.text in ("1", "somewhere", "place", "something") for m in reading.sentence.clause(at, -1)
    )
    queried = before.kind in (".", "and") and reading.sentence.touching(at, 1).kind == "?"
    asked = reading.context.offered and (before.kind == "about" or queried)
    asked |= reading.context.offered and _asks_if_possible(reading, at)
    if act_for(reading, at) == "confirm" or is_there or asked or not profile.slot.is_goal:
        reading.claim(at, "request", Item(profile.name))
        return
    following = reading.sentence.beside(at, 1, reach=2)
    negated = mention.negated or (
        following.kind == "not" and reading.sentence.beside(at, 1, ("word", "not")).kind == "."
    )
    reading.claim(
        at,
        "inform",
        Item(profile.name, profile.no if negated != (mention.senses[0].op == "!=") else profile.yes),
        score=mention.score,
    )


def _asks_if_possible(reading: Reading, at: int) -> bool:
    """ "Can I park there?", "is breakfast included?", "can we pay by card?"."""
    before, rest = (list(reading.sentence.clause(at, step)) for step in (-1, 1))
    there = bool(rest) and rest[-1].text in ("there", "included")
    may = [m.text for m in before[-2:]] in (["i", "can"], ["we", "can"]) and all(
        m.kind in ("word", "other") for m in before
    )
    return (there or may) and reading.mentions[at].mode != "wish"


def read_absences(reading: Reading) -> None:
    """ "No music" is a cell that says none, or else rules out each kind. "No experience" is 0 years."""
    for at, mention in reading.of_kind("slot"):
        before, following = reading.sentence.neighbours(at)
        slot = reading.goal_slot(mention)
        if (
            slot is None
            or before.text not in ("no", "without")
            or following.kind in ("value", "number", "slot")
        ):
            continue
        values = reading.lexicon.domain.values(slot)
        nothing = "0" if slot in reading.scales else NOT_ANY
        if nothing in values:
            mention.used, before.kind = True, "not"
            reading.claim(at, "inform", Item(slot, nothing))
        elif reading.lexicon.profiles[slot].kind == "text" and 0 < len(values) <= _MOST_RULED_OUT:
            mention.used, before.kind = True, "not"
            reading.claim(at, "inform", *(Item(slot, value, "!=") for value in values))
