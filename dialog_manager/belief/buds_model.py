"""The parameters of the BUDS network: tables whose rows are multinomials, and their hand-crafted values."""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dialog_manager.belief.state import Discourse, History, Method
from dialog_manager.compiled import Floats, Ints
from dialog_manager.domain.index import Index
from dialog_manager.errors import ParameterError

FLOOR = 1e-6  # no probability is taken to be smaller, so that no observation is impossible


class Prompt(IntEnum):
    """The class of the system's act, as one goal slot sees it."""

    OPEN = 0  # "how may I help?", "anything else?"
    ELSEWHERE = 1  # a question or apology about other slots
    ASKED = 2
    CONFIRMED = 3
    SELECTED = 4
    OFFERED = 5
    FAILED = 6  # nothing matches its value


NEW_PARENT = len(Prompt)  # one more row of `change`: the parent has just been set anew
KEEP, RENEW = 0, 1


class Standing(IntEnum):
    """How a slot's goal stands when the user speaks."""

    UNSTATED = 0
    KEPT = 1
    CONTRADICTED = 2  # kept, and the system has just named another value
    RENEWED = 3  # set in this turn


class Voice(IntEnum):
    """What the user says of a slot, given the goal."""

    SILENT = 0
    RIGHT = 1
    WRONG = 2  # asks for another value, or refuses the right one
    REFUSES = 3  # refuses another value


class Mention(IntEnum):
    """What a hypothesis says of a slot."""

    SILENT = 0
    VALUE = 1
    ANY = 2
    YES = 3
    NO = 4
    UNKNOWN = 5  # "something else was said"; it has no place in `expected`


class Event(IntEnum):
    """What a turn does to a slot's history."""

    NONE = 0
    SYSTEM_INFORMS = 1
    USER_REQUESTS = 2


class BudsModel(NamedTuple):
    """Views of one vector τ, which is `flat`. The last axis of each table sums to 1."""

    change: Floats
    """[goal slot, Prompt or NEW_PARENT, stated before, KEEP or RENEW]. A new value is drawn uniformly."""
    voice: Floats
    """[Prompt, Standing, Voice]."""
    expected: Floats
    """[Mention]: the prior that the recogniser's scores already hold, and that is divided out."""
    missed: Floats
    """[2]: "something else was said" does not, or may, stand for a mention of a slot."""
    history: Floats
    """[slot, Event, History before, History]."""
    method: Floats
    """[the act's cue, Method before, Method]."""
    discourse: Floats
    """[the act's cue, Discourse]."""
    flat: Floats

    @staticmethod
    def of(index: Index, tables: Mapping[str, Floats]) -> "BudsModel":
        """From tables by name. One with a single slot serves all the slots."""
        shapes = _shapes(index)
        sizes = [math.prod(shape) for shape in shapes.values()]
        flat = np.empty(sum(sizes))
        views = [part.reshape(s) for part, s in zip(np.split(flat, np.cumsum(sizes)[:-1]), shapes.values())]
        for view, name in zip(views, shapes):
            table = tables.get(name, np.empty(0))
            if table.shape not in (view.shape, (1, *view.shape[1:])) or (table < 0).any():
                raise ParameterError(
                    f"the table {name!r} should hold probabilities in the shape {view.shape}"
                )
            view[:] = np.maximum(table, FLOOR)
            view /= view.sum(axis=-1, keepdims=True)
        return BudsModel._make([*views, flat])

    def tables(self) -> dict[str, Floats]:
        return {name: table for name, table in self._asdict().items() if name != "flat"}

    def row_sizes(self) -> Ints:
        """The lengths of the multinomials that τ consists of, in order."""
        return np.concatenate([np.full(t.size // t.shape[-1], t.shape[-1]) for t in self.tables().values()])


def _shapes(index: Index) -> dict[str, tuple[int, ...]]:
    return {
        "change": (index.goals, len(Prompt) + 1, 2, 2),
        "voice": (len(Prompt), len(Standing), len(Voice)),
        "expected": (len(Mention) - 1,),
        "missed": (2,),
        "history": (len(index.slots), len(Event), len(History), len(History)),
        "method": (len(Method), len(Method), len(Method)),
        "discourse": (len(Discourse), len(Discourse)),
    }


# The probability that a goal is set anew: where none was stated yet, and where one was.
_RENEWAL = {
    Prompt.OPEN: (0.2, 0.15),
    Prompt.ELSEWHERE: (0.12, 0.06),
    Prompt.ASKED: (0.5, 0.4),
    Prompt.CONFIRMED: (0.3, 0.15),
    Prompt.SELECTED: (0.4, 0.15),
    Prompt.OFFERED: (0.1, 0.08),
    Prompt.FAILED: (0.3, 0.35),
    NEW_PARENT: (0.2, 0.2),
}
# The probabilities of saying the goal and of refusing another value: when the goal is kept, and when
# the system has contradicted it.
_SPEAKING_UP = {
    Prompt.OPEN: ((0.05, 0.01), (0.05, 0.01)),
    Prompt.ELSEWHERE: ((0.05, 0.01), (0.05, 0.01)),
    Prompt.ASKED: ((0.4, 0.02), (0.4, 0.02)),
    Prompt.CONFIRMED: ((0.5, 0.002), (0.3, 0.45)),
    Prompt.SELECTED: ((0.5, 0.05), (0.4, 0.2)),
    Prompt.OFFERED: ((0.03, 0.01), (0.3, 0.1)),
    Prompt.FAILED: ((0.1, 0.01), (0.3, 0.05)),
}
_SLIP = 1e-4  # the N-best list accounts for the recogniser's errors; these are the user's own


def handcrafted_tables() -> dict[str, Floats]:
    """The same for every slot, so they fit any domain."""
    renewal = np.array([_RENEWAL[row] for row in range(NEW_PARENT + 1)])
    voice = np.zeros((len(Prompt), len(Standing), len(Voice)))
    for context, (kept, contradicted) in _SPEAKING_UP.items():
        refusal = 0.3 if context in (Prompt.CONFIRMED, Prompt.ASKED) else 0.02
        rows = [(0.0, refusal), kept, contradicted, (0.9, 0.095)]
        voice[context] = [(1 - right - refuses - _SLIP, right, _SLIP, refuses) for right, refuses in rows]

    history = np.zeros((1, len(Event), len(History), len(History)))
    history[0, Event.NONE] = np.eye(len(History))
    history[0, Event.NONE, History.REQUESTED] = (0.05, 0.95, 0.0)
    history[0, Event.SYSTEM_INFORMS, :, History.INFORMED] = 1
    history[0, Event.USER_REQUESTS, :, History.REQUESTED] = 1

    method = np.repeat(np.eye(len(Method))[:, None], len(Method), axis=1)
    method[Method.NONE] = np.eye(len(Method))
    method[Method.NONE, Method.FINISHED] = (0.0, 0.5, 0.0, 0.0, 0.5)
    return {
        "change": np.stack([1 - renewal, renewal], axis=-1)[None],
        "voice": voice,
        "expected": np.array([0.55, 0.1, 0.15, 0.1, 0.1]),
        "missed": np.array([0.8, 0.2]),
        "history": history,
        "method": method,
        "discourse": np.eye(len(Discourse)),
    }
