"""`dialog-manager report` and `dialog-manager mask`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import orjson
from typer import Option

from dialog_manager.cli import options
from dialog_manager.cli.output import Skipped
from dialog_manager.errors import DialogManagerError, LogError


def report(
    logs: options.Logs,
    html: Annotated[
        Path | None, Option(metavar="REPORT.html", help="Also write a page, with the calls behind each line.")
    ] = None,
    top: Annotated[int, Option(min=1, max=1000, help="How many things to mend are listed.")] = 15,
    propose: Annotated[
        bool, Option("--propose", help="Print only the lines that it proposes for examples.txt, all of them.")
    ] = False,
    mask: options.MaskCallers = True,
    domain: options.MaskedDomain = None,
    json: options.Json = False,
) -> None:
    """Show how the calls went, and what to mend first."""
    from dialog_manager.files import replacing
    from dialog_manager.frontends.report_view import HTML_REPORT, example_lines, report_lines, report_page
    from dialog_manager.logs.corpus import read_logs
    from dialog_manager.review.report import Report

    skip = Skipped()
    if propose and json:
        raise DialogManagerError("give --propose or --json; the JSON holds the proposals too")
    if html:
        HTML_REPORT.check(html)
    whole = Report(options.masking(domain, name="[name]", phone="[phone]") if mask else None)
    write, opening = sys.stdout.buffer.write, b'{"calls":[\n'
    for call in read_logs(logs, on_error=skip):
        line = whole.add(call)
        if json:  # a call at a time, so that they need not fit in memory
            write(opening + orjson.dumps(line))
            opening = b",\n"
    document = whole.document(top)
    if json and opening == b",\n":
        write(b"\n]," + orjson.dumps(document | {"skipped": skip.count})[1:] + b"\n")
    if not document["dialogues"]:
        raise LogError("no call in the logs has its replies; `pipe --log` and `dialogues export` write them")
    if propose:
        for text in example_lines(each._asdict() for each in whole.proposals.ranked()):
            print(text)
    elif not json:
        print(*report_lines(document), sep="\n")
    if html:
        with replacing(html, HTML_REPORT) as file:
            file.write(report_page(document).encode())
    skip.refuse("the rest is in the report")


def mask(
    logs: options.Logs,
    out: Annotated[Path | None, Option(help="Write the log here. Default: standard output.")] = None,
    domain: options.MaskedDomain = None,
) -> None:
    """Copy turn logs with stand-ins for callers' names and phone numbers."""
    from dialog_manager.files import replacing
    from dialog_manager.logs.corpus import read_logs
    from dialog_manager.logs.log_writer import TURN_LOG
    from dialog_manager.logs.turn_log import Turn

    if out and any(out.resolve().is_relative_to(log.resolve()) for log in logs):
        raise LogError(f"{out} is among the logs; masking cannot be undone, so give another file")
    masked = options.masking(domain)
    with replacing(out, TURN_LOG) if out else nullcontext(sys.stdout.buffer) as file:
        for call in map(masked, read_logs(logs)):
            if call.is_call:
                raise LogError(f"{call.place} is a DSTC call, and only turn logs can be masked")
            records = (Turn(call.id, 0), *(turn for turn in call.records if turn.turn))
            file.writelines(turn.to_json() + b"\n" for turn in records)
