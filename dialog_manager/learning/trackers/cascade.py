"""The exact gradient of the HIS tracker's error, through every turn of a dialogue.

The paper carries ∂b/∂w forward from turn to turn. Here ∂E/∂b goes backward, which gives the same sum at the
cost of one more pass rather than one for each weight. It includes the term that the paper drops: the
observation model depends on the belief before the turn. The forward pass is the tracker's own.
"""

from typing import NamedTuple

import numpy as np

from dialog_manager.belief.his import workspace as ws
from dialog_manager.belief.his.evidence import FAINT, LOG_RANGE
from dialog_manager.belief.his.intents import NO, YES
from dialog_manager.belief.his.model import HisModel, Step
from dialog_manager.belief.his.network import Network, add_scaled, sigmoid
from dialog_manager.belief.his.partitions import (
    BASE,
    BELIEF,
    ENTER,
    KEEP,
    SURPRISE,
    applies,
    is_said,
    slot_at,
    step_between,
    surprise,
    total_weight,
    voice_of,
)
from dialog_manager.belief.his.tracker import HisTracker
from dialog_manager.belief.his.workspace import REST, Workspace
from dialog_manager.belief.state import Belief
from dialog_manager.compiled import Floats, jitable, kernel
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.learning.trackers.examples import Episode, Error, Truth

_BELIEF, _LOG_BELIEF, _REST, _TOP = (
    ws.offset(ws.ROW, name) for name in ("belief", "log_belief", "rest_belief", "top_belief")
)
_BEFORE = ws.offset(ws.REQUEST, "before")


class Adjoint(NamedTuple):
    """The derivatives of the error by what the tracker works out, named as in the Workspace."""

    posterior: Floats
    mass: Floats
    method: Floats
    requests: Floats
    weights: Floats
    steps: Floats
    units: Floats


class Cascade:
    """Runs episodes through a model, forward and back."""

    def __init__(self, index: Index, model: HisModel, gradient: HisModel, slot_weight: float = 0.0) -> None:
        """The objective is half the sum of the three L2 errors, and of `slot_weight` times Error.SLOTS."""
        self._model, self._gradient, self._slot_weight = model, gradient, slot_weight
        self._belief, tracker = Belief.empty(index), HisTracker.create(index, model)
        tracker.reset(index, self._belief)
        self._works = [first := tracker.work]
        self._adjoint = Adjoint(
            posterior=np.zeros(ws.PARTITIONS),
            mass=np.zeros(first.rows.shape),
            method=np.zeros(ws.METHODS),
            requests=np.zeros((len(index.slots), 2)),
            weights=np.zeros_like(first.lattice.weights),
            steps=np.zeros((ws.ROWS, len(Step))),
            units=np.zeros_like(first.units.method),
        )

    def errors(self, episode: Episode) -> Floats:
        """[turn, Error]. Afterwards `workspaces` has what each turn worked out."""
        index, works = episode.index, self._works
        while len(works) <= len(episode.examples):
            works.append(HisTracker.create(index, self._model).work)
        errors = np.zeros((len(episode.examples), len(Error)))
        for turn, (observation, truth, _) in enumerate(episode.examples):
            HisTracker(self._model, works[turn], works[turn + 1]).update(index, observation, self._belief)
            _measure(works[turn + 1], truth, errors[turn])
        return errors

    @property
    def workspaces(self) -> list[Workspace]:
        return self._works[1:]

    def objective(self, errors: Floats) -> float:
        return float(errors[: Error.SLOTS].sum() + self._slot_weight * errors[Error.SLOTS]) / 2

    def gradient(self, episodes: list[Episode]) -> tuple[Floats, Floats]:
        """Of the objective, by the model's `flat`; and the errors of every turn."""
        model, gradient, adjoint = self._model, self._gradient, self._adjoint
        gradient.flat[:] = gradient.voice[:] = 0.0
        errors = []
        for episode in episodes:
            errors.append(self.errors(episode))
            adjoint.posterior[:] = adjoint.mass[:] = adjoint.method[:] = adjoint.requests[:] = 0.0
            for example, work in reversed(list(zip(episode.examples, self.workspaces))):
                _back(episode.index, model, work, example.truth, self._slot_weight, adjoint, gradient)
        # So far `gradient.voice` is by the logarithms of the softmax's results.
        gradient.response[:] = gradient.voice - model.voice * gradient.voice.sum(axis=-1, keepdims=True)
        gradient.habit[:] = gradient.response.sum(axis=0)
        return gradient.flat, np.concatenate(errors)


