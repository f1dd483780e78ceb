"""Dialogs to await. `exec()` and Qt's static dialogs would hang every other task for good."""

import asyncio
import re
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QIcon
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLabel, QMessageBox, QWidget
from shiboken6 import isValid

from doctray.model.problems import Problem
from doctray.ui.kit.icons import icon
from doctray.ui.kit.screen import fit_to_screen
from doctray.ui.kit.theme import Tone, scaled
from doctray.ui.kit.widgets import literal


async def run(dialog: QDialog) -> bool:
    """Whether it was accepted. Its widgets last only until the caller's next `await`."""
    closed, loop = asyncio.Event(), asyncio.get_running_loop()
    dialog.finished.connect(lambda: closed.set())
    dialog.destroyed.connect(lambda: None if loop.is_closed() else closed.set())
    # Where the desktop has no icons of its own, Qt's are a floppy disk and a red cross.
    for box in dialog.findChildren(QDialogButtonBox):
        for button in box.buttons():
            if box.standardButton(button) != QDialogButtonBox.StandardButton.NoButton:
                button.setIcon(QIcon())
    if dialog.testAttribute(Qt.WidgetAttribute.WA_Resized):
        fit_to_screen(dialog)
    dialog.open()
    try:
        await closed.wait()
        return isValid(dialog) and dialog.result() == QDialog.DialogCode.Accepted
    finally:
        if isValid(dialog):
            if not closed.is_set():
                dialog.reject()
            dialog.deleteLater()


async def confirm(
    parent: QWidget | None,
    title: str,
    text: str,
    action: str,
    destructive: bool = False,
    refusal: str = "Cancel",
) -> bool:
    """`title` is the question, `text` what follows from it, and `action` the button's verb."""
    look = ("alert-triangle", Tone.BAD) if destructive else ("help-circle", Tone.ACCENT)
    box = _message(parent, title, text, *look)
    go = box.addButton(literal(action), QMessageBox.ButtonRole.AcceptRole)
    cancel = box.addButton(QMessageBox.StandardButton.Cancel)
    cancel.setText(refusal)
    box.setDefaultButton(cancel if destructive else go)
    await run(box)
    return isValid(box) and box.clickedButton() is go


async def tell(parent: QWidget | None, problem: Problem) -> None:
    request = f"Request id: {problem.request_id}" if problem.request_id else ""
    advice = f"{problem.advice}\n\n{request}".strip()
    box = _message(parent, problem.message, advice, "alert-triangle", Tone.WARNING)
    box.addButton(QMessageBox.StandardButton.Ok)
    await run(box)


async def inform(parent: QWidget | None, title: str, text: str) -> None:
    box = _message(parent, title, text, "info-circle", Tone.ACCENT)
    box.addButton(QMessageBox.StandardButton.Ok)
    await run(box)


async def choose_files(
    parent: QWidget | None, title: str, filters: str = "", several: bool = True
) -> list[Path]:
    """`filters` is as Qt takes it: "Recipes (*.json);;All files (*)"."""
    dialog = QFileDialog(parent, title, "", filters)
    modes = QFileDialog.FileMode
    dialog.setFileMode(modes.ExistingFiles if several else modes.ExistingFile)
    return await _chosen(dialog)


async def choose_folder(
    parent: QWidget | None, title: str, start: Path | None = None
) -> Path | None:
    dialog = QFileDialog(parent, title, str(start or ""))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(await _chosen(dialog)), None)


async def choose_save_path(
    parent: QWidget | None, title: str, suggested: Path | str, filters: str = ""
) -> Path | None:
    """A name typed without an extension gets that of the chosen filter."""
    dialog = QFileDialog(parent, title, str(suggested), filters)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(suggested).suffix)
    dialog.filterSelected.connect(
        lambda chosen: dialog.setDefaultSuffix("".join(re.findall(r"\*\.(\w+)", chosen)[:1]))
    )
    return next(iter(await _chosen(dialog)), None)


async def _chosen(dialog: QFileDialog) -> list[Path]:
    return [Path(name) for name in dialog.selectedFiles()] if await run(dialog) else []


def _message(
    parent: QWidget | None, title: str, text: str, icon_name: str, tone: Tone
) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle("DocTray")
    box.setText(title)
    box.setInformativeText(text)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setIconPixmap(icon(icon_name, tone).pixmap(40))
    if headline := box.findChild(QLabel, "qt_msgbox_label"):
        headline.setFont(scaled(box.font(), 1, QFont.Weight.DemiBold))
        headline.setMinimumWidth(headline.fontMetrics().averageCharWidth() * 48)
    return box
