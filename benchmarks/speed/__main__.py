"""Times every feature through every interface, and prints the table of docs/speed.md.

It needs Linux, the `test` extra and espeak-ng. The rows on DSTC2 need DIALOG_MANAGER_CORPORA.
"""

import argparse
import compileall
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.checkout import HERE, Checkout
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.rows import ON_REQUEST, ROWS, Row
from benchmarks.timing import Cost

PAGE = HERE.root / "docs/speed.md"


def measured(row: Row, inputs: Inputs, checkouts: list[Checkout], runs: int) -> list[Cost]:
    """Each checkout's best. They take turns, so that a busy spell of the machine falls on all alike."""
    costs: dict[int, list[Cost]] = {}
    for _ in range(runs):
        for at, checkout in enumerate(checkouts):
            if not checkout.is_before(row.since):
                with checkout.entered():
                    costs.setdefault(at, []).append(row.measure(inputs))
    return list(map(min, costs.values()))


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def _duration(seconds: float) -> str:
    return f"{_rounded(seconds)} s" if seconds >= 0.1 else f"{_rounded(1e3 * seconds)} ms"


def _line(*cells: str) -> str:
    print(line := f"| {' | '.join(cells)} |", flush=True)
    return line


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="also time this other release")
    parser.add_argument("--runs", type=int, default=1, help="take the best of so many")
    parser.add_argument("--write", action="store_true", help="put the table into docs/speed.md")
    given = parser.parse_args()
    if unknown := set(given.rows) - (ROWS | ON_REQUEST).keys():
        parser.error(f"no row {', '.join(sorted(unknown))}; choose from {', '.join(ROWS | ON_REQUEST)}")
    if given.write and given.rows:
        parser.error("--write replaces the whole table, so it takes no rows")
    if given.beside and not (given.beside / "dialog_manager").is_dir():
        parser.error(f"{given.beside} is not a checkout of dialog-manager")
    if given.runs < 1:
        parser.error("--runs must be 1 or more")
    return given


def main() -> None:
    given = _options()
    checkouts = [HERE, *([Checkout(given.beside.resolve())] if given.beside else [])]
    for checkout in checkouts:
        compileall.compile_dir(checkout.root / "dialog_manager", quiet=2)  # as pip does when it installs
        with checkout.entered():
            subprocess.run([sys.executable, "-m", "dialog_manager.engine.warm"], check=True)
    others = [f"Against {checkout.version}" for checkout in checkouts[1:]]
    headings = ["Row", "Work", "Time", *others, "MB"]
    table = [_line(*headings), _line(*["---"] * len(headings))]
    failed = []
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(Path(folder), maker=checkouts[-1])
        for name in given.rows or ROWS:
            row = (ROWS | ON_REQUEST)[name]
            try:
                own, *beside = measured(row, inputs, checkouts, given.runs)
            except Exception as error:  # one row must not cost the run all the others
                print(f"{name} is left out: {error!r}", file=sys.stderr)
                failed.append(name)
                continue
            ratios = [f"{own.seconds / cost.seconds:.2f}" for cost in beside] or [""] * len(others)
            table.append(
                _line(f"`{name}`", row.title, _duration(own.seconds), *ratios, f"{own.megabytes:.0f}")
            )
    if given.write:
        page = PAGE.read_text("utf-8")
        PAGE.write_text(
            re.sub(r"(?m)^\| Row \|.*\n(\|.*\n)*", lambda _: "\n".join([*table, ""]), page), "utf-8"
        )
    if failed:
        sys.exit(f"The table lacks {', '.join(failed)}.")


if __name__ == "__main__":
    main()
