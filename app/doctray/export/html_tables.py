"""The text of HTML tables, and of Markdown cells, which may hold HTML too."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from html.parser import HTMLParser

from markdown_it import MarkdownIt

_WIDEST_SPAN = 1000  # As in a browser.
_MARKDOWN = MarkdownIt("commonmark")
_MARKUP = re.compile(r"[\\*_`<&\[]")
_TIMES_SIGN = re.compile(r"(?<=[0-9])\*(?=[0-9])")
_SPACES = re.compile(r"[ \t\r\n]+")
_BREAKS = frozenset({"br", "p", "div", "li", "tr", "table", "hr", "h1", "h2", "h3", "h4"})
_SILENT = re.compile(
    "a|b|i|u|em|strong|span|font|code|pre|small|big|mark|ins|ul|ol|center"
    "|thead|tbody|tfoot|colgroup|col|caption"
)
# A footnote mark must not become one more digit of the amount before it.
_RAISED = str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass
class Grid:
    rows: list[list[str]]  # Equally long. A merged value stands in its first cell only.
    titles: list[str]  # A name for each column, from all of the header rows.
    header_rows: int  # How many rows the markup calls a header.
    caption: str = ""


@dataclass
class _Cell:
    is_header: bool = False
    columns: int = 1
    rows: int = 1
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        lines = (" ".join(line.split()) for line in "".join(self.pieces).split("\n"))
        return "\n".join(filter(None, lines))


class _Reader(HTMLParser):
    """Closing tags are optional, and a nested table becomes the text of its cell."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.rows: list[list[_Cell]] = []
        self.outside = self._cell = _Cell()  # The caption, or all of a text that is no table.
        self._depth = 0
        self._in_head = False
        self._within = ""
        self.feed(html.replace("<![", "&lt;!["))  # The parser raises on a malformed section.
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._depth += tag == "table"
        if self._depth == 1 and tag in ("thead", "tbody", "tfoot"):
            self._in_head = tag == "thead"
        elif self._depth == 1 and tag == "tr":
            self.rows.append([])
            self._cell = self.outside
        elif self._depth == 1 and tag in ("td", "th"):
            spans = dict(attrs)
            columns = min(_span(spans.get("colspan")), _WIDEST_SPAN)
            self._cell = _Cell(self._in_head or tag == "th", columns, _span(spans.get("rowspan")))
            if not self.rows:
                self.rows.append([])
            self.rows[-1].append(self._cell)
        elif tag in ("sup", "sub", "script", "style"):
            self._within = tag
        else:
            self._cell.pieces.append(self._stand_in(tag, dict(attrs)))

    def _stand_in(self, tag: str, attributes: dict[str, str | None]) -> str:
        match tag:
            case "td" | "th":
                return " ; " if self._cell.pieces and self._cell.pieces[-1] != "\n" else ""
            case "img":
                return attributes.get("alt") or ""
            case "input":
                return "☑" if "checked" in attributes else "☐"
            case "s" | "del" | "strike":
                return "[struck out] "
        if tag in _BREAKS or _SILENT.fullmatch(tag):
            return "\n" if tag in _BREAKS else ""
        return self.get_starttag_text() or ""  # Such as "<none>", which is text.

    def handle_endtag(self, tag: str) -> None:
        self._depth -= tag == "table"
        if tag in (self._within, "td", "th"):
            self._within = ""
        if tag == "thead" and self._depth == 1:
            self._in_head = False
        if tag in _BREAKS:
            self._cell.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        if self._within in ("sup", "sub"):
            data = data.translate(_RAISED if self._within == "sup" else _LOWERED)
        if self._within not in ("script", "style"):
            self._cell.pieces.append(_SPACES.sub(" ", data))


def _span(text: str | None) -> int:
    digits = (text or "").strip()[:6]
    return max(int(digits), 1) if digits.isdecimal() else 1


def plain_text(markdown: str) -> str:
    return _without_markup(markdown) if _MARKUP.search(markdown) else markdown


@lru_cache(maxsize=4096)
def _without_markup(markdown: str) -> str:
    # Read as emphasis, "2*3*4" would become 234.
    reader = _Reader(_MARKDOWN.renderInline(_TIMES_SIGN.sub(r"\\*", markdown)))
    cells = [reader.outside, *(cell for row in reader.rows for cell in row)]
    return " ; ".join(filter(None, (cell.text for cell in cells)))


def html_grid(html: str) -> Grid:
    reader = _Reader(html)
    header_rows = _count_header_rows(reader.rows)
    rows: list[list[str]] = []
    covered_until: dict[int, int] = {}  # For each column, the first row that is free again.
    names: dict[int, list[str]] = {}
    for number, cells in enumerate(reader.rows):
        row: list[str] = []
        for cell in cells:
            while covered_until.get(len(row), 0) > number:
                row.append("")
            text = cell.text
            for column in range(len(row), len(row) + cell.columns):
                covered_until[column] = number + cell.rows
                if text and number < max(header_rows, 1):
                    names.setdefault(column, []).append(text)
            row += [text, *[""] * (cell.columns - 1)]
        rows.append(row)
    width = pad(rows)
    titles = [" / ".join(names.get(column, ())) for column in range(width)]
    return Grid(rows, titles, header_rows, reader.outside.text)


def pad(rows: list[list[str]]) -> int:
    """Make the rows equally long, and say how long."""
    width = max(map(len, rows), default=0)
    for row in rows:
        row += [""] * (width - len(row))
    return width


def _count_header_rows(rows: list[list[_Cell]]) -> int:
    for number, cells in enumerate(rows):
        is_header = any(cell.is_header for cell in cells) and all(
            cell.is_header or not cell.text for cell in cells
        )
        # One cell across the table, under a header of several, names a section of the body.
        is_section = number and len(cells) == 1 < len(rows[number - 1]) <= cells[0].columns
        if not is_header or is_section:
            return number
    return min(len(rows), 1)
