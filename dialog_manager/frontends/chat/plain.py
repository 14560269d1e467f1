"""The chat without a screen: lines in, a transcript out."""

import logging
from collections.abc import Iterator
from typing import BinaryIO, TextIO

from dialog_manager.frontends.chat.chat import Chat
from dialog_manager.frontends.chat.commands import obey, spoken
from dialog_manager.frontends.chat.lines import USER, Line
from dialog_manager.logs.log_file import numbered_lines
from dialog_manager.logs.protocol import MAX_REQUEST_BYTES

_log = logging.getLogger(__name__)


def run_plain(chat: Chat, typed: BinaryIO, transcript: TextIO) -> int:
    """Gives the number of lines that were refused."""
    refused = 0
    print(*spoken(chat.replies[-1]), file=transcript, flush=True)
    for number, _, data in numbered_lines(typed, MAX_REQUEST_BYTES):
        for line in _lines(chat, data):
            if line.style == "mistake":
                refused += 1
                _log.error("line %d: %s", number, line.text)
            else:
                print(line, file=transcript, flush=True)
        if chat.over:
            break
    return refused


def _lines(chat: Chat, data: bytes) -> Iterator[Line]:
    if len(data) > MAX_REQUEST_BYTES:
        yield Line("mistake", f"more than {MAX_REQUEST_BYTES:,} bytes, which is the limit")
        return
    try:
        texts = data.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        yield Line("mistake", "not UTF-8 text")
        return
    for text in texts:
        if text.strip() and not chat.over:
            yield Line("user", text.strip(), USER)
            yield from obey(chat, text)
