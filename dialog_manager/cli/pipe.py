"""`dialog-manager pipe`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

from typer import Option

from dialog_manager.cli import options
from dialog_manager.cli.output import open_log
from dialog_manager.errors import DialogManagerError


def pipe(
    choices: options.Acting,
    log: options.Log = None,
    mask: options.MaskLog = False,
    seed: options.UnusedSeed = 0,
    json: Annotated[bool, Option("--json", help="Changes nothing here: replies are always JSON.")] = False,
) -> None:
    """Answer requests of the turn protocol, one JSON object a line, on standard input and output."""
    from dialog_manager.frontends.pipe import run_pipe

    replies = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # what a plug-in prints must not pass for a reply
        manager = choices.load()
        with open_log(log, manager.setup.domain if mask else None) as writer:
            refused = run_pipe(manager, sys.stdin.buffer, replies, writer)
    if refused:
        raise DialogManagerError(f"lines refused: {refused:,}; the others were answered")
