"""Where the shipped data is, and how users' files are found, read and written."""

import errno
import os
import re
import stat
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from dialog_manager.errors import DialogManagerError

_PACKAGE = Path(__file__).parent
_OPENING_BYTES = 65536
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ENCODINGS = """utf-16 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 cp932 cp949 gb18030
big5hkscs euc_jp koi8-r mac-roman"""
_GARBLED = re.compile("[À-ÿ¨¸]{4,}")  # a word of another alphabet, taken for Western letters

# A wheel holds ontology/, database/ and policies/ inside the package; a checkout holds them beside it.
DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

# Path's own methods raise on a name that is too long, where these say no.
exists, is_file, is_folder = os.path.exists, os.path.isfile, os.path.isdir


def expanded(path: str | Path) -> Path:
    """With `~` as the home folder. One that names no user stays, as it does in a shell."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def without_password(mistake: str | Path) -> str:
    """What was given as a path, fit to show even if it is a mistyped URL."""
    return re.sub(r"(?<=:)[^:/]+(?=@)|(?<=password=)[^\s&]+", "***", str(mistake))


def decoded(data: bytes) -> str:
    """Text as people save it. One `£` or `é` fits several encodings, so Windows-1252 has a head start."""
    with suppress(UnicodeDecodeError):  # and then the library, which is slow to import, is not needed
        return data.decode("utf-8-sig")
    from chardet import detect_all

    guesses = detect_all(
        data, ignore_threshold=True, max_bytes=len(data), include_encodings=_ENCODINGS.split()
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + 0.005 * (guess["encoding"] == "Windows-1252"))
    return data.decode(best["encoding"] or "windows-1252", "replace")


def read_text(path: Path, refusal: type[DialogManagerError]) -> str:
    try:
        text = decoded(data := path.read_bytes())
    except OSError as error:
        raise refusal(f"{path}: {error.strerror}") from error
    guessed = not text.isascii() and text.encode() != data.removeprefix(BOM_UTF8)
    if guessed and (word := _GARBLED.search(text)) and word[0].encode() not in data:
        line = text.count("\n", 0, word.start()) + 1
        raise refusal(
            f"{path}, line {line}: its encoding cannot be told ({word[0][:20]!r}); save it as UTF-8"
        )
    return text


@dataclass(frozen=True)
class FileKind:
    """A kind of file that we write. It replaces or extends an earlier file of its kind, and no other."""

    name: str
    opens: Callable[[bytes], object]
    """Whether a file of the kind may begin with these bytes."""
    private: bool = False
    """Whether it holds what callers said or wanted."""
    refusal: type[DialogManagerError] = DialogManagerError

    def matches(self, path: Path) -> bool:
        with suppress(OSError):
            if is_file(path):
                with path.open("rb") as file:
                    return bool(self.opens(file.read(_OPENING_BYTES)))
        return False

    def refuse_other(self, path: Path) -> None:
        if is_folder(path):
            raise self.refusal(f"cannot write {path}: it is a folder")
        if is_file(path) and not os.access(path, os.R_OK | os.W_OK):
            raise self.refusal(f"cannot write {path}: {os.strerror(errno.EACCES)}")
        if is_file(path) and path.stat().st_size and not self.matches(path):
            raise self.refusal(f"{path} exists and is not {self.name}; give another file, or remove it")

    def check(self, path: Path) -> None:
        """Fail now, before the long work, where `replacing` would fail after it."""
        self.refuse_other(path)
        if not _is_stream(path):
            try:
                (draft := _draft_for(path)).touch()
                draft.unlink()
            except OSError as error:
                raise self.refusal(f"cannot write {path}: {error.strerror}") from error


_ANY_FILE = FileKind("a file", lambda opening: True)


def open_private(path: str | Path, flags: int) -> int:
    """An opener for `open`: a new file is for its owner alone, and so is one that anybody could read."""
    descriptor = os.open(path, flags, 0o600)
    if stat.S_ISREG(mode := os.fstat(descriptor).st_mode) and mode != _closed(mode):
        with suppress(OSError):  # another user's file, or a disk that keeps no permissions
            Path(path).chmod(_closed(mode))
    return descriptor


def _closed(mode: int) -> int:
    """A file that is open to a group and to nobody else was made so on purpose."""
    return mode & ~0o077 if mode & stat.S_IROTH else mode


@contextmanager
def replacing(path: Path, kind: FileKind = _ANY_FILE) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole, so that a failure damages nothing."""
    kind.refuse_other(path)
    lent = False
    try:
        with path.open("wb") if _is_stream(path) else _drafted(path, kind.private) as file:
            lent = True
            yield file
            lent = False
    except OSError as error:
        if (lent and error.errno not in NO_ROOM) or error.errno == errno.EPIPE:
            raise  # of the caller's other work, or the reader has gone
        raise kind.refusal(f"cannot write {path}: {error.strerror}") from error


def _is_stream(path: Path) -> bool:
    """/dev/stdout or a pipe, which is written to and never replaced."""
    return exists(path) and not is_file(path)


def _draft_for(path: Path) -> Path:
    """A new name each time, since two threads may write one file."""
    target = Path(os.path.realpath(path))
    return target.with_name(f".{target.name}.{os.urandom(4).hex()}.part")


@contextmanager
def _drafted(path: Path, private: bool) -> Iterator[BinaryIO]:
    draft = _draft_for(path)
    file = open(draft, "wb", opener=open_private if private else None)  # noqa: SIM115
    try:
        with file:
            if exists(path):
                mode = path.stat().st_mode
                draft.chmod(_closed(mode) if private else mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(os.path.realpath(path))
    finally:
        draft.unlink(missing_ok=True)
