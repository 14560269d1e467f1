"""What is said about an action: questions, the read-back, and the outcome."""

from collections.abc import Iterator, Sequence

from dialog_manager.acts import Item
from dialog_manager.domain.actions import Action
from dialog_manager.domain.kinds import KINDS, date
from dialog_manager.language.errands.purposes import counts_people, nouns_of
from dialog_manager.language.generation import times
from dialog_manager.language.generation.phrasebook import Phrasebook
from dialog_manager.language.generation.values import as_name
from dialog_manager.language.grammar import is_plural, listed, one_of, with_article
from dialog_manager.language.message import Message
from dialog_manager.language.wording import fill

_PLAIN_LABELS = ("date", "day", "time", "caller", "name", "phone", "phone number", "customer", "guest")
_WITHOUT_A_VENUE = {"order": "place an order", "book": "make a booking"}
_JOINTS = {"date": "on", "time": "at", "person": "in the name of", "phone": "phone number"}
_OPTIONS_READ_OUT = 6


def label_of(action: Action) -> str:
    name = action.name.rpartition(".")[2].replace("_", " ")
    return action.section.label or (name if action.task else _WITHOUT_A_VENUE.get(name, name))


class FormWords:
    def __init__(self, book: Phrasebook, action: Action) -> None:
        self._reply, self._action, self.label = book.reply, action, label_of(action)

    def sentences(self, message: Message) -> Iterator[str]:
        again = int(next((item.value or 0 for item in message.items("again")), 0))
        for act in message.acts:
            if act.type == "request" and act.items:
                yield from self._request(act.items[0].slot, again, message)
            elif act.type == "confirm":
                yield from self._confirm(act.items, again, message)
            elif act.type == "done":
                agreed = self._described(message.items("agreed"), message, self.label.partition(" ")[2])
                yield self._reply("done", what=agreed)
                yield from (self._reply("reference", reference=item.value) for item in act.items[1:])
            elif act.type == "failed":
                yield self._reply("failed", action=self.label)
                yield from (self._reply("answer", answer=item.value) for item in act.items[1:])
            elif act.type == "propose":
                yield self._reply(
                    "propose", values=listed([self._value(item, message) for item in act.items])
                )
            elif act.type == "invalid":
                yield self._invalid(act.items[0], message)
            elif act.type == "unusable":
                yield self._reply("unusable", label=self._noun(act.items[0].slot))
            elif act.type == "unsupported":
                kinds = with_article(listed(self._action.section.applies_to, "or"))
                yield self._reply("elsewhere", action=self.label, kinds=kinds)
            elif act.type == "help":
                needed = listed([f"the {self._noun(name)}" for name in self._action.inputs] or ["a yes"])
                yield self._reply("form_help", action=self.label, needed=needed)
            elif act.type == "cancel":
                yield self._reply(
                    "called_off_unconfirmed" if message.has("doubt") else "called_off", action=self.label
                )
            elif act.type in ("unconfirmed", "unfinished", "besides", "reqmore", "bye"):
                yield self._reply(act.type)

    def _noun(self, name: str) -> str:
        if (slot := self._action.inputs.get(name)) is None:
            return name
        if slot.kind in ("person", "phone") and not slot.label:
            return "name" if slot.kind == "person" else "phone number"
        noun = nouns_of(name, slot)[0]
        return f"number of {noun}" if slot.kind == "number" and is_plural(noun) else noun

    def _request(self, name: str, again: int, message: Message) -> Iterator[str]:
        if (slot := self._action.inputs.get(name)) is None:
            yield self._reply("change_after" if message.has("failed") else "change_what")
            return
        label, kind = nouns_of(name, slot)[0], "people" if counts_people(name, slot) else slot.kind
        if (kind in ("date", "time") and label not in _PLAIN_LABELS) or (
            kind == "number" and not is_plural(label)
        ):
            kind = "text"
        kind = "choice" if kind == "text" and slot.values else kind
        own = slot.wording.get("request")
        yield (
            fill(own, {"label": label}, again)
            if own
            else self._reply(f"ask_{kind}", min(again, 1 + (again + 1) % 2), label=label)
        )
        if kind == "choice" and (again or len(slot.values) <= 4):
            yield self._reply("choices", choices=listed(slot.values[:_OPTIONS_READ_OUT], "or"))

    def _confirm(self, items: Sequence[Item], again: int, message: Message) -> Iterator[str]:
        if message.has("unconfirmed"):
            yield self._reply("retry")
        elif len(items) == len(self._action.section.needs):
            yield self._reply("read_back", min(again, 1), request=self._described(items, message, self.label))
        else:
            yield self._reply("check", again, value=listed([self._phrase(item, message) for item in items]))

    def _described(self, items: Sequence[Item], message: Message, head: str) -> str:
        """ "Book a table at Sprout for 2 people on Sunday 14 March at 8 pm, in the name of Ada Okafor"."""
        inputs = self._action.inputs
        venue = [as_name(item.value or "") for item in items if item.slot == self._action.venue]
        said = [head, *(f"at {name}" if " " in self.label else name for name in venue)]
        later: list[str] = []
        for item in (item for item in items if item.slot != self._action.venue):
            phrase = self._phrase(item, message)
            flows = phrase.startswith(("for ", "on ", "at ")) and item.slot in inputs
            (said if flows else later).append(phrase)
        return ", ".join(filter(None, [" ".join(filter(None, said)), *later]))

    def _value(self, item: Item, message: Message) -> str:
        value, slot = item.value or "", self._action.inputs.get(item.slot)
        if slot and slot.kind == "date" and (day := date.day_of(value)):
            return date.said(day, message.has("dated"))
        return KINDS[slot.kind].written(slot, value) if slot else value

    def _phrase(self, item: Item, message: Message) -> str:
        value, slot = self._value(item, message), self._action.inputs.get(item.slot)
        if item.slot == self._action.venue:
            return f"at {as_name(value)}"
        if slot is None:
            return f"{item.slot.rpartition('.')[2].replace('_', ' ')} {value}"
        label = nouns_of(item.slot, slot)[0]
        if own := slot.wording.get("phrase"):
            return fill(own, {"value": value, "label": label})
        if counts_people(item.slot, slot):
            return f"for {value} {'person' if value == '1' else 'people'}"
        if slot.kind == "number" and is_plural(label):
            return f"for {value} {one_of(label) if value == '1' else label}"
        if slot.kind == "boolean":
            return f"{'with' if value == 'yes' else 'without'} {label}"
        if slot.kind in _JOINTS and (label in _PLAIN_LABELS or slot.kind == "phone"):
            return f"{_JOINTS[slot.kind]} {value}"
        return f"{label} {value}" if slot.kind != "text" or not slot.values else f"{value} as the {label}"

    def _invalid(self, item: Item, message: Message) -> str:
        reason, value = message.items("because")[0], self._value(item, message)
        if reason.slot == "closed":
            return self._reply("invalid_closed", hours=times.opening_hours(reason.value or ""))
        limit = self._value(Item(item.slot, reason.value), message) if reason.value else ""
        timed = item.slot in self._action.inputs and self._action.inputs[item.slot].kind != "number"
        cause = {"min": "early", "max": "late"}.get(reason.slot, reason.slot) if timed else reason.slot
        key = f"invalid_{cause}"
        return self._reply(key, value=value, limit=limit, label=self._noun(item.slot))
