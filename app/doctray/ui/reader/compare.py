"""Two providers' results side by side, with what each has that the other lacks."""

import asyncio
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent, QTextCharFormat
from PySide6.QtWidgets import QCheckBox, QComboBox, QSplitter, QWidget

from doctray.model.hits import Hit
from doctray.model.results import Manifest, SavedResult
from doctray.ui.kit import formats
from doctray.ui.kit.tasks import Latest, spawn
from doctray.ui.kit.theme import GAP, TIGHT, Tone, colour, tint
from doctray.ui.kit.widgets import ElidingLabel, column, row
from doctray.ui.reader.content import Content, TextContent
from doctray.ui.reader.differences import Alignment
from doctray.ui.reader.piece_view import PieceView
from doctray.ui.reader.pieces import MarkdownFile

_SIDE_BY_SIDE = 560


class CompareContent(Content):
    room_needed = 1000

    def __init__(self, results: Sequence[SavedResult], files: Sequence[MarkdownFile]) -> None:
        super().__init__()
        self._results = results
        self._files = files
        self._alignments: dict[_Side, Alignment] = {}
        self._one_at_a_time = asyncio.Lock()
        self._aligning = Latest(self)
        self._choosing = Latest(self)
        manifests = [result.manifest for result in results]
        self._sides = (_Side("First provider", manifests), _Side("Second provider", manifests))
        self._splitter = QSplitter(childrenCollapsible=False, handleWidth=GAP)
        for side in self._sides:
            side.chosen.connect(partial(self._choose, side))
            self._splitter.addWidget(side)
        self._together = QCheckBox("Scroll together")
        self._together.setChecked(True)
        legend = ElidingLabel(
            "Underlined words aren’t in the other result.", Tone.MUTED, Qt.TextElideMode.ElideRight
        )
        page = column(self._splitter, row(legend, None, self._together))
        page.setStretch(0, 1)
        self.setLayout(page)

    async def begin(self, hit: Hit | None) -> None:
        folders = (result.folder.as_posix() for result in self._results)
        hits = [i for i, folder in enumerate(folders) if hit and folder.endswith(f"/{hit.folder}")]
        first = hits[0] if hits else 0
        await self._present([first, 0 if first else 1], hit if hits else None)

    async def copy_table(self) -> str:
        return await self._active.copy_table()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= _SIDE_BY_SIDE
        self._splitter.setOrientation(
            Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical
        )

    def _other(self, side: "_Side") -> "_Side":
        return self._sides[side is self._sides[0]]

    def _choose(self, side: "_Side", choice: int) -> None:
        """Choosing the provider that is opposite swaps the two."""
        opposite = self._other(side).showing
        pair = [choice, side.showing if choice == opposite else opposite]
        self._choosing.run(self._present(pair if side is self._sides[0] else pair[::-1], None))

    async def _present(self, choices: Sequence[int], hit: Hit | None) -> None:
        self._aligning.cancel()
        self._alignments = {}
        for side, choice in zip(self._sides, choices, strict=True):
            side.present(choice, TextContent(self._files[choice]))
            scroller = side.text.scroller
            scroller.page_reached.connect(self.page_reached)
            scroller.piece_shown.connect(partial(self._mark_later, side))
            scroller.scrolled.connect(partial(self._follow, side))
            scroller.entered.connect(partial(self._activate, side))
        first, second = self._sides
        self._activate(first)
        await asyncio.gather(first.text.begin(hit), second.text.begin(None))
        self._aligning.run(self._align())

    async def _align(self) -> None:
        for side in self._sides:
            await side.text.scroller.split.wait()
        for side in self._sides:
            files = (side.text.scroller.file, self._other(side).text.scroller.file)
            self._alignments[side] = await asyncio.to_thread(Alignment, *files)
            for view in side.text.scroller.views.values():
                self._mark_later(side, view)
        self._follow(self._sides[0])

    def _activate(self, side: "_Side") -> None:
        if self.scroller is not side.text.scroller:
            self._active, self.scroller, self.search = (
                side.text,
                side.text.scroller,
                side.text.search,
            )
            self.setFocusProxy(side.text)
            self.search_changed.emit()

    def _follow(self, side: "_Side") -> None:
        if self._together.isChecked() and side in self._alignments:
            offset = self._alignments[side].counterpart(side.text.scroller.offset())
            self._other(side).text.scroller.show_offset(offset)

    def _mark_later(self, side: "_Side", view: PieceView) -> None:
        if side in self._alignments:
            spawn(self._mark(side, view), view)

    async def _mark(self, side: "_Side", view: PieceView) -> None:
        piece = side.text.scroller.file.pieces[view.index]
        async with self._one_at_a_time:
            if side not in self._alignments:
                return
            spans = await asyncio.to_thread(self._alignments[side].differences, piece, view.prose)
        look = QTextCharFormat()
        look.setBackground(tint(Tone.BAD))
        look.setUnderlineColor(colour(Tone.BAD))
        look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        view.mark("differs", spans, look)


class _Side(QWidget):
    chosen = Signal(int)
    text: TextContent

    def __init__(self, name: str, manifests: Sequence[Manifest]) -> None:
        super().__init__()
        self.showing = -1
        self._manifests = manifests
        self._provider = QComboBox()
        self._provider.setAccessibleName(name)
        self._provider.addItems([_title(manifest) for manifest in manifests])
        self._provider.activated.connect(self.chosen)
        self._figures = ElidingLabel(tone=Tone.MUTED, mode=Qt.TextElideMode.ElideRight)
        self._page = column(row(self._provider, None, self._figures), spacing=TIGHT)
        self.setLayout(self._page)

    def present(self, choice: int, text: TextContent) -> None:
        if self.showing >= 0:
            self.text.hide()
            self.text.deleteLater()
        self.showing, self.text = choice, text
        manifest = self._manifests[choice]
        took = "" if manifest.seconds is None else formats.duration(manifest.seconds)
        cost = formats.cost(manifest.cost) or "no cost reported"
        self._provider.setCurrentIndex(choice)
        self._figures.setText(" · ".join(filter(None, [took, cost])))
        self._page.addWidget(text, 1)
        text.show()


def _title(manifest: Manifest) -> str:
    from doctray.services.registry import SERVICES

    service = SERVICES.get(manifest.account.service)
    titles = {known.id: known.title for known in service.providers} if service else {}
    return titles.get(manifest.provider, manifest.provider)
