"""Small documents for tests. Each builder writes its file and returns the path."""

from collections.abc import Collection, Mapping, Sequence
from io import BytesIO
from pathlib import Path

import docx
import pptx
import xlsxwriter
from PIL import Image
from pptx.util import Inches
from reportlab.lib.pagesizes import A4
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Table

PASSWORD = "1234"
SALES = [["Region", "Code", "Revenue"], ["North", "007", "1,200"], ["South", "012", "950"]]

Rows = Sequence[Sequence[object]]


def picture_bytes() -> bytes:
    encoded = BytesIO()
    Image.new("L", (60, 85), "lightgray").save(encoded, "PNG")
    return encoded.getvalue()


def picture(path: Path) -> Path:
    path.write_bytes(picture_bytes())
    return path


def pdf(
    path: Path,
    *pages: str | None,
    table: Rows = (),
    password: str | StandardEncryption | None = None,
) -> Path:
    """A page for each text; None makes a scanned page. The table goes on the first."""
    canvas = Canvas(str(path), pagesize=A4, encrypt=password, invariant=True)
    for index, text in enumerate(pages or ["Revenue rose in the third quarter."]):
        if text is None:
            canvas.drawImage(ImageReader(BytesIO(picture_bytes())), 0, 0, *A4)
        for line_number, line in enumerate((text or "").splitlines()):
            canvas.drawString(72, 760 - 16 * line_number, line)
        if table and index == 0:
            grid = Table(table, colWidths=110, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
            grid.drawOn(canvas, 72, 600 - grid.wrapOn(canvas, *A4)[1])
        canvas.showPage()
    canvas.save()
    return path


def encrypted_pdf(path: Path, *pages: str) -> Path:
    return pdf(path, *pages, password=PASSWORD)


def restricted_pdf(path: Path, *pages: str) -> Path:
    """Encrypted with the empty password, so that it opens for anyone."""
    return pdf(path, *pages, password=StandardEncryption("", PASSWORD, canModify=0, strength=128))


def scanned_pdf(path: Path, pages: int = 1) -> Path:
    return pdf(path, *[None] * pages)


def word(path: Path, *paragraphs: str, table: Rows = SALES) -> Path:
    document = docx.Document()
    document.add_heading("Sales report", 1)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if table:
        grid = document.add_table(len(table), len(table[0]))
        for row, values in zip(grid.rows, table, strict=True):
            for cell, value in zip(row.cells, values, strict=True):
                cell.text = str(value)
    document.save(str(path))
    return path


def workbook(
    path: Path, sheets: Mapping[str, Rows] | None = None, hidden: Collection[str] = ()
) -> Path:
    with xlsxwriter.Workbook(path) as book:
        for name, rows in (sheets or {"Sales": SALES}).items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
            if name in hidden:
                sheet.hide()
    return path


def slides(path: Path, *titles: str, table: Rows = (), hidden: Collection[int] = ()) -> Path:
    """A slide for each title, with the table on the first. Hidden slides count from 1."""
    deck = pptx.Presentation()
    for number, title in enumerate(titles or ["Third quarter"], 1):
        slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Title Only"))
        slide.shapes.title.text = title
        if number in hidden:
            slide.element.set("show", "0")
        if table and number == 1:
            box = Inches(1), Inches(2), Inches(8), Inches(2)
            grid = slide.shapes.add_table(len(table), len(table[0]), *box).table
            for row, values in zip(grid.rows, table, strict=True):
                for cell, value in zip(row.cells, values, strict=True):
                    cell.text = str(value)
    deck.save(str(path))
    return path
