"""Rules for what the user wants: values, numbers, don't-cares and references to earlier offers."""

from collections.abc import Sequence

from dialog_manager.acts import DONTCARE, NAME, THIS, Item
from dialog_manager.language.english import FUNCTION_WORDS, ORDINALS, VAGUE_WORDS, is_number
from dialog_manager.language.lexicon import Sense
from dialog_manager.language.mentions import Mention
from dialog_manager.language.quantities import COMPARE, OPPOSITE, comparison_at
from dialog_manager.language.reading import Claim, Reading

_COMMON = FUNCTION_WORDS | VAGUE_WORDS
_ORDINAL_ENDINGS = ("st", "saint", "nd", "rd", "th")  # "st" is read as "saint"


def settle_terms(reading: Reading) -> None:
    """Make each of the domain's words a "value", a "slot", a "feature" (a yes-or-no slot) or nothing."""
    for at, mention in enumerate(reading.mentions):
        if not mention.senses:
            continue
        meant = (
            s
            for s in mention.senses
            if not s.vague or s.slot in (*_named_beside(reading, at), *reading.context.asked)
        )
        values = _likeliest(reading, at, [sense for sense in meant if sense.role == "value"])
        slots = tuple(sense for sense in mention.senses if sense.role != "value")
        plain = mention.kind != "term" or _COMMON.issuperset(mention.words)
        if values and (
            _is_meant(reading, at, values[0]) if plain else not _is_part_of_cue(reading, at, slots)
        ):
            mention.kind, mention.senses = "value", values
        elif slots and mention.kind in ("term", "unsupported", "money", "roughly"):
            feature = reading.lexicon.profiles[slots[0].slot].is_yes_no
            mention.kind = "any" if slots[0].role == "any" else "feature" if feature else "slot"
            mention.senses = slots
            if len(mention.words) == 1 and mention.text in FUNCTION_WORDS and not _is_topic(reading, at):
                mention.kind = "word"  # "type" or "from": it still tells which slot a value beside it is of
        else:
            mention.senses = ()
            if mention.kind == "term":
                mention.kind = "number" if is_number(mention.text) and len(mention.words) == 1 else "word"


def _is_topic(reading: Reading, at: int) -> bool:
    """Whether a word such as "type" or "city" names its slot, as it does not in "what type of food"."""
    sentence = reading.sentence
    before, following = sentence.touching(at, -1), sentence.touching(at, 1)
    if following.text == "of" or following.senses or sentence.touching(at - 1, -1).text in ("in", "of", "to"):
        return False
    if before.kind == "any":
        return not reading.context.asked
    introduced = before.words[-1] in ("the", "its", "what", "which", "and", "same", "another", "different")
    return introduced or sentence.beside(at, -1).kind == "options" or len(reading.mentions) == 1


def _is_part_of_cue(reading: Reading, at: int, slots: tuple[Sense, ...]) -> bool:
    """ "Budget" is a value, but names the slot in "any budget" and "my budget"."""
    return bool(slots) and reading.sentence.touching(at, -1).text in ("any", "my", "what", "no")


def _named_beside(reading: Reading, at: int) -> list[str]:
    sentence = reading.sentence
    beside = (
        sentence.touching(at, -1),
        sentence.touching(at, 1),
        sentence.beside(at, -1, ("word", "wish", "not"), 4),
    )
    return [sense.slot for mention in beside for sense in mention.senses if sense.role != "value"]


def _is_meant(reading: Reading, at: int, sense: Sense) -> bool:
    """Whether an everyday word, such as "good" or "ask", stands for the value that is spelt like it."""
    mention = reading.mentions[at]
    if sense.slot in _named_beside(reading, at):
        return True
    if sense.slot == NAME:
        before, following = (reading.sentence.touching(at, step) for step in (-1, 1))
        cued = before.words[-1] in ("called", "named", "of", "for", "about", "is", "me", "like", "want")
        cued &= following.kind in (".", ",", "?") or before.kind == "called"
        alone = all(other is mention or other.kind in (".", ",", "?") for other in reading.mentions)
        unlike_a_cue = mention.kind == "term" and not FUNCTION_WORDS.issuperset(mention.words)
        return unlike_a_cue and (cued or alone or len(mention.words) > 1)
    if len(mention.words) > 1 and mention.kind == "term":
        return True
    return sense.slot in reading.context.asked and mention.kind in ("term", "lower", "higher", "fine")


def _likeliest(reading: Reading, at: int, senses: list[Sense]) -> tuple[Sense, ...]:
    if len(senses) < 2:
        return tuple(senses)
    named = _named_beside(reading, at)
    called = reading.sentence.beside(at, -1).kind in ("called", "slot")

    def rank(sense: Sense) -> tuple[bool, ...]:
        by_name = sense.slot == NAME
        first = sense.slot in named[:1] and bool(reading.sentence.touching(at, -1).senses)
        return (
            first,
            sense.slot in named,
            sense.slot in reading.context.asked,
            by_name == called,
            sense.score == 1,
        )

    best = max(map(rank, senses))
    return tuple(dict.fromkeys(sense for sense in senses if rank(sense) == best))


