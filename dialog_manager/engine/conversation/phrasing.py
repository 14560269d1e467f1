"""From a policy's decision to a message: what makes the bare act pleasant to hear."""

from dataclasses import replace

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Item
from dialog_manager.engine.conversation import search, suggestions
from dialog_manager.engine.conversation.namesakes import mark, namesakes
from dialog_manager.engine.recall import asked_slot, unmet
from dialog_manager.engine.state import Decision, DialogueState
from dialog_manager.engine.user_turn import UserTurn, wanted_name
from dialog_manager.language.message import Message
from dialog_manager.language.slots import headline_slots, profiles, type_slot
from dialog_manager.logs.dialogue import GREETING

_FACTS_IN_AN_OFFER = 4
_MAX_NAMESAKES_TOLD = 3


def message_for(state: DialogueState, turn: UserTurn, decision: Decision) -> Message:
    acts = decision.acts
    message = Message(acts, attempt=state.recall.attempts(acts))
    if decision.venue is not None:
        return _about_venue(state, turn, decision, decision.venue)
    if (failed := unmet(acts)) is not None:
        return replace(message, relaxations=suggestions.relaxations(state, failed, message.attempt))
    if acts[0].type == "request" and (slot := asked_slot(acts)):
        understood = _understood(state, turn)
        stuck = (message.attempt > 0 and not understood) or _is_obscure(state, slot)
        message = replace(
            message, understood=understood, examples=suggestions.examples(state, slot) if stuck else ()
        )
    if turn.asks_about_venue and state.venue is None and not turn.wishes:
        if acts[0].type == "reqmore":
            return Message(GREETING, lead="no_venue", attempt=1)
        return replace(message, lead="no_venue")
    if acts[0].type == "reqmore" and turn.does("thankyou") and not turn.does("negate"):
        return replace(message, lead="thankyou")
    return message


def _is_obscure(state: DialogueState, slot: str) -> bool:
    """Whether the question is unlikely to make sense without examples, as "which utility?" is."""
    profile = profiles(state.domain)[slot]
    return profile.kind in ("text", "brand") and "request" not in profile.slot.wording


def _understood(state: DialogueState, turn: UserTurn) -> tuple[Item, ...]:
    """The wishes of this turn that the tracker took in, with the kind of venue for a noun."""
    slots = {item.slot for item in turn.wishes}
    held = search.constraints(state) if slots else []
    if any(item.slot in slots for item in held):
        wanted = {item.slot for item in held if item.op != "!="}
        told = (item for item in held if item.slot in slots or item.slot == type_slot(state.domain))
        return tuple(item for item in told if item.op != "!=" or item.slot not in wanted)
    return (Item(THIS, DONTCARE),) if any(item.value == DONTCARE for item in turn.wishes) else ()


def _about_venue(state: DialogueState, turn: UserTurn, decision: Decision, venue: int) -> Message:
    new, by_name = venue != state.venue, wanted_name(turn.acts) is not None
    offer, *rest = decision.acts
    items = list(offer.items)
    others = namesakes(state, venue) if new else []
    telling = mark(state, venue, others) if others else None
    introduces = (new or by_name or len(items) > 1) if not decision.answered else new and not by_name
    if turn.in_words and introduces:
        items += _description(state, venue, {item.slot for item in items})
    if telling and turn.in_words and all(item.slot != telling for item in items):
        items += search.facts(state, venue, telling)
    offered = {each.venue for each in state.recall.offers}
    untold = others if telling and by_name and turn.meant is None and offered.isdisjoint(others) else []
    checked = tuple(
        i for act in turn.acts if act.type == "confirm" for i in act.items if i.slot in decision.answered
    )
    slots = state.domain.ontology.slots
    checked = tuple(
        item for item in checked if slots[item.slot].is_goal and item.value not in (None, DONTCARE)
    )
    return Message(
        (Act(offer.type, tuple(items)), *rest),
        asked=decision.answered or ((NAME,) if len(items) == 1 and turn.does("request") else ()),
        checked=checked,
        verdicts=_verdicts(state, venue, checked),
        new_offer=new,
        namesakes=tuple(
            tuple(search.facts(state, other, telling or NAME)) for other in untold[:_MAX_NAMESAKES_TOLD]
        ),
        total=len(untold),
        lead="nothing_more" if rest and turn.does("reqmore") else "",
        attempt=int(new and turn.does("reqalts") is not None and len(offered) % 2 == 1),
    )


def _verdicts(state: DialogueState, venue: int, checked: tuple[Item, ...]) -> tuple[bool, ...]:
    """No verdict where the venue is one of "this or that?", since the value is the answer."""
    verdicts = tuple(bool(search.meeting(state, item.slot, checked)[venue]) for item in checked)
    slots = [item.slot for item in checked if item.op == "="]
    return () if len(set(slots)) < len(slots) and all(verdicts) else verdicts


def _description(state: DialogueState, venue: int, stated: set[str]) -> list[Item]:
    """The main facts that an offer has not stated: "a restaurant" alone is too little to choose by."""
    items: list[Item] = []
    name = search.name_of(state, venue)
    room = _FACTS_IN_AN_OFFER - len(stated - {NAME})
    for slot in headline_slots(state.domain):
        fits = room > 0 or slot == type_slot(state.domain)
        cell = search.facts(state, venue, slot) if slot not in stated and fits else []
        in_name = (
            profiles(state.domain)[slot].kind == "brand" and cell and name.startswith(cell[0].value or "")
        )
        if cell and not in_name:
            items, room = items + cell, room - 1
    return items
