"""FileRouter's documents dialect: store a document, start a job on it, fetch each result."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from tests.fakes import filerouter_intake as intake
from tests.fakes.documents import Document
from tests.fakes.filerouter_providers import (
    PROVIDERS,
    check_options,
    provider_listing,
    timing,
    unsupported_outputs,
)
from tests.fakes.jobs import Job
from tests.fakes.service import Routes
from tests.fakes.wire import Answer, Call, Refusal, json_answer, new_id, timestamp

if TYPE_CHECKING:
    from tests.fakes.filerouter import FakeFileRouter

DOCUMENT_SECONDS = 7 * 24 * 3600
REPLAYED = {"Idempotent-Replayed": "true"}


class LinkRequest(intake.Strict):
    url: str
    name: str = None


class ProviderRequest(intake.Strict):
    key: str = Field(min_length=1, max_length=64)
    provider: intake.ProviderId
    outputs: list[intake.Output] = Field(None, min_length=1)
    pages: list[Annotated[int, Field(ge=1)]] = Field(None, min_length=1)
    pageFields: list[str] = None
    includeRaw: bool = None
    providerOptions: dict[str, Any] = None


class JobRequest(intake.Strict):
    documentId: str
    providers: list[ProviderRequest] = Field(min_length=1, max_length=25)
    metadata: dict[Annotated[str, Field(max_length=64)], Annotated[str, Field(max_length=500)]] = (
        Field(None, max_length=50)
    )


@dataclass
class StoredDocument:
    received: intake.Received
    key: str
    created_at: float
    id: str = field(default_factory=new_id)
    released: bool = False
    jobs: list[Job] = field(default_factory=list)

    def view(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.received.document.name,
            "contentType": self.received.content_type,
            "size": self.received.document.size,
            "etag": self.received.etag,
            "status": "expired" if self.released else "ready",
            "createdAt": timestamp(self.created_at),
            "expiresAt": timestamp(self.created_at + DOCUMENT_SECONDS),
        }


def wire_status(job: Job) -> str:
    return {"succeeded": "complete", "cancelled": "failed"}.get(job.status, job.status)


class DocumentsDialect:
    def __init__(self, fake: "FakeFileRouter") -> None:
        self.documents: dict[str, StoredDocument] = {}
        self._fake = fake
        self._documents_by_key: dict[str, StoredDocument] = {}

    def routes(self) -> Routes:
        return {
            "GET /api/v1/jobs/{}": self._read_job,
            "GET /api/v1/executions/{}/result": self._result,
            "POST /api/v1/jobs": self._create_job,
            "POST /api/v1/documents": self._store,
            "GET /api/v1/documents/{}": self._read_document,
            "POST /api/v1/documents/{}/release": self._release,
            "DELETE /api/v1/documents/{}": self._delete,
            "GET /api/v1/providers": self._providers,
        }

    async def _providers(self, call: Call) -> Answer:
        return json_answer({"data": provider_listing()})

    # Documents

    async def _store(self, call: Call) -> Answer:
        key = intake.idempotency_key(call, "invalid_idempotency_key")
        if intake.is_json(call):
            received = self._follow_link(call)
        else:
            received = await intake.receive_bytes(call)
        if stored := self._documents_by_key.get(key):
            if stored.received.fingerprint != received.fingerprint:
                raise Refusal(409, "idempotency_conflict", "This key stored another document")
            status = {"status": "expired"} if self._has_lapsed(stored) else {}
            return json_answer(stored.view() | status, 200, dict(REPLAYED))
        if received.document.unreachable:
            raise Refusal(400, "document_fetch_failed", "The link could not be downloaded")
        stored = StoredDocument(received, key, self._fake.now())
        self.documents[stored.id] = self._documents_by_key[key] = stored
        return json_answer(stored.view(), 201)

    def _follow_link(self, call: Call) -> intake.Received:
        link = intake.validate(LinkRequest, call.request.json, "invalid_document_request")
        intake.check_public(link.url, "invalid_document_url")
        document = Document.at(link.url, link.name, self._fake.web)
        etag = hashlib.md5(document.head, usedforsecurity=False).hexdigest()
        return intake.Received(document, intake.content_type_of(document.name), etag)

    def _document(self, document_id: str) -> StoredDocument:
        intake.check_uuid(document_id, "invalid_request")
        if document_id not in self.documents:
            raise Refusal(404, "document_not_found", "No document has that id")
        return self.documents[document_id]

    def _has_lapsed(self, stored: StoredDocument) -> bool:
        return stored.released or self._fake.now() >= stored.created_at + DOCUMENT_SECONDS

    async def _read_document(self, call: Call, document_id: str) -> Answer:
        return json_answer(self._document(document_id).view())

    async def _release(self, call: Call, document_id: str) -> Answer:
        stored = self._document(document_id)
        if not all(job.is_final for job in stored.jobs):
            raise Refusal(409, "document_active", "A job on this document has not ended")
        stored.released = True
        for job in stored.jobs:
            for execution in job.executions:
                execution.expires_at, execution.result = self._fake.now(), None
        return Answer(204)

    async def _delete(self, call: Call, document_id: str) -> Answer:
        if stored := self.documents.pop(document_id, None):
            del self._documents_by_key[stored.key]
            for job in stored.jobs:
                self._fake.erase(job)
        return Answer(204)

    # Jobs

    async def _create_job(self, call: Call) -> Answer:
        key = intake.idempotency_key(call, "invalid_idempotency_key")
        body = call.request.json if intake.is_json(call) else None
        intake.validate(JobRequest, body)
        requests = [{"outputs": ["markdown"], **entry} for entry in body["providers"]]
        _check_requests(requests)
        # Key order counts inside metadata and providerOptions, and nowhere else.
        entries = [sorted(request.items()) for request in requests]
        fingerprint = json.dumps([body["documentId"], body.get("metadata"), entries])
        if job := self._fake.replayed("documents", key, fingerprint):
            return json_answer(_ticket(job), 200, dict(REPLAYED))

        stored = self._document(body["documentId"])
        if self._has_lapsed(stored):
            raise Refusal(410, "document_expired", "The document is no longer kept")
        kind = "compare" if len(requests) > 1 else "parse"
        job = self._fake.accept(kind, stored.received.document, requests, key, fingerprint)
        job.options = body
        stored.jobs.append(job)
        ticket = _ticket(job)
        self._fake.run(job)
        return json_answer(ticket, 202)

    async def _read_job(self, call: Call, job_id: str) -> Answer:
        intake.check_uuid(job_id, "invalid_request")
        job = self._fake.on_record(job_id, "documents")
        if job is None or job.parent:
            raise Refusal(404, "job_not_found", "No job has that id")
        view = {
            "id": job.id,
            "documentId": job.options["documentId"],
            "status": wire_status(job),
            "createdAt": timestamp(job.created_at),
            "updatedAt": timestamp(job.finished_at or job.created_at),
            "executions": [self._execution_view(each) for each in job.executions],
        }
        if "metadata" in job.options:
            view["metadata"] = job.options["metadata"]
        if job.status == "failed":
            view["error"] = "No provider produced a result."
        return json_answer(view)

    def _execution_view(self, execution: Job) -> dict[str, Any]:
        succeeded = execution.status == "succeeded"
        view = _execution_ticket(execution) | {
            "jobId": execution.parent.id,
            "status": wire_status(execution),
            "outputs": execution.options["outputs"],
            "resultAvailable": succeeded and not execution.has_expired(self._fake.now()),
            "createdAt": timestamp(execution.created_at),
        }
        if execution.is_final:
            view |= timing(execution.created_at, execution.finished_at)
            del view["startedAt"]
        if succeeded:
            view |= {"pageCount": execution.units, "usage": execution.usage}
            view["resultExpiresAt"] = timestamp(execution.expires_at)
        if execution.error:
            view["error"] = {"message": execution.error["message"]}
        return view

    async def _result(self, call: Call, execution_id: str) -> Answer:
        intake.check_uuid(execution_id, "invalid_request")
        execution = self._fake.on_record(execution_id, "documents")
        if execution is None or not execution.parent:
            raise Refusal(404, "execution_not_found", "No execution has that id")
        if execution.status != "succeeded":
            raise Refusal(404, "result_not_available", "The execution has no result")
        if execution.has_expired(self._fake.now()):
            raise Refusal(410, "result_expired", "The result is no longer kept")
        return json_answer(execution.result)


def _check_requests(requests: list[dict[str, Any]]) -> None:
    if len({request["key"] for request in requests}) < len(requests):
        raise Refusal(400, "invalid_request", "providers: each key must be different")
    for request in requests:
        provider, outputs = request["provider"], request["outputs"]
        if complaint := unsupported_outputs(provider, outputs, "documents"):
            raise Refusal(400, "unsupported_provider_output", complaint)
        offered_fields = PROVIDERS[provider].page_fields if "pages" in outputs else ()
        if any(name not in offered_fields for name in request.get("pageFields", [])):
            raise Refusal(400, "invalid_page_fields", "pageFields: not among this job's pages")
        check_options(provider, request.get("providerOptions", {}))


def _execution_ticket(execution: Job) -> dict[str, Any]:
    return {"id": execution.id, "key": execution.options["key"], "provider": execution.provider}


def _ticket(job: Job) -> dict[str, Any]:
    executions = [_execution_ticket(each) for each in job.executions]
    return {"id": job.id, "status": wire_status(job), "executions": executions}
