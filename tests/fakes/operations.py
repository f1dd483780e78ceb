"""Creating and running the five operations that NDI and the Nace Console share."""

import asyncio
import contextlib
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, ClassVar
from urllib.parse import quote

from tests.fakes.documents import Document, Failure
from tests.fakes.extraction import extract
from tests.fakes.job_reads import JobReads
from tests.fakes.jobs import FINAL, Job
from tests.fakes.matching import classify, ground, split
from tests.fakes.pages import read_pages
from tests.fakes.parsing import parse
from tests.fakes.task import Task
from tests.fakes.validation import check_body, check_file_type, schema_errors
from tests.fakes.wire import Answer, Call, Refusal, invalid, json_answer

OPERATIONS = {work.__name__: work for work in (parse, extract, classify, split, ground)}
ANY_OPERATION = f"({'|'.join(OPERATIONS)})"
RERUN_SECONDS = 3600

SEEDED_CLASSES = [{"id": "invoice", "label": "Invoice"}, {"id": "report", "label": "Report"}]
SEEDED_OPTIONS = {
    "extract": {"schema": {"type": "object", "properties": {"total": {"type": "number"}}}},
    "classify": {"classes": SEEDED_CLASSES},
    "split": {"classes": SEEDED_CLASSES},
    "ground": {"targets": [{"id": "total", "text": "Total"}]},
}


