"""Markdown as a run of text lines and pieces of tables, each with its page.

markdown-it's table rule is not used: it drops cells beyond the header's count, and its tokens
for a long report take gigabytes.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from doctray.export.html_tables import Grid, html_grid, pad, plain_text
from doctray.model.results import PAGE_MARKER

_RULE_CELL = re.compile(r":?-+:?")
_PIPE = re.compile(r"(?<!\\)\|")
_FENCE = re.compile(r"(`{3,})[^`]*$|(~{3,})")
_TABLE_START = re.compile(
    r"<table\b[^<>]*>\s*<(?:thead|tbody|tfoot|tr|td|th|caption|col|!--)", re.IGNORECASE
)
_TABLE_TAG = re.compile(rf"<(?P<closing>/)?table\b[^<>]*>|{PAGE_MARKER.pattern}", re.I | re.M)
_MORE_ROWS = re.compile(r"\s*</?(?:table>|tbody|tfoot|tr|td|th)", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    page: int | None


class Fragment(NamedTuple):
    grid: Grid
    first_page: int | None
    last_page: int | None


class Scanner:
    def __init__(self, markdown: str) -> None:
        self._text = markdown.replace("\r\n", "\n").removeprefix("\ufeff")
        self._at = 0
        self._page: int | None = None

    def __iter__(self) -> Iterator[Line | Fragment]:
        fence = ""
        while self._at < len(self._text):
            start = self._at
            line, self._at = self._line_at(start)
            if marker := PAGE_MARKER.match(line):
                self._page, fence = int(marker[1]), ""
            elif fence:
                fence = "" if line.startswith(fence) else fence
                yield Line(line, self._page)
            elif opening := _FENCE.match(line):
                fence = opening[1] or opening[2]
            elif "|" in line and self._rule_follows():
                yield self._pipe_table(line)
            elif "<" in line and self._next_html_table(start):
                yield from self._html_tables(start)
            elif line:
                yield Line(line, self._page)

    def _line_at(self, start: int) -> tuple[str, int]:
        end = self._text.find("\n", start) + 1 or len(self._text)
        return self._text[start:end].lstrip(" \t").removeprefix("> ").strip(), end

    def _rule_follows(self) -> bool:
        line, _ = self._line_at(self._at)
        return "|" in line and all(_RULE_CELL.fullmatch(cell) for cell in _split(line))

    def _pipe_table(self, header: str) -> Fragment:
        lines = [header]
        _, self._at = self._line_at(self._at)
        while True:
            line, end = self._line_at(self._at)
            if "|" not in line or (header.startswith("|") and not line.startswith("|")):
                break
            start, self._at = self._at, end
            # A row of dashes is data; a longer rule is that of a table with no line before it.
            if self._text.startswith(("|---", "| ---", "|:--"), end) and self._rule_follows():
                self._at = start
                break
            lines.append(line)
        rows = [[plain_text(cell) for cell in _split(line)] for line in lines]
        pad(rows)
        return Fragment(Grid(rows, rows[0], header_rows=1), self._page, self._page)

    def _next_html_table(self, start: int) -> re.Match[str] | None:
        """The first that opens between `start` and the end of the current line."""
        tags = _TABLE_TAG.finditer(self._text, start, self._at)
        return next(filter(None, (_TABLE_START.match(self._text, t.start()) for t in tags)), None)

    def _html_tables(self, start: int) -> Iterator[Line | Fragment]:
        while opening := self._next_html_table(start):
            if before := self._text[start : opening.start()].strip():
                yield Line(before, self._page)
            first_page = self._page
            start = self._html_table_end(opening.start())
            grid = html_grid(PAGE_MARKER.sub("", self._text[opening.start() : start]))
            if grid.titles:
                yield Fragment(grid, first_page, self._page)
        self._at = start

    def _html_table_end(self, start: int) -> int:
        depth = 0
        for tag in _TABLE_TAG.finditer(self._text, start):
            if marker := PAGE_MARKER.match(tag[0]):
                if not _MORE_ROWS.match(self._text, tag.end()):
                    return tag.start()  # It was never closed.
                self._page = int(marker[1])
            elif (depth := depth + (-1 if tag["closing"] else 1)) == 0:
                return tag.end()
        return len(self._text)


def _split(line: str) -> list[str]:
    cells = _PIPE.split(line) if "\\" in line else line.split("|")
    inner = cells[not cells[0] : len(cells) - (not cells[-1])]
    return [cell.strip().replace("\\|", "|") for cell in inner or [""]]
