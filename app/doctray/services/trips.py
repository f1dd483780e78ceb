"""Work that goes to a thread or a process in groups, since the trip costs more than the work."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

Load = TypeVar("Load")
Outcome = TypeVar("Outcome")


class Trips(Generic[Load, Outcome]):
    """One trip at a time, which takes all that has been added since the last."""

    def __init__(
        self, carry: Callable[[list[Load]], Awaitable[Sequence[Outcome | Exception]]]
    ) -> None:
        self._carry = carry
        self._waiting: list[tuple[Load, asyncio.Future[Outcome]]] = []
        self._travelling: asyncio.Task[None] | None = None

    def add(self, load: Load) -> asyncio.Future[Outcome]:
        self._waiting.append((load, done := asyncio.get_running_loop().create_future()))
        self._travelling = self._travelling or asyncio.create_task(self._travel())
        return done

    async def _travel(self) -> None:
        while trip := self._waiting:
            self._waiting = []
            try:
                outcomes = await self._carry([load for load, _ in trip])
            except Exception as error:
                outcomes = [error] * len(trip)
            for (_, done), outcome in zip(trip, outcomes, strict=True):
                if done.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    done.set_exception(outcome)
                else:
                    done.set_result(outcome)
        self._travelling = None


class Glances:
    """Runs brief blocking calls, such as reading a small file, off the event loop."""

    def __init__(self) -> None:
        self._trips: Trips[Callable[[], Any], Any]
        self._trips = Trips(lambda calls: asyncio.to_thread(_call_each, calls))

    def __call__(self, call: Callable[..., Outcome], *args: Any) -> Awaitable[Outcome]:
        return self._trips.add(partial(call, *args))


def _call_each(calls: list[Callable[[], Any]]) -> list[Any]:
    outcomes = []
    for call in calls:
        try:
            outcomes.append(call())
        except Exception as error:
            outcomes.append(error)
    return outcomes
