"""qasync's loop, made to keep the window quick under a large batch.

qasync gives every call a Qt timer, and Qt runs all that are due before it draws or takes input.
It also keeps a cancelled call's timer until it is due, in a list that Qt walks for every other.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextvars import Context
from typing import Any, NamedTuple

import qasync
from PySide6.QtWidgets import QApplication

_TURN = 0.003  # Seconds of work, after which the window has its turn.
_PROBATION = 1  # Seconds for which a timeout goes without a timer. Most are cancelled by then.
_REVIEW_EVERY = 0.05


class _Timeout(NamedTuple):
    handle: asyncio.Handle
    due: float
    needs_timer_at: float


class Loop(qasync.QEventLoop):  # type: ignore[misc]
    def __init__(self, app: QApplication) -> None:
        self._due: deque[asyncio.Handle] = deque()
        self._has_a_turn = False
        self._on_probation: list[_Timeout] = []
        super().__init__(app)

    def call_soon(
        self, callback: Callable[..., Any], *args: Any, context: Context | None = None
    ) -> asyncio.Handle:
        self._due.append(handle := asyncio.Handle(callback, args, self, context))
        self._ask_for_a_turn()
        return handle

    def call_later(
        self, delay: float, callback: Callable[..., Any], *args: Any, context: Context | None = None
    ) -> asyncio.Handle:
        handle, now = asyncio.Handle(callback, args, self, context), self.time()
        if (probation := min(_PROBATION, delay - 2 * _REVIEW_EVERY)) <= 0:
            self._add_callback(handle, delay)
            return handle
        if not self._on_probation:
            self.call_later(_REVIEW_EVERY, self._review)
        self._on_probation.append(_Timeout(handle, now + delay, now + probation))
        return handle

    def _review(self) -> None:
        now = self.time()
        alive = [timeout for timeout in self._on_probation if not timeout.handle.cancelled()]
        self._on_probation = [timeout for timeout in alive if timeout.needs_timer_at > now]
        for timeout in alive:
            if timeout.needs_timer_at <= now:
                self._add_callback(timeout.handle, timeout.due - now)
        if self._on_probation:
            self.call_later(_REVIEW_EVERY, self._review)

    def _ask_for_a_turn(self) -> None:
        if self._due and not self._has_a_turn:
            self._has_a_turn = True
            self.call_later(0, self._take_turn)

    def _take_turn(self) -> None:
        ends = self.time() + _TURN
        try:
            while self._due and self.time() < ends:
                if not (handle := self._due.popleft()).cancelled():
                    handle._run()
        finally:
            self._has_a_turn = False
            self._ask_for_a_turn()
