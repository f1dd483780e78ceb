"""XLSX: the cells through anydoc, and notes on everything that it passes over."""

import re
from collections.abc import Iterator

from doctray.model.counting import counted
from doctray.services.local.parser.convert import to_markdown
from doctray.services.local.parser.outcome import (
    Parsed,
    needs_ocr,
    numbered,
    pictures_note,
)
from doctray.services.local.parser.package import Package, link_attribute
from doctray.services.local.parser.stored import as_stored, without_marks
from doctray.services.local.parser.tables import sheet_tables

# A sheet's XML can be huge, and scanning it is many times quicker than parsing it again.
_HIDDEN = re.compile(rb"""hidden=["'](?:1|true)["']""")
_LINE_TAG = re.compile(rb"<(?:\w+:)?(row|col)\s([^<>]*)")
_POSITION = re.compile(rb"""\b(r|min|max)=["'](\d+)""")
_UNCALCULATED = re.compile(rb"(?:</f>|<f\b[^<>]*/>)\s*(?:<v\s*/>|<v></v>)?\s*</c>")
_LAST_COLUMN = 16_384


def read_workbook(package: Package) -> Parsed:
    data, notes = as_stored(package)
    markdown = to_markdown(data, "xlsx", lambda rows: sheet_tables(without_marks(rows)))
    if not markdown and package.picture_count:
        raise needs_ocr("This workbook holds only pictures")
    links = package.links(package.main)
    for sheet in package.xml(package.main).iterfind("{*}sheets/{*}sheet"):
        name = sheet.get("name")
        if sheet.get("state", "visible") != "visible":
            notes.append(f"Not read: hidden sheet “{name}”.")
        elif left_out := list(_left_out(package, links[sheet.attrib[link_attribute(sheet)]][1])):
            notes.append(f"Not read on sheet “{name}”: {'; '.join(left_out)}.")
    return Parsed(markdown, None, (*notes, *pictures_note(package.picture_count)))


def _left_out(package: Package, part: str) -> Iterator[str]:
    xml = package.read(part)
    rows, columns = _hidden_lines(xml)
    if rows:
        yield f"hidden {numbered('row', rows)}"
    if columns:
        yield f"hidden {numbered('column', columns, _column_letters)}"
    # An empty result of type "str" was calculated: it is the formula's "".
    if formulas := sum(
        b't="str"' not in xml[xml.rfind(b"<c ", 0, found.start()) : found.start()]
        for found in _UNCALCULATED.finditer(xml)
    ):
        yield f"{counted(formulas, 'formula')} with no saved value (open and save it in Excel)"
    if comments := sum(
        len(package.xml(name).findall(".//{*}comment"))
        for name in package.related(part, "comments")
    ):
        yield counted(comments, "comment")
    drawings = package.related(part, "drawing")
    if charts := sum(len(package.related(drawing, "chart")) for drawing in drawings):
        yield counted(charts, "chart")
    if boxes := sum(
        shape.find(".//{*}t") is not None
        for drawing in drawings
        for shape in package.xml(drawing).iterfind(".//{*}sp")
    ):
        yield f"text in {counted(boxes, 'shape')}"


def _hidden_lines(xml: bytes) -> tuple[list[int], set[int]]:
    rows: list[int] = []
    columns: set[int] = set()
    if not _HIDDEN.search(xml):
        return rows, columns
    row = 0
    for tag, attributes in _LINE_TAG.findall(xml):
        position = {name: int(value) for name, value in _POSITION.findall(attributes)}
        if tag == b"row":
            row = position.get(b"r", row + 1)
            if _HIDDEN.search(attributes):
                rows.append(row)
        elif _HIDDEN.search(attributes):
            columns.update(range(position[b"min"], min(position[b"max"], _LAST_COLUMN) + 1))
    return rows, columns


def _column_letters(number: int) -> str:
    rest, letter = divmod(number - 1, 26)
    return (_column_letters(rest) if rest > 0 else "") + chr(ord("A") + letter)
