"""Kinds of simulated user and of recogniser, and the population that the default learner trains on."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, field, fields, replace

import numpy as np

from dialog_manager.compiled import Records, record
from dialog_manager.errors import DialogManagerError

MAX_HYPOTHESES = 10


@dataclass(frozen=True)
class Traits:
    """Of one caller and their recogniser. The defaults are the papers' standard ones."""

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
    trusting: float = 0.0
    """The chance of being one who takes it that an offer meets whatever it does not mention."""
    forgets: float = 0.0
    """The chance that such a user, given an offer, does not bring up a wish that they have not yet said."""
    overlooks: float = 0.0
    """The chance of missing that an offer states another value than the one wanted."""
    rejects: float = 0.0
    """The chance of answering a wrong offer with a bare "anything else?"."""
    hints: float = 0.0
    """The chance that a wish is brought up only as a yes-or-no question."""
    insists: float = 0.0
    """The chance that a "no" to such a question is followed by no correction."""
    curt: float = 0.0
    """The chance of answering a wrong confirmation with a bare "no"."""
    holds: float = 0.0
    """The chance of holding to a venue when the system changes it unasked."""
    gullible: float = 0.0
    """The chance of leaving after an apology for a search that was not theirs."""
    vague: float = 0.0
    """The chance of opening with a bare hello."""
    exacting: float = 0.0
    """1: a detail counts only once it has been asked for."""

    error_rate: float = 0.0
    fitted: float = 0.0
    """The chance that the errors are those fitted to real lists, and not the papers'."""
    hypotheses: float = 3
    """The length of a list; for fitted errors, the most."""
    sharpness: float = 1.0
    """Confidences are raised to this power: above 1 the recogniser is over-confident."""
    confusable: float = 0.0
    """The chance that a value is mistaken for one of its usual rivals, and not for just any other."""
    concentration: float = 32
    """For the papers' errors: the total of the Dirichlet that the confidences are drawn from,"""
    blank: float = 0.0
    """and the chance that a wrong hypothesis is "nothing understood"."""
    certain: float = 0.0
    """For fitted errors: the chance of a recogniser that gives only its best hypothesis, as certain;"""
    inventive: float = 0.0
    """the chance that an error is a wrong or invented value or name, whatever the real lists have;"""
    even: float = 0.0
    """1 if all kinds of act are misheard equally often;"""
    reserve: float = 0.0
    """and the share of a list's doubt that its scores leave for "something else was said"."""


TRAITS = record(**{each.name: np.float64 for each in fields(Traits)})
_STANDARD = np.array(astuple(Traits()), TRAITS)

Ranges = Mapping[str, float | tuple[float, float]]
"""Traits that differ from the standard ones. A pair is drawn from uniformly, for each dialogue."""

# `trusting`, `overlooks`, `curt` and `gullible` lie around their shares in DSTC2's training calls.
_POPULATION: Ranges = {
    "by_name": (0.0, 0.1),
    "change": (0.0, 0.3),
    "silent": (0.0, 0.5),
    "talkative": (0.1, 0.7),
    "most_items": (2, 3),
    "patience": (3, 5),
    "leaves": (0.0, 0.01),
    "eager": (0.0, 0.3),
    "returns": (0.0, 0.1),
    "trusting": 0.7,
    "forgets": (0.0, 0.5),
    "overlooks": (0.05, 0.5),
    "rejects": (0.0, 0.3),
    "hints": (0.0, 0.25),
    "insists": (0.0, 0.7),
    "curt": (0.2, 0.8),
    "holds": (0.0, 0.7),
    "gullible": (0.0, 0.12),
    "vague": (0.0, 0.3),
    "exacting": 1,
}
_FITTED: Ranges = {"fitted": 1, "hypotheses": MAX_HYPOTHESES}

