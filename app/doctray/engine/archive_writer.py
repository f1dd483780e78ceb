"""Writes results to the archive: each on a thread, or in a rush in a process, many to a trip.

A thread takes the GIL from the event loop and gives it back around each of some thirty system
calls. At hundreds of results a second that costs more than the writing does.
"""

import asyncio
import time
from collections import deque
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from doctray.model.jobs import Contents
from doctray.model.results import Manifest
from doctray.services.trips import Trips
from doctray.services.workers import Workers
from doctray.store.archive import Archive
from doctray.store.durable import NewFolder, put_in_place

T = TypeVar("T")

_RUSH = 30  # Results in a second. No service allows that; local parsing can reach it.


class ArchiveWriter:
    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=_RUSH)
        self._process = Workers(1)
        self._trips = Trips(self._in_the_process)

    @property
    def is_in_a_rush(self) -> bool:
        return len(self._recent) == _RUSH and time.monotonic() - self._recent[0] <= 1

    async def save(
        self, archive: Archive, place: str, name: str, contents: Contents, manifest: Manifest
    ) -> str:
        """The process does only the plain case. The archive sorts out, or reports, all others."""
        self._recent.append(time.monotonic())
        if self.is_in_a_rush and contents.is_small:
            folder = archive.draft(place, name, contents, manifest)
            if await _to_its_end(self._trips.add(folder)):
                return place
        loop = asyncio.get_running_loop()
        saving = loop.run_in_executor(None, archive.save, place, name, contents, manifest)
        return await _to_its_end(saving)

    def close(self) -> None:
        self._process.close()

    async def _in_the_process(self, folders: list[NewFolder]) -> list[bool]:
        try:
            return await self._process.run(put_in_place, folders)
        except BrokenProcessPool:
            return [False] * len(folders)


async def _to_its_end(writing: asyncio.Future[T]) -> T:
    """Even if cancelled, as whoever works the account next sweeps what is being put together."""
    try:
        return await asyncio.shield(writing)
    except asyncio.CancelledError:
        await asyncio.wait([writing])
        raise
