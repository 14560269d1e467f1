"""Fitting the multinomials of the BUDS network, by finite differences through the tracker itself.

The tables are tied across slots, as the hand-crafted ones are, so the result fits any domain.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import FLOOR, BudsModel, Voice
from dialog_manager.belief.state import FIRST_VALUE, Belief, History
from dialog_manager.compiled import Flags, Floats, Ints, Records, jitable, kernel
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import Observation
from dialog_manager.learning.trackers.examples import Episode, Error
from dialog_manager.parameters import Part

_NUDGE = 1e-4
_SMALLEST = 1e-3  # a probability starts no lower, or its logit would feel no gradient
# Each of these tables bears on one error; the goal's tables bear on all. No label bears on the discourse.
_BEARS_ON = {"method": Error.METHOD, "history": Error.REQUESTED, "discourse": None}
_OBJECTIVE = [Error.GOAL, Error.METHOD, Error.REQUESTED]
_ERRORS = len(Error)


class _Packed(NamedTuple):
    """An episode's observations end to end, and its truths by turn."""

    system: Records
    items: Records
    hypotheses: Records
    bounds: Ints
    """[turn + 1, system, items or hypotheses]."""
    goal: Ints
    method: Ints
    requested: Flags

    @staticmethod
    def of(episode: Episode) -> "_Packed":
        observations = [example.observation[:3] for example in episode.examples]
        bounds = np.cumsum([(0, 0, 0), *(tuple(map(len, each)) for each in observations)], axis=0)
        truths = map(np.array, zip(*(example.truth for example in episode.examples)))
        joined = (np.concatenate(parts, dtype=parts[0].dtype) for parts in zip(*observations))
        return _Packed._make([*joined, bounds, *truths])


