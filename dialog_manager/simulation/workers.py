"""Who runs the blocks of dialogues: threads, processes or a Dask cluster. The result is the same."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from dialog_manager.errors import DialogManagerError, import_extra

Map = Callable[[Iterable[Any]], Iterator[Any]]
"""Calls the work on each job, and gives the results in the order of the jobs."""

_work: Callable[[Any], Any]


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """None: one for each core."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers are used in place of this machine's cores."""

    @contextmanager
    def running(self, work: Callable[[Any], Any], *, in_python: bool = False) -> Iterator[Map]:
        """Compiled work runs in threads. Work that is partly `in_python` needs processes to run at once."""
        # A matrix product on one thread has the same bits however many workers there are.
        with threadpool_limits(1):
            if self.scheduler is not None:
                with _cluster(self.scheduler, work) as run:
                    yield run
                return
            cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
            count = self.count or cores or 1
            pool: Executor = ThreadPoolExecutor(count)
            if in_python and count > 1:
                pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _install, (work,))
                work = _run_installed
            try:
                yield partial(pool.map, work)
            finally:
                pool.shutdown(cancel_futures=True)


def _install(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report


def _run_installed(job: Any) -> Any:
    return _run(_work, job)


def _run(work: Callable[[Any], Any], job: Any) -> Any:
    threadpool_limits(1)
    return work(job)


@contextmanager
def _cluster(address: str, work: Callable[[Any], Any]) -> Iterator[Map]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DialogManagerError(f"no Dask scheduler answers at {address}: {error}") from error
    with client:
        # As a task's result the work, with its venue table, goes to each worker once, and the scheduler
        # can make it again if the worker that held it dies. Scattered data could not be.
        shared = client.submit(_Parcel(work).open, pure=False)

        def run(jobs: Iterable[Any]) -> Iterator[Any]:
            futures = [client.submit(_Parcel(job).deliver, shared, pure=False) for job in jobs]
            while futures:
                yield futures.pop(0).result()

        yield run


@dataclass(frozen=True)
class _Parcel:
    """Keeps Dask from looking inside an argument for tasks."""

    content: Any

    def open(self) -> Any:
        return self.content

    def deliver(self, work: Callable[[Any], Any]) -> Any:
        return _run(work, self.content)
