"""A job is one idempotency key, one request and one remote id; it has outputs."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from enum import IntEnum
from pathlib import Path
from typing import Any
from uuid import uuid4

from doctray.model.problems import Cause, Problem, redact
from doctray.model.recipes import Recipe
from doctray.model.states import AT_SERVICE, FINAL, UNSENT, ResultState, Standing, Status

ONLY = ""  # The key of a job's output when it has just one.

MISSING = "Missing: "  # Begins the note about a linked file that could not be had.

Body = bytes | Path
_SMALL = 1 << 19


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    path: str | None = None  # For a link, the copy that was downloaded here.
    url: str | None = field(default=None, repr=False)  # Its query may be a credential.
    size: int | None = None
    modified_ns: int | None = None
    sha256: str | None = None
    fetch_here: bool = False  # Download the link and upload it, rather than pass it on.
    parsed_as: str | None = None  # The remote id of a paid parse to build on.

    @property
    def location(self) -> str:
        """Where it came from, fit to show."""
        return redact(self.url.partition("?")[0].partition("#")[0]) if self.url else self.path or ""

    def claim(self, recipe: Recipe) -> str | None:
        """Equal for the same work on the same content; unknown until a file has been read."""
        identity = self.url or self.sha256 or self.parsed_as
        return identity and hashlib.sha256(f"{recipe.fingerprint} {identity}".encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Cost:
    """As the service reports it. DocTray knows no prices."""

    units: float | None = None
    credits: float | None = None
    usd: float | None = None

    def __add__(self, other: Cost) -> Cost:
        def total(a: float | None, b: float | None) -> float | None:
            return b if a is None else a + (b or 0)

        return Cost(
            total(self.units, other.units),
            total(self.credits, other.credits),
            total(self.usd, other.usd),
        )

    def updated_by(self, later: Cost | None) -> Cost:
        """A later answer may leave out what an earlier one told."""
        later = later or self
        return Cost(later.units or self.units, later.credits or self.credits, later.usd or self.usd)


@dataclass(frozen=True, slots=True)
class Output:
    key: str = ONLY  # The provider, in a compare.
    state: ResultState = ResultState.NONE
    ref: str | None = None  # The service's id for it, where that is not the job's.
    expires_at: float | None = None
    folder: str | None = None  # Relative to the archive, with forward slashes.
    problem: Problem | None = None  # Why there is no result.
    inherited: bool = False  # Saved by the job that this one retries, so not asked for again.
    notes: tuple[str, ...] = ()  # Warnings, disclosures, and files that were gone for good.
    seconds: float | None = None
    cost: Cost = Cost()


@dataclass(frozen=True, slots=True)
class Request:
    """A create, exactly as it is sent every time. A password stands here as a placeholder."""

    body: str = field(repr=False)
    dialect: str = ""
    has_password: bool = False
    sends_file: bool = False  # The file goes with the create, so a replay needs it unchanged.
    handle: dict[str, Any] = field(default_factory=dict)  # The upload; only its service reads it.


@dataclass(frozen=True, slots=True)
class FirstSend:
    """What must still hold for a replay to be safe."""

    at: float
    origin: str
    key_fingerprint: str


@dataclass(frozen=True, slots=True)
class Progress:
    stage: str = ""
    done: int = 0
    total: int | None = None
    in_bytes: bool = False


class Step(IntEnum):
    """What a job needs next, most urgent first. Requests are spent in this order."""

    SAVE = 0
    CANCEL = 1
    FOLLOW = 2
    REPLAY = 3
    ERASE = 4
    SEND = 5
    REFRESH = 6


@dataclass(frozen=True, slots=True)
class Job:
    account_id: str
    batch_id: int
    operation: str  # An `Operation`, or a kind from a service's history that we don't know.
    source: Source
    place: str  # The archive folder that it would like.
    created_at: float
    recipe: Recipe | None = None  # None for a job that was sent from elsewhere.
    id: int = 0
    key: str = field(default_factory=lambda: str(uuid4()))  # The idempotency key.
    claim: str | None = None
    again: bool = False  # The user asked to run it although a result may exist.
    status: Status = Status.WAITING
    problem: Problem | None = None  # Why it failed, or what it needs from the user.
    stuck: Problem | None = None  # What keeps going wrong with a step that is still being tried.
    save_failing_since: float | None = None  # Unlike `stuck`, it outlasts a restart.
    upload: dict[str, Any] | None = field(default=None, repr=False)  # To resume a chunked one.
    request: Request | None = None
    earlier_handles: tuple[dict[str, Any], ...] = ()  # Uploads of the jobs that this one retries.
    sent: FirstSend | None = None
    origin: str | None = None
    remote_id: str | None = None
    started_at: float | None = None
    finished_at: float | None = None
    cost: Cost = Cost()
    outputs: tuple[Output, ...] = ()
    notes: tuple[str, ...] = ()
    paused: bool = False
    wants_save: bool = True
    wants_cancel: bool = False
    wants_erase: bool = False
    wants_refresh: bool = False
    wants_retry: bool = False  # Start a new job for what it lacks, once what it has is saved.
    erased: bool = False

    @property
    def is_ours(self) -> bool:
        return self.recipe is not None

    @property
    def result(self) -> ResultState:
        """The outputs' states as one; anything still at risk comes first."""
        states = {output.state for output in self.outputs}
        by_urgency = (ResultState.REMOTE, ResultState.SAVED, ResultState.EXPIRED)
        return next((state for state in by_urgency if state in states), ResultState.NONE)

    @property
    def expires_at(self) -> float | None:
        at_risk = (o.expires_at for o in self.outputs if o.state is ResultState.REMOTE)
        return min(filter(None, at_risk), default=None)

    @property
    def folder(self) -> str | None:
        """Where its results are in the archive. A compare has a subfolder for each provider."""
        for output in self.outputs:
            if output.state is ResultState.SAVED and output.folder:
                return output.folder.rpartition("/")[0] if output.key else output.folder
        return None

    @property
    def needs_password(self) -> bool:
        return self.problem is not None and self.problem.cause is Cause.NEEDS_PASSWORD

    @property
    def holds_claim(self) -> bool:
        """Whether the same work again would be a repeat of this job."""
        return self.status not in FINAL or self.result in (ResultState.REMOTE, ResultState.SAVED)

    @property
    def step(self) -> Step | None:
        if self.status in UNSENT:
            return None if self.paused or self.needs_password else Step.SEND
        if self.status is Status.SUBMITTING:
            return None if self.needs_password else Step.REPLAY
        if self.status in AT_SERVICE and self.wants_cancel:
            return Step.CANCEL
        if self.status in AT_SERVICE and self.is_ours:
            return Step.FOLLOW
        if self.wants_save and self.result is ResultState.REMOTE:
            return Step.SAVE
        if self.wants_erase and self.status in FINAL:
            return Step.ERASE
        return Step.REFRESH if self.wants_refresh else None

    @property
    def standing(self) -> Standing:
        if self.stuck:
            return Standing.ATTENTION
        if self.step is Step.SAVE or (self.status not in FINAL and not self.problem):
            return Standing.ACTIVE
        if self.problem and self.problem.cause is Cause.SENT_ON:
            return Standing.DONE
        wrong = self.problem or any(o.state is ResultState.EXPIRED for o in self.outputs)
        return Standing.ATTENTION if wrong and (self.is_ours or self.wants_save) else Standing.DONE

    @property
    def is_complete(self) -> bool:
        """Whether everything that was asked for is on disk."""
        return self.status is Status.SUCCEEDED and all(
            output.state is ResultState.SAVED for output in self.outputs
        )

    def with_output(self, output: Output) -> Job:
        others = (other for other in self.outputs if other.key != output.key)
        return replace(self, outputs=tuple(sorted([*others, output], key=lambda o: o.key)))

    def successor(self) -> Job:
        """The retry of this job: a new key and a new upload, for only what is not saved."""
        source = self.source
        if source.url:
            refused = self.problem is not None and self.problem.cause is Cause.LINK_REFUSED
            source = Source(source.name, url=source.url, fetch_here=source.fetch_here or refused)
        handles = [self.request.handle] if self.request and self.request.handle else []
        return Job(
            account_id=self.account_id,
            batch_id=self.batch_id,
            operation=self.operation,
            source=source,
            place=self.place,
            created_at=self.created_at,
            recipe=self.recipe,
            claim=self.claim,
            again=self.again,
            earlier_handles=(*self.earlier_handles, *handles),
            problem=self.problem if self.needs_password else None,
            outputs=tuple(
                replace(output, inherited=True)
                for output in self.outputs
                if output.state is ResultState.SAVED
            ),
            wants_save=self.wants_save,
        )


@dataclass(frozen=True, slots=True)
class Contents:
    """Everything that goes into one result folder. What is large waits in a scratch file."""

    raw: Body  # The service's own result.
    markdown: Body | None = None
    findings: Body | None = None
    files: dict[str, Body] = field(default_factory=dict)  # By path, under files/.
    pages_pdf: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def is_small(self) -> bool:
        """All in memory, and hashed well within a frame."""
        bodies = [self.raw, self.markdown or b"", self.findings or b"", *self.files.values()]
        return sum(len(body) if isinstance(body, bytes) else _SMALL for body in bodies) < _SMALL
