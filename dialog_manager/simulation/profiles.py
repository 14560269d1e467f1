"""Kinds of simulated user and of channel, and the population that the default learner trains on."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace

import numpy as np

from dialog_manager.compiled import Records, record
from dialog_manager.errors import DialogManagerError

MAX_HYPOTHESES = 10


@dataclass(frozen=True)
class Profile:
    """The defaults are the standard user and channel, on which all figures are stated."""

    by_name: float = 0.10
    """The share of all users who ask for a venue by name. The next three are shares of all users too."""
    impossible: float = 0.15
    """Begin with constraints that no venue meets."""
    alternative: float = 0.20
    change: float = 0.10
    silent: float = 0.0
    """The share of those changes that the user keeps quiet about until the old value comes up."""
    talkative: float = 0.4
    """The chance of adding one more item to a turn, up to `most_items`."""
    most_items: float = 2
    checks: float = 0.1
    """The chance of asking a yes-or-no question about an offer."""
    mishears: float = 0.03
    """The chance of asking for a repeat."""
    patience: float = 3
    """Useless system turns in a row after which the user hangs up."""
    most_turns: float = 30
    leaves: float = 0.0
    """The chance in each turn of saying goodbye unserved."""
    eager: float = 0.0
    """The chance in each turn of a search of asking for details before there is a venue."""
    returns: float = 0.0
    """The chance of beginning another search when served."""

    error_rate: float = 0.0
    hypotheses: float = 3
    concentration: float = 32
    """The total of the Dirichlet that the confidences are drawn from."""
    blank: float = 0.0
    """The chance that a wrong hypothesis is "nothing understood"."""
    sharpness: float = 1.0
    """Confidences are raised to this power: above 1 the recogniser is over-confident."""
    confusable: float = 0.0
    """The chance that a value is mistaken for one of its usual rivals, and not for just any other."""
    fluent: float = 0.0
    """1: as with a real recogniser, the wrong hypotheses are things that callers say, and scores sum to 1."""


PROFILE = record(**{field.name: np.float64 for field in fields(Profile)})

Ranges = Mapping[str, tuple[float, float]]

POPULATION: Ranges = {
    "change": (0.05, 0.3),
    "silent": (0.0, 0.5),
    "talkative": (0.15, 0.7),
    "most_items": (2, 3),
    "patience": (2, 4),
    "leaves": (0.0, 0.02),
    "eager": (0.0, 0.3),
    "returns": (0.0, 0.2),
    "hypotheses": (1, 5),
    "concentration": (4, 48),
    "blank": (0.0, 0.4),
    "sharpness": (0.7, 1.6),
    "confusable": (0.0, 0.6),
    "fluent": (0, 1),
}
"""What varies among the callers of the population. Half of them are the standard user all the same."""

KINDS: Mapping[str, Profile] = {
    "standard": Profile(),
    # Each of these but one-best lies outside the population.
    "terse": Profile(talkative=0.0, most_items=1),
    "talkative": Profile(talkative=0.95, most_items=4),
    "impatient": Profile(patience=2, most_turns=10),
    "fickle": Profile(change=0.6, silent=0.9, alternative=0.5),
    "one-best": Profile(hypotheses=1),
    "ten-best": Profile(hypotheses=10),
    "blank": Profile(blank=0.8),
    "over-confident": Profile(sharpness=3.0),
    "under-confident": Profile(sharpness=0.5),
    "confusable": Profile(confusable=1.0, concentration=2),
}
_WHOLE = ("most_items", "patience", "hypotheses", "fluent")


@dataclass(frozen=True)
class Callers:
    """Who calls: a profile, with the error rate and perhaps more drawn anew for each dialogue."""

    profile: Profile = KINDS["standard"]
    error_rates: tuple[float, float] = (0.0, 0.5)
    varied: bool = False

    @classmethod
    def named(cls, name: str) -> "Callers":
        if name == "population":
            return cls(varied=True)
        if name not in KINDS:
            raise DialogManagerError(f"no kind of user {name!r}: give population, {', '.join(KINDS)}")
        return cls(KINDS[name])

    def at(self, error_rate: float) -> "Callers":
        if not 0 <= error_rate <= 1:
            raise DialogManagerError(
                f"the error rate is a fraction from 0 to 1, such as 0.35, not {error_rate:g}"
            )
        return replace(self, error_rates=(error_rate, error_rate))

    def confusing(self) -> "Callers":
        """With a channel that mostly makes the confusions that logs have shown."""
        return replace(self, profile=replace(self.profile, confusable=max(0.7, self.profile.confusable)))

    def draw(self, generator: np.random.Generator, count: int) -> Records:
        profiles = np.full(count, np.array(tuple(asdict(self.profile).values()), PROFILE))
        profiles["error_rate"] = generator.uniform(*self.error_rates, count)
        if self.varied:
            unusual = np.flatnonzero(generator.random(count) < 0.5)
            for name, (low, high) in POPULATION.items():
                draws = generator.uniform(low, high + (name in _WHOLE), len(unusual))
                profiles[name][unusual] = np.floor(draws) if name in _WHOLE else draws
        return profiles
