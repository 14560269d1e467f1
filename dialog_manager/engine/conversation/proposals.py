"""The ways in which a user takes up what was proposed when nothing matched."""

from collections.abc import Iterable, Sequence

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item
from dialog_manager.engine.conversation import search, suggestions
from dialog_manager.engine.recall import unmet
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, inform
from dialog_manager.language.message import Relaxation
from dialog_manager.language.slots import by_slot, profiles, type_slot


def _agrees(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Shall I try another area?" "Yes", or "any will do"."""
    waives = turn.wishes == [Item(THIS, DONTCARE)]
    agrees = turn.only("affirm", "reqmore") or (turn.only("ack") and not turn.does("thankyou"))
    failed = unmet(state.prompt)
    if failed is None or not (agrees or waives) or not (proposed := _proposed(state, failed)):
        return None
    way = proposed[0]
    # "Any price" would give up on the budget, when the proposal named the prices nearest to it.
    nearest = state.domain.ontology.slots[way.slot].kind == "number" and way.values
    values = [Item(way.slot, value) for value in (way.values if nearest else (DONTCARE,))]
    wish = inform(*values, *_waived(way.also))
    return (Act("reqalts"), wish) if any(item.slot == NAME for item in failed) else (wish,)


def _looks_elsewhere(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Somewhere else, then"."""
    if not (turn.only("reqalts", "affirm") and turn.is_worded("elsewhere")):
        return None
    places = [name for name, profile in profiles(state.domain).items() if profile.kind in ("area", "near")]
    failed = [slot for slot in by_slot(unmet(state.prompt) or ()) if slot in places]
    return (*turn.acts, inform(*_waived(failed))) if failed else None


def _goes_on_from_it(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "I do have Russian restaurants in the south." ... "Where are they?", or "Russian, then"."""
    failed, said = unmet(state.prompt), turn.wishes
    if not failed or turn.channel != "text" or turn.does("reqalts", "options", "count"):
        return None
    slots = {item.slot for item in said}
    insists = bool(said) and set(said) <= set(failed) and slots != {type_slot(state.domain)}
    points = (said or turn.asks_about_venue) and turn.is_worded("pointing")
    wanted = [*said, *search.without(failed, *slots)]
    if not (insists or points) or NAME in by_slot(wanted) or len(search.matches(state, wanted)):
        return None
    for way in _proposed(state, failed):
        dropped = (way.slot, *way.also)
        if slots.isdisjoint(dropped) and len(search.matches(state, search.without(wanted, *dropped))):
            return (*turn.acts, inform(*_waived(dropped)))
    return None


def _widens_search(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After "that is all", a wider search is for a venue that has not been offered yet."""
    exhausted = any(item.slot == NAME for item in unmet(state.prompt) or ())
    said = turn.wishes
    widens = said and all(item.value == DONTCARE for item in said) and not turn.asks_about_venue
    return (*turn.acts, Act("reqalts")) if exhausted and widens and not turn.does("reqalts") else None


def _proposed(state: DialogueState, failed: Sequence[Item]) -> tuple[Relaxation, ...]:
    """What our last reply named."""
    return suggestions.relaxations(state, failed, max(0, state.recall.attempts(state.prompt) - 1))


def _waived(slots: Iterable[str]) -> list[Item]:
    return [Item(slot, DONTCARE) for slot in slots]


RULES = (_agrees, _looks_elsewhere, _goes_on_from_it, _widens_search)
