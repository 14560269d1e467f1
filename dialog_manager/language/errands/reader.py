"""From words to acts in any domain, with each table's understander and the readers of this package."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from dialog_manager.acts import GREETING, NAME, NULL, THIS, Act, Acts, Hypothesis, Item, NBest
from dialog_manager.domain.domain import Domain
from dialog_manager.language.errands import bookings, requests
from dialog_manager.language.errands.forms import FormReader
from dialog_manager.language.errands.inputs import InputReader
from dialog_manager.language.errands.joining import (
    Readings,
    at_same_venue,
    one_inform,
    together,
    without_any,
    without_noise,
)
from dialog_manager.language.errands.keypad import read_keys
from dialog_manager.language.errands.model import Judge, each_way
from dialog_manager.language.errands.opening import Opening
from dialog_manager.language.errands.places import Journeys, Nearness
from dialog_manager.language.errands.roles import take_days
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import weekday_slot
from dialog_manager.language.errands.sharing import take_shared
from dialog_manager.language.errands.tasks import Part, Tasks, two_searches
from dialog_manager.language.errands.timetable import Timetable
from dialog_manager.language.errands.words import Words
from dialog_manager.language.understander import Context, Understander
from dialog_manager.language.understanding.claims import summed
from dialog_manager.language.understanding.encoder import find_encoder
from dialog_manager.moves import find, items_of, qualified, wishes

if TYPE_CHECKING:
    from dialog_manager.language.errands.answers import Answers

_CERTAIN: Readings = [((), 1.0)]
_READINGS = 4  # of each part of an utterance that has several
_READINGS_ALONE = 16  # a long turn has many, and each that is cut takes from the wishes that they share
_NOT_OF_A_JOURNEY = Act("options"), Act("options", (Item(NAME),)), Act("bye")
"""A list of train numbers tells nobody anything, and "I'm leaving", with its date cut out, is no goodbye."""


class _Table:
    def __init__(self, domain: Domain, landmarks: Mapping[str, Domain], day_first: bool) -> None:
        self.opening, self.timetable = Opening(domain, day_first), Timetable(domain, day_first)
        self.journeys, self.nearness = Journeys(domain), Nearness(domain, landmarks)
        self.particulars = InputReader(bookings.PARTICULARS, day_first, [domain])


class ErrandReader:
    """Holds nothing of any dialogue. `understander` gives that of a task, and `make` a new one."""

    def __init__(
        self,
        domain: Domain,
        understander: Callable[[str], Understander],
        make: Callable[[Domain], Understander],
    ) -> None:
        self._domain, self._understander = domain, understander
        tasks = domain.tasks
        self._day_first = not (domain.ontology.timezone or "").startswith(("America/", "US/"))
        landmarks = {name: task for name, task in tasks.items() if task.ontology.of_kind("place")}
        self._tables = {name: _Table(task, landmarks, self._day_first) for name, task in tasks.items()}
        timed = {name for name, table in self._tables.items() if table.timetable.has_slots}
        self._forms = FormReader(domain, self._day_first, timed, self._left, make)

    @cached_property
    def _tasks(self) -> Tasks:
        return Tasks(self._domain.tasks, find_encoder)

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
        scenes = [replace(scene, heard=probability) for _, probability in texts]
        ways = [[*each_way(partial(self._read, text, own))] for (text, _), own in zip(texts, scenes)]
        if scene.focus and not self._domain.parts and all(own is None for each in ways for own, _ in each):
            return self._understander(scene.focus).understand(texts, scene.context(scene.focus))
        return summed(
            (acts or NULL, probability * share * score)
            for (text, probability), each, its in zip(texts, ways, scenes)
            for own, share in each
            for acts, score in own or self._left(Words(text), scene.focus or "", its)
        )

    def _read(self, text: str, scene: Scene, judge: Judge) -> Readings | None:
        """None if all of it is for the understander of the one table."""
        words, scene = Words(text), replace(scene, judge=judge)
        if words.take(requests.HANDOVER):
            return [((Act("handover"),), 1.0)]
        if scene.waiting and words.find(
            r"^\W*(?:(?:ok(?:ay)?|and|now|go|the)\W+)*(?:next"
            r"|go on|carry on|continue)(?: one)?(?:,? please)?\W*$"
        ):
            return [((Act("ack"),), 1.0)]
        if self._domain.parts:
            parts = self._tasks.split(text, scene)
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
            task = self._forms.task_asked_for(part.text)
        words = Words(part.text)
        if task is None:
            return self._without_task(words, scene)
        table, domain, context = self._tables[task], self._domain.tasks[task], scene.context(task)
        own = (
            *(take_shared(words, task, self._domain.tasks) if several else ()),
            *table.opening.read(words, scene, context, not (several or self._domain.actions)),
        )
        form = () if later else self._forms.read(words, task, scene)
        unbookable = several and not form and not scene.question
        if find(context.heard, "prefer") and words.take(r"\bthe other one\b"):  # we chose it, and not they
            own += (Act("reqalts"),)
        if several and not table.journeys.is_route:
            self._tasks.take_home(words)
        own += table.nearness.read(words, later or several) + table.journeys.read(
            words, scene, context, scene.wishes(task)
        )
        own += table.timetable.read(
            words, scene, context, scene.wishes(task) if not find(own, "inform") else ()
        )
        particulars = unbookable and bookings.take_particulars(words, scene, table.particulars)
        books = unbookable and (particulars or bookings.asks_to_book(words))
        if several and (days := take_days(words if books else words.copy(), scene, self._day_first)):
            form += (Act("about", (Item(THIS, days[-1][0].value),)),) * (weekday_slot(domain) is None)
        if alone and not (several or words.is_touched or scene.question) and len(self._domain.venues):
            return None
        action = (
            self._domain.actions.get(items_of(form, "perform")[0].slot)
            if find(form, "perform")
            else scene.action
        )
        chosen = self._forms.choices(words, action, scene) if action and action.task in (None, task) else None
        readings, stays = [], self._forms.is_about_input(words, form, task, scene)
        for acts, score in chosen or self._left(words, task, scene):
            acts = at_same_venue(acts) if stays else acts
            acts = without_noise(without_any(acts)) if own or form or particulars else acts
            acts = one_inform((*acts, *own)) if own else acts
            if table.journeys.is_route and find(own, "inform"):
                acts = tuple(act for act in acts if act not in _NOT_OF_A_JOURNEY)
            acts = self._tasks.with_type(task, words.said, acts) if several else acts
            acts += bookings.unbooked(acts, domain, context, scene.wishes(task), particulars) if books else ()
            acts += bookings.settled_on(acts, domain, context) if several and not books else ()
            if later:
                acts = (Act("later", (*wishes(acts), *items_of(acts, "prefer"))),)
            elif several:
                acts = (
                    *(Act("focus", (Item(task),)),) * (part.task is not None and task != scene.focus),
                    *(acts if chosen else qualified(acts, task)),
                )
            readings.append(((*acts, *form), score))
        return readings

    def _left(self, words: Words, task: str, scene: Scene) -> Readings:
        if words.is_spent_but(self._domain.tasks[task].ontology.entity):
            return _CERTAIN
        text = self._tasks.without_name(task, words.rest) if self._domain.parts else words.rest
        context = scene.context(task)
        if scene.question:  # so that "four" or "any" is not taken as an answer to the search's last question
            context = replace(context, prompt=(Act("reqmore"),))
        heard = self._understander(task).understand([(text, sure := scene.heard or 1.0)], context)
        return [(each.acts, each.score / sure) for each in heard[:_READINGS_ALONE]] or _CERTAIN

    def _without_task(self, words: Words, scene: Scene) -> Readings:
        """Wishes that several tasks could meet are kept without a task, until the caller names one."""
        if form := self._forms.read(words, None, scene):
            return [(form, 1.0)]
        self._tasks.take_home(words)
        options = {task: self._left(words, task, scene) for task in self._tables}
        sizes = {task: len(wishes(readings[0][0])) for task, readings in options.items()}
        best = max(sizes, key=sizes.__getitem__)
        if sum(count == sizes[best] for count in sizes.values()) > 1:
            return options[best]
        return [(qualified(acts, best), score) for acts, score in options[best]]
