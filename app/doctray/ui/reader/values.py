"""Extracted values and their standing in words, and what a person types to correct one."""

import math
import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QLocale

from doctray.model.problems import Cause, Trouble
from doctray.model.results import LOW_CONFIDENCE, Correction, ExtractedField, SavedResult, Scalar
from doctray.model.schema_rows import FieldKind, rows_of
from doctray.ui.kit import formats
from doctray.ui.kit.theme import Tone

_HIGH_CONFIDENCE = 0.9
_YES_OR_NO = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
_KINDS: dict[type, FieldKind] = {
    bool: FieldKind.YES_OR_NO,
    int: FieldKind.NUMBER,
    float: FieldKind.NUMBER,
}


class Standing(NamedTuple):
    text: str
    icon: str
    tone: Tone


def standing(field: ExtractedField, correction: Correction | None) -> Standing:
    if correction and correction.value != field.value:
        return Standing("Corrected", "pencil", Tone.ACCENT)
    if correction:
        return Standing("Confirmed", "circle-check", Tone.GOOD)
    if field.doubt:
        return Standing(field.doubt, "alert-triangle", Tone.WARNING)
    return Standing(sentence(field.status), "check", Tone.MUTED)


def to_check(result: SavedResult) -> list[ExtractedField]:
    """The doubtful fields that nobody has confirmed or corrected."""
    fields = result.findings.fields if result.findings else []
    return [field for field in fields if field.doubt and field.pointer not in result.corrections]


def confidence(share: float | None) -> str:
    if share is None:
        return ""
    word = "Low" if share < LOW_CONFIDENCE else "Medium" if share < _HIGH_CONFIDENCE else "High"
    return f"{word} ({formats.percent(share)})"


def sentence(name: str) -> str:
    spaced = name.replace("_", " ")
    return spaced[:1].upper() + spaced[1:]


def title(field: ExtractedField) -> str:
    """Such as "Line items 2 › Amount"."""
    parts = (f" {p + 1}" if isinstance(p, int) else f" › {sentence(p)}" for p in field.path)
    return "".join(parts).removeprefix(" › ")


def shown(value: Scalar) -> str:
    """Digits are never grouped: the number may be a year or an id."""
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, float):
        return repr(value).removesuffix(".0").replace(".", QLocale().decimalPoint())
    return "" if value is None else str(value)


def typed(text: str, field: ExtractedField, result: SavedResult) -> Scalar:
    """What `text` means for this field. Nothing typed means that the document has no value."""
    text = text.strip()
    if text == " ".join(shown(field.value).splitlines()).strip():
        return field.value
    if not text:
        return None
    match _kind(field, result):
        case FieldKind.NUMBER | FieldKind.WHOLE_NUMBER:
            whole, is_whole = QLocale().toLongLong(text)
            number, is_number = QLocale().toDouble(text)
            if is_number and math.isfinite(number):
                return whole if is_whole else number
            raise Trouble.of(Cause.BAD_INPUT, f"Type a number, such as {shown(1234.56)}.")
        case FieldKind.YES_OR_NO:
            if text.lower() in _YES_OR_NO:
                return _YES_OR_NO[text.lower()]
            raise Trouble.of(Cause.BAD_INPUT, "Type Yes or No.")
        case FieldKind.DATE:
            return _date(text)
    return text


def _date(text: str) -> str:
    """1/2/2025 may be copied from a foreign document, so the locale can't say which is the day."""
    from doctray.export.dates import read_date

    with suppress(ValueError):
        return date.fromisoformat(text).isoformat()
    year_last = re.fullmatch(r"(\d\d?)[-/. ]+(\d\d?)[-/. ]+(\d{4})", text)
    dates = read_date("/".join(year_last.groups())) if year_last else None
    readings = list(dates.values()) if dates else []
    if len(readings) == 1:
        return readings[0].isoformat()
    why = "Either number could be the month. " if readings else ""
    raise Trouble.of(Cause.BAD_INPUT, f"{why}Type the date as in 2025-03-31.")


def _kind(field: ExtractedField, result: SavedResult) -> FieldKind:
    """The recipe's word for it, since a missing value has no type of its own."""
    recipe, kind = result.manifest.recipe, None
    rows = rows_of(recipe.json_schema or {}) if recipe else ()
    for name in (part for part in field.path if isinstance(part, str)):
        row = next((row for row in rows if row.name == name), None)
        rows, kind = (row.fields, row.kind) if row else ((), None)
    if kind is None or kind is FieldKind.LIST:
        return _KINDS.get(type(field.value), FieldKind.TEXT)
    return kind
