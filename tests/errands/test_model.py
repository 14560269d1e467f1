"""The model that makes an errand's choices, and its fitting."""

import random

import numpy as np
import pytest

from dialog_manager.language.errands import model
from dialog_manager.language.errands.model import Option, Question, Ranker, each_way
from dialog_manager.learning.errands.fitting import fit
from dialog_manager.learning.errands.lessons import Example
from tests.errands.calls import Call

OPTIONS = [Option("leave", ("first",)), Option("arrive", ("last",)), Option(None, ("none",))]


def test_the_fitted_odds_are_the_shares_in_the_examples():
    shares, rng = {"by": [0.2, 0.7, 0.1], "after": [0.95, 0.03, 0.02]}, random.Random(0)
    examples = []
    for at, word in enumerate([*shares] * 2000):
        right = rng.choices(range(3), shares[word])[0]
        question = Question("role", str(at), (0, 1), [word], OPTIONS)
        examples.append(Example(str(at), question, [each == right for each in range(3)]))
    arrays, held_back = fit("role", examples)
    traits, senses = (arrays[f"role {part}"].tobytes().decode().split("\n") for part in ("traits", "senses"))
    ranker = Ranker(traits, senses, arrays["role weights"].astype(float))
    for word, true in shares.items():
        odds = dict(ranker.odds(Question("role", "", (0, 1), [word], OPTIONS)))
        assert [odds[option.answer] for option in OPTIONS] == pytest.approx(true, abs=0.05)
    assert held_back.right == pytest.approx(0.825, abs=0.04)


def test_each_doubt_is_read_both_ways_and_a_certainty_once(monkeypatch):
    odds = np.array([[0.6, 0.4, 1e-9], [0.25, 0.75, 1e-9], [0.98, 0.01, 0.01]])
    ranker = Ranker("abc", ["first", "last", "none"], np.log(odds) / model.STEP)
    monkeypatch.setattr(model, "shipped", lambda topic: ranker)
    questions = [Question("role", word, (0, 1), [word], OPTIONS) for word in "abc"]
    readings = dict(each_way(lambda judge: "".join(judge.choose(each)[0] for each in questions)))
    assert readings == pytest.approx({"lal": 0.45, "lll": 0.15, "aal": 0.3, "all": 0.1})


def test_a_bare_correction_goes_to_the_input_whose_value_it_replaces(booking):
    read_back = "book Sprout for two tomorrow at seven", "Chen"
    assert Call(booking, *read_back, "no, eight, not seven").goal["time"] == "20:00"
    assert Call(booking, *read_back, "no, eight, not two").goal["people"] == "8"


def test_the_shipped_weights_are_small_and_credit_their_data():
    with model.WEIGHTS.open("rb") as file, np.load(file) as arrays:
        assert "Coope et al. 2020, CC BY 4.0" in str(arrays["credits"])
    assert len(model.WEIGHTS.read_bytes()) < 1_000_000
