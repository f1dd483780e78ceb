"""Making actions, and buttons that stand for them."""

import inspect
from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import spawn


def action(
    owner: QWidget,
    text: str,
    do: Callable[[], object],
    icon_name: str = "",
    keys: str | QKeySequence.StandardKey = "",
) -> QAction:
    """`do` may be a coroutine function."""

    def triggered() -> None:
        if inspect.iscoroutine(work := do()):
            spawn(work, owner)

    made = QAction(text, owner)
    if icon_name:
        made.setIcon(icon(icon_name))
    made.setShortcut(QKeySequence(keys))
    made.triggered.connect(triggered)
    return made


class ActionButton(QPushButton):
    """There only while its action applies."""

    def __init__(self, stands_for: QAction, text: str = "") -> None:
        super().__init__(stands_for.icon(), "")
        self._action = stands_for
        self._text = text
        self.clicked.connect(stands_for.trigger)
        stands_for.changed.connect(self.follow)
        self.follow()

    def follow(self) -> None:
        self.setText(self._text or self._action.text().replace("&", ""))
        self.setIcon(self._action.icon())
        # Showing it before it has a parent would open it as a window.
        if self.parentWidget() or not self._action.isEnabled():
            self.setVisible(self._action.isEnabled())
