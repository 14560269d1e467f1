"""The policy's reply to a turn, and the few cases in which the user's words leave it no choice."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dialog_manager.acts import THIS, Act
from dialog_manager.engine.conversation import search
from dialog_manager.engine.conversation.phrasing import message_for
from dialog_manager.engine.recall import asked_slot, unmet
from dialog_manager.engine.state import Decision, DialogueState
from dialog_manager.engine.user_turn import UserTurn, wanted_name
from dialog_manager.language.message import Message
from dialog_manager.logs.dialogue import GREETING
from dialog_manager.policy.actions import Kind
from dialog_manager.policy.situation import Policy

# The standard simulated user never leaves unserved, so some policies take an early goodbye for an error.
LEAVING = 0.75
_DIFFERENCES_TOLD = 3


class Response(NamedTuple):
    message: Message
    decision: Decision | None = None
    """None if the policy was not asked."""


def decided(state: DialogueState, policy: Policy, turn: UserTurn, action: Kind | None = None) -> Response:
    """The policy's reply, or that of `action` if the caller has settled it."""
    named = _named_venues(state, turn)
    meant = named[0] if turn.meant is None and len(named) == 1 else turn.meant
    decision = state.decide(policy, _plain_action(state, turn) if action is None else action, meant)
    if turn.channel == "text" and _is_idle(state, decision):
        decision = state.decide(policy, Kind.OFFER)
    if decision.action == "repeat":
        return last_reply(state, turn)._replace(decision=decision)
    return Response(message_for(state, turn, decision), decision)


def decided_for_each(state: DialogueState, policy: Policy, turn: UserTurn, venues: Sequence[int]) -> Response:
    """The answers for several venues, of which the last stays on offer."""
    *first, last = (decided(state, policy, replace(turn, meant=venue), Kind.BY_NAME) for venue in venues)
    acts = tuple(response.message.acts[0] for response in (*first, last))
    asked = last.decision.answered if last.decision else ()
    if not asked:  # "compare them"
        asked = tuple(search.differences(state, venues)[:_DIFFERENCES_TOLD])
        facts = ([fact for slot in asked for fact in search.facts(state, venue, slot)] for venue in venues)
        acts = tuple(Act("inform", (act.items[0], *own)) for act, own in zip(acts, facts))
    return Response(Message(acts, asked=asked), last.decision)


def _named_venues(state: DialogueState, turn: UserTurn) -> list[int]:
    """Those of a name that was typed. However the tracker weighs it, no other venue is meant."""
    name = wanted_name(turn.acts) if turn.channel == "text" else None
    return search.called(state, name) if name else []


def _plain_action(state: DialogueState, turn: UserTurn) -> Kind | None:
    """Typed words leave no doubt about what was asked, even where a slip of the keys lowers their score."""
    if _named_venues(state, turn):
        return Kind.BY_NAME
    if turn.channel == "text" and turn.does("request") and not turn.wishes and state.allows(Kind.ANSWER):
        return None if turn.does("reqalts", "confirm") else Kind.ANSWER
    if turn.in_words and turn.only("bye") and turn.heard[0].score >= LEAVING and state.allows(Kind.BYE):
        return Kind.BYE
    if turn.channel == "text" and turn.asks_about_venue and state.venue is None and unmet(state.prompt):
        return Kind.OFFER  # there is none to ask about, so the way forward is named again
    if turn.channel == "text" and _refines(state, turn):
        return Kind.OFFER
    if turn.in_words and turn.does("reqalts") and state.venue is None and state.prompt != GREETING:
        return None if search.without(turn.wishes, THIS) else Kind.OFFER  # "just pick one"
    return None


def _is_idle(state: DialogueState, decision: Decision) -> bool:
    """Whether the answer to a question could make no difference, as all that matches agrees on it."""
    slot = asked_slot(decision.acts)
    if slot is None or decision.acts[0].type == "confirm" or not state.allows(Kind.OFFER):
        return False
    venues = search.matches(state, search.without(search.constraints(state), slot))
    certain = state.situation.facts[0].doubtful <= (decision.acts[0].type == "select")
    return certain and search.commonest(state, venues, slot, 1)[1] < 2


def _refines(state: DialogueState, turn: UserTurn) -> bool:
    """Whether the user adjusts a search that has had its offer, and so expects a venue and no question."""
    facts = state.situation.facts[0]
    if state.venue is None or facts.doubtful or not search.without(turn.wishes, THIS):
        return False
    if facts.fits and (turn.asks_about_venue or turn.does("reqalts", "bye")):
        return False
    kinds = [item for item in search.constraints(state) if item.slot == state.domain.ontology.parent]
    return not kinds or bool(search.meeting(state, kinds[0].slot, kinds)[state.venue])


def last_reply(state: DialogueState, turn: UserTurn) -> Response:
    acts, _, text = state.recall.last
    if not turn.in_words and acts == (Act("repeat"),):  # or both sides would ask for repeats for ever
        return Response(Message(state.prompt))
    # In a log, `restart()` says that the belief was cleared in that turn.
    acts = tuple(act for act in acts if act.type != "restart") or GREETING
    return Response(Message(acts, verbatim=text))
