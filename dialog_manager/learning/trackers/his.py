"""The HIS tracker's weights as a problem for descent."""

from collections import Counter

import numpy as np

from dialog_manager.belief.his.model import KIND, HisModel, Settings, Term, frequencies
from dialog_manager.belief.his.workspace import GUESS_FEATURES
from dialog_manager.compiled import Floats
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import NOTHING, index_of, is_set
from dialog_manager.learning.trackers.cascade import Cascade
from dialog_manager.learning.trackers.examples import Episode
from dialog_manager.parameters import Part

_HIDDEN_SPREAD = 0.15
_RESTART_SPREAD = 0.3
_DIGITS = 5


class HisProblem:
    def __init__(self, domain: Domain, settings: Settings, slot_weight: float = 0.0) -> None:
        frequency = frequencies(domain, settings.occurrences)
        self.settings, self.model = settings, HisModel.zeros(settings, frequency)
        self.weights = self.model.flat
        self.cascade = Cascade(index_of(domain), self.model, HisModel.zeros(settings, frequency), slot_weight)

    def part(self) -> Part:
        tables = {name: table.round(_DIGITS) for name, table in self.model.tables(self.settings).items()}
        return Part(kind=KIND, settings=self.settings.model_dump(exclude_defaults=True), tables=tables)

    def errors(self, episodes: list[Episode]) -> Floats:
        """The mean of each Error."""
        self.model.derive()
        return np.concatenate([self.cascade.errors(episode) for episode in episodes]).mean(axis=0)

    def cost(self, episodes: list[Episode]) -> float:
        return self.cascade.objective(self.errors(episodes))

    def gradient(self, episodes: list[Episode]) -> tuple[Floats, float]:
        self.model.derive()
        gradient, errors = self.cascade.gradient(episodes)
        return gradient / len(errors), self.cascade.objective(errors.mean(axis=0))

    def shake(self, rng: np.random.Generator, restart: bool) -> None:
        """Draw the hidden units' first weights. A restart also moves the pre-trained ones."""
        model = self.model
        for network in (model.observation, model.change, model.method, model.request):
            hidden, outputs = network.second.shape
            network.first[:, outputs:] = rng.normal(0, _HIDDEN_SPREAD, (len(network.first), hidden))
        if restart:
            observation = model.observation.first[:GUESS_FEATURES, Term.BASE]
            for table in (observation, model.habit, model.mixture):
                table += rng.normal(0, _RESTART_SPREAD, table.shape)


def occurrences(domain: Domain, episodes: list[Episode]) -> dict[str, dict[str, int]]:
    """The counts of the refinement model, as `Settings` holds them."""
    codec = Codec(domain)
    goals = np.array([example.truth.goal for episode in episodes for example in episode.examples])
    return {
        codec.slots[slot]: {
            "" if value == NOTHING else codec.items(slot, value)[0].value or "": count
            for value, count in Counter(values).most_common()
            if not is_set(codec.index, slot, value)
        }
        for slot, values in enumerate(goals.T.tolist())
    }
