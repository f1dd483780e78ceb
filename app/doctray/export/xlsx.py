"""Sheets as an Excel workbook, written a row at a time."""

from collections.abc import Iterable
from datetime import date
from itertools import islice
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import quote_sheetname

from doctray.export.cells import Cell, Mark, RowLink
from doctray.export.sheets import DOCUMENT, Book, Column, Rank, Sheet, shown_width

MOST_ROWS = 1_048_575  # Below the header.
MOST_COLUMNS = 16_384
MOST_LINKS = 65_530
_LONGEST_LINK = 2079
_NARROWEST, _WIDEST, _WIDEST_TITLE = 8, 42, 24
_MOST_LINES = 5  # Of a row. Longer text shows in the formula bar.
_LINE_POINTS = 15
_PADDING = 3

_AMBER = {"bg_color": "#FFEB9C", "font_color": "#5C4400"}
_MARKS: dict[Mark | None, dict[str, Any]] = {
    None: {},
    Mark.DOUBTFUL: _AMBER,
    Mark.UNSUMMED: _AMBER,
    Mark.CORRECTED: {"bg_color": "#DDEBF7", "italic": True},
    Mark.FAILED: {"bg_color": "#FFC7CE", "font_color": "#9C0006"},
    Mark.HEADING: {"bg_color": "#E7EAEE", "bold": True},
}
_HEADER = {
    "bold": True,
    "text_wrap": True,
    "valign": "top",
    "align": "left",
    "indent": 1,
    "bg_color": "#1F3A5F",
    "font_color": "#FFFFFF",
}
_LINK = {"font_color": "#0563C1", "underline": 1}


class _Style(NamedTuple):
    number_format: str
    mark: Mark | None = None
    align: str = "right"
    wraps: bool = False
    is_link: bool = False


