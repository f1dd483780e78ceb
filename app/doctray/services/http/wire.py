"""Requests to one account: its key, its budget, retries, and large answers kept off the loop."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from concurrent.futures.process import BrokenProcessPool
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import httpx

from doctray.model.jobs import Body, Job, Step
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.services.base import Connection
from doctray.services.http.bodies import FileBody, looks_like_a_page, receive
from doctray.services.http.errors import CHECK_THE_WAY, MISSHAPEN, Errors, http_time
from doctray.services.http.network import is_loopback, origin_of
from doctray.services.scratch import IN_MEMORY, NO_JOB

T = TypeVar("T")

_ATTEMPTS = 5
_LARGEST_ANSWER = 4 << 30


@dataclass(frozen=True)
class Call:
    method: str
    url: str  # A path on the service, or a link that it gave.
    job: Job | None = None  # Whose turn in the budget it takes, and whose scratch folder.
    step: Step | None = None  # Its turn, where that is not the job's.
    body: str | FileBody | None = None  # A string is JSON.
    params: Mapping[str, str | int] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    timeout: float = 60
    in_memory: int = IN_MEMORY
    with_key: bool = True  # Even so, only to the account's own origin.
    may_redirect: bool = False  # The caller follows it. Otherwise it is not the service's answer.

    @property
    def turn(self) -> Step:
        step = self.job.step if self.job and self.step is None else self.step
        return Step.CANCEL if step is None else step


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: Body

    @property
    def is_web_page(self) -> bool:
        """No service answers with one. A proxy or a hotel's Wi-Fi does, and calls it a success."""
        return self.headers.get("Content-Type", "").startswith("text/html") and (
            isinstance(self.body, Path) or looks_like_a_page(self.body)
        )


class Wire:
    def __init__(self, connection: Connection, key_header: tuple[str, str], errors: Errors) -> None:
        self._connection = connection
        self._clock = connection.clock
        self._base = httpx.URL(connection.url)
        self._key_header = key_header
        self._errors = errors
        # Parsing an address takes as long as sending to it, and most requests share a few.
        self._resolved = lru_cache(maxsize=64)(self._resolve)

    async def ask(self, call: Call, read: Callable[..., T], *args: Any) -> T:
        """`send`, then `digest`."""
        return await self.digest(await self.send(call), read, *args)

    async def send(self, call: Call) -> Reply:
        """For a request that is safe to repeat. It outwaits rate limits and passing faults."""
        faults = count(1)
        while True:
            try:
                return await self.send_once(call)
            except Trouble as trouble:
                if trouble.cause is Cause.RATE_LIMITED and self.is_own(call.url):
                    continue
                passing = (Cause.SERVICE_FAULT, Cause.RATE_LIMITED, Cause.CROWDED)
                if trouble.cause not in passing or (fault := next(faults)) == _ATTEMPTS:
                    raise
                await self._clock.sleep(trouble.retry_after or 0.1 * 2**fault)

    async def send_once(self, call: Call) -> Reply:
        async with self.open(call) as response:
            body = await self.collect(response.aiter_bytes(), call.job, call.in_memory)
        reply = Reply(response.status_code, response.headers, body)
        redirected = reply.status >= 300
        if (redirected and not call.may_redirect) or (not redirected and reply.is_web_page):
            raise Trouble.of(
                Cause.SERVICE_FAULT,
                f"A web page or a redirect came in place of the answer from {response.url.host}.",
                CHECK_THE_WAY,
            )
        return reply

    async def collect(self, chunks: AsyncIterator[bytes], job: Job | None, in_memory: int) -> Body:
        folder = partial(self._connection.scratch.folder, job.key if job else NO_JOB)
        return await receive(chunks, folder, _LARGEST_ANSWER, in_memory)

    @asynccontextmanager
    async def open(self, call: Call) -> AsyncIterator[httpx.Response]:
        request = self._request(call)
        own = origin_of(request.url) == origin_of(self._base)
        budget = self._connection.budget
        if own:
            await budget.turn(call.turn)
        if own and call.with_key:
            request.headers[self._key_header[0]] = self._key_header[1]
        started = self._clock.elapsed()
        timeout = max(self._clock.real(call.timeout), 1)
        async with self._connection.network.open(request, timeout) as response:
            if own:
                with suppress(KeyError, ValueError):
                    self._clock.agree_with(http_time(response.headers["Date"]))
            if response.status_code < 400:
                if own:
                    budget.accepted()
                yield response
                return
            said = b""
            async for chunk in response.aiter_bytes():
                if len(said := said + chunk) > IN_MEMORY:
                    break
        rejected = self._errors.translate(response, said, self._clock.now(), self._connection.key)
        if own and rejected.cause is Cause.RATE_LIMITED:
            budget.refused(rejected.retry_after, self._clock.elapsed() - started)
        raise rejected

    async def digest(self, reply: Reply, read: Callable[..., T], *args: Any) -> T:
        """`read(json, scratch, *args)`. In a process if the answer is large, and then with a
        scratch folder for whatever large things it returns."""
        try:
            if isinstance(reply.body, bytes):
                return read(json.loads(reply.body), None, *args)
            with disk_trouble("a download"):
                return await self._connection.workers.run(_digest_file, reply.body, read, *args)
        except (*MISSHAPEN, RecursionError, BrokenProcessPool):
            raise Trouble.of(
                Cause.SERVICE_FAULT,
                f"The answer from {self._base.host} could not be understood.",
                CHECK_THE_WAY,
            ) from None

    def is_own(self, url: str) -> bool:
        return origin_of(self._resolved(url)) == origin_of(self._base)

    def _resolve(self, url: str) -> httpx.URL:
        try:
            is_path = url.startswith("/") and not url.startswith("//")
            target = httpx.URL(self._connection.url + url) if is_path else self._base.join(url)
        except httpx.InvalidURL:
            raise Trouble.of(Cause.REFUSED, "The service gave a link that isn't one.") from None
        on_this_computer = (
            target.scheme == "http" and is_loopback(target) and is_loopback(self._base)
        )
        if target.scheme != "https" and not on_this_computer:
            raise Trouble.of(Cause.REFUSED, "The service gave a link that isn't https.")
        return target

    def _request(self, call: Call) -> httpx.Request:
        url = self._resolved(call.url)
        headers, body = dict(call.headers), call.body
        if isinstance(body, FileBody):
            headers |= body.headers
        elif body is not None:
            headers["Content-Type"] = "application/json"
        url = url.copy_merge_params(call.params) if call.params else url
        content = body.chunks(self._connection.glance) if isinstance(body, FileBody) else body
        return httpx.Request(call.method, url, headers=headers, content=content)


def as_object(answer: Any, scratch: Path | None, *required: str) -> dict[str, Any]:
    """A `read` for small answers: a JSON object that has these keys."""
    return {**answer, **{name: answer[name] for name in required}}


def _digest_file(path: Path, read: Callable[..., T], *args: Any) -> T:
    answer = json.loads(path.read_bytes())
    path.unlink()
    return read(answer, path.parent, *args)
