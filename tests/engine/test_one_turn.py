"""A live session decides as the simulator does, whichever way the words come in."""

import re
from collections import defaultdict

import numpy as np
import pytest

from dialog_manager import DialogManager, compiled
from dialog_manager.acts import format_acts, nbest
from dialog_manager.compiled import live
from dialog_manager.engine.plugins import names
from dialog_manager.simulation.callers import Callers
from dialog_manager.simulation.evaluation import Contender
from dialog_manager.simulation.simulator import Simulator
from dialog_manager.simulation.transcripts import transcripts

CODE = str.maketrans("0123456789", "bcdfgjkqxz")


def spoken(acts):
    """One word that spells the acts out, and in which nothing else can read a time or a place."""
    return "".join(f"{byte:03}" for byte in acts.encode()).translate(CODE)


class Notation:
    """An understander for callers who speak so, which lets a list come through speech unchanged."""

    def __init__(self, domain):
        pass

    def understand(self, texts, context):
        digits = [(text.translate({b: a for a, b in CODE.items()}), score) for text, score in texts]
        return nbest((bytes(map(int, re.findall("...", text))).decode(), score) for text, score in digits)


def differences(town, policy, users, error_rate, dialogues, channels):
    compiled.enable()
    manager = DialogManager(town, policy, understander=Notation)
    simulator = Simulator(town, Callers.named(users).at(error_rate))
    for transcript in transcripts(simulator, Contender.find(town, policy), dialogues):
        for channel in channels:
            session = manager.session()
            for turn in transcript.turns:
                worded = str if channel == "act" else spoken
                entries = [(worded(format_acts(each.acts)), each.score) for each in turn.heard]
                reply = getattr(session, channel)(entries[0][0] if channel == "say" else entries)
                if (reply.acts, session.last_turn.venue) != (turn.act, turn.venue):
                    yield transcript.session, turn.turn, channel, entries, reply.act, format_acts(turn.act)
                    break


@pytest.mark.parametrize("policy", names("policy"))
def test_lists_of_acts_and_of_texts_get_the_simulators_replies(town, policy):
    assert list(differences(town, policy, "standard", 0.35, 1000, ["act", "hear"])) == []


def test_so_do_those_of_other_callers_and_recognisers(town):
    assert list(differences(town, "shared", "population", 0.35, 500, ["act", "hear"])) == []


def test_so_does_typed_text(town):
    assert list(differences(town, "shared", "standard", 0.0, 200, ["say"])) == []


def test_an_unmet_wish_is_named_though_no_one_hypothesis_is_likely(town):
    heard = [(f"unknown(=halal)|inform(area={area})", 0.45) for area in ("north", "south")]
    assert "halal" in DialogManager(town).session().act(heard).text


@pytest.mark.parametrize("parts", [("shared", None), ("nabc", None), ("handcrafted", "his-plus")])
def test_every_dialogue_gives_a_kernel_the_same_types_so_they_need_no_check(town, parts, monkeypatch):
    met = defaultdict(set)

    def interpreted(function, arguments):
        met[function].add(str(layout(arguments)))
        return function(*arguments)

    def layout(value):
        if isinstance(value, tuple):
            return type(value), list(map(layout, value))
        if isinstance(value, np.ndarray):
            return value.dtype, value.ndim, value.flags.c_contiguous
        return type(value.item() if isinstance(value, np.generic) else value)

    monkeypatch.setattr(compiled, "_enabled", False)
    monkeypatch.setattr(live, "call", interpreted)
    manager = DialogManager(town, *parts)
    for first in ("inform(food=thai,food=indian)", "inform(stars>=3)", "prefer(area=north)", "null()"):
        session = manager.session()
        session.act([(first, 0.6), ("inform(type=bar)", 0.3)])
        session.act([], system="request(area)")
        session.act("request(phone)")
    assert len(met) > 5
    assert {function.__qualname__: types for function, types in met.items() if len(types) > 1} == {}
