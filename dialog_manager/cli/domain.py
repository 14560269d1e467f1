"""`domain init`, `domain check` and `domain learn`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from dialog_manager.acts import Item
from dialog_manager.cli import options
from dialog_manager.cli.output import MISTAKE, print_json
from dialog_manager.errors import DomainError
from dialog_manager.frontends.terminal import printable

if TYPE_CHECKING:
    from dialog_manager.importing.folder import NewDomain

app = typer.Typer(no_args_is_help=True, help="Make a domain from a table, check it, or teach it words.")


def _guess(text: str, metavar: str = "COLUMN") -> Any:
    return Option(help=text, metavar=metavar, rich_help_panel="In place of a guess (repeat for more columns)")


@app.command()
def init(
    sources: Annotated[
        list[str],
        Argument(
            metavar="TABLE...",
            help="CSV, TSV, xlsx, JSON, JSON lines, SQLite or a SQLAlchemy URL. Each of several is a task.",
        ),
    ],
    out: Annotated[Path, Option(help="The folder to write ontology.toml into.")],
    table: Annotated[str | None, Option(help="The table or worksheet, where there are several.")] = None,
    copy: Annotated[
        bool, Option("--copy", help="Copy a table file into the folder, and use the copy.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace an ontology that has been edited.")] = False,
    name: Annotated[list[str] | None, _guess("Names the rows. Several are joined.")] = None,
    ask: Annotated[list[str] | None, _guess("The system asks for these, and no others.")] = None,
    search: Annotated[list[str] | None, _guess("Users may search by it.")] = None,
    detail: Annotated[list[str] | None, _guess("Users may only ask about it.")] = None,
    ignore: Annotated[list[str] | None, _guess("Leave it out.")] = None,
    text: Annotated[list[str] | None, _guess("It holds text.")] = None,
    number: Annotated[list[str] | None, _guess("It holds numbers.")] = None,
    boolean: Annotated[list[str] | None, _guess("It holds yes or no.")] = None,
    separator: Annotated[
        list[str] | None, _guess("Its cells hold several values. With no mark, they are one.", "COLUMN=MARK")
    ] = None,
    parent: Annotated[str | None, _guess("Its value decides which other columns apply. '' for none.")] = None,
    entity: Annotated[str | None, _guess("What one row is called.", "NOUN")] = None,
    decimal: Annotated[str | None, _guess("The decimal mark: . or ,", "MARK")] = None,
    json: options.Json = False,
) -> None:
    """Work out an ontology for a table, and write it into a folder that --domain takes."""
    from dialog_manager.importing.folder import make_domain, make_tasks
    from dialog_manager.importing.guess import Choices

    if decimal not in (None, ".", ","):
        raise DomainError(f"--decimal takes . or , and not {decimal!r}")
    if any("=" not in pair for pair in separator or ()):
        raise DomainError("--separator takes a column and a mark, as in 'drinks=;'")
    choices = Choices(
        name=name or (),
        roles=_by_column(ask=ask, search=search, detail=detail, ignore=ignore),
        kinds=_by_column(text=text, number=number, boolean=boolean),
        separators=dict(pair.rpartition("=")[::2] for pair in separator or ()),
        parent=parent,
        entity=entity,
        decimal="," if decimal == "," else "." if decimal else None,
    )
    if not sources[1:]:
        made = make_domain(sources[0], out, choices, table=table, copy=copy, force=force)
        if json:
            return print_json(_described(made))
        _show(made)
    elif table or choices != Choices():
        raise DomainError(
            "those options are for one table: run this without"
            f" them, then again for one table with --out {out}/TASK"
        )
    else:
        tasks = make_tasks(sources, out, copy=copy, force=force)
        if json:
            return print_json({"tasks": {task: _described(made) for task, made in tasks.items()}})
        for at, (task, made) in enumerate(tasks.items()):
            print(printable("\n" * bool(at) + f"Task {task}"))
            _show(made)
    print(
        printable(
            f"\nWrote {out / 'ontology.toml'}. Next: dialog-manager chat --domain {shlex.quote(str(out))}"
        )
    )


def _described(made: "NewDomain") -> dict[str, Any]:
    ontology = made.ontology.as_written(exclude_none=True)
    return {"rows": len(made.venues), "ontology": ontology, "left_out": made.left_out, "notes": made.notes}


def _by_column(**flags: list[str] | None) -> dict[str, Any]:
    chosen: dict[str, str] = {}
    for flag, columns in flags.items():
        for column in columns or ():
            if chosen.setdefault(column, flag) != flag:
                raise DomainError(f"{column!r} is given to both --{chosen[column]} and --{flag}")
    return chosen


def _show(made: "NewDomain") -> None:
    from rich.console import Console
    from rich.table import Table

    from dialog_manager.domain.kinds import KINDS

    ontology = made.ontology
    grid = Table("slot", "role", "kind", "values", box=None, pad_edge=False)
    for name, slot in ontology.columns.items():
        kind = [KINDS[slot.kind].title, slot.unit and f"({slot.unit})"]
        values = KINDS[slot.kind].summary(made.venues.columns[name])
        if made.venues.columns[name].has_lists:
            kind.append("list")
        if slot.applies_to:
            values += f"; only for {', '.join(slot.applies_to)}"
        if name == "name" and (slot.column or slot.followed_by):
            name += f" ({' + '.join((slot.column or name, *slot.followed_by))})"
        grid.add_row(*map(printable, (name, slot.role, " ".join(filter(None, kind)), values)))
    where = f"{ontology.table!r} in {ontology.database}" if ontology.table else ontology.database
    print(printable(f"Read {len(made.venues):,} rows from {where}. One row is one {ontology.entity}.\n"))
    Console(markup=False, emoji=False, highlight=False).print(grid)
    print("\nask: the system asks for it. search: users may search by it. detail: they may ask about it.")
    heard = [
        slot.column or name for name, slot in ontology.columns.items() if name not in made.venues.withheld
    ]
    heard += [column for slot in ontology.columns.values() for column in slot.followed_by]
    print(
        printable(f"\nAny caller can hear these columns, for every row: {', '.join(dict.fromkeys(heard))}.")
    )
    print("To keep one from them, run this again with --ignore COLUMN.")
    if made.left_out:
        print(
            printable(f"Left out: {', '.join(f'{column} ({why})' for column, why in made.left_out.items())}.")
        )
        print("To let callers hear one, give --detail COLUMN or --search COLUMN.")
    for note in made.notes:
        print(printable(f"Note: {note}."))


@app.command()
def check(
    folder: Annotated[str | None, Argument(metavar="[DOMAIN]", help="The same as --domain.")] = None,
    domain: options.Domain = options.DEFAULT_DOMAIN,
    database: options.Database = None,
    json: options.Json = False,
) -> None:
    """Find what is wrong with a domain, and suggest the fix. Exits with 2 if there is an error."""
    from dialog_manager.importing.check import check_domain
    from dialog_manager.language.wording import wording_faults

    findings = check_domain(folder or domain, database, wording_faults)
    if json:
        print_json({"findings": [asdict(finding) for finding in findings]})
    else:
        for finding in findings:
            print(printable(f"{finding.level}: {finding.message}"))
        if not findings:
            print(printable(f"Nothing is wrong with {folder or domain}."))
    if any(finding.level == "error" for finding in findings):
        raise typer.Exit(MISTAKE)


@app.command()
def learn(
    folder: Annotated[str | None, Argument(metavar="[DOMAIN]", help="The same as --domain.")] = None,
    domain: options.Domain = options.DEFAULT_DOMAIN,
    json: options.Json = False,
) -> None:
    """Fit understanding to the examples.txt in a domain's folder, whose lines are `words => act`."""
    from dialog_manager.learning.understanding.teaching import teach

    taught = teach(folder or domain)
    if json:
        return print_json({"tasks": [each.summary() for each in taught]})
    for each in taught:
        learnt = each.fitted.adaptation
        print(f"Examples: {each.examples:,}. Understood already: {each.fitted.right_before:,}.")
        for phrase in learnt.phrases:
            print(printable(f'  "{phrase.words}" now means {Item(phrase.slot, phrase.value)}'))
        if learnt.sentences:
            print(f"  Known only word for word: {len(learnt.sentences):,}. More like them would help.")
        for example in each.fitted.still_wrong:
            print(printable(f'  Still misread, since the examples disagree: "{example.text}"'))
        print(printable(f"Wrote {each.path}."))
