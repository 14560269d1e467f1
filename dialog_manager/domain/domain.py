"""An ontology with its venues."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dialog_manager.domain.database import read_venues
from dialog_manager.domain.ontology import Ontology, fold, read_ontology
from dialog_manager.domain.venues import Venues
from dialog_manager.errors import DomainError
from dialog_manager.files import DATA

DEFAULT_DOMAIN = "town-info"


@dataclass(frozen=True, eq=False)
class Domain:
    """A snapshot: it never changes, so a dialogue keeps the one that it began with."""

    ontology: Ontology
    venues: Venues

    @classmethod
    def load(cls, domain: str | Path = DEFAULT_DOMAIN, database: str | Path | None = None) -> "Domain":
        """From a shipped name, a domain folder or an ontology file. `database` replaces its table."""
        path = _find_ontology(domain)
        ontology = read_ontology(path)
        if database is None and ontology.database is not None:
            database = ontology.database if "://" in ontology.database else path.parent / ontology.database
        return cls(ontology, read_venues(ontology, database))

    def values(self, slot: str) -> tuple[str, ...]:
        """The slot's values: the ontology's, then the others that the table holds."""
        return self.venues.columns[slot].values

    def position(self, slot: str, value: str) -> int | None:
        """Where a goal slot's value, however it is spelt, stands in `values(slot)`."""
        return self._positions[slot].get(fold(value))

    def venue(self, key: str) -> int | None:
        return self._venues.get(key)

    @cached_property
    def _positions(self) -> dict[str, dict[str, int]]:
        return {
            slot: {fold(value): position for position, value in enumerate(self.values(slot))}
            for slot in self.ontology.goal_slots
        }

    @cached_property
    def _venues(self) -> dict[str, int]:
        return {key: venue for venue, key in enumerate(self.venues.keys)}


def _find_ontology(domain: str | Path) -> Path:
    shipped = {path.stem.replace("_", "-"): path for path in (DATA / "ontology").glob("*.toml")}
    if domain in shipped:
        return shipped[str(domain)]
    path = Path(domain)
    if not path.exists():
        raise DomainError(
            f"no domain {str(domain)!r}: give a folder, an ontology file or {', '.join(shipped)}"
        )
    return path / "ontology.toml" if path.is_dir() else path
