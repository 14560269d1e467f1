"""What a new wish keeps of the search before it, and what it lets go."""

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, Act, Acts, Item
from dialog_manager.engine.conversation import search, suggestions
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, inform, wanted_name
from dialog_manager.language.slots import by_slot, type_slot


def _moves_on(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After a restaurant, "cocktails afterwards" are for the other kind of place that serves them."""
    ontology, said = state.domain.ontology, turn.wishes
    if ontology.parent is None or state.venue is None or not turn.is_worded("next_stop"):
        return None
    own = search.facts(state, state.venue, ontology.parent)
    slots = [item.slot for item in said if item.slot in ontology.slots]
    kinds = {kind for slot in slots for kind in search.kinds_with(state, slot)}.difference(own)
    stated = any(item.slot in (NAME, ontology.parent) for item in said)
    return (*turn.acts, inform(*kinds)) if len(kinds) == 1 and not stated else None


def _begins_new_search(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After a restaurant, "and a hotel": old wishes carry over, but not so far that nothing is found."""
    parent, said = state.domain.ontology.parent or type_slot(state.domain), turn.wishes
    kinds = [item for item in said if item.slot == parent and item.op == "=" and item.value != DONTCARE]
    if parent is None or not kinds or state.venue is None or wanted_name(turn.acts):
        return None
    if not set(kinds).isdisjoint(search.facts(state, state.venue, parent)):
        return None
    dropped = []
    old = search.without(search.constraints(state), NAME, *(item.slot for item in said))
    for slot, carried in by_slot(old).items():
        if (having := search.kinds_with(state, slot)) and having.isdisjoint(kinds):
            continue
        if len(search.matches(state, said + carried)):
            said += carried
        else:
            dropped.append(Item(slot, DONTCARE))
    return (*turn.acts, inform(*dropped)) if dropped else None


def _keeps_the_kind(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After a hotel that was asked for by name, "anything cheaper?" is about hotels."""
    parent, said = type_slot(state.domain), turn.wishes
    if parent is None or state.venue is None or not state.by_name or not (said or turn.does("reqalts")):
        return None
    kinds = search.facts(state, state.venue, parent)[:1]
    wanted = search.constraints(state)
    within_search = bool(wanted) and len(search.among(state, [state.venue], wanted)) > 0
    if not kinds or within_search or kinds[0] in wanted or any(item.slot in (NAME, parent) for item in said):
        return None
    return (*turn.acts, inform(*kinds)) if len(search.matches(state, said + kinds)) else None


def _next_best(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After "the cheapest", another is the next cheapest, and a further wish gets the cheapest such."""
    slot, said = state.recall.ranked, turn.wishes
    if slot is None or not (said or turn.does("reqalts")) or any(item.slot in (slot, NAME) for item in said):
        return None
    wanted = search.constraints(state)
    best = [item for item in wanted if item.slot == slot and item.op == "="]
    if not best or state.domain.ontology.slots[slot].kind != "number":
        return None
    venues = search.matches(state, said + search.without(wanted, slot, *(item.slot for item in said)))
    if turn.does("reqalts"):
        venues = np.setdiff1d(venues, [each.venue for each in state.recall.offers if each.venue is not None])
    nearest = suggestions.nearest_numbers(state, venues, slot, best)[:1]
    if not nearest:  # and the apology is then about what the user did ask for
        return (*turn.acts, inform(Item(slot, DONTCARE)))
    if nearest[0] == best[0].value:
        return None
    return (*turn.acts, inform(Item(slot, nearest[0])), Act("request", (Item(slot),)))


RULES = (_moves_on, _begins_new_search, _keeps_the_kind, _next_best)
