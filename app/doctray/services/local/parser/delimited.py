"""CSV and its relatives. Cells stay the text that they were: nothing is read as a number."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from doctray.model.problems import Cause, Trouble
from doctray.services.local.parser.markup import escape_inline
from doctray.services.local.parser.outcome import Parsed
from doctray.services.local.parser.tables import Row, sheet_tables

_SEPARATORS = "\t;,|"  # A tie goes to the earlier one: commas are also decimal marks.
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_PASTED_FROM_CHAT = re.compile(r"```\w*(\n.*\n)```\s*", re.DOTALL)
_AMOUNT = re.compile(r"-?[\d. ]*\d(?:,\d+)?")
_SAMPLE_LINES = 500


def read_delimited(text: str) -> Parsed:
    csv.field_size_limit(2**31 - 1)
    if pasted := _PASTED_FROM_CHAT.fullmatch(text):
        text = pasted[1]
    declared = _DECLARED.match(text)
    lines = [f"{line}\n" for line in text.split("\n")]
    if declared:
        lines[0] = "\n"
    separator = declared[1] if declared else _likely_separator(lines)
    rows = [[_cell(value) for value in row] for row in _rows(lines, separator)]
    return Parsed(sheet_tables(rows))


def is_tab_separated(text: str) -> bool:
    """Excel saves its tab-separated exports as .txt."""
    lines = [line for line in text.split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES] if line.strip()]
    tabs = {line.count("\t") for line in lines}
    return len(lines) > 1 and len(tabs) == 1 and "\t" in lines[0].strip()


def _likely_separator(lines: list[str]) -> str:
    """The one that gives most rows the same width. csv.Sniffer is misled by titles and gaps."""
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    if sample and "," not in sample[0] and all(_AMOUNT.fullmatch(s.strip()) for s in sample[1:]):
        return max(_SEPARATORS, key=sample[0].count)  # One column, with decimal commas.

    def agreement(separator: str) -> tuple[int, bool]:
        rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        cuts_quotes = any('"' in cell for row in rows for cell in row)
        return max(widths.values(), default=0), not cuts_quotes

    return max(_SEPARATORS, key=agreement)


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while reader.line_num < len(lines):
        start = reader.line_num
        try:
            yield next(reader)
        except csv.Error:
            if reader.line_num > start + 1 or lines[start].count('"') % 2:
                raise Trouble.of(
                    Cause.BAD_DOCUMENT,
                    f"A quotation mark on line {start + 1:,} is never closed, "
                    "so the rows after it can't be told apart.",
                    "Close or remove it, or export the file again.",
                ) from None
            # Text follows a closing quote, as in: "Large" box
            yield next(csv.reader([lines[start]], delimiter=separator, skipinitialspace=True))


def _cell(value: str) -> str:
    return value if value.isalnum() else escape_inline(value.strip()).replace("\n", "<br>")
