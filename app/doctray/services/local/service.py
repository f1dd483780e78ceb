"""This computer, as a service. It needs no key and sends nothing anywhere."""

from collections.abc import AsyncGenerator
from concurrent.futures.process import BrokenProcessPool

from doctray.model.accounts import LOCAL, LOCAL_TITLE, Abilities
from doctray.model.jobs import ONLY, Contents, Job, Output, Request
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.recipes import Recipe
from doctray.model.states import Operation, ResultState, Status
from doctray.services.base import Event, Keep, OnProgress, Report, Service
from doctray.services.local.work import parse_document
from doctray.services.workers import CORES

TIME_LIMIT = 300


class Local(Service):
    """A parse costs nothing and is kept nowhere, so reading a job is what runs it."""

    abilities = Abilities(
        name=LOCAL,
        title=LOCAL_TITLE,
        operations={Operation.PARSE: frozenset({"pages"})},
        max_bytes=512 << 20,
        replay_hours=float("inf"),
    )
    streams = True

    async def check(self) -> None:
        """There is nothing to reach."""

    async def prepare(self, job: Job, on_progress: OnProgress, keep: Keep) -> Request:
        return Request("")

    async def create(
        self, job: Job, request: Request, on_progress: OnProgress, hold: bool
    ) -> Report:
        return Report(job.key, Status.RUNNING, started_at=self.connection.clock.now())

    async def watch(self, job: Job, after: str) -> AsyncGenerator[Event, None]:
        yield Event(Status.SUCCEEDED)

    async def read(self, job: Job) -> Report:
        if job.wants_cancel and job.status is not Status.SUCCEEDED:
            return Report(job.key, Status.CANCELLED)
        clock = self.connection.clock
        try:
            contents = await self._parse(job)
        except Trouble as trouble:
            if trouble.cause is Cause.DISK:
                raise
            return Report(job.key, Status.FAILED, problem=trouble.problem, finished_at=clock.now())
        outputs = (Output(state=ResultState.REMOTE),)
        return Report(
            job.key, Status.SUCCEEDED, outputs, finished_at=clock.now(), results={ONLY: contents}
        )

    async def fetch(self, job: Job, output: Output, report: Report | None) -> Contents:
        report = report or await self.read(job)
        if ONLY not in report.results:
            raise Trouble(Problem(Cause.GONE, str(report.problem)))
        contents: Contents = report.results[ONLY]
        return contents

    def at_once(self, recipe: Recipe) -> int:
        return CORES * 2  # So that no core waits while a result is being saved.

    async def _parse(self, job: Job) -> Contents:
        connection = self.connection
        try:
            return await connection.workers.run(
                parse_document,
                job.source,
                connection.passwords.get(job.id),
                job.recipe.pages if job.recipe else "",
                connection.scratch.folder(job.key),
                timeout=connection.clock.real(TIME_LIMIT),
            )
        except TimeoutError:
            message = f"Reading it took more than {TIME_LIMIT // 60} minutes."
        except BrokenProcessPool:
            message = "The parser crashed on it."
        raise Trouble.of(Cause.BAD_DOCUMENT, message, "Try fewer pages, or send it to a service.")
