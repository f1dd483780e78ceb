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
from doctray.model.jobs import MISSING, Body, Contents, Job, Output, Step
from doctray.model.problems import Cause, Trouble
from doctray.services.http.errors import Rejected, retry_after
from doctray.services.http.wire import Call, Reply, Wire
from doctray.services.scratch import IN_MEMORY, spilled_contents

_AT_ONCE = 4
_KEPT_IN_MEMORY = 16 * 1024  # For each file, of which there may be thousands.
_MOST_HOPS = 40
_ANY_LINK = re.compile(rb"""(?:https?:/)?/[^\s"'()<>\\]+""")
_LAST_CHANCE = 48 * 3600
_PATIENCE = 600
_DEADLINE_GUESSED = 72 * 3600
_PREPARING_FAILED = 409


@dataclass(frozen=True, slots=True)
class Link:
    url: str
    path: str  # Within the result's folder.
    paged: bool = False  # A sheet's rows.
    continues_text: bool = False  # Markdown that the document's own leaves out.


@dataclass(frozen=True, slots=True)
class Unpacked:
    """A result without the files that it links to."""

    contents: Contents
    links: tuple[Link, ...] = ()

    def for_handover(self, scratch: Path | None) -> "Unpacked":
        return replace(self, contents=spilled_contents(self.contents, scratch)) if scratch else self


def encoded(text: str) -> bytes:
    """JSON can hold half a surrogate pair, which UTF-8 can't."""
    return text.encode(errors="replace")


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
        last_chance = _is_last_chance(job, output, self._clock.now())
        files, missing = dict(contents.files), []
        pending = iter(unpacked.links)

        async def work() -> None:
            for link in pending:
                try:
                    files[link.path] = await self._whole(link, job)
                except Trouble as trouble:
                    if trouble.cause is Cause.SERVICE_FAULT and not last_chance:
                        named = f"Can't fetch {link.path}. {trouble.problem.message}"
                        raise Trouble(
                            replace(trouble.problem, message=named), trouble.retry_after
                        ) from None
                    if trouble.cause not in (Cause.GONE, Cause.REFUSED, Cause.SERVICE_FAULT):
                        raise
                    missing.append(f"{MISSING}{link.path}. {trouble.problem.message}")

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(_AT_ONCE):
                    group.create_task(work())
        except* Trouble as troubles:
            raise troubles.exceptions[0] from None
        return replace(contents, files=files, notes=(*contents.notes, *sorted(missing)))

    async def _whole(self, link: Link, job: Job) -> Body:
        if link.paged:
            return await self._wire.collect(self._rows(link, job), job, _KEPT_IN_MEMORY)
        return (await self._follow(link, job, self._params)).body

    async def _rows(self, link: Link, job: Job) -> AsyncIterator[bytes]:
        """A sheet's rows come a hundred at a time, and are kept as JSON Lines."""
        start, total = 0, 1
        while start < total:
            reply = await self._follow(link, job, {"start_row": start, "limit": 100})
            count, total, lines = await self._wire.digest(reply, _page_of_rows)
            start = start + count if count else total
            yield lines

    async def _follow(self, link: Link, job: Job, params: Mapping[str, str | int]) -> Reply:
        in_memory = IN_MEMORY if link.paged else _KEPT_IN_MEMORY
        bare = Call("GET", link.url, job, Step.SAVE, in_memory=in_memory, may_redirect=True)
        own = self._wire.is_own(link.url)
        call = first = replace(bare, params=params if own else {}, with_key=own)
        refusals = 0
        for _ in range(_MOST_HOPS):
            try:
                reply = await self._wire.send(call)
            except Trouble as trouble:
                # A signed link that has lapsed, or a file that was not made, is asked for again.
                refusals += 1
                status = trouble.status if isinstance(trouble, Rejected) else None
                if not status or refusals == 4 or (call is first and status != _PREPARING_FAILED):
                    raise trouble if call.with_key else _elsewhere(trouble, call is first) from None
                if status == _PREPARING_FAILED:
                    await self._clock.sleep(2**refusals)
                call = first
                continue
            if reply.status == 202:
                await self._clock.sleep(self._wait_asked_for(reply))
            elif signed := _signed_link(call.url, reply):
                call = replace(bare, url=signed, with_key=False)
            elif reply.status == 200:
                return reply
            else:
                break
        raise Trouble.of(Cause.SERVICE_FAULT, "It is not ready yet.")

    def _wait_asked_for(self, reply: Reply) -> float:
        wait = retry_after(reply.headers, self._clock.now())
        if wait is None:
            wait = _small_json(reply).get("retry_after_seconds")
        return min(max(wait, 0.5), 60) if isinstance(wait, int | float) else 3


def _is_last_chance(job: Job, output: Output, now: float) -> bool:
    """One file that keeps failing must not take the rest of the result with it."""
    left = (output.expires_at or (job.finished_at or job.created_at) + _DEADLINE_GUESSED) - now
    since = job.save_failing_since
    return since is not None and left < _LAST_CHANCE and now - since > min(_PATIENCE, left / 2)


def _signed_link(asked: str, reply: Reply) -> str | None:
    if reply.status >= 300 and (location := reply.headers.get("Location")):
        with suppress(httpx.InvalidURL):
            return str(httpx.URL(asked).join(location))
    said = _small_json(reply)
    return str(said["url"]) if said.keys() == {"url", "expires_at"} else None


def _elsewhere(trouble: Trouble, is_only_link: bool) -> Trouble:
    """What another host says is about this file, not about the account."""
    if trouble.cause in (Cause.DISK, Cause.REFUSED) and not isinstance(trouble, Rejected):
        return trouble
    status = trouble.status if isinstance(trouble, Rejected) else 0
    # Where a fresh link can be asked for, a refused one says nothing about the file.
    if status in (404, 410) or (status in (400, 401, 403) and is_only_link):
        return Trouble.of(Cause.GONE, "Its link has lapsed.")
    said = f"Its storage answered HTTP {status}." if status else trouble.problem.message
    return Trouble.of(Cause.SERVICE_FAULT, said)


def _small_json(reply: Reply) -> dict[str, Any]:
    if isinstance(reply.body, bytes):
        with suppress(ValueError):
            if isinstance(said := json.loads(reply.body), dict):
                return said
    return {}


def _page_of_rows(page: Any, scratch: Path | None) -> tuple[int, int, bytes]:
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in page["rows"])
    return len(page["rows"]), int(page["total_rows"]), encoded(lines)
