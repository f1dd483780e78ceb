"""Putting a table on the clipboard, whole, however many pieces and pages it crosses."""

import asyncio
from collections.abc import Sequence

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication, QTextCursor, QTextTable

from doctray.model.problems import Cause, Trouble
from doctray.model.results import page_marker
from doctray.ui.kit import formats
from doctray.ui.reader.piece_view import PieceView
from doctray.ui.reader.pieces import MarkdownFile
from doctray.ui.reader.scroller import Scroller

Rows = Sequence[Sequence[str]]

_REACH = 350  # Pieces each way: about a megabyte.
_MOST_TEXT = 5_000_000


async def copy_rows(rows: Rows) -> str:
    """Returns what to tell the user, as do the other copies."""
    tabbed, html = await asyncio.to_thread(_for_excel, rows)
    content = QMimeData()
    content.setText(tabbed)
    content.setHtml(html)
    QGuiApplication.clipboard().setMimeData(content)
    return f"Copied {formats.count(len(rows), 'row')}"


async def copy_table(scroller: Scroller) -> str:
    """The table that was clicked in, or else the first in sight."""
    await scroller.split.wait()
    in_sight = [
        (view, table)
        for _, view in sorted(scroller.views.items())
        for table in view.tables()
        if view.y() + view.point_at(table.lastPosition()).y() > 0
        and view.y() + view.point_at(table.firstPosition()).y() < scroller.viewport().height()
    ]
    if not in_sight:
        return "Scroll to a table first"
    view, table = max(in_sight, key=lambda pair: _was_clicked(scroller, *pair))
    return await copy_rows(await asyncio.to_thread(_whole, scroller.file, view.index, _rows(table)))


async def copy_text(file: MarkdownFile) -> str:
    if file.size > _MOST_TEXT:
        raise Trouble.of(Cause.REFUSED, "This result is too long to copy.", f"It is in {file.path}")
    QGuiApplication.clipboard().setText(await asyncio.to_thread(file.between, 0, file.size))
    return "Copied as Markdown"


def _was_clicked(scroller: Scroller, view: PieceView, table: QTextTable) -> bool:
    inside = table.firstPosition() <= view.textCursor().position() <= table.lastPosition()
    return inside and view is scroller.clicked


def _rows(table: QTextTable) -> Rows:
    def text_at(row: int, column: int) -> str:
        cell = table.cellAt(row, column)
        cursor = cell.firstCursorPosition()
        cursor.setPosition(cell.lastPosition(), QTextCursor.MoveMode.KeepAnchor)
        is_own = (cell.row(), cell.column()) == (row, column)
        return " ".join(cursor.selectedText().split()) if is_own else ""

    return [[text_at(r, c) for c in range(table.columns())] for r in range(table.rows())]


def _whole(file: MarkdownFile, index: int, shown: Rows) -> Rows:
    """The table that an export would give, of which `shown` is a part."""
    from doctray.export.tables import tables_in

    pieces, first, last = file.pieces, index, index
    while first > max(0, index - _REACH) and pieces[first].has_table:
        first -= 1
    while last < min(len(pieces) - 1, index + _REACH) and pieces[last].has_table:
        last += 1
    start = pieces[first]
    marker = f"{page_marker(start.page)}\n\n" if start.page else ""
    lead = start.lead.decode(errors="replace")
    tables = tables_in(marker + lead + file.between(start.start, pieces[last].end))
    wanted = set(map(_letters, shown))
    shared = [(len(wanted & set(map(_letters, t.rows))), -len(t.rows)) for t in tables]
    if not shared or max(shared)[0] * 2 < len(wanted):
        return shown
    best = shared.index(max(shared))
    if (best == 0 and first == index - _REACH) or (
        best == len(tables) - 1 and last == index + _REACH
    ):
        raise Trouble.of(Cause.REFUSED, "This table is too long to copy.", "Export it instead.")
    return tables[best].rows


def _letters(row: Sequence[str]) -> str:
    return "".join("".join(row).split())


def _for_excel(rows: Rows) -> tuple[str, str]:
    from doctray.export.clipboard import for_excel

    return for_excel(rows)
