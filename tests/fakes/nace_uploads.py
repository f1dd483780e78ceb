"""Nace uploads: arranged with the gateway, then sent to the storage origin with a token."""

import asyncio
import json
import math
import secrets
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import IO, Any

from tests.fakes.documents import Document, Receiver, extension_of, is_valid_name
from tests.fakes.forms import receive_form
from tests.fakes.service import FakeService, Routes
from tests.fakes.settings import MIB
from tests.fakes.wire import Answer, Call, Refusal, invalid, json_answer, new_id, timestamp

SIZE_CAPS = dict.fromkeys(("csv", "tsv", "txt", "jsonl", "parquet"), 1024 * MIB)
SIZE_CAPS["json"] = 512 * MIB
FILE_FIELDS = {"path": str, "total_size_bytes": int, "on_conflict": str}
SETUP_FIELDS = FILE_FIELDS | {"ttl_seconds": int, "workspace_id": str, "max_bytes": int}


@dataclass
class WorkspaceFile:
    id: str
    path: str
    document: Document
    stored_at: float


@dataclass
class Session:
    request: dict[str, Any]
    chunk_size: int
    expires_at: float
    spool: IO[bytes]  # on disk, because parts may come in any order and more than once
    id: str = field(default_factory=new_id)
    token: str = field(default_factory=secrets.token_urlsafe)
    status: str = "open"
    parts: dict[int, int] = field(default_factory=dict)
    completion_key: str | None = None
    completion: asyncio.Task[str] | None = None

    @property
    def size(self) -> int:
        return self.request["total_size_bytes"]

    @property
    def total_parts(self) -> int:
        return math.ceil(self.size / self.chunk_size)

    def describe(self) -> dict[str, Any]:
        return {
            "session_id": self.id,
            "chunk_size": self.chunk_size,
            "total_parts": self.total_parts,
            "expires_at": timestamp(self.expires_at),
        }

    def assemble(self) -> Document:
        receiver = Receiver()
        with self.spool:
            self.spool.seek(0)
            while piece := self.spool.read(MIB):
                receiver.add(piece)
        return receiver.document(PurePosixPath(self.request["path"]).name)


