"""The steps of a turn by name, which a live dialogue, a resumed one and a replayed one share."""

from dataclasses import replace

from dialog_manager.acts import NAME, NBest
from dialog_manager.domain.index import NOTHING
from dialog_manager.engine.conversation import asides, implied, namesakes, references
from dialog_manager.engine.conversation.decisions import Response
from dialog_manager.engine.setup import Language
from dialog_manager.engine.state import DialogueState, restarts
from dialog_manager.engine.user_turn import Channel, UserTurn, wanted_name
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import Request
from dialog_manager.policy.situation import Policy

# A restart cannot be taken back by talking, so another recogniser's word for it must be firmer than ours.
_RESTART_SCORES = {"text": 0.5, "asr": 0.5, "acts": 0.75}


def take(state: DialogueState, language: Language, request: Request) -> UserTurn:
    """Understand and track the user's turn."""
    channel: Channel = "acts" if request.acts is not None else "text" if request.text is not None else "asr"
    return _take(state, language, request, channel, None)


def respond(state: DialogueState, policy: Policy, turn: UserTurn) -> Response:
    """What to say, and the policy's decision if it was asked. The state stays as it is."""
    response = asides.reply_to(state, policy, turn)
    return asides.restarted(response) if turn.restart else response


def take_again(state: DialogueState, language: Language, turn: LoggedTurn, asr: bool = False) -> UserTurn:
    """Track a logged turn as it was tracked then. `asr` adds an ASR list that was left unused."""
    with_asr = turn.heard is None or turn.asr_use == "beside" or (asr and turn.asr_use is None)
    system = turn.prompt if turn.prompt_stated else None
    request = Request("", turn.text, turn.asr if with_asr else None, turn.heard, system=system)
    spoken = turn.heard is None or turn.asr_use == "alone"
    channel: Channel = "text" if turn.text is not None else "asr" if spoken else "acts"
    taken = _take(state, language, request, channel, None if turn.reply is None else restarts(turn.reply))
    if turn.venue is not None and wanted_name(taken.acts):  # the logged name does not say which namesake
        return replace(taken, meant=state.domain.venue(turn.venue))
    return taken


def say_again(state: DialogueState, turn: LoggedTurn) -> None:
    """The system makes its logged reply."""
    venue = None if turn.venue is None else state.domain.venue(turn.venue)
    gone = turn.venue is not None and venue is None  # and a namesake must not take its place
    state.said(turn.reply or (), NOTHING if gone else venue, turn.reply_text)


def _take(
    state: DialogueState, language: Language, request: Request, channel: Channel, restart: bool | None
) -> UserTurn:
    """`restart` is whether the turn begins the search again, where a log has settled that."""
    state.settle(request.system)
    heard, from_asr = _understood(state, language, request)
    if restart is None:
        score = sum(each.score for each in heard if any(act.type == "restart" for act in each.acts))
        restart = score > _RESTART_SCORES[channel]
    heard, meant = references.resolved(state, language, heard)
    words = request.text if request.text is not None or not request.asr else request.asr[0][0]
    turn = UserTurn(heard, channel, restart, meant, words if request.acts is None else None)
    if not turn.acts:  # the log would not show which venue a doubtful reference meant
        turn = replace(turn, meant=None)
    if not restart:
        turn = implied.spelt_out(state, namesakes.with_venue(state, turn))
    tracked = turn.heard
    if turn.does("unknown") and turn.asks_about_venue and _names_a_stranger(turn):
        tracked = ()  # or the next venue would be given the question that was meant for this one
    from_asr = from_asr and references.resolved(state, language, from_asr)[0]
    state.listen(tracked, from_asr, request.system, restart=restart)
    state.recall.note_user(turn)
    return turn


def _understood(state: DialogueState, language: Language, request: Request) -> tuple[NBest, NBest | None]:
    """The list to track, and a second one from the ASR list if that came beside it."""
    from_asr = None if request.asr is None else language.understanding.asr(request.asr, state.prompt)
    if request.acts is not None:
        return request.acts, from_asr
    if request.text is not None:
        return language.understanding.text(request.text, state.prompt), from_asr
    return from_asr or (), None


def _names_a_stranger(turn: UserTurn) -> bool:
    return any(item.slot == NAME for act in turn.acts if act.type == "unknown" for item in act.items)
