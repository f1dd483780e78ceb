"""Rows for lists, trees and tables."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QWidget

from doctray.ui.kit.theme import PAD

Index = QModelIndex | QPersistentModelIndex


def row_height(view: QWidget) -> int:
    return view.fontMetrics().height() + PAD


class RoomyRows(QStyledItemDelegate):
    """Qt's own rows are too tight to read or to hit."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(super().sizeHint(option, index).width() + PAD, row_height(option.widget))
