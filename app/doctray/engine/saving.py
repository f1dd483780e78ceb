"""From a result on the service to a folder in the archive."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

from doctray.engine.run import Run
from doctray.model.jobs import MISSING, Job, Output
from doctray.model.names import safe_name
from doctray.model.problems import Cause, Trouble
from doctray.model.results import Manifest, ManifestAccount, ManifestBatch, ManifestSource
from doctray.model.states import FINAL, ResultState


async def save(run: Run) -> None:
    """Every output that is ready. If one can't be had now, the others are saved all the same."""
    failure = None
    for output in run.job.outputs:
        if output.state is ResultState.REMOTE:
            try:
                await _record(run, await _saved(run, output))
            except Trouble as trouble:
                if trouble.cause is Cause.GONE and is_really_gone(run, output.expires_at):
                    await _record(run, replace(output, state=ResultState.EXPIRED))
                else:
                    failure = trouble
    if failure:
        if failure.cause is Cause.SERVICE_FAULT and not run.job.save_failing_since:
            await run.update(save_failing_since=run.context.clock.now())
        raise failure


def is_really_gone(run: Run, deadline: float | None) -> bool:
    """To another account's key, a job that is still there looks the same as one that is not."""
    past = deadline is not None and deadline <= run.context.clock.now()
    return past or not run.channel.sent_with_another_key(run.job)


async def _saved(run: Run, output: Output) -> Output:
    job, archive = run.job, run.context.archive
    place = f"{job.place}/{safe_name(output.key)}" if output.key else job.place
    # Without an answer in hand this is a restart, perhaps from between the rename and the commit.
    if not run.report and (
        found := await asyncio.to_thread(archive.recover, place, job.key, output.key)
    ):
        folder, manifest = found
    else:
        contents = await run.service.fetch(job, output, run.report)
        manifest = await _manifest(run, output)
        manifest.notes = [*job.notes, *contents.notes]
        manifest.pages_pdf = contents.pages_pdf
        name = job.place.rpartition("/")[2]
        folder = await run.context.archive_writer.save(archive, place, name, contents, manifest)
    return replace(output, state=ResultState.SAVED, folder=folder, notes=tuple(manifest.notes))


async def _record(run: Run, output: Output) -> None:
    erase = run.channel.account.erase_saved

    def edit(job: Job) -> Job:
        job = replace(job.with_output(output), stuck=None, save_failing_since=None)
        # Only what this ledger sent, and only once nothing is left to save.
        is_whole = not any(note.startswith(MISSING) for o in job.outputs for note in o.notes)
        if (
            erase
            and is_whole
            and job.sent
            and job.status in FINAL
            and job.result is ResultState.SAVED
        ):
            return replace(job, wants_erase=not job.erased)
        return job

    await run.edit(edit)


async def _manifest(run: Run, output: Output) -> Manifest:
    job, account = run.job, run.channel.account
    batch = await run.context.batch(job.batch_id)
    source = job.source
    began = job.started_at or (job.sent.at if job.sent else None)
    return Manifest(
        account=ManifestAccount(
            id=account.id, name=account.name, service=account.service, url=account.url
        ),
        batch=ManifestBatch(name=batch.name, folder=batch.folder, is_history=batch.is_history),
        source=ManifestSource(
            name=source.name, location=source.location, size=source.size, sha256=source.sha256
        ),
        operation=job.operation,
        recipe=job.recipe,
        idempotency_key=job.key,
        claim=job.claim,
        remote_id=job.remote_id,
        provider=output.key,
        created_at=datetime.fromtimestamp(job.created_at, UTC),
        finished_at=datetime.fromtimestamp(job.finished_at, UTC) if job.finished_at else None,
        seconds=output.seconds
        or (round(max(0, job.finished_at - began), 3) if began and job.finished_at else None),
        cost=output.cost if output.key else job.cost,
    )
