"""The focus tracker, the baseline of DSTC2: new evidence takes its share, and the past keeps the rest.

It gives the beliefs of the official script, whose figures everyone quotes, and so it keeps that script's
oddities: evidence counts twice for a slot that has had some before, the method "none" never fades, and
"any" is understood after a request only.
"""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.cues import discourse_cue, method_cue, tells
from dialog_manager.belief.state import (
    FIRST_VALUE,
    Belief,
    Discourse,
    History,
    Method,
    clear,
    mention,
    set_certain,
)
from dialog_manager.compiled import Flags, Floats, Records, jitable, kernel
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Move, Observation, is_first, is_wish


class FocusTracker(NamedTuple):
    method_evidence: Floats
    """Of the last turn; all zero before the first."""
    once_requested: Flags

    @staticmethod
    def create(domain: Domain) -> "FocusTracker":
        return FocusTracker(np.zeros(len(Method)), np.zeros(len(domain.ontology.slots), np.bool_))

    @kernel
    def reset(self, index: Index, belief: Belief) -> None:
        clear(index, belief)
        self.method_evidence[:] = 0.0
        self.once_requested[:] = False

    @kernel
    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        """b'(v) = e(v) + (1 − Σ e) b(v), where e(v) is the score of the hypotheses that ask for v."""
        for slot in range(index.goals):
            for _ in range(2 if belief.groups[slot] > FIRST_VALUE else 1):
                _update_goal(index, observation, belief, slot)
        for slot in range(len(index.slots)):
            _update_history(self, index, observation, belief, slot)
        _update_method(self.method_evidence, index, observation, belief)
        set_certain(belief.discourse, Discourse.NONE.value)
        for hypothesis in observation.hypotheses:
            cue = discourse_cue(observation.items[hypothesis.start : hypothesis.stop])
            _shift(belief.discourse, cue, hypothesis.score)


@jitable
def _shift(distribution: Floats, outcome: int, mass: float) -> None:
    """Move probability from outcome 0, "none", to another."""
    distribution[outcome] += mass
    distribution[0] = max(0.0, distribution[0] - mass)


@jitable
def _in_context(observation: Observation) -> bool:
    """The official tracker does not look back past "could you repeat that?"."""
    return len(observation.system) == 0 or observation.system[0].move != Move.REPEAT


@jitable
def _last_wish(observation: Observation, items: Records, slot: int) -> int:
    for at in range(len(items) - 1, -1, -1):
        item = items[at]
        if is_wish(item) and item.slot == slot:
            if not item.implied or (_in_context(observation) and _is_understood(observation, item)):
                return at
    return -1


@jitable
def _is_understood(observation: Observation, implied: np.record) -> bool:
    for item in observation.system:
        if item.move == Move.REQUEST:
            return True
    return implied.move == Move.AFFIRM


@jitable
def _update_goal(index: Index, observation: Observation, belief: Belief, slot: int) -> None:
    heard = 0.0
    for hypothesis in observation.hypotheses:
        if _last_wish(observation, observation.items[hypothesis.start : hypothesis.stop], slot) >= 0:
            heard += hypothesis.score
    for group in range(belief.groups[slot]):
        belief.goal[slot, group] *= max(0.0, 1 - heard)
    for hypothesis in observation.hypotheses:
        items = observation.items[hypothesis.start : hypothesis.stop]
        at = _last_wish(observation, items, slot)
        if at >= 0:
            group = mention(index, belief, slot, items[at].value)
            belief.goal[slot, group] += hypothesis.score


@jitable
def _update_history(
    tracker: FocusTracker, index: Index, observation: Observation, belief: Belief, slot: int
) -> None:
    heard = 0.0
    for hypothesis in observation.hypotheses:
        items = observation.items[hypothesis.start : hypothesis.stop]
        for at in range(len(items)):
            if items[at].move == Move.REQUEST and items[at].slot == slot and is_first(items, at):
                heard += hypothesis.score
    history = belief.history[slot]
    # The official tracker does not count an offer as telling the name.
    told = slot != index.name and _in_context(observation) and tells(observation.system, slot)
    requested = heard if told else history[History.REQUESTED] + heard * (1 + tracker.once_requested[slot])
    rest = History.INFORMED if told or history[History.INFORMED] > 0 else History.NOTHING_SAID
    history[:] = 0.0
    history[History.REQUESTED] = min(1.0, requested)
    history[rest] = 1 - history[History.REQUESTED]
    tracker.once_requested[slot] |= heard > 0


@jitable
def _update_method(evidence: Floats, index: Index, observation: Observation, belief: Belief) -> None:
    first_turn = evidence.sum() == 0
    set_certain(evidence, Method.NONE.value)
    for hypothesis in observation.hypotheses:
        cue = method_cue(index, observation.items[hypothesis.start : hypothesis.stop])
        _shift(evidence, cue, hypothesis.score)
    if first_turn:
        belief.method[Method.NONE] = evidence[Method.NONE]
    for method in range(1, len(evidence)):
        belief.method[method] = belief.method[method] * evidence[Method.NONE] + evidence[method]
    total = belief.method.sum()
    for method in range(len(evidence)):
        belief.method[method] /= total
