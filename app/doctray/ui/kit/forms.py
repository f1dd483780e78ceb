"""Captions beside their fields."""

from PySide6.QtWidgets import QFormLayout, QLabel, QWidget

from doctray.ui.kit.theme import GAP
from doctray.ui.kit.widgets import row


class Form(QFormLayout):
    def __init__(self, caption_width: int = 0) -> None:
        """With a `caption_width`, two forms in one dialog line up."""
        super().__init__()
        self._caption_width = caption_width
        self.setContentsMargins(0, 0, 0, 0)
        self.setSpacing(GAP)
        self.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, caption: str, field: QWidget, *beside: QWidget) -> None:
        """An "&" in the caption marks its shortcut."""
        text = QLabel(caption)
        text.setMinimumWidth(self._caption_width)
        text.setBuddy(field)
        field.setAccessibleName(field.accessibleName() or caption.replace("&", ""))
        if beside:
            self.addRow(text, line := row(field, *beside))
            for position, part in enumerate((field, *beside)):
                line.setStretch(position, type(part) is type(field))
        else:
            self.addRow(text, field)
