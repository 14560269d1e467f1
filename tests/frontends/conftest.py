import os
import re
import subprocess
import sys

import pytest

from dialog_manager.compiled.cache import cache_folder


@pytest.fixture
def launch(tmp_path):
    """Starts a command that listens on a free port. Gives its process, with the address as `url`."""
    processes = []

    def start(*arguments, env=None):
        home = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data")}
        cache = {"DIALOG_MANAGER_CACHE": str(cache_folder().parent)}
        process = subprocess.Popen(
            [sys.executable, "-m", "dialog_manager", *map(str, arguments), "--port", "0"],
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | home | cache | (env or {}),
        )
        processes.append(process)
        said = ""
        for line in process.stderr:
            said += line
            if found := re.match(r"Listening on (\S+)", line):
                process.url = found[1]
                return process
        pytest.fail(f"it did not start: {said}")

    yield start
    for process in processes:
        process.kill()
        process.communicate()
