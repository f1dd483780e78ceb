"""FileRouter's requests, in whichever dialect the server speaks."""

import asyncio
import json
from urllib.parse import quote
from uuid import uuid4

from doctray.model.accounts import Abilities
from doctray.model.jobs import Contents, Job, Output, Request, Step
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.recipes import Recipe
from doctray.model.states import Operation, ResultState, Status
from doctray.services.base import Connection, Keep, OnProgress, Report, Service
from doctray.services.filerouter import reports, requests
from doctray.services.filerouter.requests import DOCUMENTS, INLINE
from doctray.services.filerouter.results import unpack
from doctray.services.http.bodies import FileBody
from doctray.services.http.errors import Errors, Rejected
from doctray.services.http.linked import LinkedFiles, Unpacked
from doctray.services.http.wire import Call, Wire, as_object

_OPTIONS = frozenset({"providers", "outputs", "pages"})
_NO_SUCH_JOB = "/api/v1/jobs/00000000-0000-4000-8000-000000000000"


class FileRouter(Service):
    abilities = Abilities(
        name="filerouter",
        title="FileRouter",
        operations={Operation.PARSE: _OPTIONS, Operation.COMPARE: _OPTIONS},
        max_bytes=100_000_000,
        default_url="https://filerouter.dev",
        key_prefix="fr_",
        key_variables=("FILEROUTER_API_KEY",),
        url_variables=("FILEROUTER_API_URL",),
        providers=requests.PROVIDERS,
        takes_links=True,
        refuses=requests.past_its_limits,
        replay_hours=29 * 24,  # Keys are forgotten with the job's record, after 30 days.
    )

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        errors = Errors(self.abilities.title, reports.read_complaint, reports.CAUSES)
        self._wire = Wire(connection, ("Authorization", f"Bearer {connection.key}"), errors)
        self._linked = LinkedFiles(self._wire, connection.clock, {})
        self._dialect: str | None = None
        self._probing = asyncio.Lock()

    async def check(self) -> None:
        if await self._probe(again=True) == INLINE:  # There, the probe checks no key.
            try:
                await self._wire.send(Call("GET", _NO_SUCH_JOB))
            except Rejected as rejected:
                if rejected.cause is not Cause.GONE:
                    raise

    async def prepare(self, job: Job, on_progress: OnProgress, keep: Keep) -> Request:
        assert job.recipe
        if await self._probe() == INLINE:
            return requests.inline_request(job, job.recipe)
        # A document for each job, since deleting one takes every job on it along.
        headers = {"Idempotency-Key": str(uuid4())}
        body: FileBody | str
        if job.source.path:
            body = FileBody(job.source, on_progress)
            headers |= requests.file_name_header(job.source.name)
        else:
            body = json.dumps({"url": job.source.url, "name": job.source.name})
        call = Call("POST", "/api/v1/documents", job, body=body, headers=headers, timeout=180)
        try:
            document = await self._wire.ask(call, as_object, "id")
        except Rejected as rejected:
            raise await self._unless_dialect_changed(rejected, DOCUMENTS) from None
        return requests.documents_request(job, job.recipe, document["id"])

    async def create(
        self, job: Job, request: Request, on_progress: OnProgress, hold: bool
    ) -> Report:
        headers = {"Idempotency-Key": job.key}
        body: FileBody | str = request.body
        if request.sends_file:
            body, headers = FileBody(job.source, on_progress), headers | json.loads(request.body)
        call = Call("POST", "/api/v1/jobs", job, body=body, headers=headers)
        try:
            return await self._wire.digest(await self._wire.send_once(call), reports.read_created)
        except Rejected as rejected:
            raise await self._unless_dialect_changed(rejected, request.dialect) from None

    async def read(self, job: Job) -> Report:
        assert job.recipe
        providers = requests.still_needed(job, job.recipe)
        is_compare = job.operation == Operation.COMPARE
        asked = reports.Asked(providers, is_compare, job.sent.at if job.sent else job.created_at)
        call = Call("GET", f"/api/v1/jobs/{quote(job.remote_id or '', safe='')}", job)
        try:
            return await self._wire.ask(call, reports.read_job, asked)
        except Rejected as rejected:
            if rejected.code != "result_expired":
                raise
        failed = {output.key for output in job.outputs if output.problem}
        keys = (key for key in map(asked.key, providers) if key not in failed)
        outputs = tuple(Output(key, ResultState.EXPIRED) for key in keys)
        return Report(job.remote_id or "", Status.SUCCEEDED, outputs)

    async def fetch(self, job: Job, output: Output, report: Report | None) -> Contents:
        unpacked = report.results.get(output.key) if report else None
        unpacked = unpacked or await self._execution_result(job, output)
        if not unpacked:
            report = await self.read(job)
            latest = next((o for o in report.outputs if o.key == output.key), output)
            unpacked = report.results.get(output.key) or await self._execution_result(job, latest)
        if not unpacked:
            raise Trouble.of(Cause.GONE, "FileRouter no longer has the result.")
        return await self._linked.add_to(unpacked, job, output)

    async def cancel(self, job: Job) -> Report:
        if not (document := self._document_of(job)):
            return await super().cancel(job)
        await self._delete(document, job)
        return Report(job.remote_id or "", Status.CANCELLED, erased=True)

    async def erase(self, job: Job) -> None:
        if not (document := self._document_of(job)):
            return await super().erase(job)
        for each in [*(handle["documentId"] for handle in job.earlier_handles), document]:
            await self._delete(each, job)

    def at_once(self, recipe: Recipe) -> int | None:
        # All of FileRouter's customers share four LiteParse instances.
        return 1 if requests.LITEPARSE in requests.providers_of(recipe) else None

    @staticmethod
    def _document_of(job: Job) -> str | None:
        return job.request.handle.get("documentId") if job.request else None

    async def _delete(self, document: str, job: Job) -> None:
        await self._wire.send(Call("DELETE", f"/api/v1/documents/{quote(document, safe='')}", job))

    async def _execution_result(self, job: Job, output: Output) -> Unpacked | None:
        """None in the inline dialect, where the job itself holds the result."""
        if not output.ref:
            return None
        path = f"/api/v1/executions/{quote(output.ref, safe='')}/result"
        try:
            return await self._wire.ask(Call("GET", path, job, Step.SAVE), unpack)
        except Rejected as rejected:
            if rejected.code != "route_not_found":
                raise
        return None

    async def _probe(self, again: bool = False) -> str:
        async with self._probing:
            if again or self._dialect is None:
                try:
                    await self._wire.ask(Call("GET", "/api/v1/providers"), as_object, "data")
                    self._dialect = DOCUMENTS
                except Rejected as rejected:
                    if rejected.code != "route_not_found":
                        raise
                    self._dialect = INLINE
            return self._dialect

    async def _unless_dialect_changed(self, rejected: Rejected, dialect: str) -> Trouble:
        suspect = rejected.code == "route_not_found" or (
            rejected.status == 400 and rejected.cause is Cause.REFUSED
        )
        if suspect and await self._probe(again=True) != dialect:
            return Trouble(Problem(Cause.UPLOAD_GONE, "FileRouter changed its API."), refused=True)
        return rejected
