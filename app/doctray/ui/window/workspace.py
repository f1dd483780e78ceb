"""The three panes: what to show, its rows, and the chosen one."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QSplitter, QSplitterHandle, QWidget

from doctray.engine.engine import Engine
from doctray.model.accounts import Account
from doctray.model.rows import Batch, Filter, Selection
from doctray.ui.kit.theme import GAP, PAD, hairline
from doctray.ui.kit.widgets import column
from doctray.ui.window.detail_pane import DetailPane
from doctray.ui.window.filters import Filters
from doctray.ui.window.hit_list import HitList
from doctray.ui.window.job_commands import JobCommands
from doctray.ui.window.job_list import Chosen, JobList
from doctray.ui.window.scope_bar import ScopeBar
from doctray.ui.window.sidebar import ACTIVE, ATTENTION, EXPIRING, Scope, Sidebar

_DROP_HINT = "Drop files, folders or links anywhere on this window."
_WHEN_EMPTY = {
    ACTIVE: ("circle-check", "Nothing is running", _DROP_HINT),
    ATTENTION: (
        "circle-check",
        "Nothing needs you",
        "Failures and questions would be listed here.",
    ),
    EXPIRING: (
        "circle-check",
        "Nothing is about to expire",
        "Unsaved results near their deadline would be listed here.",
    ),
}


class _Hairline(QSplitterHandle):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.contentsRect(), hairline())


class Workspace(QSplitter):
    search_cleared = Signal()

    def __init__(
        self,
        engine: Engine,
        commands: JobCommands,
        review: QAction,
        fill_window: QAction,
        edit_account: Callable[[Account], Awaitable[None]],
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._engine = engine
        self._commands = commands
        self._words = ""
        self.sidebar = Sidebar(engine)
        self.scope_bar = ScopeBar(engine, review, edit_account)
        self.filters = Filters(engine)
        self.jobs = JobList(engine, self.wanted)
        self.hits = HitList(engine)
        self.details = DetailPane(engine, commands, fill_window)
        self._menu = QMenu(self)
        commands.fill(self._menu)

        head = column(self.scope_bar, self.filters)
        head.setContentsMargins(PAD, GAP, PAD, GAP)
        self._middle = QWidget(minimumWidth=340)
        self._middle.setLayout(middle := column(head, self.jobs, self.hits, spacing=0))
        middle.setStretch(1, 2)
        middle.setStretch(2, 3)
        for pane, stretch in ((self.sidebar, 0), (self._middle, 1), (self.details, 1)):
            self.addWidget(pane)
            self.setStretchFactor(self.count() - 1, stretch)
        self.setSizes([200, 580, 500])

        self.sidebar.scope_changed.connect(self._on_scope)
        self.filters.changed.connect(self._reload)
        self.jobs.chosen_changed.connect(self._on_rows_chosen)
        self.jobs.loaded.connect(self._arrange)
        self.hits.searched.connect(self._arrange)
        self.hits.picked.connect(self._on_hit_picked)
        view = self.jobs.view
        view.activated.connect(lambda: fill_window.trigger())
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._show_menu)
        self._on_scope()

    def createHandle(self) -> QSplitterHandle:
        return _Hairline(self.orientation(), self)

    def wanted(self) -> Filter:
        return replace(
            self.filters.narrow(self.sidebar.scope.filter(self._engine)), name=self._words
        )

    async def shown(self, narrowed: Callable[[Filter], Filter] = replace) -> Selection:
        """The rows of the table and, during a search, the hits below it."""
        wanted = narrowed(self.wanted())
        return await self._engine.library.found_by(wanted) if wanted.name else wanted

    def search(self, words: str) -> None:
        if words.strip() != self._words:
            self._words = words.strip()
            self.sidebar.go_to(Scope() if self._words else self.sidebar.scope)
            self._reload()

    def open_first_match(self) -> None:
        if self.jobs.model.entries:
            self.jobs.view.select(self.jobs.model.entries[0].id)
            self.jobs.setFocus()
        elif self.hits.found:
            self.hits.view.setCurrentRow(0)
            self.hits.setFocus()

    def show_batch(self, batch: Batch) -> None:
        self.filters.clear()
        self.sidebar.go_to(Scope("", batch_id=batch.id))
        self.jobs.reload(select_first=True)
        self.jobs.setFocus()

    def fill_with_details(self, fill: bool) -> None:
        self.sidebar.setVisible(not fill)
        self._middle.setVisible(not fill)
        if not fill:
            self.jobs.setFocus()

    def _reload(self) -> None:
        self.jobs.reload()
        self.hits.search(self.wanted())

    def _on_scope(self) -> None:
        scope = self.sidebar.scope
        if scope != Scope():
            self.search_cleared.emit()
        self.filters.account.setEnabled(scope.account_id is None)
        self.scope_bar.follow(scope)
        self.jobs.reload()

    def _arrange(self) -> None:
        has_hits, has_rows = bool(self.hits.found), bool(self.jobs.model.entries)
        self.hits.setVisible(has_hits)
        self.jobs.setVisible(has_rows or not has_hits)
        if self._words:
            self.jobs.empty.say(
                "search", "Nothing matches", "No name and no saved result holds these words."
            )
        elif self.filters.are_set:
            self.jobs.empty.say("filter-off", "Nothing matches", "Clear the filters to see more.")
        else:
            self.jobs.empty.say(
                *_WHEN_EMPTY.get(self.sidebar.scope.view, ("inbox", "No jobs here", _DROP_HINT))
            )

    def _on_rows_chosen(self) -> None:
        if self.jobs.chosen.count:
            self.hits.view.clearSelection()
        self._show_chosen()

    def _on_hit_picked(self) -> None:
        if self.hits.current:
            self.jobs.view.clearSelection()
        self._show_chosen()

    def _show_chosen(self) -> None:
        entry, hit = self.hits.current or (None, None)
        chosen = Chosen([entry]) if entry else self.jobs.chosen
        self._commands.choose(chosen)
        self.details.show_chosen(chosen, hit)

    def _show_menu(self, at: QPoint) -> None:
        if self._commands.chosen.count:
            self._menu.popup(self.jobs.view.viewport().mapToGlobal(at))
