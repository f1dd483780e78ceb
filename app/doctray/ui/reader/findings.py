"""Results that are tables: extracted fields, labels, segments and matches."""

import asyncio
from collections.abc import Sequence

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QShortcut

from doctray.model.hits import Hit
from doctray.model.problems import Cause, Trouble
from doctray.model.results import ExtractedField, Label, Match, Place, SavedResult, Segment
from doctray.ui.kit import formats
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import Tone
from doctray.ui.kit.widgets import button, column, label, row
from doctray.ui.reader import values
from doctray.ui.reader.content import Content
from doctray.ui.reader.copying import copy_rows
from doctray.ui.reader.field_panel import FieldPanel
from doctray.ui.reader.pictures import file_inside
from doctray.ui.reader.table import Cell, Column, FindingsTable, RowSearch

# A service names these files, so anything that a desktop might run is shown in its folder instead.
_DOCUMENTS = {".pdf", ".md", ".txt", ".csv", ".xlsx", ".docx", ".pptx", ".png", ".jpg", ".tiff"}


class TableContent(Content):
    def __init__(
        self, name: str, columns: Sequence[Column], places: Sequence[Sequence[Place]], summary: str
    ) -> None:
        super().__init__()
        self._titles = [column.title for column in columns]
        self._places = places
        self.table = FindingsTable(name, columns, len(places))
        self.table.row_chosen.connect(self._chosen)
        self.table.clicked.connect(lambda at: self.cited.emit(list(places[at.row()])))
        self.search = RowSearch(self.table)
        self.summary = label(summary, Tone.MUTED, wrap=True)
        self._show_source = button("Show in source", self.source_wanted.emit, "focus-2")
        self.foot = row(self.summary, self._show_source)
        self.foot.setStretch(0, 1)
        self.page = column(self.table, self.foot)
        self.page.setStretch(0, 1)
        self.setLayout(self.page)
        self.setFocusProxy(self.table)

    def set_beside_source(self, beside: bool) -> None:
        self._show_source.setHidden(beside)

    async def begin(self, hit: Hit | None) -> None:
        self.table.choose(0)
        if hit:
            await anext(self.search.start(hit.match))

    async def copy_table(self) -> str:
        return await copy_rows([self._titles, *await self.table.texts()])

    def _chosen(self, row: int) -> None:
        self.cited.emit(list(self._places[row]))


class FieldsContent(TableContent):
    def __init__(self, result: SavedResult, fields: Sequence[ExtractedField]) -> None:
        self._result = result
        self._fields = fields
        columns = [
            Column("Field", lambda row: Cell(values.title(fields[row])), stretches=True),
            Column("Value", self._value, stretches=True),
            Column("Status", self._standing),
            _confidence(fields),
        ]
        super().__init__("Fields", columns, [field.places for field in fields], self._summary())
        self._panel = FieldPanel()
        self._panel.stored.connect(self._stored)
        self.page.insertWidget(1, self._panel)
        self.table.activated.connect(self._panel.edit)
        QShortcut("F2", self.table, self._panel.edit, context=Qt.ShortcutContext.WidgetShortcut)

    async def copy_table(self) -> str:
        # A spreadsheet needs the value alone, so the service's own goes in a column beside it.
        rows = [[*self._titles, "The service read"]]
        for field, texts in zip(self._fields, await self.table.texts(), strict=True):
            correction = self._result.corrections.get(field.pointer)
            value, read = values.shown((correction or field).value), values.shown(field.value)
            rows.append([texts[0], value, *texts[2:], "" if value == read else read])
        return await copy_rows(rows)

    def _chosen(self, row: int) -> None:
        super()._chosen(row)
        self._panel.present(self._result, self._fields[row])

    def _value(self, row: int) -> Cell:
        field = self._fields[row]
        correction = self._result.corrections.get(field.pointer)
        read = values.shown(field.value)
        if correction is None or correction.value == field.value:
            return Cell(read)
        return Cell(f"{values.shown(correction.value) or 'Empty'} (was {read or 'empty'})")

    def _standing(self, row: int) -> Cell:
        field = self._fields[row]
        return Cell(*values.standing(field, self._result.corrections.get(field.pointer)))

    def _summary(self) -> str:
        doubts = len(values.to_check(self._result))
        checking = f"{formats.number(doubts)} to check" if doubts else "none to check"
        return f"{formats.count(len(self._fields), 'field')}, {checking}"

    def _stored(self) -> None:
        self.summary.setText(self._summary())
        self.table.refresh()
        self.table.setFocus()
        self.corrected.emit(self._result.folder)


