"""Everything that a command takes as LOGS, read as one stream of dialogues."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from dialog_manager.errors import LogError
from dialog_manager.files import decoded, exists, is_folder
from dialog_manager.logs.dialogue import Dialogue, OnError
from dialog_manager.logs.dstc_calls import LABEL, LOG, read_call
from dialog_manager.logs.log_file import count_in_log_file, read_log_file

Paths = Iterable[str | Path] | str | Path


class _Source(NamedTuple):
    path: Path
    is_call: bool


def _stop(error: LogError) -> NoReturn:
    raise error


def read_logs(paths: Paths, *, labels: bool = False, on_error: OnError | None = None) -> Iterator[Dialogue]:
    """The dialogues of turn logs, DSTC calls, folders of either, and `.flist` files, one at a time.

    With `labels`, every turn has one, and a dialogue that lacks any is a fault. A bad line or call is
    passed to `on_error` and left out; with no `on_error` it is raised. A path that does not exist is
    always raised, before anything is read.
    """
    return _read(_existing(paths), labels, on_error or _stop)


def count_dialogues(paths: Paths) -> int | None:
    """How many dialogues `read_logs` will meet, bad ones too. None if a log is a pipe, to be read once."""
    count = 0
    for path in _existing(paths):
        if not (path.is_dir() or path.is_file()):
            return None
        with suppress(LogError, OSError):  # reading will report it
            for source in _sources(path):
                count += 1 if source.is_call else count_in_log_file(source.path)
    return count


def _existing(paths: Paths) -> list[Path]:
    found = [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]
    for path in found:
        if not exists(path):
            raise LogError(f"{path}: no such file or folder")
    return found


def _read(paths: list[Path], labels: bool, on_error: OnError) -> Iterator[Dialogue]:
    for path in paths:
        empty = True
        for found in _dialogues_and_faults(path, labels):
            empty = False
            if isinstance(found, LogError):
                on_error(found)
            else:
                yield found
        if empty:
            on_error(LogError(f"{path}: holds no dialogue: no DSTC call, and no turn of a turn log"))


def _dialogues_and_faults(path: Path, labels: bool) -> Iterator[Dialogue | LogError]:
    try:
        for source in _sources(path):
            try:
                if source.is_call:
                    yield read_call(source.path, labels)
                else:
                    yield from read_log_file(source.path, labels)
            except LogError as error:
                yield error
            except OSError as error:
                yield LogError(f"{source.path}: {error.strerror}")
    except OSError as error:
        yield LogError(f"{error.filename}: {error.strerror}")


def _sources(path: Path) -> Iterator[_Source]:
    if path.is_dir():
        yield from _walk(path, set())
    elif path.suffix.lower() == ".flist":
        yield from _listed(path)
    elif path.name in (LOG, LABEL) and _is_call_part(path):
        yield _Source(path.parent, is_call=True)
    else:
        yield _Source(path, is_call=False)


def _is_call_part(path: Path) -> bool:
    """People call a turn log `log.json` too."""
    with path.open("rb") as file:
        return b'"session":' not in file.read(1000).replace(b" ", b"")


def _walk(folder: Path, above: set[Path]) -> Iterator[_Source]:
    if (folder / LOG).exists() or (folder / LABEL).exists():
        yield _Source(folder, is_call=True)
    elif (real := folder.resolve()) not in above:  # a link may lead back up
        for name in sorted(os.listdir(folder)):  # noqa: PTH208 (names take far less memory than paths)
            if name.startswith("."):
                continue
            if (path := folder / name).is_dir():
                yield from _walk(path, above | {real})
            elif path.suffix.lower() == ".jsonl":
                yield _Source(path, is_call=False)


def _listed(flist: Path) -> Iterator[_Source]:
    """The publisher keeps lists in scripts/config and calls in data. A list beside its calls works too."""
    folder = flist.parent
    roots = [Path(os.path.normpath(folder / "../../data")), folder.resolve().parent.parent / "data"]
    roots += [folder / "data", folder]
    for line in decoded(flist.read_bytes()).splitlines():
        if name := line.strip().replace("\\", "/").replace("\0", "\ufffd"):  # no path holds a NUL
            calls = (root / name for root in roots)
            yield _Source(next(filter(is_folder, calls), roots[0] / name), is_call=True)
