"""What the manager gives back for a turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dialog_manager.acts import Acts, NBest, format_acts
from dialog_manager.belief.report import BeliefReport
from dialog_manager.engine.setup import Language
from dialog_manager.engine.state import Decision
from dialog_manager.errors import DialogManagerError
from dialog_manager.language.message import Message
from dialog_manager.logs.effect import Effect
from dialog_manager.logs.turn_log import Turn, nbest_json
from dialog_manager.moves import find, moves_in

SILENCES = 3
"""In a row, after which the caller is taken to have walked away."""


class Voicing(NamedTuple):
    """What a reply's spoken side is worked out from, when someone asks for it."""

    language: Language
    prompt: Acts
    """What the user will be answering: after "I didn't catch that", the question before it."""
    deserted: bool = False

    @classmethod
    def after(cls, turns: Sequence[Turn], language: Language, prompt: Acts) -> "Voicing":
        silences = 0
        for turn in reversed(turns):
            if turn.passed != "echo":
                if silences == SILENCES or not turn.is_silent:
                    break
                silences += 1
        return cls(language, prompt, silences == SILENCES)


@dataclass(frozen=True, slots=True)
class Reply:
    session: str
    turn: int
    """From 1. The greeting is turn 0."""
    heard: NBest
    said: Acts
    """All that the text says: the system's moves, and the remarks that go with them."""
    text: str
    ended: bool
    belief: BeliefReport
    voicing: Voicing = field(repr=False, compare=False)
    venue: Mapping[str, str | list[str]] | None = None
    """The cells of the row on offer, but for the empty ones."""
    decision: Decision | None = None
    """What the policy chose from. None if it was not asked, as for the greeting and for "help"."""
    passed: str | None = None
    """Why the request was no turn of the dialogue, if it was none. The text may then be empty."""
    effect: Effect | None = None

    @property
    def action(self) -> dict[str, Any] | None:
        """Only in the turn that carries one out."""
        return self.effect.as_replied() if self.effect else None

    @property
    def handover(self) -> bool:
        """Whether the call should go to a person. The act `handover(...)` holds what is known so far."""
        return find(self.said, "handover") is not None

    @property
    def acts(self) -> Acts:
        """The system's moves."""
        return moves_in(self.said)

    @property
    def act(self) -> str:
        """The same in the Cambridge notation."""
        return format_acts(self.acts)

    @property
    def ignored(self) -> tuple[str, ...]:
        """The wishes that could not be used, or that the venue does not meet."""
        return Message(self.said).ignored

    @property
    def listen(self) -> bool:
        """Whether to open the microphone again."""
        return not (self.ended or self.voicing.deserted or self.handover)

    @property
    def speech(self) -> str:
        """The text for a synthesiser."""
        return self.voicing.language.speech(self.text, self.said + self.voicing.prompt)

    @property
    def hints(self) -> tuple[str, ...]:
        """Phrases for the recogniser to favour in the next utterance, the likeliest first."""
        return () if self.ended else self.voicing.language.hints_after(self.voicing.prompt)

    def to_dict(self) -> dict[str, Any]:
        """The reply of the turn protocol."""
        return {
            "session": self.session,
            "turn": self.turn,
            "heard": nbest_json(self.heard),
            "act": self.act,
            "text": self.text,
            "speech": self.speech,
            "ended": self.ended,
            "listen": self.listen,
            "hints": list(self.hints),
            "belief": self.belief.to_dict(),
            "venue": self.venue,
            "ignored": list(self.ignored),
            "handover": self.handover,
            **({"action": self.action} if self.effect else {}),
            **({"passed": self.passed} if self.passed else {}),
        }


def error_reply(session: str | None, error: DialogManagerError) -> dict[str, Any]:
    return {"session": session, "error": {"code": error.code, "message": str(error)}}
