"""`dialog-manager chat`."""

import sys
from contextlib import nullcontext

from typer import Exit

from dialog_manager.cli import options
from dialog_manager.cli.output import MISTAKE, check_apart_from_input, print_json


def chat(
    domain: options.Domain = "town-info",
    database: options.Database = None,
    policy: options.Policy = None,
    tracker: options.Tracker = None,
    log: options.Log = None,
    seed: options.UnusedSeed = 0,
    json: options.Json = False,
) -> None:
    """Talk in the terminal. With piped input, print a plain transcript."""
    from dialog_manager.engine.manager import DialogManager
    from dialog_manager.frontends.chat.chat import Chat
    from dialog_manager.frontends.chat.plain import run_plain
    from dialog_manager.logs.log_writer import LogWriter

    check_apart_from_input(log)
    manager = DialogManager.load(domain, database, policy, tracker)
    with LogWriter(log) if log else nullcontext() as writer:
        talk = Chat(manager, writer)
        if sys.stdin.isatty() and sys.stdout.isatty() and not json:
            from dialog_manager.frontends.chat.screen import run_screen

            return run_screen(talk)
        refused = run_plain(talk, sys.stdin.buffer, sys.stderr if json else sys.stdout)
    if json:
        replies = [reply.to_dict() for dialogue in (*talk.earlier, talk.replies) for reply in dialogue]
        print_json({"replies": replies, "skipped": refused})
    if refused:
        raise Exit(MISTAKE)
