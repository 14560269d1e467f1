"""Where compiled code is kept between runs."""

import atexit
import functools
import hashlib
import logging
import os
import re
import shutil
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from dialog_manager.errors import DialogManagerError
from dialog_manager.files import replacing

PACKAGE = Path(__file__).parent.parent
KEPT_FOLDERS = 4
KEPT_SECONDS = 24 * 3600

_IMPORT = re.compile(rb"^(?:from|import) (dialog_manager[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)

_log = logging.getLogger(__name__)


@functools.cache
def cache_folder() -> Path:
    """A folder for exactly this source, wherever that is installed. It may be missing or read-only."""
    root = Path(os.environ.get("DIALOG_MANAGER_CACHE") or platformdirs.user_cache_dir("dialog-manager"))
    return root.resolve() / source_digest(PACKAGE)


@functools.cache
def writable_folder() -> Path:
    """The cache folder, or else one that lasts as long as this process."""
    folder = cache_folder()
    try:
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            prune(folder.parent)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)  # the time of its last use
    except OSError:
        (folder := _temporary_folder() / folder.name).mkdir()
    return folder


def _temporary_folder() -> Path:
    try:
        folder, maker = Path(tempfile.mkdtemp(prefix="dialog-manager-")), os.getpid()
    except OSError as error:
        raise DialogManagerError("no folder can take compiled code; set DIALOG_MANAGER_CACHE") from error

    @atexit.register
    def remove() -> None:
        if os.getpid() == maker:  # and not a fork of it
            shutil.rmtree(folder, ignore_errors=True)

    return folder


@functools.cache
def warn_if_not_kept() -> None:
    if writable_folder() != cache_folder():
        root = cache_folder().parent
        _log.warning("Cannot write to %s, so compiled code is not kept; set DIALOG_MANAGER_CACHE.", root)


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__qualname__}"


@functools.cache
def has_entries(function: Callable[..., Any]) -> bool:
    """Whether the kernel has been compiled for any types. It is asked before numba is imported."""
    with suppress(OSError):
        return any(cache_folder().glob(f"{name_of(function)}.*.zip"))
    return False


def pack(files: Path, entry: Path) -> None:
    """An entry is one archive: it appears whole or not at all, and its checksums show any damage."""
    with replacing(entry) as file, zipfile.ZipFile(file, "w") as archive:
        for path in files.iterdir():
            archive.write(path, path.name)


def unpack(entry: Path, files: Path) -> bool:
    """False if the entry is missing or damaged."""
    try:
        with zipfile.ZipFile(entry) as archive:
            contents = {Path(name).name: archive.read(name) for name in archive.namelist()}
    except Exception:  # damage shows as any of half a dozen errors
        return False
    files.mkdir(parents=True, exist_ok=True)
    for name, content in contents.items():
        with replacing(files / name) as file:
            file.write(content)
    return True


def prune(root: Path) -> None:
    """Delete the code of other sources, but for those used last or lately. `root` may hold anything else."""
    with suppress(OSError):  # another process may be at it too
        ours = [each for each in root.glob("[0-9a-f]" * 16) if any(each.glob("dialog_manager.*"))]
        for used, folder in sorted((each.stat().st_mtime, each) for each in ours)[:-KEPT_FOLDERS]:
            if used < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder)


def source_digest(package: Path) -> str:
    """A hash of every module that holds compiled code or compiles it, and of all that those import."""
    sources = {
        path.relative_to(package.parent).as_posix(): path.read_bytes() for path in package.rglob("*.py")
    }
    pending = [
        name
        for name, text in sources.items()
        if b"@jitable" in text or b"@kernel" in text or "/compiled/" in name
    ]
    reached = set(pending)
    while pending:
        for module, names in _IMPORT.findall(sources[pending.pop()]):
            stem = module.decode().replace(".", "/")
            inside = [f"{stem}/{name}.py" for name in ("__init__", *re.findall(r"\w+", names.decode()))]
            found = {f"{stem}.py", *inside} & sources.keys() - reached
            reached |= found
            pending += found
    digest = hashlib.sha256(f"{sys.version} {np.__version__} {metadata.version('numba')}".encode())
    for name in sorted(reached):
        digest.update(name.encode() + sources[name])
    return digest.hexdigest()[:16]
