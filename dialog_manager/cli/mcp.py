"""`dialog-manager mcp`."""

import sys
from contextlib import redirect_stdout

from dialog_manager.cli import options
from dialog_manager.cli.output import open_log
from dialog_manager.errors import import_extra


def mcp(choices: options.Acting, log: options.Log = None, mask: options.MaskLog = False) -> None:
    """Serve the domain as tools for a language-model agent, on standard input and output."""
    frontend = import_extra("dialog_manager.frontends.mcp", "mcp")
    with redirect_stdout(sys.stderr):  # the SDK does the same once it runs
        manager = choices.load()
    with open_log(log, manager.setup.domain if mask else None) as writer:
        with redirect_stdout(sys.stderr):
            server = frontend.tool_server(manager, writer)
        server.run()
