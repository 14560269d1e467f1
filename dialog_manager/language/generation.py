"""The system's acts as English sentences."""

from collections.abc import Iterator, Sequence

from dialog_manager.acts import DONTCARE, NAME, NONE, THIS, Act, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DomainError
from dialog_manager.language.descriptions import Describer, by_slot
from dialog_manager.language.grammar import capitalised, is_plural, listed, with_article
from dialog_manager.language.message import Message, Relaxation
from dialog_manager.language.wording import fill, reply_templates, wording_faults

_MAX_LISTED = 4
_MAX_CLAUSES = 3
_LONG_DESCRIPTION = 70  # characters
_QUESTIONS = ("request", "confirm", "select", "confreq")


class Generation:
    def __init__(self, domain: Domain) -> None:
        if faults := wording_faults(domain):
            raise DomainError("; ".join(faults[:3]))
        self._templates = reply_templates(domain)
        self._describer = describer = Describer(domain)
        types = domain.values(describer.type_slot) if describer.type_slot else ()
        slots = [words for name, words in describer.slots.items() if name not in (NAME, describer.type_slot)]
        plain = [
            w
            for w in slots
            if w.profile.slot.is_goal and w.profile.kind != "near" and not w.profile.is_yes_no
        ]
        plain.sort(
            key=lambda words: (words.profile.slot.role != "ask", words.profile.kind in ("text", "drinks"))
        )
        searchable = [words.label for words in plain]
        details = [words.label for words in slots if not words.profile.slot.is_goal and words.label != "id"]
        self._fields = {
            "entity": describer.entity,
            "an_entity": _wanted([describer.entity]),
            "wanted": _wanted(types if 0 < len(types) <= _MAX_LISTED else [describer.entity]),
            "searchable": listed(searchable[:3] or ["name"], "or"),
            "details": listed(details[:2] or searchable[:2] or ["name"], "or"),
        }

    def say(self, message: Message) -> str:
        if message.verbatim:
            return message.verbatim
        sentences = [self._reply(message.lead)] if message.lead else []
        if message.understood and message.acts and message.acts[0].type == "request":
            sentences.append(self._acknowledgement(message))
        acts = _merged(message.acts)
        for act in acts:
            sentences += self._sentences(act, message)
        pending = Message(message.pending, examples=message.examples, attempt=message.attempt)
        standing = [act for act in _merged(message.pending) if act.type in (*_QUESTIONS, "hello", "reqmore")]
        for act in standing:
            sentences += [self._reply("invite")] if act.type == "hello" else self._sentences(act, pending)
        if not standing and len(acts) == 1 and acts[0].type in ("repeat", "restart") and not message.attempt:
            sentences.append(self._reply("rephrase" if acts[0].type == "repeat" else "invite"))
        return " ".join(map(capitalised, sentences or [self._reply("reqmore", message.attempt)]))

    def _reply(self, key: str, attempt: int = 0, **fields: object) -> str:
        return fill(self._templates[key], {**self._fields, **fields}, attempt)

    def _acknowledgement(self, message: Message) -> str:
        if all(item.value == DONTCARE for item in message.understood):
            return self._reply("noted", message.attempt)
        return self._reply(
            "acknowledge", message.attempt, description=self._describer.one(message.understood)
        )

    def _sentences(self, act: Act, message: Message) -> Iterator[str]:
        if act.type in _QUESTIONS and act.items:
            yield from self._questions(act, message)
        elif act.type == "inform" and act.items:
            yield from self._inform(act.items, message)
        elif act.type == "options":
            yield from self._options(act.items, message)
        elif act.type == "hello" and message.attempt:
            yield self._reply("hello_again", message.attempt - 1)
        elif act.type == "unsupported" and (name := _venue_name(act.items)):
            key = "unsupported_question" if message.asked else "unsupported_offer"
            yield self._reply(key, message.attempt, name=name)
        elif act.type == "unsupported" and len(message.acts) > 1:
            yield self._reply("unsupported_part")
        elif act.type == "count":
            yield self._reply("count", description=self._describer.several(message.total, act.items))
        elif act.type == "unknown" and act.items:
            yield from self._unknown(act.items[0], message)
        elif act.type in ("hello", "bye", "reqmore", "restart", "help", "unsupported", "ack", "thankyou"):
            yield self._reply(act.type, message.attempt)
        elif act.type in ("repeat", "null", "silence", "unknown"):
            yield self._reply("repeat", message.attempt)

    def _questions(self, act: Act, message: Message) -> Iterator[str]:
        describer, attempt = self._describer, message.attempt
        stated = [item for item in act.items if item.value not in (None, NONE)]
        open_slots = [item.slot for item in act.items if item.value is None]
        wanted = [item for item in stated if item.value != DONTCARE]
        if open_slots:
            if wanted:
                yield self._reply("acknowledge", attempt, description=describer.one(wanted))
            if _has(message, "options") and open_slots != [NAME]:
                yield self._reply("pick" if message.total > 1 else "pick_one")
                return
            yield from (describer.words(slot).say("request", attempt) for slot in open_slots)
            yield from self._examples(open_slots[-1], message.examples)
        elif act.type == "select" and len(stated) > 1:
            yield self._reply(
                "select", attempt, choices=listed([self._choice(item) for item in stated], "or")
            )
        elif len(wanted) == 1 and wanted[0].slot == NAME and wanted[0].op == "=":
            yield self._reply("confirm", attempt, description=wanted[0].value)
        elif wanted:
            yield self._reply("confirm", attempt, description=describer.one(wanted))
        elif stated:
            waived = listed([describer.words(item.slot).say("waived") for item in stated])
            yield self._reply("confirm_any", attempt, waived=waived)

    def _choice(self, item: Item) -> str:
        words = self._describer.words(item.slot)
        if item.value == DONTCARE:
            return "either" if words.profile.is_yes_no else f"any {words.label}"
        if item.op == "=" and item.slot == NAME:
            return item.value or ""
        return self._describer.one([item])

    def _examples(self, slot: str, examples: Sequence[str]) -> Iterator[str]:
        if examples:
            shown = [self._describer.words(slot).value(example) for example in examples]
            yield self._reply("examples", examples=listed(shown, "or"))

    def _options(self, items: Sequence[Item], message: Message) -> Iterator[str]:
        groups = by_slot(item for item in items if item.value not in (None, NONE))
        if not groups:
            yield self._reply("options_none")
        for slot, group in groups.items():
            words = self._describer.words(slot)
            shown = [words.value(item.value or "") for item in group]
            more = len(groups) == 1 and message.total > len(shown)
            key = ("names" if slot == NAME else "options") + (
                "_some" if more else "_one" if len(shown) == 1 else ""
            )
            key = "options_more" if message.continued else key
            choices = listed(shown, "and" if more or slot == NAME else "or")
            if len(shown) > 2 and any(", " in each for each in shown):
                choices = "; ".join([*shown[:-1], f"and {shown[-1]}"])
            yield self._reply(
                key, message.attempt, label=words.label, choices=choices, total=f"{message.total:,}"
            )

    def _unknown(self, item: Item, message: Message) -> Iterator[str]:
        words = self._describer.words(item.slot)
        if (item.value or "").startswith("@"):
            yield self._lost_reference(item)
        elif item.value in (None, NONE, DONTCARE) or words.profile.is_yes_no:
            yield self._reply("unknown_word", message.attempt, value=words.label)
        elif item.slot == THIS:
            yield self._reply("unknown_word", message.attempt, value=item.value)
        elif words.profile.is_number or words.profile.kind == "near":
            yield self._reply("no_match", message.attempt, description=self._describer.describe([item]))
        else:
            label = self._describer.entity if item.slot == NAME else words.label
            yield self._reply("unknown", message.attempt, label=label, value=item.value)
        if not _has(message, "request") and not message.pending:
            yield from self._examples(item.slot, message.examples)
        if message.kept:
            yield self._reply("kept", kept=listed([words.value(i.value or "") for i in message.kept], "or"))

    def _lost_reference(self, item: Item) -> str:
        words = self._describer.words(item.slot)
        if item.value in ("@lowest", "@highest"):
            return self._reply("no_ranking")
        if item.value not in ("@lower", "@higher"):
            return self._reply("no_such_offer" if item.slot == NAME else "no_standard", label=words.label)
        if words.profile.kind in ("price", "price_level"):
            return self._reply("no_cheaper" if item.value == "@lower" else "no_dearer")
        return self._reply("no_lower" if item.value == "@lower" else "no_higher", label=words.label)

    def _inform(self, items: Sequence[Item], message: Message) -> Iterator[str]:
        names = (item.value for item in items if item.slot == NAME and item.op == "=")
        name = next((name for name in names if name != DONTCARE), None)
        facts = [item for item in items if item.slot != NAME and item.value is not None]
        if name == NONE:
            yield from self._no_match(
                facts, any(item.slot == NAME and item.op == "!=" for item in items), message
            )
            return
        describer = self._describer
        facts = [item for item in facts if item.value != DONTCARE]
        checked = [item.slot for item in message.checked]
        asked = [*message.asked, *checked]
        asked += [
            i.slot for i in facts if i.value == NONE or not describer.words(i.slot).profile.slot.is_goal
        ]
        reasons = [item for item in facts if item.slot not in asked]
        answers = {slot: group for slot, group in by_slot(facts).items() if slot in asked}
        subject = name or "this one"
        # Why the venue fits is said with the offer, and not again with each answer.
        introduced = not answers or (bool(reasons) and (message.new_offer or not (message.asked or checked)))
        if introduced and reasons:
            reasons, further = describer.split(reasons)
            answers = by_slot(further) | answers
            description = describer.one(reasons, "and")
            key = "offer_plural" if describer.is_plural(reasons) else "offer"
            yield self._reply(key, message.attempt, name=subject, description=description)
        elif introduced and NAME in message.asked:
            yield self._reply("called", name=subject)
        elif introduced and message.lead != "nothing_more":
            yield self._reply("offer_bare", message.attempt, name=subject)
        yield from self._answers(subject, answers, message, introduced)
        if message.namesakes:
            yield self._namesakes(subject, message)

    def _namesakes(self, name: str, message: Message) -> str:
        marks = [item for marks in message.namesakes for item in marks]
        words = self._describer.words(marks[0].slot) if marks else None
        values = list(dict.fromkeys(item.value or "" for item in marks))
        told = words.worded("phrase", values, "and") if words else ""
        key = (
            "namesake"
            if message.total == 1
            else "namesakes"
            if message.total <= len(values)
            else "namesakes_some"
        )
        return self._reply(key, name=name, total=f"{message.total:,}", marks=told).replace(", .", ".")

    def _answers(
        self, name: str, answers: dict[str, list[Item]], message: Message, named: bool
    ) -> Iterator[str]:
        clauses: list[str] = []
        remarks, afterwards = [], []
        verdicts = set(message.verdicts)
        for slot, group in answers.items():
            words = self._describer.words(slot)
            if not (values := [item.value for item in group if item.value and item.value != NONE]):
                afterwards.append(words.say("missing", name=name))
                verdicts = verdicts if slot not in (item.slot for item in message.checked) else set()
                continue
            if _is_sentence(values[0], words.label):
                remarks.append(" ".join(values))
            elif predicate := words.worded("predicate", values, "and"):
                clauses.append(f"{'it' if named else name} {predicate}")
                if words.profile.is_yes_no and len(answers) == 1 and message.asked and not message.checked:
                    verdicts = {words.value(values[0]) == "yes"}
            else:
                clauses.append(words.worded("fact_again" if named else "fact", values, "and", name=name))
            named = named or bool(clauses)
        if clauses:
            key = "answer" if len(verdicts) != 1 else "yes" if True in verdicts else "no"
            for start in range(0, len(clauses), _MAX_CLAUSES):
                *first, last = clauses[start : start + _MAX_CLAUSES]
                joined = f"{', '.join(first)}, and {last}" if first else last
                yield self._reply("answer" if start else key, answer=joined)
        for remark in remarks:
            yield self._reply("remark_again" if named else "remark", name=name, value=remark)
            named = True
        yield from afterwards

    def _no_match(self, constraints: Sequence[Item], exhausted: bool, message: Message) -> Iterator[str]:
        describer, attempt = self._describer, message.attempt
        yield self._reply(
            "no_other" if exhausted else "no_match", attempt, description=describer.describe(constraints)
        )
        yield from self._relaxations(constraints, message.relaxations)
        if message.relaxations and message.relaxations[0].also:
            yield self._reply("widen", attempt)
        elif message.relaxations:
            yield describer.words(message.relaxations[0].slot).say("relax", attempt)
        elif not message.pending and message.acts[-1].type == "inform":
            yield self._reply("try_again", attempt)

    def _relaxations(self, constraints: Sequence[Item], relaxations: Sequence[Relaxation]) -> Iterator[str]:
        for key, relaxation in zip(("relaxation", "relaxation_also"), relaxations):
            description, first = self._relaxed(constraints, relaxation), key == "relaxation"
            if relaxation.also or (relaxation.values and len(description) <= _LONG_DESCRIPTION):
                yield self._reply(key, description=description)
                continue
            if first and relaxation.values:  # the search has just been read out, so only the difference is
                kind = [item for item in constraints if item.slot == self._describer.type_slot]
                key = "closest" if relaxation.matches == 1 else "closest_several"
                yield self._reply(key, description=self._relaxed(kind, relaxation))
            elif first:
                label = self._describer.words(relaxation.slot).label
                yield self._reply("relaxation_unrecorded", description=description, label=label)
            return

    def _relaxed(self, constraints: Sequence[Item], relaxation: Relaxation) -> str:
        """What would match. The values are only the commonest, so no count is claimed for them."""
        kept = [item for item in constraints if item.slot not in (relaxation.slot, *relaxation.also)]
        instead = [Item(relaxation.slot, value) for value in relaxation.values[:3]]
        if relaxation.matches == 1:
            return self._describer.one([*kept, *instead], "and")
        return self._describer.describe([*kept, *instead], many=True)


def _wanted(nouns: Sequence[str]) -> str:
    return listed(nouns, "or") if is_plural(nouns[0]) else with_article(listed(nouns, "or"))


def _venue_name(items: Sequence[Item]) -> str | None:
    names = (item.value for item in items if item.slot == NAME and item.op == "=")
    return next((name for name in names if name not in (NONE, DONTCARE)), None)


def _has(message: Message, act_type: str) -> bool:
    return any(act.type == act_type for act in message.acts)


def _is_sentence(value: str, label: str) -> bool:
    words = value.split()
    return len(words) > 3 and (value.endswith((".", "!", "?")) or value.lower().startswith(f"the {label} "))


def _merged(acts: Sequence[Act]) -> list[Act]:
    """Logs spread one statement over several acts: `select(food=a)|select(food=b)`."""
    merged: list[Act] = []
    for act in acts:
        renames = any(item.slot == NAME and item.op == "=" for item in act.items)
        if (
            merged
            and act.type == merged[-1].type
            and act.type in ("inform", "select", "confirm")
            and not renames
        ):
            merged[-1] = Act(act.type, merged[-1].items + act.items)
        else:
            merged.append(act)
    return merged