class SegmentsContent(TableContent):
    def __init__(self, result: SavedResult, segments: Sequence[Segment]) -> None:
        self._result = result
        self._segments = segments
        columns = [
            Column("Class", lambda row: Cell(segments[row].label), stretches=True),
            Column("Where", lambda row: Cell(segments[row].sheet or _pages(segments[row]))),
            _confidence(segments),
        ]
        places = [[Place(page=segment.first_page)] for segment in segments]
        super().__init__("Parts", columns, places, formats.count(len(segments), "part"))
        self._open_file = button("Open file", lambda: spawn(self._open(), self), "external-link")
        self.foot.addWidget(self._open_file)
        self.table.activated.connect(self._open_file.click)

    def _chosen(self, row: int) -> None:
        super()._chosen(row)
        self._open_file.setEnabled(bool(self._segments[row].files))

    async def _open(self) -> None:
        name = self._segments[self.table.currentIndex().row()].files[0]
        path = await asyncio.to_thread(file_inside, self._result.folder, name)
        if path is None:
            raise Trouble.of(
                Cause.GONE,
                f"{name} is missing from this result.",
                "Verify the archive to fetch it.",
            )
        target = path if path.suffix.lower() in _DOCUMENTS else path.parent
        QDesktopServices.openUrl(QUrl.fromLocalFile(target))


def labels_content(labels: Sequence[Label]) -> TableContent:
    def name(row: int) -> Cell:
        found = labels[row]
        return (
            Cell(found.label, "tag")
            if found.rank == 1
            else Cell(f"or {found.label}", "", Tone.MUTED)
        )

    columns = [
        Column("Class", name),
        Column("Where", lambda row: Cell(_pages(labels[row]) or "Whole document")),
        _confidence(labels)._replace(needs_room=False),
        Column("Why", lambda row: Cell(labels[row].reason or ""), True, needs_room=True),
    ]
    content = TableContent("Classes", columns, [[Place(page=x.first_page)] for x in labels], "")
    content.table.row_chosen.connect(lambda row: content.summary.setText(labels[row].reason or ""))
    return content


def matches_content(matches: Sequence[Match]) -> TableContent:
    def where(row: int) -> Cell:
        status, place = matches[row].status, matches[row].place or Place()
        if status != "found":
            return Cell(values.sentence(status), "alert-triangle", Tone.WARNING)
        return Cell(place.cells or (f"Page {place.page}" if place.page else "Found"))

    columns = [
        Column("Phrase", lambda row: Cell(matches[row].phrase), stretches=True),
        Column("Where", where),
        Column("Text", lambda row: Cell((matches[row].place or Place()).text or ""), True),
        _confidence(matches),
    ]
    found = {match.phrase for match in matches if match.status == "found"}
    asked = formats.count(len({match.phrase for match in matches}), "phrase")
    places = [[match.place] if match.place else [] for match in matches]
    return TableContent("Matches", columns, places, f"{len(found)} of {asked} found")


def _confidence(findings: Sequence[ExtractedField | Label | Segment | Match]) -> Column:
    def cell(row: int) -> Cell:
        return Cell(values.confidence(findings[row].confidence))

    return Column("Confidence", cell, needs_room=True)


def _pages(finding: Label | Segment) -> str:
    first, last = finding.first_page, finding.last_page
    if first is None:
        return ""
    return f"Page {first}" if last in (None, first) else f"Pages {first}–{last}"
