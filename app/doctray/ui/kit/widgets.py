"""Small shared pieces. None of them ever reads its text as markup."""

import html
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QIcon, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from doctray.ui.kit.icons import icon
from doctray.ui.kit.theme import GAP, ICON_SIZE, MARGIN, PAD, RADIUS, Tone, colour, scaled, tint

_NOTICE_ICONS = {Tone.GOOD: "circle-check", Tone.WARNING: "alert-triangle", Tone.BAD: "circle-x"}


def tooltip(text: str) -> str:
    """For `setToolTip`, which otherwise guesses whether its text is markup."""
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def literal(text: str) -> str:
    """For buttons, tabs and menus, which read "&" as the mark of a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    def __init__(self, text: str = "", tone: Tone | None = None) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.set_tone(tone)

    def set_tone(self, tone: Tone | None) -> None:
        self._tone = tone
        palette = QPalette()
        if tone:
            palette.setColor(QPalette.ColorRole.WindowText, colour(tone))
            palette.setColor(QPalette.ColorRole.Text, colour(tone))
        self.setPalette(palette)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        recoloured = event.type() is QEvent.Type.PaletteChange and self._tone
        if recoloured and self.palette().windowText().color() != colour(recoloured):
            self.set_tone(self._tone)


class ElidingLabel(Label):
    """One line that gives way to its neighbours; the whole text is in its tooltip."""

    def __init__(
        self,
        text: str = "",
        tone: Tone | None = None,
        mode: Qt.TextElideMode = Qt.TextElideMode.ElideMiddle,
    ) -> None:
        super().__init__(text, tone)
        self._mode = mode

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), self._mode, room.width() + 1)
        with QPainter(self) as painter:
            painter.drawText(room, self.alignment(), shown)


def label(
    text: str = "", tone: Tone | None = None, wrap: bool = False, selectable: bool = False
) -> Label:
    made = Label(text, tone)
    made.setWordWrap(wrap)
    if selectable:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def heading(text: str = "", scale: float = 1.25) -> Label:
    made = Label(text)
    made.setFont(scaled(made.font(), scale, QFont.Weight.DemiBold))
    return made


def button(text: str, on_click: Callable[[], object], icon_name: str = "") -> QPushButton:
    """A button that doesn't take Enter away from its dialog's default one."""
    made = QPushButton(text)
    if icon_name:
        made.setIcon(icon(icon_name))
    made.setAutoDefault(False)
    made.clicked.connect(lambda: on_click())
    return made


def tool_button(
    icon_name: str, name: str, on_click: Callable[[], object], keys: str = ""
) -> QToolButton:
    """An icon alone. `keys` is only shown in the tooltip; whoever owns the shortcut binds it."""
    made = QToolButton()
    made.setIcon(icon(icon_name))
    made.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
    made.setAutoRaise(True)
    made.setAccessibleName(name)
    native = QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(f"{name} ({native})" if keys else name)
    made.clicked.connect(lambda: on_click())
    return made


def row(*parts: QWidget | QLayout | None, spacing: int = GAP, margin: int = 0) -> QHBoxLayout:
    """Side by side. `None` is a stretch."""
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: QWidget | QLayout | None, spacing: int = GAP, margin: int = 0) -> QVBoxLayout:
    """One above the other. `None` is a stretch."""
    return _filled(QVBoxLayout(), parts, spacing, margin)


_Box = TypeVar("_Box", bound=QBoxLayout)


def _filled(
    box: _Box, parts: Sequence[QWidget | QLayout | None], spacing: int, margin: int
) -> _Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


class IconView(QWidget):
    """Unlike a label with a pixmap, it follows the theme and the screen's scale."""

    def __init__(self, picture: QIcon, size: int = ICON_SIZE) -> None:
        super().__init__()
        self._picture = picture
        self.setFixedSize(size, size)

    def set_icon(self, picture: QIcon) -> None:
        self._picture = picture
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._picture.paint(painter, self.rect())


class EmptyState(QWidget):
    """What an empty view is for, and what to do next."""

    def __init__(
        self, icon_name: str, title: str, hint: str = "", buttons: Sequence[QAbstractButton] = ()
    ) -> None:
        super().__init__()
        self._picture = IconView(QIcon(), 48)
        self.title = heading()
        self.hint = label(tone=Tone.MUTED)
        for text in (self.title, self.hint):
            text.setWordWrap(True)
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        actions = row(None, *buttons, None)
        actions.setContentsMargins(0, GAP, 0, 0)
        middle = column(None, row(None, self._picture, None), self.title, self.hint, actions, None)
        page = row(None, middle, None, margin=MARGIN, spacing=0)
        page.setStretch(1, 6)
        self.setLayout(page)
        self.say(icon_name, title, hint)

    def say(self, icon_name: str, title: str, hint: str = "") -> None:
        self._picture.set_icon(icon(icon_name, Tone.MUTED))
        self.title.setText(title)
        self.hint.setText(hint)
        self.setAccessibleName(title)


class Notice(QWidget):
    """A tinted strip. It hides itself while it has nothing to say."""

    def __init__(
        self, text: str = "", tone: Tone = Tone.ACCENT, buttons: Sequence[QAbstractButton] = ()
    ) -> None:
        super().__init__()
        self._tone = tone
        self._picture = IconView(QIcon())
        self._label = label(wrap=True, selectable=True)
        strip = row(self._picture, self._label, *buttons)
        strip.setStretch(1, 1)
        strip.setContentsMargins(PAD, GAP, GAP, GAP)
        self.setLayout(strip)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.say(text)

    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, tone: Tone | None = None) -> None:
        self._tone = tone or self._tone
        self._picture.set_icon(icon(_NOTICE_ICONS.get(self._tone, "info-circle"), self._tone))
        self._label.setText(text)
        self.setAccessibleName(text)
        # Showing it before it has a parent would open it as a window.
        if not text or self.parentWidget():
            self.setVisible(bool(text))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(tint(self._tone))
            painter.drawRoundedRect(QRectF(self.rect()), RADIUS, RADIUS)
