"""`replay` on the DSTC2 test set, against the time that the standard library takes to parse it.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.engine
"""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import COMMAND, cost
from dialog_manager.engine import warm

PARSE = "import json, sys\nfor path in sys.argv[1:]: json.load(open(path))"


def main() -> None:
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        sys.exit("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    root = Path(os.environ["DIALOG_MANAGER_CORPORA"]) / "dstc2/dstc2_test"
    flist = root / "scripts/config/dstc2_test.flist"
    warm.warm()
    floor = cost(sys.executable, "-c", PARSE, *root.glob("data/*/*/log.json"), runs=3).seconds
    print(f"json.load of the logs: {floor:.2f} CPU s")
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments, runs in (
            ("The default policy and tracker", [flist], 3),
            ("`--tracker focus`", [flist, "--tracker", "focus"], 3),
            ("`--asr`", [flist, "--asr"], 1),
            ("Ten times the corpus", [flist] * 10, 1),
        ):
            seconds, megabytes = cost(
                *COMMAND, "replay", *arguments, "--out", f"{folder}/out.json", runs=runs
            )
            print(f"| {name} | {seconds:.1f} | {seconds / floor:.0f} | {megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
