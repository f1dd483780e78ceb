"""Lists that are edited in place: the fields of an extract, and the classes of a classify."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QAbstractItemView, QTreeWidget, QTreeWidgetItem, QWidget

from doctray.model.recipes import DocumentClass
from doctray.ui.kit.lists import RoomyRows
from doctray.ui.kit.theme import TIGHT, Tone
from doctray.ui.kit.widgets import button, column, label, row, tool_button

_Move = QAbstractItemView.CursorAction
_Trigger = QAbstractItemView.EditTrigger


class _Grid(QTreeWidget):
    """While a cell is being edited, Tab goes across its row before going down."""

    def moveCursor(self, action: _Move, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        at = self.currentIndex()
        if action not in (_Move.MoveNext, _Move.MovePrevious):
            return super().moveCursor(action, modifiers)
        forward = action is _Move.MoveNext
        beside = at.siblingAtColumn(at.column() + (1 if forward else -1))
        if beside.isValid():
            return beside
        if forward:
            return self.indexBelow(at).siblingAtColumn(0)
        return self.indexAbove(at).siblingAtColumn(self.columnCount() - 1)


class EditableRows(QWidget):
    changed = Signal()

    def __init__(self, noun: str, headers: Sequence[str], hint: str) -> None:
        super().__init__()
        self.tree = _Grid()
        self.tree.setAccessibleName(f"{noun.capitalize()} list")
        self.tree.setHeaderLabels(list(headers))
        self.tree.setItemDelegate(RoomyRows(self.tree))
        self.tree.setAlternatingRowColors(True)
        self.tree.setRootIsDecorated(False)
        self.tree.setItemsExpandable(False)
        self.tree.setMinimumHeight(130)
        self.tree.setColumnWidth(0, 200)
        # By cell, so that the arrow keys reach every column.
        self.tree.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        self.tree.setEditTriggers(_Trigger.EditKeyPressed | _Trigger.AnyKeyPressed)
        self.tree.clicked.connect(self._edit)
        self.tree.itemChanged.connect(self.changed)
        self.tree.currentItemChanged.connect(self._enable)
        self._needing_a_row = [
            self._tool("arrow-up", "Move up", lambda: self._move(-1), "Ctrl+Up"),
            self._tool("arrow-down", "Move down", lambda: self._move(1), "Ctrl+Down"),
            self._tool("trash", f"Remove {noun}", self._remove, "Del"),
        ]
        add = button(f"Add {noun}", self.add, "plus")
        self.tools = row(add, *self._needing_a_row, None, spacing=TIGHT)
        self.setLayout(column(label(hint, Tone.MUTED, wrap=True), self.tree, self.tools))
        self._enable()

    def add(self) -> None:
        self.begin(self.append(self.tree.invisibleRootItem(), []))

    def append(self, parent: QTreeWidgetItem, texts: Sequence[str]) -> QTreeWidgetItem:
        item = QTreeWidgetItem(list(texts))
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        parent.addChild(item)
        parent.setExpanded(True)
        return item

    def begin(self, item: QTreeWidgetItem) -> None:
        self.tree.setCurrentItem(item, 0)
        self.tree.scrollToItem(item)
        self.tree.editItem(item, 0)

    def finish_typing(self) -> None:
        if editor := self.tree.indexWidget(self.tree.currentIndex()):
            self.tree.commitData(editor)

    def parent_of(self, item: QTreeWidgetItem) -> QTreeWidgetItem:
        return item.parent() or self.tree.invisibleRootItem()

    def _tool(self, icon: str, name: str, act: Callable[[], None], keys: str) -> QWidget:
        QShortcut(keys, self.tree, act, context=Qt.ShortcutContext.WidgetShortcut)
        return tool_button(icon, name, act, keys)

    def _edit(self, index: QModelIndex) -> None:
        if not self.tree.indexWidget(index):
            self.tree.edit(index)

    def _enable(self) -> None:
        for tool in self._needing_a_row:
            tool.setEnabled(self.tree.currentItem() is not None)

    def _move(self, step: int) -> None:
        self.finish_typing()
        if item := self.tree.currentItem():
            parent = self.parent_of(item)
            place = parent.indexOfChild(item)
            if 0 <= place + step < parent.childCount():
                parent.takeChild(place)
                parent.insertChild(place + step, item)
                self.tree.expandAll()
                self.tree.setCurrentItem(item)
                self.changed.emit()

    def _remove(self) -> None:
        if item := self.tree.currentItem():
            self.parent_of(item).removeChild(item)
            self.changed.emit()


def children(parent: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [child for i in range(parent.childCount()) if (child := parent.child(i))]


class ClassList(EditableRows):
    def __init__(self, classes: Sequence[DocumentClass]) -> None:
        hint = "Name each kind of document, and say how to recognise it."
        super().__init__("class", ["Class", "How to recognise it"], hint)
        for kind in classes or [DocumentClass(label="")]:
            self.append(self.tree.invisibleRootItem(), [kind.label, kind.description])

    def classes(self) -> tuple[DocumentClass, ...]:
        return tuple(
            DocumentClass(label=item.text(0).strip(), description=item.text(1).strip())
            for item in children(self.tree.invisibleRootItem())
            if (item.text(0) + item.text(1)).strip()
        )
