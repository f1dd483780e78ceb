"""Keeping a view in step with the engine."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from doctray.engine.engine import Engine
from doctray.model.problems import Trouble

_COUNTDOWNS_EVERY = 30


async def keep_fresh(
    engine: Engine, refresh: Callable[[], Awaitable[None]], gap: float = 0.12
) -> None:
    """Refresh now and after each change, but rest in between, the longer the more it costs."""
    while True:
        seen, began = engine.changed.count, time.monotonic()
        try:
            await refresh()
        except Trouble as trouble:
            engine.report(trouble)
        await asyncio.sleep(max(gap, min(2, 3 * (time.monotonic() - began))))
        await engine.changed.after(seen, engine.clock.real(_COUNTDOWNS_EVERY))
