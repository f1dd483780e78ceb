"""The strip for finding words in whatever the reader shows."""

from collections.abc import AsyncIterator
from typing import NamedTuple, Protocol, cast

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from doctray.ui.kit import formats
from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import Latest
from doctray.ui.kit.theme import TIGHT, Tone
from doctray.ui.kit.widgets import label, row, tool_button


class Tally(NamedTuple):
    current: int  # From 1.
    total: int
    counting: bool = False


class Search(Protocol):
    def start(self, phrase: str) -> AsyncIterator[Tally]:
        """Show the first match, and report as the count grows. No phrase clears the marks."""

    async def step(self, by: int) -> Tally: ...


class FindBar(QWidget):
    closed = Signal()

    def __init__(
        self,
    ) -> None:
        super().__init__()
        self._search: Search | None = None
        self._searching = Latest(self)
        self._stepping = Latest(self)
        self._phrase = QLineEdit(placeholderText="Find in this result")
        self._phrase.setAccessibleName("Find in this result")
        self._phrase.addAction(icon("search", Tone.MUTED), QLineEdit.ActionPosition.LeadingPosition)
        self._phrase.textChanged.connect(self._restart)
        self._tally = label(tone=Tone.MUTED)
        self._tally.setContentsMargins(TIGHT, 0, TIGHT, 0)
        previous = tool_button(
            "chevron-up", "Previous match", lambda: self._step(-1), "Shift+Enter"
        )
        following = tool_button("chevron-down", "Next match", lambda: self._step(1), "Enter")
        close = tool_button("x", "Close find", self._close, "Esc")
        self.setLayout(row(self._phrase, self._tally, previous, following, close, spacing=TIGHT))
        self.hide()

    def begin(self) -> None:
        self.show()
        self._phrase.setFocus()
        self._phrase.selectAll()

    def search_in(self, search: Search) -> None:
        changed, self._search = search is not self._search, search
        if changed and self._phrase.text():
            self._restart()

    def event(self, event: QEvent) -> bool:
        # Escape closes this bar first, whatever the window has bound it to.
        is_offer = event.type() is QEvent.Type.ShortcutOverride
        if is_offer and cast(QKeyEvent, event).key() == Qt.Key.Key_Escape:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self._phrase.clear()
        self.closed.emit()
        self.hide()

    def _restart(self) -> None:
        self._stepping.cancel()
        if self._search:
            self._searching.run(self._count(self._search, self._phrase.text().strip()))

    async def _count(self, search: Search, phrase: str) -> None:
        self._tally.setText("")
        async for tally in search.start(phrase):
            self._report(tally)

    def _step(self, by: int) -> None:
        async def step() -> None:
            if self._search:
                self._report(await self._search.step(by))

        self._stepping.run(step())

    def _report(self, tally: Tally) -> None:
        if not self._phrase.text().strip():
            text = ""
        elif tally.total:
            more = "+" if tally.counting else ""
            text = f"{formats.number(tally.current)} of {formats.number(tally.total)}{more}"
        else:
            text = "Searching…" if tally.counting else "No matches"
        self._tally.setText(text)
