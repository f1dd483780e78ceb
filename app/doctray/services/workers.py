"""Worker processes, for whatever would hold the GIL, might hang or might crash."""

import asyncio
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

CORES = min(os.cpu_count() or 2, 8)
_IDLE_SECONDS = 20  # Then a worker ends, and gives its memory back.


class _Worker:
    """An executor of its own for each, so that one can be killed and the others go on."""

    def __init__(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self.executor = ProcessPoolExecutor(1, spawn, initializer=_settle_in)
        self.pid = self.executor.submit(os.getpid)
        self.retirement: asyncio.TimerHandle | None = None

    def end(self) -> None:
        def kill(_: object) -> None:
            with suppress(Exception):  # It has died already.
                os.kill(self.pid.result(), signal.SIGTERM)
            self.executor.shutdown(wait=False, cancel_futures=True)

        self.pid.add_done_callback(kill)


class Workers:
    def __init__(self, size: int = CORES) -> None:
        self._room = asyncio.Semaphore(size)
        self._idle: list[_Worker] = []

    async def run(self, work: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
        """Raises `TimeoutError`, or `BrokenProcessPool` if the process died."""
        async with self._room:
            worker = self._idle.pop() if self._idle else await asyncio.to_thread(_Worker)
            if worker.retirement:
                worker.retirement.cancel()
            try:
                async with asyncio.timeout(timeout):
                    outcome, error = await asyncio.wrap_future(
                        worker.executor.submit(_outcome_of, work, *args)
                    )
            except BaseException:
                worker.end()
                raise
            loop = asyncio.get_running_loop()
            worker.retirement = loop.call_later(_IDLE_SECONDS, self._retire, worker)
            self._idle.append(worker)
        if error:
            raise error
        return outcome  # type: ignore[no-any-return]

    def close(self) -> None:
        for worker in list(self._idle):
            self._retire(worker)

    def _retire(self, worker: _Worker) -> None:
        if worker.retirement:
            worker.retirement.cancel()
        self._idle.remove(worker)
        worker.end()


def _outcome_of(work: Callable[..., Any], *args: Any) -> tuple[Any, Exception | None]:
    """An error of the work's own leaves the worker fit for more."""
    try:
        return work(*args), None
    except Exception as error:
        return None, error


def _settle_in() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)  # The window comes first.

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
