"""The files that a result links to, through 202s, redirects and signed links."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import httpx

from doctray.model.clock import Clock
from doctray.model.jobs import Body, Contents, Job, Output, Step
from doctray.model.problems import Cause, Problem, Trouble
from doctray.services.http.errors import Rejected, retry_after
from doctray.services.http.wire import Call, Reply, Wire
from doctray.services.scratch import spilled_contents

_AT_ONCE = 4
_KEPT_IN_MEMORY = 16 * 1024  # For each file, of which there may be thousands.
_MOST_HOPS = 40
_ANY_LINK = re.compile(rb"""(?:https?:/)?/[^\s"'()<>\\]+""")
_LAST_CHANCE = 48 * 3600


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    path: str  # Within the result's folder.
    paged: bool = False


@dataclass(frozen=True, slots=True)
class Unpacked:
    """A result without the files that it links to."""

    contents: Contents
    links: tuple[Link, ...] = ()

    def for_handover(self, scratch: Path | None) -> "Unpacked":
        return replace(self, contents=spilled_contents(self.contents, scratch)) if scratch else self


def relinked(text: bytes, targets: Mapping[str, str]) -> bytes:
    """Replace these links wherever they stand, in one pass."""
    new = {old.encode(): target.encode() for old, target in targets.items()}
    new |= {old.replace(b"&", b"&amp;"): target for old, target in new.items()}
    return _ANY_LINK.sub(lambda link: new.get(link[0], link[0]), text) if new else text


def without_queries(text: bytes, urls: Iterable[str]) -> bytes:
    """A signed link's query is a credential, and has no place in the archive."""
    return relinked(text, {url: url.partition("?")[0] for url in urls if "?" in url})


class LinkedFiles:
    def __init__(self, wire: Wire, clock: Clock, params: dict[str, str | int]) -> None:
        self._wire = wire
        self._clock = clock
        self._params = params  # Added to links on the account's own origin.

    async def add_to(self, unpacked: Unpacked, job: Job, output: Output) -> Contents:
        """Raises if a file may still come. One that is gone for good becomes a note."""
        contents = unpacked.contents
        if not unpacked.links:
            return contents
        # One file that keeps failing must not take the rest of the result with it.
        left = (output.expires_at or float("inf")) - self._clock.now()
        last_chance = job.stuck is not None and left < _LAST_CHANCE
        files, missing = dict(contents.files), []
        pending = iter(unpacked.links)

        async def work() -> None:
            for link in pending:
                try:
                    files[link.path] = await (self._rows if link.paged else self._file)(link, job)
                except Trouble as trouble:
                    if trouble.cause not in (Cause.GONE, Cause.REFUSED) and not (
                        last_chance and trouble.cause is Cause.SERVICE_FAULT
                    ):
                        raise
                    missing.append(f"Missing: {link.path}. {trouble.problem.message}")

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(_AT_ONCE):
                    group.create_task(work())
        except* Trouble as troubles:
            raise troubles.exceptions[0] from None
        return replace(contents, files=files, notes=(*contents.notes, *sorted(missing)))

    async def _file(self, link: Link, job: Job) -> Body:
        url, lapsed = link.url, 0
        for _ in range(_MOST_HOPS):
            try:
                reply = await self._get(url, job, signed=url != link.url)
            except Rejected as rejected:
                # A signed link that has lapsed is asked for again.
                if url == link.url or (lapsed := lapsed + 1) == 3:
                    raise self._on_the_way(rejected, url, link) from None
                url = link.url
                continue
            except Trouble as trouble:
                raise self._on_the_way(trouble, url, link) from None
            said = _small_json(reply)
            if reply.status == 202:
                wait = retry_after(reply.headers, self._clock.now())
                await self._clock.sleep(wait or float(said.get("retry_after_seconds") or 3))
            elif "Location" in reply.headers and reply.status >= 300:
                url = str(httpx.URL(url).join(reply.headers["Location"]))
            elif said.keys() == {"url", "expires_at"}:
                url = str(said["url"])
            elif _is_web_page(reply):
                break
            else:
                return reply.body
        raise Trouble.of(Cause.SERVICE_FAULT, f"{link.path} is not ready yet.")

    async def _rows(self, link: Link, job: Job) -> Body:
        """A sheet's rows come a hundred at a time, and are kept as JSON Lines."""

        async def pages() -> AsyncIterator[bytes]:
            start, total = 0, 1
            while start < total:
                params = {"start_row": start, "limit": 100}
                reply = await self._wire.send(Call("GET", link.url, job, Step.SAVE, params=params))
                if reply.status == 202:
                    raise Trouble.of(Cause.SERVICE_FAULT, f"{link.path} is not ready yet.")
                count, total, lines = await self._wire.digest(reply, _page_of_rows)
                start = start + count if count else total
                yield lines

        return await self._wire.collect(pages(), job, _KEPT_IN_MEMORY)

    async def _get(self, url: str, job: Job, signed: bool) -> Reply:
        own = self._wire.is_own(url) and not signed
        params = self._params if own else {}
        return await self._wire.send(
            Call("GET", url, job, Step.SAVE, params=params, with_key=own, in_memory=_KEPT_IN_MEMORY)
        )

    def _on_the_way(self, trouble: Trouble, url: str, link: Link) -> Trouble:
        """What another host says is about this file, not about the account."""
        if trouble.cause in (Cause.DISK, Cause.REFUSED) or (
            url == link.url and self._wire.is_own(url)
        ):
            return trouble
        status = trouble.status if isinstance(trouble, Rejected) else 0
        gone = status in (404, 410) or (status in (400, 401, 403) and url == link.url)
        cause = Cause.GONE if gone else Cause.SERVICE_FAULT
        return Trouble(Problem(cause, "Its link has lapsed." if gone else trouble.problem.message))


def _small_json(reply: Reply) -> dict[str, Any]:
    if isinstance(reply.body, bytes):
        with suppress(ValueError):
            if isinstance(said := json.loads(reply.body), dict):
                return said
    return {}


def _is_web_page(reply: Reply) -> bool:
    """No linked file is a whole HTML page; a proxy's block page is."""
    return reply.headers.get("Content-Type", "").startswith("text/html") and (
        isinstance(reply.body, bytes) and b"<html" in reply.body[:200].lower()
    )


def _page_of_rows(page: Any, scratch: Path | None) -> tuple[int, int, bytes]:
    lines = "".join(json.dumps(row) + "\n" for row in page["rows"])
    return len(page["rows"]), int(page["total_rows"]), lines.encode()
