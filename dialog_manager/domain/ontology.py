"""What can be talked about: slots, their values, and the domain's own words for them."""

import re
import shlex
import tomllib
from collections.abc import Mapping
from datetime import date, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import orjson
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from dialog_manager.acts import NAME
from dialog_manager.domain.cells import cell_text, fold, tidy
from dialog_manager.domain.kinds import KINDS
from dialog_manager.errors import DomainError, explain, newer_format
from dialog_manager.files import read_text

FORMAT = 1
MAX_SLOTS = 1_000

_BY_INIT = re.compile(r"^# (?:Edit this file freely|`domain init` replaces this file)", re.MULTILINE)
_TABLE_FILE = re.compile(r"\.(?:[ct]sv|md|xls[xmb]?|ods|jsonl|ndjson|geojson|db|sqlite3?)", re.IGNORECASE)

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Phrase = Annotated[Text, AfterValidator(tidy), StringConstraints(min_length=1)]
"""Words that are matched or taken apart, so a pasted no-break space or a loose accent must not count."""


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Slot(_Section):
    role: Literal["ask", "search", "detail", "input"] = "ask"
    """`ask`: a constraint that the system may ask for; `search`: one that it only listens for;
    `detail`: something that the user can only ask about; `input`: what an action needs of the caller."""
    kind: str = "text"
    """One of `KINDS`."""
    values: tuple[Text, ...] = ()
    """The values that a user may want. Those found in the table are added."""
    applies_to: tuple[Text, ...] = ()
    """The values of the parent slot under which this slot has a meaning. Empty: all."""
    column: Text | None = None
    """The table's column, if it has another name than the slot."""
    followed_by: tuple[Text, ...] = ()
    """More columns whose text is added to this one's, as a surname is to a name or a currency to a price."""
    separator: str | None = Field(default=None, min_length=1)
    """What stands between the values of a cell that holds several."""
    unit: Text | None = None
    """What a number slot's values count: a currency sign, or a word such as kg."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of a number slot's cells, where they do not show it."""
    day_first: bool | None = None
    """Whether 03/04/2027 is in April, where the cells do not show it."""
    region: Annotated[str, StringConstraints(pattern="^[A-Z]{2}$")] | None = None
    """The country, such as GB, of a caller's phone number that has no country code."""
    min: Text | None = None
    max: Text | None = None
    """The least and the most that an input of numbers, dates or times may be."""
    essential: bool = False
    """The system asks for it before any offer."""
    public: bool = False
    """Callers may hear it although it looks secret or personal."""
    label: Phrase | None = None
    """What the system calls the slot."""
    aliases: tuple[Phrase, ...] = ()
    """What else users call the slot."""
    synonyms: Mapping[Text, tuple[Text, ...]] = {}
    """What else users call each value."""
    wording: Mapping[str, str] = {}
    """Templates for this slot that replace the built-in ones."""

    @field_validator("role", "kind", mode="before")
    @classmethod
    def _ignore_case(cls, word: Any) -> Any:
        return fold(word) if isinstance(word, str) else word

    @field_validator("min", "max", mode="before")
    @classmethod
    def _take_toml_dates_and_times(cls, limit: Any) -> Any:
        return cell_text(limit) if isinstance(limit, date | time) else limit

    @field_validator("kind")
    @classmethod
    def _know_kind(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"{kind!r} is none of {', '.join(KINDS)}")
        return kind

    @field_validator("values")
    @classmethod
    def _fit_values_to_kind(cls, values: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        return KINDS[info.data.get("kind", "text")].declared(values)

    @model_validator(mode="after")
    def _fit_settings_to_kind(self) -> Self:
        if self.role == "input" and self.kind in ("hours", "place"):
            raise ValueError(f"an input cannot be of the kind {self.kind!r}")
        for limit in filter(None, (self.min, self.max)):
            if self.role != "input" or not KINDS[self.kind].is_test("<", limit):
                raise ValueError(
                    "min and max are for inputs of numbers, dates or times, such as 4, 2027-03-13 or 19:30;"
                    f" {limit!r} does not fit"
                )
        return self

    @property
    def is_goal(self) -> bool:
        return self.role in ("ask", "search")

    @property
    def is_tracked(self) -> bool:
        """Whether it has a place in the index, and so in trackers and policies."""
        return self.role != "input" and self.kind != "place" and (self.kind != "hours" or self.is_goal)


class ActionSection(_Section):
    needs: tuple[Text, ...] = Field(min_length=1)
    """Inputs, and slots whose values come from the venue on offer."""
    applies_to: tuple[Text, ...] = ()
    """The values of the parent slot at which it can be done. Empty: all."""
    label: Phrase | None = None
    """What the system calls it, as a verb with its object: "book a table"."""
    aliases: tuple[Phrase, ...] = ()
    """What else callers say to ask for it."""


class AnswerSection(_Section):
    examples: tuple[Phrase, ...] = Field(min_length=1)
    """Ways in which callers ask for it."""
    text: Text


class Ontology(_Section):
    format: int = FORMAT
    entity: Phrase = "place"
    """What one row of the table is called."""
    database: Text | None = None
    """The table: a path from the ontology's folder, or a SQLAlchemy URL."""
    table: Text | None = None
    """The table's name, where the database holds several."""
    key: Text | None = None
    """A column of ids, by which logs tell venues of one name apart."""
    parent: Text | None = None
    """The slot whose value decides which other slots apply."""
    screened: bool = False
    """Slots that look secret or personal are withheld, unless they are `public`."""
    slots: Mapping[Text, Slot]
    """Those that are tracked. A file lists the next two among them."""
    inputs: Mapping[Text, Slot] = Field(default={}, exclude=True)
    untracked: Mapping[Text, Slot] = Field(default={}, exclude=True)
    """Positions, and hours that are a detail. They order the offers, and no tracker sees them."""
    actions: Mapping[Text, ActionSection] = {}
    answers: Mapping[Text, AnswerSection] = {}
    tasks: Mapping[Annotated[str, StringConstraints(pattern=r"^[\w-]+$")], Text] = {}
    """Where a domain has several tables: the folder or ontology of each, from this file's folder."""
    timezone: Text | None = None
    handover: bool | Text = False
    """Whether a call can go to a person; or to whom, as in "the front desk"."""
    wording: Mapping[str, str] = {}
    """Templates that replace the built-in ones."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer_format(cls, data: Any) -> Any:
        if isinstance(data, dict) and (fault := newer_format(data.get("format"), FORMAT)):
            raise ValueError(fault)
        return data

    @model_validator(mode="before")
    @classmethod
    def _do_without_table(cls, data: Any) -> Any:
        """A form, or a list of tasks, has no rows to name."""
        if isinstance(data, dict) and (data.get("tasks") or data.get("actions")) and not data.get("database"):
            if isinstance(slots := data.get("slots", {}), dict) and NAME not in slots:
                return data | {"slots": {NAME: {"role": "search"}, **slots}}
        return data

    @field_validator("timezone")
    @classmethod
    def _know_zone(cls, name: str | None) -> str | None:
        try:
            return name and ZoneInfo(name).key
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is not a time zone such as Europe/London") from None

    @model_validator(mode="after")
    def _set_untracked_apart(self) -> Self:
        apart = {name: slot for name, slot in self.slots.items() if not slot.is_tracked}
        vars(self).update(
            slots={name: slot for name, slot in self.slots.items() if name not in apart},
            inputs={**self.inputs, **{name: slot for name, slot in apart.items() if slot.role == "input"}},
            untracked={
                **self.untracked,
                **{name: slot for name, slot in apart.items() if slot.role != "input"},
            },
        )
        if self.actions and not self.database and NAME in self.inputs:
            raise ValueError(f"slots.{NAME}: that is the name of a venue; call the input `caller`")
        if self.tasks and (self.database or len(self.columns) > 1):
            raise ValueError("tasks: the table and its slots belong in a task's own ontology")
        return self

    @model_validator(mode="after")
    def _check_links(self) -> Self:
        if NAME not in self.slots or self.slots[NAME].role != "search":
            raise ValueError(f'a slot called {NAME!r} with role = "search" is needed')
        if "this" in self.slots:
            raise ValueError("slots.this: in acts, that word means the slot just asked about; rename it")
        if len(self.slots) > MAX_SLOTS:
            raise ValueError(f"{len(self.slots):,} slots; the limit is {MAX_SLOTS:,}")
        if self.parent is not None and self.parent not in self.goal_slots:
            raise ValueError(f"parent: {self.parent!r} is not a slot to search by")
        for name, slot in self.slots.items():
            if slot.applies_to and (self.parent is None or name == self.parent):
                raise ValueError(f"slots.{name}.applies_to: needs another slot to be named as `parent`")
        return self

    @property
    def columns(self) -> Mapping[str, Slot]:
        """The slots that are read from the table."""
        return {**self.slots, **self.untracked} if self.untracked else self.slots

    def of_kind(self, *kinds: str) -> list[str]:
        return [name for name, slot in self.columns.items() if slot.kind in kinds]

    def as_written(self, **options: Any) -> dict[str, Any]:
        """With all its slots together, as in a file. The options are those of `model_dump`."""
        slots = {name: slot.model_dump(**options) for name, slot in {**self.columns, **self.inputs}.items()}
        return self.model_dump(**options) | {"slots": slots}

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
                kind="text" if name == NAME else next(kind for kind in KINDS if KINDS[kind].fits(values)),
                values=tuple(values),
            )
            for name, values in informable.items()
        }
        slots |= {name: Slot(role="detail") for name in self.requestable if name not in slots}
        return Ontology(entity=self.type, slots=slots)


def read_ontology(path: Path) -> Ontology:
    """Read our TOML, or the JSON of DSTC or PyDial."""
    is_table = DomainError(
        f"{path} is a table, not an ontology: make a domain of it with"
        f" `dialog-manager domain init {shlex.quote(str(path))} --out FOLDER`, and give that folder"
    )
    if _TABLE_FILE.fullmatch(path.suffix):
        raise is_table
    text = read_text(path, DomainError)
    try:
        if path.suffix.lower() == ".json":
            if not isinstance(data := orjson.loads(text), dict) or not data.keys() & {
                "informable",
                "requestable",
            }:
                raise is_table
            return _PublishedOntology.model_validate(data).converted()
        # Up to 0.2.0 `domain init` did not ask for screening, and its files are known by its comments.
        return Ontology.model_validate({"screened": bool(_BY_INIT.search(text))} | tomllib.loads(text))
    except ValidationError as error:
        raise DomainError(f"{path}: {explain(error)}") from error
    except ValueError as error:
        raise DomainError(f"{path}: {error}") from error
    except RecursionError:
        raise DomainError(f"{path}: its brackets are nested too deeply") from None
