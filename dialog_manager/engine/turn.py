"""The manager's half of a turn. Chat, server, replay and the simulator all go through these functions."""

from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Flags, Floats, jitable, kernel
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Observation, apply_context
from dialog_manager.policy.mask import apply_mask
from dialog_manager.policy.memory import forget, note_user
from dialog_manager.policy.situation import Policy, Situation, summarise

BEST = -1.0  # in place of a random draw: take the likeliest action


@jitable
def begin(index: Index, tracker: Tracker, situation: Situation) -> None:
    tracker.reset(index, situation.belief)
    forget(situation.memory)


@jitable
def listen(index: Index, tracker: Tracker, observation: Observation, situation: Situation) -> None:
    """Take in a turn. The system's act in it has been through `note_system`."""
    apply_context(observation)
    for hypothesis in observation.hypotheses:
        hypothesis.posterior = hypothesis.score
    tracker.update(index, observation, situation.belief)
    note_user(index, observation, situation.memory)
    summarise(index, situation)
    apply_mask(index, situation)


@jitable
def decide(index: Index, policy: Policy, situation: Situation, weights: Floats, draw: float) -> int:
    """A summary action: by a uniform draw from [0, 1), or the BEST."""
    weights[:] = 0.0
    policy.weigh(index, situation, weights)
    return choose(weights, situation.allowed, draw)


@kernel
def choose(weights: Floats, allowed: Flags, draw: float) -> int:
    """Leaves in `weights` the probabilities of the allowed actions."""
    total, best = 0.0, -1
    for action in range(len(weights)):
        if not (allowed[action] and weights[action] > 0):
            weights[action] = 0.0
        total += weights[action]
        if allowed[action] and (best < 0 or weights[action] > weights[best]):
            best = action
    if total == 0:
        weights[best] = total = 1.0
    chosen, below = best, 0.0
    for action in range(len(weights)):
        weights[action] /= total
        if below <= draw < below + weights[action]:
            chosen = action
        below += weights[action]
    return chosen
