"""An ontology with its venues."""

import logging
import threading
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakKeyDictionary
from zoneinfo import ZoneInfo

from dialog_manager.acts import BOTH, NAME
from dialog_manager.domain.actions import Action, actions_of
from dialog_manager.domain.cells import fold
from dialog_manager.domain.kinds import KINDS
from dialog_manager.domain.ontology import AnswerSection, Ontology, read_ontology
from dialog_manager.domain.reading import no_venues, read_venues, wanted_columns, with_currencies
from dialog_manager.domain.tables.table import Table
from dialog_manager.domain.venues import Venues
from dialog_manager.errors import DialogManagerError, DomainError
from dialog_manager.files import DATA, exists, expanded, without_password

if TYPE_CHECKING:
    from dialog_manager.domain.tables.database import Database

DEFAULT_DOMAIN = "town-info"
ONTOLOGY_FILE = "ontology.toml"

Found = TypeVar("Found")

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Domain:
    """A snapshot: it never changes, so a dialogue keeps the one that it began with."""

    ontology: Ontology
    venues: Venues
    folder: Path | None = None
    """The domain folder, where a trained policy can be kept. None for a shipped domain or a lone file."""
    _follower: "_Follower | None" = field(default=None, repr=False)
    parts: Mapping[str, "Domain"] = field(default_factory=dict)
    """Its tasks, if it has several tables. It then has no venues of its own."""

    @classmethod
    def load(cls, domain: str | Path = DEFAULT_DOMAIN, database: str | Path | None = None) -> "Domain":
        """From a shipped name, a domain folder or an ontology file. `database` replaces its table."""
        path = find_ontology(domain)
        loaded = cls._read(path, read_ontology(path), database)
        try:
            _ = loaded.actions
        except DomainError as error:
            raise DomainError(f"{path}: {error}") from error
        return loaded

    @classmethod
    def _read(cls, path: Path, ontology: Ontology, database: str | Path | None) -> "Domain":
        folder = path.parent.absolute() if path.name == ONTOLOGY_FILE else None
        if ontology.tasks:
            if database is not None:
                raise DomainError(f"{path} has several tables; set `database` in each task's own ontology")
            parts = {name: cls._read(*found, None) for name, found in task_ontologies(path, ontology).items()}
            return cls(ontology, no_venues(ontology), folder, parts=parts)
        if (source := find_database(path, ontology, database)) is None:
            return cls(ontology, no_venues(ontology), folder)
        return _Follower(ontology, folder, *source).latest

    def refreshed(self) -> "Domain":
        """The domain as the table stands now: this very one if no cell has changed.

        Cheap enough for every new dialogue, and safe in threads. While the table cannot be read,
        the last good snapshot serves and a warning is logged.
        """
        if self.parts:
            parts = {name: part.refreshed() for name, part in self.parts.items()}
            return self if parts == self.parts else replace(self, parts=parts)
        return self if self._follower is None else self._follower.current()

    @property
    def tasks(self) -> Mapping[str, "Domain"]:
        """What a caller may come for, by name. Each task is a domain of one table."""
        return self.parts or {self.ontology.entity: self}

    @cached_property
    def actions(self) -> Mapping[str, Action]:
        return actions_of(self.ontology, {name: task.ontology for name, task in self.tasks.items()})

    @cached_property
    def answers(self) -> Mapping[str, AnswerSection]:
        """The owner's own, with those that its tasks declare."""
        owners = (*self.parts.values(), self)
        return {name: answer for owner in owners for name, answer in owner.ontology.answers.items()}

    def local(self, moment: datetime) -> datetime:
        """The same moment on the domain's clocks. With no `timezone`, as it was given."""
        zone = self.ontology.timezone
        return moment.astimezone(ZoneInfo(zone)) if zone else moment

    def values(self, slot: str) -> tuple[str, ...]:
        """The slot's values: the ontology's, then the others that the table holds."""
        return self.venues.columns[slot].values

    def position(self, slot: str, value: str) -> int | None:
        """Where a goal slot's value, however it is spelt, stands in `values(slot)`."""
        column = self.venues.columns[slot]
        if (found := column.positions.get(fold(value))) is not None:
            return found
        own = self.ontology.slots[slot]
        return None if slot == NAME else KINDS[own.kind].find(column, own, value)

    def conjuncts(self, slot: str, value: str) -> tuple[str, ...]:
        """The values of a goal slot that "beer + wine" asks for together. None, for any other text."""
        if (
            BOTH not in value
            or slot not in self.ontology.goal_slots
            or self.position(slot, value) is not None
        ):
            return ()
        parts = tuple(value.split(BOTH))
        return parts if all(self.position(slot, part) is not None for part in parts) else ()

    def venue(self, key: str) -> int | None:
        """The venue that a key of this snapshot, or of an earlier one, means. None if it is gone."""
        try:
            return self.venues.keys.index(key)
        except ValueError:
            return None

    def __getstate__(self) -> dict[str, Any]:
        """A worker process gets the snapshot without the connection."""
        return vars(self) | {"_follower": None}


