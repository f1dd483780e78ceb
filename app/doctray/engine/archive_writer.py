"""Writes results to the archive: on a thread, or in a rush in a process, many to a trip.

A thread takes the GIL from the event loop and gives it back around each of some thirty system
calls. At hundreds of results a second that costs more than the writing does.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool

from doctray.model.problems import Cause, Trouble
from doctray.services.workers import Workers

Write = Callable[[], str]

_RUSH = 30  # Results in a second. No service allows that; local parsing can reach it.


class ArchiveWriter:
    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=_RUSH)
        self._process = Workers(1)
        self._waiting: list[tuple[Write, asyncio.Future[str]]] = []
        self._trips: asyncio.Task[None] | None = None

    async def run(self, write: Write) -> str:
        """Even if cancelled it ends first, as whoever works the account next sweeps its staging."""
        loop, now = asyncio.get_running_loop(), time.monotonic()
        self._recent.append(now)
        if len(self._recent) < _RUSH or now - self._recent[0] > 1:
            writing = loop.run_in_executor(None, write)
        else:
            self._waiting.append((write, writing := loop.create_future()))
            self._trips = self._trips or asyncio.create_task(self._make_trips())
        try:
            return await asyncio.shield(writing)
        except asyncio.CancelledError:
            await asyncio.wait([writing])
            raise

    def close(self) -> None:
        self._process.close()

    async def _make_trips(self) -> None:
        while trip := self._waiting:
            self._waiting = []
            try:
                outcomes = await self._process.run(_write_all, [write for write, _ in trip])
            except BrokenProcessPool:
                outcomes = [Trouble.of(Cause.SERVICE_FAULT, "Saving was cut off.")] * len(trip)
            except Exception as error:
                outcomes = [error] * len(trip)
            for (_, done), outcome in zip(trip, outcomes, strict=True):
                if isinstance(outcome, str):
                    done.set_result(outcome)
                else:
                    done.set_exception(outcome)
        self._trips = None


def _write_all(writes: list[Write]) -> list[str | BaseException]:
    with ThreadPoolExecutor(4) as threads:  # So that their syncs overlap.
        return [done.exception() or done.result() for done in list(map(threads.submit, writes))]
