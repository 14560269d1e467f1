"""Where the shipped data is, and how users' files are found, read and written."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from dialog_manager.errors import DialogManagerError

_PACKAGE = Path(__file__).parent
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

# A wheel holds ontology/, database/ and policies/ inside the package; a checkout holds them beside it.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

# Path's own methods raise on a name that is too long, where these say no.
exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir


def expanded(path: str | Path) -> Path:
    """With `~` as the home folder. One that names no user stays, as it does in a shell."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def decoded(data: bytes) -> str:
    """UTF-8, UTF-16 with a byte-order mark, or Windows-1252, which is what Excel's plain CSV is."""
    with suppress(UnicodeDecodeError):  # and then the library, which is slow to import, is not needed
        return data.decode("utf-8-sig")
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def read_text(path: Path, refusal: type[DialogManagerError]) -> str:
    try:
        return decoded(path.read_bytes())
    except OSError as error:
        raise refusal(f"{path}: {error.strerror}") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole, so that a failure damages nothing."""
    if is_folder(path):
        raise DialogManagerError(f"cannot write {path}: it is a folder")
    # /dev/stdout or a pipe is written to, never replaced.
    opened = path.open("wb") if exists(path) and not is_file(path) else _draft_of(path)
    lent = False
    try:
        with opened as file:
            lent = True
            yield file
            lent = False
    except OSError as error:
        if (lent and error.errno not in _NO_ROOM) or error.errno == errno.EPIPE:
            raise  # of the caller's other work, or the reader has gone
        raise DialogManagerError(f"cannot write {path}: {error.strerror}") from error


@contextmanager
def _draft_of(path: Path) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    file = draft.open("wb")
    try:
        with file:
            if exists(target):
                shutil.copymode(target, draft)  # a private file stays private
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
