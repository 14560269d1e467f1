"""References to what was said before ("the first one", "the same area", "cheaper"), made into values.

One that points to nothing becomes `unknown(slot=@...)`, so that the reply can say so.
"""

from dataclasses import replace

from dialog_manager.acts import NAME, Act, Acts, Hypothesis, Item, NBest, nbest
from dialog_manager.engine import search
from dialog_manager.engine.namesakes import namesakes, singled_out
from dialog_manager.engine.recall import Offer, unmet
from dialog_manager.engine.setup import Language
from dialog_manager.engine.state import DialogueState
from dialog_manager.engine.user_turn import UserTurn, wanted_name, wishes


def resolved(state: DialogueState, language: Language, heard: NBest) -> NBest:
    """A list with no reference in it is given back as it is."""
    if not any(_is_reference(state, item) for each in heard for act in each.acts for item in act.items):
        return heard
    return nbest((_resolved_acts(state, language, each.acts), each.score) for each in heard)


def _is_reference(state: DialogueState, item: Item) -> bool:
    if not (item.value or "").startswith("@") or item.slot not in state.domain.ontology.goal_slots:
        return False
    return state.domain.position(item.slot, item.value or "") is None


def _resolved_acts(state: DialogueState, language: Language, acts: Acts) -> Acts:
    result, lost = [], []
    for act in acts:
        items: list[Item] = []
        for item in act.items:
            refers = act.type != "unknown" and _is_reference(state, item)
            found = _values(state, language, item) if refers else [item]
            items += found
            lost += [] if found else [Item(item.slot, item.value)]
        if items or not act.items:
            result.append(Act(act.type, tuple(items)))
    return (*result, *(Act("unknown", (item,)) for item in lost[:1]))


def _values(state: DialogueState, language: Language, item: Item) -> list[Item]:
    word = (item.value or "")[1:]
    if item.slot == NAME:
        listed, offer = state.recall.listed, _offer(state, word)
        if listed and listed[0].slot != NAME and (place := _place(word, len(listed))) is not None:
            return [replace(listed[place], op=item.op)]
        return [Item(NAME, offer.name, item.op)] if offer else []
    if word == "same":
        return [replace(own, op=item.op) for own in _standard(state, item.slot) if own.op == "="]
    return _beyond(state, language, item.slot, word == "higher") if word in ("lower", "higher") else []


def _place(word: str, length: int) -> int | None:
    place = length if word == "last" else int(word) if word.isdecimal() and len(word) < 5 else 0
    return place - 1 if 0 < place <= length else None


def _offer(state: DialogueState, word: str) -> Offer | None:
    recall = state.recall
    if word == "previous":  # also "the other one"
        others = namesakes(state, state.venue) if state.venue is not None and state.by_name else []
        if recall.current and others and not (recall.previous and recall.previous.venue in others):
            return Offer(recall.current.name, others[0])
        rest = [name for name in recall.listed_names if recall.current and name != recall.current.name]
        if len(rest) == 1 and len(recall.listed) == 2:
            return Offer(rest[0], None)
        return recall.previous or (recall.current if unmet(state.prompt) is not None else None)
    choices = [Offer(name, None) for name in recall.listed_names] or recall.offers
    place = _place(word, len(choices))
    return None if place is None else choices[place]


def _standard(state: DialogueState, slot: str) -> list[Item]:
    """What "same" and "cheaper" compare with: the venue on offer or, failing that, the wish so far."""
    cell = [] if state.venue is None else search.facts(state, state.venue, slot)
    return cell or [item for item in search.constraints(state) if item.slot == slot and item.op != "!="]


def _beyond(state: DialogueState, language: Language, slot: str, up: bool) -> list[Item]:
    op, understanding = ">" if up else "<", language.understanding
    for scale in understanding.scales_like(slot):  # below the lowest price range, there is still the price
        standard = _standard(state, scale)
        if state.domain.ontology.slots[scale].kind == "number" and standard:
            bound = Item(scale, standard[0].value, op)
            if len(search.matches(state, [bound])):
                return [bound]
        elif grades := understanding.graded(scale, op, standard[0].value if standard else None):
            return [Item(scale, grade) for grade in grades]
    return []


def with_venue(state: DialogueState, turn: UserTurn, unresolved: NBest, text: str | None) -> UserTurn:
    """Settle which venue is meant where several have the name. "The one in the north" gains its name."""
    pointers = (item for each in unresolved[:1] for item in wishes(each.acts) if item.slot == NAME)
    for item in pointers:
        if _is_reference(state, item) and (offer := _offer(state, (item.value or "")[1:])):
            return replace(turn, meant=offer.venue)
    name = wanted_name(turn.acts)
    if name is not None:
        venues = search.called(state, name)
        meant = singled_out(state, venues, wishes(turn.acts), text or "") if len(venues) > 1 else None
        return replace(turn, meant=meant)
    if (
        text is None
        or state.venue is None
        or not state.by_name
        or not (others := namesakes(state, state.venue))
    ):
        return turn
    name = search.name_of(state, state.venue)
    if turn.only("reqalts"):
        offered = {offer.venue for offer in state.recall.offers}
        meant = next((venue for venue in others if venue not in offered), None)
    else:
        meant = singled_out(state, [*others, state.venue], wishes(turn.acts), text)
    if meant is None:
        return turn
    kept = (act for act in turn.acts if act.type not in ("reqalts", "unknown", "null"))
    acts = (*kept, Act("inform", (Item(NAME, name),)))
    return replace(turn, heard=(Hypothesis(acts),), meant=meant)