RECOGNISERS: Mapping[str, Ranges] = {
    "standard": {},
    "fitted": _FITTED,
    "mixed": {
        "fitted": 1,
        "hypotheses": (1, 7),
        "sharpness": (0.4, 2.0),
        "confusable": (0.0, 0.5),
        "certain": 0.2,
        "inventive": (0.0, 0.8),
        "even": (0.0, 1.0),
        "reserve": (0.0, 0.6),
    },
    "certain": {**_FITTED, "certain": 1, "inventive": 0.4},
    # These lie outside the mixture.
    "brash": {**_FITTED, "sharpness": 4.0, "inventive": 0.5},
    "inventive": {**_FITTED, "inventive": 1.0, "even": 1.0},
    "timid": {**_FITTED, "sharpness": 0.25, "reserve": 0.8},
}

USERS: Mapping[str, tuple[Ranges, str]] = {
    "population": (_POPULATION, "mixed"),
    # Each of the others lies outside the population. Beside it is its usual recogniser.
    "trusting": ({"trusting": 1, "forgets": 0.7, "overlooks": 0.6, "exacting": 1}, "fitted"),
    "hinting": ({"trusting": 1, "hints": 0.6, "insists": 0.9, "patience": 5, "exacting": 1}, "brash"),
    "stubborn": ({"rejects": 0.7, "holds": 1, "curt": 0.9, "gullible": 0.3, "exacting": 1}, "inventive"),
    "reticent": ({"trusting": 1, "forgets": 0.6, "talkative": 0, "vague": 0.9, "exacting": 1}, "timid"),
    "standard": ({}, "standard"),
    "terse": ({"talkative": 0.0, "most_items": 1}, "standard"),
    "talkative": ({"talkative": 0.95, "most_items": 4}, "standard"),
    "impatient": ({"patience": 2, "most_turns": 10}, "standard"),
    "fickle": ({"change": 0.6, "silent": 0.9, "alternative": 0.5}, "standard"),
    "one-best": ({"hypotheses": 1}, "standard"),
    "ten-best": ({"hypotheses": 10}, "standard"),
    "blank": ({"blank": 0.8}, "standard"),
    "over-confident": ({"sharpness": 3.0}, "standard"),
    "under-confident": ({"sharpness": 0.5}, "standard"),
    "confusable": ({"confusable": 1.0, "concentration": 2}, "standard"),
}
_WHOLE = ("most_items", "patience", "hypotheses")
_EITHER = ("trusting", "certain")  # a caller or recogniser is so for the whole call, or is not


@dataclass(frozen=True)
class Callers:
    """Who calls, and through which recogniser. The error rate is drawn anew for each dialogue."""

    traits: Ranges = field(default_factory=dict)
    error_rates: tuple[float, float] = (0.0, 0.5)

    def __post_init__(self) -> None:
        if unknown := sorted(set(self.traits) - set(TRAITS.names or ())):
            raise DialogManagerError(
                f"callers have no trait {unknown[0]!r}: give {', '.join(asdict(Traits()))}"
            )

    @classmethod
    def named(cls, users: str, errors: str | None = None) -> "Callers":
        traits, usual = USERS[users]
        return cls({**RECOGNISERS[errors or usual], **traits})

    def at(self, error_rate: float) -> "Callers":
        if not 0 <= error_rate <= 1:
            raise DialogManagerError(
                f"the error rate is a fraction from 0 to 1, such as 0.35, not {error_rate:g}"
            )
        return replace(self, error_rates=(error_rate, error_rate))

    def confusing(self) -> "Callers":
        """With a recogniser that mostly makes the confusions that logs have shown."""
        return replace(self, traits={**self.traits, "confusable": 0.7})

    def draw(self, generator: np.random.Generator, count: int) -> Records:
        profiles = np.full(count, _STANDARD)
        profiles["error_rate"] = generator.uniform(*self.error_rates, count)
        for name, span in sorted(self.traits.items()):
            if isinstance(span, tuple):
                draws = generator.uniform(span[0], span[1] + (name in _WHOLE), count)
                profiles[name] = np.floor(draws) if name in _WHOLE else draws
            else:
                profiles[name] = span
            if name in _EITHER or (name == "fitted" and span not in (0, 1)):
                profiles[name] = generator.random(count) < profiles[name]
        return profiles
