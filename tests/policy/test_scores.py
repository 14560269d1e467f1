"""The policies' score functions against finite differences."""

import numpy as np
import pytest

from dialog_manager import compiled
from dialog_manager.acts import nbest
from dialog_manager.engine.plugins import find_tracker
from dialog_manager.engine.state import TaskState
from dialog_manager.policy.grid import GRID, nearest_grid_point
from dialog_manager.policy.network import WEIGHTS, NetworkPolicy
from dialog_manager.policy.softmax import SoftmaxPolicy


@pytest.mark.parametrize("kind", [SoftmaxPolicy, NetworkPolicy])
def test_the_score_is_the_gradient_of_the_log_probability(town, kind):
    compiled.enable()
    state, generator = TaskState(town, find_tracker(town, "buds").make(town)), np.random.default_rng(0)
    state.listen(nbest([("inform(food=thai,area=north)", 0.5), ("inform(food=indian)", 0.3), ("bye()", 0.2)]))
    index, situation = state.codec.index, state.situation
    size = WEIGHTS if kind is NetworkPolicy else len(kind.create(index).theta)
    theta = generator.normal(0, 0.3, size)

    def probabilities(policy):
        weights = np.zeros(len(situation.actions))
        policy.weigh(index, situation, weights)
        return weights / weights.sum()

    policy = kind.create(index, theta)
    here = probabilities(policy)
    assert 3 < np.count_nonzero(here) < len(here)
    for action in np.flatnonzero(here):
        score, direction = np.zeros(size, np.float32), generator.normal(size=size)
        policy.add_score(policy.features, here.astype(np.float32), action, score)
        up, down = (
            probabilities(kind.create(index, theta + step * direction))[action] for step in (1e-3, -1e-3)
        )
        assert score @ direction == pytest.approx(np.log(up / down) / 2e-3, rel=2e-3, abs=2e-3)


def test_the_grid_has_the_papers_seven_points():
    assert [nearest_grid_point(*point) for point in GRID] == list(range(7))
    assert GRID[nearest_grid_point(0.78, 0.15)] == (0.8, 0.2)
