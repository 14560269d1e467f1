"""Which task, or which of two searches in one table, each part of an utterance is about."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dialog_manager.acts import NAME, Act, Acts
from dialog_manager.domain.cells import fold
from dialog_manager.domain.domain import Domain
from dialog_manager.language.errands.model import Option, Question
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import hub, noun_of
from dialog_manager.language.errands.surroundings import sides, tokens
from dialog_manager.language.errands.vocabulary import Vocabulary, key_of
from dialog_manager.language.errands.words import Words, is_filler, pattern
from dialog_manager.language.understanding.encoder import Encoder, Vectors
from dialog_manager.moves import asked_slot

_BREAK = (
    r"(?<=[.?!;])\s+|,? (?:and|but) (?=then\b|also\b|after|i\b"
    r"|we\b|an? |some)|, (?=then\b|also\b|i\b|can\b|could\b)"
    r"| (?=as well as |plus an? )"
)
_SOME = r"\b(?:an?|some(?:where|thing|place)?) (?:[\w-]+ ){0,4}"
_CONTRAST = (
    r"\b(?:type of|be|not|rather(?: have| than)?|instead of|or) (?:an? )?{0}"
    r"|{0}s?,? (?:type|rather|instead|not|or)\b"
)
_TELLING = ("noun", "called", "name", "type")
_SURE = 0.9  # so sure by look-up alone that the encoder is not run
_CLAUSE_WORDS = 30
_LONGEST = 6


class Part(NamedTuple):
    task: str | None
    text: str


class Mention(NamedTuple):
    start: int
    end: int
    kinds: Mapping[str, str]
    """What it is to each task that knows it."""


def clauses(text: str) -> list[str]:
    return [clause for clause in pattern(_BREAK).split(text) if clause.strip()] or [text]


class Tasks:
    def __init__(
        self,
        tasks: Mapping[str, Domain],
        encoder: Callable[[], Encoder | None],
        vocabulary: Callable[[str, Domain], Vocabulary] = Vocabulary,
    ) -> None:
        self._tasks, self._encoder = tasks, encoder
        self._vocabularies = {name: vocabulary(name, task) for name, task in tasks.items()}

    @cached_property
    def _home(self) -> str | None:
        return next(filter(None, map(hub, self._tasks.values())), None)

    def split(self, text: str, scene: Scene) -> list[Part]:
        """A clause that names no task goes with the one before it."""
        parts: list[Part] = []
        pieces = clauses(text)
        mentions = [self.mentions(clause) for clause in pieces]
        for at, clause in enumerate(pieces):
            current = parts[-1].task if parts else scene.focus
            task = self._task_of(pieces, mentions, at, current, scene)
            if parts and (task == current or current is None):
                parts[-1] = Part(task, f"{parts[-1].text} {clause}")
            else:
                parts.append(Part(task, clause))
        return parts

    def _task_of(
        self,
        pieces: Sequence[str],
        mentions: Sequence[Sequence[Mention]],
        at: int,
        current: str | None,
        scene: Scene,
    ) -> str | None:
        clause, words = pieces[at], [word for word in tokens(pieces[at]) if word not in ",."]
        is_told = any(kind in _TELLING for each in mentions[at] for kind in each.kinds.values())
        signs = {name: list(self._signs(name, clause, mentions[at], current)) for name in self._tasks}
        answers = (
            not is_told and current and current == scene.focus and asked_slot(scene.context(current).prompt)
        )
        opening = "an article" if words[:1] in (["a"], ["an"], ["some"]) else "else"
        traits = [
            f"first={at == 0} last={at == len(pieces) - 1}",
            f"answers={bool(answers)} first={at == 0}",
            f"first={at == 0} opens {words[:1]}",
            *(f"has {word}" for word in words),
            *(f"has {one} {two}" for one, two in zip(["|", *words], words)),
        ]
        around = {
            name: [
                f"{side} {each.kinds[name]}"
                for side, others in (
                    ("earlier", mentions[max(0, at - 2) : at]),
                    ("later", mentions[at + 1 : at + 3]),
                )
                for other in others
                for each in other
                if each.kinds.keys() == {name}
            ]
            for name in self._tasks
        }

        def question(meanings: Mapping[str, float]) -> Question:
            options = [Option(None, ("no task",))] * (current is None)
            for name in self._tasks:
                move = "stay" if name == current else "turn" if current else "begin"
                own = [*(signs[name] or ["no sign"]), *around[name], *_nearness(name, meanings)]
                own += [
                    f"{sign} opening {opening} {at > 0}" for sign in signs[name] if sign.endswith("alone")
                ]
                options.append(Option(name, ("task", move), own))
            return Question("task", clause, (at, at + 1), traits, options)

        meanings = {} if is_told or scene.judge.is_sure(question({}), _SURE) else self._meanings(clause)
        task = scene.judge.choose(question(meanings))
        if task is None or task == current:
            return current
        # Words such as "I also need" tell of another task, and "in the east" of several, but not of which.
        stands_out = signs[task] and all(own != signs[task] for name, own in signs.items() if name != task)
        return task if stands_out or "lead over 0.1" in _nearness(task, meanings) else current

    def _meanings(self, clause: str) -> dict[str, float]:
        """The cosine of a clause with the noun for each task."""
        if (encoder := self._encoder()) is None:
            return {}
        said = encoder.phrases([clause.lower()], _CLAUSE_WORDS)[0]
        wanted: Vectors = np.stack([encoder.phrase(each.noun) for each in self._vocabularies.values()])
        return dict(zip(self._tasks, (wanted @ said).tolist()))

    def _signs(
        self, task: str, clause: str, mentions: Sequence[Mention], current: str | None
    ) -> Iterator[str]:
        """What in a clause speaks for a task, and the words around it: "near the hotel" asks for none."""
        telling = [each for each in mentions if any(kind in _TELLING for kind in each.kinds.values())]
        for mention in mentions:
            if (kind := mention.kinds.get(task)) is None or len(mention.kinds) == len(self._tasks) > 1:
                continue
            share = "alone" if len(mention.kinds) == 1 else "as now" if current in mention.kinds else "shared"
            yield f"{kind} {share}"
            if share == "as now":
                continue
            before, after = sides(clause, mention.start, mention.end)
            group = "telling" if kind in _TELLING else "slight"
            yield from (f"{kind} {before[0]} _", f"{group} _ {after[0]}", f"{group} _ {after[0]} {after[1]}")
            yield from (f"{group} {' '.join(before[:size])} _" for size in (1, 2, 3))
            yield from (f"{group} after {word}" for word in before[:5])
            if telling[1:] and mention in telling:
                yield f"first of several={mention is telling[0]}"

    def mentions(self, clause: str) -> list[Mention]:
        """Words for a task, unless they are within a name, and the longest phrases that tables hold."""
        held = list(self._held(clause))
        found = {(each.start, each.end): dict(each.kinds) for each in held}
        names = [
            each for each in held if "name" in each.kinds.values() and " " in clause[each.start : each.end]
        ]
        for task, vocabulary in self._vocabularies.items():
            for kind, source in reversed(vocabulary.patterns.items()):
                for match in pattern(source).finditer(clause):
                    if not any(name.start <= match.start() < name.end for name in names):
                        found.setdefault(match.span(), {})[task] = kind
        return [Mention(*span, kinds) for span, kinds in sorted(found.items())]

    def _held(self, clause: str) -> Iterator[Mention]:
        words, end = list(re.finditer(r"[^\W_]+(?:'s)?|&", clause)), 0
        keys = [key_of(word[0]) for word in words]
        for at, first in enumerate(words):
            if first.start() < end or keys[at] == "the":
                continue
            for last in reversed(range(at, min(at + _LONGEST, len(words)))):
                key = "".join(keys[at : last + 1]).removesuffix("s")
                kinds = {task: own.kinds[key] for task, own in self._vocabularies.items() if key in own.kinds}
                if kinds and not all(is_filler(word[0]) for word in words[at : last + 1]):
                    end = words[last].end()
                    yield Mention(first.start(), end, kinds)
                    break

    def take_home(self, words: Words) -> None:
        """ "In Cambridge" asks nothing of a hotel, where nearly every train goes to Cambridge or from it."""
        if self._home:
            lead = r"in|around|visiting|(?<=side )of|(?:trip|visit|coming|going) to"
            words.take(rf"\b(?:{lead}) {re.escape(self._home)}\b(?! (?-i:[A-Z][a-z])|'s)")

    def without_name(self, task: str, text: str) -> str:
        """ "A hotel" names the task, and does not rule out a guest house, unless it is set against one."""
        domain = self._tasks[task]
        noun = noun_of(task, domain)
        if domain.ontology.entity == noun or pattern(_CONTRAST.format(re.escape(noun))).search(text):
            return text
        names = domain.venues.columns[NAME].positions

        def replaced(match: re.Match[str]) -> str:
            phrase = fold(f"{match[1]}{match[2]}")
            return (
                match[0]
                if match[1] and any(phrase in name for name in names) and not is_filler(match[1].strip())
                else f"{match[1]}{domain.ontology.entity}"
            )

        return pattern(rf"\b(\w+ |)({re.escape(noun)})s?\b").sub(replaced, text)

    def with_type(self, task: str, text: str, acts: Acts) -> Acts:
        """ "It has to be a hotel" does rule out a guest house."""
        noun = noun_of(task, self._tasks[task])
        if not pattern(_CONTRAST.format(re.escape(noun))).search(text):
            return acts
        return tuple(
            Act("inform", act.items)
            if act.type == "prefer" and [i.value for i in act.items] == [noun]
            else act
            for act in acts
        )


def _nearness(task: str, meanings: Mapping[str, float]) -> Iterator[str]:
    """A cosine, and its lead over the other tasks', as the steps that each has passed."""
    if meanings:
        lead = meanings[task] - max((each for name, each in meanings.items() if name != task), default=0.0)
        yield from (
            f"cosine over {step}" for step in (0.1, 0.15, 0.2, 0.25, 0.3, 0.4) if meanings[task] > step
        )
        yield from (f"lead over {step}" for step in (-1, -0.1, -0.05, 0, 0.05, 0.1, 0.2) if lead > step)


def two_searches(text: str, domain: Domain) -> list[str]:
    """ "A hotel in the north and then a bar" is two, where a table has rows of both kinds."""
    parent = domain.ontology.parent
    if parent is None or not pattern(r"\b(?:and|then|also|plus|as well)\b").search(text):
        return [text]
    synonyms = domain.ontology.slots[parent].synonyms
    searches: list[tuple[str | None, str]] = []
    for clause in clauses(text):
        called = {
            kind: "|".join(map(re.escape, (kind, *synonyms.get(kind, ())))) for kind in domain.values(parent)
        }
        kinds = [kind for kind, names in called.items() if pattern(rf"{_SOME}(?:{names})\b").search(clause)]
        kind = (
            kinds[0]
            if len(kinds) == 1 and not pattern(r"\b(?:not|no|instead|actually|or)\b|n't").search(clause)
            else None
        )
        if searches and (kind is None or searches[-1][0] in (None, kind)):
            searches[-1] = searches[-1][0] or kind, f"{searches[-1][1]} {clause}"
        else:
            searches.append((kind, clause))
    return [part for _, part in searches] if searches[1:] else [text]
