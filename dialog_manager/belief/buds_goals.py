"""Grouped belief propagation over the goal nodes of one turn.

A goal is kept or renewed, and what the user says of its slot depends on which: people who change their
mind say so. The user act touches every goal, and the goals touch their parent. Those loops are so nearly
deterministic that messages sent round them would turn 0.6 against 0.4 into 1 against 0, so the act and the
parent form one cluster: for each hypothesis the slots send their messages to the parent and get them back.
The loops that run through earlier turns are left to the forward pass, which carries on only each slot's
marginal, given that it applies.
"""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.buds_model import NEW_PARENT, RENEW, BudsModel, Mention, Prompt, Standing, Voice
from dialog_manager.belief.state import (
    FIRST_VALUE,
    INAPPLICABLE,
    UNMENTIONED,
    UNSTATED,
    Belief,
    group_of,
    mention,
)
from dialog_manager.compiled import Flags, Floats, Ints, Records, jitable, record
from dialog_manager.domain.index import ANY, NOTHING, Index, is_set
from dialog_manager.domain.observation import Move, Observation, is_refusal, is_wish

# Naming the kept goal again is this many times likelier than the recogniser expects. It does not grow with
# the slot, as it would if errors were independent: a recogniser mishears a word the same way twice.
REPETITION = 10.0

NODE = record(
    context=np.int64,
    stated=np.float64,  # the probability that a goal had been stated
    applied=np.float64,  # the probability that the slot applied
    named=np.bool_,  # the system named a value
    silent=np.bool_,  # the messages are those of silence, which most hypotheses of a list share
    # Under the hypothesis at hand:
    mention=np.int64,
    wanted=np.int64,  # the group asked for
    unstated_fit=np.float64,  # the likelihood of the mention if nothing is stated,
    kept_fit=np.float64,  # summed over the kept goals with their probabilities,
    renewed_fit=np.float64,  # and averaged over new goals
    absent=np.float64,  # the message to the parent if the slot does not apply,
    steady=np.float64,  # if it does and the parent is kept,
    unsettled=np.float64,  # and if it does and the parent is renewed
    absent_mass=np.float64,  # the joint probability of each with the hypotheses that sent these messages
    steady_mass=np.float64,
    unsettled_mass=np.float64,
)


class Messages(NamedTuple):
    """Working space. The tables are [goal slot, group]."""

    nodes: Records
    dependents: Ints
    """The slots that apply under some values of the parent only."""
    named: Flags
    """By the system."""
    refused: Flags
    kept: Floats
    """b(g) P(mention | g is kept)."""
    renewed: Floats
    """P(g is drawn) P(mention | g is new)."""
    posterior: Floats

    @staticmethod
    def empty(index: Index) -> "Messages":
        shape = Belief.empty(index).goal.shape
        return Messages(
            nodes=np.zeros(index.goals, NODE),
            dependents=np.flatnonzero(index.slots["dependent"][: index.goals]),
            named=np.zeros(shape, np.bool_),
            refused=np.zeros(shape, np.bool_),
            kept=np.zeros(shape),
            renewed=np.zeros(shape),
            posterior=np.zeros(shape),
        )


@jitable
def begin_turn(index: Index, observation: Observation, belief: Belief, messages: Messages) -> None:
    """Split off the values that this turn mentions, and read the system's act."""
    general = Prompt.ELSEWHERE.value if len(observation.system) else Prompt.OPEN.value
    for item in observation.system:
        if item.move == Move.HELLO or item.move == Move.REQMORE:
            general = Prompt.OPEN.value
        elif item.move == Move.OFFER:
            general = Prompt.OFFERED.value
        elif _names_value(index, item):
            mention(index, belief, item.slot, item.value)
            mention(index, belief, item.slot, ANY)  # which it does not contradict, unlike the other values
    for item in observation.items:
        if is_wish(item) or is_refusal(item):
            mention(index, belief, item.slot, item.value)
    for slot in range(index.goals):
        node = messages.nodes[slot]
        node.context, node.named, node.stated = general, False, 0.0
        node.silent, node.absent_mass, node.steady_mass, node.unsettled_mass = False, 0.0, 0.0, 0.0
        for group in range(belief.groups[slot]):
            messages.named[slot, group], messages.posterior[slot, group] = False, 0.0
            node.stated += belief.goal[slot, group] if group >= UNMENTIONED else 0.0
        node.applied = node.stated + belief.goal[slot, UNSTATED]
    for item in observation.system:
        if 0 <= item.slot < index.goals:
            node = messages.nodes[item.slot]
            node.context = _context(item.move, node.context)
            if _names_value(index, item):
                node.named = messages.named[item.slot, group_of(belief, item.slot, item.value)] = True


