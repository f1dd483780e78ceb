"""Reading the job table."""

from collections.abc import Sequence
from pathlib import Path

from doctray.engine.context import Context
from doctray.model.jobs import Job, Progress
from doctray.model.rows import (
    Batch,
    BatchSummary,
    Cursor,
    Entry,
    Filter,
    Overview,
    Page,
    Sort,
    Tally,
)
from doctray.store.ledger import batches, counts, records, table


class Rows:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._ledger = context.ledger

    async def page(
        self, wanted: Filter, sort: Sort, after: Cursor | None = None, size: int = 200
    ) -> Page:
        """Cancelling it stops the query."""
        return await self._ledger.browse(table.page, wanted, sort, after, size)

    async def count(self, wanted: Filter) -> int:
        """Immediate, except with a name or a date, which have to be looked for."""
        reader = self._ledger.scan if wanted.name or wanted.since else self._ledger.read
        return await reader(table.count, wanted)

    async def by_id(self, entry_ids: Sequence[int]) -> list[Entry]:
        return await self._ledger.read(records.entries_by_id, entry_ids)

    async def overview(self) -> Overview:
        return await self._ledger.read(counts.overview, self.expiring().expires_before or 0)

    async def tally(self, batch_id: int | None = None) -> Tally:
        return await self._ledger.read(counts.tally, batch_id)

    async def summary(self, batch_id: int) -> BatchSummary:
        return await self._ledger.scan(counts.summary, batch_id)

    async def latest_batch(self, name: str | None = None) -> Batch | None:
        return await self._ledger.read(batches.latest, name)

    def expiring(self) -> Filter:
        """Unsaved results that are within the earliest warning."""
        hours = max(self._context.settings.warning_hours, default=0)
        return Filter(expires_before=self._context.clock.now() + hours * 3600)

    def progress(self, job: Job) -> Progress | None:
        """Known only to the process that is working the job."""
        return self._context.progress.get(job.id)

    def path(self, folder: str) -> Path:
        """Of a folder in the archive."""
        return self._context.archive.root / folder
