"""Whether a text file is still being saved. Unlike a workbook, CSV that is cut short still parses."""

import signal
import sys
from pathlib import Path


def lost_its_end(before: str, now: str) -> bool:
    """Whether the text may be the first part of a longer one."""
    if now == before:
        return False
    if not now.endswith(("\n", "\r")):
        return True
    lines, earlier = now.rstrip().splitlines(), before.rstrip().splitlines()
    return len(lines) < len(earlier) and lines[-1:] != earlier[-1:]


def stops_in_a_row(before: str, now: str) -> bool:
    """Whether its last line is surely cut: it is the start of an earlier one, or it ends a file too soon."""
    if now.endswith(("\n", "\r")) or not (lines := now.splitlines()):
        return False
    last, earlier = lines[-1], before.splitlines()
    if last.strip() in map(str.strip, earlier):
        return False
    shorter = before.endswith(("\n", "\r")) and len(lines) < len(before.rstrip().splitlines())
    return shorter or any(line.startswith(last) for line in earlier)


def is_open_for_writing(path: Path) -> bool:
    """Linux tells, by refusing a lease on such a file. Elsewhere, and of another's file, it is not known."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the usual notice of a writer ends the process
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
