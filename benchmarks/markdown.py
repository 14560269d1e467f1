"""Printing the tables of the documentation."""

from collections.abc import Sequence

import numpy as np

from dialog_manager.simulation.evaluation import interval


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: object) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def over_seeds(values: Sequence[float], form: str = ".2f") -> str:
    """The mean, and with several values its 95% interval."""
    margin = interval(np.array(values))
    return f"{np.mean(values):{form}}" + ("" if margin is None else f" ± {margin:.2f}")
