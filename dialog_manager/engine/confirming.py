"""When to check a value, read all of them back or act: a learnt choice among the steps that the form allows.

One model gives each value's risk of being wrong, and a second scores the steps by those risks. No weight
belongs to an input or a value, so they serve any action.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from dialog_manager.compiled import Floats
from dialog_manager.files import DATA
from dialog_manager.parameters import ParameterFile

SHIPPED = DATA / "policies/actions/confirming.json"
CERTAIN = 0.999
"""A value so likely is never checked alone, so the checks come to an end."""


class Answers(NamedTuple):
    """Summed over the times that a value was checked: the scores of yes, and of anything else."""

    yes_alone: float = 0.0
    other_alone: float = 0.0
    yes_to_all: float = 0.0
    other_to_all: float = 0.0


class Evidence(NamedTuple):
    """On one value of an action."""

    slot: str
    value: str
    is_venue: bool
    doubt: float
    """The chance that it is wrong, by the belief."""
    rival: float
    """The belief in the runner-up."""
    answers: Answers
    line: float
    """How likely the caller's turns have been to be misheard, on average."""

    def features(self) -> Floats:
        logs = np.log(np.maximum([self.doubt, self.rival], 0) + 1 - CERTAIN)
        own = np.array([1.0, *logs, self.line, *np.minimum(self.answers, 2)])
        return np.outer([not self.is_venue, self.is_venue], own).ravel()

    @property
    def may_be_checked(self) -> bool:
        if self.is_venue:  # no belief is kept of it, so any doubtful turn may have moved it
            return max(self.doubt, self.line) > 1 - CERTAIN and self.answers.yes_alone < 1.5
        return self.doubt > 1 - CERTAIN


def situation(riskiest: float, others: float, agreed: bool) -> Floats:
    """The features of the choice. The roots tell apart the small risks, which are those that matter."""
    return np.outer([not agreed, agreed], [1.0, riskiest**0.5, others**0.5]).ravel()


@dataclass
class Confirming:
    risk: Floats
    """The weights of `Evidence.features`, for the log-odds that the value is wrong."""
    check: Floats
    """Those of `situation`, for the log-odds of checking."""

    @classmethod
    def untaught(cls) -> "Confirming":
        blank = Evidence("", "", False, 0, 0, Answers(), 0)
        return cls(np.zeros_like(blank.features()), np.zeros_like(situation(0, 0, False)))

    def risks(self, values: Sequence[Evidence]) -> Floats:
        return 1 / (1 + np.exp(-np.array([value.features() for value in values]) @ self.risk))

    def to_check(self, values: Sequence[Evidence], agreed: bool) -> Evidence | None:
        """None to go on. `agreed`: whether that would be to act."""
        open_to_check = [at for at, value in enumerate(values) if value.may_be_checked]
        if not open_to_check:
            return None
        risks = self.risks(values)
        at = max(open_to_check, key=risks.__getitem__)
        features = situation(risks[at], np.delete(risks, at).sum(), agreed)
        return values[at] if self.checks(features, values) else None

    def checks(self, features: Floats, values: Sequence[Evidence]) -> bool:
        return bool(features @ self.check > 0)


@cache
def shipped() -> Confirming:
    part = ParameterFile.load(SHIPPED).policy
    assert part
    return Confirming(part.tables["risk"], part.tables["check"])
