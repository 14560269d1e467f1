"""A statistical dialogue manager.

from dialog_manager import DialogManager

session = DialogManager.load().session()
session.say("a cheap indian place please").text
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dialog_manager.engine.manager import DialogManager
    from dialog_manager.engine.reply import Reply
    from dialog_manager.engine.session import Session
    from dialog_manager.errors import DialogManagerError

__all__ = ["DialogManager", "DialogManagerError", "Reply", "Session"]

# ONNX Runtime, under the encoder and the speech engines, would keep a device id and report to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_HOMES = {
    "DialogManager": "engine.manager",
    "DialogManagerError": "errors",
    "Reply": "engine.reply",
    "Session": "engine.session",
}


def version() -> str:
    from importlib import metadata

    try:
        return metadata.version("dialog-manager")
    except metadata.PackageNotFoundError:  # run from a checkout
        return "unreleased"


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command's `--help` does not load the engine."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
