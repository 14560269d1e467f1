"""All that decides the result of a training run, as a parameter file records it."""

import hashlib
from dataclasses import asdict
from typing import Any

import numpy as np
import orjson

from dialog_manager.learning.learner import Learner, Task


def recipe_of(name: str, learner: Learner, task: Task) -> dict[str, Any]:
    simulator = task.simulator
    recipe = {
        "learner": name,
        "iterations": learner.iterations,
        "dialogues": learner.dialogues,
        "seed": task.seed,
        "settings": dict(task.settings),
        "fixed": [plugin.name for plugin in getattr(learner, "plugins", [])],
        "callers": asdict(simulator.callers),
        "masked": simulator.masked,
        "table": _digest(*simulator.index),
        "confusions": None if simulator.rivals is None else _digest(simulator.rivals),
    }
    # As it will be read back: tuples become lists.
    result: dict[str, Any] = orjson.loads(orjson.dumps(recipe))
    return result


def _digest(*arrays: Any) -> str:
    digest = hashlib.sha256()
    for array in map(np.asarray, arrays):
        digest.update(repr(array.tolist()).encode() if array.dtype.names else array.tobytes())
    return digest.hexdigest()[:16]
