"""What an analyst does with a mouse and a keyboard, and what they can see."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QWidget,
)

from tests.waiting import until


def named(window, name, kind=QWidget):
    """The visible widget that a screen reader, or its own caption, calls `name`."""
    for widget in window.findChildren(kind):
        caption = widget.text().replace("&", "") if isinstance(widget, QAbstractButton) else None
        if widget.isVisible() and name in (widget.accessibleName(), caption):
            return widget
    raise AssertionError(f"Nothing visible is called {name!r}")


def click(window, name):
    button = named(window, name, QAbstractButton)
    assert button.isEnabled(), f"{name!r} is disabled"
    button.click()


def press(key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget(), key, modifier)


def words(window):
    """The text of every visible label."""
    return "\n".join(label.text() for label in window.findChildren(QLabel) if label.isVisible())


async def appears(kind):
    """The next window of this kind."""
    return await until(
        lambda: next(
            (w for w in QApplication.topLevelWidgets() if isinstance(w, kind) and w.isVisible()),
            None,
        )
    )


async def answer(name):
    """Press a button of the next message, and return what the message said."""
    box = await appears(QMessageBox)
    said = words(box)
    click(box, name)
    return said


async def pick(path):
    """Type a path into the next file dialog."""
    dialog = await appears(QFileDialog)
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
