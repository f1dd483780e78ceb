"""What passes between the HTTP server and a fake's handlers."""

import json
import re
import uuid
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from typing import Any, Literal

from aiohttp import web

Origin = Literal["api", "storage"]


@dataclass
class Request:
    """One entry of `fake.requests`. `status` is None until an answer starts, if one ever does."""

    method: str
    path: str
    status: int | None
    headers: Mapping[str, str]
    json: Any
    origin: Origin
    query: Mapping[str, str]
    time: float
    fault: str | None = None

    def matches(self, method: str | None, path: str | None) -> bool:
        """`path` is a regex that is searched for. None matches anything."""
        return method in (None, self.method) and bool(re.search(path or "", self.path))


@dataclass
class Call:
    """A request being handled."""

    request: Request
    http: web.BaseRequest
    raw_json: bytes
    key: str = ""

    def number(self, name: str, default: int, lowest: int, highest: int) -> int:
        text = self.request.query.get(name, str(default))
        if not text.isdecimal() or not lowest <= int(text) <= highest:
            raise invalid(f"{name} must be a whole number from {lowest} to {highest}")
        return int(text)


@dataclass
class Answer:
    status: int = 200
    body: bytes | AsyncIterator[bytes] = b""
    content_type: str | None = None
    headers: dict[str, str] = field(default_factory=dict)


class Refusal(Exception):
    """An error answer, before a service wraps it in its own envelope."""

    def __init__(self, status: int, code: str, message: str, *, retry_after: int | None = None):
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.headers = {} if retry_after is None else {"Retry-After": str(retry_after)}

    @property
    def retryable(self) -> bool:
        return self.status == 429 or self.status >= 500


class Hangup(Exception):
    """Raised by a streamed body to drop the connection."""


def invalid(message: str) -> Refusal:
    return Refusal(422, "invalid_request", message)


def json_answer(body: Any, status: int = 200, headers: dict[str, str] | None = None) -> Answer:
    return Answer(status, json.dumps(body).encode(), "application/json", headers or {})


def new_id() -> str:
    return str(uuid.uuid4())


def timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


@cache
def route_pattern(route: str) -> re.Pattern[str]:
    """Compile a route such as "GET /jobs/{}", where each {} captures one path segment."""
    return re.compile(route.replace("{}", "([^/]+)"))
