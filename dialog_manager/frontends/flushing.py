"""Waiting for the disk, so that no reply leaves before its turn would outlive a power cut."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from dialog_manager.store.database import StoreDatabase

_QUICK_SECONDS = 0.003


class Flusher:
    """Turns that are taken together share one flush. Use it from one event loop.

    A quick disk is waited for on the spot: the way to a thread and back would cost as much as the flush.
    """

    def __init__(self, store: StoreDatabase) -> None:
        self._store, self._thread, self._lock = store, ThreadPoolExecutor(1), asyncio.Lock()
        self._begun = self._done = 0
        self._is_quick = False

    async def flushed(self) -> None:
        """Wait for a flush that begins after now."""
        if not self._store.is_local:
            return
        needed = self._begun + 1
        await asyncio.sleep(0)  # the requests that came with this one have their turns first
        async with self._lock:
            if self._done < needed:
                self._begun += 1
                if self._is_quick:
                    self._flush()
                else:
                    await asyncio.get_running_loop().run_in_executor(self._thread, self._flush)
                self._done = self._begun

    def _flush(self) -> None:
        began, self._is_quick = time.monotonic(), False
        self._store.flush()
        self._is_quick = time.monotonic() - began < _QUICK_SECONDS

    def close(self) -> None:
        self._thread.shutdown()
