"""Sheets as they are collected, before they become a workbook or CSV files."""

import re
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum, auto
from itertools import count
from typing import IO, NamedTuple

from doctray.export.cells import Cell, Mark, RowLink, writable
from doctray.export.spool import Spool

LONGEST_CELL = 32_767  # Excel counts its limits in UTF-16 units.
_LONGEST_NAME = 31
_MEASURED_ROWS = 2000
_CUT = " … [Cut to fit a cell. The full text is in the archive folder.]"
# What Excel forbids in a sheet's name, and Windows in that of its CSV file.
_NOT_IN_NAMES = re.compile(r"""[\[\]:*?/\\<>|"'\s]+""")


class Rank(IntEnum):
    """Columns stand in this order, then in the order that they were first used."""

    KEY = auto()
    VALUE = auto()
    CHECK = auto()
    CORRECTED = auto()
    ORIGINAL = auto()
    NOTES = auto()
    DETAIL = auto()
    LINK = auto()


class Heading(NamedTuple):
    title: str
    rank: Rank = Rank.VALUE
    key: Hashable = None  # Tells apart columns of the same title.


NUMBER = Heading("No.", Rank.KEY)  # The document's, on every sheet.
DOCUMENT = Heading("Document", Rank.KEY)
STATUS = Heading("Status", Rank.KEY)
REASON = Heading("Reason", Rank.KEY)
RESULT = Heading("Result", Rank.KEY)
TO_CHECK = Heading("To check", Rank.CHECK)
CORRECTED = Heading("Corrected", Rank.CORRECTED)
ORIGINAL = Heading("Original text", Rank.ORIGINAL)
NOTES = Heading("Notes", Rank.NOTES)
OPERATION = Heading("Operation", Rank.DETAIL)
BATCH = Heading("Batch", Rank.DETAIL)
SOURCE = Heading("Source", Rank.DETAIL)
FOLDER = Heading("Archive folder", Rank.LINK)
COMMON_HEADINGS = (
    *(NUMBER, DOCUMENT, STATUS, REASON, RESULT, TO_CHECK, CORRECTED, ORIGINAL, NOTES),
    *(OPERATION, BATCH, SOURCE, FOLDER),
)

Row = dict[Heading, Cell | str]


@dataclass
class Column:
    title: str
    rank: Rank
    position: int  # In a stored row.
    longest: int = 0
    unsummed: int = 0
    has_fractions: bool = False
    currencies: set[str] = field(default_factory=set)

    @property
    def warning(self) -> str:
        """Why a sum of this column would mislead."""
        unsummed = f"{self.unsummed:,} not summed" if self.unsummed else ""
        mixed = "mixed currencies" if len(self.currencies) > 1 else ""
        return ", ".join(filter(None, (unsummed, mixed)))


class Sheet:
    def __init__(self, name: str, file: IO[bytes], *, has_header: bool = True) -> None:
        self.name = name
        self.has_header = has_header
        self.cut_cells = 0
        self._columns: dict[Heading, Column] = {}
        self._rows: Spool[list[Cell | str]] = Spool(file)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def next_row(self) -> RowLink:
        return RowLink(self.name, len(self))

    @property
    def columns(self) -> list[Column]:
        return sorted(self._columns.values(), key=lambda column: column.rank)

    def declare(self, *headings: Heading) -> None:
        """Have these columns even if they stay empty. Any other appears with its first value."""
        for heading in headings:
            if heading not in self._columns:
                title = fitted(writable(heading.title), 255)
                self._columns[heading] = Column(title, heading.rank, len(self._columns))

    def add(self, row: Mapping[Heading, Cell | str]) -> None:
        stored: list[Cell | str] = [""] * len(self._columns)
        for heading, cell in row.items():
            if cell == "":
                continue
            if (column := self._columns.get(heading)) is None:
                self.declare(heading)
                column = self._columns[heading]
                stored.append("")
            stored[column.position] = self._admit(cell, column)
        self._rows.append(stored)

    def rows(self) -> Iterator[list[Cell | str]]:
        positions = [column.position for column in self.columns]
        for stored in self._rows:
            yield [stored[at] if at < len(stored) else "" for at in positions]

    def _admit(self, cell: Cell | str, column: Column) -> Cell | str:
        if isinstance(cell, str):
            return self._admit_text(cell, column)
        if isinstance(cell.value, str):
            column.unsummed += cell.mark is Mark.UNSUMMED
            return cell._replace(value=self._admit_text(cell.value, column))
        if cell.currency:
            column.currencies.add(cell.currency)
        if isinstance(cell.value, Decimal) and not cell.number_format:
            column.has_fractions |= cell.value != cell.value.to_integral_value()
        # A number too wide for its column shows as ####; allow for separators and currency.
        length = len(str(cell.value))
        column.longest = max(column.longest, length + length // 3 + len(cell.currency) + 1)
        return cell

    def _admit_text(self, text: str, column: Column) -> str:
        text = writable(text)
        if len(text) > LONGEST_CELL // 2 and fitted(text, LONGEST_CELL - 1) != text:
            self.cut_cells += 1
            text = fitted(text, LONGEST_CELL - 1 - len(_CUT)) + _CUT  # 1 for a CSV's guard.
        if len(text) * 2 > column.longest and (len(self) < _MEASURED_ROWS or not column.longest):
            column.longest = max(column.longest, *map(shown_width, text.split("\n")))
        return text


class Book:
    """The sheets in order: the main one, those that sum up, then the documents' own tables."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self._taken = {"history"}  # Excel keeps this name for itself.
        self._summaries: dict[Hashable, Sheet] = {}
        self._tables: list[Sheet] = []

    @property
    def sheets(self) -> list[Sheet]:
        return [*self._summaries.values(), *self._tables]

    def sheet(self, name: str, *headings: Heading, key: Hashable = None) -> Sheet:
        """The sheet of this name, begun if need be."""
        if (name, key) not in self._summaries:
            self._summaries[name, key] = Sheet(self.free_name(name), self.file)
        self._summaries[name, key].declare(*headings)
        return self._summaries[name, key]

    def table_sheet(self, name: str, *, has_header: bool = True) -> Sheet:
        self._tables.append(Sheet(self.free_name(name), self.file, has_header=has_header))
        return self._tables[-1]

    def free_name(self, wanted: str) -> str:
        base = _NOT_IN_NAMES.sub(" ", writable(wanted)).strip() or "Sheet"
        for number in count(1):
            ending = f" ({number})" if number > 1 else ""
            name = fitted(base, _LONGEST_NAME - len(ending)).rstrip() + ending
            if name.casefold() not in self._taken:
                break
        self._taken.add(name.casefold())
        return name


def fitted(text: str, units: int) -> str:
    return text.encode("utf-16-le", "ignore")[: units * 2].decode("utf-16-le", "ignore")


def shown_width(text: str) -> int:
    """In character widths, of which a Chinese or Japanese character takes two."""
    return len(text) if text.isascii() else len(text) + sum(char >= "\u2e80" for char in text[:200])
