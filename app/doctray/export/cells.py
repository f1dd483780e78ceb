"""A cell, whatever file it ends up in."""

import re
from datetime import date, datetime
from decimal import Decimal
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

DATE = "yyyy-mm-dd"
DATE_TIME = "yyyy-mm-dd hh:mm"
PERCENT = "0%"

_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LINE_BREAK = re.compile("\r\n?|[\x0b\x0c]")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Mark(Enum):
    """Shown as a colour. The row always says the same in words."""

    DOUBTFUL = auto()
    UNSUMMED = auto()  # Text among amounts.
    CORRECTED = auto()
    FAILED = auto()
    HEADING = auto()


class RowLink(NamedTuple):
    sheet: str
    row: int  # From 0, below the header.


class Cell(NamedTuple):
    """Text with nothing more to it is passed around as a plain `str`."""

    value: str | bool | int | Decimal | date
    number_format: str = ""
    currency: str = ""
    mark: Mark | None = None
    link: Path | RowLink | None = None


def marked(cell: Cell | str, mark: Mark) -> Cell:
    if isinstance(cell, str):
        return Cell(cell, mark=mark)
    return cell if cell.mark is Mark.UNSUMMED else cell._replace(mark=mark)


def folder_link(folder: Path) -> Cell:
    return Cell(str(folder), link=folder)


def number_cell(number: float | None, number_format: str = "") -> Cell | str:
    if number is None:
        return ""
    exact = Decimal(repr(number))
    return Cell(exact, number_format) if exact.is_finite() else str(number)


def writable(text: str) -> str:
    """Without the characters that XML or UTF-8 can't hold."""
    return text if text.isprintable() else _UNWRITABLE.sub("", _LINE_BREAK.sub("\n", text))


def as_plain_text(cell: Cell | str) -> str:
    """For a CSV file or the clipboard, where a spreadsheet would run text that is a formula."""
    value = cell if isinstance(cell, str) else cell.value
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds")
    return format(value, "f") if isinstance(value, Decimal) else str(value)