@jitable
def _is_true(work: Workspace, partition: int, truth: Truth) -> bool:
    for slot in range(len(truth.goal)):
        if (
            work.rows[slot, work.lattice.goals[work.turn[0].layers, partition, slot]].value
            != truth.goal[slot]
        ):
            return False
    return True


@kernel
def _measure(work: Workspace, truth: Truth, errors: Floats) -> None:
    """Σ (b − r)² is 1 + Σ b (b − 2r), which also holds where the truth is not among the hypotheses."""
    errors[Error.GOAL], errors[Error.SLOTS] = 1.0, len(truth.goal)
    errors[Error.MISSED] = not _is_true(work, 0, truth)
    for partition in range(work.lattice.sizes[work.turn[0].layers]):
        belief = work.lattice.posterior[partition]
        errors[Error.GOAL] += belief * (belief - 2 * _is_true(work, partition, truth))
    for slot in range(len(truth.goal)):
        for row in work.rows[slot, : work.slots[slot].rows]:
            errors[Error.SLOTS] += row.mass * (row.mass - 2 * (row.value == truth.goal[slot]))
    for method in range(ws.METHODS if truth.method != NOTHING else 0):
        errors[Error.METHOD] += (work.method[0].posterior[method] - (method == truth.method)) ** 2
    for slot in range(len(truth.requested)):
        errors[Error.REQUESTED] += 2 * (work.requests[slot].posterior[YES] - truth.requested[slot]) ** 2


@kernel
def _back(
    index: Index,
    model: HisModel,
    work: Workspace,
    truth: Truth,
    slot_weight: float,
    adjoint: Adjoint,
    gradient: HisModel,
) -> None:
    """The adjoint comes with what later turns owe to this one's belief, and leaves with that of the last."""
    _back_normalise(work, truth, slot_weight, adjoint)
    for position in range(index.goals - 1, -1, -1):
        slot = slot_at(index, position)
        if work.slots[slot].rows > 1:
            _back_advance(index, work, slot, adjoint, gradient)
            if work.slots[slot].dictated:
                continue
            if model.goal_change:
                _back_change(model, work, slot, adjoint, gradient)
            else:
                _back_refine(model, work, slot, adjoint, gradient)
    _back_observe(model, work, adjoint, gradient)
    _back_method(model, work, truth, adjoint, gradient)
    _back_requests(model, work, truth, adjoint, gradient)


@jitable
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@jitable
def _back_network(
    network: Network, features: tuple[Floats, Floats, Floats], units: Floats, adjoint: Adjoint, into: Network
) -> None:
    """From the derivatives by the outputs, which head `adjoint.units`, to those by the weights."""
    hidden, outputs = network.second.shape
    delta = adjoint.units[: outputs + hidden]
    for unit in range(hidden):
        active = units[outputs + unit]
        delta[outputs + unit] = _dot(network.second[unit], delta) if active > 0 else 0.0
        add_scaled(into.second[unit], active, delta[:outputs])
    row = 0
    for part in features:
        for feature in part:
            if feature != 0:
                add_scaled(into.first[row], feature, delta)
            row += 1


