"""The remarks that go with a decision: what it leaves aside, and what makes it pleasant to hear."""

from collections.abc import Sequence

from dialog_manager.acts import DONTCARE, GREETING, NAME, THIS, Act, Acts, Item
from dialog_manager.discourse.ground import Ground
from dialog_manager.domain.cells import fold
from dialog_manager.engine import suggestions
from dialog_manager.engine.state import Decision
from dialog_manager.engine.talk import again
from dialog_manager.language.message import counted, lead, remark
from dialog_manager.language.slots import profiles, type_slot
from dialog_manager.moves import (
    asked_slot,
    asks_about_venue,
    by_slot,
    failed_search,
    find,
    is_only,
    items_of,
    moves_in,
    wanted_name,
    wishes,
    without,
)

_MAX_NAMESAKES_TOLD = 3
_MAX_COMPARED = 50
_MAX_MARK_LENGTH = 60
_REPEAT = Act("repeat")


def unusable(ground: Ground, wished: Sequence[Item]) -> list[Item]:
    """The wishes that bear on no search. To want what every row is, as in `type=restaurant`, is met."""
    return [
        item
        for item in wished
        if item.value != DONTCARE
        and not ground.codec.can_use(item)
        and fold(item.value or "") != fold(ground.domain.ontology.entity)
    ]


def left_aside(ground: Ground, wished: Sequence[Item], ignored: Sequence[Item]) -> Acts:
    """What the reply says of the `unusable` wishes, and of those that do not apply to the kind wanted."""
    slots, parent = ground.domain.ontology.slots, ground.domain.ontology.parent
    said = remark("ignored", *ignored)
    wanted = [item for item in wished if item.op == "=" and item.slot in slots and item.value != DONTCARE]
    kinds = [item for item in wanted if item.slot == parent and item in ground.constraints()]
    for item in wanted if kinds else ():
        if (having := ground.search.kinds_with(item.slot)) and having.isdisjoint(kinds):
            said += (Act("inapplicable", (item, kinds[0])),)
    return said


def repetition(ground: Ground, decision: Decision) -> Acts:
    """All that is said, if the decision is to ask for the turn again or to say the last reply again."""
    if (move := decision.acts[0]).type == "repeat" and not move.items:
        return again(ground, move, *suggestions.for_prompt(ground) if ground.unheard > 1 else ())
    return _said_again(ground) if decision.action == "repeat" else ()


def with_remarks(ground: Ground, acts: Acts, decision: Decision) -> Acts:
    """All that is said for any other decision, in reply to the user's `acts`."""
    if decision.venue is not None:
        remarks = _about_venue(ground, acts, decision, decision.venue)
    else:
        move, attempt = decision.acts[0], ground.transcript.attempts(moves_in(decision.acts))
        if (failed := failed_search(decision.acts)) is not None:
            ways = [way.act() for way in suggestions.relaxations(ground, failed, attempt)]
            remarks = *ways, *suggestions.unrecorded(ground, failed), *counted("attempt", attempt)
        else:
            remarks = *_opening(ground, acts, move), *_around_question(ground, acts, move, attempt)
    return decision.acts + (lead("repeat") if ground.unheard else ()) + remarks


def _said_again(ground: Ground) -> Acts:
    """Not our own "could you repeat that?", or both sides would ask for ever.

    In a log, `restart()` says that the belief was cleared in that turn, so only its words are said again.
    """
    transcript = ground.transcript
    said = transcript.prompt if _REPEAT in transcript.last.acts else transcript.last
    if not moves_in(said.acts):
        return (Act("reqmore"),)
    acts = tuple(act for act in said.acts if act.type != "restart")
    if acts == said.acts:
        return acts
    return *(acts or (*GREETING, *counted("attempt", 1))), *lead("restart")


def _opening(ground: Ground, acts: Acts, move: Act) -> Acts:
    if asks_about_venue(acts) and ground.venue is None and not wishes(acts):
        return lead("no_venue")
    if find(acts, "thankyou") and not (find(acts, "negate") or wishes(acts)) and move.type != "bye":
        return lead("thankyou")
    if is_only(acts, "hello") and ground.prompt == GREETING:
        return lead("greeting")
    if move.type == "reqmore" and is_only(acts, "affirm"):  # "Would you like to try something else?"
        return lead("change") if failed_search(ground.prompt) is not None else ()
    return lead("noted") if move.type == "reqmore" and find(acts, "ack", "negate", "inform") else ()


