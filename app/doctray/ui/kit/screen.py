"""Keeping a window within a small screen, or one at 200%."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QWidget

_DECORATION = QSize(4, 36)  # A title bar and borders, which Qt knows only once they are shown.


def fit_to_screen(window: QWidget) -> None:
    window.resize(window.size().boundedTo(window.screen().availableSize() - _DECORATION))
