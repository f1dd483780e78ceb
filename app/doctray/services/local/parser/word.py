"""DOCX: the body through anydoc, plus the page headers and footers that it skips."""

import re
from xml.etree.ElementTree import fromstring

from doctray.model.counting import counted
from doctray.services.local.parser.convert import to_markdown
from doctray.services.local.parser.markup import escape_inline, escape_line_start
from doctray.services.local.parser.outcome import Parsed, needs_ocr, pictures_note
from doctray.services.local.parser.package import Package
from doctray.services.local.parser.runs import UNKNOWN, Runs

_TEXT = re.compile(rb"<(?:\w+:)?t(?: [^<>]*)?>\s*[^<\s]")
_DELETION = re.compile(rb"<\w+:delText\b")


def read_word(data: bytes, package: Package) -> Parsed:
    main = package.main
    runs = Runs(package)
    texts = [main, *package.related(main, "footnotes"), *package.related(main, "endnotes")]
    parts = {part: runs.rewritten(part) for part in texts if part in package.names}
    if any(xml != package.read(part) for part, xml in parts.items()):
        data = package.rewritten(parts)
    body, markdown = parts[main], to_markdown(data, "docx")
    # A picture's description would otherwise pass for the document's text.
    if package.picture_count and not _TEXT.search(body):
        raise needs_ocr("This document holds only pictures")

    notes = pictures_note(package.picture_count)
    if comments := sum(len(package.xml(part)) for part in package.related(main, "comments")):
        notes.append(f"Not read: {counted(comments, 'comment')}.")
    if _DELETION.search(body):
        notes.append("The document has tracked changes, and was read as if all were accepted.")
    above, below = (_margin_lines(package, runs, kind) for kind in ("header", "footer"))
    markdown = "\n\n".join(filter(None, [*above, markdown, *below]))
    if runs.hidden:
        notes.append("Not read: hidden text.")
    if unknown := markdown.count(UNKNOWN):
        notes.append(f"Not read: {counted(unknown, 'symbol')}, shown as {UNKNOWN}.")
    return Parsed(markdown, None, tuple(notes))


def _margin_lines(package: Package, runs: Runs, kind: str) -> list[str]:
    """Each line once. A letterhead is often the only place that names the sender."""
    lines = (
        "".join(
            (piece.text or "") if piece.tag.endswith("}t") else " "
            for piece in paragraph.iterfind(".//{*}r/*")
            if piece.tag.endswith(("}t", "}tab", "}br"))
        )
        for part in sorted(package.related(package.main, kind))
        for paragraph in fromstring(runs.rewritten(part)).iterfind(".//{*}p")
        if paragraph.find(".//{*}p") is None
    )
    unique = dict.fromkeys(" ".join(line.split()) for line in lines)
    return [escape_line_start(escape_inline(line)) for line in unique if line]
