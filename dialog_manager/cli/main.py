"""The `dialog-manager` command. Each command imports what it needs when it runs, so `--help` is quick."""

import io
import logging
import os
import sys

import typer

from dialog_manager.cli import dialogues, domain
from dialog_manager.cli.chat import chat
from dialog_manager.cli.evaluate import evaluate, simulate
from dialog_manager.cli.fit import fit
from dialog_manager.cli.output import INTERRUPTED, MISTAKE, Notices, complain
from dialog_manager.cli.pipe import pipe
from dialog_manager.cli.replay import replay
from dialog_manager.cli.score import score
from dialog_manager.cli.serve import serve, wyoming
from dialog_manager.cli.train import train
from dialog_manager.errors import DialogManagerError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(domain.app, name="domain")
app.add_typer(dialogues.app, name="dialogues")


@app.callback()
def _about() -> None:
    """A statistical dialogue manager: it keeps a probability for everything the caller may have meant."""


app.command()(chat)
app.command()(pipe)
app.command()(serve)
app.command()(wyoming)
app.command()(replay)
app.command()(score)
app.command()(train)
app.command()(evaluate)
app.command()(simulate)
app.command()(fit)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a name that the terminal's encoding lacks
    package = logging.getLogger("dialog_manager")
    package.handlers, package.propagate = [Notices()], False
    package.setLevel(logging.INFO)
    try:
        app(prog_name="dialog-manager")
    except DialogManagerError as error:
        complain(str(error))
        sys.exit(MISTAKE)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        # The reader has gone, as with `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
