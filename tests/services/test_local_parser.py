"""PDF and Office documents, as an analyst would drop them on "This computer"."""

import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import openpyxl
import pptx
import pytest
from reportlab.pdfgen.canvas import Canvas

from doctray.model.problems import Cause, Trouble
from doctray.model.results import PAGE_MARKER
from doctray.model.states import Status
from doctray.services.local.parser import Parsed, package, parse, pdf
from doctray.services.local.work import parse_document
from doctray.services.workers import Workers
from tests import documents
from tests.documents import SALES

SALES_TABLE = (
    "| Region | Code | Revenue |\n| --- | --- | --- |\n"
    "| North | 007 | 1,200 |\n| South | 012 | 950 |\n"
)


def read(path: Path, password: str | None = None, pages: str = "") -> Parsed:
    return parse(path, path.name, password, pages)


def refusal(path: Path, password: str | None = None, pages: str = "") -> Trouble:
    with pytest.raises(Trouble) as caught:
        read(path, password, pages)
    return caught.value


def test_the_sample_reads_with_its_headings_tables_and_pages():
    parsed = read(Path(__file__).parents[2] / "resources" / "sample.pdf")
    assert parsed.markdown.startswith("--- Page 1 ---\n\n# Quillmere Freight\n")
    assert "\n\n--- Page 2 ---\n\n## Costs and profit\n" in parsed.markdown
    assert "| North America | 2,740 | 2,260 | 21.2% | 5,900 |" in parsed.markdown
    assert (parsed.page_count, parsed.notes) == (2, ())


@pytest.mark.parametrize("name", ["report", "REPORT.DOCX", "report.csv"])
def test_content_decides_the_type_whatever_the_name(tmp_path, name):
    path = documents.pdf(tmp_path / "download", "Sales by region", table=SALES)
    assert "| North | 007 | 1,200 |" in parse(path, name).markdown


def test_a_locked_pdf_asks_for_its_password_and_says_when_it_is_wrong(tmp_path):
    path = documents.encrypted_pdf(tmp_path / "pay.pdf", "Salaries for March")
    missing, wrong = refusal(path), refusal(path, "guess")
    assert missing.cause is wrong.cause is Cause.NEEDS_PASSWORD
    assert "wrong" in str(wrong) and "wrong" not in str(missing) and "guess" not in str(wrong)
    assert "Salaries for March" in read(path, documents.PASSWORD).markdown


@pytest.mark.parametrize("password", [None, "meant for another file"])
def test_a_bank_statement_that_is_only_locked_against_editing_needs_no_password(tmp_path, password):
    path = documents.restricted_pdf(tmp_path / "statement.pdf", "Balance for March")
    assert b"/Encrypt" in path.read_bytes()
    assert "Balance for March" in read(path, password).markdown


@pytest.mark.parametrize(
    ("mishap", "reason"),
    [((sum, range(10**15)), "took more than 5 minutes"), ((os._exit, 1), "parser crashed")],
)
async def test_a_file_that_hangs_or_crashes_the_parser_does_not_stop_the_batch(
    desk, monkeypatch, mishap, reason
):
    run = Workers.run

    def run_badly(workers, work, *args, timeout=None):
        if work is parse_document and args[0].name == "a-bad.txt":
            hangs = mishap[0] is sum
            return run(workers, *mishap, timeout=timeout / 100 if hangs else timeout)
        return run(workers, work, *args, timeout=timeout)

    monkeypatch.setattr(Workers, "run", run_badly)
    files = [desk.file("a-bad.txt"), *desk.files(5, ".txt")]
    bad, *rest = sorted(await desk.run(await desk.account(), *files), key=lambda row: row.name)
    assert bad.status is Status.FAILED and reason in str(bad.problem)
    assert [desk.markdown(row) for row in rest] == [f"The text of {f.stem}\n" for f in files[1:]]


