"""Making a domain folder from a table."""

import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from dialog_manager.acts import NAME
from dialog_manager.domain.domain import ONTOLOGY_FILE
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.ontology import FORMAT, Ontology
from dialog_manager.domain.reading import read_venues
from dialog_manager.domain.tables.database import Database
from dialog_manager.domain.tables.sources import open_database
from dialog_manager.domain.tables.table_file import TableFile
from dialog_manager.domain.venues import Venues
from dialog_manager.errors import DomainError
from dialog_manager.files import exists, replacing
from dialog_manager.importing.guess import Choices, guess_ontology

_PREFACE = """\
# Edit this file freely, then run `dialog-manager domain check` on its folder.
#   role      ask: the system may ask for it; search: users may search by it; detail: they may ask about it
#   label     what the system calls the slot; aliases: what else users call it
#   synonyms  what else users call its values, as in synonyms = { centre = ["downtown"] }
#   public    true lets callers hear a column that looks secret or personal
# Values come from the table, so a new row needs no change here.
"""
_TASKS_PREFACE = (
    "# Each task is a table, with its own ontology in the folder named here. Actions go in this file.\n"
)
_SEAL = "# `domain init` replaces this file only while it is unedited (checksum {:08x}).\n"


@dataclass(frozen=True)
class NewDomain:
    path: Path
    ontology: Ontology
    venues: Venues
    left_out: dict[str, str]
    notes: list[str]
    """What else the user should know."""


def make_domain(
    source: str | Path,
    folder: Path,
    choices: Choices | None = None,
    *,
    table: str | None = None,
    copy: bool = False,
    force: bool = False,
) -> NewDomain:
    """Guess an ontology and write it into `folder`. The table stays where it is, unless `copy` is set."""
    path = folder / ONTOLOGY_FILE
    _check_unedited(path, force)
    database = open_database(source)
    read = database.read(table)
    notes: list[str] = []
    titles = [read.name or read.title, Path(str(database).partition("?")[0]).stem]
    try:
        guess = guess_ontology(read, titles, choices or Choices())
        venues = read_venues(guess.ontology, read, notes.append)
    except DomainError as error:
        raise DomainError(f"{database}: {error}") from error
    if database.has_password:
        notes.append(
            "the password was not saved: give the whole URL with --database, or leave the password"
            " where the driver looks for it (for PostgreSQL, PGPASSWORD or ~/.pgpass)"
        )
    ontology = guess.ontology.model_copy(update={"database": _place_table(database, folder, copy, force)})
    _write_sealed(path, "".join(_toml(ontology, venues, guess.left_out)))
    return NewDomain(path, ontology, venues, guess.left_out, notes)


def make_tasks(
    sources: Sequence[str], folder: Path, *, copy: bool = False, force: bool = False
) -> dict[str, NewDomain]:
    """A domain of several tables. Each is a task, named by its file's stem, with a folder of its own."""
    stems = [re.sub(r"[^\w-]+", "_", Path(source.partition("?")[0]).stem) for source in sources]
    if twice := next((stem for stem in stems if stems.count(stem) > 1), None):
        raise DomainError(f"two tables are called {twice!r}; rename one, since its name is that of its task")
    for place in (folder, *(folder / stem for stem in stems)):
        _check_unedited(place / ONTOLOGY_FILE, force)
    made = {
        stem: make_domain(source, folder / stem, copy=copy, force=force)
        for stem, source in zip(stems, sources)
    }
    tasks = "".join(f"{_literal(stem)} = {_literal(stem)}\n" for stem in stems)
    _write_sealed(folder / ONTOLOGY_FILE, f"{_TASKS_PREFACE}format = {FORMAT}\n\n[tasks]\n{tasks}\n")
    return made


def _write_sealed(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write((text + _SEAL.format(zlib.crc32(text.encode()))).encode())


def _check_unedited(path: Path, force: bool) -> None:
    if exists(path) and not force and not _is_unedited(path):
        raise DomainError(f"{path} has been edited; give another --out, or --force to replace it")


def _is_unedited(path: Path) -> bool:
    try:
        *lines, seal = path.read_bytes().splitlines(keepends=True) or [b""]
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
    return seal == _SEAL.format(zlib.crc32(b"".join(lines))).encode()


def _place_table(database: Database, folder: Path, copy: bool, force: bool) -> str:
    """Make the folder, and say where the table is in a way that holds when the folder is moved."""
    if copy and not isinstance(database, TableFile):
        raise DomainError("--copy is for table files; a database is read in place")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if isinstance(database.location, str):
            return database.location
        # A link keeps its own name, since it may be pointed at a newer file.
        source = database.location.parent.resolve() / database.location.name
        if source.is_relative_to(folder.resolve()):
            return source.relative_to(folder.resolve()).as_posix()
        if not copy:
            return str(source)
        target = folder / source.name
        if target.exists() and not force and target.read_bytes() != source.read_bytes():
            raise DomainError(f"{target} differs from {source}; give --force to replace it")
        with source.open("rb") as original, replacing(target) as file:
            shutil.copyfileobj(original, file)
        return source.name
    except OSError as error:
        raise DomainError(f"cannot write {folder}: {error.strerror}") from error


def _toml(ontology: Ontology, venues: Venues, left_out: dict[str, str]) -> Iterator[str]:
    yield _PREFACE
    yield from _settings(ontology.model_dump(exclude={"slots"}))
    for name, slot in ontology.columns.items():
        key = name if name.isascii() else _literal(name)
        # Details may be personal, and an ontology is a file that people share.
        shown = slot.is_goal and name != NAME
        yield f"\n[slots.{key}]" + (
            _comment(KINDS[slot.kind].summary(venues.columns[name]), "  ") if shown else "\n"
        )
        yield from _settings({"role": slot.role} | slot.model_dump(exclude_defaults=True))
    yield "\n"
    for column, reason in left_out.items():
        yield _comment(f"Left out: {column} ({reason})")


def _settings(settings: dict[str, Any]) -> Iterator[str]:
    return (f"{key} = {_literal(value)}\n" for key, value in settings.items() if value)


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_literal(key)} = {_literal(part)}' for key, part in value.items())} }}"
    if isinstance(value, tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return orjson.dumps(value).decode().replace("\x7f", "\\u007f")  # TOML's strings are JSON's, but for this


def _comment(text: str, indent: str = "") -> str:
    return f"{indent}# {''.join(filter(str.isprintable, text))}\n"
