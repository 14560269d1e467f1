"""The agenda-based user: how it takes each system act, and what it then puts on its agenda."""

import numpy as np

from dialog_manager.compiled import Ints, Records, jitable, kernel
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import Move, put
from dialog_manager.simulation.agenda import append, pop, push, push_answer, push_correction
from dialog_manager.simulation.chance import below, happens, has_quirk, uniform
from dialog_manager.simulation.goal import (
    applies,
    change_constraint,
    draw_goal,
    is_met,
    pick_constraint,
)
from dialog_manager.simulation.offers import User, is_suitable, take_offer

HUNG_UP = -1  # in place of the length of an act
_INFORM, _REQUEST, _CONFIRM = Move.INFORM.value, Move.REQUEST.value, Move.CONFIRM.value


@kernel
def arrive(index: Index, profile: np.record, stream: Ints, user: User) -> None:
    """A new user, with a goal."""
    mind = user.mind[0]
    mind.venue = mind.rejected = mind.checking = NOTHING
    mind.turns = mind.useless = mind.wrong_offers = mind.unasked = 0
    mind.misheard = mind.considered = mind.finished = mind.served = mind.success = False
    draw_goal(index, profile, stream, user.goal)


@kernel
def respond(index: Index, profile: np.record, stream: Ints, system: Records, user: User) -> int:
    """Write the user's answer to a system act into `agenda.act`, and give its length; or hang up."""
    mind, opening = user.mind[0], user.mind[0].turns == 0
    if system[0].move == Move.BYE:
        return HUNG_UP
    if mind.finished and system[0].move == Move.OFFER:
        mind.success = mind.served and system[0].value == mind.venue
    if opening and has_quirk(stream, profile.vague):
        return _say(profile, user, put(user.agenda.act, 0, Move.HELLO, NOTHING, NOTHING))
    if system[0].move == Move.REPEAT and user.agenda.act[0].move != Move.HELLO:
        mind.useless += 1
        return _say(profile, user, mind.length)
    mind.misheard = not (opening or mind.finished or mind.misheard) and happens(stream, profile.mishears)
    user.agenda.depth[0] = 0
    if not (opening or mind.misheard):
        useful = not mind.finished and _take(index, profile, stream, system, user)
        mind.useless = 0 if useful else mind.useless + 1
    if not (opening or mind.misheard) and has_quirk(stream, profile.leaves):
        mind.finished = True
    if not (mind.misheard or mind.finished):
        _plan(index, profile, stream, user)
    if mind.misheard:
        return _say(profile, user, put(user.agenda.act, 0, Move.REPEAT, NOTHING, NOTHING))
    if mind.finished:
        at = put(user.agenda.act, 0, Move.THANKYOU, NOTHING, NOTHING) if happens(stream, 0.5) else 0
        return _say(profile, user, put(user.agenda.act, at, Move.BYE, NOTHING, NOTHING))
    return _say(profile, user, pop(user.agenda, user.goal, profile, stream))


@jitable
def _say(profile: np.record, user: User, length: int) -> int:
    """The act of this length, if the user has patience left."""
    mind = user.mind[0]
    if mind.useless >= profile.patience or mind.turns >= profile.most_turns:
        return HUNG_UP
    mind.turns, mind.length = mind.turns + 1, length
    return length


@jitable
def _take(index: Index, profile: np.record, stream: Ints, system: Records, user: User) -> bool:
    """React to a system act, and say whether it was of any use."""
    move = system[0].move
    if move == Move.OFFER:
        return take_offer(index, profile, stream, system, user)
    if move == Move.NO_MATCH:
        return _take_no_match(index, profile, stream, system, user)
    if move in (Move.REQUEST, Move.CONFIRM, Move.SELECT):
        return _take_question(index, profile, stream, system, user)
    return False


@jitable
def _take_question(index: Index, profile: np.record, stream: Ints, system: Records, user: User) -> bool:
    """A question is of use unless it is beside the point, names only wrong values, or keeps coming."""
    slot, agenda = system[0].slot, user.agenda
    wish, right = user.goal.wishes[slot], system[0].move == Move.REQUEST
    for item in system:
        right = right or item.value == wish.value
    wish.questions += 1
    to_the_point = applies(index, user.goal, slot) and user.goal.wishes[index.name].value == ANY
    if not to_the_point:
        push(agenda, _INFORM, index.parent if user.goal.wishes[index.name].value == ANY else index.name)
    draw = uniform(stream)
    if system[0].move != Move.CONFIRM:
        push_answer(agenda, slot, draw < 0.7)
    elif right and draw < 0.75:
        wish.said = True
        push(agenda, Move.AFFIRM.value, NOTHING)
    elif right:
        push_correction(agenda, slot, Move.AFFIRM.value, NOTHING)
    elif has_quirk(stream, profile.curt):
        push(agenda, Move.NEGATE.value, NOTHING)
    elif draw < 0.15:
        if wish.value != ANY:
            push(agenda, _INFORM, slot)
        push(agenda, Move.NEGATE.value, NOTHING)
    elif draw < 0.75 or system[0].value == ANY:
        push_correction(agenda, slot, Move.NEGATE.value, NOTHING)
    else:
        push_correction(agenda, slot, Move.DENY.value, system[0].value)
    return right and to_the_point and wish.questions <= 2


