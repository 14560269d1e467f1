"""Where one task stands: the inner loop's arrays, fed and read by name."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from itertools import compress

import numpy as np

from dialog_manager.acts import Acts, NBest
from dialog_manager.belief.report import NEGLIGIBLE, BeliefReport, report
from dialog_manager.belief.state import Tracker
from dialog_manager.compiled.direct import KnownTypes
from dialog_manager.discourse.ground import Ground
from dialog_manager.discourse.memory import note_system
from dialog_manager.discourse.transcript import Said, Transcript
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec, Coded
from dialog_manager.domain.index import NOTHING
from dialog_manager.domain.observation import ITEM, Move, Observation
from dialog_manager.engine.setup import headlines
from dialog_manager.engine.step import BEST, Choice, begin, listen, step
from dialog_manager.moves import moves_in, prompt_in
from dialog_manager.policy.actions import Kind, action_names
from dialog_manager.policy.expansion import MAX_ITEMS
from dialog_manager.policy.mask import Reason
from dialog_manager.policy.situation import Policy, Situation
from dialog_manager.records import value_class

_REPEAT: Coded = (Move.REPEAT.value, NOTHING, NOTHING, False)
_OFFER, _ANSWER = Move.OFFER.value, Move.ANSWER.value
_REPEAT_ACTION, _UNHEARD = Kind.REPEAT.value, Reason.UNHEARD.value
_REASONS = [reason.name.lower().replace("_", " ") for reason in Reason]


@value_class
class Decision:
    """What came of a step."""

    action: str
    """The summary action."""
    options: Mapping[str, float]
    """The actions that the mask allowed, with the policy's probabilities."""
    reason: str
    """`policy`, or why the mask left it no choice: `asked`, `unheard`, `tied` or `no choice`."""
    acts: Acts
    venue: int | None
    answered: tuple[str, ...]
    """The slots of the act that the user asked about."""


class TaskState:
    def __init__(
        self,
        domain: Domain,
        tracker: Tracker,
        transcript: Transcript | None = None,
        known_types: KnownTypes | None = None,
    ) -> None:
        """`known_types` is for built-in parts. A user's own may call a kernel with anything."""
        self.domain, self.tracker, self.codec = domain, tracker, Codec(domain)
        self.situation = Situation.empty(self.codec.index, headlines(domain))
        self.ground = Ground(self.codec, self.situation.memory, transcript or Transcript())
        self._actions, self._typed = action_names(domain), known_types or nullcontext()
        self._noted: Said | None = None
        self._prompt: Sequence[Coded] = ()
        with self._typed:
            begin(self.codec.index, tracker, self.situation)

    def said(self, acts: Acts, venue: int | None = None) -> None:
        """The system makes a reply. `venue` says which of several with one name it offers."""
        self.ground.transcript.add_said(acts, venue)

    def settle(self, system: Acts | None = None) -> None:
        """The user has heard the system's last reply, or `system` in its place: put it in the memory.

        `listen` and `step` do this. Call it earlier to see the ground as the user knows it.
        """
        transcript = self.ground.transcript
        if system is not None and system != moves_in(transcript.last.acts):
            self.said(system)
        if (said := transcript.prompt) is not self._noted:
            self._noted, self._prompt = said, self.codec.system_items(said.prompt, said.venue)
            with self._typed:
                note_system(self.codec.index, np.array(self._prompt, ITEM), self.situation.memory)

    def listen(
        self, heard: NBest, from_asr: NBest | None = None, system: Acts | None = None, weighed: bool = False
    ) -> None:
        """Track a turn whose reply is known. `system` is what the user was asked, if the caller states it."""
        observation = self._observe(heard, from_asr, system, weighed)  # first, as it may extend the index
        with self._typed:
            listen(self.codec.index, self.tracker, observation, self.situation)

    def step(
        self,
        policy: Policy,
        heard: NBest,
        from_asr: NBest | None = None,
        system: Acts | None = None,
        weighed: bool = False,
    ) -> Decision:
        """Track a turn, and decide what to do."""
        observation = self._observe(heard, from_asr, system, weighed)
        situation = self.situation
        choice = Choice(BEST, True, np.empty(len(self._actions)), np.empty(MAX_ITEMS, ITEM))
        with self._typed:
            action, length = step(self.codec.index, self.tracker, policy, observation, situation, choice)
        act, reason = choice.act[:length], situation.facts["reason"].item()
        venue, answered = None, []
        for move, slot, value, _ in act.tolist():
            if move == _OFFER and value >= 0 and venue is None:
                venue = value
            elif move == _ANSWER:
                answered.append(self.codec.slots[slot])
        echoes = action == _REPEAT_ACTION and reason != _UNHEARD
        return Decision(
            action=self._actions[action],
            options=dict(compress(zip(self._actions, choice.weights.tolist()), situation.allowed.tolist())),
            reason=_REASONS[reason],
            acts=self.ground.prompt if echoes else self.codec.system_acts(act),
            venue=venue,
            answered=tuple(dict.fromkeys(answered)),
        )

    def _observe(
        self, heard: NBest, from_asr: NBest | None, system: Acts | None, weighed: bool
    ) -> Observation:
        self.settle(system)
        # After "could you repeat that?" the user answers the question before it.
        items = [_REPEAT, *self._prompt] if system is not None and not prompt_in(system) else self._prompt
        observation = self.codec.observation(items, heard, from_asr, system is not None)
        return observation._replace(weighed=True) if weighed else observation

    def belief(self, negligible: float = NEGLIGIBLE) -> BeliefReport:
        return report(self.codec, self.situation.belief, self.ground.exclusions(), negligible)
