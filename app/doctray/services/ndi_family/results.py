"""A result as the files of its folder, and the links still to be followed."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from doctray.model.jobs import Body, Contents
from doctray.model.names import safe_name
from doctray.model.problems import redact
from doctray.services.http.errors import MISSHAPEN
from doctray.services.http.linked import Link, Unpacked, encoded, relinked, without_queries
from doctray.services.ndi_family.findings import read_findings
from doctray.services.scratch import bytes_of, joined, pieces_of

FULL_TEXT = "files/full-text.md"
_CONVERTED = "files/converted.pdf"
_ONLY_A_PREVIEW = "The Markdown is only a preview, since its full text could not be had."
_UNFINISHED = {
    "enrichment_status": "Citations and confidences may be missing: the service reported them {}.",
    "reason_status": "The reasons may be missing: the service reported them {}.",
}


class _Links:
    """Only the fields that the references list are links; a URL in extracted data is data."""

    def __init__(self) -> None:
        self.found: dict[str, Link] = {}

    def add(self, holder: Any, field: str, name: str, suffix: str = "", **traits: bool) -> None:
        if not (url := holder.get(field)):
            return
        given = PurePosixPath(url.partition("?")[0]).suffix.lower()
        suffix = given if suffix and re.fullmatch(r"\.[a-z][a-z0-9]{1,4}", given) else suffix
        self.found.setdefault(url, Link(url, f"files/{name}{suffix}", **traits))


def unpack(kind: str, result: Any, phrases: tuple[str, ...]) -> Unpacked:
    links = _Links()
    markdown = findings = None
    notes: list[str] = []
    try:
        _collect_links(result, links)
        if document := result.get("document"):
            markdown = encoded(document.get("markdown") or document.get("text") or "")
        elif found := read_findings(kind, result, phrases, links.found):
            findings = encoded(found.model_dump_json(indent=1, exclude_defaults=True))
        notes += _notes(result)
    except MISSHAPEN:
        notes.append("DocTray does not know the form of this result. It is all in result.json.")
    contents = Contents(
        raw=without_queries(encoded(json.dumps(result, ensure_ascii=False)), links.found),
        markdown=markdown,
        findings=findings,
        notes=tuple(notes),
    )
    return Unpacked(contents, tuple(links.found.values()))


def assemble(contents: Contents, links: tuple[Link, ...], scratch: Path | None) -> Contents:
    """Put the full text in place of its preview, and point its pictures at the saved ones."""
    files = dict(contents.files)
    lost = FULL_TEXT not in files and any(link.path == FULL_TEXT for link in links)
    notes = (*contents.notes, _ONLY_A_PREVIEW) if lost else contents.notes
    text = files.pop(FULL_TEXT, contents.markdown)
    if text is not None:
        sheets = [files[link.path] for link in links if link.continues_text and link.path in files]
        targets = {link.url: link.path for link in links}
        text = joined((relinked(piece, targets) for piece in _whole_text(text, sheets)), scratch)
    pages_pdf = _CONVERTED if _CONVERTED in files else None
    return replace(contents, markdown=text, files=files, pages_pdf=pages_pdf, notes=notes)


def _whole_text(text: Body, sheets: list[Body]) -> Iterator[bytes]:
    yield from pieces_of(text)
    known = bytes_of(text) if sheets else b""
    for sheet in sheets:
        if (part := bytes_of(sheet).strip()) not in known:
            yield b"\n\n" + part + b"\n"


def _collect_links(result: dict[str, Any], links: _Links) -> None:
    links.add(result, "converted_pdf_url", "converted.pdf")
    links.add(result, "transcript_url", "transcript.json")
    document = result.get("document") or {}
    links.add(document, "content_url", FULL_TEXT.removeprefix("files/"))
    for number, sheet in enumerate((document.get("spreadsheet") or {}).get("sheets") or [], 1):
        name = f"sheet-{number}-{_short(sheet.get('sheet_name'))}"
        deferred = bool(sheet.get("markdown_deferred"))
        links.add(sheet, "content_url", f"{name}.md", continues_text=deferred)
        links.add(sheet, "cell_map_url", f"{name}.cells.json")
        links.add(sheet, "rows_url", f"{name}.rows.jsonl", paged=True)
    figures = (block for block in document.get("blocks") or [] if block.get("image_url"))
    for number, block in enumerate(figures, 1):
        links.add(block, "image_url", f"figure-{number}", ".png")
    for number, segment in enumerate(result.get("segments") or [], 1):
        label = _short((segment.get("class") or {}).get("label") or "unclassified")
        suffix = _suffix_of(segment)
        for part, artifact in enumerate(segment.get("artifacts") or [], 1):
            links.add(
                artifact, "url", f"{number}-{label}" + (f"-{part}" if part > 1 else ""), suffix
            )
    for number, target in enumerate(result.get("targets") or [], 1):
        for rank, match in enumerate(target.get("matches") or [], 1):
            links.add(match, "cropped_image_url", f"match-{number}-{rank}", ".png")


def _suffix_of(segment: dict[str, Any]) -> str:
    if segment.get("sheet_name"):
        return ".xlsx"
    return ".pdf" if segment.get("json_pointer") is None else ".json"


def _notes(result: dict[str, Any]) -> list[str]:
    remarks = [*(result.get("warnings") or []), *(result.get("disclosures") or [])]
    for segment in result.get("segments") or []:
        remarks += segment.get("warnings") or []
    notes = [_in_words(remark) for remark in remarks]
    for field, note in _UNFINISHED.items():
        if result.get(field) in ("pending", "degraded", "failed"):
            notes.append(note.format(result[field]))
    with suppress(TypeError):
        if (read := result.get("pages_read_fraction", 1)) < 1:
            notes.append(f"Only {read:.0%} of the pages were read.")
    return [redact(note) for note in dict.fromkeys(notes)]


def _in_words(remark: Any) -> str:
    """A sentence as it is; a code with its facts, whatever they are, as one."""
    if not isinstance(remark, dict):
        return str(remark)
    code = str(remark.get("code") or "note").replace("_", " ").capitalize()
    facts = "; ".join(
        f"{name.replace('_', ' ')} {', '.join(map(str, fact)) if type(fact) is list else fact}"
        for name, fact in remark.items()
        if name != "code"
    )
    return f"{code} ({facts[:300]})." if facts else f"{code}."


def _short(name: object) -> str:
    return safe_name(str(name), 20).replace(" ", "-")
