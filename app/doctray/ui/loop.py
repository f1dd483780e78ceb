"""qasync's loop, made to let go of cancelled timeouts.

qasync keeps a cancelled call's Qt timer until it is due. Each request sets several, so a large
batch would leave some 100,000 in a list that Qt walks for every callback.
"""

import asyncio
from collections.abc import Callable
from contextvars import Context
from typing import Any

import qasync

_PROBATION = 0.25  # Seconds. Nearly every timeout is cancelled within them.


class Loop(qasync.QEventLoop):  # type: ignore[misc]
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
