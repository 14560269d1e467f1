"""What a short answer means in the light of our last words, spelt out as acts before it is tracked."""

import re
from collections.abc import Callable
from dataclasses import replace

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item, nbest
from dialog_manager.engine.conversation import search, suggestions
from dialog_manager.engine.recall import asked_slot, offered_name, unmet
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, wanted_name, wishes
from dialog_manager.language.slots import type_slot
from dialog_manager.policy.mask import SURE

_ANOTHER = Act("reqalts")
_ELLIPSIS = re.compile(r"\W*(ok\w*\W+|thanks\W+)?(and|what about|how about)\b", re.IGNORECASE)


def spelt_out(state: DialogueState, turn: UserTurn) -> UserTurn:
    for rule in _RULES if turn.words and turn.acts and len(state.domain.venues) else ():
        if (acts := rule(state, turn)) is not None:
            best, *rest = turn.heard
            return replace(turn, heard=nbest([(acts, best.score), *((h.acts, h.score) for h in rest)]))
    return turn


def _inform(*items: Item) -> Act:
    return Act("inform", items)


def _accepts_relaxation(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Shall I try another area?" "Yes", or "any will do"."""
    waives = wishes(turn.acts) == [Item(THIS, DONTCARE)]
    agrees = turn.only("affirm", "reqmore") or (turn.only("ack") and not turn.does("thankyou"))
    if not (agrees or waives) or (failed := unmet(state.prompt)) is None:
        return None
    proposed = suggestions.relaxations(state, failed, max(0, state.recall.attempts(state.prompt) - 1))
    if not proposed:
        return None
    slot, values = proposed[0].slot, proposed[0].values
    # "Any price" would give up on the budget, when the proposal named the prices nearest to it.
    nearest = state.domain.ontology.slots[slot].kind == "number" and values
    wish = _inform(*(Item(slot, value) for value in (values if nearest else (DONTCARE,))))
    wish = _inform(*wish.items, *(Item(other, DONTCARE) for other in proposed[0].also))
    return (_ANOTHER, wish) if any(item.slot == NAME for item in failed) else (wish,)


def _widens_search(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After "that is all", a wider search is for a venue that has not been offered yet."""
    exhausted = any(item.slot == NAME for item in unmet(state.prompt) or ())
    said = wishes(turn.acts)
    widens = said and all(item.value == DONTCARE for item in said) and not turn.asks_about_venue
    return (*turn.acts, _ANOTHER) if exhausted and widens and not turn.does("reqalts") else None


def _takes_leave(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Is there anything else?" "No, thanks"."""
    finished = state.recall.last.acts == (Act("reqmore"),) and turn.heard[0].score >= SURE
    return (*turn.acts, Act("bye")) if finished and turn.only("negate") else None


def _declines_offer(state: DialogueState, turn: UserTurn) -> Acts | None:
    """A plain "no" to a venue asks for the next."""
    offering = offered_name(state.recall.last.acts) and not state.situation.memory.state[0].served
    return (_ANOTHER,) if offering and turn.acts == (Act("negate"),) and not state.by_name else None


def _asks_what_there_is(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "What brand?" before any offer."""
    asked = turn.does("request")
    if asked is None or state.venue is not None or wishes(turn.acts) or state.recall.listed_names:
        return None
    slot = state.domain.ontology.slots.get(asked.items[0].slot) if asked.items else None
    return (Act("options", asked.items[:1]),) if slot and slot.is_goal and slot.kind == "text" else None


def _leaves_the_pick(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Any", or a question about "it", after a list of names."""
    names = state.recall.listed_names
    if not names or asked_slot(state.prompt) != NAME:
        return None
    waives = wishes(turn.acts) == [Item(THIS, DONTCARE)] or turn.only("affirm")
    if waives or (turn.asks_about_venue and not wishes(turn.acts) and state.venue is None):
        questions = (act for act in turn.acts if act.type in ("request", "confirm", "reqmore"))
        return (*questions, _inform(Item(NAME, names[0])))
    return None


def _asks_the_same(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "What is the number of Sakura?" ... "And Hanami?"."""
    questions = [act for act in state.recall.last_heard if act.type in ("request", "confirm")]
    if not (questions and wanted_name(turn.acts)) or turn.asks_about_venue or asked_slot(state.prompt):
        return None
    return (*turn.acts, *questions) if _ELLIPSIS.match(turn.words or "") else None


def _begins_new_search(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After a restaurant, "and a hotel": old wishes carry over, but not so far that nothing is found."""
    parent, said = state.domain.ontology.parent, wishes(turn.acts)
    kinds = [item for item in said if item.slot == parent and item.op == "=" and item.value != DONTCARE]
    if parent is None or not kinds or state.venue is None or wanted_name(turn.acts):
        return None
    if not set(kinds).isdisjoint(search.facts(state, state.venue, parent)):
        return None
    codec, dropped = state.codec, []
    applies = codec.index.applies[:, [codec.value(codec.index.parent, kind.value) for kind in kinds]]
    old = search.without(search.constraints(state), NAME, *(item.slot for item in said))
    for slot in dict.fromkeys(item.slot for item in old if applies[codec.slot(item.slot)].any()):
        carried = [item for item in old if item.slot == slot]
        if len(search.matches(state, said + carried)):
            said += carried
        else:
            dropped.append(Item(slot, DONTCARE))
    return (*turn.acts, _inform(*dropped)) if dropped else None


def _keeps_the_kind(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After a hotel that was asked for by name, "anything cheaper?" is about hotels."""
    parent, said = type_slot(state.domain), wishes(turn.acts)
    if parent is None or state.venue is None or not state.by_name or not (said or turn.does("reqalts")):
        return None
    kinds = search.facts(state, state.venue, parent)[:1]
    if (
        not kinds
        or kinds[0] in search.constraints(state)
        or any(item.slot in (NAME, parent) for item in said)
    ):
        return None
    return (*turn.acts, _inform(*kinds)) if len(search.matches(state, said + kinds)) else None


_RULES: tuple[Callable[[DialogueState, UserTurn], Acts | None], ...] = (
    _accepts_relaxation,
    _widens_search,
    _takes_leave,
    _declines_offer,
    _asks_what_there_is,
    _leaves_the_pick,
    _asks_the_same,
    _begins_new_search,
    _keeps_the_kind,
)
