"""Reading, listing, following and deleting jobs, as NDI and the Nace Console both do it."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any, ClassVar

from tests.fakes.documents import Failure
from tests.fakes.jobs import FINAL, Job
from tests.fakes.service import FakeService, Routes
from tests.fakes.wire import Answer, Call, Hangup, Refusal, invalid, json_answer, timestamp

STREAMED_KINDS = ("document-content", "spreadsheet-content", "spreadsheet-rows")
SIGNED_LINK_SECONDS = 300
UNRETAINED_FILE_SECONDS = 21 * 60


def ndi_envelope(refusal: Refusal, request_id: str) -> Answer:
    error = {
        "code": refusal.code,
        "message": refusal.message,
        "detail": None,
        "retryable": refusal.retryable,
        "request_id": request_id,
    }
    return json_answer({"error": error}, refusal.status, refusal.headers)


@dataclass(kw_only=True, eq=False, repr=False)
class JobReads(FakeService):
    jobs_path: ClassVar[str]

    def _job_routes(self) -> Routes:
        job = self.jobs_path + "/{}"
        return {
            f"GET {job}": self._read,
            f"DELETE {job}": self._delete,
            f"GET {job}/events": self._events,
            f"GET {job}/(.+)": self._linked_file,
        }

    def _find(self, job_id: str) -> Job:
        if job_id not in self._jobs_by_id:
            raise Refusal(404, "job_not_found", "No job has that id")
        return self._jobs_by_id[job_id]

    def _result_state(self, job: Job) -> str:
        if job.has_expired(self.now()):
            return "expired"
        return "not_retained" if job.is_final and not job.retained else "available"

    def _view(self, job: Job, *, fresh: bool = False) -> dict[str, Any]:
        """`fresh` is the answer to the job's own create, which holds even an unretained result."""
        state = "available" if fresh and not job.retained else self._result_state(job)
        return {
            "job_id": job.id,
            "kind": job.kind,
            "status": job.status,
            "name": None,
            "idempotency_key": job.idempotency_key,
            "source": job.options.get("source") if state == "available" else None,
            "progress": job.progress,
            "result": job.result if state == "available" else None,
            "result_state": state,
            "error": job.error,
            "units": job.units,
            "credits": job.units if job.is_final else None,
            "usage_final": job.is_final,
            "created_at": timestamp(job.created_at),
            "started_at": None if job.status == "queued" else timestamp(job.created_at),
            "finished_at": timestamp(job.finished_at),
            "payload_expires_at": timestamp(job.expires_at),
            "deleted_at": timestamp(job.deleted_at),
            **job.extra,
        }

    async def _read(self, call: Call, job_id: str) -> Answer:
        return json_answer(self._view(self._find(job_id)))

    async def _delete(self, call: Call, job_id: str) -> Answer:
        job = self._find(job_id)
        self._cancel(job, "The job was deleted")
        job.deleted_at = job.deleted_at or self.now()
        job.result, job.files = None, {}
        return Answer(204)

    def _cancel(self, job: Job, reason: str) -> None:
        if not job.is_final:
            self._end(job, "cancelled", Failure("job_cancelled", reason))

    # Listing

    def _page(
        self, call: Call, limit: int, wanted: Callable[[Job], bool]
    ) -> tuple[list[Job], str | None, int]:
        """One page of jobs, newest first, with the next cursor and the count of all matches."""

        def place(job: Job) -> tuple[float, str]:
            return job.created_at, job.id

        jobs = [job for job in self.jobs if not job.deleted and wanted(job)]
        total = len(jobs)
        if cursor := call.request.query.get("cursor", "").rstrip("+"):
            if cursor not in self._jobs_by_id:
                raise invalid("cursor: not one this server gave out")
            last_seen = place(self.job(cursor))
            jobs = [job for job in jobs if place(job) < last_seen]
        jobs.sort(key=place, reverse=True)
        return jobs[:limit], jobs[limit - 1].id if len(jobs) > limit else None, total

    def _listed(self, job: Job) -> dict[str, Any]:
        view = self._view(job)
        result = view["result"]
        if not self.listing_has_results:
            view["result"] = None
        elif result and "document" in result:
            document = {"page_count": result["document"]["page_count"]}
            view["result"] = result | {"document": document, "transcript": None}
        if not self.listing_has_deadline:
            del view["payload_expires_at"]
        return view

    # Events

    async def _events(self, call: Call, job_id: str) -> Answer:
        job = self._find(job_id)
        if self.sse_mode == "absent":
            raise Refusal(404, "route_not_found", "No such route")
        last_seen = call.request.headers.get("Last-Event-ID", "")
        frames = self._frames(job, int(last_seen) if last_seen.isdecimal() else 0, self.sse_mode)
        return Answer(200, frames, "text/event-stream", {"Cache-Control": "no-cache"})

    async def _frames(self, job: Job, sequence: int, mode: str) -> AsyncIterator[bytes]:
        if mode == "silent":
            await asyncio.sleep(self.sse_seconds)
            return
        closes_at = asyncio.get_running_loop().time() + self.sse_seconds
        views: asyncio.Queue = asyncio.Queue()
        job.watchers.append(views)
        view = self._view(job)
        try:
            while True:
                sequence += 1
                # A cut stream never tells how the job ended.
                if mode != "cut" or view["status"] not in FINAL:
                    yield self._frame(view, sequence)
                if mode == "cut":
                    raise Hangup
                if view["status"] in FINAL:
                    return
                async with asyncio.timeout_at(closes_at):
                    view = await views.get()
        except TimeoutError:
            return
        finally:
            job.watchers.remove(views)

    def _frame(self, view: dict[str, Any], sequence: int) -> bytes:
        if self.sse_shape == "event":
            view = {
                "sequence": sequence,
                "at": timestamp(self.now()),
                "status": view["status"],
                "progress": view["progress"],
                "message": None,
            }
        return f"id: {sequence}\ndata: {json.dumps(view)}\n\n".encode()

    def _changed(self, job: Job) -> None:
        for views in job.watchers:
            views.put_nowait(self._view(job))

    # Linked files

    async def _linked_file(self, call: Call, job_id: str, path: str) -> Answer:
        job, kind = self._find(job_id), path.partition("/")[0]
        self._check_file_is_kept(job, kind)
        if path not in job.files:
            raise Refusal(404, "file_not_found", "The job has no such file")
        file = job.files[path]
        file.times_asked += 1
        if file.times_asked <= self.not_ready_answers:
            pending = {"status": "preparing", "retry_after_seconds": 1}
            return json_answer(pending, 202, {"Retry-After": "0"})
        if isinstance(file.content, dict):
            return _rows_page(call, path, file.content)

        def serve() -> Answer:
            self._check_file_is_kept(job, kind)
            return Answer(200, file.content, file.content_type)

        if not self.signed_links or kind in STREAMED_KINDS:
            return serve()
        expires_at = int(self.now()) + SIGNED_LINK_SECONDS
        if self.lapsed_links:
            self.lapsed_links -= 1
            expires_at -= 2 * SIGNED_LINK_SECONDS
        url = self._links.sign(self.storage_url, expires_at, serve)
        if call.request.query.get("redirect") == "false":
            return json_answer({"url": url, "expires_at": expires_at})
        return Answer(302, headers={"Location": url})

    def _check_file_is_kept(self, job: Job, kind: str) -> None:
        age = self.now() - (job.finished_at or self.now())
        if job.has_expired(self.now()) or (not job.retained and age > UNRETAINED_FILE_SECONDS):
            raise Refusal(410, "result_expired", "The job's files are no longer kept")
        self._check_not_lost(kind)


def _rows_page(call: Call, path: str, sheet: dict[str, Any]) -> Answer:
    start, limit = call.number("start_row", 0, 0, 2**31), call.number("limit", 50, 1, 100)
    page = {"path": path, "start_row": start, "limit": limit, "total_rows": len(sheet["rows"])}
    return json_answer(sheet | page | {"rows": sheet["rows"][start : start + limit]})
