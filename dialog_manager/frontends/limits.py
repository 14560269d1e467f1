"""How long and how many dialogues a service keeps. Apart from it, so that `--help` can show the defaults."""

import math
from dataclasses import dataclass

from dialog_manager.errors import DialogManagerError


@dataclass(frozen=True)
class Limits:
    life: float = 24 * 3600
    """Seconds after its last turn at which a dialogue is deleted."""
    open_dialogues: int = 100_000
    """For each account."""

    def __post_init__(self) -> None:
        if not 0 < self.life < math.inf:
            raise DialogManagerError(
                f"dialogues must expire after a positive number of seconds, not {self.life}"
            )
