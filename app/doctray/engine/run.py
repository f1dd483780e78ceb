"""One job while it is being worked on. Whatever it learns goes to the ledger first."""

from dataclasses import replace
from typing import Any

from doctray.engine.channel import Channel
from doctray.model.jobs import Job, Progress
from doctray.model.problems import Cause, Problem
from doctray.model.states import FINAL, ResultState, Status
from doctray.services.base import Report
from doctray.store.ledger import jobs

# Failures that a new job gets round: with a password, in a moment, or from a download.
_DETOURS = (Cause.NEEDS_PASSWORD, Cause.AT_CAPACITY, Cause.LINK_REFUSED)


class Run:
    def __init__(self, channel: Channel, job: Job) -> None:
        self.channel = channel
        self.context = channel.context
        self.service = channel.service
        self.job = job
        self.report: Report | None = None  # The latest answer; it may hold the result.
        self.uploads = 0
        self.was_held = False

    @property
    def has_ended(self) -> bool:
        """At the service. The ledger may hear of it only with the result."""
        return self.job.status in FINAL or bool(self.report and self.report.status in FINAL)

    @property
    def may_send(self) -> bool:
        """Not while paused, or while the service has just refused another job for lack of room."""
        return self.context.may_send(self.channel.account) and not self.channel.slots.closed_for

    async def edit(self, edit: jobs.Edit) -> None:
        self.job = await self.context.ledger.write(jobs.change, self.job.id, edit)

    async def update(self, **changes: Any) -> None:
        await self.edit(lambda job: replace(job, **changes))

    async def fail(self, problem: Problem) -> None:
        await self.update(
            status=Status.FAILED,
            problem=self.without_password(problem),
            stuck=None,
            finished_at=self.context.clock.now(),
        )

    async def absorb(self, report: Report) -> None:
        if report.problem:
            report = replace(report, problem=self.without_password(report.problem))
        self.report = report
        self.show(report.progress)
        now, origin = self.context.clock.now(), self.channel.origin
        is_news = report.status is not self.job.status and self.job.status not in FINAL
        if is_news or informed(self.job, report, origin, now) != self.job:
            await self.edit(lambda job: informed(job, report, origin, now))

    def show(self, progress: Progress | None) -> None:
        if progress:
            self.context.progress[self.job.id] = progress
        elif not self.context.progress.pop(self.job.id, None):
            return
        self.context.changed.fire()

    def without_password(self, problem: Problem) -> Problem:
        """A service may quote the request that it refused. Asking for one is in our own words."""
        password = self.context.passwords.get(self.job.id)
        if not password or problem.cause is Cause.NEEDS_PASSWORD:
            return problem
        return replace(problem, message=problem.message.replace(password, "[password]"))


def informed(job: Job, report: Report, origin: str, now: float) -> Job:
    """The job, given what its service says. What is saved stays saved, and an end stays one."""
    known = {output.key: output for output in job.outputs}
    for output in report.outputs:
        old = known.get(output.key)
        if not old or (old.state is not ResultState.SAVED and output != old):
            deadline = output.expires_at or (old.expires_at if old else None)
            job = job.with_output(replace(output, expires_at=deadline))
    job = replace(job, cost=job.cost.updated_by(report.cost), stuck=None, wants_refresh=False)
    if job.status in FINAL:
        return job
    ended = report.status in FINAL
    detour = report.problem is not None and report.problem.cause in _DETOURS
    notes = job.notes
    if job.wants_cancel and report.status is Status.SUCCEEDED:
        notes += ("It had already finished when the cancel arrived.",)
    return replace(
        job,
        status=report.status,
        problem=report.problem,
        origin=origin,
        remote_id=report.remote_id,
        # The body was for replays alone, and it can be large.
        request=job.request and replace(job.request, body=""),
        upload=None,
        paused=False,
        started_at=report.started_at or job.started_at,
        finished_at=(report.finished_at or now) if ended else None,
        notes=notes,
        erased=report.erased,
        wants_retry=detour and job.is_ours and not job.wants_cancel,
    )
