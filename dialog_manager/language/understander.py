"""The contract of an understander."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from dialog_manager.acts import GREETING, Acts, Item, NBest


@dataclass(frozen=True, slots=True)
class Context:
    """What the user has just heard."""

    prompt: Acts = GREETING
    """The system's moves that they are answering,"""
    said: Acts = GREETING
    """and all of that reply, with its remarks."""
    last: Acts = GREETING
    """The very last reply, which may have been talk about the conversation."""
    listed: tuple[Item, ...] = ()
    """The values or names that were read out, while the user may still pick from them."""
    heard: Acts = ()
    """The user's own turn before this one."""
    venue: int | None = None
    """The row on offer,"""
    by_name: bool = False
    """and whether they asked for it by name."""


class Understander(Protocol):
    """It is made once for a table, by calling its class or another factory with the Domain.

    All dialogues and threads share it, so it keeps nothing of any of them.
    """

    def understand(self, texts: Sequence[tuple[str, float]], context: Context) -> NBest:
        """The acts that the user may have made, best first, from texts with their probabilities.

        Typed words are one text with probability 1. Values may be references, as in `anaphora`.
        """
