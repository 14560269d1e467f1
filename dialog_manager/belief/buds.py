"""The BUDS tracker: a dynamic Bayesian network of goal, history, method, discourse and user-act nodes."""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.buds_goals import Messages, begin_turn, propagate, read_mentions, settle
from dialog_manager.belief.buds_model import BudsModel, Event, Mention
from dialog_manager.belief.cues import discourse_cue, method_cue, tells
from dialog_manager.belief.plausibility import (
    NEGLIGIBLE,
    Plausibility,
    factor,
    is_judged,
    least_doubt,
    note_posteriors,
)
from dialog_manager.belief.signs import note_trust, read_turn
from dialog_manager.belief.state import Belief, Discourse, History, Method, clear, mention
from dialog_manager.compiled import Floats, jitable, kernel
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import Move, Observation, is_first, is_settled

_HISTORIES, _METHODS = len(History), len(Method)
_TRACE = 1e-30  # a score that measures a hypothesis's likelihood and adds nothing to the belief


class BudsTracker(NamedTuple):
    model: BudsModel
    plausibility: Plausibility
    messages: Messages
    requests: Floats
    """[slot]: the user-act node's probability of a request. Likewise of each cue:"""
    method_cues: Floats
    discourse_cues: Floats
    before: Floats

    @staticmethod
    def create(
        index: Index, model: BudsModel, plausibility: Floats | None = None, doubt: Floats | None = None
    ) -> "BudsTracker":
        sizes = len(index.slots), len(Method), len(Discourse), len(Method)
        parts = model, Plausibility.create(index, plausibility, doubt), Messages.empty(index)
        return BudsTracker._make([*parts, *map(np.zeros, sizes)])

    @kernel
    def reset(self, index: Index, belief: Belief) -> None:
        clear(index, belief)
        trust = self.plausibility.trust[0]
        trust.turns = trust.corrections = trust.latest = trust.murk = 0.0
        if index.parent != NOTHING:
            # Its values differ in which slots apply, so they cannot share a group.
            for value in range(index.slots[index.parent].values):
                mention(index, belief, index.parent, value)

    @kernel
    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        """b'(s') ∝ P(o | s') Σ P(s' | a, s) b(s): equation 1 of Jurčíček et al. (2011)."""
        begin_turn(index, observation, belief, self.messages)
        total = _weigh_hypotheses(self, index, observation, belief)
        if not 0 < total < np.inf:  # beyond floating point: only freak parameters on very many slots
            return
        for slot in range(index.goals):
            settle(self.model, belief, self.messages, slot)
            for group in range(belief.groups[slot]):
                belief.goal[slot, group] = self.messages.posterior[slot, group] / total
        if len(self.plausibility.theta):
            note_posteriors(self.plausibility, observation, total)
        _update_histories(self, observation, belief, total)
        _update_method_and_discourse(self, belief, total)


@jitable
def _weigh_hypotheses(tracker: BudsTracker, index: Index, observation: Observation, belief: Belief) -> float:
    """Find the unnormalised posterior of the user act and of the goals, and give its sum."""
    tracker.requests[:] = tracker.method_cues[:] = tracker.discourse_cues[:] = 0.0
    total, unlisted, judge = 0.0, 1.0, tracker.plausibility
    if judge.doubt[1] > 0:
        note_trust(observation, belief, judge.trust[0], judge.turn)
    if len(judge.theta):
        read_turn(index, observation, belief, judge.turn, judge.believed)
    for number in range(len(observation.hypotheses) + 1):
        if number < len(observation.hypotheses):
            hypothesis = observation.hypotheses[number]
            start, stop, score = hypothesis.start, hypothesis.stop, hypothesis.score
            silence, unlisted = Mention.SILENT.value, unlisted - score
        else:  # something else was said
            start, stop, score = 0, 0, max(unlisted, least_doubt(judge, observation))
            silence = Mention.UNKNOWN.value
        if score <= NEGLIGIBLE:
            continue
        items, judged = observation.items[start:stop], is_judged(judge, observation, number)
        if judged:
            score *= factor(index, judge, observation, number, belief, tracker.messages)
        read_mentions(index, items, silence, belief, tracker.messages)
        if is_settled(observation):  # Jeffrey's rule: the score is to be the posterior
            score *= _TRACE / propagate(index, tracker.model, belief, tracker.messages, _TRACE)
        mass = propagate(index, tracker.model, belief, tracker.messages, score)
        total += mass
        if judged:
            observation.hypotheses[number].posterior = mass
        tracker.method_cues[method_cue(index, items)] += mass
        tracker.discourse_cues[discourse_cue(items)] += mass
        for at in range(len(items)):
            if items[at].move == Move.REQUEST and is_first(items, at):
                tracker.requests[items[at].slot] += mass
    return total


@jitable
def _update_histories(tracker: BudsTracker, observation: Observation, belief: Belief, total: float) -> None:
    table, before = tracker.model.history, tracker.before
    for slot in range(len(belief.history)):
        requested = min(1.0, tracker.requests[slot] / total)
        otherwise = Event.SYSTEM_INFORMS.value if tells(observation.system, slot) else Event.NONE.value
        for old in range(_HISTORIES):
            before[old] = belief.history[slot, old]
        for new in range(_HISTORIES):
            probability = 0.0
            for old in range(_HISTORIES):
                asked, unasked = table[slot, Event.USER_REQUESTS, old, new], table[slot, otherwise, old, new]
                probability += before[old] * (requested * asked + (1 - requested) * unasked)
            belief.history[slot, new] = probability


@jitable
def _update_method_and_discourse(tracker: BudsTracker, belief: Belief, total: float) -> None:
    model, before = tracker.model, tracker.before
    for method in range(_METHODS):
        before[method], belief.method[method] = belief.method[method], 0.0
    for cue in range(_METHODS):
        for old in range(_METHODS if tracker.method_cues[cue] > 0 else 0):
            weight = tracker.method_cues[cue] / total * before[old]
            for new in range(_METHODS):
                belief.method[new] += weight * model.method[cue, old, new]
    belief.discourse[:] = 0.0
    for cue in range(len(belief.discourse)):
        weight = tracker.discourse_cues[cue] / total
        for new in range(len(belief.discourse) if weight > 0 else 0):
            belief.discourse[new] += weight * model.discourse[cue, new]
