"""The work behind every fake: its clock, its running jobs and its bill."""

import time
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from tests.fakes.documents import Failure
from tests.fakes.jobs import Charge, Job
from tests.fakes.server import LoopbackServer
from tests.fakes.settings import Settings
from tests.fakes.wire import (
    Refusal,
)


@dataclass(kw_only=True, eq=False, repr=False)
class JobRunner(Settings):
    _server: LoopbackServer = field(init=False)  # Its thread owns all of this state.

    def __post_init__(self) -> None:
        self.jobs: list[Job] = []
        self.bill: list[Charge] = []
        self._clock_offset = 0.0
        self._jobs_by_id: dict[str, Job] = {}
        self._running: dict[str, Job] = {}
        self._holding = False
        self._held: dict[str, bool] = {}  # job id: whether its time is up
        self._own_bugs: list[BaseException] = []

    # What tests do to it

    def job(self, job_id: object) -> Job:
        return self._jobs_by_id[str(job_id)]

    def now(self) -> float:
        return time.time() + self._clock_offset

    def advance(self, **duration: float) -> None:
        """Move the clock for deadlines, rate limits and Date headers; takes timedelta's units."""
        self._clock_offset += timedelta(**duration).total_seconds()

    def hold(self) -> None:
        self._holding = True

    def release(self) -> None:
        """Stop holding. Held jobs whose time is up have ended when this returns."""

        def let_go() -> None:
            held, self._held, self._holding = self._held, {}, False
            for job_id, time_is_up in held.items():
                if time_is_up:
                    self._finish(self.job(job_id))

        self._server.call(let_go)

    def finish(self, job_id: str) -> None:
        """End one job or execution now, held or not."""
        job = self.job(job_id)
        self._server.call(lambda: [self._finish(each) for each in job.executions or [job]])

    def report_progress(self, done: int, total: int) -> None:
        self._server.call(
            lambda: [self._progress(job, done, total) for job in self._running.values()]
        )

    # What each service fills in

    def _work(self, job: Job) -> dict[str, Any]:
        """The job's result. Raises Failure."""
        raise NotImplementedError

    def _changed(self, job: Job) -> None:
        """Called after a job's status or progress has changed."""

    # A job's life

    def _admit(self, no_credit_code: str) -> None:
        """The last check before a job is created, since passing it spends credit."""
        if self.credit is not None and self.credit <= 0:
            raise Refusal(402, no_credit_code, "The account cannot pay for this job")
        if self.max_unfinished is not None and len(self._running) >= self.max_unfinished:
            raise self._too_much_at_once()
        if self.credit is not None:
            self.credit -= 1

    def _too_much_at_once(self) -> Refusal:
        message = "Too much is in progress on this account"
        return Refusal(429, "concurrency_limit_reached", message, retry_after=self.retry_after)

    def _record(self, job: Job) -> None:
        self.jobs.append(job)
        self._jobs_by_id |= {each.id: each for each in (job, *job.executions)}

    def _start(self, job: Job) -> None:
        job.status = "running"
        self._running[job.id] = job
        if self._holding or job.seeded:
            self._held[job.id] = False
        seconds = self.provider_seconds.get(job.provider, _for_name(self.job_seconds, job.name))
        if not seconds or job.seeded:
            self._time_is_up(job)
            return
        later, steps = self._server.loop.call_later, self.progress_steps
        later(seconds, self._time_is_up, job)
        for step in range(steps):
            later(seconds * step / steps, self._progress, job, step, steps)

    def _time_is_up(self, job: Job) -> None:
        if job.id in self._held:
            self._held[job.id] = True
        else:
            self._finish(job)

    def _progress(self, job: Job, done: int, total: int) -> None:
        if not job.is_final:
            job.progress = {"stage": "reading", "units_done": done, "units_total": total}
            self._changed(job)

    def _finish(self, job: Job, at: float | None = None) -> None:
        if job.is_final:
            return
        try:
            if code := not job.seeded and _for_name(self.job_error, job.name):
                raise Failure(code, f"The job failed with {code}")
            job.result = self._work(job)
        except Failure as failure:
            self._end(job, "failed", failure, at)
        except Exception as error:
            self._own_bugs.append(error)
            self._end(job, "failed", Failure("internal_error", repr(error)), at)
        else:
            if not job.seeded:
                self.bill.append(job.charge())
            self._end(job, "succeeded", None, at)

    def _end(
        self, job: Job, status: str, failure: Failure | None = None, at: float | None = None
    ) -> None:
        job.finished, job.finished_at = time.time(), at or self.now()
        if self.retention is not None:
            job.expires_at = job.finished_at + self.retention.total_seconds()
        if failure:
            retryable = failure.code in ("upstream_unavailable", "job_timeout")
            job.error = {"code": failure.code, "message": failure.message, "retryable": retryable}
        job.status = status
        self._running.pop(job.id, None)
        job.ended.set()
        self._changed(job)


def _for_name(setting: Any, name: str) -> Any:
    return setting(name) if callable(setting) else setting
