"""Where the shipped data is, and how output files are written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dialog_manager.errors import DialogManagerError

_PACKAGE = Path(__file__).parent

# A wheel holds ontology/, database/ and policies/ inside the package; a checkout holds them beside it.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole, so that a failure damages nothing."""
    if path.is_dir():
        raise DialogManagerError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe is written to, never replaced
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        file = draft.open("wb")
    except OSError as error:
        raise DialogManagerError(f"cannot write {path}: {error.strerror}") from error
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
