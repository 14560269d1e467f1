"""A belief by name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import field
from operator import itemgetter

from dialog_manager.acts import Item
from dialog_manager.belief.state import FIRST_VALUE, Belief, History, Method
from dialog_manager.domain.encoding import Codec
from dialog_manager.records import value_class

NEGLIGIBLE = 1e-4
_METHODS = [method.name.lower() for method in Method]
_REQUESTED = History.REQUESTED.value
_probability = itemgetter(1)

Distribution = Mapping[str, float]


@value_class
class BeliefReport:
    """Each distribution has its likeliest entry first."""

    goal: Mapping[str, Distribution]
    """By slot, the values that stand apart from the unmentioned ones. The rest is "none of these"."""
    method: Distribution
    requested: Distribution
    excluded: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By slot, the values that the user has ruled out."""

    def to_dict(self) -> dict[str, object]:
        beliefs: dict[str, object] = {"goal": self.goal, "method": self.method, "requested": self.requested}
        if self.excluded:
            beliefs["excluded"] = {slot: list(values) for slot, values in self.excluded.items()}
        return beliefs


def report(
    codec: Codec, belief: Belief, refusals: Sequence[Item], negligible: float = NEGLIGIBLE
) -> BeliefReport:
    """A range is one value, such as `>=3`. An "either" shares its probability among its values."""
    goal = {}
    for slot, groups in enumerate(belief.groups.tolist()):
        if groups == FIRST_VALUE:
            continue
        values = belief.value[slot, FIRST_VALUE:groups].tolist()
        named = codec.shared_out(slot, values, belief.goal[slot, FIRST_VALUE:groups].tolist(), negligible)
        if named:
            goal[codec.slots[slot]] = _likeliest_first(named.items(), negligible)
    requested = zip(codec.slots, belief.history[:, _REQUESTED].tolist())
    method = zip(_METHODS, belief.method.tolist())
    excluded: dict[str, tuple[str, ...]] = {}
    for item in dict.fromkeys(refusals):
        excluded[item.slot] = *excluded.get(item.slot, ()), item.value or ""
    return BeliefReport(
        goal, _likeliest_first(method, negligible), _likeliest_first(requested, negligible), excluded
    )


def _likeliest_first(distribution: Iterable[tuple[str, float]], negligible: float) -> dict[str, float]:
    # Rounding hides the last bits, in which compiled and interpreted runs may differ.
    kept = [(name, round(p * 1e12) / 1e12 if p < 1 else 1.0) for name, p in distribution if p > negligible]
    kept.sort(key=_probability, reverse=True)
    return dict(kept)
