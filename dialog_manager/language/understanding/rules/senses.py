"""Which of its senses a word of the domain has here."""

from dialog_manager.acts import NAME
from dialog_manager.language.english import COMMON_WORDS, FUNCTION_WORDS, is_number
from dialog_manager.language.understanding.lexicon import Sense
from dialog_manager.language.understanding.reading import Reading


def settle_terms(reading: Reading) -> None:
    """Make each of the domain's words a "value", a "slot", a "feature" (a yes-or-no slot) or nothing."""
    for at, mention in enumerate(reading.mentions):
        if mention.text == "number" and _is_a_count(reading, at):
            mention.kind, mention.senses = "word", ()
        if not mention.senses:
            continue
        meant = (
            s
            for s in mention.senses
            if not s.vague
            or _is_played_down(reading, at, s)
            or s.slot in (*_named_beside(reading, at), *reading.context.asked)
        )
        values = _likeliest(reading, at, [sense for sense in meant if sense.role == "value"])
        slots = tuple(sense for sense in mention.senses if sense.role != "value")
        plain = mention.kind != "term" or COMMON_WORDS.issuperset(mention.words)
        plain |= bool(slots and values) and values[0].slot == NAME  # a film called Address
        if values and (
            _is_meant(reading, at, values[0]) if plain else not _is_part_of_cue(reading, at, slots)
        ):
            mention.kind, mention.senses = "value", values
        elif slots and mention.kind in ("term", "word", "unsupported", "money", "roughly"):
            feature = reading.lexicon.profiles[slots[0].slot].is_yes_no
            mention.kind = "any" if slots[0].role == "any" else "feature" if feature else "slot"
            mention.senses = slots
            if len(mention.words) == 1 and mention.text in FUNCTION_WORDS and not _is_topic(reading, at):
                mention.kind = "word"  # "type" or "from": it still tells which slot a value beside it is of
        else:
            mention.senses = ()
            if mention.kind == "term":
                mention.kind = "number" if is_number(mention.text) and len(mention.words) == 1 else "word"


def _is_played_down(reading: Reading, at: int, sense: Sense) -> bool:
    """ "Nothing fancy" is about the price, as "I fancy" is not."""
    priced = reading.lexicon.profiles[sense.slot].kind == "price_level"
    return priced and reading.sentence.touching(at, -1).text in ("nothing", "nowhere", "anything", "not")


def _is_a_count(reading: Reading, at: int) -> bool:
    """ "Number two" and "the number of stars" are not about the telephone."""
    following, beyond = reading.sentence.touching(at, 1), reading.sentence.touching(at + 1, 1)
    counted = following.text == "of" and any(sense.role == "slot" for sense in beyond.senses)
    return counted or following.kind == "number"


def _is_topic(reading: Reading, at: int) -> bool:
    """Whether a word such as "type" or "city" names its slot, as it does not in "what type of food"."""
    sentence = reading.sentence
    before, following = sentence.neighbours(at)
    if following.text == "of" or following.senses or sentence.touching(at - 1, -1).text in ("in", "of", "to"):
        return False
    if before.kind == "any":
        return not reading.context.asked
    introduced = before.words[-1] in ("the", "its", "what", "which", "and", "same", "another", "different")
    return introduced or sentence.beside(at, -1).kind == "options" or len(reading.mentions) == 1


def _is_part_of_cue(reading: Reading, at: int, slots: tuple[Sense, ...]) -> bool:
    """ "Budget" is a value, but names the slot in "my budget". Likewise "what do they have to eat"."""
    asks = reading.mentions[at].words[0] == "to" and reading.sentence.beside(at, -1).kind == "check"
    return bool(slots) and (asks or reading.sentence.touching(at, -1).text in ("any", "my", "what", "no"))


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
        before, following = reading.sentence.neighbours(at)
        cued = before.words[-1] in ("called", "named", "of", "for", "about", "is", "me", "like", "want")
        cued &= following.kind in (".", ",", "?") or before.kind == "called"
        alone = all(other is mention or other.kind in (".", ",", "?") for other in reading.mentions)
        unlike_a_cue = mention.kind == "term" and not FUNCTION_WORDS.issuperset(mention.words)
        if any(other.role != "value" for other in mention.senses):
            return before.kind == "called"
        several = len(mention.words) > 1
        return (unlike_a_cue and (cued or alone or several)) or (cued and several)
    if len(mention.words) > 1 and mention.kind == "term":
        return True
    if sense.slot == reading.lexicon.type_slot and _implies_the_kind(reading, at, sense):
        return True
    return sense.slot in reading.context.asked and mention.kind in ("term", "degree", "fine")


def _implies_the_kind(reading: Reading, at: int, sense: Sense) -> bool:
    """ "Dinner" is a restaurant, but not in "a bar for after dinner"."""
    mention = reading.mentions[at]
    before, following = reading.sentence.neighbours(at)
    if (
        mention.kind == "term"
        and before.text in ("a", "an")
        and following.kind not in ("other", "term", "number")
    ):
        return True  # "a play"
    synonym = mention.kind == "term" and mention.text != sense.values[0].lower()
    rivalled = any(other is not mention and other.slot == sense.slot for other in reading.mentions)
    aside = reading.sentence.beside(at, -1, reach=2).text in ("after", "before", "with")
    return synonym and not (rivalled or aside or mention.text in FUNCTION_WORDS)


def _likeliest(reading: Reading, at: int, senses: list[Sense]) -> tuple[Sense, ...]:
    if len(senses) < 2:
        return tuple(senses)
    named = _named_beside(reading, at)
    called = reading.sentence.beside(at, -1).kind in ("called", "slot")
    inside = reading.sentence.touching(at, -1).text == "in"

    def rank(sense: Sense) -> tuple[bool, ...]:
        by_name = sense.slot == NAME
        first = sense.slot in named[:1] and bool(reading.sentence.touching(at, -1).senses)
        return (
            first,
            sense.slot in named,
            sense.slot in reading.context.asked,
            by_name == called,
            inside and reading.lexicon.profiles[sense.slot].kind in ("city", "area"),
            sense.score == 1,
        )

    best = max(map(rank, senses))
    return tuple(dict.fromkeys(sense for sense in senses if rank(sense) == best))
