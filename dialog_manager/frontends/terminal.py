"""Text on its way to a terminal."""

import re
import shutil
import sys
from collections.abc import Iterator, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text with control characters spelt out, so that a log or a table cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """As `printable`, where a line break would pass for the program's own output."""
    return printable(text).replace("\n", "\\n").replace("\t", " ")


def aligned(rows: Sequence[Sequence[str]], *, figures: bool = False, widest: int = 1000) -> Iterator[str]:
    """Plain columns, so that nothing is cut short to fit the terminal. `figures` are set to the right."""
    shown = [[one_line(cell) for cell in row] for row in rows]
    widths = [min(widest, max(len(row[at]) for row in shown if at < len(row))) for at in range(len(shown[0]))]
    for first, *rest in shown:
        cells = map(str.rjust if figures else str.ljust, rest, widths[1:])
        yield "  ".join([first.ljust(widths[0]), *cells]).rstrip()


def columns() -> int:
    return shutil.get_terminal_size().columns


def bar(probability: float, width: int) -> str:
    """Its filled part differs in shape, so it needs no colour."""
    full, empty = "█·" if (sys.stdout.encoding or "").lower().startswith("utf") else "#."
    filled = round(probability * width)
    return full * filled + empty * (width - filled)