class BudsProblem:
    """The weights are the logits of the tables."""

    def __init__(self, index: Index, tables: Mapping[str, Floats], doubt: Floats | None = None) -> None:
        """With `doubt` for the recogniser's errors, the caller's own slips stay as rare as they are."""
        self._doubt = {} if doubt is None else {"doubt": doubt}
        model = BudsModel.of(index, tables)
        self._tracker, self._belief = BudsTracker.create(index, model, None, doubt), Belief.empty(index)
        self._packed: dict[int, _Packed] = {}
        self._shapes = {name: tables[name].shape for name in model.tables()}
        weights: list[Floats] = []
        places, rows, bearing = [], [], []
        for name, view in model.tables().items():
            table, start = tables[name], sum(map(len, weights))
            places.append(
                np.broadcast_to(start + np.arange(table.size).reshape(table.shape), view.shape).ravel()
            )
            rows += [table.shape[-1]] * (table.size // table.shape[-1])
            error = _BEARS_ON.get(name, Error.GOAL)
            least = FLOOR if error is None else np.where(table > 0, FLOOR, _SMALLEST)
            weights.append(np.log(np.maximum(table, least)).ravel())
            slips = name == "voice" and doubt is not None
            bearing += [
                None if slips and at % len(Voice) == Voice.WRONG else error for at in range(table.size)
            ]
        self.weights = np.concatenate(weights)
        self._places, self._rows = np.concatenate(places), np.array(rows)
        self._goal, self._method, self._history = (
            np.flatnonzero([each == error for each in bearing]) for error in _OBJECTIVE
        )

    def part(self) -> Part:
        ends = np.cumsum([np.prod(shape) for shape in self._shapes.values()])
        parts = np.split(self._probabilities(self.weights[None])[0], ends[:-1])
        tables = {name: part.reshape(shape) for (name, shape), part in zip(self._shapes.items(), parts)}
        return Part(kind="buds", tables=tables | self._doubt)

    def errors(self, episodes: list[Episode]) -> Floats:
        """The mean of each Error."""
        return self._errors(episodes, self.weights[None])[0]

    def cost(self, episodes: list[Episode]) -> float:
        return float(self.errors(episodes)[_OBJECTIVE].sum()) / 2

    def gradient(self, episodes: list[Episode]) -> tuple[Floats, float]:
        """One run nudges a weight of the method and one of the history, since each moves one error only."""
        goal, method, history = (
            1 + np.arange(len(each)) for each in (self._goal, self._method, self._history)
        )
        method, history = method + len(goal), history + len(goal)
        variants = np.tile(self.weights, (1 + max(method[-1], history[-1]), 1))
        for runs, places in ((goal, self._goal), (method, self._method), (history, self._history)):
            variants[runs, places] += _NUDGE
        errors, gradient = self._errors(episodes, variants) / 2, np.zeros_like(self.weights)
        slopes = (errors - errors[0]) / _NUDGE
        gradient[self._goal] = slopes[goal][:, _OBJECTIVE].sum(axis=1)
        gradient[self._method] = slopes[method, Error.METHOD]
        gradient[self._history] = slopes[history, Error.REQUESTED]
        return gradient, float(errors[0, _OBJECTIVE].sum())

    def _probabilities(self, variants: Floats) -> Floats:
        odds = np.exp(variants)
        totals = np.add.reduceat(odds, np.cumsum(self._rows) - self._rows, axis=1)
        return odds / np.repeat(totals, self._rows, axis=1)

    def _errors(self, episodes: list[Episode], variants: Floats) -> Floats:
        flats = np.ascontiguousarray(self._probabilities(variants)[:, self._places])
        errors = np.zeros((len(variants), _ERRORS))
        for episode in episodes:
            if id(episode) not in self._packed:
                self._packed[id(episode)] = _Packed.of(episode)
            _track(episode.index, self._tracker, self._belief, self._packed[id(episode)], flats, errors)
        return errors / sum(len(episode.examples) for episode in episodes)


@kernel
def _track(
    index: Index, tracker: BudsTracker, belief: Belief, episode: _Packed, flats: Floats, errors: Floats
) -> None:
    """Add the episode's errors under each variant of the parameters."""
    for variant in range(len(flats)):
        for at in range(flats.shape[1]):
            tracker.model.flat[at] = flats[variant, at]
        tracker.reset(index, belief)
        for turn in range(len(episode.goal)):
            (system, items, hypotheses), ends = episode.bounds[turn], episode.bounds[turn + 1]
            observation = Observation(
                episode.system[system : ends[0]],
                episode.items[items : ends[1]],
                episode.hypotheses[hypotheses : ends[2]],
                False,
                False,
            )
            tracker.update(index, observation, belief)
            _add_errors(belief, episode, turn, errors[variant])


@jitable
def _add_errors(belief: Belief, episode: _Packed, turn: int, errors: Floats) -> None:
    """As DSTC scores a joint goal that is the product of the marginals."""
    true, squares, right = 1.0, 1.0, True
    for slot in range(len(belief.goal)):
        unnamed, slot_true, slot_squares, top = 1.0, 0.0, 0.0, 0.0
        for group in range(FIRST_VALUE, belief.groups[slot]):
            probability = belief.goal[slot, group]
            unnamed -= probability
            slot_squares += probability**2
            top = max(top, probability)
            if belief.value[slot, group] == episode.goal[turn, slot]:
                slot_true = probability
        if episode.goal[turn, slot] == NOTHING:
            slot_true = unnamed
        true, squares = true * slot_true, squares * (slot_squares + unnamed**2)
        right = right and slot_true >= max(top, unnamed)
    errors[Error.GOAL] += 1 - 2 * true + squares
    errors[Error.MISSED] += not right
    for method in range(len(belief.method) if episode.method[turn] != NOTHING else 0):
        errors[Error.METHOD] += (belief.method[method] - (method == episode.method[turn])) ** 2
    for slot in range(episode.requested.shape[1]):
        miss = belief.history[slot, History.REQUESTED] - episode.requested[turn, slot]
        errors[Error.REQUESTED] += 2 * miss**2
