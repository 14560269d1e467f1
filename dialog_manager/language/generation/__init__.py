"""The system's acts as English sentences."""

from collections.abc import Iterator, Sequence

from dialog_manager.acts import DONTCARE, NAME, NONE, THIS, Act, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.language.anaphora import HIGHER, HIGHEST, LOWER, LOWEST, points_back
from dialog_manager.language.generation.dead_ends import no_match
from dialog_manager.language.generation.offers import about_venue
from dialog_manager.language.generation.phrasebook import Phrasebook
from dialog_manager.language.grammar import capitalised, listed, one_of
from dialog_manager.language.message import Message
from dialog_manager.moves import by_slot

_QUESTIONS = ("request", "confirm", "select", "confreq")


class Generation:
    def __init__(self, domain: Domain) -> None:
        self._book = Phrasebook(domain)
        self._describer, self._reply = self._book.describer, self._book.reply

    def say(self, message: Message) -> str:
        moves, leads = _merged(message.moves), message.slots("lead")
        sentences = [self._reply(key) for key in leads]
        for item in message.items("ignored"):
            sentences.append(self._not_known(item, 0))
        for act in message.acts:
            if act.type == "inapplicable" and act.items[1:]:
                label, kinds = self._describer.words(act.items[0].slot).label, act.items[1:]
                described = self._describer.describe(kinds, many=True)
                sentences.append(self._reply("inapplicable", label=label, kinds=described))
        if message.has("noted") and moves and moves[0].type == "request":
            sentences.append(self._acknowledgement(message))
        for act in moves:
            invites = act.type == "reqmore" and not {"no_venue", "change"}.isdisjoint(leads)
            sentences += [self._reply("hello_again")] if invites else self._sentences(act, message)
        standing = _merged(message.standing)
        for act in standing:
            invitation = "invite_by" if message.has("unknown") else "invite"
            sentences += [self._reply(invitation)] if act.type == "hello" else self._sentences(act, message)
        if (
            not standing
            and len(moves) == 1
            and moves[0].type in ("repeat", "restart")
            and not message.attempt
        ):
            sentences.append(self._reply("rephrase" if moves[0].type == "repeat" else "invite"))
        return " ".join(map(capitalised, sentences or [self._reply("reqmore", message.attempt)]))

    def _acknowledgement(self, message: Message) -> str:
        noted = message.items("noted")
        if all(item.value == DONTCARE for item in noted):
            return self._reply("noted", message.attempt)
        return self._reply("acknowledge", message.attempt, description=self._describer.one(noted))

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
            key = "unsupported_question" if message.has("asked") else "unsupported_offer"
            yield self._reply(key, message.attempt, name=self._describer.name(name))
        elif act.type == "unsupported" and len(message.moves) > 1:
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
        stated = [item for item in dict.fromkeys(act.items) if item.value not in (None, NONE)]
        open_slots = [item.slot for item in act.items if item.value is None]
        wanted = [item for item in stated if item.value != DONTCARE]
        if open_slots:
            if wanted:
                yield self._reply("acknowledge", attempt, description=describer.one(wanted))
            if message.has("options") and act in message.moves and open_slots != [NAME]:
                yield self._reply("pick" if message.total > 1 else "pick_one")
                return
            yield from (describer.words(slot).say("request", attempt) for slot in open_slots)
            yield from self._examples(open_slots[-1], message)
        elif act.type == "select" and len(stated) > 1:
            first, *others = map(self._choice, stated)
            if first.startswith(noun := f"{describer.one(())} "):  # "a hotel in Soho or one in Chelsea"
                others = [f"one {each[len(noun) :]}" if each.startswith(noun) else each for each in others]
            yield self._reply("select", attempt, choices=listed([first, *others], "or"))
        elif len(wanted) == 1 and wanted[0].slot == NAME and wanted[0].op == "=":
            yield self._reply("confirm", attempt, description=describer.name(wanted[0].value or ""))
        elif wanted:
            yield self._reply("confirm", attempt, description=describer.one(wanted))
        elif stated:
            waived = listed([describer.words(item.slot).say("waived") for item in stated])
            yield self._reply("confirm_any", attempt, waived=waived)

    def _choice(self, item: Item) -> str:
        words = self._describer.words(item.slot)
        if item.value == DONTCARE:
            return f"any {words.label}" if words.is_noun else "either"
        if item.op == "=" and item.slot == NAME:
            return words.value(item.value or "")
        return self._describer.one([item])

    def _examples(self, slot: str, message: Message) -> Iterator[str]:
        if examples := [item.value or "" for item in message.items("examples") if item.slot == slot]:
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
            key = "options_more" if message.has("continued") else key
            choices = listed(shown, "and" if more or slot == NAME else "or")
            if len(shown) > 2 and any(", " in each for each in shown):
                choices = "; ".join([*shown[:-1], f"and {shown[-1]}"])
            about = {"label": words.label, "topic": words.topic, "total": f"{message.total:,}"}
            yield self._reply(key, message.attempt, choices=choices, **about)

    def _unknown(self, item: Item, message: Message) -> Iterator[str]:
        yield self._lost_reference(item) if points_back(item) else self._not_known(item, message.attempt)
        if not message.has("request"):
            yield from self._examples(item.slot, message)
        if kept := [self._describer.words(i.slot).value(i.value or "") for i in message.items("kept")]:
            yield self._reply("kept", kept=listed(kept, "or"))

    def _not_known(self, item: Item, attempt: int) -> str:
        words = self._describer.words(item.slot)
        if item.slot == THIS and item.value:
            return self._reply("unknown_word", attempt, value=item.value)
        searchable = item.slot in self._describer.slots and words.profile.slot.is_goal
        if item.value in (None, NONE, DONTCARE) or words.profile.is_yes_no or not searchable:
            return self._reply("unknown_word", attempt, value=words.label)
        if item.op == "=" and (words.profile.is_number or words.profile.kind == "near"):
            return self._reply("no_match", attempt, description=self._describer.describe([item]))
        if not words.is_noun:
            return self._reply("no_match", attempt, description=self._describer.describe([item]))
        label = self._describer.entity if item.slot == NAME else one_of(words.label)
        return self._reply("unknown", attempt, label=label, value=item.value)

    def _lost_reference(self, item: Item) -> str:
        words = self._describer.words(item.slot)
        if item.value in (LOWEST, HIGHEST):
            return self._reply("no_ranking")
        if item.value not in (LOWER, HIGHER):
            return self._reply("no_such_offer" if item.slot == NAME else "no_standard", label=words.label)
        if words.profile.kind in ("price", "price_level"):
            return self._reply("no_cheaper" if item.value == LOWER else "no_dearer")
        return self._reply("no_lower" if item.value == LOWER else "no_higher", label=words.label)

    def _inform(self, items: Sequence[Item], message: Message) -> Iterator[str]:
        facts = [item for item in items if item.slot != NAME and item.value is not None]
        if Item(NAME, NONE) not in items:
            return about_venue(self._book, _venue_name(items), facts, message)
        exhausted = any(item.slot == NAME and item.op == "!=" for item in items)
        return no_match(self._book, facts, exhausted, message)


def _venue_name(items: Sequence[Item]) -> str | None:
    names = (item.value for item in items if item.slot == NAME and item.op == "=")
    return next((name for name in names if name not in (NONE, DONTCARE)), None)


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
