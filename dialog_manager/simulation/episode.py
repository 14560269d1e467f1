"""A simulated dialogue: the user, the channel and the manager's own turn, in a loop."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Floats, Ints, Records, Singles, jitable, kernel, record
from dialog_manager.discourse.memory import note_system
from dialog_manager.domain.index import NOTHING, Index
from dialog_manager.domain.observation import ITEM, Move, Observation, put
from dialog_manager.engine.step import BEST, Choice, begin, step
from dialog_manager.policy.expansion import MAX_ITEMS
from dialog_manager.policy.situation import Policy, Situation
from dialog_manager.simulation.chance import uniform
from dialog_manager.simulation.channel import Channel
from dialog_manager.simulation.fitted_errors import ErrorModel, recognise
from dialog_manager.simulation.insight import describe
from dialog_manager.simulation.offers import User
from dialog_manager.simulation.paper_errors import transmit
from dialog_manager.simulation.tape import Tape, note_turn
from dialog_manager.simulation.user import HUNG_UP, arrive, respond

USER, CHANNEL, POLICY = range(3)  # a dialogue's random streams

LENGTHS = record(system=np.int64, reply=np.int64, act=np.int64, items=np.int64, hypotheses=np.int64)


class Call(NamedTuple):
    """The arrays of one simulated dialogue, used again for the next."""

    situation: Situation
    user: User
    channel: Channel
    errors: ErrorModel
    system: Records
    """The system's last prompt: what the user is answering."""
    reply: Records
    weights: Floats
    lengths: Records
    """[1] of LENGTHS: how much of each buffer is in use."""

    @staticmethod
    def empty(index: Index, headlines: Ints, rivals: Ints, errors: ErrorModel) -> "Call":
        situation, acts = Situation.empty(index, headlines), np.zeros((2, MAX_ITEMS), ITEM)
        weights, lengths = np.zeros(len(situation.actions)), np.zeros(1, LENGTHS)
        return Call(
            situation, User.empty(index), Channel.empty(rivals), errors, acts[0], acts[1], weights, lengths
        )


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
    features: Singles
    """The policy's own working vector."""
    trace: Singles
    """[turn, feature]: copied from it after each decision, for the turns of all dialogues in a row."""
    weights: Singles
    """[turn, action]."""
    actions: Ints
    """[turn]."""
    insights: Singles
    """[turn, Insight]."""
    so_far: Records
    """[turn] of OUTCOME, before the system's reply."""
    tape: Tape


class World(Protocol):
    """The user and the recogniser."""

    def arrives(self, index: Index, call: Call, profile: np.record, streams: Ints) -> None: ...

    def answers(self, index: Index, call: Call, profile: np.record, streams: Ints) -> bool:
        """Write the user's answer to the system's reply. False if they have hung up."""

    def is_heard(self, index: Index, call: Call, profile: np.record, streams: Ints) -> None:
        """Write the N-best list for that answer."""


class Standard(NamedTuple):
    """The built-in ones. Their traits come with each dialogue."""

    unused: bool  # numba takes no empty tuple as an object

    @kernel
    def arrives(self, index: Index, call: Call, profile: np.record, streams: Ints) -> None:
        arrive(index, profile, streams[USER], call.user)

    @kernel
    def answers(self, index: Index, call: Call, profile: np.record, streams: Ints) -> bool:
        system = call.reply[:1] if _asks_again(call) else call.system[: call.lengths[0].system]
        call.lengths[0].act = respond(index, profile, streams[USER], system, call.user)
        return call.lengths[0].act != HUNG_UP

    @kernel
    def is_heard(self, index: Index, call: Call, profile: np.record, streams: Ints) -> None:
        lengths, channel, stream = call.lengths[0], call.channel, streams[CHANNEL]
        system, act = call.system[: lengths.system], call.user.agenda.act[: lengths.act]
        if profile.fitted:
            lengths.hypotheses = recognise(index, call.errors, profile, stream, (system, act), channel)
        else:
            lengths.hypotheses = transmit(index, profile, stream, act, channel)
        lengths.items = 0
        for hypothesis in channel.hypotheses[: lengths.hypotheses]:
            lengths.items = max(lengths.items, hypothesis.stop)


@jitable
def open_call(index: Index, tracker: Tracker, call: Call) -> None:
    begin(index, tracker, call.situation)
    conclude(index, call, put(call.reply, 0, Move.HELLO, NOTHING, NOTHING))


@jitable
def speak(index: Index, world: World, call: Call, profile: np.record, streams: Ints) -> bool:
    """The user answers the system's reply, through the recogniser. False if they have hung up."""
    if not world.answers(index, call, profile, streams):
        return False
    world.is_heard(index, call, profile, streams)
    return True


@jitable
def note_outcome(call: Call, outcome: np.record) -> None:
    mind = call.user.mind[0]
    outcome.success, outcome.turns = mind.success and call.lengths[0].act == HUNG_UP, mind.turns
    outcome.wrong_offers, outcome.unasked = mind.wrong_offers, mind.unasked


@jitable
def observed(call: Call) -> Observation:
    lengths, channel = call.lengths[0], call.channel
    hypotheses = channel.hypotheses[: lengths.hypotheses]
    return Observation(
        call.system[: lengths.system], channel.items[: lengths.items], hypotheses, False, False
    )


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
def run_batch(
    index: Index, tracker: Tracker, policy: Policy, world: World, call: Call, batch: Batch, probe: Probe
) -> None:
    turn = 0
    for number in range(len(batch.profiles)):
        profile, streams = batch.profiles[number], batch.streams[number]
        if len(probe.draws):
            _copy(probe.draws[number], probe.model)
        open_call(index, tracker, call)
        world.arrives(index, call, profile, streams)
        while speak(index, world, call, profile, streams):
            if len(probe.tape.prompts):
                note_turn(index, call.reply[: call.lengths[0].reply], observed(call), probe.tape, turn)
            draw = uniform(streams[POLICY]) if batch.sampling else BEST
            choice = Choice(draw, batch.masked, call.weights, call.reply)
            action, length = step(index, tracker, policy, observed(call), call.situation, choice)
            _record(index, call, profile, action, probe, turn)
            conclude(index, call, length)
            turn += 1
        note_outcome(call, batch.outcomes[number])


@jitable
def _record(index: Index, call: Call, profile: np.record, action: int, probe: Probe, turn: int) -> None:
    if len(probe.actions):
        _copy(probe.features, probe.trace[turn])
        _copy(call.weights, probe.weights[turn])
        probe.actions[turn] = action
    if len(probe.insights):
        describe(index, profile, call.user, call.situation, probe.insights[turn])
        note_outcome(call, probe.so_far[turn])


@jitable
def _copy(source: NDArray[np.floating], target: NDArray[np.floating]) -> None:
    for at in range(len(source)):
        target[at] = source[at]


def rewards(outcomes: Records, turn_penalty: float = 1.0) -> Floats:
    return outcomes["reward"] + (1 - turn_penalty) * outcomes["turns"]
