"""What the readers of an errand know of the dialogue."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from dialog_manager.acts import Acts, Item
from dialog_manager.domain.actions import Action
from dialog_manager.domain.kinds.hours import Week
from dialog_manager.language.errands.model import Judge
from dialog_manager.language.understander import Context
from dialog_manager.moves import find, items_of


@dataclass(frozen=True, slots=True)
class Scene:
    now: datetime
    """On the domain's clocks."""
    focus: str | None = None
    """None until a caller to a domain of several tasks has chosen one."""
    context: Callable[[str], Context] = lambda task: Context()
    wishes: Callable[[str], Sequence[Item]] = lambda task: ()
    action: Action | None = None
    """The one whose inputs are being collected,"""
    question: Acts = ()
    """and the question about them that stands."""
    candidates: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values heard for each input, the likeliest first."""
    done: Mapping[str, str] = field(default_factory=dict)
    """The values of the last action that was carried out."""
    week: Week | None = None
    """The opening hours of the venue on offer."""
    waiting: bool = False
    """Whether wishes for another search wait their turn."""
    day: int | None = None
    """The weekday under discussion, with Monday as 0."""
    amending: bool = False
    """Whether the caller has asked to change an action that was done, in this call or before it."""
    heard: float = 1.0
    """The probability of the words that are being read."""
    judge: Judge = field(default_factory=Judge)
    """Who makes the learnt choices in this reading of the turn."""

    @property
    def has_made(self) -> bool:
        return bool(self.done) or self.amending

    @property
    def asked(self) -> str | None:
        """The input that the question is about, if it is about one alone."""
        items = (*items_of(self.question, "request"), *items_of(self.question, "confirm"))
        return items[0].slot if len(items) == 1 else None

    @property
    def is_checking(self) -> bool:
        return find(self.question, "confirm") is not None
