"""Someone at the real window, on a desk's real engine."""

import asyncio

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextEdit

from doctray.ui.dialogs.send_sheet import SendSheet
from doctray.ui.window.frame import Frame
from doctray.ui.window.job_model import Column
from doctray.ui.window.window import Window
from tests.ui.acting import appears, words
from tests.waiting import until


def choose(box, text):
    """Pick the entry of a combo box that starts like this."""
    index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
    assert index >= 0, f"{text!r} is not among {[box.itemText(n) for n in range(box.count())]}"
    box.setCurrentIndex(index)
    box.activated.emit(index)


class Analyst:
    def __init__(self, desk):
        self.desk = desk
        self.notifications = []

    @classmethod
    def at(cls, window):
        """At a window that the program itself has opened."""
        analyst = cls(None)
        analyst._sit_at(window)
        return analyst

    def _sit_at(self, window):
        self.window, self.frame, self.work = window, window.frame, window.workspace
        window.presence.notified.connect(lambda *said: self.notifications.append(said))

    async def open(self):
        self._sit_at(Window(self.desk.engine, Frame(self.desk.home)))
        self._running = asyncio.create_task(self.window.run())
        self.frame.come_forward()
        await until(lambda: self.window.state.text() and self.frame.isActiveWindow())

    async def take_the_keyboard(self):
        """With no window manager, nothing gives it back when a dialog closes."""
        self.frame.activateWindow()
        await until(self.frame.isActiveWindow)

    async def close(self):
        self.window.done.set()
        await self._running
        self.frame.deleteLater()

    def drop(self, *items):
        """Paths and links, or a whole `QMimeData`."""
        mime = items[0]
        if not isinstance(mime, QMimeData):
            mime = QMimeData()
            mime.setUrls([QUrl(i) if isinstance(i, str) else QUrl.fromLocalFile(i) for i in items])
        held = (Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        how = (Qt.DropAction.CopyAction, mime, *held)
        QApplication.sendEvent(self.frame, QDragEnterEvent(QPointF(300, 300), *how))
        QApplication.sendEvent(self.frame, QDropEvent(QPointF(300, 300), *how))

    async def sheet(self, account=None, recipe=None, seconds=20):
        """The send sheet, once it knows all about the drop."""
        sheet = await appears(SendSheet)
        await until(lambda: sheet.groups and "Looking" not in sheet.summary.text(), seconds)
        for box, text in ((sheet.account, account), (sheet.recipe, recipe)):
            if text:
                choose(box, text)
        return sheet

    async def send(self, *items, account=None, recipe=None, seconds=20):
        if items:
            self.drop(*items)
        sheet = await self.sheet(account, recipe, seconds)
        QTest.keyClick(sheet, Qt.Key.Key_Return)
        batch = await until(lambda: sheet.batch, seconds)
        entries = self.work.jobs.model
        await until(lambda: {entry.batch_id for entry in entries.entries} == {batch.id})
        return batch

    def column(self, column):
        model = self.work.jobs.model
        return [model.index(row, column).data() for row in range(model.rowCount())]

    @property
    def names(self):
        return self.column(Column.NAME)

    @property
    def statuses(self):
        return self.column(Column.STATUS)

    @property
    def results(self):
        return self.column(Column.RESULT)

    async def all_saved(self, count):
        await until(lambda: [text[:5] for text in self.results] == ["Saved"] * count)

    async def select(self, name):
        await until(lambda: name in self.names)
        view = self.work.jobs.view
        index = view.model().index(self.names.index(name), 0)
        view.scrollTo(index)
        QTest.mouseClick(
            view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(index).center()
        )

    async def go_to(self, text):
        sidebar = self.work.sidebar
        await until(lambda: text in [line.text for line in sidebar.lines])
        sidebar.setCurrentRow([line.text for line in sidebar.lines].index(text))

    def badge(self, text):
        return next(line.badge for line in self.work.sidebar.lines if line.text == text)

    def command(self, text):
        """Choose it from the menus."""
        (command,) = {
            action
            for menu in self.frame.menuBar().actions()
            for action in menu.menu().actions()
            if action.text().replace("&", "") == text
        }
        assert command.isEnabled(), f"{text!r} is disabled"
        command.trigger()

    @property
    def pane(self):
        """All the text in the detail pane."""
        details = self.work.details
        views = [view.toPlainText() for view in details.findChildren(QTextEdit) if view.isVisible()]
        return "\n".join([words(details), *views])

    @property
    def banners(self):
        return words(self.window.banners)