def per_domain(find: Callable[[Domain], Found]) -> Callable[[Domain], Found]:
    """Keeps a function's result for as long as the snapshot lasts."""
    known: WeakKeyDictionary[Domain, Found] = WeakKeyDictionary()

    @wraps(find)
    def remembered(domain: Domain) -> Found:
        if (found := known.get(domain)) is None:
            found = known[domain] = find(domain)
        return found

    return remembered


class _Follower:
    """Keeps the newest snapshot of a table, for all the snapshots that came from one `load`."""

    def __init__(
        self, ontology: Ontology, folder: Path | None, database: "Database", table: str | None
    ) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._complaint = ""
        self._retry_at = 0.0
        self._table = database.choose(table, wanted_columns(ontology))
        # The version is taken first, so that an edit during the reading shows as a change.
        self._version: Hashable = database.version(self._table)
        read = database.read(self._table, wanted_columns(ontology))
        ontology = with_currencies(ontology, read)
        self.latest = Domain(ontology, self._venues(ontology, read), folder, self)

    def _venues(self, ontology: Ontology, table: Table) -> Venues:
        try:
            return read_venues(ontology, table, lambda fault: _log.warning("%s: %s", self._database, fault))
        except DomainError as error:
            raise DomainError(f"{self._database}: {error}") from error

    def current(self) -> Domain:
        with self._lock:
            if (began := time.monotonic()) < self._retry_at:
                return self.latest
            try:
                if (version := self._database.version(self._table)) != self._version:
                    ontology = self.latest.ontology
                    venues = self._venues(
                        ontology, self._database.read(self._table, wanted_columns(ontology))
                    )
                    if venues.columns != self.latest.venues.columns:
                        self.latest = replace(self.latest, venues=venues)
                    self._version = version
                self._complaint = ""
            except DialogManagerError as error:
                if str(error) != self._complaint:
                    _log.warning("%s; the venues stay as they were last read", error)
                self._complaint = str(error)
                # A failure that is slow, as a time-out is, must not hold up every new dialogue.
                if (spent := time.monotonic() - began) > 1:
                    self._retry_at = began + 5 * spent
            return self.latest


def find_ontology(domain: str | Path) -> Path:
    shipped = {path.stem.replace("_", "-"): path for path in (DATA / "ontology").glob("*.toml")}
    if domain in shipped:
        return shipped[str(domain)]
    path = expanded(domain)
    if not exists(path):
        raise DomainError(
            f"no domain {without_password(domain)!r}: give a folder, an ontology file or {', '.join(shipped)}"
        )
    return path / ONTOLOGY_FILE if path.is_dir() else path


def task_ontologies(path: Path, ontology: Ontology) -> dict[str, tuple[Path, Ontology]]:
    found = {}
    for name, place in ontology.tasks.items():
        own = find_ontology(path.parent.absolute() / expanded(place))
        found[name] = own, read_ontology(own)
        if found[name][1].tasks:
            raise DomainError(f"{path}: tasks.{name} has tasks of its own; list each table here")
    return found


def find_database(
    path: Path, ontology: Ontology, override: str | Path | None
) -> "tuple[Database, str | None] | None":
    """The database and the table's name for the ontology at `path`, if it has a table."""
    if override is None and ontology.database is None:
        return None
    from dialog_manager.domain.tables.sources import open_database  # slow, and logs do without it

    if override is not None:
        database = open_database(override)
        return database, ontology.table if ontology.table in database.tables() else None
    assert ontology.database is not None
    if "://" in ontology.database:
        return open_database(ontology.database, path.parent), ontology.table
    stated = path.parent / expanded(ontology.database)
    # A table that was moved along with the folder is now in it or beside it.
    places = (stated, path.parent / stated.name, path.absolute().parent.parent / stated.name)
    found = next((place for place in places if exists(place)), None)
    if found is None:
        raise DomainError(f"{path}: its table {stated} is gone; correct `database`, or give --database")
    if found != stated:
        _log.warning("%s is gone, so %s is read in its place", stated, found)
    return open_database(found), ontology.table
