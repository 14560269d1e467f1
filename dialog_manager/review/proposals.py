"""Lines for a domain's `examples.txt`, labelled by how the call went on.

What a caller corrected, confirmed or said again in other words tells what their first words meant.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from dialog_manager.acts import DONTCARE, THIS, Act, Acts, Item, format_acts
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.moves import find, items_of
from dialog_manager.review.findings import Finding, words_of

Evidence = Literal["reworded", "corrected", "confirmed"]

_TRIES = 2  # further turns in which a caller may find words that are understood
_MOST_NEW = 2  # wishes in a second try; with more it is a new search
_LONGEST = 200  # characters
_MOST_KEPT = 4000


class Lesson(NamedTuple):
    words: str
    act: str
    evidence: Evidence
    turn: int


class Proposal(NamedTuple):
    words: str
    act: str
    evidence: Evidence
    calls: int


def lessons(call: Dialogue, found: Sequence[Finding]) -> Iterator[Lesson]:
    failed = {each.turn for each in found if each.kind in ("ignored", "not_understood")}
    for at, (turn, following) in enumerate(zip(call.turns, call.turns[1:])):
        evidence: Evidence
        if turn.number in failed:
            tries = (each for each in call.turns[at + 1 : at + 1 + _TRIES] if each.number not in failed)
            evidence, label = "reworded", _reworded(turn, next(tries, None))
        elif find(_best(following), "negate", "deny"):
            evidence, label = "corrected", _corrected(turn, following)
        elif find(_best(following), "affirm"):
            evidence, label = "confirmed", _confirmed(turn)
        else:
            continue
        if label and (turn.text or turn.asr_entries) and _stands_alone(turn):
            words = " ".join(words_of(turn).split())
            if words.isprintable() and re.fullmatch(rf"(?!#|.*=>).{{1,{_LONGEST}}}", words):
                yield Lesson(words, format_acts(label), evidence, turn.number)


def _best(turn: LoggedTurn) -> Acts:
    return turn.heard[0].acts if turn.heard else ()


def _stands_alone(turn: LoggedTurn) -> bool:
    """A reference means something else in the next call, and an action's inputs are the caller's own."""
    return turn.understood is None and find(turn.said or (), "acting") is None


def _wishes(acts: Acts) -> list[Item]:
    """A correction may hold its wish among the items of the no."""
    denied = (item for act in acts if act.type == "deny" for item in act.items[1:])
    items = (*items_of(acts, "inform"), *items_of(acts, "negate"), *denied)
    return [item for item in items if item.value is not None and item.slot != THIS]


def _label(wishes: Sequence[Item], requests: Sequence[Item] = ()) -> Acts:
    parts = (("inform", wishes), ("request", requests))
    return tuple(Act(kind, tuple(dict.fromkeys(items))) for kind, items in parts if items)


def _spoken(item: Item, turn: LoggedTurn) -> bool:
    return re.search(rf"\b{re.escape(item.value or item.slot)}\b", words_of(turn), re.IGNORECASE) is not None


def _reworded(turn: LoggedTurn, retry: LoggedTurn | None) -> Acts:
    """What was understood the first time, with what the second time adds."""
    if retry is None or not _stands_alone(retry) or find(turn.said or (), "unsupported", "inapplicable"):
        return ()
    unknown = {item.slot: item.value for item in items_of(turn.said or (), "unknown")}
    own = [item for item in _wishes(_best(turn)) if item.slot not in unknown]
    new = [item for item in _wishes(_best(retry)) if item not in own and item.value != DONTCARE]
    asked = items_of(_best(retry), "request")
    if find(turn.said or (), "ignored", "lacking"):  # it was a wish, or something that the table lacks
        asked = ()
    if own:  # the call has moved on, so an answer to the next question is no second try
        questions = {item.slot for item in items_of(turn.reply or (), "request")}
        new, asked = [item for item in new if item.slot not in questions or item.slot in unknown], ()
    if unknown.keys() & {item.slot for item in new}:  # "Martian", and then "Thai", is a second choice
        return ()
    if len(new) > _MOST_NEW or all(_spoken(item, turn) for item in (*new, *asked)):
        return ()
    own = [item for item in own if all(item.slot != other.slot for other in new)]
    return _label([*own, *new], asked)


def _corrected(turn: LoggedTurn, following: LoggedTurn) -> Acts:
    """A value that was said in so many words was misheard, or the caller has thought again."""
    own, right = _wishes(_best(turn)), {item.slot: item for item in _wishes(_best(following))}
    wrong = [item for item in own if right.get(item.slot, item) != item]
    if not wrong or any(_spoken(item, turn) for item in wrong) or not _stands_alone(following):
        return ()
    return _label([right.get(item.slot, item) for item in own], items_of(_best(turn), "request"))


def _confirmed(turn: LoggedTurn) -> Acts:
    checked = [item for item in items_of(turn.reply or (), "confirm") if not _spoken(item, turn)]
    readings = (each.acts for each in turn.heard or () if set(checked) & set(_wishes(each.acts)))
    acts = next(readings, ())
    return _label(_wishes(acts), items_of(acts, "request"))


class Proposals:
    """Of bounded size: when there are too many, the rarer half is forgotten."""

    def __init__(self) -> None:
        self._calls: Counter[tuple[str, str, Evidence]] = Counter()

    def add(self, learnt: Sequence[Lesson]) -> None:
        """Those of one call."""
        self._calls.update(dict.fromkeys(((words.lower(), act, why) for words, act, why, _ in learnt), 1))
        if len(self._calls) > _MOST_KEPT:
            self._calls = Counter(dict(self._calls.most_common(_MOST_KEPT // 2)))

    def ranked(self) -> list[Proposal]:
        """Words that callers went on from in several ways need a majority for one of them."""
        totals, meanings = Counter[str](), Counter[tuple[str, str]]()
        evidence: dict[tuple[str, str], Evidence] = {}
        for (words, act, why), calls in self._calls.most_common():
            totals[words] += calls
            meanings[words, act] += calls
            evidence.setdefault((words, act), why)
        return [
            Proposal(words, act, evidence[words, act], calls)
            for (words, act), calls in meanings.most_common()
            if 2 * calls > totals[words]
        ]
