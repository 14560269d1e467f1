"""The first weights of the HIS tracker: each component fitted by itself, as in section 5.2 of the paper."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from dialog_manager.belief.his import workspace as ws
from dialog_manager.belief.his.intents import NO, YES
from dialog_manager.belief.his.model import HisModel, Step, Term
from dialog_manager.belief.his.partitions import voice_of
from dialog_manager.belief.state import Method
from dialog_manager.compiled import Floats, Records
from dialog_manager.domain.observation import is_wish
from dialog_manager.learning.trackers.cascade import Cascade
from dialog_manager.learning.trackers.examples import Episode, Example

_TRUST = 6.0  # the logit that an act heard for certain starts with
_RIDGE = 1.0
_SHARED = 10  # turns' worth
_CHANGE = {Step.KEEP: 1.0, Step.DROP: -5.0, Step.ENTER: -3.0, Step.SWITCH: -4.0}


def pretrain(model: HisModel, cascade: Cascade, episodes: list[Episode]) -> None:
    """The model comes as zeros. Running it gives the features, and the partitions that hold the truth."""
    model.derive()
    features, targets, counts = [], [], np.zeros_like(model.voice)
    for episode in episodes:
        cascade.errors(episode)
        for example, work in zip(episode.examples, cascade.workspaces):
            true, hypotheses = _true_hypothesis(example), int(work.turn[0].hypotheses)
            features.append(work.features.guesses[:hypotheses, : ws.GUESS_FEATURES].copy())
            targets.append(np.arange(hypotheses) == true)
            if true < hypotheses:
                _count_voices(work, example, true, counts)
    *weights, bias = _logistic_regression(np.concatenate(features), np.concatenate(targets))
    model.observation.first[: ws.GUESS_FEATURES, Term.BASE] = weights
    model.observation.first[ws.GUESS_FEATURES + ws.offset(ws.TURN, "bias"), Term.BASE] = bias
    if model.goal_change:
        _set_change(model)
    else:
        _set_user_actions(model, counts)
    _set_filters(model)
    model.derive()


def _set_user_actions(model: HisModel, counts: Floats) -> None:
    """The softmax's maximum likelihood, drawn towards what all contexts share."""
    habit = counts.sum(axis=0) + 1
    habit /= habit.sum(axis=-1, keepdims=True)
    response = (counts + _SHARED * habit) / (counts.sum(axis=-1, keepdims=True) + _SHARED)
    model.habit[:], model.response[:] = np.log(habit), np.log(response / habit)


def _set_change(model: HisModel) -> None:
    """The model of change sees the evidence too, so the user-action model starts out plain."""
    bias_row = ws.ROW_FEATURES + ws.SLOT_FEATURES + ws.offset(ws.TURN, "bias")
    model.change.first[bias_row, list(_CHANGE)] = list(_CHANGE.values())
    model.habit[:, ws.Voice.ITS_VALUE] = _TRUST / 2


def _true_hypothesis(example: Example) -> int:
    """Its place among those that the tracker read; one past them if the true act is not listed.

    Without labelled acts, it is the best hypothesis that asks for nothing but the true goal.
    """
    observation, goal = example.observation, example.truth.goal
    said = None if example.said is None else _meaning(example.said.items)
    listed = observation.hypotheses[["start", "stop", "score", "from_asr"]].tolist()
    lists = (
        [(start, stop) for start, stop, score, its in listed if score > 0 and its == second]
        for second in (False, True)
    )
    read = [span for spans in lists for span in spans[: ws.LISTED]]
    for number, (start, stop) in enumerate(read):
        items = observation.items[start:stop]
        if said is None:
            if all(goal[item.slot] == item.value for item in items if is_wish(item)):
                return number
        elif _meaning(items) == said:
            return number
    return len(read)


def _meaning(items: Records) -> set[tuple[int, ...]]:
    return {item[:3] for item in items.tolist()}


def _count_voices(work: ws.Workspace, example: Example, true: int, counts: Floats) -> None:
    for slot, value in enumerate(example.truth.goal.tolist()):
        note = work.slots[slot]
        if note.rows > 1 and not note.dictated:
            values = work.rows["value"][slot, : note.rows].tolist()
            row = values.index(value) if value in values else ws.REST
            counts[note.setting, work.rows[slot, row].standing, voice_of(work, slot, row, true)] += 1


def _logistic_regression(features: Floats, targets: np.ndarray) -> Floats:
    """The weights, and last the bias."""
    inputs = np.column_stack([features, np.ones(len(features))])

    def cost(weights: Floats) -> tuple[float, Floats]:
        logits = inputs @ weights
        loss = np.logaddexp(0, logits).sum() - logits @ targets + _RIDGE * weights @ weights / 2
        return loss, inputs.T @ (expit(logits) - targets) + _RIDGE * weights

    return minimize(cost, np.zeros(inputs.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 100}).x


def _set_filters(model: HisModel) -> None:
    """The method and the requests begin by following what is heard, so they work if no label moves them."""
    for source in range(2):
        cues = ws.offset(ws.METHOD, "cue") + source * ws.METHODS
        for method in Method:
            outcome = ws.METHODS if method == Method.NONE else method
            model.method.first[cues + method, outcome] = _TRUST / (1 + source)
        model.request.first[ws.offset(ws.REQUEST, "heard") + source, YES] = _TRUST / (1 + source)
    bias_row = ws.REQUEST_FEATURES + ws.SLOT_FEATURES + ws.offset(ws.TURN, "bias")
    model.request.first[bias_row, [NO, YES]] = -_TRUST / 2
