"""From waiting to a remote id, paying at most once.

Before a create is sent, the ledger has its key and body. From then on the job is in doubt, and
only a remote id, or a refusal of that one send, ends the doubt.
"""

import asyncio
from dataclasses import replace
from typing import Any

from doctray.engine import history, sources
from doctray.engine.repeats import recheck_holders
from doctray.engine.run import Run
from doctray.engine.saving import absorb_and_save
from doctray.model.jobs import Job, Progress, Request, Source
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.states import Status
from doctray.services import links
from doctray.store.ledger import jobs

_MOST_UPLOADS = 4
_UPLOADED_IN_A_MOMENT = 1 << 16  # Saying that it is being uploaded would take as long.
# What the service says about the request itself. Anything else passes, or is the account's.
_VERDICTS = frozenset(
    {
        Cause.REFUSED,
        Cause.BAD_DOCUMENT,
        Cause.IGNORED,
        Cause.GONE,
        Cause.UPLOAD_GONE,
        Cause.LINK_REFUSED,
        Cause.UNCONFIRMED,
    }
)
_DECIDE = "Look in the service's own records. Sending it again may be paid for a second time."


async def send(run: Run) -> None:
    if run.job.wants_cancel:
        return await run.update(status=Status.CANCELLED, stuck=None)
    try:
        await _claim(run)
        if not run.job.source.path:
            await run.channel.check_once()  # With no upload, nothing else has set the clock right.
        request = run.job.request
        if not request or request.has_password:
            if (run.job.source.size or 0) > _UPLOADED_IN_A_MOMENT:
                await run.update(status=Status.UPLOADING)
            request = await _prepare(run)
        await _create(run, request, in_doubt=False)
    except Trouble as trouble:
        if run.job.status is Status.SUBMITTING or trouble.cause not in _VERDICTS:
            raise
        await _after_refusal(run, trouble)


async def replay(run: Run) -> None:
    job = run.job
    assert job.request
    await run.channel.check_once()
    if reason := await _why_a_replay_is_unsafe(run):
        if not await _find(run):
            await run.update(status=Status.UNCONFIRMED, problem=reason, stuck=None)
        return
    if job.request.has_password and job.id not in run.context.passwords:
        if not await _find(run):
            again = Problem(Cause.NEEDS_PASSWORD, "It needs its password again to be confirmed.")
            await run.update(problem=again, stuck=None)
        return
    try:
        await _create(run, job.request, in_doubt=True)
    except Trouble as trouble:
        if trouble.cause not in _VERDICTS:
            raise
        if not await _find(run) and not await _upload_again(run, trouble):
            said = run.without_password(trouble.problem).message
            reason = _in_doubt(f"the answer was lost, and a second try was refused. {said}")
            await run.update(status=Status.UNCONFIRMED, problem=reason, stuck=None)


async def _claim(run: Run) -> None:
    """Settle what is being sent. Raises `Overtaken` if that turns out to be a repeat."""
    job, ledger = run.job, run.context.ledger
    assert job.recipe
    try:
        source = job.source if job.source.parsed_as else await _obtain(run)
    except Trouble as trouble:
        if trouble.cause in _VERDICTS:
            await ledger.write(jobs.give_up_claim, job.id)
            run.context.work_arrived.fire()
        raise
    if source == job.source and job.claim:
        return
    if (claim := source.claim(job.recipe)) and claim != job.claim:
        await recheck_holders(run.context, job.account_id, [claim])
    if not (claimed := await ledger.write(jobs.take_claim, job.id, source)):
        raise jobs.Overtaken
    run.job = claimed


async def _obtain(run: Run) -> Source:
    source, abilities = run.job.source, run.service.abilities
    if not source.path and not source.url:
        raise Trouble.of(Cause.BAD_DOCUMENT, "The original isn't here.", "Drop the document again.")
    if not source.path:
        if abilities.takes_links and not source.fetch_here:
            return source
        run.show(Progress("Downloading"))
        folder, limit = run.context.home.inbox / run.job.key, abilities.size_limit(source.name)
        try:
            source = await links.download(run.context.network, source, folder, limit)
        except Trouble as trouble:
            if trouble.cause not in (Cause.OFFLINE, Cause.SERVICE_FAULT):
                raise
            # It is the link's host that is away, which is no reason to pause the account.
            raise Trouble(replace(trouble.problem, cause=Cause.LINK_DOWN)) from None
        finally:
            run.show(None)
    if not await run.channel.glance(sources.is_as_it_was, source):
        settle = 0 if source.url else run.context.clock.real(sources.SETTLE_SECONDS)
        source = await asyncio.to_thread(sources.examined, source, settle)
    if problem := sources.wrong_size(source, abilities):
        raise Trouble(problem)
    return source