@jitable
def _take_no_match(index: Index, profile: np.record, stream: Ints, system: Records, user: User) -> bool:
    """It counts only if it is about the user's own constraints, and true."""
    goal, mind, plan = user.goal, user.mind[0], user.goal.plan[0]
    fair, nothing_else = True, False
    matching.select_all(index, goal.venues)
    for item in system[1:]:
        wish = goal.wishes[item.slot]
        if item.move == Move.EXCLUDE:
            matching.rule_out(index, goal.venues, item.slot, item.value)
            nothing_else = nothing_else or item.slot == index.name
            # Ruling out another value than the one wanted does no harm, unless a cell holds both.
            wrong = item.slot != index.name and (wish.value == item.value or plan.flawed == NOTHING)
        else:
            matching.keep(index, goal.venues, item.slot, item.value)
            wrong = item.value != wish.value
        if wrong:
            push_correction(user.agenda, item.slot, Move.NEGATE.value, NOTHING)
        fair = fair and not wrong
    if goal.wishes[index.name].value != ANY:
        push(user.agenda, _INFORM, index.name)
    mind.finished = not fair and has_quirk(stream, profile.gullible)
    if not fair or matching.count(goal.venues):
        return False
    if plan.flawed != NOTHING and not nothing_else:
        wish = goal.wishes[plan.flawed]
        wish.value, wish.assured, wish.said, wish.questions = plan.remedy, False, False, 0
        push(user.agenda, _INFORM, plan.flawed)
        plan.flawed = NOTHING
        return True
    if mind.rejected != NOTHING and nothing_else:
        mind.rejected = NOTHING
        return True
    return False


@jitable
def _plan(index: Index, profile: np.record, stream: Ints, user: User) -> None:
    """Put what the goal still calls for under the user's reactions. With nothing to say, the user is done."""
    agenda, mind = user.agenda, user.mind[0]
    if is_suitable(index, user):
        _plan_with_offer(index, profile, stream, user)
    if agenda.depth[0] == 0 and is_suitable(index, user) and has_quirk(stream, profile.returns):
        draw_goal(index, profile, stream, user.goal)
        mind.venue, mind.considered = NOTHING, False
    if not is_suitable(index, user):
        _plan_search(index, profile, stream, user)
    if agenda.depth[0] == 0:
        mind.finished = True
        mind.served = mind.success = is_met(index, user.goal, mind.venue)


@jitable
def _plan_search(index: Index, profile: np.record, stream: Ints, user: User) -> None:
    """State the constraints: first those not yet said, then again those that an offer passed over."""
    agenda, wishes, mind = user.agenda, user.goal.wishes, user.mind[0]
    reacts, start = agenda.depth[0] > 0, below(stream, index.goals)
    if index.parent != NOTHING and wishes[index.parent].value != ANY and not wishes[index.parent].said:
        append(agenda, _INFORM, index.parent)
    for again in (False, True):
        for step in range(index.goals):
            slot = (start + step) % index.goals
            wish = wishes[slot]
            if wish.value == ANY or wish.assured or wish.said != again or (again and reacts):
                continue
            if wish.hinted and not (wish.said or wish.told):
                if agenda.depth[0] == 0:
                    mind.checking = slot
                    append(agenda, _CONFIRM, slot)
                continue
            checks = mind.checking == slot or (mind.checking == NOTHING and happens(stream, profile.checks))
            if checks and mind.venue != NOTHING and slot != index.name and not (agenda.depth[0] or wish.told):
                mind.checking = slot
                append(agenda, _CONFIRM, slot)
            else:
                append(agenda, _INFORM, slot)
    if wishes[index.name].value != ANY or has_quirk(stream, profile.eager):
        _append_requests(index, stream, user)


@jitable
def _plan_with_offer(index: Index, profile: np.record, stream: Ints, user: User) -> None:
    """Change a constraint, ask for another venue, check a detail, and then ask for what is wanted."""
    agenda, goal, mind, plan = user.agenda, user.goal, user.mind[0], user.goal.plan[0]
    if agenda.depth[0] == 0 and plan.change:
        plan.change, slot = False, change_constraint(index, stream, goal)
        if slot != NOTHING:
            wish = goal.wishes[slot]
            wish.assured, wish.said, wish.questions = False, False, 0
            if wish.value != ANY and happens(stream, profile.silent):
                wish.said = True
                push(agenda, Move.REQALTS.value, NOTHING)
            else:
                push_correction(
                    agenda, slot, Move.REQALTS.value if happens(stream, 0.5) else NOTHING, NOTHING
                )
            return
    if plan.alternative and not plan.change:
        plan.alternative, mind.rejected = False, mind.venue
    if mind.rejected == mind.venue:
        append(agenda, Move.REQALTS.value, NOTHING)
        return
    mind.rejected = NOTHING
    if plan.change:
        return
    if mind.checking == NOTHING and not mind.considered and happens(stream, profile.checks):
        mind.checking = pick_constraint(index, stream, goal, False)
    mind.considered = True
    if mind.checking != NOTHING:
        append(agenda, _CONFIRM, mind.checking)
    _append_requests(index, stream, user)


@jitable
def _append_requests(index: Index, stream: Ints, user: User) -> None:
    start = below(stream, len(index.slots))
    for step in range(len(index.slots)):
        slot = (start + step) % len(index.slots)
        if user.goal.wishes[slot].wanted and not user.goal.wishes[slot].told:
            append(user.agenda, _REQUEST, slot)
