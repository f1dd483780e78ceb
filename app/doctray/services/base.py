"""What the engine asks of a service, and what it gets back. No wire format shows here."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from doctray.model.accounts import Abilities
from doctray.model.clock import Clock
from doctray.model.jobs import Contents, Cost, Job, Output, Progress, Request
from doctray.model.problems import Cause, Problem, Trouble
from doctray.model.recipes import Recipe
from doctray.model.states import Status
from doctray.services.http.budget import Budget
from doctray.services.http.network import Network
from doctray.services.scratch import Scratch
from doctray.services.trips import Glances
from doctray.services.workers import Workers

OnProgress = Callable[[Progress], None]
Keep = Callable[[dict[str, Any]], Awaitable[None]]


@dataclass(frozen=True)
class Connection:
    """What a service is given to work with."""

    url: str
    key: str = field(repr=False)
    clock: Clock
    network: Network
    budget: Budget
    workers: Workers
    glance: Glances
    scratch: Scratch
    passwords: Mapping[int, str] = field(repr=False)  # By job id.


@dataclass(frozen=True, slots=True)
class Report:
    """A job as its service sees it."""

    remote_id: str
    status: Status
    outputs: tuple[Output, ...] = ()
    problem: Problem | None = None
    progress: Progress | None = None
    cost: Cost | None = None
    created_at: float | None = None
    started_at: float | None = None
    finished_at: float | None = None
    erased: bool = False  # Cancelling it took its results along.
    # Results that came with the answer, by output key. Only `Service.fetch` looks inside.
    results: dict[str, Any] = field(default_factory=dict)
    whole: Contents | None = None  # Its only result, if no request is needed for any part of it.
    # The rest matters for jobs that are listed in a history.
    operation: str = ""
    name: str = ""
    idempotency_key: str | None = None
    lacks_deadline: bool = False


@dataclass(frozen=True, slots=True)
class Event:
    status: Status
    progress: Progress | None = None
    id: str = ""


@dataclass(frozen=True, slots=True)
class Listing:
    reports: list[Report]
    cursor: str | None


class Service(ABC):
    """Every failure that is not a bug leaves these methods as a `Trouble`."""

    abilities: ClassVar[Abilities]
    holds_creates: ClassVar[bool] = False  # A create can wait and bring the result.
    streams: ClassVar[bool] = False  # It has `watch`.
    lists_keys: ClassVar[bool] = False  # Its history shows our idempotency keys.

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    @abstractmethod
    async def check(self) -> None:
        """Raise unless the service can be reached and takes the key. It costs nothing."""

    @abstractmethod
    async def prepare(self, job: Job, on_progress: OnProgress, keep: Keep) -> Request:
        """Upload, which is free, and build the create. What it `keep`s is the next `job.upload`."""

    @abstractmethod
    async def create(
        self, job: Job, request: Request, on_progress: OnProgress, hold: bool
    ) -> Report:
        """Send `request` exactly once, under the job's key. This is the step that costs money."""

    @abstractmethod
    async def read(self, job: Job) -> Report: ...

    @abstractmethod
    async def fetch(self, job: Job, output: Output, report: Report | None) -> Contents:
        """All of one result. `report` is the latest answer, which may already hold it."""

    def watch(self, job: Job, after: str) -> AsyncGenerator[Event, None]:
        """Events after the one with that id. The stream may end at any time."""
        raise NotImplementedError

    async def cancel(self, job: Job) -> Report:
        """Stop the job. This may erase results, so whatever is ready has been saved first."""
        raise self._cannot("cancel a job that has started")

    async def erase(self, job: Job) -> None:
        raise self._cannot("delete a job")

    async def history(self, since: float | None, cursor: str | None) -> Listing:
        """One page, newest first."""
        return Listing([], None)

    def at_once(self, recipe: Recipe) -> int | None:
        """How many such jobs may run together, where that is known beforehand."""
        return None

    def _cannot(self, action: str) -> Trouble:
        return Trouble.of(Cause.REFUSED, f"{self.abilities.title} has no way to {action}.")
