"""From words to acts in any domain, with each table's understander and the readers of this package."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from dialog_manager.acts import GREETING, NAME, NULL, THIS, Act, Acts, Hypothesis, Item, NBest
from dialog_manager.domain.actions import Action
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Ontology, Slot
from dialog_manager.domain.reading import no_venues
from dialog_manager.language.anaphora import SAME
from dialog_manager.language.errands import bookings, counts, requests
from dialog_manager.language.errands.dates import WEEKDAY, take_dates
from dialog_manager.language.errands.inputs import InputReader
from dialog_manager.language.errands.joining import (
    at_same_venue,
    one_inform,
    together,
    without_any,
    without_noise,
)
from dialog_manager.language.errands.keypad import read_keys
from dialog_manager.language.errands.opening import Opening
from dialog_manager.language.errands.places import NEAR, Journeys, Nearness
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import noun_of, weekday_slot
from dialog_manager.language.errands.tasks import Part, Tasks, two_searches
from dialog_manager.language.errands.times import take_times
from dialog_manager.language.errands.timetable import Timetable
from dialog_manager.language.errands.words import N, Words
from dialog_manager.language.understander import Context, Understander
from dialog_manager.language.understanding.claims import summed
from dialog_manager.language.understanding.encoder import find_encoder
from dialog_manager.moves import find, items_of, offered_name, qualified, wishes, without

if TYPE_CHECKING:
    from dialog_manager.language.errands.answers import Answers

Readings = list[tuple[Acts, float]]
_CERTAIN: Readings = [((), 1.0)]
_READINGS = 4  # of each part of an utterance that has several
_READINGS_ALONE = 16  # a long turn has many, and each that is cut takes from the wishes that they share
_LISTS = Act("options"), Act("options", (Item(NAME),))
_SHARED = {
    "area": "area|(?:part|section|side) of (?:the )?(?:town|city)|neighbou?rhood|location",
    "price": "price(?: range)?",
    "day": "day|date",
}
_OF_THE_FORM = r"\b(?:(?:to)?day|date|week(?:end)?|month|time|night|evening|name|spelling)s?\b"


class _Table:
    def __init__(self, domain: Domain, landmarks: Mapping[str, Domain], day_first: bool) -> None:
        self.opening, self.timetable = Opening(domain, day_first), Timetable(domain, day_first)
        self.journeys, self.nearness = Journeys(domain), Nearness(domain, landmarks)


class ErrandReader:
    """Holds nothing of any dialogue. `understander` gives that of a task, and `make` a new one."""

    def __init__(
        self,
        domain: Domain,
        understander: Callable[[str], Understander],
        make: Callable[[Domain], Understander],
    ) -> None:
        self._domain, self._understander, self._make = domain, understander, make
        tasks = domain.tasks
        self._day_first = not (domain.ontology.timezone or "").startswith(("America/", "US/"))
        landmarks = {name: task for name, task in tasks.items() if task.ontology.of_kind("place")}
        self._tables = {name: _Table(task, landmarks, self._day_first) for name, task in tasks.items()}
        self._cues = [
            requests.ActionCues(action, tasks[action.task].ontology.entity if action.task else "")
            for action in domain.actions.values()
        ]
        self._inputs = {
            name: InputReader(action, self._day_first, self._is_known)
            for name, action in domain.actions.items()
        }
        self._choosers: dict[str, Understander | None] = {}

    @cached_property
    def _tasks(self) -> Tasks:
        return Tasks(self._domain.tasks)

    def _is_known(self, text: str) -> bool:
        tasks = self._domain.tasks.values()
        return any(
            task.position(slot, text) is not None for task in tasks for slot in task.ontology.goal_slots
        )

    def keys(self, keys: str, scene: Scene) -> NBest:
        context = scene.context(scene.focus) if scene.focus else Context()
        read = read_keys(keys, scene, context.said, self._day_first)
        return self._errand([(read, 1.0)], scene) if isinstance(read, str) else (Hypothesis(read),)

    @cached_property
    def _answers(self) -> "Answers | None":
        if not (answers := self._domain.answers):
            return None
        from dialog_manager.language.errands.answers import MOST_WORDS, Answers

        encoder = find_encoder()
        return Answers(answers, partial(encoder.phrases, most_words=MOST_WORDS) if encoder else None)

    def understand(self, texts: Sequence[tuple[str, float]], scene: Scene) -> NBest:
        if self._answers is None:
            return self._errand(texts, scene)
        split = [(*self._questions(self._answers, text, scene), p) for text, p in texts[:_READINGS]]
        if not any(asked for asked, _, _ in split):
            return self._errand(texts, scene)
        return summed(
            ((*asked, *(without_noise(each.acts) if asked else each.acts)) or NULL, p * each.score)
            for asked, rest, p in split
            for each in (self._errand([(rest, 1.0)], scene) if rest else (Hypothesis(()),))
        )

    def _questions(self, answers: "Answers", text: str, scene: Scene) -> tuple[Acts, str]:
        """The owner's answers that its sentences ask for, and the other sentences."""

        opening = scene.action is None and not (scene.focus and scene.context(scene.focus).last != GREETING)

        def asked(words: str, alone: bool) -> str | None:
            heard = self._errand([(words, 1.0)], scene)
            return answers.asked_for(words, heard[0].acts if heard else (), alone, opening)

        sentences = re.split(r"(?<=\w{3}[.?!])\s+", text.strip(), maxsplit=_READINGS)
        names = [asked(each, False) if sentences[1:] and each.count(" ") > 1 else None for each in sentences]
        if not any(names):
            sentences, names = [text], [asked(text, True)]
        rest = " ".join(sentence for sentence, name in zip(sentences, names) if name is None)
        return tuple(Act("answer", (Item(name),)) for name in dict.fromkeys(names) if name), rest

    def _errand(self, texts: Sequence[tuple[str, float]], scene: Scene) -> NBest:
        readings = [self._read(text, scene) for text, _ in texts]
        if scene.focus and not self._domain.parts and all(each is None for each in readings):
            return self._understander(scene.focus).understand(texts, scene.context(scene.focus))
        return summed(
            (acts or NULL, probability * score)
            for (text, probability), own in zip(texts, readings)
            for acts, score in own or self._left(Words(text), scene.focus or "", scene)
        )

    def _read(self, text: str, scene: Scene) -> Readings | None:
        """None if all of it is for the understander of the one table."""
        words = Words(text)
        if words.take(requests.HANDOVER):
            return [((Act("handover"),), 1.0)]
        if scene.waiting and words.find(
            r"^\W*(?:(?:ok(?:ay)?|and|now|go|the)\W+)*(?:next"
            r"|go on|carry on|continue)(?: one)?(?:,? please)?\W*$"
        ):
            return [((Act("ack"),), 1.0)]
        if self._domain.parts:
            parts = self._tasks.split(text, scene.focus)
        else:
            parts = [Part(scene.focus, each) for each in two_searches(text, self._domain)]
        read = [
            self._part(part, scene, later=at > 0 and not self._domain.parts, alone=not parts[1:])
            for at, part in enumerate(parts)
        ]
        if read == [None]:
            return None
        options = product(
            *((each or _CERTAIN)[: _READINGS if read[1:] else None] for each in read[:3]),
            *((each or _CERTAIN)[:1] for each in read[3:]),
        )
        return [(together([acts for acts, _ in choice]), prod(p for _, p in choice)) for choice in options]

    def _part(self, part: Part, scene: Scene, later: bool, alone: bool) -> Readings | None:
        several, task = bool(self._domain.parts), part.task
        if task is None:
            task = next((cues.action.task for cues in self._cues if cues.take(Words(part.text))), None)
        words = Words(part.text)
        if task is None:
            return self._without_task(words, scene)
        table, context = self._tables[task], scene.context(task)
        own = (
            *(self._shared(words, task) if several else ()),
            *table.opening.read(words, scene, context, not (several or self._cues)),
        )
        form = () if later else self._form(words, task, scene)
        unbookable = several and not form and not scene.question
        particulars = unbookable and bookings.take_particulars(words)
        if find(context.heard, "prefer") and words.take(r"\bthe other one\b"):  # we chose it, and not they
            own += (Act("reqalts"),)
        if several and not table.journeys.is_route:
            self._tasks.take_home(words)
        own += table.nearness.read(words, later or several) + table.journeys.read(
            words, context, scene.wishes(task)
        )
        own += table.timetable.read(
            words, scene, context, scene.wishes(task) if not find(own, "inform") else ()
        )
        particulars = particulars or (unbookable and bookings.names_an_hour(words))
        books = unbookable and (particulars or bookings.asks_to_book(words))
        if books:
            take_times(words, scene.now)
            particulars = bool(counts.take_implied(words)) or particulars
        if several and (
            days := take_dates(words if books else Words(words.text), scene.now.date(), self._day_first)
        ):
            form += (Act("about", (Item(THIS, days[-1].value),)),) * (
                weekday_slot(self._domain.tasks[task]) is None
            )
        if alone and not (several or words.is_touched or scene.question) and len(self._domain.venues):
            return None
        action = (
            self._domain.actions.get(items_of(form, "perform")[0].slot)
            if find(form, "perform")
            else scene.action
        )
        chosen = self._choices(words, action, scene) if action and action.task in (None, task) else None
        readings, stays = [], self._is_for_form(words, form, task, scene)
        for acts, score in chosen or self._left(words, task, scene):
            acts = at_same_venue(acts) if stays else acts
            acts = without_noise(without_any(acts)) if own or form or particulars else acts
            acts = one_inform((*acts, *own)) if own else acts
            if table.journeys.is_route and find(
                own, "inform"
            ):  # a list of train numbers tells nobody anything
                acts = tuple(act for act in acts if act not in _LISTS)
            acts += self._unbooked(acts, task, scene, particulars) if books else ()
            if later:
                acts = (Act("later", (*wishes(acts), *items_of(acts, "prefer"))),)
            elif several:
                acts = (
                    *(Act("focus", (Item(task),)),) * (part.named and task != scene.focus),
                    *(acts if chosen else qualified(acts, task)),
                )
            readings.append(((*acts, *form), score))
        return readings

    def _unbooked(self, acts: Acts, task: str, scene: Scene, particulars: bool) -> Acts:
        """To ask to book the venue on offer is to choose it. "Book a hotel in the north" is only a search."""
        context, held = scene.context(task), scene.wishes(task)
        venue = context.venue if offered_name(context.prompt) else None
        searches = find(acts, "reqalts") or any(item not in held for item in wishes(acts))
        searches = searches or (context.venue is None and not particulars)
        chosen = None if venue is None or searches else self._domain.tasks[task].venues.cell(venue, NAME)[0]
        refused = (particulars or not searches) and not find(acts, "unsupported")
        return (Act("unsupported"),) * refused + (Act("about", (Item(NAME, chosen),)),) * bool(chosen)

    def _is_for_form(self, words: Words, form: Acts, task: str, scene: Scene) -> bool:
        """Whether a "next" or an "other" in this turn is said of an input, and not of the venue."""
        if scene.action is None or not (find(form, "inform", "deny") or words.find(_OF_THE_FORM)):
            return False
        nouns = (noun_of(task, self._domain.tasks[task]), *scene.action.section.applies_to, "place", "venue")
        return not words.find(rf"\b(?:(?:some|any|else)where|(?:{'|'.join(map(re.escape, nouns))})s?)\b")

    def _left(self, words: Words, task: str, scene: Scene) -> Readings:
        if words.is_spent_but(self._domain.tasks[task].ontology.entity):
            return _CERTAIN
        text = self._tasks.without_name(task, words.rest) if self._domain.parts else words.rest
        context = scene.context(task)
        if scene.question:  # so that "four" or "any" is not taken as an answer to the search's last question
            context = replace(context, prompt=(Act("reqmore"),))
        heard = self._understander(task).understand([(text, 1.0)], context)
        return [(each.acts, each.score) for each in heard[:_READINGS_ALONE]] or _CERTAIN

    def _without_task(self, words: Words, scene: Scene) -> Readings:
        """Wishes that several tasks could meet are kept without a task, until the caller names one."""
        if form := self._form(words, None, scene):
            return [(form, 1.0)]
        self._tasks.take_home(words)
        options = {task: self._left(words, task, scene) for task in self._tables}
        sizes = {task: len(wishes(readings[0][0])) for task, readings in options.items()}
        best = max(sizes, key=sizes.__getitem__)
        if sum(count == sizes[best] for count in sizes.values()) > 1:
            return options[best]
        return [(qualified(acts, best), score) for acts, score in options[best]]

    def _shared(self, words: Words, task: str) -> Acts:
        """ "In the same area as the hotel". Without positions, "near the hotel" is that too."""
        domain = self._domain.tasks[task]
        nouns = {noun_of(name, other): name for name, other in self._domain.tasks.items()}
        other = rf"(?:the|my|our|that) (?P<task>{'|'.join(nouns)})\b"
        items = []
        for key, called in _SHARED.items():
            slot = next((name for name in domain.ontology.goal_slots if key in name.lower()), None)
            source = (
                r"\b(?:(?:in|on) )?(?:the |that )?(?:same"
                rf"|(?<=and )(?=.* as {other.replace('?P<task>', '?:')})) ?(?:{called})\b"
            )
            match = slot and words.take(source)
            if key == "day" and slot and not match and not words.find(WEEKDAY):
                match = words.take(r"\b(?:on )?that (?:day\b|(?=morning|afternoon|evening|night))")
            if key == "area" and slot and not match and not domain.ontology.of_kind("place"):
                match = words.take(rf"\b(?:{NEAR}(?= {other})|nearby|close by)")
            if slot and match:
                named = words.find(rf"(?:\b(?:as|of|for)|\0) {other}")
                items.append(Item(slot, f"@{nouns[named['task'].lower()]}" if named else SAME))
        if items:
            words.take(rf"(?:\b(?:as|of|for)|(?<=\0)) {other}")
        return (Act("inform", tuple(items)),) if items else ()

    def _form(self, words: Words, task: str | None, scene: Scene) -> Acts:
        if not self._cues:
            return ()
        is_open = scene.action is not None and bool(scene.question or not scene.has_made)
        if cancel := requests.take_cancel(words, is_open, scene.has_made):
            return cancel
        cues = sorted(
            (c for c in self._cues if c.action.task in (None, task)),
            key=lambda c: c.action is not scene.action,
        )
        asked = next(filter(None, (each.take(words) for each in cues)), ())
        if scene.has_made and not is_open and self._amends(words, task, scene, bool(asked)):
            words.take(r"(?s).+")
            return (requests.AMEND,)
        action = self._domain.actions[asked[0].items[0].slot] if asked else scene.action
        if action is None or action.task not in (None, task):
            return self._unasked(words, [each.action for each in cues], task, scene)
        verdict = requests.take_verdict(words) if scene.question and not self._asks_yes_or_no(scene) else ()
        inputs = self._inputs[action.name].read(words, scene)
        if asked and scene.is_checking and action is scene.action and not inputs:
            return verdict or (
                Act("affirm" if words.is_spent and not words.mentions(r"\?|\b(?:not|don'?t)\b") else "ack"),
            )
        return *verdict, *asked, *inputs

    def _amends(self, words: Words, task: str | None, scene: Scene, asked: bool) -> bool:
        """After a booking, "make it nine" is a change. Only a plain request starts another."""
        corrects = words.mentions(requests.INSTEAD)
        if requests.wants_another(words) or (asked and not corrects) or not (corrects or scene.amending):
            return False
        trial, asking = Words(words.rest), replace(scene, question=(Act("request"),))
        if not any(find(reader.read(trial, asking), "inform") for reader in self._inputs.values()):
            return False
        left = self._left(trial, task, scene)[0][0] if task else ()
        return not without(wishes(left), NAME, THIS)  # "actually, a hotel for tomorrow" is a new search

    @staticmethod
    def _asks_yes_or_no(scene: Scene) -> bool:
        slot = scene.action.inputs.get(scene.asked or "") if scene.action else None
        return slot is not None and slot.kind == "boolean" and not scene.is_checking

    def _unasked(self, words: Words, actions: Sequence[Action], task: str | None, scene: Scene) -> Acts:
        """ "For four at eight" asks for a table without the word."""
        if len(actions) != 1:
            return ()
        on_offer = task is not None and scene.context(task).venue is not None
        cued = words.find(rf"\bfor {N}|\b(?:make (?:it|that)|instead|actually)\b")
        if not (cued or (on_offer and counts.take_party(Words(words.rest)))):
            return ()
        action, trial = actions[0], Words(words.rest)
        inputs = self._inputs[action.name].read(trial, scene)
        domain = self._domain.tasks[action.task] if action.task else None
        kinds = (
            domain.values(domain.ontology.parent)
            if domain and domain.ontology.parent and action.section.applies_to
            else ()
        )
        wanted = (
            (*kinds, *(item.value for item in scene.wishes(action.task) if item.value in kinds))
            if action.task
            else ()
        )
        foreign = [
            kind
            for at, kind in enumerate(wanted)
            if kind not in action.section.applies_to and (at >= len(kinds) or words.mentions(rf"\b{kind}"))
        ]
        if len(items_of(inputs, "inform")) < 2 or foreign or words.mentions(r"\b(?:room|nights?|stay)\b"):
            return ()
        return Act("perform", (Item(action.name),)), *self._inputs[action.name].read(words, scene)

    def _choices(self, words: Words, action: Action, scene: Scene) -> Readings | None:
        """The inputs that have a list of values, or the free text that was asked for, if any."""
        asked = action.inputs.get(scene.asked or "")
        if words.is_spent:
            return None
        if action.name not in self._choosers:
            self._choosers[action.name] = self._chooser(action)
        readings: Readings = []
        if chooser := self._choosers[action.name]:
            heard = chooser.understand(
                [(words.rest, 1.0)], Context(prompt=scene.question or Context().prompt)
            )
            readings = [(tuple(_named(each.acts, scene.asked)), each.score) for each in heard[:_READINGS]]
        if any(item.slot in action.inputs for acts, _ in readings[:1] for item in wishes(acts)):
            return readings
        if (
            asked
            and asked.kind == "text"
            and not asked.values
            and not (
                words.is_touched
                or scene.is_checking
                or words.find(r"\?|^\W*(?:help|repeat|(?:good)?bye|start (?:over|again))\W*$|^\W*$")
            )
        ):
            return [((Act("inform", (Item(scene.asked or "", words.said.strip()),)),), 1.0)]
        return readings if action.task is None and readings else None

    def _chooser(self, action: Action) -> Understander | None:
        listed = {
            name: slot
            for name, slot in action.inputs.items()
            if slot.kind == "boolean" or (slot.kind == "text" and slot.values)
        }
        if not listed:
            return None
        slots = {NAME: Slot(role="search")} | {
            name: slot.model_copy(update={"role": "ask"}) for name, slot in listed.items()
        }
        ontology = Ontology(entity="order", slots=slots)
        return self._make(Domain(ontology, no_venues(ontology)))


def _named(acts: Acts, asked: str | None) -> Iterator[Act]:
    for act in acts:
        yield Act(
            act.type,
            tuple(
                replace(i, slot=asked) if i.slot == THIS and asked and act.type == "inform" else i
                for i in act.items
            ),
        )
