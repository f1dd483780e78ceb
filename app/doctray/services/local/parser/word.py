"""DOCX: the body through anydoc, plus the page headers and footers that it skips."""

import re

from doctray.services.local.parser.convert import to_markdown
from doctray.services.local.parser.markup import escape_inline, escape_line_start, with_shifted_runs
from doctray.services.local.parser.outcome import Parsed, counted, needs_ocr, pictures_note
from doctray.services.local.parser.package import Package

_TEXT = re.compile(rb"<(?:\w+:)?t(?: [^<>]*)?>\s*[^<\s]")
_DELETION = re.compile(rb"<\w+:delText\b")


def read_word(data: bytes, package: Package) -> Parsed:
    main = package.main
    body = package.read(main)
    if (shifted := with_shifted_runs(body)) != body:
        data = package.rewritten({main: shifted})
    markdown = to_markdown(data, "docx")
    # A picture's description would otherwise pass for the document's text.
    if package.picture_count and not _TEXT.search(body):
        raise needs_ocr("This document holds only pictures")

    notes = pictures_note(package.picture_count)
    if comments := sum(len(package.xml(part)) for part in package.related(main, "comments")):
        notes.append(f"Not read: {counted(comments, 'comment')}.")
    if _DELETION.search(body):
        notes.append("The document has tracked changes, and was read as if all were accepted.")
    blocks = [*_margin_lines(package, "header"), markdown, *_margin_lines(package, "footer")]
    return Parsed("\n\n".join(filter(None, blocks)), None, tuple(notes))


def _margin_lines(package: Package, kind: str) -> list[str]:
    """Each line once. A letterhead is often the only place that names the sender."""
    lines = (
        "".join(
            (piece.text or "") if piece.tag.endswith("}t") else " "
            for piece in paragraph.iterfind(".//{*}r/*")
            if piece.tag.endswith(("}t", "}tab", "}ptab", "}br"))
        )
        for part in sorted(package.related(package.main, kind))
        for paragraph in package.xml(part).iterfind(".//{*}p")
        if paragraph.find(".//{*}p") is None
    )
    unique = dict.fromkeys(" ".join(line.split()) for line in lines)
    return [escape_line_start(escape_inline(line)) for line in unique if line]
