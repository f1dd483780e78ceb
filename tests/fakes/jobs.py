"""The records a fake keeps of work and of what it cost."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

from tests.fakes.documents import Document
from tests.fakes.wire import new_id

FINAL = ("succeeded", "failed", "cancelled")


@dataclass(frozen=True)
class Charge:
    """One entry of `fake.bill`. An upload has a `sha256`; a link has a `url` instead."""

    name: str
    sha256: str | None
    url: str | None
    operation: str
    job_id: str
    provider: str | None = None


@dataclass
class LinkedFile:
    content_type: str
    content: bytes | dict[str, Any]  # a dict is a sheet's rows, served a page at a time
    times_asked: int = 0


@dataclass(eq=False, repr=False)
class Job:
    """A job, or one provider's execution in a FileRouter job.

    `status` uses NDI's words on every fake. `finished` is wall-clock time, for benchmarks; the
    `_at` times are on the fake's own clock.
    """

    kind: str
    document: Document
    created_at: float
    options: dict[str, Any] = field(default_factory=dict)
    id: str = field(default_factory=new_id)
    status: str = "queued"
    idempotency_key: str | None = None
    finished: float | None = None
    finished_at: float | None = None
    expires_at: float | None = None
    deleted_at: float | None = None
    progress: dict[str, Any] | None = None
    result: dict[str, Any] | None = None
    error: dict[str, Any] | None = None
    units: int = 0
    usage: dict[str, int] | None = None  # a FileRouter provider's own figures
    retained: bool = True
    seeded: bool = False
    extra: dict[str, Any] = field(default_factory=dict)  # added to the job on the wire
    files: dict[str, LinkedFile] = field(default_factory=dict)
    provider: str | None = None
    parent: "Job | None" = None
    executions: "list[Job]" = field(default_factory=list)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    watchers: list[asyncio.Queue] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.document.name

    @property
    def deleted(self) -> bool:
        return self.deleted_at is not None

    @property
    def is_final(self) -> bool:
        return self.status in FINAL

    def has_expired(self, now: float) -> bool:
        return self.deleted or (self.expires_at is not None and now >= self.expires_at)

    def charge(self) -> Charge:
        url = self.document.url
        sha256 = None if url else self.document.sha256
        return Charge(self.name, sha256, url, self.kind, (self.parent or self).id, self.provider)

    def __repr__(self) -> str:
        return f"<Job {self.kind} {self.name!r} {self.status}>"
