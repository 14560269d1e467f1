"""`dialog-manager mcp`."""

import sys
from contextlib import redirect_stdout

from dialog_manager.cli import options
from dialog_manager.cli.output import open_log
from dialog_manager.errors import import_extra


def mcp(choices: options.Acting, log: options.Log = None) -> None:
    """Serve the domain as tools for a language-model agent, on standard input and output."""
    frontend = import_extra("dialog_manager.frontends.mcp", "mcp")
    with open_log(log) as writer:
        with redirect_stdout(sys.stderr):  # the SDK does the same once it runs
            server = frontend.tool_server(choices.load(), writer)
        server.run()
