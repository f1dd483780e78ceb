"""Waking tasks that wait for something to have changed."""

import asyncio


class Signal:
    """Any number of `fire`s between two waits count as one, and none is missed."""

    def __init__(self) -> None:
        self.count = 0
        self._fired: asyncio.Future[None] | None = None

    def fire(self) -> None:
        self.count += 1
        if self._fired:
            self._fired.set_result(None)
            self._fired = None

    async def after(self, seen: int, timeout: float | None = None) -> int:
        """Wait until it has fired since `count` was `seen`. Return the count as it is then."""
        if self.count == seen:
            self._fired = self._fired or asyncio.get_running_loop().create_future()
            await asyncio.wait([self._fired], timeout=timeout)
        return self.count
