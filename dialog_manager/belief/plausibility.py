"""How plausible each hypothesis is: a learnt factor on the user-act node, the same in every domain.

A recogniser scores what it heard. It does not know that callers answer the question and ask for a phone
number after an offer, nor how its errors scatter. A small network reads such signs, and gives the logarithm
of the factor.
"""

import math
from typing import NamedTuple

import numpy as np

from dialog_manager.belief.buds_goals import Messages
from dialog_manager.belief.perceptron import HIDDEN, backward, forward, weight_count
from dialog_manager.belief.signs import PEERS, TRUST, Sign, begins_search, is_courtesy, read_hypothesis
from dialog_manager.belief.state import Belief
from dialog_manager.compiled import Floats, Ints, Records, Singles, jitable, kernel
from dialog_manager.domain.index import Index
from dialog_manager.domain.observation import Move, Observation, is_settled
from dialog_manager.errors import ParameterError

# People say what no simulated caller would, so the surer the recogniser is, the less it is overruled. The
# logarithm falls by at most FALL × (1 − the hypothesis's score), and rises by RISE × (1 − the best score).
FALL, RISE, MOST_RISE = 7.0, 25.0, 4.0
LONE_RISE = 3.0  # times its score, for a hypothesis that no other bears out: a faint one stays faint
DOUBTED_FALL = 1.5  # more, where the model doubts even a sure list
NEW_SEARCH = 0.75  # people start over at any time, so for a new search this score stands in for 1
NEGLIGIBLE = 1e-12  # a hypothesis with this score is passed over

_SIGNS, _TURN_SIGNS = len(Sign), Sign.SCORE.value
WEIGHTS = weight_count(_SIGNS, 1)
# A hypothesis's record holds the network's units, the slope of the bound, and the posterior.
_SLOPE, _POSTERIOR = _SIGNS + HIDDEN, _SIGNS + HIDDEN + 1
RECORD = _POSTERIOR + 1


class Plausibility(NamedTuple):
    theta: Floats
    """Empty for a tracker that takes the recogniser's scores as they are."""
    doubt: Floats
    """[2]: the least probability of "something else was said" beside a list of several or a score below 1;
    and beside a lone certainty, once the call has shown that this recogniser errs."""
    trust: Records
    """[1] of TRUST."""
    records: Floats
    """[hypothesis, record] of the last list, for a learner. Those past PEERS share the last row."""
    turn: Floats
    """The signs of the turn."""
    believed: Ints
    logit: Floats

    @staticmethod
    def create(index: Index, theta: Floats | None, doubt: Floats | None) -> "Plausibility":
        if theta is not None and theta.shape != (WEIGHTS,):
            raise ParameterError(f"the table 'plausibility' should hold {WEIGHTS} weights")
        if doubt is not None and (doubt.shape != (2,) or not all(0 <= p < 1 for p in doubt.tolist())):
            raise ParameterError("the table 'doubt' should hold two probabilities")
        return Plausibility(
            doubt=np.zeros(2) if doubt is None else doubt,
            trust=np.zeros(1, TRUST),
            theta=np.empty(0) if theta is None else theta,
            records=np.zeros((PEERS, RECORD)),
            turn=np.zeros(_TURN_SIGNS),
            believed=np.zeros(index.goals, np.int64),
            logit=np.zeros(1),
        )


@kernel
def factor(
    index: Index,
    judge: Plausibility,
    observation: Observation,
    number: int,
    belief: Belief,
    messages: Messages,
) -> float:
    """Of one hypothesis, against "something else was said"."""
    hypotheses, record = observation.hypotheses, judge.records[min(number, PEERS - 1)]
    items, units = observation.items[hypotheses[number].start : hypotheses[number].stop], record[:_SLOPE]
    for at in range(_SIGNS):
        units[at] = judge.turn[at] if at < _TURN_SIGNS else 0.0
    read_hypothesis(index, observation, number, belief, messages, units)
    forward(judge.theta, units, judge.logit)
    logit = judge.logit[0]
    if logit > 0:
        most = MOST_RISE if len(hypotheses) > 1 else LONE_RISE * hypotheses[0].score
        bound = min(most, RISE * max(0.0, 1 - hypotheses[0].score))
    else:
        sure = NEW_SEARCH if begins_search(index, judge.believed, items) else 1.0
        bound = FALL * max(0.0, 1 - hypotheses[number].score / sure)
        bound += DOUBTED_FALL * (sure == 1 and least_doubt(judge, observation) > 0)
    squeeze = bound / math.sqrt(bound * bound + logit * logit + 1e-12)
    record[_SLOPE] = squeeze**3
    return math.exp(logit * squeeze)


@jitable
def is_judged(judge: Plausibility, observation: Observation, number: int) -> bool:
    """Only what simulation teaches: one list, and no refusal, restart or mere courtesy."""
    hypotheses, telling = observation.hypotheses, False
    if len(judge.theta) == 0 or number >= len(hypotheses) or not _is_a_recognisers(observation):
        return False
    for place in (0, number):  # or "in the centre" would be raised above "not in the centre"
        telling = False
        for item in observation.items[hypotheses[place].start : hypotheses[place].stop]:
            if item.move == Move.EXCLUDE or item.move == Move.RESTART:
                return False
            telling = telling or not is_courtesy(item)
    doubted = hypotheses[number].score < 1 or least_doubt(judge, observation) > 0
    return telling and doubted and hypotheses[number].score > NEGLIGIBLE


@jitable
def _is_a_recognisers(observation: Observation) -> bool:
    return not (observation.hypotheses[-1].from_asr or is_settled(observation))


@jitable
def least_doubt(judge: Plausibility, observation: Observation) -> float:
    """A real list's scores add up to 1 even where the truth is not in it. Typed words are certain."""
    hypotheses = observation.hypotheses
    if len(hypotheses) == 0 or not _is_a_recognisers(observation):
        return 0.0
    if hypotheses[0].score < 1:
        return judge.doubt[0]
    corrections = judge.trust[0].corrections  # one may be only a change of mind
    return judge.doubt[1] * max(0.0, 1 - 1.5 / max(1.0, corrections))


@jitable
def note_posteriors(judge: Plausibility, observation: Observation, total: float) -> None:
    """Normalise those of the judged hypotheses, and complete the records."""
    judge.records[:, _POSTERIOR] = 0.0
    for number in range(len(observation.hypotheses)):
        if is_judged(judge, observation, number):
            observation.hypotheses[number].posterior /= total
            judge.records[min(number, PEERS - 1), _POSTERIOR] = observation.hypotheses[number].posterior


@kernel
def add_scores(theta: Floats, records: Floats, said: Ints, scores: Singles) -> None:
    """For each turn, add ∇ log P(the hypothesis that was said) to its row. NOTHING: none of them was."""
    for turn in range(len(said)):
        for number in range(PEERS):
            record = records[turn, number * RECORD : (number + 1) * RECORD]
            if record[_POSTERIOR] > 0:
                units, posterior, slope = record[:_SLOPE], record[_POSTERIOR:], record[_SLOPE]
                backward(theta, units, posterior, said[turn] - number, slope, scores[turn])
