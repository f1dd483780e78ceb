"""The table with its pages, kept in step with the ledger."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from doctray.engine.engine import Engine
from doctray.model.rows import Cursor, Entry, Filter, Selection
from doctray.ui.kit import formats
from doctray.ui.kit.tasks import Latest
from doctray.ui.kit.theme import GAP, PAD, TIGHT, Tone
from doctray.ui.kit.widgets import EmptyState, button, column, label, row, tool_button
from doctray.ui.window.job_model import JobModel
from doctray.ui.window.job_view import JobView
from doctray.ui.window.live import keep_fresh

PAGE_SIZE = 200


@dataclass(frozen=True)
class Chosen:
    """What the commands apply to: some rows, or everything that matches."""

    entries: list[Entry] = field(default_factory=list)
    everything: Filter | None = None
    total: int = 0

    @property
    def selection(self) -> Selection:
        return self.everything or [entry.id for entry in self.entries]

    @property
    def count(self) -> int:
        return self.total if self.everything else len(self.entries)

    @property
    def only(self) -> Entry | None:
        return self.entries[0] if self.count == 1 and self.entries else None


class JobList(QWidget):
    chosen_changed = Signal()
    loaded = Signal()

    def __init__(self, engine: Engine, wanted: Callable[[], Filter]) -> None:
        super().__init__()
        self._engine = engine
        self._wanted = wanted
        self._cursors: list[Cursor | None] = [None]
        self._next: Cursor | None = None
        self._total: int | None = None
        self._everything = False
        self._select_first = False
        self._updating = False
        self._pages, self._counts = Latest(self), Latest(self)

        self.model = JobModel(engine, self)
        self.view = JobView(self.model)
        self.view.sort_changed.connect(self.reload)
        self.view.selectionModel().selectionChanged.connect(self._on_selection)
        self.empty = EmptyState("inbox", "")
        self._stack = QStackedWidget()
        self._stack.addWidget(self.view)
        self._stack.addWidget(self.empty)
        self.position = label(tone=Tone.MUTED)
        self.previous = tool_button(
            "chevron-left", "Previous page", lambda: self.turn(-1), "Alt+Left"
        )
        self.next = tool_button("chevron-right", "Next page", lambda: self.turn(1), "Alt+Right")
        self.select_everything = button("", self.choose_everything)
        self.select_everything.setFlat(True)
        pager = row(
            self.select_everything, None, self.position, self.previous, self.next, spacing=TIGHT
        )
        pager.setContentsMargins(PAD, TIGHT, GAP, TIGHT)
        self.setLayout(column(self._stack, pager, spacing=0))
        self.setFocusProxy(self.view)

    @property
    def chosen(self) -> Chosen:
        return Chosen(
            self.view.selected, self._wanted() if self._everything else None, self._total or 0
        )

    def reload(self, select_first: bool = False) -> None:
        """From the first page, after the filter or the order has changed."""
        self._cursors, self._total, self._select_first = [None], None, select_first
        self._everything = False
        self._counts.run(keep_fresh(self._engine, self._count))
        self._load_from_the_top()

    def turn(self, pages: int) -> None:
        if pages < 0 and len(self._cursors) > 1:
            self._cursors.pop()
        elif pages > 0 and self._next:
            self._cursors.append(self._next)
        else:
            return
        self._next = None
        self._load_from_the_top()

    def choose_everything(self) -> None:
        self.view.selectAll()
        self._everything = True
        self._show_position()
        self.chosen_changed.emit()

    def _load_from_the_top(self) -> None:
        self.view.scrollToTop()
        self._pages.run(keep_fresh(self._engine, self._load))

    async def _load(self) -> None:
        page = await self._engine.rows.page(
            self._wanted(), self.view.sort, self._cursors[-1], PAGE_SIZE
        )
        if not page.entries and len(self._cursors) > 1:  # Its rows have left the filter.
            self._cursors.pop()
            return await self._load()
        self._next, self._updating = page.next, True
        self.view.show_page(page.entries)
        if self._everything:
            self.view.selectAll()
        elif self._select_first and page.entries:
            self.view.select(page.entries[0].id)
        self._updating = self._select_first = False
        self._stack.setCurrentWidget(self.view if page.entries else self.empty)
        self._show_position()
        self.loaded.emit()
        self.chosen_changed.emit()

    async def _count(self) -> None:
        self._total = await self._engine.rows.count(self._wanted())
        self._show_position()

    def _on_selection(self) -> None:
        if not self._updating:
            self._everything = False
            self._show_position()
            self.chosen_changed.emit()

    def _show_position(self) -> None:
        before, shown = (len(self._cursors) - 1) * PAGE_SIZE, len(self.model.entries)
        span = f"{formats.number(before + 1)}–{formats.number(before + shown)}"
        total = "…" if self._total is None else formats.number(max(self._total, before + shown))
        self.position.setText(f"{span} of {total}" if shown else "")
        self.previous.setEnabled(before > 0)
        self.next.setEnabled(self._next is not None)
        more = (self._total or 0) > shown and len(self.view.selected) == shown > 0
        self.select_everything.setVisible(more)
        self.select_everything.setEnabled(not self._everything)
        self.select_everything.setText(
            f"All {total} are selected" if self._everything else f"Select all {total} that match"
        )
