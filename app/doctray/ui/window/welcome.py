"""The drop area of a first start, and the one that appears under a drag."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from doctray.ui.kit.icons import app_icon
from doctray.ui.kit.theme import GAP, MARGIN, RADIUS, Tone, colour, hairline, tint
from doctray.ui.kit.widgets import IconView, column, heading, label, row
from doctray.ui.window.actions import ActionButton


class DropArea(QWidget):
    def __init__(
        self, title: str, hint: str, actions: Sequence[QAction] = (), lit: bool = False
    ) -> None:
        super().__init__()
        self._lit = lit
        self.buttons = [ActionButton(offered) for offered in actions]
        for offered in self.buttons:
            offered.setMinimumSize(150, 34)
        texts = (heading(title, 1.7), label(hint, Tone.MUTED))
        for text in texts:
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        choices = row(None, *self.buttons, None)
        choices.setContentsMargins(0, MARGIN, 0, 0)
        self.setLayout(
            column(None, row(None, IconView(app_icon(), 88), None), *texts, choices, None)
        )
        self.setAccessibleName(title)
        if self.buttons:
            self.setFocusProxy(self.buttons[0])

    def paintEvent(self, event: QPaintEvent) -> None:
        inset = GAP if self._lit else 2 * MARGIN
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                QPen(colour(Tone.ACCENT) if self._lit else hairline(), 2, Qt.PenStyle.DashLine)
            )
            painter.setBrush(tint(Tone.ACCENT) if self._lit else self.palette().base())
            area = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
            painter.drawRoundedRect(area, 2 * RADIUS, 2 * RADIUS)
