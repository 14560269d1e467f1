"""Runs commands one after another in this process, and prints the cost so far after each.

Each argument is a JSON list of one command's words.
"""

import json
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path

from benchmarks.timing import cost_so_far
from dialog_manager.cli.main import main

if __name__ == "__main__":
    for words in sys.argv[1:]:
        sys.argv[1:] = json.loads(words)
        with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
            try:
                main()
            except SystemExit as ending:
                if ending.code:
                    raise
        print(*cost_so_far(os.getpid()))
