"""What the manager gives back for a turn."""

from dataclasses import dataclass
from typing import Any

from dialog_manager.acts import Acts, NBest, format_acts
from dialog_manager.belief.report import BeliefReport
from dialog_manager.engine.state import Decision
from dialog_manager.errors import DialogManagerError
from dialog_manager.logs.turn_log import nbest_json


@dataclass(frozen=True, slots=True)
class Reply:
    session: str
    turn: int
    """From 1. The greeting is turn 0."""
    heard: NBest
    acts: Acts
    text: str
    ended: bool
    belief: BeliefReport
    decision: Decision | None = None
    """What the policy chose from. None if it was not asked, as for the greeting and for "help"."""

    @property
    def act(self) -> str:
        """The system's acts in the Cambridge notation."""
        return format_acts(self.acts)

    def to_dict(self) -> dict[str, Any]:
        """The reply of the turn protocol."""
        belief = self.belief
        return {
            "session": self.session,
            "turn": self.turn,
            "heard": nbest_json(self.heard),
            "act": self.act,
            "text": self.text,
            "ended": self.ended,
            "belief": {"goal": belief.goal, "method": belief.method, "requested": belief.requested},
        }


def error_reply(session: str | None, error: DialogManagerError) -> dict[str, Any]:
    return {"session": session, "error": {"code": error.code, "message": str(error)}}