def settle_no(reading: Reading) -> None:
    """ "No" answers the system ("no, Indian"), negates ("no parking") or corrects ("Thai, no, Indian")."""
    sentence, context = reading.sentence, reading.context
    for at, mention in reading.of_kind("no", "but"):
        following = sentence.touching(at, 1)
        slots = {sense.slot for sense in following.senses}
        before = sentence.beside(at, -1, ("word", ",", "?", "slot"))
        if mention.kind == "but":  # "any food but Thai"
            following = sentence.beside(at, 1)
            named = sentence.touching(at, -1)
            if (
                following.kind == "value"
                and before.kind == "any"
                and reading.goal_slot(named) == following.senses[0].slot
            ):
                mention.kind = "not"
        elif following.kind == "feature":
            mention.kind = "not"
        elif before.kind == "value" and not before.negated and _corrects(reading, at, before):
            mention.kind = "correction"
        elif following.kind == "value":
            refused = any(item.value in following.senses[0].values for item in context.proposed)
            opens = before.kind in (".", "?", "no", "ack")
            if refused or not opens or context.opening or slots <= set(context.requested):
                mention.kind = "not"
        elif (
            following.text in ("particular", "specific") or sentence.touching(at + 1, 1).text == "preference"
        ):
            mention.kind = "dontcare"


def _corrects(reading: Reading, at: int, before: Mention) -> bool:
    after = reading.sentence.beside(at, 1, ("word", ",", "correction", "change", "wish"))
    listed = (
        reading.sentence.beside(at, -1, reach=3).kind == "," and reading.sentence.touching(at, 1) is after
    )
    return after.kind == "value" and after.senses[0].slot == before.senses[0].slot and not listed


def read_dontcares(reading: Reading) -> None:
    sentence = reading.sentence
    for at, mention in reading.of_kind("dontcare", "no_objection", "unsure", "any"):
        slots: Sequence[str] = [sense.slot for sense in mention.senses] or _slots_waived(reading, at)
        wanted = any(m.kind == "value" for m in sentence.clause(at, 1)) and not _is_accepted(reading, at)
        if mention.senses and wanted and len(mention.words) == 1:
            continue  # "anywhere cheap" is "somewhere cheap"
        if not slots and _waives_what_was_asked(reading, at):
            slots = reading.context.unnamed
        for slot in slots:
            reading.claim(at, "inform", Item(slot, DONTCARE), score=0.7 if mention.kind == "unsure" else 1.0)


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
                slot = mention.senses[0].slot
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
    return before.kind == "value" and before.senses[0].slot == slot


def _waives_value(reading: Reading, at: int, place: int) -> bool:
    """ "It doesn't have to be cheap" and "I don't care if it's cheap", but not "I don't care, cheap"."""
    cue = reading.mentions[at]
    between = {word for mention in reading.mentions[at + 1 : place] for word in mention.words}
    if cue.kind == "any" or reading.mentions[place].senses[0].slot in (NAME, reading.lexicon.type_slot):
        return False
    return bool(between & {"if", "whether", "how", "about"}) or cue.words[-1] in (
        "be",
        "have",
        "need",
        "for",
        "about",
    )


def _waives_what_was_asked(reading: Reading, at: int) -> bool:
    sentence, cue = reading.sentence, reading.mentions[at]
    following = sentence.beside(at, 1)
    if cue.kind == "dontcare":
        return cue.words[0] not in ("forget", "drop", "ignore", "remove") or bool(reading.context.asked)
    if cue.kind == "no_objection":
        return following.kind != "value"
    if cue.kind == "unsure":
        return bool(reading.context.requested) and following.kind in (".", ",", "?")
    if cue.text == "either" and following.kind in ("value", "number"):
        return False
    if sentence.beside(at, 1, ("word", "value"), 4).kind == "fine":
        return following.kind != "value" or following.senses[0].slot == reading.lexicon.type_slot
    asks_for_some = sentence.beside(at, -1).kind == "wish" and sentence.beside(at, -1).words[0] not in (
        "i",
        "we",
    )
    if following.kind in ("value", "feature", "other", "with", "not", "reqalts", "lower", "higher", *COMPARE):
        return False
    return not asks_for_some and (bool(reading.context.asked) or reading.is_alone(at))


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


def read_values(reading: Reading) -> None:
    for at, mention in reading.of_kind("value", "feature"):
        if mention.mode == "suppose":
            continue
        if mention.kind == "feature":
            _read_feature(reading, at)
            continue
        slots = {sense.slot for sense in mention.senses}
        before = reading.sentence.touching(at, -1)
        if mention.senses[0].score < 1 and before.kind == "value" and before.senses[0].slot in slots:
            continue  # the "office" of "tourist information office" is not the post office
        if slots == {reading.lexicon.type_slot} and before.kind == "value" and before.senses[0].slot == NAME:
            continue  # "the Red Lion pub", whatever the table calls it
        for step in (-1, 1):
            named = reading.sentence.beside(at, step, ("word", "wish", "not"), 4)
            named.used |= named.kind == "slot" and any(sense.slot in slots for sense in named.senses)
        share = mention.score / len(mention.senses)
        reading.doubt(
            at, [(_value_claim(reading, at, sense), share * sense.score) for sense in mention.senses]
        )


