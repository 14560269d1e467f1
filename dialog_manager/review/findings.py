"""What went wrong in calls, in groups that one change would mend."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from dialog_manager.acts import NONE, format_acts
from dialog_manager.language.english import FUNCTION_WORDS
from dialog_manager.language.errands.words import is_filler
from dialog_manager.language.message import Message
from dialog_manager.language.turn_taking import murmur
from dialog_manager.logs.dialogue import Dialogue, LoggedTurn
from dialog_manager.moves import find, items_of
from dialog_manager.review.outcome import Outcome, named

Kind = Literal["ignored", "not_understood", "no_match", "action_failed"]

EXAMPLES = 3
_MOST_GROUPS = 4000
_MOST_WORDINGS = 8
_LONGEST = 120  # characters
_ALIKE = 0.5  # the share of their words that two phrases of one group have in common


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
    if kind in ("no_match", "action_failed"):
        return frozenset([what])
    words = re.findall(r"[^\W_]+(?:'\w+)?", what.lower().replace("’", "'"))
    own = [word for word in words if word not in FUNCTION_WORDS and not is_filler(word)] or words or [what]
    return frozenset(re.sub(r"(?<=\w{3})(?:ing|e?d|e?s|e)$", "", word) for word in own)


class Groups:
    """Of bounded size: when there are too many, the rarer half is forgotten."""

    def __init__(self) -> None:
        self._groups: list[Group] = []
        self._with: dict[tuple[Kind, str], list[Group]] = defaultdict(list)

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
        if len(self._groups) > _MOST_GROUPS:
            kept = self.ranked()[: _MOST_GROUPS // 2]
            self._groups, self._with = [], defaultdict(list)
            for group in kept:
                self._enter(group)

    def ranked(self) -> list[Group]:
        return sorted(self._groups, key=lambda group: (-group.lost, -group.calls))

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
