"""Printing that the commands share."""

import logging
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import printable

MISTAKE = 2
"""The exit status for a user's mistake, including input that had to be skipped."""
INTERRUPTED = 130


def complain(message: str) -> None:
    print(f"dialog-manager: {printable(message)}", file=sys.stderr)


class Notices(logging.Handler):
    """Prints the package's log messages to whatever standard error is by then, as under a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(self.format(record))


def check_apart_from_input(log: Path | None) -> None:
    """A log that is also standard input would be read back as it grows."""
    with suppress(OSError):
        if log and log.is_file() and os.path.samestat(log.stat(), os.fstat(sys.stdin.fileno())):
            raise DialogManagerError(f"cannot log to {log}: it is the input")


def print_json(document: Any) -> None:
    print(orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode())
