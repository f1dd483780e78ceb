"""The menu bar and the toolbar: every command, with its shortcut."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from doctray.model.rows import SortBy
from doctray.ui.kit.theme import ICON_SIZE
from doctray.ui.window.actions import action
from doctray.ui.window.job_commands import open_in_desktop
from doctray.ui.window.sidebar import ACTIVE, ALL, ATTENTION, EXPIRING, Scope

if TYPE_CHECKING:
    from doctray.ui.window.window import Window

_Keys = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: Window) -> None:
        engine, frame, work = window.engine, window.frame, window.workspace
        adding, manage = window.adding, window.manage
        new = partial(action, frame)
        self.add_files = new("Add &files…", adding.files, "file-plus", _Keys.Open)
        self.add_folder = new("Add a f&older…", adding.folder, "folder-plus", "Ctrl+Shift+O")
        self.add_links = new("Add &links…", adding.links, "link", "Ctrl+L")
        self.sample = new("&Try a sample", adding.sample, "file-text")
        self.add_account = new("&Add an account…", manage.add_account, "user-plus")
        self.export = new("&Export…", window.export_shown, "file-export", "Ctrl+E")
        self.export_chosen = new("E&xport the selection…", window.export_chosen, "", "Ctrl+Shift+E")
        self.recipes = new("&Recipes…", manage.recipes, "forms")
        self.settings = new("&Settings…", manage.settings, "settings", "Ctrl+,")
        self.settings.setMenuRole(QAction.MenuRole.PreferencesRole)
        self.quit = new("&Quit", window.quit, "", "Ctrl+Q")
        self.quit.setMenuRole(QAction.MenuRole.QuitRole)

        menus = frame.menuBar()
        _fill(
            menus.addMenu("&File"),
            [
                self.add_files,
                self.add_folder,
                self.add_links,
                new("&Paste files or links", adding.paste, "", _Keys.Paste),
            ],
            [self.export, self.export_chosen],
            [
                new(
                    "Open the &archive", lambda: open_in_desktop(engine.archive_root), "folder-open"
                ),
                new("&Verify the archive", window.results.verify, "list-check"),
            ],
            [self.settings, self.quit],
        )
        jobs = menus.addMenu("&Jobs")
        window.commands.fill(jobs)
        _fill(
            jobs,
            [new("Select all that matc&h", work.jobs.choose_everything, "", "Ctrl+Shift+A")],
            [window.review, work.scope_bar.pause],
        )
        view = menus.addMenu("&View")
        views = (ALL, ACTIVE, ATTENTION, EXPIRING)
        _fill(
            view,
            [
                new(name, partial(work.sidebar.go_to, Scope(name)), "", f"Ctrl+{n}")
                for n, name in enumerate(views, 1)
            ],
            [
                new("&Search", window.begin_search, "search", "Ctrl+K"),
                new("&Find in the result", window.begin_find, "", _Keys.Find),
                work.details.show_facts,
                window.fill_window,
            ],
            [
                new("&Previous page", partial(work.jobs.turn, -1), "", "Alt+Left"),
                new("&Next page", partial(work.jobs.turn, 1), "", "Alt+Right"),
            ],
        )
        sort = view.addMenu("Sort &by")
        sort.addActions(
            [new(by.capitalize(), partial(work.jobs.view.sort_by, by)) for by in SortBy]
        )
        _fill(
            menus.addMenu("&Tools"),
            [self.add_account, new("A&ccounts…", manage.accounts, "key")],
            [new("Refresh &history", engine.accounts.refresh_history, "refresh", "F5")],
            [self.recipes],
        )
        _fill(
            menus.addMenu("&Help"),
            [self.sample, new("Copy &diagnostics", manage.copy_diagnostics, "copy")],
            [new("&About DocTray", manage.about)],
        )

        bar = frame.addToolBar("Main")
        bar.setMovable(False)
        bar.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.addActions([self.add_files, self.add_folder, self.add_links])
        for part in (_spring(), window.search_box, _spring()):
            bar.addWidget(part)
        bar.addActions([self.recipes, self.export])


def _fill(menu: QMenu, *groups: list[QAction]) -> None:
    for group in groups:
        menu.addSeparator()
        menu.addActions(group)


def _spring() -> QWidget:
    spring = QWidget()
    spring.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    return spring
