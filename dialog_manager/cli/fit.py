"""`dialog-manager fit`."""

import shlex
import sys
import time
from pathlib import Path
from typing import Annotated

from typer import Option

from dialog_manager.cli import options
from dialog_manager.cli.output import print_json
from dialog_manager.errors import DialogManagerError, LogError
from dialog_manager.frontends.terminal import printable

_ROWS = {
    "goal_acc": "joint goal accuracy",
    "goal_l2": "joint goal L2",
    "method_l2": "method L2",
    "requested_l2": "requested L2, summed",
}


def fit(
    logs: options.Logs,
    out: Annotated[Path, Option(metavar="FILE", help="The parameter file to write.")],
    tracker: Annotated[str, Option(help="his, his-plus, buds or buds-plus.")] = "his-plus",
    errors: Annotated[
        bool, Option("--errors", help="Fit the simulator's errors, and no tracker. Labels need their acts.")
    ] = False,
    asr: Annotated[bool, Option("--asr", help="Also learn from the logs' ASR lists.")] = False,
    start: Annotated[
        str | None, Option(help="Go on from this tracker or parameter file. Best where logs are few.")
    ] = None,
    passes: Annotated[
        int | None, Option(min=0, max=10_000, help="Over the logs, at most. 0 stops after pre-training.")
    ] = None,
    restarts: Annotated[
        int | None,
        Option(min=1, max=10_000, help="Starts to try; the best is kept. Default: 3 for his, else 1."),
    ] = None,
    credit: Annotated[str | None, Option(help="Whose data the logs are, to be noted in the file.")] = None,
    domain: options.LoggedDomain = None,
    database: options.Database = None,
    seed: options.Seed = 0,
    json: options.Json = False,
) -> None:
    """Learn a tracker, or a simulated recogniser, from labelled logs."""
    from dialog_manager.domain.domain import Domain
    from dialog_manager.engine.corpus_domain import domain_of
    from dialog_manager.learning.errors import fit_errors
    from dialog_manager.learning.trackers import fitting
    from dialog_manager.learning.trackers.output import save
    from dialog_manager.logs.corpus import read_logs
    from dialog_manager.logs.scoring.alignment import refuse
    from dialog_manager.parameters import FITTED, ParameterFile

    def progress(attempt: int, number: int, cost: float) -> None:
        print(f"start {attempt}, pass {number}: objective {cost:.4f}", file=sys.stderr)

    if errors and (asr or any(each is not None for each in (start, passes, restarts))):
        raise DialogManagerError(
            "--asr, --start, --passes and --restarts are for a tracker, not for --errors"
        )
    started = time.perf_counter()
    chosen = fitting.Options(tracker, asr, seed, passes, restarts, start)
    FITTED.check(out)
    faults: list[LogError] = []
    dialogues = list(read_logs(logs, labels=True, on_error=faults.append))
    refuse([str(fault) for fault in faults], "nothing was fitted")
    loaded = Domain.load(domain or domain_of(dialogues), database)
    # Names only: the file may be passed on, and paths and database URLs are private.
    words = [
        "dialog-manager",
        "fit",
        *(path.name for path in logs),
        *(["--errors"] if errors else ["--tracker", tracker]),
    ]
    words += ["--asr"] * asr
    given = {"domain": domain and Path(domain).name, "start": start and Path(start).name}
    for name, value in {**given, "passes": passes, "restarts": restarts, "seed": seed}.items():
        words += [] if value is None else [f"--{name}", str(value)]
    recipe = {"command": printable(shlex.join([*words, "--out", out.name])), "seed": seed}
    recipe |= {"credit": printable(credit)} if credit else {}
    if errors:
        part = fit_errors(loaded, dialogues)
        ParameterFile(recipe=recipe | {"dialogues": len(dialogues)}, errors=part).save(out, FITTED)
        rate = float(part.tables["rate"][0])
        if json:
            return print_json({"out": printable(str(out)), "dialogues": len(dialogues), "error_rate": rate})
        return print(
            f"The top hypothesis is wrong in {rate:.0%} of turns. Use --errors {printable(str(out))}."
        )
    fitted = fitting.fit(loaded, dialogues, chosen, progress)
    counts = {"dialogues": len(dialogues), "turns": fitted.turns}
    save(out, loaded, fitted.part, recipe | counts)
    seconds = time.perf_counter() - started
    if json:
        results = {"before": fitted.before, "after": fitted.after, "costs": fitted.costs}
        about = {"tracker": tracker, "out": printable(str(out)), "parameters": fitted.parameters}
        print_json({**about, **counts, **results, "seconds": seconds})
        return
    print(f"Fitted {tracker} to {fitted.turns:,} turns of {len(dialogues):,} dialogues in {seconds:.0f} s.")
    print(f"\n{'On the training turns':<24}{'before':>8}{'after':>8}")
    for key, title in _ROWS.items():
        print(f"{title:<24}{fitted.before[key]:8.3f}{fitted.after[key]:8.3f}")
    print(f"\nUse it with --tracker {printable(shlex.quote(str(out)))}; judge it by `score` on other logs.")
