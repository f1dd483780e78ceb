"""A fake of NDI's /v1 API."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from tests.fakes.documents import Document, is_valid_name
from tests.fakes.forms import receive_form
from tests.fakes.job_reads import ndi_envelope
from tests.fakes.jobs import Job
from tests.fakes.operations import ANY_OPERATION, OperationsService
from tests.fakes.service import Routes
from tests.fakes.settings import MIB
from tests.fakes.wire import Answer, Call, Refusal, invalid, json_answer, new_id, timestamp


@dataclass
class Upload:
    document: Document
    expires_at: float
    spent: bool = False


@dataclass(kw_only=True, eq=False, repr=False)
class FakeNdi(OperationsService):
    key_prefix = "ndi_sk_"
    jobs_path = "/v1/jobs"
    longest_wait = 300
    longest_idempotency_key = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        self.uploads: dict[str, Upload] = {}

    def _keyed_routes(self) -> Routes:
        return {
            "POST /v1/uploads": self._upload,
            f"POST /v1/{ANY_OPERATION}": self._create,
            **self._job_routes(),
            "GET /v1/jobs": self._list,
            "POST /v1/jobs/{}/cancel": self._cancel_job,
            "GET /v1/workspaces": self._workspaces,
        }

    def _presented_key(self, call: Call) -> str:
        return call.request.headers.get("X-API-Key", "")

    def _envelope(self, call: Call, refusal: Refusal, request_id: str) -> Answer:
        return ndi_envelope(refusal, request_id)

    def _no_credit_code(self) -> str:
        return "quota_exceeded"

    def _changed_body_refusal(self) -> Refusal:
        return invalid("This Idempotency-Key was first sent with another body")

    def _check_body(self, operation: str, body: Any) -> None:
        super()._check_body(operation, body)
        if body["source"]["type"] == "parse_result" and "parse_mode" in body:
            raise invalid("parse_mode: a parse result is not parsed again")

    # Uploads

    async def _upload(self, call: Call) -> Answer:
        # NDI publishes no cap; this one is high enough for any benchmark.
        document, fields = await receive_form(call, 4096 * MIB)
        if not is_valid_name(document.name, 512):
            raise invalid("The file name must be 1 to 512 printable characters")
        lifetime = fields.get("ttl_seconds", str(int(self.upload_lifetime.total_seconds())))
        if not lifetime.isdecimal():
            raise invalid("ttl_seconds must be a whole number")
        upload_id, upload = new_id(), Upload(document, self.now() + int(lifetime))
        self.uploads[upload_id] = upload
        handle = {
            "upload_id": upload_id,
            "file_name": document.name,
            "size_bytes": document.size,
            "content_hash": document.sha256,
            "expires_at": timestamp(upload.expires_at),
        }
        return json_answer(handle, 201)

    def _uploaded(self, source: dict[str, Any]) -> Document:
        upload = self.uploads.get(source.get("upload_id"))
        if upload is None:
            raise Refusal(404, "upload_not_found", "No upload has that id")
        if upload.spent or self.now() >= upload.expires_at:
            raise Refusal(409, "upload_expired", "The upload has been used or has lapsed")
        return upload.document

    def _check_replay(self, job: Job) -> None:
        if self.spent_upload_replay == "refuse" and job.options["source"]["type"] == "upload":
            self._uploaded(job.options["source"])

    def _changed(self, job: Job) -> None:
        if job.is_final and (upload := self.uploads.get(job.options["source"].get("upload_id"))):
            upload.spent = True
        super()._changed(job)

    # Jobs

    async def _list(self, call: Call) -> Answer:
        query = call.http.query
        kinds, statuses = query.getall("kind", []), query.getall("status", [])
        try:
            after = datetime.fromisoformat(query.get("created_after", "1970-01-01"))
        except ValueError:
            raise invalid("created_after must be an ISO 8601 time") from None
        earliest = after.replace(tzinfo=after.tzinfo or UTC).timestamp()

        def wanted(job: Job) -> bool:
            return (
                (not kinds or job.kind in kinds)
                and (not statuses or job.status in statuses)
                and job.created_at > earliest
            )

        jobs, cursor, total = self._page(call, call.number("limit", 50, 1, 200), wanted)
        items = [self._listed(job) for job in jobs]
        return json_answer({"items": items, "next_cursor": cursor, "total_count": total})

    async def _cancel_job(self, call: Call, job_id: str) -> Answer:
        job, body = self._find(job_id), call.request.json
        if job.is_final and self.cancel_finished == "conflict":
            raise Refusal(409, "job_not_cancellable", "The job has already ended")
        reason = body.get("reason") if isinstance(body, dict) else None
        self._cancel(job, reason or "The job was cancelled")
        return json_answer(self._view(job))

    # The account

    async def _workspaces(self, call: Call) -> Answer:
        return json_answer({"items": [], "next_cursor": None, "total_count": 0})
