"""Using what is saved: searching it, and exporting it."""

import asyncio
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache, partial
from multiprocessing.connection import Connection
from pathlib import Path

from doctray.engine.actions import Actions
from doctray.engine.context import Context
from doctray.export.documents import Document, Exported
from doctray.export.placing import sweep
from doctray.model.hits import Hit
from doctray.model.problems import Cause, Trouble
from doctray.model.results import SavedResult
from doctray.model.rows import Entry, Filter, Selection
from doctray.store.archive import sha256_of
from doctray.store.home import Home
from doctray.store.ledger import folders, records, table
from doctray.store.ledger.database import Db, Reader
from doctray.store.ledger.opening import connect
from doctray.store.saved import read_result
from doctray.store.search import SearchIndex

_INDEXED_AT_ONCE = 100
_READ_AT_ONCE = 500
_EVERY_ROW = Filter()


class Library:
    def __init__(self, context: Context, actions: Actions) -> None:
        self._context = context
        self._actions = actions
        self._index = SearchIndex(context.home.search_index)
        self._searcher = Reader(context.home)
        self._indexing = asyncio.Lock()

    async def search(
        self, words: str, limit: int = 50, among: Filter = _EVERY_ROW
    ) -> list[tuple[Entry, Hit]]:
        """Best first, among the results that have been indexed."""
        return await self._searcher(_search, self._index, words, limit, among)

    async def found_by(self, wanted: Filter) -> list[int]:
        """The rows that match, where the filter's words may be in the name or in the result."""
        named = await self._actions.entry_ids(wanted)
        hits = await self.search(wanted.name, sys.maxsize, replace(wanted, name=""))
        return sorted({*named, *(entry.id for entry, _ in hits)})

    async def index_some(self) -> bool:
        """Whether there was anything to index."""
        context = self._context
        async with self._indexing:
            if await asyncio.to_thread(lambda: self._index.is_new):
                await context.ledger.write(folders.forget_index)
            some = await context.ledger.read(folders.unindexed, _INDEXED_AT_ONCE)
            if not some or not await asyncio.to_thread(context.archive.is_present):
                return False
            await context.workers.run(_index, context.home.search_index, context.archive.root, some)
            await context.ledger.write(folders.set_indexed, some, True)
            return not await asyncio.to_thread(lambda: self._index.is_new)

    async def reindex(self, folder: Path) -> None:
        """After a correction."""
        name = folder.relative_to(self._context.archive.root).as_posix()
        await self._context.ledger.write(folders.set_indexed, [name], False)

    async def export(
        self, selection: Selection, target: Path, on_progress: Callable[[int, int], None]
    ) -> Exported:
        """`on_progress` gets how many documents are done, and how many there are."""
        context, loop = self._context, asyncio.get_running_loop()
        ids = await self._actions.entry_ids(selection)
        await asyncio.to_thread(context.archive.require)
        receiver, sender = multiprocessing.Pipe(duplex=False)

        def relay() -> None:
            with receiver, suppress(EOFError, OSError):
                while (done := receiver.recv()) is not None:
                    loop.call_soon_threadsafe(on_progress, done, len(ids))

        relaying = asyncio.create_task(asyncio.to_thread(relay))
        try:
            root = context.archive.root
            return await context.workers.run(_export, context.home, root, ids, target, sender)
        except asyncio.CancelledError:
            await asyncio.to_thread(sweep, target)  # Its worker was killed.
            raise
        finally:
            with sender:
                sender.send(None)
            await relaying

    async def close(self) -> None:
        for stop in (self._searcher.close, self._index.close):
            await asyncio.to_thread(stop)


def _search(
    db: Db, index: SearchIndex, words: str, limit: int, among: Filter
) -> list[tuple[Entry, Hit]]:
    row_with = cache(partial(table.row_with, db, wanted=among))
    hits = index.find(words, limit, admits=row_with)
    entries = records.entries_by_id(db, [row for hit in hits if (row := row_with(hit.folder))])
    return list(zip(entries, hits, strict=True))


def _index(path: Path, root: Path, some: list[str]) -> None:
    with closing(SearchIndex(path)) as index:
        index.add(root, some)


def _export(home: Home, root: Path, ids: list[int], target: Path, progress: Connection) -> Exported:
    """In a worker process, which reads the ledger and the archive for itself."""
    from doctray.export.writer import export

    def documents() -> Iterator[Document]:
        with closing(connect(home.ledger)) as db:
            for start in range(0, len(ids), _READ_AT_ONCE):
                for entry in records.entries_by_id(db, ids[start : start + _READ_AT_ONCE]):
                    yield _document(entry, root)

    def report(done: int) -> None:
        if done % (len(ids) // 200 + 1) == 0:
            progress.send(done)

    with progress:
        return export(documents(), target, report)


def _document(entry: Entry, root: Path) -> Document:
    """In a compare, one provider's damaged result leaves the others to be exported."""
    results, problem = [], None
    for output in entry.job.outputs if entry.job else ():
        try:
            if output.folder:
                results.append(_as_saved(root / output.folder))
        except Trouble as trouble:
            problem = trouble.problem
    return Document(entry, tuple(results), None if results else problem)


def _as_saved(folder: Path) -> SavedResult:
    """A file that was cut short still reads well, with 120.50 as 12."""
    result = read_result(folder)
    main = result.manifest.main or ""
    with suppress(OSError):  # The export reports a file that it can't open.
        if (digest := result.manifest.files.get(main)) and sha256_of(folder / main) != digest:
            raise Trouble.of(
                Cause.GONE,
                f"{main} in “{folder.name}” has changed since it was saved.",
                "Verify the archive.",
            )
    return result
