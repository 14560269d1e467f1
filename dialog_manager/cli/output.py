"""Printing that the commands share."""

import logging
import os
import signal
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from dialog_manager.domain.domain import Domain
    from dialog_manager.logs.log_writer import LogWriter

MISTAKE = 2
"""The exit status for a user's mistake, including input that had to be skipped."""
INTERRUPTED = 130


def complain(message: str) -> None:
    with suppress(OSError):  # standard error may be on the disk that is full
        print(f"dialog-manager: {printable(message)}", file=sys.stderr)


class Skipped:
    """An `on_error` that reports each bad part of the input as it is met, and counts them."""

    count = 0

    def __call__(self, error: DialogManagerError) -> None:
        self.count += 1
        complain(str(error))

    def refuse(self, outcome: str) -> None:
        """Fail, at the end, if there was any."""
        if self.count:
            raise DialogManagerError(f"skipped: {self.count:,}; {outcome}")


class Notices(logging.Handler):
    """Prints the package's log messages to whatever standard error is by then, as under a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        complain(self.format(record))


def open_log(path: Path | None, masked: "Domain | None" = None) -> "AbstractContextManager[LogWriter | None]":
    """With a domain, its callers' names and phone numbers are masked."""
    from dialog_manager.logs.log_writer import LogWriter

    with suppress(OSError):  # a log that is also standard input would be read back as it grows
        if path and path.is_file() and os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno())):
            raise DialogManagerError(f"cannot log to {path}: it is the input")
    if masked is None:
        return LogWriter(path) if path else nullcontext()
    if path is None:
        raise DialogManagerError("--mask needs --log")
    from dialog_manager.review.masked_log import MaskedLogWriter
    from dialog_manager.review.masking import Masking

    # The calls that are still kept back are written on the way out.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return MaskedLogWriter(path, Masking(masked))


def progress_bar() -> "Progress":
    """On standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    console = Console(stderr=True)
    return Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not sys.stderr.isatty()
    )


def print_json(document: Any) -> None:
    print(orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode())
