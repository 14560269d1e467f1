"""The options that several commands take."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dialog_manager.errors import DialogManagerError
from dialog_manager.files import is_file

if TYPE_CHECKING:
    from dialog_manager.engine.manager import DialogManager
    from dialog_manager.review.masking import Masking

DEFAULT_DOMAIN = "town-info"
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".jsonl", ".db", ".sqlite", ".sqlite3")


def not_a_table(domain: str | None) -> str | None:
    if domain and domain.lower().endswith(_TABLE_SUFFIXES) and is_file(domain):
        raise DialogManagerError(
            f"{domain} is a table: run dialog-manager domain init {shlex.quote(domain)} --out FOLDER, "
            "and then give --domain FOLDER"
        )
    return domain


Domain = Annotated[
    str,
    Option(
        callback=not_a_table,
        help="town-info, a domain folder, an ontology TOML, or a DSTC or PyDial ontology JSON.",
    ),
]
LoggedDomain = Annotated[
    str | None,
    Option(
        callback=not_a_table,
        help="As for chat. Default: town-info, or for DSTC calls the corpus's ontology.",
    ),
]
Database = Annotated[
    str | None, Option(help="A table file, a SQLite file or a SQLAlchemy URL. Default: the domain's own.")
]
Policy = Annotated[
    str | None,
    Option(
        help="shared, handcrafted, enac, nbc, nabc, a parameter file or module:attribute. "
        "Default: the domain folder's policy.json, or shared."
    ),
]
Tracker = Annotated[
    str | None,
    Option(
        help="buds, buds-fitted, buds-plus, his, his-plus, focus, a parameter file or module:attribute. "
        "Default: the policy's own."
    ),
]
Understander = Annotated[
    str | None, Option(help="module:attribute, of your own reader of words. Default: the built-in one.")
]
Seed = Annotated[int, Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Logs = Annotated[
    list[Path], Argument(help="Turn logs, DSTC call folders or folders of them, or DSTC .flist files.")
]
UnusedSeed = Annotated[
    int, Option(min=0, help="Changes nothing here: the policy takes its best action, so no draw is made.")
]
Recogniser = Annotated[str | None, Option(help="whisper (the default), whisper:MODEL or module:attribute.")]
Synthesiser = Annotated[
    str | None, Option(help="espeak (the default) or piper, either with :VOICE; or module:attribute.")
]
Log = Annotated[Path | None, Option(help="Add each turn to this turn log. What it holds is kept.")]
MaskLog = Annotated[
    bool, Option("--mask", help="Hide names and phone numbers in the log. A call is written when it is over.")
]
MaskCallers = Annotated[bool, Option(help="Hide callers' names and phone numbers.")]
MaskedDomain = Annotated[
    str | None,
    Option(
        callback=not_a_table,
        help="It tells which inputs are names and phone numbers. Default: all but dates, times and counts.",
    ),
]
Store = Annotated[
    str | None,
    Option(
        metavar="URL",
        envvar="DIALOG_MANAGER_STORE",
        help="A SQLite file or a SQLAlchemy URL. Default: a private file in your data folder.",
    ),
]
StoredName = Annotated[
    str | None,
    Option(help="What the store calls this domain. Default: the places of its ontology and table."),
]


def masking(domain: str | None, **stand_ins: Any) -> "Masking":
    from dialog_manager.domain.domain import Domain
    from dialog_manager.review.masking import Masking

    return Masking(Domain.load(domain) if domain else None, **stand_ins)


@dataclass(frozen=True)
class Manager:
    domain: Domain = DEFAULT_DOMAIN
    database: Database = None
    policy: Policy = None
    tracker: Tracker = None
    understander: Understander = None

    def load(self) -> "DialogManager":
        from dialog_manager.engine.manager import DialogManager

        return DialogManager.load(self.domain, self.database, self.policy, self.tracker, self.understander)


@dataclass(frozen=True)
class Acting(Manager):
    """For the commands in which a dialogue may carry an action out."""

    action: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=WHO",
            help="Who carries an action out: module:function or a URL. Default: it is kept in the store.",
        ),
    ] = None
    action_timeout: Annotated[float, Option(metavar="SECONDS", help="How long an action may take.")] = 10.0
    store: Store = None

    def load(self) -> "DialogManager":
        from dialog_manager.engine.manager import DialogManager

        if any("=" not in pair for pair in self.action or ()):
            raise DialogManagerError("--action takes a name and who carries it out, as in book=mine:book")
        actions = dict(pair.partition("=")[::2] for pair in self.action or ())
        parts = self.domain, self.database, self.policy, self.tracker, self.understander
        return DialogManager.load(
            *parts, actions=actions, action_timeout=self.action_timeout, store=self.store
        )
