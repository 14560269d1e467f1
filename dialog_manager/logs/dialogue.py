"""A logged dialogue, the same whichever format it was read from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from dialog_manager.acts import Acts, NBest, Scale, ranked
from dialog_manager.errors import LogError
from dialog_manager.language.vendors import Utterance
from dialog_manager.records import value_class

if TYPE_CHECKING:
    from dialog_manager.logs.turn_log import Turn

OnError = Callable[[LogError], None]


@dataclass(frozen=True, slots=True)
class Label:
    """The truth after a user's turn."""

    goal: Mapping[str, str] = field(default_factory=dict)
    """The value wanted for each slot that has one so far."""
    method: str | None = None
    requested: tuple[str, ...] = ()
    acts: Acts | None = None
    transcription: str | None = None
    states_goal: bool = True
    """False if the label leaves `goal` out, which is not to say that nothing is wanted."""


@value_class
class LoggedTurn:
    """One turn of the user, between what the system did before and after it. None is "not logged"."""

    number: int
    """From 1, as in the turn protocol; DSTC's `turn-index` is one less."""
    prompt: Acts | None
    """The system acts that the user was answering."""
    heard: NBest | None = None
    text: str | None = None
    asr_entries: Sequence[tuple[str, float]] | None = None
    """The ASR list as logged, on `asr_scale`. `asr` is the one to use."""
    asr_scale: Scale = "probability"
    reply: Acts | None = None
    reply_text: str | None = None
    label: Label | None = None
    prompt_text: str | None = None
    prompt_stated: bool = False
    """Whether the log gives the prompt with the turn, as opposed to it being the reply before."""
    venue: str | None = None
    """The key of the venue that the reply offered, which tells apart venues of one name."""
    asr_use: Literal["alone", "beside"] | None = None
    """How the logging manager tracked the ASR list: as the source of `heard`, or beside it."""
    weighed: bool = False
    """Whether `heard` was read from words that were certain."""
    understood: NBest | None = None
    """`heard` before its references were resolved."""
    said: Acts | None = None
    """`reply` with its remarks."""
    interrupted: str | None = None
    utterance: Utterance | None = None
    dtmf: str | None = None
    now: datetime | None = None
    """The caller's time if they gave it, and else that of the clock."""
    position: tuple[float, float] | None = None

    @property
    def asr(self) -> tuple[tuple[str, float], ...] | None:
        """Distinct texts with probabilities, best first. Worked out on each use: most readers need none."""
        return None if self.asr_entries is None else tuple(ranked(self.asr_entries, self.asr_scale))


@dataclass(frozen=True, slots=True)
class Dialogue:
    id: str
    """The session id. Several dialogues may have been held under one."""
    turns: tuple[LoggedTurn, ...]
    place: str
    """The call's folder, or `file:line` of the dialogue's first line."""
    is_call: bool = False
    """Whether it was read from a DSTC call."""
    rating: float | None = None
    """The last verdict that was given on it."""
    records: tuple["Turn", ...] = field(default=(), compare=False, repr=False)
    """Its lines, if it was read from a turn log."""

    def place_of(self, turn: LoggedTurn) -> str:
        return f"{self.place}: dialogue {self.id}, turn {turn.number}"
