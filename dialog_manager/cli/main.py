"""The `dialog-manager` command. Each command imports what it needs when it runs, so `--help` is quick."""

import errno
import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from dialog_manager import version
from dialog_manager.cli import actions, dialogues, domain
from dialog_manager.cli.chat import chat
from dialog_manager.cli.evaluate import evaluate, simulate
from dialog_manager.cli.fit import fit
from dialog_manager.cli.groups import with_groups
from dialog_manager.cli.mcp import mcp
from dialog_manager.cli.output import INTERRUPTED, MISTAKE, Notices, complain
from dialog_manager.cli.pipe import pipe
from dialog_manager.cli.replay import replay
from dialog_manager.cli.report import mask, report
from dialog_manager.cli.score import score
from dialog_manager.cli.serve import serve, wyoming
from dialog_manager.cli.test import script, test
from dialog_manager.cli.train import train
from dialog_manager.errors import DialogManagerError
from dialog_manager.files import NO_ROOM

_PANELS = {
    "Talk": (chat, pipe, serve, wyoming, mcp),
    "Learn in simulation": (train, evaluate, simulate),
    "Improve a line": (report, test, script, mask),
    "Work with logs": (replay, score, fit),
}

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(with_groups(command))
app.add_typer(dialogues.app, name="dialogues", rich_help_panel="Work with logs")
app.add_typer(actions.app, name="actions", rich_help_panel="Work with logs")
app.add_typer(domain.app, name="domain", rich_help_panel="Bring your own table")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"dialog-manager {version()}")
        raise typer.Exit


@app.callback()
def _about(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A statistical dialogue manager: it keeps a probability for everything the caller may have meant."""


def _run() -> None:
    try:
        app(prog_name="dialog-manager")
    finally:
        print(end="", flush=True)  # a short output meets a full disk only now


def main() -> None:
    # Nearly all that a command imports and reads stays in use, so frequent searches for garbage find none.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the terminal's encoding lacks
    package = logging.getLogger("dialog_manager")
    package.handlers, package.propagate = [Notices()], False
    package.setLevel(logging.INFO)
    try:
        _run()
    except DialogManagerError as error:
        complain(str(error))
        sys.exit(MISTAKE)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:
        if error.errno not in (errno.EPIPE, *NO_ROOM):
            raise
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno == errno.EPIPE:  # the reader has gone, as with `| head`
            sys.exit(1)
        complain(f"cannot write {error.filename or 'the output'}: {error.strerror}")
        sys.exit(MISTAKE)
    finally:
        gc.freeze()  # spares the last search, at exit
