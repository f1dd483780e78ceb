"""What only one process may do at a time. A lock ends with its process, however that ends."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from filelock import FileLock, Timeout

from doctray.model.problems import disk_trouble
from doctray.store.home import Home

_LOOK_AGAIN = 0.05


def account_lock(account_id: str) -> str:
    return f"account-{account_id}"


def try_to_take(home: Home, name: str) -> FileLock | None:
    """It never waits, so it needs no thread, which a cancel could leave holding the lock."""
    lock = FileLock(home.locks / name, timeout=0, thread_local=False)
    with disk_trouble("a lock"):
        try:
            lock.acquire()
        except Timeout:
            return None
    return lock


def is_taken(home: Home, name: str) -> bool:
    if lock := try_to_take(home, name):
        lock.release()
    return lock is None


@asynccontextmanager
async def holding(home: Home, name: str) -> AsyncIterator[None]:
    while not (lock := try_to_take(home, name)):
        await asyncio.sleep(_LOOK_AGAIN)
    try:
        yield
    finally:
        lock.release()
