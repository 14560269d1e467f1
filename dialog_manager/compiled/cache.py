"""Where compiled code is kept between runs."""

import functools
import hashlib
import logging
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

PACKAGE = Path(__file__).parent.parent
READY = "ready"
"""The mark of a folder, or of one kernel in it, that a live dialogue can use without waiting."""
KEPT_FOLDERS = 4
KEPT_SECONDS = 24 * 3600

_IMPORT = re.compile(rb"^(?:from|import) (dialog_manager[\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)

_log = logging.getLogger(__name__)


@functools.cache
def cache_folder() -> Path:
    """A folder for exactly this source, wherever that is installed."""
    root = Path(os.environ.get("DIALOG_MANAGER_CACHE") or platformdirs.user_cache_dir("dialog-manager"))
    folder = root.resolve() / source_digest(PACKAGE)
    try:
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            prune(folder.parent)
        tempfile.TemporaryFile(dir=folder).close()
        os.utime(folder)  # the time of its last use
    except OSError:
        if os.access(folder / READY, os.R_OK):  # filled beforehand, as in a container's image
            return folder
        _log.warning("Cannot write to %s, so compiled code is not kept; set DIALOG_MANAGER_CACHE.", root)
        folder = Path(tempfile.mkdtemp(prefix="dialog-manager-")) / folder.name
        folder.mkdir()
    return folder


def file_of(function: Callable[..., Any], suffix: str) -> Path:
    return cache_folder() / f"{function.__module__}.{function.__qualname__}.{suffix}"


def prune(root: Path) -> None:
    """Delete the code of other sources, but for those used last or lately. `root` may hold anything else."""
    with suppress(OSError):  # another process may be at it too
        ours = [each for each in root.glob("[0-9a-f]" * 16) if any(each.glob("dialog_manager.*.lock"))]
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
