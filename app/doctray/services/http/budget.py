"""An account's requests: none while the service says to wait, then the most urgent first."""

import asyncio
import heapq
from collections.abc import Callable
from itertools import count

from doctray.model.clock import Clock
from doctray.model.jobs import Step

_LONGEST_GUESS = 60
_WIDEST_GAP = 0.25
_SCARCE_FOR = 10


class Budget:
    """It learns from 429s alone, so it suits fixed windows, sliding ones and buckets alike."""

    def __init__(self, clock: Clock, on_pause: Callable[[float], None] = lambda _: None) -> None:
        self._clock = clock
        self._on_pause = on_pause
        self._waiting: list[tuple[Step, int, asyncio.Future[None]]] = []
        self._arrivals = count()
        self._timer: asyncio.TimerHandle | None = None
        self._paused_until = float("-inf")
        self._next_at = 0.0
        self._gap = 0.0
        self._guess = 1.0

    @property
    def pause_left(self) -> float:
        return max(0.0, self._paused_until - self._clock.elapsed())

    @property
    def is_scarce(self) -> bool:
        """The service has lately refused a request, so none should be spent on finding out more."""
        return self._clock.elapsed() < self._paused_until + _SCARCE_FOR

    async def opening(self) -> None:
        while self.pause_left:
            await self._clock.sleep(self.pause_left)

    async def turn(self, step: Step) -> None:
        turn = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (step, next(self._arrivals), turn))
        if not self._timer:
            self._let_through()
        await turn

    def accepted(self) -> None:
        self._gap = self._gap * 0.98 if self._gap > 0.001 else 0
        self._guess = 1

    def refused(self, retry_after: float | None, round_trip: float) -> None:
        if retry_after is None and not self.pause_left:
            self._guess = min(self._guess * 2, _LONGEST_GUESS)
        pause = max(0.1, self._guess if retry_after is None else retry_after)
        self._paused_until = max(self._paused_until, self._clock.elapsed() + pause)
        # With requests a round trip apart, one refusal stops the rest before they are sent.
        self._gap = min(round_trip * 2, _WIDEST_GAP)
        self._on_pause(pause)

    def _let_through(self) -> None:
        self._timer = None
        while self._waiting:
            now = self._clock.elapsed()
            if (wait := max(self._paused_until, self._next_at) - now) > 0:
                loop = asyncio.get_running_loop()
                self._timer = loop.call_later(self._clock.real(wait), self._let_through)
                return
            turn = heapq.heappop(self._waiting)[2]
            if not turn.done():
                turn.set_result(None)
                self._next_at = now + self._gap
