"""One job's life: do the step that the ledger says is next, until there is none."""

import asyncio
from dataclasses import replace

from doctray.engine.following import follow
from doctray.engine.repeats import without
from doctray.engine.run import Run
from doctray.engine.saving import is_really_gone, save
from doctray.engine.sending import replay, send
from doctray.model.jobs import Job, Output, Step
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.states import FINAL, ResultState, Status
from doctray.store.ledger import work


class NotYet(Exception):
    """The step has to wait for another job."""


async def live(run: Run) -> None:
    while (step := run.job.step) is not None and not run.channel.is_closing:
        if step is Step.SEND and not run.may_send:
            return
        try:
            await _STEPS[step](run)
        except Trouble as trouble:
            if trouble.cause is not Cause.GONE or not run.job.remote_id:
                raise
            await _gone(run, trouble.problem)


async def _cancel(run: Run) -> None:
    # Cancelling erases results on some services, so first see what is ready, and save it.
    await run.absorb(await run.service.read(run.job))
    if run.job.status in FINAL:
        return
    await save(run)
    try:
        await run.absorb(await run.service.cancel(run.job))
    except Trouble as trouble:
        if trouble.cause is not Cause.REFUSED:
            raise
        await run.update(wants_cancel=False, notes=(*run.job.notes, trouble.problem.message))
        run.context.notify(replace(trouble.problem, advice="It goes on, and its result is kept."))
    if run.job.status not in FINAL and run.job.wants_cancel:
        await run.context.clock.sleep(1)  # The service has heard, and is still stopping it.
    elif run.job.result is ResultState.REMOTE:
        await run.update(wants_save=True)  # It ended just before, and may be erased any moment.


async def _erase(run: Run) -> None:
    job, archive = run.job, run.context.archive
    if await run.context.ledger.read(work.is_built_on, job):
        raise NotYet

    def damaged() -> list[str]:
        archive.require()
        return [o.folder for o in job.outputs if o.folder and archive.damage(o.folder)]

    if lost := await asyncio.to_thread(damaged):
        return await run.edit(lambda job: without(job, lost, can_fetch=True))
    try:
        await run.service.erase(job)
    except Trouble as trouble:
        if trouble.cause is not Cause.REFUSED:
            raise
        run.context.notify(trouble.problem)
        return await run.update(wants_erase=False, stuck=None)
    await run.update(wants_erase=False, erased=True, stuck=None)


async def _refresh(run: Run) -> None:
    await run.absorb(await run.service.read(run.job))
    if run.channel.account.save_history and not run.job.wants_save:
        await run.update(wants_save=True)


async def _gone(run: Run, said: Problem) -> None:
    if not is_really_gone(run, run.job.expires_at) and run.job.step is not Step.CANCEL:
        raise Trouble.of(
            Cause.OTHER_KEY,
            "The account's present key can't see this job.",
            "Enter a key of the account that it was sent with.",
        )

    def edit(job: Job) -> Job:
        for output in job.outputs:
            if output.state is ResultState.REMOTE:
                job = job.with_output(replace(output, state=ResultState.EXPIRED))
        job = replace(job, wants_erase=False, wants_refresh=False, erased=True, stuck=None)
        if job.status in FINAL:
            return job
        if job.wants_cancel:
            return replace(job, status=Status.CANCELLED)
        # It may well have run, and been paid for, so only Run again sends it once more.
        lost = job.with_output(Output(state=ResultState.EXPIRED))
        return replace(lost, status=Status.FAILED, problem=said)

    await run.edit(edit)


_STEPS = {
    Step.SEND: send,
    Step.REPLAY: replay,
    Step.FOLLOW: follow,
    Step.CANCEL: _cancel,
    Step.SAVE: save,
    Step.ERASE: _erase,
    Step.REFRESH: _refresh,
}
