"""The tables of parsed documents, and the index that says where each came from."""

from pathlib import Path, PurePath

from doctray.export.cells import Cell, Mark, RowLink, folder_link, number_cell
from doctray.export.conversion import convert
from doctray.export.evidence import CODES, Evidence
from doctray.export.remarks import Remarks
from doctray.export.sheets import (
    DOCUMENT,
    FOLDER,
    NUMBER,
    TO_CHECK,
    Book,
    Heading,
    Rank,
    Row,
    Sheet,
)
from doctray.export.tables import Table, tables_in
from doctray.model.counting import counted

# Nobody can use thousands of tabs, and each holds a file open while the workbook is written.
OWN_SHEETS = 100

_PAGE = Heading("Source page", Rank.DETAIL)


class TableSheets:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._count = 0
        self._shared: Sheet | None = None

    @property
    def notes(self) -> list[str]:
        if self._shared is None:
            return []
        return [
            f"The first {OWN_SHEETS} tables have a sheet each. The other "
            f"{self._count - OWN_SHEETS:,} follow one another on “{self._shared.name}”."
        ]

    def add(self, markdown: str, key: Row, name: str, folder: Path) -> Cell | str:
        """Returns how many tables there were, as a link to them in the index."""
        tables = tables_in(markdown)
        if not tables:
            return "No tables"
        whole = Evidence.of_prose(markdown)
        by_table = [_evidence_by_column(table) for table in tables]
        for table, by_column in zip(tables, by_table, strict=True):
            for title, evidence in zip(table.titles, by_column, strict=True):
                if evidence.column_kind(title) not in CODES:
                    whole.include(evidence)
        index = self._book.sheet("Tables", NUMBER, DOCUMENT)
        first = index.next_row
        for number, (table, by_column) in enumerate(zip(tables, by_table, strict=True), 1):
            self._count += 1
            place, doubts = self._write(table, name, by_column, whole)
            cells = _index_cells(table, number, place, doubts)
            index.declare(*key, *cells)
            index.add(key | cells | {FOLDER: folder_link(folder)})
        return Cell(counted(len(tables), "table"), link=first)

    def _write(
        self, table: Table, name: str, by_column: list[Evidence], whole: Evidence
    ) -> tuple[RowLink, int]:
        titles = [title or f"Column {at}" for at, title in enumerate(table.titles, 1)]
        kinds = [e.column_kind(title) for e, title in zip(by_column, table.titles, strict=True)]
        sheet, headings, place = self._begin(table, name, titles)
        doubts = 0
        for texts, page in zip(table.body, table.row_pages, strict=True):
            remarks = Remarks()
            row: Row = {
                heading: remarks.on_conversion(title, text, convert(text, kind, (column, whole)))
                for heading, title, kind, column, text in zip(
                    headings, titles, kinds, by_column, texts, strict=True
                )
                if text
            }
            if table.first_page != table.last_page:
                row[_PAGE] = number_cell(page)
            doubts += remarks.doubts
            sheet.add(row | remarks.cells())
        return place, doubts

    def _begin(
        self, table: Table, name: str, titles: list[str]
    ) -> tuple[Sheet, list[Heading], RowLink]:
        if self._count <= OWN_SHEETS:
            sheet = self._book.table_sheet(f"{self._count} {PurePath(name).stem}")
            headings = [Heading(title, key=at) for at, title in enumerate(titles)]
            sheet.declare(*headings)
            return sheet, headings, sheet.next_row
        if self._shared is None:
            self._shared = self._book.table_sheet("More tables", has_header=False)
        else:
            self._shared.add({})
        sheet, place = self._shared, self._shared.next_row
        headings = [Heading("", key=at) for at in range(len(titles))]
        sheet.declare(*headings)
        page = f", page {table.first_page}" if table.first_page else ""
        sheet.add({headings[0]: Cell(f"{name}{page}", mark=Mark.HEADING)})
        header = dict(zip(headings, titles, strict=True))
        if table.first_page != table.last_page:
            header[_PAGE] = _PAGE.title
        sheet.add({heading: Cell(title, mark=Mark.HEADING) for heading, title in header.items()})
        return sheet, headings, place


def _evidence_by_column(table: Table) -> list[Evidence]:
    body = table.body
    return [Evidence.of(row[at] for row in body) for at in range(len(table.titles))]


def _index_cells(table: Table, number: int, place: RowLink, doubts: int) -> Row:
    where = f"{place.sheet}, row {place.row + 1}" if place.row else place.sheet
    return {
        Heading("Table"): Cell(number),
        Heading("Sheet"): Cell(where, link=place),
        Heading("First page"): number_cell(table.first_page),
        Heading("Last page"): number_cell(table.last_page),
        Heading("Rows"): Cell(len(table.row_pages)),
        Heading("Columns"): Cell(len(table.titles)),
        Heading("Title"): table.caption,
        TO_CHECK: Cell(f"{counted(doubts, 'value')} to check", mark=Mark.DOUBTFUL)
        if doubts
        else "",
    }
