"""What an analyst does, in any form of the app: frozen, or a wheel in an environment."""

import json
import ssl
from datetime import datetime
from pathlib import Path

import docx
import openpyxl
import trustme
from desktop import Desktop, until
from reportlab.pdfgen.canvas import Canvas

from tests.fakes import FakeNdi, make_pdf

MAGENTA = (255, 0, 255)  # Nothing in the window has this colour.


def test_the_sample_is_parsed_in_the_window(desktop: Desktop) -> None:
    program = desktop.start("doctray")
    desktop.fill_screen("DocTray")

    def try_the_sample() -> list[Path]:
        # The window is painted before it has its menus.
        desktop.press("alt+h", "t")
        return desktop.saved("sample.md")

    assert "--- Page 1 ---" in until(try_the_sample, "the sample's result")[0].read_text()
    desktop.screenshot()
    program.terminate()
    assert program.wait(30) == 0


def test_a_pdf_opened_with_doctray_is_drawn_beside_its_result(desktop: Desktop) -> None:
    page = Canvas(str(desktop.home / "marked.pdf"))
    page.drawString(72, 760, "This page has a magenta block under its only sentence.")
    page.setFillColorRGB(1, 0, 1)
    page.rect(72, 540, 400, 200, fill=1)
    page.save()

    desktop.start("doctray-gui", "marked.pdf")
    desktop.fill_screen("DocTray")

    desktop.focus("Send documents")

    def send() -> list[Path]:
        desktop.press("Return")  # It does nothing until the sheet has read the file.
        return desktop.saved("marked.md")

    until(send, "the result")

    def magenta_pixels() -> int:
        counts = desktop.screenshot().getcolors(2**24) or []
        return sum(count for count, colour in counts if colour == MAGENTA)

    until(lambda: magenta_pixels() > 10_000, "the source page")


def test_an_https_job_takes_its_key_from_the_keyring(desktop: Desktop) -> None:
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(desktop.home / "office.pem")
    (desktop.home / "invoice.pdf").write_bytes(make_pdf("Invoice 4711"))
    desktop.unlock_keyring()

    with FakeNdi(tls=tls) as fake:
        add = ["doctray", "account", "add", "office", "--service", "ndi", "--url", fake.url]
        desktop.run(*add, typed=fake.key)
        assert "isn't trusted" in desktop.run("doctray", "account", "test", "office", status=1)
        desktop.environment["SSL_CERT_FILE"] = str(desktop.home / "office.pem")
        desktop.run("doctray", "submit", "invoice.pdf", "--account", "office")
        assert len(fake.bill) == 1

    assert "Invoice 4711" in desktop.saved("invoice.md")[0].read_text()
    files = [path for path in desktop.home.rglob("*") if path.is_file()]
    assert any(path.suffix == ".keyring" and b"username" in path.read_bytes() for path in files)
    assert not [path for path in files if fake.key.encode() in path.read_bytes()]


def test_each_parser_runs_and_the_batch_is_searched_and_exported(desktop: Desktop) -> None:
    inbox = desktop.home / "inbox"
    inbox.mkdir()
    (inbox / "note.pdf").write_bytes(make_pdf("A note about the harbour"))
    (inbox / "page.html").write_text("<h1>Prices</h1><p>They rose.</p>")
    letter = docx.Document()
    letter.add_paragraph("A letter")
    letter.save(str(inbox / "letter.docx"))
    # Not UTF-8, and in German: it takes chardet's models and Babel's locales to read this.
    rows = "Käufer;Datum;Betrag\nMüller;3. März 2024;1.234,50\nJäger;14. Oktober 2024;27,80\n"
    (inbox / "sales.csv").write_bytes(rows.encode("cp1252"))

    desktop.run("doctray", "submit", "inbox")
    jobs = map(json.loads, desktop.run("doctray", "jobs", "--json").splitlines())
    assert [job["result"] for job in jobs] == ["saved"] * 4
    assert "note" in desktop.run("doctray", "search", "harbour")

    desktop.run("doctray", "export", "out.xlsx")
    book = openpyxl.load_workbook(desktop.home / "out.xlsx")
    cells = {cell for sheet in book for row in sheet.values for cell in row}
    assert {"Müller", 1234.5, datetime.fromisoformat("2024-03-03")} <= cells
