"""Creating, following and fetching jobs. NDI and Nace differ in uploads, paths and cancelling."""

from abc import abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote

from httpx_sse import EventSource, SSEError

from doctray.model.jobs import ONLY, Contents, Job, Output, Request
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.model.states import ResultState, Status
from doctray.services.base import Connection, Event, Keep, OnProgress, Report, Service
from doctray.services.http.errors import CHECK_THE_WAY, Errors, Rejected, worded
from doctray.services.http.linked import LinkedFiles
from doctray.services.http.wire import Call, Wire, as_object
from doctray.services.ndi_family import reports
from doctray.services.ndi_family.requests import body_to_send, build_request
from doctray.services.ndi_family.results import assemble
from doctray.services.scratch import IN_MEMORY

_HOLD_SECONDS = 25  # Under the half minute after which proxies cut a silent connection.
_SILENCE = 120


class NdiFamily(Service):
    holds_creates = True
    streams = True
    prefix: ClassVar[str]  # Of the operations and of /jobs.
    key_check: ClassVar[str]  # A path that needs the key and costs nothing.
    link_params: ClassVar[dict[str, str | int]] = {}

    def __init__(self, connection: Connection, key_header: tuple[str, str]) -> None:
        super().__init__(connection)
        errors = Errors(self.abilities.title, reports.read_complaint, reports.CAUSES)
        self.wire = Wire(connection, key_header, errors)
        self._linked = LinkedFiles(self.wire, connection.clock, self.link_params)

    @abstractmethod
    async def upload(self, job: Job, on_progress: OnProgress, keep: Keep) -> dict[str, Any]:
        """Send the file, and return the `source` that names it."""

    async def check(self) -> None:
        try:
            await self.wire.ask(Call("GET", self.key_check), as_object)
        except Trouble as trouble:
            if trouble.cause is not Cause.GONE:
                raise
            message = f"What answers at this address is not {self.abilities.title}."
            raise Trouble.of(Cause.SERVICE_FAULT, message, CHECK_THE_WAY) from None

    async def prepare(self, job: Job, on_progress: OnProgress, keep: Keep) -> Request:
        assert job.recipe
        if job.source.parsed_as:
            source = {"type": "parse_result", "job_id": job.source.parsed_as}
        elif job.source.path:
            source = await self.upload(job, on_progress, keep)
        else:
            source = {"type": "url", "url": job.source.url or "", "file_name": job.source.name}
        return build_request(job.recipe, source, job.id in self.connection.passwords)

    async def create(
        self, job: Job, request: Request, on_progress: OnProgress, hold: bool
    ) -> Report:
        call = Call(
            "POST",
            f"{self.prefix}/{job.operation}" + (f"?wait_seconds={_HOLD_SECONDS}" if hold else ""),
            job,
            body=body_to_send(request, self.connection.passwords.get(job.id)),
            headers={"Idempotency-Key": job.key},
            timeout=90 if hold else 60,
        )
        return await self.wire.digest(
            await self.wire.send_once(call), reports.read_job, _phrases(job)
        )

    async def read(self, job: Job) -> Report:
        return await self.ask_about(job, "GET")

    async def watch(self, job: Job, after: str) -> AsyncGenerator[Event, None]:
        headers = {"Accept": "text/event-stream", "Accept-Encoding": "identity"}
        headers |= {"Last-Event-ID": after} if after.isascii() and after else {}
        call = Call("GET", f"{self.path_of(job)}/events", job, headers=headers, timeout=_SILENCE)
        async with self.wire.open(call) as response:
            try:
                async for frame in EventSource(response).aiter_sse():
                    if len(frame.data) > IN_MEMORY:
                        return  # A whole job with its result: reading it keeps it off the loop.
                    if event := reports.read_event(frame.data):
                        yield replace(event, id=frame.id)
            except SSEError:
                raise Trouble.of(Cause.SERVICE_FAULT, "The event stream is not one.") from None

    async def fetch(self, job: Job, output: Output, report: Report | None) -> Contents:
        if report is None or ONLY not in report.results:
            report = await self.read(job)
        if ONLY not in report.results:
            title = self.abilities.title
            if report.status is Status.SUCCEEDED and report.outputs[0].state is ResultState.REMOTE:
                raise Trouble.of(Cause.SERVICE_FAULT, f"{title} sent the job without its result.")
            raise Trouble.of(Cause.GONE, f"{title} no longer has the result.")
        unpacked = report.results[ONLY]
        contents = await self._linked.add_to(unpacked, job, output)
        if not unpacked.links:
            return contents
        if all(isinstance(b, bytes | None) for b in (contents.markdown, *contents.files.values())):
            return assemble(contents, unpacked.links, None)
        scratch = self.connection.scratch.folder(job.key)
        with disk_trouble("the result"):
            return await self.connection.workers.run(assemble, contents, unpacked.links, scratch)

    async def erase(self, job: Job) -> None:
        await self.wire.send(Call("DELETE", self.path_of(job), job))

    async def ask_about(
        self, job: Job, method: str, path: str = "", body: str | None = None
    ) -> Report:
        call = Call(method, self.path_of(job) + path, job, body=body)
        try:
            return await self.wire.ask(call, reports.read_job, _phrases(job))
        except Rejected as rejected:
            # Only the service's own word gives up a paid job; this is any framework's "Not Found".
            if rejected.cause is Cause.GONE and rejected.code == reports.UNNAMED:
                raise Trouble(worded(Cause.SERVICE_FAULT, self.abilities.title)) from None
            raise

    def path_of(self, job: Job) -> str:
        return f"{self.prefix}/jobs/{quote(job.remote_id or '', safe='')}"


def _phrases(job: Job) -> tuple[str, ...]:
    return job.recipe.phrases if job.recipe else ()
