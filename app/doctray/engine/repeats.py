"""A saved result counts, as a repeat or at all, only while its files are there."""

import asyncio
from collections.abc import Collection, Sequence
from dataclasses import replace

from doctray.engine.context import Context
from doctray.model.jobs import Job
from doctray.model.states import ResultState
from doctray.store.ledger import work


async def recheck_holders(context: Context, account_id: str, claims: Sequence[str]) -> None:
    """Before these claims are relied on, stop counting the results that were deleted."""
    if holders := await context.ledger.read(work.holders, account_id, claims):
        await recheck(context, holders)


async def recheck(context: Context, holders: Sequence[Job]) -> None:
    """Have the service asked again for whatever is missing from these jobs' folders."""
    archive = context.archive

    def missing() -> dict[str, int]:
        # A drive that is away has lost nothing, and is no reason to pay again.
        if context.settings.moving_from or not archive.is_present():
            return {}
        return {
            output.folder: job.id
            for job in holders
            for output in job.outputs
            if output.folder and archive.damage(output.folder, thorough=False)
        }

    lost = await asyncio.to_thread(missing)
    await context.change_jobs(list(set(lost.values())), lambda job: without(job, lost, True))


def without(job: Job, lost: Collection[str], can_fetch: bool) -> Job:
    """The job when these folders no longer count. Its service is asked for them again."""
    state = ResultState.REMOTE if can_fetch and not job.erased else ResultState.EXPIRED
    for output in job.outputs:
        if output.folder in lost:
            job = replace(
                job.with_output(replace(output, state=state, folder=None)), wants_save=True
            )
    return job
