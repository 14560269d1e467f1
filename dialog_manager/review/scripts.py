"""Scripted conversations as text. docs/improving.md describes their form."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from dialog_manager.errors import DialogManagerError
from dialog_manager.files import exists, is_folder, read_text
from dialog_manager.logs.protocol import read_field, read_moment

NOW = datetime.fromisoformat("2027-03-13T13:00:00+00:00")
"""A Saturday. With the clock's time, a script would pass on some days only."""

_HEADING = re.compile(r'\[([^][{}"]+)\](?:\s+(.*))?')
_CLOCK = "@now "
_STATED = re.compile(r'\{(?!\s*")(.*?\))\} ?')


class ScriptError(DialogManagerError):
    """A script cannot be read."""


class Line(NamedTuple):
    """One turn of the caller."""

    system: str | None
    """What the system is taken to have asked."""
    text: str
    checks: tuple[str, ...]
    place: str = ""
    now: datetime = NOW


@dataclass
class Script:
    table: str
    """The label in its heading."""
    title: str
    place: str = ""
    turns: list[Line] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return f"[{self.table}] {self.title}".rstrip()


def read_scripts(path: Path) -> list[Script]:
    scripts: list[Script] = []
    now = NOW
    written = normalize("NFC", read_text(path, ScriptError)).replace("\xa0", " ")  # as replies have them
    for number, raw in enumerate(re.split(r"\r\n?|\n", written), 1):
        place, line = f"{path}:{number}", raw.strip()
        if not line or line.startswith("#"):
            continue
        if heading := _HEADING.fullmatch(raw.rstrip()):
            scripts.append(Script(heading[1], heading[2] or "", place))
            now = NOW
        elif not scripts:
            raise ScriptError(f"{place}: a script begins with a heading, such as [mine] A cheap room")
        elif line.startswith(_CLOCK):
            now = read_field(place, line.removeprefix(_CLOCK).strip(), read_moment) or NOW
        else:
            stated = _STATED.match(line)
            text, _, checks = line[stated.end() if stated else 0 :].partition("=>")
            expected = tuple(filter(None, map(str.strip, checks.split(";"))))
            scripts[-1].turns.append(Line(stated[1] if stated else None, text.strip(), expected, place, now))
    if empty := next((script for script in scripts if not script.turns), None):
        raise ScriptError(f"{empty.place}: the script has no turns")
    return scripts


def find_scripts(paths: Iterable[Path]) -> Iterator[Script]:
    """Those of these files, and of the `.txt` files under these folders."""
    for path in paths:
        if not exists(path):
            raise ScriptError(f"{path}: no such file or folder")
        files = sorted(path.rglob("[!.]*.[tT][xX][tT]")) if is_folder(path) else [path]
        if not (found := [script for file in files for script in read_scripts(file)]):
            raise ScriptError(f"{path}: holds no script")
        yield from found
