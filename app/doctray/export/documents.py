"""What goes into an export, and what comes out."""

from dataclasses import dataclass
from pathlib import Path

from doctray.model.problems import Problem
from doctray.model.results import SavedResult
from doctray.model.rows import Entry


@dataclass(frozen=True)
class Document:
    """A row of the job table, with whatever of it is in the archive."""

    entry: Entry
    results: tuple[SavedResult, ...] = ()  # One, or one per saved provider in a compare.
    unreadable: Problem | None = None  # Its saved folder is damaged or missing.


@dataclass(frozen=True)
class Exported:
    files: list[Path]  # The main one first.
    documents: int
    notes: list[str]  # What the user should be told.
