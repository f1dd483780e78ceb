"""A job is one idempotency key, one request and one remote id; it has outputs."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from doctray.model.problems import Cause, Problem, redact
from doctray.model.states import AT_SERVICE, FINAL, UNSENT, ResultState, Standing, Status

if TYPE_CHECKING:
    from doctray.model.recipes import Recipe

ONLY = ""  # The key of a job's output when it has just one.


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
        return redact(self.url) if self.url else self.path or ""

    def claim(self, recipe: Recipe) -> str | None:
        """Equal for the same work on the same content; unknown until a file has been read."""
        identity = self.url or self.sha256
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


@dataclass(frozen=True, slots=True)
class Output:
    key: str = ONLY  # The provider, in a compare.
    state: ResultState = ResultState.NONE
    ref: str | None = None  # The service's id for it, where that is not the job's.
    expires_at: float | None = None
    folder: str | None = None  # Relative to the archive, with forward slashes.
    problem: Problem | None = None  # Why there is no result.
    notes: tuple[str, ...] = ()  # Warnings, disclosures, and files that were gone for good.
    seconds: float | None = None
    cost: Cost = Cost()


@dataclass(frozen=True, slots=True)
class Request:
    """A create, exactly as it is sent every time. A password stands here as a placeholder."""

    body: str = field(repr=False)
    dialect: str = ""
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
    problem: Problem | None = None
    upload: dict[str, Any] | None = field(default=None, repr=False)  # To resume a chunked one.
    request: Request | None = None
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
        return self.status not in FINAL or (
            self.status is Status.SUCCEEDED
            and self.result in (ResultState.REMOTE, ResultState.SAVED)
        )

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
        lost = self.result is ResultState.EXPIRED
        if (self.problem or lost) and (self.is_ours or self.wants_save):
            return Standing.ATTENTION
        if self.status not in FINAL or self.step in (Step.SAVE, Step.ERASE):
            return Standing.ACTIVE
        return Standing.DONE
