import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from dialog_manager.errors import DialogManagerError

ID = "dialog_manager.simulation.environment:DialogManager-v0"


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    check_env(gymnasium.make(ID, render_mode="ansi").unwrapped)


def test_the_return_is_twenty_for_success_less_the_turns():
    env, successes = gymnasium.make(ID, error_rate=0.4), 0
    env.action_space.seed(0)
    for seed in range(30):
        (_, info), ended, rewards = env.reset(seed=seed), False, []
        while not ended:
            observation, reward, ended, _, info = env.step(env.action_space.sample(info["action_mask"]))
            rewards.append(reward)
            assert np.isfinite(observation).all()
        assert sum(rewards) == 20 * info["success"] - len(rewards)
        successes += info["success"]
    assert 5 < successes < 30
    with pytest.raises(DialogManagerError, match="call reset"):
        env.unwrapped.step(0)


def test_the_observation_of_v0_keeps_its_layout():
    assert gymnasium.make(ID).observation_space.shape == (28 + 9 * 9,)
