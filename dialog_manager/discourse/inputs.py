"""The belief over an action's inputs.

Their values are open, as names and dates are, so they have no place in the index that the trackers work on.
Each is a distribution over the values heard so far and "some other", kept by Bayes' rule.
"""

from collections.abc import Iterable, Mapping
from math import prod

CONFUSIONS = 6
"""A value that is misheard is misheard as one of about so many, so a repeat is far from proof."""
TRUST = 0.9
"""The share of a score below 1 that is believed. A recogniser's surest mistakes score above 0.9."""
CHANGE = 0.6
"""The chance that a caller who gives a value again means another than before."""
SLIP_OF_ONE, SLIP_OF_ALL = 0.02, 0.1
"""The chance of a yes to a wrong value, when it is checked alone and when it is one of a list."""
_KEPT = 8
_DOUBT = 1e-3  # of a value that was certain, so that a "no" to it has something to go on


def trusted(score: float) -> float:
    return 1.0 if score > 0.999 else TRUST * score


class InputBelief:
    def __init__(self) -> None:
        self.values: dict[str, dict[str, float]] = {}
        """By input, the likeliest first. What they leave below 1 is "some other"."""

    def best(self, slot: str) -> tuple[str | None, float]:
        return next(iter(self.values.get(slot, {}).items()), (None, 0.0))

    def set(self, slot: str, value: str) -> None:
        self.values[slot] = {value: 1.0}

    def forget(self, slots: Iterable[str]) -> None:
        for slot in slots:
            self.values.pop(slot, None)

    def inform(self, slot: str, scores: Mapping[str, float]) -> None:
        """`scores` are those of the hypotheses that give each value."""
        before, heard = self.values.get(slot, {}), min(1.0, sum(map(trusted, scores.values())))
        # To say again what is believed is no sign of a change.
        change = CHANGE * sum(score * (1 - before.get(value, 0.0)) for value, score in scores.items())
        change = min(CHANGE, max(change, _DOUBT))
        other = 1 - (1 - change) * sum(before.values())
        weights = {value: (1 - change) * p * (1 - heard) for value, p in before.items()}
        for value, score in scores.items():
            prior = (1 - change) * before.get(value, 0.0) * CONFUSIONS + other
            weights[value] = weights.get(value, 0.0) + prior * trusted(score)
        self._normalise(slot, weights, other * (1 - heard))

    def refuse(self, slot: str, value: str, score: float) -> None:
        self._weigh(slot, value, 1 - trusted(score), 1.0, _DOUBT)

    def answer(self, checked: Mapping[str, str], yes: float, no: float) -> None:
        """The scores of "yes" and "no" to a check of these values together."""
        slip = SLIP_OF_ALL if len(checked) > 1 else SLIP_OF_ONE
        yes, no = trusted(yes), trusted(no)
        unheard = max(0.0, 1 - yes - no) / 2
        if_right, if_wrong = yes + unheard, slip * yes + (1 - slip) * no + unheard
        doubt = _DOUBT * (no > yes)
        right = {
            slot: self.values.get(slot, {}).get(value, 0.0) * (1 - doubt) for slot, value in checked.items()
        }
        for slot, value in checked.items():
            others = prod(p for other, p in right.items() if other != slot)
            self._weigh(slot, value, others * if_right + (1 - others) * if_wrong, if_wrong, doubt)

    def _weigh(self, slot: str, value: str, if_so: float, if_not: float, doubt: float) -> None:
        if value in (before := self.values.get(slot, {})):
            weights = {
                each: p * (1 - doubt) * (if_so if each == value else if_not) for each, p in before.items()
            }
            self._normalise(slot, weights, (1 - (1 - doubt) * sum(before.values())) * if_not)

    def _normalise(self, slot: str, weights: Mapping[str, float], other: float) -> None:
        total = sum(weights.values()) + max(0.0, other)
        likeliest = sorted(weights.items(), key=lambda entry: -entry[1])[:_KEPT]
        self.values[slot] = {value: round(w / total, 12) for value, w in likeliest if w > 1e-4 * total}
        if not self.values[slot]:
            del self.values[slot]
