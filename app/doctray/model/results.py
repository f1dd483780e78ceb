"""A saved result, in a form that is the same for every service.

A parse or compare is saved as Markdown. Every other operation is saved as `Findings`.
"""

import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from doctray.model.jobs import Cost
from doctray.model.recipes import Recipe

ARCHIVE_FORMAT = 1
LOW_CONFIDENCE = 0.7

PAGE_MARKER = re.compile(r"^--- Page (\d+) ---$", re.MULTILINE)

Scalar = str | int | float | bool | None
Box = tuple[float, float, float, float]  # Left, top, right, bottom, as parts of the page.


def page_marker(number: int) -> str:
    return f"--- Page {number} ---"


class Place(BaseModel):
    """Where in the source something was found."""

    page: int | None = None
    boxes: list[Box] = []
    cells: str | None = None  # Such as "Sheet1!B4".
    text: str | None = None


class ExtractedField(BaseModel):
    # Names and list positions, from the root of the data: ("line_items", 0, "amount").
    path: tuple[str | int, ...]
    value: Scalar = None
    status: str = "found"  # Or "not_found", "ambiguous", or something newer.
    confidence: float | None = None
    places: list[Place] = []

    @property
    def pointer(self) -> str:
        """The path as a JSON Pointer, which is how a correction names its field."""
        return "".join("/" + str(p).replace("~", "~0").replace("/", "~1") for p in self.path)

    @property
    def doubt(self) -> str | None:
        """Why a person should look at it, if they should."""
        if self.status == "ambiguous":
            return "Ambiguous"
        if self.status == "not_found" or self.value is None:
            return "Missing"
        if self.confidence is not None and self.confidence < LOW_CONFIDENCE:
            return "Low confidence"
        return None


class Label(BaseModel):
    label: str
    rank: int = 1
    first_page: int | None = None
    last_page: int | None = None
    confidence: float | None = None
    reason: str | None = None


class Segment(BaseModel):
    label: str
    first_page: int | None = None
    last_page: int | None = None
    sheet: str | None = None
    confidence: float | None = None
    files: list[str] = []  # Relative to the result's folder.


class Match(BaseModel):
    """A place where a phrase was found; or, with no place, a phrase that was not."""

    phrase: str
    status: str = "found"  # Or "not_found", "failed".
    place: Place | None = None
    confidence: float | None = None
    image: str | None = None  # Relative to the result's folder.


class Findings(BaseModel):
    data: dict[str, Any] = {}  # Extract: the values in the shape of the schema.
    fields: list[ExtractedField] = []  # Extract: every single value in `data`, and those missing.
    labels: list[Label] = []
    segments: list[Segment] = []
    matches: list[Match] = []


class Correction(BaseModel):
    """A person's word on a field. It stands beside the service's value, never over it."""

    pointer: str
    value: Scalar  # Equal to the service's value when the person only confirmed it.
    at: datetime


class ManifestAccount(BaseModel):
    id: str
    name: str
    service: str
    url: str


class ManifestBatch(BaseModel):
    name: str
    folder: str
    is_history: bool = False


class ManifestSource(BaseModel):
    name: str
    location: str
    size: int | None = None
    sha256: str | None = None


class Manifest(BaseModel):
    format: int = ARCHIVE_FORMAT
    account: ManifestAccount
    batch: ManifestBatch
    source: ManifestSource
    operation: str
    recipe: Recipe | None = None
    idempotency_key: str
    claim: str | None = None
    remote_id: str | None = None
    provider: str = ""  # In a compare.
    created_at: datetime
    finished_at: datetime | None = None
    seconds: float | None = None
    cost: Cost = Cost()
    notes: list[str] = []
    main: str | None = None  # The Markdown or findings file.
    pages_pdf: str | None = None  # The PDF that places refer to, when that isn't the source.
    files: dict[str, str] = {}  # The SHA-256 of each file.


@dataclass(frozen=True)
class SavedResult:
    """One output, read from the archive. Markdown can be huge, so it is only pointed at."""

    folder: Path
    manifest: Manifest
    findings: Findings | None = None
    corrections: dict[str, Correction] = field(default_factory=dict)  # By pointer.

    @property
    def markdown_path(self) -> Path | None:
        main = self.manifest.main
        return self.folder / main if main and main.endswith(".md") else None
