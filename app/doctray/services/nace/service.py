"""Where Nace Console differs from NDI: its limits, its cancel and its history."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote

from doctray.model.accounts import Abilities
from doctray.model.jobs import Job, Step
from doctray.model.recipes import Recipe, page_ranges
from doctray.model.states import FINAL, Status
from doctray.services.base import Connection, Keep, Listing, OnProgress, Report
from doctray.services.http.errors import Rejected
from doctray.services.http.wire import Call
from doctray.services.nace.upload import Upload
from doctray.services.ndi_family.reports import read_listing
from doctray.services.ndi_family.requests import OPERATIONS, REUSE_PARSE_FOR
from doctray.services.ndi_family.service import NdiFamily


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
    key_check = "/v1/models"
    link_params: ClassVar[dict[str, str | int]] = {"redirect": "false"}

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection, ("Authorization", f"Bearer {connection.key}"))

    async def upload(self, job: Job, on_progress: OnProgress, keep: Keep) -> dict[str, Any]:
        ids = await Upload(self.wire, self.connection.clock, job, on_progress).send(keep)
        return {"type": "workspace_file", **ids}

    async def cancel(self, job: Job) -> Report:
        await super().erase(job)
        # If it ended just before, its result may be there for a moment more.
        report = replace(await self.read(job), erased=True)
        if report.status is Status.SUCCEEDED:
            return report
        await self._delete_upload(job)
        return report if report.status in FINAL else replace(report, status=Status.CANCELLED)

    async def erase(self, job: Job) -> None:
        await super().erase(job)
        await self._delete_upload(job)

    async def history(self, since: float | None, cursor: str | None) -> Listing:
        params: dict[str, str | int] = {"limit": 50} | ({"cursor": cursor} if cursor else {})
        call = Call("GET", f"{self.prefix}/jobs", step=Step.REFRESH, params=params)
        page = await self.wire.ask(call, read_listing, False)
        new = [report for report in page.reports if (report.created_at or 9e99) >= (since or 0)]
        return Listing(new, page.cursor if len(new) == len(page.reports) else None)

    async def _delete_upload(self, job: Job) -> None:
        if job.request and "file_id" in (file := job.request.handle):
            workspace, file_id = (
                quote(file[name], safe="") for name in ("workspace_id", "file_id")
            )
            with suppress(Rejected):  # Not every account may delete its uploads.
                path = f"{self.prefix}/workspaces/{workspace}/files/{file_id}"
                await self.wire.send(Call("DELETE", path, job))
