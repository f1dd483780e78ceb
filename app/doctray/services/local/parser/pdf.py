"""PDF, through liteparse."""

import re
from itertools import islice

from liteparse.parser import LiteParse
from liteparse.types import ParsedPage, ParseError, ParseResult

from doctray.model.problems import Cause, Trouble
from doctray.model.recipes import page_ranges
from doctray.model.results import page_marker
from doctray.services.local.parser.markup import disarm, escape_inline, escape_line_start
from doctray.services.local.parser.outcome import (
    Parsed,
    damaged,
    needs_ocr,
    no_text,
    numbered,
    pages_within,
)

MAX_PAGES = 1_000
_STAMP_LENGTH = 100  # A scanner's stamp or a page number, as opposed to a page's own text.
_NO_COMMENT = ("freetext", "link", "widget")
_EMPTY_FENCE = re.compile(r"```text\s*```")
_TABLE_BORDER = re.compile(r"^---\n\n(?=\|)|(?<=\|)\n\n---$", re.MULTILINE)
_NOT_LETTERS = re.compile(r"</?(?:u|su[bp])>|[\W_]+?")
# liteparse takes ordinary words for superscripts when neighbouring columns are out of step.
_RAISED_WORDS = re.compile(r"<(su[pb])>((?=[^<]*[^\W\d]{2})[^<]*)</\1>")


def read_pdf(data: bytes, password: str | None, pages: str) -> Parsed:
    ranges = page_ranges(pages)
    result = _extract(data, password, ranges)
    wanted, notes = pages_within(ranges, result.total_pages, "page")
    texts = {page.page_num: _markdown(page) for page in result.pages}
    scans = {page.page_num for page in result.pages if _is_scan(page, texts[page.page_num])}
    if not any(text for number, text in texts.items() if number not in scans):
        if scans:
            raise needs_ocr("The chosen pages are scans" if ranges else "This PDF is a scan")
        raise no_text() if texts else damaged()

    stats = {p.page_num: p.complexity for p in result.pages if p.complexity}
    legible = {number: page for number, page in stats.items() if number not in scans}
    to_report = {
        "Not read, scanned: {}. Send the document to a service for OCR.": scans,
        "Not read, damaged: {}.": set(wanted[:MAX_PAGES]) - set(texts),
        f"Not read, past the limit of {MAX_PAGES:,} pages at a time: {{}}. "
        "Send it again with that page range.": wanted[MAX_PAGES:],
        "Some text can't be decoded and may be wrong: {}. A service can read it by OCR.": [
            number for number, page in legible.items() if page.is_garbled
        ],
        "Not read: pictures on {}.": [
            number for number, page in legible.items() if page.image_block_count
        ],
        "Not read: comments on {}.": [p.page_num for p in result.pages if _has_comments(p)],
        "No text on {}.": [number for number in legible if not texts[number]],
    }
    notes += [note.format(numbered("page", found)) for note, found in to_report.items() if found]
    markdown = "\n\n".join(f"{page_marker(n)}\n\n{text}".rstrip("\n") for n, text in texts.items())
    return Parsed(markdown, result.total_pages, tuple(notes))


def _extract(data: bytes, password: str | None, ranges: list[tuple[int, int]]) -> ParseResult:
    targets = islice((n for first, last in ranges for n in range(first, last + 1)), MAX_PAGES)
    try:
        return LiteParse(
            ocr_enabled=False,  # When on, it may download language data.
            output_format="markdown",
            image_mode="off",
            quiet=True,
            keep_headers_footers=True,  # Its guess at them also removes real lines.
            include_complexity=True,
            extract_annotations=True,
            extract_form_fields=True,
            continue_on_page_error=True,
            max_pages=MAX_PAGES,
            target_pages=",".join(map(str, targets)) or None,
            password=password or None,
        ).parse(data)
    except ParseError as error:
        if "password" not in str(error).lower():
            raise damaged() from None
    if password:
        try:
            # A password given for a whole batch must not lock out a PDF that needs none.
            return _extract(data, None, ranges)
        except Trouble:
            raise Trouble.of(
                Cause.NEEDS_PASSWORD, "That password is wrong for this PDF.", "Enter it again."
            ) from None
    raise Trouble.of(
        Cause.NEEDS_PASSWORD, "This PDF needs a password.", "Enter it; DocTray never stores it."
    )


def _markdown(page: ParsedPage) -> str:
    text = _TABLE_BORDER.sub("", _EMPTY_FENCE.sub("", page.markdown))
    text = _RAISED_WORDS.sub(r"\2", text)
    return "\n\n".join([disarm(text.strip()), *_left_out(page, text)]).strip("\n")


def _left_out(page: ParsedPage, markdown: str) -> list[str]:
    """What liteparse's Markdown lacks: text up the margin, text typed on, and ticks."""
    turned = (item.text for item in page.text_items if item.rotation)
    typed = (note.contents or "" for note in page.annotations or () if note.subtype == "freetext")
    lines = dict.fromkeys(" ".join(line.split()) for line in (*turned, *typed))
    kept = _NOT_LETTERS.sub("", markdown) if lines else ""
    lost = [line for line in lines if _NOT_LETTERS.sub("", line) not in kept]
    for box in page.form_fields or ():
        if box.checked:
            name = " ".join((box.alternate_name or box.name or "").split())
            lost.append(f"☑ {name}" + f": {box.export_value}" * (box.type != "checkbox"))
    return [escape_line_start(escape_inline(line)) for line in lost]


def _has_comments(page: ParsedPage) -> bool:
    return any(note.contents and note.subtype not in _NO_COMMENT for note in page.annotations or ())


def _is_scan(page: ParsedPage, text: str) -> bool:
    stats = page.complexity
    if stats is None:
        return False
    if not text or not page.text_items:  # What was typed on a scan doesn't make it legible.
        # Letters that were turned into outlines count as a figure.
        drawn = stats.layout is not None and stats.layout.figure_count > 0
        return drawn or stats.full_page_image or stats.image_block_count > 0 or stats.is_garbled
    return len(text) < _STAMP_LENGTH and ("scanned" in stats.reasons or stats.image_coverage > 0.6)
