"""Beside the table: the chosen row's result, or what to do about it, and its details."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QMenu, QStackedWidget, QToolButton, QWidget

from doctray.engine.engine import Engine
from doctray.model.hits import Hit
from doctray.model.problems import Trouble
from doctray.model.rows import Entry
from doctray.ui.kit.tasks import Latest, spawn
from doctray.ui.kit.theme import GAP, ICON_SIZE, TIGHT, Tone, scaled
from doctray.ui.kit.widgets import ElidingLabel, Notice, column, row, tool_button
from doctray.ui.window.actions import ActionButton, action
from doctray.ui.window.facts import Facts
from doctray.ui.window.guidance import Guidance
from doctray.ui.window.job_commands import JobCommands
from doctray.ui.window.job_list import Chosen

if TYPE_CHECKING:
    from doctray.ui.reader.reader import Reader


class DetailPane(QWidget):
    def __init__(self, engine: Engine, commands: JobCommands, fill_window: QAction) -> None:
        super().__init__()
        self._engine = engine
        self._chosen = Chosen()
        self._hit: Hit | None = None
        self._open: object = None  # What the reader shows, so that it is not opened again.
        self._unreadable = ""
        self._opening = Latest(self)
        self.reader: Reader | None = None  # Its imports wait until there is something to read.

        self.title = ElidingLabel()
        self.title.setFont(scaled(self.font(), 1.15, QFont.Weight.DemiBold))
        more = tool_button("dots", "More for this row", lambda: None)
        more.setMenu(menu := QMenu(more))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setStyleSheet("QToolButton::menu-indicator { image: none; }")
        commands.fill(menu)
        self.show_facts = action(self, "&Details", self._update, "info-circle", "Ctrl+I")
        self.show_facts.setCheckable(True)
        facts = _tool(self.show_facts)
        facts.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        tools = [facts, _tool(commands.open_folder), _tool(fill_window), more]
        top = row(self.title, *tools, spacing=TIGHT)
        top.setStretch(0, 1)
        top.setContentsMargins(TIGHT, 0, 0, 0)
        self._head = QWidget()
        self._head.setLayout(top)

        self.partly = Notice(tone=Tone.WARNING, buttons=[ActionButton(commands.retry)])
        self.guidance = Guidance(engine, commands)
        self.facts = Facts(engine)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.guidance)
        self._stack.addWidget(self.facts)
        self.setLayout(column(self._head, self.partly, self._stack, margin=GAP))
        self.setMinimumWidth(340)
        self._update()

    def show_chosen(self, chosen: Chosen, hit: Hit | None = None) -> None:
        self._chosen, self._hit = chosen, hit
        self._update()

    def begin_find(self) -> bool:
        reading = self.reader is not None and self._stack.currentWidget() is self.reader
        if self.reader and reading:
            self.reader.find()
        return reading

    def _update(self) -> None:
        entry = self._chosen.only
        self._head.setVisible(entry is not None)
        self.title.setText(entry.name if entry else "")
        folders = self._folders_of(entry) if entry else []
        if (folders, self._hit) != self._open:
            self._open, self._unreadable = (folders, self._hit), ""
            self._opening.run(self._read(folders, entry))
        self.partly.say(str(entry.problem) if entry and folders and entry.problem else "")
        if entry and self.show_facts.isChecked():
            self.facts.describe(entry)
            self._stack.setCurrentWidget(self.facts)
        elif folders and not self._unreadable:
            self._stack.setCurrentWidget(self._the_reader())
        else:
            self.guidance.explain(self._chosen)
            if self._unreadable:
                self.guidance.state.say(
                    "file-off", "The saved result can't be read", self._unreadable
                )
            self._stack.setCurrentWidget(self.guidance)

    def _folders_of(self, entry: Entry) -> list[Path]:
        outputs = entry.job.outputs if entry.job else ()
        return [self._engine.rows.path(output.folder) for output in outputs if output.folder]

    async def _read(self, folders: list[Path], entry: Entry | None) -> None:
        if not folders or not entry:
            return self.reader.clear() if self.reader else None
        try:
            await self._the_reader().open(folders, source_of(entry), self._hit)
        except Trouble as trouble:
            self._unreadable = str(trouble)
            self._update()

    def _the_reader(self) -> Reader:
        if not self.reader:
            from doctray.ui.reader.reader import Reader

            self.reader = Reader()
            self.reader.corrected.connect(
                lambda folder: spawn(self._engine.library.reindex(folder), self)
            )
            self._stack.addWidget(self.reader)
        return self.reader


def source_of(entry: Entry) -> Path | None:
    """The original on this computer: the row's own file, or the download of its link."""
    source = entry.job.source if entry.job else None
    if not source or not source.path:
        return None
    return Path(source.path if source.url else entry.location)


def _tool(stands_for: QAction) -> QToolButton:
    made = QToolButton(autoRaise=True)
    made.setDefaultAction(stands_for)
    made.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
    made.setAccessibleName(stands_for.iconText())
    return made
