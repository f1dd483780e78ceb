"""Deadlines: warning before them, and finding out what is gone after them."""

from dataclasses import replace

from doctray.engine.context import Context
from doctray.model.rows import AtRisk, Filter
from doctray.store.ledger import counts, table


class Expiry:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._asked: set[int] = set()

    async def at_risk(self, hours: float | None = None) -> AtRisk:
        """Unsaved results that expire within so many hours, or at any time."""
        before = float("inf") if hours is None else self._context.clock.now() + hours * 3600
        return await self._context.ledger.read(counts.at_risk, before)

    async def new_warning(self) -> AtRisk | None:
        """All that are due, if any has passed a warning mark since the user was last told."""
        context = self._context
        hours = context.settings.warning_hours
        due = await self.at_risk(max(hours, default=0))
        if due.count and await context.ledger.write(counts.mark_warned, context.clock.now(), hours):
            return due
        return None

    async def confirm_past(self) -> None:
        """Only the service can say that a result is gone; a clock can be wrong."""
        context = self._context
        past = Filter(expires_before=context.clock.now())
        due = set(await context.ledger.read(table.matching, past, "job_id"))
        # One that only seemed past its deadline is asked about again when it really is.
        job_ids, self._asked = due - self._asked, due
        await context.change_jobs(sorted(job_ids), lambda job: replace(job, wants_refresh=True))
