"""A recipe's options. Each is offered only where some service honours it."""

import csv
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QPlainTextEdit, QWidget

from doctray.model.accounts import Provider
from doctray.model.recipes import Recipe
from doctray.ui.kit.forms import Form
from doctray.ui.kit.lists import row_height
from doctray.ui.kit.theme import PAD
from doctray.ui.kit.widgets import label, row
from doctray.ui.recipes.wording import OPTIONS, output_title

_DEFAULT = "The service’s default"
_MODES = {
    None: _DEFAULT,
    "low": "Low: quickest and cheapest",
    "medium": "Medium",
    "high": "High: for scans and hard layouts",
}


def aligned_form() -> Form:
    """Its captions are as wide as those of every other form in the editor."""
    return Form(max(map(label().fontMetrics().horizontalAdvance, OPTIONS.values())) + PAD)


class Options(QWidget):
    changed = Signal()

    def __init__(self, recipe: Recipe, providers: Mapping[str, Provider]) -> None:
        super().__init__()
        self._providers = providers
        self._offered: Collection[str] = ()
        titles = {None: _DEFAULT} | {name: known.title for name, known in providers.items()}
        self._provider = _choice(
            titles, recipe.providers[0] if len(recipe.providers) == 1 else None
        )
        outputs = dict.fromkeys(name for known in providers.values() for name in known.outputs)
        self._outputs = {
            name: _tick(output_title(name), name in recipe.outputs) for name in outputs
        }
        self._mode = _choice(_MODES, recipe.mode)
        self._pages = QLineEdit(recipe.pages, placeholderText="All pages, or such as 1-3, 7")
        self._sheets = QLineEdit(", ".join(map(_quoted, recipe.sheets)))
        self._sheets.setPlaceholderText("All sheets of a workbook, or such as Summary, Q4")
        self._figures = _tick("Save the pictures in each document", recipe.figures)
        self._per_page = _tick("Classify each page, not the whole document", recipe.per_page)
        self._instructions = QPlainTextEdit(recipe.instructions, tabChangesFocus=True)
        self._instructions.setPlaceholderText("Optional: anything the service should keep in mind")
        self._instructions.setFixedHeight(2 * row_height(self))
        ticks = QWidget()
        ticks.setLayout(row(*self._outputs.values(), None, spacing=PAD))
        self._fields: dict[str, QWidget] = {
            "providers": self._provider,
            "outputs": ticks,
            "mode": self._mode,
            "pages": self._pages,
            "sheets": self._sheets,
            "figures": self._figures,
            "per_page": self._per_page,
            "instructions": self._instructions,
        }
        self._form = aligned_form()
        self.setLayout(self._form)
        for name, field in self._fields.items():
            self._form.add(OPTIONS[name], field)
        for signal in (
            self._provider.currentIndexChanged,
            self._mode.currentIndexChanged,
            self._pages.textChanged,
            self._sheets.textChanged,
            self._instructions.textChanged,
            *(tick.toggled for tick in self.findChildren(QCheckBox)),
        ):
            signal.connect(self.changed)

    def provider(self) -> tuple[str, ...]:
        chosen = self._provider.currentData()
        return (chosen,) if chosen else ()

    def offer(self, names: Collection[str], chosen_providers: Sequence[str]) -> None:
        supported = [self._providers[name].outputs for name in chosen_providers]
        for output, tick in self._outputs.items():
            tick.setHidden(not supported or not all(output in outputs for outputs in supported))
        nothing_more = all(tick.isHidden() for tick in self._outputs.values())
        self._offered = set(names) - ({"outputs"} if nothing_more else set())
        for name, field in self._fields.items():
            self._form.setRowVisible(field, name in self._offered)

    def values(self) -> dict[str, Any]:
        sheets = next(csv.reader([self._sheets.text()], skipinitialspace=True), [])
        ticked = (
            n for n, tick in self._outputs.items() if tick.isChecked() and not tick.isHidden()
        )
        values = {
            "providers": self.provider(),
            "outputs": tuple(ticked),
            "mode": self._mode.currentData(),
            "pages": self._pages.text().strip(),
            "sheets": tuple(filter(None, map(str.strip, sheets))),
            "figures": self._figures.isChecked(),
            "per_page": self._per_page.isChecked(),
            "instructions": self._instructions.toPlainText().strip(),
        }
        return {name: value for name, value in values.items() if name in self._offered}


def _choice(titles: Mapping[str | None, str], chosen: str | None) -> QComboBox:
    box = QComboBox()
    for value, title in titles.items():
        box.addItem(title, value)
    box.setCurrentIndex(list(titles).index(chosen))
    return box


def _tick(text: str, checked: bool) -> QCheckBox:
    tick = QCheckBox(text)
    tick.setChecked(checked)
    return tick


def _quoted(sheet: str) -> str:
    return '"' + sheet.replace('"', '""') + '"' if {",", '"'} & set(sheet) else sheet
