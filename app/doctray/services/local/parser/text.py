"""Files that are text underneath: decoding them, telling their kind, and plain text itself."""

import re
from dataclasses import replace

import chardet

from doctray.model.counting import counted
from doctray.services.local.parser.delimited import is_tab_separated, read_delimited
from doctray.services.local.parser.markup import (
    disarm,
    escape_inline,
    escape_line_start,
    fenced,
    without_page_markers,
)
from doctray.services.local.parser.outcome import Parsed, damaged, needs_ocr, unsupported

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252", "cp1250", "cp1251"),
    *("cp932", "gb18030", "cp949"),
]
_WEB_SUFFIXES = {".html", ".htm", ".xhtml"}
# Many systems export a web page or separated values and call it .xls.
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".psv", ".xls"}
_BINARY_SUFFIXES = {".pdf", ".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".epub", ".ppt"}
_PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".gif", ".tif", ".tiff", ".bmp", ".webp", ".heic"}
_WEB_START = re.compile(
    r"\s*+(?:(?><\?xml.*?>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body|meta|table)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_OFFICE_XML = re.compile(r"<\?mso-application|<Workbook\s+xmlns")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\ufeff]")
_LAID_OUT = re.compile(r"^[ \t]|\t|   ", re.MULTILINE)


def read_text(data: bytes, suffix: str) -> Parsed:
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
    if encoding is None:
        if suffix in _PICTURE_SUFFIXES:
            raise needs_ocr("This is a picture")
        raise damaged() if suffix in _BINARY_SUFFIXES else unsupported(suffix)
    text = data.decode(encoding, errors="replace").replace("\r\n", "\n").replace("\r", "\n")
    parsed = _read_decoded(_CONTROL.sub("", text), suffix)
    notes = list(parsed.notes)
    if not data.isascii() and not encoding.lower().startswith("utf"):
        notes.append(
            f"The text seems to be encoded as {encoding}. "
            "If letters look wrong, save the file as UTF-8 and send it again."
        )
    if unreadable := text.count("\ufffd"):
        notes.append(f"Not read: {counted(unreadable, 'character')}, shown as \ufffd.")
    return replace(parsed, notes=tuple(notes))


def _read_decoded(text: str, suffix: str) -> Parsed:
    if suffix in (".md", ".markdown"):
        return Parsed(disarm(text))
    # Both are text underneath, and would come out as their raw markup.
    if suffix in (".eml", ".mht", ".mhtml") or _OFFICE_XML.search(text, 0, 500):
        raise unsupported(suffix)
    is_misnamed = suffix in _BINARY_SUFFIXES or suffix in _PICTURE_SUFFIXES
    if suffix in _WEB_SUFFIXES or _WEB_START.match(text):
        from doctray.services.local.parser.webpage import read_webpage

        parsed = read_webpage(text)
        note = f"This is a web page, though named {suffix}. Check that it isn't a sign-in page."
        return replace(parsed, notes=(note, *parsed.notes)) if is_misnamed else parsed
    if is_misnamed:
        raise damaged()
    if suffix in _TABLE_SUFFIXES or is_tab_separated(text):
        return read_delimited(text)
    lines = "\n".join(line.rstrip() for line in text.replace("\f", "\n\n").split("\n"))
    paragraphs = re.split(r"\n{2,}", lines.strip("\n"))
    return Parsed(without_page_markers("\n\n".join(map(_paragraph, paragraphs))))


def _paragraph(text: str) -> str:
    # Indents and columns made of spaces survive only in a fixed-width block.
    if _LAID_OUT.search(text):
        return fenced(text)
    return "  \n".join(map(escape_line_start, escape_inline(text).split("\n")))