@jitable
def _names_value(index: Index, item: np.record) -> bool:
    about_goal = 0 <= item.slot < index.goals and item.value != NOTHING
    return about_goal and item.move != Move.OFFER and item.move != Move.EXCLUDE


@jitable
def _context(move: int, otherwise: int) -> int:
    if move == Move.REQUEST:
        return Prompt.ASKED.value
    if move == Move.CONFIRM:
        return Prompt.CONFIRMED.value
    if move == Move.SELECT:
        return Prompt.SELECTED.value
    return Prompt.FAILED.value if move == Move.NO_MATCH else otherwise


@jitable
def read_mentions(index: Index, items: Records, silence: int, belief: Belief, messages: Messages) -> None:
    """Note what one hypothesis says of each slot. A wanted value outweighs refusals."""
    for slot in range(index.goals):
        node = messages.nodes[slot]
        node.mention, node.wanted = silence, NOTHING
    for item in items:
        if is_wish(item):
            node = messages.nodes[item.slot]
            node.wanted = group_of(belief, item.slot, item.value)
            if item.move == Move.AFFIRM:
                node.mention = Mention.YES.value
            else:
                node.mention = Mention.ANY.value if item.value == ANY else Mention.VALUE.value
        elif is_refusal(item):
            node = messages.nodes[item.slot]
            if node.mention == silence:
                node.mention = Mention.NO.value
                for group in range(belief.groups[item.slot]):
                    messages.refused[item.slot, group] = False
            messages.refused[item.slot, group_of(belief, item.slot, item.value)] = True


@jitable
def _likelihood(model: BudsModel, node: np.record, standing: int, singled_out: bool, lift: float) -> float:
    """P(mention | goal), over the recogniser's prior for the mention. `singled_out`: it names the goal."""
    silent = model.voice[node.context, standing, Voice.SILENT]
    if node.mention == Mention.SILENT:
        return silent
    if node.mention == Mention.UNKNOWN:
        return silent + model.missed[1] * (1 - silent)
    odds = model.expected[Mention.SILENT] / model.expected[node.mention]
    if node.mention == Mention.NO:
        return odds * model.voice[node.context, standing, Voice.WRONG if singled_out else Voice.REFUSES]
    if singled_out:
        return odds * lift * model.voice[node.context, standing, Voice.RIGHT]
    return odds * model.voice[node.context, standing, Voice.WRONG]


@jitable
def _standing(index: Index, belief: Belief, messages: Messages, slot: int, group: int) -> int:
    node, value = messages.nodes[slot], belief.value[slot, group]
    if not node.named or messages.named[slot, group]:
        return Standing.KEPT.value
    # "Any" and a range go with whatever value an offer or apology names.
    lenient = node.context != Prompt.CONFIRMED and (value == ANY or is_set(index, slot, value))
    return Standing.KEPT.value if lenient else Standing.CONTRADICTED.value


