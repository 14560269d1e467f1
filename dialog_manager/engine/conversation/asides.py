"""Replies about the conversation itself, which are the same under every policy.

Each row of the table answers one confident request. Where the turn also holds a wish or a question, the
policy's reply to that follows; otherwise the question that was standing is put again.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from dialog_manager.acts import DONTCARE, NAME, Act, Acts, Item
from dialog_manager.domain.index import NOTHING
from dialog_manager.engine.conversation import search, suggestions
from dialog_manager.engine.conversation.decisions import Response, decided, decided_for_each, last_reply
from dialog_manager.engine.recall import asked_slot, unmet
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, wanted_name, wanted_names
from dialog_manager.language.anaphora import points_back
from dialog_manager.language.message import Message
from dialog_manager.logs.dialogue import GREETING
from dialog_manager.policy.actions import Kind
from dialog_manager.policy.situation import Policy

_VALUES_READ_OUT = 6
_NAMES_READ_OUT = 4
_REPEAT, _REQMORE, _RESTART = Act("repeat"), Act("reqmore"), Act("restart")


def reply_to(state: DialogueState, policy: Policy, turn: UserTurn) -> Response:
    response = next(filter(None, (row(state, policy, turn) for row in _TABLE)), None)
    return response or decided(state, policy, turn)


def restarted(response: Response) -> Response:
    return response if _RESTART in response.message.acts else _after(response, _RESTART)


def _after(response: Response, act: Act, **fields: Any) -> Response:
    message = replace(response.message, acts=(act, *response.message.acts), verbatim=None, **fields)
    return response._replace(message=message)


def _aside(state: DialogueState, policy: Policy, turn: UserTurn, message: Message) -> Response:
    """The message, and then the reply to the rest of the turn or the question that still stands."""
    if turn.has_business:
        response = decided(state, policy, turn)
        return _after(response, message.acts[0], total=message.total or response.message.total, understood=())
    return Response(replace(message, pending=state.prompt, attempt=state.recall.attempts(message.acts)))


def _again(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    return last_reply(state, turn) if turn.only("repeat") and not turn.restart else None


def _unknown(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    act = turn.does("unknown") or _outside_the_domain(state, turn)
    if act is None or not act.items:
        return None
    item, ontology = act.items[0], state.domain.ontology
    act = Act("unknown", (item,))
    if item.slot == NAME or points_back(item):
        if turn.wishes and (item.slot != NAME or (points_back(item) and not turn.asks_about_venue)):
            return _aside(state, policy, turn, Message((act,)))
        # What was asked about an unknown venue must not be answered for the one on offer.
        return Response(Message((act,), pending=state.prompt, attempt=state.recall.attempts((act,))))
    examples = suggestions.examples(state, item.slot) if item.slot in ontology.slots else ()
    if not examples:
        return _aside(state, policy, turn, Message((act,)))
    attempt = state.recall.attempts((act,))
    kept = tuple(each for each in search.constraints(state) if each.slot == item.slot and each.op == "=")
    if kept:
        examples = tuple(value for value in examples if Item(item.slot, value) not in kept)
        return Response(Message((act,), examples=examples, kept=kept, attempt=attempt))
    return Response(Message((act, _request(item.slot)), examples=examples, attempt=attempt))


def _outside_the_domain(state: DialogueState, turn: UserTurn) -> Act | None:
    """A typed `inform(food=martian)`. In a recogniser's list, such a value is only noise."""
    if len(turn.heard) == 1 and turn.heard[0].score == 1 and state.is_aside(turn.heard):
        for item in turn.wishes:
            if item.slot in state.domain.ontology.goal_slots and item.op == "=" and item.value != DONTCARE:
                return Act("unknown", (item,))
    return None


