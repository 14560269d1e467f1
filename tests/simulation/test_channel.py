from collections import Counter

import numpy as np
import pytest
from scipy import stats

from dialog_manager import compiled
from dialog_manager.acts import parse_acts
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.observation import ITEM
from dialog_manager.simulation import chance
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.channel import Channel, arbitrary_rivals
from dialog_manager.simulation.paper_errors import transmit

TRUTH = "inform(area=north,food=thai)"


def lists(town, count, **settings):
    compiled.enable()
    codec, generator = Codec(town), np.random.default_rng(0)
    rate = settings.pop("error_rate")
    profile = Callers(settings).at(rate).draw(generator, 1)[0]
    channel, stream = Channel.empty(arbitrary_rivals(codec.index)), chance.seeds(generator)
    act = np.array(codec.user_items(parse_acts(TRUTH)), ITEM)
    for _ in range(count):
        hypotheses = channel.hypotheses[: transmit(codec.index, profile, stream, act, channel)].tolist()
        yield [(codec.user_acts(channel.items[start:stop]), score) for start, stop, score, *_ in hypotheses]


def place(heard):
    return next((rank for rank, (acts, _) in enumerate(heard) if acts == parse_acts(TRUTH)), None)


@pytest.mark.parametrize("e", [0.1, 0.35, 0.5])
def test_the_true_act_is_first_with_one_minus_e_and_absent_with_e_squared(town, e):
    places = Counter(map(place, lists(town, 10_000, error_rate=e)))
    assert places[0] / 10_000 == pytest.approx(1 - e, abs=0.015)
    assert places[None] / 10_000 == pytest.approx(e * e, abs=0.012)


def test_without_errors_the_true_act_is_alone(town):
    assert list(lists(town, 3, error_rate=0)) == [[(parse_acts(TRUTH), 1.0)]] * 3


def test_scores_are_calibrated_unless_the_profile_says_otherwise(town):
    def excess(**settings):
        heard = list(lists(town, 4000, error_rate=0.35, **settings))
        return np.mean([each[0][1] - (place(each) == 0) for each in heard])

    assert abs(excess()) < 0.02
    assert excess(sharpness=2) > 0.1


def test_wrong_hypotheses_substitute_drop_and_add(town):
    kinds = Counter()
    for heard in lists(town, 500, error_rate=0.35):
        assert len({acts for acts, _ in heard}) == len(heard) <= 3
        for acts, _ in heard:
            slots = [item.slot for act in acts for item in act.items]
            other_type = any(act.type != "inform" for act in acts)
            kind = "type" if other_type else {1: "drop", 3: "add"}.get(len(slots))
            kinds[kind or ("value" if slots == ["area", "food"] else "slot")] += acts != parse_acts(TRUTH)
    assert min(kinds[kind] for kind in ("type", "drop", "add", "value", "slot")) > 50


@pytest.mark.parametrize("shape", [0.3, 1.0, 20.0])
def test_gamma_draws_have_the_gamma_distribution(shape):
    stream = chance.seeds(np.random.default_rng(1))
    assert stats.kstest([chance.gamma(stream, shape) for _ in range(3000)], "gamma", (shape,)).pvalue > 0.01
