"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Domain = Annotated[
    str, Option(help="town-info, a domain folder, an ontology TOML, or a DSTC or PyDial ontology JSON.")
]
Database = Annotated[str | None, Option(help="A table file, a SQLite file or a SQLAlchemy URL.")]
Policy = Annotated[
    str | None,
    Option(help="A policy's name, a parameter file or module:attribute. Default: the best that fits."),
]
Tracker = Annotated[
    str | None,
    Option(help="A tracker's name, a parameter file or module:attribute. Default: the policy's own."),
]
Seed = Annotated[int, Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Logs = Annotated[
    list[Path], Argument(help="Turn logs, DSTC call folders or folders of them, or DSTC .flist files.")
]
UnusedSeed = Annotated[
    int, Option(min=0, help="Changes nothing here: the policy takes its best action, so no draw is made.")
]
Recogniser = Annotated[
    str | None, Option(help="pocketsphinx (the default), whisper, whisper:MODEL or module:attribute.")
]
Synthesiser = Annotated[
    str | None, Option(help="espeak (the default) or piper, either with :VOICE; or module:attribute.")
]
Log = Annotated[Path | None, Option(help="Add each turn to this turn log. What it holds is kept.")]
