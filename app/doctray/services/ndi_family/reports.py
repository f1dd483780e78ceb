"""Jobs, events and errors as they come over the wire. Unknown fields and values are fine."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from doctray.model.jobs import ONLY, Cost, Output, Progress
from doctray.model.problems import Cause, Problem
from doctray.model.states import Operation, ResultState, Status
from doctray.services.base import Event, Listing, Report
from doctray.services.http.errors import Complaint
from doctray.services.ndi_family.results import unpack

UNNAMED = "detail"  # The code given to an error that comes without one.
CAUSES = {
    "concurrency_limit_reached": Cause.CROWDED,
    "wait_required_for_zero_retention": Cause.ZERO_RETENTION,
    "upload_not_found": Cause.UPLOAD_GONE,
    "upload_expired": Cause.UPLOAD_GONE,
    "invalid_source": Cause.UPLOAD_GONE,
    "job_pending": Cause.SERVICE_FAULT,
    "idempotency_conflict": Cause.UNCONFIRMED,
}
_STATUSES = {
    str(status): status
    for status in (Status.QUEUED, Status.SUCCEEDED, Status.FAILED, Status.CANCELLED)
}
_ADVICE = {
    "corrupt_file": "Check that it opens, and save it again.",
    "job_timeout": "Retry, or send fewer pages.",
    "upstream_unavailable": "Retry in a while.",
    "ocr_failed": "Check that the recipe's pages exist in this document.",
    "encrypted_file": "Only a parse takes a password. Use Run another operation to parse it, "
    "and then again to run this recipe on the parse.",
}


def _or_none(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except ValidationError:
        return None


T = TypeVar("T")
# A detail in a form that we don't know must not keep a paid result from being saved.
_Detail = Annotated[T | None, WrapValidator(_or_none)]


class _Progress(BaseModel):
    stage: str | None = None
    units_done: int | None = None
    units_total: int | None = None


class _Frame(BaseModel):
    """Both shapes of event have these: the whole job, and the short one."""

    status: str
    progress: _Detail[_Progress] = None

    def event(self) -> Event:
        status = _STATUSES.get(self.status, Status.RUNNING)
        if not (told := self.progress):
            return Event(status)
        stage = (told.stage or "").replace("_", " ").capitalize()
        return Event(status, Progress(stage, told.units_done or 0, told.units_total))


class _Job(_Frame):
    job_id: str
    kind: _Detail[str] = None
    name: _Detail[str] = None
    source: Any = None
    result: Any = None
    result_state: _Detail[str] = None
    error: Any = None
    idempotency_key: _Detail[str] = None
    units: _Detail[float] = None
    credits: _Detail[float] = None
    cost: Any = None
    created_at: _Detail[datetime] = None
    started_at: _Detail[datetime] = None
    finished_at: _Detail[datetime] = None
    payload_expires_at: _Detail[datetime] = None
    deleted_at: _Detail[datetime] = None


def read_event(data: str) -> Event | None:
    with suppress(ValidationError):
        return _Frame.model_validate_json(data).event()
    return None


def read_job(answer: Any, scratch: Path | None, phrases: tuple[str, ...]) -> Report:
    job = _Job.model_validate(answer)
    report = _report(job)
    # A running job may hold a partial result.
    if report.status is not Status.SUCCEEDED or job.result is None:
        return report
    unpacked = unpack(report.operation, job.result, phrases).for_handover(scratch)
    whole = None if unpacked.links else unpacked.contents
    return replace(report, results={ONLY: unpacked}, whole=whole)


def read_listing(answer: Any, scratch: Path | None, always_expire: bool) -> Listing:
    reports = []
    for item in answer["items"]:
        with suppress(ValidationError):  # One odd job must not hide the others.
            job = _Job.model_validate(item)
            report = _report(job)
            undated = job.payload_expires_at is None and (
                always_expire or "payload_expires_at" not in job.model_fields_set
            )
            at_risk = any(output.state is ResultState.REMOTE for output in report.outputs)
            reports.append(replace(report, lacks_deadline=undated and at_risk))
    return Listing(reports, answer.get("next_cursor"))


def read_complaint(body: dict[str, Any]) -> Complaint:
    if "error" not in body:
        detail = body["detail"]
        # A validation error echoes the whole request beside each message.
        said = "; ".join(item["msg"] for item in detail) if isinstance(detail, list) else detail
        return Complaint(UNNAMED, str(said))
    error = body["error"]
    issues = [f"{issue.get('path')}: {issue.get('message')}" for issue in error.get("issues") or []]
    return Complaint(
        code=error.get("code") or error["type"],
        message=" ".join([error.get("message") or "", *issues[:3]]),
        request_id=error.get("request_id") or body.get("request_id"),
        retryable=error.get("retryable"),
    )


def _report(job: _Job) -> Report:
    event = job.event()
    gone = job.result_state in ("expired", "not_retained") or job.deleted_at
    state = ResultState.EXPIRED if gone and job.result is None else ResultState.REMOTE
    output = Output(state=state, expires_at=_seconds(job.payload_expires_at))
    names = (part.get("file_name") for part in (job.source, job.result) if isinstance(part, dict))
    return Report(
        remote_id=job.job_id,
        status=event.status,
        outputs=(output,) if event.status is Status.SUCCEEDED else (),
        problem=_failure(job) if event.status is Status.FAILED else None,
        progress=event.progress,
        cost=Cost(job.units or None, job.credits or None, _dollars(job.cost)),
        created_at=_seconds(job.created_at),
        started_at=_seconds(job.started_at),
        finished_at=_seconds(job.finished_at),
        operation=job.kind or "",
        erased=job.deleted_at is not None,
        name=str(job.name or next(filter(None, names), "")),
        idempotency_key=job.idempotency_key,
    )


def _failure(job: _Job) -> Problem:
    error = job.error if isinstance(job.error, dict) else {"message": job.error}
    code = str(error.get("code") or "")
    if not code and re.search("password|encrypted", str(error.get("message")), re.IGNORECASE):
        code = "encrypted_file"
    if code == "encrypted_file" and job.kind == Operation.PARSE:
        return Problem(Cause.NEEDS_PASSWORD, "It needs a password, or the one given was wrong.")
    message = str(error.get("message") or code.replace("_", " ") or "The service gave no reason.")
    return Problem(
        Cause.BAD_DOCUMENT, message[:500], _ADVICE.get(code, ""), error.get("request_id")
    )


def _dollars(cost: Any) -> float | None:
    with suppress(TypeError, KeyError, ValueError):
        return float(cost["total_usd"])
    return None


def _seconds(moment: datetime | None) -> float | None:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None
