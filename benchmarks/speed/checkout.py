"""Which copy of the package the timed programs run."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch


class Checkout(NamedTuple):
    root: Path

    @property
    def version(self) -> str:
        return tomllib.loads((self.root / "pyproject.toml").read_text("utf-8"))["project"]["version"]

    def is_before(self, version: str) -> bool:
        own, other = (list(map(int, each.split(".")[:2])) for each in (self.version, version))
        return own < other

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Programs that are started meanwhile import this copy."""
        with chdir(self.root), patch.dict(os.environ, PYTHONPATH=str(self.root)):
            yield


HERE = Checkout(Path(__file__).resolve().parents[2])
