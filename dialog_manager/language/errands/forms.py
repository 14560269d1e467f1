"""What a turn says to an action: asking for it, its inputs, a yes or a no, and calling it off."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from dialog_manager.acts import NAME, THIS, Act, Acts, Item
from dialog_manager.domain.actions import Action
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Ontology, Slot
from dialog_manager.domain.reading import no_venues
from dialog_manager.language.errands import requests
from dialog_manager.language.errands.counts import ANYBODY
from dialog_manager.language.errands.dates import MONTH
from dialog_manager.language.errands.inputs import InputReader
from dialog_manager.language.errands.joining import (
    Readings,
)
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import noun_of
from dialog_manager.language.errands.words import N, Words
from dialog_manager.language.understander import Context, Understander
from dialog_manager.moves import find, wishes, without

_READINGS = 4
_OF_THE_FORM = r"\b(?:(?:to)?day|date|week(?:end)?|month|time|night|evening|name|spelling)s?\b"
_PLAIN_COUNT = rf"\b(?:for|of) {N}|\b{N} (?:{ANYBODY}|nights?|rooms?)|\b(?:me|myself|and i)\b"
_MAY_BE_INPUT = (
    rf"\d|\b{N}|day\b|\bto(?:m+or+ow|night)|\b(?:tmrw?|noon|this|me|myself|and i|couple|{MONTH})\b"
)


class FormReader:
    def __init__(
        self,
        domain: Domain,
        day_first: bool,
        timed: Collection[str],
        left: Callable[[Words, str, Scene], Readings],
        make: Callable[[Domain], Understander],
    ) -> None:
        """`timed` are the tasks with a use of their own for dates or times.

        `left` reads what is left of some words as a task's understander does, and `make` gives a new one.
        """
        self._domain, self._timed, self._left, self._make = domain, timed, left, make
        tasks = domain.tasks
        self._cues = [
            requests.ActionCues(action, tasks[action.task].ontology.entity if action.task else "")
            for action in domain.actions.values()
        ]
        self._inputs = {
            name: InputReader.of(action, day_first, [*tasks.values()])
            for name, action in domain.actions.items()
        }
        self._choosers: dict[str, Understander | None] = {}

    def task_asked_for(self, text: str) -> str | None:
        return next((cues.action.task for cues in self._cues if cues.take(Words(text))), None)

    def read(self, words: Words, task: str | None, scene: Scene) -> Acts:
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
        trial, asking = words.copy(), replace(scene, question=(Act("request"),))
        if not any(find(reader.read(trial, asking), "inform") for reader in self._inputs.values()):
            return False
        left = self._left(trial, task, scene)[0][0] if task else ()
        return not without(wishes(left), NAME, THIS)  # "actually, a hotel for tomorrow" is a new search

    @staticmethod
    def _asks_yes_or_no(scene: Scene) -> bool:
        slot = scene.action.inputs.get(scene.asked or "") if scene.action else None
        return slot is not None and slot.kind == "boolean" and not scene.is_checking

    def _unasked(self, words: Words, actions: Sequence[Action], task: str | None, scene: Scene) -> Acts:
        """ "For four at eight" asks for a table without the word, and so does "Sprout, on Friday"."""
        if (
            len(actions) != 1
            or not words.find(_MAY_BE_INPUT)
            or self._is_for_others(words, actions[0], scene)
        ):
            return ()
        if requests.has_one(words):
            return ()
        action, trial = actions[0], words.copy()
        reader = self._inputs[action.name]
        kinds = [action.inputs[name].kind for name in reader.spans(trial, scene)]
        if task in self._timed and "number" not in kinds:
            return ()
        kinds = [kind for kind in kinds if kind != "person"]
        is_plain = kinds[1:] and ("number" in kinds or words.find(requests.INSTEAD))
        if not (is_plain or (kinds and task and self._is_at_venue(trial, task, scene, kinds))):
            return ()
        return Act("perform", (Item(action.name),)), *reader.read(words, scene)

    def _is_at_venue(self, rest: Words, task: str, scene: Scene, kinds: Sequence[str]) -> bool:
        """Whether what is said beside some inputs names a venue, or keeps to the one on offer."""
        if kinds == ["number"] and not rest.mentions(_PLAIN_COUNT):  # it may be a place in a list
            return False
        if not kinds[1:] and rest.mentions(r"^\W*(?:is|does|was) (?!.*\b(?:free|available|space|room)\b)"):
            return False
        acts, held = self._left(rest, task, scene)[0][0], scene.wishes(task)
        if find(acts, "request", "confirm", "reqalts", "options", "count", "bye", "restart", "reqmore"):
            return False
        if any(item.slot == NAME and item.op == "=" for item in wishes(acts)):
            return True
        return scene.context(task).venue is not None and all(item in held for item in wishes(acts))

    def _is_for_others(self, words: Words, action: Action, scene: Scene) -> bool:
        """Whether the search is for a kind of row at which the action cannot be done."""
        if action.task is None or not action.section.applies_to:
            return False
        domain = self._domain.tasks[action.task]
        others = set(domain.values(domain.ontology.parent or "")) - set(action.section.applies_to)
        return (
            any(item.value in others for item in scene.wishes(action.task))
            or any(words.mentions(rf"\b{re.escape(kind)}") for kind in others)
            or ("hotel" in others and words.mentions(r"\b(?:room|nights?|stay)\b"))
        )

    def is_about_input(self, words: Words, form: Acts, task: str, scene: Scene) -> bool:
        """Whether a "next" or an "other" in this turn is said of an input, and not of the venue."""
        if scene.action is None or not (find(form, "inform", "deny") or words.find(_OF_THE_FORM)):
            return False
        nouns = (noun_of(task, self._domain.tasks[task]), *scene.action.section.applies_to, "place", "venue")
        return not words.find(rf"\b(?:(?:some|any|else)where|(?:{'|'.join(map(re.escape, nouns))})s?)\b")

    def choices(self, words: Words, action: Action, scene: Scene) -> Readings | None:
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
