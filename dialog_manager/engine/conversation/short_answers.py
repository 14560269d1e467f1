"""What a short answer means in the light of our last words."""

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item
from dialog_manager.engine.recall import asked_slot, offered_name
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, inform, wanted_name
from dialog_manager.policy.mask import SURE


def _takes_leave(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Is there anything else?" "No, thanks"."""
    finished = state.recall.last.acts == (Act("reqmore"),) and turn.heard[0].score >= SURE
    return (*turn.acts, Act("bye")) if finished and turn.only("negate") else None


def _declines_offer(state: DialogueState, turn: UserTurn) -> Acts | None:
    """A plain "no" to a venue asks for the next."""
    offering = offered_name(state.recall.last.acts) and not state.situation.memory.state[0].served
    return (Act("reqalts"),) if offering and turn.acts == (Act("negate"),) and not state.by_name else None


def _lets_it_be(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Whatever", when nothing has been asked."""
    idle = turn.wishes == [Item(THIS, DONTCARE)] and offered_name(state.prompt) is not None
    return (*(act for act in turn.acts if act.type != "inform"), Act("ack")) if idle else None


def _asks_what_there_is(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "What brand?" before any offer."""
    asked = turn.does("request")
    if asked is None or state.venue is not None or turn.wishes or state.recall.listed_names:
        return None
    slot = state.domain.ontology.slots.get(asked.items[0].slot) if asked.items else None
    return (Act("options", asked.items[:1]),) if slot and slot.is_goal and slot.kind == "text" else None


def _leaves_the_pick(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Any", or a question about "it", after a list of names."""
    names = state.recall.listed_names
    if not names or asked_slot(state.prompt) != NAME:
        return None
    waives = turn.wishes == [Item(THIS, DONTCARE)] or turn.only("affirm")
    if waives or (turn.asks_about_venue and not turn.wishes and state.venue is None):
        questions = (act for act in turn.acts if act.type in ("request", "confirm", "reqmore"))
        return (*questions, inform(Item(NAME, names[0])))
    return None


def _asks_the_same(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "What is the number of Sakura?" ... "And Hanami?"."""
    questions = [act for act in state.recall.last_heard if act.type in ("request", "confirm")]
    if not (questions and wanted_name(turn.acts)) or turn.asks_about_venue or asked_slot(state.prompt):
        return None
    return (*turn.acts, *questions) if turn.is_worded("elliptical") else None


def _checks_another(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Do they serve wine?" ... "And beer?"; "how far is it from the park?" ... "And from the centre?"."""
    said, follows = turn.wishes, turn.is_worded("follow_up")
    if not (follows and said) or wanted_name(turn.acts):
        return None
    if Act("count") in state.recall.last_heard:
        return (*turn.acts, Act("count"))
    if not offered_name(state.prompt):
        return None
    if turn.is_worded("distance"):
        return (Act("request", tuple(Item(item.slot) for item in said)),)
    checked = {item.slot for act in state.recall.last_heard if act.type == "confirm" for item in act.items}
    return (Act("confirm", tuple(said)),) if checked.issuperset(item.slot for item in said) else None


RULES = (
    _takes_leave,
    _declines_offer,
    _lets_it_be,
    _asks_what_there_is,
    _leaves_the_pick,
    _asks_the_same,
    _checks_another,
)
