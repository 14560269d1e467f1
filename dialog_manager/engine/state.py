"""Where one dialogue stands: the inner loop's arrays, fed and read by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dialog_manager.acts import Acts, Item, NBest
from dialog_manager.belief.report import NEGLIGIBLE, BeliefReport, report
from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Records
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.encoding import Codec, Coded
from dialog_manager.domain.index import ANY, NOTHING, is_set
from dialog_manager.domain.observation import ITEM, Move, Observation
from dialog_manager.engine import turn
from dialog_manager.engine.recall import Offer, Recall, Said, offered_name, prompt_in
from dialog_manager.logs.dialogue import GREETING
from dialog_manager.policy.actions import Kind, action_names
from dialog_manager.policy.expansion import MAX_ITEMS, expand
from dialog_manager.policy.mask import FAINT, apply_mask
from dialog_manager.policy.memory import PLAUSIBLE, note_system, withdraw
from dialog_manager.policy.situation import Policy, Situation, summarise

_REPEAT: Coded = (Move.REPEAT, NOTHING, NOTHING, False)
_UNTRACKED = {_REPEAT, (Move.RESTART, NOTHING, NOTHING, False)}


@dataclass(frozen=True, slots=True)
class Decision:
    """What a policy would do."""

    action: str
    """The summary action."""
    options: Mapping[str, float]
    """The actions that the mask allowed, with the policy's probabilities."""
    acts: Acts
    venue: int | None
    answered: tuple[str, ...]
    """The slots of the act that the user asked about."""


@dataclass(frozen=True, slots=True)
class Belief(BeliefReport):
    """The tracker's belief, with what the memory holds for certain."""

    excluded: Mapping[str, tuple[str, ...]]
    """By slot, the values that the user has ruled out."""


