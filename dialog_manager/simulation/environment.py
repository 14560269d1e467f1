"""The simulator as a Gymnasium environment. Importing this module registers `DialogManager-v0`."""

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
from dialog_manager.policy.expansion import expand
from dialog_manager.policy.inputs import Input, SlotInput, read_all
from dialog_manager.simulation.episode import SUCCESS_REWARD, conclude, observed, open_call, speak
from dialog_manager.simulation.profiles import Callers
from dialog_manager.simulation.simulator import TRAINING, Simulator

if TYPE_CHECKING:
    import gymnasium
else:
    gymnasium = import_extra("gymnasium", "gym")

_LARGEST_INPUT = 2.0


class DialogEnv(gymnasium.Env[Vector, int]):
    """An episode is a dialogue, an action a summary action, and an observation the shared policy's inputs.

    `info["action_mask"]` has 1 for each action that the mask allows. Others may be taken, as in the paper.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["ansi"], "render_fps": 1}  # type: ignore[misc]

    def __init__(
        self,
        domain: str | Path = DEFAULT_DOMAIN,
        database: str | Path | None = None,
        tracker: Source | None = None,
        error_rate: float | None = None,
        users: str = "standard",
        render_mode: str | None = None,
    ) -> None:
        """With no `error_rate`, each dialogue draws one from 0 to 0.5."""
        compiled.enable()
        loaded, callers = Domain.load(domain, database), Callers.named(users)
        self._simulator = Simulator(loaded, callers if error_rate is None else callers.at(error_rate))
        self._index, self._call, self._codec = self._simulator.index, self._simulator.call(), Codec(loaded)
        self._tracker = find_tracker(loaded, tracker).make(loaded)
        self._open = False
        self.render_mode = render_mode
        self.action_names = action_names(loaded)
        self.action_space = gymnasium.spaces.Discrete(len(self.action_names))  # type: ignore[assignment]
        self._size = len(Input) + len(SlotInput) * self._index.goals
        # Agents that were trained on v0 rely on its layout, which has neither UNHEARD nor UNMET.
        slots = (
            len(Input) + len(SlotInput) * slot + np.arange(SlotInput.UNMET)
            for slot in range(self._index.goals)
        )
        self._shown = np.concatenate([np.arange(Input.UNHEARD), *slots])
        self.observation_space = gymnasium.spaces.Box(0.0, _LARGEST_INPUT, self._shown.shape, np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        super().reset(seed=seed)
        batch = self._simulator.batch([int(self.np_random.integers(2**63)), TRAINING], 1, sampling=False)
        self._caller = batch.profiles[0], batch.streams[0]
        open_call(self._index, self._tracker, self._call, *self._caller)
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
        conclude(
            self._index,
            call,
            expand(self._index, call.situation, int(action), observed(call).system, call.reply),
        )
        self._hear()
        observation, info = self._observed()
        info["success"] = not self._open and bool(self._call.user.mind[0].success)
        # The limit on turns is the user's patience, a part of the task, so it terminates and never truncates.
        return observation, SUCCESS_REWARD * info["success"] - 1, not self._open, False, info

    def action_masks(self) -> compiled.Flags:
        """Under the name that maskable learners look for."""
        return self._call.situation.allowed.copy()

    def render(self) -> str | None:
        if self.render_mode != "ansi":
            return None
        call, lengths = self._call, self._call.lengths[0]
        system = format_acts(self._codec.system_acts(call.reply[: lengths.reply]))
        user = format_acts(self._codec.user_acts(call.user.agenda.act[: lengths.act]))
        return f"system  {system}\nuser    {user if self._open else '(hangs up)'}"

    def _hear(self) -> None:
        self._open = speak(self._index, self._call, *self._caller)
        if self._open:
            listen(self._index, self._tracker, observed(self._call), self._call.situation)

    def _observed(self) -> tuple[Vector, dict[str, Any]]:
        observation = np.zeros(self._size, np.float32)
        read_all(self._index, self._call.situation, observation)
        info = {"action_mask": self.action_masks().astype(np.int8)}
        return observation[self._shown].clip(0, _LARGEST_INPUT), info


gymnasium.register("DialogManager-v0", f"{__name__}:DialogEnv")
