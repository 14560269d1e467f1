"""What a dialogue is worth."""

from collections.abc import Callable, Mapping

import numpy as np

from dialog_manager.compiled import Floats, Records, record

SUCCESS_REWARD = 20.0  # and each turn costs 1
WRONG_OFFER = 1.0  # on top of its turn, so that it costs twice what a question does
UNASKED = 0.25

OUTCOME = record(
    success=np.bool_,
    turns=np.int64,
    wrong_offers=np.int64,  # new venues that broke a wish which the user had said
    unasked=np.int64,  # facts given as answers to questions that nobody had asked
    reward=np.float64,
)

Reward = Callable[[Records], Floats]
"""From an array of OUTCOMEs to their rewards. It is also given dialogues that are still under way."""


def standard(outcomes: Records) -> Floats:
    """The papers'."""
    return SUCCESS_REWARD * outcomes["success"] - outcomes["turns"]


def strict(outcomes: Records) -> Floats:
    return standard(outcomes) - WRONG_OFFER * outcomes["wrong_offers"] - UNASKED * outcomes["unasked"]


REWARDS: Mapping[str, Reward] = {"standard": standard, "strict": strict}
