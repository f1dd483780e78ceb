"""Runs ledger functions off the event loop: one thread writes, others read."""

import asyncio
import queue
import sqlite3
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from doctray.store.home import Home
from doctray.store.ledger.opening import connect, ledger_trouble

P = ParamSpec("P")
T = TypeVar("T")
Db = sqlite3.Connection
_Call = Callable[[Db], Any]
_Outcome = tuple[Any, Exception | None]

_LOOK_FOR_OTHERS_EVERY = 0.3


class Reader:
    """Queries that share a reader wait for each other, so slow kinds get their own."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._db: Db | None = None
        self._thread = ThreadPoolExecutor(1, "ledger-reader")
        self._running: _Call | None = None
        self._switching = threading.Lock()

    async def __call__(
        self, query: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        def call(db: Db) -> T:
            return query(db, *args, **kwargs)

        try:
            return await asyncio.wrap_future(self._thread.submit(self._run, call))
        except asyncio.CancelledError:
            with self._switching:
                if self._running is call and self._db:
                    self._db.interrupt()
            raise

    def _run(self, call: Callable[[Db], T]) -> T:
        with ledger_trouble(self._home):
            db = self._db = self._db or connect(self._home.ledger)
            db.execute("BEGIN")
            self._running = call
            try:
                return call(db)
            finally:
                with self._switching:
                    self._running = None
                db.rollback()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._db:
            self._db.close()


class Ledger:
    def __init__(self, home: Home, on_change: Callable[[bool], None]) -> None:
        """`on_change` is told of each commit, and whether another process made it."""
        self._home = home
        self._on_change = on_change
        self._loop = asyncio.get_running_loop()
        self._writes: queue.SimpleQueue[tuple[_Call, asyncio.Future[Any]] | None]
        self._writes = queue.SimpleQueue()
        self._writer = threading.Thread(target=self._write_until_closed, daemon=True)
        self._writer.start()
        self.read = Reader(home)  # For the engine's own short queries.
        self.browse = Reader(home)  # For pages of the table.
        self.scan = Reader(home)  # For whatever goes through many rows.

    async def write(
        self, change: Callable[Concatenate[Db, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return once the change is on disk. It may be run twice, so it touches only `db`."""
        done: asyncio.Future[T] = self._loop.create_future()
        self._writes.put((lambda db: change(db, *args, **kwargs), done))
        return await done

    async def close(self) -> None:
        self._writes.put(None)
        for stop in (self.read.close, self.browse.close, self.scan.close, self._writer.join):
            await asyncio.to_thread(stop)

    def _write_until_closed(self) -> None:
        db = connect(self._home.ledger)
        seen = self._data_version(db)
        while True:
            waiting = []
            with suppress(queue.Empty):
                waiting.append(self._writes.get(timeout=_LOOK_FOR_OTHERS_EVERY))
                while True:
                    waiting.append(self._writes.get_nowait())
            group = [write for write in waiting if write]
            before = db.total_changes
            outcomes = self._commit(db, [call for call, _ in group]) if group else []
            version = self._data_version(db)
            if group or version != seen:
                futures = [done for _, done in group]
                changed, by_others = db.total_changes != before, version != seen
                settle = partial(self._settle, futures, outcomes, changed, by_others)
                self._loop.call_soon_threadsafe(settle)
            seen = version
            if None in waiting:
                return db.close()

    def _commit(self, db: Db, calls: list[_Call]) -> list[_Outcome]:
        """All that waited shares one commit, since the sync is what costs."""
        try:
            with ledger_trouble(self._home), db:
                db.execute("BEGIN IMMEDIATE")
                return [(call(db), None) for call in calls]
        except Exception as error:
            if len(calls) == 1:
                return [(None, error)]
        return [outcome for call in calls for outcome in self._commit(db, [call])]

    def _settle(
        self,
        futures: list[asyncio.Future[Any]],
        outcomes: list[_Outcome],
        changed: bool,
        by_others: bool,
    ) -> None:
        for done, (value, error) in zip(futures, outcomes, strict=True):
            if done.cancelled():
                continue
            if error:
                done.set_exception(error)
            else:
                done.set_result(value)
        if changed or by_others:
            self._on_change(by_others)

    @staticmethod
    def _data_version(db: Db) -> int | None:
        with suppress(sqlite3.DatabaseError):  # The next write reports it.
            return int(db.execute("PRAGMA data_version").fetchone()[0])
        return None
