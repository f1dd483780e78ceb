"""NDI's parse result."""

from typing import Any

from tests.fakes.documents import Failure
from tests.fakes.media import make_png
from tests.fakes.pages import Line, Page, facts_table, html_table, inflate, markdown_table
from tests.fakes.task import Task
from tests.fakes.validation import MEDIA_TYPES

MARKDOWN = "text/markdown; charset=utf-8"
PREVIEW_CHARACTERS = 2000
WHOLE_PAGE = (0.05, 0.05, 0.95, 0.95)


def parse(task: Task) -> dict[str, Any]:
    document, pages, settings = task.document, task.pages, task.settings
    if document.extension != "pdf" and (
        task.option("password") or task.option("output.return_ocr_data")
    ):
        raise Failure("parse_failed", "password and return_ocr_data apply only to PDFs")

    blocks = _blocks(task)
    markdown = inflate(_markdown(task, blocks), settings.markdown_bytes, document.name)
    text = "\n\n".join(page.text for page in pages)
    too_long = settings.inline_limit is not None and len(markdown) > settings.inline_limit
    content_url = None
    if settings.linked_content or too_long:
        content_url = task.link("document-content", MARKDOWN, markdown.encode())
        markdown, text = _preview(markdown), _preview(text)
        blocks = [block | {"content": _preview(block["content"])} for block in blocks]

    formats = task.option("output.formats", ["markdown", "blocks"])
    sheets = [_sheet(task, page, content_url is not None) for page in pages if page.sheet]
    chunks = [{"id": f"chunk-{page.number}", "content": page.text} for page in pages]
    return {
        "file_name": document.name,
        "lane": "spreadsheet" if sheets else "document",
        "ocr_applied": False,
        "units": len(pages),
        "disclosures": [],
        "converted_pdf_url": task.converted_pdf_url(),
        **_transcript(task),
        "document": {
            "page_count": len(pages),
            "markdown": markdown if "markdown" in formats else None,
            "text": text if "text" in formats else None,
            "content_url": content_url,
            "blocks": blocks if "blocks" in formats else None,
            "chunks": chunks if task.option("chunking.strategy", "none") != "none" else [],
            "ocr": None,
            "spreadsheet": {"sheets": sheets} if sheets else None,
        },
    }


def _preview(text: str) -> str:
    """Always shorter than the text, so that saving only the preview is noticed."""
    return text[: min(len(text) // 2, PREVIEW_CHARACTERS)]


def _blocks(task: Task) -> list[dict[str, Any]]:
    pages, name = task.pages, task.document.name
    blocks: list[dict[str, Any]] = []

    def add(kind: str, page: Page, content: str, image_url: str | None = None) -> None:
        location = Line(page.number, "", WHOLE_PAGE).region()
        block = {"id": f"block-{len(blocks) + 1}", "type": kind, "content": content}
        blocks.append(block | {"location": location, "image_url": image_url})

    add("title", pages[0], f"# {name}")
    for page in pages:
        add("text", page, page.markdown)
    draw_table = markdown_table if task.option("output.table_format") == "markdown" else html_table
    add("table", pages[-1], draw_table(facts_table(task.document, pages)))
    wants_image = task.settings.linked_content or task.option("output.include_images")
    if wants_image and task.option("figures.mode") != "omit":
        url = task.link("parse-images/figure-1", "image/png", make_png(task.document.sha256))
        add("figure", pages[-1], f"![Figure 1]({url})", url)
    return blocks


def _markdown(task: Task, blocks: list[dict[str, Any]]) -> str:
    parts, page = [], None
    for block in blocks:
        if block["location"]["page"] != page and task.option("output.include_page_markers", True):
            page = block["location"]["page"]
            parts.append(f"--- Page {page} ---")
        parts.append(block["content"])
    return "\n\n".join(parts) + "\n"


def _sheet(task: Task, page: Page, linked: bool) -> dict[str, Any]:
    header, *body = page.rows or [[]]
    sheet = {"sheet_name": page.sheet, "markdown_deferred": linked, "row_count": len(body)}
    if not linked:
        return sheet
    columns = [name or f"column_{index}" for index, name in enumerate(header, 1)]
    rows = {
        "columns": [{"name": name, "data_type": "VARCHAR"} for name in columns],
        "rows": [dict(zip(columns, row, strict=False)) for row in body],
    }
    cells = [{"row": 1, "column": index, "text": name} for index, name in enumerate(header, 1)]
    ref = f"sheet-{page.number}"
    return sheet | {
        "content_url": task.link(f"spreadsheet-content/{ref}", MARKDOWN, page.markdown.encode()),
        "cell_map_url": task.link_json(
            f"spreadsheet-cell-maps/{ref}", {"sheet_name": page.sheet, "cells": cells}
        ),
        "rows_url": task.link(f"spreadsheet-rows/{ref}", "application/json", rows),
    }


def _transcript(task: Task) -> dict[str, Any]:
    if task.document.extension not in MEDIA_TYPES:
        return {"transcript": None, "transcript_url": None}
    speech = {"kind": "speech", "start_ms": 0, "end_ms": 1000, "transcript": task.pages[0].text}
    timeline = {"schema_version": 1, "modality": "audio", "duration_ms": 1000, "segments": [speech]}
    return {"transcript": timeline, "transcript_url": task.link_json("parse-transcript", timeline)}
