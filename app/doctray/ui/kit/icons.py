"""Line icons, coloured when they are painted so that they follow the theme."""

from functools import cache, lru_cache

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer

from doctray.bundled import RESOURCES
from doctray.ui.kit.theme import Tone, colour


@cache
def icon(name: str, tone: Tone | None = None) -> QIcon:
    """`name` is a file in resources/icons, without its extension."""
    svg = (RESOURCES / "icons" / f"{name}.svg").read_bytes()
    return QIcon(_LineIcon(svg, tone or Tone.NEUTRAL))


@cache
def app_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icons" / "doctray.svg"))


class _LineIcon(QIconEngine):
    def __init__(self, svg: bytes, tone: Tone) -> None:
        super().__init__()
        self._svg = svg
        self._tone = tone

    def clone(self) -> QIconEngine:
        return _LineIcon(self._svg, self._tone)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        pixmap = self.scaledPixmap(rect.size(), mode, state, painter.device().devicePixelRatioF())
        side = min(rect.width(), rect.height())
        left, top = rect.x() + (rect.width() - side) // 2, rect.y() + (rect.height() - side) // 2
        painter.drawPixmap(left, top, pixmap)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        return self.scaledPixmap(size, mode, state, 1)

    def scaledPixmap(
        self, size: QSize, mode: QIcon.Mode, state: QIcon.State, scale: float
    ) -> QPixmap:
        palette = QGuiApplication.palette()
        if mode is QIcon.Mode.Disabled:
            ink = palette.color(QPalette.ColorGroup.Disabled, QPalette.ColorRole.WindowText)
        elif mode is QIcon.Mode.Selected:
            ink = palette.color(QPalette.ColorRole.HighlightedText)
        else:
            ink = colour(self._tone)
        return _drawn(self._svg, ink.name(), max(1, min(size.width(), size.height())), scale)


@lru_cache(maxsize=512)
def _drawn(svg: bytes, ink: str, side: int, scale: float) -> QPixmap:
    pixmap = QPixmap(QSize(side, side) * scale)
    pixmap.fill(Qt.GlobalColor.transparent)
    # The set's own stroke looks heavy beside text, and heavier still when large.
    stroke = b'stroke-width="1.75"' if side <= 32 else b'stroke-width="1.25"'
    inked = svg.replace(b"currentColor", ink.encode()).replace(b'stroke-width="2"', stroke)
    with QPainter(pixmap) as painter:
        QSvgRenderer(inked).render(painter)
    pixmap.setDevicePixelRatio(scale)
    return pixmap
