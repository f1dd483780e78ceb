"""A table for the clipboard, typed as it would be in a workbook."""

import csv
import io
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from html import escape
from itertools import zip_longest

from doctray.export.cells import Cell, as_plain_text, writable
from doctray.export.conversion import convert
from doctray.export.evidence import Evidence

# Excel reads x:str, x:num and mso-number-format; LibreOffice reads sdval and sdnum.
_PAGE = (
    '<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head><meta charset="utf-8"></head>'
    "<body><table>{}</table></body></html>"
)
_TEXT = """<td x:str sdnum="1033;0;@" style='mso-number-format:"\\@"'>{}</td>"""
_BREAK_IN_CELL = '<br style="mso-data-placement:same-cell">'


def for_excel(rows: Sequence[Sequence[str]]) -> tuple[str, str]:
    """Tab-separated text and HTML. Offer both: only the HTML can say that 007 is text."""
    columns = [[writable(text) for text in texts] for texts in zip_longest(*rows, fillvalue="")]
    typed = []
    for texts in columns:
        # Only its own column counts as evidence, since the printed text can't be kept beside it.
        evidence = Evidence.of(texts[1:])
        kind = evidence.column_kind(texts[0])
        typed.append([(text, convert(text, kind, [evidence]).cell) for text in texts])
    cells = list(zip(*typed, strict=True))
    tabbed = io.StringIO()
    csv.writer(tabbed, "excel-tab", lineterminator="\n").writerows(
        [as_plain_text(cell) for _, cell in row] for row in cells
    )
    html = "".join(f"<tr>{''.join(_html(text, cell) for text, cell in row)}</tr>" for row in cells)
    return tabbed.getvalue(), _PAGE.format(html)


def _html(text: str, cell: Cell | str) -> str:
    if isinstance(cell, Cell) and isinstance(cell.value, Decimal):
        number = as_plain_text(cell)
        return f'<td x:num="{number}" sdval="{number}" sdnum="1033;">{escape(text)}</td>'
    if isinstance(cell, Cell) and isinstance(cell.value, date):
        return f"<td>{as_plain_text(cell)}</td>"
    return _TEXT.format(escape(text).replace("\n", _BREAK_IN_CELL))
