"""A Markdown result that scrolls as one document, though only the pieces in sight exist."""

import asyncio
from bisect import bisect_right
from itertools import accumulate

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea
from shiboken6 import isValid

from doctray.ui.kit.tasks import Latest, spawn
from doctray.ui.kit.theme import PAD
from doctray.ui.reader.markup import render
from doctray.ui.reader.piece_view import PieceView
from doctray.ui.reader.pieces import MarkdownFile, Piece

_BYTES_PER_PIXEL = 4  # A guess at the height of a piece that has not been laid out.
_BREATH = 0.005  # Seconds between two heavy steps, for input and painting.
_SIDE = 16
_WIDEST_LINE = 1100


class Scroller(QAbstractScrollArea):
    piece_shown = Signal(PieceView)
    scrolled = Signal()  # By the user.
    entered = Signal()  # By a click or the Tab key.
    page_reached = Signal(int)

    def __init__(self, file: MarkdownFile) -> None:
        super().__init__()
        self.file = file
        self.views: dict[int, PieceView] = {}
        self.clicked: PieceView | None = None
        self.split = asyncio.Event()  # Set once `file.pieces` is complete.
        self._heights = [_guess(piece) for piece in file.pieces]
        self._tops = [0, *accumulate(self._heights)]
        # The top of the view, as a piece and a share of its height: measuring others can't move it.
        self._anchor = (0, 0.0)
        self._placing = False
        self._moved_by_user = False
        self._loading = asyncio.Lock()
        self._filling: asyncio.Task[object] | None = None
        self._refitting = Latest(self)
        self.setAccessibleName("Result")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(self.fontMetrics().height() * 3 // 2)

    async def begin(self) -> None:
        """Returns when the start is in sight."""
        await self._load(0)
        spawn(self._split(), self)

    async def reveal(self, index: int) -> PieceView:
        self._moved_by_user = False
        while index not in self.views:
            self._anchor = (index, 0.0)
            await self._load(index)
        return self.views[index]

    def show_position(self, view: PieceView, position: int) -> None:
        """Bring a character into sight, and say which page it is on."""
        point, room = view.point_at(position), self.viewport().rect()
        if not 0 <= view.y() + point.y() < room.height() - 4 * PAD:
            self._anchor = (view.index, (point.y() - room.height() / 3) / view.height())
        if not 0 <= view.x() + point.x() < room.width() - 4 * PAD:
            self.horizontalScrollBar().setValue(point.x() - room.width() // 3)
        self._place()
        self._announce_page(view, point.y())

    async def show_page(self, number: int) -> None:
        await self.split.wait()
        for index, piece in enumerate(self.file.pieces):
            if number in dict(piece.markers):
                view = await self.reveal(index)
                top = view.point_at(dict(view.dividers).get(number, 0)).y()
                self._anchor = (index, (top - PAD) / view.height())
                self._place()
                return

    def offset(self) -> int:
        """Roughly, the byte at the top of the view."""
        index, share = self._anchor
        piece = self.file.pieces[index]
        return max(0, round(piece.start + share * (piece.end - piece.start)))

    def show_offset(self, offset: int) -> None:
        self._moved_by_user = False
        index = self.index_at(offset)
        piece = self.file.pieces[index]
        self._anchor = (index, (offset - piece.start) / max(1, piece.end - piece.start))
        self._place()

    def index_at(self, offset: int) -> int:
        return max(0, bisect_right(self.file.pieces, offset, key=lambda piece: piece.start) - 1)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self._placing:
            return
        if dy:
            self._moved_by_user = True
            bar = self.verticalScrollBar()
            index = self._index_under(bar.value())
            self._anchor = (index, (bar.value() - self._tops[index]) / self._heights[index])
            if bar.value() == bar.maximum():
                self._anchor = (len(self._heights) - 1, 1.0)
        self._place()
        if dy:
            self._announce_page_in_sight()
            self.scrolled.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()
        if self.views:
            self._refitting.run(self._refit())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self.entered.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        match event.key():
            case Qt.Key.Key_Home:
                bar.setValue(0)
            case Qt.Key.Key_End:
                spawn(self._scroll_to_end(), self)
            case Qt.Key.Key_Space:
                bar.setValue(bar.value() + bar.pageStep())
            case _:
                super().keyPressEvent(event)

    async def _scroll_to_end(self) -> None:
        await self.split.wait()
        self.verticalScrollBar().setValue(self.verticalScrollBar().maximum())

    async def _split(self) -> None:
        if self.file.pieces[-1].end < self.file.size:
            self.file.pieces = await asyncio.to_thread(self.file.all_pieces)
        self._heights += map(_guess, self.file.pieces[len(self._heights) :])
        self._tops = [0, *accumulate(self._heights)]
        self.split.set()
        self._place()

    async def _load(self, index: int) -> None:
        async with self._loading:
            if index in self.views:
                return
            piece, folder = self.file.pieces[index], self.file.path.parent
            rendition = await asyncio.to_thread(lambda: render(self.file.text(piece), folder))
            view = PieceView(index, rendition, self.viewport())
            try:
                await asyncio.sleep(_BREATH)
            except asyncio.CancelledError:
                if isValid(view):
                    view.deleteLater()
                raise
            self.views[index] = view
            view.restyled.connect(lambda: self.piece_shown.emit(view))
            view.clicked.connect(lambda: self._note_click(view))
            self._measure(view)
            view.show()
            self.piece_shown.emit(view)
            self._place()
            if self._moved_by_user:
                self._announce_page_in_sight()

    async def _fill(self) -> None:
        while missing := [index for index in self._wanted() if index not in self.views]:
            await self._load(missing[0])
            await asyncio.sleep(_BREATH)

    async def _refit(self) -> None:
        for index in self._wanted():
            if view := self.views.get(index):
                self._measure(view)
                self._place()
                await asyncio.sleep(_BREATH)

    def _measure(self, view: PieceView) -> None:
        view.fit(self._line_width())
        self._heights[view.index] = view.height()
        self._tops = [0, *accumulate(self._heights)]

    def _line_width(self) -> int:
        return max(120, min(self.viewport().width() - 2 * _SIDE, _WIDEST_LINE))

    def _index_under(self, y: int) -> int:
        return max(0, min(bisect_right(self._tops, y), len(self._heights)) - 1)

    def _wanted(self) -> list[int]:
        """The anchor's piece, those in sight, and one more each way."""
        top = self.verticalScrollBar().value()
        first, last = self._index_under(top), self._index_under(top + self.viewport().height())
        near = dict.fromkeys([self._anchor[0], *range(first, last + 2), first - 1])
        return [index for index in near if 0 <= index < len(self._heights)]

    def _place(self) -> None:
        room, down, across = self.viewport(), self.verticalScrollBar(), self.horizontalScrollBar()
        index, share = self._anchor
        self._placing = True
        down.setPageStep(room.height() - down.singleStep())
        down.setRange(0, max(0, self._tops[-1] + PAD - room.height()))
        down.setValue(self._tops[index] + round(share * self._heights[index]))
        wanted = self._wanted()
        for gone in self.views.keys() - wanted:
            view = self.views.pop(gone)
            if view is self.clicked:
                self.clicked = None
            if view.hasFocus():
                self.setFocus()
            view.hide()
            view.deleteLater()
        widest = max([self._line_width(), *(view.width() for view in self.views.values())])
        across.setPageStep(room.width())
        across.setRange(0, max(0, widest + 2 * _SIDE - room.width()))
        self._placing = False
        left = max(_SIDE, (room.width() - widest) // 2) - across.value()
        for number, view in self.views.items():
            view.move(QPoint(left, PAD + self._tops[number] - down.value()))
        idle = self._filling is None or self._filling.done()
        if idle and self.split.is_set() and len(self.views) < len(wanted):
            self._filling = spawn(self._fill(), self)

    def _announce_page_in_sight(self) -> None:
        bar = self.verticalScrollBar()
        # The eye's line runs down the view as the document ends, so that every page gets a turn.
        line = round(self.viewport().height() * (0.9 if bar.value() == bar.maximum() else 0.3))
        index = self._index_under(bar.value() + line)
        if view := self.views.get(index):
            self._announce_page(view, line - view.y())
        elif page := self.file.pieces[index].page:
            self.page_reached.emit(page)

    def _note_click(self, view: PieceView) -> None:
        self.clicked = view
        self.entered.emit()
        self._announce_page(view, view.cursorRect().top())

    def _announce_page(self, view: PieceView, y: int) -> None:
        above = [page for page, position in view.dividers if view.point_at(position).y() <= y]
        if page := above[-1] if above else self.file.pieces[view.index].page:
            self.page_reached.emit(page)


def _guess(piece: Piece) -> int:
    return 1 + (piece.end - piece.start) // _BYTES_PER_PIXEL