def _inapplicable(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    """ "A hotel with jazz": the search goes on without the music, and says so."""
    ontology = state.domain.ontology
    wanted = [
        item
        for item in turn.wishes
        if item.op == "=" and item.slot in ontology.slots and item.value != DONTCARE
    ]
    kinds = [item for item in wanted if item.slot == ontology.parent and item in search.constraints(state)]
    for item in wanted if turn.channel == "text" and kinds else ():
        if (having := search.kinds_with(state, item.slot)) and having.isdisjoint(kinds):
            return _aside(state, policy, turn, Message((Act("unknown", (Item(item.slot), kinds[0])),)))
    return None


def _unsupported(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    if (asked := turn.does("unsupported")) is None or turn.does("bye"):
        return None
    current = state.recall.current
    if current is None or turn.has_business or asked_slot(state.prompt):
        return _aside(state, policy, turn, Message((Act("unsupported"),)))
    act = Act("unsupported", (Item(NAME, current.name),))
    questioned = tuple(item.slot for item in asked.items)
    return Response(Message((act,), asked=questioned, attempt=state.recall.attempts((act,))))


def _which_of_them(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    """Several names: each is answered for, or the user picks one."""
    names = wanted_names(turn.acts)
    if not turn.in_words or len(names) < 2:
        return None
    venues = [venue for name in names for venue in search.called(state, name)]
    fitting = search.among(state, venues, search.without(turn.wishes, NAME)).tolist() or venues
    if len(fitting) < 2:
        return decided(state, policy, replace(turn, meant=next(iter(fitting), None)))
    items = tuple(dict.fromkeys(Item(NAME, search.name_of(state, venue)) for venue in fitting))
    # The words were the beginning of several names, as a chain's is, and only one of them is meant.
    chain = (
        turn.heard[0].score < 1 and len({name.lower().removeprefix("the ").split()[0] for name in names}) == 1
    )
    if turn.asks_about_venue and len(items) == len(fitting) <= _NAMES_READ_OUT and not chain:
        return decided_for_each(state, policy, turn, fitting)
    return Response(Message((Act("options", items), _request(NAME)), total=len(items)))


def _help(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    if not turn.does("help") or turn.does("bye"):
        return None
    if (
        turn.in_words and turn.does("negate") and not turn.has_business
    ):  # a complaint, which a long lesson would not mend
        return Response(Message((Act("help"),), lead="apology", attempt=1))
    return _aside(state, policy, turn, Message((Act("help"),), examples=_examples_for_prompt(state)))


def _options(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    recall = state.recall
    reading_out = bool(recall.listed) and asked_slot(state.prompt) == recall.listed[0].slot
    more = reading_out and turn.only("reqalts", "reqmore")
    if not (more or (asked := turn.does("options"))) or wanted_name(turn.acts):
        return None
    slot = recall.listed[0].slot if more else _slot_of_options(state, turn, asked.items if asked else ())
    more |= reading_out and recall.listed[0].slot == slot and turn.does("reqalts") is not None
    told = [item.value for item in recall.listed_before] if more else []
    room = _NAMES_READ_OUT if slot == NAME else _VALUES_READ_OUT
    values, total = suggestions.open_values(state, slot, len(told) + room + 1)
    if len(state.domain.venues) and (total == 0 or (slot == NAME and total == 1)):
        if slot != NAME and len(search.matches(state, search.constraints(state))):
            return Response(Message((Act("options"),), pending=state.prompt))
        response = decided(state, policy, turn, Kind.OFFER)
        only = len(search.matches(state, search.constraints(state))) == 1
        return response._replace(message=replace(response.message, lead="only" if only else ""))
    values = [value for value in values if value not in told]
    if not values:
        return Response(Message((_request(slot),), lead="listed_all", attempt=1))
    values = suggestions.in_order(state, slot, values if len(values) + len(told) == total else values[:room])
    act = Act("options", tuple(Item(slot, value) for value in values))
    return Response(Message((act, _request(slot)), total=total, continued=bool(told)))


def _slot_of_options(state: DialogueState, turn: UserTurn, named: tuple[Item, ...]) -> str:
    """The slot that was named or asked about; and once there is a search, the venues themselves."""
    ontology = state.domain.ontology
    if named and named[0].slot in ontology.goal_slots:
        return named[0].slot
    wanted = search.constraints(state)
    if unmet(state.prompt) and not len(search.matches(state, wanted)):
        return next((way.slot for way in suggestions.relaxations(state, wanted) if not way.also), NAME)
    counted = any(act.type == "count" for act in state.recall.last.acts)  # "how many?" ... "name them"
    if turn.wishes or (wanted and counted):
        return NAME
    if (slot := asked_slot(state.prompt)) in ontology.goal_slots:
        return slot or NAME
    askable = (name for name, slot in ontology.slots.items() if slot.role == "ask")
    return NAME if wanted else ontology.parent or next(askable, NAME)


def _count(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    if not turn.does("count"):
        return None
    wanted = [Item(NAME, name)] if (name := wanted_name(turn.acts)) else search.constraints(state)
    total = len(search.matches(state, wanted))
    if total == 0 and wanted and len(state.domain.venues):
        return decided(state, policy, turn, Kind.OFFER)
    response = _aside(state, policy, turn, Message((Act("count", tuple(wanted)),), total=total))
    return response._replace(message=replace(response.message, namesakes=()))  # they have just been counted


def _not_understood(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    if not state.is_aside(turn.heard):
        return None
    if turn.restart:
        return Response(Message((_RESTART,)))
    if turn.heard and _REPEAT in turn.heard[0].acts:
        return last_reply(state, turn)
    attempt = state.recall.attempts((_REPEAT,))
    if attempt and not turn.in_words:  # asking again brought the same, so the policy moves things on
        return None
    examples = _examples_for_prompt(state) if attempt else ()
    return Response(Message((_REPEAT,), pending=state.prompt, attempt=attempt, examples=examples))


def _gone(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    return Response(Message((_REQMORE,), lead="gone")) if _is_about_the_departed(state, turn) else None


def _is_about_the_departed(state: DialogueState, turn: UserTurn) -> bool:
    """Whether the turn is about a venue that has left the table since it was offered."""
    if not (turn.in_words and len(state.domain.venues)):
        return False
    current = state.recall.current
    on_offer = current is not None and current.venue == NOTHING
    return turn.meant == NOTHING or (on_offer and turn.asks_about_venue and not turn.wishes)


def _small_talk(state: DialogueState, policy: Policy, turn: UserTurn) -> Response | None:
    """A bare "yes", "no", "OK" or "thanks" that answers no question of the policy's."""
    prompt = state.prompt
    if not (turn.in_words and turn.only("affirm", "negate", "ack", "thankyou", "hello")):
        return None
    if any(act.type in ("confirm", "confreq", "select") for act in prompt):
        return None
    lead = "thankyou" if turn.does("thankyou") and not turn.does("negate") else ""
    if unmet(prompt) is not None and turn.does("affirm"):  # "Would you like to try something else?"
        return Response(Message(GREETING, lead="change", attempt=1))
    if prompt == GREETING:
        response = decided(state, policy, turn)
        lead = "greeting" if turn.does("hello") else lead
        return response._replace(message=replace(response.message, lead=lead))
    if (slot := asked_slot(prompt)) and slot != NAME:
        acts: Acts = (_request(slot),)
    else:
        acts, lead = (_REQMORE,), lead or ("noted" if not turn.does("affirm") else "")
    attempt = state.recall.attempts(acts)
    examples = _examples_for_prompt(state) if turn.does("affirm") else ()
    return Response(Message(acts, lead=lead, attempt=attempt, examples=examples))


def _request(slot: str) -> Act:
    return Act("request", (Item(slot),))


def _examples_for_prompt(state: DialogueState) -> tuple[str, ...]:
    slot = asked_slot(state.prompt)
    return suggestions.examples(state, slot) if slot and state.prompt[0].type == "request" else ()


_TABLE: tuple[Callable[[DialogueState, Policy, UserTurn], Response | None], ...] = (
    _again,
    _gone,
    _unknown,
    _options,
    _count,
    _which_of_them,
    _inapplicable,
    _unsupported,
    _help,
    _not_understood,
    _small_talk,
)
