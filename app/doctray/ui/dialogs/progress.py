"""Progress of a long piece of work. Qt's own dialog runs the event loop from inside a task."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from doctray.ui.kit import formats
from doctray.ui.kit.dialogs import run
from doctray.ui.kit.theme import MARGIN, Tone
from doctray.ui.kit.widgets import button, column, heading, label, row

T = TypeVar("T")


class ProgressDialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("DocTray")
        self._count = label("Starting…", Tone.MUTED)
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setMinimumWidth(360)
        self._bar.setAccessibleName(title)
        self._bar.setFixedHeight(8)
        last = row(self._count, None, button("Stop", self.reject))
        self.setLayout(column(heading(title), self._bar, last, spacing=12, margin=MARGIN))

    def advance(self, done: int, total: int) -> None:
        finishing = done >= total
        self._bar.setMaximum(0 if finishing else total)
        self._bar.setValue(done)
        self._count.setText(
            "Finishing…" if finishing else f"{formats.number(done)} of {formats.number(total)}"
        )


async def with_progress(
    parent: QWidget,
    title: str,
    work: Callable[[Callable[[int, int], None]], Coroutine[Any, Any, T]],
) -> T | None:
    """None if the user stopped it."""
    dialog = ProgressDialog(parent, title)
    showing = asyncio.ensure_future(run(dialog))
    working = asyncio.ensure_future(
        work(lambda done, total: None if showing.done() else dialog.advance(done, total))
    )
    try:
        await asyncio.wait([showing, working], return_when=asyncio.FIRST_COMPLETED)
        return working.result() if working.done() else None
    finally:
        showing.cancel()
        working.cancel()
