"""From resolved acts to the system's act. Live use, replay and simulation all go through `step`."""

from typing import NamedTuple

from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Flags, Floats, Records, jitable, kernel
from dialog_manager.discourse.hearing import has_evidence, note_user
from dialog_manager.discourse.memory import forget
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Observation, apply_context
from dialog_manager.policy.expansion import expand
from dialog_manager.policy.mask import apply_mask
from dialog_manager.policy.situation import Policy, Situation, summarise

BEST = -1.0  # in place of a random draw: take the likeliest action


class Choice(NamedTuple):
    """How a step is to choose, and room for what it chooses."""

    draw: float
    """Uniform in [0, 1), or BEST."""
    masked: bool
    """Without the mask, as in the paper, every action is allowed."""
    weights: Floats
    """[action]: left holding the probabilities of the allowed actions."""
    act: Records


@jitable
def begin(index: Index, tracker: Tracker, situation: Situation) -> None:
    tracker.reset(index, situation.belief)
    forget(situation.memory)


@jitable
def step(
    index: Index,
    tracker: Tracker,
    policy: Policy,
    observation: Observation,
    situation: Situation,
    choice: Choice,
) -> tuple[int, int]:
    """Gives the summary action, and the number of ITEMs in `choice.act`."""
    listen(index, tracker, observation, situation)
    if not choice.masked:
        situation.allowed[:] = True
    choice.weights[:] = 0.0
    policy.weigh(index, situation, choice.weights)
    action = choose(choice.weights, situation.allowed, choice.draw)
    return action, expand(index, situation, action, observation.system, choice.act)


@jitable
def listen(index: Index, tracker: Tracker, observation: Observation, situation: Situation) -> None:
    """The first half of a step, which is enough where the reply is in a log or comes from outside.

    The system's act in the observation has been through `note_system`.
    """
    if _prepare(observation):
        tracker.update(index, observation, situation.belief)
    _take_stock(index, observation, situation)


@kernel
def _prepare(observation: Observation) -> bool:
    """Whether there is anything to track."""
    apply_context(observation)
    for hypothesis in observation.hypotheses:
        hypothesis.posterior = hypothesis.score
    return observation.stated or has_evidence(observation)


@kernel
def _take_stock(index: Index, observation: Observation, situation: Situation) -> None:
    note_user(index, observation, situation.memory)
    summarise(index, situation)
    apply_mask(index, situation)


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
