"""What a drop holds, in groups: to be sent, repeats, and each reason for skipping."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from doctray.model.rows import Found
from doctray.ui.kit import formats
from doctray.ui.kit.icons import icon
from doctray.ui.kit.lists import RoomyRows
from doctray.ui.kit.theme import Tone
from doctray.ui.kit.widgets import tooltip

_NAMES_SHOWN = 50
_REASONS_SHOWN = 20


@dataclass(frozen=True)
class Groups:
    new: list[Found]
    repeats: list[Found]
    skipped: dict[str, list[Found]]
    size: int

    @classmethod
    def of(cls, found: Sequence[Found]) -> "Groups":
        skipped = defaultdict(list)
        for item in found:
            if item.skipped:
                skipped[item.skipped.message].append(item)
        new = [item for item in found if not item.skipped and not item.repeat]
        size = sum(item.source.size or 0 for item in new)
        return cls(new, [item for item in found if item.repeat], skipped, size)

    @property
    def in_words(self) -> str:
        skipped = sum(map(len, self.skipped.values()))
        found = formats.number(len(self.new) + len(self.repeats) + skipped)
        repeats = formats.count(len(self.repeats), "repeat")
        new = formats.number(len(self.new))
        return f"{found} found: {new} new, {repeats}, {formats.number(skipped)} skipped."


class FoundList(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setAccessibleName("What was found")
        self.setItemDelegate(RoomyRows(self))
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)

    def show_groups(self, groups: Groups) -> None:
        self.clear()
        size = f", {formats.size(groups.size)}" if groups.size else ""
        self._add(
            f"{formats.number(len(groups.new))} new{size}", "file-text", Tone.ACCENT, groups.new
        )
        repeats = (
            f"{formats.count(len(groups.repeats), 'repeat')}: already done or under way, at no cost"
        )
        self._add(repeats, "repeat", Tone.GOOD, groups.repeats)
        for reason, items in list(groups.skipped.items())[:_REASONS_SHOWN]:
            self._add(
                f"{formats.number(len(items))} skipped: {reason}",
                "circle-minus",
                Tone.WARNING,
                items,
            )
        if self.topLevelItemCount() == 1 or len(groups.new) + len(groups.repeats) < 4:
            self.expandAll()

    def _add(self, text: str, icon_name: str, tone: Tone, items: list[Found]) -> None:
        if not items:
            return
        group = QTreeWidgetItem(self, [text])
        group.setIcon(0, icon(icon_name, tone))
        group.setToolTip(0, tooltip(text))
        for item in items[:_NAMES_SHOWN]:
            line = QTreeWidgetItem(group, ["/".join([*item.folders, item.source.name])])
            line.setToolTip(0, tooltip(item.source.location))
        if len(items) > _NAMES_SHOWN:
            QTreeWidgetItem(group, [f"and {formats.number(len(items) - _NAMES_SHOWN)} more"])
