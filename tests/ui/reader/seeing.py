"""What the reader has on screen."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QScrollArea, QTableView, QTextBrowser

from tests.ui.acting import named


def pieces(widget):
    return [piece for piece in widget.findChildren(QTextBrowser) if piece.isVisible()]


def in_sight(widget, text):
    """The piece and the point in it where `text` can be seen, if it can."""
    for piece in pieces(widget):
        found = piece.document().find(text)
        if not found.isNull():
            point = piece.cursorRect(found).center() - QPoint(6, 0)
            if piece.parentWidget().rect().contains(piece.mapToParent(point)):
                return piece, point
    return None


def underlined(widget):
    return [
        mark.cursor.selectedText()
        for piece in pieces(widget)
        for mark in piece.extraSelections()
        if mark.format.underlineStyle().value
    ]


def cells(widget):
    model = widget.findChild(QTableView).model()
    columns = range(model.columnCount())
    return [[model.index(r, c).data() for c in columns] for r in range(model.rowCount())]


def marks_on_source(widget):
    return named(widget, "Source page", QScrollArea).widget().boxes
