"""Which of their jobs the small words do here: "no", "but", "and under"."""

from dialog_manager.acts import NAME
from dialog_manager.language.english import cues
from dialog_manager.language.understanding.mentions import Mention
from dialog_manager.language.understanding.reading import Reading

_BETWEEN = ("word", ",", "?", "slot")


def settle_particles(reading: Reading) -> None:
    for at, mention in reading.of_kind("no", "negate", "but", "_<=", "_>="):
        if mention.kind == "but":
            _settle_but(reading, at)
        elif mention.kind in ("_<=", "_>="):
            _settle_bound(reading, at)
        elif mention.kind == "no":
            mention.kind = _job_of_no(reading, at)


def _settle_but(reading: Reading, at: int) -> None:
    """ "Any food but Thai"."""
    sentence = reading.sentence
    slot = reading.goal_slot(sentence.touching(at, -1))
    following = sentence.beside(at, 1)
    # A noun that the table does not know may be any slot's: "any colour but black", of a finish.
    unnamed = sentence.touching(at, -1).kind == "other" and sentence.touching(at - 1, -1).kind == "any"
    named = sentence.beside(at, -1, _BETWEEN).kind == "any" and following.is_value_of(slot)
    if named or (unnamed and following.kind == "value"):
        reading.mentions[at].kind = "not"


def _settle_bound(reading: Reading, at: int) -> None:
    """ "And under" closes a number in "50 and under", but opens one in "cheap and under 30 minutes"."""
    mention, following = reading.mentions[at], reading.sentence.beside(at, 1, ("money",), 2)
    opens = mention.words[0] in ("and", "or") and following.kind == "number"
    if opens and (kind := cues().get(mention.words[1:])) in ("<", ">"):
        mention.kind, mention.words = kind, mention.words[1:]


def _job_of_no(reading: Reading, at: int) -> str:
    """It answers the system ("no, Indian"), negates ("no parking") or corrects ("Thai, no, Indian")."""
    sentence = reading.sentence
    before, following, beyond = (
        sentence.beside(at, -1, _BETWEEN),
        sentence.touching(at, 1),
        sentence.touching(at + 1, 1),
    )
    if following.kind == "feature":
        return "not"
    if before.kind == "value" and not before.negated and _corrects(reading, at, before):
        return "correction"
    if following.text in ("very", "too", "so") and beyond.kind == "value":
        return "not"
    if following.kind == "value":
        answers = before.kind in (".", "?", "no", "ack") and _may_correct_system(reading, following)
        return "no" if answers else "not"
    return "dontcare" if following.text in ("particular", "specific") or beyond.text == "preference" else "no"


def _may_correct_system(reading: Reading, value: Mention) -> bool:
    """Whether "no Indian" may be "no, Indian": not if the system said Indian, or named no food."""
    context, slots = reading.context, {sense.slot for sense in value.senses}
    if any(item.value in value.senses[0].values for item in (*context.proposed, *context.stated)):
        return False
    unsaid = context.offered and slots.isdisjoint((NAME, *(item.slot for item in context.stated)))
    return not (unsaid or context.opening or slots <= set(context.requested))


def _corrects(reading: Reading, at: int, before: Mention) -> bool:
    after = reading.sentence.beside(at, 1, ("word", ",", "correction", "change", "wish"))
    listed = (
        reading.sentence.beside(at, -1, reach=3).kind == "," and reading.sentence.touching(at, 1) is after
    )
    return after.is_value_of(before.slot) and not listed
