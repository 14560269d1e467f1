"""Simulated dialogues by name, as labelled turn logs."""

from collections.abc import Iterator

from dialog_manager import compiled
from dialog_manager.acts import Hypothesis, NBest, ranked
from dialog_manager.belief.cues import method_cue
from dialog_manager.belief.state import Method
from dialog_manager.compiled import Records
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import ANY
from dialog_manager.domain.observation import ASKED, Move
from dialog_manager.engine.step import BEST, Choice, step
from dialog_manager.logs.dialogue import Label
from dialog_manager.logs.turn_log import Turn
from dialog_manager.moves import moves_in
from dialog_manager.simulation.episode import Call, conclude, note_outcome, observed, open_call, speak
from dialog_manager.simulation.evaluation import BLOCK, Contender
from dialog_manager.simulation.simulator import EVALUATION, Simulator

MANY = 100  # dialogues, from which compiling is quicker than interpreting


class Transcript:
    def __init__(self, codec: Codec, session: str, call: Call, knows_goal: bool) -> None:
        self.session = session
        self.wanted = tuple(codec.slots[slot] for slot in call.user.goal.wishes["wanted"].nonzero()[0])
        """The slots that the user means to ask about."""
        self.first_goal = _goal(codec, call) if knows_goal else None
        """A user of one's own keeps their goal to themselves. Its labels hold what they last said."""
        self.turns: list[Turn] = []
        self.success, self.reward = False, 0.0
        self._codec, self._call = codec, call
        self._stated: dict[int, int] = {}
        self._requested: set[int] = set()
        self._method = Method.NONE

    def label(self) -> Label:
        """The truth after the user's turn, by the conventions of DSTC: a goal counts once it is stated."""
        codec, call, lengths = self._codec, self._call, self._call.lengths[0]
        system, act = call.system[: lengths.system], call.user.agenda.act[: lengths.act]
        self._requested -= {
            slot for move, slot, _, _ in system.tolist() if move in (Move.INFORM, Move.ANSWER)
        }
        for move, slot, value, _ in act.tolist():
            if move == Move.INFORM:
                self._stated[int(system[0].slot) if slot == ASKED else slot] = value
            elif move == Move.AFFIRM and system[0].move == Move.CONFIRM:
                self._stated[int(system[0].slot)] = int(system[0].value)
            elif move == Move.REQUEST:
                self._requested.add(slot)
        self._method = Method(method_cue(codec.index, act) or self._method)
        values = self._stated if self.first_goal is None else call.user.goal.wishes["value"].tolist()
        return Label(
            goal={
                codec.slots[s]: codec.items(s, values[s])[0].value or ""
                for s in sorted(self._stated)
                if s >= 0
            },
            method=self._method.name.lower(),
            requested=tuple(codec.slots[slot] for slot in sorted(self._requested)),
            acts=codec.user_acts(act),
        )


def transcripts(
    simulator: Simulator, contender: Contender, dialogues: int, seed: int = 0
) -> Iterator[Transcript]:
    """The same dialogues that `evaluate` runs with this seed."""
    if dialogues >= MANY:
        compiled.enable()
    domain, index = simulator.domain, simulator.index
    codec, call, world = Codec(domain), simulator.call(), simulator.world()
    policy, tracker = contender.policy.make(domain), contender.tracker.make(domain)
    for number in range(dialogues):
        if number % BLOCK == 0:
            size = min(BLOCK, dialogues - number)
            batch = simulator.batch([seed, EVALUATION, number // BLOCK], size, sampling=False)
        profile, streams = batch.profiles[number % BLOCK], batch.streams[number % BLOCK]
        open_call(index, tracker, call)
        world.arrives(index, call, profile, streams)
        transcript = Transcript(codec, f"simulated-{seed}-{number + 1}", call, simulator.user is None)
        while speak(index, world, call, profile, streams):
            label, heard = transcript.label(), _heard(codec, call)
            choice = Choice(BEST, batch.masked, call.weights, call.reply)
            conclude(index, call, step(index, tracker, policy, observed(call), call.situation, choice)[1])
            system: Records = call.reply[: call.lengths[0].reply]
            said = codec.system_acts(system)
            turn = Turn(
                session=transcript.session,
                turn=len(transcript.turns) + 1,
                acts=heard,
                heard=heard,
                act=moves_in(said),
                said=None if said == moves_in(said) else said,
                venue=domain.venues.keys[system[0].value] if system[0].move == Move.OFFER else None,
                ended=bool(system[0].move == Move.BYE),
                policy=contender.policy.name,
                tracker=contender.tracker.name,
                label=label,
            )
            transcript.turns.append(turn)
        outcome = batch.outcomes[number % BLOCK :][:1]
        note_outcome(call, outcome[0])
        transcript.success, transcript.reward = bool(outcome[0].success), float(simulator.reward(outcome)[0])
        yield transcript


def _goal(codec: Codec, call: Call) -> dict[str, str]:
    values = enumerate(call.user.goal.wishes["value"].tolist())
    return {
        codec.slots[slot]: codec.items(slot, value)[0].value or "" for slot, value in values if value != ANY
    }


def _heard(codec: Codec, call: Call) -> NBest:
    hypotheses = call.channel.hypotheses[: call.lengths[0].hypotheses].tolist()
    named = [
        (codec.user_acts(call.channel.items[start:stop]), score) for start, stop, score, *_ in hypotheses
    ]
    return tuple(Hypothesis(acts, score) for acts, score in ranked(named))
