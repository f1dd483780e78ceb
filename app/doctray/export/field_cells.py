"""An extracted value as a typed cell, with what its row must say about it."""

import json
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from doctray.export.cells import Cell, Mark, marked, number_cell
from doctray.export.conversion import Converted, convert
from doctray.export.evidence import Evidence, Kind, kind_by_name
from doctray.export.fields import Value
from doctray.export.numbers import EXCEL_DIGITS
from doctray.export.remarks import Remarks
from doctray.export.sheets import CORRECTED, ORIGINAL, Heading
from doctray.model.results import Scalar


class FieldColumn(NamedTuple):
    heading: Heading
    declared: str  # Its type in the schema, if there is one.
    kind: Kind
    evidence: Evidence  # From every document.

    @classmethod
    def of(cls, heading: Heading, name: str, declared: str, evidence: Evidence) -> "FieldColumn":
        if declared in ("number", "integer") and kind_by_name(name) is not Kind.IDENTIFIER:
            kind = Kind.AMOUNT
        elif declared == "date":
            kind = Kind.DATE
        else:
            kind = evidence.column_kind(name, digits_count=False)
        # Free text is left alone, even where one value of it happens to be a number.
        return cls(heading, declared, Kind.IDENTIFIER if kind is Kind.TEXT else kind, evidence)


def field_cell(
    value: Value, column: FieldColumn, near: Sequence[Evidence], remarks: Remarks
) -> Cell | str:
    title = column.heading.title
    if value.is_corrected:
        remarks.say(CORRECTED, title, f"corrected; the service gave {_quoted(value.found)}")
        # A person types in their own way, of which the documents say nothing.
        converted = _typed(value.given, column, (), None)
        cell = remarks.on_conversion(title, str(value.given), converted)
        return marked(cell, Mark.CORRECTED)
    converted = _typed(value.found, column, near, column.evidence)
    text = str(value.found)
    cell = remarks.on_conversion(title, text, converted._replace(inferred=False))
    if isinstance(value.found, str) and _looks_different(text, cell):
        remarks.say(ORIGINAL, title, text)
    if value.checked:
        remarks.say(CORRECTED, title, "confirmed")
    elif value.doubt:
        return remarks.doubt(title, value.doubt, cell)
    return cell


def _typed(
    value: Scalar, column: FieldColumn, near: Sequence[Evidence], elsewhere: Evidence | None
) -> Converted:
    if value is None:
        return Converted("")
    if isinstance(value, bool):
        return Converted(Cell(value))
    if isinstance(value, str):
        converted = convert(value.strip(), column.kind, near, elsewhere)
        cell = converted.cell
        if isinstance(cell, str):
            return Converted(value)
        if isinstance(cell.value, Decimal) and not cell.currency and "%" not in cell.number_format:
            # Every sender prints amounts differently, and a column should look like one.
            return converted._replace(cell=Cell(cell.value))
        return converted
    too_long = isinstance(value, int) and abs(value) >= 10**EXCEL_DIGITS
    if too_long or (column.declared == "string" and column.kind is not Kind.AMOUNT):
        return convert(str(value), column.kind)
    return Converted(number_cell(value))


def _looks_different(text: str, cell: Cell | str) -> bool:
    if isinstance(cell, str):
        return False
    # A number keeps no zeros at the end of its fraction.
    shown = f"{cell.value.normalize():f}" if isinstance(cell.value, Decimal) else str(cell.value)
    return shown.strip() != text.strip()


def _quoted(value: Scalar) -> str:
    if value is None:
        return "nothing"
    return f"“{value}”" if isinstance(value, str) else json.dumps(value)