@jitable
def _fit_slot(index: Index, model: BudsModel, belief: Belief, messages: Messages, slot: int) -> None:
    """The messages from the user act to one goal node."""
    node = messages.nodes[slot]
    values = belief.unmentioned[slot] + belief.groups[slot] - FIRST_VALUE
    each, lift = 1 / values, REPETITION if node.mention == Mention.VALUE else 1.0
    node.unstated_fit = _likelihood(model, node, Standing.UNSTATED.value, False, 1.0)
    kept_fit = renewed_fit = 0.0
    if_kept = _likelihood(model, node, Standing.KEPT.value, False, lift)
    if_renewed = _likelihood(model, node, Standing.RENEWED.value, False, values)
    for group in range(UNMENTIONED, belief.groups[slot]):
        singled_out = messages.refused[slot, group] if node.mention == Mention.NO else group == node.wanted
        kept, renewed = if_kept, if_renewed
        if singled_out or node.named:
            kept = _likelihood(
                model, node, _standing(index, belief, messages, slot, group), singled_out, lift
            )
            renewed = _likelihood(model, node, Standing.RENEWED.value, singled_out, values)
        kept *= belief.goal[slot, group]
        renewed *= each * belief.unmentioned[slot] if group == UNMENTIONED else each
        messages.kept[slot, group], messages.renewed[slot, group] = kept, renewed
        kept_fit += kept
        renewed_fit += renewed
    node.kept_fit, node.renewed_fit = kept_fit, renewed_fit


@jitable
def _transition(
    model: BudsModel, belief: Belief, node: np.record, slot: int, new_parent: bool
) -> tuple[float, float, float]:
    """The weights on staying unstated, on each kept goal and on a new goal, given that the slot applies."""
    unstated, scale, row = belief.goal[slot, UNSTATED], 1.0, node.context
    if new_parent:
        unstated, row = unstated + belief.goal[slot, INAPPLICABLE], NEW_PARENT
    elif node.applied > 1e-200:
        scale = 1 / node.applied
        unstated *= scale
    else:
        unstated, scale = 1.0, 0.0
    first, again = model.change[slot, row, 0, RENEW], model.change[slot, row, 1, RENEW]
    return unstated * (1 - first), scale * (1 - again), unstated * first + scale * node.stated * again


@jitable
def _message(model: BudsModel, belief: Belief, node: np.record, slot: int, new_parent: bool) -> float:
    unstated, kept, renewed = _transition(model, belief, node, slot, new_parent)
    return unstated * node.unstated_fit + kept * node.kept_fit + renewed * node.renewed_fit


@jitable
def _credit(
    model: BudsModel, belief: Belief, messages: Messages, slot: int, new_parent: bool, weight: float
) -> None:
    node = messages.nodes[slot]
    unstated, kept, renewed = _transition(model, belief, node, slot, new_parent)
    messages.posterior[slot, UNSTATED] += weight * unstated * node.unstated_fit
    for group in range(UNMENTIONED, belief.groups[slot]):
        mass = kept * messages.kept[slot, group] + renewed * messages.renewed[slot, group]
        messages.posterior[slot, group] += weight * mass


@jitable
def _renew_messages(index: Index, model: BudsModel, belief: Belief, messages: Messages, slot: int) -> None:
    node = messages.nodes[slot]
    _fit_slot(index, model, belief, messages, slot)
    node.steady = _message(model, belief, node, slot, False)
    node.silent = node.mention == Mention.SILENT
    if index.slots[slot].dependent:
        node.unsettled = _message(model, belief, node, slot, True)
        node.absent = node.unstated_fit
        if node.mention != Mention.VALUE and node.mention != Mention.YES:
            # Silence and "any" must be no evidence against the parents that have more slots.
            renewal = model.change[slot, node.context, 0, RENEW]
            node.absent += renewal * (node.renewed_fit - node.unstated_fit)


@jitable
def settle(model: BudsModel, belief: Belief, messages: Messages, slot: int) -> None:
    """Add to a slot's `posterior` the mass that has gathered under its present messages."""
    node = messages.nodes[slot]
    messages.posterior[slot, INAPPLICABLE] += node.absent_mass
    if node.steady_mass != 0:
        _credit(model, belief, messages, slot, False, node.steady_mass / node.steady)
    if node.unsettled_mass != 0:
        _credit(model, belief, messages, slot, True, node.unsettled_mass / node.unsettled)
    node.absent_mass = node.steady_mass = node.unsettled_mass = 0.0


