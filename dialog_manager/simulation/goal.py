"""What a simulated user wants, drawn from the venue table, and whether the dialogue has delivered it."""

from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Ints, Records, jitable, record
from dialog_manager.domain import matching
from dialog_manager.domain.index import ANY, NOTHING, Index, words_for
from dialog_manager.simulation.chance import below, happens, has_quirk

MOST_CONSTRAINTS = 3  # besides the parent
MOST_REQUESTS = 3
ATTEMPTS = 40  # at a goal of the kind that was drawn. A small table may have none.

WISH = record(
    value=np.int64,  # the constraint, or ANY
    said=np.bool_,
    hinted=np.bool_,  # the user brings it up only as a yes-or-no question
    assured=np.bool_,  # the system has said that the venue on offer meets it
    wanted=np.bool_,  # the user wants to be told the slot's value,
    requested=np.bool_,  # has asked for it,
    told=np.bool_,  # has been told it for the venue on offer,
    misled=np.bool_,  # and was told something that the database does not hold
    questions=np.int64,  # times that the system has asked about the slot
)
PLAN = record(
    flawed=np.int64,  # the slot whose value no venue meets with the others, or NOTHING,
    remedy=np.int64,  # and the value that the user falls back on
    alternative=np.bool_,  # the user means to turn down the first suitable offer
    change=np.bool_,  # or to change a constraint after it
)


class Goal(NamedTuple):
    wishes: Records
    """[slot] of WISH."""
    plan: Records
    """[1] of PLAN."""
    venues: Ints
    """Working space for a bitset."""

    @staticmethod
    def empty(index: Index) -> "Goal":
        venues = np.zeros(words_for(index.venues), np.int64)
        return Goal(np.zeros(len(index.slots), WISH), np.zeros(1, PLAN), venues)


@jitable
def draw_goal(index: Index, profile: np.record, stream: Ints, goal: Goal) -> None:
    plan = goal.plan[0]
    by_name = happens(stream, profile.by_name)
    searchers = 0.0 if by_name else 1 / (1 - profile.by_name)
    impossible = happens(stream, profile.impossible * searchers)
    plan.alternative = happens(stream, profile.alternative * searchers)
    plan.change = happens(stream, profile.change * searchers)
    venue = NOTHING
    for _ in range(ATTEMPTS):
        venue, plan.flawed = below(stream, index.venues), NOTHING
        for wish in goal.wishes:
            wish.value, wish.questions = ANY, 0
            wish.said = wish.assured = wish.wanted = wish.requested = wish.told = wish.misled = False
        if by_name or not _draw_constraints(index, venue, stream, goal):
            goal.wishes[index.name].value = matching.first_value(index, venue, index.name)
            plan.alternative = plan.change = False
            break
        if not impossible or _spoil(index, stream, goal):
            break
    for slot in range(index.goals):
        wish = goal.wishes[slot]
        free = wish.value != ANY and slot != index.parent and slot != index.name
        wish.hinted = free and has_quirk(stream, profile.hints)
    _draw_requests(index, venue, stream, goal)


@jitable
def _value_of(index: Index, venue: int, slot: int, stream: Ints) -> int:
    """One of the cell's values, or ANY if it is empty."""
    start, stop = index.cell_start[slot, venue], index.cell_start[slot, venue + 1]
    return int(index.cell_value[start + below(stream, stop - start)]) if start < stop else ANY


@jitable
def applies(index: Index, goal: Goal, slot: int) -> bool:
    return (
        slot >= index.goals or index.parent == NOTHING or index.applies[slot, goal.wishes[index.parent].value]
    )


@jitable
def _draw_constraints(index: Index, venue: int, stream: Ints, goal: Goal) -> bool:
    """Constraints that the venue meets. False if its cells give none."""
    if index.parent != NOTHING:
        goal.wishes[index.parent].value = _value_of(index, venue, index.parent, stream)
    for _ in range(1 + below(stream, MOST_CONSTRAINTS)):
        chosen, candidates = NOTHING, 0
        for slot in range(index.goals):
            free = index.slots[slot].askable and goal.wishes[slot].value == ANY and applies(index, goal, slot)
            if free and matching.first_value(index, venue, slot) != NOTHING:
                candidates += 1
                chosen = slot if below(stream, candidates) == 0 else chosen
        if chosen != NOTHING:
            goal.wishes[chosen].value = _value_of(index, venue, chosen, stream)
    return pick_constraint(index, stream, goal, True) != NOTHING


@jitable
def pick_constraint(index: Index, stream: Ints, goal: Goal, with_parent: bool) -> int:
    chosen, candidates = NOTHING, 0
    for slot in range(index.goals):
        if goal.wishes[slot].value != ANY and slot != index.name and (with_parent or slot != index.parent):
            candidates += 1
            chosen = slot if below(stream, candidates) == 0 else chosen
    return chosen


@jitable
def count_matches(index: Index, goal: Goal) -> int:
    matching.select_all(index, goal.venues)
    for slot in range(index.goals):
        matching.keep(index, goal.venues, slot, goal.wishes[slot].value)
    return matching.count(goal.venues)


@jitable
def _vary(index: Index, stream: Ints, goal: Goal, possible: bool, attempts: int) -> tuple[int, int]:
    """Give one constraint another value, so that some venue matches or none does. Gives the old one."""
    for _ in range(attempts):
        slot = pick_constraint(index, stream, goal, False)
        if slot == NOTHING:
            break
        wish = goal.wishes[slot]
        old, wish.value = wish.value, 1 + below(stream, index.slots[slot].values - 1)
        if wish.value != old and (count_matches(index, goal) > 0) == possible:
            return slot, old
        wish.value = old
    return NOTHING, NOTHING


@jitable
def _spoil(index: Index, stream: Ints, goal: Goal) -> bool:
    plan = goal.plan[0]
    plan.flawed, plan.remedy = _vary(index, stream, goal, False, 4)
    if happens(stream, 0.25):
        plan.remedy = ANY
    return plan.flawed != NOTHING


@jitable
def change_constraint(index: Index, stream: Ints, goal: Goal) -> int:
    """Want another value that some venue has, or failing that any value. Gives the slot."""
    slot, _ = _vary(index, stream, goal, True, ATTEMPTS)
    if slot == NOTHING:
        slot = pick_constraint(index, stream, goal, False)
        if slot != NOTHING:
            goal.wishes[slot].value = ANY
    return slot


@jitable
def _draw_requests(index: Index, venue: int, stream: Ints, goal: Goal) -> None:
    """A detail is asked for three times as often as a slot that could have been a constraint."""
    kind = NOTHING if index.parent == NOTHING else matching.first_value(index, venue, index.parent)
    for _ in range(1 + below(stream, MOST_REQUESTS)):
        chosen, total = NOTHING, 0
        for slot in range(len(index.slots)):
            wish = goal.wishes[slot]
            meaningful = slot >= index.goals or kind == NOTHING or index.applies[slot, kind]
            if slot != index.name and wish.value == ANY and not wish.wanted and meaningful:
                weight = 1 if slot < index.goals else 3
                total += weight
                chosen = slot if below(stream, total) < weight else chosen
        if chosen != NOTHING:
            goal.wishes[chosen].wanted = True


@jitable
def is_met(index: Index, goal: Goal, venue: int) -> bool:
    """Success: by the database, the venue meets the final goal and each request has had its true answer."""
    if venue == NOTHING:
        return False
    for slot in range(len(index.slots)):
        wish = goal.wishes[slot]
        if not matching.has(index, venue, slot, wish.value) or (
            wish.wanted and (wish.misled or not wish.told)
        ):
            return False
    return True
