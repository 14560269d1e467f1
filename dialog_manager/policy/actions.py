"""The summary actions: nine global ones, then three for each slot that the system may ask about."""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from dialog_manager.compiled import Records, record
from dialog_manager.domain.domain import Domain, per_domain
from dialog_manager.domain.index import NOTHING, Index, index_of, slot_names


class Kind(IntEnum):
    """A global action's number is its kind."""

    OFFER = 0  # a venue that meets the constraints, or that there is none
    BY_NAME = 1
    ALTERNATIVE = 2
    MORE = 3
    ANSWER = 4  # the requested slots
    VERIFY = 5  # the slots of a yes-or-no question
    REPEAT = 6
    REQMORE = 7
    BYE = 8
    REQUEST = 9
    CONFIRM = 10
    SELECT = 11


GLOBAL_ACTIONS = Kind.REQUEST.value
SLOT_KINDS = (Kind.REQUEST, Kind.CONFIRM, Kind.SELECT)

ACTION = record(kind=np.int64, slot=np.int64)


def summary_actions(index: Index) -> Records:
    return _summary_actions(tuple(index.slots["askable"].nonzero()[0].tolist())).copy()


@lru_cache(maxsize=64)  # each dialogue asks
def _summary_actions(askable: tuple[int, ...]) -> Records:
    actions = [(kind, NOTHING) for kind in range(GLOBAL_ACTIONS)]
    kinds = list(map(int, SLOT_KINDS))
    return np.array(actions + [(kind, slot) for slot in askable for kind in kinds], ACTION)


@per_domain
def action_names(domain: Domain) -> tuple[str, ...]:
    """`offer`, `by name`, ..., `request area`, ..."""
    slots = slot_names(domain)
    return tuple(
        Kind(kind).name.lower().replace("_", " ") + ("" if slot == NOTHING else f" {slots[slot]}")
        for kind, slot in summary_actions(index_of(domain)).tolist()
    )
