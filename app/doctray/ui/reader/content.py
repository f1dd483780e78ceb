"""What the reader asks of each kind of result, and the kind that is one Markdown document."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from doctray.model.hits import Hit
from doctray.ui.kit.widgets import column
from doctray.ui.reader import copying
from doctray.ui.reader.find_bar import Search
from doctray.ui.reader.pieces import MarkdownFile
from doctray.ui.reader.scroller import Scroller
from doctray.ui.reader.text_search import TextSearch


class Content(QWidget):
    page_reached = Signal(int)
    cited = Signal(list)  # Of `Place`.
    source_wanted = Signal()
    corrected = Signal(Path)
    search_changed = Signal()

    room_needed = 380  # Beside the source.
    search: Search
    scroller: Scroller | None = None  # The Markdown that copying and paging act on.

    def set_beside_source(self, beside: bool) -> None:
        """Told whenever the source page comes into sight or leaves it."""

    async def begin(self, hit: Hit | None) -> None:
        """Returns when there is something to see."""
        raise NotImplementedError

    async def copy_table(self) -> str:
        raise NotImplementedError


class TextContent(Content):
    scroller: Scroller
    search: TextSearch

    def __init__(self, file: MarkdownFile) -> None:
        super().__init__()
        self.scroller = Scroller(file)
        self.scroller.page_reached.connect(self.page_reached)
        self.search = TextSearch(self.scroller)
        self.setLayout(column(self.scroller))
        self.setFocusProxy(self.scroller)

    async def begin(self, hit: Hit | None) -> None:
        await self.scroller.begin()
        if hit:
            await self.search.show_hit(hit)

    async def copy_table(self) -> str:
        return await copying.copy_table(self.scroller)
