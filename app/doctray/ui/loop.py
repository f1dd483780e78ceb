"""qasync's loop, made to keep the window quick under a large batch.

qasync gives every call a Qt timer, and Qt runs all that are due before it draws or takes input.
It also keeps a cancelled call's timer until it is due, in a list that Qt walks for every other.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from contextvars import Context
from typing import Any

import qasync
from PySide6.QtWidgets import QApplication

_TURN = 0.003  # Seconds of work, after which the window has its turn.
_PROBATION = 0.25  # Seconds. Nearly every timeout is cancelled within them.


class Loop(qasync.QEventLoop):  # type: ignore[misc]
    def __init__(self, app: QApplication) -> None:
        self._due: deque[asyncio.Handle] = deque()
        self._has_a_turn = False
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
        start_timer: Callable[..., asyncio.Handle] = super().call_later
        if delay <= _PROBATION:
            return start_timer(delay, callback, *args, context=context)
        due, handle = self.time() + delay, asyncio.Handle(callback, args, self, context)

        def unless_cancelled(then: Callable[..., Any], *args: Any) -> None:
            if not handle.cancelled():
                then(*args)

        def wait_on() -> None:
            start_timer(due - self.time(), unless_cancelled, callback, *args, context=context)

        start_timer(_PROBATION, unless_cancelled, wait_on, context=context)
        return handle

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
