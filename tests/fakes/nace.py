"""A fake of the Nace Console: NDI's operations behind a gateway, with uploads elsewhere."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any, ClassVar, Literal

from tests.fakes.documents import Document, extension_of
from tests.fakes.faults import Fault
from tests.fakes.job_reads import ndi_envelope
from tests.fakes.jobs import Job
from tests.fakes.nace_uploads import Workspace
from tests.fakes.operations import ANY_OPERATION, OPERATIONS, OperationsService
from tests.fakes.service import Routes
from tests.fakes.validation import MEDIA_TYPES, WORKBOOK_TYPES, check_body
from tests.fakes.wire import Answer, Call, Refusal, invalid, json_answer, new_id

ERROR_TYPES = {
    401: "authentication_error",
    404: "not_found_error",
    409: "conflict_error",
    410: "not_found_error",
    429: "rate_limit_error",
    500: "internal_error",
    503: "service_unavailable",
}
PRICES = {"low": Decimal("0.0035"), "medium": Decimal("0.005"), "high": Decimal("0.007")}
RESERVED_CLASS_IDS = {"blank_page", "unreadable_content", "__ndi_unclassified"}
UNREADABLE_TYPES = {
    "classify": {*MEDIA_TYPES, "jsonl"},
    "split": {*MEDIA_TYPES, "jsonl", "parquet"},
}


@dataclass(kw_only=True, eq=False, repr=False)
class FakeNace(OperationsService):
    key_prefix = "nace_sk_"
    jobs_path = "/v1/documents/jobs"
    longest_wait = 60
    longest_idempotency_key = 200
    schema_keywords: ClassVar[set[str]] = {
        *("type", "properties", "items", "required", "description", "enum", "title"),
        *("additionalProperties", "maxItems", "uniqueItems"),
    }

    retention: timedelta | None = None
    changed_body: Literal["old_job", "refuse"] = "refuse"
    listing_has_results: bool = False
    signed_links: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.workspace = Workspace(self)

    def __exit__(self, *details: object) -> None:
        try:
            super().__exit__(*details)
        finally:
            self.workspace.close()

    def _keyed_routes(self) -> Routes:
        return {
            f"POST /v1/documents/{ANY_OPERATION}": self._create,
            **self.workspace.gateway_routes(),
            **self._job_routes(),
            "GET /v1/documents/jobs": self._list,
            "GET /v1/models": self._models,
        }

    def _storage_routes(self) -> Routes:
        return super()._storage_routes() | self.workspace.storage_routes()

    def _envelope(self, call: Call, refusal: Refusal, request_id: str) -> Answer:
        if call.request.origin == "storage":
            return ndi_envelope(refusal, request_id)
        error = {"message": refusal.message, "retryable": refusal.retryable}
        if refusal.status == 402:
            error["type"] = refusal.code
        else:
            error["type"] = ERROR_TYPES.get(refusal.status, "invalid_request_error")
            error["code"] = refusal.code
        path, _, problem = refusal.message.partition(": ")
        if refusal.status == 422 and problem:
            error["issues"] = [{"path": path, "message": problem}]
        body = {"error": error, "request_id": request_id}
        return json_answer(body, refusal.status, refusal.headers)

    def _server_error(self, call: Call, fault: Fault) -> Refusal:
        if fault.after_work and call.request.path.rpartition("/")[2] in OPERATIONS:
            return Refusal(503, "job_pending", "The job may have started; send the request again")
        return super()._server_error(call, fault)

    async def _models(self, call: Call) -> Answer:
        model = {"name": "fake", "description": "Reads nothing", "release_date": "2026-01-01"}
        return json_answer({"models": [model]})

    # Creating

    def _accept(self, operation: str, body: dict[str, Any], key: str | None) -> Job:
        job = super()._accept(operation, body, key)
        # The gateway shows its own charge id, so a lost job cannot be found by the caller's key.
        job.extra["idempotency_key"] = f"charge_{new_id()}"
        return job

    def _no_credit_code(self) -> str:
        return self.credit_error

    def _changed_body_refusal(self) -> Refusal:
        return Refusal(409, "idempotency_conflict", "This key was first sent with another body")

    def _uploaded(self, source: dict[str, Any]) -> Document:
        file = self.workspace.files.get(source["file_id"])
        lapsed = file and self.now() - file.stored_at >= self.upload_lifetime.total_seconds()
        if not file or lapsed or source["workspace_id"] != self.workspace.id:
            raise Refusal(422, "invalid_source", "source.file_id: the workspace has no such file")
        return file.document

    def _check_replay(self, job: Job) -> None:
        if self.spent_upload_replay == "refuse" and "file_id" in job.options["source"]:
            self._uploaded(job.options["source"])

    def _check_body(self, operation: str, body: Any) -> None:
        check_body(operation, _without_gateway_fields(body))
        _check_source(operation, body)
        ranges = body.get("page_ranges", [])
        if len(ranges) > 200 or sum(pages["end"] - pages["start"] + 1 for pages in ranges) > 500:
            raise invalid("page_ranges: at most 200 ranges and 500 pages")
        ids = [each["id"] for each in body.get("classes", [])]
        reserved = RESERVED_CLASS_IDS | ({"other"} if operation == "classify" else set())
        if len(set(ids)) < len(ids) or any("/" in each or each in reserved for each in ids):
            raise invalid("classes: ids must be unique, unreserved and without a slash")
        if len(body.get("targets", [])) > 30:
            raise invalid("targets: at most 30")
        if not 1 <= body.get("options", {}).get("max_matches", 10) <= 50:
            raise invalid("options.max_matches: from 1 to 50")

    def _check_document(self, operation: str, body: dict[str, Any], document: Document) -> None:
        super()._check_document(operation, body, document)
        if operation not in UNREADABLE_TYPES:
            return
        if document.extension in UNREADABLE_TYPES[operation]:
            raise Refusal(422, "unsupported_file_type", f"Cannot {operation} this type of file")
        if document.extension in WORKBOOK_TYPES and "page_ranges" in body:
            raise invalid("page_ranges: a workbook has no pages")

    # Reading

    def _view(self, job: Job, *, fresh: bool = False) -> dict[str, Any]:
        view = super()._view(job, fresh=fresh)
        if self.errors_as_text and job.error:
            view["error"] = job.error["message"]
        if self.reports_cost and job.status == "succeeded":
            total = f"{PRICES[job.options.get('parse_mode', 'low')] * job.units:.4f}"
            line = {"operation": job.kind, "quantity": job.units, "total_usd": total}
            view.setdefault("cost", {"currency": "USD", "total_usd": total, "lines": [line]})
        return view

    async def _read(self, call: Call, job_id: str) -> Answer:
        if job_id in self.workspace.upload_jobs:
            return json_answer(self.workspace.read_upload_job(job_id))
        return await super()._read(call, job_id)

    async def _list(self, call: Call) -> Answer:
        operation, status = call.request.query.get("operation"), call.request.query.get("status")
        limit = call.number("limit", 20, 1, 50)
        if self.empty_pages and (seen := call.request.query.get("cursor")):
            self.empty_pages -= 1
            return json_answer({"items": [], "next_cursor": f"{seen}+"})
        jobs, cursor, _ = self._page(call, limit, lambda job: operation in (None, job.kind))
        # The gateway filters by status after paging, so a page can be empty with more to come.
        items = [self._listed(job) for job in jobs if status in (None, job.status)]
        return json_answer({"items": items, "next_cursor": cursor})


def _without_gateway_fields(body: Any) -> Any:
    """Drop what the gateway takes and NDI's request models do not know."""
    if not isinstance(body, dict):
        return body
    plain = dict(body)
    if isinstance(plain.get("targets"), list):
        plain["targets"] = [
            {name: value for name, value in target.items() if name != "page_hints"}
            if isinstance(target, dict)
            else target
            for target in plain["targets"]
        ]
    return plain


def _check_source(operation: str, body: dict[str, Any]) -> None:
    source = body["source"]
    if source["type"] == "upload":
        raise Refusal(422, "invalid_source", "source.type: upload the file to the workspace")
    if source["type"] == "url" and not extension_of(source["file_name"]):
        raise Refusal(422, "invalid_source", "source.file_name: needs an extension")
    if source["type"] == "parse_result" and (
        body.get("parse_mode", "low") != "low"
        or "password" in body
        or ("page_ranges" in body and operation in ("parse", "extract"))
    ):
        raise invalid("source: a parse result takes no mode, password or page ranges")
