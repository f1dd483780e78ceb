"""One provider's result as the files of its folder."""

import base64
import json
import mimetypes
import re
from pathlib import Path
from typing import Any

from doctray.model.jobs import Body, Contents
from doctray.model.problems import redact
from doctray.model.results import PAGE_MARKER, page_marker
from doctray.services.filerouter.requests import LITEPARSE
from doctray.services.http.linked import Link, Unpacked, without_queries

_LITEPARSE_PAGE_CAP = 500
_PICTURE = re.compile(r"(!\[[^\]\n]{0,300}\]\(|<img [^>]{0,300}?src=[\"'])([^\s)\"']+)")


def unpack(result: dict[str, Any], scratch: Path | None) -> Unpacked:
    outputs = result.get("outputs") or {}
    pages = outputs.get("pages") or []
    notes = [_warning(warning) for warning in result.get("warnings") or []]
    if result.get("provider") == LITEPARSE and result.get("pageCount") == _LITEPARSE_PAGE_CAP:
        notes.append(
            f"LiteParse stops at {_LITEPARSE_PAGE_CAP} pages, so any later pages were cut. "
            "Use another provider for the whole document."
        )
    files: dict[str, Body] = {}
    links = []
    saved_as: dict[str, str] = {}
    images = outputs.get("images") or [i for page in pages for i in page.get("images") or []]
    for number, image in enumerate(images, 1):
        # A provider's name for a picture is never used as a path.
        suffix = mimetypes.guess_extension(image.get("mimeType") or "") or ".png"
        path = f"files/image-{number}{suffix}"
        try:
            if image.get("data"):
                files[path] = base64.b64decode(image["data"].rpartition(",")[2])
            elif image.get("url"):
                links.append(Link(image["url"], path))
        except ValueError:
            notes.append(f"Missing: {path}. The provider's data for it is damaged.")
        saved_as |= {image.get(name): path for name in ("id", "name", "url")}
    for kind, suffix in (("text", "txt"), ("html", "html")):
        if outputs.get(kind):
            files[f"files/document.{suffix}"] = _encoded(outputs[kind])

    markdown = outputs.get("markdown") or outputs.get("text") or ""
    by_page = "\n\n".join(
        f"{page_marker(page.get('pageNumber') or number)}\n\n{page.get('markdown') or ''}"
        for number, page in enumerate(pages, 1)
    )
    # Page numbers are worth having, but not at the price of text that the pages lack.
    if len(by_page) >= len(markdown) and all(page.get("markdown") is not None for page in pages):
        markdown = by_page
    if not PAGE_MARKER.sub("", markdown).strip():
        notes.append("The provider found no text. If it is a scan, try a provider with OCR.")
    markdown = _PICTURE.sub(lambda found: f"{found[1]}{saved_as.get(found[2], found[2])}", markdown)
    raw = _encoded(json.dumps(result, ensure_ascii=False))
    contents = Contents(
        raw=without_queries(raw, (link.url for link in links)),
        markdown=_encoded(markdown),
        files=files,
        notes=tuple(notes),
    )
    return Unpacked(contents, tuple(links)).for_handover(scratch)


def _warning(warning: dict[str, Any]) -> str:
    page = f"Page {warning['pageNumber']}: " if warning.get("pageNumber") else ""
    return redact(f"{page}{warning.get('message') or warning.get('code')}")


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
