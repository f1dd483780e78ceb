"""A sheet as a CSV file."""

import csv
from pathlib import Path

from doctray.export.cells import Cell, as_plain_text
from doctray.export.sheets import Sheet

CSV_NOTE = (
    "Excel reinterprets a CSV file when it opens it, so 007 becomes 7. "
    "To open the export in Excel, choose XLSX."
)


def write_csv(sheet: Sheet, path: Path) -> None:
    """A workbook shows a currency in the cell's format; here it needs a column of its own."""
    columns = sheet.columns
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        if sheet.has_header:
            writer.writerow(
                as_plain_text(title)
                for column in columns
                for title in (column.title, f"{column.title} (currency)")[
                    : 1 + bool(column.currencies)
                ]
            )
        for row in sheet.rows():
            texts = []
            for cell, column in zip(row, columns, strict=True):
                texts.append(as_plain_text(cell))
                if column.currencies:
                    texts.append(cell.currency if isinstance(cell, Cell) else "")
            writer.writerow(texts)
