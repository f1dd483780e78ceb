"""Starts an account's jobs in the ledger's order, as many at once as the service allows."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace

from doctray.engine.channel import Channel
from doctray.engine.life import NotYet, live
from doctray.engine.run import Run
from doctray.engine.sending import replay
from doctray.model.jobs import Job, Step
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.states import AT_SERVICE, FINAL, Standing, Status
from doctray.store.ledger import work
from doctray.store.ledger.jobs import Overtaken

log = logging.getLogger(__name__)

STOPS_EVERYTHING = frozenset(
    {Cause.OFFLINE, Cause.SIGNED_OUT, Cause.DISK, Cause.LEDGER, Cause.KEYRING_LOCKED}
)
STOPS_SENDING = frozenset({Cause.NO_CREDIT, Cause.ZERO_RETENTION})

_WITH_SERVICE = AT_SERVICE | {Status.SUBMITTING}
_READ_AHEAD = 128
_ROOM = {Step.SAVE: 8, Step.CANCEL: 16, Step.ERASE: 4, Step.REFRESH: 4}
_MOST_FOLLOWED = 128
_TRIES_BEFORE_TELLING = {Cause.SERVICE_FAULT: 8, Cause.STILL_WRITING: 12, Cause.LINK_DOWN: 3}
_FAULTS_OF_AN_OUTAGE = 48
_CREDIT_RECHECK = 300


class Dispatcher:
    def __init__(self, channel: Channel, tell: Callable[[Problem | None], Awaitable[None]]) -> None:
        """`tell` is given the reason why nothing new is being sent, and None when that is over."""
        self._channel = channel
        self._context = channel.context
        self._clock = channel.context.clock
        self._slots = channel.slots
        self._tell = tell
        self._runs: dict[int, tuple[Run, asyncio.Task[None]]] = {}
        self._ready: deque[Job] = deque()
        self._resting: dict[int, float] = {}
        self._failures: Counter[int] = Counter()
        self._faults_in_a_row = 0
        self._busy_in_a_row = 0
        self._told: set[int] = set()  # Resting jobs whose rows say that they are stuck.
        self._interrupted: set[int] = set()
        self._wake = channel.slots.changed
        self._outdated = True
        self._may_be_more = True
        self._reading = False
        self._refusal: Problem | None = None
        self._stop: Trouble | None = None

    @property
    def is_idle(self) -> bool:
        """Nothing is being done, and whatever is left has to wait: for credit, say."""
        if self._runs or self._outdated or self._reading:
            return False
        return self._ready[0].step is Step.SEND if self._ready else not self._may_be_more

    @property
    def is_tidying(self) -> bool:
        """Whether a job that is done, as far as its row goes, is still being worked on."""
        return any(run.job.step in (None, Step.ERASE) for run, _ in self._runs.values())

    def is_busy_with(self, batch_id: int | None) -> bool:
        running = (run.job for run, _ in self._runs.values())
        return any(job.batch_id == batch_id and job.standing is Standing.ACTIVE for job in running)

    def look_again(self) -> None:
        self._outdated = True
        self._wake.fire()

    def stop(self, trouble: Trouble) -> None:
        self._stop = self._stop or trouble
        self._wake.fire()

    async def run(self) -> None:
        """Until something stops the whole account, which is raised."""
        while not self._stop:
            seen = self._wake.count
            now = self._clock.elapsed()
            for job_id in [job_id for job_id, until in self._resting.items() if until <= now]:
                del self._resting[job_id]
                self._outdated = True
            await self._refill()
            while self._ready and not self._stop and self._has_room(self._ready[0]):
                run = Run(self._channel, self._ready.popleft())
                self._runs[run.job.id] = run, asyncio.create_task(self._work(run))
            if self._ready or not self._may_be_more:
                if not self._runs:
                    self._context.changed.fire()
                    if not self._ready:
                        self._slots.drained()
                timers = [until - now for until in self._resting.values()]
                timers += filter(None, [self._slots.closed_for])
                await self._wake.after(seen, self._clock.real(min(timers)) if timers else None)
        raise self._stop

    async def wind_down(self, grace: float) -> None:
        """Stop all work, but first get an id for what has been sent: a replay can't wait long."""
        self._channel.is_closing = True
        runs = list(self._runs.values())
        answering = []
        for run, task in runs:
            if run.job.status is Status.SUBMITTING and not (run.was_held and not self._stop):
                answering.append(task)
            else:
                task.cancel()
        if answering:
            await asyncio.wait(answering, timeout=grace)
        for task in answering:
            task.cancel()
        await asyncio.gather(*(task for _, task in runs), return_exceptions=True)
        with suppress(Trouble):  # A ledger that can't be written may be why the work has stopped.
            await self._context.change_jobs([run.job.id for run, _ in runs], _not_uploading)
        held = [run for run, _ in runs if run.was_held and run.job.step is Step.REPLAY]
        with suppress(TimeoutError):
            async with asyncio.timeout(3):
                await asyncio.gather(*map(replay, held), return_exceptions=True)

    async def _refill(self) -> None:
        ledger, account = self._context.ledger, self._channel.account
        outdated = self._outdated
        if not outdated and (self._ready or not self._may_be_more):
            return
        # Cleared first, since whatever happens during the reads may not be in them.
        self._outdated = self._may_be_more = False
        self._reading = True
        for job_id in await ledger.read(work.cancelled_among, list(self._runs)) if outdated else []:
            # It is started again from the ledger, as it would be after a crash.
            if job_id in self._runs and job_id not in self._interrupted:
                self._interrupted.add(job_id)
                self._runs[job_id][1].cancel()
        if outdated and self._told:
            # A retry by the user ends the rest.
            for job_id in await ledger.read(work.unstuck_among, list(self._told)):
                self._resting.pop(job_id, None)
                self._told.discard(job_id)
        besides = [*self._runs, *self._resting]
        sending = self._context.may_send(account)
        due = await ledger.read(work.due, account.id, besides, sending, _READ_AHEAD)
        self._ready = deque(due)
        self._may_be_more |= len(due) == _READ_AHEAD
        self._reading = False

    def _has_room(self, job: Job) -> bool:
        if job.step in _ROOM:
            return sum(run.job.step is job.step for run, _ in self._runs.values()) < _ROOM[job.step]
        if job.step is not Step.SEND:
            return len(self._runs) < _MOST_FOLLOWED
        own_limit = job.recipe and self._channel.service.at_once(job.recipe)
        limit = min(self._slots.limit, own_limit or self._slots.limit)
        if self._under_way() >= limit or len(self._runs) >= _MOST_FOLLOWED:
            self._slots.backlog = True
            return False
        return not self._slots.closed_for

    def _under_way(self) -> int:
        return sum(not run.has_ended for run, _ in self._runs.values())

    async def _work(self, run: Run) -> None:
        job_id = run.job.id
        try:
            try:
                await live(run)
                await self._after_success(run)
            except Trouble as trouble:
                await self._after_trouble(run, trouble)
            except NotYet:
                self._rest(job_id, 2)
            except Overtaken:
                pass
            except Exception as bug:
                self._rest(job_id, 600)
                await self._mark_stuck(run, self._context.report(bug))
        except Overtaken:
            pass
        except Trouble as trouble:  # The ledger itself can't be written.
            self.stop(trouble)
        finally:
            run.show(None)
            try:
                await self._channel.scratch.discard(run.job.key)
            finally:
                del self._runs[job_id]
                self._may_be_more = True
                self._outdated |= job_id in self._interrupted and run.job.step is not None
                self._wake.fire()

    async def _after_success(self, run: Run) -> None:
        job = run.job
        self._failures.pop(job.id, None)
        self._faults_in_a_row = 0
        if job.status in FINAL:
            self._context.passwords.pop(job.id, None)
            if not job.is_complete:
                log.info("Job %s %s: %s", job.id, job.status, job.problem or job.result)
        if job.step is Step.SEND:
            self._outdated = True  # It stepped back, and keeps its place in the queue.
        elif run.uploads or run.was_held:
            self._slots.ended()
            at_capacity = job.problem and job.problem.cause is Cause.AT_CAPACITY
            self._busy_in_a_row = self._busy_in_a_row + 1 if at_capacity else 0
            if at_capacity:
                self._slots.close(_backoff(self._busy_in_a_row + 2))
        if self._refusal and job.remote_id and not self._slots.closed_for:
            self._refusal = None
            await self._tell(None)

    async def _after_trouble(self, run: Run, trouble: Trouble) -> None:
        job, cause = run.job, trouble.cause
        problem = run.without_password(trouble.problem)
        log.info("Job %s, %s: %s", job.id, job.status, problem)
        if job.status is Status.UPLOADING and cause not in (Cause.DISK, Cause.LEDGER):
            await run.edit(_not_uploading)
        if cause in STOPS_EVERYTHING:
            self.stop(trouble)
        elif cause in STOPS_SENDING:
            self._slots.try_one(_CREDIT_RECHECK if cause is Cause.NO_CREDIT else 24 * 3600)
            if run.job.step is not Step.SEND:
                self._rest(job.id, _CREDIT_RECHECK)
                await self._mark_stuck(run, problem)
            self._refusal, self._outdated = problem, True
            await self._tell(problem)
        elif cause is Cause.CROWDED and run.job.step is Step.SEND:
            running = (other.job for other, _ in self._runs.values() if not other.has_ended)
            others = sum(other.status in _WITH_SERVICE for other in running)
            self._slots.crowded(others, run.was_held, trouble.retry_after)
            self._outdated = True
        else:
            await self._try_later(run, trouble, problem)

    async def _try_later(self, run: Run, trouble: Trouble, problem: Problem) -> None:
        job_id, cause = run.job.id, trouble.cause
        self._failures[job_id] += 1
        failures = self._failures[job_id]
        self._rest(job_id, max(trouble.retry_after or 0, _backoff(failures)))
        if cause is Cause.SERVICE_FAULT:
            self._faults_in_a_row += 1
            if self._faults_in_a_row >= _FAULTS_OF_AN_OUTAGE:
                self.stop(trouble)
        routine = cause in (Cause.CROWDED, Cause.RATE_LIMITED)
        if not routine and failures >= _TRIES_BEFORE_TELLING.get(cause, 1):
            await self._mark_stuck(run, problem)

    async def _mark_stuck(self, run: Run, problem: Problem) -> None:
        await run.update(stuck=problem)
        self._told.add(run.job.id)

    def _rest(self, job_id: int, seconds: float) -> None:
        self._resting[job_id] = self._clock.elapsed() + seconds


def _not_uploading(job: Job) -> Job:
    return replace(job, status=Status.WAITING) if job.status is Status.UPLOADING else job


def _backoff(failures: int) -> float:
    return min(0.125 * 2.0 ** min(failures, 20), 10 if failures < 12 else 120)
