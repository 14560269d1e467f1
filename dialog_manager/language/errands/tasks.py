"""Which task, or which of two searches in one table, each part of an utterance is about."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dialog_manager.acts import NAME
from dialog_manager.domain.cells import fold
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.kinds.date import WEEKDAYS
from dialog_manager.language.english import is_everyday, is_word
from dialog_manager.language.errands.places import NEAR
from dialog_manager.language.errands.senses import hub, noun_of, stops
from dialog_manager.language.errands.words import Words, is_filler, pattern

# What else people say when they want a thing that tables are often named for.
_CALLED = {
    "hotel": (
        "(?:places?|somewhere) (?:for (?:me|us) )?to (?:stay|sleep)|lodging|accomm?odations?|guest ?houses?"
        "|rooms?|motel"
    ),
    "restaurant": (
        "places? to (?:eat|dine)|somewhere to"
        " eat|eat|dine|dining|a table|food|cuisine|dinner|lunch|hungry|rest[au]+r[au]+nts?"
    ),
    "attraction": (
        "places? to (?:go|visit|see)|(?:things?|something)(?: fun|"
        " interesting)? to (?:do|see)|sights?(?:eeing)?|entertainment|(?:is|there) to (?:do|see)"
    ),
    "train": "rail(?:way)?",
    "flight": "fly(?:ing)?|plane",
    "bus": "coach",
    "taxi": "cab",
}
# What they do there. Such a word names the task only in a turn that speaks of no other in this way.
_DOINGS = {
    "hotel": r"(?:to|and|be) stay(?:ing)?(?! in (?:the same|that))|\w+ nights|check(?:ing)?[- ]in",
    "train": r"depart(?:s|ing)?|leaving|arriv(?:e|es|ing)|travell?ing",
}
_BREAK = (
    r"(?<=[.?!;])\s+|,? (?:and|but) (?=then\b|also\b|after|i\b"
    r"|we\b|an? |some)|, (?=then\b|also\b|i\b|can\b|could\b)"
    r"| (?=as well as |plus an? )"
)
_ASIDE = (
    rf"\b(?:{NEAR}|as|from|after|before|than|besides|(?:done|finished) with|same day|as the \w+ (?:for|at)"
    r"|(?:'m|'re|am|are)(?: staying)? at)"
    r" (?:the|my|our|that|this) (?:(?-i:[A-Z])\w+ )?$|\b(?:before|after|by|in time for) $"
)
_SOME = r"\b(?:an?|some(?:where|thing|place)?) (?:[\w-]+ ){0,4}"
_CONTRAST = (
    r"\b(?:type of|be|not|rather(?: have| than)?|instead of|or) (?:an? )?{0}"
    r"|{0}s?,? (?:type|rather|instead|not|or)\b"
)
_TRAVELS = r"\b(?<!trip )(?<!visit )(?:from|to|into|at|leav\w+|depart\w*) $"
_NAMED, _VALUE, _HINT = 4, 2, 1
_MOST_VALUES = 20_000
_LONGEST = 6


class Part(NamedTuple):
    task: str | None
    text: str
    named: bool = False
    """Whether the words say which task, as opposed to going on with the one in focus."""


def _key(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", fold(text).replace("&", "and").removeprefix("the "))).removesuffix(
        "s"
    )


def _clauses(text: str) -> list[str]:
    return [clause for clause in pattern(_BREAK).split(text) if clause.strip()] or [text]


def _is_aside(clause: str, at: int) -> bool:
    """As the hotel is in "a bar near the hotel"."""
    return pattern(_ASIDE).search(clause, max(0, at - 60), at) is not None


def _is_setting(clause: str, at: int, claim: Mapping[str, int]) -> bool:
    """ "In Cambridge" says where the caller is, whatever table has a Cambridge."""
    return _NAMED not in claim.values() and clause[:at].lower().endswith((" in ", " visiting ", " of "))


def _is_end(clause: str, start: int, end: int) -> bool:
    """Whether a town is named as one end of a journey."""
    return bool(pattern(_TRAVELS).search(clause, 0, start)) or clause.startswith(" to ", end)


class Tasks:
    def __init__(self, tasks: Mapping[str, Domain]) -> None:
        self._tasks = tasks
        self._nouns = {name: self._nouns_of(name, task) for name, task in tasks.items()}
        claims: dict[str, dict[str, int]] = {}
        for name, task in tasks.items():
            for phrase, weight in self._phrases(task):
                own = claims.setdefault(_key(phrase), {})
                own[name] = max(weight, own.get(name, 0))
        self._stops = {_key(stop) for task in tasks.values() for stop in stops(task)}
        self._home = next(filter(None, map(hub, tasks.values())), None)
        self._claims = {key: own for key, own in claims.items() if len(own) < len(tasks) and len(key) > 2}

    def _nouns_of(self, name: str, task: Domain) -> str:
        own = {noun_of(name, task), task.ontology.entity} - {"place", "item"}
        return (
            "|".join(
                [
                    *(f"{re.escape(noun)}(?:e?s)?" for noun in sorted(own)),
                    *(_CALLED[n] for n in sorted(own) if n in _CALLED),
                ]
            )
            or "$^"
        )

    @staticmethod
    def _phrases(task: Domain) -> Iterator[tuple[str, int]]:
        for name, slot in task.ontology.slots.items():
            if name != NAME:
                yield from ((word, _HINT) for word in (slot.label or name, *slot.aliases))
            for value in (
                task.values(name)[:_MOST_VALUES] if slot.is_goal and slot.kind in ("text", "person") else ()
            ):
                words = value.lower().removeprefix("the ").split()
                common = (
                    len(words) == 1
                    and (is_everyday(words[0]) or words[0].title() in WEEKDAYS)
                    and name != "type"
                )
                yield (
                    value,
                    _NAMED
                    if name == NAME and not common
                    else _HINT
                    if common
                    else _NAMED
                    if name == "type"
                    else _VALUE,
                )
                if name == "type" and len(words) > 1:
                    yield words[-1], _VALUE
                if name == NAME and len(words) > 1:
                    yield from (
                        (" ".join(words[:size]), _VALUE)
                        for size in (1, 2)
                        if not (all(map(is_everyday, words[:size])) or all(map(is_word, words[:size])))
                    )
            yield from ((synonym, _VALUE) for synonyms in slot.synonyms.values() for synonym in synonyms)

    def split(self, text: str, focus: str | None) -> list[Part]:
        """A clause that names no task goes with the one before it."""
        parts: list[Part] = []
        doing = [name for name in self._tasks if self._is_doing(name, text)]
        doing = [name for name in doing if name == focus] or doing
        for clause in _clauses(text):
            current = parts[-1].task if parts else focus
            task = self._task_of(clause, current)
            task = task or next(
                (name for name in doing if self._is_doing(name, clause) and not doing[1:]), None
            )
            if parts and (task in (None, current) or current is None):
                parts[-1] = Part(task or current, f"{parts[-1].text} {clause}", parts[-1].named or bool(task))
            else:
                parts.append(Part(task or current, clause, bool(task)))
        return parts

    def _is_doing(self, name: str, text: str) -> bool:
        doings = _DOINGS.get(noun_of(name, self._tasks[name]))
        return bool(doings and pattern(rf"\b(?:{doings})\b").search(text))

    def take_home(self, words: Words) -> None:
        """ "In Cambridge" asks nothing of a hotel, where nearly every train goes to Cambridge or from it."""
        if self._home:
            lead = r"in|around|visiting|(?<=side )of|(?:trip|visit|coming|going) to"
            words.take(rf"\b(?:{lead}) {re.escape(self._home)}\b(?! (?-i:[A-Z][a-z])|'s)")

    def _task_of(self, clause: str, current: str | None) -> str | None:
        votes: Counter[str] = Counter()
        hints: Counter[str] = Counter()
        names = []
        for span, claim in self._mentions(clause):
            for name, weight in claim.items():
                tells = weight > _HINT and (current not in claim or len(claim) == 1)
                (votes if tells else hints)[name] += weight
            names += [span] * (_NAMED in claim.values() and " " in clause[span.start : span.stop])
        for name, nouns in self._nouns.items():
            for match in pattern(rf"\b(?:{nouns})\b").finditer(clause):
                if not (_is_aside(clause, match.start()) or any(match.start() in span for span in names)):
                    votes[name] += _NAMED + bool(pattern(f"{_SOME}$").search(clause, 0, match.start()))
        votes.update({name: _VALUE for name in votes if self._is_doing(name, clause)})
        # To leave the task in hand takes more than a word that another table happens to hold.
        if not votes and (current is not None or not hints):
            return None
        ranked = sorted(
            self._tasks, key=lambda name: (votes[name], name == current, hints[name]), reverse=True
        )
        best, second = ranked[0], ranked[min(1, len(ranked) - 1)]
        tied = best != second and (votes[best], hints[best]) == (votes[second], hints[second])
        return None if tied and best != current else best

    def _mentions(self, clause: str) -> Iterator[tuple[range, Mapping[str, int]]]:
        """The longest phrases that some tables hold and others do not, each with how much it says of them."""
        tokens, end = list(re.finditer(r"[^\W_]+(?:'s)?", clause)), 0
        for at, first in enumerate(tokens):
            for last in (
                reversed(tokens[at : at + _LONGEST])
                if first.start() >= end and first[0].lower() != "the"
                else ()
            ):
                phrase = clause[first.start() : last.end()]
                if (claim := self._claims.get(_key(phrase))) and not is_filler(phrase):
                    end = last.end()
                    setting = _is_setting(clause, first.start(), claim) or (
                        _key(phrase) in self._stops and not _is_end(clause, first.start(), end)
                    )
                    if not (setting or _is_aside(clause, first.start())):
                        yield range(first.start(), end), claim
                    break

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


def two_searches(text: str, domain: Domain) -> list[str]:
    """ "A hotel in the north and then a bar" is two, where a table has rows of both kinds."""
    parent = domain.ontology.parent
    if parent is None or not pattern(r"\b(?:and|then|also|plus|as well)\b").search(text):
        return [text]
    synonyms = domain.ontology.slots[parent].synonyms
    searches: list[tuple[str | None, str]] = []
    for clause in _clauses(text):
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
