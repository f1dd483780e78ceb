"""Looking after the archive: checking it against its manifests, and moving it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from doctray.engine import locks
from doctray.engine.context import Context
from doctray.engine.queues import Queues
from doctray.engine.repeats import without
from doctray.engine.restoring import adopt
from doctray.model.jobs import Job
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.rows import Filter
from doctray.store.archive import MOVING, Archive
from doctray.store.ledger import folders
from doctray.store.ledger.table import row_with
from doctray.store.settings import read_settings

OnProgress = Callable[[int, int], None]

_AT_ONCE = 100


@dataclass(frozen=True)
class Verified:
    checked: int
    damaged: dict[str, str]  # What is wrong, by folder. These are being fetched again.
    restored: int  # Results that were in the archive and not in the list.
    entry_ids: list[int]  # Of the damaged ones.


class Upkeep:
    def __init__(self, context: Context, queues: Queues) -> None:
        self._context = context
        self._queues = queues

    async def create_archive(self) -> None:
        context, archive = self._context, self._context.archive
        if await asyncio.to_thread(archive.is_present):
            return
        await asyncio.to_thread(archive.create)
        if await context.ledger.read(folders.any_saved):
            advice = "If you moved it, choose its new place in Settings. Else verify the archive."
            message = f"The archive was no longer in {archive.root}, so an empty one is begun."
            context.notify(Problem(Cause.DISK, message, advice))

    async def verify(self, on_progress: OnProgress = lambda done, total: None) -> Verified:
        context, archive = self._context, self._context.archive
        await self.finish_move()
        await asyncio.to_thread(archive.require)
        owners = await context.ledger.scan(folders.saved)
        names = list(owners)
        damaged: dict[str, str] = {}

        def check(some: list[str]) -> dict[str, str]:
            return {name: wrong for name in some if (wrong := archive.damage(name))}

        for start in range(0, len(names), _AT_ONCE):
            on_progress(start, len(names))
            damaged |= await asyncio.to_thread(check, names[start : start + _AT_ONCE])
        unknown = await asyncio.to_thread(lambda: [f for f in archive.folders() if f not in owners])
        await asyncio.to_thread(archive.require)  # A drive that left meanwhile has lost nothing.
        # First, so that a folder which was only renamed is found rather than fetched.
        restored = await adopt(context, unknown, thorough=True, lost=damaged)
        owners = await context.ledger.scan(folders.saved)
        damaged = {name: wrong for name, wrong in damaged.items() if name in owners}
        rows = await context.ledger.scan(lambda db: [row_with(db, n, Filter()) for n in damaged])
        latest = {max(owners[name]) for name in damaged}

        def edit(job: Job) -> Job:
            return without(job, damaged, job.id in latest and job.account_id in context.accounts)

        await context.change_jobs([job for name in damaged for job in owners[name]], edit)
        return Verified(len(names), damaged, restored, [row for row in rows if row])

    async def move_to(self, root: Path, on_progress: OnProgress = lambda done, total: None) -> int:
        """Make `root` the archive. Present results move there, and those already in it join the
        list; return how many did."""
        context = self._context
        old = context.archive.root
        root, resolved_old = await asyncio.to_thread(lambda: (root.resolve(), old.resolve()))
        if root != resolved_old and (
            root.is_relative_to(resolved_old) or resolved_old.is_relative_to(root)
        ):
            raise Trouble.of(
                Cause.BAD_INPUT, "The new folder and the old can't be inside each other."
            )
        # Choosing a folder is the way out when a drive has gone for good, so none is waited for.
        present = await asyncio.to_thread(_present, context.settings.moving_from, old)
        if len(present) == 2:
            await self.finish_move()
        async with self._nobody_saving():
            await asyncio.to_thread(Archive(root).create)
            await asyncio.to_thread(Archive(root).check)
            moves = present and not await asyncio.to_thread(root.samefile, present[-1])
            await context.change_settings(archive=root, moving_from=present[-1] if moves else None)
            await self.finish_move(on_progress)
            known = await context.ledger.scan(folders.saved)
            archive = context.archive
            unknown = await asyncio.to_thread(
                lambda: [f for f in archive.folders() if f not in known]
            )
            return await adopt(context, unknown, thorough=False)

    async def finish_move(self, on_progress: OnProgress = lambda done, total: None) -> None:
        context = self._context
        if not context.settings.moving_from:
            return
        async with locks.holding(context.home, "move"):
            # Another process may have been at it, and has now finished.
            stored = await asyncio.to_thread(read_settings, context.home.settings)
            if stored.moving_from:
                await self._move_from(Archive(stored.moving_from), on_progress)
            else:
                context.settings = stored

    @asynccontextmanager
    async def _nobody_saving(self) -> AsyncIterator[None]:
        """Another process would go on saving to the place that it knows."""
        context = self._context
        async with self._queues.stopped(), AsyncExitStack() as held:
            try:
                async with asyncio.timeout(context.clock.real(2)):
                    for name in map(locks.account_lock, list(context.accounts)):
                        await held.enter_async_context(locks.holding(context.home, name))
            except TimeoutError:
                raise Trouble.of(
                    Cause.REFUSED,
                    "A doctray command is saving results to the archive.",
                    "Move it when that has finished.",
                ) from None
            yield

    async def _move_from(self, old: Archive, on_progress: OnProgress) -> None:
        """One by one, so that a crash or a full disk leaves each in one place or the other."""
        context, new = self._context, self._context.archive
        await asyncio.to_thread(old.require)  # What is on a drive that is away has not moved.
        await asyncio.to_thread(new.sweep, MOVING)
        names = await asyncio.to_thread(lambda: list(old.folders()))
        for done, name in enumerate(names):
            on_progress(done, len(names))
            try:
                moved_to = await asyncio.to_thread(new.take_from, old, name)
            except Trouble as trouble:
                if trouble.cause is Cause.DISK:
                    raise
                continue  # Its manifest is damaged; it stays, and the next check says so.
            if moved_to != name:
                await adopt(context, [moved_to], thorough=False, lost={name})
        await context.change_settings(moving_from=None)
        with suppress(OSError):
            await asyncio.to_thread(old.dissolve)


def _present(*roots: Path | None) -> list[Path]:
    return [root for root in roots if root and Archive(root).is_present()]
