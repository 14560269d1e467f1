"""What went wrong in calls, in groups that one change would mend."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialog_manager.acts import NONE, format_acts
from dialog_manager.language.english import FUNCTION_WORDS
from dialog_manager.language.errands.words import is_filler
from dialog_manager.language.message import Message
from dialog_manager.language.turn_taking import murmur
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.moves import find, items_of
from dialog_manager.review.outcome import Outcome, named

Kind = Literal["ignored", "not_understood", "no_match", "action_failed"]
Embed = Callable[[Sequence[str]], NDArray[np.float32] | None]
"""A unit vector for each phrase, or None where there is no encoder."""

EXAMPLES = 3
_MOST_GROUPS = 4000
_MOST_WORDINGS = 8
_LONGEST = 120  # characters
_ALIKE = 0.5  # the share of their words that two phrases of one group have in common
_SYNONYMOUS = 0.55  # the cosine of two groups that are one by their meaning
_COMPARED = 200  # groups, from the top
_WORDY = ("ignored", "not_understood")


class Finding(NamedTuple):
    kind: Kind
    what: str
    turn: int


class Example(NamedTuple):
    call: Dialogue
    turn: int
    outcome: Outcome


@dataclass(eq=False)
class Group:
    kind: Kind
    meaning: frozenset[str]
    calls: int = 0
    lost: int = 0
    wordings: Counter[str] = field(default_factory=Counter)
    examples: list[Example] = field(default_factory=list)
    """Of lost calls, so far as there are any."""

    @property
    def what(self) -> str:
        return self.wordings.most_common(1)[0][0]


def words_of(turn: LoggedTurn) -> str:
    """What the caller said, as far as the log tells."""
    if turn.text is not None or turn.dtmf is not None:
        return turn.text or turn.dtmf or ""
    if turn.asr_entries:
        return max(turn.asr_entries, key=lambda entry: entry[1])[0]
    return format_acts(turn.heard[0].acts) if turn.heard else ""


def findings(call: Dialogue) -> Iterator[Finding]:
    for turn in call.turns:
        said = turn.said or turn.reply or ()
        types = {act.type for act in said}
        ignored: tuple[str, ...] = ()
        if not types.isdisjoint(("unknown", "ignored", "inapplicable", "lacking")):
            unused = tuple(act for act in said if act.type != "unmet")
            ignored = *Message(unused).ignored, *(i.value or i.slot for i in items_of(said, "lacking"))
            yield from (Finding("ignored", wish, turn.number) for wish in ignored)
        if not ignored and (turn.text or turn.asr_entries) and (words := words_of(turn).strip()):
            heard = turn.heard[0].acts if turn.heard else ()
            missed = not types.isdisjoint(("repeat", "unsupported", "unknown")) and not find(heard, "repeat")
            if (missed or (heard and all(act.type == "null" for act in heard))) and not murmur(words):
                yield Finding("not_understood", words, turn.number)
        if "inform" in types and named(said) == NONE:
            search = [item for item in items_of(said, "inform") if item.value != NONE]
            if search and not any(item.slot.endswith("name") and item.op == "!=" for item in search):
                yield Finding("no_match", ", ".join(sorted(map(str, search))), turn.number)
        if failed := find(said, "failed", "unconfirmed"):
            cause = ": ".join(item.value or item.slot for item in failed.items)
            yield Finding("action_failed", cause + ": no answer" * (failed.type != "failed"), turn.number)


@lru_cache(maxsize=4096)
def _meaning(kind: Kind, what: str) -> frozenset[str]:
    """The stems of the words that carry it. A search is the same only if all of it is."""
    if kind not in _WORDY:
        return frozenset([what])
    words = re.findall(r"[^\W_]+(?:'\w+)?", what.lower().replace("’", "'"))
    own = [word for word in words if word not in FUNCTION_WORDS and not is_filler(word)] or words or [what]
    return frozenset(re.sub(r"(?<=\w{3})(?:ing|e?d|e?s|e)$", "", word) for word in own)


def _in_words(what: str) -> str:
    """Of a wish such as `food=martian` it is the value that matters, or all foods would be one fault."""
    slot, _, value = what.partition("=")
    return (slot if value in ("", "yes", "no") else value).replace("_", " ")


def _ranked(groups: Sequence[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: (-group.lost, -group.calls))


class Groups:
    """Of bounded size: when there are too many, the rarer half is forgotten."""

    def __init__(self) -> None:
        self._groups: list[Group] = []
        self._with: dict[tuple[Kind, str], list[Group]] = defaultdict(list)
        self._together: Counter[tuple[frozenset[Group], bool]] = Counter()
        """The calls, lost or not, that are in several groups, which may yet turn out to be one."""

    def add(self, call: Dialogue, outcome: Outcome, found: list[Finding], lost: bool) -> None:
        """A call counts once for a group, however often it comes up."""
        met: dict[Group, int] = {}
        for kind, what, turn in found:
            group = self._group(kind, what := what[:_LONGEST])
            met.setdefault(group, turn)
            if what in group.wordings or len(group.wordings) < _MOST_WORDINGS:
                group.wordings[what] += 1
        for group, turn in met.items():
            group.calls += 1
            group.lost += lost
            if group.lost <= EXAMPLES if lost else group.calls <= EXAMPLES:
                group.examples.insert(group.lost - 1 if lost else EXAMPLES, Example(call, turn, outcome))
                del group.examples[EXAMPLES:]
        if len(wordy := frozenset(group for group in met if group.kind in _WORDY)) > 1:
            self._together[wordy, lost] += 1
        if len(self._together) > _MOST_GROUPS:
            self._together = Counter(dict(self._together.most_common(_MOST_GROUPS // 2)))
        if len(self._groups) > _MOST_GROUPS:
            kept = _ranked(self._groups)[: _MOST_GROUPS // 2]
            self._groups, self._with = [], defaultdict(list)
            for group in kept:
                self._enter(group)

    def ranked(self, embed: Embed) -> list[Group]:
        """Phrases are grouped by their stems as they come. Here each group joins a larger of its meaning."""
        groups = _ranked(self._groups)
        wordy = [group for group in groups if group.kind in _WORDY][:_COMPARED]
        if len(wordy) < 2 or (vectors := embed([_in_words(group.what) for group in wordy])) is None:
            return groups
        likeness, families = vectors @ vectors.T, dict[int, list[Group]]()
        for at, group in enumerate(wordy):
            heads = (h for h in families if wordy[h].kind == group.kind and likeness[at, h] >= _SYNONYMOUS)
            families.setdefault(max(heads, key=likeness[at].__getitem__, default=at), []).append(group)
        joined = set(wordy)
        return _ranked([*map(self._joined, families.values()), *(g for g in groups if g not in joined)])

    def _joined(self, family: list[Group]) -> Group:
        if len(family) == 1:
            return family[0]
        whole = replace(family[0], calls=0, lost=0, wordings=Counter(), examples=[])
        for group in family:
            whole.calls += group.calls
            whole.lost += group.lost
            whole.wordings += group.wordings
            whole.examples += [
                new for new in group.examples if all(new.call != e.call for e in whole.examples)
            ]
        for (groups, lost), calls in self._together.items():
            twice = calls * max(0, len(groups.intersection(family)) - 1)
            whole.calls -= twice
            whole.lost -= twice * lost
        whole.wordings = Counter(dict(whole.wordings.most_common(_MOST_WORDINGS)))
        whole.examples = sorted(whole.examples, key=lambda example: not example.outcome.is_lost)[:EXAMPLES]
        return whole

    def _group(self, kind: Kind, what: str) -> Group:
        meaning = _meaning(kind, what)
        shared = Counter(group for stem in sorted(meaning) for group in self._with.get((kind, stem), ())[:50])
        likeness = {group: n / (len(meaning) + len(group.meaning) - n) for group, n in shared.items()}
        if likeness and likeness[best := max(likeness, key=likeness.__getitem__)] >= _ALIKE:
            return best
        return self._enter(Group(kind, meaning))

    def _enter(self, group: Group) -> Group:
        self._groups.append(group)
        for stem in group.meaning:
            self._with[group.kind, stem].append(group)
        return group
