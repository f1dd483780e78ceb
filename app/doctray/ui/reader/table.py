"""A table of findings. Its cells are worded only when they are looked at."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from doctray.ui.kit.icons import icon
from doctray.ui.kit.lists import Index, row_height
from doctray.ui.kit.theme import PAD, Tone, colour
from doctray.ui.kit.widgets import tooltip
from doctray.ui.reader.find_bar import Tally

_Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_ROWS_AT_A_TIME = 200
_NARROW = 520


class Cell(NamedTuple):
    text: str
    icon: str = ""
    tone: Tone | None = None


class Column(NamedTuple):
    title: str
    cell: Callable[[int], Cell]
    stretches: bool = False
    needs_room: bool = False  # Left out when the table is narrow.


class FindingsTable(QTableView):
    row_chosen = Signal(int)

    def __init__(self, name: str, columns: Sequence[Column], length: int) -> None:
        super().__init__()
        self._columns = columns
        self._model = _Model(columns, length, self)
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setAlternatingRowColors(True)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(row_height(self))
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setResizeContentsPrecision(60)
        for number, column in enumerate(columns):
            if column.stretches:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)
        self.selectionModel().currentRowChanged.connect(lambda at: self.row_chosen.emit(at.row()))
        self.refresh()

    def refresh(self) -> None:
        for number, column in enumerate(self._columns):
            if not column.stretches:
                needed = max(
                    self.sizeHintForColumn(number), self.horizontalHeader().sectionSizeHint(number)
                )
                self.setColumnWidth(number, min(needed + PAD, 240))
        self.viewport().update()

    def choose(self, row: int) -> None:
        self.setCurrentIndex(self._model.index(row, 0))

    async def texts(self) -> list[list[str]]:
        rows = []
        for row in range(self._model.rowCount()):
            rows.append([column.cell(row).text for column in self._columns])
            if row % _ROWS_AT_A_TIME == 0:
                await asyncio.sleep(0)
        return rows

    def resizeEvent(self, event: QResizeEvent) -> None:
        for number, column in enumerate(self._columns):
            self.setColumnHidden(number, column.needs_room and self.width() < _NARROW)
        super().resizeEvent(event)


class RowSearch:
    def __init__(self, table: FindingsTable) -> None:
        self._table = table
        self._rows: list[int] = []
        self._current = 0

    async def start(self, phrase: str) -> AsyncIterator[Tally]:
        wanted = phrase.casefold()
        texts = await self._table.texts() if phrase else []
        self._rows = [n for n, row in enumerate(texts) if wanted in " ".join(row).casefold()]
        self._current = 0
        yield await self.step(0)

    async def step(self, by: int) -> Tally:
        if self._rows:
            self._current = (self._current + by) % len(self._rows)
            self._table.choose(self._rows[self._current])
        return Tally(self._current + 1, len(self._rows))


class _Model(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], length: int, table: QTableView) -> None:
        super().__init__(table)
        self._columns = columns
        self._length = length

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._length

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self._columns)

    def headerData(
        self, section: int, way: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> object:
        is_title = role == _Role.DisplayRole and way is Qt.Orientation.Horizontal
        return self._columns[section].title if is_title else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        answer = _ANSWERS.get(role)
        if answer is None or not index.isValid():
            return None
        return answer(self._columns[index.column()].cell(index.row()))


_ANSWERS: dict[int, Callable[[Cell], object]] = {
    _Role.DisplayRole: lambda cell: " ".join(cell.text[:300].splitlines()),
    _Role.ToolTipRole: lambda cell: tooltip(cell.text[:1000]),
    _Role.DecorationRole: lambda cell: icon(cell.icon, cell.tone) if cell.icon else None,
    _Role.ForegroundRole: lambda cell: colour(cell.tone) if cell.tone else None,
}
