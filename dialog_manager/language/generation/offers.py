"""Offers of a venue, and answers about it."""

from collections.abc import Iterator, Sequence

from dialog_manager.acts import DONTCARE, NAME, NONE, Item
from dialog_manager.language.generation.phrasebook import Phrasebook
from dialog_manager.language.generation.slot_words import SlotWords
from dialog_manager.language.grammar import listed
from dialog_manager.language.message import Message
from dialog_manager.moves import by_slot

_MAX_CLAUSES = 3


def about_venue(book: Phrasebook, name: str | None, facts: Sequence[Item], message: Message) -> Iterator[str]:
    describer = book.describer
    facts = [item for item in (*facts, *message.items("mark")) if item.value not in (None, DONTCARE)]
    questioned = [*message.slots("asked"), *_checked(message)]
    asked = [*questioned]
    asked += [i.slot for i in facts if i.value == NONE or not describer.words(i.slot).profile.slot.is_goal]
    reasons = [item for item in facts if item.slot not in asked]
    answers = {slot: group for slot, group in by_slot(facts).items() if slot in asked}
    subject = describer.name(name) if name else "this one"
    # Why the venue fits is said with the offer, and not again with each answer.
    introduced = not answers or (bool(reasons) and (message.has("new") or not questioned))
    if introduced and reasons:
        told = [item for item in reasons if not _is_in_name(book, subject, item)]
        reasons, further = describer.split(told or reasons)
        answers = by_slot(further) | answers
        description = describer.one(reasons, "and")
        key = "offer_plural" if describer.is_plural(reasons) else "offer"
        yield book.reply(key, message.attempt, name=subject, description=description)
    elif introduced and NAME in questioned:
        yield book.reply("called", name=subject)
    elif introduced and "nothing_more" not in message.slots("lead"):
        yield book.reply("offer_bare", message.attempt, name=subject)
    yield from _answers(book, subject, answers, message, introduced)
    if unmet := [item for item in message.items("unmet") if item.value not in (None, NONE, DONTCARE)]:
        unknown = all(Item(item.slot, NONE) in facts for item in unmet)
        yield book.reply("unmet_unknown" if unknown else "unmet", description=describer.one(unmet))
    if message.has("namesakes"):
        yield _namesakes(book, subject, message)


def _checked(message: Message) -> list[str]:
    return [*message.slots("yes"), *message.slots("no")]


def _is_in_name(book: Phrasebook, name: str, fact: Item) -> bool:
    """As a car's make is, or a flight's airline."""
    slots, profile = book.domain.ontology.slots, book.describer.words(fact.slot).profile
    leads = bool(slots[NAME].followed_by) and (profile.slot.column or fact.slot) == slots[NAME].column
    return (leads or profile.kind == "brand") and name.lower().startswith((fact.value or "").lower())


def _namesakes(book: Phrasebook, name: str, message: Message) -> str:
    marks = message.items("namesakes")
    words = book.describer.words(marks[0].slot) if marks else None
    values = list(dict.fromkeys(item.value or "" for item in marks))
    told = words.worded("phrase", values, "and") if words else ""
    several = "namesakes" if message.total <= len(values) else "namesakes_some"
    key = "namesake" if message.total == 1 else several
    return book.reply(key, name=name, total=f"{message.total:,}", marks=told).replace(", .", ".")


def _answers(
    book: Phrasebook, name: str, answers: dict[str, list[Item]], message: Message, named: bool
) -> Iterator[str]:
    facts: list[tuple[SlotWords, list[str]]] = []
    remarks, missing = [], []
    for slot, group in answers.items():
        words = book.describer.words(slot)
        if not (values := [item.value for item in group if item.value and item.value != NONE]):
            missing.append(words)
        elif _is_remark(words, values[0]):
            remarks.append(" ".join(values))
        else:
            facts.append((words, values))
    key = _verdict(facts, missing, message) if len(answers) == 1 or _checked(message) else "answer"
    for start in range(0, len(facts), _MAX_CLAUSES):
        clauses = _clauses(book, name, facts[start : start + _MAX_CLAUSES], named)
        yield book.reply("answer" if start else key, answer=_joined(clauses))
        named = True
    for remark in remarks:
        yield book.reply("remark_again" if named else "remark", name=name, value=remark)
        named = True
    while missing:
        alike = [words for words in missing if words.shares(missing[0], "missing")]
        yield missing[0].say("missing", name=name, label=listed([words.label for words in alike], "or"))
        missing = [words for words in missing if words not in alike]


def _verdict(
    facts: Sequence[tuple[SlotWords, list[str]]], missing: Sequence[SlotWords], message: Message
) -> str:
    """The key of the reply: "yes", "no", or "answer" where there is no one verdict."""
    if checked := _checked(message):
        verdicts = {act.type for act in message.acts if act.type in ("yes", "no")}
        known = all(words.profile.name not in checked for words in missing)
        return verdicts.pop() if known and len(verdicts) == 1 else "answer"
    if facts and facts[0][0].profile.is_yes_no and message.has("asked"):
        return facts[0][0].value(facts[0][1][0])
    return "answer"


def _clauses(
    book: Phrasebook, name: str, facts: Sequence[tuple[SlotWords, list[str]]], named: bool
) -> list[str]:
    """Predicates come first, and share one subject: "it leaves at 5 and arrives at 6"."""
    predicates = [words.worded("predicate", values, "and") for words, values in facts]
    subject = "it" if named and not book.describer.lists_people else name
    clauses = [f"{subject} {_together(list(filter(None, predicates)))}"] if any(predicates) else []
    for words, values in (fact for fact, predicate in zip(facts, predicates) if not predicate):
        clauses.append(words.worded("fact_again" if named or clauses else "fact", values, "and", name=name))
    return clauses


def _together(predicates: list[str]) -> str:
    if all(each.startswith("has ") and not each.startswith("has no ") for each in predicates):
        predicates[1:] = [each.removeprefix("has ") for each in predicates[1:]]
    return _joined(predicates) if any(" and " in each for each in predicates) else listed(predicates)


def _joined(clauses: Sequence[str]) -> str:
    return f"{', '.join(clauses[:-1])}, and {clauses[-1]}" if clauses[1:] else clauses[0]


def _is_remark(words: SlotWords, value: str) -> bool:
    """Whether a cell is said as it stands, since "its description is ..." would not be a sentence."""
    parts = value.split()
    if words.is_prose or (words.profile.kind == "phone" and not any(map(str.isdecimal, value))):
        return "predicate" not in words.profile.slot.wording and "fact" not in words.profile.slot.wording
    # "12 N. Lincoln Ave." and "Acme Trading Co." end no sentence.
    ends = value.endswith((".", "!", "?")) and words.profile.kind != "address" and not value.istitle()
    has_verb = not {"is", "are", "has", "have"}.isdisjoint(parts)
    opens = value.lower().startswith(f"the {words.label} ")
    return (ends and has_verb) or (len(parts) > 3 and (ends or opens))
