"""The job table as it is drawn."""

from PySide6.QtCore import QItemSelectionModel, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QIcon, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from doctray.model.rows import Entry, Sort, SortBy
from doctray.ui.kit.icons import icon
from doctray.ui.kit.lists import Index, row_height
from doctray.ui.kit.theme import GAP, Tone, colour, hairline
from doctray.ui.window.job_model import Column, JobModel

_ICON = 16
_NAME_AT_LEAST = 26
# Widths in letters, in the order in which columns are given room.
_WIDTHS = {
    Column.STATUS: 22,
    Column.RESULT: 21,
    Column.OPERATION: 13,
    Column.COST: 13,
    Column.ACCOUNT: 16,
    Column.ADDED: 19,
}
_SELECT_ROW = (
    QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
)


class JobView(QTableView):
    sort_changed = Signal()

    def __init__(self, model: JobModel) -> None:
        super().__init__()
        self.sort = Sort()
        self._model = model
        self.setModel(model)
        self.setItemDelegate(_CellPainter(self, model))
        self.setAccessibleName("Jobs")
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(row_height(self))
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStyleSheet(f"QHeaderView::section {{ padding: 4px {GAP - 1}px; }}")
        header.setHighlightSections(False)
        header.setSectionResizeMode(Column.NAME, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicatorShown(True)
        header.sectionClicked.connect(lambda section: self.sort_by(Column(section).sorts_by))
        for column, letters in _WIDTHS.items():
            header.resizeSection(column, self._letters(letters))
        self.set_sort(self.sort)

    @property
    def selected(self) -> list[Entry]:
        selection = self.selectionModel().selection()
        spans = [selection.at(number) for number in range(selection.count())]
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self._model.entries[row] for row in sorted(rows)]

    def select(self, entry_id: int) -> None:
        if (row := self._model.row_of(entry_id)) is not None:
            self.selectionModel().setCurrentIndex(self._model.index(row, 0), _SELECT_ROW)

    def sort_by(self, by: SortBy | None) -> None:
        """Choosing the same again turns the order round."""
        descending = not self.sort.descending if by is self.sort.by else by is SortBy.ADDED
        self.set_sort(Sort(by, descending) if by else self.sort)
        self.sort_changed.emit()

    def set_sort(self, sort: Sort) -> None:
        self.sort = sort
        order = Qt.SortOrder.DescendingOrder if sort.descending else Qt.SortOrder.AscendingOrder
        self.horizontalHeader().setSortIndicator(Column[sort.by.name], order)

    def show_page(self, entries: list[Entry]) -> None:
        """The row at the top stays there, unless that is the very first."""
        top = max(0, self.rowAt(0))
        anchor = self._model.entries[top].id if top else None
        row = next((row for row, entry in enumerate(entries) if entry.id == anchor), top)
        shown = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        self.setAutoScroll(False)  # Qt would scroll to a new current row when one is removed.
        self._model.show(entries, range(row, row + shown))
        self.setAutoScroll(True)
        if row != top:
            self.updateGeometries()
            self.verticalScrollBar().setValue(row)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self.viewport().width() - self._letters(_NAME_AT_LEAST)
        for column, letters in _WIDTHS.items():
            room -= self._letters(letters)
            self.setColumnHidden(column, room < 0 and column is not Column.STATUS)
        self._model.show_results(not self.isColumnHidden(Column.RESULT))

    def _letters(self, count: int) -> int:
        return self.fontMetrics().horizontalAdvance("Succeeded 12") * count // 12


class _CellPainter(QStyledItemDelegate):
    """It reads the model's cells directly: Qt's own would call into Python for every role."""

    def __init__(self, view: JobView, model: JobModel) -> None:
        super().__init__(view)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = self._model.cells(index.row())[index.column()]
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if selected:
            painter.fillRect(option.rect, option.palette.highlight())
        room = option.rect.adjusted(GAP, 0, -GAP // 2, 0)
        if cell.icon:
            box = QRect(room.left(), room.center().y() - _ICON // 2 + 1, _ICON, _ICON)
            mode = QIcon.Mode.Selected if selected else QIcon.Mode.Normal
            icon(cell.icon, cell.tone).paint(painter, box, mode=mode)
            room.setLeft(box.right() + GAP - 1)
        loud = cell.tone in (Tone.WARNING, Tone.BAD) or not cell.icon
        ink = colour(cell.tone if cell.tone and loud else Tone.NEUTRAL)
        painter.setPen(option.palette.highlightedText().color() if selected else ink)
        elide = Qt.TextElideMode.ElideRight if index.column() else Qt.TextElideMode.ElideMiddle
        text = option.fontMetrics.elidedText(cell.text, elide, room.width())
        painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text)
        if cell.share is not None:
            bar = QRectF(room.left(), room.bottom() - 3, room.width() - GAP, 2)
            painter.fillRect(bar, hairline())
            bar.setWidth(bar.width() * cell.share)
            painter.fillRect(bar, painter.pen().color() if selected else colour(Tone.ACCENT))
