import errno
import os
import threading

import pytest

from doctray.store import archive


@pytest.fixture
async def work(desk, ndi):
    """An account on the fake NDI."""
    return await desk.account(ndi)


class Gate:
    """Holds up a blocking call, so that something else can happen in the middle of it."""

    def __init__(self):
        self.reached = threading.Event()
        self.opened = threading.Event()

    def before(self, call):
        def held(*args, **kwargs):
            self.reached.set()
            self.opened.wait(20)
            return call(*args, **kwargs)

        return held


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.opened.set()


@pytest.fixture
def slow_save(gate, monkeypatch):
    """A result has been put together, and waits to be renamed into place."""
    monkeypatch.setattr(archive, "move_into_place", gate.before(archive.move_into_place))
    return gate


@pytest.fixture
def disk(monkeypatch):
    """While `is_full`, files can't be synced. SQLite syncs by itself, so the ledger goes on."""

    class Disk:
        is_full = False

    def fsync(descriptor, real=os.fsync):
        if Disk.is_full:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)
    return Disk
