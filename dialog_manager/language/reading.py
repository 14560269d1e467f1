"""What each mention claims, given its neighbours and the system's last act."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dialog_manager.acts import NAME, NONE, THIS, Acts, Item
from dialog_manager.language.clauses import Sentence
from dialog_manager.language.lexicon import Lexicon
from dialog_manager.language.mentions import Mention
from dialog_manager.language.quantities import Scales


class Claim(NamedTuple):
    act: str
    items: tuple[Item, ...] = ()
    link: str = ""
    """How a wish stands to an earlier one for its slot: "or" adds to it, "otherwise" yields to it,
    and anything else corrects it."""


Choice = Sequence[tuple[Claim, float]]
"""Rival readings of one mention. What their scores leave below 1 is that it claims nothing."""


@dataclass(frozen=True, slots=True)
class Context:
    """What the system's last act makes likely."""

    requested: tuple[str, ...]
    """The slots of an open question."""
    asked: tuple[str, ...]
    """Those, and the slots that it checked."""
    proposed: tuple[Item, ...]
    """The values that it asked the user to confirm or choose from."""
    opening: bool
    """It has only greeted."""
    offered: bool

    @property
    def unnamed(self) -> tuple[str, ...]:
        """The slots of a don't-care that names none."""
        return self.requested if len(self.requested) > 1 else (THIS,)

    @property
    def listing(self) -> bool:
        """It has just named some venues."""
        return self.requested == (NAME,)

    @property
    def may_have_offered(self) -> bool:
        return not (self.opening or self.asked)

    @classmethod
    def of(cls, system: Acts) -> "Context":
        items = [
            item
            for act in system
            if act.type in ("request", "confirm", "select", "confreq")
            for item in act.items
        ]
        requested = tuple(item.slot for item in items if item.value is None)
        return cls(
            requested=requested,
            asked=requested or tuple(dict.fromkeys(item.slot for item in items)),
            proposed=tuple(item for item in items if item.value is not None),
            opening=any(act.type == "hello" for act in system),
            offered=any(
                i.slot == NAME and i.op == "=" and i.value != NONE for act in system for i in act.items
            ),
        )


class Reading:
    """The state that the rules share while they read one utterance."""

    def __init__(
        self, lexicon: Lexicon, scales: Scales, mentions: Sequence[Mention], context: Context
    ) -> None:
        self.lexicon, self.scales, self.context = lexicon, scales, context
        self.sentence = Sentence(mentions)
        self.mentions = mentions
        self._found: list[tuple[int, Choice]] = []

    def claim(self, at: int, act: str, *items: Item, score: float = 1.0, link: str = "") -> None:
        self._found.append((at, [(Claim(act, items, link), score)]))

    def doubt(self, at: int, rivals: Choice) -> None:
        self._found.append((at, rivals))

    def choices(self) -> list[Choice]:
        return [choice for _, choice in sorted(self._found, key=lambda found: found[0])]

    def claims(self) -> Iterable[Claim]:
        return (claim for _, choice in self._found for claim, _ in choice)

    def slots_claimed(self) -> set[str]:
        return {item.slot for claim in self.claims() for item in claim.items if item.value is not None}

    def of_kind(self, *kinds: str) -> Iterable[tuple[int, Mention]]:
        return ((at, m) for at, m in enumerate(self.mentions) if m.kind in kinds and not m.used)

    def goal_slot(self, mention: Mention) -> str | None:
        """The slot to search by that a mention names."""
        senses = [
            s for s in mention.senses if s.role != "value" and self.lexicon.profiles[s.slot].slot.is_goal
        ]
        return max(senses, key=lambda s: (s.slot in self.context.asked, s.score)).slot if senses else None

    def is_alone(self, at: int) -> bool:
        """Whether the utterance says nothing much besides this mention."""
        idle = (
            "word",
            ",",
            ".",
            "?",
            "no",
            "negate",
            "affirm",
            "ack",
            "thankyou",
            "wish",
            "correction",
            "fine",
        )
        over = (*idle, "change", "about", "or", "number", "not")
        return all(next(self.sentence.walk(at, step, over, 12), None) is None for step in (-1, 1))