@dataclass(kw_only=True, eq=False, repr=False)
class OperationsService(JobReads):
    longest_wait: ClassVar[int]
    longest_idempotency_key: ClassVar[int]
    schema_keywords: ClassVar[set[str] | None] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.held_waits = 0
        self._jobs_by_key: dict[tuple[str, str], Job] = {}

    def add_job(
        self,
        kind: str = "parse",
        name: str = "report.pdf",
        status: str = "succeeded",
        age: timedelta = timedelta(0),
        *,
        text: bytes | str | None = None,
        options: dict[str, Any] | None = None,
        error: str = "parse_failed",
        **extra: Any,
    ) -> Job:
        """Seed a job that someone else sent `age` ago. It is never on the bill.

        `extra` fields go on the wire as they are. An unfinished job waits for `release()`.
        """
        source = {"type": "url", "url": f"https://files.test/{quote(name)}", "file_name": name}
        job = Job(
            kind,
            Document.of(name, text or f"Text of {name}\nTotal: 120.50"),
            self.now() - age.total_seconds(),
            {"source": source, **SEEDED_OPTIONS.get(kind, {}), **(options or {})},
            seeded=True,
            extra={"name": name, **extra},
        )

        def seed() -> None:
            self._record(job)
            if status == "succeeded":
                self._finish(job, job.created_at)
            elif status in FINAL:
                code = "job_cancelled" if status == "cancelled" else error
                self._end(job, status, Failure(code, f"The job ended with {code}"), job.created_at)
            else:
                self._start(job)
                job.status = status

        self._server.call(seed)
        return job

    # What each service fills in

    def _uploaded(self, source: dict[str, Any]) -> Document:
        raise NotImplementedError

    def _changed_body_refusal(self) -> Refusal:
        raise NotImplementedError

    def _no_credit_code(self) -> str:
        raise NotImplementedError

    def _check_body(self, operation: str, body: Any) -> None:
        check_body(operation, body)

    def _check_document(self, operation: str, body: dict[str, Any], document: Document) -> None:
        check_file_type(document.name)

    def _check_replay(self, job: Job) -> None:
        """A chance to refuse a create that repeats this job's key."""

    # Creating

    async def _create(self, call: Call, operation: str) -> Answer:
        body = call.request.json
        wait = call.number("wait_seconds", 0, 0, self.longest_wait)
        key = call.request.headers.get("Idempotency-Key")
        if len(key or "") > self.longest_idempotency_key:
            raise invalid("The Idempotency-Key is too long")
        self._check_body(operation, body)
        if self.zero_retention and not wait:
            message = "This account keeps no results, so a create has to wait for its own"
            raise Refusal(422, "wait_required_for_zero_retention", message)
        if wait and self.max_held_waits is not None and self.held_waits >= self.max_held_waits:
            if self.refuse_extra_waits:
                raise self._too_much_at_once()
            wait = 0

        scoped_key = (call.key if self.key_scope == "key" else "", key)
        job = self._replayed(scoped_key, operation, body)
        is_new = job is None
        if job is None:
            job = self._accept(operation, body, key)
            if key is not None:
                self._jobs_by_key[scoped_key] = job
        view = self._view(job)
        if job.status == "queued":
            self._start(job)
        # An answer that is about to be spoiled is not worth holding.
        if wait and not call.request.fault:
            await self._hold_until_ended(job, wait)
            view = self._view(job, fresh=is_new)
        status = 200 if view["status"] in FINAL or not is_new else 202
        return json_answer(view, status)

    def _replayed(self, scoped_key: tuple[str, Any], operation: str, body: dict) -> Job | None:
        job = self._jobs_by_key.get(scoped_key)
        if job is None:
            return None
        lifetime = self.key_lifetime
        if lifetime is not None and self.now() - job.created_at >= lifetime.total_seconds():
            return None
        if (job.kind, job.options) != (operation, body) and self.changed_body == "refuse":
            raise self._changed_body_refusal()
        self._check_replay(job)
        failed_lately = job.status == "failed" and self.now() - job.finished_at < RERUN_SECONDS
        if failed_lately and self.failed_key_reruns:
            job.status, job.ended = "queued", asyncio.Event()
            job.error = job.finished = job.finished_at = job.expires_at = None
        return job

    def _accept(self, operation: str, body: dict[str, Any], key: str | None) -> Job:
        if operation == "extract" and (
            errors := schema_errors(body.get("schema"), self.schema_keywords)
        ):
            raise Refusal(422, "invalid_schema", "{path}: {message}".format(**errors[0]))
        document = self._source_document(body["source"])
        self._check_document(operation, body, document)
        self._admit(self._no_credit_code())
        job = Job(operation, document, self.now(), body, idempotency_key=key)
        job.retained = not self.zero_retention
        self._record(job)
        return job

    def _source_document(self, source: dict[str, Any]) -> Document:
        if source["type"] == "url":
            return Document.at(source["url"], source["file_name"], self.web)
        if source["type"] != "parse_result":
            return self._uploaded(source)
        parsed = self._find(source["job_id"])
        if parsed.kind != "parse" or parsed.status != "succeeded":
            raise invalid("source.job_id: not a parse job that succeeded")
        if self._result_state(parsed) != "available":
            raise Refusal(410, "result_expired", "That parse result is no longer kept")
        return parsed.document

    async def _hold_until_ended(self, job: Job, seconds: float) -> None:
        if job.is_final:
            return
        self.held_waits += 1
        try:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(job.ended.wait(), seconds)
        finally:
            self.held_waits -= 1

    # Running

    def _work(self, job: Job) -> dict[str, Any]:
        if job.kind not in OPERATIONS:
            return {"result_type": job.kind}
        already_unlocked = job.options["source"]["type"] == "parse_result"
        password = self.pdf_password if already_unlocked else job.options.get("password")
        pages = read_pages(job.document, password, self.pdf_password)
        if ranges := job.options.get("page_ranges"):
            pages = [p for p in pages if any(r["start"] <= p.number <= r["end"] for r in ranges)]
        if sheets := job.options.get("spreadsheet", {}).get("sheets"):
            pages = [page for page in pages if page.sheet in (None, *sheets)]
        if not pages:
            raise Failure("ocr_failed", "The document has none of the pages asked for")
        task = Task(job, f"{self.url}{self.jobs_path}/{job.id}", pages, self)
        result = {"result_type": job.kind, **OPERATIONS[job.kind](task)}
        job.units = result["units"] if job.kind == "ground" else len(pages)
        return result
