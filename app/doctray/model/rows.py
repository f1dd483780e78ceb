"""The job table: its rows, how they are picked and ordered, and their counts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from doctray.model.jobs import Cost, Job, Source
from doctray.model.problems import Problem
from doctray.model.states import ResultState, Standing, Status


@dataclass(frozen=True, slots=True)
class Batch:
    id: int
    name: str
    folder: str  # Relative to the archive.
    account_id: str
    created_at: float
    paused: bool = False
    is_history: bool = False  # Holds an account's jobs that were sent from elsewhere.


@dataclass(frozen=True, slots=True)
class Entry:
    """A row of a batch: a file or link and its job, or the reason that it was skipped."""

    id: int
    name: str
    location: str  # The path, or the link without its query.
    batch_id: int
    batch: str
    account_id: str
    account: str
    operation: str
    created_at: float
    status: Status
    result: ResultState
    standing: Standing
    job: Job | None = None
    skipped: Problem | None = None
    repeat: bool = False  # Its job was started for another entry.

    @property
    def problem(self) -> Problem | None:
        return (self.job.stuck or self.job.problem) if self.job else self.skipped


@dataclass(frozen=True, slots=True)
class Found:
    """A file or link in a drop, before it is sent."""

    source: Source
    folders: tuple[str, ...] = ()  # From the dropped folder down to the file.
    skipped: Problem | None = None
    repeat: bool = False
    parsed_by: Job | None = None  # A paid parse of it that another operation may build on.


@dataclass(frozen=True, slots=True)
class Filter:
    """Which rows. A part left empty matches everything."""

    statuses: frozenset[Status] = frozenset()
    results: frozenset[ResultState] = frozenset()
    standing: Standing | None = None
    operation: str | None = None
    account_id: str | None = None
    batch_id: int | None = None
    since: float | None = None
    until: float | None = None
    name: str = ""
    expires_before: float | None = None  # Only results that aren't saved.


class SortBy(StrEnum):
    ADDED = "added"
    NAME = "name"
    STATUS = "status"
    RESULT = "result"
    OPERATION = "operation"
    ACCOUNT = "account"


@dataclass(frozen=True, slots=True)
class Sort:
    by: SortBy = SortBy.ADDED
    descending: bool = True


Cursor = tuple[Any, ...]

# What an action applies to: these entry ids, or every row that matches.
Selection = Filter | list[int]


@dataclass(frozen=True, slots=True)
class Page:
    entries: list[Entry]
    next: Cursor | None  # Pass it as `after` for the page that follows.


@dataclass(frozen=True, slots=True)
class Tally:
    """How many rows stand where."""

    active: int = 0
    attention: int = 0
    done: int = 0

    @classmethod
    def of(cls, counts: Iterable[tuple[str, int]]) -> "Tally":
        sums = dict.fromkeys(map(str, Standing), 0)
        for standing, count in counts:
            sums[standing] += count
        return cls(**sums)

    @property
    def total(self) -> int:
        return self.active + self.attention + self.done


@dataclass(frozen=True, slots=True)
class AtRisk:
    """Results that are only on a service."""

    count: int = 0
    soonest: float | None = None


@dataclass(frozen=True, slots=True)
class Overview:
    """The sidebar."""

    tally: Tally = Tally()
    expiring: AtRisk = AtRisk()
    batches: list[tuple[Batch, Tally]] = field(default_factory=list)  # The newest ones.
    accounts: dict[str, Tally] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class BatchSummary:
    """found = sent + repeats + skipped."""

    batch: Batch
    tally: Tally
    sent: int
    repeats: int
    skipped: int
    saved: int
    cost: Cost

    @property
    def found(self) -> int:
        return self.sent + self.repeats + self.skipped