@jitable
def _back_normalise(work: Workspace, truth: Truth, slot_weight: float, adjoint: Adjoint) -> None:
    lattice, last = work.lattice, work.turn[0].layers
    mean = total = 0.0
    for partition in range(lattice.sizes[last]):
        owed = adjoint.posterior[partition] + lattice.posterior[partition] - _is_true(work, partition, truth)
        for slot in range(len(truth.goal)):
            number = lattice.goals[last, partition, slot]
            row = work.rows[slot, number]
            owed += adjoint.mass[slot, number] + slot_weight * (row.mass - (row.value == truth.goal[slot]))
        adjoint.posterior[partition] = owed
        mean += owed * lattice.posterior[partition]
        total += total_weight(work, partition)
    for partition in range(lattice.sizes[last]):
        adjoint.weights[last, partition, :] = (adjoint.posterior[partition] - mean) / total
    adjoint.mass[:] = adjoint.posterior[:] = 0.0


@jitable
def _back_advance(index: Index, work: Workspace, slot: int, adjoint: Adjoint, gradient: HisModel) -> None:
    """A layer's scale counts as a constant, since the last normalisation undoes it."""
    lattice, note, rows, fit = work.lattice, work.slots[slot], work.rows[slot], work.fit[slot]
    layer, hypotheses = note.layer, work.turn[0].hypotheses
    adjoint.steps[: note.rows] = 0.0
    for partition in range(lattice.sizes[layer]):
        goal, weights = lattice.goals[layer, partition], lattice.weights[layer, partition]
        family, possible = lattice.family[layer, partition], applies(index, work.rows, goal, slot)
        adjoint.weights[layer, partition, :] = 0.0
        for target in range(note.rows):
            holder, step = step_between(goal[slot] + 0, target)
            child = lattice.child[layer, family, target if possible else REST]
            chance = rows[holder].steps[step]
            if chance == 0 or child == NOTHING:
                continue
            voices = gradient.voice[note.setting, rows[target].standing]
            for hypothesis in range(hypotheses):
                owed = adjoint.weights[layer + 1, child, hypothesis] / lattice.scales[layer + 1]
                owed *= fit[target, hypothesis]
                adjoint.weights[layer, partition, hypothesis] += owed * chance
                adjoint.steps[holder, step] += owed * weights[hypothesis]
                if not note.dictated:
                    voices[voice_of(work, slot, target, hypothesis)] += owed * chance * weights[hypothesis]


@jitable
def _back_refine(model: HisModel, work: Workspace, slot: int, adjoint: Adjoint, gradient: HisModel) -> None:
    mixture = sigmoid(model.mixture[0])
    for number in range(work.slots[slot].rows):
        by_split = adjoint.steps[number, ENTER] - adjoint.steps[REST, KEEP]
        gradient.mixture[0] += by_split * work.rows[slot, number].split_slope * mixture * (1 - mixture)


@jitable
def _back_change(model: HisModel, work: Workspace, slot: int, adjoint: Adjoint, gradient: HisModel) -> None:
    note, features, weights, delta = work.slots[slot], work.features, model.change.first, adjoint.units
    about_slot, about_turn = features.slots[slot, : ws.SLOT_FEATURES], features.turn[: ws.TURN_FEATURES]
    for number in range(note.rows):
        row, units = work.rows[slot, number], work.units.rows[slot, number]
        if row.mentioned or row.belief > 0:
            for step in range(len(row.steps)):
                delta[step] = adjoint.steps[number, step] * row.steps[step] * (1 - row.steps[step])
            own = features.rows[slot, number, : ws.ROW_FEATURES]
            _back_network(model.change, (own, about_slot, about_turn), units, adjoint, gradient.change)
            by_log = _dot(weights[_LOG_BELIEF], delta) * _loudness_slope(row.belief)
            adjoint.mass[slot, number] += _dot(weights[_BELIEF], delta) + by_log
            adjoint.mass[slot, REST] += _dot(weights[_REST], delta)
            adjoint.mass[slot, note.top] += _dot(weights[_TOP], delta)


@jitable
def _loudness_slope(probability: float) -> float:
    return 1 / ((probability + FAINT) * LOG_RANGE)


