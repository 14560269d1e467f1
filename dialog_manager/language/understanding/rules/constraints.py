"""The values, features and numbers that the user wants, refuses or asks about."""

from dialog_manager.acts import NAME, THIS, Item
from dialog_manager.language.english import PRAISE, is_number
from dialog_manager.language.understanding.claims import Claim
from dialog_manager.language.understanding.lexicon import Sense
from dialog_manager.language.understanding.quantities import COMPARE, OPPOSITE, comparison_at
from dialog_manager.language.understanding.reading import Reading

_MEALS = ("dinner", "lunch", "supper")
_MOST_RULED_OUT = 8
_LIST_REACH = 6  # mentions between two values that "and" still joins


def read_values(reading: Reading) -> None:
    for at, mention in reading.of_kind("value", "feature"):
        if mention.mode == "suppose":
            continue
        if mention.kind == "feature":
            _read_feature(reading, at)
            continue
        slots = {sense.slot for sense in mention.senses}
        before = reading.sentence.touching(at, -1)
        if mention.senses[0].score < 1 and before.kind == "value" and before.slot in slots:
            continue  # the "office" of "tourist information office" is not the post office
        if slots == {reading.lexicon.type_slot} and before.is_value_of(NAME):
            continue  # "the Red Lion pub", whatever the table calls it
        if slots == {reading.lexicon.type_slot} and _asks_what_kind(reading, at):
            reading.claim(at, "reqmore")
            continue
        if slots == {reading.lexicon.type_slot} and mention.mode == "check" and mention.words[-1] in _MEALS:
            continue  # "is it open for lunch?" does not ask whether it is a restaurant
        if _has_had(reading, at):
            mention.negated = True
        for step in (-1, 1):
            named = reading.sentence.beside(at, step, ("word", "wish", "not"), 4)
            named.used |= named.kind == "slot" and any(sense.slot in slots for sense in named.senses)
        share = mention.score / len(mention.senses)
        reading.doubt(
            at, [(_value_claim(reading, at, sense), share * sense.score) for sense in mention.senses]
        )


def _has_had(reading: Reading, at: int) -> bool:
    """ "We had Chinese yesterday" is a reason not to have it again."""
    before, after = (list(reading.sentence.clause(at, step)) for step in (-1, 1))
    had = any(mention.text in ("had", "ate", "tried") for mention in before[:3])
    when = any(mention.kind == "bygone" or mention.text == "already" for mention in (*before, *after[:4]))
    liked = any(mention.text in ("again", "loved", "liked", *PRAISE) for mention in reading.mentions[at:])
    refused = any(mention.kind in ("not", "not_after", "reqalts") for mention in reading.mentions[at:])
    return had and when and (refused or not liked) and reading.mentions[at].slot != reading.lexicon.type_slot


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
    act = "inform" if sense.slot == NAME else _act_for(reading, at)
    far = any("far" in each.words or each.text == "how" for each in reading.sentence.clause(at, -1))
    if act == "confirm" and kind in ("near", "area") and far:
        return Claim("request", (Item(sense.slot),))  # "Is it far from the park?" takes no plain yes
    # "Isn't it cheap?" asks whether it is.
    op = OPPOSITE[sense.op] if mention.negated and act == "inform" else sense.op
    items = tuple(Item(sense.slot, value, op) for value in values or sense.values)
    return Claim(act, items, _link(reading, at))


def _act_for(reading: Reading, at: int) -> str:
    # There is no venue to ask about before the first offer, unless the question names one.
    named = any(m.is_value_of(NAME) for m in reading.sentence.clause(at, -1))
    checks = reading.mentions[at].mode == "check" and (named or not reading.context.opening)
    echoes = (
        reading.context.offered and reading.mentions[0].text == "only" and reading.mentions[-1].kind == "?"
    )
    return "confirm" if checks or echoes else "inform"


def _link(reading: Reading, at: int) -> str:
    slot = reading.mentions[at].slot
    kinds, place = [], at
    for place in reading.sentence.walk(at, -1, reach=20):
        mention = reading.mentions[place]
        if mention.kind == reading.mentions[at].kind and mention.slot == slot:
            break
        kinds.append(mention.kind)
    if "correction" in kinds or "change" in kinds:
        return ""
    if slot == NAME and ("than" in kinds or reading.mentions[at - 1].text in ("than", "vs", "versus")):
        return "or"  # "is A cheaper than B?"
    guessed = reading.mentions[at].score < reading.mentions[place].score and {"or", "and"}.isdisjoint(kinds)
    if "otherwise" in kinds or "suppose" in kinds or guessed:
        return "otherwise"
    if slot == reading.lexicon.type_slot and place < at - 1 and {"with", "slot", "word"}.issuperset(kinds):
        return "otherwise"  # "a hotel with a bar" is a hotel
    if slot == reading.lexicon.type_slot and "and" in kinds and reading.mentions[place].kind == "value":
        return "otherwise"  # "a hotel and then a bar": one search at a time
    listed = kinds == [","] and reading.sentence.beside(at, 1, ("word", "slot")).kind in ("or", "and", ",")
    before = reading.sentence.touching(at, -1)
    listed |= place == at - 2 and before.text == "to"  # "cheap to moderate"
    listed |= before.text in ("north", "south") and reading.mentions[at].text in ("east", "west")
    listed |= "and" in kinds and place >= at - _LIST_REACH
    listed |= any(reading.sums_up(later) for later in reading.sentence.walk(at, 1, ()))
    return "or" if listed or "or" in kinds else ""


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
    if _act_for(reading, at) == "confirm" or is_there or asked or not profile.slot.is_goal:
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


def read_numbers(reading: Reading) -> None:
    sentence, scales = reading.sentence, reading.scales
    numbers = (at for at, _ in reading.of_kind("number") if not _is_pronoun(reading, at))
    quantities = {at: scales.read(sentence, at) for at in numbers}
    for at, quantity in quantities.items():
        mention = reading.mentions[at]
        if not (quantity.slots or quantity.is_money):  # "over 100 but under 300 pounds"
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
        claims = [Claim(_act_for(reading, at), items, _link(reading, at)) for _, items in readings if items]
        if len(claims) == 2 and {reading.lexicon.profiles[slot].limit for slot in slots} == {"<=", ">="}:
            for claim in claims:  # "for 6" of a game with a least and a most number of players
                reading.doubt(at, [(claim, 1.0)])
        elif claims:
            reading.doubt(at, [(claim, 1 / len(claims)) for claim in claims])
        elif slots:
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


def _is_pronoun(reading: Reading, at: int) -> bool:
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


def read_absences(reading: Reading) -> None:
    """ "No music" rules out each kind of it, and "no experience" is 0 years."""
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
        if slot in reading.scales and "0" in values:
            mention.used, before.kind = True, "not"
            reading.claim(at, "inform", Item(slot, "0"))
        elif reading.lexicon.profiles[slot].kind == "text" and 0 < len(values) <= _MOST_RULED_OUT:
            mention.used, before.kind = True, "not"
            reading.claim(at, "inform", *(Item(slot, value, "!=") for value in values))
