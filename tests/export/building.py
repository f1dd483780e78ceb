"""Documents as the engine hands them over, and exports as a reader sees them."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from doctray.export.documents import Document
from doctray.export.writer import export
from doctray.model.jobs import Job, Output, Source
from doctray.model.problems import Cause, Problem
from doctray.model.recipes import Recipe
from doctray.model.results import (
    Correction,
    ExtractedField,
    Findings,
    Manifest,
    ManifestAccount,
    ManifestBatch,
    ManifestSource,
    SavedResult,
)
from doctray.model.rows import Entry
from doctray.model.states import Operation, ResultState, Standing, Status

NOW = datetime(2024, 3, 1, tzinfo=UTC)
_ids = count(1)


def extract_recipe(**properties: str | dict[str, Any]) -> Recipe:
    return Recipe(name="Invoice", operation=Operation.EXTRACT, json_schema=an_object(**properties))


def an_object(**properties: str | dict[str, Any]) -> dict[str, Any]:
    typed = {name: {"type": p} if isinstance(p, str) else p for name, p in properties.items()}
    return {"type": "object", "properties": typed}


def a_list(**properties: str | dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": an_object(**properties)}


def saved(folder: Path, provider: str = "", **parts: Any) -> SavedResult:
    manifest = Manifest(
        account=ManifestAccount(id="a", name="Work", service="ndi", url=""),
        batch=ManifestBatch(name="March", folder="March"),
        source=ManifestSource(name=folder.name, location=""),
        operation="",
        idempotency_key="key",
        provider=provider,
        created_at=NOW,
        main="findings.json" if parts else "result.md",
    )
    return SavedResult(folder, manifest, **parts)


def saved_markdown(folder: Path, markdown: str, provider: str = "") -> SavedResult:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "result.md").write_text(markdown, "utf-8")
    return saved(folder, provider)


def document(
    name: str,
    operation: str,
    *results: SavedResult,
    status: Status = Status.SUCCEEDED,
    **job_fields: Any,
) -> Document:
    number = next(_ids)
    job_fields.setdefault("outputs", (Output(state=ResultState.SAVED),) if results else ())
    job = Job("a", 1, operation, Source(name), name, 0, id=number, status=status, **job_fields)
    entry = Entry(
        *(number, name, f"/inbox/{name}", 1, "March", "a", "Work", operation, 0),
        *(status, job.result, job.standing, job),
    )
    return Document(entry, results)


def extracted(
    name: str,
    data: dict[str, Any],
    recipe: Recipe | None = None,
    reported: Iterable[ExtractedField] = (),
    corrections: dict[str, Any] | None = None,
) -> Document:
    fields = {field.path: field for field in (*_fields(data, ()), *reported)}
    result = saved(
        Path("/archive/March") / Path(name).stem,
        findings=Findings(data=data, fields=list(fields.values())),
        corrections={
            p: Correction(pointer=p, value=v, at=NOW) for p, v in (corrections or {}).items()
        },
    )
    return document(name, "extract", result, recipe=recipe)


def _fields(data: Any, path: tuple[str | int, ...]) -> Iterator[ExtractedField]:
    if isinstance(data, dict | list):
        for name, part in data.items() if isinstance(data, dict) else enumerate(data):
            yield from _fields(part, (*path, name))
    else:
        yield ExtractedField(path=path, value=data)


def parsed(archive: Path, name: str, markdown: str) -> Document:
    return document(name, "parse", saved_markdown(archive / str(next(_ids)), markdown))


def failed(name: str, message: str, recipe: Recipe | None = None) -> Document:
    problem = Problem(Cause.BAD_DOCUMENT, message)
    return document(name, "extract", status=Status.FAILED, problem=problem, recipe=recipe)


def skipped(name: str, message: str) -> Document:
    entry = document(name, "extract", status=Status.SKIPPED).entry
    problem = Problem(Cause.IGNORED, message)
    return Document(replace(entry, job=None, skipped=problem, standing=Standing.DONE))


def repeat_of(original: Document, name: str) -> Document:
    return replace(original, entry=replace(original.entry, id=next(_ids), name=name, repeat=True))


def pipe_table(*rows: str) -> str:
    """Each row's cells are separated by " ; "."""
    header, *body = (row.split(" ; ") for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))


def pages(*texts: str) -> str:
    return "\n\n".join(f"--- Page {number} ---\n\n{text}" for number, text in enumerate(texts, 1))


class Opened:
    """A workbook, exported and opened again."""

    def __init__(self, folder: Path, *documents: Document) -> None:
        self.exported = export(iter(documents), folder / "out.xlsx", lambda done: None)
        self.book = load_workbook(self.exported.files[0])
        self.notes = " ".join(self.exported.notes)

    def titles(self, sheet: str = "Documents") -> list[str]:
        return [cell.value for cell in self.book[sheet][1]]

    def cells(self, title: str, sheet: str = "Documents") -> list[Any]:
        at = [heading.partition("\n")[0] for heading in self.titles(sheet)].index(title)
        return [row[at] for row in self.book[sheet].iter_rows(min_row=2)]

    def column(self, title: str, sheet: str = "Documents") -> list[Any]:
        return [cell.value for cell in self.cells(title, sheet)]


def csv_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
