import asyncio
import weakref

from tests.waiting import until


async def test_a_cancelled_timeout_is_not_kept_until_it_would_have_run():
    timeout = asyncio.get_running_loop().call_later(3600, print)
    kept = weakref.ref(timeout)
    timeout.cancel()
    del timeout
    await until(lambda: kept() is None)


async def test_a_long_timeout_runs_in_its_turn_unless_it_is_cancelled_late():
    loop, ran = asyncio.get_running_loop(), []
    cancelled = loop.call_later(0.6, ran.append, "cancelled")
    loop.call_later(0.8, ran.append, "last")
    loop.call_later(0.4, lambda: (cancelled.cancel(), ran.append("first")))
    await until(lambda: "last" in ran)
    assert ran == ["first", "last"]
