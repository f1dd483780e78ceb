"""Reads a document into pages, so that every result comes from what was sent."""

import csv
import html
import io
import itertools
import re
import threading
import zipfile
from dataclasses import dataclass
from functools import cached_property, lru_cache

from tests.fakes.documents import Document, Failure

Box = tuple[float, float, float, float]  # left, top, right, bottom, each from 0 to 1
Rows = list[list[str]]

LINES_PER_PAGE = 60
MARGIN = 0.05
LINE_HEIGHT = 0.015
CHARACTER_WIDTH = 0.01

# Several fakes may run at once, and PDFium is not thread-safe.
_pdfium = threading.Lock()


@dataclass(frozen=True)
class Line:
    page: int
    text: str
    box: Box

    def region(self) -> dict:
        left, top, right, bottom = (round(min(max(edge, 0), 1), 4) for edge in self.box)
        corners = [[left, top], [right, top], [right, bottom], [left, bottom]]
        return {"kind": "page_region", "page": self.page, "polygons": [corners]}


@dataclass(frozen=True)
class Page:
    number: int
    text: str
    markdown: str
    measured_lines: tuple[Line, ...] | None = None
    sheet: str | None = None
    rows: Rows | None = None

    @cached_property
    def lines(self) -> tuple[Line, ...]:
        """A PDF's real text runs; for anything else, lines laid out as `make_pdf` draws them."""
        if self.measured_lines is not None:
            return self.measured_lines
        lines = []
        for index, text in enumerate(self.text.splitlines()):
            top = MARGIN + index % LINES_PER_PAGE * LINE_HEIGHT
            box = (MARGIN, top, MARGIN + len(text) * CHARACTER_WIDTH, top + LINE_HEIGHT)
            if text.strip():
                lines.append(Line(self.number, text.strip(), box))
        return tuple(lines)


def read_pages(document: Document, password: str | None, right_password: str) -> list[Page]:
    """Raises Failure for the documents a service would give up on."""
    if document.unreachable:
        raise Failure("upstream_unavailable", "The link could not be downloaded")
    if document.size == 0:
        raise Failure("zero_byte_file", "The file has no content")
    if "corrupt" in document.name.lower():
        raise Failure("corrupt_file", "The file is damaged and cannot be opened")
    is_pdf = document.extension == "pdf" or document.head.startswith(b"%PDF")
    if is_pdf and b"/Encrypt" in document.head and password != right_password:
        raise Failure("encrypted_file", "The PDF needs its password")

    pages = None
    if is_pdf and b"%%EOF" in document.head[-1024:]:
        pages = _pdf_pages(document.head, password)
    elif zipfile.is_zipfile(io.BytesIO(document.head)):
        pages = _office_pages(document)
    return pages or _text_pages(document)


@lru_cache(maxsize=32)
def _pdf_pages(data: bytes, password: str | None) -> list[Page] | None:
    import liteparse

    parser = liteparse.LiteParse(
        ocr_enabled=False,
        quiet=True,
        output_format="markdown",
        image_mode="off",
        keep_headers_footers=True,
        password=password,
    )
    try:
        with _pdfium:
            parsed = parser.parse(data)
    except liteparse.ParseError:
        return None
    return [
        Page(page.page_num, page.text, page.markdown, _measured_lines(page))
        for page in parsed.pages
    ]


def _measured_lines(page) -> tuple[Line, ...]:
    def box(item) -> Box:
        right, bottom = item.x + item.width, item.y + item.height
        return item.x / page.width, item.y / page.height, right / page.width, bottom / page.height

    return tuple(Line(page.page_num, item.text.strip(), box(item)) for item in page.text_items)


def _office_pages(document: Document) -> list[Page] | None:
    try:
        with zipfile.ZipFile(io.BytesIO(document.head)) as package:
            names = package.namelist()
            if "xl/workbook.xml" in names:
                return _workbook_pages(document.head)
            parts = [n for n in names if re.fullmatch(r"word/document.xml|ppt/slides/\w+.xml", n)]
            parts.sort(key=lambda name: (len(name), name))
            markup = [package.read(part).decode() for part in parts]
    except (zipfile.BadZipFile, KeyError, ValueError, OSError):
        return None
    texts = [re.sub(r"<[^>]+>", "", re.sub(r"</[wa]:p>", "\n\n", xml)) for xml in markup]
    return _plain_pages([html.unescape(text) for text in texts])


def _workbook_pages(data: bytes) -> list[Page]:
    import openpyxl

    workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    pages = []
    for number, sheet in enumerate(workbook.worksheets, 1):
        values = itertools.islice(sheet.iter_rows(values_only=True), 10_000)
        rows = [["" if cell is None else str(cell) for cell in row] for row in values]
        text = "\n".join(", ".join(row) for row in rows)
        markdown = f"## {sheet.title}\n\n{html_table(rows)}"
        pages.append(Page(number, text, markdown, sheet=sheet.title, rows=rows))
    return pages


def _text_pages(document: Document) -> list[Page]:
    """Form feeds separate pages."""
    text = document.head.decode("utf-8-sig", errors="replace")
    if "\0" in text or text.count("\ufffd") > len(text) / 20 + 1:
        text = f"{document.size} bytes without text, SHA-256 {document.sha256}"
    if document.extension in ("csv", "xlsx"):
        rows = list(csv.reader(line[:10_000] for line in text.splitlines()[:10_000]))
        return [Page(1, text, text, sheet="Sheet1", rows=rows)]
    return _plain_pages(text.split("\f"))


def _plain_pages(texts: list[str]) -> list[Page]:
    return [Page(number, text.strip(), text.strip()) for number, text in enumerate(texts, 1)]


def html_table(rows: Rows) -> str:
    def row_of(cells: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(c)}</{tag}>" for c in cells) + "</tr>"

    body = "".join(row_of(row, "td" if index else "th") for index, row in enumerate(rows))
    return f"<table>{body}</table>"


def markdown_table(rows: Rows) -> str:
    head, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *body])


def facts_table(document: Document, pages: list[Page]) -> Rows:
    """Gives every parse result a table, whether or not the document has one."""
    return [["File", "Bytes", "Pages"], [document.name, str(document.size), str(len(pages))]]


def inflate(markdown: str, size: int, name: str) -> str:
    filler = f"\n\nA further paragraph of {name}, here only to make its result longer."
    missing = size - len(markdown)
    return markdown + filler * (missing // len(filler) + 1) if missing > 0 else markdown
