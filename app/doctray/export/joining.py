"""Whether a table at the top of a page carries on the one from the page before."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from doctray.export.evidence import Kind, read
from doctray.export.fragments import Line

_SAMPLE_ROWS = 50
_SHORT_LINE = 100
_STRAY_LINES = 2  # How many unexplained lines may pass for a footer, and for a header.

_YEAR = re.compile(r"(19|20)\d\d")
_PAGE_NUMBER = re.compile(
    r"\b(page|p\.|seite|pagina|página|blad) ?\d+( ?(of|/|von|van|sur|de|di) ?\d+)?|第 ?\d+ ?页"
    r"|^\W*\d{1,4}( ?(/|of) ?\d+)?\W*$"
)
_DECORATION = re.compile(r"!\[[^\]]*\]\([^)]*\)|<!--.*?-->|</?\w[^<>]*>")
_CONTINUED = re.compile(r"\bcont(inued|['’]?d|\.)|\(suite\)|fortsetzung|vervolg|续表|（续）", re.I)
_TITLE = re.compile(
    r"#|\*\*|<h\d|(table|tabelle|tableau|tabel|tabla|schedule|exhibit|appendix)\b|表|.*[:：]$", re.I
)
_TOTAL = re.compile(r"(grand )?total\b(?!.*(carried|forward|page))|合计|总计|summe|totaal", re.I)

Rows = Sequence[Sequence[str]]


class PageFurniture:
    """Page numbers, and the lines that a document prints on page after page."""

    def __init__(self, lines: Iterable[Line]) -> None:
        sightings = {(_wording(line), line.page) for line in lines if len(line.text) < 300}
        self._pages = Counter(wording for wording, _ in sightings)

    def __contains__(self, line: Line) -> bool:
        wording = _wording(line)
        return not wording or self._pages[wording] > 1 or says_continued(line)


def _wording(line: Line) -> str:
    text = _PAGE_NUMBER.sub("", _DECORATION.sub("", line.text).lower())
    words = re.findall(r"\w+", text)
    if not _TITLE.match(line.text):
        words = [word for word in words if word != str(line.page)]
    return " ".join(words)


def says_continued(line: Line) -> bool:
    return len(line.text) <= _SHORT_LINE and _CONTINUED.search(line.text) is not None


def could_be_margins(strays: Sequence[Line], new_page: int, own_title: Line | None) -> bool:
    """Whether the text between two tables, less known furniture, could be a footer and header."""
    header = [line for line in strays if line.page == new_page]
    if max(len(header), len(strays) - len(header)) > _STRAY_LINES:
        return False
    if any(len(line.text) > _SHORT_LINE or _TITLE.match(line.text) for line in strays):
        return False
    # Where the first table is named by a plain line, such a line names the next one too.
    plainly_named = own_title and not _TITLE.match(own_title.text) and own_title.text[-1] != "."
    return not (header and plainly_named)


def ends_in_total(rows: Rows) -> bool:
    return _TOTAL.match(next(filter(None, rows[-1]), "")) is not None


def same_header(one: Sequence[str], other: Sequence[str]) -> bool:
    def letters(titles: Sequence[str]) -> list[str]:
        return [re.sub(r"\W", "", _CONTINUED.sub("", title)).casefold() for title in titles]

    return any(one) and letters(one) == letters(other)


def columns_agree(above: Rows, below: Rows) -> bool:
    pairs = zip(
        _column_sorts(above[-_SAMPLE_ROWS:]), _column_sorts(below[:_SAMPLE_ROWS]), strict=False
    )
    return all(not one or not other or one & other for one, other in pairs)


def is_data(row: Sequence[str], body: Rows) -> bool:
    """Whether a row has figures where the body has them, rather than names for them."""
    sample = body[-_SAMPLE_ROWS:]
    figures = [
        _sort(text) in sorts
        for text, sorts in zip(row, _column_sorts(sample), strict=False)
        if _sort(text) and sorts - {"text"} and (_sort(text) != "text" or "text" not in sorts)
    ]
    return bool(figures) and all(figures)


def has_second_header_row(rows: Rows) -> bool:
    """Markdown has one header row, so a header with merged cells spills into the body."""
    if len(rows) < 3 or all(rows[0][1:]) or "number" in map(_sort, [*rows[0], *rows[1]]):
        return False
    body = _column_sorts(rows[2:_SAMPLE_ROWS])
    pairs = list(zip(rows[1], body, strict=True))[1:]
    return any(_sort(text) == "text" and sorts == {"number"} for text, sorts in pairs)


def shares_values(row: Sequence[str], body: Rows) -> bool:
    """In a table of words, a value seen above in the same column gives a row away as data."""
    sample = body[-_SAMPLE_ROWS:]
    return any(text and any(text == other[i] for other in sample) for i, text in enumerate(row))


def _column_sorts(rows: Rows) -> list[set[str]]:
    return [set(map(_sort, column)) - {""} for column in zip(*rows, strict=True)]


def _sort(text: str) -> str:
    kind, _ = read(text)
    if kind in (Kind.BLANK, Kind.TEXT, Kind.DATE):
        return {Kind.BLANK: "", Kind.TEXT: "text", Kind.DATE: "date"}[kind]
    # Years and rates often head columns of amounts.
    return "year" if _YEAR.fullmatch(text) else "rate" if "%" in text else "number"