@jitable
def propagate(index: Index, model: BudsModel, belief: Belief, messages: Messages, score: float) -> float:
    """P(hypothesis), for the mentions last read. `settle` adds P(hypothesis, goal) to the posterior."""
    total = score
    for slot in range(index.goals):
        node = messages.nodes[slot]
        if not (node.silent and node.mention == Mention.SILENT):
            settle(model, belief, messages, slot)
            _renew_messages(index, model, belief, messages, slot)
        if not index.slots[slot].dependent and slot != index.parent:
            total *= node.steady
    if index.parent != NOTHING:
        total = _propagate_parent(index, model, belief, messages, total)
    for slot in range(index.goals):
        if not index.slots[slot].dependent and slot != index.parent:
            messages.nodes[slot].steady_mass += total
    return total


@jitable
def _applies(index: Index, slot: int, parent_value: int) -> bool:
    return parent_value == NOTHING or index.applies[slot, parent_value]


@jitable
def _is_short(index: Index, belief: Belief, messages: Messages, value: int) -> bool:
    """Whether a value asked of a dependent slot calls for another, or a first, value of the parent."""
    for slot in messages.dependents:
        wanted = messages.nodes[slot].wanted
        if wanted != NOTHING and belief.value[slot, wanted] != ANY:
            if value <= ANY or not index.applies[slot, value]:
                return True
    return False


@jitable
def _propagate_parent(
    index: Index, model: BudsModel, belief: Belief, messages: Messages, weight: float
) -> float:
    slot = index.parent
    node = messages.nodes[slot]
    unstated, kept, renewed = _transition(model, belief, node, slot, False)
    # "Chinese" says "restaurant" too: it renews the parent where it has to, and only there.
    implied = node.mention == Mention.SILENT and _is_short(index, belief, messages, NOTHING)
    slip = spoken = 0.0
    if implied:
        odds = model.expected[Mention.SILENT] / model.expected[Mention.VALUE]
        slip = model.voice[node.context, Standing.UNSTATED, Voice.WRONG]
        for group in range(belief.groups[slot]):
            if _is_short(index, belief, messages, belief.value[slot, group]):
                spoken += belief.goal[slot, group] * model.change[slot, node.context, int(group > 0), RENEW]
        spoken *= odds * model.voice[node.context, Standing.RENEWED, Voice.RIGHT]
    total = 0.0
    for group in range(belief.groups[slot]):
        if group in (INAPPLICABLE, UNMENTIONED):  # a parent's values all have their own groups
            continue
        value = belief.value[slot, group]
        steady = unstated * node.unstated_fit if group == UNSTATED else kept * messages.kept[slot, group]
        unsettled = 0.0 if group == UNSTATED else renewed * messages.renewed[slot, group]
        if implied and value <= ANY:
            steady, unsettled = steady * slip, unsettled * slip
        elif implied:
            unsettled += spoken
        mass = _visit_children(index, messages, value, weight * steady, weight * unsettled)
        messages.posterior[slot, group] += mass
        total += mass
    return total


@jitable
def _visit_children(index: Index, messages: Messages, value: int, steady: float, unsettled: float) -> float:
    """Take in the dependent slots' messages for one value of the parent, and hand the result back."""
    for slot in messages.dependents:
        node, applies = messages.nodes[slot], _applies(index, slot, value)
        steady *= node.steady if applies else node.absent
        unsettled *= node.unsettled if applies else node.absent
    for slot in messages.dependents:
        node = messages.nodes[slot]
        if _applies(index, slot, value):
            node.steady_mass += steady
            node.unsettled_mass += unsettled
        else:
            node.absent_mass += steady + unsettled
    return steady + unsettled
