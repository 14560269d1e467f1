"""Replies about the conversation itself, which are the same under every policy."""

from dialog_manager.acts import Act, NBest
from dialog_manager.engine.state import Decision, DialogueState
from dialog_manager.language.message import Message


def wants_restart(heard: NBest) -> bool:
    return sum(each.score for each in heard if any(act.type == "restart" for act in each.acts)) > 0.5


def aside(state: DialogueState, heard: NBest) -> Message | None:
    """The reply to a turn that the policy is not asked about, or None."""
    if not state.is_aside(heard):
        return None
    if wants_restart(heard):
        return Message((Act("restart"),))
    if heard and any(act.type == "repeat" for act in heard[0].acts):
        return Message(state.prompt)
    return Message((Act("repeat"),), pending=state.prompt)


def message_for(state: DialogueState, decision: Decision) -> Message:
    return Message(decision.acts, asked=decision.answered, new_offer=decision.venue != state.venue)
