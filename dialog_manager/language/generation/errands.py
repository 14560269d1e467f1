"""A whole reply in words: a task's part by its own `Generation`, and what belongs to the errand around it."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

from dialog_manager.acts import NAME, NONE, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.language.errands.senses import noun_of
from dialog_manager.language.generation import Generation, times
from dialog_manager.language.generation.forms import FormWords, label_of
from dialog_manager.language.generation.phrasebook import Phrasebook
from dialog_manager.language.generation.values import as_name
from dialog_manager.language.grammar import capitalised, listed, with_article
from dialog_manager.language.message import Message
from dialog_manager.moves import find, items_of, moves_in, offered_name, unqualified

_OWN = frozenset({"answer", "focus", "next", "lacking", "distance", "nobody", "handover", "again"})


class ErrandGeneration:
    def __init__(self, domain: Domain, generation: Callable[[str], Generation]) -> None:
        """`generation` gives that of a task."""
        self._domain, self._generation = domain, generation
        self._has_table = bool(
            domain.parts or domain.ontology.database or len(domain.venues) or not domain.actions
        )

    @cached_property
    def _book(self) -> Phrasebook:
        return Phrasebook(self._domain)

    def say(self, message: Message) -> str:
        acts = message.acts
        cut = next((at for at, act in enumerate(acts) if act.type == "acting"), len(acts))
        own, form = acts[:cut], Message(acts[cut:])
        task = next((item.slot for item in items_of(own, "focus")), None)
        if not self._domain.parts and self._has_table:
            task = next(iter(self._domain.tasks))
        sentences = [
            *self._call(own),
            *(self._about_task(task, own, bool(form.acts)) if task else self._opening(own)),
        ]
        sentences += self._form(form)
        if not form.has("request") and not form.has("confirm"):
            sentences += (
                self._book.reply("next", wanted=with_article(self._noun(item.slot)))
                for item in items_of(own, "next")
            )
        return " ".join(map(capitalised, filter(None, sentences)))

    def _noun(self, task: str) -> str:
        return noun_of(task, self._domain.parts[task]) if task in self._domain.parts else task

    def _form(self, form: Message) -> Iterator[str]:
        for item in form.items("cannot"):
            yield self._book.reply(f"cannot_{item.slot}")
            if item.slot == "change" and self._domain.ontology.handover:
                yield self._book.reply("ask_for_person")
        if action := self._domain.actions.get(next(iter(form.slots("acting")), "")):
            yield from FormWords(self._book, action).sentences(form)
        else:
            yield from (self._book.reply(act.type) for act in form.acts if act.type in ("reqmore", "bye"))

    def _call(self, acts: Acts) -> Iterator[str]:
        for item in items_of(acts, "answer"):
            if answer := self._domain.answers.get(item.slot):  # a logged one may be gone by now
                yield answer.text if answer.text.rstrip("\"')”")[-1:] in ".?!" else f"{answer.text}."
        if find(acts, "handover"):
            to = self._domain.ontology.handover
            key = "handover_after_failure" if find(acts, "again") else "handover"
            yield self._book.reply(key, person=to if isinstance(to, str) else "a person")
        if find(acts, "nobody"):
            yield self._book.reply("nobody")
        for item in items_of(acts, "lacking"):
            yield self._book.reply("no_position" if item.value == "@here" else "no_landmark")

    def _opening(self, acts: Acts) -> Iterator[str]:
        """Where no task is in focus, or there is no table."""
        nouns = [with_article(self._noun(task)) for task in self._domain.parts]
        able = (
            [f"find {listed(nouns, 'or')}"] if nouns else list(map(label_of, self._domain.actions.values()))
        )
        for act in () if find(acts, "nobody") else acts:
            if act.type == "hello":
                yield (
                    self._book.reply("hello")
                    if "hello" in self._domain.ontology.wording
                    else self._book.reply("hello_errands", able=listed(able, "or"))
                )
            elif act.type == "request":
                yield self._book.reply("which_task", able=listed(able, "or"))
            elif act.type in ("restart", "repeat", "reqmore", "bye"):
                yield self._book.reply(act.type)
            elif act.type == "lead":
                yield from (self._book.reply(item.slot) for item in act.items)
            elif act.type == "unsupported":
                yield self._book.reply("cannot_help")

    def _about_task(self, task: str, said: Acts, goes_on: bool) -> Iterator[str]:
        """Hours and distances have sentences of their own."""
        domain = self._domain.tasks[task]
        acts = tuple(
            act
            for act in said
            if act.type not in _OWN and not (act.type == "unsupported" and find(said, "nobody"))
        )
        acts = unqualified(acts, task) if self._domain.parts else acts
        apart = domain.ontology.of_kind("hours", "place") if (name := offered_name(acts)) else []
        told = [(act.type, item) for act in acts for item in act.items if item.slot in apart]
        if told:
            kept = (
                replace(act, items=tuple(item for item in act.items if item.slot not in apart))
                for act in acts
            )
            acts = tuple(act for act, whole in zip(kept, acts) if act.items or not whole.items)
            bare = all(item.slot == NAME for item in items_of(acts, "inform"))
            if (
                any(kind == "asked" for kind, _ in told)
                and not find(acts, "asked")
                and (bare or not find(acts, "new"))
            ):
                acts = tuple(act for act in acts if act.type != "inform")
        if goes_on:  # "let's start over" needs no invitation after it
            acts += (Act("attempt", (Item("", "1"),)),) * bool(find(acts, "restart"))
        if moves_in(acts) or Message(acts).standing or (acts and all(act.type == "lead" for act in acts)):
            yield self._generation(task).say(Message(acts))
        subject = "it" if offered_name(acts) else name and as_name(name)
        for item in (item for kind, item in told if kind == "inform"):
            yield self._hours(subject or "it", item, {kind for kind, _ in told})
            subject = "it"
        for item in items_of(said, "distance"):
            known = (item.value or "").isdecimal()
            yield (
                self._book.reply("distance", name=subject, distance=times.distance(int(item.value or 0)))
                if known
                else self._book.reply("no_distance", name=subject)
            )

    def _hours(self, name: str, fact: Item, remarks: set[str]) -> str:
        if fact.value == NONE:
            return self._book.reply("no_hours", name=name)
        if (when := times.opening_hours(fact.value or "")) is None:
            return self._book.reply("hours_as_written", name=name, value=fact.value)
        key = next(
            (key for key in ("yes", "no") if key in remarks),
            "hours_unmet" if "unmet" in remarks else "answer",
        )
        return self._book.reply(key, answer=f"{name} is {when}")
