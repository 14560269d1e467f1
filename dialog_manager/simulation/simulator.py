"""Running blocks of simulated dialogues. A block's random draws depend on its seed alone."""

import inspect
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from dialog_manager import compiled
from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Ints, Records
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import Index, index_of
from dialog_manager.engine.plugins import Plugin, Source, find_code, make_part, name_of
from dialog_manager.engine.setup import headlines
from dialog_manager.errors import DomainError, ParameterError
from dialog_manager.files import DATA, is_file
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.situation import Policy
from dialog_manager.simulation.callers import RECOGNISERS, USERS, Callers
from dialog_manager.simulation.chance import seeds
from dialog_manager.simulation.channel import arbitrary_rivals
from dialog_manager.simulation.episode import Batch, Call, Probe, Standard, World, run_batch
from dialog_manager.simulation.fitted_errors import ErrorModel
from dialog_manager.simulation.own import Own, Recogniser, User
from dialog_manager.simulation.reward import OUTCOME, REWARDS, Reward, standard
from dialog_manager.simulation.tape import Tape

TRAINING, EVALUATION = 1, 2
DEFAULT_USERS = "population"

Seed = Sequence[int]
"""The run's seed, TRAINING or EVALUATION, and whatever tells the run's blocks apart."""


@dataclass(frozen=True)
class Simulator:
    domain: Domain
    callers: Callers = field(default_factory=Callers)
    masked: bool = True
    """Without the mask, as in the paper, every action is always allowed."""
    rivals: Ints | None = None
    """Each value's usual confusions, if logs have shown them."""

    errors: Part | None = None
    """The tables of the fitted errors, in place of the shipped ones."""
    reward: Reward = standard
    user: Callable[[Domain], User] | None = None
    """One's own, in place of the built-in user,"""
    recogniser: Callable[[Domain], Recogniser] | None = None
    """and of the built-in errors."""

    @classmethod
    def named(
        cls,
        domain: Domain,
        users: Source | None = None,
        errors: Source | None = None,
        reward: Source | None = None,
    ) -> "Simulator":
        """From what `--users`, `--errors` and `--reward` take. A kind of user has its usual other two."""
        user = _own("users", users or DEFAULT_USERS, USERS)
        fitted = _fitted_errors(errors)
        recogniser = None if fitted or errors is None else _own("errors", errors, RECOGNISERS)
        if fitted or recogniser or (user and errors is None):
            errors_kind: str | None = "fitted"
        else:
            errors_kind = str(errors) if errors else None
        callers = Callers.named("standard" if user else str(users or DEFAULT_USERS), errors_kind)
        if isinstance(user, Callers):
            callers, user = replace(user, traits={**(callers.traits if errors else {}), **user.traits}), None
        reward = reward or ("strict" if callers.traits.get("exacting") else "standard")
        worth = _own("reward", reward, REWARDS) or REWARDS[str(reward)]
        if user:
            make_part("simulated user", name_of(user), user, ("begin", "respond"), domain)
        if recogniser:
            make_part("recogniser", name_of(recogniser), recogniser, ("recognise",), domain)
        return cls(domain, callers, errors=fitted, reward=worth, user=user, recogniser=recogniser)

    def __post_init__(self) -> None:
        if self.domain.parts:
            raise DomainError("simulated users search one table: give --domain the folder of one task")
        if not len(self.domain.venues):
            raise DomainError("simulated users need venues to look for: give --database")

    @property
    def index(self) -> Index:
        return index_of(self.domain)

    def call(self) -> Call:
        rivals = arbitrary_rivals(self.index) if self.rivals is None else self.rivals
        return Call.empty(self.index, headlines(self.domain), rivals, self._error_model)

    @cached_property
    def _error_model(self) -> ErrorModel:
        return ErrorModel.of((self.errors or shipped_errors()).tables)

    def world(self) -> World:
        return (
            Own(self.domain, self.user, self.recogniser) if self.user or self.recogniser else Standard(False)
        )

    def batch(self, seed: Seed, dialogues: int, *, sampling: bool) -> Batch:
        streams = seeds(np.random.default_rng([*seed, 1]), dialogues, 3)
        profiles = self.callers.draw(np.random.default_rng([*seed, 2]), dialogues)
        return Batch(profiles, streams, sampling, self.masked, np.zeros(dialogues, OUTCOME))

    def run(self, tracker: Tracker, policy: Policy, batch: Batch, probe: Probe | None = None) -> Records:
        """The outcomes. Around a part of one's own the loop is Python, and its steps compiled."""
        compiled.enable()
        world = self.world()
        built_in = all(map(compiled.is_compilable, (tracker, policy, world)))
        loop = run_batch if built_in else inspect.unwrap(run_batch)
        loop(self.index, tracker, policy, world, self.call(), batch, probe or IDLE)
        batch.outcomes["reward"] = self.reward(batch.outcomes)
        return batch.outcomes

    def needs_processes(self, plugins: Sequence[Plugin[Any]]) -> bool:
        """Whether some part of a dialogue is Python, and other processes can import all that are."""
        own = [plugin.name for plugin in plugins if not compiled.is_compilable(plugin.make(self.domain))]
        own += [name_of(part) for part in (self.user, self.recogniser) if part]
        return bool(own) and not any(
            "__main__" in name or "<" in name for name in (*own, name_of(self.reward))
        )


def _fitted_errors(source: Source | None) -> Part | None:
    """The tables in the file that a source names, if it names a file."""
    if not is_file(str(source)):
        return None
    if (errors := ParameterFile.load(Path(str(source))).errors) is None:
        raise ParameterError(f"{source} holds no error model; `fit --errors` writes one")
    return errors


def _own(role: str, source: Source, built_in: Collection[str]) -> Any:
    """The code that a source names, or None for a built-in name."""
    if not isinstance(source, str | Path):
        return source
    if str(source) in built_in:
        return None
    if (found := find_code(f"dialog_manager.{role}", str(source))) is None:
        raise ParameterError(
            f"no kind of {role.removesuffix('s')} {source!r}: give {', '.join(built_in)} or module:attribute"
        )
    return found


@cache
def shipped_errors() -> Part:
    errors = ParameterFile.load(DATA / "policies/simulation/dstc2-errors.json").errors
    assert errors is not None
    return errors


IDLE = Probe(
    model=np.empty(0),
    draws=np.empty((0, 0)),
    features=np.empty(0, np.float32),
    trace=np.empty((0, 0), np.float32),
    weights=np.empty((0, 0), np.float32),
    actions=np.empty(0, np.int64),
    insights=np.empty((0, 0), np.float32),
    so_far=np.empty(0, OUTCOME),
    tape=Tape.empty(0, 0),
)
