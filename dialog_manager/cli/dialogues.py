"""`dialogues list`, `dialogues export` and `dialogues delete`."""

import sys
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from dialog_manager.cli import options
from dialog_manager.cli.groups import with_groups
from dialog_manager.cli.output import print_json
from dialog_manager.errors import DialogManagerError
from dialog_manager.files import replacing
from dialog_manager.frontends.terminal import aligned

if TYPE_CHECKING:
    from dialog_manager.store.dialogues import Selection, Store

app = typer.Typer(no_args_is_help=True, help="List, export or delete the dialogues that a server has stored.")


@dataclass(frozen=True)
class Which:
    session: Annotated[
        str | None, Argument(metavar="[SESSION]", help="Only those under this session id.")
    ] = None
    store: options.Store = None
    domain: Annotated[
        str | None,
        Option(callback=options.not_a_table, help="Only this domain's, with --database as it was served."),
    ] = None
    database: options.Database = None
    name: options.StoredName = None
    owner: Annotated[str | None, Option(help="Only this caller's, as `dialogues list` shows it.")] = None

    def open(self) -> "tuple[Store, Selection]":
        from dialog_manager.store.dialogues import Selection, Store

        name = self.name
        if name is None and (self.domain or self.database):
            from dialog_manager.frontends.service import domain_name

            name = domain_name(self.domain or options.DEFAULT_DOMAIN, self.database)
        return Store(self.store, create=False), Selection(domain=name, owner=self.owner, session=self.session)


@app.command("list")
@with_groups
def list_(which: Which, json: options.Json = False) -> None:
    """Show the stored dialogues, oldest first."""
    opened, selection = which.open()
    entries = list(opened.entries(selection))
    if json:
        return print_json({"dialogues": [asdict(entry) for entry in entries]})
    if not entries:
        return print("No dialogues.", file=sys.stderr)
    rows = [("Session", "Turns", "State", "Last turn", "Owner", "Domain")]
    for entry in entries:
        state, when = "open" if entry.open else "over", f"{datetime.fromtimestamp(entry.updated):%F %T}"
        rows.append((entry.session, str(entry.turns), state, when, entry.owner, entry.domain))
    print(*aligned(rows, widest=40), sep="\n")


@app.command()
@with_groups
def export(
    which: Which,
    out: Annotated[Path | None, Option(help="Write the log here. Default: standard output.")] = None,
) -> None:
    """Write stored dialogues as a turn log, which `replay` takes."""
    from dialog_manager.logs.log_writer import TURN_LOG

    opened, selection = which.open()
    domains = {entry.domain for entry in opened.entries(selection) if entry.turns}
    if not domains:
        raise DialogManagerError(
            f"no such dialogue in {opened.location}; `dialogues list` shows what is there"
        )
    if len(domains) > 1:
        raise DialogManagerError(f"a log is of one domain; choose with --name: {', '.join(sorted(domains))}")
    with replacing(out, TURN_LOG) if out else nullcontext(sys.stdout.buffer) as file:
        file.writelines(opened.export(selection))


@app.command()
@with_groups
def delete(
    which: Which,
    everything: Annotated[
        bool, Option("--all", help="Delete every dialogue that the options leave.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Delete stored dialogues for good."""
    if which.session is None and not everything:
        raise DialogManagerError("give a session id, or --all")
    opened, selection = which.open()
    if not everything:
        holders = {(entry.domain, entry.owner) for entry in opened.entries(selection)}
        if not holders:
            raise DialogManagerError(f"no dialogue {which.session!r} in {opened.location}")
        if len(holders) > 1:
            raise DialogManagerError(
                f"{len(holders)} callers or domains have a session {which.session!r}; "
                "choose with --owner and --name, or give --all"
            )
    count = opened.delete(selection)
    if json:
        return print_json({"deleted": count})
    print(f"Deleted {count:,} dialogue{'' if count == 1 else 's'}.")
