"""Nace Console: NDI behind a gateway, with uploads of its own."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote
from uuid import uuid4

from doctray.model.accounts import Abilities
from doctray.model.jobs import Job, Step
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.recipes import Recipe, page_ranges
from doctray.model.states import FINAL, Status
from doctray.services.base import Connection, Keep, Listing, OnProgress, Report
from doctray.services.http.bodies import FileBody
from doctray.services.http.errors import Rejected, worded
from doctray.services.http.wire import Call, as_object
from doctray.services.ndi_family.reports import read_listing
from doctray.services.ndi_family.requests import OPERATIONS, REUSE_PARSE_FOR
from doctray.services.ndi_family.service import NdiFamily

CHUNKED_FROM = 32 << 20
_SESSION = ("session_token", "upload_session_url", "chunk_size", "total_parts")
_MOST_POLLS = 300


def _past_its_limits(recipe: Recipe) -> str | None:
    ranges = page_ranges(recipe.pages)
    if len(ranges) > 200 or sum(end - start + 1 for start, end in ranges) > 500:
        return "Nace Console takes up to 500 chosen pages, in up to 200 ranges."
    return "Nace Console finds up to 30 phrases at a time." if len(recipe.phrases) > 30 else None


class Nace(NdiFamily):
    abilities = Abilities(
        name="nace",
        title="Nace Console",
        operations=OPERATIONS,
        max_bytes=256 << 20,
        max_bytes_by_suffix={
            ".json": 512 << 20,
            **dict.fromkeys((".csv", ".tsv", ".txt", ".jsonl", ".parquet"), 1 << 30),
        },
        default_url="https://console.nace.ai",
        key_prefix="nace_sk_",
        key_variables=("NACE_API_KEY", "DREX_API_KEY"),
        url_variables=("NACE_BASE_URL", "DREX_BASE_URL"),
        takes_links=True,
        lists_history=True,
        reuses_parse_for=REUSE_PARSE_FOR,
        refuses=_past_its_limits,
    )
    prefix = "/v1/documents"
    link_params: ClassVar[dict[str, str | int]] = {"redirect": "false"}

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, ("Authorization", f"Bearer {connection.key}"))

    async def check(self) -> None:
        await self.wire.ask(Call("GET", "/v1/models"), as_object)

    async def upload(self, job: Job, on_progress: OnProgress, keep: Keep) -> dict[str, Any]:
        source = job.source
        # The same bytes at the same path are the same file, and other bytes get another path.
        folder = f"doctray/{job.key}/{(source.sha256 or '')[:12]}"
        name = source.name.replace("/", "_").replace("\\", "_")
        described = json.dumps({"path": f"{folder}/{name}", "total_size_bytes": source.size})
        if (source.size or 0) < CHUNKED_FROM:
            stored = await self._upload_whole(job, described, on_progress)
        else:
            stored = await self._upload_in_parts(job, described, on_progress, keep)
        try:
            file = stored["result"]["file"]
            ids = {"workspace_id": file["workspace_id"], "file_id": file["file_id"]}
        except (KeyError, TypeError):
            error = stored.get("error") or stored["status"]
            said = error.get("message") if isinstance(error, dict) else error
            raise Trouble.of(Cause.REFUSED, f"Nace Console did not take the file: {said}") from None
        return {"type": "workspace_file", **ids}

    async def cancel(self, job: Job) -> Report:
        await self.erase(job)
        # If it ended just before, its result may be there for a moment more.
        report = await self.read(job)
        return report if report.status in FINAL else replace(report, status=Status.CANCELLED)

    async def erase(self, job: Job) -> None:
        await super().erase(job)
        if job.request and "file_id" in (file := job.request.handle):
            workspace, file_id = (
                quote(file[name], safe="") for name in ("workspace_id", "file_id")
            )
            with suppress(Rejected):  # Not every account may delete its uploads.
                path = f"{self.prefix}/workspaces/{workspace}/files/{file_id}"
                await self.wire.send(Call("DELETE", path, job))

    async def history(self, since: float | None, cursor: str | None) -> Listing:
        params: dict[str, str | int] = {"limit": 50} | ({"cursor": cursor} if cursor else {})
        call = Call("GET", f"{self.prefix}/jobs", step=Step.REFRESH, params=params)
        page = await self.wire.ask(call, read_listing, False)
        new = [report for report in page.reports if (report.created_at or 9e99) >= (since or 0)]
        return Listing(new, page.cursor if len(new) == len(page.reports) else None)

    async def _upload_whole(
        self, job: Job, described: str, on_progress: OnProgress
    ) -> dict[str, Any]:
        grant = await self._set_up("upload-grants", job, described, "upload_url", "token")
        body = FileBody.as_form(job.source, on_progress, metadata=described)
        call = _with_token(Call("POST", grant["upload_url"], job, body=body), grant["token"])
        try:
            # A grant works once, so another attempt starts with another grant.
            stored = await self.wire.digest(await self.wire.send_once(call), as_object, "status")
        except Rejected as rejected:
            raise _at_upload_host(rejected) from None
        poll = Call("GET", f"{self.prefix}/jobs/{quote(str(stored.get('job_id')), safe='')}", job)
        return await self._until_stored(stored, poll)

    async def _upload_in_parts(
        self, job: Job, described: str, on_progress: OnProgress, keep: Keep
    ) -> dict[str, Any]:
        session = job.upload
        if not session:
            opened = await self._set_up("upload-sessions", job, described, *_SESSION)
            session = {name: opened[name] for name in _SESSION} | {"completion_key": str(uuid4())}
            await keep(session)
        url, token, size = (
            session["upload_session_url"],
            session["session_token"],
            session["chunk_size"],
        )
        complete = Call(
            "POST",
            f"{url}/complete?wait_seconds=60",
            job,
            headers={"Idempotency-Key": session["completion_key"]},
            timeout=90,
        )
        try:
            state = await self.wire.ask(
                _with_token(Call("GET", url, job), token), as_object, "status"
            )
            if state["status"] == "aborted":
                raise Trouble.of(Cause.UPLOAD_GONE, "The upload was aborted.")
            received = {part["part_number"] for part in state.get("parts") or []}
            for number in range(session["total_parts"] if state["status"] == "open" else 0):
                if number not in received:
                    part = FileBody(job.source, on_progress, number * size, (number + 1) * size)
                    put = Call("PUT", f"{url}/parts/{number}", job, body=part)
                    await self.wire.send(_with_token(put, token))
            stored = await self.wire.ask(_with_token(complete, token), as_object, "status")
            return await self._until_stored(stored, _with_token(complete, token))
        except Rejected as rejected:
            raise _at_upload_host(rejected) from None

    async def _set_up(self, kind: str, job: Job, described: str, *needed: str) -> dict[str, Any]:
        headers = {"Idempotency-Key": str(uuid4())} if kind == "upload-sessions" else {}
        call = Call("POST", f"{self.prefix}/{kind}", job, body=described, headers=headers)
        try:
            return await self.wire.ask(call, as_object, *needed)
        except Rejected as rejected:
            if rejected.status == 422 and "retention" in rejected.problem.message.lower():
                raise Trouble(worded(Cause.ZERO_RETENTION, self.abilities.title)) from None
            raise

    async def _until_stored(self, stored: dict[str, Any], poll: Call) -> dict[str, Any]:
        for _ in range(_MOST_POLLS):
            if stored["status"] in FINAL:
                return stored
            await self.connection.clock.sleep(1)
            stored = await self.wire.ask(poll, as_object, "status")
        raise Trouble.of(Cause.SERVICE_FAULT, "Nace Console is slow to store the file.")


def _with_token(call: Call, token: str) -> Call:
    """The upload host gets its token, never the key."""
    return replace(call, headers={**call.headers, "X-Upload-Token": token}, with_key=False)


def _at_upload_host(rejected: Rejected) -> Trouble:
    """There, a refused token means a lapsed upload and not a bad key."""
    if rejected.cause in (Cause.SIGNED_OUT, Cause.GONE):
        return Trouble(Problem(Cause.UPLOAD_GONE, "The upload lapsed before it was complete."))
    return rejected
