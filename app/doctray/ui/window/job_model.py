"""One page of the ledger as a table model. Rows are known by id, so selections follow them."""

from enum import IntEnum
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt

from doctray.engine.engine import Engine
from doctray.model.rows import Entry, SortBy
from doctray.model.states import ResultState
from doctray.ui.kit import formats
from doctray.ui.kit.lists import Index
from doctray.ui.kit.theme import Tone
from doctray.ui.kit.widgets import tooltip
from doctray.ui.window import words
from doctray.ui.window.words import Cell

_ROOT = QModelIndex()
_Role = Qt.ItemDataRole


class Column(IntEnum):
    NAME = 0
    STATUS = 1
    RESULT = 2
    OPERATION = 3
    ACCOUNT = 4
    ADDED = 5
    COST = 6

    @property
    def sorts_by(self) -> SortBy | None:
        return SortBy.__members__.get(self.name)


class JobModel(QAbstractTableModel):
    def __init__(self, engine: Engine, parent: QObject) -> None:
        super().__init__(parent)
        self._engine = engine
        self.entries: list[Entry] = []
        self._shows_results = True
        self._cells: dict[int, tuple[Cell, ...]] = {}  # By entry id, of the rows that were shown.

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(Column)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> Any:
        if role == _Role.DisplayRole and orientation is Qt.Orientation.Horizontal:
            return Column(section).name.capitalize()
        return None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        if role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            return self.cells(index.row())[index.column()].text
        if role == _Role.ToolTipRole:
            entry = self.entries[index.row()]
            hints = {Column.NAME: entry.location or entry.name, Column.STATUS: entry.problem}
            hint = hints.get(Column(index.column())) or self.cells(index.row())[index.column()].text
            return tooltip(str(hint))
        return None

    def cells(self, row: int) -> tuple[Cell, ...]:
        entry = self.entries[row]
        if entry.id not in self._cells:
            self._cells[entry.id] = self._cells_of(entry)
        return self._cells[entry.id]

    def show_results(self, in_their_column: bool) -> None:
        """Without that column, a countdown or an expiry takes the place of "Succeeded"."""
        if in_their_column != self._shows_results:
            self._shows_results, self._cells = in_their_column, {}

    def row_of(self, entry_id: int) -> int | None:
        return next((row for row, entry in enumerate(self.entries) if entry.id == entry_id), None)

    def show(self, entries: list[Entry], visible: range) -> None:
        wanted = {entry.id: row for row, entry in enumerate(entries)}
        if list(wanted) != [entry.id for entry in self.entries]:
            self._remove_all_but(wanted)
            self._append(entries)
            self._reorder(wanted)
        self.entries = entries
        # Only what is on screen and looks different is repainted.
        before, self._cells = self._cells, {}
        for row in range(visible.start, min(visible.stop, len(entries))):
            if before.get(entries[row].id) != self.cells(row):
                self.dataChanged.emit(self.index(row, 0), self.index(row, len(Column) - 1))

    def _remove_all_but(self, wanted: dict[int, int]) -> None:
        end = len(self.entries)
        while end:
            start = end
            while start and self.entries[start - 1].id not in wanted:
                start -= 1
            if start < end:
                self.beginRemoveRows(_ROOT, start, end - 1)
                self.entries = self.entries[:start] + self.entries[end:]
                self.endRemoveRows()
            end = max(0, start - 1)

    def _append(self, entries: list[Entry]) -> None:
        present = {entry.id for entry in self.entries}
        if new := [entry for entry in entries if entry.id not in present]:
            self.beginInsertRows(_ROOT, len(self.entries), len(self.entries) + len(new) - 1)
            self.entries = self.entries + new
            self.endInsertRows()

    def _reorder(self, wanted: dict[int, int]) -> None:
        if [entry.id for entry in self.entries] == list(wanted):
            return
        self.layoutAboutToBeChanged.emit()
        old = self.persistentIndexList()
        new = [self.index(wanted[self.entries[i.row()].id], i.column()) for i in old]
        self.entries = sorted(self.entries, key=lambda entry: wanted[entry.id])
        self.changePersistentIndexList(old, new)
        self.layoutChanged.emit()

    def _cells_of(self, entry: Entry) -> tuple[Cell, ...]:
        engine, job = self._engine, entry.job
        warn_before = engine.rows.expiring().expires_before or 0
        cost = "" if entry.repeat or not job else formats.cost(job.cost).partition(" · ")[0]
        status = words.status_of(entry, engine.rows.progress(job) if job else None)
        result = words.result_of(entry, engine.clock.now(), warn_before)
        is_unsaved = entry.result in (ResultState.REMOTE, ResultState.EXPIRED) and not entry.problem
        return (
            Cell(entry.name),
            result if is_unsaved and not self._shows_results else status,
            result,
            Cell(words.operation_title(entry.operation), tone=Tone.MUTED),
            Cell(entry.account, tone=Tone.MUTED),
            Cell(formats.moment(entry.created_at), tone=Tone.MUTED),
            Cell(cost, tone=Tone.MUTED),
        )
