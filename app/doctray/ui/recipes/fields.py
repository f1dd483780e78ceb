"""The field editor of an extract recipe."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtWidgets import QComboBox, QStyleOptionViewItem, QTreeWidgetItem, QWidget

from doctray.model.schema_rows import FieldKind, FieldRow, rows_of, schema_of
from doctray.model.schemas import Schema
from doctray.store.recipes import read_schema, write_schema
from doctray.ui.kit.dialogs import choose_files, choose_save_path, confirm
from doctray.ui.kit.lists import Index, RoomyRows
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.widgets import button
from doctray.ui.recipes.rows import EditableRows, children

_NAME, _KIND, _DESCRIPTION = range(3)
_ROW = Qt.ItemDataRole.UserRole
_FILTER = "JSON Schema (*.json);;All files (*)"


class FieldList(EditableRows):
    def __init__(self, schema: Schema | None) -> None:
        hint = "Each field becomes a column. Use a repeating group for rows such as line items."
        super().__init__("field", ["Field", "Type", "Description"], hint)
        self.tree.setItemDelegateForColumn(_KIND, _KindChooser(self.tree))
        self.tree.setColumnWidth(_KIND, 150)
        self.tree.itemChanged.connect(self._match_kind)
        self.tools.insertWidget(1, button("Add repeating group", self._add_group, "subtask"))
        self.tools.addWidget(button("Import schema…", lambda: spawn(self._import(), self)))
        self.tools.addWidget(button("Export schema…", lambda: spawn(self._export(), self)))
        self._fill(schema)

    def rows(self) -> tuple[FieldRow, ...]:
        return _rows_under(self.tree.invisibleRootItem())

    def schema(self) -> Schema:
        self.finish_typing()
        return schema_of(self.rows(), self._original)

    def add(self) -> None:
        """Into the selected group, or beside the selected field."""
        current = self.tree.currentItem()
        if current is None:
            parent = self.tree.invisibleRootItem()
        else:
            parent = current if _kind(current).has_fields else self.parent_of(current)
        self.begin(self._append(parent, [FieldRow("")]))

    def _add_group(self) -> None:
        group = FieldRow("", FieldKind.REPEATING_GROUP, fields=(FieldRow(""),))
        self.begin(self._append(self.tree.invisibleRootItem(), [group]))

    def _fill(self, schema: Schema | None) -> None:
        self._original = schema
        self.tree.clear()
        self._append(self.tree.invisibleRootItem(), rows_of(schema) if schema else [FieldRow("")])
        self.changed.emit()

    def _append(self, parent: QTreeWidgetItem, rows: Sequence[FieldRow]) -> QTreeWidgetItem:
        item = parent
        for field in rows:
            item = self.append(parent, [field.name, field.kind.value, field.description])
            self._append(item, field.fields)
            item.setData(_NAME, _ROW, field)
        return item

    def _match_kind(self, item: QTreeWidgetItem, column: int) -> None:
        if column == _KIND:
            is_group = _kind(item).has_fields
            if is_group and not item.childCount():
                self._append(item, [FieldRow("")])
            # Hidden rather than removed, so that a slip in the list of types loses nothing.
            for child in children(item):
                child.setHidden(not is_group)

    async def _import(self) -> None:
        for path in await choose_files(self, "Import a JSON Schema", _FILTER, several=False):
            schema = await asyncio.to_thread(read_schema, path)
            if not self.rows() or await confirm(
                self, "Replace the fields?", f"Those in {path.name} take their place.", "Replace"
            ):
                self._fill(schema)

    async def _export(self) -> None:
        schema = self.schema()
        if path := await choose_save_path(self, "Export a JSON Schema", "schema.json", _FILTER):
            await asyncio.to_thread(write_schema, schema, path)


def _kind(item: QTreeWidgetItem) -> FieldKind:
    return FieldKind(item.text(_KIND))


def _rows_under(parent: QTreeWidgetItem) -> tuple[FieldRow, ...]:
    rows = (
        replace(
            item.data(_NAME, _ROW),
            name=item.text(_NAME).strip(),
            kind=_kind(item),
            description=item.text(_DESCRIPTION).strip(),
            fields=_rows_under(item),
        )
        for item in children(parent)
    )
    return tuple(field for field in rows if field.name or field.description or field.fields)


class _KindChooser(RoomyRows):
    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        kinds = QComboBox(parent)
        kinds.setAccessibleName("Type")
        kinds.addItems([kind.value for kind in FieldKind])
        kinds.activated.connect(lambda: self.commitData.emit(kinds))
        return kinds

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        editor.setProperty("currentText", index.data())

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        model.setData(index, editor.property("currentText"))