async def _prepare(run: Run) -> Request:
    async def keep(upload: dict[str, Any]) -> None:
        await run.update(upload=upload)

    run.uploads += 1
    try:
        return await run.service.prepare(run.job, run.show, keep)
    finally:
        run.show(None)


async def _create(run: Run, request: Request, in_doubt: bool) -> None:
    channel = run.channel
    await channel.budget.opening()
    async with channel.create_slot(may_hold=not in_doubt) as run.was_held:
        if not in_doubt and not await _commit_to_sending(run, request):
            return
        try:
            run.show(Progress("Running") if run.was_held else None)
            report = await run.service.create(run.job, request, run.show, run.was_held)
        except Trouble as trouble:
            # A conflict on a key that is new to us means that it is not new to the service.
            if trouble.refused and not in_doubt and trouble.cause is not Cause.UNCONFIRMED:
                await run.update(status=Status.WAITING, sent=None)
            if trouble.cause is Cause.RATE_LIMITED:
                return
            raise
        channel.has_accepted = True
    channel.slots.widen()
    await absorb_and_save(run, report)


async def _commit_to_sending(run: Run, request: Request) -> bool:
    """False if it now has to wait. The upload is kept for later."""
    sent, may_send = run.channel.first_send(), run.may_send

    def edit(job: Job) -> Job:
        if job.paused or not may_send:
            return replace(job, status=Status.WAITING, request=request)
        return replace(job, status=Status.SUBMITTING, request=request, sent=sent)

    await run.edit(edit)
    return run.job.status is Status.SUBMITTING


async def _after_refusal(run: Run, trouble: Trouble) -> None:
    """Nothing was started, so another way to the same document is free to try."""
    source, cause = run.job.source, trouble.cause
    if source.parsed_as and (source.path or source.url):
        source = replace(source, parsed_as=None)
    elif cause in (Cause.LINK_REFUSED, Cause.UPLOAD_GONE) and source.url and not source.path:
        source = replace(source, fetch_here=True)
    elif cause is not Cause.UPLOAD_GONE or run.uploads >= _MOST_UPLOADS:
        return await run.fail(trouble.problem)
    await run.update(status=Status.WAITING, source=source, request=None, upload=None)


async def _why_a_replay_is_unsafe(run: Run) -> Problem | None:
    job = run.job
    assert job.sent and job.request
    if run.channel.sent_with_another_key(job):
        return _in_doubt("the answer was lost, and the account's key has changed since.")
    hours = abs(run.context.clock.now() - job.sent.at) / 3600
    if hours > run.service.abilities.replay_hours:
        too_old = _in_doubt("the answer was lost, too long ago to ask again safely.")
        return replace(too_old, cause=Cause.KEY_TOO_OLD)
    if job.request.sends_file and not await _source_is_unchanged(run):
        return _in_doubt("the answer was lost, and the file has changed or gone since.")
    return None


async def _source_is_unchanged(run: Run) -> bool:
    try:
        source = await asyncio.to_thread(sources.examined, run.job.source, 0)
    except Trouble:
        return False
    if source.sha256 == run.job.source.sha256 and source != run.job.source:
        await run.update(source=source)
    return source == run.job.source


async def _find(run: Run) -> bool:
    report = await history.find(run.channel, run.job)
    if report:
        await run.absorb(report)
    return report is not None


async def _upload_again(run: Run, refusal: Trouble) -> bool:
    """Only where the job has been looked for, and under the same key in case it was missed."""
    if not (
        refusal.cause is Cause.UPLOAD_GONE
        and run.service.lists_keys
        and run.uploads < _MOST_UPLOADS
        and await _source_is_unchanged(run)
    ):
        return False
    await run.update(request=await _prepare(run))
    return True


def _in_doubt(why: str) -> Problem:
    return Problem(Cause.UNCONFIRMED, f"The service may have run this job: {why}", _DECIDE)
