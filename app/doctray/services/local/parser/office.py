"""Word, PowerPoint and spreadsheets, told apart by their content."""

import zlib
from zipfile import BadZipFile

import anydoc

from doctray.services.local.parser.convert import protected, to_markdown
from doctray.services.local.parser.outcome import Parsed, damaged, pictures_note, unsupported
from doctray.services.local.parser.package import Package
from doctray.services.local.parser.sheets import read_workbook
from doctray.services.local.parser.slides import read_slides
from doctray.services.local.parser.tables import sheet_tables
from doctray.services.local.parser.word import read_word

_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
# What zipfile and the XML parsers raise for a part that is missing, cut short or oddly packed.
_BROKEN = (BadZipFile, zlib.error, EOFError, SyntaxError, LookupError, RuntimeError, ValueError)


def read_office(data: bytes, suffix: str, pages: str) -> Parsed:
    is_zip = data.startswith(b"PK")
    if not is_zip and _ENCRYPTED_STREAM in data:
        raise protected()
    kind = anydoc.format_from_bytes(data) or anydoc.format_from_extension(suffix)
    # anydoc reads DOC, RTF, ODT and the like too, but joins footnote marks and deleted or hidden
    # text to the figures beside them: "30" changed to "60" comes out as 3060.
    if kind not in ("docx", "pptx", "xlsx", "ods"):
        raise unsupported(suffix)
    try:
        package = Package(data) if is_zip else None
        if package and kind == "docx":
            return read_word(data, package)
        if package and kind == "pptx":
            return read_slides(package, pages)
        if package and kind == "xlsx" and package.main.endswith(".xml"):
            return read_workbook(package)
    except _BROKEN:
        raise damaged() from None
    if kind in ("docx", "pptx"):
        raise damaged()

    notes = pictures_note(package.picture_count) if package else []
    notes.append(
        "Hidden sheets, rows or columns may be left out, and a number's format may round it, "
        "scale it or hide its sign. A footnote mark may be joined to its figure. "
        "Save it as XLSX to have it read exactly."
    )
    return Parsed(to_markdown(data, kind, sheet_tables), None, tuple(notes))
