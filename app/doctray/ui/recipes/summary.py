"""What a recipe asks for, at a glance."""

import textwrap
from collections.abc import Iterable, Sequence

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QAbstractItemView, QTreeWidget, QTreeWidgetItem, QWidget

from doctray.model.accounts import Abilities
from doctray.model.recipes import Recipe
from doctray.model.schema_rows import FieldRow, rows_of
from doctray.model.states import Operation
from doctray.ui.kit.lists import RoomyRows
from doctray.ui.kit.theme import PAD, TIGHT, Tone, scaled
from doctray.ui.kit.widgets import ElidingLabel, Notice, column, label, tooltip
from doctray.ui.recipes.wording import OPERATIONS, OPTIONS, output_title, providers_of, who_can_run


class Summary(QWidget):
    def __init__(self, services: Sequence[Abilities]) -> None:
        super().__init__()
        self._services = services
        self._name = ElidingLabel()
        self._name.setFont(scaled(self.font(), 1.35, QFont.Weight.DemiBold))
        self._purpose = label(tone=Tone.MUTED, wrap=True)
        self._contents = QTreeWidget()
        self._contents.setRootIsDecorated(False)
        self._contents.setItemsExpandable(False)
        self._contents.setAccessibleName("What the recipe asks for")
        self._contents.setAlternatingRowColors(True)
        self._contents.setItemDelegate(RoomyRows(self._contents))
        self._contents.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self._options = label(wrap=True)
        self._runs_on = Notice()
        head = column(self._name, self._purpose, spacing=TIGHT)
        page = column(head, self._contents, self._options, self._runs_on, None, spacing=PAD)
        page.setStretchFactor(self._contents, 1000)
        self.setLayout(page)

    def describe(self, recipe: Recipe, is_built_in: bool) -> None:
        look = OPERATIONS[recipe.operation]
        self._name.setText(recipe.name)
        self._purpose.setText(f"{look.title}{', built in' if is_built_in else ''}. {look.purpose}")
        headers, items = self._contents_of(recipe)
        self._contents.clear()
        self._contents.setColumnCount(len(headers))
        self._contents.setHeaderLabels(headers)
        self._contents.addTopLevelItems(items)
        self._contents.expandAll()
        for index in range(len(headers)):
            fitting = self._contents.sizeHintForColumn(index) if index < len(headers) - 1 else 0
            self._contents.setColumnWidth(index, min(fitting, 220))
        self._contents.setVisible(bool(items))
        plain = "" if items else "It reads every page, with the service’s own defaults."
        self._options.setText("\n".join(_options_of(recipe)) or plain)
        self._options.setVisible(bool(self._options.text()))
        self._runs_on.say(*who_can_run(recipe, self._services))

    def _contents_of(self, recipe: Recipe) -> tuple[list[str], list[QTreeWidgetItem]]:
        match recipe.operation:
            case Operation.EXTRACT:
                fields = rows_of(recipe.json_schema or {})
                return ["Field", "Type", "Description"], [_field_item(field) for field in fields]
            case Operation.CLASSIFY | Operation.SPLIT:
                classes = [_item(kind.label, kind.description) for kind in recipe.classes]
                return ["Class", "How to recognise it"], classes
            case Operation.GROUND:
                return ["Phrase"], [_item(phrase) for phrase in recipe.phrases]
        known = providers_of(self._services)
        return ["Provider", "Note"], [
            _item(known[name].title, known[name].note) if name in known else _item(name)
            for name in recipe.providers
        ]


def _options_of(recipe: Recipe) -> Iterable[str]:
    values = {
        "outputs": ", ".join(map(output_title, recipe.outputs)),
        "mode": (recipe.mode or "").capitalize(),
        "pages": recipe.pages,
        "sheets": ", ".join(recipe.sheets),
        "figures": "Saved" if recipe.figures else "",
        "per_page": "Classified separately" if recipe.per_page else "",
        "instructions": textwrap.shorten(recipe.instructions, 240, placeholder="…"),
    }
    return (f"{OPTIONS[name]}: {value}" for name, value in values.items() if value)


def _field_item(field: FieldRow) -> QTreeWidgetItem:
    item = _item(field.name, field.kind.value, field.description)
    item.addChildren([_field_item(inner) for inner in field.fields])
    return item


def _item(*texts: str) -> QTreeWidgetItem:
    item = QTreeWidgetItem(list(texts))
    item.setToolTip(len(texts) - 1, tooltip(texts[-1]))
    return item
