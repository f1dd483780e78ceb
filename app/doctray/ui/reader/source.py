"""The source page beside a result, with the cited place marked."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from PySide6.QtCore import QRectF, Qt, QUrl, Signal
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QHideEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QResizeEvent,
    QShortcut,
    QShowEvent,
)
from PySide6.QtWidgets import QScrollArea, QWidget

from doctray.model.results import Box, Place
from doctray.ui.kit import formats
from doctray.ui.kit.tasks import Latest
from doctray.ui.kit.theme import PAD, TIGHT, Tone, hairline
from doctray.ui.kit.widgets import EmptyState, Notice, button, column, label, row, tool_button
from doctray.ui.reader.pictures import Original, Sheet, Unviewable, draw_page

_ZOOMS = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0)  # Of the width that fits.

# One thread: PDFium has a single lock, and a second would wait for it holding the interpreter's.
_drawing = ThreadPoolExecutor(1, "source-pages")


class SourceView(QWidget):
    page_turned = Signal(int)  # By the user.

    def __init__(self) -> None:
        super().__init__()
        self._original: Original | None = None
        self._page = 1
        self._places: Sequence[Place] = ()
        self._zoom = _ZOOMS.index(1.0)
        self._needs_scroll = False
        self._latest = Latest(self)

        self.paper = _Paper()
        self._area = QScrollArea(alignment=Qt.AlignmentFlag.AlignHCenter)
        self._area.setAccessibleName("Source page")
        self._area.setBackgroundRole(QPalette.ColorRole.Window)
        self._area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._area.setWidget(self.paper)
        self._warning = Notice(tone=Tone.WARNING)
        self._open_button = button("Open in another app", self._open, "external-link")
        self._empty = EmptyState("file-off", "", buttons=[self._open_button])
        self._empty.hide()
        self._position = label(tone=Tone.MUTED)
        self._back = self._tool("chevron-left", "Previous page", lambda: self._turn(-1), "Alt+PgUp")
        self._on = self._tool("chevron-right", "Next page", lambda: self._turn(1), "Alt+PgDown")
        self._out = self._tool("zoom-out", "Zoom out", lambda: self._zoom_by(-1), "Ctrl+-")
        self._in = self._tool("zoom-in", "Zoom in", lambda: self._zoom_by(1), "Ctrl+=")
        self._elsewhere = tool_button("external-link", "Open the source in another app", self._open)
        tools = (self._back, self._position, self._on, self._out, self._in, self._elsewhere)
        self.tools = QWidget()  # For the owner to place in its own bar.
        self.tools.setLayout(row(*tools, spacing=0))
        self.tools.hide()
        self.setLayout(column(self._warning, self._area, self._empty, spacing=TIGHT))
        self.setMinimumWidth(260)

    def set_original(self, original: Original | None) -> None:
        self._original = original
        self.paper.show_sheet(None)
        self._position.setText("")
        self._warning.say("")
        self._go(1, ())

    def show_page(self, number: int) -> None:
        if number != self._page:
            self._go(number, self._places)

    def show_places(self, places: Sequence[Place]) -> None:
        self._go(next((place.page for place in places if place.page), self._page), places)

    def showEvent(self, event: QShowEvent) -> None:
        self._redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._latest.cancel()
        self.tools.hide()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._redraw()

    def _tool(self, icon: str, name: str, act: Callable[[], None], keys: str) -> QWidget:
        tool = tool_button(icon, name, act, keys)
        QShortcut(keys, tool, act)
        return tool

    def _go(self, page: int, places: Sequence[Place]) -> None:
        self._page, self._places, self._needs_scroll = page, places, True
        self._redraw()

    def _turn(self, by: int) -> None:
        self.show_page(self._page + by)
        self.page_turned.emit(self._page)

    def _zoom_by(self, by: int) -> None:
        self._zoom += by
        self._out.setEnabled(self._zoom > 0)
        self._in.setEnabled(self._zoom < len(_ZOOMS) - 1)
        self._needs_scroll = bool(self.paper.boxes)
        self._redraw()

    def _open(self) -> None:
        if self._original and self._original.path:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._original.path))

    def _redraw(self) -> None:
        self._latest.cancel()
        if self._original and self.isVisible():
            self._latest.run(self._draw(self._original))

    async def _draw(self, original: Original) -> None:
        frame = self._area.verticalScrollBar().sizeHint().width() + 2 * self._area.frameWidth()
        width = round((self.width() - frame - 2 * PAD) * _ZOOMS[self._zoom])
        pixels = round(width * self.devicePixelRatioF())
        drawn = await asyncio.get_running_loop().run_in_executor(
            _drawing, draw_page, original, self._page, self._places, pixels
        )
        self._area.setVisible(isinstance(drawn, Sheet))
        self.tools.setVisible(isinstance(drawn, Sheet))
        self._empty.setVisible(isinstance(drawn, Unviewable))
        if isinstance(drawn, Unviewable):
            self._empty.say("file-off", drawn.title, drawn.hint)
            self._open_button.setVisible(drawn.can_open)
            return
        self._page = drawn.number
        self._warning.say(drawn.warning)
        self._position.setText(f"Page {formats.number(drawn.number)} of {formats.number(drawn.of)}")
        self._back.setEnabled(drawn.number > 1)
        self._on.setEnabled(drawn.number < drawn.of)
        self._elsewhere.setVisible(original.path is not None)
        self.paper.show_sheet(drawn, width)
        if self._needs_scroll:
            self._needs_scroll = False
            spot = self.paper.rect_of(drawn.boxes[0] if drawn.boxes else (0, 0, 0, 0)).center()
            room = self._area.viewport().size() / 3
            self._area.ensureVisible(int(spot.x()), int(spot.y()), room.width(), room.height())


class _Paper(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.sheet: Sheet | None = None

    @property
    def boxes(self) -> list[Box]:
        return self.sheet.boxes if self.sheet else []

    def show_sheet(self, sheet: Sheet | None, width: int = 0) -> None:
        self.sheet = sheet
        height = round(width * sheet.image.height() / sheet.image.width()) if sheet else 0
        self.resize(width + 2 * PAD, height + 2 * PAD)
        self.update()

    def rect_of(self, box: Box) -> QRectF:
        left, top, right, bottom = (max(0.0, min(side, 1.0)) for side in box)
        width, height = self.width() - 2 * PAD, self.height() - 2 * PAD
        return QRectF(
            PAD + left * width, PAD + top * height, (right - left) * width, (bottom - top) * height
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.sheet:
            return
        page = self.rect_of((0, 0, 1, 1))
        with QPainter(self) as painter:
            painter.fillRect(page.adjusted(-1, -1, 1, 1), hairline())
            painter.fillRect(page, Qt.GlobalColor.white)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(page, self.sheet.image)
            # Paper is white in every theme, so the mark doesn't follow the palette.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("#e8710a"), 2))
            painter.setBrush(QColor(255, 200, 40, 70))
            for box in self.sheet.boxes:
                painter.drawRoundedRect(self.rect_of(box).adjusted(-3, -3, 3, 3), 3, 3)
