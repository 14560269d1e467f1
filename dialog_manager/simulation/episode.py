"""A simulated dialogue: the user, the channel and the manager's own turn, in a loop."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Floats, Ints, Records, jitable, kernel, record
from dialog_manager.discourse.memory import note_system
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import ITEM, Move, Observation, put
from dialog_manager.engine.step import BEST, Choice, begin, step
from dialog_manager.policy.expansion import MAX_ITEMS
from dialog_manager.policy.situation import Policy, Situation
from dialog_manager.simulation.chance import uniform
from dialog_manager.simulation.channel import Channel, transmit
from dialog_manager.simulation.insight import describe, taken_as_said
from dialog_manager.simulation.user import HUNG_UP, User, arrive, respond

SUCCESS_REWARD = 20.0  # and each turn costs 1
USER, CHANNEL, POLICY = range(3)  # a dialogue's random streams

LENGTHS = record(system=np.int64, reply=np.int64, act=np.int64, items=np.int64, hypotheses=np.int64)
OUTCOME = record(success=np.bool_, turns=np.int64)


class Call(NamedTuple):
    """The arrays of one simulated dialogue, used again for the next."""

    situation: Situation
    user: User
    channel: Channel
    system: Records
    """The system's last prompt: what the user is answering."""
    reply: Records
    weights: Floats
    lengths: Records
    """[1] of LENGTHS: how much of each buffer is in use."""

    @staticmethod
    def empty(index: Index, headlines: Ints, rivals: Ints) -> "Call":
        situation, acts = Situation.empty(index, headlines), np.zeros((2, MAX_ITEMS), ITEM)
        weights, lengths = np.zeros(len(situation.actions)), np.zeros(1, LENGTHS)
        return Call(situation, User.empty(index), Channel.empty(rivals), acts[0], acts[1], weights, lengths)


class Batch(NamedTuple):
    """Dialogues to run, and room for what comes of them."""

    profiles: Records
    streams: Ints
    """[dialogue, stream, 4]."""
    sampling: bool
    """Whether actions are drawn from the policy, as in training, or the best is taken."""
    masked: bool
    outcomes: Records


class Probe(NamedTuple):
    """A learner's hold on the loop. Its arrays are empty when nobody is learning."""

    model: Floats
    """The tracker's own parameter vector."""
    draws: Floats
    """[dialogue, parameter]: copied into it before each dialogue."""
    features: NDArray[np.float32]
    """The policy's own working vector."""
    trace: NDArray[np.float32]
    """[turn, feature]: copied from it after each decision, for the turns of all dialogues in a row."""
    weights: NDArray[np.float32]
    """[turn, action]."""
    actions: Ints
    """[turn]."""
    insights: NDArray[np.float32]
    """[turn, Insight]."""
    judgement: Floats
    """The tracker's own records of a list."""
    judgements: Floats
    """[turn, record]: copied from it."""
    said: Ints
    """[turn]: the place in the list of the hypothesis to believe, or NOTHING."""


@jitable
def open_call(index: Index, tracker: Tracker, call: Call, profile: np.record, streams: Ints) -> None:
    begin(index, tracker, call.situation)
    arrive(index, profile, streams[USER], call.user)
    conclude(index, call, put(call.reply, 0, Move.HELLO, NOTHING, NOTHING))


@kernel
def speak(index: Index, call: Call, profile: np.record, streams: Ints) -> bool:
    """The user answers the system's reply, through the channel. False if they have hung up."""
    lengths, channel = call.lengths[0], call.channel
    system = call.system[: lengths.system]
    lengths.act = respond(
        index, profile, streams[USER], call.reply[:1] if _asks_again(call) else system, call.user
    )
    if lengths.act == HUNG_UP:
        return False
    lengths.hypotheses = transmit(
        index, profile, streams[CHANNEL], system, call.user.agenda.act[: lengths.act], channel
    )
    lengths.items = 0
    for hypothesis in channel.hypotheses[: lengths.hypotheses]:
        lengths.items = max(lengths.items, hypothesis.stop)
    return True


@jitable
def observed(call: Call) -> Observation:
    lengths, channel = call.lengths[0], call.channel
    hypotheses = channel.hypotheses[: lengths.hypotheses]
    return Observation(call.system[: lengths.system], channel.items[: lengths.items], hypotheses, False)


@jitable
def _asks_again(call: Call) -> bool:
    return call.reply[0].move == Move.REPEAT


@kernel
def conclude(index: Index, call: Call, length: int) -> None:
    """The system makes the reply of this length. Unless it only asks for a repeat, that is the new prompt."""
    lengths = call.lengths[0]
    lengths.reply = length
    if _asks_again(call):
        return
    lengths.system = 0
    for item in call.reply[:length]:
        if item.move < Move.UNMET:
            lengths.system = put(call.system, lengths.system, item.move, item.slot, item.value)
    note_system(index, call.system[: lengths.system], call.situation.memory)


@kernel
def run_batch(index: Index, tracker: Tracker, policy: Policy, call: Call, batch: Batch, probe: Probe) -> None:
    turn = 0
    for number in range(len(batch.profiles)):
        profile, streams = batch.profiles[number], batch.streams[number]
        if len(probe.draws):
            _copy(probe.draws[number], probe.model)
        open_call(index, tracker, call, profile, streams)
        while speak(index, call, profile, streams):
            draw = uniform(streams[POLICY]) if batch.sampling else BEST
            choice = Choice(draw, batch.masked, call.weights, call.reply)
            action, length = step(index, tracker, policy, observed(call), call.situation, choice)
            if len(probe.actions):
                _record(index, call, profile, streams, action, probe, turn)
            conclude(index, call, length)
            turn += 1
        outcome, mind = batch.outcomes[number], call.user.mind[0]
        outcome.success, outcome.turns = mind.success, mind.turns


@jitable
def _record(
    index: Index, call: Call, profile: np.record, streams: Ints, action: int, probe: Probe, turn: int
) -> None:
    _copy(probe.features, probe.trace[turn])
    _copy(call.weights, probe.weights[turn])
    probe.actions[turn] = action
    describe(index, profile, call.user, call.situation, probe.insights[turn])
    if len(probe.said):
        _copy(probe.judgement, probe.judgements[turn])
        act, count = call.user.agenda.act[: call.lengths[0].act], call.lengths[0].hypotheses
        probe.said[turn] = taken_as_said(profile, streams[POLICY], act, call.channel, count)


@jitable
def _copy(source: NDArray[np.floating], target: NDArray[np.floating]) -> None:
    for at in range(len(source)):
        target[at] = source[at]


def rewards(outcomes: Records, turn_penalty: float = 1.0) -> Floats:
    return SUCCESS_REWARD * outcomes["success"] - turn_penalty * outcomes["turns"]
