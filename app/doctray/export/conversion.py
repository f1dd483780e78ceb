"""Text into a number or a date, when its neighbours leave only one reading."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from doctray.export.cells import DATE, DATE_TIME, Cell, Mark
from doctray.export.dates import Dates
from doctray.export.evidence import Evidence, Kind, read
from doctray.export.numbers import Amount

_NOT_A_NUMBER = "not read as a number, so left out of sums"
_NAMED_AS_CODE = "named like an identifier, so left out of sums"
_THREE_PLACES = "read with three decimal places, but it may be thousands"
_NOT_A_DATE = "not read as a date"


class Converted(NamedTuple):
    cell: Cell | str
    doubt: str = ""  # Why a person should look at it.
    inferred: bool = False  # Its own column didn't settle it, so the text is worth keeping.


def convert(
    text: str, column: Kind, near: Sequence[Evidence] = (), elsewhere: Evidence | None = None
) -> Converted:
    """`near` is its own column, then its document; `elsewhere` is that column in other documents.

    The nearest evidence that says anything decides, and it must be of one mind.
    """
    kind, reading = read(text)
    if column is Kind.IDENTIFIER or kind is Kind.BLANK:
        return Converted(text)
    if column is Kind.DISPUTED:
        return Converted(Cell(text, mark=Mark.UNSUMMED), _NAMED_AS_CODE)
    converted = None
    if isinstance(reading, Amount):
        if column is Kind.AMOUNT or (column is Kind.TEXT and kind is Kind.AMOUNT):
            converted = _number(reading, near, elsewhere)
    elif reading and column is not Kind.AMOUNT:
        converted = _date(reading, near, elsewhere)
    if converted:
        return converted
    if column is Kind.AMOUNT or (column is Kind.TEXT and kind is Kind.AMOUNT):
        return Converted(Cell(text, mark=Mark.UNSUMMED), _NOT_A_NUMBER)
    if column is Kind.DATE and kind is Kind.DATE:
        return Converted(Cell(text, mark=Mark.DOUBTFUL), _NOT_A_DATE)
    return Converted(text)


def _number(
    amount: Amount, near: Sequence[Evidence], elsewhere: Evidence | None
) -> Converted | None:
    def read_with(mark: str, doubt: str = "", inferred: bool = False) -> Converted:
        cell = Cell(amount.value(mark), amount.number_format(mark), amount.currency)
        return Converted(cell, doubt, inferred)

    if not amount.marks:
        return None
    if amount.may_be_two:
        groupings = next((e.groupings for e in near if e.groupings), set(amount.grouping))
        if groupings != {" "}:
            return None
    if not amount.is_ambiguous:
        return read_with(amount.marks[0])
    has_comma = "," in amount.digits
    for distance, evidence in enumerate(near):
        marks = evidence.likely_marks
        # "(1,200)" beside "27,80" is an accountant's thousand, not a sudden third decimal place.
        if "," in marks and has_comma and amount.sign == "()" and "," not in evidence.fine_marks:
            return read_with(".", inferred=True)
        if len(marks) > 1:
            return None
        if mark := min(marks, default=""):
            surprising = mark in amount.digits and mark not in evidence.fine_marks
            if surprising:
                # Only its own column is reason enough to make it a thousand times smaller.
                return None if distance else read_with(mark, _THREE_PLACES, True)
            return read_with(mark, inferred=distance > 0)
    if has_comma and not amount.percent and (amount.sign == "()" or amount.currency in ("$", "£")):
        return read_with(".", inferred=True)
    # Another sender may write differently, so only the likelier reading, thousands, is borrowed.
    grouping_mark = "." if has_comma else ","
    if elsewhere and elsewhere.marks == {grouping_mark}:
        return read_with(grouping_mark, "read as thousands, as in the other documents", True)
    return None


def _date(dates: Dates, near: Sequence[Evidence], elsewhere: Evidence | None) -> Converted | None:
    def read_in(order: str, doubt: str = "", inferred: bool = False) -> Converted:
        day = dates[order]
        cell = Cell(day, DATE_TIME if isinstance(day, datetime) else DATE)
        return Converted(cell, doubt, inferred)

    if len(dates) == 1:
        return read_in(min(dates))
    for distance, evidence in enumerate(near):
        if orders := evidence.orders:
            return read_in(min(orders), inferred=distance > 0) if len(orders) == 1 else None
    if elsewhere and len(elsewhere.orders) == 1 and len(elsewhere.marks) < 2:
        order = min(elsewhere.orders)
        return read_in(order, f"read {order}, as in the other documents", True)
    return None
