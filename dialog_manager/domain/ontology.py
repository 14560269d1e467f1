"""What can be talked about: slots, their values, and the domain's own words for them."""

import tomllib
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import orjson
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from dialog_manager.acts import NAME
from dialog_manager.errors import DomainError, explain

FORMAT = 1
MAX_PARENT_VALUES = 200

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def fold(text: str) -> str:
    """The form under which two spellings are one value: no case, accents or stray spaces."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("’", "'"))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(text.casefold().split())


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Slot(_Section):
    role: Literal["ask", "search", "detail"] = "ask"
    """`ask`: a constraint that the system may ask for; `search`: one that it only listens for;
    `detail`: something that the user can only ask about."""
    kind: Literal["text", "number", "boolean"] = "text"
    values: tuple[Text, ...] = ()
    """The values that a user may want. Those found in the table are added."""
    applies_to: tuple[Text, ...] = ()
    """The values of the parent slot under which this slot has a meaning. Empty: all."""
    column: Text | None = None
    """The table's column, if it has another name than the slot."""
    separator: str | None = Field(default=None, min_length=1)
    """What stands between the values of a cell that holds several."""
    label: Text | None = None
    """What the system calls the slot."""
    aliases: tuple[Text, ...] = ()
    """What else users call the slot."""
    synonyms: Mapping[Text, tuple[Text, ...]] = {}
    """What else users call each value."""
    wording: Mapping[str, str] = {}
    """Templates for this slot that replace the built-in ones."""

    @property
    def is_goal(self) -> bool:
        return self.role != "detail"


class Ontology(_Section):
    format: int = FORMAT
    entity: Text = "place"
    """What one row of the table is called."""
    database: Text | None = None
    """The table: a path from the ontology's folder, or a SQLAlchemy URL."""
    table: Text | None = None
    """The table's name, where the database holds several."""
    parent: Text | None = None
    """The slot whose value decides which other slots apply."""
    slots: Mapping[Text, Slot]
    wording: Mapping[str, str] = {}
    """Templates that replace the built-in ones."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_format(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(found := data.get("format"), int) and found > FORMAT:
            raise ValueError(f"format {found} is newer than this release reads ({FORMAT})")
        return data

    @model_validator(mode="after")
    def _check_links(self) -> Self:
        if NAME not in self.slots or self.slots[NAME].role != "search":
            raise ValueError(f'a slot called {NAME!r} with role = "search" is needed')
        if self.parent is not None and self.parent not in self.goal_slots:
            raise ValueError(f"parent: {self.parent!r} is not a slot to search by")
        for name, slot in self.slots.items():
            if slot.applies_to and (self.parent is None or name == self.parent):
                raise ValueError(f"slots.{name}.applies_to: needs another slot to be named as `parent`")
        if self.parent is not None and len(self.slots[self.parent].values) > MAX_PARENT_VALUES:
            raise ValueError(f"parent: {self.parent!r} has more than {MAX_PARENT_VALUES} values")
        return self

    @property
    def goal_slots(self) -> tuple[str, ...]:
        return tuple(name for name, slot in self.slots.items() if slot.is_goal)


class _PublishedOntology(BaseModel):
    """The JSON of DSTC and PyDial."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    informable: dict[Text, list[Text]]
    requestable: list[Text] = []
    system_requestable: list[Text] | None = None
    type: Text = "place"

    def converted(self) -> Ontology:
        asked = self.informable if self.system_requestable is None else self.system_requestable
        informable = {NAME: self.informable.get(NAME, [])} | self.informable
        slots = {
            name: Slot(
                role="ask" if name in asked and name != NAME else "search",
                kind=_kind_of(values),
                values=tuple(values),
            )
            for name, values in informable.items()
        }
        slots |= {name: Slot(role="detail") for name in self.requestable if name not in slots}
        return Ontology(entity=self.type, slots=slots)


def _kind_of(values: list[str]) -> Literal["text", "number", "boolean"]:
    if {fold(value) for value in values} in ({"true", "false"}, {"yes", "no"}, {"0", "1"}):
        return "boolean"
    return "number" if values and all(value.isdecimal() for value in values) else "text"


def read_ontology(path: Path) -> Ontology:
    """Read our TOML, or the JSON of DSTC or PyDial."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".json":
            return _PublishedOntology.model_validate(orjson.loads(text)).converted()
        return Ontology.model_validate(tomllib.loads(text))
    except OSError as error:
        raise DomainError(f"{path}: {error.strerror}") from error
    except ValidationError as error:
        raise DomainError(f"{path}: {explain(error)}") from error
    except UnicodeDecodeError as error:
        raise DomainError(f"{path}: not UTF-8 text at byte {error.start}; save it as UTF-8") from error
    except ValueError as error:
        raise DomainError(f"{path}: {error}") from error
