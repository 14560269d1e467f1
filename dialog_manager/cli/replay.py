"""`dialog-manager replay`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import orjson
from typer import Option

from dialog_manager.cli import options
from dialog_manager.cli.output import Skipped, complain, progress_bar
from dialog_manager.errors import LogError
from dialog_manager.frontends.terminal import printable

if TYPE_CHECKING:
    from dialog_manager.engine.replay import ReplayedTurn, Tally
    from dialog_manager.logs.dialogue import Dialogue

FEW = 5


def replay(
    logs: options.Logs,
    out: Annotated[Path | None, Option(metavar="TRACK.json", help="Write DSTC tracker output.")] = None,
    asr: Annotated[bool, Option("--asr", help="Also use the logs' ASR lists.")] = False,
    afresh: Annotated[
        bool, Option("--afresh", help="Understand the logged words again, and show the turns that differ.")
    ] = False,
    session: Annotated[
        list[str] | None, Option(metavar="ID", help="Replay only this session. May be repeated.")
    ] = None,
    turns: Annotated[
        bool | None,
        Option("--turns/--summary", help=f"Show each turn, or not. Default: for up to {FEW} dialogues."),
    ] = None,
    domain: options.LoggedDomain = None,
    database: options.Database = None,
    policy: options.Policy = None,
    tracker: options.Tracker = None,
    seed: options.UnusedSeed = 0,
    json: options.Json = False,
) -> None:
    """Run logged dialogues through a tracker and a policy."""
    from dialog_manager.compiled import live
    from dialog_manager.engine import replay as engine
    from dialog_manager.engine.corpus_domain import domain_of, unnamed_domain
    from dialog_manager.engine.manager import DialogManager
    from dialog_manager.logs.corpus import read_logs
    from dialog_manager.logs.tracker_output import TRACKER_OUTPUT, write_tracker_output

    skip = Skipped()
    if out:
        TRACKER_OUTPUT.check(out)
    with ExitStack() as stack:
        dialogues = _with_progress(stack, read_logs(logs, on_error=skip), logs, shown=not (turns or afresh))
        dialogues = (each for each in dialogues if not session or each.id in session)
        first = list(islice(dialogues, FEW + 1))
        if not first:
            raise LogError(
                f"no session {' or '.join(session)} in the logs" if session else "nothing to replay"
            )
        if turns is None and len(first) <= FEW and not afresh:
            turns = True
            stack.close()  # all is read, so the bar has no more to tell
        if len(first) > FEW:
            live.load_at_once()
        chosen = domain or domain_of(first)
        setup = DialogManager.load(chosen, database, policy, tracker).setup
        if not setup.domain.venues.keys:
            complain("The domain has no venues, so the policy can offer none; give --database to see offers.")
        write = stack.enter_context(write_tracker_output(out, logs[0].stem)) if out else None
        tally, missing = engine.Tally(), dict.fromkeys(session or ())
        report = _JsonReport() if json else _TextReport()
        for dialogue in chain(first, dialogues):
            if domain is None and dialogue.is_call and not isinstance(chosen, Path):
                raise unnamed_domain(dialogue)
            missing.pop(dialogue.id, None)
            try:
                replayed = engine.replay(setup, dialogue, asr=asr, afresh=afresh)
            except LogError as error:
                skip(error)
                continue
            tally.add(replayed)
            if write:
                write(dialogue.id, (turn.output for turn in replayed))
            if turns:
                report.dialogue(dialogue, replayed)
            elif afresh and turns is None:
                if changed := [t for t in replayed if t.is_read_otherwise or t.is_answered_otherwise]:
                    report.dialogue(dialogue, changed)
    for each in missing:
        skip(LogError(f"no session {each} in the logs"))
    report.summary(tally, skip.count, setup.policy.name, setup.tracker_title)
    skip.refuse("the rest was replayed")


def _with_progress(
    stack: ExitStack, dialogues: Iterator["Dialogue"], logs: list[Path], shown: bool
) -> Iterator["Dialogue"]:
    if not (shown and sys.stderr.isatty()):
        return dialogues
    from dialog_manager.logs.corpus import count_dialogues

    bar = stack.enter_context(progress_bar())
    return iter(bar.track(dialogues, count_dialogues(logs), description="Replaying"))


class _TextReport:
    _detailed = False

    def dialogue(self, dialogue: "Dialogue", turns: list["ReplayedTurn"]) -> None:
        from dialog_manager.frontends.replay_view import dialogue_lines

        self._detailed = True
        print(*dialogue_lines(dialogue, turns), sep="\n")

    def summary(self, tally: "Tally", skipped: int, policy: str, tracker: str) -> None:
        from dialog_manager.frontends.replay_view import summary_lines

        print(*summary_lines(tally, policy, tracker, actions=not self._detailed), sep="\n")


class _JsonReport:
    """One document, printed a dialogue at a time, so that a corpus need not fit in memory."""

    _begun = False

    def dialogue(self, dialogue: "Dialogue", turns: list["ReplayedTurn"]) -> None:
        entry = {
            "session": dialogue.id,
            "place": printable(dialogue.place),
            "turns": [turn.to_dict() for turn in turns],
        }
        self._write(b",\n" if self._begun else b'{"replayed":[\n', orjson.dumps(entry))
        self._begun = True

    def summary(self, tally: "Tally", skipped: int, policy: str, tracker: str) -> None:
        counts: dict[str, Any] = vars(tally) | {"actions": dict(tally.actions.most_common())}
        document = orjson.dumps(counts | {"skipped": skipped, "policy": policy, "tracker": tracker})
        self._write(b"\n]," if self._begun else b"{", document[1:], b"\n")

    def _write(self, *parts: bytes) -> None:
        sys.stdout.buffer.write(b"".join(parts))
