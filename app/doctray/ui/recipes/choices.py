"""The phrases of a ground recipe, and the providers of a compare."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPlainTextEdit, QWidget

from doctray.model.accounts import Provider
from doctray.model.problems import Cause, Trouble
from doctray.ui.kit.theme import MARGIN, Tone
from doctray.ui.kit.widgets import column, label, literal

MAX_PHRASES = 30


class PhraseList(QWidget):
    def __init__(self, phrases: Sequence[str]) -> None:
        super().__init__()
        self._text = QPlainTextEdit("\n".join(phrases))
        self._text.setAccessibleName("Phrases")
        self._text.setPlaceholderText("Total amount due\nGoverning law")
        self._text.setTabChangesFocus(True)
        self._text.textChanged.connect(self._recount)
        self._count = label()
        hint = label("Write one phrase on each line.", Tone.MUTED)
        self.setLayout(column(hint, self._text, self._count))
        self._recount()

    def phrases(self) -> tuple[str, ...]:
        lines = map(str.strip, self._text.toPlainText().splitlines())
        return tuple(dict.fromkeys(filter(None, lines)))

    def check(self) -> None:
        if len(self.phrases()) > MAX_PHRASES:
            raise Trouble.of(
                Cause.BAD_INPUT,
                f"A recipe can find at most {MAX_PHRASES} phrases.",
                "Move the rest to a second recipe.",
            )

    def _recount(self) -> None:
        count = len(self.phrases())
        self._count.setText(f"{count} of at most {MAX_PHRASES} phrases")
        self._count.set_tone(Tone.BAD if count > MAX_PHRASES else Tone.MUTED)


class ProviderTicks(QWidget):
    changed = Signal()

    def __init__(self, providers: Iterable[Provider], ticked: Sequence[str]) -> None:
        super().__init__()
        self._ticks: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(MARGIN)
        grid.setColumnStretch(1, 1)
        for line, provider in enumerate(providers):
            tick = self._ticks[provider.id] = QCheckBox(literal(provider.title))
            tick.setChecked(provider.id in ticked)
            tick.setAccessibleDescription(provider.note)
            tick.toggled.connect(self.changed)
            grid.addWidget(tick, line, 0)
            grid.addWidget(label(provider.note, Tone.MUTED, wrap=True), line, 1)
        hint = "Tick at least two. Each one parses every document, and each one is billed."
        self.setLayout(column(label(hint, wrap=True), grid, None))

    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, tick in self._ticks.items() if tick.isChecked())