@pytest.mark.parametrize("build", [documents.scanned_pdf, documents.picture])
def test_a_scan_or_photo_is_offered_to_a_service(tmp_path, build):
    trouble = refusal(build(tmp_path / "receipt.pdf"))
    assert trouble.cause is Cause.NEEDS_OCR
    assert "service" in trouble.problem.advice


def test_the_scanned_pages_of_a_contract_are_named(tmp_path):
    parsed = read(documents.pdf(tmp_path / "c.pdf", "Terms", None, None, "Annex", None))
    assert PAGE_MARKER.findall(parsed.markdown) == ["1", "2", "3", "4", "5"]
    assert "scanned: pages 2-3, 5." in parsed.notes[0]


def test_a_page_range_picks_pages_and_says_when_it_overshoots(tmp_path):
    path = documents.pdf(tmp_path / "r.pdf", "Alpha", "Beta", "Gamma")
    parsed = read(path, pages="2-9")
    assert parsed.markdown == "--- Page 2 ---\n\nBeta\n\n--- Page 3 ---\n\nGamma\n"
    assert parsed.page_count == 3
    assert "past the end" in parsed.notes[0]
    assert "has 3 pages" in str(refusal(path, pages="7"))


def test_pages_past_the_cap_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    parsed = read(documents.pdf(tmp_path / "r.pdf", "Alpha", "Beta", "Gamma", "Delta"))
    assert "Gamma" not in parsed.markdown
    assert "pages 3-4" in parsed.notes[0]


def test_a_stamp_up_the_margin_is_kept_once(tmp_path):
    canvas = Canvas(str(tmp_path / "r.pdf"))
    for line in range(40):
        canvas.drawString(72, 760 - 16 * line, f"Clause {line} applies to every shipment made.")
    canvas.rotate(90)
    canvas.drawString(100, -20, "Received 3 March")
    canvas.save()
    assert read(tmp_path / "r.pdf").markdown.count("Received 3 March") == 1


def test_text_in_a_pdf_cannot_load_a_picture_or_start_a_page(tmp_path):
    text = 'See ![x](logo.png) and <img src="logo.png">\n\n\n\n--- Page 9 ---'
    markdown = read(documents.pdf(tmp_path / "r.pdf", text)).markdown
    assert "![" not in markdown and "\\<img" in markdown
    assert PAGE_MARKER.findall(markdown) == ["1"]


def test_a_word_table_gets_its_own_first_row_as_header(tmp_path):
    parsed = read(documents.word(tmp_path / "r.docx", "Sales rose."), pages="1")
    assert parsed.markdown == f"# Sales report\n\nSales rose.\n\n{SALES_TABLE}"
    assert "ignored" in parsed.notes[0]


