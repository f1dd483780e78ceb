"""The row of filters above the table."""

from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QWidget

from doctray.engine.engine import Engine
from doctray.model.rows import Filter
from doctray.model.states import AT_SERVICE, ResultState, Status
from doctray.ui.kit.theme import GAP
from doctray.ui.kit.widgets import tool_button
from doctray.ui.recipes.wording import OPERATIONS

Choices = dict[str, Any]

_ARROW_AND_GAP = 36
_ONE_STATUS = (
    Status.SUCCEEDED,
    Status.FAILED,
    Status.UNCONFIRMED,
    Status.CANCELLED,
    Status.SKIPPED,
)
_STATUSES: Choices = {
    "Waiting": {"statuses": frozenset({Status.WAITING})},
    "Running": {"statuses": AT_SERVICE | {Status.UPLOADING, Status.SUBMITTING}},
    **{status.capitalize(): {"statuses": frozenset({status})} for status in _ONE_STATUS},
    "Saved": {"results": frozenset({ResultState.SAVED})},
    "Not saved": {"results": frozenset({ResultState.REMOTE})},
    "Expired": {"results": frozenset({ResultState.EXPIRED})},
}
# From so many midnights ago, until so many.
_DATES: Choices = {
    "Today": (0, None),
    "Yesterday": (1, 0),
    "Last 7 days": (6, None),
    "Last 30 days": (29, None),
    "Older": (None, 29),
}


class _Choice(QComboBox):
    def __init__(self, name: str, choices: Choices) -> None:
        super().__init__()
        self._choices: Choices = {}
        self.setAccessibleName(f"Filter by {name}")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(5)
        self.setMaximumWidth(150)
        self.setMaxVisibleItems(16)
        self.addItem(f"Any {name}")
        self.offer(choices)

    @property
    def value(self) -> Any:
        return self._choices[self.currentText()] if self.currentIndex() > 0 else None

    def offer(self, choices: Choices) -> None:
        if choices != self._choices:
            self.setCurrentIndex(0)
            self._choices = choices
            self.setMaxCount(1)
            self.setMaxCount(len(choices) + 1)
            self.addItems(list(choices))


class Filters(QWidget):
    changed = Signal()

    def __init__(self, engine: Engine) -> None:
        super().__init__()
        self._engine = engine
        self.status = _Choice("status", _STATUSES)
        self.operation = _Choice(
            "operation", {look.title: op.value for op, look in OPERATIONS.items()}
        )
        self.account = _Choice("account", {})
        self.date = _Choice("date", _DATES)
        self._boxes = (self.status, self.operation, self.account, self.date)
        self._clear = tool_button("filter-off", "Clear the filters", self.clear)
        self._clear.setEnabled(False)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP)
        self._grid.addWidget(self._clear, 0, len(self._boxes), Qt.AlignmentFlag.AlignLeft)
        self._grid.setColumnStretch(len(self._boxes), 1)
        self._in_a_row = 0
        self._arrange(len(self._boxes))
        for box in self._boxes:
            box.currentIndexChanged.connect(self._on_change)

    @property
    def are_set(self) -> bool:
        return any(box.currentIndex() > 0 for box in self._boxes)

    def clear(self) -> None:
        for box in self._boxes:
            box.setCurrentIndex(0)

    def offer_accounts(self) -> None:
        self.account.offer({account.title: account.id for account in self._engine.accounts.all()})

    def resizeEvent(self, event: QResizeEvent) -> None:
        each = self.fontMetrics().horizontalAdvance("Any operation") + _ARROW_AND_GAP
        self._arrange(4 if self.width() - self._clear.width() >= 4 * each else 2)

    def _arrange(self, in_a_row: int) -> None:
        if in_a_row != self._in_a_row:
            self._in_a_row = in_a_row
            for position, box in enumerate(self._boxes):
                self._grid.addWidget(box, *divmod(position, in_a_row))
                self._grid.setColumnStretch(position, 100 * (position < in_a_row))

    def narrow(self, wanted: Filter) -> Filter:
        today = datetime.fromtimestamp(self._engine.clock.now()).astimezone()
        midnight = today.replace(hour=0, minute=0, second=0, microsecond=0)
        since, until = (
            None if days is None else (midnight - timedelta(days)).timestamp()
            for days in self.date.value or (None, None)
        )
        return replace(
            wanted,
            **(self.status.value or {}),
            operation=self.operation.value,
            account_id=wanted.account_id or self.account.value,
            since=since,
            until=until,
        )

    def _on_change(self) -> None:
        self._clear.setEnabled(self.are_set)
        self.changed.emit()
