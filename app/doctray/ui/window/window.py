"""Puts the window's parts into its frame, and keeps it open until the user quits."""

import asyncio

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from doctray.engine.engine import Engine
from doctray.model.rows import Batch, Sort, SortBy
from doctray.ui.desktop.presence import Presence
from doctray.ui.kit import formats
from doctray.ui.kit.dialogs import confirm
from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import spawn, stop_tasks
from doctray.ui.kit.theme import GAP, Tone
from doctray.ui.kit.widgets import column, label
from doctray.ui.window.actions import action
from doctray.ui.window.adding import Adding
from doctray.ui.window.banners import Banners
from doctray.ui.window.frame import Frame
from doctray.ui.window.job_commands import JobCommands
from doctray.ui.window.live import keep_fresh
from doctray.ui.window.managing import Managing
from doctray.ui.window.menus import Menus
from doctray.ui.window.results_commands import ResultsCommands
from doctray.ui.window.scope_bar import reviewable
from doctray.ui.window.watch import Watch
from doctray.ui.window.welcome import DropArea
from doctray.ui.window.workspace import Workspace

_TYPING_PAUSE_MS = 150


class Window:
    def __init__(self, engine: Engine, frame: Frame) -> None:
        self.engine = engine
        self.frame = frame
        self.done = asyncio.Event()
        self._is_asking = False
        self.manage = Managing(engine, frame)
        self.adding = Adding(engine, frame, self._on_sent)
        self.commands = JobCommands(engine, frame, self.adding.offer)
        self.banners = Banners(engine, self.manage.edit_account, self.manage.settings)
        self.results = ResultsCommands(engine, frame, self.banners)
        self.review = action(
            frame, "Revie&w doubtful fields…", self._review, "list-check", "Ctrl+Shift+R"
        )
        self.fill_window = action(frame, "Fill the &window", self._fill, "arrows-maximize", "F11")
        self.fill_window.setCheckable(True)
        self._escape = QShortcut(Qt.Key.Key_Escape, frame, self._show_the_table)
        self._escape.setEnabled(False)
        self.workspace = Workspace(
            engine, self.commands, self.review, self.fill_window, self.manage.edit_account
        )
        self.search_box = self._search_box()
        self.menus = menus = Menus(self)
        self.presence = Presence(frame, [menus.quit], frame.come_forward)
        self._watch = Watch(engine, self.presence)

        self.welcome = DropArea(
            "Drop files, folders or links here",
            "PDF, DOCX, XLSX, PPTX, HTML, CSV and text are read on this computer.\n"
            "Add an account to read scans and to extract fields.",
            [menus.sample, menus.add_account],
        )
        self._under_drag = DropArea("Drop to add", "Nothing is sent until you say so.", lit=True)
        self._pages = QStackedWidget()
        for page in (self.workspace, self.welcome, self._under_drag):
            self._pages.addWidget(page)
        self._usual_page: QWidget = self.workspace
        self.state = label(tone=Tone.MUTED)
        self.state.setContentsMargins(GAP, 0, GAP, 0)
        frame.statusBar().addWidget(self.state)
        frame.drag_hovers.connect(self._on_drag)
        frame.dropped.connect(self.adding.take)
        frame.close_asked.connect(lambda: spawn(self._close(), frame))
        self._recall_layout()

    async def run(self) -> None:
        await self._refresh()
        central = QWidget()
        central.setLayout(layout := column(self.banners, self._pages, spacing=0))
        layout.setStretch(1, 1)
        self.frame.setCentralWidget(central)
        (self.workspace.jobs if self._usual_page is self.workspace else self.welcome).setFocus()
        spawn(keep_fresh(self.engine, self._refresh), central)
        await self.engine.attend()
        try:
            await self.done.wait()
        finally:
            self._remember_layout()
            self.frame.hide()
            self.presence.tray.hide()
            await stop_tasks()

    def receive(self, items: list[str]) -> None:
        """From the command line, or from a second launch."""
        self.frame.come_forward()
        spawn(self.adding.offer(items), self.frame)

    def begin_search(self) -> None:
        self.search_box.setFocus()
        self.search_box.selectAll()

    def begin_find(self) -> None:
        if not self.workspace.details.begin_find():
            self.begin_search()

    async def export_shown(self) -> None:
        title = self.workspace.scope_bar.title.text()
        await self.results.export(await self.workspace.shown(), title)

    async def export_chosen(self) -> None:
        await self.results.export(self.commands.chosen.selection, "Selection")

    async def quit(self) -> None:
        if self._is_asking:
            return
        self._is_asking = True
        try:
            if left := await self._what_would_be_left():
                self.frame.come_forward()
            if not left or await confirm(self.frame, "Quit DocTray?", left, "Quit"):
                self.done.set()
        finally:
            self._is_asking = False

    async def _what_would_be_left(self) -> str:
        loss, due = await self.engine.accounts.loss(), await self.engine.expiry.at_risk()
        said = []
        if loss.unfinished:
            said.append(
                f"Unfinished: {formats.count(loss.unfinished, 'job')}. They carry on when DocTray "
                "next runs. A service keeps results for a limited time, often 7 days."
            )
        if due.soonest:
            until = formats.moment(due.soonest)
            said.append(
                f"Not saved: {formats.count(due.count, 'result')}. The first is kept until {until}."
            )
        elif loss.unsaved:
            said.append(f"Not saved: {formats.count(loss.unsaved, 'result')}.")
        return "\n\n".join(said)

    async def _close(self) -> None:
        if not (self.presence.has_tray and self.engine.settings.stay_in_tray):
            return await self.quit()
        self.frame.hide()
        if not self.frame.memory.contains("told_of_tray"):
            self.frame.memory.setValue("told_of_tray", True)
            self.presence.notify(
                "DocTray is still running", "It saves results from the tray. Quit it there."
            )

    async def _refresh(self) -> None:
        overview = await self.engine.rows.overview()
        self.workspace.sidebar.show_overview(overview)
        self.workspace.filters.offer_accounts()
        self.banners.show_overview(overview)
        self._usual_page = self.workspace if overview.tally.total else self.welcome
        self._on_drag(self._pages.currentWidget() is self._under_drag)
        self.menus.export.setEnabled(overview.tally.total > 0)
        self.state.setText(await self._watch.look_at(overview))

    def _on_drag(self, hovering: bool) -> None:
        self._pages.setCurrentWidget(self._under_drag if hovering else self._usual_page)

    def _on_sent(self, batch: Batch) -> None:
        self._watch.expect(batch.id)
        self.banners.dismiss_announcement()
        self._usual_page = self.workspace
        self._on_drag(False)
        self._show_the_table()
        self.workspace.show_batch(batch)

    async def _review(self) -> None:
        await self.results.review(await self.workspace.shown(reviewable))

    def _show_the_table(self) -> None:
        if self.fill_window.isChecked():
            self.fill_window.trigger()

    def _fill(self) -> None:
        fill = self.fill_window.isChecked()
        self._escape.setEnabled(fill)
        self.fill_window.setIcon(icon("arrows-minimize" if fill else "arrows-maximize"))
        self.workspace.fill_with_details(fill)

    def _search_box(self) -> QLineEdit:
        box = QLineEdit(
            placeholderText="Search names and contents", clearButtonEnabled=True, maxLength=500
        )
        box.setAccessibleName("Search names and contents")
        box.addAction(icon("search", Tone.MUTED), QLineEdit.ActionPosition.LeadingPosition)
        box.setMinimumWidth(220)
        box.setMaximumWidth(420)
        pause = QTimer(box, singleShot=True, interval=_TYPING_PAUSE_MS)
        pause.timeout.connect(lambda: self.workspace.search(box.text()))
        box.textChanged.connect(lambda: pause.start())
        box.textEdited.connect(lambda: self._show_the_table())
        box.textEdited.connect(lambda: box.setFocus())  # The table took it as it came back.
        box.returnPressed.connect(self.workspace.open_first_match)
        self.workspace.search_cleared.connect(box.clear)
        return box

    def _recall_layout(self) -> None:
        memory = self.frame.memory
        self.workspace.restoreState(self.frame.recall("panes"))
        if (by := str(memory.value("sort"))) in list(SortBy):
            descending = bool(memory.value("descending", True, bool))
            self.workspace.jobs.view.set_sort(Sort(SortBy(by), descending))

    def _remember_layout(self) -> None:
        memory, sort = self.frame.memory, self.workspace.jobs.view.sort
        memory.setValue("geometry", self.frame.saveGeometry())
        memory.setValue("sort", sort.by.value)
        memory.setValue("descending", sort.descending)
        if not self.fill_window.isChecked():
            memory.setValue("panes", self.workspace.saveState())
        memory.sync()