def write_xlsx(book: Book, path: Path) -> list[str]:
    """Returns notes for the user."""
    with TemporaryDirectory(prefix="doctray-", ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        workbook = Workbook(path, options)
        writer = _Writer(workbook, book)
        for sheet in book.sheets:
            writer.add(sheet)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
    return writer.notes


class _Writer:
    def __init__(self, workbook: Any, book: Book) -> None:
        self.notes: list[str] = []
        self._workbook = workbook
        self._book = book
        self._formats: dict[_Style, Any] = {}
        self._header = workbook.add_format(_HEADER)
        self._warning = workbook.add_format(_HEADER | _AMBER)
        self._links = 0  # On the worksheet being written.
        self._sheets = {sheet.name: sheet for sheet in book.sheets}
        # A sheet that is too long goes on in further parts. Links need their names beforehand.
        self._parts = {
            sheet.name: [
                sheet.name,
                *(book.free_name(sheet.name) for _ in range(MOST_ROWS, len(sheet), MOST_ROWS)),
            ]
            for sheet in book.sheets
        }

    def add(self, sheet: Sheet) -> None:
        columns, names = sheet.columns, []
        for left in range(0, len(columns), MOST_COLUMNS):
            rows, right = sheet.rows(), left + MOST_COLUMNS
            for part in self._parts[sheet.name]:
                names.append(self._book.free_name(sheet.name) if left else part)
                some = (row[left:right] for row in islice(rows, MOST_ROWS))
                self._fill(names[-1], columns[left:right], some, sheet.has_header)
        if further := ", ".join(f"“{name}”" for name in names[1:]):
            self.notes.append(
                f"“{sheet.name}” is too large for one sheet; it goes on in {further}."
            )

    def _fill(
        self, name: str, columns: list[Column], rows: Iterable[list[Cell | str]], has_header: bool
    ) -> None:
        worksheet = self._workbook.add_worksheet(name)
        self._links = 0
        widths = [_width(column) for column in columns]
        for at, width in enumerate(widths):
            worksheet.set_column(at, at, width)
        if has_header:
            self._write_header(worksheet, columns, widths)
        last = 0
        for last, row in enumerate(rows, has_header):
            tallest = 1
            for at, cell in enumerate(row):
                if cell != "":
                    lines = _lines(cell, widths[at]) if columns[at].rank < Rank.DETAIL else 1
                    tallest = max(tallest, lines)
                    self._write(worksheet, last, at, cell, columns[at], wraps=lines > 1)
            # LibreOffice doesn't fit rows to wrapped text by itself.
            if tallest > 1:
                worksheet.set_row(last, tallest * _LINE_POINTS)
        worksheet.set_landscape()
        worksheet.fit_to_pages(1, 0)
        if has_header:
            names_documents = [column.title for column in columns[1:2]] == [DOCUMENT.title]
            worksheet.freeze_panes(1, 2 if names_documents else 0)
            worksheet.autofilter(0, 0, last, len(columns) - 1)
            worksheet.repeat_rows(0)
        if self._links > MOST_LINKS:
            self.notes.append(
                f"Excel allows {MOST_LINKS:,} links on a sheet, so the last "
                f"{self._links - MOST_LINKS:,} on “{name}” are plain text."
            )

    def _write_header(self, worksheet: Any, columns: list[Column], widths: list[int]) -> None:
        titles = [f"{c.title}\n⚠ {c.warning}" if c.warning else c.title for c in columns]
        worksheet.set_row(0, max(map(_lines, titles, widths)) * _LINE_POINTS + 3)
        for at, (title, column) in enumerate(zip(titles, columns, strict=True)):
            worksheet.write_string(0, at, title, self._warning if column.warning else self._header)

    def _write(
        self, worksheet: Any, row: int, at: int, cell: Cell | str, column: Column, *, wraps: bool
    ) -> None:
        value, number_format, _, mark, link = Cell(cell) if isinstance(cell, str) else cell
        if isinstance(value, str):
            address = self._address(link) if link else None
            # Excel shows long text as #### in a cell that is formatted as text.
            as_text = "@" if len(value) < 256 else ""
            style = self._format(_Style(as_text, mark, "left", wraps, bool(address)))
            if address:
                worksheet.write_url(row, at, address, style, value)
            elif value:
                worksheet.write_string(row, at, value, style)
            else:
                worksheet.write_blank(row, at, None, self._format(_Style("", mark)))
        elif isinstance(value, bool):
            worksheet.write_boolean(row, at, value, self._format(_Style("", mark)))
        elif isinstance(value, date):
            worksheet.write_datetime(row, at, value, self._format(_Style(number_format, mark)))
        else:
            usual = "#,##0.00########" if column.has_fractions else "0"
            style = self._format(_Style(number_format or usual, mark))
            worksheet.write_number(row, at, float(value), style)

    def _format(self, style: _Style) -> Any:
        if style not in self._formats:
            properties = {
                "num_format": style.number_format,
                "text_wrap": style.wraps,
                "align": style.align,
                "indent": 1,
                "valign": "top",
            }
            link = _LINK if style.is_link else {}
            self._formats[style] = self._workbook.add_format(properties | _MARKS[style.mark] | link)
        return self._formats[style]

    def _address(self, link: Path | RowLink) -> str | None:
        if isinstance(link, RowLink):
            part, row = divmod(link.row, MOST_ROWS)
            name = quote_sheetname(
                self._parts[link.sheet][min(part, len(self._parts[link.sheet]) - 1)]
            )
            address = f"internal:{name}!A{row + 1 + self._sheets[link.sheet].has_header}"
        else:
            address = _folder_address(link.absolute())
        if len(address) > _LONGEST_LINK:
            return None
        self._links += 1
        return address if self._links <= MOST_LINKS else None


def _folder_address(folder: Path) -> str:
    if folder.drive:
        # Excel doesn't decode escaped letters in a path, so only these are escaped.
        return "external:" + "".join(quote(c) if c in "%# []^`{}" else c for c in str(folder))
    # XlsxWriter takes every "file:" address for a Windows path; the capital gets one past it.
    return folder.as_uri().replace("file:", "File:", 1)


def _width(column: Column) -> int:
    # The title leaves room for the filter's button, and wraps when it is long.
    title = min(max(shown_width(column.title), len(column.warning) + 1) + 5, _WIDEST_TITLE)
    return max(_NARROWEST, title, min(column.longest, _WIDEST) + _PADDING)


def _lines(cell: Cell | str, width: int) -> int:
    text = cell if isinstance(cell, str) else cell.value
    if not isinstance(text, str) or (len(text) * 2 < width - _PADDING and "\n" not in text):
        return 1
    lines = (ceil(shown_width(line) / (width - _PADDING)) or 1 for line in text.split("\n"))
    return min(sum(lines), _MOST_LINES)