def _around_question(ground: Ground, acts: Acts, move: Act, attempt: int) -> Acts:
    if move.type != "request" or not (slot := asked_slot((move,))):
        return counted("attempt", attempt)
    noted, sense = without(_noted(ground, acts), slot), profiles(ground.domain)[slot]
    obscure = (
        sense.kind in ("text", "brand") and "request" not in sense.slot.wording
    )  # as "which utility?" is
    examples = suggestions.examples(ground, slot) if obscure or (attempt and not noted) else ()
    return *remark("noted", *noted), *remark("examples", *examples), *counted("attempt", attempt)


def _noted(ground: Ground, acts: Acts) -> list[Item]:
    """The wishes of this turn that the tracker took in, with the kind of venue for a noun."""
    slots = by_slot(wishes(acts))
    held = ground.constraints() if slots else []
    if any(item.slot in slots for item in held):
        wanted = {item.slot for item in held if item.op != "!="}
        told = (item for item in held if item.slot in slots or item.slot == type_slot(ground.domain))
        return [item for item in told if item.op != "!=" or item.slot not in wanted]
    return [Item(THIS, DONTCARE)] if any(item.value == DONTCARE for item in wishes(acts)) else []


def _about_venue(ground: Ground, acts: Acts, decision: Decision, venue: int) -> Acts:
    offer, new = decision.acts[0], venue != ground.venue
    named = len(offer.items) == 1 and find(acts, "request")
    remarks = remark("asked", *map(Item, decision.answered or ((NAME,) if named else ())))
    if checked := items_of(acts, "confirm"):
        remarks += _verdicts(ground, venue, [item for item in checked if item.slot in decision.answered])
    if find(decision.acts, "reqmore") and find(acts, "reqmore"):
        remarks += lead("nothing_more")
    if not new:
        return remarks
    varied = find(acts, "reqalts") is not None and len(ground.transcript.in_order()) % 2 == 1
    return Act("new"), *remarks, *_namesakes(ground, acts, offer, venue), *counted("attempt", varied)


def _verdicts(ground: Ground, venue: int, checked: Sequence[Item]) -> Acts:
    """None where the venue is one of "this or that?", since the value is the answer."""
    slots = ground.domain.ontology.slots
    groups = by_slot(
        item for item in checked if slots[item.slot].is_goal and item.value not in (None, DONTCARE)
    )
    holds = [bool(ground.search.meeting(items)[venue]) for items in groups.values()]
    if all(holds) and any(items[1:] and items[0].op == "=" for items in groups.values()):
        return ()
    return tuple(
        Act("yes" if verdict else "no", tuple(items)) for items, verdict in zip(groups.values(), holds)
    )


def _namesakes(ground: Ground, acts: Acts, offer: Act, venue: int) -> Acts:
    search = ground.search
    others = search.namesakes(venue)
    if not others or (slot := _mark(ground, venue, others)) is None:
        return ()
    own = () if slot in by_slot(offer.items) else remark("mark", *search.facts(venue, slot))
    offered = {each.venue for each in ground.transcript.offers()}
    if not wanted_name(acts) or find(acts, "pick", "count") or not offered.isdisjoint(others):
        return own
    marks = (fact for other in others[:_MAX_NAMESAKES_TOLD] for fact in search.facts(other, slot))
    return *own, Act("namesakes", tuple(marks)), *counted("total", len(others))


def _mark(ground: Ground, venue: int, others: Sequence[int]) -> str | None:
    """The slot that best tells a venue from the others: one to search by, if that does as well as any."""
    cell, slots = ground.domain.venues.cell, ground.domain.ontology.slots

    def worth(slot: str) -> tuple[int, bool, bool]:
        own = cell(venue, slot)
        apart = sum(cell(other, slot) not in (own, ()) for other in others[:_MAX_COMPARED])
        short = own and len("".join(own)) <= _MAX_MARK_LENGTH
        return apart if short else 0, slots[slot].role == "ask", slots[slot].is_goal

    best = max((slot for slot in slots if slot != NAME), key=worth, default=None)
    return best if best is not None and worth(best)[0] else None
