"""How the benchmarks measure. All is CPU time, which other work on the machine disturbs least."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

COMMAND = (sys.executable, "-m", "dialog_manager")

# A child's peak memory counts its parent's at the fork, so a small process stands between.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def median_ms(jobs: Iterable[Callable[[], object]]) -> float:
    return statistics.median(each_ms(jobs))


def each_ms(jobs: Iterable[Callable[[], object]]) -> list[float]:
    times = []
    for job in jobs:
        began = time.thread_time()
        job()
        times.append(1000 * (time.thread_time() - began))
    return times


def cost(*command: object, typed: bytes = b"", env: Mapping[str, str] | None = None, runs: int = 1) -> Cost:
    """Of a whole command, at its best."""

    def once() -> Cost:
        words = [sys.executable, "-c", _MEASURE, *map(str, command)]
        done = subprocess.run(words, input=typed, env={**os.environ, **(env or {})}, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"{words[3:]} failed: {done.stderr.decode()}")
        return Cost(*map(float, done.stdout.split()))

    return min(once() for _ in range(runs))


def cost_so_far(pid: int) -> Cost:
    """Of a running process and its children. It needs Linux."""
    process = Path(f"/proc/{pid}")
    ticks = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:15]))
    peak = re.findall(r"VmHWM:\s*(\d+)", (process / "status").read_text()) or [0]
    total = Cost(ticks / os.sysconf("SC_CLK_TCK"), int(peak[0]) / 2**10)
    for path in process.glob("task/*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):  # a thread or a child has just ended
            for child in path.read_text().split():
                total = Cost(*map(sum, zip(total, cost_so_far(int(child)))))
    return total
