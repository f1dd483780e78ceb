"""One provider's result as the files of its folder."""

import base64
import json
import mimetypes
import re
from pathlib import Path
from typing import Any

from doctray.model.jobs import MISSING, Body, Contents
from doctray.model.problems import redact
from doctray.model.results import PAGE_MARKER, page_marker
from doctray.services.filerouter.requests import LITEPARSE
from doctray.services.http.linked import Link, Unpacked, encoded, without_queries

_LITEPARSE_PAGE_CAP = 500
_PICTURE = re.compile(r"(!\[[^\]\n]{0,300}\]\(|<img [^>]{0,300}?src=[\"'])([^\s)\"']+)")
_NOT_WORDS = re.compile(r"\W+")


def unpack(result: dict[str, Any], scratch: Path | None) -> Unpacked:
    outputs = result.get("outputs") or {}
    pages = outputs.get("pages") or []
    on_pages = [image for page in pages for image in page.get("images") or []]
    listed = outputs.get("images") or []
    pictures = _Pictures(listed or on_pages)
    urls = [image["url"] for image in (*listed, *on_pages) if image.get("url")]

    def kept(text: str) -> bytes:
        return without_queries(encoded(text), urls)

    markdown = _markdown(outputs, pages)
    files = pictures.files | {
        f"files/document.{suffix}": kept(outputs[kind])
        for kind, suffix in (("text", "txt"), ("html", "html"))
        if outputs.get(kind)
    }
    contents = Contents(
        raw=kept(json.dumps(result, ensure_ascii=False)),
        markdown=kept(pictures.relinked(markdown)),
        files=files,
        notes=(*_notes(result, markdown), *pictures.notes),
    )
    return Unpacked(contents, tuple(pictures.links)).for_handover(scratch)


class _Pictures:
    """Some come with the result and some are linked to. Their own names are never paths."""

    def __init__(self, images: list[dict[str, Any]]) -> None:
        self.files: dict[str, Body] = {}
        self.links: list[Link] = []
        self.notes: list[str] = []
        self._saved_as: dict[str | None, str] = {}
        # A page may only say where a picture stands.
        for number, image in enumerate((i for i in images if i.get("data") or i.get("url")), 1):
            suffix = mimetypes.guess_extension(image.get("mimeType") or "") or ".png"
            self._add(image, f"files/image-{number}{suffix}")

    def relinked(self, markdown: str) -> str:
        return _PICTURE.sub(lambda at: f"{at[1]}{self._saved_as.get(at[2], at[2])}", markdown)

    def _add(self, image: dict[str, Any], path: str) -> None:
        self._saved_as |= {image.get(name): path for name in ("id", "name", "url")}
        if not image.get("data"):
            return self.links.append(Link(image["url"], path))
        try:
            self.files[path] = base64.b64decode(image["data"].rpartition(",")[2])
        except ValueError:
            self.notes.append(f"{MISSING}{path}. The provider's data for it is damaged.")


def _markdown(outputs: dict[str, Any], pages: list[dict[str, Any]]) -> str:
    """Page numbers are worth having, but not at the price of text that the pages lack."""
    whole: str = outputs.get("markdown") or outputs.get("text") or ""
    texts = [page.get("markdown") or "" for page in pages]
    if len(_NOT_WORDS.sub("", "".join(texts))) < len(_NOT_WORDS.sub("", whole)):
        return whole
    return "\n\n".join(
        f"{page_marker(page.get('pageNumber') or number)}\n\n{text}"
        for number, (page, text) in enumerate(zip(pages, texts, strict=True), 1)
    )


def _notes(result: dict[str, Any], markdown: str) -> list[str]:
    notes = [redact(_warning(warning)) for warning in result.get("warnings") or []]
    if result.get("provider") == LITEPARSE and result.get("pageCount") == _LITEPARSE_PAGE_CAP:
        notes.append(
            f"LiteParse stops at {_LITEPARSE_PAGE_CAP} pages, so any later pages were cut. "
            "Use another provider for the whole document."
        )
    if not PAGE_MARKER.sub("", markdown).strip():
        notes.append("The provider found no text. If it is a scan, try a provider with OCR.")
    return notes


def _warning(warning: Any) -> str:
    if not isinstance(warning, dict):
        return str(warning)
    page = f"Page {warning['pageNumber']}: " if warning.get("pageNumber") else ""
    return f"{page}{warning.get('message') or warning.get('code')}"
