"""Times every feature through every interface, and prints the table of docs/speed.md.

It needs Linux, the `test` extra and espeak-ng.
"""

import argparse
import compileall
import re
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from benchmarks.speed.inputs import Figures, Input, MadeUp
from benchmarks.speed.rows import PEERS, ROWS
from dialog_manager.compiled.cache import PACKAGE
from dialog_manager.engine.warm import warm

PAGE = Path(__file__).parents[2] / "docs/speed.md"
HEADING = "| Row | Work | Input | Cold | Warm | Against | Peak memory |\n|---|---|---|---|---|---|---|"


def lines(names: list[str], inputs: dict[str, Input]) -> Iterator[str]:
    @cache
    def measured(name: str, size: str) -> Figures:
        return Figures(warm=PEERS[name]) if name in PEERS else ROWS[name].measure(inputs[size])

    for name in names:
        row = ROWS[name]
        for size in row.inputs:
            (cold, warm, megabytes), against = measured(name, size), ""
            if row.baseline:
                floor = measured(row.baseline, size)
                ratio = warm / floor.warm if row.unit else cold / floor.cold
                against = (
                    f"{_rounded(ratio)} × {row.baseline if row.baseline in PEERS else f'`{row.baseline}`'}"
                )
            cells = [
                *((f"`{name}`", row.title) if size == row.inputs[0] else ("", "")),
                inputs[size].title,
                "" if cold is None else f"{_rounded(cold)} s",
                "" if warm is None else f"{_duration(warm)} a {row.unit}",
                against,
                "" if megabytes is None else f"{megabytes:.0f} MB",
            ]
            yield f"| {' | '.join(cells)} |"


def _rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def _duration(seconds: float) -> str:
    return f"{_rounded(1e6 * seconds)} µs" if seconds < 1e-4 else f"{_rounded(1e3 * seconds)} ms"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(ROWS)}")
    parser.add_argument("--large", type=int, default=20_000, metavar="ROWS", help="of the large table")
    parser.add_argument("--write", action="store_true", help="put the table into docs/speed.md")
    given = parser.parse_args()
    if unknown := set(given.rows) - ROWS.keys():
        parser.error(f"no row {', '.join(sorted(unknown))}; choose from {', '.join(ROWS)}")
    if given.write and given.rows:
        parser.error("--write replaces the whole table, so it takes no rows")
    compileall.compile_dir(PACKAGE, quiet=2)  # as pip does when it installs
    warm()
    table = [HEADING]
    print(HEADING)
    with tempfile.TemporaryDirectory() as folder:
        inputs = {
            "town": Input(Path(folder, "town")),
            "small": MadeUp(Path(folder, "small"), 200),
            "large": MadeUp(Path(folder, "large"), given.large),
        }
        for line in lines(given.rows or list(ROWS), inputs):
            print(line, flush=True)
            table.append(line)
    if given.write:
        page = re.sub(
            r"(?m)^\| Row \|.*\n(\|.*\n)*", lambda _: "\n".join([*table, ""]), PAGE.read_text("utf-8")
        )
        PAGE.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
