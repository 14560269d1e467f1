"""`dialog-manager test` and `dialog-manager script`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from dialog_manager.cli import options
from dialog_manager.cli.output import print_json
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.terminal import one_line

if TYPE_CHECKING:
    from dialog_manager.review.player import CheckFailedError, Player
    from dialog_manager.review.scripts import Script

FAILED = 1


def test(
    scripts: Annotated[list[Path], Argument(help="Files of scripts, or folders of such .txt files.")],
    choices: options.Manager,
    only: Annotated[
        str,
        Option(metavar="TEXT", help="Play only the scripts whose heading holds this.", show_default=False),
    ] = "",
    json: options.Json = False,
) -> None:
    """Play scripted conversations and check the replies. No action is really carried out."""
    from dialog_manager.domain.domain import Domain
    from dialog_manager.engine.effects import Performers
    from dialog_manager.engine.manager import DialogManager
    from dialog_manager.review.player import CheckFailedError, Player
    from dialog_manager.review.rows import DomainRows
    from dialog_manager.review.scripts import find_scripts

    chosen = [each for each in find_scripts(scripts) if only.casefold() in each.heading.casefold()]
    if not chosen:
        raise DialogManagerError(f"no script has {only!r} in its heading")
    domain = Domain.load(choices.domain, choices.database)
    pretence = Performers(domain.actions, dict.fromkeys(domain.actions, lambda _: None))
    manager = DialogManager(domain, choices.policy, choices.tracker, choices.understander, pretence)
    rows, failures = DomainRows(domain), []
    for each in chosen:
        player = Player(manager, rows)
        try:
            player.play(each)
        except CheckFailedError as error:
            failures.append(_failure(each, player, error))
            if not json:
                _print_failure(failures[-1])
    if json:
        print_json({"passed": len(chosen) - len(failures), "failed": len(failures), "failures": failures})
    else:
        print(f"{len(chosen) - len(failures):,} passed, {len(failures):,} failed.")
    if failures:
        raise typer.Exit(FAILED)


def _failure(played: "Script", player: "Player", error: "CheckFailedError") -> dict[str, Any]:
    from dialog_manager.acts import format_acts

    reply, heard = player.reply, player.replies[player.first].heard
    wishes = (
        f"{slot}={value}"
        for slot, values in reply.belief.goal.items()
        for value, p in values.items()
        if p > 0.5
    )
    return {
        "script": played.heading,
        "place": one_line(error.place),
        "transcript": player.transcript,
        "expected": error.expected,
        "heard": format_acts(heard[0].acts if heard else ()),
        "wants": ", ".join(wishes),
        "act": reply.act,
        "ignored": ", ".join(reply.ignored),
    }


def _print_failure(failure: dict[str, Any]) -> None:
    lines = [f"FAILED {failure['script']} ({failure['place']})"]
    lines += [f"    {line}" for line in failure["transcript"]]
    lines += [
        f"  {key:<9}{failure[key]}"
        for key in ("expected", "heard", "wants", "act", "ignored")
        if failure[key]
    ]
    print(*map(one_line, lines), "", sep="\n")


def script(
    logs: options.Logs,
    session: Annotated[
        list[str] | None,
        Option(metavar="ID", help="Only this session, or the call at this FILE:LINE. May be repeated."),
    ] = None,
    out: Annotated[Path | None, Option(help="Write them to this new file. Default: standard output.")] = None,
    mask: options.MaskCallers = True,
    domain: options.MaskedDomain = None,
) -> None:
    """Save logged calls as scripts for `test`."""
    from dialog_manager.files import FileKind, replacing
    from dialog_manager.logs.corpus import read_logs
    from dialog_manager.review.saving import script_lines

    masked = options.masking(domain)
    lines = [
        line
        for call in read_logs(logs)
        if not session or call.id in session or call.place in session
        for line in script_lines(masked(call) if mask else call, Path(domain or "").stem or "calls")
    ]
    if not lines:
        raise DialogManagerError(f"no session {' or '.join(session or ())} in the logs")
    if out is None:
        return print(*lines, sep="\n")
    # An earlier script has been edited by hand, so it is never replaced.
    with replacing(out, FileKind("empty", lambda _: False, private=True)) as file:
        file.write("\n".join(lines).encode())
