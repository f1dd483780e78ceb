"""Documents into sheets: a row for each on the main one, and the rest where it belongs."""

from dataclasses import replace
from typing import NamedTuple

from doctray.export.cells import Cell, Mark, RowLink, folder_link
from doctray.export.documents import Document
from doctray.export.extraction import Extract, Extraction
from doctray.export.findings import PROVIDER, add_findings, add_rows, provider_row
from doctray.export.parsed import TableSheets
from doctray.export.sheets import (
    BATCH,
    DOCUMENT,
    FOLDER,
    NOTES,
    NUMBER,
    OPERATION,
    REASON,
    RESULT,
    SOURCE,
    STATUS,
    Book,
    Row,
)
from doctray.export.spool import Spool
from doctray.export.standing import document_standing
from doctray.model.counting import counted
from doctray.model.jobs import Output
from doctray.model.problems import Cause, Problem, redact
from doctray.model.results import SavedResult
from doctray.model.states import Operation, Status


class _First(NamedTuple):
    """The row that stands for a job."""

    number: int
    name: str
    has_values: bool


class Layout:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._main = book.sheet("Documents", NUMBER, DOCUMENT, STATUS, REASON)
        self._extraction = Extraction(book, self._main)
        self._tables = TableSheets(book)
        self._rows: Spool[tuple[Row, Row, Extract | None]] = Spool(book.file)
        self._firsts: dict[int, _First] = {}
        self._without_result = 0

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, document: Document) -> None:
        entry, number = document.entry, len(self) + 1
        key: Row = {
            NUMBER: Cell(number),
            DOCUMENT: Cell(entry.name, link=RowLink(self._main.name, number - 1)),
        }
        recipe = entry.job.recipe if entry.job else None
        self._extraction.expect(recipe)
        first = self._firsts.get(entry.job.id) if entry.job else None
        if first and document.results and not first.has_values:
            first = None  # It was saved while the export ran.
        summary: Cell | str = ""
        extract = None
        if not first:
            try:
                if entry.operation == Operation.EXTRACT and document.results:
                    extract = self._extraction.read(document.results[0], recipe)
                else:
                    summary = self._add_results(document, key)
            except _Unreadable as error:
                document = replace(document, results=(), unreadable=error.problem)
            if entry.job:
                self._firsts[entry.job.id] = _First(number, entry.name, bool(document.results))
        self._without_result += not document.results
        self._rows.append((key, _own_row(document, number, first) | {RESULT: summary}, extract))

    def finish(self) -> list[str]:
        """Write the main sheet, now that every column's values are known. Returns notes."""
        for key, row, extract in self._rows:
            self._main.add(row | self._extraction.write(extract, key) if extract else row)
        notes = self._tables.notes
        if self._without_result:
            notes.append(
                f"No result for {self._without_result:,} of {counted(len(self), 'document')}; "
                "the Reason column says why."
            )
        return notes

    def _add_results(self, document: Document, key: Row) -> Cell | str:
        entry = document.entry
        if entry.operation == Operation.COMPARE:
            return self._add_providers(document, key)
        if not document.results:
            return ""
        result = document.results[0]
        if result.findings:
            return add_findings(self._book, result, key)
        return self._add_tables(result, key, entry.name)

    def _add_tables(self, result: SavedResult, key: Row, name: str) -> Cell | str:
        if not (path := result.markdown_path):
            return ""
        try:
            markdown = path.read_text("utf-8", "replace")
        except OSError:
            raise _Unreadable(path.name) from None
        return self._tables.add(markdown, key, name, result.folder)

    def _add_providers(self, document: Document, key: Row) -> Cell | str:
        entry = document.entry
        results = {result.manifest.provider: result for result in document.results}
        outputs = {
            provider: Output(provider, seconds=result.manifest.seconds, cost=result.manifest.cost)
            for provider, result in results.items()
        } | {output.key: output for output in (entry.job.outputs if entry.job else ())}
        rows = []
        for provider, output in outputs.items():
            tables: Cell | str = ""
            try:
                if provider in results:
                    tables = self._add_tables(
                        results[provider], key | {PROVIDER: provider}, entry.name
                    )
            except _Unreadable as error:
                del results[provider]
                output = replace(output, problem=error.problem)
            rows.append(key | provider_row(output, results.get(provider), tables))
        words = f"{len(results)} of {counted(len(rows), 'provider')}"
        return add_rows(self._book, "Providers", words, rows) if rows else ""


class _Unreadable(Exception):
    """One document's trouble, which must not end the export."""

    def __init__(self, name: str) -> None:
        self.problem = Problem(Cause.GONE, f"“{name}” could not be read.", "Verify the archive.")


def _own_row(document: Document, number: int, first: _First | None) -> Row:
    entry, results = document.entry, document.results
    status, reason = document_standing(document)
    if first:
        where = ", which has the values" if first.has_values else ""
        reason = f"Repeats No. {first.number}, {first.name}{where}. {reason}"
        status = "Repeat" if results else status
    elif entry.repeat:
        reason = f"Repeats a document that was sent before. {reason}"
    went_wrong = not results and entry.status is not Status.SKIPPED
    notes = [*(entry.job.notes if entry.job else ())]
    notes += [note for result in results for note in result.manifest.notes]
    row: Row = {
        NUMBER: Cell(number),
        DOCUMENT: entry.name,
        STATUS: Cell(status, mark=Mark.FAILED) if went_wrong else status,
        REASON: reason.strip(),
        NOTES: redact(" ".join(dict.fromkeys(notes))),
        OPERATION: entry.operation.capitalize(),
        BATCH: entry.batch,
        SOURCE: redact(entry.location),
    }
    if results:
        folder = results[0].folder
        is_compare = entry.operation == Operation.COMPARE
        row[FOLDER] = folder_link(folder.parent if is_compare else folder)
    return row
