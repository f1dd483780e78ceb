"""The form for one recipe."""

import asyncio
from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QLineEdit, QWidget

from doctray.model.accounts import Abilities, Provider
from doctray.model.problems import Cause, Trouble
from doctray.model.recipes import Recipe
from doctray.model.states import Operation
from doctray.store.recipes import RecipeBook
from doctray.ui.kit.dialogs import confirm
from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import MARGIN, PAD, Tone
from doctray.ui.kit.widgets import Notice, column, label, row
from doctray.ui.recipes.choices import PhraseList, ProviderTicks
from doctray.ui.recipes.fields import FieldList
from doctray.ui.recipes.options import Options, aligned_form
from doctray.ui.recipes.rows import ClassList
from doctray.ui.recipes.wording import OPERATIONS, providers_of, who_can_run

_Button = QDialogButtonBox.StandardButton


class RecipeEditor(QDialog):
    """Once it is accepted, `recipe` is what was saved. A built-in recipe is saved as a copy."""

    def __init__(
        self,
        recipe: Recipe | None,
        book: RecipeBook,
        services: Sequence[Abilities],
        parent: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.recipe = recipe
        self._book = book
        self._services = services
        start = recipe or Recipe.model_construct(name="", operation=Operation.EXTRACT)
        is_copy = book.is_built_in(start.name)
        self._replaces = "" if is_copy else start.name
        self.setWindowTitle("Edit recipe" if self._replaces else "New recipe")

        self._name = QLineEdit(f"{start.name} copy" if is_copy else start.name)
        self._name.setPlaceholderText("Such as Supplier invoices")
        self._operation = _operations(start, services)
        head = aligned_form()
        head.add("Name", self._name)
        head.add("Operation", self._operation)

        # A shared recipe can name a provider that this version doesn't know.
        providers = providers_of(services)
        providers |= {n: Provider(n, n) for n in start.providers if n not in providers}
        compared = start.providers if start.operation is Operation.COMPARE else ()
        self._fields = FieldList(start.json_schema)
        self._classes = ClassList(start.classes)
        self._phrases = PhraseList(start.phrases)
        self._compared = ProviderTicks(providers.values(), compared)
        self._options = Options(start, providers)
        self._parts: dict[QWidget, set[Operation]] = {
            self._fields: {Operation.EXTRACT},
            self._classes: {Operation.CLASSIFY, Operation.SPLIT},
            self._phrases: {Operation.GROUND},
            self._compared: {Operation.COMPARE},
        }
        self._error = Notice(tone=Tone.BAD)
        self._runs_on = label(wrap=True)
        self._buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        self._buttons.accepted.connect(lambda: spawn(self._save(), self))
        self._buttons.rejected.connect(self.reject)

        foot = row(self._runs_on, self._buttons)
        foot.setStretch(0, 1)
        page = column(head, *self._parts, self._options, spacing=PAD, margin=MARGIN)
        for filling in (self._fields, self._classes, self._phrases):
            page.setStretchFactor(filling, 1000)
        page.addStretch(1)
        page.addWidget(self._error)
        page.addLayout(foot)
        self.setLayout(page)
        self.resize(820, 640)

        self._operation.currentIndexChanged.connect(self._refresh)
        self._name.textChanged.connect(self._refresh)
        for part in (self._fields, self._classes, self._compared, self._options):
            part.changed.connect(self._refresh)
        self._refresh()
        self._as_opened = self._draft()
        self._name.selectAll()

    def reject(self) -> None:
        if self._draft() == self._as_opened:
            super().reject()
        else:
            spawn(self._discard(), self)

    async def _discard(self) -> None:
        if await confirm(self, "Discard your changes?", "They aren’t saved.", "Discard", True):
            super().reject()

    def _refresh(self) -> None:
        operation = Operation(self._operation.currentData())
        for part, operations in self._parts.items():
            part.setVisible(operation in operations)
        offered = {name for s in self._services for name in s.operations.get(operation, ())}
        if self.recipe and self.recipe.operation is operation:
            offered |= self.recipe.model_dump(exclude_defaults=True).keys()
        if operation is Operation.COMPARE:
            self._options.offer(offered - {"providers"}, self._compared.ticked())
        else:
            self._options.offer(offered, self._options.provider())
        text, tone = who_can_run(Recipe.model_construct(**self._values()), self._services)
        self._runs_on.setText(text)
        self._runs_on.set_tone(Tone.MUTED if tone is Tone.NEUTRAL else tone)
        self._error.say("")

    def _values(self) -> dict[str, Any]:
        """All but the schema, which can't be built while its rows are half typed."""
        operation = Operation(self._operation.currentData())
        values = self._options.values() | {"name": self._name.text(), "operation": operation}
        match operation:
            case Operation.CLASSIFY | Operation.SPLIT:
                values["classes"] = self._classes.classes()
            case Operation.GROUND:
                values["phrases"] = self._phrases.phrases()
            case Operation.COMPARE:
                values["providers"] = self._compared.ticked()
        return values

    def _draft(self) -> object:
        return self._values(), self._fields.rows()

    def _checked(self) -> Recipe:
        self._classes.finish_typing()
        values = self._values()
        if values["operation"] is Operation.EXTRACT:
            values["json_schema"] = self._fields.schema()
        if values["operation"] is Operation.GROUND:
            self._phrases.check()
        return Recipe.checked(values)

    async def _save(self) -> None:
        self._buttons.setEnabled(False)
        try:
            recipe = self._checked()
            await asyncio.to_thread(self._store, recipe)
        except Trouble as trouble:
            self._error.say(str(trouble))
        else:
            self.recipe = recipe
            self.accept()
        finally:
            self._buttons.setEnabled(True)

    def _store(self, recipe: Recipe) -> None:
        is_new_name = recipe.name.casefold() != self._replaces.casefold()
        if is_new_name and self._book.has(recipe.name):
            raise Trouble.of(
                Cause.BAD_INPUT,
                f"There is already a recipe “{recipe.name}”.",
                "Choose another name.",
            )
        self._book.save(recipe)
        if is_new_name and self._replaces:
            self._book.delete(self._replaces)


def _operations(start: Recipe, services: Sequence[Abilities]) -> QComboBox:
    box = QComboBox()
    for operation, look in OPERATIONS.items():
        if operation is start.operation or any(operation in s.operations for s in services):
            title = f"{look.title} – {look.purpose[0].lower()}{look.purpose[1:-1]}"
            box.addItem(icon(look.icon), title, operation.value)
    box.setCurrentIndex(box.findData(start.operation.value))
    return box
