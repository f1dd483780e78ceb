"""Search hits in the contents of saved results."""

from dataclasses import replace

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from doctray.engine.engine import Engine
from doctray.model.hits import Hit
from doctray.model.rows import Entry, Filter
from doctray.ui.kit import formats
from doctray.ui.kit.lists import Index
from doctray.ui.kit.tasks import Latest
from doctray.ui.kit.theme import GAP, PAD, Tone, colour, scaled, tint
from doctray.ui.kit.widgets import column, label
from doctray.ui.window.live import keep_fresh

_MOST = 100


class HitList(QWidget):
    picked = Signal()
    searched = Signal()

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self.found: list[tuple[Entry, Hit]] = []
        self._engine = engine
        self._searching = Latest(self)
        self.caption = label(tone=Tone.MUTED)
        self.caption.setContentsMargins(PAD, GAP, PAD, GAP)
        self.view = QListWidget()
        self.view.setAlternatingRowColors(True)
        self.view.setAccessibleName("Results that hold the words")
        self.view.setFrameShape(QListWidget.Shape.NoFrame)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setItemDelegate(_HitPainter(self))
        self.view.itemSelectionChanged.connect(self.picked)
        self.setLayout(column(self.caption, self.view, spacing=0))
        self.setFocusProxy(self.view)

    @property
    def current(self) -> tuple[Entry, Hit] | None:
        rows = self.view.selectedIndexes()
        return self.found[rows[0].row()] if rows else None

    def search(self, wanted: Filter) -> None:
        """For the words that the table looks for in names."""
        words, among = wanted.name, replace(wanted, name="")

        async def refresh() -> None:
            found = await self._engine.library.search(words, _MOST, among)
            # The table lists what matches by name, unless it is a phrase.
            unlisted = [(e, hit) for e, hit in found if '"' in words or hit.snippet != e.name]
            self._show(unlisted, is_cut=len(found) == _MOST)

        if words:
            self._searching.run(keep_fresh(self._engine, refresh, gap=1))
        else:
            self._searching.cancel()
            self._show([], is_cut=False)

    def _show(self, found: list[tuple[Entry, Hit]], is_cut: bool) -> None:
        if found != self.found:
            current = self.current
            self.view.blockSignals(True)
            self.view.clear()
            self.found = found
            self.view.addItems([f"{e.name}: {hit.snippet}" for e, hit in found])
            hits = [hit for _, hit in found]
            if current and current[1] in hits:
                self.view.setCurrentRow(hits.index(current[1]))
            self.view.blockSignals(False)
            self.picked.emit()
        many = "the best " * is_cut + formats.count(len(found), "result")
        self.caption.setText(f"In the contents of {many}")
        self.searched.emit()


class _HitPainter(QStyledItemDelegate):
    def __init__(self, hits: HitList) -> None:
        super().__init__(hits)
        self._hits = hits

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 2 * GAP)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, hit = self._hits.found[index.row()]
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        bold = scaled(option.font, 1, QFont.Weight.DemiBold)
        painter.save()
        if selected:
            painter.fillRect(option.rect, option.palette.highlight())
        line = option.rect.adjusted(PAD, GAP, -PAD, 0)
        line.setHeight(option.fontMetrics.height())

        def write(
            text: str, font: QFont, tone: Tone, share: float = 1, marked: bool = False
        ) -> None:
            metrics = QFontMetrics(font)
            elide = Qt.TextElideMode.ElideLeft if share < 0.5 else Qt.TextElideMode.ElideRight
            text = metrics.elidedText(text.replace("\n", " "), elide, int(line.width() * share))
            width = metrics.horizontalAdvance(text)
            if marked:
                painter.fillRect(line.left(), line.top(), width, line.height(), tint(Tone.WARNING))
            painter.setFont(font)
            on_highlight = selected and not marked
            painter.setPen(
                option.palette.highlightedText().color() if on_highlight else colour(tone)
            )
            painter.drawText(line, Qt.TextFlag.TextSingleLine, text)
            line.setLeft(line.left() + width)

        write(entry.name, bold, Tone.NEUTRAL, 0.7)
        page = f"page {hit.page} · " if hit.page else ""
        write(f"  {page}{formats.date(entry.created_at)} · {entry.batch}", option.font, Tone.MUTED)
        line.setLeft(option.rect.left() + PAD)
        line.translate(0, line.height())
        write(hit.before, option.font, Tone.MUTED, 0.35)
        write(hit.match, bold, Tone.NEUTRAL, marked=True)
        write(hit.after, option.font, Tone.MUTED)
        painter.restore()
