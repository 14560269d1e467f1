"""All that decides the result of a training run, as a parameter file records it."""

import hashlib
import shlex
from dataclasses import asdict
from typing import Any

import numpy as np
import orjson

from dialog_manager.engine.plugins import name_of
from dialog_manager.learning.learner import Learner, Task
from dialog_manager.simulation.callers import RECOGNISERS, USERS, Callers
from dialog_manager.simulation.reward import REWARDS


def recipe_of(name: str, learner: Learner, task: Task) -> dict[str, Any]:
    simulator = task.simulator
    fixed = [plugin.name for plugin in getattr(learner, "plugins", [])]
    kinds = [(users, errors) for errors in (None, *RECOGNISERS) for users in USERS]
    users, errors = next((kind for kind in kinds if Callers.named(*kind) == simulator.callers), (None, None))
    options = {
        "learner": name,
        "iterations": learner.iterations,
        "dialogues": learner.dialogues,
        "seed": task.seed,
        "users": name_of(simulator.user) if simulator.user else users,
        "errors": name_of(simulator.recogniser) if simulator.recogniser else errors,
        "reward": next((n for n, r in REWARDS.items() if r is simulator.reward), None)
        or name_of(simulator.reward),
        "policy": task.policy and fixed[0],
        "tracker": task.tracker and fixed[-1],
    }
    words = [word for key, value in options.items() if value is not None for word in (f"--{key}", str(value))]
    words += [f"--set={key}={value}" for key, value in task.settings.items()]
    recipe = options | {
        "settings": dict(task.settings),
        "callers": asdict(simulator.callers),
        "masked": simulator.masked,
        "table": _digest(simulator.index.slots, simulator.index.cell_start, simulator.index.cell_value),
        "fitted": simulator.errors and _digest(*simulator.errors.tables.values()),
        "confusions": None if simulator.rivals is None else _digest(simulator.rivals),
        # Paths and URLs, which may hold a password, are left out of a file that is passed around.
        "command": shlex.join(
            ["dialog-manager", "train", *words, *([] if simulator.masked else ["--no-mask"])]
        ),
    }
    # As it will be read back: tuples become lists.
    result: dict[str, Any] = orjson.loads(orjson.dumps(recipe))
    return result


def differences(stored: dict[str, Any], recipe: dict[str, Any]) -> list[str]:
    """What tells two runs apart, as far as the stored one says."""
    return [key for key, value in recipe.items() if key != "command" and stored.get(key, value) != value]


def _digest(*arrays: Any) -> str:
    digest = hashlib.sha256()
    for array in map(np.asarray, arrays):
        digest.update(repr(array.tolist()).encode() if array.dtype.names else array.tobytes())
    return digest.hexdigest()[:16]
