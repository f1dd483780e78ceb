"""What every fake has: a server, keys, rate limits and faults."""

import asyncio
import contextlib
import json
import secrets
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from email.utils import formatdate
from typing import Any, ClassVar, Self

from aiohttp import web

from tests.fakes.faults import KINDS, PORTAL, UNROUTED, Fault, Faults
from tests.fakes.rate_limit import RateCounter
from tests.fakes.runner import JobRunner
from tests.fakes.server import LoopbackServer, hang_up, send
from tests.fakes.storage import SignedLinks, refuse_api_keys
from tests.fakes.wire import (
    Answer,
    Call,
    Origin,
    Refusal,
    Request,
    json_answer,
    new_id,
    route_pattern,
)

Routes = dict[str, Callable[..., Awaitable[Answer]]]

PORTAL_PAGE = b"<!DOCTYPE html><html><body>%s</body></html>" % (b"Accept our terms. " * 2000)
ERROR_PAGE = b"<!DOCTYPE html><html><body><h1>502 Bad Gateway</h1></body></html>"


@dataclass(kw_only=True, eq=False, repr=False)
class FakeService(JobRunner):
    key_prefix: ClassVar[str]
    rate_limit_code: ClassVar[str] = "rate_limited"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.requests: list[Request] = []
        self._keys: set[str] = set()
        self.key = self.add_key()
        self._faults = Faults()
        self._rate_counters: dict[str, RateCounter] = defaultdict(RateCounter)
        self._links = SignedLinks(self.now)
        self._lost_files: dict[str | None, int] = {}

    def __enter__(self) -> Self:
        self._server = LoopbackServer(self._serve, self.port, self.tls)
        self.url = self._server.url("api")
        self.storage_url = self._server.url("storage")
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()
        # A client would retry past the 500 that a bug here gives, and hide it.
        if self._own_bugs:
            raise self._own_bugs[0]

    # What tests do to a fake

    def add_key(self, key: str | None = None) -> str:
        """Another key for the same account."""
        key = key or self.key_prefix + secrets.token_urlsafe(32)
        self._keys.add(key)
        return key

    def revoke(self, key: str) -> None:
        self._keys.discard(key)

    def go_offline(self) -> None:
        """Cut every connection and refuse new ones. Jobs run on."""
        self._server.stop_listening()

    def come_back(self) -> None:
        self._server.listen()

    def lose_files(self, kind: str | None = None, status: int = 410) -> None:
        """Make linked files of one kind (such as "parse-images"), or of all, gone for good."""
        self._lost_files[kind] = status

    def fail_next(
        self,
        kind: str,
        method: str | None = None,
        path: str | None = None,
        times: float = 1,
        *,
        after_work: bool | None = None,
    ) -> None:
        """Spoil the next requests whose path the regex `path` is found in.

        "429", "5xx", "html" and "portal" come before the work; "cut", "stall" and "lost" after it.
        `after_work` turns that round, for all but "429".
        """
        self._faults.planned.append(Fault(kind, after_work, method, path, times))

    def before_next(self, method: str, path: str, event: Callable[[], object]) -> None:
        """Let something happen just as such a request arrives, to settle a race."""
        self._faults.interruptions.append((method, path, event))

    def chaos(self, rate: float, seed: int = 0, kinds: tuple[str, ...] = KINDS) -> None:
        self._faults.dice.seed(seed)
        self._faults.kinds = kinds
        self._faults.rate = rate

    def clear_faults(self) -> None:
        self._faults = Faults()
        self._lost_files.clear()

    # What tests read from it

    def count(self, method: str | None = None, path: str = "") -> int:
        return sum(request.matches(method, path) for request in list(self.requests))

    def stats(self) -> dict[str, Any]:
        fields = ("id", "name", "status", "finished", "deleted")
        return {
            "requests": len(self.requests),
            "by_status": Counter(str(request.status or "none") for request in self.requests),
            "bill": [asdict(charge) for charge in self.bill],
            "jobs": [{name: getattr(job, name) for name in fields} for job in self.jobs],
        }

    # What each service fills in

    def _open_routes(self) -> Routes:
        return {}

    def _keyed_routes(self) -> Routes:
        raise NotImplementedError

    def _storage_routes(self) -> Routes:
        return {"GET /signed/{}": self._links.fetch}

    def _presented_key(self, call: Call) -> str:
        scheme, _, key = call.request.headers.get("Authorization", "").partition(" ")
        return key if scheme == "Bearer" else ""

    def _envelope(self, call: Call, refusal: Refusal, request_id: str) -> Answer:
        raise NotImplementedError

    # A request's way through

    async def _serve(self, origin: Origin, http: web.BaseRequest) -> web.StreamResponse:
        if http.path == "/_fake/stats":
            return await send(http, json_answer(self.stats()))
        try:
            call = await self._receive(origin, http)
        except ConnectionError:
            return hang_up(http)
        self._faults.interrupt(call.request)
        fault = self._faults.draw(call.request)
        kind = call.request.fault = fault and fault.kind
        request_id = new_id()

        works = not fault or fault.after_work
        answer = await self._answer(call, request_id) if works else Answer()
        if kind == "stall":
            await asyncio.sleep(self.stall_seconds)
        if kind in ("stall", "lost") or http.transport is None:
            return hang_up(http)
        if kind == "html":
            answer = Answer(502, ERROR_PAGE, "text/html")
        elif kind == PORTAL:
            answer = Answer(200, PORTAL_PAGE, "text/html")
        elif kind == UNROUTED:
            answer = json_answer({"detail": "Not Found"}, 404)
        elif kind == "429":
            answer = self._envelope(call, self._too_many_requests(self.retry_after), request_id)
        elif kind == "5xx":
            answer = self._envelope(call, self._server_error(call, fault), request_id)

        answer.headers |= {"Date": formatdate(self.now(), usegmt=True), "X-Request-Id": request_id}
        call.request.status = answer.status
        return await send(http, answer, cut=kind == "cut")

    async def _receive(self, origin: Origin, http: web.BaseRequest) -> Call:
        raw_json, body = b"", None
        if http.content_type == "application/json":
            raw_json = await http.content.read()
            with contextlib.suppress(ValueError):
                body = json.loads(raw_json)
        request = Request(
            http.method, http.path, None, http.headers, body, origin, http.query, time.time()
        )
        self.requests.append(request)
        return Call(request, http, raw_json)

    async def _answer(self, call: Call, request_id: str) -> Answer:
        try:
            return await self._route(call)
        except Refusal as refusal:
            return self._envelope(call, refusal, request_id)
        except Exception as error:
            # Reading a body fails in many ways once its sender has gone.
            if call.http.transport is not None:
                self._own_bugs.append(error)
            return self._envelope(call, Refusal(500, "internal_error", repr(error)), request_id)

    async def _route(self, call: Call) -> Answer:
        if call.request.origin == "storage":
            refuse_api_keys(call)
            tables = [(self._storage_routes(), False)]
        else:
            tables = [(self._open_routes(), False), (self._keyed_routes(), True)]
        line = f"{call.request.method} {call.request.path}"
        for routes, needs_key in tables:
            for route, handler in routes.items():
                if match := route_pattern(route).fullmatch(line):
                    if needs_key:
                        self._authenticate(call)
                        self._count_request(call)
                    return await handler(call, *match.groups())
        raise Refusal(404, "route_not_found", "No such route")

    def _authenticate(self, call: Call) -> None:
        call.key = self._presented_key(call)
        if call.key not in self._keys:
            raise Refusal(401, "unauthorized", "The API key is missing or not valid")

    def _count_request(self, call: Call) -> None:
        self._spend("account", self.rate_limit)

    def _spend(self, counter: str, limit: tuple[int, float] | None) -> None:
        wait = limit and self._rate_counters[counter].admit(self.now(), limit, self.rate_window)
        if wait:
            raise self._too_many_requests(wait)

    def _too_many_requests(self, wait: int) -> Refusal:
        return Refusal(429, self.rate_limit_code, "Too many requests", retry_after=wait)

    def _server_error(self, call: Call, fault: Fault) -> Refusal:
        return Refusal(500, "internal_error", "Something went wrong on the server")

    def _check_not_lost(self, kind: str) -> None:
        if status := self._lost_files.get(kind) or self._lost_files.get(None):
            code = "conversion_failed" if status == 409 else "result_expired"
            raise Refusal(status, code, "The file is not available")
