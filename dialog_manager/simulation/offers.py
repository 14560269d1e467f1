"""What a simulated user has in mind, and how they take an offer."""

from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Ints, Records, jitable, record
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index
from dialog_manager.domain.observation import Move
from dialog_manager.simulation.agenda import Agenda, push, push_correction
from dialog_manager.simulation.chance import happens, has_quirk
from dialog_manager.simulation.goal import Goal

MIND = record(
    venue=np.int64,  # the last offer that the user took in
    rejected=np.int64,  # the venue that the user wants an alternative to, or NOTHING
    checking=np.int64,  # the slot of an unanswered yes-or-no question, or NOTHING
    turns=np.int64,
    length=np.int64,  # of the last act
    useless=np.int64,  # system turns in a row that brought the user no nearer
    misheard=np.bool_,
    considered=np.bool_,  # the user has decided whether to check a detail
    finished=np.bool_,  # the user has what they came for, as far as they can tell
    served=np.bool_,  # and by the table too, as long as they leave with that venue
    success=np.bool_,
    wrong_offers=np.int64,
    unasked=np.int64,
)


class User(NamedTuple):
    goal: Goal
    agenda: Agenda
    mind: Records
    """[1] of MIND."""

    @staticmethod
    def empty(index: Index) -> "User":
        return User(Goal.empty(index), Agenda.empty(index), np.zeros(1, MIND))


@jitable
def is_suitable(index: Index, user: User) -> bool:
    """Whether the venue on offer meets the goal, for all that the user has been told."""
    for slot in range(index.goals):
        if user.goal.wishes[slot].value != ANY and not user.goal.wishes[slot].assured:
            return False
    return user.mind[0].venue != NOTHING


@jitable
def take_offer(index: Index, profile: np.record, stream: Ints, system: Records, user: User) -> bool:
    """An offer is of use if it is new or tells something new, and goes against nothing that the user said."""
    mind, wishes, venue = user.mind[0], user.goal.wishes, int(system[0].value)
    news, checked = venue != mind.venue and venue != mind.rejected, mind.checking
    if venue != mind.venue:
        mind.wrong_offers += _breaks_a_stated_wish(index, user, venue)
        content = is_suitable(index, user) and mind.rejected != mind.venue
        if content and has_quirk(stream, profile.holds):
            _hold(index, user)
            return False
        mind.venue, mind.checking = venue, NOTHING
        for wish in wishes:
            wish.assured = wish.told = wish.misled = False
    wishes[index.name].assured = matching.has(index, venue, index.name, wishes[index.name].value)
    for at in range(1, len(system)):
        item = system[at]
        if item.slot == NOTHING:
            continue
        wish = wishes[item.slot]
        unasked = item.move == Move.ANSWER and not wish.requested and item.slot != checked
        mind.unasked += unasked and item.slot != system[at - 1].slot
        if unasked and profile.exacting and item.slot >= index.goals:
            continue
        meets = wish.value != ANY and item.value == wish.value
        news |= (meets and not wish.assured) or (wish.wanted and not wish.told) or mind.checking == item.slot
        wish.assured = meets or (wish.assured and matching.has(index, venue, item.slot, wish.value))
        wish.told = True
        if item.value == NOTHING:
            wish.misled |= matching.first_value(index, venue, item.slot) != NOTHING
        else:
            wish.misled |= not matching.has(index, venue, item.slot, item.value)
        mind.checking = NOTHING if mind.checking == item.slot else mind.checking
    _assume(index, profile, stream, user, checked)
    return _object(index, profile, stream, system, user, checked) and news


@jitable
def _breaks_a_stated_wish(index: Index, user: User, venue: int) -> bool:
    for slot in range(index.goals):
        if user.goal.wishes[slot].said and not matching.has(index, venue, slot, user.goal.wishes[slot].value):
            return True
    return False


@jitable
def _hold(index: Index, user: User) -> None:
    """From now on it has to be the venue that they had chosen."""
    wish, plan = user.goal.wishes[index.name], user.goal.plan[0]
    wish.value, wish.assured = matching.first_value(index, user.mind[0].venue, index.name), True
    plan.alternative = plan.change = False
    push(user.agenda, Move.INFORM.value, index.name)


@jitable
def _assume(index: Index, profile: np.record, stream: Ints, user: User, checked: int) -> None:
    """Not everyone proofreads an offer."""
    for slot in range(index.goals):
        wish = user.goal.wishes[slot]
        if wish.value == ANY or wish.assured or slot == index.name or slot == checked:
            continue
        if wish.told:
            wish.assured = has_quirk(stream, profile.overlooks)
        elif profile.trusting:
            wish.assured = wish.said or has_quirk(stream, profile.forgets)


@jitable
def _object(
    index: Index, profile: np.record, stream: Ints, system: Records, user: User, checked: int
) -> bool:
    """React to what the offer gets wrong. False if the user had said it already."""
    wishes, agenda, fair = user.goal.wishes, user.agenda, True
    for item in system[1:]:
        if item.slot != NOTHING and wishes[item.slot].value != ANY and not wishes[item.slot].assured:
            fair = fair and not wishes[item.slot].said
            insists = item.slot == checked and has_quirk(stream, profile.insists)
            if insists and happens(stream, 0.5):
                user.mind[0].checking = checked
                push(agenda, Move.CONFIRM.value, checked)
            elif insists or has_quirk(stream, profile.rejects):
                push(agenda, Move.REQALTS.value, NOTHING)
            elif item.value != NOTHING and happens(stream, 0.3):
                push_correction(agenda, item.slot, Move.DENY.value, item.value)
            else:
                push_correction(agenda, item.slot, Move.NEGATE.value, NOTHING)
    if not wishes[index.name].assured:
        push_correction(agenda, index.name, Move.NEGATE.value, NOTHING)
    return fair and wishes[index.name].assured
