"""What a row says in words about its own cells, so that colour is never the only sign."""

from collections import defaultdict

from doctray.export.cells import Cell, Mark, marked
from doctray.export.conversion import Converted
from doctray.export.sheets import ORIGINAL, TO_CHECK, Heading, Row


class Remarks:
    def __init__(self) -> None:
        self._said: defaultdict[Heading, list[str]] = defaultdict(list)

    def say(self, column: Heading, about: str, words: str) -> None:
        self._said[column].append(f"{about}: {words}")

    def doubt(self, about: str, words: str, cell: Cell | str) -> Cell:
        self.say(TO_CHECK, about, words)
        return marked(cell, Mark.DOUBTFUL)

    def on_conversion(self, about: str, text: str, converted: Converted) -> Cell | str:
        if converted.inferred:
            self.say(ORIGINAL, about, text)
        cell = converted.cell
        return self.doubt(about, converted.doubt, cell) if converted.doubt else cell

    @property
    def doubts(self) -> int:
        return len(self._said.get(TO_CHECK, ()))

    def cells(self) -> Row:
        return {column: "; ".join(remarks) for column, remarks in self._said.items()}
