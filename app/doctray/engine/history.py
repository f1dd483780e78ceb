"""The jobs that a service lists: those sent from elsewhere, and ours whose answer was lost."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import datetime
from functools import partial

from doctray.engine.channel import Channel
from doctray.engine.run import informed
from doctray.model.accounts import Account
from doctray.model.jobs import Job, Source
from doctray.model.names import safe_name, stem
from doctray.model.rows import Batch, Filter
from doctray.model.states import AT_SERVICE, FINAL, Status
from doctray.services.base import Report
from doctray.store.ledger import batches, table
from doctray.store.ledger.database import Db

_OVERLAP = 600  # A job can be listed a little after the time that it gives.


async def refresh(channel: Channel) -> None:
    """Each page is stored as it comes. Only what is new or unfinished is asked for."""
    context, account = channel.context, channel.account
    newest, listed = account.history_seen, set()
    async for reports in _pages(channel, account.history_seen):
        await context.ledger.write(_store, account, reports, context.clock.now())
        context.work_arrived.fire()
        listed |= {report.remote_id for report in reports if report.status in AT_SERVICE}
        newest = max(filter(None, [newest, *(r.created_at for r in reports)]), default=None)

    def look_again(job: Job) -> Job:
        return job if job.is_ours or job.remote_id in listed else replace(job, wants_refresh=True)

    unfinished = Filter(statuses=AT_SERVICE, account_id=account.id)
    await context.change_jobs(
        await context.ledger.read(table.matching, unfinished, "job_id"), look_again
    )
    await context.change_account(account.id, history_seen=newest)


async def find(channel: Channel, job: Job) -> Report | None:
    if channel.service.lists_keys and job.sent:
        async for reports in _pages(channel, job.sent.at - 24 * 3600):
            if found := next((r for r in reports if r.idempotency_key == job.key), None):
                return found
    return None


async def _pages(channel: Channel, since: float | None) -> AsyncIterator[list[Report]]:
    cursors: list[str | None] = [None]
    while True:
        page = await channel.service.history(since and since - _OVERLAP, cursors[-1])
        yield page.reports
        if page.cursor in cursors:  # None, or a service that goes round in circles.
            return
        cursors.append(page.cursor)


def _store(db: Db, account: Account, reports: list[Report], now: float) -> None:
    folder = f"{safe_name(account.name, 20)} history"
    batch = Batch(0, f"Found on {account.name}", folder, account.id, now, is_history=True)
    for report in reports:
        created_at = report.created_at or now
        name = report.name or f"{report.operation or 'job'} {report.remote_id[:8]}"
        day = datetime.fromtimestamp(created_at).astimezone().date()
        draft = Job(
            account_id=account.id,
            batch_id=0,
            operation=report.operation or "unknown",
            source=Source(name),
            place=f"{day} {folder}/{stem(name)[:44]} ({safe_name(report.remote_id, 8)})",
            created_at=created_at,
            status=Status.QUEUED,
            wants_save=account.save_history,
        )
        job = replace(
            informed(draft, report, account.url, now), wants_refresh=report.lacks_deadline
        )
        merge = partial(_merged, report=report, origin=account.url, now=now)
        batches.add_known(db, batch, job, merge, report.idempotency_key)


def _merged(job: Job, report: Report, origin: str, now: float) -> Job:
    if job.status in FINAL:
        return replace(job, cost=job.cost.updated_by(report.cost))  # Credits settle late.
    if job.is_ours and job.status is not Status.UNCONFIRMED:
        return job  # It is being followed already.
    return replace(informed(job, report, origin, now), wants_refresh=report.lacks_deadline)
