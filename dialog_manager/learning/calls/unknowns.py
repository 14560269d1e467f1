"""What is fitted: the callers' traits, and how their recogniser differs from the shipped error model.

A point is a vector with a standard normal prior. At its origin callers are like the training population.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from dialog_manager.compiled import Floats
from dialog_manager.parameters import Part
from dialog_manager.simulation.callers import MAX_HYPOTHESES, Callers
from dialog_manager.simulation.fitted_errors import Edit, Outcome, Sort
from dialog_manager.simulation.simulator import Simulator, shipped_errors

_OVERHANG = 0.05  # so that the ends of a range can be reached


class Unknown(NamedTuple):
    usual: float
    low: float = 0.0
    high: float = 1.0
    doubt: float = 1.5
    """The prior's standard deviation, in logits of the range."""


TRAITS: Mapping[str, Unknown] = {
    "by_name": Unknown(0.05, high=0.6),
    "impossible": Unknown(0.15, high=0.6, doubt=1),
    "alternative": Unknown(0.2, high=0.8, doubt=1),
    "change": Unknown(0.15, high=0.8),
    "silent": Unknown(0.25),
    "talkative": Unknown(0.4),
    "most_items": Unknown(2.5, 1, 4, doubt=1),
    "checks": Unknown(0.1, high=0.8, doubt=1),
    "mishears": Unknown(0.03, high=0.3, doubt=1),
    "patience": Unknown(4, 2, 8),
    "most_turns": Unknown(26, 6, 30),
    "leaves": Unknown(0.005, high=0.1),
    "eager": Unknown(0.15),
    "returns": Unknown(0.05, high=0.5),
    "trusting": Unknown(0.7),
    "forgets": Unknown(0.25),
    "overlooks": Unknown(0.25),
    "rejects": Unknown(0.15),
    "hints": Unknown(0.12),
    "insists": Unknown(0.35),
    "curt": Unknown(0.5),
    "holds": Unknown(0.35),
    "gullible": Unknown(0.06, high=0.6),
    "vague": Unknown(0.15),
    "fitted": Unknown(0.8, doubt=2),
    "hypotheses": Unknown(4, 1, MAX_HYPOTHESES),
    "sharpness": Unknown(1, 0.2, 5, doubt=1),
    "confusable": Unknown(0.25),
    "concentration": Unknown(16, 1, 64),
    "blank": Unknown(0.1),
    "certain": Unknown(0.1, doubt=2),
    "inventive": Unknown(0.4),
    "even": Unknown(0.5),
    "reserve": Unknown(0.3),
}
_RATES = {"error_rate": Unknown(0.25, high=0.7, doubt=1), "unevenness": Unknown(0.3)}
_SHIFT = Unknown(0, -6, 6, doubt=0.35)  # of a logit, or of a logarithm
_LOSSES = ("wishes_lost", "requests_lost", "yes_no_lost", "additions")
_SHIFTS = (
    *("listed", "near_truth", "length", "rank", "falloff", "right_score", "wrong_score", "score_spread"),
    *(*_LOSSES, "drops", "swaps", "invented_wishes"),
)
UNKNOWNS: Mapping[str, Unknown] = {**TRAITS, **_RATES, **dict.fromkeys(_SHIFTS, _SHIFT)}
_USUAL, _LOW, _HIGH, _DOUBT = np.array(list(UNKNOWNS.values()), float).T
_ORIGIN = logit(((_USUAL - _LOW) / (_HIGH - _LOW) + _OVERHANG) / (1 + 2 * _OVERHANG))


def values_at(point: Floats) -> dict[str, float]:
    shares = (expit(_ORIGIN + _DOUBT * point) * (1 + 2 * _OVERHANG) - _OVERHANG).clip(0, 1)
    return dict(zip(UNKNOWNS, (_LOW + shares * (_HIGH - _LOW)).round(4).tolist()))


def simulator_at(simulator: Simulator, point: Floats) -> Simulator:
    values = values_at(point)
    traits: dict[str, float | tuple[float, float]] = {name: values[name] for name in TRAITS}
    # As a range, a count of 2.3 is drawn as 2 or 3.
    traits |= {name: (values[name],) * 2 for name in ("most_items", "patience", "hypotheses")}
    traits |= {"most_turns": round(values["most_turns"]), "exacting": 1}
    rate, reach = values["error_rate"], values["unevenness"] * min(values["error_rate"], 0.25)
    return replace(simulator, callers=Callers(traits, (rate - reach, rate + reach)), errors=_errors(values))


def _errors(values: Mapping[str, float]) -> Part:
    # How often anything is misheard is for the error rate to say, and these only share it out.
    common = sum(values[name] for name in _LOSSES) / len(_LOSSES)
    shifts = {name: values[name] - common * (name in _LOSSES) for name in _SHIFTS}
    tables = {name: table.copy() for name, table in shipped_errors().tables.items()}

    def shift(chances: Floats, name: str, scale: float = 1.0) -> None:
        chances[...] = expit(scale * logit(chances.clip(1e-4, 1 - 1e-4)) + shifts[name])

    def tilt(rows: Floats, logarithms: Floats) -> None:
        rows *= np.exp(logarithms)
        rows /= rows.sum(axis=-1, keepdims=True)

    for name in ("listed", "near_truth", "falloff"):
        shift(tables[name], name)
    for name in ("length", "rank"):
        tilt(tables[name], shifts[name] * np.log1p(np.arange(MAX_HYPOTHESES)) * 1.5)
    spread = np.exp(shifts["score_spread"] / 2)
    shift(tables["top"][Outcome.RIGHT], "right_score", spread)
    shift(tables["top"][Outcome.LISTED :], "wrong_score", spread)
    shift(tables["loss"][: Sort.REQUEST], "wishes_lost")
    shift(tables["loss"][Sort.REQUEST : Sort.YES], "requests_lost")
    shift(tables["loss"][Sort.YES : Sort.ALTERNATIVE], "yes_no_lost")
    shift(tables["rate"][1:], "additions")
    edits = np.arange(len(Edit))
    tilt(tables["fate"], shifts["drops"] * (edits == Edit.DROP) + shifts["swaps"] * (edits == Edit.SWAP))
    tilt(tables["invented"], shifts["invented_wishes"] * (np.arange(len(Sort)) == Sort.VALUE))
    return Part(kind="fitted", tables=tables)
