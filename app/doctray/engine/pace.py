"""When to poll a job that has no event stream: when the jobs before it had ended."""

from collections import deque

from doctray.engine.signal import Signal
from doctray.model.clock import Clock

_SOONEST = 0.3
_LATEST = 60


class Pace:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._durations: deque[float] = deque(maxlen=30)
        self._learned = Signal()
        self._waiting: set[float] = set()

    async def wait(self, began: float, polled_at: float) -> None:
        """`began` is the clock's `elapsed`; `polled_at` is the job's age at its last poll."""
        self._waiting.add(began)
        try:
            while (left := self._next(began, polled_at) - (self._clock.elapsed() - began)) > 0:
                await self._learned.after(self._learned.count, self._clock.real(left))
        finally:
            self._waiting.discard(began)

    def learn(self, unfinished_at: float, finished_by: float, told: float | None) -> None:
        """`told` is how long the service says that it took, by a clock that may be off."""
        # A first poll that finds it done may have been late, so the next one is a little sooner.
        guess = finished_by if unfinished_at else finished_by * 0.93
        self._durations.append(told if told and unfinished_at < told < guess else guess)
        self._learned.fire()

    def _next(self, began: float, polled_at: float) -> float:
        known = sorted(self._durations)
        likely = [known[len(known) // 2], known[len(known) * 9 // 10]] if known else []
        soonest = polled_at * 1.1 + _SOONEST
        if ahead := [age for age in likely if age > polled_at]:
            return min(max(ahead[0], soonest), polled_at + _LATEST)
        # Until something is known, the oldest job finds out and the rest look in now and then.
        scout = known or began == min(self._waiting)
        seldom = max(10, len(self._waiting) / 2)
        gap = max(_SOONEST, polled_at * 0.3) if scout else max(seldom, polled_at * 3)
        return polled_at + min(gap, _LATEST)
