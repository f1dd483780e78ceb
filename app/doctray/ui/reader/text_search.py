"""Finding a phrase anywhere in a Markdown result, laid out or not."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from PySide6.QtGui import QColor, QTextCharFormat

from doctray.model.hits import Hit
from doctray.ui.reader.find_bar import Tally
from doctray.ui.reader.markup import comparable, rough_text
from doctray.ui.reader.piece_view import PieceView
from doctray.ui.reader.pieces import MarkdownFile, Piece
from doctray.ui.reader.scroller import Scroller

_PIECES_AT_A_TIME = 100
_MOST_MARKS = 300  # In one piece; Qt paints each on its own.


class TextSearch:
    def __init__(self, scroller: Scroller) -> None:
        self._scroller = scroller
        self._phrase = ""
        self._counts: list[int] = []  # For each piece searched so far.
        self._current: tuple[int, int] | None = None  # A piece, and which match in it.
        scroller.piece_shown.connect(self._mark)

    async def start(self, phrase: str) -> AsyncIterator[Tally]:
        self._look_for(phrase)
        if not phrase:
            return
        await self._scroller.split.wait()
        file = self._scroller.file
        here = self._scroller.index_at(self._scroller.offset())
        for first in range(0, len(file.pieces), _PIECES_AT_A_TIME):
            batch = file.pieces[first : first + _PIECES_AT_A_TIME]
            self._counts += await asyncio.to_thread(_counts_in, file, batch, phrase)
            all_counted = len(self._counts) == len(file.pieces)
            if self._current is None and (all_counted or any(self._counts[here:])):
                await self._enter(here, 1)
            yield self._tally()

    async def step(self, by: int) -> Tally:
        if self._current and self._counts:
            index, nth = self._current
            if 0 <= nth + by < self._counts[index]:
                await self._select(index, nth + by)
            else:
                await self._enter(index + by, by)
        return self._tally()

    async def show_hit(self, hit: Hit) -> None:
        if hit.offset is None:
            return
        scroller, file = self._scroller, self._scroller.file
        await scroller.split.wait()
        self._look_for(hit.match)
        byte = await asyncio.to_thread(file.byte_of, hit.offset)
        index = scroller.index_at(byte)
        before = replace(file.pieces[index], end=byte)
        [nth] = await asyncio.to_thread(_counts_in, file, [before], hit.match)
        if not await self._select(index, nth) and hit.page:
            await scroller.show_page(hit.page)

    def _look_for(self, phrase: str) -> None:
        self._phrase, self._counts, self._current = phrase, [], None
        self._mark_all()

    async def _enter(self, start: int, direction: int) -> None:
        """The nearest match from piece `start` on, going round the end."""
        for distance in range(len(self._counts)):
            index = (start + distance * direction) % len(self._counts)
            if self._counts[index] and await self._select(index, min(direction, 0)):
                return

    async def _select(self, index: int, nth: int) -> bool:
        view = await self._scroller.reveal(index)
        spans = view.spans_of(self._phrase)
        if self._counts:
            self._counts[index] = len(spans)  # The count was rough until now.
        if spans:
            self._current = (index, nth % len(spans))
            self._scroller.show_position(view, spans[nth % len(spans)][0])
            self._mark_all()
        return bool(spans)

    def _tally(self) -> Tally:
        index, nth = self._current or (0, -1)
        counting = len(self._counts) < len(self._scroller.file.pieces)
        return Tally(sum(self._counts[:index]) + nth + 1, sum(self._counts), counting)

    def _mark_all(self) -> None:
        for view in self._scroller.views.values():
            self._mark(view)

    def _mark(self, view: PieceView) -> None:
        spans = view.spans_of(self._phrase)
        index, nth = self._current or (-1, 0)
        view.mark("found", spans[:_MOST_MARKS], highlighter())
        view.mark(
            "found now", spans[nth : nth + 1] if index == view.index else [], highlighter(True)
        )


def highlighter(current: bool = False) -> QTextCharFormat:
    """Like the pen, the same on any paper."""
    look = QTextCharFormat()
    look.setBackground(QColor("#ff9f43" if current else "#ffe58a"))
    look.setForeground(QColor("black"))
    look.setFontUnderline(current)
    return look


def _counts_in(file: MarkdownFile, pieces: Sequence[Piece], phrase: str) -> list[int]:
    wanted = comparable(phrase).lower()
    return [
        rough_text(text).lower().count(wanted) if wanted else text.count(phrase)
        for text in file.texts(pieces)
    ]
