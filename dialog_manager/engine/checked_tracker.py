"""A user's own tracker, held to the contract of a tracker."""

from collections.abc import Callable
from typing import Any

from dialog_manager.belief.state import Belief, Tracker
from dialog_manager.compiled import Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index, slot_names
from dialog_manager.domain.observation import Observation
from dialog_manager.errors import ParameterError

_ROUNDING = 1e-4  # a tracker may work in single precision


class CheckedTracker:
    """Refuses a belief that is not made of distributions, before any policy or score rests on it."""

    def __init__(self, name: str, factory: Callable[[Domain], Tracker], domain: Domain) -> None:
        self._name, self._domain, self._tracker = name, domain, factory(domain)

    def reset(self, index: Index, belief: Belief) -> None:
        self._tracker.reset(index, belief)
        self._check(belief, "reset")

    def update(self, index: Index, observation: Observation, belief: Belief) -> None:
        self._tracker.update(index, observation, belief)
        self._check(belief, "update")

    def __getattr__(self, name: str) -> Any:
        """A tracker may offer more than the contract asks, such as `joint`."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._tracker, name)

    def _check(self, belief: Belief, step: str) -> None:
        parts: dict[str, list[Floats]] = {
            "goal": [row[:groups] for row, groups in zip(belief.goal, belief.groups)],
            "history": list(belief.history),
            "method": [belief.method],
            "discourse": [belief.discourse],
        }
        for part, rows in parts.items():
            for slot, row in enumerate(rows):
                if fault := _fault(row.tolist()):
                    of_slot = f" of {slot_names(self._domain)[slot]}" if part in ("goal", "history") else ""
                    raise ParameterError(
                        f"{self._name}: after `{step}`, the belief's {part}{of_slot} {fault}"
                    )


def _fault(probabilities: list[float]) -> str | None:
    if not abs((total := sum(probabilities)) - 1) <= _ROUNDING:  # true of a NaN too
        return f"sums to {total:.6g}, not to 1"
    return "holds a negative probability" if min(probabilities) < -_ROUNDING else None
