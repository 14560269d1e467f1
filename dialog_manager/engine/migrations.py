"""Parameter files of earlier formats, brought to the present one as they are loaded."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from dialog_manager.belief.perceptron import HIDDEN, weight_count
from dialog_manager.belief.signs import Sign
from dialog_manager.compiled import Floats
from dialog_manager.parameters import FORMAT, ParameterFile, Part
from dialog_manager.policy.actions import GLOBAL_ACTIONS, SLOT_KINDS
from dialog_manager.policy.inputs import CONTEXT, Input, SlotInput

# What the networks of format 1 read, in order. Release 0.1.0 lacked the inputs after each `|`.
_DIALOGUE = """ACCEPTED DOUBTFUL INDIFFERENT MATCHES NO_MATCH ON_OFFER SUITS AFTER_QUESTION AFTER_APOLOGY
AFTER_REQMORE REPEATING FITS SERVED UNSEEN MISFIT UNTOLD WEAKEST UNKNOWN_WISH REQUESTED NAME FINISHED REPEAT
MORE CHECK ALTERNATIVE HEARD_CONSTRAINT HEARD_NAME HEARD_REQUEST | UNHEARD UNMET"""
_SLOT = "FIRST SECOND INDIFFERENT UNKNOWN_WISH ASKED JUST_ASKED PARENT MISFIT NARROWING | UNMET"
_CONTEXT = 9
_SIGNS = """OPENING AFTER_QUESTION AFTER_CONFIRM AFTER_OFFER AFTER_APOLOGY ANSWERED BY_NAME HAS_OFFERED
HAS_SERVED WAS_LEAVING WAS_REJECTING WAS_CHECKING CONSTRAINTS UNLISTED BLANK LONE SCORE LONG NEAR_OTHERS
WITHIN_OTHERS AROUND_OTHERS CLASH LEAST_SUPPORT MOST_SUPPORT VALUE PARENT NAME INDIFFERENCE ASKED BELIEVED
HEARD_BEFORE AGAINST_BELIEF ECHO CORRECTION INAPPLICABLE UNMET TOLD CHECK DENIAL REQUEST REQUEST_OF_GOAL
REQUEST_OF_STATED REQUEST_AGAIN REQUEST_OF_TOLD YES NO ALTERNATIVE REPEAT BYE"""


def migrated(file: ParameterFile) -> ParameterFile:
    """An input that a network did not have gets no weight, and one that is gone loses its weights."""
    if file.format == FORMAT:
        return file
    parts: dict[str, object] = {"format": FORMAT}
    if file.policy is not None and file.policy.kind == "shared":
        parts["policy"] = _relaid(file.policy)
        # The default learner now has another critic, and no longer learns the model.
        parts["training"] = file.training and _relaid(file.training, "critic", "model")
    if file.tracker is not None and file.tracker.kind == "buds":
        parts["tracker"] = _relaid(file.tracker)
    if file.training is not None:
        parts["recipe"] = _recipe(file.recipe)
    return file.model_copy(update=parts)


def _recipe(recipe: dict[str, Any]) -> dict[str, Any]:
    """Of an unfinished run. Its digest was of an index that has since changed, so that cannot be compared."""
    kept = {key: value for key, value in recipe.items() if key not in ("callers", "table")}
    return kept | {"reward": "standard"}


def _relaid(part: Part, *dropped: str) -> Part:
    changes = {
        "theta": _policy,
        "plausibility": _plausibility,
    }
    tables = {name: changes[name](table) if name in changes else table for name, table in part.tables.items()}
    return part.model_copy(update={"tables": {name: tables[name] for name in tables if name not in dropped}})


def _plausibility(theta: Floats) -> Floats:
    old = _SIGNS.split()
    return _network(theta, old, _names(Sign)) if theta.shape == (_size(old, 1),) else theta


def _policy(theta: Floats) -> Floats:
    for release in (str.split, lambda names: names.partition("|")[0].split()):
        dialogue, slot = ([name for name in release(names) if name != "|"] for names in (_DIALOGUE, _SLOT))
        slot += [f"dialogue {name}" for name in dialogue[:_CONTEXT]]
        split = _size(dialogue, GLOBAL_ACTIONS)
        if theta.shape == (split + _size(slot, len(SLOT_KINDS)),):
            now = _names(SlotInput) + [f"dialogue {name}" for name in _names(Input)[:CONTEXT]]
            networks = _network(theta[:split], dialogue, _names(Input)), _network(theta[split:], slot, now)
            return np.concatenate([*networks, [0.0]])  # it did not defer to the rules
    return theta


def _names(inputs: type[IntEnum]) -> list[str]:
    return [each.name for each in inputs]


def _size(inputs: Sequence[str], outputs: int) -> int:
    return weight_count(len(inputs), outputs)


def _network(theta: Floats, old: Sequence[str], new: Sequence[str]) -> Floats:
    rows = dict(zip(old, theta[: len(old) * HIDDEN].reshape(-1, HIDDEN)))
    return np.concatenate([*(rows.get(name, np.zeros(HIDDEN)) for name in new), theta[len(old) * HIDDEN :]])
