"""Views, batches and accounts, with live counts."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QIcon, QPainter, QPalette
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from doctray.engine.engine import Engine
from doctray.model.accounts import Account
from doctray.model.rows import Batch, Filter, Overview, Tally
from doctray.model.states import Standing
from doctray.ui.kit import formats
from doctray.ui.kit.icons import icon
from doctray.ui.kit.lists import Index, row_height
from doctray.ui.kit.theme import GAP, ICON_SIZE, RADIUS, Tone, colour, scaled, tint
from doctray.ui.kit.widgets import tooltip

ALL, ACTIVE, ATTENTION, EXPIRING = "All jobs", "Active", "Needs attention", "Expiring"


@dataclass(frozen=True)
class Scope:
    """One line of the sidebar: a view, a batch or an account."""

    view: str = ALL
    batch_id: int | None = None
    account_id: str | None = None

    def filter(self, engine: Engine) -> Filter:
        if self.view == EXPIRING:
            return engine.rows.expiring()
        standing = {ACTIVE: Standing.ACTIVE, ATTENTION: Standing.ATTENTION}.get(self.view)
        return Filter(standing=standing, batch_id=self.batch_id, account_id=self.account_id)


@dataclass(frozen=True)
class _Line:
    text: str
    scope: Scope | None = None  # None for a heading.
    icon: str = ""
    badge: str = ""
    tone: Tone = Tone.MUTED


class Sidebar(QListWidget):
    scope_changed = Signal()

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.scope = Scope()
        self.lines: list[_Line] = []
        self._engine = engine
        self.setAccessibleName("Views, accounts and batches")
        self.setItemDelegate(_LinePainter(self))
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(0, GAP, 0, 0)
        self.viewport().setBackgroundRole(QPalette.ColorRole.Window)
        self.setMinimumWidth(170)
        # Not the current row: Qt makes the first one current when the list takes the focus.
        self.itemSelectionChanged.connect(self._on_selection)

    def go_to(self, scope: Scope) -> None:
        if scope != self.scope:
            self.scope = scope
            self._mark_current()
            self.scope_changed.emit()

    def show_overview(self, overview: Overview) -> None:
        tally, accounts = overview.tally, self._engine.accounts
        lines = [
            _Line(ALL, Scope(ALL), "list", _count(tally.total)),
            _Line(ACTIVE, Scope(ACTIVE), "activity", _count(tally.active), Tone.ACCENT),
            _Line(
                ATTENTION, Scope(ATTENTION), "alert-triangle", _count(tally.attention), Tone.WARNING
            ),
            _Line(
                EXPIRING,
                Scope(EXPIRING),
                "clock-exclamation",
                _count(overview.expiring.count),
                Tone.WARNING,
            ),
            _Line("Accounts"),
            *(
                self._account(account, overview.accounts.get(account.id))
                for account in accounts.all()
            ),
            *([_Line("Batches")] if overview.batches else []),
            *(_batch(batch, tally) for batch, tally in overview.batches),
        ]
        before, self.lines = self.lines, lines
        self.blockSignals(True)
        while self.count() > len(lines):
            self.takeItem(self.count() - 1)
        for row, line in enumerate(lines):
            if row == self.count():
                self.addItem(QListWidgetItem())
            if before[row : row + 1] != [line]:
                _describe(self.item(row), line)
        self.blockSignals(False)
        self._mark_current()

    def _on_selection(self) -> None:
        for item in self.selectedItems():
            self.go_to(self.lines[self.row(item)].scope or self.scope)

    def _mark_current(self) -> None:
        row = next((row for row, line in enumerate(self.lines) if line.scope == self.scope), -1)
        if row != self.currentRow() or not self.selectedItems():
            self.blockSignals(True)
            self.setCurrentRow(row)
            self.blockSignals(False)

    def _account(self, account: Account, tally: Tally | None) -> _Line:
        scope, accounts = Scope("", account_id=account.id), self._engine.accounts
        if accounts.problem(account):
            return _Line(account.title, scope, "cloud-off", "Waiting", Tone.WARNING)
        if account.paused:
            return _Line(account.title, scope, "player-pause", "Paused")
        picture = "cloud" if accounts.abilities(account).is_remote else "device-desktop"
        return _Line(account.title, scope, picture, _count(tally.total if tally else 0))


def _batch(batch: Batch, tally: Tally) -> _Line:
    scope = Scope("", batch_id=batch.id)
    if tally.active and batch.paused:
        return _Line(batch.name, scope, "player-pause", "Paused")
    if tally.active and not batch.is_history:
        percent = (tally.total - tally.active) * 100 // tally.total
        return _Line(batch.name, scope, "folder", formats.percent(percent / 100), Tone.ACCENT)
    return _Line(batch.name, scope, "folder", _count(tally.total))


def _count(number: int) -> str:
    return formats.number(number) if number else ""


def _describe(item: QListWidgetItem, line: _Line) -> None:
    item.setText(f"{line.text}, {line.badge}".removesuffix(", "))  # For screen readers.
    item.setToolTip(tooltip(line.text))
    usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
    item.setFlags(usable if line.scope else Qt.ItemFlag.NoItemFlags)


class _LinePainter(QStyledItemDelegate):
    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, row_height(self._sidebar) + 2)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, room = self._sidebar.lines[index.row()], option.rect.adjusted(2 * GAP, 0, -2 * GAP, 0)
        middle = Qt.AlignmentFlag.AlignVCenter
        painter.save()
        if not line.scope:
            painter.setFont(scaled(option.font, 0.9, QFont.Weight.DemiBold))
            painter.setPen(colour(Tone.MUTED))
            painter.drawText(room.adjusted(0, 0, 0, -3), Qt.AlignmentFlag.AlignBottom, line.text)
            return painter.restore()
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        if selected:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colour(Tone.ACCENT) if self._sidebar.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(tint(Tone.ACCENT))
            painter.drawRoundedRect(
                QRectF(option.rect).adjusted(GAP, 1.5, -GAP, -1.5), RADIUS, RADIUS
            )
        box = QRect(room.left(), room.center().y() - ICON_SIZE // 2 + 1, ICON_SIZE, ICON_SIZE)
        icon(line.icon, Tone.ACCENT if selected else Tone.MUTED).paint(
            painter, box, mode=QIcon.Mode.Normal
        )
        painter.setPen(colour(line.tone))
        painter.drawText(room, middle | Qt.AlignmentFlag.AlignRight, line.badge)
        room.adjust(
            ICON_SIZE + GAP, 0, -option.fontMetrics.horizontalAdvance(line.badge) - GAP // 2, 0
        )
        painter.setPen(colour(Tone.NEUTRAL))
        text = option.fontMetrics.elidedText(line.text, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, middle | Qt.TextFlag.TextSingleLine, text)
        painter.restore()
