"""Printing that the commands share."""

import sys
from typing import Any

import orjson

from dialog_manager.frontends.terminal import printable

MISTAKE = 2
"""The exit status for a user's mistake, including input that had to be skipped."""


def complain(message: str) -> None:
    print(f"dialog-manager: {printable(message)}", file=sys.stderr)


def print_json(document: Any) -> None:
    print(orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY).decode())
