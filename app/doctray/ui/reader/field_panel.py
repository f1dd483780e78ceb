"""One extracted field, to confirm or correct."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFont, QIcon
from PySide6.QtWidgets import QLineEdit, QWidget

from doctray.model.problems import Cause, Trouble
from doctray.model.results import Correction, ExtractedField, SavedResult
from doctray.store.saved import add_correction
from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import TIGHT, Tone, scaled
from doctray.ui.kit.widgets import ElidingLabel, IconView, Notice, button, column, label, row
from doctray.ui.reader import values

_LONGEST_QUOTE = 160


class FieldPanel(QWidget):
    stored = Signal(Path)

    def __init__(self, scale: float = 1.0) -> None:
        super().__init__()
        self._subject: tuple[SavedResult, ExtractedField] | None = None
        self._storing = False
        self._title = ElidingLabel()
        self._title.setFont(scaled(self.font(), scale, QFont.Weight.DemiBold))
        self._mark = IconView(QIcon(), 16)
        self._standing = label()
        self.value = QLineEdit(placeholderText="Empty: not in the document")
        self.value.setMaxLength(1_000_000)
        self.value.textChanged.connect(self._name_action)
        self.value.returnPressed.connect(self._submit)
        self._action = button("Confirm", self._submit, "check")
        self._action.setMinimumWidth(self._action.sizeHint().width())
        self._details = label(tone=Tone.MUTED, wrap=True, selectable=True)
        self._details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._error = Notice(tone=Tone.BAD)
        self.head = row(self._title, None, self._mark, self._standing, spacing=TIGHT)
        self.setLayout(column(self.head, row(self.value, self._action), self._error, self._details))
        self.setFocusProxy(self.value)

    def present(self, result: SavedResult, field: ExtractedField) -> None:
        self._subject = (result, field)
        correction = result.corrections.get(field.pointer)
        standing = values.standing(field, correction)
        self._title.setText(values.title(field))
        self._mark.set_icon(icon(standing.icon, standing.tone))
        self._standing.setText(standing.text)
        self._standing.set_tone(standing.tone)
        self.value.setAccessibleName(f"Value of {values.title(field)}")
        self.value.setAccessibleDescription(standing.text)
        self.value.setText(_one_line(values.shown(correction.value if correction else field.value)))
        self.value.setCursorPosition(0)
        self._details.setText("\n".join(_details(field, correction)))
        self._name_action()

    def edit(self) -> None:
        self.value.setFocus()
        self.value.selectAll()

    def _name_action(self) -> None:
        self._error.say("")
        same = self._subject and self.value.text() == _one_line(
            values.shown(self._subject[1].value)
        )
        self._action.setText("Confirm" if same else "Save")

    def _submit(self) -> None:
        if self._subject and not self._storing:
            self._storing = True
            spawn(self._store(*self._subject, self.value.text()), self)

    async def _store(self, result: SavedResult, field: ExtractedField, text: str) -> None:
        try:
            value = values.typed(text, field, result)
            correction = Correction(pointer=field.pointer, value=value, at=datetime.now(UTC))
            await asyncio.to_thread(add_correction, result.folder, correction)
        except Trouble as trouble:
            self._error.say(str(trouble))
        except OSError as error:
            raise Trouble.of(
                Cause.DISK,
                f"The correction wasn’t saved: {error.strerror}.",
                "Check that the archive folder is there and can be written to, then try again.",
            ) from None
        else:
            result.corrections[field.pointer] = correction
            if self._subject and self._subject[1] is field:
                self.present(result, field)
            self.stored.emit(result.folder)
        finally:
            self._storing = False


def _details(field: ExtractedField, correction: Correction | None) -> list[str]:
    lines = []
    if correction and correction.value != field.value:
        lines.append(f"The service read: {_brief(values.shown(field.value)) or 'nothing'}")
    if field.confidence is not None:
        lines.append(f"Confidence: {values.confidence(field.confidence)}")
    for place in field.places[:2]:
        where = place.cells or (f"Page {place.page}" if place.page else "Source")
        lines.append(f"{where}: “{_brief(place.text)}”" if place.text else where)
    return lines if field.places else [*lines, "The service cited no place for it."]


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _brief(text: str) -> str:
    return _one_line(text[:_LONGEST_QUOTE]) + ("…" if len(text) > _LONGEST_QUOTE else "")
