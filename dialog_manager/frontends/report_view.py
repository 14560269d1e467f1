"""A report as plain text, and as one HTML file that needs no network and runs no script."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import groupby
from typing import Any

from dialog_manager.files import FileKind
from dialog_manager.frontends.terminal import aligned, bar, one_line, printable

Document = Mapping[str, Any]

_OPENING = '<!doctype html>\n<html lang="en" data-made-by="dialog-manager report">'
HTML_REPORT = FileKind("a report", lambda opening: opening.startswith(_OPENING.encode()), private=True)

_KINDS = {
    "ignored": ("wish ignored", "Add a column, a value or a synonym for it."),
    "not_understood": (
        "not understood",
        "Add these words as a synonym, to examples.txt, or as an example of one of your own answers.",
    ),
    "no_match": ("no match", "No row meets this search. Add one, or check the table's cells."),
    "action_failed": ("action failed", "Look at the function or webhook that carries it out."),
}
_CHECK_THEM = "Read them before you run `domain learn`: a caller may only have changed their mind."
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
:root { color-scheme: light dark; --good: #2e8b6b; --bad: #c8553d; --line: #8884 }
body { font: 16px/1.45 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2rem; font-size: 1.2rem }
details { border-top: 1px solid var(--line) }
summary, .head { display: grid; grid-template-columns: 1fr 22% 3.5rem 3.5rem; gap: .7rem; padding: .4rem 0;
  align-items: center }
summary { cursor: pointer }
summary > :first-child::before { content: "▸ " }
[open] > summary > :first-child::before { content: "▾ " }
summary, .call, pre { overflow-wrap: anywhere }
pre { white-space: pre-wrap }
.figure { text-align: right; font-variant-numeric: tabular-nums }
.bar { height: .8rem; background: var(--good) }
.lost { background: var(--bad) }
small, .head { opacity: .75; font-size: .85rem }
.call { margin: .6rem 0 1rem 1rem; padding-left: .8rem; border-left: 3px solid var(--line) }
.call p { margin: .1rem 0 }
.at-fault { background: #c8553d30 }
.plot { display: flex; gap: 2px; align-items: end; text-align: center; font-size: .7rem }
.plot > div { flex: 1; min-width: 0 }
"""


def _summary(report: Document) -> str:
    calls, ratings = report["dialogues"], report["ratings"]
    text = f"Calls: {calls:,}. Lost: {report['lost']:,} ({report['lost'] / calls:.0%}). "
    text += f"Turns a call: {report['turns'] / calls:.1f}. "
    text += f"Corrections a call: {report['corrections'] / calls:.2f}."
    if ratings["count"]:
        text += f" Rated: {ratings['count']:,}, with a mean of {ratings['mean']:.2f}."
    if report["unanswered"]:
        text += f" Left out, since the log lacks their replies: {report['unanswered']:,}."
    return text


def _title(outcome: str) -> str:
    return outcome.replace("_", " ")


def report_lines(report: Document) -> Iterator[str]:
    yield from (_summary(report), "")
    for outcome, count in report["outcomes"].items():
        share = count / report["dialogues"]
        yield f"  {_title(outcome):<12}{bar(share, 20)} {count:>7,} {share:>5.0%}"
    yield from _faults(report) if report["mend"] else ["\nNothing to mend was found."]
    if report["proposals"]:
        yield f"\nLines for examples.txt. {_CHECK_THEM}"
        yield from (f"  {line}" for line in example_lines(report["proposals"]))


def example_lines(proposals: Iterable[Document]) -> Iterator[str]:
    """As `domain learn` reads them."""
    for (evidence, calls), alike in groupby(proposals, lambda each: (each["evidence"], each["calls"])):
        yield f"# {evidence} in {calls:,} call{'s' * (calls > 1)}"
        yield from (printable(f"{each['words']} => {each['act']}") for each in alike)


def _faults(report: Document) -> Iterator[str]:
    yield "\nMend first"
    rows = [("Lost", "Calls", "Fault", "What", "For example")]
    for line in report["mend"]:
        what = line["what"] + (f" (+{more} like it)" if (more := len(line["wordings"]) - 1) else "")
        place = line["examples"][0]["place"]
        rows.append((f"{line['lost']:,}", f"{line['calls']:,}", _KINDS[line["kind"]][0], what, place))
    yield from (f"  {row}" for row in aligned(rows, widest=60))


def _call(call: Document) -> str:
    turns = "".join(
        f"<div{' class=at-fault' * turn['at_fault']}>"
        f"<p><b>Caller:</b> <bdi>{escape(turn['caller'])}</bdi></p>"
        f"<p><b>System:</b> <bdi>{escape(turn['system'])}</bdi></p></div>"
        for turn in call["turns"]
    )
    heading = escape(one_line(f"{call['session']}, {_title(call['outcome'])} ({call['place']})"))
    return f"<div class=call><small>{heading}</small>{turns}</div>"


def _row(title: str, share: float, lost: bool, figures: tuple[str, str], inside: str) -> str:
    drawn = f'<span class="bar{" lost" * lost}" style="width:{share:.1%}"></span>'
    return f"<details><summary><span>{title}</span>{drawn}{_figures(*figures)}</summary>{inside}</details>"


def _head(first: str, second: str) -> str:
    return f"<div class=head><i></i><i></i>{_figures(first, second)}</div>"


def _figures(*figures: str) -> str:
    return "".join(f"<span class=figure>{figure}</span>" for figure in figures)


def _parts(report: Document) -> Iterator[str]:
    yield f"<h1>How the calls went</h1><p>{_summary(report)}</p><h2>Outcomes</h2>{_head('Calls', 'Share')}"
    for outcome, count in report["outcomes"].items():
        share, calls = count / report["dialogues"], "".join(map(_call, report["examples"][outcome]))
        lost = outcome not in ("served", "booked")
        yield _row(_title(outcome).capitalize(), share, lost, (f"{count:,}", f"{share:.0%}"), calls)
    yield "<h2>Mend first</h2>" + (_head("Lost", "Calls") if report["mend"] else "<p>Nothing was found.</p>")
    for line in report["mend"]:
        kind, advice = _KINDS[line["kind"]]
        others = f" Also said as: {escape('; '.join(line['wordings'][1:]))}" * (len(line["wordings"]) > 1)
        yield _row(
            f"<bdi>{escape(line['what'])}</bdi> <small>{kind}</small>",
            line["lost"] / max(1, report["mend"][0]["lost"]),
            True,
            (f"{line['lost']:,}", f"{line['calls']:,}"),
            f"<p>{advice}{others}</p>{''.join(map(_call, line['examples']))}",
        )
    if lines := "\n".join(example_lines(report["proposals"])):
        yield f"<h2>Lines for examples.txt</h2><p>{_CHECK_THEM}</p><pre>{escape(lines)}</pre>"
    yield "<h2>Calls by their number of turns</h2><div class=plot>"
    lengths = report["lengths"]
    for turns, count in enumerate(lengths, 1):
        drawn = f'<div class=bar style="height:{8 * count / max(lengths):.2f}rem"></div>'
        yield f"<div>{count or ''}{drawn}<b>{turns}{'+' * (turns == len(lengths))}</b></div>"
    masked = "masked" if report["masked"] else "not masked"
    yield f"</div><p><small>Callers' names and phone numbers are {masked}.</small></p>"


def report_page(report: Document) -> str:
    return (
        f'{_OPENING}<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>How the calls went</title><style>{_STYLE}</style>\n"
        + "\n".join(_parts(report))
        + "\n</html>\n"
    )
