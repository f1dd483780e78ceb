"""The list of recipes, and what can be done with them."""

import asyncio
from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QWidget,
)

from doctray.model.accounts import Abilities
from doctray.model.recipes import Recipe
from doctray.store.recipes import RecipeBook, file_name, read_recipe, write_recipe
from doctray.ui.kit.dialogs import choose_files, choose_save_path, confirm, run
from doctray.ui.kit.icons import icon
from doctray.ui.kit.lists import RoomyRows
from doctray.ui.kit.tasks import Work, spawn
from doctray.ui.kit.theme import ICON_SIZE, MARGIN, PAD, Tone
from doctray.ui.kit.widgets import Notice, button, column, row
from doctray.ui.recipes.editor import RecipeEditor
from doctray.ui.recipes.summary import Summary
from doctray.ui.recipes.wording import OPERATIONS

_FILTER = "DocTray recipes (*.json);;All files (*)"


class RecipesDialog(QDialog):
    def __init__(
        self, book: RecipeBook, services: Sequence[Abilities], parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Recipes")
        self._book = book
        self._services = services
        self._recipes: list[Recipe] = []

        self._list = QListWidget()
        self._list.setAccessibleName("Recipes")
        self._list.setItemDelegate(RoomyRows(self._list))
        self._list.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFixedWidth(230)
        self._list.currentRowChanged.connect(self._describe)
        self._summary = Summary(services)
        self._damaged = Notice(tone=Tone.WARNING)

        new = self._button("&New…", "plus", lambda: self._open_editor(None))
        bring = self._button("&Import…", "file-import", self._import)
        edit = self._button("&Edit…", "pencil", lambda: self._open_editor(self._current))
        duplicate = self._button("D&uplicate…", "copy", self._duplicate)
        share = self._button("&Share…", "file-export", self._share)
        self._delete_button = self._button("&Delete…", "trash", self._delete)
        self._needing_a_recipe = (edit, duplicate, share, self._delete_button)
        self._list.itemDoubleClicked.connect(edit.click)
        edit.setDefault(True)
        only_here = Qt.ShortcutContext.WidgetShortcut
        QShortcut("Del", self._list, self._delete_button.click, context=only_here)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)

        left = column(self._list, row(new, bring), spacing=PAD)
        right = column(self._summary, row(*self._needing_a_recipe, None, close), spacing=PAD)
        body = row(left, right, spacing=MARGIN)
        body.setStretch(1, 1)
        self.setLayout(column(self._damaged, body, spacing=PAD, margin=MARGIN))
        self.resize(920, 580)
        self._describe()
        spawn(self._reload(), self)

    @property
    def _current(self) -> Recipe:
        return self._recipes[self._list.currentRow()]

    def _button(self, text: str, icon_name: str, work: Callable[[], Work]) -> QPushButton:
        return button(text, lambda: spawn(work(), self), icon_name)

    async def _reload(self, select: str = "") -> None:
        recipes, damaged = await asyncio.to_thread(lambda: (self._book.all(), self._book.damaged()))
        place = max(0, min(self._list.currentRow(), len(recipes) - 1))
        self._list.clear()
        self._recipes = recipes
        for recipe in recipes:
            QListWidgetItem(icon(OPERATIONS[recipe.operation].icon), recipe.name, self._list)
        names = [recipe.name for recipe in recipes]
        self._list.setCurrentRow(names.index(select) if select in names else place)
        left_out = (
            f"Left out because they can’t be read: {', '.join(damaged)}, in {self._book.folder}"
        )
        self._damaged.say(left_out if damaged else "")

    def _describe(self) -> None:
        chosen = self._list.currentRow() >= 0
        for action in self._needing_a_recipe:
            action.setEnabled(chosen)
        if chosen:
            is_built_in = self._book.is_built_in(self._current.name)
            self._delete_button.setEnabled(not is_built_in)
            self._summary.describe(self._current, is_built_in)

    async def _open_editor(self, recipe: Recipe | None) -> None:
        editor = RecipeEditor(recipe, self._book, self._services, self)
        if await run(editor) and editor.recipe:
            await self._reload(editor.recipe.name)

    async def _duplicate(self) -> None:
        await self._open_editor(await self._renamed(self._current, f"{self._current.name} copy"))

    async def _delete(self) -> None:
        name = self._current.name
        kept = "This can’t be undone. Jobs that used it, and their results, are kept."
        if await confirm(self, f"Delete the recipe “{name}”?", kept, "Delete", destructive=True):
            await asyncio.to_thread(self._book.delete, name)
            await self._reload()

    async def _import(self) -> None:
        for path in await choose_files(self, "Import recipes", _FILTER):
            recipe = await asyncio.to_thread(read_recipe, path)
            if recipe not in self._recipes:
                recipe = await self._renamed(recipe, recipe.name)
                await asyncio.to_thread(self._book.save, recipe)
            await self._reload(recipe.name)

    async def _share(self) -> None:
        recipe = self._current
        if path := await choose_save_path(self, "Share a recipe", file_name(recipe), _FILTER):
            await asyncio.to_thread(write_recipe, recipe, path)

    async def _renamed(self, recipe: Recipe, wanted: str) -> Recipe:
        name = await asyncio.to_thread(self._book.free_name, wanted)
        return Recipe.checked(recipe.model_dump() | {"name": name})
