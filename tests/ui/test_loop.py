import asyncio
import weakref

from PySide6.QtCore import QTimer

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


async def test_the_window_has_its_turn_in_the_middle_of_a_burst_of_work():
    loop, ran = asyncio.get_running_loop(), []

    def work(number):
        if number == 0:
            QTimer.singleShot(0, lambda: ran.append("window"))
        sum(range(50_000))
        ran.append(number)

    calls = [loop.call_soon(work, number) for number in range(200)]
    calls[150].cancel()
    await until(lambda: 199 in ran)

    assert ran.index("window") < 100
    ran.remove("window")
    assert ran == [*range(150), *range(151, 200)]
