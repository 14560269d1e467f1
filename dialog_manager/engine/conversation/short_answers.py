"""What a short answer means in the light of our last words, spelt out as acts before it is tracked."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dialog_manager.acts import DONTCARE, NAME, THIS, Act, Acts, Item, nbest
from dialog_manager.engine.conversation import search, suggestions
from dialog_manager.engine.recall import asked_slot, offered_name, unmet
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, wanted_name, wishes
from dialog_manager.language.slots import profiles, type_slot
from dialog_manager.policy.mask import SURE

_ANOTHER = Act("reqalts")
_ELLIPSIS = re.compile(r"\W*(ok\w*\W+|thanks\W+)?(and|what about|how about)\b", re.IGNORECASE)
_ELSEWHERE = re.compile(r"elsewhere|(some|any)where else", re.IGNORECASE)
_THOSE = re.compile(r"\b(those|them|they|(the|that) (\w+ ){0,2}ones?)\b", re.IGNORECASE)
_FOLLOW_UP = re.compile(r"\W*(?:and|or) (?P<from>from )?[\w ]{1,30}\W*", re.IGNORECASE)
_NEXT_STOP = re.compile(
    r"\b(afterwards?|beforehand|(after|before) (that|dinner|lunch|the meal))\b", re.IGNORECASE
)


def spelt_out(state: DialogueState, turn: UserTurn) -> UserTurn:
    for rule in _RULES if turn.words and turn.acts and len(state.domain.venues) else ():
        if (acts := rule(state, turn)) is not None:
            best, *rest = turn.heard
            turn = replace(turn, heard=nbest([(acts, best.score), *((h.acts, h.score) for h in rest)]))
    return turn


def _inform(*items: Item) -> Act:
    return Act("inform", items)


def _accepts_relaxation(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Shall I try another area?" "Yes", or "any will do"."""
    waives = wishes(turn.acts) == [Item(THIS, DONTCARE)]
    agrees = turn.only("affirm", "reqmore") or (turn.only("ack") and not turn.does("thankyou"))
    if (failed := unmet(state.prompt)) is None:
        return None
    known = profiles(state.domain)
    places = [
        item.slot for item in failed if item.slot in known and known[item.slot].kind in ("area", "near")
    ]
    if places and turn.only("reqalts", "affirm") and _ELSEWHERE.search(turn.words or ""):
        return (*turn.acts, _inform(*(Item(slot, DONTCARE) for slot in dict.fromkeys(places))))
    if not (agrees or waives):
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


def _takes_up_proposal(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "I do have Russian restaurants in the south." ... "Where are they?", or "Russian, then"."""
    failed, said = unmet(state.prompt), wishes(turn.acts)
    if (
        not failed
        or turn.channel != "text"
        or turn.does("reqalts")
        or turn.does("options")
        or turn.does("count")
    ):
        return None
    slots = {item.slot for item in said}
    insists = bool(said) and set(said) <= set(failed) and slots != {type_slot(state.domain)}
    points = (said or turn.asks_about_venue) and _THOSE.search(turn.words or "")
    wanted = [*said, *search.without(failed, *slots)]
    if (
        not (insists or points)
        or NAME in {item.slot for item in wanted}
        or len(search.matches(state, wanted))
    ):
        return None
    for way in suggestions.relaxations(state, failed, max(0, state.recall.attempts(state.prompt) - 1)):
        dropped = (way.slot, *way.also)
        if slots.isdisjoint(dropped) and len(search.matches(state, search.without(wanted, *dropped))):
            return (*turn.acts, _inform(*(Item(slot, DONTCARE) for slot in dropped)))
    return None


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


def _checks_another(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Do they serve wine?" ... "And beer?"; "how far is it from the park?" ... "And from the centre?"."""
    said, follows = wishes(turn.acts), _FOLLOW_UP.fullmatch(turn.words or "")
    if not (follows and said) or wanted_name(turn.acts):
        return None
    if Act("count") in state.recall.last_heard:
        return (*turn.acts, Act("count"))
    if not offered_name(state.prompt):
        return None
    if follows["from"]:
        return (Act("request", tuple(Item(item.slot) for item in said)),)
    checked = {item.slot for act in state.recall.last_heard if act.type == "confirm" for item in act.items}
    return (Act("confirm", tuple(said)),) if checked.issuperset(item.slot for item in said) else None


def _moves_on(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After a restaurant, "cocktails afterwards" are for the other kind of place that serves them."""
    ontology, said = state.domain.ontology, wishes(turn.acts)
    if ontology.parent is None or state.venue is None or not _NEXT_STOP.search(turn.words or ""):
        return None
    own = search.facts(state, state.venue, ontology.parent)
    slots = [ontology.slots[item.slot] for item in said if item.slot in ontology.slots]
    kinds = {Item(ontology.parent, kind) for slot in slots for kind in slot.applies_to}.difference(own)
    stated = any(item.slot in (NAME, ontology.parent) for item in said)
    return (*turn.acts, _inform(*kinds)) if len(kinds) == 1 and not stated else None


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


def _next_best(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After "the cheapest", another is the next cheapest, and a further wish gets the cheapest such."""
    slot, said = state.recall.ranked, wishes(turn.acts)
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
    if not nearest or nearest[0] == best[0].value:
        return None
    return (*turn.acts, _inform(Item(slot, nearest[0])), Act("request", (Item(slot),)))


def _lets_it_be(state: DialogueState, turn: UserTurn) -> Acts | None:
    """ "Whatever", when nothing has been asked."""
    idle = wishes(turn.acts) == [Item(THIS, DONTCARE)] and offered_name(state.prompt) is not None
    return (*(act for act in turn.acts if act.type != "inform"), Act("ack")) if idle else None


def _keeps_the_kind(state: DialogueState, turn: UserTurn) -> Acts | None:
    """After a hotel that was asked for by name, "anything cheaper?" is about hotels."""
    parent, said = type_slot(state.domain), wishes(turn.acts)
    if parent is None or state.venue is None or not state.by_name or not (said or turn.does("reqalts")):
        return None
    kinds = search.facts(state, state.venue, parent)[:1]
    wanted = search.constraints(state)
    within_search = bool(wanted) and len(search.among(state, [state.venue], wanted)) > 0
    if not kinds or within_search or kinds[0] in wanted or any(item.slot in (NAME, parent) for item in said):
        return None
    return (*turn.acts, _inform(*kinds)) if len(search.matches(state, said + kinds)) else None


_RULES: tuple[Callable[[DialogueState, UserTurn], Acts | None], ...] = (
    _accepts_relaxation,
    _takes_up_proposal,
    _widens_search,
    _takes_leave,
    _declines_offer,
    _asks_what_there_is,
    _leaves_the_pick,
    _asks_the_same,
    _checks_another,
    _moves_on,
    _begins_new_search,
    _keeps_the_kind,
    _next_best,
    _lets_it_be,
)
