"""How many of an account's jobs may be under way, learned from what the service refuses."""

from doctray.engine.signal import Signal
from doctray.model.clock import Clock
from doctray.services.http.budget import Budget

_FIRST_GUESS = 12
_MOST = 64
_FEWEST_HELD = 4


class Slots:
    def __init__(self, clock: Clock, budget: Budget) -> None:
        self._budget = budget
        self.changed = Signal()  # There may be room for another.
        self._clock = clock
        self.limit = _FIRST_GUESS
        self.backlog = False  # More jobs have been waiting than may run.
        self.held = 0  # Creates that are waiting for their result.
        self._most_held = _MOST
        self._patience = 0  # How many jobs must end before one more is tried at once.
        self._ended = 0
        self._closed_until = 0.0
        self._reopens_early = False

    @property
    def closed_for(self) -> float:
        return max(0.0, self._closed_until - self._clock.elapsed())

    @property
    def may_hold(self) -> bool:
        return (self.backlog or self._budget.is_scarce) and self.held < self._most_held

    def widen(self) -> None:
        if not self._patience and not self._budget.is_scarce:
            self.limit = min(self.limit + 1, _MOST)
            self.changed.fire()

    def ended(self) -> None:
        self._ended += 1
        if self._reopens_early:
            self._closed_until = 0
        if self._patience and self._ended >= self._patience and not self._budget.is_scarce:
            self._ended, self.limit = 0, min(self.limit + 1, _MOST)
            self._patience = max(1, self._patience // 2)

    def crowded(self, others: int, was_held: bool, retry_after: float | None) -> None:
        """The service refused one more beside `others`. It may be held creates that it counts."""
        self.limit = max(1, min(self.limit, others))
        self._patience, self._ended = 2 * self.limit, 0
        if was_held:
            self._most_held = max(others, _FEWEST_HELD)
        self.close(retry_after or 1, until_one_ends=True)

    def close(self, seconds: float, until_one_ends: bool = False) -> None:
        self._closed_until = self._clock.elapsed() + seconds
        self._reopens_early = until_one_ends

    def try_one(self, after: float) -> None:
        """Find out with a single job whether the service takes any again."""
        self.limit, self._patience = 1, 0
        self.close(after)

    def drained(self) -> None:
        self.backlog = False
        self._most_held = _MOST
