"""The simulator as a Gymnasium environment. Importing this module registers `DialogManager-v0`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from dialog_manager import compiled
from dialog_manager.acts import format_acts
from dialog_manager.belief.perceptron import Vector
from dialog_manager.domain.domain import DEFAULT_DOMAIN, Domain
from dialog_manager.domain.encoding import Codec
from dialog_manager.engine.plugins import Source, find_tracker
from dialog_manager.engine.step import listen
from dialog_manager.errors import DialogManagerError, import_extra
from dialog_manager.policy.actions import action_names
from dialog_manager.policy.agent import LARGEST_INPUT, observe
from dialog_manager.policy.expansion import expand
from dialog_manager.simulation.episode import conclude, note_outcome, observed, open_call, speak
from dialog_manager.simulation.simulator import TRAINING, Simulator

if TYPE_CHECKING:
    import gymnasium
else:
    gymnasium = import_extra("gymnasium", "gym")


class DialogEnv(gymnasium.Env[Vector, int]):
    """An episode is a dialogue, an action a summary action, and an observation the network policy's inputs.

    `info["action_mask"]` has 1 for each action that the mask allows. Others may be taken, as in the paper.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi"], "render_fps": 1}  # type: ignore[misc]

    def __init__(
        self,
        domain: str | Path = DEFAULT_DOMAIN,
        database: str | Path | None = None,
        tracker: Source | None = None,
        error_rate: float | None = None,
        users: Source = "standard",
        render_mode: str | None = None,
        errors: Source | None = None,
        reward: Source | None = None,
    ) -> None:
        """With no `error_rate`, each dialogue draws one from 0 to 0.5."""
        compiled.enable()
        loaded = Domain.load(domain, database)
        simulator = Simulator.named(loaded, users, errors, reward)
        if error_rate is not None:
            simulator = replace(simulator, callers=simulator.callers.at(error_rate))
        self._simulator, self._world = simulator, simulator.world()
        self._index, self._call, self._codec = simulator.index, simulator.call(), Codec(loaded)
        self._tracker = find_tracker(loaded, tracker).make(loaded)
        self._open = False
        self.render_mode = render_mode
        self.action_names = action_names(loaded)
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))  # type: ignore[assignment]
        shape = observe(self._index, self._call.situation).shape
        self.observation_space = gymnasium.spaces.Box(0.0, LARGEST_INPUT, shape, np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        batch = self._simulator.batch([int(self.np_random.integers(2**63)), TRAINING], 1, sampling=False)
        self._caller = batch.profiles[0], batch.streams[0]
        self._outcome, self._earned = batch.outcomes, 0.0
        open_call(self._index, self._tracker, self._call)
        self._world.arrives(self._index, self._call, *self._caller)
        self._hear()
        return self._observed()

    def step(self, action: int) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        if not self._open:
            raise DialogManagerError("no dialogue is under way: call reset")
        if not self.action_space.contains(action):
            raise DialogManagerError(
                f"an action is a number from 0 to {len(self.action_names) - 1}, not {action}"
            )
        call = self._call
        length = expand(self._index, call.situation, int(action), observed(call).system, call.reply)
        conclude(self._index, call, length)
        self._hear()
        observation, info = self._observed()
        note_outcome(call, self._outcome[0])
        self._outcome["turns"] -= self._open  # the turn that has just begun is paid for by the next step
        info["success"], before = bool(self._outcome[0].success), self._earned
        self._earned = float(self._simulator.reward(self._outcome)[0])
        # The limit on turns is the user's patience, a part of the task, so it terminates and never truncates.
        return observation, self._earned - before, not self._open, False, info

    def action_masks(self) -> compiled.Flags:
        """Under the name that maskable learners look for."""
        return self._call.situation.allowed.copy()

    def render(self) -> str | None:
        if self.render_mode != "ansi":
            return None
        call, lengths = self._call, self._call.lengths[0]
        system = format_acts(self._codec.system_acts(call.reply[: lengths.reply]))
        user = format_acts(self._codec.user_acts(call.user.agenda.act[: max(0, lengths.act)]))
        return f"system  {system}\nuser    {user if self._open else '(hangs up)'}"

    def _hear(self) -> None:
        self._open = speak(self._index, self._world, self._call, *self._caller)
        if self._open:
            listen(self._index, self._tracker, observed(self._call), self._call.situation)

    def _observed(self) -> tuple[Vector, dict[str, Any]]:
        info = {"action_mask": self.action_masks().astype(np.int8)}
        return observe(self._index, self._call.situation), info


gymnasium.register("DialogManager-v0", f"{__name__}:DialogEnv")
