"""Sending one file to Nace Console: by a grant if it is small, else in parts that resume."""

import json
from dataclasses import replace
from typing import Any
from urllib.parse import quote
from uuid import uuid4

from doctray.model.clock import Clock
from doctray.model.jobs import Job
from doctray.model.problems import Cause, Trouble
from doctray.model.states import FINAL
from doctray.services.base import Keep, OnProgress
from doctray.services.http.bodies import FileBody
from doctray.services.http.errors import Rejected, worded
from doctray.services.http.wire import Call, Wire, as_object

CHUNKED_FROM = 32 << 20

_TITLE = "Nace Console"
_GRANTS = "/v1/documents/upload-grants"
_SESSIONS = "/v1/documents/upload-sessions"
_SESSION = ("session_token", "upload_session_url", "chunk_size", "total_parts")
_MOST_POLLS = 300


class Upload:
    def __init__(self, wire: Wire, clock: Clock, job: Job, on_progress: OnProgress) -> None:
        self._wire = wire
        self._clock = clock
        self._job = job
        self._on_progress = on_progress
        source = job.source
        # The same bytes at the same path are the same file, and other bytes get another path.
        folder = f"doctray/{job.key}/{(source.sha256 or '')[:12]}"
        name = source.name.replace("/", "_").replace("\\", "_")
        self._described = json.dumps({"path": f"{folder}/{name}", "total_size_bytes": source.size})

    async def send(self, keep: Keep) -> dict[str, str]:
        """The ids of the stored file."""
        is_small = (self._job.source.size or 0) < CHUNKED_FROM
        stored = await (self._whole() if is_small else self._in_parts(keep))
        try:
            return {name: stored["result"]["file"][name] for name in ("workspace_id", "file_id")}
        except (KeyError, TypeError):
            error = stored.get("error") or stored["status"]
            said = error.get("message") if isinstance(error, dict) else error
            raise Trouble.of(Cause.REFUSED, f"{_TITLE} did not take the file: {said}") from None

    async def _whole(self) -> dict[str, Any]:
        grant = await self._set_up(_GRANTS, {}, "upload_url", "token")
        body = FileBody.as_form(self._job.source, self._on_progress, metadata=self._described)
        call = self._with_token(grant["token"], "POST", grant["upload_url"])
        try:
            # A grant works once, so another attempt starts with another grant.
            reply = await self._wire.send_once(replace(call, body=body))
        except Rejected as rejected:
            raise _at_upload_host(rejected) from None
        stored = await self._wire.digest(reply, as_object, "status")
        path = f"/v1/documents/jobs/{quote(str(stored.get('job_id')), safe='')}"
        return await self._until_stored(stored, Call("GET", path, self._job))

    async def _in_parts(self, keep: Keep) -> dict[str, Any]:
        session = self._job.upload
        if not session:
            opened = await self._set_up(_SESSIONS, {"Idempotency-Key": str(uuid4())}, *_SESSION)
            session = {name: opened[name] for name in _SESSION} | {"completion_key": str(uuid4())}
            await keep(session)
        url = f"{session['upload_session_url']}/complete?wait_seconds=60"
        call = self._with_token(session["session_token"], "POST", url)
        headers = {**call.headers, "Idempotency-Key": session["completion_key"]}
        complete = replace(call, headers=headers, timeout=90)
        try:
            await self._send_missing_parts(session)
            stored = await self._wire.ask(complete, as_object, "status")
            return await self._until_stored(stored, complete)
        except Rejected as rejected:
            raise _at_upload_host(rejected) from None

    async def _send_missing_parts(self, session: dict[str, Any]) -> None:
        token, url, size, total = (session[name] for name in _SESSION)
        state = await self._wire.ask(self._with_token(token, "GET", url), as_object, "status")
        if state["status"] == "aborted":
            raise Trouble.of(Cause.UPLOAD_GONE, "The upload was aborted.")
        received = {part.get("part_number") for part in state.get("parts") or []}
        for number in range(total if state["status"] == "open" else 0):
            if number not in received:
                start = number * size
                part = FileBody(self._job.source, self._on_progress, start, start + size)
                put = self._with_token(token, "PUT", f"{url}/parts/{number}")
                await self._wire.send(replace(put, body=part))

    async def _set_up(self, path: str, headers: dict[str, str], *needed: str) -> dict[str, Any]:
        call = Call("POST", path, self._job, body=self._described, headers=headers)
        try:
            return await self._wire.ask(call, as_object, *needed)
        except Rejected as rejected:
            if _is_invalid(rejected) and await self._refuses_every_file():
                raise Trouble(worded(Cause.ZERO_RETENTION, _TITLE)) from None
            raise

    async def _refuses_every_file(self) -> bool:
        """Zero retention has no code of its own here, but nothing else can fault an empty grant."""
        try:
            await self._wire.send(Call("POST", _GRANTS, self._job, body="{}"))
        except Rejected as rejected:
            return _is_invalid(rejected)
        return False

    async def _until_stored(self, stored: dict[str, Any], poll: Call) -> dict[str, Any]:
        for _ in range(_MOST_POLLS):
            if stored["status"] in FINAL:
                return stored
            await self._clock.sleep(1)
            stored = await self._wire.ask(poll, as_object, "status")
        raise Trouble.of(Cause.SERVICE_FAULT, f"{_TITLE} is slow to store the file.")

    def _with_token(self, token: str, method: str, url: str) -> Call:
        """The upload host gets its token, never the key."""
        return Call(method, url, self._job, headers={"X-Upload-Token": token}, with_key=False)


def _is_invalid(rejected: Rejected) -> bool:
    return (rejected.status, rejected.code) == (422, "invalid_request")


def _at_upload_host(rejected: Rejected) -> Trouble:
    """There, a refused token means a lapsed upload and not a bad key."""
    if rejected.cause in (Cause.SIGNED_OUT, Cause.GONE):
        return Trouble.of(Cause.UPLOAD_GONE, "The upload lapsed before it was complete.")
    return rejected
