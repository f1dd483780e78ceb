"""The tables of a Markdown result, with those that cross pages joined."""

from dataclasses import dataclass, field

from doctray.export import joining
from doctray.export.fragments import Fragment, Line, Scanner
from doctray.export.html_tables import Grid, plain_text

_LONGEST_TITLE = 160


@dataclass
class Table:
    rows: list[list[str]]  # Header included, equally long. A merged value is there once.
    first_page: int | None = None
    last_page: int | None = None
    header_rows: int = 1  # 0 when the first row is data already.
    titles: list[str] = field(default_factory=list)  # One for each column; may be empty text.
    caption: str = ""  # Or the line above it.
    row_pages: list[int | None] = field(default_factory=list)  # For each row of the body.

    @property
    def body(self) -> list[list[str]]:
        return self.rows[self.header_rows :]


def tables_in(markdown: str) -> list[Table]:
    pieces = list(Scanner(markdown))
    furniture = joining.PageFurniture(piece for piece in pieces if isinstance(piece, Line))
    tables: list[Table] = []
    between: list[Line] = []
    title: Line | None = None
    for piece in pieces:
        if isinstance(piece, Line):
            between.append(piece)
            continue
        _complete_header(piece.grid)
        if piece.grid.caption:
            between.append(Line(f"# {piece.grid.caption}", piece.first_page))
        skip = _rows_to_skip(tables[-1], piece, between, furniture, title) if tables else None
        if skip is None:
            title = next((line for line in reversed(between) if _may_name(line, piece)), None)
            tables.append(_begin(piece, title))
            skip = tables[-1].header_rows
        more = piece.grid.rows[skip:]
        tables[-1].rows += more
        tables[-1].row_pages += [piece.first_page] * len(more)
        tables[-1].last_page = piece.last_page
        between = []
    return [table for table in tables if any(map(any, table.rows))]


def _complete_header(grid: Grid) -> None:
    if grid.header_rows == 1 and joining.has_second_header_row(grid.rows):
        grid.header_rows = 2
        names = zip(grid.titles, grid.rows[1], strict=True)
        grid.titles = [" / ".join(filter(None, pair)) for pair in names]


def _may_name(line: Line, fragment: Fragment) -> bool:
    is_words = any(map(str.isalpha, line.text)) and not line.text.startswith(("![", "<!", "</"))
    is_title = len(line.text) <= _LONGEST_TITLE or line.text.startswith(("#", "**"))
    return is_words and is_title and line.page == fragment.first_page


def _begin(fragment: Fragment, title: Line | None) -> Table:
    """The header alone. Markdown demands one, so a parser may have used a row of data for it."""
    grid = fragment.grid
    header_rows, titles = max(grid.header_rows, 1), grid.titles
    first = grid.rows[0]
    if header_rows == 1 and first[0] and joining.is_data(first, grid.rows[1:]):
        header_rows, titles = 0, [""] * len(titles)
    caption = plain_text(title.text.lstrip("# ")) if title else ""
    return Table(grid.rows[:header_rows], fragment.first_page, None, header_rows, titles, caption)


def _rows_to_skip(
    table: Table,
    fragment: Fragment,
    between: list[Line],
    furniture: joining.PageFurniture,
    title: Line | None,
) -> int | None:
    """How many of its rows repeat the header, if the fragment continues the table."""
    grid, page = fragment.grid, fragment.first_page
    if page is None or page - 1 != table.last_page or len(grid.titles) != len(table.titles):
        return None
    strays = [line for line in between if line not in furniture]
    if not joining.could_be_margins(
        strays, page, title if title and title not in furniture else None
    ):
        return None
    announced = any(map(joining.says_continued, between))
    if joining.ends_in_total(table.rows) and not announced:
        return None
    if joining.same_header(table.titles, grid.titles):
        return max(grid.header_rows, 1)
    # Only the end of the table is looked at, so that a thousand pages take linear time.
    above = table.rows[max(table.header_rows, len(table.rows) - 100) :]
    skip = 0 if any(grid.titles) else grid.header_rows
    below = grid.rows[skip:]
    if not below or not joining.columns_agree(above, below):
        return None
    if joining.is_data(below[0], above or below[1:]):
        return skip
    if not joining.columns_agree(above, below[:1]):
        return None
    return skip if announced or skip or joining.shares_values(below[0], above) else None
