"""Offers of a venue, and answers about it."""

from collections.abc import Iterator, Sequence

from dialog_manager.acts import DONTCARE, NAME, NONE, Item
from dialog_manager.language.generation.phrasebook import Phrasebook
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
    subject = name or "this one"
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
    return book.describer.words(fact.slot).profile.kind == "brand" and name.startswith(fact.value or "")


def _namesakes(book: Phrasebook, name: str, message: Message) -> str:
    marks = message.items("namesakes")
    words = book.describer.words(marks[0].slot) if marks else None
    values = list(dict.fromkeys(item.value or "" for item in marks))
    told = words.worded("phrase", values, "and") if words else ""
    key = (
        "namesake"
        if message.total == 1
        else "namesakes"
        if message.total <= len(values)
        else "namesakes_some"
    )
    return book.reply(key, name=name, total=f"{message.total:,}", marks=told).replace(", .", ".")


def _answers(
    book: Phrasebook, name: str, answers: dict[str, list[Item]], message: Message, named: bool
) -> Iterator[str]:
    clauses: list[str] = []
    remarks, afterwards = [], []
    verdicts = {act.type == "yes" for act in message.acts if act.type in ("yes", "no")}
    for slot, group in answers.items():
        words = book.describer.words(slot)
        if not (values := [item.value for item in group if item.value and item.value != NONE]):
            afterwards.append(words.say("missing", name=name))
            verdicts = verdicts if slot not in _checked(message) else set()
            continue
        if _is_sentence(values[0], words.label):
            remarks.append(" ".join(values))
        elif predicate := words.worded("predicate", values, "and"):
            clause = f"{'it' if named and not book.describer.lists_people else name} {predicate}"
            if clause.startswith("it has ") and clauses and clauses[-1].lower().startswith("it has "):
                clause = f"{clauses.pop()} and {predicate.removeprefix('has ')}"
            clauses.append(clause)
            if (
                words.profile.is_yes_no
                and len(answers) == 1
                and message.has("asked")
                and not _checked(message)
            ):
                verdicts = {words.value(values[0]) == "yes"}
        else:
            clauses.append(words.worded("fact_again" if named else "fact", values, "and", name=name))
        named = named or bool(clauses)
    if clauses:
        key = "answer" if len(verdicts) != 1 else "yes" if True in verdicts else "no"
        for start in range(0, len(clauses), _MAX_CLAUSES):
            *first, last = clauses[start : start + _MAX_CLAUSES]
            joined = f"{', '.join(first)}, and {last}" if first else last
            yield book.reply("answer" if start else key, answer=joined)
    for remark in remarks:
        yield book.reply("remark_again" if named else "remark", name=name, value=remark)
        named = True
    yield from afterwards


def _is_sentence(value: str, label: str) -> bool:
    words = value.split()
    ends = value.endswith((".", "!", "?")) and label != "address"  # as "12 N. Lincoln Ave." does
    has_verb = not {"is", "are", "has", "have"}.isdisjoint(words)
    return (ends and has_verb) or (len(words) > 3 and (ends or value.lower().startswith(f"the {label} ")))