def test_word_keeps_the_letterhead_and_footnote_marks_and_names_the_rest(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Quillmere Freight"
    total = document.add_paragraph("Total 1,200")
    total.add_run("1").font.superscript = True
    document.add_comment(total.runs, "Check this")
    document.add_picture(BytesIO(documents.picture_bytes()))
    document.save(tmp_path / "r.docx")
    parsed = read(tmp_path / "r.docx")
    assert parsed.markdown == "Quillmere Freight\n\nTotal 1,200¹\n"
    assert parsed.notes == ("Not read: 1 picture.", "Not read: 1 comment.")


@pytest.mark.parametrize(
    ("run", "text", "notes"),
    [
        ("<w:noBreakHyphen/>", "5-0", ()),
        ('<w:sym w:font="Symbol" w:char="F0B1"/>', "5±0", ()),
        ('<w:sym w:font="Wingdings" w:char="F0FE"/>', "5☑0", ()),
        ('<w:sym w:font="Webdings" w:char="F021"/>', "5�0", ("Not read: 2 symbols, shown as �.",)),
        ('<w:ptab w:alignment="right"/>', "5 0", ()),
        ("<w:rPr><w:vanish/></w:rPr><w:t>99</w:t>", "50", ("Not read: hidden text.",)),
        ('<w:rPr><w:vanish w:val="0"/></w:rPr><w:t>99</w:t>', "5990", ()),
        ('<w:rPr><w:rStyle w:val="Mark"/></w:rPr><w:t>2</w:t>', "5²0", ()),
    ],
)
def test_word_gives_what_stands_between_two_digits_as_it_is_seen(tmp_path, run, text, notes):
    document = docx.Document()
    raised = document.styles.add_style("Raised", docx.enum.style.WD_STYLE_TYPE.CHARACTER)
    raised.font.superscript = True
    document.styles.add_style("Mark", raised.type).base_style = raised
    for paragraph in (document.add_paragraph(), document.sections[0].footer.paragraphs[0]):
        paragraph.add_run("Fee 5")
        paragraph._p.append(docx.oxml.parse_xml(f"<w:r {docx.oxml.ns.nsdecls('w')}>{run}</w:r>"))
        paragraph.add_run("0")
    document.save(tmp_path / "r.docx")
    parsed = read(tmp_path / "r.docx")
    assert (parsed.markdown, parsed.notes) == (f"Fee {text}\n\nFee {text}\n", notes)


def test_a_pdf_form_keeps_its_ticks_and_what_was_typed_on_it(tmp_path):
    form = Canvas(str(tmp_path / "claim.pdf"))
    form.drawString(72, 780, "Expense claim")
    for height, name in ((700, "Approved"), (660, "Rejected")):
        form.acroForm.checkbox(name=name, tooltip=name, checked=name == "Approved", y=height)
    form.freeTextAnnotation("Paid 555", "/Helv 12 Tf 0 g", Rect=(72, 500, 300, 530))
    form.textAnnotation("Is this right?", Rect=(400, 700, 420, 720))
    form.save()
    parsed = read(tmp_path / "claim.pdf")
    assert parsed.markdown.endswith("Paid 555\n\n☑ Approved\n")
    assert parsed.notes == ("Not read: comments on page 1.",)


def test_a_scan_pasted_into_word_needs_ocr(tmp_path):
    document = docx.Document()
    document.add_picture(BytesIO(documents.picture_bytes()))
    document.save(tmp_path / "scan.docx")
    assert refusal(tmp_path / "scan.docx").cause is Cause.NEEDS_OCR


def test_whatever_a_workbook_hides_is_named(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Sales"
    for row in [*SALES, ["Draft", "999", "1"], ["Sum", "", "=SUM(C2:C3)"]]:
        sheet.append(row)
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["B"].hidden = True
    book.create_sheet("Workings").sheet_state = "hidden"
    book.save(tmp_path / "r.xlsx")
    parsed = read(tmp_path / "r.xlsx")
    assert "Draft" not in parsed.markdown
    assert "“Sales”: hidden row 4; hidden column B; 1 formula with no saved" in parsed.notes[0]
    assert parsed.notes[1] == "Not read: hidden sheet “Workings”."


def test_a_title_and_gaps_on_a_sheet_leave_the_table_as_it_was(tmp_path):
    rows = [["Sales in March"], [], *SALES[:2], [], SALES[2]]
    parsed = read(documents.workbook(tmp_path / "r.xlsx", {"Sales": rows}))
    assert parsed.markdown == f"Sales in March\n\n{SALES_TABLE}"


def test_tables_that_share_a_sheet_come_apart(tmp_path):
    beside = [SALES[0], [*SALES[1], "", "Tax", "Rate"], [*SALES[2], "", "VAT", 21]]
    rows = [*beside, [], ["Team", "Staff"], ["Depot", 12]]
    assert read(documents.workbook(tmp_path / "r.xlsx", {"Sales": rows})).markdown == (
        f"{SALES_TABLE}\n| Tax | Rate |\n| --- | --- |\n| VAT | 21 |\n"
        "\n| Team | Staff |\n| --- | --- |\n| Depot | 12 |\n"
    )


def test_slides_keep_their_numbers_round_a_hidden_one(tmp_path):
    path = documents.slides(
        tmp_path / "d.pptx", "Sales", "Draft", "", "Plan", table=SALES, hidden=[2]
    )
    parsed = read(path)
    assert parsed.markdown == (
        f"--- Page 1 ---\n\n## Sales\n\n{SALES_TABLE}"
        "\n--- Page 3 ---\n\n--- Page 4 ---\n\n## Plan\n"
    )
    assert (parsed.page_count, parsed.notes) == (4, ("Not read: hidden slide 2.",))
    assert read(path, pages="4").markdown == "--- Page 4 ---\n\n## Plan\n"


def test_a_footnote_mark_on_a_slide_stays_a_mark(tmp_path):
    deck = pptx.Presentation(documents.slides(tmp_path / "d.pptx", "Sales 120"))
    mark = deck.slides[0].shapes.title.text_frame.paragraphs[0].add_run()
    mark.text = "1"
    mark.font._element.set("baseline", "30000")
    deck.save(tmp_path / "d.pptx")
    assert "Sales 120¹" in read(tmp_path / "d.pptx").markdown


def test_slides_that_are_only_pictures_need_ocr(tmp_path):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Blank"))
    slide.shapes.add_picture(BytesIO(documents.picture_bytes()), 0, 0)
    deck.save(tmp_path / "d.pptx")
    assert refusal(tmp_path / "d.pptx").cause is Cause.NEEDS_OCR


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.doc", rb"{\rtf1\ansi Pay within {\deleted 30}60 days.\par}"),
        ("mail.eml", b"Subject: Invoice\n\nM=C3=BCller owes 1.200 =E2=82=AC"),
        ("book.xls", b'<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?><Workbook/>'),
    ],
)
def test_what_would_be_misread_is_refused_with_the_way_round(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    said = str(refusal(tmp_path / name))
    assert f"can't read this {Path(name).suffix} file" in said and "Save it as" in said


@pytest.mark.parametrize(
    ("build", "name"),
    [
        (documents.pdf, "r.pdf"),
        (documents.word, "r.docx"),
        (documents.workbook, "r.xlsx"),
        (documents.slides, "r.pptx"),
    ],
)
def test_half_a_download_is_called_damaged(tmp_path, build, name):
    path = build(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert "damaged" in str(refusal(path))


def test_a_document_without_text_never_succeeds(tmp_path):
    (tmp_path / "blank.txt").write_text(" \n\n")
    (tmp_path / "empty.csv").touch()
    documents.pdf(tmp_path / "blank.pdf", "")
    documents.workbook(tmp_path / "blank.xlsx", {"One": [], "Two": []})
    documents.slides(tmp_path / "blank.pptx", "")
    for path in tmp_path.iterdir():
        assert "no text" in str(refusal(path)), path.name


def test_a_zip_of_files_is_turned_down_with_what_can_be_read(tmp_path):
    with ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.txt", "Sales")
    assert "can't read this .zip file" in str(refusal(tmp_path / "all.zip"))


def test_a_document_that_unpacks_too_far_is_refused_unopened(tmp_path, monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_MB", 1)
    path = documents.workbook(tmp_path / "r.xlsx")
    with ZipFile(path, "a", ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(2**21))
    assert "more than 1 MB" in str(refusal(path))


def test_a_csv_loads_no_pdf_or_office_library(tmp_path):
    (tmp_path / "r.csv").write_text("a,b\n1,2\n")
    script = (
        "import pathlib, sys; from doctray.services.local.parser import parse;"
        "parse(pathlib.Path(sys.argv[1]), 'r.csv');"
        "print(sorted({'liteparse', 'anydoc', 'lxml'} & set(sys.modules)))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, tmp_path / "r.csv"]).strip() == b"[]"
    )
