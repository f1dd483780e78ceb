"""Time, passed in wherever it is needed so that tests can move it."""

import asyncio
import time

_SKEW_TOLERATED = 120


class Clock:
    def __init__(self, pace: float = 1.0) -> None:
        self._pace = pace
        self.skew = 0.0

    def now(self) -> float:
        """Unix time as the services see it, since their deadlines are the ones that count."""
        return time.time() + self.skew

    def agree_with(self, service_time: float) -> None:
        if abs(service_time - self.now()) > _SKEW_TOLERATED:
            self.skew = service_time - time.time()

    def elapsed(self) -> float:
        """Seconds from some fixed point, never set back."""
        return time.monotonic() / self._pace

    def real(self, seconds: float) -> float:
        """`seconds` as a timeout for code that keeps its own time."""
        return seconds * self._pace

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(self.real(seconds))
