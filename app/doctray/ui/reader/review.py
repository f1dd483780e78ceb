"""A walk through every doubtful field of a batch, by keyboard."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QSplitter, QWidget

from doctray.model.problems import Trouble
from doctray.model.results import ExtractedField
from doctray.store.saved import read_result
from doctray.ui.kit import formats
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import MARGIN, PAD, TIGHT, Tone
from doctray.ui.kit.widgets import ElidingLabel, EmptyState, Notice, button, column, label, row
from doctray.ui.reader import values
from doctray.ui.reader.field_panel import FieldPanel
from doctray.ui.reader.pacing import paced
from doctray.ui.reader.pictures import Original
from doctray.ui.reader.source import SourceView

Document = tuple[Path, Path | None]  # A result's folder, and its source.

_READ_AT_ONCE = 25


class _Doubt(NamedTuple):
    original: Original
    field: ExtractedField

    @property
    def is_settled(self) -> bool:
        return self.field.pointer in self.original.result.corrections


class ReviewDialog(QDialog):
    corrected = Signal(Path)

    def __init__(self, items: Sequence[Document], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Review")
        self._doubts: list[_Doubt] = []
        self._at = 0
        self._is_loading = True
        self._showing: Original | None = None

        self._position = label()
        self._checked = label(tone=Tone.MUTED)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Fields checked")
        self._progress.setFixedHeight(6)
        self._unreadable = Notice(tone=Tone.WARNING)
        self._document = ElidingLabel(tone=Tone.MUTED)
        self._panel = FieldPanel(scale=1.3)
        self._panel.stored.connect(self._stored)
        self._source = SourceView()
        self._back = self._mover("Back", "chevron-left", "Up", -1)
        skip = self._mover("Skip", "chevron-right", "Down", 1)
        keys = label("Enter confirms or corrects. Down skips, Up goes back.", Tone.MUTED, wrap=True)

        form, page = QWidget(), QWidget()
        progress = column(row(self._position, None, self._checked), self._progress)
        subject = column(self._document, self._panel, spacing=TIGHT)
        moves = row(self._back, skip, None, button("Close", self.accept))
        form.setLayout(column(progress, subject, None, column(keys, moves), spacing=MARGIN))
        page.setLayout(column(row(None, self._source.tools), self._source, spacing=TIGHT))
        self._work = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
        self._work.addWidget(form)
        self._work.addWidget(page)
        self._work.setStretchFactor(1, 1)
        self._work.setSizes([380, 700])
        self._work.hide()

        self._return = button("Back", lambda: self._go(len(self._doubts) - 1), "chevron-left")
        self._again = button("Review skipped fields", lambda: self._go(self._next_open(0)))
        self._done = button("Close", self.accept)
        self._end = EmptyState(
            "list-check",
            "Looking for fields to check…",
            "",
            [self._return, self._again, self._done],
        )
        self._return.hide()
        self._again.hide()
        whole = column(self._unreadable, self._work, self._end, spacing=PAD, margin=MARGIN)
        whole.setStretchFactor(self._work, 1)
        self.setLayout(whole)
        self.resize(1120, 660)
        spawn(self._load(items), self)

    def _mover(self, text: str, icon_name: str, key: str, by: int) -> QPushButton:
        made = button(text, lambda: self._go(self._at + by), icon_name)
        QShortcut(
            key, self._panel, made.click, context=Qt.ShortcutContext.WidgetWithChildrenShortcut
        )
        return made

    async def _load(self, items: Sequence[Document]) -> None:
        """A few documents at a time, so that checking can begin while the rest are read."""
        documents = list(dict(items).items())  # Repeats in a batch share one folder.
        unreadable: list[str] = []
        for start in range(0, len(documents), _READ_AT_ONCE):
            some = documents[start : start + _READ_AT_ONCE]
            doubts, damaged = await asyncio.to_thread(_doubts_in, some)
            was_waiting = self._at >= len(self._doubts)
            self._doubts += doubts
            if was_waiting:
                self._go(self._at)
            self._position.setText(self._where)
            self._progress.setMaximum(len(self._doubts))
            if unreadable := unreadable + damaged:
                names = ", ".join(unreadable[:3]) + ("…" if len(unreadable) > 3 else "")
                self._unreadable.say(
                    f"{formats.count(len(unreadable), 'result')} couldn’t be read and can’t be "
                    f"reviewed: {names}. Verify the archive."
                )
        self._is_loading = False
        if self._at >= len(self._doubts):
            self._go(self._at)

    @property
    def _where(self) -> str:
        return f"Field {formats.number(self._at + 1)} of {formats.number(len(self._doubts))}"

    def _next_open(self, start: int) -> int:
        ahead = range(start, len(self._doubts))
        return next((at for at in ahead if not self._doubts[at].is_settled), len(self._doubts))

    def _stored(self, folder: Path) -> None:
        self.corrected.emit(folder)
        self._go(self._next_open(self._at))

    def _go(self, at: int) -> None:
        self._at, total = at, len(self._doubts)
        settled = sum(doubt.is_settled for doubt in self._doubts)
        self._work.setVisible(at < total)
        self._end.setVisible(at >= total)
        if at >= total:
            if not self._is_loading:
                self._finish(settled, total)
            return
        original, field = self._doubts[at]
        self._position.setText(self._where)
        self._checked.setText(f"{formats.number(settled)} checked")
        self._progress.setRange(0, total)
        self._progress.setValue(settled)
        self._document.setText(original.result.manifest.source.name)
        self._back.setEnabled(at > 0)
        if original is not self._showing:
            self._showing = original
            self._source.set_original(original)
        self._source.show_places(field.places)
        self._panel.present(original.result, field)
        self._panel.edit()

    def _finish(self, settled: int, total: int) -> None:
        checked = f"{formats.count(settled, 'field')} checked"
        if not total:
            hint = "No missing, ambiguous or low-confidence field is left to check."
            self._end.say("circle-check", "Nothing to review", hint)
        elif settled < total:
            skipped = formats.number(total - settled)
            self._end.say("list-check", f"{checked}, {skipped} skipped", "Your work is saved.")
        else:
            self._end.say("circle-check", checked, "Your corrections will be in the next export.")
        self._return.setVisible(total > 0)
        self._again.setVisible(settled < total)
        self._done.setAutoDefault(True)
        self._again.setAutoDefault(True)
        (self._again if settled < total else self._done).setFocus()


def _doubts_in(items: Sequence[Document]) -> tuple[list[_Doubt], list[str]]:
    doubts, unreadable = [], []
    for folder, source in paced(items):
        try:
            original = Original(read_result(folder), source)
        except Trouble:
            unreadable.append(folder.name)
        else:
            doubts += [_Doubt(original, field) for field in values.to_check(original.result)]
    return doubts, unreadable