@jitable
def _back_observe(model: HisModel, work: Workspace, adjoint: Adjoint, gradient: HisModel) -> None:
    lattice, delta, shared = work.lattice, adjoint.units, work.features.turn[: ws.TURN_FEATURES]
    for hypothesis in range(work.turn[0].hypotheses):
        terms = work.units.guesses[hypothesis]
        delta[BASE] = delta[BELIEF] = delta[SURPRISE] = 0.0
        for partition in range(lattice.sizes[0]):
            prior, likelihood = lattice.prior[partition], lattice.likelihood[partition, hypothesis]
            by_prior = adjoint.weights[0, partition, hypothesis] * likelihood
            by_logit = by_prior * prior * (1 - likelihood)
            adjoint.posterior[partition] += by_prior + by_logit * terms[BELIEF]
            delta[BASE] += by_logit
            delta[BELIEF] += by_logit * prior
            delta[SURPRISE] += by_logit * surprise(work, partition, hypothesis)
            for slot in range(len(work.rows)):
                if is_said(work.sayings[hypothesis, slot]) and not work.slots[slot].dictated:
                    row = lattice.goals[0, partition, slot]
                    slope = _loudness_slope(work.rows[slot, row].belief)
                    adjoint.mass[slot, row] -= by_logit * terms[SURPRISE] * slope
        own = work.features.guesses[hypothesis, : ws.GUESS_FEATURES]
        _back_network(model.observation, (own, shared[:0], shared), terms, adjoint, gradient.observation)


@jitable
def _back_filter(prior: Floats, chances: Floats, owed: Floats, delta: Floats) -> None:
    """`owed` goes from the posterior to the prior, and `delta` gets the derivatives by the logits."""
    keep = len(prior)
    for outcome in range(keep):
        delta[outcome] = owed[outcome]
    delta[keep] = _dot(owed, prior)
    mean = _dot(chances[: keep + 1], delta)
    for outcome in range(keep + 1):
        delta[outcome] = chances[outcome] * (delta[outcome] - mean)
    for outcome in range(keep):
        owed[outcome] *= chances[keep]


@jitable
def _back_method(
    model: HisModel, work: Workspace, truth: Truth, adjoint: Adjoint, gradient: HisModel
) -> None:
    method, owed, shared = work.method[0], adjoint.method, work.features.turn[: ws.TURN_FEATURES]
    for outcome in range(ws.METHODS if truth.method != NOTHING else 0):
        owed[outcome] += method.posterior[outcome] - (outcome == truth.method)
    _back_filter(method.prior, work.units.method, owed, adjoint.units)
    features = work.features.method[: ws.METHOD_FEATURES], shared[:0], shared
    _back_network(model.method, features, work.units.method, adjoint, gradient.method)
    for outcome in range(ws.METHODS):
        owed[outcome] += _dot(model.method.first[outcome], adjoint.units)


@jitable
def _back_requests(
    model: HisModel, work: Workspace, truth: Truth, adjoint: Adjoint, gradient: HisModel
) -> None:
    features, weights, delta = work.features, model.request.first, adjoint.units
    for slot in range(len(truth.requested)):
        request, owed, chances = work.requests[slot], adjoint.requests[slot], work.units.requests[slot]
        by_before = 0.0
        if chances[NO] != 1 and chances[YES] != 1:
            owed[YES] += 2 * (request.posterior[YES] - truth.requested[slot])
            _back_filter(request.prior, chances, owed, delta)
            own, about_slot = features.requests[slot, : ws.REQUEST_FEATURES], features.slots[slot]
            inputs = own, about_slot[: ws.SLOT_FEATURES], features.turn[: ws.TURN_FEATURES]
            _back_network(model.request, inputs, chances, adjoint, gradient.request)
            by_prior = owed[YES] + _dot(weights[YES], delta) - _dot(weights[NO], delta)
            by_before = by_prior * (1 - request.told) + _dot(weights[_BEFORE], delta)
        owed[YES] = by_before
