"""`dialog-manager pipe`."""

import sys
from contextlib import nullcontext, redirect_stdout
from typing import Annotated

from typer import Option

from dialog_manager.cli import options
from dialog_manager.cli.output import check_apart_from_input
from dialog_manager.errors import DialogManagerError


def pipe(
    domain: options.Domain = "town-info",
    database: options.Database = None,
    policy: options.Policy = None,
    tracker: options.Tracker = None,
    log: options.Log = None,
    seed: options.UnusedSeed = 0,
    json: Annotated[bool, Option("--json", help="Changes nothing here: replies are always JSON.")] = False,
) -> None:
    """Answer requests of the turn protocol, one JSON object a line, on standard input and output."""
    from dialog_manager.engine.manager import DialogManager
    from dialog_manager.frontends.pipe import run_pipe
    from dialog_manager.logs.log_writer import LogWriter

    check_apart_from_input(log)
    replies = sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # what a plug-in prints must not pass for a reply
        manager = DialogManager.load(domain, database, policy, tracker)
        with LogWriter(log) if log else nullcontext() as writer:
            refused = run_pipe(manager, sys.stdin.buffer, replies, writer)
    if refused:
        raise DialogManagerError(f"lines refused: {refused:,}; the others were answered")
