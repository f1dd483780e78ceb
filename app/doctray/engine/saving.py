"""From a result on the service to a folder in the archive."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime

from doctray.engine.run import Run, informed
from doctray.model.jobs import MISSING, Contents, Job, Output
from doctray.model.names import safe_name
from doctray.model.problems import Cause, Trouble
from doctray.model.results import Manifest, ManifestAccount, ManifestBatch, ManifestSource
from doctray.model.states import FINAL, ResultState
from doctray.services.base import Report

_LONGEST_WRITE = 1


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


async def absorb_and_save(run: Run, report: Report) -> None:
    """In a rush, a result that came with the answer is written first, to spare it a commit."""
    context, channel, whole = run.context, run.channel, report.whole
    only_saves = run.job.wants_save and not channel.account.erase_saved
    if not (whole and whole.is_small and only_saves and context.archive_writer.is_in_a_rush):
        return await run.absorb(report)
    run.report = report
    # The remote id must not wait for a drive that hangs.
    early: list[asyncio.Task[None]] = []
    patience = asyncio.get_running_loop().call_later(
        _LONGEST_WRITE, lambda: early.append(asyncio.create_task(run.absorb(report)))
    )
    try:
        ended = informed(run.job, report, channel.origin, context.clock.now())
        report = replace(report, outputs=(await _written(run, ended, ended.outputs[0], whole),))
    finally:
        patience.cancel()
        await asyncio.gather(*early)
        await run.absorb(report)


def is_really_gone(run: Run, deadline: float | None) -> bool:
    """To another account's key, a job that is still there looks the same as one that is not."""
    past = deadline is not None and deadline <= run.context.clock.now()
    return past or not run.channel.sent_with_another_key(run.job)


async def _saved(run: Run, output: Output) -> Output:
    job = run.job
    # Without an answer in hand this is a restart, perhaps from between the rename and the commit.
    if not run.report and (
        found := await asyncio.to_thread(
            run.context.archive.recover, _place(job, output), job.key, output.key
        )
    ):
        return _as_saved(output, *found)
    return await _written(run, job, output, await run.service.fetch(job, output, run.report))


async def _written(run: Run, job: Job, output: Output, contents: Contents) -> Output:
    context, name = run.context, job.place.rpartition("/")[2]
    manifest = await _manifest(run, job, output, contents)
    place = _place(job, output)
    folder = await context.archive_writer.save(context.archive, place, name, contents, manifest)
    return _as_saved(output, folder, manifest)


def _place(job: Job, output: Output) -> str:
    return f"{job.place}/{safe_name(output.key)}" if output.key else job.place


def _as_saved(output: Output, folder: str, manifest: Manifest) -> Output:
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


async def _manifest(run: Run, job: Job, output: Output, contents: Contents) -> Manifest:
    account = run.channel.account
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
        notes=[*job.notes, *contents.notes],
        pages_pdf=contents.pages_pdf,
    )