class Workspace:
    def __init__(self, fake: FakeService) -> None:
        self.id = new_id()
        self.files: dict[str, WorkspaceFile] = {}
        self.sessions: dict[str, Session] = {}
        self.upload_jobs: dict[str, dict[str, Any]] = {}
        self._fake = fake
        self._files_by_path: dict[str, WorkspaceFile] = {}
        self._grants: dict[str, tuple[dict[str, Any], float]] = {}
        self._sessions_by_key: dict[str, Session] = {}
        self._unfinished_answers: dict[str, int] = {}

    def gateway_routes(self) -> Routes:
        return {
            "POST /v1/documents/upload-grants": self._grant,
            "POST /v1/documents/upload-sessions": self._open_session,
            "DELETE /v1/documents/workspaces/{}/files/{}": self._delete_file,
        }

    def storage_routes(self) -> Routes:
        session = f"/v1/workspaces/{self.id}/upload-sessions/{{}}"
        return {
            f"POST /v1/workspaces/{self.id}/files": self._upload,
            f"PUT {session}/parts/([0-9]+)": self._put_part,
            f"POST {session}/complete": self._complete,
            f"GET {session}": self._read_session,
        }

    def close(self) -> None:
        for session in self.sessions.values():
            session.spool.close()

    def read_upload_job(self, job_id: str) -> dict[str, Any]:
        job = self.upload_jobs[job_id]
        if self._unfinished_answers[job_id] > 0:
            self._unfinished_answers[job_id] -= 1
            return job | {"status": "running", "result": None, "error": None}
        return job

    def _cap(self, path: str) -> int:
        return SIZE_CAPS.get(extension_of(path), 256 * MIB)

    def _check_setup(self, body: Any, required: tuple[str, ...] = ()) -> None:
        if self._fake.zero_retention:
            raise invalid("This account keeps no files, so it can only read links")
        _check_fields(body, SETUP_FIELDS, required)
        if body.get("total_size_bytes", 0) > self._cap(body.get("path", "")):
            raise Refusal(413, "file_too_large", "The file is over the limit for its type")

    def _store(self, request: dict[str, Any], document: Document) -> str:
        """Put a document at its path, and return the id of the job that says how that went."""
        path, now = request["path"], self._fake.now()
        file = self._files_by_path.get(path)
        repeated = file is not None and file.document.sha256 == document.sha256
        job = {"job_id": new_id(), "kind": "file_upload", "created_at": timestamp(now)}
        if file and not repeated:
            error = {"code": "path_conflict", "message": "Another file has that path"}
            job |= {"status": "failed", "result": None, "error": error | {"retryable": False}}
        else:
            file = WorkspaceFile(file.id if file else new_id(), path, document, now)
            self.files[file.id] = self._files_by_path[path] = file
            ids = {"workspace_id": self.id, "file_id": file.id, "path": path}
            result = {"result_type": "file_upload", "file": ids, "deduplicated": repeated}
            job |= {"status": "succeeded", "result": result, "error": None}
        self.upload_jobs[job["job_id"]] = job
        self._unfinished_answers[job["job_id"]] = self._fake.unfinished_upload_answers
        return job["job_id"]

    async def _delete_file(self, call: Call, workspace_id: str, file_id: str) -> Answer:
        if file := self.files.pop(file_id, None):
            del self._files_by_path[file.path]
        ids = {"workspace_id": workspace_id, "file_id": file_id}
        return json_answer({"object": "file_deletion", **ids, "status": "deleted"})

    # Small files: one grant, one request

    async def _grant(self, call: Call) -> Answer:
        body = call.request.json if call.raw_json else {}
        self._check_setup(body)
        token, expires_at = secrets.token_urlsafe(), self._fake.now() + body.get("ttl_seconds", 600)
        self._grants[token] = (body, expires_at)
        grant = {
            "workspace_id": self.id,
            "upload_url": f"{self._fake.storage_url}/v1/workspaces/{self.id}/files",
            "token": token,
            "expires_at": timestamp(expires_at),
            "max_bytes": self._cap(body.get("path", "")),
        }
        return json_answer(grant, 201)

    async def _upload(self, call: Call) -> Answer:
        grant, expires_at = self._grants.pop(call.request.headers.get("X-Upload-Token"), ({}, 0))
        if self._fake.now() >= expires_at:
            raise Refusal(401, "unauthorized", "The upload token is unknown, used or lapsed")
        received, fields = await receive_form(call, self._cap(grant.get("path", "")))
        try:
            metadata = json.loads(fields.get("metadata", ""))
        except ValueError:
            raise invalid("metadata: a JSON object is required") from None
        _check_fields(metadata, FILE_FIELDS, ("path", "total_size_bytes"))
        if metadata["total_size_bytes"] != received.size:
            raise invalid("total_size_bytes: not the size of the file")
        if any(grant[name] != metadata[name] for name in grant.keys() & metadata.keys()):
            raise invalid("metadata: not what the grant was given for")
        name = PurePosixPath(metadata["path"]).name
        job_id = self._store(metadata, replace(received, name=name))
        if error := self.upload_jobs[job_id]["error"]:
            raise Refusal(409, error["code"], error["message"])
        job = self.read_upload_job(job_id)
        return json_answer(job, 202 if job["status"] == "running" else 200)

    # Large files: a session of parts

    async def _open_session(self, call: Call) -> Answer:
        body, key = call.request.json, _idempotency_key(call)
        self._check_setup(body, ("path", "total_size_bytes"))
        if key not in self._sessions_by_key:
            expires_at = self._fake.now() + body.get("ttl_seconds", 3600)
            spool = tempfile.TemporaryFile()  # noqa: SIM115 (it outlives the request)
            session = Session(body, self._fake.chunk_size, expires_at, spool)
            self.sessions[session.id] = self._sessions_by_key[key] = session
        session = self._sessions_by_key[key]
        if session.request != body:
            raise Refusal(409, "idempotency_conflict", "This key opened a different session")
        url = f"{self._fake.storage_url}/v1/workspaces/{self.id}/upload-sessions/{session.id}"
        access = {"workspace_id": self.id, "session_token": session.token}
        return json_answer(session.describe() | access | {"upload_session_url": url}, 201)

    def _session(self, call: Call, session_id: str) -> Session:
        session = self.sessions.get(session_id)
        if session is None:
            raise Refusal(404, "upload_not_found", "No upload session has that id")
        if call.request.headers.get("X-Upload-Token") != session.token:
            raise Refusal(401, "unauthorized", "The upload token is not this session's")
        if session.status == "open" and self._fake.now() >= session.expires_at:
            raise Refusal(409, "upload_expired", "The session has lapsed")
        return session

    async def _put_part(self, call: Call, session_id: str, digits: str) -> Answer:
        session, number = self._session(call, session_id), int(digits)
        _check_open(session)
        if number >= session.total_parts:
            raise invalid(f"Parts are numbered from 0 to {session.total_parts - 1}")
        start, written = number * session.chunk_size, 0
        expected = min(session.chunk_size, session.size - start)
        session.parts.pop(number, None)
        async for piece in call.http.content.iter_any():
            _check_open(session)
            if written + len(piece) <= expected:
                session.spool.seek(start + written)
                session.spool.write(piece)
            written += len(piece)
        if written != expected:
            raise invalid(f"Part {number} must be {expected} bytes, not {written}")
        session.parts[number] = written
        return json_answer({"part_number": number, "size_bytes": written})

    async def _complete(self, call: Call, session_id: str) -> Answer:
        session, key = self._session(call, session_id), _idempotency_key(call)
        is_repeat = key == session.completion_key
        if not is_repeat:
            _check_open(session)
            if len(session.parts) < session.total_parts:
                raise invalid("Some parts have not arrived")
            session.status, session.completion_key = "completing", key
            session.completion = asyncio.create_task(self._assemble(session))
        job = self.read_upload_job(await session.completion)
        return json_answer(job, 202 if job["status"] == "running" and not is_repeat else 200)

    async def _assemble(self, session: Session) -> str:
        document = await asyncio.to_thread(session.assemble)
        session.status = "completed"
        return self._store(session.request, document)

    async def _read_session(self, call: Call, session_id: str) -> Answer:
        session = self._session(call, session_id)
        state = {
            "status": session.status,
            "parts": [{"part_number": n, "size_bytes": size} for n, size in session.parts.items()],
            "received_bytes": sum(session.parts.values()),
            "declared_size_bytes": session.size,
        }
        return json_answer(session.describe() | state)


def _check_open(session: Session) -> None:
    if session.status != "open":
        raise Refusal(409, "upload_expired", f"The session is {session.status}")


def _idempotency_key(call: Call) -> str:
    if not (key := call.request.headers.get("Idempotency-Key")):
        raise invalid("An Idempotency-Key is required")
    return key


def _check_fields(body: Any, types: dict[str, type], required: tuple[str, ...]) -> None:
    if not isinstance(body, dict):
        raise invalid("The body must be a JSON object")
    for name in (*body, *required):
        if type(body.get(name)) is not types.get(name):
            raise invalid(f"{name}: unknown, missing or of the wrong type")
    if "path" in body and not is_valid_name(body["path"], 1024):
        raise invalid("path: must be printable and not empty")
