"""A row for each label, segment, match or provider."""

from collections.abc import Iterable

from doctray.export.cells import PERCENT, Cell, Mark, folder_link, number_cell
from doctray.export.sheets import (
    FOLDER,
    NOTES,
    REASON,
    RESULT,
    STATUS,
    TO_CHECK,
    Book,
    Heading,
    Row,
)
from doctray.export.standing import output_standing
from doctray.model.counting import counted
from doctray.model.jobs import Output
from doctray.model.results import LOW_CONFIDENCE, Label, Match, Place, SavedResult, Segment

PROVIDER = Heading("Provider", STATUS.rank)
_LABELS_NAMED = 5


def add_findings(book: Book, result: SavedResult, key: Row) -> Cell | str:
    """Returns them in a few words, as a link to their rows."""
    if not (findings := result.findings):
        return ""
    tail: Row = {FOLDER: folder_link(result.folder)}
    if labels := findings.labels:
        best = min(label.rank for label in labels)
        words = _named(label.label for label in labels if label.rank == best)
        return add_rows(book, "Labels", words, [key | _label(label) | tail for label in labels])
    if segments := findings.segments:
        words = f"{counted(len(segments), 'segment')}: {_named(s.label for s in segments)}"
        return add_rows(book, "Segments", words, [key | _segment(s) | tail for s in segments])
    if matches := findings.matches:
        found = {match.phrase for match in matches if match.status == "found"}
        words = f"Found {len(found)} of {counted(len({m.phrase for m in matches}), 'phrase')}"
        return add_rows(book, "Matches", words, [key | _match(match) | tail for match in matches])
    return "Nothing found"


def add_rows(book: Book, name: str, words: str, rows: list[Row]) -> Cell:
    sheet = book.sheet(name, *rows[0])
    link = sheet.next_row
    for row in rows:
        sheet.add(row)
    return Cell(words, link=link)


def provider_row(output: Output, result: SavedResult | None, tables: Cell | str) -> Row:
    status, reason = output_standing(output, is_read=result is not None)
    return {
        PROVIDER: output.key,
        STATUS: status if result else Cell(status, mark=Mark.FAILED),
        REASON: reason,
        RESULT: tables,
        Heading("Seconds"): number_cell(output.seconds, "0.0"),
        Heading("Units"): number_cell(output.cost.units),
        Heading("Credits"): number_cell(output.cost.credits),
        Heading("USD"): number_cell(output.cost.usd),
        NOTES: " ".join(output.notes),
        FOLDER: folder_link(result.folder) if result else "",
    }


def _named(labels: Iterable[str]) -> str:
    names = list(dict.fromkeys(labels))
    return ", ".join(names[:_LABELS_NAMED]) + ", …" * (len(names) > _LABELS_NAMED)


def _label(label: Label) -> Row:
    return {
        Heading("Label"): label.label,
        Heading("Rank"): Cell(label.rank),
        **_pages(label),
        # A runner-up is expected to be unlikely.
        **_confidence(label.confidence, matters=label.rank == 1),
        Heading("Why"): label.reason or "",
    }


def _segment(segment: Segment) -> Row:
    return {
        Heading("Label"): segment.label,
        **_pages(segment),
        Heading("Sheet"): segment.sheet or "",
        **_confidence(segment.confidence),
        Heading("Files"): "\n".join(segment.files),
    }


def _match(match: Match) -> Row:
    place = match.place or Place()
    status = match.status.replace("_", " ").capitalize()
    return {
        Heading("Phrase"): match.phrase,
        Heading("Status"): status if match.status == "found" else Cell(status, mark=Mark.DOUBTFUL),
        Heading("Page"): number_cell(place.page),
        Heading("Cells"): place.cells or "",
        Heading("Text"): place.text or "",
        **_confidence(match.confidence),
        Heading("Image"): match.image or "",
    }


def _pages(part: Label | Segment) -> Row:
    return {
        Heading("First page"): number_cell(part.first_page),
        Heading("Last page"): number_cell(part.last_page),
    }


def _confidence(confidence: float | None, *, matters: bool = True) -> Row:
    is_low = matters and confidence is not None and confidence < LOW_CONFIDENCE
    return {
        Heading("Confidence"): number_cell(confidence, PERCENT),
        TO_CHECK: Cell("Low confidence", mark=Mark.DOUBTFUL) if is_low else "",
    }
