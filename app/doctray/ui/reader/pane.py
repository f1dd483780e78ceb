"""A result and its source: side by side when there is room, else one at a time."""

from collections.abc import Awaitable, Sequence

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShortcut
from PySide6.QtWidgets import QButtonGroup, QMenu, QSizePolicy, QSplitter, QToolButton, QWidget

from doctray.ui.kit.tasks import Latest, spawn
from doctray.ui.kit.theme import GAP, PAD, TIGHT, Tone
from doctray.ui.kit.widgets import ElidingLabel, Notice, column, row, tool_button
from doctray.ui.reader import findings
from doctray.ui.reader.content import Content
from doctray.ui.reader.copying import copy_text
from doctray.ui.reader.find_bar import FindBar
from doctray.ui.reader.pictures import Original
from doctray.ui.reader.source import SourceView

_ROOM_FOR_SOURCE = 420
_NARROWEST = 320


class Pane(QWidget):
    def __init__(self, content: Content, original: Original, notes: Sequence[str]) -> None:
        super().__init__()
        self._content = content
        self._paging = Latest(self)
        self._source = SourceView()
        self._source.set_original(original)
        self._source.page_turned.connect(self._turn_result)
        self._source.hide()
        self._find_bar = FindBar()
        self._find_bar.closed.connect(content.setFocus)
        content.page_reached.connect(self._source.show_page)
        content.cited.connect(self._source.show_places)
        content.search_changed.connect(lambda: self._find_bar.search_in(content.search))
        content.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        content.customContextMenuRequested.connect(self._offer_menu)

        self._result_tab, self._source_tab = _tab("Result"), _tab("Source")
        self._result_tab.setChecked(True)
        tabs = QButtonGroup(self)
        tabs.addButton(self._result_tab)
        tabs.addButton(self._source_tab)
        content.source_wanted.connect(self._source_tab.click)
        self._source_tab.toggled.connect(self._arrange)
        self._switch = QWidget()
        self._switch.setLayout(row(self._result_tab, self._source_tab, spacing=0))
        self._switch.setContentsMargins(0, 0, GAP, 0)
        self._status = ElidingLabel(tone=Tone.MUTED)
        self._forgetting = QTimer(self, singleShot=True, interval=5000)
        self._forgetting.timeout.connect(self._status.clear)
        self._tools = [
            tool_button("search", "Find", self.begin_find, "Ctrl+F"),
            tool_button("table", "Copy table for Excel", self._copy_table, "Ctrl+Shift+C"),
        ]
        if not isinstance(content, findings.TableContent):
            self._tools.append(tool_button("copy", "Copy all text", self._copy_text))
        QShortcut("Ctrl+Shift+C", content, self._copy_table)

        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=PAD)
        self._splitter.addWidget(content)
        self._splitter.addWidget(self._source)
        self._splitter.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        # Or the two halves together would keep the pane from ever getting narrow.
        self.setMinimumWidth(_NARROWEST)
        bar = row(self._switch, *self._tools, self._status, None, self._source.tools, spacing=TIGHT)
        warnings = Notice("\n".join(notes), Tone.WARNING)
        self.setLayout(column(warnings, bar, self._find_bar, self._splitter, spacing=TIGHT))

    def begin_find(self) -> None:
        self._result_tab.setChecked(True)
        self._find_bar.search_in(self._content.search)
        self._find_bar.begin()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        wide = self.width() >= self._content.room_needed + _ROOM_FOR_SOURCE
        widened = wide and not self._switch.isHidden()
        self._switch.setHidden(wide)
        self._source.setVisible(wide or self._source_tab.isChecked())
        for part in (self._content, *self._tools):
            part.setVisible(wide or not self._source_tab.isChecked())
        self._content.set_beside_source(wide)
        if widened:
            self._splitter.setSizes([self._content.room_needed * 10, _ROOM_FOR_SOURCE * 8])

    def _turn_result(self, page: int) -> None:
        if self._content.scroller:
            self._paging.run(self._content.scroller.show_page(page))

    def _offer_menu(self, point: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        view = self._content.scroller and self._content.scroller.clicked
        if view and view.textCursor().hasSelection():
            menu.addAction("Copy", view.copy)
        for tool in self._tools:
            menu.addAction(tool.icon(), tool.accessibleName(), tool.click)
        menu.popup(self._content.mapToGlobal(point))

    def _copy_table(self) -> None:
        spawn(self._report(self._content.copy_table()), self)

    def _copy_text(self) -> None:
        if self._content.scroller:
            spawn(self._report(copy_text(self._content.scroller.file)), self)

    async def _report(self, copying: Awaitable[str]) -> None:
        self._status.setText("Copying…")
        try:
            self._status.setText(await copying)
        finally:
            self._forgetting.start()


def _tab(text: str) -> QToolButton:
    tab = QToolButton()
    tab.setText(text)
    tab.setCheckable(True)
    tab.setAutoRaise(True)
    return tab
