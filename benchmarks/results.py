"""Measures anew what docs/results.md reports, by running each benchmark that the page names.

DIALOG_MANAGER_CORPORA=... python -m benchmarks.results FOLDER CHECKOUT

What each one prints is kept in FOLDER, and one that has finished is not run again. CHECKOUT is the release
to compare with. All of it takes some hours on two cores.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/results.md"


def commands() -> list[list[str]]:
    named = re.findall(r"`python -m (benchmarks\.[^`]+)`", PAGE.read_text("utf-8"))
    return [each.split() for each in dict.fromkeys(named) if not each.startswith("benchmarks.results")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("checkout", type=Path)
    arguments = parser.parse_args()
    if "DIALOG_MANAGER_CORPORA" not in os.environ:
        sys.exit("set DIALOG_MANAGER_CORPORA to the folder of the public corpora")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for words in commands():
        report = arguments.folder / f"{'_'.join(words)}.txt"
        paths = {
            "FOLDER": arguments.folder / words[0],
            "CHECKOUT": arguments.checkout,
            "CORPORA": os.environ["DIALOG_MANAGER_CORPORA"],
        }
        print(*words, flush=True)
        if not report.exists():
            command = [sys.executable, "-m", *(str(paths.get(word, word)) for word in words)]
            done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
            if done.returncode:
                failed.append(words[0])
                continue
            report.write_text(done.stdout, "utf-8")
        print(report.read_text("utf-8"), flush=True)
    if failed:
        sys.exit(f"these failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
