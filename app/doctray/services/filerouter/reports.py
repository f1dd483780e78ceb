"""Jobs in either dialect. Each provider is judged by itself, since "complete" hides failures."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from doctray.model.jobs import ONLY, Cost, Output, Progress
from doctray.model.problems import Cause, Problem
from doctray.model.states import FINAL, ResultState, Status
from doctray.services.base import Report
from doctray.services.filerouter.results import unpack
from doctray.services.http.errors import Complaint

RETENTION = 7 * 24 * 3600

CAUSES = {
    "api_key_usage_exceeded": Cause.SIGNED_OUT,
    "document_fetch_failed": Cause.LINK_REFUSED,
    "invalid_document_url": Cause.LINK_REFUSED,
    "invalid_source_url": Cause.LINK_REFUSED,
    "document_not_found": Cause.UPLOAD_GONE,
    "document_expired": Cause.UPLOAD_GONE,
    "idempotency_conflict": Cause.UNCONFIRMED,
    "result_not_available": Cause.SERVICE_FAULT,
    "route_not_found": Cause.REFUSED,
}
_UNFINISHED = {"queued": Status.QUEUED}
_ENDED = ("complete", "failed")


@dataclass(frozen=True)
class Asked:
    """What a job was sent with, which its answers don't repeat."""

    providers: tuple[str, ...]
    is_compare: bool
    at: float

    def key(self, provider: str) -> str:
        return provider if self.is_compare else ONLY


def read_complaint(body: dict[str, Any]) -> Complaint:
    return Complaint(body["code"], body.get("detail") or "", body.get("request_id"))


def read_created(answer: Any, scratch: Path | None) -> Report:
    """A replay may say "complete", but holds nothing to judge that by until the job is read."""
    return Report(str(answer["id"]), _UNFINISHED.get(answer["status"], Status.RUNNING))


def read_job(answer: Any, scratch: Path | None, asked: Asked) -> Report:
    results = {}
    if "executions" in answer:
        outputs = [_execution(execution, asked) for execution in answer["executions"]]
    else:
        outputs = []
        for run in _inline_runs(answer, asked):
            key = asked.key(run["provider"])
            if result := run.get("result"):
                results[key] = unpack(result, scratch)
                outputs.append(_delivered(key, result, None, asked.at + RETENTION))
            else:
                outputs.append(Output(key, problem=_failure(run.get("error"))))

    done = sum(map(_has_ended, outputs))
    status, problem = _UNFINISHED.get(answer["status"], Status.RUNNING), None
    if answer["status"] in _ENDED or 0 < done == len(outputs):
        # Whatever it is called, an execution that outlasts its job has delivered nothing.
        unexplained = _failure(answer.get("error"))
        outputs = [o if _has_ended(o) else replace(o, problem=unexplained) for o in outputs]
        status = Status.FAILED if all(o.problem for o in outputs) else Status.SUCCEEDED
        problem = _summary(outputs) if outputs else unexplained
    return Report(
        remote_id=str(answer["id"]),
        status=status,
        outputs=tuple(outputs),
        problem=problem,
        progress=Progress("", done, len(outputs)) if len(outputs) > 1 else None,
        # Credits and dollars are each provider's own figures, and not what FileRouter charges.
        cost=sum((Cost(output.cost.units) for output in outputs), Cost()),
        finished_at=_time(answer.get("updatedAt")) if status in FINAL else None,
        results=results,
    )


def _has_ended(output: Output) -> bool:
    return output.problem is not None or output.state is not ResultState.NONE


def _inline_runs(answer: dict[str, Any], asked: Asked) -> list[dict[str, Any]]:
    if answer["status"] == "failed":
        return [{"provider": name, "error": answer.get("error")} for name in asked.providers]
    if answer["status"] != "complete":
        return []
    result = answer["result"]
    return result.get("providers") or [{"provider": asked.providers[0], "result": result}]


def _execution(execution: dict[str, Any], asked: Asked) -> Output:
    key = asked.key(execution["provider"])
    if execution["status"] == "failed":
        return Output(key, problem=_failure(execution.get("error")))
    if execution["status"] != "complete":
        return Output(key)
    deadline = _time(execution.get("resultExpiresAt")) or asked.at + RETENTION
    return _delivered(key, execution, execution["id"], deadline)


def _delivered(key: str, run: dict[str, Any], ref: str | None, deadline: float) -> Output:
    usage = run.get("usage") or {}
    milliseconds = (run.get("timing") or run).get("durationMs")
    return Output(
        key=key,
        state=ResultState.REMOTE if run.get("resultAvailable", True) else ResultState.EXPIRED,
        ref=ref,
        expires_at=deadline,
        seconds=None if milliseconds is None else milliseconds / 1000,
        cost=Cost(usage.get("pages"), usage.get("credits"), usage.get("costUsd")),
    )


def _failure(error: Any) -> Problem:
    said = error.get("message") if isinstance(error, dict) else error
    message = str(said or "FileRouter gave no reason.").removeprefix("FileRouterError: ")[:500]
    if "at capacity" in message:
        return Problem(Cause.AT_CAPACITY, message)
    # The inline server fetches a link, and then fails to store it.
    if "must have a known length" in message:
        return Problem(Cause.LINK_REFUSED, message)
    return Problem(Cause.BAD_DOCUMENT, message, "Check the document, or try another provider.")


def _summary(outputs: list[Output]) -> Problem | None:
    problems = {output.key: output.problem for output in outputs if output.problem}
    if problems.keys() <= {ONLY}:
        return problems.get(ONLY)
    causes = {problem.cause for problem in problems.values()}
    detour = next((c for c in (Cause.LINK_REFUSED, Cause.AT_CAPACITY) if c in causes), None)
    message = " ".join(f"{name} failed: {problem.message}" for name, problem in problems.items())
    return Problem(detour or Cause.BAD_DOCUMENT, message, "Retry runs only what failed.")


def _time(text: str | None) -> float | None:
    return datetime.fromisoformat(text).timestamp() if text else None
