"""Asking for links."""

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from doctray.ui.kit import formats
from doctray.ui.kit.theme import MARGIN, PAD, Tone
from doctray.ui.kit.widgets import column, heading, label, row
from doctray.ui.window.drops import items_in


class LinksDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add links")
        self.links: list[str] = []
        self.text = QPlainTextEdit(placeholderText="https://…", tabChangesFocus=True)
        self.text.setAccessibleName("Links, one on each line")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.textChanged.connect(self._read)
        self._count = label(tone=Tone.MUTED)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Continue", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.go.click)
        hint = "One on each line. Drive and Dropbox links work if anyone may open them."
        parts = (
            heading("Add links"),
            label(hint, Tone.MUTED, wrap=True),
            self.text,
            row(self._count, buttons),
        )
        self.setLayout(column(*parts, spacing=PAD, margin=MARGIN))
        self.resize(600, 340)
        self._read()

    def _read(self) -> None:
        lines = [line for line in self.text.toPlainText().splitlines() if line.strip()]
        found = [items_in(line) for line in lines]
        self.links = [link for links in found for link in links]
        told = [formats.count(len(self.links), "link")] if lines else []
        if without := found.count([]):
            told.append(f"{formats.count(without, 'line')} with no http or https link")
        self._count.setText(", ".join(told))
        self.go.setEnabled(bool(self.links))
