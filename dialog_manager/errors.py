"""Every mistake that a user can make is reported as one of these."""

import importlib
import shlex
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class DialogManagerError(Exception):
    """The root. The message names the place and the cause, and is fit to show as it is."""

    code = "bad_request"


class ActError(DialogManagerError):
    """An act or an N-best list is malformed."""

    code = "bad_act"


class LimitError(DialogManagerError):
    """Input is past a stated limit."""

    code = "too_large"


class DomainError(DialogManagerError):
    """An ontology or a venue table cannot be used."""

    code = "bad_domain"


class LogError(DialogManagerError):
    """A turn log, a DSTC call or a tracker's output cannot be used."""

    code = "bad_log"


class ParameterError(DialogManagerError):
    """A policy, tracker or learner, or its parameter file, cannot be used."""

    code = "bad_parameters"


class TurnConflictError(DialogManagerError):
    """A request's turn number does not fit the dialogue."""

    code = "turn_conflict"


def explain(error: "ValidationError") -> str:
    """The first faults that pydantic found, each with its place."""
    faults = []
    for fault in error.errors(include_url=False)[:3]:
        place = ".".join(map(str, fault["loc"]))
        cause = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {cause}" if place else cause)
    return "; ".join(faults)


def newer_format(found: object, newest: int) -> str | None:
    """Why a stored file that states this format cannot be read, if it is from a later release."""
    is_newer = isinstance(found, int) and found > newest
    return f"format {found} is newer than this release reads ({newest})" if is_newer else None


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an optional extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        # Only an installed copy may be named: pip would look for any other on the package index.
        checkout = Path(__file__).parents[1]
        project = checkout if (checkout / "pyproject.toml").exists() else "dialog-manager"
        command = shlex.join([sys.executable, "-m", "pip", "install", f"{project}[{extra}]"])
        raise DialogManagerError(f"{error.name or module} is not installed: run {command}") from error
