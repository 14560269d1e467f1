"""The parameter file that a fit writes."""

import os
from pathlib import Path
from typing import Any

from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import slot_names
from dialog_manager.errors import ParameterError
from dialog_manager.files import exists, is_file, is_folder
from dialog_manager.parameters import ParameterFile, Part

_BY_SLOT = ("change", "history")  # BUDS tables whose first axis is the slot


def check_output(path: Path) -> None:
    """Before the work is done. An earlier tracker may be written over; a log, table or policy may not."""
    if is_folder(path):
        raise ParameterError(f"cannot write {path}: it is a folder")
    if is_file(path) and path.stat().st_size:
        try:
            replaceable = ParameterFile.load(path).policy is None
        except ParameterError:
            replaceable = False
        if not replaceable:
            raise ParameterError(f"{path} exists and is not a tracker's file; give another, or remove it")
    elif not exists(path) and not os.access(path.absolute().parent, os.W_OK):
        raise ParameterError(f"cannot write {path}: its folder is missing or read-only")


def save(path: Path, domain: Domain, part: Part, recipe: dict[str, Any]) -> None:
    """The file fits any domain, unless the fit went on from tables for each slot."""
    by_slot = part.kind == "buds" and any(len(part.tables[name]) > 1 for name in _BY_SLOT)
    ParameterFile(recipe=recipe, slots=slot_names(domain) if by_slot else None, tracker=part).save(path)
