"""Fitting the plausibility network: damped Newton steps on the likelihood of what was really said."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from dialog_manager.belief import plausibility
from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import BudsModel
from dialog_manager.belief.perceptron import HIDDEN, silent_weights
from dialog_manager.belief.signs import Sign
from dialog_manager.belief.state import Belief
from dialog_manager.compiled import Floats
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.observation import Move
from dialog_manager.learning.regression import Regression, design, moments
from dialog_manager.learning.trackers.examples import Episode, Example

STEPS = 16
TRUST = 0.03  # the KL divergence that a step may not exceed
RIDGE = 0.002
DECAY = 1e-4  # of the weights, so that a sign which the logs seldom show counts for little
_COURTESIES = (Move.HELLO, Move.THANKYOU, Move.ACK)


def fit_network(
    episodes: Sequence[Episode], tables: Mapping[str, Floats], generator: np.random.Generator
) -> Iterator[Floats]:
    """Gives the weights after each step."""
    theta = silent_weights(generator, len(Sign), 1)
    said = np.array([_said(example) for episode in episodes for example in episode.examples])
    trackers: dict[int, tuple[BudsTracker, Belief]] = {}
    for episode in episodes:
        if id(index := episode.index) not in trackers:
            model = BudsModel.of(index, tables)
            trackers[id(index)] = (
                BudsTracker.create(index, model, theta, tables["doubt"]),
                Belief.empty(index),
            )
    for step in range(STEPS):
        records = np.array(
            [record for each in episodes for record in _records(each, *trackers[id(each.index)])]
        )
        scores = design(len(said), plausibility.WEIGHTS)
        plausibility.add_scores(theta, records, said, scores)
        regression = Regression(moments(scores))
        newton = regression.solve(regression.means[:-2] - DECAY * theta, RIDGE)
        theta += min(1.0, regression.reach(newton, TRUST)) * (1 - step / STEPS / 2) * newton
        shown = records.reshape(-1, plausibility.RECORD)[:, : len(Sign)].any(axis=0)
        theta[: len(Sign) * HIDDEN].reshape(-1, HIDDEN)[~shown] = 0.0
        yield theta


def _records(episode: Episode, tracker: BudsTracker, belief: Belief) -> Iterator[Floats]:
    tracker.reset(episode.index, belief)
    for example in episode.examples:
        tracker.update(episode.index, example.observation, belief)
        yield tracker.plausibility.records.ravel().copy()


def _said(example: Example) -> int:
    """The place of the true act, or else of the best hypothesis that is over half right; or NOTHING."""
    assert example.said is not None, "the caller has checked that the acts are labelled"
    truth = {item[:3] for item in example.said.items.tolist() if item[0] not in _COURTESIES}
    items, best, most = example.observation.items.tolist(), NOTHING, 0.0
    for number, (start, stop, *_) in enumerate(example.observation.hypotheses.tolist()):
        own = {item[:3] for item in items[start:stop] if item[0] not in _COURTESIES}
        if (worth := len(own & truth) - len(own - truth) + (own == truth) / 2) > most:
            best, most = number, worth
    return best
