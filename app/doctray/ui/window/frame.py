"""The top-level window: its size and place, closing, and taking drops. It needs no engine."""

from PySide6.QtCore import (
    QByteArray,
    QDeadlineTimer,
    QEventLoop,
    QMimeData,
    QSettings,
    Qt,
    Signal,
)
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow

from doctray.store.home import Home
from doctray.ui.kit.screen import fit_to_screen
from doctray.ui.kit.theme import Scheme, set_scheme


class Frame(QMainWindow):
    close_asked = Signal()
    drag_hovers = Signal(bool)
    dropped = Signal(QMimeData)

    def __init__(self, home: Home) -> None:
        super().__init__()
        self.memory = QSettings(str(home.data / "window.ini"), QSettings.Format.IniFormat)
        set_scheme(self.scheme)
        self.setWindowTitle("DocTray")
        self.setMinimumSize(860, 480)
        self.resize(1280, 780)
        fit_to_screen(self)
        self.restoreGeometry(self.recall("geometry"))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCentralWidget(QLabel("Opening…", alignment=Qt.AlignmentFlag.AlignCenter))

    @property
    def scheme(self) -> Scheme:
        schemes: dict[object, Scheme] = {"light": "light", "dark": "dark"}
        return schemes.get(self.memory.value("scheme"), "system")

    @scheme.setter
    def scheme(self, scheme: Scheme) -> None:
        self.memory.setValue("scheme", scheme)
        set_scheme(scheme)

    def recall(self, name: str) -> QByteArray:
        value = self.memory.value(name)
        return value if isinstance(value, QByteArray) else QByteArray()

    def show_at_once(self) -> None:
        """Before there is an event loop. A window manager takes a moment to put it on screen."""
        self.show()
        deadline = QDeadlineTimer(250)
        while not self.windowHandle().isExposed() and not deadline.hasExpired():
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        self.repaint()

    def come_forward(self) -> None:
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.show()
        self.raise_()
        self.activateWindow()

    def closeEvent(self, event: QCloseEvent) -> None:
        # Logging out can't wait for an answer, and the ledger is safe at any moment.
        event.setAccepted(QApplication.instance().isSavingSession())  # type: ignore[union-attr]
        if not event.isAccepted():
            self.close_asked.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None:
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would delete the original.
            event.accept()
            self.drag_hovers.emit(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.drag_hovers.emit(False)

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.drag_hovers.emit(False)
        self.dropped.emit(event.mimeData())
