"""A service's refusal, translated once into a cause and the analyst's words."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

import httpx

from doctray.model.problems import Cause, Problem, Trouble

# What reading JSON of an unexpected shape raises.
MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError)
CHECK_THE_WAY = "Check the address, and any proxy in between."

_LONGEST_WAIT = 3600

_BY_STATUS = {
    401: Cause.SIGNED_OUT,
    402: Cause.NO_CREDIT,
    403: Cause.SIGNED_OUT,
    404: Cause.GONE,
    408: Cause.SERVICE_FAULT,
    410: Cause.GONE,
    429: Cause.RATE_LIMITED,
}
_WORDS = {
    Cause.SIGNED_OUT: ("{} did not accept your key", "Enter a current key for this account."),
    Cause.NO_CREDIT: (
        "{} won't take new jobs until the account is paid up",
        "Results of jobs already sent are still saved. DocTray tries again every few minutes.",
    ),
    Cause.ZERO_RETENTION: (
        "This {} account keeps no results, so one dropped connection would lose a paid job",
        "Use an account without zero retention.",
    ),
    Cause.RATE_LIMITED: ("{} asks DocTray to slow down", ""),
    Cause.CROWDED: ("{} is running as many of your jobs as it allows", ""),
    Cause.SERVICE_FAULT: ("{} had a fault", ""),
    Cause.GONE: ("{} no longer has it", ""),
}


@dataclass(frozen=True)
class Complaint:
    """What a service's error body says."""

    code: str
    message: str
    request_id: str | None = None
    retryable: bool | None = None


class Rejected(Trouble):
    """An answer with an error status. `code` is empty unless the service itself gave it."""

    status = 0
    code = ""


@dataclass(frozen=True)
class Errors:
    title: str
    read: Callable[[dict[str, Any]], Complaint]  # May raise if the body is not the service's.
    causes: Mapping[str, Cause]

    def translate(self, response: httpx.Response, body: bytes, now: float, key: str) -> Rejected:
        status = response.status_code
        try:
            complaint = self.read(json.loads(body))
        except MISSHAPEN:
            complaint = Complaint("", "")
        cause = self._cause(status, complaint)
        if complaint.code:
            said = complaint.message.replace(key, "[key]")[:500]
            problem = worded(cause, self.title, said or complaint.code)
        else:
            message = f"{response.url.host} answered with an error page (HTTP {status})."
            advice = CHECK_THE_WAY if status < 500 else ""
            problem = Problem(cause, message, advice)
        request_id = complaint.request_id or response.headers.get("X-Request-Id")
        rejected = Rejected(
            replace(problem, request_id=request_id),
            retry_after(response.headers, now),
            refused=status < 500 and cause is not Cause.SERVICE_FAULT,
        )
        rejected.status, rejected.code = status, complaint.code
        return rejected

    def _cause(self, status: int, complaint: Complaint) -> Cause:
        if not complaint.code:
            # A page from a proxy or an edge says nothing about the job behind it.
            return {413: Cause.REFUSED, 429: Cause.RATE_LIMITED}.get(status, Cause.SERVICE_FAULT)
        if known := self.causes.get(complaint.code) or _BY_STATUS.get(status):
            return known
        passing = status >= 500 if complaint.retryable is None else complaint.retryable
        return Cause.SERVICE_FAULT if passing else Cause.REFUSED


def worded(cause: Cause, title: str, said: str = "") -> Problem:
    lead, advice = _WORDS.get(cause, ("{} refused it", ""))
    parts = filter(None, [lead.format(title), said.rstrip(". ")])
    return Problem(cause, ": ".join(parts) + ".", advice)


def retry_after(headers: httpx.Headers, now: float) -> float | None:
    readings: list[Callable[[], float]] = [
        lambda: float(headers["Retry-After-Ms"]) / 1000,
        lambda: float(headers["Retry-After"]),
        lambda: http_time(headers["Retry-After"]) - now,
    ]
    for reading in readings:
        with suppress(KeyError, ValueError):
            return max(0.0, min(_LONGEST_WAIT, reading()))
    return None


@lru_cache(maxsize=1)  # Every answer within one second bears the same date.
def http_time(text: str) -> float:
    return parsedate_to_datetime(text).timestamp()
