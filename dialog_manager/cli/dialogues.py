"""`dialogues list`, `dialogues export` and `dialogues delete`."""

import sys
from contextlib import nullcontext
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from dialog_manager.cli import options
from dialog_manager.cli.output import print_json
from dialog_manager.cli.serve import Name, StoreUrl
from dialog_manager.errors import DialogManagerError
from dialog_manager.files import replacing
from dialog_manager.frontends.terminal import printable

if TYPE_CHECKING:
    from dialog_manager.engine.store import Selection, Store

app = typer.Typer(no_args_is_help=True, help="List, export or delete the dialogues that a server has stored.")

SessionId = Annotated[str | None, Argument(metavar="[SESSION]", help="Only those under this session id.")]
Domain = Annotated[str | None, Option(help="Only this domain's, with --database as it was served.")]
Owner = Annotated[str | None, Option(help="Only this caller's, as `dialogues list` shows it.")]


@app.command("list")
def list_(
    session: SessionId = None,
    store: StoreUrl = None,
    domain: Domain = None,
    database: options.Database = None,
    name: Name = None,
    owner: Owner = None,
    json: options.Json = False,
) -> None:
    """Show the stored dialogues, oldest first."""
    opened, selection = _chosen(session, store, domain, database, name, owner)
    entries = list(opened.entries(selection))
    if json:
        return print_json({"dialogues": [asdict(entry) for entry in entries]})
    if not entries:
        return print("No dialogues.", file=sys.stderr)
    rows = [("Session", "Turns", "State", "Last turn", "Owner", "Domain")]
    for entry in entries:
        state, when = "open" if entry.open else "over", f"{datetime.fromtimestamp(entry.updated):%F %T}"
        shown = printable(entry.session).replace("\n", "\\n")
        rows.append((shown, str(entry.turns), state, when, entry.owner, printable(entry.domain)))
    widths = [min(40, max(map(len, column))) for column in zip(*rows)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())


@app.command()
def export(
    session: SessionId = None,
    out: Annotated[Path | None, Option(help="Write the log here. Default: standard output.")] = None,
    store: StoreUrl = None,
    domain: Domain = None,
    database: options.Database = None,
    name: Name = None,
    owner: Owner = None,
) -> None:
    """Write stored dialogues as a turn log, which `replay` takes."""
    opened, selection = _chosen(session, store, domain, database, name, owner)
    domains = {entry.domain for entry in opened.entries(selection) if entry.turns}
    if not domains:
        raise DialogManagerError(
            f"no such dialogue in {opened.location}; `dialogues list` shows what is there"
        )
    if len(domains) > 1:
        raise DialogManagerError(f"a log is of one domain; choose with --name: {', '.join(sorted(domains))}")
    if out and out.resolve() == Path(opened.location).resolve():
        raise DialogManagerError(f"cannot write {out}: it is the store")
    with replacing(out) if out else nullcontext(sys.stdout.buffer) as file:
        file.writelines(opened.export(selection))


@app.command()
def delete(
    session: SessionId = None,
    everything: Annotated[
        bool, Option("--all", help="Delete every dialogue that the options leave.")
    ] = False,
    store: StoreUrl = None,
    domain: Domain = None,
    database: options.Database = None,
    name: Name = None,
    owner: Owner = None,
    json: options.Json = False,
) -> None:
    """Delete stored dialogues for good."""
    if session is None and not everything:
        raise DialogManagerError("give a session id, or --all")
    opened, selection = _chosen(session, store, domain, database, name, owner)
    if not everything:
        holders = {(entry.domain, entry.owner) for entry in opened.entries(selection)}
        if not holders:
            raise DialogManagerError(f"no dialogue {session!r} in {opened.location}")
        if len(holders) > 1:
            raise DialogManagerError(
                f"{len(holders)} callers or domains have a session {session!r}; "
                "choose with --owner and --name, or give --all"
            )
    count = opened.delete(selection)
    if json:
        return print_json({"deleted": count})
    print(f"Deleted {count:,} dialogue{'' if count == 1 else 's'}.")


def _chosen(
    session: str | None,
    store: str | None,
    domain: str | None,
    database: str | None,
    name: str | None,
    owner: str | None,
) -> "tuple[Store, Selection]":
    from dialog_manager.engine.store import Selection, Store

    if name is None and (domain or database):
        from dialog_manager.frontends.service import domain_name

        name = domain_name(domain or "town-info", database)
    return Store(store, create=False), Selection(domain=name, owner=owner, session=session)
