"""DocTray outside its window: the tray icon, and desktop notifications."""

import asyncio
import html
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPen
from PySide6.QtWidgets import QApplication, QMenu, QSystemTrayIcon, QWidget

from doctray.ui.kit.icons import app_icon
from doctray.ui.kit.tasks import spawn

_SIDE = 64


class Presence(QObject):
    notified = Signal(str, str)

    def __init__(
        self, window: QWidget, actions: Sequence[QAction], on_open: Callable[[], None]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._menu = QMenu(window)
        self._state = self._menu.addAction("")
        self._state.setEnabled(False)
        self._menu.addAction("Open DocTray", on_open)
        self._menu.addActions(actions)
        self._drawn: tuple[int | None, bool] | None = None
        self.tray = QSystemTrayIcon(app_icon(), self)
        self.tray.setContextMenu(self._menu)
        self.tray.activated.connect(
            lambda why: None if why is QSystemTrayIcon.ActivationReason.Context else on_open()
        )
        self.tray.messageClicked.connect(on_open)

    @property
    def has_tray(self) -> bool:
        return QSystemTrayIcon.isSystemTrayAvailable()

    def show_state(self, text: str, share_done: float | None, warning: bool) -> None:
        look = (None if share_done is None else round(share_done * 20), warning)
        if look != self._drawn:
            self._drawn = look
            self.tray.setIcon(_icon(share_done, warning))
        if text != self._state.text():
            self._state.setText(text)
            self.tray.setToolTip(f"DocTray: {text}")
        if not self.tray.isVisible() and self.has_tray:
            self.tray.show()

    def notify(self, title: str, text: str) -> None:
        self.notified.emit(title, text)
        QApplication.alert(self._window)
        spawn(self._notify(title, text), self._window)

    async def _notify(self, title: str, text: str) -> None:
        # GNOME has notifications and no tray, and Qt offers them only through one.
        sent = sys.platform == "linux" and await asyncio.to_thread(_notify_over_dbus, title, text)
        if not sent and self.has_tray:
            self.tray.showMessage(title, text, app_icon())


def _notify_over_dbus(title: str, text: str) -> bool:
    from jeepney import DBusAddress, MessageType, new_method_call
    from jeepney.io.blocking import open_dbus_connection

    name = "org.freedesktop.Notifications"
    service = DBusAddress("/org/freedesktop/Notifications", name, name)
    body: tuple[object, ...] = (
        "DocTray",
        0,
        "doctray",
        title,
        html.escape(text, quote=False),
        [],
        {},
        -1,
    )
    with suppress(OSError, KeyError, ValueError, RuntimeError), open_dbus_connection() as bus:
        reply = bus.send_and_get_reply(
            new_method_call(service, "Notify", "susssasa{sv}i", body), timeout=3
        )
        return bool(reply.header.message_type is MessageType.method_return)
    return False


def _icon(share_done: float | None, warning: bool) -> QIcon:
    """The app's icon with a badge: a pie for progress, or a mark for a deadline or a problem."""
    pixmap = app_icon().pixmap(_SIDE, _SIDE).scaled(_SIDE, _SIDE)
    pixmap.setDevicePixelRatio(1)
    badge = QRectF(28, 28, 34, 34)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor("#1c1f24"), 2))
        if warning:
            painter.setBrush(QColor("#f5b014"))
            painter.drawEllipse(badge)
            painter.setPen(QPen(QColor("#1c1f24"), 5, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(45, 36, 45, 46)
            painter.drawPoint(45, 54)
        elif share_done is not None:
            painter.setBrush(QColor("white"))
            painter.drawEllipse(badge)
            painter.setBrush(QColor("#22b35e"))
            painter.drawPie(badge, 90 * 16, -round(share_done * 360 * 16))
    return QIcon(pixmap)
