"""`actions list` and `actions delete`."""

import sys
from datetime import datetime
from typing import Annotated

import typer
from typer import Argument

from dialog_manager.cli import options
from dialog_manager.cli.output import print_json
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import aligned

app = typer.Typer(
    no_args_is_help=True, help="List or delete the bookings and other actions kept in the store."
)


@app.command("list")
def list_(store: options.Store = None, json: options.Json = False) -> None:
    """Show the actions that no function or webhook was given for, oldest first."""
    from dialog_manager.store.actions import kept
    from dialog_manager.store.database import StoreDatabase

    actions = kept(StoreDatabase(store, create=False))
    if json:
        return print_json({"actions": actions})
    if not actions:
        return print("No actions.", file=sys.stderr)
    rows = [("Reference", "Made", "Action", "Values")]
    for each in actions:
        values = ", ".join(f"{name}: {value}" for name, value in each["values"].items())
        rows.append(
            (each["reference"], f"{datetime.fromtimestamp(each['made']):%F %R}", each["name"], values)
        )
    print(*aligned(rows, widest=400), sep="\n")


@app.command()
def delete(
    reference: Annotated[str, Argument(help="As `actions list` shows it.")], store: options.Store = None
) -> None:
    """Delete one for good."""
    from dialog_manager.store import actions
    from dialog_manager.store.database import StoreDatabase

    opened = StoreDatabase(store, create=False)
    if not actions.delete(opened, reference):
        raise DialogManagerError(f"no action {reference!r} in {opened.location}")
    print(f"Deleted {reference.upper()}.")
