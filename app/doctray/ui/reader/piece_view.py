"""One piece of a Markdown result, laid out at its full height."""

import re
from collections.abc import Iterable, Sequence

from PySide6.QtCore import QEvent, QPoint, Qt, QUrl, Signal
from PySide6.QtGui import (
    QDesktopServices,
    QGuiApplication,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextCursor,
    QTextOption,
    QTextTable,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QTextBrowser, QTextEdit, QWidget

from doctray.ui.kit.theme import PAD, Tone, colour, hairline, tint
from doctray.ui.kit.widgets import tooltip
from doctray.ui.reader.markup import DIVIDER, LINK_SCHEMES, Rendition
from doctray.ui.reader.pieces import Span

_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")


def as_qt_counts(text: str) -> str:
    """Qt's positions count an emoji as two characters, so each is written twice."""
    return _BEYOND_16_BITS.sub(r"\g<0>\g<0>", text)


class PieceView(QTextBrowser):
    clicked = Signal()
    restyled = Signal()

    def __init__(self, index: int, rendition: Rendition, parent: QWidget) -> None:
        super().__init__(parent)
        self.hide()
        self.index = index
        self._rendition = rendition
        self._marks: dict[str, list[QTextEdit.ExtraSelection]] = {}
        self.setAccessibleName(f"Part {index + 1}")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setLineWrapMode(QTextEdit.LineWrapMode.FixedPixelWidth)
        # A wide table scrolls sideways rather than break its numbers in two.
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self.setOpenLinks(False)
        self.anchorClicked.connect(self._open_link)
        self.highlighted.connect(self._name_link)
        self.document().setDocumentMargin(0)
        self.document().setLayoutEnabled(False)  # Until `fit` says how wide.
        self._fill()

    def fit(self, width: int) -> None:
        if width != self.lineWrapColumnOrWidth():
            self.setLineWrapColumnOrWidth(width)
        self.document().setLayoutEnabled(True)
        size = self.document().size().toSize()
        # A full-width table comes out a pixel or two over, which is not worth a scroll bar.
        self.resize(width if size.width() <= width + 2 else size.width(), size.height() + PAD)

    def spans_of(self, phrase: str) -> list[Span]:
        pattern = r"\s+".join(map(re.escape, as_qt_counts(phrase).split()))
        return (
            [m.span() for m in re.finditer(pattern, self.prose, re.IGNORECASE)] if pattern else []
        )

    def point_at(self, position: int) -> QPoint:
        return self.cursorRect(self._cursor((position, position))).topLeft()

    def mark(self, purpose: str, spans: Iterable[Span], look: QTextCharFormat) -> None:
        marks = self._marks[purpose] = []
        for span in spans:
            mark = QTextEdit.ExtraSelection()
            mark.cursor, mark.format = self._cursor(span), look
            marks.append(mark)
        self.setExtraSelections(
            [mark for name in sorted(self._marks) for mark in self._marks[name]]
        )

    def tables(self) -> Sequence[QTextTable]:
        return [f for f in self.document().rootFrame().childFrames() if isinstance(f, QTextTable)]

    def loadResource(self, kind: int, name: QUrl | str) -> QImage:
        # Qt reads the name from disk itself unless it is given something.
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return self._rendition.pictures.get(QUrl(name).toString(), blank)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            painter.setPen(hairline())
            for _, position in self.dividers:
                caption = self.cursorRect(self._cursor((position, position)))
                reach, y = caption.left() - PAD, caption.center().y() + 1
                painter.drawLine(0, y, reach, y)
                right = self.lineWrapColumnOrWidth()
                painter.drawLine(right - reach, y, right, y)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if event.button() is Qt.MouseButton.RightButton and not self.textCursor().hasSelection():
            self.setTextCursor(self.cursorForPosition(event.position().toPoint()))
        self.clicked.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and self.isVisible():
            self._fill()
            self.restyled.emit()

    def _fill(self) -> None:
        self.document().setDefaultStyleSheet(_style_sheet(self.font().pointSizeF()))
        self.setHtml(self._rendition.html)
        text = as_qt_counts(self.toPlainText())
        self.dividers = [(int(match[1]), match.start()) for match in DIVIDER.finditer(text)]
        self.prose = DIVIDER.sub(lambda match: " " * len(match[0]), text)

    def _cursor(self, span: Span) -> QTextCursor:
        cursor = QTextCursor(self.document())
        cursor.setPosition(span[0])
        cursor.setPosition(span[1], QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _open_link(self, url: QUrl) -> None:
        if url.scheme() in LINK_SCHEMES:
            QDesktopServices.openUrl(url)

    def _name_link(self, url: QUrl) -> None:
        self.setToolTip(tooltip(url.toDisplayString()))


def _style_sheet(points: float) -> str:
    muted, ground = colour(Tone.MUTED).name(), tint(Tone.NEUTRAL).name()
    # A table's lines are its background showing between cells: borders take Qt twice as long.
    return f"""
        p {{ margin-top: 5px; margin-bottom: 5px }}
        h1, h2, h3, h4, h5, h6 {{ font-weight: 600; margin-top: 14px; margin-bottom: 5px }}
        h1 {{ font-size: x-large }}
        h2 {{ font-size: large }}
        h3, h4, h5, h6 {{ font-size: medium }}
        a {{ color: {colour(Tone.ACCENT).name()} }}
        table {{ border-collapse: separate; background-color: {hairline().name()} }}
        table {{ margin-top: 6px; margin-bottom: 6px }}
        td {{ background-color: {QGuiApplication.palette().base().color().name()} }}
        th {{ background-color: {ground}; font-weight: 600; text-align: left }}
        pre {{ background-color: {ground}; white-space: pre-wrap }}
        blockquote, .aside, .page {{ color: {muted} }}
        .page {{ font-size: {points * 0.9:.1f}pt; margin-top: 16px; margin-bottom: 10px }}
    """
