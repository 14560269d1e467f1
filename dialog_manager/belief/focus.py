"""The focus tracker, the baseline of DSTC2: new evidence takes its share, and the past keeps the rest."""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.cues import discourse_cue, is_first, method_cue, tells
from dialog_manager.belief.state import Belief, Discourse, History, Method, clear, mention, set_certain
from dialog_manager.compiled import Floats, Records, jitable, kernel
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Move, Observation, is_wish


class FocusTracker(NamedTuple):
    method_evidence: Floats

    @staticmethod
    def create(domain: Domain) -> "FocusTracker":
        return FocusTracker(np.zeros(len(Method)))

    @kernel
    def reset(self, index: Index, belief: Belief) -> None:
        clear(index, belief)

    @kernel
    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        """b'(v) = e(v) + (1 − Σ e) b(v), where e(v) is the score of the hypotheses that ask for v."""
        for slot in range(index.goals):
            _update_goal(index, observation, belief, slot)
        _update_history(index, observation, belief)
        evidence = self.method_evidence
        set_certain(evidence, Method.NONE.value)
        set_certain(belief.discourse, Discourse.NONE.value)
        for hypothesis in observation.hypotheses:
            items = observation.items[hypothesis.start : hypothesis.stop]
            _shift(evidence, method_cue(index, items), hypothesis.score)
            _shift(belief.discourse, discourse_cue(items), hypothesis.score)
        for method in range(len(evidence)):
            belief.method[method] *= evidence[Method.NONE]
            belief.method[method] += 0.0 if method == Method.NONE else evidence[method]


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
def _last_wish(items: Records, slot: int, in_context: bool) -> int:
    for at in range(len(items) - 1, -1, -1):
        if is_wish(items[at]) and items[at].slot == slot and (in_context or not items[at].implied):
            return at
    return -1


@jitable
def _update_goal(index: Index, observation: Observation, belief: Belief, slot: int) -> None:
    in_context = _in_context(observation)
    heard = 0.0
    for hypothesis in observation.hypotheses:
        if _last_wish(observation.items[hypothesis.start : hypothesis.stop], slot, in_context) >= 0:
            heard += hypothesis.score
    for group in range(belief.groups[slot]):
        belief.goal[slot, group] *= max(0.0, 1 - heard)
    for hypothesis in observation.hypotheses:
        items = observation.items[hypothesis.start : hypothesis.stop]
        at = _last_wish(items, slot, in_context)
        if at >= 0:
            group = mention(index, belief, slot, items[at].value)
            belief.goal[slot, group] += hypothesis.score


@jitable
def _update_history(index: Index, observation: Observation, belief: Belief) -> None:
    for slot in range(len(index.slots)):
        # The official tracker does not count an offer as telling the name.
        if slot != index.name and _in_context(observation) and tells(observation.system, slot):
            set_certain(belief.history[slot], History.INFORMED.value)
    for hypothesis in observation.hypotheses:
        items = observation.items[hypothesis.start : hypothesis.stop]
        for at in range(len(items)):
            if items[at].move == Move.REQUEST and is_first(items, at):
                history = belief.history[items[at].slot]
                others = history[History.NOTHING_SAID] + history[History.INFORMED]
                kept = max(0.0, 1 - hypothesis.score / others) if others > 0 else 0.0
                history[History.REQUESTED] = min(1.0, history[History.REQUESTED] + hypothesis.score)
                history[History.NOTHING_SAID] *= kept
                history[History.INFORMED] *= kept