def _value_claim(reading: Reading, at: int, sense: Sense) -> Claim:
    mention, values, lexicon = reading.mentions[at], sense.values, reading.lexicon
    by_price = lexicon.profiles[sense.slot].kind == "price_level"
    if (by_price or any(map(is_number, mention.words))) and (
        op := comparison_at(reading.sentence, at)
    ) in OPPOSITE:
        values = reading.scales.graded(sense.slot, op, values[0]) if op != "=" else values
    act = "inform" if sense.slot == NAME else _act_for(reading, at)
    # "Isn't it cheap?" asks whether it is.
    op = OPPOSITE[sense.op] if mention.negated and act == "inform" else sense.op
    items = tuple(Item(sense.slot, value, op) for value in values or sense.values)
    return Claim(act, items, _link(reading, at))


def _act_for(reading: Reading, at: int) -> str:
    # There is no venue to ask about before the first offer, unless the question names one.
    named = any(m.kind == "value" and m.senses[0].slot == NAME for m in reading.sentence.clause(at, -1))
    return (
        "confirm"
        if reading.mentions[at].mode == "check" and (named or not reading.context.opening)
        else "inform"
    )


def _link(reading: Reading, at: int) -> str:
    slot = reading.mentions[at].senses[0].slot if reading.mentions[at].senses else None
    kinds, place = [], at
    for place in reading.sentence.walk(at, -1, reach=20):
        mention = reading.mentions[place]
        if mention.kind == reading.mentions[at].kind and (slot is None or mention.senses[0].slot == slot):
            break
        kinds.append(mention.kind)
    if "correction" in kinds or "change" in kinds:
        return ""
    if "otherwise" in kinds or "suppose" in kinds:
        return "otherwise"
    if slot == reading.lexicon.type_slot and place < at - 1 and {"with", "slot", "word"}.issuperset(kinds):
        return "otherwise"  # "a hotel with a bar" is a hotel
    listed = kinds == [","] and reading.sentence.beside(at, 1, ("word", "slot")).kind in ("or", "and", ",")
    before = reading.sentence.touching(at, -1)
    listed |= place == at - 2 and before.text == "to"  # "cheap to moderate"
    listed |= before.text in ("north", "south") and reading.mentions[at].text in ("east", "west")
    return "or" if listed or "or" in kinds or "and" in kinds else ""


def _read_feature(reading: Reading, at: int) -> None:
    mention = reading.mentions[at]
    profile = reading.lexicon.profiles[mention.senses[0].slot]
    before = reading.sentence.beside(at, -1, ("word", "any"))
    is_there = (
        before.text in ("is there", "are there") and reading.context.may_have_offered and reading.is_alone(at)
    )
    is_there &= not any(
        m.text in ("1", "somewhere", "place", "something") for m in reading.sentence.clause(at, -1)
    )
    queried = before.kind in (".", "and") and reading.sentence.touching(at, 1).kind == "?"
    asked = reading.context.offered and (before.kind == "about" or queried)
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
        readings = [(slot, scales.items(slot, quantity, mention.negated)) for slot in slots]
        claims = [Claim(_act_for(reading, at), items, _link(reading, at)) for _, items in readings if items]
        if claims:
            reading.doubt(at, [(claim, 1 / len(claims)) for claim in claims])
        elif slots:
            reading.claim(at, "unknown", Item(slots[0], mention.text))
        elif quantity.is_money or (compared and quantity.bounds[0][0] != "~"):
            around = (sentence.touching(at, -1), mention, sentence.touching(at, 1))
            said = [m.text for m in around if m.kind in ("number", "money", "other", *COMPARE)]
            reading.claim(at, "unknown", Item(THIS, " ".join(said)))


def _is_bare_number(reading: Reading, at: int) -> bool:
    sentence = reading.sentence
    before, following = sentence.touching(at, -1), sentence.touching(at, 1)
    asked = any(slot in reading.scales for slot in reading.context.asked)
    if before.text == "for" or following.kind == "other" or following.text in ("people", "night", "person"):
        return False
    return asked or reading.is_alone(at)


def _is_pronoun(reading: Reading, at: int) -> bool:
    """ "That one", "a cheap one", "one with a garden"."""
    before, following = reading.sentence.touching(at, -1), reading.sentence.touching(at, 1)
    if reading.mentions[at].text != "1" or following.kind in ("slot", "money", "_<=", "_>=", "or"):
        return False
    if before.kind in (*COMPARE, "between", "money", "or") or before.text in ("of", "is"):
        return False
    bare = before.kind in (".", ",", "no") or before.text in ("maybe", "only", "perhaps")
    asked = any(slot in reading.scales for slot in reading.context.asked)
    return not (asked and bare and following.kind in (".", ",", "fine"))
