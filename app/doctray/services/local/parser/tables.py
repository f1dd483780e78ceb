"""Grids of cells to Markdown tables, without the padding that people put around their data.

Cells arrive as inline Markdown, already escaped.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from doctray.services.local.parser.markup import escape_line_start
from doctray.services.local.parser.outcome import past_limit

Row = list[str]

MAX_CELLS = 20_000_000
_MAX_TITLE_ROWS = 10
_NUMBER = re.compile(r"[^\w]{0,3}\d[\d\s.,'/:-]*[^\w]{0,3}")


def table(rows: list[Row]) -> str:
    """One table. Its first row is the header, once any titles have been lifted above it."""
    titles = _count_title_rows(rows)
    lines = [escape_line_start(" ".join(filter(None, row))) for row in rows[:titles] if any(row)]
    body = _padded([row for row in rows[titles:] if any(row)])
    if body:
        used = [any(column) for column in zip(*body, strict=True)]
        if not all(used):
            body = [[cell for cell, keep in zip(row, used, strict=True) if keep] for row in body]
        body.insert(1, ["---"] * len(body[0]))
        lines.append("\n".join(f"| {' | '.join(row)} |" for row in body))
    return "\n\n".join(lines)


def sheet_tables(rows: list[Row]) -> str:
    """A sheet may hold several tables, below or beside each other."""
    grids = (grid for stacked in _split_stacked(rows) for grid in _split_beside(_padded(stacked)))
    return "\n\n".join(filter(None, map(table, grids)))


def _padded(rows: list[Row]) -> list[Row]:
    width = max(map(len, rows), default=0)
    if width * len(rows) > MAX_CELLS:
        raise past_limit(f"a table has more than {MAX_CELLS:,} cells")
    return [row if len(row) == width else row + [""] * (width - len(row)) for row in rows]


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row) if cell]


def _has_number(row: Row) -> bool:
    return any(map(_NUMBER.fullmatch, row))


def _count_title_rows(rows: list[Row]) -> int:
    """Rows above the header are narrower than it, and are single cells or set off by a gap."""
    titles = widest = seen = 0
    for index, row in enumerate(rows):
        filled = _filled(row)
        if not filled:
            continue
        if seen and len(filled) > widest:
            after_gap = not any(rows[index - 1])
            is_header = not _has_number(row)
            if widest == 1:
                starts_above = any(any(above[: filled[0] + 1]) for above in rows[:index])
                if after_gap or (starts_above and (is_header or len(filled) > 2)):
                    titles = index
            elif after_gap and is_header and widest == 2:
                titles = index
        widest, seen = max(widest, len(filled)), seen + 1
        if widest > 2 or seen > _MAX_TITLE_ROWS:
            break
    return titles


def _split_stacked(rows: list[Row]) -> Iterator[list[Row]]:
    """A gap ends a table only if figures are above it and a header of another shape is below."""
    start = 0
    last = header = None  # The latest and the widest row of the table so far.
    gap: int | None = None
    for index, row in enumerate(rows):
        if not any(row):
            gap = index if gap is None else gap
        elif last is None or header is None:
            last, header, gap = row, _filled(row), None
        elif gap is None:
            last = row
            if len(row) - row.count("") > len(header):
                header = _filled(row)
        elif len(filled := _filled(row)) > 1:
            below = rows[index + 1] if index + 1 < len(rows) else []
            heads_figures = any(_NUMBER.fullmatch(below[i]) for i in filled if i < len(below))
            is_header = heads_figures and not _has_number(row)
            if is_header and filled != header and len(header) > 2 and _has_number(last):
                yield rows[start:gap]
                start, header = gap, filled
            last, header, gap = row, max(header, filled, key=len), None
    yield rows[start:]


def _split_beside(rows: list[Row]) -> Iterator[list[Row]]:
    """An empty column parts two tables if their headers are on different rows."""
    tops = [
        next((i for i, cell in enumerate(column) if cell), None)
        for column in zip(*rows, strict=True)
    ]
    start, top = 0, None
    for is_used, group in groupby(range(len(tops)), lambda column: tops[column] is not None):
        columns = list(group)
        if not is_used or len(columns) < 2:
            continue
        first = max(tops[column] or 0 for column in columns[:2])
        if top not in (None, first) and not _has_number(rows[first][columns[0] : columns[-1] + 1]):
            yield [row[start : columns[0]] for row in rows]
            start = columns[0]
        top = first
    yield [row[start:] for row in rows] if start else rows
