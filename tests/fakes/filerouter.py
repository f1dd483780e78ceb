"""A fake of FileRouter, in either of its dialects.

`fake.jobs` holds jobs; the work, the results and the charges belong to each job's `executions`.
"""

from dataclasses import dataclass
from datetime import timedelta
from http import HTTPStatus
from typing import Any, Literal

from tests.fakes.documents import Document, Failure
from tests.fakes.filerouter_documents import DocumentsDialect
from tests.fakes.filerouter_inline import InlineDialect
from tests.fakes.filerouter_providers import provider_failure, run_provider, unsupported_outputs
from tests.fakes.jobs import Job
from tests.fakes.service import FakeService, Routes
from tests.fakes.wire import Answer, Call, Refusal, json_answer

RECORD_SECONDS = 30 * 24 * 3600
IMAGE_LINK_SECONDS = 3600


@dataclass(kw_only=True, eq=False, repr=False)
class FakeFileRouter(FakeService):
    key_prefix = "fr_"
    rate_limit_code = "api_key_rate_limited"

    rate_limit: tuple[int, float] | None = (300, 60)
    rate_window: Literal["fixed", "sliding", "idle"] = "idle"

    def __post_init__(self) -> None:
        super().__post_init__()
        documents_dialect = DocumentsDialect(self)
        self.documents = documents_dialect.documents
        self._dialects = {"documents": documents_dialect, "inline": InlineDialect(self)}
        # Neither keys nor jobs survive a change of dialect, which is the harsher reading.
        self._jobs_by_key: dict[tuple[str, str], tuple[str, Job]] = {}
        self._dialect_of: dict[Job, str] = {}

    def backdate(self, record_id: str, age: timedelta) -> None:
        """Make one document or job older, leaving the clock and everything else alone."""
        if record_id in self.documents:
            self.documents[record_id].created_at -= age.total_seconds()
            return
        job = self.job(record_id).parent or self.job(record_id)
        for each in (job, *job.executions):
            for name in ("created_at", "finished_at", "expires_at"):
                if (moment := getattr(each, name)) is not None:
                    setattr(each, name, moment - age.total_seconds())

    # What the dialects ask of it

    def replayed(self, dialect: str, key: str, fingerprint: str) -> Job | None:
        first_fingerprint, job = self._jobs_by_key.get((dialect, key), ("", None))
        if job is None or not self.on_record(job.id, dialect):
            return None
        if fingerprint != first_fingerprint:
            raise Refusal(409, "idempotency_conflict", "This key started a different job")
        return job

    def accept(
        self,
        kind: str,
        document: Document,
        requests: list[dict[str, Any]],
        key: str,
        fingerprint: str,
        dialect: str = "documents",
    ) -> Job:
        self._admit("insufficient_credits")
        job = self._new_job(kind, document, requests, dialect)
        job.idempotency_key = key
        self._jobs_by_key[dialect, key] = (fingerprint, job)
        return job

    def run(self, job: Job) -> None:
        job.status = "running"
        busy = sum(each.provider == "liteparse" for each in self._running.values())
        for execution in job.executions:
            busy += execution.provider == "liteparse"
            if execution.provider == "liteparse" and busy > self.liteparse_slots:
                # Clients tell this passing failure from others by its wording alone.
                self._end(execution, "failed", provider_failure("liteparse is at capacity."))
            else:
                self._start(execution)

    def on_record(self, job_id: str, dialect: str) -> Job | None:
        """The job or execution with this id, unless it is deleted or too old to remember."""
        found = self._jobs_by_id.get(job_id)
        job = found and (found.parent or found)
        if not job or job.deleted or self._dialect_of[job] != dialect:
            return None
        return found if self.now() - job.created_at < RECORD_SECONDS else None

    def erase(self, job: Job) -> None:
        job.deleted_at = self.now()
        for each in (job, *job.executions):
            each.result = None
            if not each.is_final:
                self._end(each, "cancelled")

    # Running

    def _new_job(
        self, kind: str, document: Document, requests: list[dict[str, Any]], dialect: str
    ) -> Job:
        job = Job(kind, document, self.now())
        job.executions = [
            Job(kind, document, job.created_at, request, provider=request["provider"], parent=job)
            for request in requests
        ]
        self._dialect_of[job] = dialect
        self._record(job)
        return job

    def _work(self, execution: Job) -> dict[str, Any]:
        provider, dialect = execution.provider, self._dialect_of[execution.parent]
        if self._cannot_store_link(execution.parent):
            raise Failure("failed", "The stream given must have a known length")
        if complaint := unsupported_outputs(provider, execution.options["outputs"], dialect):
            raise Failure("ProviderUnsupportedOutput", complaint)
        if provider in self.provider_errors:
            raise provider_failure(self.provider_errors[provider])
        result = run_provider(execution, self, self.now(), self._host_image)
        execution.units, execution.usage = result["pageCount"], result["usage"]
        return result

    def _cannot_store_link(self, job: Job) -> bool:
        is_inline_link = self._dialect_of[job] == "inline" and job.document.url is not None
        return is_inline_link and self.inline_urls_fail

    def _changed(self, execution: Job) -> None:
        job = execution.parent
        if job is None or job.is_final or not all(each.is_final for each in job.executions):
            return
        # An inline compare is complete even when every provider in it has failed.
        reports_failures = (job.kind, self._dialect_of[job]) == ("compare", "inline")
        succeeded = any(each.status == "succeeded" for each in job.executions)
        complete = succeeded or (reports_failures and not self._cannot_store_link(job))
        self._end(job, "succeeded" if complete else "failed")

    def _host_image(self, png: bytes) -> str:
        def serve() -> Answer:
            self._check_not_lost("parse-images")
            return Answer(200, png, "image/png")

        return self._links.sign(self.storage_url, self.now() + IMAGE_LINK_SECONDS, serve)

    # The wire

    def _keyed_routes(self) -> Routes:
        return self._dialects[self.dialect].routes()

    def _open_routes(self) -> Routes:
        return {"GET /api/v1/health": self._health}

    def _count_request(self, call: Call) -> None:
        if self.usage_exceeded:
            raise Refusal(429, "api_key_usage_exceeded", "This key has used up its allowance")
        self._spend(call.key, self.rate_limit)

    def _envelope(self, call: Call, refusal: Refusal, request_id: str) -> Answer:
        problem = {
            "code": refusal.code,
            "detail": refusal.message,
            "status": refusal.status,
            "title": HTTPStatus(refusal.status).phrase,
            "type": f"{self.url}/problems/{refusal.code}",
            "instance": call.request.path,
            "request_id": request_id,
        }
        answer = json_answer(problem, refusal.status, refusal.headers)
        answer.content_type = "application/problem+json"
        if refusal.status == 401:
            answer.headers["WWW-Authenticate"] = "Bearer"
        return answer

    async def _health(self, call: Call) -> Answer:
        return json_answer({"status": "ok"})
