"""The parameter file that a fit writes."""

from pathlib import Path
from typing import Any

from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import slot_names
from dialog_manager.parameters import FITTED, ParameterFile, Part

_BY_SLOT = ("change", "history")  # BUDS tables whose first axis is the slot


def save(path: Path, domain: Domain, part: Part, recipe: dict[str, Any]) -> None:
    """The file fits any domain, unless the fit went on from tables for each slot."""
    by_slot = part.kind == "buds" and any(len(part.tables[name]) > 1 for name in _BY_SLOT)
    slots = slot_names(domain) if by_slot else None
    ParameterFile(recipe=recipe, slots=slots, tracker=part).save(path, FITTED)
