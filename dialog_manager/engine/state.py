"""Where one task stands: the inner loop's arrays, fed and read by name."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dialog_manager.acts import Acts, NBest
from dialog_manager.belief.report import NEGLIGIBLE, BeliefReport, report
from dialog_manager.belief.state import Tracker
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

_REPEAT: Coded = (Move.REPEAT, NOTHING, NOTHING, False)
_OFFER, _ANSWER = Move.OFFER.value, Move.ANSWER.value
_REASONS = [reason.name.lower().replace("_", " ") for reason in Reason]


@dataclass(frozen=True, slots=True)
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
    def __init__(self, domain: Domain, tracker: Tracker, transcript: Transcript | None = None) -> None:
        self.domain, self.tracker, self.codec = domain, tracker, Codec(domain)
        self.situation = Situation.empty(self.codec.index, headlines(domain))
        self.ground = Ground(self.codec, self.situation.memory, transcript or Transcript())
        self._actions = action_names(domain)
        self._noted: Said | None = None
        self._prompt: list[Coded] = []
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
            note_system(self.codec.index, np.array(self._prompt, ITEM), self.situation.memory)

    def listen(
        self, heard: NBest, from_asr: NBest | None = None, system: Acts | None = None, weighed: bool = False
    ) -> None:
        """Track a turn whose reply is known. `system` is what the user was asked, if the caller states it."""
        observation = self._observe(heard, from_asr, system, weighed)  # first, as it may extend the index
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
        observation, situation = self._observe(heard, from_asr, system, weighed), self.situation
        choice = Choice(BEST, True, np.empty(len(situation.actions)), np.empty(MAX_ITEMS, ITEM))
        action, length = step(self.codec.index, self.tracker, policy, observation, situation, choice)
        items, reason = choice.act[:length].tolist(), situation.facts["reason"].item()
        options = zip(self._actions, choice.weights.tolist(), situation.allowed.tolist())
        echoes = action == Kind.REPEAT and reason != Reason.UNHEARD
        return Decision(
            action=self._actions[action],
            options={name: p for name, p, allowed in options if allowed},
            reason=_REASONS[reason],
            acts=self.ground.prompt if echoes else self.codec.system_acts(choice.act[:length]),
            venue=next((value for move, _, value, _ in items if move == _OFFER and value >= 0), None),
            answered=tuple({self.codec.slots[s]: 0 for move, s, _, _ in items if move == _ANSWER}),
        )

    def _observe(
        self, heard: NBest, from_asr: NBest | None, system: Acts | None, weighed: bool
    ) -> Observation:
        self.settle(system)
        # After "could you repeat that?" the user answers the question before it.
        items = [_REPEAT, *self._prompt] if system is not None and not prompt_in(system) else self._prompt
        return self.codec.observation(items, heard, from_asr, system is not None)._replace(weighed=weighed)

    def belief(self, negligible: float = NEGLIGIBLE) -> BeliefReport:
        return report(self.codec, self.situation.belief, self.ground.exclusions(), negligible)
