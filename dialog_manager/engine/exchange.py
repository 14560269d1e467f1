"""The steps of a turn by name, which a live dialogue, a resumed one and a replayed one share."""

from dataclasses import replace

from dialog_manager.acts import Act, NBest
from dialog_manager.engine import conversation
from dialog_manager.engine.setup import Language
from dialog_manager.engine.state import Decision, DialogueState, restarts
from dialog_manager.language.message import Message
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import Request
from dialog_manager.policy.situation import Policy


def take(state: DialogueState, language: Language, request: Request, restart: bool | None = None) -> NBest:
    """Understand and track the user's turn, and give the list that was tracked.

    `restart` is whether the turn begins the search again, where a log has settled that.
    """
    state.settle(request.system)
    heard, from_asr = request.acts, None
    if request.asr is not None:
        from_asr = language.understanding.asr(request.asr, state.prompt)
    if heard is None and request.text is not None:
        heard = language.understanding.text(request.text, state.prompt)
    elif heard is None:
        heard, from_asr = from_asr or (), None
    if restart is None:
        restart = conversation.wants_restart(heard)
    state.listen(heard, from_asr, request.system, restart=restart)
    return heard


def respond(state: DialogueState, policy: Policy, heard: NBest) -> tuple[Message, Decision | None]:
    """What to say, and the policy's decision if it was asked. The state stays as it is."""
    if (message := conversation.aside(state, heard)) is not None:
        return message, None
    decision = state.decide(policy)
    message = conversation.message_for(state, decision)
    if conversation.wants_restart(heard):
        message = replace(message, acts=(Act("restart"), *message.acts))
    return message, decision


def take_again(state: DialogueState, language: Language, turn: LoggedTurn, asr: bool = False) -> NBest:
    """Track a logged turn as it was tracked then. `asr` adds an ASR list that was left unused."""
    with_asr = turn.heard is None or turn.asr_use == "beside" or (asr and turn.asr_use is None)
    system = turn.prompt if turn.prompt_stated else None
    request = Request("", turn.text, turn.asr if with_asr else None, turn.heard, system=system)
    return take(state, language, request, None if turn.reply is None else restarts(turn.reply))


def say_again(state: DialogueState, turn: LoggedTurn) -> None:
    """The system makes its logged reply."""
    state.said(turn.reply or (), None if turn.venue is None else state.domain.venue(turn.venue))