class DialogueState:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self.domain, self.tracker = domain, tracker
        self.clear()

    def clear(self) -> None:
        """Forget everything, as if the greeting had just been said."""
        self.codec = Codec(self.domain)
        self.situation = Situation.empty(self.codec.index)
        self.recall = Recall()
        self.prompt = GREETING
        """The system's last act that was not an aside: what the user is answering."""
        self._prompt_items = self.codec.system_items(GREETING)
        self._noted = False
        self._stated: Acts | None = None
        turn.begin(self.codec.index, self.tracker, self.situation)
        summarise(self.codec.index, self.situation)
        apply_mask(self.codec.index, self.situation)

    @property
    def venue(self) -> int | None:
        """The venue on offer when the user last spoke."""
        venue = int(self.situation.memory.state[0].venue)
        return None if venue == NOTHING else venue

    @property
    def by_name(self) -> bool:
        """Whether the user asked for the venue on offer by its name."""
        return bool(self.situation.memory.state[0].by_name)

    @property
    def _offer(self) -> int | None:
        return next((value for move, _, value, _ in self._prompt_items if move == Move.OFFER), None)

    def allows(self, action: Kind) -> bool:
        return bool(self.situation.allowed[action])

    def said(self, acts: Acts, venue: int | None = None, text: str | None = None) -> None:
        """The system makes an act. `venue` says which of several with one name it offers."""
        prompt = prompt_in(acts)
        if venue is None and prompt == self.prompt:  # said again
            venue = self._offer
        self.recall.note_reply(Said(acts, None if venue == NOTHING else venue, text))
        if prompt:
            self.prompt, self._prompt_items = prompt, self.codec.system_items(prompt, venue)
            self._noted = False

    def settle(self, system: Acts | None = None) -> None:
        """The user has heard the system's last act, or `system` in its place: put it in the memory.

        `listen` does this. Call it earlier to see the prompt and the offers as the user knows them.
        """
        if system is not None and system is not self._stated:
            self._stated = system
            same_venue = offered_name(system) is not None and offered_name(system) == offered_name(
                self.prompt
            )
            self.said(system, self._offer if same_venue else None)
        if not self._noted:
            self._noted = True
            note_system(self.codec.index, np.array(self._prompt_items, ITEM), self.situation.memory)
            if (name := offered_name(self.prompt)) is not None:
                self.recall.note_offer(Offer(name, self._offer))

    def listen(
        self,
        heard: NBest,
        from_asr: NBest | None = None,
        system: Acts | None = None,
        *,
        restart: bool = False,
    ) -> None:
        """Track a turn. Live use, resuming, undo and replay are all this, with `said` between the turns.

        `system` is what the user was asked, if the caller states it. Otherwise an aside changes nothing.
        """
        if restart:
            self.clear()
            system = None
        self.settle(system)
        self._stated = None
        if system is None and self.is_aside(heard) and self.is_aside(from_asr or ()):
            return
        # After "could you repeat that?" the user answers the question before it.
        asked_again = system is not None and not prompt_in(system)
        items = [_REPEAT, *self._prompt_items] if asked_again else self._prompt_items
        observation = self.codec.observation(items, heard, from_asr)  # first, as it may extend the index
        self._lift_exclusions(observation)
        turn.listen(self.codec.index, self.tracker, observation, self.situation)

    def _lift_exclusions(self, observation: Observation) -> None:
        """Of the values in an "either", which the inner loop knows only as a set of venues."""
        codec, memory = self.codec, self.situation.memory
        for hypothesis in observation.hypotheses if memory.state[0].exclusions else ():
            for move, slot, value, _ in observation.items[hypothesis.start : hypothesis.stop].tolist():
                if (
                    move == Move.INFORM
                    and hypothesis.score >= PLAUSIBLE
                    and slot >= 0
                    and is_set(codec.index, slot, value)
                ):
                    for item in codec.items(slot, value):
                        if item.op == "=" and (member := codec.value(slot, item.value or "")) > ANY:
                            withdraw(memory, slot, member)

    def is_aside(self, heard: NBest) -> bool:
        """Whether a turn holds nothing to track: silence, gibberish, or talk about the conversation."""
        telling = (each.score for each in heard if set(self.codec.user_items(each.acts)) - _UNTRACKED)
        return sum(telling) < FAINT

    def decide(self, policy: Policy, settled: Kind | None = None, meant: int | None = None) -> Decision:
        """`settled` is an action to take whatever the policy says, and `meant` the venue for a look-up."""
        index, situation = self.codec.index, self.situation
        weights = np.empty(len(situation.actions))
        action = int(turn.decide(index, policy, situation, weights, turn.BEST))
        options = zip(self._actions, weights.tolist(), situation.allowed.tolist())
        if settled is not None and settled != action:
            action, options = int(settled), zip([self._actions[settled]], [1.0], [True])
        act = self._expanded(action)
        if action == Kind.BY_NAME and meant is not None and meant != NOTHING and act[0]["value"] != meant:
            act = self._expanded_for(meant)
        items = act.tolist()
        return Decision(
            action=self._actions[action],
            options={name: p for name, p, open_ in options if open_},
            acts=self.prompt if action == Kind.REPEAT else self.codec.system_acts(act),
            venue=next(
                (value for move, _, value, _ in items if move == Move.OFFER and value != NOTHING), None
            ),
            answered=tuple({self.codec.slots[s]: 0 for move, s, _, _ in items if move == Move.ANSWER}),
        )

    def _expanded(self, action: int) -> Records:
        act = np.empty(MAX_ITEMS, ITEM)
        return act[
            : expand(self.codec.index, self.situation, action, np.array(self._prompt_items, ITEM), act)
        ]

    def _expanded_for(self, venue: int) -> Records:
        """The answers to what was asked, as if this venue were on offer."""
        memory = self.situation.memory.state[0]
        on_offer, memory.venue = int(memory.venue), venue
        try:
            return self._expanded(Kind.VERIFY.value)
        finally:
            memory.venue = on_offer

    def belief(self, negligible: float = NEGLIGIBLE) -> Belief:
        tracked, excluded = (
            report(self.codec, self.situation.belief, negligible),
            dict[str, tuple[str, ...]](),
        )
        for item in self.exclusions():
            excluded[item.slot] = (*excluded.get(item.slot, ()), item.value or "")
        return Belief(tracked.goal, tracked.method, tracked.requested, excluded)

    def exclusions(self) -> list[Item]:
        """Those that bear on the search: "not Chinese" is set aside while the user wants a hotel."""
        codec, situation = self.codec, self.situation
        return [
            Item(codec.slots[slot], codec.items(slot, value)[0].value, "!=")
            for slot, value in situation.memory.excluded[: situation.memory.state[0].exclusions].tolist()
            if situation.goals[slot].applies
        ]

    @cached_property
    def _actions(self) -> tuple[str, ...]:
        return action_names(self.domain)


def restarts(reply: Acts | None) -> bool:
    """Whether a reply shows that its turn began the search again."""
    return any(act.type == "restart" for act in reply or ())
