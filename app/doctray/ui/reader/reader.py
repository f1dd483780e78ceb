"""Opens a saved result in the view that suits it."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from doctray.model.hits import Hit
from doctray.model.problems import Trouble
from doctray.model.results import Findings, SavedResult
from doctray.store.saved import read_result
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.widgets import EmptyState, column
from doctray.ui.reader import findings
from doctray.ui.reader.compare import CompareContent
from doctray.ui.reader.content import Content, TextContent
from doctray.ui.reader.pane import Pane
from doctray.ui.reader.pictures import Original
from doctray.ui.reader.pieces import MarkdownFile

_MOST_NOTES = 3


class Reader(QWidget):
    corrected = Signal(Path)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._pane: Pane | None = None
        self._asked = 0
        self._empty = EmptyState("file-text", "")
        self._page = column(self._empty)
        self.setLayout(self._page)
        self.clear()

    async def open(self, folders: list[Path], source: Path | None, hit: Hit | None = None) -> None:
        """One folder, or one for each provider of a compare."""
        asked = self._asked = self._asked + 1
        try:
            results, files = await asyncio.to_thread(_read, folders)
        except Trouble:
            if asked == self._asked:
                self.clear()
            raise
        if asked != self._asked:
            return
        self.clear()
        content = _content_for(results, files)
        if content is None:
            notes = "\n".join(_notes(results))
            self._empty.say("file-off", "Nothing was found in this document", notes)
            return
        content.corrected.connect(self.corrected)
        self._pane = Pane(content, Original(results[0], source), _notes(results))
        self._empty.hide()
        self._page.addWidget(self._pane)
        self._pane.show()
        self._page.activate()
        # As a task of the pane, it stops if another result takes the pane's place.
        await asyncio.wait([spawn(content.begin(hit), self._pane)])

    def clear(self) -> None:
        self._asked += 1
        if self._pane:
            self._pane.hide()
            self._pane.deleteLater()
            self._pane = None
        self._empty.say("file-text", "No result is open", "Select a saved job to read it here.")
        self._empty.show()

    def find(self) -> None:  # type: ignore[override]  # QWidget's own looks up native windows.
        if self._pane:
            self._pane.begin_find()


def _read(folders: Sequence[Path]) -> tuple[list[SavedResult], list[MarkdownFile]]:
    results = [read_result(folder) for folder in folders]
    return results, [MarkdownFile(r.markdown_path) for r in results if r.markdown_path]


def _content_for(results: Sequence[SavedResult], files: Sequence[MarkdownFile]) -> Content | None:
    if len(files) > 1:
        return CompareContent([result for result in results if result.markdown_path], files)
    if files:
        return TextContent(files[0]) if files[0].size else None
    found = results[0].findings or Findings()
    if found.fields:
        return findings.FieldsContent(results[0], found.fields)
    if found.segments:
        return findings.SegmentsContent(results[0], found.segments)
    if found.labels:
        return findings.labels_content(found.labels)
    return findings.matches_content(found.matches) if found.matches else None


def _notes(results: Sequence[SavedResult]) -> list[str]:
    notes = [
        f"{result.manifest.provider}: {note}" if len(results) > 1 else note
        for result in results
        for note in result.manifest.notes
    ]
    rest = len(notes) - _MOST_NOTES
    return [*notes[:_MOST_NOTES], f"…and {rest} more, under Details."] if rest > 1 else notes
