"""Work that goes to a thread or a process in groups, since the trip costs more than the work."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar, cast

Load = TypeVar("Load")
Outcome = TypeVar("Outcome")

_HELD_UP = 0.25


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
        if not self._travelling:
            self._travelling = asyncio.create_task(self._travel())
            self._travelling.add_done_callback(self._give_up_if_cancelled)
        return done

    async def _travel(self) -> None:
        while trip := self._waiting.copy():
            try:
                outcomes = await self._carry([load for load, _ in trip])
            except Exception as error:
                outcomes = [error] * len(trip)
            del self._waiting[: len(trip)]
            for (_, done), outcome in zip(trip, outcomes, strict=True):
                if done.cancelled():
                    continue
                if isinstance(outcome, Exception):
                    done.set_exception(outcome)
                else:
                    done.set_result(outcome)
        self._travelling = None

    def _give_up_if_cancelled(self, travelling: asyncio.Task[None]) -> None:
        if travelling.cancelled():  # The loop is closing, and waits for whoever waits for these.
            for _, done in self._waiting:
                done.cancel()


class Glances:
    """Runs brief blocking calls, such as reading a small file, off the event loop."""

    def __init__(self) -> None:
        self._trips: Trips[Callable[[], Any], Any] = Trips(self._on_a_thread)

    async def __call__(self, call: Callable[..., Outcome], *args: Any) -> Outcome:
        """It may be run twice: if one call holds up a trip, each goes again by itself."""
        try:
            return cast(Outcome, await self._trips.add(partial(call, *args)))
        except TimeoutError:
            return await asyncio.to_thread(call, *args)

    async def _on_a_thread(self, calls: list[Callable[[], Any]]) -> list[Any]:
        async with asyncio.timeout(_HELD_UP):
            return await asyncio.to_thread(_call_each, calls)


def _call_each(calls: list[Callable[[], Any]]) -> list[Any]:
    outcomes = []
    for call in calls:
        try:
            outcomes.append(call())
        except Exception as error:
            outcomes.append(error)
    return outcomes
