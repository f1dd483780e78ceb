"""NDI."""

from datetime import UTC, datetime
from typing import Any

from doctray.model.accounts import Abilities
from doctray.model.jobs import Job, Step
from doctray.services.base import Connection, Keep, Listing, OnProgress, Report
from doctray.services.http.bodies import FileBody
from doctray.services.http.errors import Rejected
from doctray.services.http.wire import Call, as_object
from doctray.services.ndi_family.reports import read_listing
from doctray.services.ndi_family.requests import OPERATIONS, REUSE_PARSE_FOR
from doctray.services.ndi_family.service import NdiFamily


class Ndi(NdiFamily):
    abilities = Abilities(
        name="ndi",
        title="NDI",
        operations=OPERATIONS,
        max_bytes=1 << 30,  # NDI states none. This is the most that its Console takes.
        default_url="https://ndi-api.nace.ai",
        key_prefix="ndi_sk_",
        key_variables=("NDI_API_KEY",),
        url_variables=("NDI_BASE_URL",),
        takes_links=True,
        lists_history=True,
        reuses_parse_for=REUSE_PARSE_FOR,
    )
    lists_keys = True
    prefix = "/v1"
    key_check = "/v1/workspaces?limit=1"

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, ("X-API-Key", connection.key))

    async def upload(self, job: Job, on_progress: OnProgress, keep: Keep) -> dict[str, Any]:
        call = Call("POST", "/v1/uploads", job, body=FileBody.as_form(job.source, on_progress))
        upload = await self.wire.ask(call, as_object, "upload_id")
        return {"type": "upload", "upload_id": upload["upload_id"]}

    async def cancel(self, job: Job) -> Report:
        try:
            return await self.ask_about(job, "POST", "/cancel", "{}")
        except Rejected as rejected:
            if rejected.code != "job_not_cancellable":
                raise
        return await self.read(job)

    async def history(self, since: float | None, cursor: str | None) -> Listing:
        params: dict[str, str | int] = {"limit": 200}
        if since:
            params["created_after"] = datetime.fromtimestamp(since, UTC).isoformat()
        if cursor:
            params["cursor"] = cursor
        call = Call("GET", "/v1/jobs", step=Step.REFRESH, params=params)
        return await self.wire.ask(call, read_listing, True)
